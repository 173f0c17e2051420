"""From a request for a quantity to the engine that answers it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal, Protocol, cast

import sympy as sy

from ...theory import limits, quantities
from ...theory.errors import InputError, PrecisionError, ProofError
from ...theory.formulas.build import suggestion
from ...theory.formulas.evidence import Number
from ...theory.formulas.numbers import exact, exact_number, whole_number
from ...theory.formulas.printing import formula_text
from ...theory.precision import bits_for, exclusive, working_precision
from ...theory.priors.prior import Prior
from ...theory.quantities import Quantity
from ..arithmetic.value import Value
from .admit import admit, dimension

Method = Literal["ball", "mpmath", "float"]

DEFAULT_DIGITS = 15
_GUARD_DIGITS = 3
_ENGINES = {"ball": "..engines.ball.engine", "mpmath": "..engines.mp.engine"}

FORMULAS = {q.name: q for q in vars(quantities).values() if isinstance(q, Quantity)}
# The names by which each quantity's points may be given.
VARIABLES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("delta", "delta1", "delta2", "phi"), ("w", "y2")),
    **dict.fromkeys(("marginal", "log_marginal", "moment"), ("w", "y2", "x")),
    **dict.fromkeys(("mean", "variance", "weight"), ("x",)),
    "risk": ("norm",),
    "threshold": (),
}
POINT_NAMES = ("w", "y2", "x", "norm")


class Engine(Protocol):
    """A high-precision engine: each estimate has `bits` correct leading bits, or it raises."""

    def evaluate(
        self, quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
    ) -> list[Number]: ...

    def risk(self, prior: Prior, p: int, norms: Sequence[sy.Expr], bits: int) -> list[Number]: ...

    def threshold(self, prior: Prior, bits: int) -> Number: ...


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
    variable, points = _read_points(name, at or {})
    if variable in ("x", None):
        if p is not None and dimension(p) != 1:
            raise InputError(f"{name}{' at x' * bool(variable)} is defined for p = 1; got p = {p}")
        p = 1
    if method not in (None, "ball", "mpmath", "float"):
        raise InputError(f"method must be ball, mpmath or float; got {method!r}")
    named = quantities.moment(k) if name == "moment" else FORMULAS.get(name, name)
    quantity = formula or named
    with exclusive():
        if method == "float" or (method is None and digits is None):
            from .arrays import in_doubles

            if digits is not None:
                raise InputError("the float method gives doubles; leave digits out, or use ball")
            return in_doubles(quantity, prior, p, variable, points)
        digits = whole_number(
            DEFAULT_DIGITS if digits is None else digits, "digits", 1, limits.DIGITS
        )
        single = isinstance(points, str) or not isinstance(points, Iterable) or _is_0d(points)
        numbers = _exact_points(quantity, variable, [points] if single else cast("Any", points))
        p = dimension(p)
        values = _to_digits(quantity, admit(prior, p), p, numbers, digits, method or "ball")
    return values[0] if single else values


def mass(prior: Prior, digits: int = DEFAULT_DIGITS) -> Value:
    """The integral of a proper prior's `density`, as it stands."""
    with exclusive():
        as_typed = replace(admit(prior, 0), divide_by_mass=False)
        return _to_digits(quantities.moment(0), as_typed, 0, [sy.S.Zero], digits, "ball")[0]


def _is_0d(points: object) -> bool:
    return getattr(points, "ndim", None) == 0


def variables_of(name: str) -> tuple[str, ...]:
    if name not in VARIABLES:
        hint = suggestion(name, VARIABLES) or f"; the quantities are {', '.join(VARIABLES)}"
        raise InputError(f"unknown quantity {name[:40]!r}{hint}")
    return VARIABLES[name]


def _read_points(name: str, at: Mapping[str, object]) -> tuple[str | None, object]:
    given = [(variable, points) for variable, points in at.items() if points is not None]
    if not variables_of(name) and not given:
        return None, None
    if len(given) != 1 or given[0][0] not in VARIABLES[name]:
        wanted = " or ".join(f"{variable}=" for variable in VARIABLES[name]) or "no point"
        got = ", ".join(f"{variable}=" for variable, _ in given) or "none"
        raise InputError(f"{name} takes {wanted}; got {got}")
    return given[0]


def in_own_variable(quantity: Quantity | str, variable: str | None, points: Any) -> Any:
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
        number = exact_number(cast("Any", point)[()] if _is_0d(point) else point, variable)
        if variable != "x" and (number.p < 0 if number.is_Rational else number.is_negative):
            raise InputError(f"{variable} must not be negative; got {formula_text(number)}")
        if len(numbers) == limits.POINTS:
            raise InputError(f"at most {limits.POINTS:,} points can be asked for with digits")
        numbers.append(in_own_variable(quantity, variable, number))
    return numbers


def _to_digits(
    quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], digits: int, method: str
) -> list[Value]:
    bits = bits_for(digits + _GUARD_DIGITS)
    try:
        estimates, note = ask_engine(method, quantity, prior, p, points, bits), ""
    except ProofError as obstacle:
        method, note = "mpmath", f"not proven: {obstacle}"
        estimates = ask_engine(method, quantity, prior, p, points, bits)
    least_bits = bits_for(digits + 1)
    if any(number.ball.rel_accuracy_bits() < least_bits for number in estimates):
        raise PrecisionError(f"{digits} digits were not reached for {prior}")
    return [Value(n._replace(note=note) if note else n, digits, method) for n in estimates]


def ask_engine(
    method: str, quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], bits: int
) -> list[Number]:
    engine = cast("Engine", import_module(_ENGINES[method], __package__))
    if isinstance(quantity, str):
        is_risk = quantity == "risk"
        return engine.risk(prior, p, points, bits) if is_risk else [engine.threshold(prior, bits)]
    if not (prior.divide_by_mass and quantity.depends_on_constant):
        return engine.evaluate(quantity, prior, p, points, bits)
    (total,) = engine.evaluate(quantities.moment(0), prior, 0, [sy.S.Zero], bits + 32)
    estimates = engine.evaluate(
        quantity.divided_by(exact(total.centre)), prior, p, points, bits + 1
    )
    # The mass errs by a factor 1 + d, which moves a moment v by 2 d |v| and its log by 2 d at most.
    with working_precision(64):
        twice_d = 2 * total.error / total.centre
        is_log = quantity is quantities.LOG_MARGINAL
        errors = (n.error + twice_d * (1 if is_log else abs(n.centre)) for n in estimates)
        pairs = zip(estimates, errors, strict=True)
        return [Number.near(n.centre, 1.01 * error, n.evidence) for n, error in pairs]
