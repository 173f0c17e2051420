"""The geometry of the search over a region: a box's corners, its points, and where to cut it."""

import math
from collections.abc import Iterator
from itertools import cycle

import sympy as sy
from flint import arb

from ....theory.formulas.conditions import AllOf, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_truth
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR, P
from ....theory.priors.split import join
from ...arithmetic.closed_forms import Point, ball_at, rational
from ...arithmetic.intervals import interval_of
from ...enclosures.solver import solve
from ...enclosures.zeros import simplest_between
from ..verifier.document import Document
from ..verifier.families import OUTER_VALUES, variation
from ..verifier.question import INSIDE, Box, Question, Span, edges, follows, pinned

_KAPPAS = [arb(n) / 20 for n in (1, 6, 12, 17, 19)]
_DIGITS = 13  # Finer than the bracket of a boundary.
_SLACKS = [sy.Rational(n, 16) for n in (1, 4, 16, 32, 64)]


def rounded(end: arb, side: int, digits: int = _DIGITS) -> sy.Expr:
    """The fraction that an interval's end stands for, or else a short number beyond it."""
    if not end.is_finite():
        return side * sy.oo
    exact = rational(end)
    if abs((simple := exact.limit_denominator(10**12)) - exact) < abs(exact) / 10**26:
        return simple
    return beyond(end, side, digits)


def beyond(end: arb, side: int, digits: int) -> sy.Expr:
    if end == 0:
        return sy.S.Zero
    unit = sy.Integer(10) ** (math.floor(float(abs(end).log_base(10))) + 1 - digits)
    return side * unit * (sy.floor(side * rational(end) / unit) + 1)


def tightened(question: Question, box: Box, is_simple: bool = True) -> Box:
    """About the least box around the region's part in this one."""
    spans = question.within(box).box(question.names)

    def end(x: sy.Symbol, place: arb, side: int) -> sy.Expr:
        is_rounded = is_simple or x == P or not place.is_finite()
        return rounded(place, side) if is_rounded else beyond(place, side, _DIGITS)

    return {x: (end(x, spans[x].lo, -1), end(x, spans[x].hi, 1)) for x in question.names}


def middle(span: Span) -> sy.Expr:
    """A simple number well inside: by ratio where the ends differ in scale."""
    lo, hi = span
    if lo == hi:
        return lo
    if lo < 1 < hi and (hi - lo == sy.oo or lo + (hi - lo) / 8 < 1 < hi - (hi - lo) / 8):
        return sy.S.One
    if hi == sy.oo or lo == -sy.oo:
        return sy.S.Zero if lo < 0 < hi else 4 * lo + 1 if hi == sy.oo else 4 * hi - 1
    if lo > 0 and hi > 16 * lo:
        root = rational(ball_at(lo * hi, {}).sqrt())
        return simplest_between(root * 3 / 4, root * 4 / 3)
    return simplest_between((3 * lo + 2 * hi) / 5, (2 * lo + 3 * hi) / 5)


def is_narrow(box: Box) -> bool:
    """Whether each name keeps its first digit or two."""
    return all(30 * (hi - lo) <= abs(lo) < sy.oo for lo, hi in box.values())


def halves(box: Box, x: sy.Symbol, cut: sy.Expr) -> tuple[Box, Box]:
    lo, hi = box[x]
    return {**box, x: (lo, cut)}, {**box, x: (cut + 1 if x == P else cut, hi)}


def _profile(question: Question, point: Point) -> tuple[list[float], float]:
    """H at a few places, and what a and b add to s + Q, roughly."""
    shape, balls = question.shape, {x: ball_at(value, {}) for x, value in point.items()}
    H = [ball_at(shape.split_H, balls | {KAPPA: k, KAPPA_BAR: 1 - k}) for k in _KAPPAS]
    return [*map(float, H)], float(ball_at(shape.a, balls) - 2 * ball_at(shape.b, balls).log())


def _pulls(question: Question, box: Box) -> Iterator[tuple[sy.Symbol, list[float], float]]:
    """How `_profile` changes across the middle half of each span."""
    centre = {x: middle(span) for x, span in box.items()}
    for x, (lo, hi) in box.items():
        ends = ((lo, centre[x]), (centre[x], hi))
        (H0, c0), (H1, c1) = (_profile(question, centre | {x: middle(end)}) for end in ends)
        yield x, [after - before for before, after in zip(H0, H1, strict=True)], c1 - c0


def widest(question: Question, box: Box) -> sy.Symbol | None:
    """The name, other than p, that moves the prior the most within the box."""
    moves = {x: max(map(abs, H)) + abs(c) for x, H, c in _pulls(question, box)}
    free = [x for x, (lo, hi) in box.items() if x != P and lo != hi]
    unbounded = [x for x in free if box[x][1] - box[x][0] == sy.oo and moves[x] != 0]
    return max(unbounded or free, key=lambda x: moves[x] if moves[x] >= 0 else 1, default=None)


def corner(question: Question, box: Box, side: int, *, of_H: bool = False) -> Point:
    """Where s + Q, or H alone, seems largest (side 1) or least. It may be at infinity."""
    rises = {x: sum(H) / len(H) + (0 if of_H else c) >= 0 for x, H, c in _pulls(question, box)}
    return {x: hi if rises[x] == (side > 0) else lo for x, (lo, hi) in box.items()}


def point_near(question: Question, box: Box, target: Point) -> Point | None:
    """A point of the region in the box: the target, if that is one."""
    near = {x: middle(box[x]) if value.is_infinite else value for x, value in target.items()}
    inner = {x: tuple(sorted((v, v + (middle(box[x]) - v) / 4))) for x, v in near.items()}
    candidates: list[object] = [near, {x: middle(span) for x, span in inner.items()}]
    region = question.within(box)
    for point in [*candidates, edges(inner | {P: (near[P], near[P])}), []]:
        found = (
            solve((*region.conditions, *point), region.integers)
            if isinstance(point, list)
            else point
        )
        if isinstance(found, dict):
            whole = {x: found.get(x, near[x]) for x in question.names}
            is_met = constant_truth(AllOf(*region.conditions).at(whole))
            if is_met and whole[P].is_Integer:
                return whole
    return None


def outer_values(question: Question, box: Box) -> Document:
    """Numbers around a and b, where those vary, are bounded, and do not move with p."""
    shape, spans = question.shape, question.within(box).box(question.names)
    found = {}
    for name, side in zip(OUTER_VALUES, cycle((-1, 1))):
        f = getattr(shape, name[0])
        span = interval_of(f, spans)
        end = rounded(span.hi if side > 0 else span.lo, side)
        if f.free_symbols and not f.has(P) and end.is_finite:
            found[name] = str(end)
    return found


def _corner_of_h(
    question: Question, box: Box, tight: Box, side: int
) -> tuple[Point, sy.Expr] | None:
    """Values for the parameters of h, and by how much H may go beyond its value there."""
    names, H = [x for x in question.names if question.shape.h.has(x)], join(question.shape.split_H)
    extreme = corner(question, tight, side, of_H=True) if names else {}
    is_finite = all(extreme[x].is_finite for x in names)
    values = {x: extreme[x] if extreme[x].is_finite else middle(tight[x]) for x in names}
    lead = side * (substitute(H, values) - H)
    for slack in [sy.S.Zero] if is_finite else _SLACKS:
        if follows(Relation(">=", lead + slack), question, box, INSIDE):
            return values, slack
    values = {x: middle(tight[x]) for x in names}
    most = variation(question, box, values)
    return (values, beyond(most, 1, 3)) if most.is_finite() else None


def bounding_corner(question: Question, box: Box, side: int) -> Document | None:
    """The choices for a prior above (side 1) or below all in a box; None if there is none."""
    shape, tight = question.shape, tightened(question, box)
    if (found := _corner_of_h(question, box, tight, side)) is None:
        return None
    values, slack = found
    spans = question.within(box).box(question.names)
    a, b = (
        interval_of(substitute(f, pinned(tight)), spans)
        for f in (shape.a + (P - box[P][0]) / 2, shape.b)
    )
    a_end = rounded(a.hi if side > 0 else a.lo, side) + side * slack
    b_end = rounded(b.lo if side > 0 else b.hi, -side)
    if not (a_end.is_finite and b_end.is_finite and b_end > 0):
        return None
    h = {x.name: str(value) for x, value in values.items()}
    return {"a": str(a_end), "b": str(b_end), "h": h, "slack": str(slack)}
