"""Roots of increasing functions that are evaluated on arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev

from ....theory.errors import PrecisionError
from ...arithmetic.doubles import Array
from ...arithmetic.roots import root_between
from .table import NODES, TO_SERIES

_MOST_STEPS = 200
_LADDER = np.r_[0.0, 2.0 ** np.arange(-1, 8, 0.5)]
_NOISE = 4e-15


def solve(
    value_and_slope: Callable[[Array, Any], tuple[Array, Array]],
    lo: Array,
    hi: Array,
    start: Array,
    tolerance: float,
) -> Array:
    """Newton's method between lo and hi, to an absolute `tolerance`; the nearer end if no root.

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
            active, x, lo, hi, last_move = (a[goes_on] for a in (active, x, lo, hi, last_move))
    raise PrecisionError("a root was not found in doubles")


def crossing(log_odds: Callable[[Array], Array], tolerance: float) -> float:
    """The root on x >= 0 of an increasing function, or 0 if it starts at or above 0.

    A call costs the same for many points as for one, so the root is that of an interpolant.
    """
    x = _LADDER
    odds = log_odds(x)
    if odds[0] > -_NOISE:
        return 0.0
    while odds[-1] < 0:
        if x[-1] > 1e100:
            raise PrecisionError("the shrinkage weight stays below 1/2 up to |x| = 1e100")
        x = x[-1] * np.geomspace(1, 4, 9)  # Gently: with a light tail, far points are hard.
        odds = log_odds(x)
    while True:
        above = int(np.argmax(odds >= 0))
        centre, radius = (x[above] + x[above - 1]) / 2, (x[above] - x[above - 1]) / 2
        x = centre + radius * NODES
        odds = log_odds(x)
        series = TO_SERIES @ odds
        fits = abs(series[-2:]).sum() < tolerance * series[1] * centre / radius
        if fits or radius < 1e-13 * centre:
            return float(centre + radius * root_between(Chebyshev(series), -1.0, 1.0, 1e-15))
