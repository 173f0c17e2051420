"""mpmath as an `Arithmetic`, in contexts of our own whose precision nobody else can move."""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

import mpmath
import sympy as sy
from flint import arb
from mpmath.libmp import NoConvergence, from_rational, mpf_pos

from ...theory.errors import PrecisionError
from ...theory.formulas.functions import NODE_RECORDS
from ...theory.formulas.mixtures import Mixture
from ...theory.formulas.printing import formula_text
from ...theory.formulas.records.record import Record
from ...theory.formulas.terms import Integral
from .mixtures import mixture_at
from .program import Arithmetic, Program, UnsupportedError

Context: TypeAlias = Any
Real: TypeAlias = Any  # Each context has its own class of mpf.
Exprs: TypeAlias = Sequence[sy.Expr]

# What mpmath raises at a pole, outside a function's real domain, or when a series gives up.
UNDEFINED = (ZeroDivisionError, ValueError, OverflowError, NoConvergence)

_SPARE_RANGE = 4096
_MOST_CANCELLED = 2048  # Bits, beyond those that the numbers typed in a constant explain.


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
    if not x or (size := ctx.mag(x)) < 64:
        return x
    limit = ctx.prec + _SPARE_RANGE
    x = ctx.ldexp(ctx.sign(x), limit) if size > limit else x
    # Above 600 bits, mpmath takes exp of a whole number by repeated squaring; so make it not whole.
    return ctx.fadd(x, ctx.ldexp(1, -ctx.prec - 64), exact=True) if ctx.prec > 600 else x


def _real(function: Callable[..., Real], *arguments: Real) -> Real:
    value = function(*arguments)
    if not hasattr(value, "_mpf_") or (value and not value._mpf_[1]):
        raise ValueError("not a finite real number")
    return value


def _power(ctx: Context, base: Real, exponent: Real) -> Real:
    if base > 0 and ctx.mag(exponent) > 64:
        return ctx.exp(clamped(ctx, exponent * ctx.log(base)))
    return base**exponent


def _mixture(ctx: Context, bits: int, integral: Integral, z: Real) -> Real:
    """The argument loses a few bits, so that a perturbed program finds the same value cached."""
    sign, mantissa, exponent, _ = mpf_pos(z._mpf_, bits - 16, "n")
    value = mixture_at(integral, arb(((-1) ** sign * int(mantissa), exponent)), bits)
    return ctx.mpf(tuple(map(int, value.mid().man_exp())))


def _from_record(ctx: Context, record: Record) -> Any:
    entry = record.mpmath
    function = getattr(ctx, entry) if isinstance(entry, str) else partial(entry, ctx)
    if not record.is_slow_far_out:
        return function
    return lambda *arguments: function(*arguments[:-1], clamped(ctx, arguments[-1]))


@lru_cache(maxsize=256)
def arithmetic(ctx: Context) -> Arithmetic:
    """The table for `Program`. Where a value is not finite and real, one of `UNDEFINED` is raised.

    >>> x, ctx = sy.Symbol("x"), context(100)
    >>> ctx.nstr(Program([sy.cbrt(x)], [x], arithmetic(ctx))(ctx.mpf(2))[0], 25)
    '1.259921049894873164767211'
    """
    functions = {
        **{node: _from_record(ctx, r) for node, r in NODE_RECORDS.items() if r.mpmath},
        sy.Pow: partial(_power, ctx),
        Mixture: partial(_mixture, ctx, ctx.prec),
        sy.pi: lambda: +ctx.pi,
        sy.EulerGamma: lambda: +ctx.euler,
    }
    return Arithmetic(
        lambda p, q: ctx.make_mpf(from_rational(p, q, ctx.prec, "n")),
        pow,
        {key: partial(_real, function) for key, function in functions.items()},
    )


class Rounded(Program):
    """A program in one context, in which a constant part is rounded once, unless `stepwise`."""

    def __init__(self, outputs: Exprs, inputs: Exprs, ctx: Context, stepwise: bool = False) -> None:
        self._ctx, self._stepwise = ctx, stepwise
        super().__init__(outputs, inputs, arithmetic(ctx))

    def _operation(self, expr: sy.Expr) -> tuple[Callable[..., Any], Sequence[sy.Expr]]:
        if expr.is_number and not self._stepwise:
            return partial(number, expr, self._ctx), ()
        return super()._operation(expr)


class Perturbed(Rounded):
    """A program that errs on purpose at every step, by a little more than rounding would."""

    def __init__(self, outputs: Exprs, inputs: Exprs, bits: int, stepwise: bool = False) -> None:
        self._bits, self._random = bits, random.Random(0)
        self._input_factors = [self._factor() for _ in inputs]
        super().__init__(outputs, inputs, context(bits + 32), stepwise)

    def __call__(self, *inputs: Real) -> list[Real]:
        return super().__call__(*(f * x for f, x in zip(self._input_factors, inputs, strict=True)))

    def _factor(self) -> Real:
        return 1 + context(self._bits + 32).ldexp(self._random.uniform(1, 16), 2 - self._bits)

    def _operation(self, expr: sy.Expr) -> tuple[Callable[..., Any], Sequence[sy.Expr]]:
        operation, arguments = super()._operation(expr)
        if expr.is_Rational and expr.q.bit_count() == 1 and expr.p.bit_length() <= self._bits:
            return operation, arguments  # It is exact.
        if isinstance(expr, Mixture):
            operation = partial(_mixture, self._ctx, self._bits, expr.integral)
        factor = self._factor()
        return lambda *values: factor * operation(*values), arguments


def number(constant: sy.Expr, ctx: Context) -> Real:
    """An exact constant, rounded to the context's precision even if its parts cancel.

    SymPy's evalf would round a function's argument first, and so take this one for 0:

    >>> round(float(number(10**80 * sy.loggamma(1 + sy.exp(-185)), context(53))), 2)
    -0.26
    """
    if constant.is_Rational:
        return arithmetic(ctx).rational(int(constant.p), int(constant.q))
    return _irrational(constant, ctx)


@lru_cache(maxsize=4096)
def _irrational(constant: sy.Expr, ctx: Context) -> Real:
    """Raise the precision until a perturbation moves neither the constant nor, much, any part."""
    parts = [constant, *{*sy.postorder_traversal(constant)}]
    needs = [ctx.prec + 2] + [16] * (len(parts) - 1)
    typed = sum(n.p.bit_length() + n.q.bit_length() for n in constant.atoms(sy.Rational))
    extra = 32
    while extra <= 4 * typed + _MOST_CANCELLED:
        fine = context(ctx.prec + extra)
        try:
            values = Rounded(parts, [], fine, stepwise=True)()
            perturbed = Perturbed(parts, [], fine.prec, stepwise=True)()
        except UnsupportedError:  # Only a constant of SymPy's own making, such as zeta(3).
            value = constant.evalf(fine.dps + typed // 3, maxn=20 * fine.dps + typed)
            return ctx.mpf(sy.Float(value, precision=ctx.prec))
        except UNDEFINED:  # Rounding may have put an argument on the edge of its domain.
            pass
        else:
            trials = zip(values, perturbed, needs, strict=True)
            if all(abs(x - y) <= fine.ldexp(abs(x), -need) for x, y, need in trials):
                return ctx.mpf(values[0])
        extra *= 4
    shown = formula_text(constant)[:60]
    raise PrecisionError(f"the constant {shown} is undefined, or a part of it cancels to 0")


def whole_bits(constant: sy.Expr) -> int:
    """How many bits a constant has before the point."""
    rough = context(32)
    return max(0, int(rough.mag(number(constant, rough) or 1)))


def ordinary(x: Real) -> mpmath.mpf:
    """A private context's number as mpmath's own mpf, unrounded."""
    return mpmath.mp.make_mpf(x._mpf_)
