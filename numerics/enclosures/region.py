"""The set of points that a claim's hypotheses allow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import sympy as sy
from flint import arb

from ...theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from ...theory.formulas.terms import Term
from ...theory.precision import working_precision
from ..arithmetic.closed_forms import LADDER, Point
from ..arithmetic.intervals import WHOLE, Interval, interval_of

_ROUNDS = 3
_printed = lru_cache(maxsize=1024)(str)


class Edge(NamedTuple):
    place: sy.Expr
    is_closed: bool


@dataclass(frozen=True)
class Region:
    conditions: tuple[Condition, ...] = ()
    integers: frozenset[sy.Symbol] = frozenset()

    @property
    def symbols(self) -> set[sy.Symbol]:
        return set().union(*(condition.names for condition in self.conditions))

    def given(self, *more: Condition) -> "Region":
        leaves = (leaf for condition in more for leaf in conjuncts(condition))
        return self.keeping([*self.conditions, *leaves])

    def keeping(self, conditions: Iterable[Condition]) -> "Region":
        return Region(tuple(dict.fromkeys(conditions)), self.integers)

    def at(self, values: Point) -> "Region":
        return self.keeping(condition.at(values) for condition in self.conditions)

    def closed(self) -> "Region":
        """Only what is in closed form. Weakening a hypothesis makes a proof more general."""

        def is_kept(c: Condition) -> bool:
            return not c.has(Term) or weakened(c).decided(lambda part: None) is None

        def weakened(c: Condition) -> Condition:
            return c.mapped(lambda part: AllOf() if part.has(Term) else part) if c.has(Term) else c

        return self.keeping(map(weakened, filter(is_kept, self.conditions)))

    def around(self, symbols: set[sy.Symbol]) -> "Region":
        """Only the conditions that reach these names, directly or through one another."""
        linked = self.keeping(c for c in self.conditions if c.names & symbols)
        return linked if linked.symbols <= symbols else self.around(symbols | linked.symbols)

    def linear(self) -> Iterator[tuple[Relation, sy.Symbol, sy.Rational, sy.Expr]]:
        """(relation, x, c, rest) wherever a relation's gap is c x + rest, for a rational c."""
        for relation in self.conditions:
            yield from _linear(relation)

    def edges(self, x: sy.Symbol) -> tuple[list[Edge], list[Edge]]:
        """The lower and the upper bounds that linear hypotheses put on x."""
        return self._edges.get(x, ([], []))

    @cached_property
    def _edges(self) -> dict[sy.Symbol, tuple[list[Edge], list[Edge]]]:
        found: dict[sy.Symbol, tuple[list[Edge], list[Edge]]] = {}
        for relation, x, c, rest in self.linear():
            signs = {sign * int(sy.sign(c)) for sign in relation.signs}  # Of x less the place.
            for edges, barred in zip(found.setdefault(x, ([], [])), (-1, 1), strict=True):
                if barred not in signs:
                    edges.append(Edge(-rest / c, 0 in signs))
        return found

    def box(self, symbols: Iterable[sy.Symbol]) -> dict[sy.Symbol, Interval]:
        """Intervals that enclose the region."""
        whole = _box(self)
        return {x: whole.get(x, WHOLE) for x in sorted(symbols, key=_printed)}


@lru_cache(maxsize=4096)
def _linear(relation: Condition) -> list[tuple[Relation, sy.Symbol, sy.Rational, sy.Expr]]:
    found = []
    if isinstance(relation, Relation) and not relation.has(Term, sy.oo, -sy.oo):
        for x in sorted(relation.gap.free_symbols, key=str):
            rest, part = relation.gap.as_independent(x, as_Add=True)
            if (c := part / x).is_Rational:
                found.append((relation, x, c, rest))
    return found


@lru_cache(maxsize=4096)
def _box(region: Region) -> dict[sy.Symbol, Interval]:
    box = dict.fromkeys(sorted(region.symbols, key=str), WHOLE)
    with working_precision(LADDER[0]):
        for choice in (c for c in region.conditions if isinstance(c, AnyOf) and c.args):
            ways = [Region((), region.integers).given(way).box(box) for way in choice.args]
            for x in choice.free_symbols:
                box[x] &= Interval(min(w[x].lo for w in ways), max(w[x].hi for w in ways))
        for relation, x, c, rest in [*region.linear()] * _ROUNDS:
            signs = {s * int(sy.sign(c)) for s in relation.signs}
            box[x] &= _beyond(interval_of(-rest / c, box), signs, x in region.integers)
    return box


def _beyond(edge: Interval, signs: set[int], is_integer: bool) -> Interval:
    """Where x can be, if x - edge has one of these signs."""
    offset = Interval(WHOLE.lo if -1 in signs else arb(0), WHOLE.hi if 1 in signs else arb(0))
    lo, hi, nonzero = edge + offset.leaving_zero(0 not in signs)
    if is_integer and lo.is_finite():
        lo = (lo.floor() + 1 if 0 not in signs else lo.ceil()).lower()
    if is_integer and hi.is_finite():
        hi = (hi.ceil() - 1 if 0 not in signs else hi.floor()).upper()
    return Interval(lo, hi, nonzero)
