"""A high-precision result that knows how far it can be trusted."""

from decimal import Decimal
from typing import Any

import mpmath
import sympy as sy
from mpmath.libmp import mpf_pos, round_nearest, to_str

from ...theory.formulas.evidence import Evidence, Number
from ...theory.precision import bits_for

_GUARD_DIGITS = 30


class Value(mpmath.mpf):  # type: ignore[misc]
    """An `mpmath.mpf` that prints only its confirmed `digits`.

    The printed number is within one unit of its last place. If `proven`, the true value lies
    within `error` of this one. Otherwise `error` is an estimate, and `note` may say why.
    `exact` is its closed form, if `compute` found one.
    Arithmetic gives a plain mpf, at the caller's precision.
    """

    number: Number
    digits: int
    method: str
    exact: sy.Expr | None

    def __new__(
        cls, number: Number, digits: int, method: str, exact: sy.Expr | None = None
    ) -> "Value":
        self = object.__new__(cls)
        centre = mpmath.mpf(float(number.value)) if number.is_infinite else number.centre
        self._mpf_ = centre._mpf_
        self.number, self.digits, self.method, self.exact = number, digits, method, exact
        return self

    @property
    def error(self) -> mpmath.mpf:
        return mpmath.mpf(0) if self.number.is_infinite else self.number.error

    @property
    def note(self) -> str:
        return self.number.note

    @property
    def proven(self) -> bool:
        return self.number.proven

    @property
    def value(self) -> mpmath.mpf:
        """The same number as a plain mpf, unrounded."""
        return mpmath.mp.make_mpf(self._mpf_)

    def __str__(self) -> str:
        if not self:
            return "0"
        if self.number.is_infinite:
            return str(self.number.value)
        # With a huge exponent, mpmath would write out the whole mantissa, which Python may refuse.
        short = mpf_pos(self._mpf_, bits_for(self.digits + _GUARD_DIGITS), round_nearest)
        text = to_str(short, self.digits, strip_zeros=False, min_fixed=-5)
        return str(text).replace(".e", "e").removesuffix(".")

    def __repr__(self) -> str:
        return f"{self} ({'proven' if self.proven else 'not proven'}, {self.digits} digits)"

    def __format__(self, spec: str) -> str:
        return format(Decimal(str(self).replace("oo", "inf")), spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        near = self.value, self.error, self.number.evidence
        return _unpickled, (near, self.note, self.digits, self.method, self.exact)


def _unpickled(near: tuple[Any, Any, Evidence], note: str, *rest: Any) -> Value:
    """A ball does not pickle."""
    return Value(Number.near(*near)._replace(note=note), *rest)
