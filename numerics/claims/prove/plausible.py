"""A glance at a few points, so that no work goes into a goal that is false. It proves nothing."""

import random
from functools import lru_cache

import sympy as sy
from flint import arb

from ....theory.formulas.conditions import AllOf, Condition
from ....theory.formulas.symbols import names_of
from ....theory.formulas.terms import Term
from ....theory.precision import working_precision
from ....theory.work import untraced
from ...arithmetic.closed_forms import LADDER, Point, ball_at, rational, sign_of
from ...arithmetic.intervals import Interval
from ...enclosures.region import Region

_POINTS, _TRIES = 24, 120
_DISTANCES = (1, 2, 0.5, 3, 0.25, 0.125, 7, 1.5, 2**-6, 30, 2**-12, 200)
_SHARES = (0.5, 0.25, 0.75, 0.125, 0.875, 2**-6, 1 - 2**-6, 2**-12, 1 - 2**-12, 0.375)

Balls = dict[sy.Expr, arb]


@untraced
def counterexample(goal: Condition, region: Region) -> Point | None:
    """One of a few points of the region. A goal with terms is not tried."""
    if not goal.has(Term, sy.oo, -sy.oo):
        with working_precision(LADDER[0]):
            for point in samples(region, goal.free_symbols):
                if _truth(goal, point) is False:
                    return {x: rational(ball) for x, ball in point.items()}
    return None


def is_plausible(goal: Condition, region: Region) -> bool:
    return counterexample(goal, region) is None


@untraced
def sampled_signs(f: sy.Expr, region: Region) -> set[int]:
    """The signs that f may have throughout the region, for all that some points show."""
    signs = {-1, 0, 1}
    with working_precision(LADDER[0]):
        for point in samples(region, f.free_symbols):
            if (sign := sign_of(ball_at(f, point))) is not None:
                signs &= {sign}
            if not signs:
                break
    return signs


@untraced
def plainly_varies(f: sy.Expr, x: sy.Symbol) -> bool:
    """Whether it has different values at two x, for some values of the other names."""
    point = {name: arb(3) / (7 + n) for n, name in enumerate(sy.ordered(names_of(f)))}
    with working_precision(LADDER[0]):
        first, second = (ball_at(f, point | {x: arb(place)}) for place in _SHARES[1:3])
        return bool(sign_of(first - second))


def samples(region: Region, symbols: set[sy.Symbol]) -> list[Balls]:
    """Seeded points of the region, if it is not too thin."""
    near = region.around(symbols) if symbols else region
    return _samples(near, frozenset(symbols | near.symbols))


@lru_cache(maxsize=2048)
def _samples(region: Region, names: frozenset[sy.Symbol]) -> list[Balls]:
    draw, points, symbols = random.Random(0), [], [*sy.ordered(names)]
    box, inside = region.box(symbols), AllOf(*region.conditions)
    with working_precision(LADDER[0]):
        for _ in range(_TRIES):
            point: Balls = {}
            for x in draw.sample(symbols, len(symbols)):
                value = _between(*_ends(region, x, box[x], point), draw)
                point[x] = value.floor() if x in region.integers else value
            point = {x: point[x] for x in symbols}
            is_finite = all(ball.is_finite() for ball in point.values())
            if is_finite and _truth(inside, point):
                points.append(point)
            if len(points) == (_POINTS if symbols else 1):
                break
    return points


def _ends(region: Region, x: sy.Symbol, span: Interval, point: Balls) -> tuple[arb, arb]:
    ends = [span.lo, span.hi]
    for index, tighter in enumerate((max, min)):
        for edge in region.edges(x)[index]:
            if (names := names_of(edge.place)) and names <= point.keys():
                inputs = {y: ball for y, ball in point.items() if y in names}
                ends[index] = tighter(ends[index], ball_at(edge.place, inputs).mid())
    return ends[0], ends[1]


def _between(lo: arb, hi: arb, draw: random.Random) -> arb:
    if lo.is_finite() and hi.is_finite():
        return (lo + (hi - lo) * draw.choice(_SHARES)).mid()
    distance = arb(draw.choice(_DISTANCES))
    if lo.is_finite() or hi.is_finite():
        return (lo + distance if lo.is_finite() else hi - distance).mid()
    return distance * draw.choice((1, -1))


def _truth(condition: Condition, point: Balls) -> bool | None:
    return condition.decided(lambda relation: sign_of(ball_at(relation.gap, point)))
