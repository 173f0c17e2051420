"""One observation's posterior at any global scale tau, with the prior compiled once.

kappa = 1/(1 + t tau^2), so tau only moves the kernel along log t. It is given by its logarithm.
"""

from collections.abc import Sequence

import numpy as np

from ...theory.errors import PrecisionError
from ...theory.priors.prior import Prior
from ...theory.quantities import Moment, Quantity
from .integrand import Sample, log_sigmoid
from .moments import MASS, batches, integrand_of
from .quadrature import Kernel, Tilt, first_edges, integrate
from .rough import EPS, Array, Rough, quiet
from .table import tabulated
from .threshold import LOG_ODDS, crossing
from .values import from_moments, logarithm, moments_in

_TOLERANCE = 1e-10


def scaled_kernel(moments: Sequence[Moment], x: Array, log_tau: Array) -> Kernel:
    """kappa^(1/2 + k) (1-kappa)^j exp(-x^2 kappa/2), for each x with its own tau or a shared one."""
    k, j = np.array([(m.k + 0.5, m.j) for m in moments]).T[..., None, None]
    w, offset = (x * x / 2)[:, None], 2 * log_tau[:, None]

    def kernel(sample: Sample) -> Tilt:
        u = sample.u - offset
        log_kappa = log_sigmoid(u)
        exponent = w * np.exp(log_kappa)
        return Tilt(-exponent, k * log_kappa + j * log_sigmoid(-u), 4 * EPS * exponent)

    return kernel


class Scales:
    """An admitted prior, taken as the one at tau = 1. Results are good to about 1e-10.

    >>> from shrinkproof import horseshoe
    >>> round(Scales(horseshoe()).threshold(np.log(0.1)), 8)
    3.28357375
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self.integrand = integrand_of(prior, 0, MASS)

    def edges(self, x: Array, log_tau: Array) -> Array:
        """The kernel turns at kappa = 1/2 and near kappa = 2/x^2."""
        turns = np.r_[0.0, -np.log(np.maximum(x * x / 2, 1.0))]
        return first_edges(self.integrand, np.add.outer(2 * log_tau, turns).ravel())

    def log_values(self, wanted: Sequence[Quantity], x: Array, log_tau: float) -> list[Array]:
        """The logarithms of positive, even quantities of x."""
        logs = [logarithm(quantity) for quantity in wanted]
        known: dict[bytes, list[Array]] = {}

        def at(points: Array) -> list[Array]:
            if points.tobytes() not in known:
                known[points.tobytes()] = self._values(logs, points, log_tau)
            return known[points.tobytes()]

        with quiet():
            sizes = abs(np.ravel(x))
            tables = (
                tabulated(lambda points, i=i: at(points)[i], sizes, _TOLERANCE / 100, 100.0)  # type: ignore[misc]
                for i in range(len(logs))
            )
            return [table.reshape(np.shape(x)) for table in tables]

    def threshold(self, log_tau: float) -> float:
        with quiet():
            return crossing(lambda x: self._values([LOG_ODDS], x, log_tau)[0], _TOLERANCE / 100)

    def _values(self, logs: Sequence[Quantity], x: Array, log_tau: float) -> list[Array]:
        moments, scale = moments_in(logs), np.array([log_tau])
        found = Rough(*np.empty((3, len(moments), len(x))))
        for batch in batches(x):
            kernel, edges = scaled_kernel(moments, x[batch], scale), self.edges(x[batch], scale)
            found[:, batch] = integrate(self.integrand, kernel, edges, _TOLERANCE / 10)[0]
        by_moment = {moment: found[i] for i, moment in enumerate(moments)}
        points = {True: x, False: x * x / 2}
        results = [
            from_moments(log, self.prior, 1, points[log.variable.name == "x"], by_moment)
            for log in logs
        ]
        for log, result in zip(logs, results, strict=True):
            if not (result.error <= 100 * _TOLERANCE * np.maximum(abs(result.value), 1)).all():
                raise PrecisionError(f"doubles cannot confirm {log.name} at log tau = {log_tau:g}")
        return [result.value for result in results]
