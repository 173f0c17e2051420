"""Dominated convergence, and Fatou's lemma.

Each factor of the integrand, divided by its own order in y, is bounded or monotone in y. So it lies
below its limit, or below its value at any one large y.
"""

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, Y
from .....theory.formulas.conditions import Relation
from .....theory.formulas.domains import derivative
from .....theory.formulas.functions import exp, substitute
from ..reasoner import Premises
from .convergence import infinite_part
from .leibniz import is_wave, smoothness
from .pieces import ONE, Piece
from .scales import far, large, small

DOMINATED = "dominated convergence"


def by_dominated_convergence(
    piece: Piece, y: sy.Symbol, at: Premises, count: int
) -> sy.Expr | None:
    """`at` must allow each y beyond any that it allows."""
    return _form(piece, y, at, keeps_order=True)


def by_vanishing(piece: Piece, y: sy.Symbol, at: Premises, count: int) -> sy.Expr | None:
    """The same where the order in y varies along the range, or Fatou's lemma. Both lose it."""
    return _form(piece, y, at, keeps_order=False)


def _form(piece: Piece, y: sy.Symbol, at: Premises, keeps_order: bool) -> sy.Expr | None:
    inside = piece.inside(at)
    fixed, moving = piece.product(at).parted(lambda part: part.has(y))
    order, limit, factors = ONE, sy.Mul(*fixed.factors), []
    for factor in moving.factors:
        germs = inside.germs()
        coefficient, size = germs.germ(far(factor, y))
        if size.has(piece.x) or coefficient is None:
            if keeps_order or (coefficient := germs.limit(far(factor, y))).is_infinite:
                return None
            size = sy.S.Zero
        own = substitute(exp(size), {Y: y})
        order, limit = order * own, limit * coefficient
        factors.append((factor / own, coefficient))
    value = at.resolved(piece.with_f(limit).integral)
    if value.is_infinite:
        keeps_sign = not keeps_order and inside.known_sign(piece.f / fixed.constant) == sy.sign(
            value
        )
        return fixed.constant * order * sy.sign(value) * large(y) if keeps_sign else None
    bound = sy.Mul(*fixed.factors, *(_bound(*pair, y, inside) for pair in factors))
    if infinite_part(piece.with_f(bound), at):
        return None
    return fixed.constant * order * (value + small(y))


def _bound(factor: sy.Expr, limit: sy.Expr, y: sy.Symbol, at: Premises) -> sy.Expr:
    base, n = factor.as_base_exp()
    if is_wave(base) and n.is_Integer and n > 0:
        return ONE
    at.require(smoothness(factor, y))
    if not at.known_sign(factor):
        raise NoGermError
    growth = sy.Add(*(_log_slope(part, y) for part in sy.Mul.make_args(factor)))
    if at.holds(Relation(">=", growth), depth=1):
        return limit
    if at.holds(Relation("<=", growth), depth=1):
        return factor
    raise NoGermError


def _log_slope(f: sy.Expr, y: sy.Symbol) -> sy.Expr:
    base, n = f.as_base_exp()
    return (
        derivative(n, y) * sy.log(base) + n * derivative(base, y) / base
        if n.has(y)
        else n * derivative(base, y) / base
    )
