"""A limit from values at which log y doubles, where y is the distance out or 1/distance.

A power of y then dies out at once, and a power of log y is geometric. This is only an estimate.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y, approach
from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import Cases
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import record_of, stated, substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Limit, Opaque, Routine, Term
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, Evaluate, Point, ball_at, rational
from .races import Read, has_slow_argument, inner_parts, plain_text

_RUNGS = 8
_OFF_LADDER = (211, 371, 557, 863)
_UNSEEN = 1e-18
_LEAST_DIGITS = 4
_SIMPLE_DENOMINATOR = 12


def extrapolated(term: Limit, side: int, bits: int, evaluate: Evaluate) -> Number:
    f, x, _, place, _ = term.args
    parts, path = list(_parts(f)), approach(place, side)
    _refuse_waves(parts, x, path)
    routines = [part.routine for part in parts if isinstance(part, Opaque)]
    farthest = min((routine.reach for routine in routines), default=Routine.reach) * 10 // 3
    read = partial(_accurate, bits=bits, evaluate=evaluate)
    values, points, reached = _on_the_ladder(term, path, farthest, read)
    # A number c can set a scale at y = c. In an exponent, or beside a logarithm, it is log y = c.
    numbers = (part for part in parts if part.is_number and not part.is_infinite)
    scale = max(map(_scale, numbers), default=1)
    too_extreme = PrecisionError("the function's numbers are too extreme to extrapolate its limit")
    if scale.bit_length() > (reached if routines else reached // 10):
        raise too_extreme
    # The rungs are all near powers of 2, so what is periodic in log y would look still on them.
    off_ladder = (substitute(path, {Y: sy.floor(points[-1][Y] * n / 1009)}) for n in _OFF_LADDER)
    _require_one_way([values[-2], *(read(f, {x: at}) for at in off_ladder), values[-1]])
    is_moving = has_slow_argument(f, x, path, points[-3:], read)
    if (value := _settled(values)) is not None:
        if is_moving:
            raise PrecisionError("the limit's values stand still while a part is slowly changing")
        if values[-1].rad() * scale > abs(values[-1]).max(arb(1)):  # The error could hide a drift.
            raise too_extreme
    elif scale > 10 * reached:
        raise too_extreme
    else:
        value = _by_rate(values)
        size = abs(values[-1])
        if isinstance(value, arb) and value.rad() * 10**_LEAST_DIGITS > size.max(abs(value.mid())):
            raise PrecisionError("the limit's values settle too slowly to extrapolate four digits")
    note = f"extrapolated from {x.name} = {_shown(place, side, reached)}, which proves nothing"
    return Number(value, Evidence.ESTIMATED, _LEAST_DIGITS, note)


def _on_the_ladder(
    term: Limit, path: sy.Expr, farthest: int, read: Read
) -> tuple[list[arb], list[Point], int]:
    """The last run of values that could be read, their points, and log2 of the last y."""
    f, x, _, _, whole = term.args
    values: list[arb] = []
    points: list[Point] = []
    reached = 0
    for rung in range(_RUNGS):
        length = max(1, round(farthest / 2 ** (_RUNGS - 1))) << rung
        if length > farthest * 11 // 10:
            break
        # The odd factor keeps y off the period of a wave.
        y = sy.Integer(2) ** length * (1 if whole else sy.Rational(1021, 1009)) + whole * rung
        point = {x: substitute(path, {Y: y}), Y: y}
        try:
            values.append(read(f, point))
            points.append(point)
            reached = length
        except (InputError, PrecisionError, UndefinedError) as error:
            if len(values) > 3:
                break
            if isinstance(error, UndefinedError) and rung > 3:  # It is no accident of the start.
                raise
            values.clear()
    if len(values) < 4:
        raise PrecisionError("the function could not be evaluated close enough to the limit")
    return values, points, reached


def _shown(place: sy.Expr, side: int, length: int) -> str:
    exponent = length * 3 // 10
    if place.is_infinite:
        return f"{'-' if side > 0 else ''}1e{exponent}"
    return f"{formula_text(place)} {'+' if side > 0 else '-'} 1e-{exponent}"


def _parts(f: sy.Basic) -> Iterator[sy.Basic]:
    yield f
    for part in inner_parts(f):
        yield from _parts(part)


def _refuse_waves(parts: list[sy.Basic], x: sy.Symbol, path: sy.Expr) -> None:
    for part in parts:
        if not (isinstance(part, sy.Function) and part.free_symbols == {x}):
            continue
        record, phase, ends = record_of(part), part.args[-1], [sy.oo, -sy.oo]
        if record.gamma_poles:
            does, phase, ends = "keeps meeting poles", stated(record.gamma_poles, part), ends[1:]
        elif isinstance(part, sy.sin | sy.cos | sy.floor) or record.poles:
            does = "keeps jumping" if isinstance(part, sy.floor) else "oscillates"
        else:
            continue
        with suppress(NoGermError), at_most(MILLION):
            if Asymptotics().limit(substitute(phase, {x: path})) in ends:
                raise PrecisionError(
                    f"{plain_text(part)} {does}, so the limit cannot be extrapolated"
                )


def _require_one_way(values: list[arb]) -> None:
    """A function that still turns, by more than its errors, has shown no trend."""
    steps = [b - a for a, b in pairwise(values)]
    noise = abs(values[-1]).max(arb(1)) * _UNSEEN
    if any(step > noise for step in steps) and any(step < -noise for step in steps):
        raise PrecisionError("the function goes on wavering, so it may have no limit")


def _scale(constant: sy.Expr) -> int:
    """How large it is, or how close to a simple fraction that it is not.

    >>> _scale(sy.Rational("-1.0001")), _scale(sy.Rational(2, 3)), _scale(sy.Integer(500))
    (10000, 0, 500)
    """
    number = constant if constant.is_Rational else rational(ball_at(constant, {}))
    miss = abs(number - number.limit_denominator(_SIMPLE_DENOMINATOR))
    return int(max(abs(number), 1 / miss if miss else 0))


def _accurate(f: sy.Expr, point: Point, bits: int, evaluate: Evaluate) -> arb:
    is_closed = not f.has(Term, Cases)
    for precision in LADDER[1:3] if is_closed else (bits, 3 * bits):
        with working_precision(precision):
            if is_closed:
                ball = ball_at(f, {x: ball_at(at, {}) for x, at in point.items()})
            else:
                ball = evaluate(substitute(f, point), precision).ball
        if ball.rel_accuracy_bits() > 24 or ball.rad() < 2.0**-bits:
            return ball
    raise PrecisionError("too few digits")


def _settled(values: list[arb]) -> arb | None:
    """The last value, if the steps to it collapse or are lost in the errors."""
    first, second, last = (b - a for a, b in pairwise(values[-4:]))
    if abs(last) > abs(second) / 1000 or abs(second) > abs(first):
        return None
    return values[-1] + arb(0, (2 * abs(last)).upper())


def _by_rate(values: list[arb]) -> arb | sy.Expr:
    """The ratio of successive steps must itself settle: a drift in it is a slower rate to come."""
    steps = [b - a for a, b in pairwise(values)]
    ratios = [b / a for a, b in pairwise(steps[-4:])]
    if len(ratios) == 3 and all(ratio > 0 for ratio in ratios):
        ratio, (before, drift) = ratios[-1], (b - a for a, b in pairwise(ratios))
        is_steady = not abs(drift) > abs(before) * 0.75 + ratio * 2**-40
        # x^(-1/1000) falls by ever larger steps too, but towards 0.
        is_leaving = steps[-1] / values[-1] > 1 / 50
        is_undiminished = not ratio + (2 * drift).max(0.75 * drift) < 1 - 2**-30  # In the end.
        if is_leaving and is_undiminished and (is_steady or drift > 0):
            return sy.oo if steps[-1] > 0 else -sy.oo
        if ratio < ratios[1] ** 1.3 < ratios[0] ** 1.69 < 1:  # A small power: each ratio squares.
            return values[-1] + arb(0, (2 * abs(steps[-1]) * ratio / (1 - ratio)).upper())
        if is_steady and ratio < 0.9:
            return min(_estimates(values), key=arb.rad)
    raise PrecisionError("the limit's values follow no rate that can be extrapolated")


def _estimates(values: list[arb]) -> Iterator[arb]:
    """Aitken's, and those for series in 1/log y and in its root, where two before confirm them."""
    triples = zip(values, values[1:], values[2:], strict=False)
    *_, old, new = (c - (c - b) ** 2 / (c - 2 * b + a) for a, b, c in triples)
    yield new + arb(0, (8 * abs(new - old) + abs(new - values[-1]) / 10**4).upper())
    for gain in (arb(2), arb(2).sqrt()):
        column = values
        for order in range(1, len(values) - 2):
            column = [b + (b - a) / (gain**order - 1) for a, b in pairwise(column)]
            first, second, last = column[-3:]
            if abs(last - second) < abs(second - first) / 3:
                yield last + arb(0, (8 * abs(last - second)).upper())
