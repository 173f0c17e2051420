"""The mean squared error and the expected posterior variance of one coordinate, X ~ N(theta, 1)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from ...theory.errors import PrecisionError
from ...theory.formulas.symbols import X
from ...theory.quantities import M0, M1, VARIANCE, WEIGHT, Quantity
from ..arithmetic.doubles import Array, quiet
from ..engines.floats.scales import Scales

_KAPPA = Quantity("E[kappa]", M1 / M0, X)
_ORDER = 16
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_LAST_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1))[-2:].T
_TOLERANCE = 1e-6  # On the coefficients of degree 14 and 15; the rule is exact to degree 31.
_SPREAD = 9.0  # The normal density is below 1e-17 beyond it.
_FARTHEST = 5000.0
_PROBES = np.geomspace(16.0, 8192.0, 10)
_LOG_ROOT_2PI = np.log(2 * np.pi) / 2


class Estimation(NamedTuple):
    """Logarithms, since the error at theta = 0 may be far below the range of doubles."""

    null_mse: float
    null_variance: float
    worst_mse: float
    worst_variance: float
    worst_theta: float


class _Panels(NamedTuple):
    """Gauss-Legendre nodes x >= 0, a row for each panel, and the posterior there."""

    x: Array
    dx: Array
    log_weight: Array
    log_variance: Array

    def null_terms(self) -> list[Array]:
        """The logarithms of each node's share of r(0) and of v(0)."""
        log_mass = np.log(2 * self.dx) - self.x**2 / 2 - _LOG_ROOT_2PI
        return [log_mass + 2 * (np.log(self.x) + self.log_weight), log_mass + self.log_variance]

    def nulls(self) -> tuple[float, float]:
        mse, variance = (float(np.logaddexp.reduce(terms, None)) for terms in self.null_terms())
        return mse, variance


def estimation(scales: Scales, log_tau: float, cutoff: float, width: float = 2.0) -> Estimation:
    """The suprema over theta come from a search, not a proof. `width` is the widest panel."""
    with quiet():
        if scales.prior.support and scales.prior.support.lo != 0:  # There is no worst case.
            # Beyond this the normal density is below tau^4, which is the least order of r(0).
            last = min(cutoff, np.sqrt(8 * max(-log_tau, 1)))
            panels = _resolved(scales, log_tau, _first_edges(last, last + 2 * _SPREAD, width))
            return Estimation(*panels.nulls(), np.nan, np.nan, np.nan)
        far_bias = _PROBES * np.exp(scales.log_values([_KAPPA], _PROBES, log_tau)[0])
        reach = cutoff + 2 * _SPREAD
        while reach < _FARTHEST:
            panels = _resolved(scales, log_tau, _first_edges(cutoff, reach, width))
            mse, variance = (_supremum(curve, reach - _SPREAD) for curve in _curves(panels))
            beyond = far_bias[reach - _SPREAD < _PROBES]
            if mse and variance and (beyond**2 < mse[1]).all():
                return Estimation(*panels.nulls(), *np.log([mse[1], variance[1], mse[0]]).tolist())
            reach *= 2
    raise PrecisionError(
        f"the worst case lies beyond theta = {_FARTHEST / 2:g}, or the error is unbounded: "
        "this prior and tau shrink even very large signals"
    )


def _first_edges(cutoff: float, reach: float, width: float) -> Array:
    """The weight jumps at the cutoff, over a width of about 1/cutoff."""
    steps = width / max(cutoff, 1) * 2.0 ** np.arange(np.log2(max(cutoff, 1)))
    even = np.arange(cutoff % width, reach + width, width)
    edges = np.r_[0, even[abs(even - cutoff) > width / 2], cutoff - steps, cutoff + steps]
    return np.unique(edges.clip(0))


def _resolved(scales: Scales, log_tau: float, edges: Array) -> _Panels:
    """Halve panels until a polynomial follows every integrand on each."""
    start, end = edges[:-1], edges[1:]
    panels = _Panels(*np.empty((4, 0, _ORDER)))
    for _ in range(30):
        radius = ((end - start) / 2)[:, None]
        x = start[:, None] + radius * (1 + _NODES)
        new = _Panels(x, radius * _WEIGHTS, *scales.log_values([WEIGHT, VARIANCE], x, log_tau))
        shares = [np.exp(new.log_weight) * radius, np.exp(new.log_variance) * radius]
        for terms, earlier in zip(new.null_terms(), panels.null_terms(), strict=True):
            total = np.logaddexp.reduce(np.r_[terms, earlier], None)
            shares.append(np.exp(terms - total) / _WEIGHTS)
        rough = abs(np.array(shares) @ _LAST_COEFFICIENTS).max(axis=(0, 2)) > _TOLERANCE
        panels = _Panels(*(np.r_[old, part[~rough]] for old, part in zip(panels, new, strict=True)))
        if not rough.any():
            return panels
        middle = (start + end)[rough] / 2
        start, end = np.r_[start[rough], middle], np.r_[middle, end[rough]]
    raise PrecisionError(f"the posterior was not resolved at log tau = {log_tau:g}")


def _curves(panels: _Panels) -> list[Callable[[Array], Array]]:
    """r and v, as functions of an ascending array of theta."""
    order = np.argsort(panels.x, None)
    halves = (part.ravel()[order] for part in panels)
    x, dx, log_weight, log_variance = (np.r_[half[::-1], half] for half in halves)
    x[: len(order)] *= -1
    mean, variance = x * np.exp(log_weight), np.exp(log_variance)

    def expectation(loss: Callable[[slice, Array], Array]) -> Callable[[Array], Array]:
        def block(theta: Array) -> Array:
            near = slice(*np.searchsorted(x, [theta[0, 0] - _SPREAD, theta[-1, 0] + _SPREAD]))
            normal = np.exp(-((x[near] - theta) ** 2) / 2 - _LOG_ROOT_2PI)
            return np.asarray((normal * loss(near, theta)) @ dx[near])

        return lambda theta: np.concatenate(
            [block(theta[i : i + 64, None]) for i in range(0, len(theta), 64)]
        )

    return [
        expectation(lambda near, theta: (mean[near] - theta) ** 2),
        expectation(lambda near, _: variance[near]),
    ]


def _supremum(curve: Callable[[Array], Array], last: float) -> tuple[float, float] | None:
    """Where the curve is greatest, and its value; None if that may lie beyond `last`."""
    theta = np.linspace(0, last, int(4 * last))
    values = curve(theta)
    if np.ptp(values[-20:]) < 1e-10 * values[-1] and values[-1] > values.max() * (1 - 1e-10):
        return np.inf, float(values[-1])  # It levels off, as it does for an exponential tail.
    if values[-1] >= values[-2] or values.max() < 1:  # Far out, neither curve stays below 1.
        return None
    return _zoomed(curve, theta, values)


def _zoomed(curve: Callable[[Array], Array], at: Array, values: Array) -> tuple[float, float]:
    for _ in range(7):
        best = int(values.argmax())
        at = np.linspace(at[max(best - 1, 0)], at[min(best + 1, len(at) - 1)], 17)
        values = curve(at)
    return float(at[values.argmax()]), float(values.max())


def log_worst_bias(scales: Scales, log_tau: float, cutoff: float, start: float) -> float:
    """The logarithm of the greatest x - T(x) found on x >= start, for a polynomial tail."""

    def log_bias(x: Array) -> Array:
        return np.asarray(np.log(x) + scales.log_values([_KAPPA], x, log_tau)[0])

    near = np.linspace(max(start, 1e-3), max(start, cutoff) + 4, 33)
    x = np.r_[near, near[-1] * 1.5 ** np.arange(1, 12)]
    return _zoomed(log_bias, x, log_bias(x))[1]
