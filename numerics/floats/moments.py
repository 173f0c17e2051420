"""The moments of a prior at many w."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...theory.priors.prior import Prior
from ...theory.quantities import Moment
from .chebyshev import WEIGHTS
from .integrand import Integrand, Sample, constant_of, log_sigmoid
from .quadrature import Kernel, Tilt, first_edges, integrate
from .rough import EPS, Array, Rough, quiet

ACCURATE = 1e-13
MASS = (Moment(0),)

integrand_of = lru_cache(maxsize=64)(Integrand)


def head(x: Array) -> Array:
    """The leading 26 bits. A product of two heads is exact."""
    return (x.view(np.int64) & ~(2**27 - 1)).view(np.float64)


def half_square(x: Array) -> tuple[Array, Array]:
    """x^2/2 rounded, and what the rounding lost."""
    high = head(x)
    w = x * x / 2
    return w, (high * high / 2 - w) + (x - high) * (x + high) / 2


def gaussian_kernel(moments: tuple[Moment, ...], w: Array, w_rest: Any = 0.0) -> Kernel:
    """Each moment's kernel at w + w_rest, with w kappa formed without rounding."""
    is_end, is_excess = (
        np.array([m.kernel == kind for m in moments])[:, None, None] for kind in ("end", "excess")
    )
    w_head = head(w)[:, None]
    w_tail = (w - w_head[:, 0] + w_rest)[:, None]
    w = w[:, None]

    def kernel(sample: Sample) -> Tilt:
        kappa, kappa_rest = sample.kappa, sample.kappa_rest
        if is_end.any():
            kappa, kappa_rest = np.where(is_end, 1.0, kappa), np.where(is_end, 0.0, kappa_rest)
        kappa_head = head(np.ascontiguousarray(kappa))
        rest = -w_head * (kappa - kappa_head + kappa_rest) - w_tail * kappa
        error = w * (sample.kappa_error + 2.0**-24 * EPS * kappa)
        if not is_excess.any():
            return Tilt(-w_head * kappa_head, rest, error)
        gap = w * sample.kappa_bar
        excess = np.where(gap > EPS, -np.expm1(-gap) / sample.kappa_bar, w)
        return Tilt(-w_head * kappa_head, rest, error, np.where(is_excess, excess, 1.0))

    return kernel


def edges_for(integrand: Integrand, w: Array) -> Array:
    """The posterior's peak is near kappa = s/w, unless h moves it."""
    s = max(integrand.p / 2 + float(integrand.prior.a), 1.0)
    return first_edges(integrand, np.log(s / np.maximum(w, s)))


def batches(points: Array, size: int = 48) -> Iterator[Any]:
    """Indices of neighbouring points, which can share their panels."""
    order = np.argsort(points)
    return iter(np.array_split(order, -(-len(order) // size)) if len(order) else ())


def moments_at(integrand: Integrand, w: Array, w_rest: Array, tolerance: float) -> Rough:
    """Indexed by moment and point, and without the prior's constant."""
    result = Rough(*np.empty((3, len(integrand.moments), len(w))))
    for batch in batches(w):
        kernel = gaussian_kernel(integrand.moments, w[batch], w_rest[batch])
        edges = edges_for(integrand, w[batch])
        result[:, batch] = integrate(integrand, kernel, edges, tolerance)[0]
    return result


@lru_cache(maxsize=64)
def constant(prior: Prior) -> Rough:
    """The factor that `moments_at` leaves out."""
    if not prior.divide_by_mass:
        return constant_of(prior)
    mass = moments_at(integrand_of(prior, 0, MASS), np.zeros(1), np.zeros(1), ACCURATE)
    return Rough(np.float64(1)) / mass[0, 0]


class Rule(NamedTuple):
    """M_k(w) is the sum of exp(log_weight + k log_kappa - w kappa) over the nodes."""

    log_kappa: Array
    log_kappa_bar: Array
    log_weight: Array


def rule(prior: Prior, p: int, w: Array, moments: tuple[Moment, ...] = MASS) -> Rule:
    """Nodes and weights that are good for these moments at these w (a hundred or so at most)."""
    with quiet():
        integrand = integrand_of(prior, p, (*MASS, *moments))
        kernel = gaussian_kernel(integrand.moments, w)
        _, panels = integrate(integrand, kernel, edges_for(integrand, w), ACCURATE)
        sample, _ = integrand.sample(panels.lo, panels.hi, panels.sharp)
        scale = constant(prior)
        log_weight = (sample.whole + sample.fraction)[:, 0, 0] + np.log(scale.value) + scale.shift
        log_weight += np.log(np.outer(WEIGHTS, (panels.hi - panels.lo) / 2))
        u = sample.u[:, 0, 0].ravel("F")
        return Rule(log_sigmoid(u), log_sigmoid(-u), log_weight.ravel("F"))
