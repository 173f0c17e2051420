"""A positive function that is known only as an integral. No engine proves anything about it."""

from functools import cache
from typing import Any, ClassVar

import sympy as sy

from ..errors import PrecisionError
from .arbitrary import Z
from .printing import formula_text
from .terms import Integral


class Mixture(sy.Function):  # type: ignore[misc]
    """Each `integral`, in the one free name Z, has a subclass, so that no rewriting enters it."""

    integral: ClassVar[Integral]
    is_positive = True

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        raise PrecisionError("the mixing integral has no closed form here, and so nor has H")

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return mixture_of, (self.integral, *self.args)

    def _sympystr(self, printer: Any) -> str:
        return formula_text(self.integral.xreplace({Z: self.args[0]}))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        f, x, _, lo, hi = self.integral.xreplace({Z: self.args[0]}).args
        text = rf"\left({printer._print(sy.Integral(f, (x, lo, hi)))}\right)"
        return f"{text}^{{{exp}}}" if exp else text


def mixture_of(integral: Integral, z: sy.Expr) -> sy.Expr:
    return _function(integral)(z)


@cache
def _function(integral: Integral) -> Any:
    return type("Mixture", (Mixture,), {"integral": integral})
