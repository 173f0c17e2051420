"""Exact numbers and formulas from whatever a caller passes, and the trees that they mean."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any, NamedTuple, cast

import sympy as sy

from .. import limits
from ..errors import InputError
from ..precision import working_precision
from .branches import NODES, Abs
from .build import FormulaBuilder, decimal, parse_formula
from .constants import InertConstant, ball_of, guarded
from .functions import FUNCTIONS, RecordedFunction, rebuild, substitute
from .guard import refusing_failures
from .mixtures import Mixture
from .records import BY_NAME
from .symbols import named
from .syntax import Node, parse

_PLAIN_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_A_STAR = {"a_star": parse("(4 - 3*p + sqrt(9*p^2 - 8*p + 48))/4")}
_ATOMS = {sy.pi: "pi", sy.E: "exp(1)", sy.EulerGamma: "-digamma(1)", sy.oo: "oo", -sy.oo: "-oo"}


def exact(value: object) -> sy.Expr:
    """A number or formula, exactly as written: the float 0.9 is 9/10.

    >>> exact(0.9), exact("1/3"), exact(1e-30) == sy.Rational(1, 10**30)
    (9/10, 1/3, True)
    """
    if isinstance(value, Iterable) and getattr(value, "ndim", None) == 0:  # NumPy's scalar array.
        value = cast("Any", value)[()]
    if isinstance(value, str):
        return decimal(value) if _PLAIN_DECIMAL.fullmatch(value) else parse_formula(value)
    if isinstance(value, sy.Expr):
        return value if isinstance(value, sy.Rational) else _with_our_nodes(value)
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise InputError(f"expected a number or a formula, not {type(value).__name__}")
    if isinstance(value, Integral | Rational):
        return sy.Rational(int(value.numerator), int(value.denominator))
    if value != value or abs(value) == math.inf:
        raise InputError(f"expected a finite number, not {value}")
    if hasattr(value, "_mpf_"):
        return sy.Rational(sy.Float(value, precision=max(53, value._mpf_[3])))
    return decimal(str(value))


def _with_our_nodes(expr: sy.Expr) -> sy.Expr:
    """Our symbols, exact numbers, and branches that SymPy cannot rewrite."""
    if expr.is_Symbol:
        return named(_name_of(expr).text)
    if expr.is_Float:
        is_double = expr._prec == 53 and float(expr) == expr  # SymPy prints too few digits of one.
        return decimal(str(float(expr) if is_double else expr))
    parts = [_with_our_nodes(part) for part in expr.args]
    record = None if isinstance(expr, RecordedFunction) else BY_NAME.get(type(expr).__name__)
    if record and not record.is_sympys and len(parts) in record.counts:  # SymPy's namesake.
        return guarded(FUNCTIONS[record.name][0](*parts))
    return rebuild(expr, parts) if expr.func in NODES or parts != list(expr.args) else expr


def _name_of(symbol: sy.Symbol) -> Node:
    """As it would be read if it were typed."""
    with suppress(InputError):
        node = parse(symbol.name)
        if node.kind == "name" and node.text not in ("pi", "oo") and not symbol.is_Dummy:
            return node
    raise InputError(f"the SymPy symbol {str(symbol)[:40]!r} cannot be a name in a formula")


def exact_number(value: object, name: str) -> sy.Expr:
    """Like `exact`, for a value that must be a finite real constant."""
    number = exact(value)
    if not (number.is_Rational or (number.is_number and number.is_real)):
        raise InputError(f"{name} must be a finite real number; got {number}")
    return number


def whole_number(value: object, name: str, least: int, most: int) -> int:
    number = exact(value)
    if not (number.is_Integer and least <= number <= most):
        shown = str(value) if len(str(number)) < 40 else "a very long number"
        raise InputError(f"{name} must be a whole number from {least} to {most:,}; got {shown}")
    return int(number)


class Typed(NamedTuple):
    """A formula as SymPy holds it, together with the tree that says what it means."""

    expr: sy.Expr
    tree: Node

    @classmethod
    def built(cls, tree: Node, grammar: type[FormulaBuilder] = FormulaBuilder) -> "Typed":
        return cls(grammar().term(tree), with_names(grammar.tree(tree), _A_STAR))

    def at(self, values: Mapping[str, "Typed"]) -> "Typed":
        """Each form gets the values by its own route."""
        return Typed(
            substitute(self.expr, {named(name): value.expr for name, value in values.items()}),
            with_names(self.tree, {name: value.tree for name, value in values.items()}),
        )


def typed(value: object, grammar: type[FormulaBuilder] = FormulaBuilder) -> Typed:
    """From a number, text or a SymPy expression, which may hold only what text can.

    >>> typed(sy.Heaviside(sy.Symbol("c") - 1)).expr
    1/2 + Abs(c - 1)/(2*(c - 1))
    """
    if isinstance(value, Typed):
        return value
    if isinstance(value, str) and not _PLAIN_DECIMAL.fullmatch(value):
        tree = parse(value)
        with refusing_failures(repr(value[:60]), limits.FORMULA_STEPS):
            return Typed.built(tree, grammar)
    if isinstance(value, sy.Expr) and not value.is_Rational:
        _require_known(value)
        expr = value.replace(sy.sign, lambda z: Abs(z) / z)
        expr = expr.replace(sy.Heaviside, lambda z, _: (1 + Abs(z) / z) / 2)
        names = {symbol.name: _name_of(symbol) for symbol in expr.free_symbols}
        return Typed(exact(expr), with_names(with_names(tree_of(expr), names), _A_STAR))
    number = exact(value)
    return Typed(number, tree_of(number))


def _require_known(expr: sy.Basic) -> None:
    name = type(expr).__name__
    is_digamma = name == "polygamma" and expr.args[0] == 0
    is_known = is_digamma or name in FUNCTIONS or name in ("cot", "sign", "Heaviside")
    if is_known or isinstance(expr, sy.Add | sy.Mul | sy.Pow | InertConstant | Mixture):
        for part in expr.args:
            _require_known(part)
    elif isinstance(expr, sy.Piecewise):
        raise InputError(
            "a formula cannot hold a Piecewise; use min, max and abs, or a density with cases"
        )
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
        fraction = Node("product", 0, "", (top, Node("invert", 0, "", (bottom,))))
        return top if expr.q == 1 else fraction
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
