"""Where both sides are exponential in a large name, as a tail and its bound are, compare exponents.

A bound exp(-n f) with too sharp an f holds until n has outgrown the tail's other factors, and the
slack rises on the way there. The relative gap between the exponents has no such hump.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, permutations
from typing import Any

import sympy as sy
from flint import fmpq

from ....theory.formulas.conditions import Relation
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point
from .places import Stretch
from .sampling import Sampler
from .slack import NO_VALUE, Gauge, Slack, exact

# Each size, and the relative gap there from which the next size is not worth trying.
_SIZES = {2_000: 0.2, 50_000: 0.08, 800_000: 0.0}
_MOST_LARGE_NAMES, _MOST_ORDERS = 2, 6
_STARTS = (0.0, 1.0, -1.0)
_VALUES = 12  # For each name, at each size.
_FINE = 1000
_LEAST_EXPONENT = 10

Odds = tuple[float, ...]  # The logit of how far each of the other names is along its range.


@dataclass(frozen=True)
class _Section:
    """The part of the region where one name has a large value."""

    relation: Relation
    sampler: Sampler
    lead: sy.Symbol
    size: int
    others: tuple[sy.Symbol, ...]

    def point(self, odds: Odds) -> Point | None:
        point = {self.lead: sy.Integer(self.size)}
        for x, logit in zip(self.others, odds, strict=True):
            share = fmpq(round(_FINE * (1 + math.tanh(logit / 2)) / 2), _FINE)
            spans = [(lo, hi) for lo, hi in self.sampler.spans(x, point) or () if lo != hi]
            if not (spans and 0 < share < 1):
                return None
            lo, hi, is_integer = Stretch.of(*spans[-1], x in self.sampler.region.integers)
            far = self.size * share / (1 - share)
            if lo is None:
                place = far - self.size if hi is None else hi - far
            else:
                place = lo + (far if hi is None else share * (hi - lo))
            point[x] = exact(fmpq(place.floor()) if is_integer else place)
        return point if self.sampler.admits(point) else None

    def gap(self, odds: Odds) -> float:
        """Infinite where there is no value, or nothing exponential."""
        with suppress(*NO_VALUE):
            if point := self.point(odds):
                (slack,) = Gauge(self.relation, self.lead, point)([fmpq(self.size)])
                return _between_exponents(slack)
        return math.inf


def where_exponents_cross(relation: Relation, sampler: Sampler) -> Iterator[Point]:
    """Points at which the relation seems to fail."""
    box = sampler.region.box(sampler.symbols)
    names = sorted(sampler.symbols, key=lambda x: not box[x].ball.is_finite())
    if len(names) < 2 or sampler.lists.keys() & {*names} or relation.op in ("==", "!="):
        return
    for lead in [x for x in reversed(names) if not box[x].hi.is_finite()][:_MOST_LARGE_NAMES]:
        orders = islice(permutations(x for x in names if x != lead), _MOST_ORDERS)
        sections = (_Section(relation, sampler, lead, min(_SIZES), order) for order in orders)
        with suppress(*NO_VALUE):
            for section in islice((s for s in sections if s.point((0,) * len(s.others))), 1):
                yield from _outwards(section)


def _outwards(first: _Section) -> Iterator[Point]:
    """Each size starts from the best place of the one before."""
    starts = [(0.0,) * (len(first.others) - 1) + (last,) for last in _STARTS]
    for size, too_wide in _SIZES.items():
        section = replace(first, size=size)
        gap = cache(section.gap)
        if (start := next((odds for odds in starts if gap(odds) < math.inf), None)) is None:
            return
        starts = [best := start if gap(start) < 0 else _descent(gap, start)]
        if gap(best) < 0 and (point := section.point(best)):
            yield point
        if not 0 <= gap(best) < too_wide:
            return


def _between_exponents(slack: Slack) -> float:
    """(log high - log low)/(|log high| + |log low|)."""
    if slack.gap < 0:
        return -1
    with working_precision(LADDER[0]):
        log_high = (slack.gap / -(-slack.ratio).expm1()).log()
        size = abs(log_high) + abs(log_high - slack.ratio)
        return float(slack.ratio / size) if size > _LEAST_EXPONENT else math.inf


def _descent(gap: Callable[[Odds], float], start: Odds) -> Odds:
    from scipy.optimize import minimize

    def bounded(odds: Any) -> float:
        return min(gap(tuple(odds)), 2)

    def stop_at_a_failure(xk: Any) -> None:
        if gap(tuple(xk)) < 0:
            raise StopIteration

    corners = (tuple(u - (i == n) for i, u in enumerate(start)) for n in range(len(start)))
    options: Any = {"initial_simplex": [start, *corners], "maxfev": _VALUES * len(start)}
    found = minimize(
        bounded,
        start,
        method="Nelder-Mead",
        callback=stop_at_a_failure,
        options=options,
    )
    return tuple(found.x)
