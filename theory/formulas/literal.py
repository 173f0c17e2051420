"""The typed formula is the meaning: a tree's value at a point, read literally, without SymPy.

All else works on forms that SymPy has built and simplified. This evaluator shares none of that, so
it confirms witnesses, and cross-examines priors and proofs.
"""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from typing import Any

from flint import arb, ctx, fmpq

from ..errors import UndefinedError
from ..work import spend
from . import reals
from .reals import INFINITY, NAN, Real
from .records import BY_NAME
from .syntax import Node

Names = Mapping[str, Real]
# For a part that has no literal reading, such as an integral. A condition is 1 or 0.
Supply = Callable[[Node, Names], Real]

MOST_SUMMANDS = 2_000
_STEPS = 20
_CELLS = 64
_SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, ">": {1}, "<=": {-1, 0}, ">=": {0, 1}}


class Literal:
    """At the working precision. What has certainly no value raises UndefinedError.

    >>> from .syntax import parse
    >>> at = Literal({"x": fmpq(-1)})
    >>> at.value(parse("min(4, max(2, x), max(3 - x, min(1, x)))")), at.truth(parse("sqrt(2) < pi"))
    (2, True)
    """

    def __init__(self, names: Names, supply: Supply = lambda node, names: NAN) -> None:
        self.names, self.supply = names, supply

    def value(self, node: Node) -> Real:
        """NaN if it is not known."""
        spend(_STEPS)
        if node.kind == "number":
            return fmpq(*Decimal(node.text).as_integer_ratio())
        if node.kind == "name" and node.text in ("pi", "oo"):
            return arb.pi() if node.text == "pi" else INFINITY
        if node.kind == "name":
            is_given = node.text in self.names
            return self.names[node.text] if is_given else self.supply(node, self.names)
        if node.kind == "call" and node.text not in BY_NAME:
            forms: dict[str, Any] = {"cases": self._cases, "sum": self._sum, "diff": self._slope}
            value: Real = forms[node.text](*node.children) if node.text in forms else NAN
            return value if arb(value).is_finite() else self.supply(node, self.names)
        parts = [self.value(child) for child in node.children]
        operation = BY_NAME[node.text].value if node.kind == "call" else _OPERATIONS[node.kind]
        return operation(*parts)

    def truth(self, node: Node) -> bool | None:
        """None if it is not known, as where the balls of the two sides overlap."""
        match node.text if node.kind == "call" else node.kind, node.children:
            case "relation", sides:
                pairs = pairwise(map(self.value, sides))
                return _all([*map(compared, node.text.split(), pairs)])
            case "and" | "let", parts:
                return _all([*map(self.truth, parts)])
            case "or", parts:
                return self._any(parts)
            case "not", [part]:
                holds = self.truth(part)
                return None if holds is None else not holds
            case "implies", [premise, conclusion]:
                return self._any((Node("not", 0, "", (premise,)), conclusion))
            case "iff", parts:
                first, second = map(self.truth, parts)
                return None if None in (first, second) else first == second
        return {1: True, 0: False}.get(reals.whole(self.supply(node, self.names)))  # type: ignore[arg-type]

    def riemann_sum(self, f: Node, variable: Node, *ends: Node) -> arb:
        """A crude enclosure of an integral; NaN unless its range and its integrand are bounded."""
        lo, hi = (arb(self.value(end)) for end in ends)
        total, half = arb(0), (hi - lo) / (2 * _CELLS)
        for cell in range(_CELLS):
            if not (total.is_finite() and half.is_finite()):
                return NAN
            total += self._at(variable, lo + half * arb(2 * cell + 1, 1), f)
        return 2 * half * total

    def _any(self, parts: tuple[Node, ...]) -> bool | None:
        """A part need not be defined where another holds."""
        answers, error = [], None
        for part in parts:
            try:
                answers.append(self.truth(part))
            except UndefinedError as undefined:
                error = undefined
            if True in answers:
                return True
        if error and None not in answers:
            raise error
        return None if None in answers else False

    def _at(self, variable: Node, place: Real, f: Node) -> Real:
        return Literal({**self.names, variable.text: place}, self.supply).value(f)

    def _cases(self, *parts: Node) -> Real:
        for condition, value in zip(parts[::2], parts[1::2], strict=False):
            if (holds := self.truth(condition)) is not False:
                return self.value(value) if holds else NAN
        return self.value(parts[-1])

    def _sum(self, f: Node, index: Node, *ends: Node) -> Real:
        lo, hi = (reals.whole(self.value(end)) for end in ends)
        if lo is None or hi is None or hi - lo >= MOST_SUMMANDS:
            return NAN
        total: Real = fmpq(0)
        for j in range(lo, hi + 1):
            total += self._at(index, fmpq(j), f)
            if not arb(total).is_finite():
                return NAN
        return total

    def _slope(self, f: Node, variable: Node, order: Node, place: Node) -> Real:
        """By central differences at two tiny steps. The radius is an estimate, and a wide one."""
        n, x = reals.whole(self.value(order)) or 1, self.value(place)
        step = arb(2) ** -(ctx.prec // (n + 2)) * (abs(arb(x)).min(1).mid() if x != 0 else 1)

        def quotient(h: arb) -> arb:
            values = (self._at(variable, arb(x) + h * (n - 2 * k), f) for k in range(n + 1))
            terms = ((-1) ** k * math.comb(n, k) * value for k, value in enumerate(values))
            return sum(terms, arb(0)) / (2 * h) ** n

        try:
            coarse, fine = quotient(2 * step), quotient(step)
        except UndefinedError:  # It may still have a derivative from one side.
            return NAN
        return fine + arb(0, (1000 * abs(fine - coarse)).upper()) if fine.is_finite() else NAN


_OPERATIONS: dict[str, Callable[..., Real]] = {
    "sum": lambda *parts: reduce(operator.add, parts),
    "product": lambda *parts: reduce(operator.mul, parts),
    "negate": operator.neg,
    "invert": reals.inverse,
    "power": reals.power,
    "let": lambda value: value,
}


def compared(op: str, sides: tuple[Real, Real]) -> bool | None:
    left, right = sides
    if left == right:  # Exactly, or both are the same infinity.
        return 0 in _SIGNS[op]
    sign = 1 if left > right else -1 if left < right else None
    return None if sign is None else sign in _SIGNS[op]


def _all(answers: list[bool | None]) -> bool | None:
    return False if False in answers else None if None in answers else True
