"""From a syntax tree to a SymPy expression."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

import sympy as sy

from .. import limits
from ..errors import InputError
from .branches import Abs
from .constants import UnsignedConstant, guarded, strict_sign
from .functions import FUNCTIONS, OPERATIONS, bits, power, require_moderate
from .guard import refusing_failures
from .symbols import named
from .syntax import FormulaError, Node, parse

_CONSTANTS = {"pi": sy.pi, "oo": sy.oo}
_UNSIGNED = "a constant too near 0 or a pole to be evaluated"
_TOO_LONG = f"a number may have {limits.NUMBER_DIGITS:,} digits, counting its exponent's zeros"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name, or nothing if no known one is close."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""


def decimal(text: str) -> sy.Rational:
    """The exact value of a decimal literal."""
    mantissa, _, exponent = text.lower().partition("e")
    if len(exponent) > 10 or len(mantissa) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        raise InputError(_TOO_LONG)
    return sy.Rational(*Decimal(text).as_integer_ratio())


@lru_cache(maxsize=8192)
def _flaw_in(expr: sy.Basic) -> str:
    if expr in (sy.zoo, sy.nan) or isinstance(expr, sy.AccumBounds):
        return "undefined value, as from a division by zero,"
    if expr.is_Rational:
        return _TOO_LONG if bits(expr) > limits.NUMBER_DIGITS * 3.5 else ""
    flaws = {*map(_flaw_in, expr.args), _UNSIGNED if isinstance(expr, UnsignedConstant) else ""}
    if grave := flaws - {"", _UNSIGNED}:
        return max(grave)
    is_complex = expr is sy.I or (expr.is_number and expr.is_extended_real is False)
    return "a value that is not real" if is_complex else max(flaws)


class FormulaBuilder:
    """Builds terms. Each kind of node has a method, so a larger grammar can add its own."""

    functions: Mapping[str, tuple[Callable[..., sy.Expr], range]] = FUNCTIONS
    needs_signed_constants = True

    def __init__(self, lookup: Callable[[str], sy.Expr] = named) -> None:
        self.lookup = lookup

    @classmethod
    def tree(cls, node: Node) -> Node:
        """The tree to keep, in which any name may be replaced."""
        return node

    def term(self, node: Node) -> sy.Expr:
        method = getattr(self, f"build_{node.kind}", None)
        if method is None:
            raise node.fault("expected a number or a formula")
        try:
            expr = method(node)
        except FormulaError:
            raise
        except ValueError as error:
            raise node.fault(" ".join(str(error).split())) from None
        flaw = _flaw_in(expr)
        if flaw and (self.needs_signed_constants or flaw != _UNSIGNED):
            raise node.fault(flaw)
        return expr

    def build_number(self, node: Node) -> sy.Expr:
        return decimal(node.text)

    def build_name(self, node: Node) -> sy.Expr:
        return _CONSTANTS[node.text] if node.text in _CONSTANTS else self.lookup(node.text)

    def arithmetic(self, node: Node) -> sy.Expr:
        return OPERATIONS[node.kind](*map(self.term, node.children))

    build_sum = build_negate = build_product = arithmetic

    def build_invert(self, node: Node) -> sy.Expr:
        return power(self.term(node.children[0]), -sy.S.One)

    def build_power(self, node: Node) -> sy.Expr:
        return self.power(node, *map(self.term, node.children))

    def power(self, node: Node, base: sy.Expr, exponent: sy.Expr) -> sy.Expr:
        if exponent.is_number and strict_sign(Abs(exponent) - limits.EXPONENT) == 1:
            raise node.fault(f"an exponent may not exceed {limits.EXPONENT:,}")
        return power(base, exponent)

    def build_call(self, node: Node) -> sy.Expr:
        if node.text not in self.functions:
            hint = suggestion(node.text, self.functions) or f" (a product is {node.text}*(...))"
            raise node.fault(f"unknown function {node.text}{hint}")
        function, counts = self.functions[node.text]
        node.require_count(counts)
        arguments = [self.term(child) for child in node.children]
        for argument in arguments:
            require_moderate(argument)
        return guarded(function(*arguments))


def parse_formula(source: str) -> sy.Expr:
    """Read a formula. Decimals are exact, and the text is never executed.

    >>> parse_formula("0.1 + 0.2")
    3/10
    >>> parse_formula("gamma/(1 + lambda^2)")
    gamma/(lambda**2 + 1)
    """
    tree = parse(source)
    with refusing_failures(repr(source[:60]), limits.FORMULA_STEPS):
        return FormulaBuilder().term(tree)
