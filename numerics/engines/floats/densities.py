"""The prior density of theta, which given u = logit(kappa) is normal with the precision exp(u)."""

from contextlib import suppress
from functools import partial

import numpy as np

from ....theory.errors import PrecisionError
from ....theory.priors.prior import Prior
from ....theory.quantities import LOG_MARGINAL
from ...arithmetic.doubles import EPS, Array
from .integrand import Sample
from .moments import MASS, TOLERANCE, batches, from_moments, integrand_of
from .quadrature import KernelValues, first_edges, integrate
from .table import tabulated
from .window import Window

_LOWEST = -746.0  # Of the logarithm of a double.


def log_density_of_theta(prior: Prior, sizes: Array, floor: float) -> Array:
    """NaN where it is not confirmed, as at 0. With the floor 0, it is to be exponentiated."""
    result, away = np.full(len(sizes), np.nan), sizes > 0
    logs = np.log(sizes[away])
    least = logs.min(initial=np.inf)  # It is smooth in log |theta|, which a table needs from 0.
    at = partial(_at, prior, floor)
    if len(logs) and floor:
        result[away] = tabulated(lambda v: at(np.exp(v + least)), logs - least, TOLERANCE, floor)
    else:
        result[away] = at(sizes[away])
    return result


def _at(prior: Prior, floor: float, sizes: Array) -> Array:
    window, prior = Window.of(prior.support), prior.inside()
    integrand, result = integrand_of(prior, 0, MASS), np.full(len(sizes), np.nan)
    for batch in batches(sizes):
        turns = -2 * np.log(sizes[batch])

        def kernel(sample: Sample, turns: Array = turns) -> KernelValues:
            u = window.logit(sample.u)
            past = u - turns[:, None]
            decay = np.exp(np.minimum(past, 690.0)) / 2
            error = EPS * (decay * (abs(past) + abs(turns[:, None]) + 2) + abs(u))
            return KernelValues(-decay, u / 2, error)

        with suppress(PrecisionError):
            moments, _ = integrate(integrand, kernel, first_edges(integrand, turns), TOLERANCE / 8)
            found = from_moments(LOG_MARGINAL, prior, 1, sizes[batch], MASS, moments)
            allowed = TOLERANCE / 2 * np.maximum(floor * abs(found.value), 1)
            vanishes = (floor == 0) & (found.value + found.error < _LOWEST)
            result[batch] = np.where((found.error <= allowed) | vanishes, found.value, np.nan)
    return result
