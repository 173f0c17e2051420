"""A high-precision result that knows how far it can be trusted."""

from typing import Any, NamedTuple

import mpmath
from mpmath.libmp import to_str


class Estimate(NamedTuple):
    """What an engine returns. From the ball engine, `error` is a proven bound."""

    value: mpmath.mpf
    error: mpmath.mpf


class Value(mpmath.mpf):  # type: ignore[misc]
    """An `mpmath.mpf` that prints only its confirmed `digits`.

    The printed number is within one unit of its last place. If `proven`, the true value lies
    within `error` of this one. Otherwise `error` is an estimate, and `note` may say why.
    Arithmetic gives a plain mpf, at the caller's precision.
    """

    error: mpmath.mpf
    digits: int
    method: str
    note: str

    def __new__(cls, estimate: Estimate, digits: int, method: str, note: str = "") -> "Value":
        self = object.__new__(cls)
        self._mpf_ = estimate.value._mpf_
        self.error, self.digits, self.method, self.note = estimate.error, digits, method, note
        return self

    @property
    def proven(self) -> bool:
        return self.method == "ball"

    @property
    def value(self) -> mpmath.mpf:
        """The same number as a plain mpf, unrounded."""
        return mpmath.mp.make_mpf(self._mpf_)

    def __str__(self) -> str:
        if not self:
            return "0"
        text = to_str(self._mpf_, self.digits, strip_zeros=False, min_fixed=-5)
        return str(text).replace(".e", "e").removesuffix(".")

    def __repr__(self) -> str:
        return f"{self} ({'proven' if self.proven else 'not proven'}, {self.digits} digits)"

    def __format__(self, spec: str) -> str:
        from decimal import Decimal

        return format(Decimal(str(self)), spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Value, (Estimate(self.value, self.error), self.digits, self.method, self.note)
