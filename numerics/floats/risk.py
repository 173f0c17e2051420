"""Quadratic risk as a Poisson mixture: given K ~ Poisson(|beta|^2/2), |Y|^2/2 is Gamma(p/2 + K)."""

import math
from collections.abc import Callable

import numpy as np

from ...theory.errors import PrecisionError
from ...theory.formulas.symbols import W
from ...theory.priors.prior import Prior
from ...theory.quantities import GAIN, WEIGHT, Quantity
from .chebyshev import WEIGHTS, misfit, nodes_on
from .rough import Array, quiet
from .values import TOLERANCE, values

_WEIGHT_AT_W = Quantity("weight", WEIGHT.formula, W)
_SHARP_RATE = 1e18  # Beyond this, |Y|^2/2 is its mean for all that a double can tell.
_MOST_HALVINGS = 30
_NORMS_AT_ONCE = 256


def risk(prior: Prior, p: int, norms: Array) -> Array:
    """The risk of an admitted prior's estimator where |beta| = norm.

    Stein's form, p - E[gain], cancels when the risk is far below p. So for |beta|^2 <= p the loss
    is expanded instead, by E[beta.Y f] = E[2K f].

    >>> from shrinkproof import half_cauchy
    >>> risk(half_cauchy(), 10, np.array([0, 100])).round(8)
    array([0.61336262, 9.9945044 ])
    """
    distinct, places = np.unique(norms, return_inverse=True)
    result = np.empty(len(distinct))
    with quiet():
        rates = np.minimum(distinct * distinct / 2, 1e300)
        is_near, is_far = 2 * rates <= p, rates > _SHARP_RATE
        for chosen, mean_loss in ((is_near, _expanded_loss), (~is_near & ~is_far, _steins_loss)):
            if chosen.any():
                result[chosen] = _mixture(lambda k, f=mean_loss: f(prior, p, k), rates[chosen])
        result[is_far] = p - values(GAIN, prior, p, rates[is_far] + p / 2)
    return result[places].reshape(np.shape(norms))


def _expanded_loss(prior: Prior, p: int, k: Array) -> Array:
    def parts(w: Array) -> Array:
        weight = values(_WEIGHT_AT_W, prior, p, w)
        return np.stack([2 * w * weight * weight, weight])

    # A weight of 1e-300 at the origin grows as fast as the Gamma density falls, far into its tail.
    least = values(_WEIGHT_AT_W, prior, p, np.zeros(1))[0]
    square, weight = _gamma_means(parts, p / 2 + k, 40 - 2 * np.log(max(least, 1e-160)), 0.0)
    loss: Array = square - 4 * k * weight + 2 * k
    return loss


def _steins_loss(prior: Prior, p: int, k: Array) -> Array:
    (gain,) = _gamma_means(lambda w: values(GAIN, prior, p, w)[None], p / 2 + k, 45.0, p)
    loss: Array = p - gain
    return loss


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
        return (first[rows] + np.minimum(steps, counts[rows])) * stride[rows]

    chunks = [slice(i, i + _NORMS_AT_ONCE) for i in range(0, len(rates), _NORMS_AT_ONCE)]
    needed = np.unique(np.concatenate([np.unique(orders(rows)) for rows in chunks]))
    terms, means = term(needed), np.empty(len(rates))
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
    stirling = np.where(
        k < len(_SMALL_STIRLING), small, np.sqrt(2 * np.pi * k) * np.exp(correction)
    )
    return np.where(k > 0, np.exp(-_deviance(k, rate)) / stirling, np.exp(-rate))


def _gamma_means(
    function: Callable[[Array], Array], shapes: Array, depth: float, floor: float
) -> Array:
    """E function(Gamma(shape)), for each row of the function's values and each (sorted) shape.

    The integral is over r = sqrt(2w), whose density is close to a normal one of variance 1/2. It
    is followed down to exp(-depth) above the mode.
    """
    modes = np.sqrt(2 * shapes - 1)
    below, above = 8.0, math.sqrt(2 * depth)
    cells = np.unique(np.floor(modes / 2))[:, None] + np.arange(-below / 2, above / 2 + 1)
    lo = 2 * np.unique(cells[cells >= 0])
    hi = lo + 2
    sums, mass = 0.0, np.zeros(len(shapes))
    for _ in range(_MOST_HALVINGS):
        r = nodes_on(lo, hi)
        found = function(r * r / 2)
        # Pair each panel with the shapes that reach it.
        start, stop = np.searchsorted(modes, lo - above), np.searchsorted(modes, hi + below)
        panel = np.repeat(np.arange(len(lo)), stop - start)
        shape = np.arange(len(panel)) + np.repeat(stop - np.cumsum(stop - start), stop - start)
        density = _radial_density(r[:, panel], shapes[shape]) * ((hi - lo) / 2)[panel]
        products = found[:, :, panel] * density
        integrals, masses = WEIGHTS @ products, WEIGHTS @ density
        size = abs(sums) + _by_shape(shape, abs(integrals), len(shapes))
        allowed = TOLERANCE / 20 * np.maximum(size, floor)[:, shape] + 1e-310
        errors = np.stack([misfit(part) for part in found])[:, panel] * masses
        errors += np.stack([misfit(part) for part in products]) * (modes[shape] < 100)
        halve = np.bincount(panel, (errors > allowed).any(axis=0), len(lo)) > 0
        sums = sums + _by_shape(shape, integrals * ~halve[panel], len(shapes))
        mass += np.bincount(shape, masses * ~halve[panel], len(shapes))
        if not halve.any():
            return np.asarray(sums / mass)
        middle = (lo + hi)[halve] / 2
        lo, hi = np.concatenate([lo[halve], middle]), np.concatenate([middle, hi[halve]])
        if len(lo) > 10_000:
            break
    raise PrecisionError("the risk's integral did not settle in doubles; ask for digits")


def _by_shape(shape: Array, rows: Array, count: int) -> Array:
    return np.stack([np.bincount(shape, row, count) for row in rows])


def _radial_density(r: Array, shape: Array) -> Array:
    """r^(2 shape - 1) exp(-r^2/2), divided by its greatest value."""
    w, mode = r * r / 2, shape - 0.5
    return np.exp(-np.where(mode > 0, _deviance(mode, w), w))
