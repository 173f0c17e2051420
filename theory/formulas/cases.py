"""A value by cases. Unlike SymPy's Piecewise, it never compares floats or merges its conditions."""

from typing import Any

import sympy as sy

from .branches import Abs, Max, Min, sign
from .conditions import AllOf, Condition, Relation
from .constants import strict_sign


class Cases(sy.Expr):  # type: ignore[misc]
    """(condition, the value where it holds, the value otherwise)."""

    is_commutative = True
    is_extended_real = True

    def __new__(cls, condition: Condition, value: sy.Expr, otherwise: sy.Expr) -> Any:
        holds = condition.decided(lambda relation: strict_sign(relation.gap))
        if holds is not None:
            return value if holds else otherwise
        return super().__new__(cls, condition, value, otherwise)

    def branch(self, holds: bool) -> sy.Expr:
        return self.args[1 if holds else 2]

    @property
    def operands(self) -> tuple[sy.Expr, ...]:
        """For an evaluator: the condition is a number, which is positive just where it holds."""
        return _indicator(self.args[0]), *self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        condition, value, otherwise = map(printer._print, self.args)
        if isinstance(self.args[2], Cases):
            otherwise = otherwise.removeprefix("cases(").removesuffix(")")
        return f"cases({condition}, {value}, {otherwise})"


def _indicator(condition: Condition) -> sy.Expr:
    if not isinstance(condition, Relation):
        extreme, empty = (Min, 1) if isinstance(condition, AllOf) else (Max, 0)
        return extreme(*map(_indicator, condition.args)) if condition.args else sy.Integer(empty)
    side = sign(condition.gap)
    inner = side if condition.op in ("<", ">", "<=", ">=") else Abs(side)
    return 1 - inner if condition.op == "==" else inner + 1 if 0 in condition.signs else inner
