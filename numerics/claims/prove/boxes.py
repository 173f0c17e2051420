"""Branch and bound: cover a region with cells on which a condition certainly holds.

A cell is split at its simplest inner point, and that point is tested. So a search that cannot
succeed closes in on a violation, however narrow, and finds a simple witness there.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy as sy

from ....theory.errors import InputError
from ....theory.formulas.conditions import AnyOf, Condition, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Term
from ....theory.precision import working_precision
from ....theory.work import at_most
from ...arithmetic.closed_forms import LADDER, Point, ball_at, is_wild, rational, sign_of
from ...arithmetic.intervals import WHOLE, Interval
from ...enclosures.bisection import Bisection
from ...enclosures.refinement import Beside, Box, certainly, plainly, refined
from ...enclosures.region import Region
from ...enclosures.zeros import (
    in_order,
    integers_at,
    integers_between,
    inward,
    roots,
    simplest_between,
)

_MOST_CELLS = 6_000
_STEPS_A_CELL = 1_000
_MOST_DEPTH = 90
_MOST_DEPTH_BESIDE = 12
_MOST_BITS = 2000  # Of a cut's numerator or denominator.

Fails = Callable[[Point], bool | None]


class _OpenInterval(NamedTuple):
    """Beside a special end, where the sides may touch, enclosures alone may never be enough."""

    lo: sy.Expr
    hi: sy.Expr
    is_lo_special: bool = True
    is_hi_special: bool = True
    depth: int = 0
    depth_beside: int = 0  # How often it was cut while it had one special end, and kept that end.

    @property
    def has_one_special_end(self) -> bool:
        return self.is_lo_special != self.is_hi_special

    def halves(self, middle: sy.Expr, is_special: bool) -> list["_OpenInterval"]:
        beside = self.depth_beside + 1 if self.has_one_special_end else self.depth_beside
        lo, hi, is_lo_special, is_hi_special, depth, _ = self
        below, above = beside if is_lo_special else 0, beside if is_hi_special else 0
        lower = _OpenInterval(lo, middle, is_lo_special, is_special, depth + 1, below)
        return [lower, _OpenInterval(middle, hi, is_special, is_hi_special, depth + 1, above)]


def cover(goal: Condition, region: Region, box: Box) -> Point | bool:
    """True if the goal holds throughout, a point at which it fails, or else False."""
    claim = AnyOf(*(condition.negated() for condition in region.conditions), goal)

    def fails(point: Point) -> bool | None:
        """None if unknown."""
        if any(_holds(condition, point) is False for condition in region.conditions):
            return False
        value = _holds(goal, point)
        return None if value is None else not value

    with working_precision(LADDER[0]):
        if len(box) == 1:
            return _along_line(claim, box, fails, bool(region.integers & box.keys()))
        return _over_box(claim, box, fails, region)


def _holds(condition: Condition, point: Point) -> bool | None:
    def sign(relation: Relation) -> int | None:
        balls = {x: ball_at(point[x], {}) for x in sorted(relation.free_symbols, key=str)}
        found = sign_of(ball_at(relation.gap, balls))
        if found is None and not is_wild(relation, balls):
            with suppress(InputError, *SYMPY_FAILURES):
                return constant_sign(substitute(relation.gap, point))
        return found

    return condition.decided(sign)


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
    places += [sy.S.Zero, sy.S.One]
    if claim.has(sy.E, sy.exp(-1)):
        places += [sy.E, 1 / sy.E]
    if claim.has(sy.sin, sy.cos, sy.tan):
        places += [sy.pi * n / 2 for n in range(-4, 5)]
    return in_order(places)


def _along_line(claim: Condition, box: Box, fails: Fails, is_integer: bool) -> Point | bool:
    ((x, span),) = box.items()
    if (cuts := _cuts(claim, x)) is None:
        return False
    settled = True
    for place in [n for cut in cuts for n in integers_at(cut)] if is_integer else cuts:
        if not _may_hold(span, place):
            continue
        if outcome := fails({x: place}):
            return {x: place}
        settled &= outcome is False
    between_cuts = (_OpenInterval(*ends) for ends in pairwise([-sy.oo, *cuts, sy.oo]))
    cells = Bisection(between_cuts, _MOST_CELLS, steps=_STEPS_A_CELL, widest_first=True)
    for cell in cells:
        lo, hi = inward(cell.lo, cell.hi)
        first, last = integers_between(cell.lo, cell.hi) if is_integer else (lo, hi)
        if (is_integer and first > last) or _settles(claim, x, cell, span):
            continue
        if cell.depth > _MOST_DEPTH or _is_long(lo) or _is_long(hi):
            settled = False
            continue
        middle = _split_point(lo, hi)
        if is_integer:
            middle = max(sy.floor(middle), first)
        if outcome := _may_hold(span, middle) and fails({x: middle}):
            return {x: middle}
        settled &= outcome is False
        touches = not plainly(claim.mapped(_strict), {x: _span(middle, middle).leaving_zero(False)})
        cells.divide(*cell.halves(middle, touches))
    return settled and cells.is_complete


def _may_hold(span: Interval, place: sy.Expr) -> bool:
    around = _span(place, place)
    return bool(span.lo <= around.hi and around.lo <= span.hi)


def _is_long(end: sy.Expr) -> bool:
    return not end.is_infinite and int(max(abs(end.p), end.q)).bit_length() > _MOST_BITS


def _strict(relation: Relation) -> Relation:
    return Relation({"<=": "<", ">=": ">"}.get(relation.op, relation.op), *relation.args[1:])


def _settles(claim: Condition, x: sy.Symbol, cell: _OpenInterval, span: Interval) -> bool:
    own = _span(cell.lo, cell.hi)
    if own.lo >= span.hi or own.hi <= span.lo or _shown(claim, {x: own}):
        return True

    def by_roots(relation: Relation) -> bool:
        """Between its roots, which are all among the cuts, a rational function keeps one sign."""
        found = roots(relation.gap, x, {})
        inner = {x: simplest_between(*inward(cell.lo, cell.hi))}
        is_cut = found.complete and not sy.Tuple(*found.places).has(Term)
        return is_cut and _holds(relation, inner) is True

    if not cell.depth and certainly(claim, by_roots):
        return True
    if not cell.has_one_special_end or cell.depth_beside > _MOST_DEPTH_BESIDE:
        return False
    end, point = (cell.lo, cell.hi) if cell.is_lo_special else (cell.hi, cell.lo)
    with at_most():
        return certainly(claim, Beside(x, end, point).shows)


def _over_box(claim: Condition, box: Box, fails: Fails, region: Region) -> Point | bool:
    whole, settled = {x: span.ends() for x, span in box.items()}, True
    cells = Bisection([(whole, 0)], _MOST_CELLS, steps=_STEPS_A_CELL, widest_first=True)
    for cell, depth in cells:
        spans = {x: _span(*ends).leaving_zero(box[x].nonzero) for x, ends in cell.items()}
        if _shown(claim, spans):
            continue
        free = [x for x, (lo, hi) in cell.items() if lo != hi]
        centre = {x: _split_point(*cell[x]) if x in free else cell[x][0] for x in cell}
        centre |= {x: sy.floor(centre[x]) for x in region.integers & centre.keys()}
        if outcome := fails(centre):
            return centre
        if not free or depth > _MOST_DEPTH or any(map(_is_long, centre.values())):
            settled &= not free and outcome is False
            continue
        x = free[depth % len(free)]
        (lo, hi), following = cell[x], centre[x] + 1 if x in region.integers else centre[x]
        halves = (lo, centre[x]), (following, hi)
        cells.divide(*((cell | {x: half}, depth + 1) for half in halves))
    return settled and cells.is_complete
