"""Dominated convergence, and Fatou's lemma.

Each factor of the integrand, divided by its own order in y, is bounded or monotone in y. So it lies
below its limit, or below its value at any one large y.
"""

from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, Y
from .....theory.formulas.conditions import Relation
from .....theory.formulas.functions import exp, power, substitute
from .....theory.formulas.products import log_slope
from ....enclosures.region import Region
from ..infinities import has_infinity
from ..reasoner import Premises
from .convergence import infinite_part, is_bounded
from .leibniz import is_wave, smoothness
from .pieces import ONE, Piece
from .scales import far, large, small

DOMINATED = "dominated convergence"


class Settling(NamedTuple):
    """A factor is its `order`, a function of y, times a `rest` that tends to a `limit`."""

    order: sy.Expr
    rest: sy.Expr
    limit: sy.Expr


def by_dominated_convergence(
    piece: Piece, y: sy.Symbol, at: Premises, count: int
) -> sy.Expr | None:
    return _form(piece, y, at, keeps_order=True)


def by_vanishing(piece: Piece, y: sy.Symbol, at: Premises, count: int) -> sy.Expr | None:
    """The same where the order in y varies along the range, or Fatou's lemma. Both lose it."""
    return _form(piece, y, at, keeps_order=False)


def _form(piece: Piece, y: sy.Symbol, at: Premises, keeps_order: bool) -> sy.Expr | None:
    inside = piece.inside(at)
    fixed, moving = piece.product(at).parted(lambda part: part.has(y))
    factors = [settling(piece.with_f(factor), y, at, keeps_order) for factor in moving.factors]
    steady, order = sy.Mul(*fixed.factors), fixed.constant * sy.Mul(*(f.order for f in factors))
    value = at.resolved(piece.with_f(steady * sy.Mul(*(f.limit for f in factors))).integral)
    if value.is_infinite:
        is_fatous = not keeps_order and inside.known_sign(steady * moving.expr) == sy.sign(value)
        return order * sy.sign(value) * large(y) if is_fatous else None
    bounds = (_bound(piece, factor, y, at) for factor in factors)
    if infinite_part(piece.with_f(steady * sy.Mul(*bounds)), at):
        return None
    return order * (value + small(y))


def settling(piece: Piece, y: sy.Symbol, at: Premises, keeps_order: bool = True) -> Settling:
    germs = piece.inside(at).germs()
    limit, size = germs.germ(far(piece.f, y))
    if size.has(piece.x) or limit is None:
        if keeps_order or (limit := germs.limit(far(piece.f, y))).is_infinite:
            raise NoGermError
        size = sy.S.Zero
    order = substitute(exp(size), {Y: y})
    return Settling(order, piece.f / order, limit)


def monotone_bound(factor: Settling, y: sy.Symbol, at: Premises) -> sy.Expr | None:
    """If its size is monotone for all real y, and not only at the integers."""
    at = Premises(at.prover, Region(at.region.conditions, at.region.integers - {y}))
    if not (at.holds(smoothness(factor.rest, y)) and at.known_sign(factor.rest)):
        return None
    growth = log_slope(factor.rest, y)
    ways = ((">=", factor.limit), ("<=", factor.rest))
    return next((bound for op, bound in ways if at.holds(Relation(op, growth), depth=1)), None)


def _bound(piece: Piece, factor: Settling, y: sy.Symbol, at: Premises) -> sy.Expr:
    base, n = factor.rest.as_base_exp()
    if is_wave(base) and n.is_Integer and n > 0:
        return ONE
    if (bound := monotone_bound(factor, y, piece.inside(at))) is not None:
        return bound
    if (piece.lo, piece.hi) == (-sy.oo, sy.oo) and _is_gentle_shift(piece, factor, y, at):
        return exp(power(1 + piece.x**2, sy.Rational(3, 4)))
    raise NoGermError


def _is_gentle_shift(piece: Piece, factor: Settling, y: sy.Symbol, at: Premises) -> bool:
    """Whether it is g(x + y) or g(x - y) with g'/g bounded, and so within exp(c |x|) of g(y)."""
    f, x = factor.rest * factor.order, piece.x
    g = substitute(f, {y: sy.S.Zero})
    shifts = (Relation("==", f, substitute(g, {x: x + side * y})) for side in (1, -1))
    is_shift = not has_infinity(g) and any(map(at.holds, shifts))
    is_smooth = is_shift and at.holds(smoothness(g, x), Relation("!=", g))
    return is_smooth and is_bounded(piece.with_f(log_slope(g, x)), at)
