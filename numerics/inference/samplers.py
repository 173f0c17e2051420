"""Draws of kappa: independent by inversion, or the half-Cauchy paper's chain (Section 5.1)."""

from typing import Any

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from ..arithmetic.doubles import Array, Mask, in_chunks
from ..engines.floats.chebyshev import DEGREE, TO_SERIES
from ..engines.floats.integrand import Integrand, log_sigmoid
from ..engines.floats.moments import ACCURATE, MASS, edges_for, gaussian_kernel
from ..engines.floats.quadrature import densities, integrate
from ..engines.floats.roots import solve

_CELLS = 32
_CELL_DEGREE = 9
_CHUNK = 8192

# From a panel's values to the density's polynomial on each of its equal cells.
_IN_CELL = chebyshev.chebpts1(_CELL_DEGREE + 1)
_IN_PANEL = (2 * np.arange(_CELLS)[:, None] + 1 + _IN_CELL) / _CELLS - 1
_TO_VALUES = chebyshev.chebvander(_IN_PANEL, DEGREE) @ TO_SERIES
_TO_CELLS = np.linalg.inv(polynomial.polyvander(_IN_CELL, _CELL_DEGREE)) @ _TO_VALUES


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


def metropolis(
    integrand: Integrand, w: float, steps: int, rng: np.random.Generator
) -> tuple[Array, Mask]:
    """Independence Metropolis-Hastings from kappa = 1/2, proposing Beta(max(a, 1/2), 1/2).

    The target is kappa's posterior given y alone, so the chain does not involve beta. The result is
    u = log(kappa/(1-kappa)) after each step, and whether that step moved.
    """
    a, b = max(float(integrand.prior.a), 0.5), 0.5
    # A ratio of gamma variables keeps the digits of both kappa and 1 - kappa.
    u = np.r_[0.0, np.log(rng.standard_gamma(a, steps) / rng.standard_gamma(b, steps))]
    log_kappa = log_sigmoid(u)
    chunks = in_chunks(u, _CHUNK)
    log_target = np.concatenate([integrand.log_at(part) for part in chunks]) - w * np.exp(log_kappa)
    log_ratio = log_target - a * log_kappa - b * log_sigmoid(-u)

    ratios, slack = log_ratio.tolist(), rng.standard_exponential(steps).tolist()
    current, state = ratios[0], np.zeros(steps + 1, int)
    for step in range(1, steps + 1):
        if ratios[step] + slack[step - 1] > current:
            current, state[step] = ratios[step], step
    return u[np.maximum.accumulate(state)[1:]], state[1:] > 0


def effective_size(series: Array) -> float:
    """Geyer's initial monotone sequence estimate, and never more than the states visited.

    >>> effective_size(np.ones(1000)), round(effective_size(np.repeat([0.0, 1, 0, 1], 250)))
    (1.0, 4)
    """
    states = 1 + np.count_nonzero(np.diff(series))
    if states == 1:
        return 1.0
    count, centred = len(series), series - series.mean()
    size = 1 << (2 * count - 1).bit_length()
    spectrum = np.fft.rfft(centred / abs(centred).max(), size)
    covariance = np.fft.irfft(abs(spectrum) ** 2, size)[: count - count % 2]
    pairs = covariance.reshape(-1, 2).sum(axis=1) / covariance[0]
    time = 2 * np.maximum(np.minimum.accumulate(pairs), 0.0).sum() - 1
    return float(min(count / max(time, 1.0), states))
