"""Branch and bound: cover a region with cells on which a condition certainly holds.

A cell is split at its simplest inner point, and that point is tested. So a search that cannot
succeed closes in on a violation, however narrow, and finds a simple witness there.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf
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
from ...arithmetic.intervals import WHOLE, Interval, interval_of
from ...enclosures.bisection import Bisection
from ...enclosures.refinement import (
    Beside,
    Box,
    certainly,
    lowest_face,
    mean_value,
    plainly,
    refined_signs,
)
from ...enclosures.region import Region
from ...enclosures.taylor import Between, shows_beyond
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
_LEAST_DEPTH_BESIDE = 4  # Until then Taylor models have their chance, for they cost less.
_EARLY_STEPS_BESIDE = 200_000
_MOST_DEPTH_BESIDE = 12
_PROBE = 1000  # A claim that fails this much nearer to a special end is not argued from that end.
_CELLS_IN_BREADTH = 100
_MOST_CUTS = 26  # Of one side of a box.
_MOST_LEAD = 8  # Of one side's cuts over another's.
_MOST_NAMES_FOR_CURVATURE = 3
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
        return _over_box(claim, goal, box, fails, region)


def _holds(condition: Condition, point: Point) -> bool | None:
    def sign(relation: Relation) -> int | None:
        balls = {x: ball_at(point[x], {}) for x in sorted(relation.free_symbols, key=str)}
        found = sign_of(ball_at(relation.gap, balls))
        if found is None and not is_wild(relation, balls):
            with suppress(InputError, *SYMPY_FAILURES):
                return constant_sign(substitute(relation.gap, point))
        return found

    return condition.decided(sign)


def _by_slopes(claim: Condition, box: Box) -> bool:
    return certainly(claim, lambda r: refined_signs(r.gap, box) <= r.signs)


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
        cells.divide(*cell.halves(middle, not _is_clear(claim, x, middle)))
    return settled and cells.is_complete


def _may_hold(span: Interval, place: sy.Expr) -> bool:
    around = _span(place, place)
    return bool(span.lo <= around.hi and around.lo <= span.hi)


def _is_long(end: sy.Expr) -> bool:
    return not end.is_infinite and int(max(abs(end.p), end.q)).bit_length() > _MOST_BITS


def _strict(relation: Relation) -> Relation:
    return Relation({"<=": "<", ">=": ">"}.get(relation.op, relation.op), *relation.args[1:])


def _is_clear(claim: Condition, x: sy.Symbol, place: sy.Expr) -> bool:
    """Whether it holds there with room to spare."""
    return plainly(claim.mapped(_strict), {x: _span(place, place).leaving_zero(False)})


def _by_models(claim: Condition, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> bool:
    if lo.is_infinite or hi.is_infinite:
        point, side = (hi, -1) if lo.is_infinite else (lo, 1)
        return certainly(claim, partial(shows_beyond, x, point, side))
    return certainly(claim, Between(x, lo, hi).shows)


def _settles(claim: Condition, x: sy.Symbol, cell: _OpenInterval, span: Interval) -> bool:
    own = _span(cell.lo, cell.hi)
    if own.lo >= span.hi or own.hi <= span.lo or plainly(claim, {x: own}):
        return True

    def by_roots(relation: Relation) -> bool:
        """Between its roots, which are all among the cuts, a rational function keeps one sign."""
        found = roots(relation.gap, x, {})
        inner = {x: simplest_between(*inward(cell.lo, cell.hi))}
        is_cut = found.complete and not sy.Tuple(*found.places).has(Term)
        return is_cut and _holds(relation, inner) is True

    if not cell.depth and certainly(claim, by_roots):
        return True
    if _by_models(claim, x, cell.lo, cell.hi) or _by_slopes(claim, {x: own}):
        return True
    if not cell.has_one_special_end or cell.depth_beside > _MOST_DEPTH_BESIDE:
        return False
    end, point = (cell.lo, cell.hi) if cell.is_lo_special else (cell.hi, cell.lo)
    is_early = cell.depth_beside < _LEAST_DEPTH_BESIDE
    if not end.is_infinite and (is_early or _is_clear(claim, x, end)):
        return False
    probe = point * _PROBE if end.is_infinite else end + (point - end) / _PROBE
    if claim.decided(lambda r: sign_of(ball_at(r.gap, {x: ball_at(probe, {})}))) is False:
        return False
    with at_most(_EARLY_STEPS_BESIDE if is_early else inf):
        return certainly(claim, Beside(x, end, point).shows)
    return False


class _Side(NamedTuple):
    lo: sy.Expr
    hi: sy.Expr
    cuts: int = 0


def _over_box(
    claim: Condition, goal: Condition, box: Box, fails: Fails, region: Region
) -> Point | bool:
    """Wide cells first, for a simple witness. Then deep, so as to learn soon that it is hopeless.

    Where the sides touch along a curve or at a corner, some cell is never settled, however small.
    """
    whole, settled = {x: _Side(*span.ends()) for x, span in box.items()}, True
    is_box = all(len(condition.free_symbols) <= 1 for condition in region.conditions)
    cells = Bisection([whole], _MOST_CELLS, steps=_STEPS_A_CELL, widest_first=True)
    for count, cell in enumerate(cells):
        if count == _CELLS_IN_BREADTH:
            cells.go_deep()
        spans = {x: _span(lo, hi).leaving_zero(box[x].nonzero) for x, (lo, hi, _) in cell.items()}
        if plainly(claim, spans):
            continue
        is_shown, doubts = _on_lowest_face(goal, spans)
        uses_curvature = len(box) <= _MOST_NAMES_FOR_CURVATURE or not doubts
        if is_shown or (uses_curvature and _by_slopes(claim, spans)):
            continue
        free = [x for x, side in cell.items() if side.lo != side.hi]
        centre = {x: _split_point(lo, hi) if x in free else lo for x, (lo, hi, _) in cell.items()}
        centre |= {x: sy.floor(centre[x]) for x in region.integers & centre.keys()}
        if outcome := fails(centre):
            return centre
        if not free:
            settled &= outcome is False
            continue
        x = _name_to_cut({x: cell[x].cuts for x in free}, doubts if is_box else {})
        lo, hi, cuts = cell[x]
        if cuts >= _MOST_CUTS or _is_long(centre[x]):
            return False
        following = centre[x] + 1 if x in region.integers else centre[x]
        halves = _Side(lo, centre[x], cuts + 1), _Side(following, hi, cuts + 1)
        # Going deep, the half toward which the goal gets tighter comes first.
        ordered = halves[::-1] if _is_tighter_below(goal, centre, x) else halves
        cells.divide(*(cell | {x: half} for half in ordered))
    return settled and cells.is_complete


def _on_lowest_face(goal: Condition, box: Box) -> tuple[bool, dict[sy.Symbol, float]]:
    """Whether an inequality is shown where its gap is least, and how much doubt each name adds."""
    is_inequality = isinstance(goal, Relation) and goal.op not in ("==", "!=")
    if not is_inequality or not all(span.ball.is_finite() for span in box.values()):
        return False, {}
    (relation,) = goal.relations()
    if not (found := lowest_face(relation.gap, box)):
        return False, {}
    face, slopes = found
    least = mean_value(partial(interval_of, relation.gap), face, slopes).lo
    doubts = {x: slopes[x].ball.abs_upper() * (span.hi - span.lo) for x, span in face.items()}
    is_shown = least >= 0 if 0 in relation.signs else least > 0
    return is_shown, {x: float(doubt) for x, doubt in doubts.items() if doubt > 0}


def _is_tighter_below(goal: Condition, point: Point, x: sy.Symbol) -> bool:
    if not isinstance(goal, Relation):
        return False
    here = {y: ball_at(value, {}) for y, value in point.items()}
    below = here | {x: here[x] - (abs(here[x]) + 1) / 2**64}
    return ball_at(goal.gap, below) < ball_at(goal.gap, here)


def _name_to_cut(cuts: dict[sy.Symbol, int], doubts: dict[sy.Symbol, float]) -> sy.Symbol:
    """The one that adds most doubt, unless another has been left far behind."""
    least_cut = min(cuts, key=cuts.__getitem__)
    doubtful = max(cuts, key=lambda x: doubts.get(x, 0))
    return (
        doubtful
        if doubtful in doubts and cuts[doubtful] < cuts[least_cut] + _MOST_LEAD
        else least_cut
    )
