"""A statement as its author wrote it, for printing: names stay names, and nothing is decided."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sy
from sympy.functions.elementary.piecewise import ExprCondPair

from ..formulas.build import FormulaBuilder
from ..formulas.syntax import Node, parse

_BINDING = ("or", "and", "not", "relation", "sum", "negate", "product", "invert", "power")
_NOTATION = {"exp": sy.exp, "sqrt": sy.sqrt, "abs": sy.Abs, "floor": sy.floor, "ceil": sy.ceiling}


class Definition(NamedTuple):
    text: str
    formula: sy.Basic


def typeset(text: str) -> sy.Basic:
    """In SymPy's own classes, so that its printers apply.

    >>> sy.latex(typeset("integral(G(k), k, 0, 1) < oo"))
    '\\\\int\\\\limits_{0}^{1} G{\\\\left(k \\\\right)}\\\\, dk < \\\\infty'
    """
    return _Typesetter(sy.Symbol).term(parse(text))


def definitions(lets: Iterable[tuple[str, str]], texts: Iterable[str]) -> list[Definition]:
    """The `let` names that these texts use, and those that they use in turn."""
    unused = {parse(head).text: (head, body) for head, body in lets}
    found, pending = [], [parse(text) for text in texts if text]
    while pending:
        for node in pending.pop(0).walk():
            if node.kind in ("name", "call") and node.text in unused:
                head, body = unused.pop(node.text)
                pending.append(parse(body))
                left, right = typeset(head), typeset(body)
                sign = sy.Eq if isinstance(right, sy.Expr) else _Equivalent
                text = f"{head} = {' '.join(body.split())}"
                found.append(Definition(text, _raw(sign, left, right)))
    return found


def written(node: Node) -> str:
    """A tree as text again.

    >>> written(parse("-(a+b)^2/(2*c) < f(x,1)"))
    '-(a + b)^2/(2*c) < f(x, 1)'
    """

    def inner(child: Node) -> str:
        is_loose = child.kind in _BINDING[: _BINDING.index(node.kind) + 1]
        is_sign = child.kind == "negate" and child is node.children[0] and node.kind == "product"
        return f"({written(child)})" if is_loose and not is_sign else written(child)

    if node.kind not in _BINDING:
        shown = node.children
        if node.text == "diff" and len(shown) == 4:  # As `Lets.expanded` leaves it.
            shown = shown[:2] if shown[2].text == "1" else shown[:3]
        arguments = ", ".join(map(written, shown))
        return f"{node.text}({arguments})" if node.kind == "call" else node.text
    first, *others = map(inner, node.children)
    if node.kind in ("sum", "product"):
        signs = [sign if node.kind == "product" else f" {sign} " for sign in node.text.split()]
        parts = [
            part.removeprefix("-") if sign == " - " else part
            for sign, part in zip(signs, others, strict=True)
        ]
        return first + "".join(map(str.__add__, signs, parts))
    if node.kind == "power":
        return f"{first}^{others[0]}"
    prefix = {"negate": "-", "not": "not "}.get(node.kind, "")
    return prefix + first + "".join(map(" {} {}".format, node.text.split(), others))


def _raw(kind: type[sy.Basic], *parts: sy.Basic) -> sy.Basic:
    """Bypass the constructor, which would evaluate, reorder or refuse."""
    return sy.Basic.__new__(kind, *parts)


class _InOrder:
    @property
    def args(self: Any) -> tuple[sy.Basic, ...]:
        return tuple(self._args)


class _And(_InOrder, sy.And): ...  # type: ignore[misc]


class _Or(_InOrder, sy.Or): ...  # type: ignore[misc]


class _Equivalent(_InOrder, sy.Equivalent): ...  # type: ignore[misc]


class _Asymptotic(sy.Rel):  # type: ignore[misc]
    rel_op = "~"

    def _latex(self, printer: Any) -> str:
        return rf"{printer._print(self.lhs)} \sim {printer._print(self.rhs)}"


class _Typesetter(FormulaBuilder):
    def term(self, node: Node) -> sy.Basic:
        if connective := {"and": _And, "or": _Or, "not": sy.Not}.get(node.kind):
            return _raw(connective, *map(self.term, node.children))
        return getattr(self, f"build_{node.kind}")(node)

    def build_invert(self, node: Node) -> sy.Basic:
        return 1 / self.term(node.children[0])

    def build_relation(self, node: Node) -> sy.Basic:
        pairs = zip(node.text.split(), pairwise(map(self.term, node.children)), strict=True)
        kinds = {**sy.Rel.ValidRelationOperator, "~": _Asymptotic}
        chain = [_raw(kinds[op], *sides) for op, sides in pairs]
        return chain[0] if len(chain) == 1 else _raw(_And, *chain)

    def build_call(self, node: Node) -> sy.Basic:
        parts = [self.term(child) for child in node.children]
        match node.text, parts:
            case ("integral" | "sum") as name, [f, x, lo, hi]:
                return (sy.Integral if name == "integral" else sy.Sum)(f, (x, lo, hi))
            case "limit", [f, x, place, *side]:
                way = {"left": "-", "right": "+"}[side[0].name] if side else "+-"
                return _raw(sy.Limit, f, x, place, sy.Symbol(way))
            case "diff", [f, x, *order]:
                return _raw(sy.Derivative, f, sy.Tuple(x, *(order or [1])))
            case ("implies" | "iff") as name, _:
                return _raw(sy.Implies if name == "implies" else _Equivalent, *parts)
            case "cases", [*others, last]:
                pieces = (*zip(others[1::2], others[::2], strict=True), (last, sy.true))
                return _raw(sy.Piecewise, *(_raw(ExprCondPair, *piece) for piece in pieces))
            case name, [argument] if name in _NOTATION:
                return _NOTATION[name](argument, evaluate=False)
        return sy.Function(node.text)(*parts)
