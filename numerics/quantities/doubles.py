"""Quantities in doubles, from a caller's points to the result.

The prior is an admitted one. What doubles cannot confirm is found with digits.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sy

from ...theory import quantities
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.symbols import X
from ...theory.priors.prior import Prior
from ...theory.quantities import LOG_ODDS, Quantity
from ..arithmetic.doubles import Array, quiet
from ..arithmetic.multiprecision import context
from ..arithmetic.multiprecision import number as rounded
from ..engines.floats.moments import TOLERANCE, confirmed, error_floor
from ..engines.floats.quadrature import Memory
from ..engines.floats.risk import risk_from
from ..engines.floats.roots import crossing
from ..engines.floats.table import tabulated
from .digits import never_reaches_half, with_bits

LARGEST_X = 1e150  # So that x^2 is a double.
_MOST_RESCUED = 1000
_RESCUE_BITS = 56
_FEW_NORMS = 5000


def as_array(points: object, name: str, signed: bool = True) -> Array:
    """Finite doubles from numbers, text or SymPy numbers, in any nesting."""
    try:
        array = np.asarray(points := list(points) if hasattr(points, "__next__") else points)  # type: ignore[call-overload]
    except ValueError:
        raise InputError(f"{name} must be a number or a rectangular array of numbers") from None
    if np.ma.is_masked(np.ma.asarray(points) if array.ndim > 1 else points):
        raise InputError(f"{name} has masked entries; fill or drop them first")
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


def values(
    quantity: Quantity,
    prior: Prior,
    p: int,
    points: Array,
    tolerance: float = TOLERANCE,
    memory: Memory | None = None,
) -> Array:
    """The quantity at points of its own variable.

    >>> from shrinkproof import half_cauchy
    >>> values(quantities.PHI, half_cauchy(), 10, np.array([0, 5, 1e300])).round(10)
    array([ 0.        ,  8.19298253, 11.        ])
    """
    points = np.asarray(points, dtype=float)
    has_factor, quantity = _without_variable(quantity)
    direct = partial(_rescued, quantity, prior, p, tolerance, {} if memory is None else memory)
    with quiet():
        flat = points.ravel()
        if quantity.formula == quantity.formula.xreplace({X: -X}):  # As is any formula in w >= 0.
            result = tabulated(direct, abs(flat), tolerance, error_floor(quantity, p))
        else:
            result = direct(flat)
        if has_factor:
            result *= flat
    if not np.isfinite(result).all():
        hint = "; its logarithm is log_marginal" if quantity is quantities.MARGINAL else ""
        raise PrecisionError(f"{quantity.name} is too large for a double; ask for digits{hint}")
    return result.reshape(points.shape)


def risk(prior: Prior, p: int, norms: Array) -> Array:
    """The risk where |beta| is each of `norms`.

    >>> from shrinkproof import half_cauchy
    >>> risk(half_cauchy(), 10, np.array([0, 100])).round(8)
    array([0.61336262, 9.9945044 ])
    """
    direct = partial(risk_from, lambda quantity, w: values(quantity, prior, p, w), p)
    with quiet():
        risks = tabulated(direct, np.ravel(norms).astype(float), TOLERANCE, few=_FEW_NORMS)
    return risks.reshape(np.shape(norms))


def threshold(prior: Prior) -> float:
    """The |x| at which the weight reaches 1/2; 0 if it starts above, and inf if it stays below.

    >>> from shrinkproof import horseshoe
    >>> round(threshold(horseshoe(tau=0.1)), 11)
    3.28357374524
    """
    if never_reaches_half(prior):
        return np.inf
    log_odds = partial(values, LOG_ODDS, prior, 1)
    if log_odds(np.zeros(1))[0] > TOLERANCE:
        return 0.0
    root = crossing(log_odds, 1e-14)
    if root > 1:
        return root
    # The weight is level at x = 0, so a small root needs more digits than doubles have.
    return float(with_bits("threshold", prior, 1, [], _RESCUE_BITS, "ball")[0].centre)


@lru_cache(maxsize=64)
def _without_variable(quantity: Quantity) -> tuple[bool, Quantity]:
    """Take a factor w or x out, so that a table keeps its relative accuracy near 0."""
    if quantity.variable not in sy.Mul.make_args(quantity.formula):
        return False, quantity
    return True, replace(quantity, formula=quantity.formula / quantity.variable)


def _rescued(
    quantity: Quantity, prior: Prior, p: int, tolerance: float, memory: Memory, points: Array
) -> Array:
    result = confirmed(quantity, prior, p, tolerance, memory, points)
    left = points[np.isnan(result)]
    if len(left) > _MOST_RESCUED:
        raise PrecisionError(
            f"doubles cannot confirm {quantity.name} for {prior} at {quantity.variable} = "
            f"{left[0]:.6g} and {len(left) - 1} more points; ask for digits"
        )
    if len(left):
        numbers = with_bits(quantity, prior, p, list(map(sy.Rational, left)), _RESCUE_BITS, "ball")
        result[np.isnan(result)] = [float(number.centre) for number in numbers]
    return result
