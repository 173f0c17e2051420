"""That a formula is monotone in a name: by its slope, or over the integers by its steps."""

import sympy as sy

from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import STEPS, derivative, domain
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import Term
from .....theory.work import at_most
from ....enclosures.region import Region
from ..reasoner import Premises
from .algebra import tidy
from .differences import INDUCTION, difference_of, over_range
from .rules import MOST_STEPS, searches
from .search import Search
from .slopes import SLOPE, has_slope, signed
from .spans import Span, spans


def monotone(op: str, f: sy.Expr, x: sy.Symbol, later: sy.Symbol, at: Premises) -> bool:
    """f(x) op f(later), for x < later."""
    if at.attempt(_between, op, f, x, later, at):
        return True
    way, rise = (1 if "<" in op else -1), op.replace("<", ">")
    # The hypotheses on x are those on the later point too.
    own = at.without(later)
    with at_most(MOST_STEPS, traced=False):
        return any(
            at.attempt(rule, rise, way, f, span, search)
            for search in (Search((), 0), *searches())
            for span in spans(x, own)
            for rule in ((_by_steps, _by_slope) if x in at.region.integers else (_by_slope,))
        )
    return False


def _between(op: str, f: sy.Expr, x: sy.Symbol, later: sy.Symbol, at: Premises) -> bool:
    """From continuity and the slope at every point between the two, where f may have kinks.

    Those points need not meet the hypotheses, so a gap or a pole in the range is not overlooked.
    """
    if f.has(Term, *STEPS):
        return False
    first, slope = sy.Dummy(real=True), derivative(f, x)
    # A linear hypothesis that holds at both ends holds between them.
    linear = [r for r, name, _, _ in at.region.linear() if name == x and not r.has(later)]
    known = [relation for relation in linear if relation.op not in ("==", "!=")]
    outer = Region(at.region.at({x: first}).conditions, at.region.integers - {x})
    closed = Premises(at.prover, outer).given(
        Relation("<=", first, x), Relation("<=", x, later), *known
    )
    strict = (Relation(">", relation.gap) for relation in known)
    inner = closed.given(Relation("<", first, x), Relation("<", x, later), *strict)
    has_sign = AllOf(*domain(slope), Relation(op, 0, slope))
    return closed.proves(AllOf(*domain(f)), 0) and inner.proves(has_sign, 0)


def _by_steps(op: str, way: int, f: sy.Expr, span: Span, search: Search) -> bool:
    steps = over_range(span, last=1)
    f, following = difference_of(f, span)
    change = signed(op, tidy(following - f, steps), way)
    steps.by(INDUCTION, "With each step of 1 in {} it changes by {}", span.x, change)
    return search.proves(change, steps)


def _by_slope(op: str, way: int, f: sy.Expr, span: Span, search: Search) -> bool:
    """At a closed end, its value must be no further on than its limit."""
    slope = span.slope(f)
    span.require_smooth(f)
    span.at.by(SLOPE, "Its slope in {} is {}", span.x, signed(op, slope, way))
    if not has_slope(op, way * slope, f, span, search):
        return False
    for side in (side for side in (1, -1) if span.end(side).is_closed):
        value = substitute(f, {span.x: span.end(side).place})
        is_in_order = Relation(">=", side * way * (span.limit(f, side) - value))
        if not (span.beside.holds(*domain(value)) and span.beside.holds(is_in_order)):
            return False
    return True
