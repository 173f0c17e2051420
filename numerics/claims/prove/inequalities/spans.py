"""The interval over which one name ranges, for any values of the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import STEPS, domain
from .....theory.formulas.functions import substitute
from .....theory.formulas.integers import is_whole_valued
from .....theory.formulas.terms import Sum, Term
from .....theory.work import MILLION, at_most
from ....enclosures.region import Edge
from ..analysis.leibniz import smoothness
from ..analysis.linearity import masked
from ..equations import solutions
from ..infinities import has_infinity
from ..reasoner import Premises
from .algebra import shortest, tidy
from .search import Search

_LIMIT_STEPS = MILLION


@dataclass(frozen=True)
class Span:
    """It holds each x that `at` allows, and may hold more. `outer` is what is known without x.

    A `side` is 1 for the lower end, which is approached from above, and -1 for the upper.
    """

    x: sy.Symbol
    lo: Edge
    hi: Edge
    at: Premises
    outer: Premises

    def end(self, side: int) -> Edge:
        return self.lo if side > 0 else self.hi

    @property
    def beside(self) -> Premises:
        """For the other names, when there is room between the ends."""
        is_finite = not (self.lo.place.is_infinite or self.hi.place.is_infinite)
        room = Relation("<", self.lo.place, self.hi.place)
        return self.outer.given(room) if is_finite and room.free_symbols else self.outer

    @property
    def inside(self) -> Premises:
        """For each real x strictly between the ends."""
        return self.beside.between(self.x, self.lo.place, self.hi.place)

    def slope(self, f: sy.Expr) -> sy.Expr:
        """It counts only once `require_smooth` has passed."""
        return self.at.once(_slope, f, self.x, self.inside)

    def require_smooth(self, f: sy.Expr) -> None:
        """That f has this slope at each point inside."""
        self.at.once(_require_smooth, f, self.x, self.inside)

    def limit(self, f: sy.Expr, side: int) -> sy.Expr:
        """At one end, of an f that is smooth inside."""
        return self.at.once(self._limit, f, side)

    def starts(self, op: str, f: sy.Expr, side: int, search: Search) -> bool:
        """Whether the limit at one end is >= 0, > 0 or == 0, as `op` says."""
        value = self.limit(f, side)
        if has_infinity(value):
            return op != "==" and self.beside.known_sign(value) == 1
        return search.proves(Relation(op, value), self.beside)

    def covers_ends(self, goal: Relation, search: Search) -> bool:
        """The cases that x is at an end."""
        ends = (end.place for end in (self.lo, self.hi) if end.is_closed)
        return all(search.at_place(goal, self.at, self.x, place) for place in ends)

    def _limit(self, f: sy.Expr, side: int) -> sy.Expr:
        place = self.end(side).place
        if not place.is_infinite and self.beside.attempt(self._is_continuous, f, place):
            value = substitute(f, {self.x: place})
            if not has_infinity(value):
                return shortest(value, self.beside)
        return limit_of(f, self.x, place, side, self.beside)

    def _is_continuous(self, f: sy.Expr, place: sy.Expr) -> bool:
        """A closed form without steps is, wherever it is defined, but for 0^0."""
        if f.has(Term, *STEPS):
            return False
        bases = [Relation(">", p.base) for p in f.atoms(sy.Pow) if p.exp.has(self.x)]
        needs = (need.at({self.x: place}) for need in (*domain(f), *bases) if need.has(self.x))
        return all(not has_infinity(need) and self.beside.holds(need) for need in needs)


def names_of(goal: Relation) -> list[sy.Symbol]:
    return list(sy.ordered(goal.gap.free_symbols))


def spans(x: sy.Symbol, at: Premises) -> list[Span]:
    return at.once(_spans, x, at)


def limit_of(f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int, at: Premises) -> sy.Expr:
    with at_most(_LIMIT_STEPS):
        return at.quietly(at.limit, f, x, place, side)
    raise NoGermError


def resolved_anew(f: sy.Expr, at: Premises) -> sy.Expr:
    """For a wider region than the one in which its terms were shown to be finite."""
    sums = {s: Sum(*s.args[:2], AllOf(*domain(s.args[0])), *s.args[3:]) for s in f.atoms(Sum)}
    if has_infinity(found := at.quietly(at.resolved, substitute(f, sums))):
        raise NoGermError
    return found


def _slope(f: sy.Expr, x: sy.Symbol, at: Premises) -> sy.Expr:
    return tidy(at.quietly(at.derivative, resolved_anew(f, at), x), at)


def _require_smooth(f: sy.Expr, x: sy.Symbol, at: Premises) -> None:
    hidden, terms = masked(resolved_anew(f, at), at)
    moving = (name for name, term in terms.items() if x in term.free_symbols)
    # The slope of b^x holds log(b).
    bases = [Relation(">", p.base) for p in hidden.atoms(sy.Pow) if p.exp.has(x, *terms)]
    at.require(AllOf(smoothness(hidden, x, *moving), *bases).at(terms))


def _spans(x: sy.Symbol, at: Premises) -> list[Span]:
    lows, highs = (
        [_tightened(edge, side, x, at) for edge in dict.fromkeys(_edges(x, side, at))]
        for side in (1, -1)
    )
    outer = at.without(x)
    for lo, hi in product(lows, highs):
        order = Relation("<=" if lo.is_closed and hi.is_closed else "<", lo.place, hi.place)
        outer = outer.given(order) if order.free_symbols else outer
    if x.is_positive:
        lows = [lo for lo in lows if outer.holds(Relation(">=", lo.place))]
        lows = lows or [Edge(sy.S.Zero, False)]
    ends = product(_tightest(lows, 1, outer), _tightest(highs, -1, outer))
    return [Span(x, lo, hi, at, outer) for lo, hi in ends]


def _edges(x: sy.Symbol, side: int, at: Premises) -> Iterator[Edge]:
    """The linear hypotheses give theirs. The zeros of any other are tried."""
    yield from at.region.edges(x)[0 if side > 0 else 1]
    linear = {relation for relation, name, _, _ in at.region.linear() if name == x}
    for relation in at.region.conditions:
        if isinstance(relation, Relation) and relation.has(x) and relation not in linear:
            for place in solutions(relation.gap, x, at):
                for op in (">", ">="):
                    if at.holds(Relation(op, side * (x - place))):
                        yield Edge(place, op == ">=")
                        break


def _tightened(edge: Edge, side: int, x: sy.Symbol, at: Premises) -> Edge:
    """The first integer that it allows, for an integer x."""
    integers = at.region.integers
    if x in integers and edge.place.is_Rational and not edge.place.is_Integer:
        return Edge(side * sy.ceiling(side * edge.place), True)
    if x in integers and not edge.is_closed and is_whole_valued(edge.place, integers):
        return Edge(edge.place + side, True)
    return edge


def _tightest(edges: list[Edge], side: int, outer: Premises) -> list[Edge]:
    """Without those that another implies."""
    kept = sorted(dict.fromkeys(edges), key=lambda edge: not edge.is_closed)
    for edge in kept[:]:
        leads = (side * (other.place - edge.place) for other in kept if other != edge)
        if any(outer.holds(Relation(">=", lead)) for lead in leads):
            kept.remove(edge)
    return kept or [Edge(-side * sy.oo, False)]
