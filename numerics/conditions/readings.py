"""Enclosures and three-valued conditions as plain answers, never more exact than they are."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import TypeAlias

import sympy as sy
from sympy.logic.boolalg import Boolean

from ...theory.formulas.evidence import Evidence, Number
from ...theory.formulas.printing import formula_text
from ...theory.minimax.profile import Bounds
from ...theory.minimax.signs import UNKNOWN
from ...theory.precision import working_precision
from ..arithmetic.balls import enclose
from ..arithmetic.value import Value

Truth: TypeAlias = bool | Boolean | None
Answer: TypeAlias = sy.Expr | Value | Bounds

DIGITS = 15
_LEAST_DIGITS = 3


def truth(condition: Boolean) -> Truth:
    """True, False, None if undecided, or a condition on the parameters that is enough."""
    if condition == sy.false:
        return False
    enough = condition.xreplace({UNKNOWN: sy.false})
    return True if enough == sy.true else None if enough == sy.false else enough


def reading(bounds: Bounds) -> Answer:
    """The closed form; or else the proven digits; or else, if they are too few, the bounds."""
    return bounds.low if bounds.is_exact else _digits(bounds) or bounds


def decimal(bounds: Bounds | None) -> Value | sy.Expr | None:
    """The proven digits of a number; None for a formula with parameters or for loose bounds."""
    if bounds is None or not bounds.high.is_number:
        return None
    if bounds.is_exact and (bounds.low == 0 or bounds.low.is_infinite):
        return bounds.low
    return _digits(bounds)


def _digits(bounds: Bounds) -> Value | None:
    if not (bounds.low.is_finite and bounds.high.is_finite):
        return None
    with working_precision(256):
        ball = enclose(bounds.low).union(enclose(bounds.high))
        digits = math.floor(min(ball.rel_accuracy_bits(), 256) * math.log10(2)) - 1
        if not ball.is_finite() or digits < _LEAST_DIGITS:
            return None
        return Value(Number(ball, Evidence.ENCLOSED), min(digits, DIGITS), "ball")


def text(answer: object) -> str:
    """A reading or a formula in words and symbols."""
    if answer is None:
        return ""
    if isinstance(answer, Bounds):
        low, high = _rounded(answer.low, ROUND_FLOOR), _rounded(answer.high, ROUND_CEILING)
        return f"between {low} and {high}"
    return formula_text(answer) if isinstance(answer, sy.Basic) else str(answer)


def answer(condition: Boolean) -> str:
    found = truth(condition)
    if found is None or isinstance(found, bool):
        return {True: "yes", False: "no", None: "undecided"}[found]
    return f"if {text(found)}"


def cell(condition: Boolean) -> bool | str:
    """A condition for a flat record: a bool where it is decided."""
    found = truth(condition)
    return found if isinstance(found, bool) else answer(condition)


def rounded_up(number: sy.Expr) -> sy.Rational:
    """A short decimal that is not below the number."""
    return sy.Rational(_rounded(number, ROUND_CEILING, DIGITS))


def _rounded(number: sy.Expr, direction: str, digits: int = 6) -> str:
    if number.is_infinite:
        return formula_text(number)
    if number.is_Rational:
        return f"{Context(digits, direction).divide(number.p, number.q):g}"
    with working_precision(256):
        ball = enclose(number)
        end = (ball.lower() if direction == ROUND_FLOOR else ball.upper()).fmpq()
    return _rounded(sy.Rational(int(end.p), int(end.q)), direction, digits)
