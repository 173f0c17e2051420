"""The x at which the shrinkage weight is 1/2."""

from functools import cache

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.priors.prior import Prior
from ....theory.priors.split import monomial_part
from ....theory.quantities import LOG_ODDS
from ...arithmetic.multiprecision import Real
from ...arithmetic.roots import root_between
from .curve import Approximation, Curve, confirm

_DOUBLINGS = 200


def threshold(prior: Prior, bits: int) -> Number:
    """The root, confirmed by the weight on either side of it; 0 if the weight starts above 1/2."""
    more_a, more_b, rest = monomial_part(prior.split_h)
    # For a beta density the odds at 0 are b/(a + 1/2). No quadrature could confirm an exact tie.
    tie = rest.is_number and (prior.b + more_b - prior.a - more_a - sy.S.Half).is_zero

    def attempt(precision: int, _: list[sy.Expr]) -> list[Approximation]:
        curve = Curve(LOG_ODDS, prior, 1, precision)
        odds, error = curve(curve.ctx.zero)
        if tie or odds > error:
            return [Approximation(curve.ctx.zero, curve.ctx.zero)]
        return [_root(curve, bits) if odds < -error else Approximation(error, error)]

    return confirm(attempt, [sy.S.Zero], bits)[0]


def _root(curve: Curve, bits: int) -> Approximation:
    ctx = curve.ctx

    @cache
    def odds(x: Real) -> Real:
        value, error = curve(x)
        return value if abs(value) > error else ctx.zero

    lo, hi = ctx.zero, ctx.mpf(4)
    while odds(hi) < 0:
        if hi > 2**_DOUBLINGS:
            raise PrecisionError("the shrinkage weight stays below 1/2 as far as it was followed")
        lo, hi = hi, 2 * hi
    x = root_between(odds, lo, hi, ctx.ldexp(hi, -curve.moments.bits))
    for lost in range(0, bits, 16):  # A wider bracket tells the caller how many bits are missing.
        radius = ctx.ldexp(x, lost - bits - 1)
        if odds(x - radius) < 0 < odds(x + radius):
            return Approximation(x, radius)
    return Approximation(hi, hi)
