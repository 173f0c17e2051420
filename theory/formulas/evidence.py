"""How firmly a number or a truth value is known. A conclusion is as firm as its weakest part."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import mpmath
import sympy as sy
from flint import arb
from mpmath.libmp import from_man_exp

from .constants import ball_of


class Evidence(IntEnum):
    ESTIMATED = 0  # By one method, whose error is a guess. This can support, but never refute.
    CONFIRMED = 1  # By two independent methods, which agree within the error.
    ENCLOSED = 2  # The error is a proven bound.
    EXACT = 3  # No approximate number was used.

    @property
    def is_proof(self) -> bool:
        return self >= Evidence.ENCLOSED


class Number(NamedTuple):
    """A ball, or an exact constant, which may be infinite; and how far it can be trusted.

    Two of them count as equal only if they agree to `least_digits`.
    """

    value: Any
    evidence: Evidence = Evidence.ESTIMATED
    least_digits: float = 10
    note: str = ""

    @classmethod
    def near(cls, value: Any, error: Any, evidence: Evidence = Evidence.ESTIMATED) -> "Number":
        """From mpmath's numbers, unrounded."""
        if mpmath.isinf(value):
            return cls(sy.oo if value > 0 else -sy.oo, evidence)
        return cls(arb(value, error), evidence)

    @property
    def proven(self) -> bool:
        return self.evidence.is_proof

    @property
    def is_exact(self) -> bool:
        return isinstance(self.value, sy.Expr)

    @property
    def is_infinite(self) -> bool:
        return self.is_exact and self.value in (sy.oo, -sy.oo)

    @property
    def ball(self) -> arb:
        """An exact constant is enclosed at the working precision."""
        return ball_of(self.value) if self.is_exact else self.value

    @property
    def centre(self) -> mpmath.mpf:
        return to_mpf(self.ball.mid())

    @property
    def error(self) -> mpmath.mpf:
        return to_mpf(self.ball.rad())


def resting_on(parts: Sequence[Number], value: object) -> Number:
    """A value that is only as firm as the parts that it was computed from."""
    digits = min((part.least_digits for part in parts), default=Number(value).least_digits)
    note = "; ".join(dict.fromkeys(part.note for part in parts if part.note))
    most = Evidence.EXACT if isinstance(value, sy.Expr) else Evidence.ENCLOSED
    return Number(value, min([most, *(part.evidence for part in parts)]), digits, note)


def to_mpf(ball: arb) -> mpmath.mpf:
    """The midpoint, unrounded."""
    mantissa, exponent = ball.mid().man_exp()
    return mpmath.mp.make_mpf(from_man_exp(int(mantissa), int(exponent)))
