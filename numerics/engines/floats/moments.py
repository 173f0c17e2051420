"""The moments of a prior at many w, and a quantity from them, confirmed to a tolerance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sy

from ....theory import quantities
from ....theory.errors import PrecisionError
from ....theory.formulas.symbols import W
from ....theory.priors.prior import Prior
from ....theory.quantities import SUPPORT, Moment, Quantity
from ...arithmetic.doubles import DOUBLES, EPS, TINY, Array, Mask, TrackedDouble, in_chunks
from ...arithmetic.program import Program
from .integrand import Integrand, Sample, constant_of
from .quadrature import Kernel, KernelValues, Memory, first_edges, integrate

ACCURATE = 1e-13
MASS = (Moment(0),)

integrand_of = lru_cache(maxsize=64)(Integrand)
_inside = lru_cache(maxsize=256)(Quantity.inside)
TOLERANCE = 1e-12
_TIGHTEST = 3e-15
_SIGNED = (quantities.DELTA, quantities.DELTA1, quantities.DELTA2, quantities.GAIN)


def _head(x: Array) -> Array:
    """The leading 26 bits. A product of two heads is exact."""
    return (x.view(np.int64) & ~(2**27 - 1)).view(np.float64)


def half_square(x: Array) -> tuple[Array, Array]:
    """x^2/2 rounded, and what the rounding lost."""
    high = _head(x)
    w = x * x / 2
    return w, (high * high / 2 - w) + (x - high) * (x + high) / 2


def _has_kernel(moments: tuple[Moment, ...], kind: str) -> Mask:
    return np.array([moment.kernel == kind for moment in moments])


def gaussian_kernel(moments: tuple[Moment, ...], w: Array, w_rest: Any = 0.0) -> Kernel:
    """Each moment's kernel at w + w_rest, with w kappa formed without rounding.

    The "end" kernel does not depend on kappa, and is left out.
    """
    is_end, is_excess = (_has_kernel(moments, kind)[:, None, None] for kind in ("end", "excess"))
    w_head, w_tail, w = (part[:, None] for part in (_head(w), w - _head(w) + w_rest, w))
    if is_end.any():
        w_head, w_tail, w = (np.where(is_end, 0.0, part) for part in (w_head, w_tail, w))

    def kernel(sample: Sample) -> KernelValues:
        kappa, kappa_head = sample.kappa, _head(np.ascontiguousarray(sample.kappa))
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
def _constant(prior: Prior) -> TrackedDouble:
    """The factor that `moments_at` leaves out."""
    if not prior.divide_by_mass:
        return constant_of(prior)
    mass = moments_at(integrand_of(prior, 0, MASS), np.zeros(1), np.zeros(1), ACCURATE, {})
    return TrackedDouble(np.float64(1)) / mass[0, 0]


def error_floor(quantity: Quantity, p: int) -> float:
    """The size against which the error of a smaller value is judged."""
    return p if quantity in _SIGNED else 1.0 if quantity.formula.has(sy.log) else 0.0


@lru_cache(maxsize=64)
def logarithm(quantity: Quantity) -> Quantity:
    formula = sy.log(quantity.formula, evaluate=False)
    return replace(quantity, name=f"log {quantity.name}", formula=formula)


@lru_cache(maxsize=256)
def _formula(quantity: Quantity, prior: Prior, p: int, has_support: bool) -> Program:
    inputs = [quantity.variable, *quantity.moments, *(SUPPORT if has_support else ())]
    return Program([quantity.for_prior(prior, p)], inputs, DOUBLES)


def moments_in(wanted: Sequence[Quantity]) -> tuple[Moment, ...]:
    return tuple(dict.fromkeys(m for quantity in wanted for m in quantity.moments.values()))


def from_moments(
    quantity: Quantity,
    prior: Prior,
    p: int,
    points: Array,
    rows: Sequence[Moment],
    moments: TrackedDouble,
    support: Sequence[Array] = (),
) -> TrackedDouble:
    """Put moments, one a row and without the prior's constant, into the quantity's formula."""
    inputs = [moments[rows.index(moment)] for moment in quantity.moments.values()]
    if quantity.depends_on_constant:
        inputs = [moment * _constant(prior) for moment in inputs]
    inputs += map(TrackedDouble.rounded, support)
    (result,) = _formula(quantity, prior, p, bool(support))(
        TrackedDouble.of_any_size(points), *inputs
    )
    return result.plain()  # type: ignore[no-any-return]


def confirmed(
    quantity: Quantity, prior: Prior, p: int, tolerance: float, memory: Memory, points: Array
) -> Array:
    """Tighten the moments where the formula cancels. NaN marks what is still unconfirmed."""
    floor = error_floor(quantity, p)
    quantity, prior, p = _inside(quantity, prior, p)
    w, w_rest = (points, np.zeros_like(points)) if quantity.variable == W else half_square(points)
    w, w_rest = (float(quantity.rate) * part for part in (w, w_rest))
    wanted = moments_in([quantity])
    result, left = np.empty(len(points)), np.arange(len(points))
    for aim in (tolerance / 8, _TIGHTEST):
        try:
            moments = moments_at(integrand_of(prior, p, wanted), w[left], w_rest[left], aim, memory)
        except PrecisionError:
            break
        found = from_moments(quantity, prior, p, points[left], wanted, moments)
        result[left] = found.value
        allowed = tolerance / 2 * np.maximum(abs(found.value), floor) + 8 * TINY
        left = left[~(found.error <= allowed) | np.isinf(found.value)]
        if not len(left):
            return result
    result[left] = np.nan
    return result
