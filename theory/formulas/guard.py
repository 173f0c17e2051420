"""SymPy evaluates as it builds, so a wild formula can make it fail, or run without end."""

from collections.abc import Iterator
from contextlib import contextmanager

from mpmath.libmp import NoConvergence
from sympy import PoleError
from sympy.polys.polyerrors import BasePolynomialError

from .. import limits
from ..errors import InputError, ShrinkproofError
from ..work import at_most, backstop

SYMPY_FAILURES = (
    ArithmeticError, AttributeError, BasePolynomialError, MemoryError, NoConvergence,
    NotImplementedError, PoleError, RecursionError, TypeError, ValueError,
)  # fmt: skip


@contextmanager
def refusing_failures(what: str, steps: int) -> Iterator[None]:
    """Turn either into an InputError about `what`."""
    with backstop(limits.BUILD_SECONDS), at_most(steps):
        try:
            yield
        except ShrinkproofError:
            raise
        except SYMPY_FAILURES as error:
            raise InputError(f"{what} cannot be evaluated ({type(error).__name__})") from None
        return
    raise InputError(f"{what} takes too much work to evaluate; simplify it")
