"""Arithmetic on real numbers, as its definition reads. No SymPy, and no simplification.

A number is an exact fraction or a ball, at the working precision. Where an operation certainly has
no value it raises UndefinedError, and where the balls leave that open it gives NaN. The last tools
are for balls too wide for Arb's own error bounds, and for boxes near a branch cut.
"""

from collections.abc import Callable

from flint import acb, arb, fmpq

from ..errors import UndefinedError

Real = fmpq | arb

NAN, INFINITY = arb("nan"), arb("inf")
COMPLEX_NAN = acb(NAN, NAN)
PLUS_MINUS = arb(0, 1)
_MOST_EXACT_BITS = 200_000


def sign(x: Real) -> int | None:
    """The sign that every number in the ball has, if there is one."""
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def whole(x: Real) -> int | None:
    """x, if it is certainly an integer of moderate size."""
    if isinstance(x, fmpq):
        return int(x.p) if x.q == 1 else None
    is_moderate = x.is_integer() and abs(x) < arb(2) ** _MOST_EXACT_BITS
    return int(x.unique_fmpz() or 0) if is_moderate else None


def require(x: Real, signs: set[int], problem: str) -> bool:
    """Whether x certainly has one of the signs. If it certainly has not, there is no value."""
    if (found := sign(x)) is not None and found not in signs:
        raise UndefinedError(problem)
    return found is not None


def inverse(x: Real) -> Real:
    return 1 / x if require(x, {-1, 1}, "a division by zero") else NAN


def power(x: Real, y: Real) -> Real:
    """A negative number has whole powers only, and 0^0 is 1."""
    if (n := whole(y)) is not None:
        return _whole_power(inverse(x) if n < 0 else x, abs(n))
    if x > 0:
        return arb(x) ** arb(y)
    if x == 0 and require(y, {0, 1}, "a division by zero"):
        return fmpq(0)
    is_fractional = y.q != 1 if isinstance(y, fmpq) else not y.contains_integer()
    if x < 0 and is_fractional:
        raise UndefinedError("a fractional power of a negative number")
    return NAN


def _whole_power(x: Real, n: int) -> Real:
    if isinstance(x, fmpq) and x.height_bits() * n < _MOST_EXACT_BITS:
        return x**n
    ball = arb(x)
    if not ball.is_finite():
        return NAN
    return arb(0, (ball.abs_upper() ** n).upper()) if n and ball.contains(0) else ball**n


def on_balls(function: Callable[..., arb], *arguments: Real) -> Real:
    """Arb may turn a ball that is not finite into one that is, as in sin(1/0)."""
    balls = [arb(x) for x in arguments]
    value = function(*balls) if all(ball.is_finite() for ball in balls) else NAN
    return value if value.is_finite() else NAN


def require_no_pole(x: Real) -> None:
    if (n := whole(x)) is not None and n <= 0:
        raise UndefinedError("a pole of the gamma function")


def is_wide(x: arb | acb) -> bool:
    """Whether Arb's first-order error bounds would lose much on this ball."""
    return bool(x.rad() > 0) and x.rel_accuracy_bits() < 16


def monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """The range of a monotone function lies between its values at the ends."""
    return lambda x: function(x.lower()).union(function(x.upper())) if is_wide(x) else function(x)


def off_cut(z: acb) -> bool:
    """Whether the box misses (-oo, 0]."""
    return z.real > 0 or not z.imag.contains(0)


def complex_power(z: acb, y: acb) -> acb:
    return (y * z.log()).exp() if off_cut(z) else COMPLEX_NAN
