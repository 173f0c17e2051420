"""Quadratic risk as a Poisson mixture: given K ~ Poisson(|beta|^2/2), |Y|^2/2 is Gamma(p/2 + K)."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ....theory.errors import PrecisionError
from ....theory.quantities import GAIN, WEIGHT_AT_W, Quantity
from ...arithmetic.doubles import Array, in_chunks
from .chebyshev import WEIGHTS, misfit, nodes_on
from .moments import TOLERANCE

Values = Callable[[Quantity, Array], Array]  # A quantity of the prior, at each w.

_SHARP_RATE = 1e18  # Beyond this, |Y|^2/2 is its mean for all that a double can tell.
_BELOW = 8.0  # How far below its mode the radial density matters.
_NORMAL = 100  # Beyond this mode it is known to be smooth, and its misfit would only show rounding.
_MOST_HALVINGS = 30
_MOST_PANELS = 5000
_NORMS_AT_ONCE = 256
_ORDERS_AT_ONCE = 2048


def risk_from(values: Values, p: int, norms: Array) -> Array:
    """The risk of the Bayes estimator where |beta| = norm.

    Stein's form, p - E[gain], cancels when the risk is far below p. So for |beta|^2 <= p the loss
    is expanded instead, by E[beta.Y f] = E[2K f].
    """
    is_near, result = norms * norms <= p, np.empty(len(norms))
    if is_near.any():
        result[is_near] = _mixture(partial(_expanded_loss, values, p), norms[is_near] ** 2 / 2)
    result[~is_near] = p - mean_gain(values, p, norms[~is_near])
    return result


def mean_gain(values: Values, p: int, norms: Array) -> Array:
    """p less the risk, with an error that is small beside p."""
    rates, result = np.minimum(norms * norms / 2, 1e300), np.empty(len(norms))
    is_far = rates > _SHARP_RATE
    if not is_far.all():
        result[~is_far] = _mixture(partial(_mean_gain, values, p), rates[~is_far])
    result[is_far] = values(GAIN, rates[is_far] + p / 2)
    return result


def _expanded_loss(values: Values, p: int, k: Array) -> Array:
    def parts(w: Array) -> Array:
        weight = values(WEIGHT_AT_W, w)
        return np.stack([2 * w * weight * weight, weight])

    # A weight of 1e-300 at the origin grows as fast as the Gamma density falls, far into its tail.
    least = values(WEIGHT_AT_W, np.zeros(1))[0]
    square, weight = _gamma_means(parts, p / 2 + k, 40 - 2 * np.log(max(least, 1e-160)), 0.0)
    return np.asarray(square - 4 * k * weight + 2 * k)


def _mean_gain(values: Values, p: int, k: Array) -> Array:
    (gain,) = _gamma_means(lambda w: values(GAIN, w)[None], p / 2 + k, 45.0, p)
    return np.asarray(gain)


def _mixture(term: Callable[[Array], Array], rates: Array) -> Array:
    """The Poisson mean of term(K) for each rate.

    The summand is smooth on the scale sqrt(rate), so a stride of a third of that loses nothing.
    """
    spread = np.sqrt(rates)
    stride = np.where(rates > 100, 2.0 ** np.floor(np.log2(spread / 3)), 1.0)[:, None]
    first = np.floor(np.maximum(rates - 10 * spread, 0)[:, None] / stride)
    counts = np.ceil((20 * spread[:, None] + 30) / stride)
    steps = np.arange(counts.max() + 1)

    def orders(rows: slice) -> Array:
        return np.asarray((first[rows] + np.minimum(steps, counts[rows])) * stride[rows])

    chunks = [slice(i, i + _NORMS_AT_ONCE) for i in range(0, len(rates), _NORMS_AT_ONCE)]
    needed = np.unique(np.concatenate([np.unique(orders(rows)) for rows in chunks]))
    terms = np.concatenate([term(k) for k in in_chunks(needed, _ORDERS_AT_ONCE)])
    means = np.empty(len(rates))
    for rows in chunks:
        k = orders(rows)
        weights = _poisson(k, rates[rows, None]) * (steps <= counts[rows])
        means[rows] = (weights * terms[np.searchsorted(needed, k)]).sum(1) / weights.sum(1)
    return means


def _deviance(k: Array, mean: Array) -> Array:
    """k log(k/mean) + mean - k, without the cancellation near k = mean."""
    v = (k - mean) / (k + mean)
    series = np.polyval(1 / np.arange(19, 1, -2), v * v)
    near = (k - mean) * v + 2 * k * v * v * v * series
    return np.where(abs(v) < 0.1, near, k * np.log(k / mean) + mean - k)


_SMALL_STIRLING = np.array([math.factorial(k) * math.exp(k) / k**k for k in range(40)])


def _poisson(k: Array, rate: Array) -> Array:
    """Poisson probabilities in Loader's saddle-point form, which keeps its digits at any rate."""
    correction = np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], k**-2.0) / k
    small = _SMALL_STIRLING.take(k.astype(int), mode="clip")
    large = np.sqrt(2 * np.pi * k) * np.exp(correction)
    stirling = np.where(k < len(_SMALL_STIRLING), small, large)
    return np.where(k > 0, np.exp(-_deviance(k, rate)) / stirling, np.exp(-rate))


def _gamma_means(
    function: Callable[[Array], Array], shapes: Array, depth: float, floor: float
) -> Array:
    """E function(Gamma(shape)), for each row of the function's values and each (sorted) shape.

    The integral is over r = sqrt(2w), whose density is close to a normal one of variance 1/2. It
    is followed down to exp(-depth) above the mode. Panels are halved until the function fits.
    """
    modes, above = np.sqrt(2 * shapes - 1), math.sqrt(2 * depth)
    cells = np.unique(np.floor(modes / 2))[:, None] + np.arange(-_BELOW / 2, above / 2 + 1)
    lo = 2 * np.unique(cells[cells >= 0])
    hi = lo + 2
    sums, mass = np.zeros((1, len(shapes))), np.zeros(len(shapes))
    for _ in range(_MOST_HALVINGS):
        r = nodes_on(lo, hi)
        found = function(r * r / 2)
        panel, shape = _pairs(*np.searchsorted(modes, [lo - above, hi + _BELOW]))
        density = _radial_density(r[:, panel], shapes[shape]) * ((hi - lo) / 2)[panel]
        integrals, masses = WEIGHTS @ (found[:, :, panel] * density), WEIGHTS @ density
        size = abs(sums) + _by_shape(shape, abs(integrals), len(shapes))
        allowed = TOLERANCE / 20 * np.maximum(size, floor)[:, shape] + 1e-310
        errors = np.stack([misfit(row)[panel] * masses for row in found])
        errors += misfit(density) * abs(found).max(axis=1)[:, panel] * (modes[shape] < _NORMAL)
        halve = np.bincount(panel, (errors > allowed).any(axis=0), len(lo)) > 0
        sums = sums + _by_shape(shape, integrals * ~halve[panel], len(shapes))
        mass += np.bincount(shape, masses * ~halve[panel], len(shapes))
        if not halve.any():
            return sums / mass
        if halve.sum() > _MOST_PANELS:
            break
        middle = (lo + hi)[halve] / 2
        lo, hi = np.concatenate([lo[halve], middle]), np.concatenate([middle, hi[halve]])
    raise PrecisionError("the risk's integral did not settle in doubles; ask for digits")


def _pairs(start: Any, stop: Any) -> tuple[Any, Any]:
    """Every (i, j) with start[i] <= j < stop[i]."""
    counts = stop - start
    i = np.repeat(np.arange(len(counts)), counts)
    return i, np.arange(len(i)) + np.repeat(stop - np.cumsum(counts), counts)


def _by_shape(shape: Array, rows: Array, count: int) -> Array:
    return np.stack([np.bincount(shape, row, count) for row in rows])


def _radial_density(r: Array, shape: Array) -> Array:
    """r^(2 shape - 1) exp(-r^2/2), divided by its greatest value."""
    w, mode = r * r / 2, shape - 0.5
    return np.exp(-np.where(mode > 0, _deviance(mode, w), w))
