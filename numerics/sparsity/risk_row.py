"""A row of a finite-n table: finite values, each beside its limit."""

from typing import Any, NamedTuple

import mpmath
import sympy as sy

from ...theory.formulas.evidence import Number
from ...theory.sparsity.theorems import Mark
from ..arithmetic.value import Value

DIGITS = 6
ACCURACY = 1e-8  # The estimated relative error of a value.


def shown(number: sy.Expr) -> Value | float:
    """A `Value` has room for 1e-456, which a double would turn into 0."""
    if number.is_infinite:
        return float(number)
    value = mpmath.mp.make_mpf(sy.Float(number.evalf(20), 20)._mpf_)
    return Value(Number.near(value, abs(value) * ACCURACY), DIGITS, "float")


class Limit(NamedTuple):
    """A limit as the sparsity vanishes, and who vouches for it."""

    value: sy.Expr
    mark: Mark

    @property
    def cell(self) -> object:
        return int(self.value) if self.value.is_Integer else shown(self.value)


class RiskRow(NamedTuple):
    """`limits` has the measures for which one was sought; None says that it is not known.

    `note` says why some of the values are None.
    """

    values: dict[str, Any]
    limits: dict[str, Limit | None]
    note: str | None = None

    def limit_cells(self, name: str) -> tuple[object, str | None]:
        if limit := self.limits.get(name):
            return limit.cell, limit.mark
        return "not known" if name in self.limits else "", None
