"""A witness that a reader can check by hand: simple values, and both sides to enough digits."""

import math
from collections.abc import Callable, Iterator, Sequence

import sympy as sy

from ....theory import limits
from ....theory.errors import PrecisionError
from ....theory.formulas.conditions import Relation
from ....theory.formulas.evidence import Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Eventually, Opaque, Term
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, Point, ball_at, ball_text, rational
from ..evaluation.truth import TERM_BITS, sides_at
from ..evaluation.values import value_of
from ..finding import Witness
from .sampling import SIMPLE

_STEPS = 2 * MILLION
_COSTLY_TRIES = 3
_ORDINARY_DECADES = 3
_DIGITS = 12
_MOST_DIGITS = 60
_SHORT = 24


def simplified(point: Point, fails: Callable[[Point], bool], costly: bool) -> Point:
    """Swap one value at a time for a simpler one at which the claim still fails."""
    for is_second_round in (False,) if costly else (False, True):
        with at_most(_STEPS, traced=False):
            point = next(filter(fails, _scaled_down(point) if is_second_round else ()), point)
        for x in sorted(point, key=str):
            candidates = _simpler(point[x], costly)
            with at_most(_STEPS * (5 if costly else 1), traced=False):
                point = next((p for v in candidates if fails(p := {**point, x: v})), point)
    return point


def _scaled_down(point: Point) -> Iterator[Point]:
    """Large values that are tied to one another can shrink only together."""
    large = {x: v for x, v in point.items() if v.is_Rational and abs(v) > 10**_ORDINARY_DECADES}
    if len(large) > 1:
        decade = int(math.log10(min(abs(int(value)) for value in large.values())))
        for scale in (10**decade, 10 ** (decade - 2)):
            yield {**point, **{x: value / scale for x, value in large.items()}}


def _simpler(value: sy.Expr, costly: bool) -> Iterator[sy.Expr]:
    """Simple values; then powers of ten that are less extreme; then the value with fewer digits."""
    simple = SIMPLE[: SIMPLE.index(value)] if value in SIMPLE else SIMPLE
    yield from simple[: _COSTLY_TRIES if costly else None]
    if value in SIMPLE or value.has(Term):
        return
    with working_precision(LADDER[0]):
        ball = ball_at(value, {})
        decade = abs(ball).log_base(10).mid()
        if not abs(decade) < limits.NUMBER_DIGITS:
            return
        near, exponent = value if value.is_Rational else rational(ball), math.floor(float(decade))
    ten = sy.Integer(10)
    milder = [sy.sign(near) * ten ** int(exponent * share) for share in (1 / 4, 1 / 2, 3 / 4)]
    units = (ten ** (exponent - places) for places in (0, 1, 2, 3, 4, 5, 7, 10, 14, 20))
    rounded = (unit * (sy.floor(near / unit) + up) for unit in units for up in (0, 1))
    shorter = [v for v in dict.fromkeys(rounded) if _length(v) < _length(value)]
    others = [*milder, *shorter] if abs(exponent) > _ORDINARY_DECADES else shorter
    yield from others[: 2 * _COSTLY_TRIES if costly else None]


def _length(value: sy.Expr) -> int:
    return len(formula_text(value)) if value.is_Rational else _SHORT


def named(point: Point) -> dict[str, sy.Expr]:
    return {x.name: point[x] for x in sorted(point, key=str)}


def describe(relation: Relation | None, point: Point) -> tuple[Witness, str]:
    """The witness, and what else a reader should know about it."""
    names = named(point)
    if relation is None:
        return Witness(names), ""
    if isinstance(relation.left, Opaque) and relation.left.routine.is_property:
        is_true = value_of(substitute(relation.left, point), TERM_BITS[1]).ball > 0
        return Witness(names, left=f"{relation.left.routine.name} is {str(is_true).lower()}"), ""
    if isinstance(relation.left, Eventually):
        bound = {x.name for x in relation.left.bound_symbols}
        return Witness(
            {name: value for name, value in names.items() if name not in bound},
            left=value_of(substitute(relation.left, point), TERM_BITS[0]).note,
        ), ""
    try:
        sides = sides_at(relation, point, TERM_BITS[1])
    except PrecisionError:
        sides = sides_at(relation, point, TERM_BITS[0])
    notes = [side.note for side in sides]
    digits = _DIGITS
    if not any(side.is_infinite for side in sides):
        with working_precision(LADDER[2]):
            left, right = (side.ball for side in sides)
            shared = 0 if left.overlaps(right) else left.union(right).rel_accuracy_bits() * 3 // 10
            if shared >= _DIGITS - 4:
                digits, gap = min(shared + 5, _MOST_DIGITS), ball_text(abs(left - right), 3)
                notes.append(f"the sides are close, but differ by {gap}")
    if {"e", "E"} & names.keys():
        notes.append("e is an ordinary name here; Euler's number is exp(1)")
    left_text, right_text = (_text(side, digits) for side in sides)
    if words := _about_infinity(relation, sides):
        left_text, right_text = words, ""
    elif left_text == right_text and 0 in relation.signs:
        notes.append("the sides differ by less than these digits show")
    return Witness(names, str(relation), left_text, right_text), "; ".join(filter(None, notes))


def _about_infinity(relation: Relation, sides: Sequence[Number]) -> str:
    """In words, where a side was typed as infinity or both are infinite: two values say nothing."""
    typed = {"left": relation.left, "right": relation.right}
    computed = {
        name: side
        for name, side in zip(typed, sides, strict=True)
        if typed[name] not in (sy.oo, -sy.oo)
    }
    if len(computed) == len(typed) and not all(side.is_infinite for side in sides):
        return ""
    facts = (
        f"the {name} side {'diverges to' if side.is_infinite else 'has the finite value'} "
        + _text(side, _DIGITS)
        for name, side in computed.items()
    )
    return ", and ".join(facts) or "both sides are infinite"


def _text(number: Number, digits: int) -> str:
    if number.is_infinite or (number.is_exact and _length(number.value) < _SHORT):
        return formula_text(number.value)
    with working_precision(LADDER[1]):
        return ball_text(number.ball, digits)
