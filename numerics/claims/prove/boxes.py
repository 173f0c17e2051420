"""Branch and bound: cover a region with cells on which a condition certainly holds.

A cell is split at its simplest inner point, and that point is tested. So a search that cannot
succeed closes in on a violation, however narrow, and finds a simple witness there.
"""

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import sympy as sy

from ....theory.formulas.conditions import AnyOf, Condition, Relation
from ....theory.formulas.terms import Term
from ....theory.precision import working_precision
from ....theory.work import at_most, spend
from ...arithmetic.closed_forms import LADDER, Point, ball_at, rational
from ...arithmetic.intervals import WHOLE, Interval
from ...enclosures.refinement import Beside, Box, certainly, plainly, refined
from ...enclosures.zeros import (
    in_order,
    integers_at,
    integers_between,
    inward,
    roots,
    simplest_between,
)
from ..refute.sampling import holds
from ..region import Region

_MOST_CELLS = 6_000
_STEPS_A_CELL = 1_000
_MOST_DEPTH = 90
_MOST_DEPTH_BESIDE = 12

Fails = Callable[[Point], bool | None]


class _Cell(NamedTuple):
    """An open interval. Beside a `special` end, enclosures alone may never be enough."""

    lo: sy.Expr
    hi: sy.Expr
    special: tuple[bool, bool] = (True, True)
    depth: int = 0
    tries: int = 0


def cover(goal: Condition, region: Region, box: Box) -> Point | bool:
    """True if the goal holds throughout, a point at which it fails, or else False."""
    claim = AnyOf(*(condition.negated() for condition in region.conditions), goal)

    def fails(point: Point) -> bool | None:
        """None if unknown."""
        for condition in region.conditions:
            if holds(condition, point) is False:
                return False
        value = holds(goal, point)
        return None if value is None else not value

    with working_precision(LADDER[0]):
        if len(box) == 1:
            return _along_line(claim, box, fails, bool(region.integers & box.keys()))
        return _over_box(claim, box, fails, region.integers)


def _shown(claim: Condition, box: Box) -> bool:
    return plainly(claim, box) or certainly(claim, lambda r: refined(r.gap, box).signs() <= r.signs)


def _split_point(lo: sy.Expr, hi: sy.Expr) -> sy.Expr:
    """A simple number well inside: by ratio where the ends differ in scale, as at 0 and oo."""
    lo, hi = inward(lo, hi)
    if lo < 0:
        return sy.S.Zero if hi > 0 else -_split_point(-hi, -lo)
    if hi == sy.oo:
        return sy.ceiling(max(2 * lo, lo**2 if lo > 16 else lo + 1))
    if lo == 0 and hi < 0.01:
        return simplest_between(hi**2 / 2, hi**2)
    if lo and hi > 64 * lo:
        middle = rational(ball_at(lo * hi, {}).sqrt())
        return simplest_between(middle / 2, middle * 2)
    return simplest_between((2 * lo + hi) / 3, (lo + 2 * hi) / 3)


def _span(lo: sy.Expr, hi: sy.Expr) -> Interval:
    ends = (sy.sign(e).p * WHOLE.hi if e.is_infinite else ball_at(e, {}) for e in (lo, hi))
    return Interval.around(*ends).leaving_zero(0 in (lo, hi))


def _cuts(claim: Condition, x: sy.Symbol) -> list[sy.Expr] | None:
    """The roots that are known exactly, and constants at which the sides often touch."""
    places = [p for r in claim.relations() for p in roots(r.gap, x, {}).places if not p.has(Term)]
    places += [sy.S.Zero, sy.S.One, *[sy.E, 1 / sy.E] * claim.has(sy.E, sy.exp(-1))]
    places += [sy.pi * n / 2 for n in range(-4, 5)] * claim.has(sy.sin, sy.cos, sy.tan)
    return in_order(places)


def _along_line(claim: Condition, box: Box, fails: Fails, is_integer: bool) -> Point | bool:
    ((x, span),) = box.items()
    if (cuts := _cuts(claim, x)) is None:
        return False
    settled = True
    for place in [n for cut in cuts for n in integers_at(cut)] if is_integer else cuts:
        if _span(place, place).hi < span.lo or _span(place, place).lo > span.hi:
            continue
        if outcome := fails({x: place}):
            return {x: place}
        settled &= outcome is False
    cells = deque(_Cell(*ends) for ends in pairwise([-sy.oo, *cuts, sy.oo]))
    for _ in range(_MOST_CELLS):
        if not cells:
            return settled
        cell = cells.popleft()
        spend(_STEPS_A_CELL)
        lo, hi = inward(cell.lo, cell.hi)
        first, last = integers_between(cell.lo, cell.hi) if is_integer else (lo, hi)
        if (is_integer and first > last) or _settles(claim, x, cell, span):
            continue
        if cell.depth > _MOST_DEPTH or max(map(_size, (lo, hi))) > 2000:
            settled = False
            continue
        middle = _split_point(lo, hi)
        if is_integer:
            middle = max(sy.floor(middle), first)
        within = span.lo <= _span(middle, middle).hi and _span(middle, middle).lo <= span.hi
        if outcome := within and fails({x: middle}):
            return {x: middle}
        settled &= outcome is False
        touches = not plainly(claim.mapped(_strict), {x: _span(middle, middle).leaving_zero(False)})
        tries = cell.tries + (sum(cell.special) == 1)
        cells.append(
            _Cell(
                cell.lo, middle, (cell.special[0], touches), cell.depth + 1, tries * cell.special[0]
            )
        )
        cells.append(
            _Cell(
                middle, cell.hi, (touches, cell.special[1]), cell.depth + 1, tries * cell.special[1]
            )
        )
    return False


def _size(end: sy.Expr) -> int:
    return 0 if end.is_infinite else int(max(abs(end.p), end.q).bit_length())


def _strict(relation: Relation) -> Relation:
    return Relation({"<=": "<", ">=": ">"}.get(relation.op, relation.op), *relation.args[1:])


def _settles(claim: Condition, x: sy.Symbol, cell: _Cell, span: Interval) -> bool:
    own = _span(cell.lo, cell.hi)
    if own.lo >= span.hi or own.hi <= span.lo or _shown(claim, {x: own}):
        return True

    def by_roots(relation: Relation) -> bool:
        """Between its roots, which are all among the cuts, a rational function keeps one sign."""
        found = roots(relation.gap, x, {})
        inner = {x: simplest_between(*inward(cell.lo, cell.hi))}
        is_cut = found.complete and not sy.Tuple(*found.places).has(Term)
        return is_cut and holds(relation, inner) is True

    if not cell.depth and certainly(claim, by_roots):
        return True
    if sum(cell.special) != 1 or cell.tries > _MOST_DEPTH_BESIDE:
        return False
    end, point = (cell.lo, cell.hi) if cell.special[0] else (cell.hi, cell.lo)
    with at_most():
        return certainly(claim, Beside(x, end, point).shows)


def _over_box(
    claim: Condition, box: Box, fails: Fails, integers: frozenset[sy.Symbol]
) -> Point | bool:
    cells, settled = deque([({x: span.ends() for x, span in box.items()}, 0)]), True
    for _ in range(_MOST_CELLS):
        if not cells:
            return settled
        cell, depth = cells.popleft()
        spend(_STEPS_A_CELL)
        spans = {x: _span(*ends).leaving_zero(box[x].nonzero) for x, ends in cell.items()}
        if _shown(claim, spans):
            continue
        free = [x for x, (lo, hi) in cell.items() if lo != hi]
        centre = {x: _split_point(*cell[x]) if x in free else cell[x][0] for x in cell}
        centre |= {x: sy.floor(centre[x]) for x in integers & centre.keys()}
        if outcome := fails(centre):
            return centre
        if not free or depth > _MOST_DEPTH or any(_size(value) > 2000 for value in centre.values()):
            settled &= not free and outcome is False
            continue
        x = free[depth % len(free)]
        cells.append((cell | {x: (cell[x][0], centre[x])}, depth + 1))
        cells.append((cell | {x: (centre[x] + int(x in integers), cell[x][1])}, depth + 1))
    return False
