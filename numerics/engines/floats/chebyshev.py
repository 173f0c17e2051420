"""The Clenshaw-Curtis rule on [-1, 1], with the series that measures its error."""

import numpy as np
from numpy.polynomial import chebyshev

from ...arithmetic.doubles import Array

DEGREE = 32
NODES = np.sin(np.pi * np.arange(-DEGREE, DEGREE + 1, 2) / (2 * DEGREE))


def _to_series() -> Array:
    ends_halved = np.r_[0.5, np.ones(DEGREE - 1), 0.5]
    turns = np.outer(np.arange(DEGREE + 1), np.arange(DEGREE, -1, -1)) % (2 * DEGREE)
    matrix: Array = np.cos(np.pi * turns / DEGREE) * np.outer(ends_halved, ends_halved)
    return matrix * (2 / DEGREE)


TO_SERIES = _to_series()  # From values at the nodes to Chebyshev coefficients.
WEIGHTS: Array = chebyshev.chebint(TO_SERIES, lbnd=-1).sum(axis=0)


def nodes_on(lo: Array, hi: Array) -> Array:
    """One column of nodes for each panel."""
    return (lo + hi) / 2 + (hi - lo) / 2 * NODES[:, None]


def weighted_sum(weights: Array, values: Array) -> Array:
    """Contract the last axis of `weights` with the first of `values`."""
    flat = weights @ values.reshape(len(values), -1)
    return flat.reshape(weights.shape[:-1] + values.shape[1:])


def misfit(values: Array) -> Array:
    """How far the polynomial through the nodes (axis 0) may be from the function."""
    last: Array = abs(weighted_sum(TO_SERIES[-3:], values)).max(axis=0)
    return last
