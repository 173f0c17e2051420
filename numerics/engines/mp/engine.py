"""Quantities, the risk and the threshold, in mpmath's arithmetic."""

from collections.abc import Sequence
from functools import cache

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.priors.prior import Prior
from ....theory.priors.split import monomial_part
from ....theory.quantities import LOG_ODDS, Quantity
from ...arithmetic.multiprecision import Real
from ...arithmetic.roots import root_between
from .curve import Curve, confirm
from .risk import risk as risk

_DOUBLINGS = 200


def evaluate(
    quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
) -> list[Number]:
    """The quantity at each point, with `bits` bits on which two refinements agree."""

    def attempt(precision: int, points: list[sy.Expr]) -> list[Number]:
        curve = Curve(quantity, prior, p, precision)
        rounded = [curve.rounded(point) for point in points]
        curve.moments.expect([curve.w(point) for point in rounded])
        return [curve(point) for point in rounded]

    return confirm(attempt, points, bits)


def threshold(prior: Prior, bits: int) -> Number:
    """The x at which the weight is 1/2, confirmed on either side; 0 if it starts above 1/2."""
    more_a, more_b, rest = monomial_part(prior.split_h)
    # For a beta density the odds at 0 are b/(a + 1/2). No quadrature could confirm an exact tie.
    tie = rest.is_number and (prior.b + more_b - prior.a - more_a - sy.S.Half).is_zero

    def attempt(precision: int, _: list[sy.Expr]) -> list[Number]:
        curve = Curve(LOG_ODDS, prior, 1, precision)
        odds = curve(curve.ctx.zero).ball
        if tie or odds > 0:
            return [Number.near(0, 0)]
        return [_root(curve, bits) if odds < 0 else Number.near(1, 1)]

    return confirm(attempt, [sy.S.Zero], bits)[0]


def _root(curve: Curve, bits: int) -> Number:
    ctx = curve.ctx

    @cache
    def odds(x: Real) -> Real:
        found = curve(x)
        return ctx.zero if found.ball.contains(0) else ctx.mpf(found.centre)

    lo, hi = ctx.zero, ctx.mpf(4)
    while odds(hi) < 0:
        if hi > 2**_DOUBLINGS:
            raise PrecisionError("the shrinkage weight stays below 1/2 as far as it was followed")
        lo, hi = hi, 2 * hi
    x = root_between(odds, lo, hi, ctx.ldexp(hi, -curve.moments.bits))
    for lost in range(0, bits, 16):  # A wider bracket tells the caller how many bits are missing.
        radius = ctx.ldexp(x, lost - bits - 1)
        if odds(x - radius) < 0 < odds(x + radius):
            return Number.near(x, radius)
    return Number.near(hi, hi)
