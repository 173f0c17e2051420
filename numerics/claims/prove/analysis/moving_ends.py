"""Integrals and sums of which only the ends move: the rules of l'Hopital and Stolz.

More terms come from the same rule, applied to what the first leaves over.
"""

import sympy as sy

from .....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from .....theory.formulas.conditions import AllOf
from .....theory.formulas.domains import derivative
from .....theory.formulas.functions import exp, substitute
from .....theory.formulas.terms import Integral, Sum
from ..reasoner import Premises
from .pieces import ZERO, Piece
from .scales import bounded, far, leading, small

HOPITAL, STOLZ = "l'Hopital's rule", "the Stolz-Cesaro theorem"


def by_moving_ends(term: Integral | Sum, y: sy.Symbol, at: Premises, count: int) -> sy.Expr:
    piece, germs, is_sum = Piece.of(term, at), at.germs(), isinstance(term, Sum)
    places = [germs.limit(far(end, y)) if end.has(y) else end for end in (piece.lo, piece.hi)]
    change, is_unsettled = ZERO, False
    for (end, way), place in zip(piece.ends, places, strict=True):
        if end.has(y):
            edge = end - 1 if is_sum and way > 0 else end
            part = at.attempt(_at_end, piece, edge, place, y, at, count, is_sum, or_cases=True)
            is_unsettled |= part is None or not part[1]
            change -= way * part[0] if part else sy.nan
    if places[0] == places[1] and not change.has(sy.nan):
        return change
    whole = (
        at.attempt(
            lambda: at.resolved(term.func.over(piece.f, piece.x, AllOf(), *places)), or_cases=True
        )
        if places[0] != places[1]
        else None
    )
    if (
        whole is not None
        and not whole.is_infinite
        and not (is_sum and is_unsettled and places[0].is_infinite)
    ):
        # The ends stay within a range on which it converges, if only conditionally.
        if not is_unsettled:
            return whole + change
        if all(
            place.is_infinite or not end.has(y)
            for end, place in zip(piece[2:], places, strict=True)
        ):
            return whole + small(y)
    if change.has(sy.nan):
        raise NoGermError
    return change + bounded(y)


def _at_end(
    piece: Piece, end: sy.Expr, place: sy.Expr, y: sy.Symbol, at: Premises, count: int, is_sum: bool
) -> tuple[sy.Expr, bool]:
    """A primitive at a moving end, and whether it is the one that tends to 0."""
    germs = at.germs()
    if is_sum:
        if place != sy.oo:
            raise NoGermError
        primitive, converges = _primitive(far(piece.f, piece.x), at, count, is_sum)
        return substitute(primitive, {Y: end}), converges
    side = -int(sy.sign(place)) if place.is_infinite else germs.eventual_sign(far(end, y) - place)
    if not side:
        raise NoGermError
    primitive, converges = _primitive(piece.toward(place, side), at, count, is_sum)
    distance = -side * end if place.is_infinite else side / (end - place)
    return -side * substitute(primitive, {Y: distance}), converges


def _primitive(g: sy.Expr, at: Premises, count: int, is_sum: bool) -> tuple[sy.Expr, bool]:
    """Up to Y, less a constant; and whether it tends to 0."""
    total = ZERO
    converges: list[bool] = []
    for done in range(1, count + 1):
        germs = at.germs()
        coefficient, size = germs.germ(g)
        if coefficient == 0:
            return total, all(converges)
        g = exp(size) if coefficient is None else g
        F = _antidifference(g, germs) if is_sum else germs.primitive(g)
        converges.append(germs.limit(F) == 0)
        if coefficient is None or done == count:
            return total + F * (bounded(Y) if coefficient is None else 1 + small(Y)), all(converges)
        total += F
        g -= F - substitute(F, {Y: Y - 1}) if is_sum else derivative(F, Y)
    raise NoGermError


def _antidifference(g: sy.Expr, germs: Asymptotics) -> sy.Expr:
    """An F that tends to 0 or is unbounded, with F(Y) - F(Y - 1) ~ g(Y)."""
    g = leading(g, germs)
    ratio = germs.limit(substitute(g, {Y: Y + 1}) / g)
    if ratio == sy.oo:
        return g
    if ratio == 0:
        return -substitute(g, {Y: Y + 1})
    # If the ratio tends to 1, so does that of any two values less than a step apart.
    return g * ratio / (ratio - 1) if germs.sign(ratio - 1) else germs.primitive(g)
