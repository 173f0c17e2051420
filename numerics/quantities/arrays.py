"""From whatever a caller passes as points to arrays, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...theory.errors import InputError
from ...theory.formulas.numbers import exact_number
from ..arithmetic.doubles import Array, quiet
from ..arithmetic.multiprecision import context
from ..arithmetic.multiprecision import number as rounded

LARGEST_X = 1e150  # So that x^2 is a double.


def as_array(points: object, name: str, signed: bool = True) -> Array:
    """Finite doubles from numbers, text or SymPy numbers, in any nesting."""
    if np.ma.is_masked(points):
        raise InputError(f"{name} has masked entries; fill or drop them first")
    try:
        array = np.asarray(list(points) if hasattr(points, "__next__") else points)  # type: ignore[call-overload]
    except ValueError:
        raise InputError(f"{name} must be a number or a rectangular array of numbers") from None
    if array.dtype.kind not in "fiu":
        numbers = [_as_double(point, name) for point in array.ravel().tolist()]
        array = np.array(numbers, dtype=float).reshape(array.shape)
    with quiet():
        array = array.astype(float, copy=False)
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite; got {array[~np.isfinite(array)][0]}")
    if not signed and array.min(initial=0) < 0:
        raise InputError(f"{name} must not be negative; got {array.min():g}")
    return array


def observations(x: object) -> Array:
    array = as_array(x, "x")
    if max(array.max(initial=0), -array.min(initial=0)) > LARGEST_X:
        raise InputError(f"|x| may not exceed {LARGEST_X:g} in doubles")
    return array


def _as_double(point: object, name: str) -> float:
    number = exact_number(point, name)
    value = float(number if number.is_Rational else rounded(number, context(64)))
    if np.isinf(value) or (value == 0 and number != 0):
        shown = f"{name} = {number.evalf(3)}"
        raise InputError(f"{shown} is outside the range of doubles; ask for digits")
    return value


def broadcast(keys: Array, name: str, points: Array) -> tuple[Array, ...]:
    try:
        return np.broadcast_arrays(keys, points)
    except ValueError:
        clash = f"{keys.shape}, which does not broadcast against {np.shape(points)}"
        raise InputError(f"{name} has shape {clash}") from None


def by_group(function: Callable[[float, Array], Array], keys: Array, points: Array) -> Array:
    """Call `function` once for each distinct key, on the points that go with it."""
    order = np.argsort(keys, axis=None, kind="stable")
    sorted_keys, flat, result = keys.ravel()[order], points.ravel(), np.empty(keys.size)
    for group in np.split(order, np.flatnonzero(np.diff(sorted_keys)) + 1) if keys.size else ():
        result[group] = function(float(keys.flat[group[0]]), flat[group])
    return result.reshape(keys.shape)


def plain(result: Array) -> Any:
    return float(result) if result.ndim == 0 else result
