"""Long runs of evenly spaced points, for what fails only at scattered places."""

from collections.abc import Iterator
from itertools import islice, permutations

import sympy as sy
from flint import arb

from ....theory.formulas.conditions import Relation
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point, ball_at, rational, sign_of
from ...enclosures.zeros import located
from .sampling import Sampler

_LONG_RUN, _SHORT_RUN = 100_000, 2_000
_PLACES_A_UNIT = 8  # Of a real name.
_ROUND = sorted({base**n for base in (2, 3, 10) for n in range(31)})
_MOST_SUSPECTS = 3
_MOST_LINES = 4


def sweeps(relation: Relation, sampler: Sampler) -> Iterator[Point]:
    for start in sampler.found[:1]:
        yield from _along_one_name(relation, sampler, start)
        yield from _beside_lines(relation, sampler, start)


def _along_one_name(relation: Relation, sampler: Sampler, start: Point) -> Iterator[Point]:
    """Waves reach their crests together, and a floor meets its step, only now and then."""
    is_wave = relation.has(sy.sin, sy.cos, sy.tan) and relation.op != "=="
    if not (is_wave or relation.has(sy.floor)):
        return
    is_long, integers = is_wave and len(sampler.symbols) == 1, sampler.region.integers
    for x in sorted(relation.free_symbols, key=str):
        if not (is_long or x in integers):
            continue
        scale = 1 if x in integers else _PLACES_A_UNIT
        tried = _run(sampler, x, _LONG_RUN if is_long else _SHORT_RUN, scale)
        with working_precision(LADDER[0]):
            others = {name: located(value) for name, value in start.items()}
            gaps = {k: ball_at(relation.gap, {**others, x: arb(k) / scale}) for k in tried}
            failing = [k for k, gap in gaps.items() if _fails(relation, gap)]
            # At a step, no ball tells which side the floor is on.
            at_steps = [k for k, gap in gaps.items() if sign_of(gap) is None and gap.rad() > 1e-9]
        places = (*failing[:_MOST_SUSPECTS], *(at_steps if x in integers else ()))
        yield from ({**start, x: sy.Rational(k, scale)} for k in places)


def _beside_lines(relation: Relation, sampler: Sampler, start: Point) -> Iterator[Point]:
    """A sum such as n sqrt(2) - m is small only where m is next to its zero."""
    lines = _lines(relation, sampler) if relation.op != "==" else iter(())
    for n, m, zero in islice(lines, _MOST_LINES):
        span, failing = sampler.region.box([m])[m], []
        with working_precision(LADDER[0]):
            others = {name: located(value) for name, value in start.items()}
            for k in _run(sampler, n, _SHORT_RUN):
                at = {**others, n: arb(k)}
                j = (ball_at(zero, at) + 0.5).mid().floor()
                is_inside = j.is_finite() and j.is_exact() and span.lo <= j <= span.hi
                if is_inside and _fails(relation, ball_at(relation.gap, {**at, m: j})):
                    failing.append((k, j))
        for k, j in failing[:_MOST_SUSPECTS]:
            yield {**start, n: sy.Integer(k), m: rational(j)}


def _lines(relation: Relation, sampler: Sampler) -> Iterator[tuple[sy.Symbol, sy.Symbol, sy.Expr]]:
    """Integers n and m, and the m at which an inner sum that is linear in m vanishes."""
    for part in sy.ordered(relation.gap.atoms(sy.Add) - {relation.gap}):
        for n, m in permutations(sorted(part.free_symbols & sampler.region.integers, key=str), 2):
            rest, own = part.as_independent(m, as_Add=True)
            slope, factor = own.as_independent(m, as_Add=False)
            if factor == m:
                yield n, m, -rest / slope


def _run(sampler: Sampler, x: sy.Symbol, count: int, scale: int = 1) -> list[int]:
    """Values of scale*x: consecutive ones, from as near to 0 as may be, and then round ones."""
    lo, hi = (end * scale for end in sampler.region.box([x])[x].ends())
    first = int(sy.ceiling(max(lo, min(hi - count, 0))))
    last = int(sy.floor(min(hi, first + count)))
    return [*range(first, last + 1), *(k for k in _ROUND if lo < k < hi)]


def _fails(relation: Relation, gap: arb) -> bool:
    return sign_of(gap) not in (None, *relation.signs)
