"""A formula as SymPy holds it, together with the tree that says what it means."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import sympy as sy

from ..errors import InputError
from ..precision import working_precision
from .branches import Abs
from .build import FormulaBuilder
from .constants import InertConstant, ball_of
from .functions import FUNCTIONS, substitute
from .numbers import PLAIN_DECIMAL, exact, name_of
from .symbols import named
from .syntax import Node, parse

_A_STAR = {"a_star": parse("(4 - 3*p + sqrt(9*p^2 - 8*p + 48))/4")}
_ATOMS = {sy.pi: "pi", sy.E: "exp(1)", sy.EulerGamma: "-digamma(1)", sy.oo: "oo", -sy.oo: "-oo"}


class Typed(NamedTuple):
    expr: sy.Expr
    tree: Node

    @classmethod
    def built(cls, tree: Node) -> "Typed":
        return cls(FormulaBuilder().term(tree), with_names(tree, _A_STAR))

    def at(self, values: Mapping[str, "Typed"]) -> "Typed":
        """Each form gets the values by its own route."""
        return Typed(
            substitute(self.expr, {named(name): value.expr for name, value in values.items()}),
            with_names(self.tree, {name: value.tree for name, value in values.items()}),
        )


def typed(value: object) -> Typed:
    """From a number, text or a SymPy expression, which may hold only what text can.

    >>> typed(sy.Heaviside(sy.Symbol("c") - 1)).expr
    1/2 + Abs(c - 1)/(2*(c - 1))
    """
    if isinstance(value, Typed):
        return value
    if isinstance(value, str) and not PLAIN_DECIMAL.fullmatch(value):
        return Typed(exact(value), with_names(parse(value), _A_STAR))
    if isinstance(value, sy.Expr) and not value.is_Rational:
        _require_known(value)
        expr = value.replace(sy.sign, lambda z: Abs(z) / z)
        expr = expr.replace(sy.Heaviside, lambda z, _: (1 + Abs(z) / z) / 2)
        names = {symbol.name: name_of(symbol) for symbol in expr.free_symbols}
        return Typed(exact(expr), with_names(with_names(tree_of(expr), names), _A_STAR))
    number = exact(value)
    return Typed(number, tree_of(number))


def _require_known(expr: sy.Basic) -> None:
    name = type(expr).__name__
    is_digamma = name == "polygamma" and expr.args[0] == 0
    is_known = is_digamma or name in FUNCTIONS or name in ("cot", "sign", "Heaviside")
    if is_known or isinstance(expr, sy.Add | sy.Mul | sy.Pow | InertConstant):
        for part in expr.args:
            _require_known(part)
    elif isinstance(expr, sy.Piecewise):
        raise InputError("a formula cannot hold a Piecewise; write it with min, max and abs")
    elif not (isinstance(expr, sy.Symbol) or expr in _ATOMS or _is_real_constant(expr)):
        raise InputError(f"a formula cannot hold SymPy's {name}, as in {str(expr)[:60]}")


def _is_real_constant(expr: sy.Basic) -> bool:
    with working_precision(128):
        return isinstance(expr, sy.Expr) and expr.is_number and ball_of(expr).is_finite()


def tree_of(expr: sy.Expr) -> Node:
    """The same operations, one for one. One that has no literal reading will evaluate to NaN."""
    if expr.is_Float:
        return tree_of(exact(expr))
    if expr.is_Rational:
        top, bottom = (Node("number", 0, str(Decimal(int(n)))) for n in (expr.p, expr.q))
        return (
            top if expr.q == 1 else Node("product", 0, "", (top, Node("invert", 0, "", (bottom,))))
        )
    if expr.is_Symbol:
        return Node("name", 0, expr.name)
    if expr in _ATOMS:
        return parse(_ATOMS[expr])
    parts, name = tuple(map(tree_of, expr.args)), type(expr).__name__
    if isinstance(expr, InertConstant):
        return parts[0]
    if expr.is_Add or expr.is_Mul or expr.is_Pow:
        return Node("sum" if expr.is_Add else "product" if expr.is_Mul else "power", 0, "", parts)
    return Node("call", 0, name, parts)


def with_names(tree: Node, trees: Mapping[str, Node]) -> Node:
    """Replace names, all at once. The tree must bind none of its own."""
    if tree.kind == "name":
        return trees.get(tree.text, tree)
    children = tuple(with_names(child, trees) for child in tree.children)
    is_same = all(new is old for new, old in zip(children, tree.children, strict=True))
    return tree if is_same else replace(tree, children=children)
