"""Points at which a careful reader would test a claim, and which random draws would miss."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations, product

import sympy as sy

from ....theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ....theory.formulas.domains import STEPS
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.terms import Integral, Sum, Term, holds_a_property
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point, ball_at, rational
from ...enclosures.zeros import (
    WHOLE_LINE,
    integers_between,
    inward,
    located,
    roots,
    simplest_between,
)
from ..evaluation.truth import holds
from ..task import Task
from .rates import where_exponents_cross
from .sampling import SIMPLE, Sampler
from .sweeps import sweeps

_MOST_SIMPLE = 250
_MOST_TIES = 12
_OFFSETS = [sign * sy.Rational(1, 10**n) for n in (2, 9) for sign in (1, -1)]
_MOST_STEPS, _FIRST_STEPS = 60, 24
_FINE_LINE = sorted({*WHOLE_LINE, *(1 - sy.Rational(1, 3**n) for n in range(2, 8))})
_MOST_SUSPECTS = 3
_FAR_OUT = [sy.Integer(10) ** n for n in (1, 2, 4, 6, 12)]
_LARGE = sy.Integer(1000)


def probes(sampler: Sampler) -> Iterator[Point]:
    task = sampler.task
    if task.pair or sampler.lists.keys() & task.symbols:
        return
    yield from sampler.smallest()
    if task.condition.has(sy.sin, sy.cos, sy.tan, sy.cot):
        yield from islice(filter(sampler.admits, _resonances(sampler)), _MOST_TIES)
    if task.is_costly:
        yield from islice(filter(sampler.admits, _at_stated_edges(sampler)), _MOST_TIES)
    if holds_a_property(task.condition):
        yield from islice(_corners(sampler), _MOST_TIES)
    if task.condition.has(Integral, Sum):
        yield from islice(filter(sampler.admits, _layers(sampler)), _MOST_TIES)
    yield from islice(_along_edges(sampler), _MOST_TIES if task.is_costly else None)
    for relation in task.condition.relations():
        yield from where_exponents_cross(relation, sampler)
    if task.condition.has(*STEPS):
        yield from islice(filter(sampler.admits, _beside_jumps(sampler)), _MOST_SIMPLE)
    for start in sampler.found[:1] if task.edges_of_terms else ():
        yield from islice(sampler.across(start, inside=True), _MOST_TIES)
    for relation in () if task.is_costly else task.condition.relations():
        if relation.op != "==":
            yield from filter(sampler.admits, _beside_ties(relation, sampler))
        yield from islice(filter(sampler.admits, sweeps(relation, sampler)), _MOST_STEPS)
        if 0 not in relation.signs:
            yield from islice(filter(sampler.admits, _at_zeros(relation, sampler)), _MOST_SUSPECTS)


def fails_between(task: Task, one: Point, other: Point) -> bool:
    """Whether it would fail if the relations that change between two close points met at once.

    A hypothesis with >= and a conclusion with > may share an edge that no fraction hits.
    """

    def sign(relation: Relation) -> int | None:
        first, second = (holds(Relation(">", relation.gap), point) for point in (one, other))
        return None if None in (first, second) else 0 if first != second else 1 if first else -1

    is_real = all(one[x] == other[x] for x in task.region.integers & one.keys())
    hypotheses = AllOf(*task.region.conditions)
    is_met = is_real and hypotheses.decided(lambda r: 0 if r.op == "==" else sign(r))
    return bool(is_met) and task.condition.decided(sign) is False


def zeros_along(
    f: sy.Expr, x: sy.Symbol, point: Point, grid: Sequence[sy.Expr] = WHOLE_LINE
) -> list[sy.Expr]:
    """Those that can be found along x, with the other names as at the point."""
    with suppress(*SYMPY_FAILURES):
        others = {name: value for name, value in point.items() if name != x}
        return [*roots(f, x, others, grid).places]
    return []


def _resonances(sampler: Sampler) -> Iterator[Point]:
    """Waves are special at multiples of pi/2, and where two frequencies agree but for a sign."""
    for start in [point for point in sampler.found if all(point.values())][:1]:
        for x, y in permutations(start, 2):
            yield from ({**start, x: side * start[y]} for side in (-1, 1))
        yield from ({**start, x: n * sy.pi / 2} for n in (1, 2, 4) for x in start)


def _at_stated_edges(sampler: Sampler) -> Iterator[Point]:
    """In iff(P, a <= c), a wrong c shows at c or just beside it, however small the error."""
    closed = dict.fromkeys(r.gap for r in sampler.task.condition.relations() if not r.has(Term))
    seen = []
    for start, gap, x in product(sampler.found[:1], closed, sampler.symbols):
        for place in zeros_along(gap, x, start)[:_MOST_SUSPECTS] if gap.has(x) else ():
            with working_precision(LADDER[0]):
                near = place if place.is_Rational else rational(located(place).mid())
            is_whole = x in sampler.region.integers
            centre, step = (sy.floor(near), 1) if is_whole else (near, (abs(near) or 1) / _LARGE**2)
            if (x, centre) not in seen:
                seen.append((x, centre))
                yield from ({**start, x: centre + side * step} for side in (0, 1, -1))


def _corners(sampler: Sampler) -> Iterator[Point]:
    """A property has no slack to follow, so try each name at an end, or just inside an open one."""
    seen = []
    for sides in islice(product((0, -1), repeat=len(sampler.symbols)), _MOST_SIMPLE):
        corner: dict[sy.Symbol, sy.Expr] = {}
        for x, side in zip(sampler.symbols, sides, strict=True):
            spans = sampler.spans(x, corner) or []
            ordered = sorted(spans, key=lambda ends: [*map(_place, ends)])
            lo, hi = span = ordered[side] if spans else (-sy.oo, sy.oo)
            if lo != hi and x not in sampler.region.integers:
                lo, hi = inward(lo, hi)
                span = lo + (step := min(hi - lo, 1) / _LARGE), hi - step
            if span[side].is_finite:
                corner[x] = span[side]
        if corner not in seen and (point := sampler.complete(corner, simple=True)):
            seen.append(corner)
            yield point


def _place(end: sy.Expr) -> float:
    return float(end if end.is_infinite else located(end))


def _layers(sampler: Sampler) -> Iterator[Point]:
    """What is not uniform often fails where x is a small multiple of 1/n, as Gibbs found."""
    for start in sampler.found[:1]:
        for multiple, (n, x) in product((1, 3), permutations(start, 2)):
            yield {**start, n: _LARGE, x: multiple / _LARGE}


def _along_edges(sampler: Sampler) -> Iterator[Point]:
    """Where one name bounds another, it grows along that edge, which no single line reaches."""
    pairs = [*permutations(sorted(sampler.task.symbols, key=str), 2)]
    for far, start, (x, y) in product(_FAR_OUT, sampler.found[:1], pairs):
        moved = {**start, y: far}
        before, after = (sampler.spans(x, point) or [] for point in (start, moved))
        fixed = {end for span in before for end in span}
        for span, side in product(after, (0, 1)):
            if span[side].is_finite and span[side] not in fixed:
                places = _just_inside(*inward(*span), side, x in sampler.region.integers)
                yield from filter(sampler.admits, ({**moved, x: place} for place in places))


def _just_inside(lo: sy.Expr, hi: sy.Expr, side: int, is_integer: bool) -> list[sy.Expr]:
    """Of the lower end (side 0) or the upper: by a unit, and for a real name by far less."""
    if is_integer:
        return [integers_between(lo, hi)[side]]
    end = hi if side else lo
    return [end + (-step if side else step) for step in (1, min(abs(end), hi - lo, 1) / _LARGE**2)]


def _beside_jumps(sampler: Sampler) -> Iterator[Point]:
    """A sawtooth, such as an interval's coverage, is lowest just to one side of a jump."""
    for start, jump in product(sampler.found[:1], _jumps(sampler.task.condition)):
        names = jump.free_symbols if jump.free_symbols <= start.keys() else set()
        for x in sorted(names - sampler.region.integers, key=str):
            places = []
            with suppress(*SYMPY_FAILURES), working_precision(LADDER[0]):
                places = [rational(located(p)) for p in zeros_along(jump, x, start, _FINE_LINE)]
            for place, side in product(places, (-1, 1)):
                ends = (place + side * n * (abs(place) or 1) / sy.Integer(2**32) for n in (1, 2))
                yield {**start, x: simplest_between(*sorted(ends))}


def _jumps(formula: sy.Basic) -> list[sy.Expr]:
    """What is 0 at a jump: at a floor's first steps, and in a sum's first terms."""
    found = [jump for part in formula.args if not _is_need(formula, part) for jump in _jumps(part)]
    if isinstance(formula, sy.floor):
        found += [formula.args[0] - n for n in range(-_FIRST_STEPS // 4, _FIRST_STEPS)]
    if isinstance(formula, sy.sign):
        found.append(formula.args[0])
    if isinstance(formula, Cases):
        found += [relation.gap for relation in formula.args[0].relations()]
    if isinstance(formula, Sum):
        j, lo = formula.args[1], formula.args[3]
        own = [jump for jump in found if jump.has(j)][:_MOST_SUSPECTS]
        found += [substitute(jump, {j: lo + n}) for n in range(_FIRST_STEPS) for jump in own]
    return list(dict.fromkeys(jump for jump in found if not jump.has(Term)))


def _is_need(formula: sy.Basic, part: sy.Basic) -> bool:
    return isinstance(formula, Term) and isinstance(part, Condition)


def _at_zeros(relation: Relation, sampler: Sampler) -> Iterator[Point]:
    """A strict relation may fail only on the thin set where its sides meet."""
    for point, x in product(sampler.found[:_MOST_TIES], sampler.symbols):
        with suppress(*SYMPY_FAILURES):
            by_size = sorted(
                zeros_along(relation.gap, x, point), key=lambda at: abs(located(at)).mid()
            )
            yield from ({**point, x: place} for place in by_size)
        if point.keys() <= {x}:
            return


def _beside_ties(relation: Relation, sampler: Sampler) -> Iterator[Point]:
    """A constant that is slightly too sharp fails only next to a point of equality."""
    names = sampler.symbols
    values = SIMPLE[: int(_MOST_SIMPLE ** (1 / max(len(names), 3)))]
    grid = (dict(zip(names, row, strict=True)) for row in product(values, repeat=len(names)))
    ties = (point for point in grid if _may_vanish(relation.gap, point) and sampler.admits(point))
    # Where the sides are equal along a line, its simplest points are often degenerate.
    for tie in list(ties)[: -_MOST_TIES - 1 : -1]:
        yield tie
        yield from ({**tie, x: tie[x] + offset} for x in names for offset in _OFFSETS)


def _may_vanish(gap: sy.Expr, point: Point) -> bool:
    with working_precision(LADDER[0]):
        ball = ball_at(gap, {x: ball_at(value, {}) for x, value in point.items()})
        return bool(ball.is_finite() and ball.contains(0))
