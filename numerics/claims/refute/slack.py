"""By how much a condition holds along one name, quickly. These numbers only point to suspects."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import sympy as sy
from flint import arb, fmpq

from ....theory import limits
from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.reals import INFINITY, NAN
from ....theory.formulas.terms import Opaque, Term, terms_in
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most, spend
from ...arithmetic.closed_forms import LADDER, REAL, Point, ball_at, sign_of
from ...arithmetic.program import Program, UnsupportedError
from ..evaluation.values import value_of

Place: TypeAlias = Any  # A fraction; or a SymPy constant, if it is too far out to be one.

_TERM_BITS, _CLOSE_BITS = 48, 180
_BITS_IN_REACH = 56  # Of a place at which balls are asked for.
_FINEST_EXPONENT = 10**10
_LEAST_BITS = 30
_STEPS_A_PLACE = 50
_STEPS_A_TERM = 60_000
_MOST_STEPS_A_TERM = 5 * MILLION
NO_VALUE = (UndefinedError, *SYMPY_FAILURES)  # These take in InputError and PrecisionError.


class Slack(NamedTuple):
    """Both are negative where the condition fails.

    `ratio` is the logarithm of the ratio of the sides. It leads to a peak from far away, where one
    side is too small to move the `gap`.
    """

    gap: arb
    ratio: arb
    side: int = 0  # Of two sides that must differ, which is the larger.

    @property
    def is_known(self) -> bool:
        return not self.gap.is_nan() and self.gap.rad().is_finite()


UNKNOWN = Slack(NAN, NAN)
_Measure = Callable[[list[arb]], Slack]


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
        self._names = tuple(sorted(self.base, key=str))
        # More bits do not help where the sides are equal, or where a term has only a few.
        self._is_equation = any(relation.op == "==" for relation in condition.relations())
        self._ladder = LADDER[: 1 if self.terms or self._is_equation else 3]

    def __call__(self, places: Sequence[Place]) -> list[Slack]:
        with working_precision(LADDER[0]):
            return self._slacks(places, [self._term_along(term, places) for term in self.terms])

    def closely(self, place: Place) -> Slack:
        """In balls, if an inequality's doubles cancel or give out there."""
        (slack,) = self([place])
        is_in_reach = isinstance(place, fmpq) and place.height_bits() < _BITS_IN_REACH
        is_blurred = self.terms and slack.gap.rel_accuracy_bits() < _LEAST_BITS // 2
        if self._is_equation or not (is_blurred and is_in_reach):
            return slack
        point = {**self.base, self.x: exact(place)}
        columns = [[_value(term, point, _CLOSE_BITS)] for term in self.terms]
        (closer,) = self._slacks([place], columns, LADDER[1:2])
        return closer if closer.is_known else slack

    def _slacks(
        self, places: Sequence[Place], columns: list[list[arb]], ladder: Sequence[int] = ()
    ) -> list[Slack]:
        rows = list(zip(places, *columns, strict=True))
        slacks, pending = [UNKNOWN] * len(rows), list(range(len(rows)))
        for bits in ladder or self._ladder:
            spend(_STEPS_A_PLACE * len(pending))
            with working_precision(bits), suppress(*NO_VALUE):
                measure = _measure(self.condition, (*self._names, self.x, *self.terms), bits)
                others = self._others(bits)
                for index in pending:
                    place, *terms = rows[index]
                    ball = arb(place) if isinstance(place, fmpq) else ball_at(place, {})
                    slacks[index] = measure([*others.values(), ball, *terms])
            pending = [i for i in pending if _wants_more_bits(slacks[i], places[i], bits)]
            if not pending:
                break
        return slacks

    def _others(self, bits: int) -> dict[sy.Expr, arb]:
        return {x: value_of(self.base[x], bits).ball for x in self._names}

    def _term_along(self, term: Term, places: Sequence[Place]) -> list[arb]:
        if self.x not in term.free_symbols:
            return [_value(term, self.base)] * len(places)
        if not _is_on_arrays(term, self.x):
            return [_value(term, {**self.base, self.x: exact(place)}) for place in places]
        assert isinstance(term, Opaque)
        argument = term.args[1 + (term.routine.array_argument or 0)]
        others = self._others(LADDER[0])
        balls = ({**others, self.x: arb(place)} for place in places)
        return _in_doubles(term, self.base, [float(ball_at(argument, at)) for at in balls])


def _wants_more_bits(slack: Slack, place: Place, bits: int) -> bool:
    """A place that is written with many bits needs as many, to be told from its neighbours."""
    is_long = not isinstance(place, fmpq) or place.height_bits() > bits // 4
    return slack.gap.rel_accuracy_bits() < _LEAST_BITS and (is_long or bits == LADDER[0])


def _value(term: Term, point: Point, bits: int = _TERM_BITS) -> arb:
    spend(_STEPS_A_TERM)
    with suppress(*NO_VALUE), at_most(_MOST_STEPS_A_TERM, traced=False):
        closed = substitute(term, point)
        exponents = (power.exp.as_coeff_Add()[0] for power in closed.atoms(sy.Pow))
        fractions = (e for e in exponents if e.is_Rational)
        if any(abs(e) > limits.EXPONENT or e.q > _FINEST_EXPONENT for e in fractions):
            return NAN
        number = value_of(closed, bits)
        return arb(float(number.value)) if number.is_infinite else number.ball
    return NAN


def _in_doubles(term: Opaque, point: Point, places: list[float]) -> list[arb]:
    spend(_STEPS_A_TERM // 4)
    with suppress(*NO_VALUE), at_most(_MOST_STEPS_A_TERM, traced=False):
        arguments = [substitute(argument, point) for argument in term.args[1:]]
        return [arb(*pair) for pair in term.routine.in_doubles(arguments, places)]
    return [NAN] * len(places)


@lru_cache(maxsize=256)
def _measure(condition: Condition, inputs: tuple[sy.Expr, ...], bits: int) -> _Measure:
    if isinstance(condition, Relation):
        return _measure_of_relation(condition, inputs)
    measures = [_measure(part, inputs, bits) for part in condition.args]
    pick = min if isinstance(condition, AllOf) else max

    def measure(balls: list[arb]) -> Slack:
        known = [slack for part in measures if (slack := part(balls)).is_known]
        best = pick(known, key=lambda slack: slack.gap.mid(), default=UNKNOWN)
        is_decisive = best.gap < 0 if pick is min else best.gap > 0
        return best if is_decisive or len(known) == len(measures) else UNKNOWN

    return measure


def _measure_of_relation(relation: Relation, inputs: tuple[sy.Expr, ...]) -> _Measure:
    op, signs = relation.op, relation.signs
    sides = (relation.right, relation.left) if "<" in op else (relation.left, relation.right)
    gap = sy.S.Zero if {*sides} & {sy.oo, -sy.oo} else relation.gap
    try:
        program = Program([*sides, gap], [sy.oo, -sy.oo, *inputs], REAL)
    except UnsupportedError:
        return lambda balls: UNKNOWN

    def measure(balls: list[arb]) -> Slack:
        high, low, gap = program(INFINITY, -INFINITY, *balls)
        if INFINITY in (abs(high), abs(low)):
            sign = 0 if high == low else 1 if high > low else -1 if high < low else None
            gap = NAN if sign is None else arb(1 if sign in signs else -1)
            return Slack(gap, gap)
        ratio = abs((high / low).log())
        if op == "==":
            return Slack(-abs(gap), -ratio)
        if op == "!=":
            return Slack(abs(gap), ratio, sign_of(gap) or 0)
        return Slack(gap, ratio * gap.sgn())

    return measure
