"""From a request for a quantity to the engine that answers it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import sympy as sy

from ...theory import limits, quantities
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.build import suggestion
from ...theory.formulas.evidence import Number
from ...theory.formulas.lists import is_many
from ...theory.formulas.numbers import exact_number, whole_number
from ...theory.formulas.printing import formula_text
from ...theory.precision import bits_for, exclusive
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.quantities import Quantity
from ..arithmetic.value import Value
from .admit import admit, dimension
from .digits import with_bits

Method = Literal["ball", "mpmath", "float"]

DEFAULT_DIGITS = 15
_GUARD_DIGITS = 3

FORMULAS = {q.name: q for q in vars(quantities).values() if isinstance(q, Quantity)}
# The names by which each quantity's points may be given.
VARIABLES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("delta", "delta1", "delta2", "phi"), ("w", "y2")),
    **dict.fromkeys(("marginal", "log_marginal", "moment"), ("w", "y2", "x")),
    **dict.fromkeys(("mean", "variance", "weight"), ("x",)),
    **dict.fromkeys(("density", "log_density"), ("theta", "lambda", "kappa")),
    "quantile": ("x",),
    "risk": ("norm",),
    "threshold": (),
}
POINT_NAMES = ("w", "y2", "x", "norm")


def evaluate(
    name: str,
    prior: Prior | str,
    p: object = None,
    at: Mapping[str, object] | None = None,
    digits: int | None = None,
    method: Method | None = None,
    k: int = 0,
    formula: Quantity | None = None,
) -> Any:
    """A quantity at one point or many. `k` is the order of "moment".

    Given a `formula`, `name` only says how the points are read.

    With `digits`, the result is a `Value` or a list of them, proven where a proof is in reach.
    Without, it is a float or a float64 array, and `p` and the points broadcast.
    """
    variable, points = read_points(name, at or {})
    if variable in ("x", None):
        if p is not None and dimension(p) != 1:
            subject = f"{name} at x" if variable else name
            raise InputError(f"{subject} is defined for p = 1; got p = {p}")
        p = 1
    named = quantities.moment(k) if name == "moment" else FORMULAS.get(name, name)
    quantity = formula or named
    with exclusive():
        if (digits := digits_wanted(digits, method)) is None:
            return _in_doubles(quantity, as_prior(prior), p, variable, points)
        if name == "risk" and digits > limits.RISK_DIGITS:
            raise InputError(f"the risk is limited to {limits.RISK_DIGITS} digits; got {digits}")
        numbers = _exact_points(quantity, variable, points if is_many(points) else [points])
        p = dimension(p)
        values = _to_digits(quantity, admit(prior, p), p, numbers, digits, method or "ball")
    return values if is_many(points) else values[0]


def digits_wanted(digits: int | None, method: Method | None) -> int | None:
    """None stands for doubles."""
    if method not in (None, "ball", "mpmath", "float"):
        raise InputError(f"method must be ball, mpmath or float; got {method!r}")
    if method == "float" and digits is not None:
        raise InputError("the float method gives doubles; leave digits out, or use ball")
    if digits is None:
        return None if method in (None, "float") else DEFAULT_DIGITS
    return whole_number(digits, "digits", 1, limits.DIGITS)


def point_by_point(
    number_at: Callable[[sy.Expr, int, str], Number],
    variable: str,
    points: Any,
    digits: int,
    method: Method | None,
) -> Any:
    """For a quantity that shares no work between points. `number_at` takes bits and an engine."""
    exact = _exact_points("", variable, points if is_many(points) else [points])
    bits = bits_for(digits + _GUARD_DIGITS)
    values = [_value(number_at(point, bits, method or "ball"), digits) for point in exact]
    return values if is_many(points) else values[0]


def _value(number: Number, digits: int) -> Value:
    return Value(number, digits, "ball" if number.proven else "mpmath")


def mass(prior: Prior, digits: int = DEFAULT_DIGITS) -> Value:
    """The integral of a proper prior's `density`, as it stands."""
    with exclusive():
        as_typed = admit(prior, 0).undivided
        return _to_digits(quantities.moment(0), as_typed, 0, [sy.S.Zero], digits, "ball")[0]


def variables_of(name: str) -> tuple[str, ...]:
    if name not in VARIABLES:
        hint = suggestion(name, VARIABLES) or f"; the quantities are {', '.join(VARIABLES)}"
        raise InputError(f"unknown quantity {name[:40]!r}{hint}")
    return VARIABLES[name]


def read_points(name: str, at: Mapping[str, object]) -> tuple[str | None, object]:
    given = [(variable, points) for variable, points in at.items() if points is not None]
    if not variables_of(name) and not given:
        return None, None
    if len(given) != 1 or given[0][0] not in VARIABLES[name]:
        wanted = " or ".join(f"{variable}=" for variable in VARIABLES[name]) or "no point"
        got = ", ".join(f"{variable}=" for variable, _ in given) or "none"
        raise InputError(f"{name} takes {wanted}; got {got}")
    return given[0]


def _in_own_variable(quantity: Quantity | str, variable: str | None, points: Any) -> Any:
    """Convert |y|^2, or x for a function of w, to w. Works on exact numbers and on arrays."""
    if variable == "y2":
        return points / 2
    is_of_w = isinstance(quantity, Quantity) and quantity.variable.name == "w"
    return points * points / 2 if variable == "x" and is_of_w else points


def _exact_points(
    quantity: Quantity | str, variable: str | None, points: Iterable[object]
) -> list[sy.Expr]:
    if variable is None:
        return []
    numbers: list[sy.Expr] = []
    for point in points:
        number = exact_number(point, variable)
        if variable not in ("x", "theta") and (
            number.p < 0 if number.is_Rational else number.is_negative
        ):
            raise InputError(f"{variable} must not be negative; got {formula_text(number)}")
        if len(numbers) == limits.POINTS:
            raise InputError(f"at most {limits.POINTS:,} points can be asked for with digits")
        numbers.append(_in_own_variable(quantity, variable, number))
    return numbers


def _to_digits(
    quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], digits: int, method: str
) -> list[Value]:
    numbers = with_bits(quantity, prior, p, points, bits_for(digits + _GUARD_DIGITS), method)
    finite = (number for number in numbers if not number.is_infinite)
    if any(number.ball.rel_accuracy_bits() < bits_for(digits + 1) for number in finite):
        raise PrecisionError(f"{digits} digits were not reached for {prior}")
    return [_value(number, digits) for number in numbers]


def _in_doubles(
    quantity: Quantity | str, prior: Prior, p: object, variable: str | None, points: object
) -> Any:
    """A float if `p` and `points` are scalars, and otherwise an array of their broadcast shape."""
    import numpy as np  # NumPy and the float engine are slow to load, and digits need neither.

    from .doubles import as_array, broadcast, by_group, observations, plain, risk, threshold, values

    if variable is None:
        return threshold(admit(prior, 1))
    given = observations(points) if variable == "x" else as_array(points, variable, signed=False)
    with np.errstate(all="ignore"):
        own = _in_own_variable(quantity, variable, given)

    def at(given: object, points: Any) -> Any:
        p = dimension(given)
        if isinstance(quantity, str):
            return risk(admit(prior, p), p, points)
        return values(quantity, admit(prior, p), p, points)

    if p is None or np.isscalar(p):
        return plain(at(p, own))
    return plain(by_group(at, *broadcast(as_array(p, "p"), "p", own)))
