"""Newton's method on many increasing functions at once, kept inside a bracket."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....theory.errors import PrecisionError
from ...arithmetic.doubles import Array

_MOST_STEPS = 200


def solve(
    value_and_slope: Callable[[Array, Any], tuple[Array, Array]],
    lo: Array,
    hi: Array,
    start: Array,
    tolerance: float,
) -> Array:
    """Roots between lo and hi, to an absolute `tolerance`; the nearer end where there is none.

    The function is given the current points and the indices of the problems that they belong to.

    >>> solve(lambda x, _: (x * x - 2, 2 * x), np.zeros(1), np.full(1, 9.0), np.ones(1), 1e-12)
    array([1.41421356])
    """
    roots = np.empty(len(start))
    active: Any = np.arange(len(start))
    x, last_move = np.clip(start, lo, hi), 2 * (hi - lo)
    for _ in range(_MOST_STEPS):
        value, slope = value_and_slope(x, active)
        lo, hi = np.where(value < 0, x, lo), np.where(value < 0, hi, x)
        newton = np.where(value == 0, x, x - value / slope)
        is_good = (newton >= lo) & (newton <= hi) & (abs(newton - x) <= 0.75 * last_move)
        following = np.where(is_good, newton, (lo + hi) / 2)
        x, last_move = following, abs(following - x)
        roots[active] = x
        goes_on = last_move > tolerance
        if not goes_on.any():
            return roots
        if not goes_on.all():
            active = active[goes_on]
            x, lo, hi, last_move = (part[goes_on] for part in (x, lo, hi, last_move))
    raise PrecisionError("a root was not found in doubles")
