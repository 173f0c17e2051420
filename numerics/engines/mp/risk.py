"""The risk of the Bayes estimator, as an integral over r = |Y|.

The estimator is omega(r) Y, with omega = E[1 - kappa | Y]. If Y makes the angle theta with beta,
and v = (1 - cos(theta))/2, the loss is

    (omega r - |beta|)^2 + 4 omega r |beta| v.

Both terms are positive, so a risk far below p keeps its digits. Stein's identity is not used, which
makes this a check on the engines that use it.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import sympy as sy

from ....theory.formulas.evidence import Number
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.quantities import WEIGHT_AT_W, Moment
from ...arithmetic.multiprecision import Context, Real, context, number, whole_bits
from .curve import Curve, confirm
from .moments import Moments
from .pieces import Piece
from .quadrature import Quadrature

_INNER_BITS = 12  # The inner integrals are this much finer, so that the outer rule can settle.


def risk(prior: Prior, p: int, norms: Sequence[sy.Expr], bits: int) -> list[Number]:
    """The quadratic risk where |beta| is each of `norms`."""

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
        r, dr = _softplus(mode + u, ctx)
        omega.moments.expect([r * r / 2])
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


def _softplus(x: Real, ctx: Context) -> tuple[Real, Real]:
    """log(1 + e^x), which takes the line to r > 0, and its derivative."""
    small = ctx.exp(-abs(x))
    return max(x, 0) + ctx.log1p(small), (1 if x > 0 else small) / (1 + small)
