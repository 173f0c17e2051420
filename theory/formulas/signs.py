"""The one oracle for the sign of a constant."""

from functools import lru_cache

import sympy as sy

from ..precision import working_precision
from . import reals
from .constants import ball_of, precisions, strict_sign
from .identities import is_zero


@lru_cache(maxsize=8192)
def constant_sign(constant: sy.Expr) -> int | None:
    """By balls, or by algebra for a zero; None if neither proves it.

    >>> constant_sign(sy.exp(sy.pi * sy.sqrt(163)) - 262537412640768744)
    -1
    >>> constant_sign(sy.log(6) - sy.log(2) - sy.log(3))
    0
    """
    if constant.is_Atom or constant.free_symbols:
        return strict_sign(constant)
    for bits in precisions(constant)[:2]:
        with working_precision(bits):
            ball = ball_of(constant)
        if (sign := reals.sign(ball)) is not None:
            return sign
    # Algebra costs less than the most precise ball.
    return 0 if ball.is_finite() and is_zero(constant, strict_sign) else strict_sign(constant)
