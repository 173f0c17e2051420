"""From a syntax tree to a SymPy expression."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

import sympy as sy

from .. import limits
from ..errors import InputError
from .functions import FUNCTIONS, bits, power, require_moderate, with_true_sign
from .guard import refusing_failures
from .symbols import named
from .syntax import FormulaError, Node, fault, parse

_CONSTANTS = {"pi": sy.pi, "oo": sy.oo}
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


class FormulaBuilder:
    """Builds terms. Each kind of node has a method, so a larger grammar can add its own."""

    functions: Mapping[str, tuple[Callable[..., sy.Expr], range]] = FUNCTIONS

    def __init__(self, source: str, lookup: Callable[[str], sy.Expr] = named) -> None:
        self.source = source
        self.lookup = lookup

    def fault(self, node: Node, problem: str) -> FormulaError:
        return fault(self.source, node.position, problem)

    def term(self, node: Node) -> sy.Expr:
        method = getattr(self, f"build_{node.kind}", None)
        if method is None:
            raise self.fault(node, "expected a number or a formula")
        try:
            expr = method(node)
        except FormulaError:
            raise
        except ValueError as error:
            raise self.fault(node, " ".join(str(error).split())) from None
        if expr.has(sy.zoo, sy.nan, sy.AccumBounds):
            raise self.fault(node, "undefined value, as from a division by zero,")
        if expr.has(sy.I) or (expr.is_number and expr.is_extended_real is False):
            raise self.fault(node, "a value that is not real")
        if any(bits(number) > limits.NUMBER_DIGITS * 3.5 for number in expr.atoms(sy.Rational)):
            raise self.fault(node, _TOO_LONG)
        return expr

    def build_number(self, node: Node) -> sy.Expr:
        return decimal(node.text)

    def build_name(self, node: Node) -> sy.Expr:
        return _CONSTANTS[node.text] if node.text in _CONSTANTS else self.lookup(node.text)

    def build_sum(self, node: Node) -> sy.Expr:
        return sy.Add(*map(self.term, node.children))

    def build_negate(self, node: Node) -> sy.Expr:
        return -self.term(node.children[0])

    def build_product(self, node: Node) -> sy.Expr:
        return sy.Mul(*map(self.term, node.children))

    def build_invert(self, node: Node) -> sy.Expr:
        return 1 / self.term(node.children[0])

    def build_power(self, node: Node) -> sy.Expr:
        base, exponent = map(self.term, node.children)
        if exponent.is_number and abs(exponent).evalf(15) > limits.EXPONENT:
            raise self.fault(node, f"an exponent may not exceed {limits.EXPONENT:,}")
        require_moderate(base)
        return power(base, exponent)

    def build_call(self, node: Node) -> sy.Expr:
        if node.text not in self.functions:
            hint = suggestion(node.text, self.functions) or f" (a product is {node.text}*(...))"
            raise self.fault(node, f"unknown function {node.text}{hint}")
        function, counts = self.functions[node.text]
        if len(node.children) not in counts:
            wanted = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
            raise self.fault(node, f"{node.text} takes {wanted} argument{'s' * (counts[-1] > 1)}")
        arguments = [self.term(child) for child in node.children]
        for argument in arguments:
            require_moderate(argument)
        return with_true_sign(function(*arguments))


def parse_formula(source: str, lookup: Callable[[str], sy.Expr] = named) -> sy.Expr:
    """Read a formula. Decimals are exact, and the text is never executed.

    >>> parse_formula("0.1 + 0.2")
    3/10
    >>> parse_formula("gamma/(1 + lambda^2)")
    gamma/(lambda**2 + 1)
    """
    tree = parse(source)
    with refusing_failures(repr(source[:60]), limits.FORMULA_SECONDS):
        return FormulaBuilder(source, lookup).term(tree)
