"""The minimum principle: a gap that is not negative at either end is least where its slope is 0."""

from collections.abc import Iterator

import sympy as sy

from .....theory.formulas.conditions import AnyOf, Relation
from .....theory.formulas.terms import Term
from ..direct import by_solver
from ..infinities import has_infinity
from ..reasoner import Premises
from .algebra import by_powers, compared, core, hardest, open_factors, shortest
from .courses import Course, courses, leading, moving
from .search import Search, is_empty, seems
from .spans import Span

MINIMUM = "the minimum principle"
_MOST_SOLUTIONS = 3


def by_minimum(goal: Relation, at: Premises, search: Search) -> bool:
    if goal.op == "==":
        return False
    return any(at.attempt(_along, goal, course, search) for course in courses(goal, at))


def _along(goal: Relation, course: Course, search: Search) -> bool:
    f, span, slope = course
    inside, x, claim = span.inside, span.x, compared(goal, f)
    span.require_smooth(f)
    lo, hi = (span.limit(f, side) for side in (1, -1))
    inside.by(
        MINIMUM,
        "It is enough that {}. The left side tends to {} and {} as {} tends to {} and {}, and has "
        "the slope {}",
        *(claim, lo, hi, x, span.lo.place, span.hi.place, shortest(slope, inside)),
    )
    return (
        all(span.starts(">=", f, side, search.next) for side in (1, -1))
        and any(
            inside.attempt(way, claim, slope, span, search.next)
            for way in (_is_concave, _at_stationary_points, _is_a_hill)
        )
        and span.covers_ends(goal, search)
    )


def _is_concave(claim: Relation, slope: sy.Expr, span: Span, search: Search) -> bool:
    bend = Relation("<=" if 0 in claim.signs else "<", span.slope(slope))
    if not seems(bend, span.inside):
        return False
    span.require_smooth(slope)
    return span.at.by(MINIMUM, "It is concave, as {}", bend) and search.proves(bend, span.inside)


def _at_stationary_points(claim: Relation, slope: sy.Expr, span: Span, search: Search) -> bool:
    """At each, the claim holds, or else it is a strict maximum."""
    inside = span.inside
    g = core(slope, inside)
    span.require_smooth(g)
    # Where g is 0, its slope has the sign of the second derivative.
    is_maximum = Relation("<", span.slope(g))
    way, factors = open_factors(slope, inside)
    return way != 0 and all(
        _where_zero(base, claim, is_maximum, inside, search) for base, _ in factors
    )


def _where_zero(
    g: sy.Expr, claim: Relation, is_maximum: Relation, at: Premises, search: Search
) -> bool:
    words = {claim: "the claim is that {}", is_maximum: "there is a maximum, as {}"}
    for unknown, value, there in _solved(g, at):
        if is_empty(there):
            return at.by(MINIMUM, "There is no point where {}", Relation("==", g))
        for goal, sentence in words.items():
            if not has_infinity(rest := goal.at({unknown: value})) and at.attempt(
                lambda sentence=sentence, parts=(unknown, value, rest), there=there: (
                    at.by(MINIMUM, "Where {} = {}, " + sentence, *parts)
                    and search.proves(parts[2], there)
                )
            ):
                return True
    if claim.has(Term):
        return False
    either = AnyOf(Relation("!=", g), is_maximum, claim)
    return by_solver(either, at) and at.by(
        MINIMUM, "Wherever {}, the claim holds or there is a maximum", Relation("==", g)
    )


def _solved(g: sy.Expr, at: Premises) -> Iterator[tuple[sy.Expr, sy.Expr, Premises]]:
    """What g = 0 says of a name or a function in which g is linear, and what is known then."""
    generators = hardest(g, at)
    names = [x for x in generators if x.is_Symbol]
    for unknown in [*dict.fromkeys([*names, *generators])][: len(names) + _MOST_SOLUTIONS]:
        powers = by_powers(g, unknown, at)
        if unknown not in powers or not powers.keys() <= {1, unknown}:
            continue
        value = -powers.get(sy.S.One, sy.S.Zero) / powers[unknown]
        if value.has(unknown) or not at.known_sign(powers[unknown]):
            continue
        if unknown.is_Symbol:
            yield unknown, value, Premises(at.prover, at.region.at({unknown: value}))
        elif sign := at.known_sign(unknown):
            yield unknown, value, at.given(Relation(">", core(sign * value, at)))
        else:
            yield unknown, value, at


def _is_a_hill(claim: Relation, slope: sy.Expr, span: Span, search: Search) -> bool:
    return _crosses_down(slope, span, search) and span.at.by(MINIMUM, "So it has no minimum inside")


def _crosses_down(slope: sy.Expr, span: Span, search: Search) -> bool:
    """That it is positive up to some point, which may be an end, and negative after it."""
    inside = span.inside
    g = core(slope, inside)
    for generator in moving(g, span.x, inside)[:1]:
        if sign := inside.known_sign(divisor := leading(g, generator, inside)):
            g = sign * g / divisor
    span.require_smooth(g)
    bend = span.slope(g)
    if inside.attempt(
        lambda: (
            inside.by(MINIMUM, "The slope is a positive multiple of {}, which falls", g)
            and search.proves(Relation("<", bend), inside)
        )
    ):
        return True
    if not search.depth:
        return False
    # By Rolle's theorem: it rises from 0 or above and then falls, or falls and then rises to 0.
    sentence = (
        "The slope is a positive multiple of {}, which tends to {} at {}. Look at the slope of {}"
    )
    return any(
        inside.attempt(
            lambda side=side: (
                inside.by(MINIMUM, sentence, g, span.limit(g, side), span.end(side).place, side * g)
                and span.starts(">=", side * g, side, search.next)
                and _crosses_down(side * bend, span, search.next)
            )
        )
        for side in (1, -1)
    )
