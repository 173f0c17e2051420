"""Cases: an edge where something vanishes, a kink, a factor's zero, or a point of contact."""

from collections.abc import Iterator

import sympy as sy

from .....theory.formulas.conditions import Relation
from .....theory.formulas.domains import STEPS, domain, kinks
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import Term
from ..infinities import has_infinity
from ..plausible import sampled_signs
from ..reasoner import Premises
from .algebra import core, open_factors, tidy
from .courses import leading, moving
from .search import DeadEndError, Search
from .spans import names_of, spans


def by_edges(goal: Relation, at: Premises, search: Search) -> bool:
    """An edge apart, as where a base is 0. Off it, more signs are strict."""
    if (edge := at.once(_singular_edge, goal, at)) is None:
        return False
    x, place, side = edge
    off = Relation(">" if side == 1 else "<", x, place)
    if search.at_place(goal, at, x, place) and search.in_case(goal, at, off):
        return True
    raise DeadEndError


def _singular_edge(goal: Relation, at: Premises) -> tuple[sy.Symbol, sy.Expr, int] | None:
    parts = [p for p in _parts(goal.left) | _parts(goal.right) if p.is_Symbol or p.is_Add]
    for x in names_of(goal):
        for span, side in ((span, side) for span in spans(x, at) for side in (1, -1)):
            place, is_closed = span.end(side)
            values = (substitute(part, {x: place}) for part in parts if part.is_polynomial(x))
            if is_closed and 0 in values and at.known_sign(x - place) is None:
                return x, place, side
    return None


def _parts(f: sy.Basic) -> set[sy.Expr]:
    """The factors, bases and arguments in f, outside its terms."""
    if isinstance(f, Term):
        return set()
    inner = {part for argument in f.args for part in _parts(argument)}
    return inner if f.is_Add else inner | {*f.args}


def by_pivot(goal: Relation, at: Premises, search: Search) -> bool:
    """Each sign apart, of the first formula that is in the way."""
    pivot = at.once(_pivot, goal, at)
    return pivot is not None and _by_sign(pivot, goal, at, search)


def _pivot(goal: Relation, at: Premises) -> sy.Expr | None:
    for pivot in _in_the_way(goal, at):
        is_plain = pivot.free_symbols and not pivot.has(Term, *STEPS)
        if is_plain and at.known_sign(pivot) is None and at.holds(*domain(pivot)):
            return pivot
    return None


def _in_the_way(goal: Relation, at: Premises) -> Iterator[sy.Expr]:
    gap, f = tidy(goal.gap, at), core(goal.gap, at)
    for x in names_of(goal):
        yield from kinks(gap, x) if gap.has(sy.Abs, sy.Min, sy.Max, *STEPS) else ()
    for hole in at.region.conditions:
        if isinstance(hole, Relation) and hole.op == "!=":
            yield hole.gap
    yield from (base for base, _ in open_factors(goal.gap, at)[1][:-1])
    for x in names_of(goal):
        for g in moving(f, x, at)[:1]:
            yield from (base for base, _ in open_factors(leading(f, g, at), at)[1])


def by_contact(goal: Relation, at: Premises, search: Search) -> bool:
    """Each side of a point where the gap is 0, so that a slope can start from there."""
    return any(
        at.attempt(_by_sign, pivot, goal, at, search.without(by_contact))
        for pivot in at.once(_contacts, goal, at)
    )


def _contacts(goal: Relation, at: Premises) -> list[sy.Expr]:
    found: list[sy.Expr] = []
    for x in names_of(goal) if 0 in goal.signs else ():
        for place in (sy.S.Zero, sy.S.One, *names_of(goal)):
            if place == x or place - x in found or sampled_signs(x - place, at.region):
                continue
            there = at.attempt(substitute, goal.gap, {x: place})
            if there is not None and not has_infinity(there):
                others = Premises(at.prover, at.region.at({x: place}))
                if at.quietly(Search((), 0).proves, Relation("==", there), others):
                    found.append(x - place)
    return found


def _by_sign(pivot: sy.Expr, goal: Relation, at: Premises, search: Search) -> bool:
    zero = Relation("==", pivot)
    linear = [(x, -rest / c) for r, x, c, rest in at.given(zero).region.linear() if r == zero]
    if not (search.at_place(goal, at, *linear[0]) if linear else search.in_case(goal, at, zero)):
        return False
    return all(search.in_case(goal, at, Relation(op, pivot)) for op in "><")
