"""Limits: exact from leading terms where that works, and else extrapolated."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import arb

from ...theory.asymptotics.germs import Asymptotics, NoGermError, approach
from ...theory.claims.cases import Cases
from ...theory.claims.conditions import conjuncts
from ...theory.claims.domains import at_integers
from ...theory.claims.terms import Limit, Opaque, Reading, Routine, Term
from ...theory.errors import PrecisionError, UndefinedError
from ...theory.evidence import Evidence
from ...theory.formulas.functions import substitute
from ...theory.formulas.printing import formula_text
from ...theory.precision import working_precision
from ...theory.work import MILLION, at_most
from .balls import LADDER, Evaluate, Number, ball_at, ball_text, constant_sign

_STEPS = 5 * MILLION
_RUNGS = 8
_LEAST_DIGITS = 1.5
_FROM_EACH_SIDE = ("from the left", "from the right")


class NoLimitError(UndefinedError):
    """The two sides have different limits, which refutes any claim about the limit."""


def sides_of(term: Limit, rules: Asymptotics, strict: bool = True) -> list[int]:
    """1 and -1 for above and below, if the range reaches the place from there."""
    _, x, inside, place, whole = term.args
    if whole and not place.is_infinite:
        raise UndefinedError(f"the integer {x.name} can tend only to oo or -oo")

    def reaches(side: int) -> bool:
        needs = [need for need in conjuncts(inside) if not need.has(Term)]
        needs = [at_integers(need, [x] * whole) for need in needs]
        try:
            return all(rules.eventually(substitute(n, {x: approach(place, side)})) for n in needs)
        except NoGermError:
            if strict:
                raise
            return True

    if sides := list(filter(reaches, [-int(sy.sign(place))] if place.is_infinite else [-1, 1])):
        return sides
    raise UndefinedError(f"{x.name} cannot tend to {formula_text(place)} within its range")


def exact_limit(term: Limit, rules: Asymptotics) -> sy.Expr:
    f, x, inside, place, whole = term.args
    if place.has(Term) or inside.has(Term):
        raise NoGermError
    forms = _by_parity(f, x) if whole else [f]
    sides = sides_of(term, rules)
    values = [rules.limit(substitute(g, {x: approach(place, s)})) for s in sides for g in forms]
    if values[0] != values[-1] and rules.sign(values[0] - values[-1]):
        ways = ("for even values", "for odd ones") if whole else _FROM_EACH_SIDE
        raise NoLimitError(_differing(formula_text(values[0]), formula_text(values[-1]), ways))
    return values[0]


def _by_parity(f: sy.Expr, n: sy.Symbol) -> list[sy.Expr]:
    """f for even n and for odd n, if it has a sign that alternates."""
    if not f.has(sy.sin, sy.cos, sy.floor) and not any(p.base.is_negative for p in f.atoms(sy.Pow)):
        return [f]
    k = sy.Dummy(integer=True)
    return [substitute(substitute(f, {n: 2 * k + odd}), {k: (n - odd) / 2}) for odd in (0, 1)]


def _differing(left: str, right: str, ways: tuple[str, str] = _FROM_EACH_SIDE) -> str:
    return f"no limit ({left} {ways[0]}, {right} {ways[1]})"


def limit_value(term: Limit, bits: int, evaluate: Evaluate) -> Number:
    """The limit, with numbers for all parameters."""
    try:
        with at_most(_STEPS):
            return Number(exact_limit(term, Asymptotics(constant_sign)), Evidence.EXACT)
    except NoGermError:
        if term.args[3].has(Term):
            raise PrecisionError("a limit's point must be in closed form") from None
    sides = sides_of(term, Asymptotics(constant_sign), strict=False)
    left, *others = (_one_sided(term, side, bits, evaluate) for side in sides)
    for right in others:
        if left.is_infinite or right.is_infinite:
            if not (left.is_infinite and right.is_infinite and left.value == right.value):
                raise PrecisionError("the limits from the two sides appear to differ")
        elif left.ball.overlaps(right.ball):
            return left._replace(value=left.ball.union(right.ball))
        else:
            raise PrecisionError(_differing(ball_text(left.ball), ball_text(right.ball)))
    return left


def from_reading(reading: Reading, least_digits: float) -> Number:
    value, error = reading.value, reading.error
    if abs(value) == float("inf"):
        return Number(sy.oo if value > 0 else -sy.oo, reading.evidence, least_digits, reading.note)
    ball = arb(value) + arb(0, arb(error).abs_upper())
    return Number(ball, reading.evidence, least_digits, reading.note)


def _one_sided(term: Limit, side: int, bits: int, evaluate: Evaluate) -> Number:
    f, x, _, place, whole = term.args
    routines = [opaque.routine for opaque in sorted(f.atoms(Opaque), key=str)]
    for routine in routines:
        if (reading := routine.limit_of(f, x, place, side)) is not None:
            return from_reading(reading, routine.least_digits)
    farthest = min((routine.reach for routine in routines), default=Routine.reach) * 10 // 3
    for wave in f.atoms(sy.sin, sy.cos, sy.tan, sy.floor):
        with suppress(NoGermError):
            phase = substitute(wave.args[0], {x: approach(place, side)})
            if Asymptotics(constant_sign).limit(phase).is_infinite:
                raise PrecisionError("the function oscillates, and may have no limit")
    # The rate shows only well past the scales that f's own numbers set.
    scale = max((abs(c.p.bit_length() - c.q.bit_length()) for c in f.atoms(sy.Rational)), default=0)
    if scale > (farthest if routines else farthest // 10):
        raise PrecisionError("the function's numbers are too extreme to extrapolate its limit")
    values = []
    for rung in range(_RUNGS):
        # log y doubles at each rung. The odd factor keeps y off the period of a wave.
        y = sy.Integer(2) ** (max(1, round(farthest / 2 ** (_RUNGS - 1))) << rung)
        y = y + rung if whole else y * sy.Rational(1021, 1009)
        if y > 2 ** (farthest * 11 // 10):
            break
        at = -side * y if place.is_infinite else place + side / y
        try:
            values.append(_accurate(f, x, at, bits, evaluate))
        except (PrecisionError, UndefinedError):
            if len(values) > 3:
                break
            values.clear()
    return _extrapolated(values)


def _accurate(f: sy.Expr, x: sy.Symbol, at: sy.Expr, bits: int, evaluate: Evaluate) -> arb:
    is_closed = not f.has(Term, Cases)
    for precision in LADDER[1:3] if is_closed else (bits, 3 * bits):
        with working_precision(precision):
            if is_closed:
                ball = ball_at(f, {x: ball_at(at, {})})
            else:
                ball = evaluate(substitute(f, {x: at}), precision).ball
        if ball.rel_accuracy_bits() > 24 or ball.rad() < 2.0**-bits:
            return ball
    raise PrecisionError("too few digits")


def _extrapolated(values: list[arb]) -> Number:
    """From values at which log y doubles. A power of y dies out, and one of log y is geometric."""
    if len(values) < 4:
        raise PrecisionError("the function could not be evaluated close enough to the limit")
    *_, first, second, last = steps = [b - a for a, b in pairwise(values)]
    if not abs(last) > abs(second) / 1000 and not abs(second) > abs(first):
        return Number(
            values[-1] + arb(0, (2 * abs(last)).upper()), Evidence.ESTIMATED, _LEAST_DIGITS
        )
    earlier, ratio = second / first, last / second
    # x^(-1/10^6) falls by ever larger steps too, but they are small beside it, and lead towards 0.
    is_leaving = last / values[-1] > 1 / 50
    if is_leaving and earlier > 0.98 and ratio > 0.98 and (ratio > 4 or ratio > 0.98 * earlier):
        return Number(sy.oo if last > 0 else -sy.oo)
    if not (0 < earlier < 0.9 and 0 < ratio < 0.9):
        raise PrecisionError("the limit's values follow no rate that can be extrapolated")
    # Aitken's estimates from the last two triples.
    old = values[-2] + steps[-2] * earlier / (1 - earlier)
    new = values[-1] + last * ratio / (1 - ratio)
    error = 4 * abs(new - old) + abs(new - values[-1]) / 20
    balls = [new + arb(0, error.upper()), *_richardson(values)]
    return Number(min(balls, key=arb.rad), Evidence.ESTIMATED, _LEAST_DIGITS)


def _richardson(values: list[arb]) -> Iterator[arb]:
    """Estimates for a series in 1/log y, each as far out as the two that confirm it."""
    for order in range(1, len(values) - 2):
        values = [b + (b - a) / (2**order - 1) for a, b in pairwise(values)]
        first, second, last = values[-3:]
        if abs(last - second) < abs(second - first) / 3:
            yield last + arb(0, (8 * abs(last - second)).upper())
