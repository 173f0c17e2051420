"""Signs on all of (0, 1). The risk, the threshold and every certificate rest on h >= 0."""

import sympy as sy
from flint import fmpq

from ...theory.errors import ProofError
from ...theory.formulas.functions import record_of
from .bisection import cuts_that_settle, halfway
from .ranges import Ranges

_MOST_PIECES = 4_000
_FARTHEST = 2**64


def prove_nonnegative(h: sy.Expr) -> None:
    """By the signs of its factors, or else by bisection in logit(kappa).

    The parts of h must be real, as they are wherever its moments can be enclosed.
    """
    factors = sy.Mul.make_args(h)
    unknown = sy.Mul(*(f for f in factors if not (record_of(f).is_positive or f.is_nonnegative)))
    if unknown != 1 and not _is_above_zero(unknown, strictly=False):
        raise ProofError("h is not shown to be at least 0 throughout (0, 1)")


def keeps_off_zero(expr: sy.Expr) -> bool:
    """Whether it is proven positive throughout, or negative. It may tend to 0 at an end."""
    is_positive = Ranges(expr).between(0, 0).low > 0
    return _is_above_zero(expr if is_positive else -expr, strictly=True)


def _is_above_zero(expr: sy.Expr, *, strictly: bool) -> bool:
    ranges = Ranges(expr)

    def settles(left: fmpq | None, right: fmpq | None) -> bool | None:
        low, high = ranges.between(left, right)
        if (low > 0 or ranges.sign_on_tail(left, right) == 1) if strictly else low >= 0:
            return True
        return False if high < 0 else None

    return cuts_that_settle(settles, halfway, _MOST_PIECES, _FARTHEST) is not None
