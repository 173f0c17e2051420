"""mpmath as an `Arithmetic`, in contexts of our own whose precision nobody else can move."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeAlias

import mpmath
import sympy as sy
from mpmath.libmp import NoConvergence, from_rational

from ...theory.formulas import special
from ..program import Arithmetic
from ..value import Estimate

Context: TypeAlias = Any
Real: TypeAlias = Any  # Each context has its own class of mpf.

# What mpmath raises at a pole, outside a function's real domain, or when a series gives up.
UNDEFINED = (ZeroDivisionError, ValueError, OverflowError, NoConvergence)

_SPARE_RANGE = 4096
_SAME_NAME = "log atan asin acos asinh acosh atanh"
_GROWING = "exp sin cos tan cot sinh cosh tanh coth erf erfc gamma"


def context(bits: int) -> Context:
    """A context with at least this precision. It is shared, so never set its `prec`."""
    return _context(-(-bits // 32) * 32)


@lru_cache(maxsize=256)
def _context(bits: int) -> Context:
    ctx = mpmath.MPContext()
    ctx.prec = bits
    return ctx


def clamped(ctx: Context, x: Real) -> Real:
    """x, unless it is so large that exp(x) or sin(x) would take for ever; then a stand-in.

    The stand-in depends on the precision, so two precisions disagree wherever it matters.
    """
    limit = ctx.prec + _SPARE_RANGE
    return ctx.ldexp(ctx.sign(x), limit) if x and ctx.mag(x) > limit else x


def _real(value: Real) -> Real:
    if not hasattr(value, "_mpf_") or (value and not value._mpf_[1]):
        raise ValueError("not a finite real number")
    return value


def _power(ctx: Context, base: Real, exponent: Real) -> Real:
    if base > 0 and ctx.mag(exponent) > 64:
        return ctx.exp(clamped(ctx, exponent * ctx.log(base)))
    return base**exponent


def _hyperu(ctx: Context, a: Real, b: Real, z: Real) -> Real:
    """mpmath always tries the asymptotic series first, which for z = 1e-600 takes very long."""
    if not 0 < z < ctx.prec / 2:
        return ctx.hyperu(a, b, z)

    def kummer(a: Real, b: Real) -> list[tuple[Any, ...]]:
        return [
            ([], [], [1 - b], [a - b + 1], [a], [b], z),
            ([z], [1 - b], [b - 1], [a], [a - b + 1], [2 - b], z),
        ]

    return ctx.hypercomb(kummer, [a, b])


def _functions(ctx: Context) -> dict[Any, Callable[..., Real]]:
    def of_clamped(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
        return lambda x: function(clamped(ctx, x))

    return {
        **{getattr(sy, name): getattr(ctx, name) for name in _SAME_NAME.split()},
        **{getattr(sy, name): of_clamped(getattr(ctx, name)) for name in _GROWING.split()},
        **{f: partial(f.numeric, ctx) for f in (special.log1p, special.log_ratio)},
        special.hyperu: partial(_hyperu, ctx),
        special.expm1: of_clamped(ctx.expm1),
        sy.loggamma: ctx.loggamma,
        sy.polygamma: lambda order, x: ctx.psi(int(order), x),
        sy.Pow: partial(_power, ctx),
        sy.pi: lambda: +ctx.pi,
        sy.EulerGamma: lambda: +ctx.euler,
        sy.Abs: abs,
        sy.Min: min,
        sy.Max: max,
        sy.sign: ctx.sign,
        sy.Heaviside: lambda x, at_zero: ctx.mpf(x > 0) if x else at_zero,
    }


@lru_cache(maxsize=256)
def arithmetic(ctx: Context) -> Arithmetic:
    """The table for `Program`. Where a value is not finite and real, one of `UNDEFINED` is raised.

    >>> from shrinkproof.numerics.program import Program
    >>> x, ctx = sy.Symbol("x"), context(100)
    >>> ctx.nstr(Program([sy.cbrt(x)], [x], arithmetic(ctx))(ctx.mpf(2))[0], 25)
    '1.259921049894873164767211'
    """

    def checked(function: Callable[..., Real]) -> Callable[..., Real]:
        return lambda *arguments: _real(function(*arguments))

    return Arithmetic(
        lambda p, q: ctx.make_mpf(from_rational(p, q, ctx.prec, "n")),
        pow,
        {key: checked(function) for key, function in _functions(ctx).items()},
    )


def number(constant: sy.Expr, ctx: Context) -> Real:
    """An exact constant, rounded to the context's precision even if its parts cancel."""
    if constant.is_Rational:
        return arithmetic(ctx).rational(int(constant.p), int(constant.q))
    return ctx.mpf(sy.Float(constant.evalf(ctx.dps + 5, maxn=20 * ctx.dps), precision=ctx.prec))


def whole_bits(constant: sy.Expr) -> int:
    """How many bits a constant has before the point."""
    rough = context(32)
    return max(0, int(rough.mag(number(constant, rough) or 1)))


def estimate(value: Real, error: Real) -> Estimate:
    """Hand a result over as ordinary mpf numbers, unrounded."""
    return Estimate(mpmath.mp.make_mpf(value._mpf_), mpmath.mp.make_mpf(error._mpf_))
