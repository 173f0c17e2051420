"""Quantities, the risk and the threshold, in mpmath's arithmetic."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.formulas.symbols import W
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.priors.split import monomial_part
from ....theory.quantities import LOG_ODDS, WEIGHT_AT_W, Moment, Quantity
from ...arithmetic.multiprecision import (
    UNDEFINED,
    Perturbed,
    Real,
    Rounded,
    context,
    number,
    whole_bits,
)
from ...arithmetic.roots import root_between
from .moments import Moments
from .pieces import Piece
from .quadrature import LEAST_BITS, Quadrature

_FIRST_EXTRA = 8
_MOST_EXTRA = 1536
_DOUBLINGS = 200
_INNER_BITS = 12  # The risk's inner integrals are this much finer, so that the outer one settles.

Attempt = Callable[[int, list[sy.Expr]], list[Number]]


class Curve:
    """The quantity from moments that have `bits` bits. Cancellation shows in the error."""

    def __init__(self, quantity: Quantity, prior: Prior, p: int, bits: int) -> None:
        quantity, prior, p = quantity.inside(prior, p)
        self.moments = Moments(prior, p, list(quantity.moments.values()), bits)
        self.ctx = self.moments.ctx
        inputs = [quantity.variable, *quantity.moments]
        formula = [quantity.for_prior(prior, p)]
        self._formula = Rounded(formula, inputs, self.ctx)
        self._shaken = Perturbed(formula, inputs, self.ctx.prec)
        self._in_w, self._rate = quantity.variable == W, quantity.rate

    def rounded(self, point: sy.Expr) -> Real:
        """The point, with enough bits that exp(-w) keeps the working precision."""
        return number(point, context(self.ctx.prec + 2 * whole_bits(point)))

    def w(self, point: Real) -> Real:
        w = point if self._in_w else point * point / 2
        return w if self._rate == 1 else w * number(self._rate, w.context)

    def __call__(self, point: Real) -> Number:
        integrals = self.moments.at(self.w(point))
        values = [self.ctx.mpf(integral.centre) for integral in integrals]
        point = self.ctx.mpf(point)
        try:
            (value,), (shaken,) = self._formula(point, *values), self._shaken(point, *values)
        except UNDEFINED:  # A divisor has cancelled to 0.
            return Number.near(1, 1)
        error = abs(value - shaken)
        for i, integral in enumerate(integrals):
            moved = [*values[:i], values[i] + integral.error, *values[i + 1 :]]
            error += abs(self._formula(point, *moved)[0] - value)
        return Number.near(value, error)


def confirm(attempt: Attempt, points: Sequence[sy.Expr], bits: int) -> list[Number]:
    """Call `attempt(precision, points)` with more precision until each result has `bits` bits."""
    done: dict[sy.Expr, Number] = {}
    pending, extra = list(dict.fromkeys(points)), _FIRST_EXTRA
    base = max(bits, LEAST_BITS)
    while pending:
        needs = []
        for point, found in zip(pending, attempt(base + extra, pending), strict=True):
            accuracy = found.ball.rel_accuracy_bits()
            if accuracy >= bits:
                done[point] = found
            elif accuracy > 1:
                needs.append(extra + bits - accuracy + 16)
            else:
                needs.append(2 * extra + base)
        pending = [point for point in pending if point not in done]
        if pending and extra >= _MOST_EXTRA + base:
            raise PrecisionError(
                f"no digit could be confirmed: over {_MOST_EXTRA * 3 // 10} digits cancel, "
                "so the value may be exactly 0"
            )
        extra = min(max(needs, default=0), _MOST_EXTRA + base)
    return [done[point] for point in points]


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
    tie = not prior.support and _starts_at_even_odds(prior)

    def attempt(precision: int, _: list[sy.Expr]) -> list[Number]:
        curve = Curve(LOG_ODDS, prior, 1, precision)
        odds = curve(curve.ctx.zero).ball
        if tie or odds > 0:
            return [Number.near(0, 0)]
        return [_root(curve, bits) if odds < 0 else Number.near(1, 1)]

    return confirm(attempt, [sy.S.Zero], bits)[0]


def _starts_at_even_odds(prior: Prior) -> bool:
    """For a beta density the odds at 0 are b/(a + 1/2). No quadrature could confirm a tie."""
    more_a, more_b, rest = monomial_part(prior.split_h)
    return bool(rest.is_number and (prior.b + more_b - prior.a - more_a - sy.S.Half).is_zero)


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


def risk(prior: Prior, p: int, norms: Sequence[sy.Expr], bits: int) -> list[Number]:
    """The quadratic risk where |beta| is each of `norms`, as an integral over r = |Y|.

    The estimator is omega(r) Y, with omega = E[1 - kappa | Y]. If Y makes the angle theta with
    beta, and v = (1 - cos(theta))/2, the loss is

        (omega r - |beta|)^2 + 4 omega r |beta| v.

    Both terms are positive, so a risk far below p keeps its digits. Stein's identity is not used,
    which makes this a check on the engines that use it.
    """

    def attempt(precision: int, norms: list[sy.Expr]) -> list[Number]:
        lost = max(map(whole_bits, norms))  # In omega r - |beta|.
        omega = Curve(WEIGHT_AT_W, prior, p, precision + lost + _INNER_BITS)
        angle = _angular_means(p, precision + _INNER_BITS)
        return [_risk(omega, angle, p, number(norm, omega.ctx), precision) for norm in norms]

    return confirm(attempt, norms, bits)


def _angular_means(p: int, bits: int) -> Callable[[Real], list[Number]]:
    """z -> the means of exp(-z v) and v exp(-z v) over all directions."""
    ctx = context(bits + 32)
    if p == 1:  # v is 0 or 1.
        return lambda z: [Number.near((one + ctx.exp(-z)) / 2, ctx.zero) for one in (1, 0)]
    shape = sy.Rational(p - 1, 2)  # v has a beta distribution.
    moments = Moments(u_shaped(shape, shape), 0, [Moment(0), Moment(1)], bits)
    scale = 1 / moments.ctx.beta(*[number(shape, moments.ctx)] * 2)

    def means(z: Real) -> list[Number]:
        moments.expect([z])
        return [Number.near(scale * n.centre, scale * n.error) for n in moments.at(z)]

    return cache(means)


def _risk(
    omega: Curve, angle: Callable[[Real], list[Number]], p: int, norm: Real, bits: int
) -> Number:
    ctx = omega.ctx
    mode = ctx.sqrt(norm**2 + p)
    log_constant = (1 - ctx.mpf(p) / 2) * ctx.ln2 - ctx.loggamma(ctx.mpf(p) / 2)
    worst = ctx.zero

    def term(u: Real, du: Real) -> list[Real]:
        nonlocal worst
        r, dr = _softplus(mode + u)
        omega.moments.expect([omega.w(r * r / 2)])
        weight, means = omega(r * r / 2), angle(2 * r * norm)
        mean, mean_v = (ctx.mpf(part.centre) for part in means)
        worst = max(worst, *(ctx.fdiv(part.error, part.centre) for part in means))
        length, slack = r * weight.centre, r * weight.error
        loss = (length - norm) ** 2 * mean + 4 * length * norm * mean_v
        doubt = slack * ((2 * abs(length - norm) + slack) * mean + 4 * norm * mean_v)
        density = ctx.exp((p - 1) * ctx.ln(r) - (r - norm) ** 2 / 2 + log_constant) * dr * du
        return [loss * density, doubt * density]

    piece = Piece((None, None), 0, ctx, term)
    piece.least_distance = 20
    quadrature = Quadrature([piece], lambda node: node[:1], bits)
    # With a tiny tau, the loss can fall and then rise again far out. It is at most (r + |beta|)^2,
    # and r has Gaussian tails, which tells how far we must look.
    depth = bits + 8 + max(0, int(ctx.mag((mode + norm) ** 2 / quadrature.masses[0])))
    piece.least_distance = math.sqrt(2 * math.log(2) * depth) + 4
    quadrature = Quadrature([piece], lambda node: node[:1], bits)
    (total,) = quadrature.integrals
    doubt = ctx.fsum(piece.node(t)[1] * run.step for run in quadrature.runs for t in run.ts)
    return Number.near(total.centre, doubt + total.error + worst * total.centre)


def _softplus(x: Real) -> tuple[Real, Real]:
    """log(1 + e^x), which takes the line to r > 0, and its derivative."""
    small = x.context.exp(-abs(x))
    return max(x, 0) + x.context.log1p(small), (1 if x > 0 else small) / (1 + small)
