"""Exact numbers from whatever a caller passes."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any, cast

import sympy as sy

from ..errors import InputError
from .branches import NODES
from .build import decimal, parse_formula
from .constants import guarded
from .functions import FUNCTIONS, rebuild
from .records import BY_NAME
from .symbols import named
from .syntax import Node, parse

PLAIN_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def exact(value: object) -> sy.Expr:
    """A number or formula, exactly as written: the float 0.9 is 9/10.

    >>> exact(0.9), exact("1/3"), exact(1e-30) == sy.Rational(1, 10**30)
    (9/10, 1/3, True)
    """
    if isinstance(value, Iterable) and getattr(value, "ndim", None) == 0:  # NumPy's scalar array.
        value = cast("Any", value)[()]
    if isinstance(value, str):
        return decimal(value) if PLAIN_DECIMAL.fullmatch(value) else parse_formula(value)
    if isinstance(value, sy.Rational):
        return value
    if isinstance(value, sy.Expr):
        return _with_our_nodes(value)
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
        return named(name_of(expr).text)
    if expr.is_Float:
        is_double = expr._prec == 53 and float(expr) == expr  # SymPy prints too few digits of one.
        return decimal(str(float(expr) if is_double else expr))
    parts = [_with_our_nodes(part) for part in expr.args]
    if (record := BY_NAME.get(type(expr).__name__)) and not record.node:  # A formula in others.
        return guarded(FUNCTIONS[record.name][0](*parts))
    return rebuild(expr, parts) if expr.func in NODES or parts != list(expr.args) else expr


def name_of(symbol: sy.Symbol) -> Node:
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
