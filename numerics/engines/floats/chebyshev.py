"""The Clenshaw-Curtis rule on [-1, 1], with the series that measures its error."""

import numpy as np
from numpy.polynomial import chebyshev

from ...arithmetic.doubles import Array

DEGREE = 32
NODES = np.sin(np.pi * np.arange(-DEGREE, DEGREE + 1, 2) / (2 * DEGREE))
_ENDS_HALVED = np.r_[0.5, np.ones(DEGREE - 1), 0.5]
_TURNS = np.outer(np.arange(DEGREE + 1), np.arange(DEGREE, -1, -1)) % (2 * DEGREE)
# From values at the nodes to Chebyshev coefficients.
TO_SERIES = np.cos(np.pi * _TURNS / DEGREE) * np.outer(_ENDS_HALVED, _ENDS_HALVED) * (2 / DEGREE)
WEIGHTS: Array = chebyshev.chebint(TO_SERIES, lbnd=-1).sum(axis=0)


def nodes_on(lo: Array, hi: Array) -> Array:
    """One column of nodes for each panel."""
    return (lo + hi) / 2 + (hi - lo) / 2 * NODES[:, None]


def misfit(values: Array) -> Array:
    """How far the polynomial through the nodes (axis 0) may be from the function."""
    last: Array = abs(np.tensordot(TO_SERIES[-3:], values, 1)).max(axis=0)
    return last
