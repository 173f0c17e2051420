"""Observations that each have their own standard error s, under one prior in the data's units.

(x - centre)/s has unit noise and the global scale tau/s, so each quantity is a function of two
numbers, which a `Surface` tabulates.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.special import expit

from ...theory.priors.prior import Prior
from ...theory.quantities import LOG_MARGINAL, M0, M1, VARIANCE, WEIGHT, Quantity
from ..arithmetic.doubles import Array
from ..arithmetic.roots import root_between
from ..engines.floats.moments import logarithm
from ..engines.floats.scales import Scales
from ..engines.floats.surface import Surface
from ..engines.floats.table import DEGREE, FEW
from ..quantities.posterior import upper_quantiles, where_quantile_is_zero
from .likelihood import Maximum, highest, score_of

_KAPPA = Quantity("the mean of kappa", M1 / M0)
_HEIGHT, _SLOPE, _PULL = (slice(row, row + 1) for row in range(3))
_FEW_ROWS = 2000
_STARTS = np.linspace(0.05, 0.95, 11)
_ROUGH_STEP, _ROUNDS, _STEPS_A_ROUND = 1.5, 2, 3


class Summaries(NamedTuple):
    """In units of each observation's error."""

    weight: Array
    variance: Array
    lower: Array
    upper: Array


def summaries(prior: Prior, tau: float, z: Array, s: Array, outside: float) -> Summaries:
    """`prior` is the one at tau = 1."""
    scales, log_tau = Scales(prior, math.log(tau)), math.log(tau) - np.log(s)
    logs = [logarithm(WEIGHT), logarithm(VARIANCE)]
    moments = Surface(lambda x, v: np.array(scales.values(logs, x, v)), 1e-9, 1.0, 14)
    weight, variance = np.exp(moments(abs(z), log_tau, slice(0, 2)))
    # A quantile is rough where it passes 0. Measured from there, that place is a cell's edge.
    zero = Chebyshev([0.0])
    if len(z) > FEW:
        span = [log_tau.min() - 2, log_tau.max() + 2]
        zero = Chebyshev.interpolate(
            lambda v: where_quantile_is_zero(scales, v, outside), DEGREE, span
        )

    def stretched(x: Array, v: Array) -> Array:
        """A quantile is as small as tau there, and as large as x elsewhere."""
        return np.arcsinh(upper_quantiles(scales, x + zero(v), v, outside) / expit(v))[None]

    quantiles, place, size = Surface(stretched, 1e-6, 1.0, 11), zero(log_tau), expit(log_tau)
    both = quantiles(np.r_[-z - place, z - place], np.r_[log_tau, log_tau]).reshape(2, -1)
    return Summaries(weight, variance, -size * np.sinh(both[0]), size * np.sinh(both[1]))


class _Rows(NamedTuple):
    x: Array
    s: Array
    log_s: Array
    counts: Array


class UnevenLikelihood:
    """The marginal likelihood of tau, between lo and hi, and of the centre.

    A sample of the rows, read to a few digits, shows where to climb. All of them decide.
    """

    def __init__(self, prior: Prior, x: Array, s: Array, lo: float, hi: float) -> None:
        self._prior, self._surfaces = prior, cache(self._surface)
        self._all, self._lo, self._hi = _Rows(x, s, np.log(s), np.ones(len(x))), lo, hi

    def _surface(self, is_fine: bool, log_tau: float) -> Surface:
        scales = Scales(self._prior, log_tau)
        wanted = [LOG_MARGINAL, score_of(self._prior), _KAPPA]
        tolerance, degree = (1e-9, 14) if is_fine else (1e-4, 7)
        return Surface(lambda z, v: np.array(scales.values(wanted, z, v)), tolerance, 1e-3, degree)

    def best_tau(self, centre: float) -> Maximum:
        rows, few = self._all, self._sample(centre)
        height, slope = (partial(self._sum, term, rows, centre) for term in (_HEIGHT, _SLOPE))
        return highest(height, slope, self._lo, self._hi, partial(self._sum, _HEIGHT, few, centre))

    def best_centre(self) -> float:
        """There may be a peak at each cluster of rows, so a sample is climbed from many starts."""
        x, s = self._all.x, self._all.s
        few = self._sample(float(np.median(x)))
        precise = x[np.argsort(s)[:3]]
        starts = {*np.quantile(x, _STARTS), *precise, np.average(x, weights=(s.min() / s) ** 2)}
        _, centre = max(self._roughly(few, float(start)) for start in starts)
        return self._peak(centre)

    def _roughly(self, rows: _Rows, centre: float) -> tuple[float, float]:
        count = 2 + int(math.log(self._hi / self._lo) / _ROUGH_STEP)
        grid = np.log(np.geomspace(self._lo, self._hi, count))
        for _ in range(_ROUNDS):
            log_tau = max(grid, key=partial(self._sum, _HEIGHT, rows, centre))
            for _ in range(_STEPS_A_ROUND):
                centre += self._step(rows, centre, log_tau)
        return self._sum(_HEIGHT, rows, centre, log_tau), centre

    def _step(self, rows: _Rows, centre: float, log_tau: float) -> float:
        """EM's: to the mean with weights E[kappa]/s^2. It has the sign of the slope."""
        pulls = self._each(_PULL, rows, centre, log_tau) * (rows.s.min() / rows.s) ** 2
        return float(np.average(rows.x - centre, weights=rows.counts * pulls))

    def _peak(self, centre: float) -> float:
        """Of the profile, in which each centre has its best tau."""
        step = cache(lambda c: self._step(self._all, c, math.log(self.best_tau(c).tau)))
        stride = 2 * step(centre)
        while centre + stride != centre and step(centre + stride) * stride > 0:
            centre, stride = centre + stride, 4 * stride
        if centre + stride == centre:
            return centre
        return float(root_between(step, centre, centre + stride, 1e-9 * self._all.s.min()))

    def _each(self, term: slice, rows: _Rows, centre: float, log_tau: float) -> Array:
        # Under a slab, the terms depend on tau and s apart, so each tau has a surface of its own.
        surface = self._surfaces(rows is self._all, log_tau if self._prior.has_slab else 0.0)
        values: Array = surface(abs(rows.x - centre) / rows.s, log_tau - rows.log_s, term)[0]
        return values

    def _sum(self, term: slice, rows: _Rows, centre: float, log_tau: float) -> float:
        return float(rows.counts @ self._each(term, rows, centre, log_tau))

    def _sample(self, centre: float) -> _Rows:
        """The rows that stand out most, and an even share of the others."""
        x, s, log_s, _ = self._all
        if len(x) <= 2 * _FEW_ROWS:
            return _Rows(*self._all)
        usual, far = np.split(np.argsort(abs(x - centre) / s), [-_FEW_ROWS])
        chosen = np.r_[usual[(2 * np.arange(_FEW_ROWS) + 1) * len(usual) // (2 * _FEW_ROWS)], far]
        counts = np.repeat([len(usual) / _FEW_ROWS, 1.0], _FEW_ROWS)
        return _Rows(x[chosen], s[chosen], log_s[chosen], counts)
