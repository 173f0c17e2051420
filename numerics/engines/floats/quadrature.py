"""Adaptive quadrature over the whole line, on one set of panels for many kernels at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ....theory.errors import PrecisionError
from ...arithmetic.doubles import EPS, Array, Mask, TrackedDouble
from .chebyshev import WEIGHTS, misfit
from .integrand import Integrand, Sample
from .landmarks import landmarks

_CENTRAL = np.array([0, 1.5, 3.5, 6, 11, 24, 75, 225])
_ABOUT_A_CENTRE = np.array([-8, -4, -2, 0, 2, 4])
_BETWEEN_CENTRES = np.array([-256, -96, -48, -16, 16, 48, 96, 256])
_MOST_PANELS = 4000
_FARTHEST = 2.0**60
_NEGLIGIBLE = 45.0  # exp(-45) is nothing beside 1.
_LOWEST = -(2.0**52)  # Below this a logarithm has no digits after the point.
_SHARES = 32


class KernelValues(NamedTuple):
    """A kernel at the nodes: factor * exp(exact + rest), to a relative `error`.

    Each part is indexed by node, moment, point and panel, or broadcasts to that. `exact` is added
    while the sum is still whole, so it may be huge at no cost in accuracy.
    """

    exact: Any
    rest: Any
    error: Any
    factor: Any = 1.0


Kernel = Callable[[Sample], KernelValues]
Memory = dict[tuple[bytes, float], tuple[Array, Array, Mask]]


class Panels(NamedTuple):
    """Panels of z and their sums, which are indexed by moment, point and panel.

    Sums are in units of exp(shift). `top` and `bottom` bound the log of the integrand at the nodes,
    and `rise` is its change from lo to hi.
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
    rise: Array

    @property
    def edges(self) -> Array:
        return np.append(self.lo, self.hi[-1])

    def select(self, chosen: Any) -> "Panels":
        return Panels._make(part[..., chosen] for part in self)


def first_edges(integrand: Integrand, centres: Array) -> Array:
    """Edges in z: fine about u = 0 and each centre, ever wider beyond, and at h's landmarks."""
    centres = np.unique(2 * np.rint(np.append(centres, integrand.scales) / 2))
    near = centres[:, None] + _ABOUT_A_CENTRE
    far = np.unique(16 * np.rint(centres[abs(centres) > 30] / 16))[:, None] + _BETWEEN_CENTRES
    marks = landmarks(integrand.log_rest, integrand.prior.split_h)
    reach = 2 * max(abs(centres).max(), np.sinh(abs(marks).max(initial=0)), 1.0)
    outer = _CENTRAL[-1] * 3.0 ** np.arange(1, 1 + np.log(reach / _CENTRAL[-1]) / np.log(3))
    u = [_CENTRAL, -_CENTRAL, outer, -outer, near[(abs(near) > 7) & (centres != 0)[:, None]], far]
    return np.unique(np.append(np.arcsinh(np.concatenate(u, axis=None)), marks))


def integrate(
    integrand: Integrand,
    kernel: Kernel,
    edges: Array,
    tolerance: float,
    memory: Memory | None = None,
) -> tuple[TrackedDouble, Panels]:
    """Each moment at each point, aiming at a relative `tolerance`, and the panels that it took.

    A panel is halved if its polynomial misfits, and made sharp if rounding is what limits it.
    Calls that share a `memory` start where the last one with the same edges finished.
    """
    memory, key = {} if memory is None else memory, (edges.tobytes(), tolerance)
    start = memory.get(key, (edges[:-1], edges[1:], np.zeros(len(edges) - 1, bool)))
    panels = _measure(integrand, kernel, *start)
    while True:
        best = panels.shift.max(axis=-1, keepdims=True)
        scale = np.exp(panels.shift - best)
        size = abs(panels.integral) * scale
        total = size.sum(axis=-1, keepdims=True)
        allowed = tolerance / 2 * (size + total / _SHARES)
        is_coarse = panels.truncation * scale > np.maximum(allowed, 2 * panels.rounding * scale)
        halve = (is_coarse | _may_hide_a_peak(panels, best)).any(axis=(0, 1))
        sharpen = (panels.rounding * scale > allowed).any(axis=(0, 1)) & ~panels.sharp
        has_heavy_end = size[..., [0, -1]] > tolerance / 100 * total
        beyond = (has_heavy_end | _lingers(panels)).any(axis=(0, 1))
        if not (halve.any() or sharpen.any() or beyond.any()):
            memory[key] = panels.lo, panels.hi, panels.sharp
            error = ((panels.truncation + panels.rounding) * scale).sum(axis=-1)
            value = (panels.integral * scale).sum(axis=-1)
            shift = best[..., 0]
            error = np.where(shift > _LOWEST, error, np.inf)
            return TrackedDouble.rounded(value, error, shift), panels
        following = _next_panels(integrand, panels, halve, sharpen, beyond)
        fresh = _measure(integrand, kernel, *following)
        kept = panels.select(~(halve | sharpen))
        panels = Panels(*(np.concatenate(pair, axis=-1) for pair in zip(kept, fresh, strict=True)))
        panels = panels.select(np.argsort(panels.lo))


def _lingers(panels: Panels) -> Mask:
    """Whether each tail has yet to fall away. A low one may be long, as when b is 1e-40."""
    outward_rise = panels.rise[..., [0, -1]] * [-1, 1]
    return (outward_rise > -0.5) & (panels.top[..., [0, -1]] > _LOWEST)


def _may_hide_a_peak(panels: Panels, best: Array) -> Mask:
    """An unresolved local maximum may be far higher than its nodes show."""
    top, spread = panels.top, panels.top - panels.bottom
    hides: Mask = (spread > 10) & (top + spread > best - _NEGLIGIBLE) & (top > _LOWEST)
    hides &= panels.truncation > 1e-3 * abs(panels.integral) + panels.rounding
    hides[..., 1:] &= top[..., 1:] >= top[..., :-1]
    hides[..., :-1] &= top[..., :-1] >= top[..., 1:]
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
    heights = (values * np.exp(shift - shift.max(-1, keepdims=True)))[:, 0]
    density = heights * (panels.hi - panels.lo)
    return sample.u[:, 0, 0], density / np.tensordot(WEIGHTS, density, 1).sum(-1, keepdims=True)


def _heights(sample: Sample, tilt: KernelValues) -> tuple[Array, Array, Array, Array]:
    """exp(log integrand - shift) at the nodes, each panel's shift, and the log's extremes."""
    logs = np.empty(np.broadcast_shapes(sample.whole.shape, tilt.exact.shape, tilt.rest.shape))
    np.add(sample.whole, tilt.exact, out=logs)
    logs += tilt.rest
    top, bottom = logs.max(axis=0), logs.min(axis=0)
    shift = np.rint(top)
    np.subtract(sample.whole, shift, out=logs)
    for part in (tilt.exact, tilt.rest, sample.fraction):
        logs += part
    return np.exp(np.clip(logs, -600.0, 2.0, out=logs), out=logs), shift, top, bottom


def _measure(integrand: Integrand, kernel: Kernel, lo: Array, hi: Array, sharp: Mask) -> Panels:
    sample, sharp = integrand.sample(lo, hi, sharp)
    tilt = kernel(sample)
    values, shift, top, bottom = _heights(sample, tilt)

    def sum_with(factor: Array) -> Array:
        weighted = np.minimum(factor, 1e100) * WEIGHTS[:, None, None, None]
        return np.einsum("n...,n...->...", values, weighted)  # type: ignore[no-any-return]

    if np.ndim(tilt.factor):
        values *= tilt.factor
    rounding: Any = 0.0
    if integrand.has_H:
        rounding = sum_with(sample.factor_error)
        values *= abs(sample.factor)
    rounding += sum_with(sample.error + 4 * EPS) + sum_with(tilt.error)
    # A node that is off by d moves the sum by at most d times the integrand's variation.
    jitter = np.where(sharp, 0.0, EPS * np.maximum(abs(lo), abs(hi))) * values.max(axis=0)
    if integrand.has_H:
        values *= np.sign(sample.factor)
    radius = (hi - lo) / 2
    logs = sample.whole, tilt.exact, tilt.rest, sample.fraction
    rise = np.broadcast_to(sum(part[-1] - part[0] for part in logs), top.shape)
    integral, truncation = np.tensordot(WEIGHTS, values, 1) * radius, misfit(values) * radius
    rounding = rounding * radius + jitter
    return Panels(lo, hi, sharp, shift, integral, truncation, rounding, top, bottom, rise)
