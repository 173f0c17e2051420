"""An estimate of the supremum of a function that is known only by its values.

1. It is read at places spread towards both ends of each piece, and at its routines' landmarks.
2. At an end towards which it is not seen to fall, its limit is needed.
3. Beside each of the highest readings, the root of its slope is found.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import mpmath
import sympy as sy
from flint import arb, ctx, fmpq

from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, Relation
from ....theory.formulas.evidence import Evidence, Number, resting_on, to_mpf
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Limit, Opaque
from ...arithmetic.closed_forms import Evaluate, ball_at, rational, sizes_in
from ...arithmetic.roots import root_between
from ..prove.analysis.extrema import has_a_moving_body
from .orders import T
from .quadrature import Half, Stretch

# In the logarithm of the distance from an end.
_OFFSETS = [*(fmpq(n, 4) for n in range(16)), *map(fmpq, (4, 5, 6, 7, 9, 12, 16, 24))]
_MOST_PEAKS = 3
_MOST_NUMBERS = 4

Read = Callable[[mpmath.mpf], Number]


def scanned_supremum(
    f: sy.Expr, x: sy.Symbol, stretches: Sequence[Stretch], bits: int, evaluate: Evaluate
) -> Number:
    @cache
    def read(place: mpmath.mpf) -> Number:
        number = evaluate(substitute(f, {x: rational(arb(place))}), bits)
        if number.is_infinite or not number.ball.is_finite():
            raise PrecisionError(f"{f} has no finite value at {x.name} = {float(place):.6g}")
        return number

    halves = [stretch.half for stretch in stretches]
    ends = [ball_at(h.end, {}) if h.end.is_finite else arb(float(h.end)) for h in halves]
    spread = [ball_at(s.x, {T: (-s.u(u)).exp()}) for s in stretches for u in _OFFSETS]
    marks = (mark for mark in map(arb, _landmarks(f, x)) if min(ends) < mark < max(ends))
    places = _apart([*spread, *marks, *(end for end in ends if min(ends) < end < max(ends))])
    heights = [read(place).ball for place in places]
    found = [read(place) for place in places]
    for last, before, end in ((0, 1, min(ends)), (-1, -2, max(ends))):
        half = next(h for h, own in zip(halves, ends, strict=True) if own is end)
        is_highest = heights[last].mid() >= max(height.mid() for height in heights)
        if is_highest or not heights[last] < heights[before]:
            change = abs(heights[last] - heights[before]).upper()
            found.append(_at_end(f, x, half, heights[last] + arb(0, change), bits, evaluate))
    if infinite := [number for number in found if number.is_infinite and number.value > 0]:
        return infinite[0]._replace(evidence=Evidence.ESTIMATED)
    inner = range(1, len(places) - 1)
    peaks = [i for i in inner if heights[i - 1] < heights[i] and not heights[i + 1] > heights[i]]
    for i in sorted(peaks, key=lambda i: heights[i].mid())[-_MOST_PEAKS:]:
        found.append(_peak(read, *places[i - 1 : i + 2]))
    finite = [number for number in found if not number.is_infinite]
    top = max(finite, key=lambda number: number.ball.upper())
    ball = top.ball.union(max(number.ball.lower() for number in finite))
    return resting_on([top, Number(ball, Evidence.ESTIMATED)], ball)


def _apart(places: Sequence[arb]) -> list[mpmath.mpf]:
    """In order, without those that differ only by rounding."""
    kept: list[mpmath.mpf] = []
    for place in sorted(map(to_mpf, places)):
        if not kept or place - kept[-1] > mpmath.ldexp(abs(place), 16 - ctx.prec):
            kept.append(place)
    return kept


def _landmarks(f: sy.Expr, x: sy.Symbol) -> Iterator[float | fmpq]:
    for term in sy.ordered(f.atoms(Opaque)):
        if x in term.args[1:] and term.free_symbols == {x}:
            with suppress(InputError, PrecisionError, TypeError):
                yield from term.routine.landmarks(term.args[1:])
    sizes = sizes_in(f)
    for size in {*sizes[:_MOST_NUMBERS], *sizes[-_MOST_NUMBERS:]}:
        scales = (fmpq(size.p, size.q), fmpq(size.q, size.p))
        yield from (factor * scale for scale in scales for factor in (-4, -1, 1, 4))


def _at_end(
    f: sy.Expr, x: sy.Symbol, half: Half, expected: arb, bits: int, evaluate: Evaluate
) -> Number:
    """The value there, which is the limit unless f jumps; or else the limit."""
    end = half.end
    with suppress(InputError, PrecisionError, UndefinedError):
        if end.is_finite:
            value = evaluate(substitute(f, {x: end}), bits)
            is_limit = not has_a_moving_body(f, x) or value.ball.overlaps(expected)
            if is_limit and value.ball.is_finite():
                return value
    near = AllOf() if end.is_infinite else Relation(">", half.side * (x - end))
    try:
        return evaluate(Limit.over(f, x, near, end, sy.S.Zero), bits)
    except (PrecisionError, UndefinedError):
        reason = (
            f"is still rising towards {x.name} = {formula_text(end)}, where its limit is unknown"
        )
        raise PrecisionError(f"{formula_text(f)} {reason}") from None


def _peak(read: Read, left: mpmath.mpf, middle: mpmath.mpf, right: mpmath.mpf) -> Number:
    """Within h of a smooth peak, the error is about h^2. The fall beside it measures that."""
    bits = max(16, min(read(middle).ball.rel_accuracy_bits(), ctx.prec - 30))
    step = mpmath.ldexp(min(middle - left, right - middle), -bits // 2)

    def rise(place: mpmath.mpf) -> mpmath.mpf:
        return read(place + step).centre - read(place - step).centre

    other = right if rise(middle) > 0 else left
    if rise(middle) * rise(other) > 0:
        raise PrecisionError("a function's peak could not be located")
    place = root_between(rise, middle, other, step)
    near = [read(place + shift * step) for shift in (-2, 0, 2)]
    top = near[1].ball
    error = max(abs(number.ball - top).upper() for number in near)
    return resting_on(near, top + arb(0, error))
