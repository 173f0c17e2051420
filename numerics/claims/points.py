"""The points of a region: whether one belongs to it, and all of them if they are few."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, product

import sympy as sy

from ...theory.errors import UndefinedError
from ...theory.formulas.conditions import AllOf
from ...theory.formulas.evidence import Evidence
from ...theory.formulas.guard import SYMPY_FAILURES
from ...theory.formulas.terms import Term
from ...theory.precision import working_precision
from ..arithmetic.closed_forms import LADDER, Point
from ..enclosures.region import Region
from ..enclosures.zeros import (
    WHOLE_LINE,
    in_order,
    integers_at,
    integers_between,
    inward,
    located,
    roots,
    simplest_between,
)
from .evaluation.truth import Truth, defined_truth, truth

_GRID_STEPS = 23
_MOST_BITS = 10_000
_MOST_ENUMERATED = 2_000
_MOST_UNSETTLED = 200

Span = tuple[sy.Expr, sy.Expr]  # Open, unless the ends are equal; closed for an integer.
_Values = tuple[tuple[sy.Symbol, sy.Expr], ...]


class Points:
    def __init__(self, region: Region, symbols: set[sy.Symbol]) -> None:
        self.region = region
        names = symbols | region.symbols
        self.symbols = sorted(names, key=lambda x: (x not in region.integers, x.name))
        self.unsettled: list[Point] = []  # Where the hypotheses could not be decided.

    def admission(self, point: Point, deep: bool = False) -> Truth:
        if not all(point[x].is_Integer for x in self.region.integers & point.keys()):
            return Truth(False, Evidence.EXACT)
        found = defined_truth(AllOf(*self.region.conditions), point, deep)
        if found.value is None and len(self.unsettled) < _MOST_UNSETTLED:
            self.unsettled.append(dict(point))
        return found

    def admits(self, point: Point) -> bool:
        return self.admission(point).value is True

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
        spans = self.spans(x, point, certain=True)
        if spans is None or any(lo != hi and x not in self.region.integers for lo, hi in spans):
            return None
        if not sum(hi - lo + 1 for lo, hi in spans) <= _MOST_ENUMERATED:
            return None
        return [lo + n for lo, hi in spans for n in range(hi - lo + 1)]

    def spans(
        self, x: sy.Symbol, point: Point, marks: Sequence[sy.Expr] = (), certain: bool = False
    ) -> list[Span] | None:
        """Where the hypotheses in closed form let x be, cut at the zeros of the `marks`."""
        known = {x, *point}

        def ready(parts: Sequence[sy.Basic]) -> tuple[sy.Basic, ...]:
            return tuple(p for p in parts if x in p.free_symbols <= known and not p.has(Term))

        conditions, cuts = ready(self.region.conditions), ready(marks)
        used = sy.Tuple(*conditions, *cuts).free_symbols - {x}
        values = tuple((name, point[name]) for name in sorted(used, key=str))
        try:
            return _allowed(
                x, Region(conditions, self.region.integers & {x}), cuts, values, certain
            )
        except SYMPY_FAILURES:
            return None


@lru_cache(maxsize=1024)
def _allowed(
    x: sy.Symbol, region: Region, marks: tuple[sy.Expr, ...], values: _Values, certain: bool
) -> list[Span] | None:
    """Cut the line at the conditions' roots, and test each piece. `certain` leaves none out."""
    point, is_integer, places, tests = dict(values), x in region.integers, [], []
    for condition in region.conditions:
        gaps = [r.gap for r in condition.relations()]
        found = [roots(g, x, point, () if certain or g.has(sy.floor) else WHOLE_LINE) for g in gaps]
        places += [place for r in found for place in r.places]
        # One test speaks for a whole piece if all roots are known; otherwise it is a guide.
        if all(r.complete for r in found) or not (certain or is_integer):
            tests.append(condition)
    grids = [()] if values else [WHOLE_LINE, *_grids_between(places if marks else [])]
    for mark, grid in product(marks, grids):
        with suppress(*SYMPY_FAILURES):
            zeros = roots(mark, x, point, grid).places
            places += [place for place in zeros if _is_ordinary(place)]
    if (ordered := in_order(places, certain)) is None:
        return None
    spans = [*pairwise([-sy.oo, *ordered, sy.oo]), *((place, place) for place in ordered)]
    if is_integer and certain and sy.Tuple(*ordered).has(Term):
        return None

    def allows(lo: sy.Expr, hi: sy.Expr) -> bool:
        sample = lo if lo == hi else simplest_between(*inward(lo, hi))
        try:
            return truth(AllOf(*tests), {**point, x: sample}).value is not False
        except UndefinedError:  # That may be so at the sample alone.
            return certain

    allowed = [span for span in spans if allows(*span)]
    if not is_integer:
        return allowed
    whole = {integers_between(lo, hi) for lo, hi in allowed if lo != hi}
    whole |= {(n, n) for lo, hi in allowed if lo == hi for n in integers_at(lo)}
    return sorted((lo, hi) for lo, hi in whole if lo <= hi)


def _grids_between(places: list[sy.Expr]) -> list[list[sy.Expr]]:
    gaps = (inward(lo, hi) for lo, hi in pairwise(in_order(places, certain=False) or []))
    return [[lo + (hi - lo) * n / _GRID_STEPS for n in range(_GRID_STEPS + 1)] for lo, hi in gaps]


def _is_ordinary(place: sy.Expr) -> bool:
    with working_precision(LADDER[0]):
        ball = located(place)
        return ball.is_finite() and abs(ball.mid().man_exp()[1]) < _MOST_BITS
