"""Steps of 1: induction on an integer, and descent from infinity."""

import sympy as sy

from .....theory.formulas.conditions import AnyOf, Relation
from .....theory.formulas.domains import at_integers, domain, is_whole
from .....theory.formulas.terms import Sum, Term
from ..analysis.sums import next_value
from ..direct import by_solver
from ..infinities import has_infinity
from ..reasoner import Premises
from .algebra import GAMMAS, by_powers, compared, core, hardest, hardness, tidy
from .search import Search, seems
from .spans import Span, limit_of, names_of, resolved_anew, spans

INDUCTION, DESCENT = "induction", "differences, from infinity downwards"
_MOST_FIRST_CASES = 10


def by_induction(goal: Relation, at: Premises, search: Search) -> bool:
    integers = (n for n in names_of(goal) if n in at.region.integers)
    return any(
        at.attempt(_upwards, goal, span, search)
        for n in integers
        for span in spans(n, at)
        if span.lo.is_closed and span.outer.holds(is_whole(span.lo.place))
    )


def over_range(span: Span, first: int = 0, last: int = 0) -> Premises:
    """For each x of the span's own kind, whole or real, but for so many at each end."""
    x, at = span.x, span.outer.whole(span.x) if span.x in span.at.region.integers else span.outer
    for (place, is_closed), op, spared in ((span.lo, ">", first), (span.hi, "<", -last)):
        if not place.is_infinite:
            at = at.given(Relation(f"{op}=" if is_closed else op, x, place + spared))
    return at


def difference_of(f: sy.Expr, span: Span) -> tuple[sy.Expr, sy.Expr]:
    """f at x and at x + 1, once it is shown to be defined throughout."""
    whole = over_range(span)
    f = resolved_anew(f, whole)
    whole.require(*domain(f))
    return f, at_integers(next_value(f, span.x), whole.region.integers)


def _upwards(goal: Relation, span: Span, search: Search) -> bool:
    n, at = span.x, span.at
    f, following = difference_of(tidy(goal.gap, at), span)
    steps = _steps(goal, f, following, over_range(span, last=1))
    for step in steps:
        if (count := _first_cases(step, span)) is not None and at.attempt(
            lambda step=step, count=count: (
                at.by(
                    INDUCTION,
                    "By induction on {} from {}, for the step of {} it is enough that {}",
                    *(n, span.lo.place + count, compared(goal, f), step),
                )
                and search.next.proves(step, over_range(span, count, 1))
                and _first(compared(goal, f), span, count, search)
            )
        ):
            return True
    assumed = AnyOf(compared(goal, f).negated(), compared(goal, following))
    return (
        not f.has(Term)
        and at.quietly(by_solver, assumed, over_range(span, last=1))
        and at.by(
            INDUCTION,
            "By induction on {}, as {} gives {}",
            n,
            *(compared(goal, g) for g in (f, following)),
        )
        and _first(compared(goal, f), span, 0, search)
    )


def _first(claim: Relation, span: Span, count: int, search: Search) -> bool:
    places = (span.lo.place + k for k in range(count + 1))
    return all(search.at_place(claim, over_range(span), span.x, place) for place in places)


def _steps(goal: Relation, f: sy.Expr, following: sy.Expr, at: Premises) -> list[Relation]:
    """The next gap is at least a positive multiple of this one, which removes a hard function."""
    multiples = []
    for g in hardest(f, at)[:2]:
        marker = sy.Dummy(real=True)
        both = by_powers(following - marker * f, g, at)
        top = [c for power, c in both.items() if power != 1]
        if len(top) == 1 and hardness(g) > 1:
            parts = by_powers(top[0], marker, at)
            if parts.keys() == {1, marker} and at.known_sign(c := -parts[1] / parts[marker]) == 1:
                multiples += [c] if at.holds(*domain(c)) else []
    weak = "==" if goal.op == "==" else ">="
    return [Relation(weak, tidy(following - c * f, at)) for c in dict.fromkeys([*multiples, 1])]


def _first_cases(step: Relation, span: Span) -> int | None:
    """After how many the step seems to hold."""
    at, count = over_range(span, last=1), 0
    for k in range(_MOST_FIRST_CASES) if not span.lo.place.free_symbols else ():
        there = {span.x: span.lo.place + k}
        if not seems(step.at(there), Premises(at.prover, at.region.at(there))):
            count = k + 1
    return count if count < _MOST_FIRST_CASES else None


def by_descent(goal: Relation, at: Premises, search: Search) -> bool:
    """A gap that falls with each step of 1 is above its limit."""
    return any(
        at.attempt(_downwards, goal, span, search)
        for x in names_of(goal)
        if any(x in call.free_symbols for call in goal.gap.atoms(Sum, *GAMMAS))
        for span in spans(x, at)
        if span.hi.place == sy.oo
    )


def _downwards(goal: Relation, span: Span, search: Search) -> bool:
    at, ray = span.at, over_range(span)
    f = core(goal.gap, at)
    if any(isinstance(g, sy.gamma) for g in hardest(f, at)):
        return False
    for g in hardest(f, at)[:1]:
        c = by_powers(f, g, at).get(g, sy.S.One)
        f = f * sign / c if (sign := at.known_sign(c)) else f
    f, following = difference_of(tidy(f, at), span)
    step = compared(goal, tidy(f - following, ray))
    if step.has(Sum, *GAMMAS) or not seems(step, ray):
        return False
    outer = span.outer.whole(span.x) if span.x in at.region.integers else span.outer
    value = at.once(limit_of, f, span.x, sy.oo, -1, outer)
    at.by(
        DESCENT,
        "It is enough that {}. The left side tends to {} as {} tends to oo, and with each step of 1"
        " it falls by {}",
        *(compared(goal, f), value, span.x, step),
    )
    weak = "==" if goal.op == "==" else ">="
    return (
        not has_infinity(value)
        and search.next.proves(Relation(weak, value), span.outer)
        and search.next.proves(step, ray)
    )
