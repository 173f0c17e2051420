"""Signs on all of (0, 1). The risk, the threshold and every certificate rest on h >= 0."""

from collections.abc import Callable

import sympy as sy
from flint import arb, fmpq

from ...theory.errors import ProofError
from .ranges import Ranges

_MOST_PIECES = 4_000
_FARTHEST = 2**64
_POSITIVE = (sy.exp, sy.erfc, sy.cosh)


def prove_nonnegative(h: sy.Expr) -> None:
    """By the signs of its factors, or else by bisection in logit(kappa).

    The parts of h must be real, as they are wherever its moments can be enclosed.
    """
    factors = sy.Mul.make_args(h)
    unknown = sy.Mul(*(f for f in factors if not (isinstance(f, _POSITIVE) or f.is_nonnegative)))
    if unknown != 1 and not _bisection_succeeds(Ranges(unknown), lambda low, *_: low >= 0):
        raise ProofError("h is not shown to be at least 0 throughout (0, 1)")


def keeps_off_zero(expr: sy.Expr) -> bool:
    """Whether it is proven positive throughout, or negative. It may tend to 0 at an end."""
    middle = Ranges(expr).between(0, 0)
    signed = expr if middle[0] > 0 else -expr
    ranges = Ranges(signed)

    def is_positive(low: arb, left: fmpq | None, right: fmpq | None) -> bool:
        return low > 0 or ranges.sign_on_tail(left, right) == 1

    return _bisection_succeeds(ranges, is_positive)


def _bisection_succeeds(
    ranges: Ranges, suffices: Callable[[arb, fmpq | None, fmpq | None], bool]
) -> bool:
    """`suffices` judges a lower bound on a piece."""
    pending: list[tuple[fmpq | None, fmpq | None]] = [(None, fmpq(0)), (fmpq(0), None)]
    for _ in range(_MOST_PIECES):
        left, right = pending.pop()
        low, high = ranges.between(left, right)
        if not (low <= high and suffices(low, left, right)):
            if left is not None and right is not None:
                cut = (left + right) / 2
            else:
                cut = 2 * right - 1 if right is not None else 2 * (left or fmpq(0)) + 1
            if high < 0 or abs(cut) > _FARTHEST:
                return False
            pending += [(left, cut), (cut, right)]
        if not pending:
            return True
    return False
