"""Where both sides are exponential in a large name, as a tail and its bound are, compare exponents.

A bound exp(-n f) with too sharp an f holds until n has outgrown the tail's other factors, and the
slack rises on the way there. The relative gap between the exponents has no such hump.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.conditions import Relation
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point
from .places import Stretch
from .sampling import Sampler
from .slack import NO_VALUE, Gauge, Slack, exact

_SCALES = (2_000, 50_000)
_MOST_LARGE_NAMES = 2
_STRIDES = (fmpq(1, 4), fmpq(1, 8), fmpq(1, 32))
_MOST_PASSES = 3
_LEAST_EXPONENT = 10
_CLOSE = 0.2

Shares = tuple[fmpq, ...]  # How far each of the other names is along its range.


def where_exponents_cross(relation: Relation, sampler: Sampler) -> Iterator[Point]:
    """Points at which the relation seems to fail."""
    box = sampler.region.box(sampler.symbols)
    names = sorted(sampler.symbols, key=lambda x: not box[x].ball.is_finite())
    large = [x for x in reversed(names) if not box[x].hi.is_finite()]
    if len(names) < 2 or sampler.lists.keys() & {*names} or relation.op in ("==", "!="):
        return
    for lead in large[:_MOST_LARGE_NAMES]:
        others = [x for x in names if x != lead]
        shares = (fmpq(1, 2),) * len(others)
        for scale in _SCALES:
            section = _Section(relation, sampler, lead, scale, others)
            shares = _descent(section.lead_of_bound, shares)
            if (least := section.lead_of_bound(shares)) < 0:
                yield section.point(shares)
            if not 0 < least < _CLOSE:
                break


class _Section:
    """The part of the region where one name has a large value."""

    def __init__(
        self,
        relation: Relation,
        sampler: Sampler,
        lead: sy.Symbol,
        scale: int,
        others: list[sy.Symbol],
    ) -> None:
        self.relation, self.sampler = relation, sampler
        self.lead, self.scale, self.others = lead, fmpq(scale), others
        self._known: dict[Shares, float] = {}

    def point(self, shares: Shares) -> Point:
        point = {self.lead: exact(self.scale)}
        for x, share in zip(self.others, shares, strict=True):
            spans = [(lo, hi) for lo, hi in self.sampler.spans(x, point) or () if lo != hi]
            lo, hi, is_integer = Stretch.of(*max(spans), x in self.sampler.region.integers)
            far = self.scale * share / (1 - share)
            if lo is not None:
                place = lo + (far if hi is None else share * (hi - lo))
            else:
                place = far - self.scale if hi is None else hi - far
            point[x] = exact(fmpq(place.floor()) if is_integer else place)
        return point

    def lead_of_bound(self, shares: Shares) -> float:
        """Infinite where there is no value, or nothing exponential."""
        if shares not in self._known:
            self._known[shares] = math.inf
            with suppress(*NO_VALUE):
                if all(0 < u < 1 for u in shares) and self.sampler.admits(at := self.point(shares)):
                    (slack,) = Gauge(self.relation, self.lead, at)([self.scale])
                    self._known[shares] = _between_exponents(slack)
        return self._known[shares]


def _between_exponents(slack: Slack) -> float:
    """(log high - log low)/(|log high| + |log low|)."""
    if slack.gap < 0:
        return -1
    with working_precision(LADDER[0]):
        log_high = (slack.gap / -(-slack.ratio).expm1()).log()
        size = abs(log_high) + abs(log_high - slack.ratio)
        return float(slack.ratio / size) if size > arb(_LEAST_EXPONENT) else math.inf


def _descent(f: Callable[[Shares], float], best: Shares) -> Shares:
    """A compass search. It ends at once unless it starts where the sides are exponential."""
    for stride in _STRIDES if f(best) < math.inf else ():
        for _ in range(_MOST_PASSES):
            start = best
            for index, side in product(range(len(best)), (-1, 1)):
                step = side * min(stride, (1 - best[index] if side > 0 else best[index]) / 2)
                moved = (*best[:index], best[index] + step, *best[index + 1 :])
                best = moved if 0 < f(best) and f(moved) < f(best) else best
            if best == start:
                break
    return best
