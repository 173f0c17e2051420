"""Expressions as text that the parser reads back to the same expression."""

from decimal import Decimal, localcontext

import sympy as sy
from sympy.printing.str import StrPrinter


class _FormulaPrinter(StrPrinter):  # type: ignore[misc]
    def _print_Exp1(self, expr: sy.Expr) -> str:
        return "exp(1)"

    def _print_gamma(self, expr: sy.Expr) -> str:
        return f"Gamma({self._print(expr.args[0])})"

    def _print_cot(self, expr: sy.Expr) -> str:
        return f"(1/tan({self._print(expr.args[0])}))"


def formula_text(expr: sy.Expr) -> str:
    """Print exactly; a rational with many digits becomes a decimal if it is one.

    >>> [formula_text(sy.Rational(x)) for x in ("9/10", "0.8655", "1e-300", "1/3000")]
    ['9/10', '0.8655', '1e-300', '1/3000']
    """
    if expr.is_Rational and (expr.q >= 1000 or abs(expr.p) >= 10**9):
        return decimal_text(expr)
    return str(_FormulaPrinter().doprint(expr)).replace("**", "^")


def decimal_text(number: sy.Expr) -> str:
    """A terminating decimal as such, and any other constant as an exact formula."""
    if not number.is_Rational:
        return formula_text(number)
    if pow(10, number.q.bit_length(), number.q):
        return f"{number.p}/{number.q}"
    with localcontext(prec=number.p.bit_length() + number.q.bit_length()):
        value = (Decimal(number.p) / number.q).normalize()
    zeros = int(value.as_tuple().exponent)
    return f"{value:f}" if value.adjusted() >= -4 and zeros < 6 else f"{value:e}".replace("+", "")
