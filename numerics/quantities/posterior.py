"""Tail probabilities and quantiles of theta given one observation x with unit noise, in doubles.

Given kappa, theta is N((1-kappa) x, 1-kappa), so each is one more integral over kappa.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from ...theory.errors import InputError, PrecisionError
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ..arithmetic.doubles import EPS, TINY, Array, quiet
from ..engines.floats.chebyshev import WEIGHTS
from ..engines.floats.integrand import Integrand, Sample
from ..engines.floats.moments import MASS, batches
from ..engines.floats.quadrature import KernelValues, Panels, densities, integrate
from ..engines.floats.roots import solve
from ..engines.floats.scales import Scales, scaled_batches, scaled_edges, scaled_kernel
from ..engines.floats.table import FEW, tabulated
from ..engines.floats.window import Window
from .admit import admit
from .doubles import LARGEST_X, as_array, broadcast, by_group, observations, plain

Pairwise = Callable[[Array, Array], Array]

_TOLERANCE = 1e-10
_LOG_NOTHING = -800.0
_UNDERFLOWS, _VANISHES = -37.0, -42.0
_LOG_LEAST = -708.0
_LEAST_Q = 1e-300  # The normal tails that add up to q must not underflow.
_MOST_PASSES = 12
_TABLE_TOLERANCE = 1e-7
_NUDGE = 1e-6
_AS_GIVEN = np.zeros(1)  # The logarithm of a factor on the prior's own scale.


def posterior_tail(prior: Prior | str, x: object, theta: object = 0) -> Any:
    """The posterior probability that the mean behind x exceeds `theta`, to a relative 1e-10.

    `x` and `theta` broadcast. For the lower tail, negate both.

    >>> round(posterior_tail("horseshoe(tau=0.1)", 3), 6)
    0.818811
    >>> print(f"{posterior_tail('horseshoe(tau=1e-100)', 0, theta=1):.4e}")
    5.3040e-102
    """
    theta, x = broadcast(as_array(theta, "theta"), "theta", observations(x))
    with exclusive(), quiet():
        tail = partial(_tail, Scales(admit(prior, 1)))
        return plain(np.clip(_on_pairs(tail, x, theta, _TOLERANCE, 0.0), 0.0, 1.0))


def quantile(prior: Prior, x: object, q: object) -> Any:
    """In doubles. `x` and `q` broadcast."""
    q, x = broadcast(as_array(q, "q"), "q", observations(x))
    if not ((q > 0) & (q < 1)).all():
        raise InputError(f"q must lie strictly between 0 and 1; got {q[(q <= 0) | (q >= 1)][0]:g}")
    if q.min(initial=1) < _LEAST_Q:
        raise PrecisionError(f"doubles cannot confirm a quantile at q below {_LEAST_Q:g}")
    with exclusive(), quiet():
        upper = partial(_upper_quantile, Scales(admit(prior, 1)))
        floor = upper(np.zeros(1), np.full(1, 0.25))[0] if x.size > FEW else 0.0
        side = np.where(q < 0.5, -1.0, 1.0)  # By symmetry, work in the smaller tail.
        found = _on_pairs(upper, side * x, np.minimum(q, 1 - q), 10 * _TOLERANCE, floor)
        return plain(np.where((x == 0) & (q == 0.5), 0.0, side * found))


def upper_quantiles(scales: Scales, x: Array, log_tau: Array, tail: float) -> Array:
    """Each x has a global scale of its own."""
    result = np.empty(len(x))
    for batch, own in scaled_batches(x, log_tau, 48):
        tails = np.full(len(batch), tail)
        result[batch] = _upper_quantile(scales, x[batch], tails, own, _TABLE_TOLERANCE)
    return result


def where_quantile_is_zero(scales: Scales, log_tau: Array, tail: float) -> Array:
    """The x at which theta > 0 has this probability, for each scale."""
    zeros = np.zeros(len(log_tau))

    def excess(x: Array, rows: Any) -> tuple[Array, Array]:
        both = (_tail(scales, at, zeros[rows], log_tau[rows]) for at in (x, x + _NUDGE))
        here, beside = (ndtri(np.maximum(tails, _LEAST_Q)) - ndtri(tail) for tails in both)
        return here, (beside - here) / _NUDGE

    return solve(excess, zeros - 64, zeros, zeros - 3, _NUDGE)


def _on_pairs(function: Pairwise, x: Array, keys: Array, tolerance: float, floor: float) -> Array:
    """Tabulate in x where many points share a key, and otherwise go point by point."""

    def in_batches(x: Array, keys: Array) -> Array:
        result = np.empty(len(x))
        for batch in batches(abs(x)):
            result[batch] = function(x[batch], keys[batch])
        return result

    def at_sizes(sign: int, key: float, sizes: Array) -> Array:
        return in_batches(sign * sizes, np.full(len(sizes), key))

    def for_key(key: float, x: Array) -> Array:
        result = np.empty(len(x))
        for sign, chosen in ((1, x >= 0), (-1, x < 0)):
            on_side = partial(at_sizes, sign, key)
            result[chosen] = tabulated(on_side, abs(x[chosen]), tolerance, floor)
        return result

    if x.size > FEW * len(np.unique(keys)):
        return by_group(for_key, keys, x)
    return in_batches(x.ravel(), keys.ravel()).reshape(x.shape)


class _Spread(NamedTuple):
    """kappa and sqrt(1 - kappa) at some nodes."""

    kappa: Array
    root: Array

    @classmethod
    def at(cls, u: Array, window: Window) -> "_Spread":
        _, _, log_kappa, log_bar = window.logs(u)
        return cls(np.exp(log_kappa), np.exp(np.maximum(log_bar / 2, -744.0)))

    def standardised(self, x: Array, theta: Array) -> Array:
        """((1-kappa) x - theta)/sqrt(1-kappa)."""
        kappa, root = self
        z = np.where(kappa < 0.5, (x - theta - x * kappa) / root, x * root - theta / root)
        return np.clip(z, -1e9, 1e9)


def _log_normal_tail(z: Array) -> Array:
    """log Phi(z), with a floor. `log_ndtr` is slow, and needed only where Phi underflows."""
    log = np.log(ndtr(z))
    low = z < _UNDERFLOWS
    log[low] = _LOG_NOTHING
    low &= z > _VANISHES
    log[low] = np.logaddexp(log_ndtr(z[low]), _LOG_NOTHING)
    return np.asarray(log)


def _integrated_tail(
    integrand: Integrand,
    x: Array,
    theta: Array,
    window: Window,
    edges: Array,
    tolerance: float = _TOLERANCE,
) -> tuple[Array, Panels]:
    marginal = scaled_kernel(MASS, x, window)

    def kernel(sample: Sample) -> KernelValues:
        """Two rows: the marginal, and its part above theta."""
        exact, rest, error, _ = marginal(sample)
        z = _Spread.at(sample.u, window).standardised(x[:, None], theta[:, None])
        log_tail = _log_normal_tail(z)
        both = np.concatenate(np.broadcast_arrays(rest, rest + log_tail), axis=1)
        return KernelValues(exact, both, error - 8 * EPS * log_tail)

    found, panels = integrate(integrand, kernel, edges, tolerance / 20)
    tail = (found[1] / found[0]).plain()
    if not (tail.error <= tolerance * tail.value + 8 * TINY).all():
        raise PrecisionError(f"doubles cannot confirm the posterior of {integrand.prior} at x")
    return tail.value, panels


def _tail(scales: Scales, x: Array, theta: Array, log_tau: Array = _AS_GIVEN) -> Array:
    sizes, window = np.stack([x, np.minimum(abs(theta), LARGEST_X)]), scales.window(log_tau)
    edges = scaled_edges(scales.integrand, sizes, window)
    return _integrated_tail(scales.integrand, x, theta, window, edges)[0]


def _upper_quantile(
    scales: Scales,
    x: Array,
    tail: Array,
    log_tau: Array = _AS_GIVEN,
    tolerance: float = _TOLERANCE,
) -> Array:
    """Solve on a fixed rule, then let the rule adapt to the solution, until the two agree."""
    integrand, window = scales.integrand, scales.window(log_tau)
    theta, edges = np.zeros(len(x)), scaled_edges(integrand, x, window)
    kernel = scaled_kernel(MASS, x, window)
    _, panels = integrate(integrand, kernel, edges, tolerance / 20)
    for _ in range(_MOST_PASSES):
        u, density = densities(integrand, kernel, panels)
        theta = _quantile_on(_Spread.at(u.ravel(), window), density, x, tail, theta, tolerance)
        edges = panels.edges
        _, panels = _integrated_tail(integrand, x, theta, window, edges, tolerance)
        if len(panels.edges) == len(edges):
            return theta
    raise PrecisionError(f"a posterior quantile of {integrand.prior} did not settle in doubles")


def _quantile_on(
    nodes: _Spread, density: Array, x: Array, tail: Array, guess: Array, tolerance: float
) -> Array:
    """Newton's method in log|theta|, since a quantile may be as small as tau."""
    mass = (density * WEIGHTS[:, None, None]).transpose(1, 0, 2).reshape(len(x), -1)
    matters = (mass > tolerance**2 * tail[:, None]).any(axis=0)
    mass, spread = mass[:, matters], _Spread(*(part[:, matters] for part in nodes))
    at_zero = (mass * ndtr(x[:, None] * spread.root)).sum(axis=1)
    sign = np.where(abs(at_zero - tail) < 4 * EPS * tail, 0.0, np.sign(at_zero - tail))

    def excess(log_size: Array, rows: Any) -> tuple[Array, Array]:
        size, own = np.exp(log_size), _Spread(*(p[rows] if len(p) > 1 else p for p in spread))
        z = own.standardised(x[rows, None], (sign[rows] * size)[:, None])
        above = (mass[rows] * ndtr(z)).sum(axis=1)
        density = (mass[rows] * np.exp(-z * z / 2) / own.root).sum(axis=1) / np.sqrt(2 * np.pi)
        return sign[rows] * np.log(tail[rows] / above), size * density / above

    weight = (mass * spread.root**2).sum(axis=1)
    normal = weight * x - np.sqrt(weight) * ndtri(tail)
    start = np.log(abs(np.where(guess == 0, normal, guess)))
    log_size = solve(
        excess, np.full(len(x), _LOG_LEAST - 1), np.log(abs(x) + 40), start, tolerance / 100
    )
    return np.where(log_size > _LOG_LEAST, sign * np.exp(log_size), 0.0)
