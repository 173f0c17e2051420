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
from .integrand import Integrand, Sample, log_sigmoid
from .moments import MASS, batches, from_moments, integrand_of, logarithm, moments_in
from .quadrature import Kernel, KernelValues, Memory, first_edges, integrate
from .roots import crossing
from .table import tabulated

_TOLERANCE = 1e-10


def scaled_logs(u: Array, log_tau: Array) -> tuple[Array, Array]:
    """log(kappa) and log(1 - kappa) at each scale, which indexes the last axis but one."""
    scales, which = np.unique(log_tau, return_inverse=True)
    moved = u - 2 * scales[:, None]
    return log_sigmoid(moved)[..., which, :], log_sigmoid(-moved)[..., which, :]


def scaled_kernel(moments: Sequence[Moment], x: Array, log_tau: Array) -> Kernel:
    """kappa^(1/2 + k) (1-kappa)^j exp(-x^2 kappa/2), where the prior's own u is that at tau = 1."""
    k, j = np.array([(m.k + 0.5, m.j) for m in moments]).T[..., None, None]
    w = (x * x / 2)[:, None]

    def kernel(sample: Sample) -> KernelValues:
        log_kappa, log_bar = scaled_logs(sample.u, log_tau)
        kappa, powers = np.exp(log_kappa), k * log_kappa + j * log_bar
        error = 4 * EPS * w * kappa - EPS * powers.min(axis=1, keepdims=True)
        return KernelValues(-w * kappa, powers, error)

    return kernel


def scaled_edges(integrand: Integrand, x: Array, log_tau: Array) -> Array:
    """The kernel turns at kappa = 1/2 and near kappa = 2/x^2."""
    turns = 2 * log_tau - np.log(np.maximum(x**2 / 2, 1.0))
    return first_edges(integrand, np.append(2 * log_tau, turns))


def scaled_batches(x: Array, log_tau: Array | float, size: int) -> Iterator[tuple[Any, Array]]:
    """Indices of points that can share their panels, with one log tau for all or one for each."""
    if np.ndim(log_tau) == 0:
        return ((batch, np.array([log_tau])) for batch in batches(x, size))
    each = np.asarray(log_tau)
    order = np.lexsort((x, each, np.frexp(x / 8)[1].clip(0)))
    return ((batch, each[batch]) for batch in in_chunks(order, size))


class Scales:
    """An admitted prior, taken as the one at tau = 1. Results are good to about 1e-10.

    >>> from shrinkproof import horseshoe
    >>> round(Scales(horseshoe()).threshold(np.log(0.1)), 8)
    3.28357375
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._integrand = integrand_of(prior, 0, MASS)
        self._memories: dict[tuple[Moment, ...], Memory] = {}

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
            return crossing(lambda x: self.values([LOG_ODDS], x, log_tau)[0], _TOLERANCE / 100)

    def values(self, wanted: Sequence[Quantity], x: Array, log_tau: Array | float) -> list[Array]:
        """Quantities at a few hundred x at most. Below 1, the error is judged against 1."""
        moments = moments_in(wanted)
        memory = self._memories.setdefault(moments, {})
        found = TrackedDouble(*np.empty((3, len(moments), len(x))))
        for batch, own in scaled_batches(x, log_tau, 128):
            kernel = scaled_kernel(moments, x[batch], own)
            edges = scaled_edges(self._integrand, x[batch], own)
            found[:, batch] = integrate(self._integrand, kernel, edges, _TOLERANCE / 20, memory)[0]
        results = []
        for quantity in wanted:
            points = x if quantity.variable == X else x * x / 2
            result = from_moments(quantity, self.prior, 1, points, moments, found)
            if not (result.error <= 100 * _TOLERANCE * np.maximum(abs(result.value), 1)).all():
                where = f"log tau = {np.mean(log_tau):g}"
                raise PrecisionError(f"doubles cannot confirm {quantity.name} at {where}")
            results.append(result.value)
        return results
