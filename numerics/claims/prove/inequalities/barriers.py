"""A barrier: a gap that starts at 0 or above stays there, if it would rise wherever it was below.

For functions whose slope is a formula in their own values, which then count as unknowns.
"""

import sympy as sy

from .....theory.formulas.conditions import AnyOf, Relation
from .....theory.formulas.functions import substitute
from ..analysis.pieces import fresh
from ..direct import by_solver
from ..reasoner import Premises
from .algebra import compared, core, tidy
from .contiguous import in_basis, solves_an_ode
from .courses import Course, courses
from .quotients import leaves
from .search import Search, seems
from .slopes import signed

BARRIER = "a barrier for a differential equation"


def by_recurrences(goal: Relation, at: Premises, search: Search) -> bool:
    """Restate a goal in as few special functions as will do."""
    gap = tidy(goal.gap, at)
    if (fewer := in_basis(gap, gap, at)) == gap or (fewer := tidy(fewer, at)) == gap:
        return False
    enough = compared(goal, fewer)
    at.by(BARRIER, "By the recurrence relations, the claim is that {}", enough)
    return search.without(by_recurrences).proves(enough, at)


def by_barrier(goal: Relation, at: Premises, search: Search) -> bool:
    if goal.op == "==" or not any(map(solves_an_ode, leaves(goal.gap))):
        return False
    return any(
        at.attempt(_from_end, goal, course, side, search)
        for course in courses(goal, at)
        for side in (1, -1)
    )


def _from_end(goal: Relation, course: Course, side: int, search: Search) -> bool:
    f, span, slope = course
    inside, claim = span.inside, compared(goal, f)
    slope = tidy(in_basis(slope, f, inside), inside)
    rises = compared(goal, core(side * slope, inside))
    either, free = _with_unknowns(AnyOf(compared(goal, core(f, inside)), rises), inside)
    if not (seems(either, free) and free.quietly(by_solver, either, free)):
        return False
    span.require_smooth(f)
    inside.by(
        BARRIER,
        "It is enough that {}. The left side tends to {} as {} tends to {}. Wherever the claim "
        "failed, the differential equation would give it the slope {}, so it cannot begin to fail",
        *(claim, span.limit(f, side), span.x, span.end(side).place, signed(claim.op, slope, side)),
    )
    return span.starts(">=", f, side, search.next) and span.covers_ends(goal, search)


def _with_unknowns(goal: AnyOf, at: Premises) -> tuple[AnyOf, Premises]:
    """A name for each such function, of which only the sign is known."""
    calls = (call for r in goal.relations() for call in leaves(r.gap) if solves_an_ode(call))
    free = at
    for call in sy.ordered(set(calls)):
        name = fresh("u", free, goal)
        goal = substitute(goal, {call: name})
        free = free.given(Relation(">", sign * name)) if (sign := at.known_sign(call)) else free
    return goal, free
