"""The |x| at which the shrinkage weight reaches 1/2."""

from collections.abc import Callable

import numpy as np
import sympy as sy
from numpy.polynomial import chebyshev

from ....theory.errors import PrecisionError
from ....theory.formulas.symbols import X
from ....theory.priors.prior import Prior
from ....theory.quantities import M0, M1, WEIGHT, Quantity
from ...arithmetic.doubles import Array, quiet
from .table import NODES, TO_SERIES
from .values import TOLERANCE, values

# log(weight/(1 - weight)): increasing in |x|, and nearly linear in x^2 about its root.
LOG_ODDS = Quantity("the weight's log odds", sy.log(WEIGHT.formula * M0 / M1, evaluate=False), X)
_LADDER = np.r_[0.0, 2.0 ** np.arange(-1, 8, 0.5)]
_NOISE = 4e-15


def threshold(prior: Prior) -> float:
    """For an admitted prior; 0 if the weight is never below 1/2.

    >>> from shrinkproof import horseshoe
    >>> round(threshold(horseshoe(tau=0.1)), 11)
    3.28357374524
    """
    if values(LOG_ODDS, prior, 1, np.zeros(1))[0] > TOLERANCE:
        return 0.0
    root = crossing(lambda x: values(LOG_ODDS, prior, 1, x), 1e-14)
    if root > 1:
        return root
    # The weight is level at x = 0, so a small root needs more digits than doubles have.
    from ...quantities.evaluate import evaluate

    return float(evaluate("threshold", prior, digits=17))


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
    with quiet():
        t = np.interp(0.0, odds, NODES)
        for _ in range(6):
            t -= chebyshev.chebval(t, series) / chebyshev.chebval(t, chebyshev.chebder(series))
    return float(centre + radius * np.clip(t, -1, 1))
