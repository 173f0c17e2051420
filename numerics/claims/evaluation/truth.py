"""Whether a condition holds at one exact point, and how firmly that is known."""

import math
from functools import lru_cache
from typing import NamedTuple

import sympy as sy
from flint import arb

from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, Condition, Relation, is_rational
from ....theory.formulas.domains import STEPS
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.symbols import names_of
from ....theory.formulas.terms import Root, Term, terms_in
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, WILD, Point, ball_at, is_wild, sign_of
from .values import sign_by_rank, term_value, value_of

TERM_BITS = (80, 240)
_SYMBOLIC_STEPS = 4 * MILLION
_TOO_EXTREME = "the values are too extreme to compare"


class Truth(NamedTuple):
    """`value` is None if unknown. If the sides could not be told apart, they agree to `digits`."""

    value: bool | None
    evidence: Evidence = Evidence.ESTIMATED
    relation: Relation | None = None
    slack: arb | None = None
    digits: int | None = None
    reason: str = ""


def truth(condition: Condition, point: Point, lenient: bool = False, deep: bool = False) -> Truth:
    """With `lenient`, closed forms that agree to hundreds of digits count as equal, by estimate.

    `deep` uses more digits. Raises UndefinedError if a term has no value.
    """
    if isinstance(condition, Relation):
        return _of_relation(condition, point, lenient, deep)
    decisive, parts = not isinstance(condition, AllOf), []
    for part in condition.args:
        parts.append(truth(part, point, lenient, deep))
        if parts[-1].value is decisive:
            return parts[-1]
    if unknown := [part for part in parts if part.value is None]:
        return unknown[0]
    return Truth(
        not decisive,
        min((part.evidence for part in parts), default=Evidence.EXACT),
        parts[-1].relation if parts else None,
        min((part.slack for part in parts if part.slack is not None), default=None),
        min((part.digits for part in parts if part.digits is not None), default=None),
    )


def defined_truth(condition: Condition, point: Point, deep: bool = False) -> Truth:
    """A hypothesis that is undefined does not hold."""
    try:
        return truth(condition, point, deep=deep)
    except UndefinedError:
        return Truth(False, Evidence.ESTIMATED if condition.has(Term) else Evidence.ENCLOSED)


def holds(condition: Condition, point: Point) -> bool | None:
    return defined_truth(condition, point).value


def _of_relation(relation: Relation, point: Point, lenient: bool, deep: bool) -> Truth:
    """Balls first. A `deep` look at a rational relation is exact."""
    is_closed = not relation.has(Term, sy.oo, -sy.oo)
    quick = _by_balls(relation, point, lenient and not deep) if is_closed else None
    if quick and not (deep and is_rational(relation)):
        return quick
    try:
        if is_closed and _is_at_own_root(relation.gap, point):
            return _by_sign(relation, 0, Evidence.ENCLOSED, None)
        if is_closed and _is_wild(relation, point):
            return _by_balls(relation, point, lenient, 2) or Truth(None, reason=_TOO_EXTREME)
        return _symbolically(relation, point, lenient, deep)
    except (PrecisionError, InputError) as error:
        return Truth(None, reason=str(error))


def _is_at_own_root(gap: sy.Expr, point: Point) -> bool:
    """Whether a name stands where this very gap changes sign, with no jump: no ball shows that."""
    for x in gap.free_symbols:
        if isinstance(root := point[x], Root) and not gap.has(*STEPS):
            f, bound = root.args[:2]
            own = _at(gap, {**point, x: bound})
            own, f = (g.as_content_primitive()[1] for g in (own, f))
            if any(g in (f, -f) for g in (own, *own.args * isinstance(own, sy.Abs))):
                return True
    return False


def _balls(relation: Relation, point: Point, bits: int) -> dict[sy.Expr, arb]:
    return {x: value_of(point[x], bits).ball for x in sorted(relation.free_symbols, key=str)}


def _by_balls(relation: Relation, point: Point, lenient: bool, rungs: int = 1) -> Truth | None:
    for bits in LADDER[: max(rungs, 1 + lenient)]:
        with working_precision(bits):
            balls = _balls(relation, point, bits)
            gap = ball_at(relation.gap, balls)
            if (sign := sign_of(gap)) is not None:
                evidence = Evidence.EXACT if gap.is_exact() else Evidence.ENCLOSED
                return _by_sign(relation, sign, evidence, gap)
            if lenient and bits > LADDER[0] and 0 in relation.signs:
                digits = _agreement(gap, [ball_at(side, balls) for side in relation.args[1:]])
                if digits > bits // 6:
                    return _tie(relation, digits, enough=True)
    return None


def _is_wild(relation: Relation, point: Point) -> bool:
    with working_precision(LADDER[0]):
        balls = _balls(relation, point, LADDER[0])
        logs = (abs(ball).log() for x, ball in balls.items() if point[x].has(sy.exp))
        return not all(abs(log) < WILD for log in logs) or is_wild(relation, balls)


def sides_at(relation: Relation, point: Point, bits: int) -> list[Number]:
    sides = (relation.left, relation.right)
    if not relation.has(Term, sy.oo, -sy.oo) and _is_wild(relation, point):
        with working_precision(LADDER[1]):
            balls = _balls(relation, point, LADDER[1])
            return [Number(ball_at(side, balls), Evidence.ENCLOSED) for side in sides]
    return [value_of(_at(side, point), bits) for side in sides]


def _at(expr: sy.Expr, point: Point) -> sy.Expr:
    return _substituted(expr, tuple((x, point[x]) for x in point if x in names_of(expr)))


@lru_cache(maxsize=4096)
def _substituted(expr: sy.Expr, values: tuple[tuple[sy.Symbol, sy.Expr], ...]) -> sy.Expr:
    with at_most(_SYMBOLIC_STEPS, traced=False):
        try:
            return substitute(expr, dict(values))
        except SYMPY_FAILURES as error:
            raise PrecisionError(f"a value could not be computed: {error}") from None
    raise PrecisionError("a value took too long to compute")


def _symbolically(relation: Relation, point: Point, lenient: bool, deep: bool) -> Truth:
    bits = TERM_BITS[deep]
    left, right = sides = sides_at(relation, point, bits)
    firm = min(left.evidence, right.evidence)
    with working_precision(bits + 30):
        if left.is_infinite or right.is_infinite:
            if not all(side.is_exact or side.ball.is_finite() for side in sides):
                raise PrecisionError("a side could not be evaluated")
            return _by_sign(relation, sign_by_rank(relation, sides), firm, None)
        closed = _at(relation.gap, point)
        gap = value_of(closed, bits)
        if gap.is_exact:
            return _of_constant(relation, gap.value, sides, firm, lenient, deep)
        if (found := sign_of(gap.ball)) is not None:
            return _by_sign(relation, found, min(firm, gap.evidence), gap.ball)
        terms = [term_value(term, bits).ball for term in terms_in(closed)]
        digits = _agreement(gap.ball, [left.ball, right.ball, *terms])
    return _tie(relation, digits, digits >= gap.least_digits)


def _of_constant(
    relation: Relation, gap: sy.Expr, sides: list[Number], firm: Evidence, lenient: bool, deep: bool
) -> Truth:
    sign = int(sy.sign(gap)) if gap.is_Rational else constant_sign(gap)
    if sign is not None:
        most = Evidence.EXACT if gap.is_Rational or sign == 0 else Evidence.ENCLOSED
        return _by_sign(relation, sign, min(firm, most), ball_at(gap, {}))
    digits = 0
    for bits in LADDER[1 : 2 + 2 * deep]:
        with at_most(_SYMBOLIC_STEPS, traced=False), working_precision(bits):
            if (found := sign_of(ball := ball_at(gap, {}))) is not None:
                return _by_sign(relation, found, min(firm, Evidence.ENCLOSED), ball)
            digits = max(digits, _agreement(ball, [side.ball for side in sides]))
    return _tie(relation, digits, lenient and digits > LADDER[1] // 6)


def _by_sign(relation: Relation, sign: int, evidence: Evidence, gap: arb | None) -> Truth:
    slack = None if relation.op in ("==", "!=") else gap if sign else arb(0)
    return Truth(sign in relation.signs, evidence, relation, slack)


def _tie(relation: Relation, digits: int, enough: bool) -> Truth:
    if enough and 0 in relation.signs:
        return _by_sign(relation, 0, Evidence.ESTIMATED, None)._replace(digits=digits)
    if digits < 1:
        return Truth(None, reason="the sides could not be evaluated to any accuracy")
    reason = f"the sides agree to {digits} digits, and could not be told apart"
    return Truth(None, Evidence.ESTIMATED, relation, None, digits if enough else None, reason)


def _agreement(gap: arb, parts: list[arb]) -> int:
    """The digits to which `gap` vanishes, relative to the largest part that is not about 0."""
    if not gap.is_finite():
        return 0
    sizes = (part.abs_lower() for part in parts if part.is_finite() and not part.contains(0))
    scale = max(sizes, default=arb(1))
    return math.floor(min(float((scale / gap.abs_upper()).log().mid()) / math.log(10), 10**6))
