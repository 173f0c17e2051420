"""What a statement parses to. Unlike SymPy's relations, these never decide themselves."""

from collections.abc import Iterator
from typing import Any

import sympy as sy
from sympy.core.symbol import Str

from ..formulas.printing import formula_text

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
# The signs of `Relation.gap` for which each relation holds.
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {1}, ">": {1}, "<=": {0, 1}, ">=": {0, 1}}


class Condition(sy.Basic):  # type: ignore[misc]
    def negated(self) -> "Condition":
        raise NotImplementedError

    def typeset(self) -> sy.Basic:
        """The same condition in SymPy's own classes, unevaluated, for its printers."""
        raise NotImplementedError

    def relations(self) -> Iterator["Relation"]:
        for part in self.args:
            yield from part.relations()


class Relation(Condition):
    def __new__(cls, op: str | Str, left: Any, right: Any = 0) -> Any:
        sides = (sy.sympify(side, strict=True) for side in (left, right))
        return super().__new__(cls, Str(str(op)), *sides)

    @property
    def op(self) -> str:
        return str(self.args[0].name)

    @property
    def left(self) -> sy.Expr:
        return self.args[1]

    @property
    def right(self) -> sy.Expr:
        return self.args[2]

    @property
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

    def typeset(self) -> sy.Basic:
        return sy.Rel(_typeset(self.left), _typeset(self.right), self.op, evaluate=False)

    def _sympystr(self, printer: Any) -> str:
        return f"{formula_text(self.left)} {self.op} {formula_text(self.right)}"


class AllOf(Condition):
    def negated(self) -> Condition:
        return AnyOf(*(part.negated() for part in self.args))

    def typeset(self) -> sy.Basic:
        return _joined(sy.And, self)

    def _sympystr(self, printer: Any) -> str:
        return " and ".join(f"({p})" if isinstance(p, AnyOf) else str(p) for p in self.args)


class AnyOf(Condition):
    def negated(self) -> Condition:
        return AllOf(*(part.negated() for part in self.args))

    def typeset(self) -> sy.Basic:
        return _joined(sy.Or, self)

    def _sympystr(self, printer: Any) -> str:
        return " or ".join(map(str, self.args))


class Monotone(Condition):
    """(name, f, x): f is `increasing`, `strictly_decreasing` or the like in x."""

    @property
    def op(self) -> str:
        """How f at a point compares with f at a later one."""
        name = self.args[0].name
        return ("<" if "increasing" in name else ">") + ("" if "strictly" in name else "=")

    def typeset(self) -> sy.Basic:
        name, f, x = self.args
        return _Asserted(sy.Symbol(name.name.replace("_", " ")), _typeset(f), x)


class Predicate(Condition):
    """(a named property, whether it holds), only for printing."""

    def negated(self) -> Condition:
        return Predicate(self.args[0], ~self.args[1])

    def relations(self) -> Iterator[Relation]:
        yield Relation("==", self.args[0], int(bool(self.args[1])))

    def typeset(self) -> sy.Basic:
        shown = _typeset(self.args[0])
        shown = _Asserted(*shown.args) if shown.args else shown
        return shown if self.args[1] else sy.Not(shown, evaluate=False)


class Applied(sy.Function):  # type: ignore[misc]
    """(name, *arguments), only for printing. A class that `sy.Function` makes would not pickle."""

    def _shown(self, printer: Any, **options: Any) -> Any:
        name, *arguments = self.args
        return printer._print(sy.Function(name.name)(*arguments) if arguments else name, **options)

    _sympystr = _latex = _mathml_presentation = _shown


class _Asserted(Applied, sy.logic.boolalg.Boolean):  # type: ignore[misc]
    """The same for a property, which can be joined by And and Or."""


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


def _joined(connective: Any, condition: Condition) -> sy.Basic:
    parts = [part.typeset() for part in condition.args]
    return parts[0] if len(parts) == 1 else connective(*parts, evaluate=False)


def _typeset(expr: sy.Expr) -> sy.Expr:
    if hasattr(expr, "typeset"):
        return expr.typeset()
    if not expr.is_Atom and (parts := tuple(map(_typeset, expr.args))) != expr.args:
        return expr.func(*parts)
    return expr
