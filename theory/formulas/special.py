"""Functions that SymPy lacks, or would rewrite into a form that loses digits or time."""

import sympy as sy

from .constants import Enclosed


class RealFunction(Enclosed, sy.Function):  # type: ignore[misc]
    """A function that is real on its domain."""


class log1p(RealFunction):
    """log(1 + z), accurate near 0."""

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        return 1 / (1 + self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class expm1(RealFunction):
    """exp(z) - 1, accurate near 0."""

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        return sy.exp(self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class log_ratio(RealFunction):
    """log(z)/(z - 1), continued to 1 at z = 1; it is 2F1(1, 1; 2; 1 - z)."""

    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        return sy.S.One if z == 1 else None

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        (z,) = self.args
        return (1 / z - self) / (z - 1)

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class hyperu(RealFunction):
    """Tricomi's function U(a, b, z)."""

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
