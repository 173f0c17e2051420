"""Laplace's method, and Watson's lemma as a case of it: the integral of f exp(-rate h).

On each stretch h is strictly monotone, and f is regularly varying at the end where h is least.
"""

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, Y, approach
from .....theory.formulas.branches import gamma
from .....theory.formulas.conditions import Relation
from .....theory.formulas.domains import STEPS, derivative, domain
from .....theory.formulas.functions import exp, power, substitute
from .....theory.formulas.products import coefficients
from ..reasoner import Premises
from .convergence import infinite_part, is_regular
from .dominated import monotone_bound, settling
from .leibniz import smoothness
from .pieces import ONE, ZERO, Piece
from .scales import bounded, decay_index, far, leading, power_law, small

LAPLACE = "Laplace's method"
_MOST_CUTS = 2


def by_laplace(piece: Piece, y: sy.Symbol, at: Premises, count: int) -> sy.Expr | None:
    """For an integral that converges absolutely when y is large."""
    fixed, moving = piece.product(at).parted(lambda part: part.has(y))
    drifting = {base: moving.powers.pop(base) for base in [*moving.powers] if base.has(y)}
    logs = (n * sy.log(base) for base, n in moving.powers.items())
    parts = dict(coefficients(sy.Add(moving.exponent, *logs), y))
    steady = exp(parts.pop(ONE, ZERO))
    if not parts or any(rate.has(piece.x) for rate in parts):
        return None
    shape = next(iter(parts.values()))
    rate = sy.Add(*(g * sy.cancel(c / shape) for g, c in parts.items()))
    if rate.has(piece.x) or not (limit := at.germs().limit(far(rate, y))).is_infinite:
        return None
    way, f = sy.sign(limit), sy.Mul(*fixed.factors) * steady
    rate, h = way * rate, -way * shape
    if not drifting:
        return fixed.constant * _form(piece.with_f(f), rate, h, y, at, count, _MOST_CUTS)
    # By Dini's theorem a monotone factor settles uniformly near a minimum of h inside the range.
    factors = [settling(piece.with_f(power(*pair)), y, at) for pair in drifting.items()]
    bounds = [monotone_bound(factor, y, piece.inside(at)) for factor in factors]
    limit, halves = (
        sy.Mul(*(factor.limit for factor in factors)),
        piece.cut_by([derivative(h, piece.x)], at),
    )
    slopes = [half.inside(at).known_sign(derivative(h, piece.x)) for half in halves]
    if (
        None in bounds
        or slopes != [-1, 1]
        or limit.has(*STEPS)
        or not piece.inside(at).holds(*domain(limit), Relation("!=", limit))
    ):
        return None
    if infinite_part(piece.with_f(f * sy.Mul(*bounds) * exp(-rate * h)), at) or not piece.inside(
        at
    ).known_sign(f):
        return None
    order = fixed.constant * sy.Mul(*(factor.order for factor in factors))
    return order * _form(piece.with_f(f * limit), rate, h, y, at, 1, _MOST_CUTS)


def _form(
    piece: Piece, rate: sy.Expr, h: sy.Expr, y: sy.Symbol, at: Premises, count: int, cuts: int
) -> sy.Expr:
    inside, slope = piece.inside(at), derivative(h, piece.x)
    if cuts and (halves := piece.cut_by([slope], at)):
        return sy.Add(*(_form(half, rate, h, y, at, count, cuts - 1) for half in halves))
    inside.require(smoothness(h, piece.x))
    if not (way := inside.sign(slope)):
        raise NoGermError
    lowest, highest = piece.ends[::way]
    least = _at_end(piece.with_f(h), *lowest, at)
    if least.is_infinite:
        raise NoGermError
    germs, total = at.germs(), ZERO
    # With x at the distance 1/Y, h - least ~ a Y^-mu, and f dx is of the order Y^-alpha dY/Y.
    a, minus_mu = power_law(substitute(h - least, {piece.x: approach(*lowest)}), germs)
    if germs.sign(mu := -minus_mu) <= 0:
        raise NoGermError
    for done in range(1, count + 1):
        germs = at.germs()
        if germs.germ(density := Y * piece.toward(*lowest)).coefficient == 0:
            inside.require(Relation("==", piece.f))  # It may be 0 only up to a kink.
            break
        alpha = decay_index(density, germs)
        if alpha.is_infinite or germs.sign(alpha) <= 0:
            raise NoGermError
        s, lead = alpha / mu, leading(density, germs)
        term = gamma(s) / mu * substitute(lead, {Y: power(a * rate, 1 / mu)})
        if done == count or (c := sy.powsimp(lead * Y**alpha)).has(Y):
            total += term * (1 + small(y))
            break
        # This multiple of (h - least)^(s-1) h' has that order, and an incomplete gamma integral.
        piece = piece.with_f(
            piece.f - c / mu * power(a, -s) * power(h - least, s - 1) * way * slope
        )
        rise = _at_end(piece.with_f(h), *highest, at) - least
        total += term + (0 if rise.is_infinite else bounded(y) * exp(-rate * rise / 2))
    return exp(-rate * least) * total


def _at_end(piece: Piece, end: sy.Expr, side: int, at: Premises) -> sy.Expr:
    if is_regular(piece, end, at):
        return substitute(piece.f, {piece.x: end})
    return at.germs().limit(substitute(piece.f, {piece.x: approach(end, side)}))
