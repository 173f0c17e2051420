"""Raise the precision until a value has the digits that were asked for, or stops gaining any."""

import math
from collections.abc import Iterator

import sympy as sy
from flint import arb

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Limit, Supremum, terms_in
from ....theory.precision import bits_for, working_precision
from ...arithmetic.closed_forms import DEEP_BITS, LADDER, ball_text
from ...arithmetic.value import Value
from ..prove.reasoner import Reach
from .exact import closed_form
from .truth import TERM_BITS
from .values import value_of

_GUARD_DIGITS = 4
_MOST_CANCELLED = 2_000  # Bits, between terms. Closed forms may lose all that the ladder has.


def approximations(expr: sy.Expr, digits: int) -> Iterator[Number]:
    """Of an expression without names, each better than the last. An exact one is final."""
    first = bits = max(TERM_BITS[0], bits_for(digits + _GUARD_DIGITS))
    best, has_stalled = value_of(expr, bits), False
    yield best
    if not best.is_exact and not (best.proven and _established(best.ball)):
        # Closed forms may prove what was estimated, or show a zero to be exact.
        reach = Reach.THOROUGH if best.ball.contains(0) else Reach.SPECIAL
        untried = (term for term in terms_in(expr) if not isinstance(term, Limit | Supremum))
        found = {term: closed_form(term, reach) for term in untried}
        if forms := {term: form for term, form in found.items() if form is not None}:
            yield (best := value_of(expr := substitute(expr, forms), bits))
    while not best.is_exact and _established(best.ball) < digits:
        lacking = bits_for(digits + _GUARD_DIGITS - _established(best.ball))
        bits += 2 * bits if best.ball.contains(0) else lacking  # A ball around 0 gives no hint.
        bits = max(bits, DEEP_BITS) if has_stalled else bits
        if bits > 4 * first + _MOST_CANCELLED:
            return
        try:
            number = value_of(expr, bits)
        except PrecisionError:
            return
        has_stalled = not _gains(number, best, 16)
        if _gains(number, best, 1):
            yield (best := number)
        if has_stalled and bits >= DEEP_BITS:  # Some estimates try harder only from there on.
            return


def _gains(number: Number, best: Number, factor: int) -> bool:
    if number.is_exact or not best.ball.is_finite():
        return True
    return bool(number.ball.is_finite() and number.ball.rad() * factor < best.ball.rad())


def as_value(number: Number, digits: int, reason: str = "") -> Value:
    """With the digits that it has, and the `reason` for any lack. With none, PrecisionError."""
    exact = number.value if number.is_exact and number.proven else None
    if number.is_infinite:
        return Value(number, digits, "exact" if number.proven else "estimate", exact)
    if number.is_exact:
        number = number._replace(value=_enclosed(number, digits))
    if number.ball.is_zero():
        exact = sy.S.Zero if number.proven else None
    found = min(digits, _established(number.ball))
    if not number.ball.is_finite():
        raise PrecisionError(reason or "it could not be enclosed")
    if found < 1:
        with working_precision(LADDER[0]):
            text = (
                ball_text(number.ball) if number.ball.contains(0) else number.ball.str(2, more=True)
            )
        verb = "is" if number.proven else "appears to be"
        raise PrecisionError("; ".join(filter(None, [f"the value {verb} {text}", reason])))
    if found < digits:
        kind = "enclosure" if number.proven else "estimate"
        lack = f"{found} of {digits} digits: {reason or f'more precision gave no better {kind}'}"
        number = number._replace(note="; ".join(filter(None, [lack, number.note])))
    if exact is None:
        return Value(number, found, "ball" if number.proven else "estimate")
    return Value(number._replace(evidence=Evidence.EXACT), found, "exact", exact)


def _enclosed(constant: Number, digits: int) -> arb:
    """Arb can worsen before it improves, so a plateau does not end the search."""
    if constant_sign(constant.value) == 0:
        return arb(0)
    for extra in (0, *LADDER):
        with working_precision(bits_for(digits + _GUARD_DIGITS) + extra):
            ball = constant.ball
        if _established(ball) >= digits:
            break
    return ball


def _established(ball: arb) -> int:
    """The digits of the midpoint that are right to within one unit of the last, after rounding."""
    if ball.is_exact() and ball.is_finite():
        return LADDER[-1]
    return max(0, math.floor(ball.rel_accuracy_bits() * math.log10(2)) - 1)
