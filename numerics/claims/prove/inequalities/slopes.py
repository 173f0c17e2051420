"""The slope from an end: a gap that starts at 0 or above, and rises, stays there."""

import sympy as sy

from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import domain
from .....theory.formulas.terms import Term
from ..reasoner import Premises
from .algebra import compared, shortest
from .courses import Course, courses
from .search import Search, seems
from .spans import Span

SLOPE = "the sign of a slope"


def by_slope(goal: Relation, at: Premises, search: Search) -> bool:
    sides = (1, -1)
    return any(
        at.attempt(_from_end, goal, course, side, search)
        for course in courses(goal, at)
        for side in sides
    )


def _from_end(goal: Relation, course: Course, side: int, search: Search) -> bool:
    f, span, slope = course
    weak = "==" if goal.op == "==" else ">="
    if not seems(Relation(weak, side * slope), span.inside):
        return False
    span.require_smooth(f)
    sentence = "It is enough that {}. The left side tends to {} as {} tends to {}, and its slope {}"
    shown = compared(goal, f), span.limit(f, side), span.x, span.end(side).place
    for start, rise in ((weak, weak),) if 0 in goal.signs else ((">", weak), (weak, ">")):
        if span.at.attempt(
            lambda start=start, rise=rise: (
                span.at.by(
                    SLOPE, sentence, *shown, signed(rise, shortest(slope, span.inside), side)
                )
                and span.starts(start, f, side, search.next)
                and has_slope(rise, side * slope, f, span, search.next)
            )
        ):
            return span.covers_ends(goal, search)
    return False


def signed(op: str, slope: sy.Expr, side: int) -> Relation:
    return Relation(op if side > 0 else op.replace(">", "<"), slope)


def has_slope(op: str, slope: sy.Expr, f: sy.Expr, span: Span, search: Search) -> bool:
    """That the slope of a smooth f, or of -f, is == 0, >= 0, or > 0 but for isolated points."""
    inside = span.inside
    if search.proves(Relation(op, slope), inside):
        return True
    # The zeros of an analytic function are isolated, unless it is 0 throughout.
    if op != ">" or f.has(Term):
        return False
    roots = [Relation(">", p.base) for p in f.atoms(sy.Pow) if not p.exp.is_Integer]
    somewhere = AllOf(*domain(slope), Relation("!=", slope)).at({span.x: _inner_point(span)})
    return (
        Search((), 0).proves(Relation(">=", slope), inside)
        and inside.holds(*roots)
        and span.beside.holds(somewhere)
        and inside.by(SLOPE, "The slope may be 0, but only at isolated points, as it is analytic")
    )


def _inner_point(span: Span) -> sy.Expr:
    lo, hi = span.lo.place, span.hi.place
    if lo.is_infinite:
        return sy.S.One if hi.is_infinite else hi - 1
    return lo + 1 if hi.is_infinite else (2 * lo + hi) / 3
