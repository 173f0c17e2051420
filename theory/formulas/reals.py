"""Each function on real numbers, as its definition reads. No SymPy, and no simplification.

A number is an exact fraction or a ball, at the working precision. Where an operation certainly has
no value it raises UndefinedError, and where the balls leave that open it gives NaN.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq

from ..errors import UndefinedError

Real = fmpq | arb

NAN, INFINITY = arb("nan"), arb("inf")
_MOST_EXACT_BITS = 200_000
_MOST_FACTORIAL = 1000
_FAR = 2**20


def sign(x: Real) -> int | None:
    """The sign that every number in the ball has, if there is one."""
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def whole(x: Real) -> int | None:
    """x, if it is certainly an integer of moderate size."""
    if isinstance(x, fmpq):
        return int(x.p) if x.q == 1 else None
    is_moderate = x.is_integer() and abs(x) < arb(2) ** _MOST_EXACT_BITS
    return int(x.unique_fmpz() or 0) if is_moderate else None


def _is_off_integers(x: Real) -> bool:
    return x.q != 1 if isinstance(x, fmpq) else not x.contains_integer()


def _require(x: Real, signs: set[int], problem: str) -> bool:
    """Whether x certainly has one of the signs. If it certainly has not, there is no value."""
    if (found := sign(x)) is not None and found not in signs:
        raise UndefinedError(problem)
    return found is not None


def inverse(x: Real) -> Real:
    return 1 / x if _require(x, {-1, 1}, "a division by zero") else NAN


def power(x: Real, y: Real) -> Real:
    """A negative number has whole powers only, and 0^0 is 1."""
    if (n := whole(y)) is not None:
        return _whole_power(inverse(x) if n < 0 else x, abs(n))
    if x > 0:
        return arb(x) ** arb(y)
    if x == 0 and _require(y, {0, 1}, "a division by zero"):
        return fmpq(0)
    if x < 0 and _is_off_integers(y):
        raise UndefinedError("a fractional power of a negative number")
    return NAN


def _whole_power(x: Real, n: int) -> Real:
    if isinstance(x, fmpq) and x.height_bits() * n < _MOST_EXACT_BITS:
        return x**n
    ball = arb(x)
    if not ball.is_finite():
        return NAN
    return arb(0, (ball.abs_upper() ** n).upper()) if n and ball.contains(0) else ball**n


def _on_balls(function: Callable[..., arb]) -> Callable[..., Real]:
    """Arb may turn a ball that is not finite into one that is, as in sin(1/0)."""

    def call(*arguments: Real) -> Real:
        balls = [arb(x) for x in arguments]
        value = function(*balls) if all(ball.is_finite() for ball in balls) else NAN
        return value if value.is_finite() else NAN

    return call


def _within(function: Any, lo: int, hi: int | None = None, closed: bool = False) -> Any:
    """A function whose last argument must lie between these ends."""
    signs = {0, 1} if closed else {1}

    def call(*arguments: Real) -> Real:
        margins = [arguments[-1] - lo] + ([] if hi is None else [hi - arguments[-1]])
        inside = [_require(margin, signs, "an argument out of range") for margin in margins]
        return _on_balls(function)(*arguments) if all(inside) else NAN

    return call


def _require_no_pole(x: Real) -> None:
    if (n := whole(x)) is not None and n <= 0:
        raise UndefinedError("a pole of the gamma function")


def _gamma(x: Real) -> Real:
    _require_no_pole(x)
    n = whole(x)
    return fmpq(math.factorial(n - 1)) if n and n <= _MOST_FACTORIAL else _on_balls(arb.gamma)(x)


def _digamma(x: Real) -> Real:
    _require_no_pole(x)
    return _on_balls(arb.digamma)(x)


def _kummer(a: Real, b: Real, z: Real) -> Real:
    _require_no_pole(b)
    return _on_balls(arb.hypgeom_1f1)(z, a, b)


def erfc(z: arb) -> arb:
    """Far out, Arb's own gives only a bound, which is no use for a Mills ratio."""
    if z > _FAR and z.rel_accuracy_bits() > 32:
        return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return z.erfc()


def _log(x: Real, base: Real | None = None) -> Real:
    value: Real = _within(arb.log, 0)(x)
    return value if base is None else value * inverse(_log(base))


def _floor(x: Real) -> Real:
    return fmpq(x.floor()) if isinstance(x, fmpq) else _on_balls(arb.floor)(x)


def _greater(x: Real, y: Real) -> Real:
    return x if x >= y else y if y >= x else _on_balls(arb.max)(x, y)


_EVERYWHERE = ("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "asinh", "erf")
FUNCTIONS: dict[str, Callable[..., Real]] = {
    **{name: _on_balls(getattr(arb, name)) for name in _EVERYWHERE},
    "log": _log,
    "log2": lambda x: _log(x, fmpq(2)),
    "log10": lambda x: _log(x, fmpq(10)),
    "log1p": _within(arb.log1p, -1),
    "log_ratio": lambda x: fmpq(1) if x == 1 else _log(x) * inverse(x - 1),
    "sqrt": lambda x: power(x, fmpq(1, 2)),
    "asin": _within(arb.asin, -1, 1, closed=True),
    "acos": _within(arb.acos, -1, 1, closed=True),
    "atanh": _within(arb.atanh, -1, 1),
    "acosh": _within(arb.acosh, 1, closed=True),
    "erfc": _on_balls(erfc),
    "Phi": _on_balls(lambda z: erfc(-z / arb(2).sqrt()) / 2),
    "abs": abs,
    "sign": lambda x: _on_balls(arb.sgn)(x) if sign(x) is None else fmpq(sign(x) or 0),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "max": lambda *xs: reduce(_greater, xs),
    "min": lambda *xs: -reduce(_greater, [-x for x in xs]),
    "Gamma": _gamma,
    "loggamma": _within(arb.lgamma, 0),
    "digamma": _digamma,
    "factorial": lambda n: _gamma(n + 1),
    "Beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "hyp1f1": _kummer,
    "hyperu": _within(lambda a, b, z: z.hypgeom_u(a, b), 0),
}
_ALIASES = {
    **{"arc" + name[1:]: name for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "ln": "log",
    "Abs": "abs",
    "Min": "min",
    "Max": "max",
    "gamma": "Gamma",
    "beta": "Beta",
}
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in _ALIASES.items()}
