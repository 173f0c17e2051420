"""Independent draws of kappa, by inverting its posterior distribution function."""

from typing import Any

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ..arithmetic.doubles import Array, in_chunks
from ..engines.floats.chebyshev import DEGREE, TO_SERIES
from ..engines.floats.integrand import Integrand
from ..engines.floats.moments import ACCURATE, MASS, edges_for, gaussian_kernel
from ..engines.floats.quadrature import densities, integrate
from ..engines.floats.roots import solve

_CELLS = 32
_CELL_DEGREE = 9
_CHUNK = 8192


def _to_cells() -> Array:
    """From a panel's values to the density's polynomial on each of its equal cells."""
    t = chebyshev.chebpts1(_CELL_DEGREE + 1)
    places = (2 * np.arange(_CELLS)[:, None] + 1 + t) / _CELLS - 1
    to_values = chebyshev.chebvander(places, DEGREE) @ TO_SERIES
    matrix: Array = np.linalg.inv(polynomial.polyvander(t, _CELL_DEGREE)) @ to_values
    return matrix


_TO_CELLS = _to_cells()


class KappaPosterior:
    """The law of u = log(kappa/(1-kappa)) given w, as a piecewise polynomial in asinh u."""

    def __init__(self, integrand: Integrand, w: float) -> None:
        kernel = gaussian_kernel(MASS, np.array([w]))
        _, panels = integrate(integrand, kernel, edges_for(integrand, np.array([w])), ACCURATE)
        _, density = densities(integrand, kernel, panels)
        radius = (panels.hi - panels.lo) / (2 * _CELLS)
        self._radius = np.repeat(radius, _CELLS)
        self._centre = (panels.lo[:, None] + np.outer(radius, np.arange(1, 2 * _CELLS, 2))).ravel()
        cells = (_TO_CELLS @ density[:, 0]).transpose(1, 2, 0).reshape(_CELL_DEGREE + 1, -1)
        self._within = polynomial.polyint(cells, lbnd=-1)
        self._mass = np.maximum(self._within.sum(axis=0), 0.0)
        self._before = np.r_[0.0, np.cumsum(self._mass)]

    def quantile(self, q: Array) -> Array:
        """u at probabilities 0 <= q < 1, to about 1e-13 in probability."""
        chunks = in_chunks(q * self._before[-1], _CHUNK)
        return np.concatenate([self._invert(chunk) for chunk in chunks])

    def _invert(self, target: Array) -> Array:
        cell = np.minimum(np.searchsorted(self._before, target, "right"), len(self._mass)) - 1
        powers, remaining = self._within.take(cell, axis=1), target - self._before[cell]
        powers[0] -= remaining

        def value_and_slope(t: Array, rows: Any) -> tuple[Array, Array]:
            chosen = powers if len(rows) == len(cell) else powers.take(rows, axis=1)
            value, slope = chosen[-1].copy(), np.zeros(len(t))
            for row in chosen[-2::-1]:
                slope *= t
                slope += value
                value *= t
                value += row
            return value, slope

        # Start from the root of the quadratic part, so that two steps usually suffice.
        ones, line = np.ones(len(cell)), -powers[0] / powers[1]
        start = np.nan_to_num(line * (1 - line * powers[2] / powers[1]))
        t = solve(value_and_slope, -ones, ones, start, 1e-6)  # The next step would be its square.
        u: Array = np.sinh(self._centre[cell] + self._radius[cell] * t)
        return u
