"""One observation's posterior at any global scale tau, with the prior compiled once.

kappa = 1/(1 + t tau^2), so tau only moves the kernel along log t. It is given by its logarithm.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ....theory.errors import PrecisionError
from ....theory.formulas.symbols import X
from ....theory.priors.prior import Prior
from ....theory.quantities import LOG_ODDS, Moment, Quantity
from ...arithmetic.doubles import EPS, Array, TrackedDouble, in_chunks, quiet
from .integrand import Integrand, Sample
from .moments import MASS, batches, from_moments, integrand_of, logarithm, moments_in
from .quadrature import Kernel, KernelValues, Memory, first_edges, integrate
from .roots import crossing
from .table import tabulated
from .window import Window

_TOLERANCE = 1e-10


def scaled_kernel(
    moments: Sequence[Moment], x: Array, window: Window, power: float = 0.5
) -> Kernel:
    """kappa^power z^k (1-z)^j exp(-x^2 (kappa - lo)/2). Without a support, z is kappa."""
    k, j = np.array([(m.k, m.j) for m in moments]).T[..., None, None]
    w = (x * x / 2 * window.rate)[:, None]

    def kernel(sample: Sample) -> KernelValues:
        logs = window.logs(sample.u)
        z, powers = np.exp(logs.z), k * logs.z + j * logs.z_bar + power * logs.kappa
        error = 4 * EPS * w * z + EPS * abs(powers).max(axis=1, keepdims=True)
        return KernelValues(-w * z, powers, error)

    return kernel


def scaled_edges(integrand: Integrand, x: Array, window: Window) -> Array:
    """The kernel turns at z = 1/2, near z = 2/(gap x^2), and where kappa leaves each end."""
    turns = [0.0, -np.log(np.maximum(x**2 / 2 * window.rate, 1.0))]
    if not window.is_whole:
        ends = (window.lo - window.gap, window.gap - window.hi_bar)
        turns += (np.where(np.isfinite(end), end, 0.0) for end in ends)
    return first_edges(integrand, np.concatenate([window.shift + u for u in turns], axis=None))


def scaled_batches(x: Array, log_tau: Array | float, size: int) -> Iterator[tuple[Any, Array]]:
    """Indices of points that can share their panels, with one log tau for all or one for each."""
    if np.ndim(log_tau) == 0:
        return ((batch, np.array([log_tau])) for batch in batches(x, size))
    each = np.asarray(log_tau)
    order = np.lexsort((x, each, np.frexp(x / 8)[1].clip(0)))
    return ((batch, each[batch]) for batch in in_chunks(order, size))


class Scales:
    """An admitted prior, taken as the one at tau = 1. Results are good to about 1e-10.

    Under a slab, tau does not scale the whole prior. With `own_log_tau`, the prior is taken at that
    tau, and any other tau scales the whole of it, as a change of units would.

    >>> from shrinkproof import horseshoe
    >>> round(Scales(horseshoe()).threshold(np.log(0.1)), 8)
    3.28357375
    """

    def __init__(self, prior: Prior, own_log_tau: float | None = None) -> None:
        self.prior, self._own_log_tau = prior, own_log_tau
        self.integrand = integrand_of(prior.inside(), 0, MASS)
        self._window = Window.of(prior.support)
        self._memories: dict[tuple[Moment, ...], Memory] = {}

    def window(self, log_tau: Array) -> Window:
        if not self.prior.has_slab:
            return self._window.scaled(log_tau)
        if self._own_log_tau is None:
            return self._window.moved(log_tau)
        return self._window.moved(self._own_log_tau).scaled(log_tau - self._own_log_tau)

    def log_values(self, wanted: Sequence[Quantity], x: Array, log_tau: float) -> list[Array]:
        """The logarithms of positive, even quantities of x."""
        logs, sizes = [logarithm(quantity) for quantity in wanted], np.fabs(np.ravel(x))
        at = cache(lambda points: self.values(logs, np.frombuffer(points), log_tau))

        def table(row: int) -> Array:
            return tabulated(lambda s: at(s.tobytes())[row], sizes, _TOLERANCE / 100, 100.0)

        with quiet():
            return [table(row).reshape(np.shape(x)) for row in range(len(logs))]

    def threshold(self, log_tau: float) -> float:
        with quiet():
            window = self.window(np.array([log_tau]))
            if not window.is_whole and window.lo >= -np.log(2):
                return np.inf
            return crossing(lambda x: self.values([LOG_ODDS], x, log_tau)[0], _TOLERANCE / 100)

    def values(self, wanted: Sequence[Quantity], x: Array, log_tau: Array | float) -> list[Array]:
        """Quantities at a few hundred x at most. Below 1, the error is judged against 1."""
        pairs = [q.in_z if self.prior.support else (q, 0) for q in wanted]
        found = {
            k: self._moments([quantity for quantity, own in pairs if own == k], x, log_tau, k)
            for k in {k for _, k in pairs}
        }
        results, prior = [], self.integrand.prior
        support = self.window(np.atleast_1d(log_tau)).numbers if self.prior.support else []
        for quantity, k in pairs:
            points = x if quantity.variable == X else x * x / 2
            result = from_moments(quantity, prior, 1, points, *found[k], support)
            if not (result.error <= 100 * _TOLERANCE * np.maximum(abs(result.value), 1)).all():
                where = f"log tau = {np.mean(log_tau):g}"
                raise PrecisionError(f"doubles cannot confirm {quantity.name} at {where}")
            results.append(result.value)
        return results

    def _moments(
        self, wanted: Sequence[Quantity], x: Array, log_tau: Array | float, k: int
    ) -> tuple[tuple[Moment, ...], TrackedDouble]:
        moments = moments_in(wanted)
        memory = self._memories.setdefault(moments, {})
        found = TrackedDouble(*np.empty((3, len(moments), len(x))))
        for batch, own in scaled_batches(x, log_tau, 128):
            window = self.window(own)
            kernel = scaled_kernel(moments, x[batch], window, k + 0.5)
            edges = scaled_edges(self.integrand, x[batch], window)
            found[:, batch] = integrate(self.integrand, kernel, edges, _TOLERANCE / 20, memory)[0]
        return moments, found
