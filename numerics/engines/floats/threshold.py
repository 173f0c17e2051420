"""The |x| at which the shrinkage weight reaches 1/2."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from ....theory.errors import PrecisionError
from ...arithmetic.doubles import Array, quiet
from .roots import solve
from .table import NODES, TO_SERIES

_LADDER = np.r_[0.0, 2.0 ** np.arange(-1, 8, 0.5)]
_NOISE = 4e-15


def crossing(log_odds: Callable[[Array], Array], tolerance: float) -> float:
    """The root on x >= 0 of an increasing function, or 0 if it starts at or above 0."""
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
        if (
            abs(series[-2:]).sum() < tolerance * series[1] * centre / radius
            or radius < 1e-13 * centre
        ):
            break

    def value_and_slope(t: Array, _: object) -> tuple[Any, Any]:
        return chebyshev.chebval(t, series), chebyshev.chebval(t, chebyshev.chebder(series))

    with quiet():
        (t,) = solve(value_and_slope, NODES[:1], NODES[-1:], np.interp([0.0], odds, NODES), 1e-15)
    return float(centre + radius * t)
