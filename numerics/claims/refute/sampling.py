"""Points of a region, by construction: each name is drawn from what the names before it allow.

That meets equations and thin regions, which rejection would not. The draws are seeded, start with
simple values, and go on to the boundaries and to extreme scales.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, product
from math import prod

import sympy as sy

from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf, Condition
from ....theory.formulas.evidence import Evidence
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.numbers import parse_list
from ....theory.formulas.terms import Term
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point
from ...enclosures.zeros import (
    in_order,
    integers_at,
    integers_between,
    inward,
    located,
    roots,
    simplest_between,
)
from ..evaluation.truth import Truth, truth
from ..region import Region

SIMPLE = parse_list("0, 1, 2, -1, 1/2, 3, -2, -1/2, 4, 5, 1/4, 3/4, 3/2, 10, 1/10, -3, 9/10")
_STYLES = ("simple", "plain", "plain", "near", "far")
_DECADES = (2, 3, 4, 6, 9, 12, 20, 30)
_DECADES_WITH_TERMS = _DECADES[:4]
_MOST_BITS = 10_000
_MOST_MISSES = 60
_MOST_ENUMERATED = 2_000

Span = tuple[sy.Expr, sy.Expr]  # Open, unless the ends are equal; closed for an integer.


def _defined_truth(condition: Condition, point: Point, deep: bool = False) -> Truth:
    try:
        return truth(condition, point, deep=deep)
    except UndefinedError:
        return Truth(False, Evidence.of_bound(not condition.has(Term)))


def holds(condition: Condition, point: Point) -> bool | None:
    return _defined_truth(condition, point).value


class Sampler:
    """`marks` are expressions whose zeros deserve a visit. A name in `lists` takes those values."""

    def __init__(
        self,
        region: Region,
        symbols: set[sy.Symbol],
        lists: Mapping[sy.Symbol, list[sy.Expr]],
        marks: Sequence[sy.Expr] = (),
        seed: str = "",
        costly: bool = False,
    ) -> None:
        self.region, self.lists, self.marks = region, lists, marks
        self.symbols = sorted(
            symbols | region.symbols, key=lambda x: (x not in region.integers, x.name)
        )
        self.random = random.Random(seed)
        self.decades = _DECADES_WITH_TERMS if costly else _DECADES
        self.found: list[Point] = []

    def admission(self, point: Point, deep: bool = False) -> Truth:
        if not all(point[x].is_Integer for x in self.region.integers & point.keys()):
            return Truth(False, Evidence.EXACT)
        return _defined_truth(AllOf(*self.region.conditions), point, deep)

    def admits(self, point: Point) -> bool:
        return self.admission(point).value is True

    def points(self, count: int) -> Iterator[Point]:
        """Distinct points, until they stop coming. Call again after adding one to `found`."""
        lists = [self.lists.get(x, ()) for x in self.symbols]
        if all(lists) and prod(map(len, lists)) <= count:
            grid = (dict(zip(self.symbols, row, strict=True)) for row in product(*lists))
            yield from filter(self.admits, grid)
            return
        misses = 0
        seen: set[object] = set()
        while misses < _MOST_MISSES and len(seen) < count:
            simple = len(seen) < min(count // 4, 8) and misses < 5
            point = self.complete({}, simple, shuffled=misses > 0)
            if point is None and self.found:
                start = self.random.choice(self.found)
                freed = self.random.sample(self.symbols, self.random.randint(1, min(len(start), 3)))
                point = self.complete({x: v for x, v in start.items() if x not in freed})
            if point is None or (key := frozenset(point.items())) in seen:
                misses += 1
            else:
                misses = 0
                seen.add(key)
                self.found.append(point)
                yield point

    def complete(self, start: Point, simple: bool = False, shuffled: bool = True) -> Point | None:
        """Draw the names that have no value yet."""
        point = {x: start[x] for x in self.symbols if x in start}
        missing = [x for x in self.symbols if x not in point]
        if shuffled:
            self.random.shuffle(missing)
        for x in missing:
            if (value := self._draw(x, point, simple)) is None:
                return None
            point[x] = value
        return point if self.admits(point) else None

    def everything(self) -> list[Point] | None:
        """All the points, if they are few and that is certain."""
        points: list[Point] = [{}]
        done: list[Point] = []
        while points:
            point = points.pop()
            missing = [x for x in self.symbols if x not in point]
            choices = ((x, values) for x in missing if (values := self._all(x, point)) is not None)
            if not missing:
                done.append(point)
            elif (choice := next(choices, None)) is None:
                return None
            else:
                points += ({**point, choice[0]: value} for value in reversed(choice[1]))
            if len(points) + len(done) > _MOST_ENUMERATED:
                return None
        return done

    def _all(self, x: sy.Symbol, point: Point) -> list[sy.Expr] | None:
        spans = self._spans(x, point, certain=True)
        if spans is None or any(lo != hi and x not in self.region.integers for lo, hi in spans):
            return None
        if not sum(hi - lo + 1 for lo, hi in spans) <= _MOST_ENUMERATED:
            return None
        return [lo + n for lo, hi in spans for n in range(hi - lo + 1)]

    def spans(self, x: sy.Symbol, point: Point, marked: bool) -> list[Span]:
        """Where the hypotheses in closed form let x be, with other names at `point`."""
        return self._spans(x, point, marked=marked) or []

    def across(self, start: Point, inside: bool) -> Iterator[Point]:
        """Move each name to each piece of its range; unless `inside`, also to simple values."""
        for x in self.symbols:
            values = [] if inside else SIMPLE
            for lo, hi in self.spans(x, {n: v for n, v in start.items() if n != x}, marked=True):
                values = [*values, lo if lo == hi else simplest_between(*inward(lo, hi))]
            values = [v for v in values if v.is_Integer or x not in self.region.integers]
            points = ({**start, x: value} for value in dict.fromkeys(values))
            yield from filter(self.admits, points) if inside else points

    def _spans(
        self, x: sy.Symbol, point: Point, certain: bool = False, marked: bool = True
    ) -> list[Span] | None:
        known = {x, *point}

        def ready(parts: Sequence[sy.Basic]) -> tuple[sy.Basic, ...]:
            return tuple(p for p in parts if x in p.free_symbols <= known and not p.has(Term))

        conditions, marks = (
            ready(self.region.conditions),
            ready(self.marks if marked and not certain else ()),
        )
        used = sy.Tuple(*conditions, *marks).free_symbols - {x}
        values = tuple((name, point[name]) for name in sorted(used, key=str))
        try:
            return _allowed(x, x in self.region.integers, conditions, marks, values, certain)
        except SYMPY_FAILURES:
            return None

    def _draw(self, x: sy.Symbol, point: Point, simple: bool) -> sy.Expr | None:
        choose = self.random.choice
        if x in self.lists:
            return choose(self.lists[x])
        if not (spans := self._spans(x, point)):
            return None
        lo, hi = self.random.choices(spans, [1 if lo == hi else 4 for lo, hi in spans])[0]
        if lo == hi:
            return lo
        is_integer = x in self.region.integers
        lo, hi = (lo - 1, hi + 1) if is_integer else inward(lo, hi)
        if not lo < hi:
            return None
        style = "simple" if simple else choose(_STYLES)
        if style == "simple":
            known = [v for v in point.values() if v.is_Rational]
            inside = [
                v for v in (*known, *SIMPLE) if lo < v < hi and (v.is_Integer or not is_integer)
            ]
            if inside:
                return choose(inside)
        value = self._between(lo, hi, style)
        return max(lo + 1, min(hi - 1, sy.floor(value))) if is_integer else value

    def _between(self, lo: sy.Expr, hi: sy.Expr, style: str) -> sy.Expr:
        draw, width = self.random, hi - lo
        ends = [(end, side) for end, side in ((lo, 1), (hi, -1)) if not end.is_infinite]
        end, side = draw.choice(ends) if ends else (sy.S.Zero, draw.choice((1, -1)))
        decade = sy.Integer(10) ** draw.choice(self.decades)
        if style == "near" or (style == "far" and width <= decade):
            distance = min(width, 1) / decade
        elif style == "far":
            distance = decade
        else:
            reach = (
                width
                if width.is_finite and draw.random() < 0.7
                else draw.choice((1, 5, 10, 50, 500))
            )
            distance = min(width, reach) * sy.Rational(draw.randint(1, 99), 100)
        if end.q <= 1000 and width.as_numer_denom()[1] <= 1000:
            return end + side * distance
        return simplest_between(*sorted((end + side * distance, end + side * distance * 99 / 100)))


@lru_cache(maxsize=1024)
def _allowed(
    x: sy.Symbol,
    is_integer: bool,
    conditions: tuple[Condition, ...],
    marks: tuple[sy.Expr, ...],
    values: tuple[tuple[sy.Symbol, sy.Expr], ...],
    certain: bool,
) -> list[Span] | None:
    """Cut the line at the conditions' roots, and test each piece. `certain` leaves none out."""
    point, places, tests = dict(values), [], []
    for condition in conditions:
        gaps = [r.gap for r in condition.relations()]
        found = [roots(gap, x, point, not (certain or gap.has(sy.floor))) for gap in gaps]
        places += [place for r in found for place in r.places]
        # One test speaks for a whole piece if all roots are known; otherwise it is a guide.
        if all(r.complete for r in found) or not (certain or is_integer):
            tests.append(condition)
    for mark in marks:
        with suppress(*SYMPY_FAILURES):
            zeros = roots(mark, x, point, not values).places
            places += [place for place in zeros if _is_ordinary(place)]
    if (ordered := in_order(places, certain)) is None:
        return None
    spans = [*pairwise([-sy.oo, *ordered, sy.oo]), *((place, place) for place in ordered)]
    if is_integer and certain and sy.Tuple(*ordered).has(Term):
        return None

    def allows(lo: sy.Expr, hi: sy.Expr) -> bool:
        sample = lo if lo == hi else simplest_between(*inward(lo, hi))
        return holds(AllOf(*tests), {**point, x: sample}) is not False

    allowed = [span for span in spans if allows(*span)]
    if not is_integer:
        return allowed
    whole = {integers_between(lo, hi) for lo, hi in allowed if lo != hi}
    whole |= {(n, n) for lo, hi in allowed if lo == hi for n in integers_at(lo)}
    return sorted((lo, hi) for lo, hi in whole if lo <= hi)


def _is_ordinary(place: sy.Expr) -> bool:
    with working_precision(LADDER[0]):
        ball = located(place)
        return ball.is_finite() and abs(ball.mid().man_exp()[1]) < _MOST_BITS
