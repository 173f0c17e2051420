"""By how much a condition holds along one name, quickly. These numbers only point to suspects."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import sympy as sy
from flint import arb, fmpq

from ...theory import limits
from ...theory.claims.conditions import AllOf, Condition, Relation
from ...theory.claims.terms import Opaque, Term, terms_in
from ...theory.errors import InputError, PrecisionError, UndefinedError
from ...theory.formulas.functions import substitute
from ...theory.formulas.guard import SYMPY_FAILURES
from ...theory.formulas.reals import INFINITY, NAN
from ...theory.precision import working_precision
from ...theory.work import MILLION, at_most, spend
from .balls import LADDER, Point, ball_at
from .values import value_of

Place: TypeAlias = Any  # A fraction; or a SymPy constant, if it is too far out to be one.

_TERM_BITS = 48
_FINEST_EXPONENT = 10**10
_STEPS_A_PLACE = 150
_STEPS_A_TERM = 60_000
_MOST_STEPS_A_TERM = 5 * MILLION
_NO_VALUE = (InputError, PrecisionError, UndefinedError, *SYMPY_FAILURES)


class Slack(NamedTuple):
    """Both are negative where the condition fails.

    `ratio` is the logarithm of the ratio of the sides. It leads to a peak from far away, where one
    side is too small to move the `gap`.
    """

    gap: arb
    ratio: arb

    @property
    def is_known(self) -> bool:
        return not self.gap.is_nan() and self.gap.rad().is_finite()


UNKNOWN = Slack(NAN, NAN)


def exact(place: Place) -> sy.Expr:
    return sy.Rational(int(place.p), int(place.q)) if isinstance(place, fmpq) else place


def is_quick(condition: Condition, x: sy.Symbol) -> bool:
    """Whether many values of x cost little more than one."""
    return all(_is_on_arrays(term, x) for term in terms_in(condition) if x in term.free_symbols)


def _is_on_arrays(term: Term, x: sy.Symbol) -> bool:
    if not isinstance(term, Opaque) or (index := term.routine.array_argument) is None:
        return False
    others = [*term.args[1:]]
    return not others.pop(index).has(Term) and not sy.Tuple(*others).has(x)


class Gauge:
    """A condition along x, with the other names at `base`."""

    def __init__(self, condition: Condition, x: sy.Symbol, base: Point) -> None:
        self.condition, self.x = condition, x
        self.base = {name: value for name, value in base.items() if name != x}
        self.terms = terms_in(condition)
        self.is_quick = is_quick(condition, x)
        self._balls: dict[int, dict[sy.Expr, arb]] = {}

    def __call__(self, places: Sequence[Place]) -> list[Slack]:
        with working_precision(LADDER[0]):
            columns = [self._term_along(term, places) for term in self.terms]
        rows = zip(places, *columns, strict=True)
        return [self._at(place, dict(zip(self.terms, row, strict=True))) for place, *row in rows]

    def _at(self, place: Place, terms: dict[Term, arb]) -> Slack:
        spend(_STEPS_A_PLACE)
        # A place that is written with many bits needs as many, to be told from its neighbours.
        typed = place.height_bits() if isinstance(place, fmpq) else LADDER[1]
        is_equation = any(relation.op == "==" for relation in self.condition.relations())
        slack = UNKNOWN
        for bits in LADDER[: 1 if self.terms or is_equation else 3]:
            if bits > LADDER[1] and typed < LADDER[1] // 4:
                break
            with working_precision(bits), suppress(*_NO_VALUE):
                ball = arb(place) if isinstance(place, fmpq) else ball_at(place, {})
                slack = _slack(self.condition, {**self._others(bits), self.x: ball, **terms})
                if slack.gap.rel_accuracy_bits() > 30:
                    break
        return slack

    def _others(self, bits: int) -> dict[sy.Expr, arb]:
        if bits not in self._balls:
            self._balls[bits] = {x: value_of(v, bits).ball for x, v in self.base.items()}
        return self._balls[bits]

    def _term_along(self, term: Term, places: Sequence[Place]) -> list[arb]:
        if self.x not in term.free_symbols:
            return [_value(term, self.base)] * len(places)
        if not _is_on_arrays(term, self.x):
            return [_value(term, {**self.base, self.x: exact(place)}) for place in places]
        assert isinstance(term, Opaque)
        argument = term.args[1 + (term.routine.array_argument or 0)]
        balls = ({**self._others(LADDER[0]), self.x: arb(place)} for place in places)
        return _in_doubles(term, self.base, [float(ball_at(argument, at)) for at in balls])


def _value(term: Term, point: Point) -> arb:
    spend(_STEPS_A_TERM)
    with suppress(*_NO_VALUE), at_most(_MOST_STEPS_A_TERM, traced=False):
        closed = substitute(term, point)
        exponents = (power.exp.as_coeff_Add()[0] for power in closed.atoms(sy.Pow))
        if any(
            abs(e) > limits.EXPONENT or e.q > _FINEST_EXPONENT for e in exponents if e.is_Rational
        ):
            return NAN
        number = value_of(closed, _TERM_BITS)
        return _infinity(number.value) if number.is_infinite else number.ball
    return NAN


def _in_doubles(term: Opaque, point: Point, places: list[float]) -> list[arb]:
    spend(_STEPS_A_TERM // 4)
    with suppress(*_NO_VALUE), at_most(_MOST_STEPS_A_TERM, traced=False):
        arguments = [substitute(argument, point) for argument in term.args[1:]]
        return [arb(*pair) for pair in term.routine.in_doubles(arguments, places)]
    return [NAN] * len(places)


def _infinity(value: sy.Expr) -> arb:
    return INFINITY if value == sy.oo else -INFINITY


def _slack(condition: Condition, balls: dict[sy.Expr, arb]) -> Slack:
    if not isinstance(condition, Relation):
        parts = [_slack(part, balls) for part in condition.args]
        known = [part for part in parts if part.is_known]
        pick = min if isinstance(condition, AllOf) else max
        best = pick(known, key=lambda part: part.gap.mid(), default=UNKNOWN)
        is_decisive = best.gap < 0 if pick is min else best.gap > 0
        return best if is_decisive or len(known) == len(parts) else UNKNOWN
    sides = (condition.right, condition.left) if "<" in condition.op else condition.args[1:]
    high, low = (_infinity(s) if s in (sy.oo, -sy.oo) else ball_at(s, balls) for s in sides)
    if any(abs(side) == INFINITY for side in (high, low)):
        sign = 0 if high == low else 1 if high > low else -1 if high < low else None
        gap = NAN if sign is None else arb(1 if sign in condition.signs else -1)
        return Slack(gap, gap)
    gap = ball_at(condition.gap, balls)
    ratio = abs((high / low).log()) * gap.sgn()
    if condition.op in ("==", "!="):
        return (
            Slack(-abs(gap), -abs(ratio)) if condition.op == "==" else Slack(abs(gap), abs(ratio))
        )
    return Slack(gap, ratio)
