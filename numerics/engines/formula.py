"""A function of kappa, evaluated with as much precision as its cancellation needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.formulas.printing import place_text
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.priors.split import ENDS
from ..arithmetic.multiprecision import (
    UNDEFINED,
    Context,
    Perturbed,
    Real,
    Rounded,
    clamped,
    context,
    number,
)
from ..arithmetic.program import UnsupportedError

INPUTS = (KAPPA, KAPPA_BAR, sy.log(KAPPA), sy.log(KAPPA_BAR))
GUARD_BITS = 64

_NAMES = ("kappa", "bar", "log_kappa", "log_bar")
_UNDERFLOW = -(1 << 4000)  # A binary exponent below which an uncertain value counts as zero.
_MOST_EXTRA_BITS = 1 << 15
_FLOOR_BITS = 2048
_WORK = 400_000  # In evaluations at the starting precision.


class LogitPoint:
    """kappa, `bar` = 1 - kappa and their logarithms, each from u = log(kappa/(1 - kappa))."""

    def __init__(self, u: Real, ctx: Context) -> None:
        # Beside a break point, u has more bits than the context; kappa keeps them.
        self._ctx = ctx = context(max(ctx.prec, u._mpf_[3], ctx.prec - ctx.mag(u or 1) - 32))
        self.u = u = ctx.make_mpf(u._mpf_)
        self._odds = ctx.exp(clamped(ctx, -abs(u)))
        large = 1 / (1 + self._odds)
        small = self._odds * large
        self.kappa, self.bar = (small, large) if u < 0 else (large, small)

    @cached_property
    def _log_large(self) -> Real:
        ctx = self._ctx
        if ctx.mag(self._odds) < -ctx.prec:
            return -self._odds
        return -ctx.ln(ctx.fadd(1, self._odds, exact=True))

    @cached_property
    def log_kappa(self) -> Real:
        return self._log_large + self.u if self.u < 0 else self._log_large

    @cached_property
    def log_bar(self) -> Real:
        return self._log_large if self.u < 0 else self._log_large - self.u

    def at(self, ctx: Context) -> "LogitPoint":
        return self if ctx.prec <= self._ctx.prec else LogitPoint(self.u, ctx)


def magnification(expr: sy.Expr) -> int:
    """Bits by which the constants in a split form can narrow a feature, or blow up an error."""
    wild = (f for f in sy.Mul.make_args(expr) if not all(map(_tame, [f] if f.is_Add else f.args)))
    return min(max(map(_size, wild), default=0), _MOST_EXTRA_BITS)


def _tame(expr: sy.Expr) -> bool:
    """Whether nothing in it cancels or is steep, so that its constants only shift it in u."""
    if expr in ENDS or not expr.has(*ENDS):
        return True
    is_low_power = expr.is_Pow and expr.exp.is_number and abs(expr.exp) < 64
    is_gentle = expr.is_Add or expr.is_Mul or is_low_power
    one_sign = all(term.is_positive for term in expr.args) or not expr.is_Add
    return bool(is_gentle and one_sign) and all(map(_tame, expr.args))


def _size(expr: sy.Expr) -> int:
    if not expr.has(*ENDS):
        return abs(int(context(32).mag(number(expr, context(32)) or 1)))
    if expr.is_Mul:  # c x^n is (c^(1/n) x)^n.
        exponents = [factor.as_base_exp()[1] for factor in expr.args if factor.has(*ENDS)]
        n = max(1, min(int(abs(e)) if e.is_number else 1 for e in exponents))
        return sum(_size(f) if f.has(*ENDS) else -(-_size(f) // n) for f in expr.args)
    sizes = map(_size, expr.args)
    return sum(sizes) if expr.is_Pow else max(sizes, default=0)


class RoundingProbe:
    """Split forms evaluated twice, once shaken. The difference shows the rounding error.

    Comparing two precisions would not: 1 - cos(1e-100) is 0 at both.
    """

    def __init__(self, outputs: Sequence[sy.Expr], ctx: Context) -> None:
        used = [i for i, given in enumerate(INPUTS) if any(e.has(given) for e in outputs)]
        inputs = [INPUTS[i] for i in used]
        self._ctx, self._names = ctx, [_NAMES[i] for i in used]
        try:
            self._plain = Rounded(outputs, inputs, ctx)
        except UnsupportedError as error:
            raise PrecisionError(f"the mpmath engine {error}") from None
        self._shaken = Perturbed(outputs, inputs, ctx.prec)

    def __call__(self, point: LogitPoint) -> tuple[list[Real], list[Real]]:
        point = other = point.at(self._ctx)
        if self._ctx.mag(point.u) > self._ctx.prec:  # kappa may be a stand-in, so use another.
            other = point.at(context(self._ctx.prec + 32))
        plain = self._plain(*(getattr(point, name) for name in self._names))
        return plain, self._shaken(*(getattr(other, name) for name in self._names))


@dataclass(init=False, unsafe_hash=True)
class Formula:
    """A split form to `bits` correct bits.

    If it `may_vanish`, what is still only noise at thousands of bits is taken for 0. From then on,
    `slack` is the largest value that can have been lost so.

    >>> tiny = LogitPoint(context(64).mpf(-300), context(64))
    >>> float(Formula((1 - sy.cos(KAPPA)) / KAPPA**2, 53)(tiny))
    0.5
    """

    expr: sy.Expr
    _bits: int

    def __init__(self, expr: sy.Expr, bits: int, *, may_vanish: bool = False) -> None:
        self.expr, self.ctx, self._bits = expr, context(bits + GUARD_BITS), bits + 40
        self.slack = self.ctx.zero
        self._floor = self.ctx.ldexp(1, -self.ctx.prec - _FLOOR_BITS) if may_vanish else 0
        # Noise that a large constant magnifies can put both evaluations on the flat beside a spike.
        self._least = self.ctx.prec + max(0, magnification(expr) - 32)
        self._probe = cache(lambda precision: RoundingProbe([expr], context(precision)))
        self._work, self._varies = 0.0, expr.has(*ENDS)

    def __call__(self, point: LogitPoint) -> Real:
        return self._evaluate(point) if self._varies else self._constant

    @cached_property
    def _constant(self) -> Real:
        return self._evaluate(LogitPoint(self.ctx.zero, self.ctx))

    def _evaluate(self, point: LogitPoint) -> Real:
        precision = least = self._least
        while precision <= 2 * least + _MOST_EXTRA_BITS and self._work < _WORK:
            if (value := self._attempt(point, precision)) is not None:
                return value
            precision *= 2
            self._work += (precision / least) ** 1.5
        where = place_text(float(point.u))
        raise PrecisionError(f"the integrand is undefined, or loses all its digits, {where}")

    def _attempt(self, point: LogitPoint, precision: int) -> Real | None:
        ctx = self.ctx
        try:
            (value,), (shaken,) = self._probe(precision)(point)
        except UNDEFINED:
            return None
        doubt = abs(value - shaken)
        if doubt <= ctx.ldexp(abs(value), -self._bits):
            return ctx.mpf(value)
        if abs(value) < 8 * doubt < self._floor:
            self.slack = self._floor
            return ctx.zero
        return ctx.zero if max(ctx.mag(value), ctx.mag(shaken)) < _UNDERFLOW else None
