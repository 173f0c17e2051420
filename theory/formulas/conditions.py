"""Conditions, and values by cases. Unlike SymPy's relations, these never decide themselves."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, Self, cast

import sympy as sy
from sympy.core.symbol import Str

from .branches import Abs, Max, Min, sign
from .constants import strict_sign
from .functions import substitute
from .printing import formula_text
from .symbols import names_of

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
# The signs of `Relation.gap` for which each relation holds.
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {1}, ">": {1}, "<=": {0, 1}, ">=": {0, 1}}


class Condition(sy.Basic):  # type: ignore[misc]
    @property
    def free_symbols(self) -> set[sy.Symbol]:
        return set(self.names)

    @cached_property
    def names(self) -> frozenset[sy.Symbol]:
        return names_of(self)

    def negated(self) -> "Condition":
        dual = AnyOf if isinstance(self, AllOf) else AllOf
        return dual(*(part.negated() for part in self.args))

    def mapped(self, change: Callable[["Relation"], "Condition"]) -> "Condition":
        """The same logic, with each relation changed."""
        if isinstance(self, Relation):
            return change(self)
        return type(self)(*(part.mapped(change) for part in self.args))

    def at(self, values: Mapping[sy.Expr, sy.Expr]) -> "Condition":
        return cast("Condition", substitute(self, values))

    def decided(self, sign: Callable[["Relation"], int | None]) -> bool | None:
        """Whether it holds, from the sign of each relation's gap; None if that is left open."""
        if isinstance(self, Relation):
            found = sign(self)
            return None if found is None else found in self.signs
        parts, decisive = {part.decided(sign) for part in self.args}, isinstance(self, AnyOf)
        return decisive if decisive in parts else None if None in parts else not decisive

    def relations(self) -> Iterator["Relation"]:
        for part in self.args:
            yield from part.relations()


class Relation(Condition):
    def __new__(cls, op: str | Str, left: Any, right: Any = 0) -> Self:
        sides = (sy.sympify(side, strict=True) for side in (left, right))
        kind: type = cls
        return cast("Self", _relation(kind, op if isinstance(op, str) else op.name, *sides))

    @cached_property
    def op(self) -> str:
        return str(self.args[0].name)

    @property
    def left(self) -> sy.Expr:
        return self.args[1]

    @property
    def right(self) -> sy.Expr:
        return self.args[2]

    @cached_property
    def gap(self) -> sy.Expr:
        """The side said to be larger, less the other."""
        return self.right - self.left if "<" in self.op else self.left - self.right

    @property
    def signs(self) -> set[int]:
        return _SIGNS[self.op]

    def negated(self) -> Condition:
        return Relation(_OPPOSITE[self.op], self.left, self.right)

    def relations(self) -> Iterator["Relation"]:
        yield self

    def _sympystr(self, printer: Any) -> str:
        return f"{formula_text(self.left)} {self.op} {formula_text(self.right)}"


@lru_cache(maxsize=8192)
def _relation(cls: type, op: str, left: sy.Expr, right: sy.Expr) -> sy.Basic:
    """Equal relations are one object, which is quick to compare and keeps what it has derived."""
    return sy.Basic.__new__(cls, Str(op), left, right)


class AllOf(Condition):
    def _sympystr(self, printer: Any) -> str:
        return " and ".join(f"({p})" if isinstance(p, AnyOf) else str(p) for p in self.args)


class AnyOf(Condition):
    def _sympystr(self, printer: Any) -> str:
        return " or ".join(map(str, self.args))


class Monotone(Condition):
    """(name, f, x): f is `increasing`, `strictly_decreasing` or the like in x."""

    @property
    def op(self) -> str:
        """How f at a point compares with f at a later one."""
        name = self.args[0].name
        return ("<" if "increasing" in name else ">") + ("" if "strictly" in name else "=")


class Dominated(Condition):
    """(left, main, big, little, way): left - main is O(big) + o(little).

    With the way 1 it need only be at most that, and with -1 at least.
    """

    def __new__(cls, *parts: Any) -> Self:
        return cast("Self", super().__new__(cls, *(sy.sympify(p, strict=True) for p in parts)))

    @property
    def rest(self) -> sy.Expr:
        return self.args[0] - self.args[1]

    @property
    def big(self) -> sy.Expr:
        return self.args[2]

    @property
    def little(self) -> sy.Expr:
        return self.args[3]

    @property
    def way(self) -> int:
        return int(self.args[4])

    @property
    def shown(self) -> sy.Expr:
        """The function whose order a reader wants to know."""
        return self.args[0] if self.args[1] in (self.little, -self.little) else self.rest

    def relations(self) -> Iterator["Relation"]:
        yield from ()

    def _sympystr(self, printer: Any) -> str:
        sizes = (
            f"{name}({formula_text(g)})"
            for name, g in zip("Oo", self.args[2:], strict=False)
            if g != 0
        )
        return f"{formula_text(self.rest)} {('==', '<=', '>=')[self.way]} {' + '.join(sizes) or 0}"


def is_rational(formula: sy.Basic) -> bool:
    """Whether it uses nothing but fractions, the four operations and choices between them."""
    functions = formula.atoms(sy.Function, sy.NumberSymbol)
    is_plain = all(isinstance(f, sy.Abs | sy.sign | sy.floor) for f in functions)
    return is_plain and all(power.exp.is_Integer for power in formula.atoms(sy.Pow))


def conjuncts(condition: Condition) -> list[Condition]:
    if not isinstance(condition, AllOf):
        return [condition]
    return [leaf for part in condition.args for leaf in conjuncts(part)]


def condition_of(fact: sy.Basic) -> Condition:
    """From one of SymPy's relations, or their And or Or."""
    if isinstance(fact, Condition):
        return fact
    if fact in (sy.true, sy.false):
        return AllOf() if fact else AnyOf()
    if isinstance(fact, sy.And | sy.Or):
        return (AllOf if isinstance(fact, sy.And) else AnyOf)(*map(condition_of, fact.args))
    return Relation(fact.rel_op, fact.lhs, fact.rhs)


class Cases(sy.Expr):  # type: ignore[misc]
    """(condition, the value where it holds, the value otherwise).

    Unlike SymPy's Piecewise, it never compares floats or merges its conditions.
    """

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
