"""Adaptive quadrature over the whole line, on one set of panels for many kernels at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...theory.errors import PrecisionError
from .chebyshev import WEIGHTS, misfit, weighted_sum
from .integrand import Integrand, Mask, Sample
from .landmarks import landmarks
from .rough import EPS, Array, Rough

_CENTRAL = np.array([0, 2, 4, 6.5, 10, 16, 28, 50, 100.0])
_MOST_PANELS = 4000
_FARTHEST = 2.0**60
_NEGLIGIBLE = 45.0  # exp(-45) is nothing beside 1.
_SHARES = 32


class Tilt(NamedTuple):
    """A kernel at the nodes: factor * exp(exact + rest), to a relative `error`.

    Each part is indexed by node, moment, point and panel, or broadcasts to that. `exact` is added
    while the sum is still whole, so it may be huge at no cost in accuracy.
    """

    exact: Any
    rest: Any
    error: Any
    factor: Any = 1.0


Kernel = Callable[[Sample], Tilt]


class Panels(NamedTuple):
    """Panels of z and their sums, which are indexed by moment, point and panel.

    Sums are in units of exp(shift). `top` and `bottom` bound the log of the integrand at the nodes.
    """

    lo: Array
    hi: Array
    sharp: Mask
    shift: Array
    integral: Array
    truncation: Array
    rounding: Array
    top: Array
    bottom: Array

    @property
    def edges(self) -> Array:
        return np.append(self.lo, self.hi[-1])


def _select(panels: Panels, chosen: Any) -> Panels:
    return Panels(*(part[..., chosen] for part in panels))


def first_edges(integrand: Integrand, centres: Array) -> Array:
    """Edges in z: fine about 0 and the given values of u, then ever wider, and at h's landmarks."""
    near = np.unique(2 * np.rint(centres / 2))[:, None] + [-16, -8, -4, -2, 0, 2, 4, 6]
    near = near[abs(near) > 6]
    marks = landmarks(integrand)
    reach = max(integrand.reach, abs(near).max(initial=0), np.sinh(abs(marks).max(initial=0))) + 50
    outer = _CENTRAL[-1] * 3.0 ** np.arange(
        1, 1 + np.ceil(np.log(reach / _CENTRAL[-1]) / np.log(3))
    )
    u = np.concatenate([_CENTRAL, -_CENTRAL, outer, -outer, near])
    return np.unique(np.concatenate([np.arcsinh(u), marks]))


def integrate(
    integrand: Integrand, kernel: Kernel, edges: Array, tolerance: float
) -> tuple[Rough, Panels]:
    """Each moment at each point, aiming at a relative `tolerance`, and the panels that it took.

    A panel is halved if its polynomial misfits, and made sharp if rounding is what limits it.
    """
    panels = _measure(integrand, kernel, edges[:-1], edges[1:], np.zeros(len(edges) - 1, bool))
    while True:
        best = panels.shift.max(axis=-1, keepdims=True)
        scale = np.exp(panels.shift - best)
        size = abs(panels.integral) * scale
        total = size.sum(axis=-1, keepdims=True)
        allowed = tolerance / 2 * (size + total / _SHARES)
        is_coarse = panels.truncation * scale > np.maximum(allowed, 2 * panels.rounding * scale)
        halve = (is_coarse | _may_hide_a_peak(panels, best)).any(axis=(0, 1))
        sharpen = (panels.rounding * scale > allowed).any(axis=(0, 1)) & ~panels.sharp
        beyond = (size[..., [0, -1]] > tolerance / 100 * total).any(axis=(0, 1))
        if not (halve.any() or sharpen.any() or beyond.any()):
            error = ((panels.truncation + panels.rounding) * scale).sum(axis=-1)
            value = (panels.integral * scale).sum(axis=-1)
            is_whole = best[..., 0] > -(2.0**52)
            return Rough.rounded(value, np.where(is_whole, error, np.inf), best[..., 0]), panels
        fresh = _measure(
            integrand, kernel, *_next_panels(integrand, panels, halve, sharpen, beyond)
        )
        kept = _select(panels, ~(halve | sharpen))
        panels = Panels(*(np.concatenate(pair, axis=-1) for pair in zip(kept, fresh, strict=True)))
        panels = _select(panels, np.argsort(panels.lo))


def _may_hide_a_peak(panels: Panels, best: Array) -> Mask:
    """An unresolved local maximum may be far higher than its nodes show."""
    top = panels.top
    is_peak = (top[..., 1:-1] >= top[..., :-2]) & (top[..., 1:-1] >= top[..., 2:])
    hides: Mask = (top - panels.bottom > 10) & (2 * top - panels.bottom > best - _NEGLIGIBLE)
    hides &= (panels.truncation > 1e-3 * abs(panels.integral) + panels.rounding) & (
        top > -(2.0**52)
    )
    hides[..., 1:-1] &= is_peak
    hides[..., [0, -1]] = False
    return hides


def _next_panels(
    integrand: Integrand, panels: Panels, halve: Mask, sharpen: Mask, beyond: Mask
) -> tuple[Array, Array, Mask]:
    lo, hi, sharp = panels.lo, panels.hi, panels.sharp | sharpen
    middle, same = ((lo + hi) / 2)[halve], sharpen & ~halve
    ends = np.array([lo[0], hi[-1]])[beyond]
    if len(lo) > _MOST_PANELS or ((middle == lo[halve]) | (middle == hi[halve])).any():
        raise PrecisionError(f"{integrand.prior} varies too quickly to integrate in doubles")
    if (abs(ends) > _FARTHEST).any():
        raise PrecisionError(f"{integrand.prior} has a tail too slow to integrate in doubles")
    further = ends * np.where(abs(ends) < 12, 1.25, 2.0)
    return (
        np.concatenate([lo[halve], middle, lo[same], np.minimum(ends, further)]),
        np.concatenate([middle, hi[halve], hi[same], np.maximum(ends, further)]),
        np.concatenate([sharp[halve], sharp[halve], sharp[same], np.zeros(len(ends), bool)]),
    )


def densities(integrand: Integrand, kernel: Kernel, panels: Panels) -> tuple[Array, Array]:
    """u by node and panel, and the first moment's normalised integrand by node, point and panel.

    It is a density in each panel's own variable, which runs from -1 to 1.
    """
    sample, _ = integrand.sample(panels.lo, panels.hi, panels.sharp)
    values, shift, _, _ = _heights(sample, kernel(sample))
    density = (values * np.exp(shift - shift.max(-1, keepdims=True)))[:, 0] * (
        panels.hi - panels.lo
    )
    return sample.u[:, 0, 0], density / weighted_sum(WEIGHTS, density).sum(-1, keepdims=True)


def _heights(sample: Sample, tilt: Tilt) -> tuple[Array, Array, Array, Array]:
    """exp(log integrand - shift) at the nodes, each panel's shift, and the log's extremes."""
    rest = sample.fraction + tilt.rest
    logs = sample.whole + tilt.exact + rest
    top, bottom = logs.max(axis=0), logs.min(axis=0)
    shift = np.rint(top)
    np.subtract(sample.whole, shift, out=logs)
    logs += tilt.exact
    logs += rest
    return np.exp(np.clip(logs, -600.0, 2.0, out=logs), out=logs), shift, top, bottom


def _measure(integrand: Integrand, kernel: Kernel, lo: Array, hi: Array, sharp: Mask) -> Panels:
    sample, sharp = integrand.sample(lo, hi, sharp)
    tilt = kernel(sample)
    values, shift, top, bottom = _heights(sample, tilt)
    if np.ndim(tilt.factor):
        values *= tilt.factor
    errors = values * np.minimum(sample.error + tilt.error, 1e100)
    if sample.factor_error.any() or (sample.factor != 1).any():
        errors = errors * abs(sample.factor) + values * sample.factor_error
        values *= sample.factor
    radius = (hi - lo) / 2
    integral = weighted_sum(WEIGHTS, values) * radius
    # A node that is off by d moves the sum by at most d times the integrand's variation.
    jitter = np.where(sharp, 0.0, EPS * np.maximum(abs(lo), abs(hi))) * abs(values).max(axis=0)
    rounding = weighted_sum(WEIGHTS, errors) * radius + jitter + 4 * EPS * abs(integral)
    return Panels(lo, hi, sharp, shift, integral, misfit(values) * radius, rounding, top, bottom)
