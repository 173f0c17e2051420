"""The moments of a prior at many w."""

from functools import lru_cache
from typing import Any

import numpy as np

from ....theory.priors.prior import Prior
from ....theory.quantities import Moment
from ...arithmetic.doubles import EPS, Array, Mask, TrackedDouble, in_chunks
from .integrand import Integrand, Sample, constant_of
from .quadrature import Kernel, KernelValues, Memory, first_edges, integrate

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


def _has_kernel(moments: tuple[Moment, ...], kind: str) -> Mask:
    return np.array([moment.kernel == kind for moment in moments])


def gaussian_kernel(moments: tuple[Moment, ...], w: Array, w_rest: Any = 0.0) -> Kernel:
    """Each moment's kernel at w + w_rest, with w kappa formed without rounding.

    The "end" kernel does not depend on kappa, and is left out.
    """
    is_end, is_excess = (_has_kernel(moments, kind)[:, None, None] for kind in ("end", "excess"))
    w_head, w_tail, w = (part[:, None] for part in (head(w), w - head(w) + w_rest, w))
    if is_end.any():
        w_head, w_tail, w = (np.where(is_end, 0.0, part) for part in (w_head, w_tail, w))

    def kernel(sample: Sample) -> KernelValues:
        kappa, kappa_head = sample.kappa, head(np.ascontiguousarray(sample.kappa))
        rest = w_head * (kappa_head - kappa - sample.kappa_rest)
        rest -= w_tail * kappa
        error = w * (sample.kappa_error + 2.0**-24 * EPS * kappa)
        if not is_excess.any():
            return KernelValues(-w_head * kappa_head, rest, error)
        gap = w * sample.kappa_bar
        excess = np.where(gap > EPS, -np.expm1(-gap) / sample.kappa_bar, w)
        return KernelValues(-w_head * kappa_head, rest, error, np.where(is_excess, excess, 1.0))

    return kernel


def edges_for(integrand: Integrand, w: Array) -> Array:
    """The posterior's peak is near kappa = s/w, unless h moves it."""
    s = max(integrand.p / 2 + float(integrand.prior.a), 1.0)
    return first_edges(integrand, np.log(s / np.maximum(w, s)))


def batches(points: Array, size: int = 48) -> list[Any]:
    """Indices of neighbouring points, which can share their panels."""
    return in_chunks(np.argsort(points), size)


def moments_at(
    integrand: Integrand, w: Array, w_rest: Array, tolerance: float, memory: Memory
) -> TrackedDouble:
    """Indexed by moment and point, and without the prior's constant."""
    result = TrackedDouble(*np.empty((3, len(integrand.moments), len(w))))
    for batch in batches(w):
        kernel = gaussian_kernel(integrand.moments, w[batch], w_rest[batch])
        edges = edges_for(integrand, w[batch])
        result[:, batch] = integrate(integrand, kernel, edges, tolerance, memory)[0]
    for row in np.flatnonzero(_has_kernel(integrand.moments, "end")):
        result[row] *= TrackedDouble.rounded(np.exp(np.rint(w) - w - w_rest), 0.0, -np.rint(w))
    return result


@lru_cache(maxsize=64)
def constant(prior: Prior) -> TrackedDouble:
    """The factor that `moments_at` leaves out."""
    if not prior.divide_by_mass:
        return constant_of(prior)
    mass = moments_at(integrand_of(prior, 0, MASS), np.zeros(1), np.zeros(1), ACCURATE, {})
    return TrackedDouble(np.float64(1)) / mass[0, 0]
