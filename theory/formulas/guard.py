"""SymPy evaluates as it builds, so a wild formula can make it fail, or run without end."""

from collections.abc import Iterator
from contextlib import contextmanager

from mpmath.libmp import NoConvergence
from sympy import PoleError
from sympy.polys.polyerrors import BasePolynomialError

from ..clock import at_most
from ..errors import InputError, ShrinkproofError

SYMPY_FAILURES = (
    ArithmeticError, AttributeError, BasePolynomialError, MemoryError, NoConvergence,
    NotImplementedError, PoleError, RecursionError, TypeError, ValueError,
)  # fmt: skip


@contextmanager
def refusing_failures(what: str, seconds: float) -> Iterator[None]:
    """Turn either into an InputError about `what`."""
    with at_most(seconds):
        try:
            yield
        except ShrinkproofError:
            raise
        except SYMPY_FAILURES as error:
            raise InputError(f"{what} cannot be evaluated ({type(error).__name__})") from None
        return
    raise InputError(f"{what} takes over {seconds:g} s to evaluate; simplify it")
