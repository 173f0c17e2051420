"""Points of a region, by construction: each name is drawn from what the names before it allow.

That meets equations and thin regions, which rejection would not. The draws are seeded, start with
simple values, and go on to the boundaries and to extreme scales.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import prod

import sympy as sy

from ....theory.formulas.lists import parse_list
from ...arithmetic.closed_forms import Point
from ...enclosures.zeros import inward, simplest_between
from ..points import Points
from ..task import Task

SIMPLE = parse_list("0, 1, 2, -1, 1/2, 3, -2, -1/2, 4, 5, 1/4, 3/4, 3/2, 10, 1/10, -3, 9/10")
_STYLES = ("simple", "plain", "plain", "near", "far")
_DECADES = (2, 3, 4, 6, 9, 12, 20, 30)
_DECADES_WITH_TERMS = _DECADES[:4]
_MOST_MISSES = 60
_HALVINGS = 20
_MOST_SMALL = 8


@lru_cache(maxsize=256)
def _simple_in(lo: sy.Expr, hi: sy.Expr) -> list[sy.Expr]:
    return [value for value in SIMPLE if lo < value < hi]


class Sampler(Points):
    """The zeros of the task's `marks` deserve a visit. A name in `lists` takes those values."""

    def __init__(self, task: Task, lists: Mapping[sy.Symbol, list[sy.Expr]], seed: str) -> None:
        super().__init__(task.region, task.symbols)
        self.task, self.lists, self.marks = task, dict(lists), task.marks()
        if task.pair and task.pair[1] in lists:
            self.lists[task.pair[2]] = lists[task.pair[1]]
        self.random = random.Random(seed)
        self.decades = _DECADES_WITH_TERMS if task.is_costly else _DECADES
        self.found: list[Point] = []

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

    def smallest(self) -> list[Point]:
        """Each integer at its two values nearest to 0, where a bound is often at its tightest."""
        points: list[Point] = [{}]
        for x in self.symbols if self.region.integers & {*self.symbols} else ():
            points = [{**p, x: v} for p in points for v in self._first(x, p)]
            del points[_MOST_SMALL:]
        return [point for point in points if point and self.admits(point)]

    def _first(self, x: sy.Symbol, point: Point) -> list[sy.Expr]:
        if x in self.lists:
            return [*self.lists[x][:1]]
        spans = self.spans(x, point) or []
        if x not in self.region.integers:
            return [lo if lo == hi else simplest_between(*inward(lo, hi)) for lo, hi in spans[:1]]
        nearest = ((max(lo, min(hi, sy.S.Zero)), lo, hi) for lo, hi in spans)
        values = {n + d for n, lo, hi in nearest for d in (0, 1, -1) if lo <= n + d <= hi}
        return sorted(values, key=lambda n: (abs(n), -n))[:2]

    def across(self, start: Point, inside: bool) -> Iterator[Point]:
        """Move each name to each piece of its range; unless `inside`, also to simple values."""
        for x in self.symbols:
            spans = self.spans(x, {n: v for n, v in start.items() if n != x}, self.marks) or ()
            middles = [lo if lo == hi else simplest_between(*inward(lo, hi)) for lo, hi in spans]
            values = middles if inside else [*SIMPLE, *middles]
            values = [v for v in values if v.is_Integer or x not in self.region.integers]
            points = ({**start, x: value} for value in dict.fromkeys(values))
            yield from filter(self.admits, points) if inside else points

    def edge(self, outside: Point, known: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
        """The last point inside and the first outside, on the way from the nearest known one."""
        plain = [p for p in known if all(v.is_Rational for v in (*p.values(), *outside.values()))]
        if not plain:
            return
        inside = min(plain, key=lambda point: sum(abs(point[x] - outside[x]) for x in point))
        for _ in range(_HALVINGS):
            middle = {x: (inside[x] + outside[x]) / 2 for x in inside}
            middle |= {x: sy.floor(middle[x]) for x in self.region.integers & middle.keys()}
            inside, outside = (middle, outside) if self.admits(middle) else (inside, middle)
        yield inside, outside

    def _draw(self, x: sy.Symbol, point: Point, simple: bool) -> sy.Expr | None:
        choose = self.random.choice
        if x in self.lists:
            return choose(self.lists[x])
        if not (spans := self.spans(x, point, self.marks)):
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
            known = (v for v in point.values() if v.is_Rational and lo < v < hi)
            inside = [v for v in (*known, *_simple_in(lo, hi)) if v.is_Integer or not is_integer]
            return choose(inside) if inside else simplest_between(lo, hi)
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
            is_across = width.is_finite and draw.random() < 0.7
            reach = width if is_across else draw.choice((1, 5, 10, 50, 500))
            distance = min(width, reach) * sy.Rational(draw.randint(1, 99), 100)
        if end.q <= 1000 and width.as_numer_denom()[1] <= 1000:
            return end + side * distance
        return simplest_between(*sorted((end + side * distance, end + side * distance * 99 / 100)))
