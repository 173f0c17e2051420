"""The variable Y that tends to +oo, its logarithms, and what is said of a function there."""

from itertools import accumulate
from typing import Any, NamedTuple

import sympy as sy

Y = sy.Dummy("y", positive=True)
LOGS = tuple(accumulate(range(7), lambda inner, _: sy.log(inner), initial=sy.log(Y)))


class NoGermError(Exception):
    """The rules do not reach this expression. `constant` is one whose sign was not known."""

    def __init__(self, constant: sy.Expr | None = None) -> None:
        self.constant = constant


class Germ(NamedTuple):
    """f ~ coefficient exp(size); or f = O(exp(size)) if the coefficient is None.

    The coefficient is 0 only if f is 0 from some point on.
    """

    coefficient: sy.Expr | None
    size: sy.Expr = sy.S.Zero


class Unknown(sy.Function):  # type: ignore[misc]
    """(label, Y): a function of which only the size is known. Equal labels are equal functions."""

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        raise NoGermError

    def _sympystr(self, printer: Any) -> str:
        return self.__doc__ or ""


class Bounded(Unknown):
    """O(1)"""


class Small(Unknown):
    """o(1)"""


class Large(Unknown):
    """(a function that tends to oo)"""

    nargs = 3  # The last counts the logarithms that were taken of it.
