"""The errors of the empirical Bayes rule (4.12)-(4.13), summed over the law of its estimate.

The estimate is max(1/n, count/(c2 n)), where the count is of the |X_j| beyond z = sqrt(c1 log n).
Given that k of the other coordinates are counted, this one is rejected on
c(k) < |x| <= z and on |x| > max(z, c(k + 1)), with c the cutoff at that count's tau.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy.special import erf, log_ndtr, logsumexp

from ..arithmetic.doubles import Array, quiet

_SETTLED = np.log(1e9)  # A count with a larger mean moves the errors by a share of 1/mean.
_DEGREE = 10


class Empirical(NamedTuple):
    """Logarithms. `eb_tau` is the mean of the estimate."""

    eb_tau: float
    eb_type1: float
    eb_type2: float


def log_two_tails(x: Array | float) -> Array:
    """log P(|Z| > x)."""
    return np.asarray(np.log(2) + log_ndtr(-x))


def empirical(
    cutoff: Callable[[float], float], log_n: float, log_p: float, psi2: float, c1: float, c2: float
) -> Empirical:
    """`cutoff` takes log tau."""
    z, spread = np.sqrt(c1 * log_n), np.sqrt(1 + psi2)
    log_null = np.log1p(-np.exp(log_p))
    log_share = np.logaddexp(log_null + log_two_tails(z), log_p + log_two_tails(z / spread))
    with quiet():
        log_count, log_chance = _counts(log_n, float(log_share))
        log_taus = np.maximum(log_count - np.log(c2), 0) - log_n
        distinct, places = np.unique(log_taus, return_inverse=True)
        cutoffs = _cutoffs(cutoff, distinct)[places]
        lower, upper = np.minimum(cutoffs[:-1], z), np.maximum(cutoffs[1:], z)
        below_z = log_two_tails(lower) + np.log(-np.expm1(log_two_tails(z) - log_two_tails(lower)))
        type1 = np.logaddexp(below_z, log_two_tails(upper))
        inside = [erf(x / (spread * np.sqrt(2))) for x in (lower, z, upper)]
        type2 = np.log(inside[0] - inside[1] + inside[2])
        tau = np.logaddexp(np.log1p(-np.exp(log_share)) + log_taus[:-1], log_share + log_taus[1:])
        return Empirical(*(float(logsumexp(log_chance + part)) for part in (tau, type1, type2)))


def _counts(log_n: float, log_share: float) -> tuple[Array, Array]:
    """The logarithms of consecutive k, and of the binomial chance of each but the last."""
    if log_n + log_share > _SETTLED:
        return np.full(2, log_n + log_share), np.zeros(1)
    mean = np.exp(log_n + log_share)
    reach = 10 * np.sqrt(mean) + 40
    last = min(mean + reach, np.rint(np.exp(min(log_n, 40))) - 1)
    k = np.arange(max(int(mean - reach), 0), int(last) + 2, dtype=float)
    others = log_n + np.log1p(-np.exp(np.log(k[1:-1]) - log_n))  # log(n - k)
    steps = others - np.log(k[1:-1]) + log_share - np.log1p(-np.exp(log_share))
    log_chance = np.r_[0, np.cumsum(steps)]
    return np.log(k), log_chance - logsumexp(log_chance)


def _cutoffs(cutoff: Callable[[float], float], log_taus: Array) -> Array:
    """c^2 is smooth in log tau while it is positive, so long runs of it are interpolated."""
    each = np.vectorize(cutoff, otypes=[float])
    if len(log_taus) <= _DEGREE + 1:
        return np.asarray(each(log_taus))
    fit = chebyshev.Chebyshev.interpolate(lambda x: each(x) ** 2, _DEGREE, log_taus[[0, -1]])
    has_converged = np.abs(fit.coef[-2:]).sum() < 1e-8
    if has_converged and (cutoff(log_taus[-1]) > 0 or cutoff(log_taus[0]) == 0):
        return np.asarray(np.sqrt(fit(log_taus)))
    half = max(int(np.searchsorted(log_taus, log_taus[[0, -1]].mean())), 1)
    return np.concatenate([_cutoffs(cutoff, run) for run in np.split(log_taus, [half])])
