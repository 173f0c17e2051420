"""Expressions as text that the parser reads back to the same expression."""

from decimal import Decimal, localcontext

import mpmath
import sympy as sy
from sympy.printing.str import StrPrinter


class _FormulaPrinter(StrPrinter):  # type: ignore[misc]
    def _print_EulerGamma(self, expr: sy.Expr) -> str:
        return "(-digamma(1))"

    def _print_Dummy(self, expr: sy.Expr) -> str:
        return str(expr.name)

    def _print_Exp1(self, expr: sy.Expr) -> str:
        return "exp(1)"

    def _print_Integer(self, expr: sy.Expr) -> str:
        return decimal_text(expr) if abs(expr.p) >= 10**15 else str(expr.p)

    def _print_gamma(self, expr: sy.Expr) -> str:
        return f"Gamma({self._print(expr.args[0])})"

    def _print_polygamma(self, expr: sy.Expr) -> str:
        order, z = map(self._print, expr.args)
        return f"digamma({z})" if order == "0" else f"polygamma({order}, {z})"

    def _print_uppergamma(self, expr: sy.Expr) -> str:
        a, z = map(self._print, expr.args)
        return f"E1({z})" if a == "0" else f"uppergamma({a}, {z})"

    def _print_hurwitz_zeta(self, expr: sy.Expr) -> str:
        return f"zeta({self.stringify(expr.args, ', ')})"

    def _print_cot(self, expr: sy.Expr) -> str:
        return f"(1/tan({self._print(expr.args[0])}))"

    def _print_Relational(self, expr: sy.Basic) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"

    def _print_And(self, expr: sy.Basic) -> str:
        return " and ".join(map(self._clause, sy.ordered(expr.args)))

    def _print_Or(self, expr: sy.Basic) -> str:
        return " or ".join(map(self._clause, sy.ordered(expr.args)))

    def _print_Not(self, expr: sy.Basic) -> str:
        return f"not {self._clause(expr.args[0])}"

    def _clause(self, expr: sy.Basic) -> str:
        text = str(self._print(expr))
        return f"({text})" if isinstance(expr, sy.And | sy.Or) else text

    def _print_Min(self, expr: sy.Expr) -> str:
        return f"{expr.func.__name__.lower()}({self.stringify(sy.ordered(expr.args), ', ')})"

    _print_Max = _print_Min

    def _print_Piecewise(self, expr: sy.Expr) -> str:
        parts = [part for value, case in expr.args for part in (case, value) if part is not sy.true]
        return f"cases({self.stringify(parts, ', ')})"


def formula_text(expr: sy.Expr) -> str:
    """Print exactly; a rational with many digits becomes a decimal if it is one.

    >>> [formula_text(sy.Rational(x)) for x in ("9/10", "0.8655", "1e-300", "1/3000")]
    ['9/10', '0.8655', '1e-300', '1/3000']
    """
    if isinstance(expr, sy.Rational) and (expr.q >= 1000 or abs(expr.p) >= 10**9):
        return decimal_text(expr)
    return str(_FormulaPrinter().doprint(expr)).replace("**", "^")


def place_text(u: float) -> str:
    """For a message: the kappa at which log(kappa/(1 - kappa)) is u.

    >>> place_text(0), place_text(20), place_text(-1e9)
    ('at kappa = 0.5', 'at kappa = 1 - 2.06115e-9', 'at kappa = exp(-1e+09)')
    """
    if abs(u) > 10**6:
        return f"at {'kappa' if u < 0 else '1 - kappa'} = exp({-abs(u):.6g})"
    distance = 1 / (1 + mpmath.exp(u if u > 12 else -u))
    return f"at kappa = {'1 - ' if u > 12 else ''}{mpmath.nstr(distance, 6)}"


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
