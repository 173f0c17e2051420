"""Functions that SymPy lacks, or would rewrite into a form that loses digits or time."""

from typing import Any

import mpmath
import sympy as sy


class RealFunction(sy.Function):  # type: ignore[misc]
    """A function that is real on its domain and is evaluated by `numeric`."""

    @staticmethod
    def numeric(mp: Any, *arguments: Any) -> Any:
        """The value in the mpmath context `mp`."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sy.Expr | None:
        if not all(argument.is_number for argument in self.args):
            return None
        with mpmath.workprec(prec + 10):
            arguments = (argument._to_mpmath(prec + 10) for argument in self.args)
            value = self.numeric(mpmath.mp, *map(mpmath.mpmathify, arguments))
            return sy.Expr._from_mpmath(value, prec)


def sharp_value(constant: sy.Expr, prec: int) -> sy.Expr:
    """SymPy rounds a function's argument first, so allow for every bit of the numbers in it."""
    typed = sum(n.p.bit_length() + n.q.bit_length() for n in constant.atoms(sy.Rational))
    tiny = sum(min(abs(complex(e.exp.evalf(5))) * 1.5, 10_000) for e in constant.atoms(sy.exp))
    return constant._evalf(prec + 64 + typed + int(tiny))


class Held(RealFunction):
    """A positive constant that SymPy must not take apart, or judge from a few bits.

    SymPy would write 12^0.123456789 as a root of an integer with 10^8 digits.
    """

    is_positive = True

    def _eval_evalf(self, prec: int) -> sy.Expr | None:
        return sharp_value(self.args[0], prec)

    def _sympystr(self, printer: Any) -> str:
        return f"({self.args[0]})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


class log1p(RealFunction):
    """log(1 + z), accurate near 0."""

    @staticmethod
    def numeric(mp: Any, *arguments: Any) -> Any:
        return mp.log1p(*arguments)

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        return 1 / (1 + self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class expm1(RealFunction):
    """exp(z) - 1, accurate near 0."""

    @staticmethod
    def numeric(mp: Any, *arguments: Any) -> Any:
        return mp.expm1(*arguments)

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        return sy.exp(self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class log_ratio(RealFunction):
    """log(z)/(z - 1), continued to 1 at z = 1; it is 2F1(1, 1; 2; 1 - z)."""

    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        return sy.S.One if z == 1 else None

    @staticmethod
    def numeric(mp: Any, *arguments: Any) -> Any:
        (z,) = arguments
        return mp.one if z == 1 else mp.log(z) / (z - 1)

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        (z,) = self.args
        return (1 / z - self) / (z - 1)

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class hyperu(RealFunction):
    """Tricomi's function U(a, b, z)."""

    @staticmethod
    def numeric(mp: Any, *arguments: Any) -> Any:
        return mp.hyperu(*arguments)

    def fdiff(self, argindex: int = 3) -> sy.Expr:
        if argindex != 3:
            return super().fdiff(argindex)
        a, b, z = self.args
        return -a * hyperu(a + 1, b + 1, z)

    def _eval_is_positive(self) -> bool | None:
        a, b, z = self.args
        return True if a.is_positive and b.is_real and z.is_positive else None


def elementary(expr: sy.Expr) -> sy.Expr:
    """Write log1p, expm1 and log_ratio out, for SymPy's limits and algebra."""
    return (
        expr.replace(log1p, lambda z: sy.log(1 + z))
        .replace(expm1, lambda z: sy.exp(z) - 1)
        .replace(log_ratio, lambda z: sy.log(z) / (z - 1))
    )
