"""The supremum of a continuous function on an interval."""

from contextlib import suppress

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, approach
from .....theory.errors import UndefinedError
from .....theory.formulas.branches import Max
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import STEPS, derivative, domain, kinks
from .....theory.formulas.functions import substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.products import log_slope
from .....theory.formulas.terms import Binder, Supremum, Term
from ..branchless import branchless, has_power_of_zero
from ..equations import solutions
from ..reasoner import Premises
from .convergence import stays_bounded
from .pieces import Piece

_DEPTH = 2


def has_a_moving_body(f: sy.Expr, x: sy.Symbol) -> bool:
    """Whether x is inside an integral, sum or limit, which may jump where its body does not."""
    return any(x in term.args[0].free_symbols for term in f.atoms(Binder))


def resolved_supremum(term: Supremum, at: Premises) -> sy.Expr:
    """One that is the same whether or not the ends count."""
    found = inner_supremum(term, at)
    f, x, needs = term.args[:3]
    if isinstance(found, Supremum) and found.args[3:] == term.args[3:] and has_a_moving_body(f, x):
        piece = Piece.of(found, at)
        for end, side in piece.ends:
            if not (end.is_infinite or at.holds(needs.at({x: end}).negated())):
                with suppress(UndefinedError):
                    value = at.quietly(at.resolved, substitute(f, {x: end}))
                    if value not in (-sy.oo, sy.nan):
                        limit = at.quietly(at.limit, piece.f, piece.x, end, side)
                        at.require(Relation("<=", value, limit))
    return found


def inner_supremum(term: Supremum, at: Premises) -> sy.Expr:
    """oo, or the supremum of a function that is shown to be continuous and bounded above."""
    f, x, lo, hi = piece = Piece.of(term, at)
    needs = substitute(term.args[2], {term.args[1]: x})
    if sy.Tuple(lo, hi).has(Term) or (length := at.sign(hi - lo)) < 0:
        raise NoGermError
    if not length:
        at.require(needs.at({x: lo}))
        return at.resolved(substitute(f, {x: lo}))
    inside = piece.inside(at)
    inside.require(needs)
    may_jump = f.has(*STEPS) or has_power_of_zero(f)  # Then also at an end.
    f = branchless(f, piece.with_ends(at) if may_jump else inside)
    f = inside.closed(inside.resolved(f))
    require_continuous(piece.with_f(f), at)
    if not all(is_bounded_above(piece.with_f(f), end, side, at) for end, side in piece.ends):
        return sy.oo
    return Supremum.over(f, x, AllOf(), lo, hi)


def require_continuous(piece: Piece, at: Premises) -> None:
    """For a function that is defined throughout. 0^x jumps at 0."""
    f, x, _, _ = piece
    inside = piece.inside(at)
    if f.has(*STEPS) or f.is_infinite:
        raise NoGermError
    if f.has(Term):
        inside.derivative(f, x)
    else:
        inside.require(*(Relation(">", p.base) for p in f.atoms(sy.Pow) if p.exp.has(x)))


def is_bounded_above(piece: Piece, end: sy.Expr, side: int, at: Premises) -> bool:
    f, x, _, _ = piece
    if not f.has(Term) and stays_bounded(substitute(f, {x: approach(end, side)}), at.germs()):
        return True
    return bool(at.limit(f, x, end, side) != sy.oo)


def closed_supremum(piece: Piece, at: Premises) -> tuple[str, sy.Expr] | None:
    """A limit at an end, or the value at a stationary point or a kink, that bounds all values."""
    inside = piece.inside(at)
    if not piece.f.has(Term) and (way := _direction(piece, at)):
        end, side = piece.ends[::way][1]
        return f"its limit at {piece.x.name} = {formula_text(end)}, as it is monotone", at.limit(
            piece.f, piece.x, end, side
        )
    values = lower_bounds(piece, at)
    for value in (*values, *([Max(*values)] if len(values) > 1 else [])):
        if inside.holds(Relation("<=", piece.f, value), depth=_DEPTH):
            return values.get(value, "its values at the ends and the stationary points"), value
    return None


def _direction(piece: Piece, at: Premises) -> int:
    """1 or -1 if it is shown to be monotone, and else 0."""
    f, x, _, _ = piece
    inside = piece.inside(at)
    if not inside.holds(*(Relation("!=", kink) for kink in kinks(f, x))):
        return 0
    sign = inside.known_sign(f)
    slope = sign * log_slope(f, x) if sign else derivative(f, x)
    return next((way for way in (1, -1) if inside.holds(Relation(">=", way * slope))), 0)


def lower_bounds(piece: Piece, at: Premises) -> dict[sy.Expr, str]:
    """Values that the function takes or approaches, each with the words for where."""
    f, x, _, _ = piece
    inside, values = piece.inside(at), {}
    for gap in [] if f.has(Term) else [inside.derivative(f, x), *kinks(f, x)]:
        for place in solutions(gap, x, inside):
            if all(at.sign(side * (place - end)) > 0 for end, side in piece.ends):
                values[substitute(f, {x: place})] = (
                    f"its maximum at {x.name} = {formula_text(place)}"
                )
    for end, side in piece.ends:
        limit = at.quietly(
            lambda e=end, s=side: at.attempt(lambda: at.limit(f, x, e, s), or_cases=True)
        )
        if limit is not None and not limit.is_infinite:
            values.setdefault(limit, f"its limit at {x.name} = {formula_text(end)}")
    return {value: words for value, words in values.items() if at.holds(*domain(value))}
