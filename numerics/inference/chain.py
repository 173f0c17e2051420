"""The half-Cauchy paper's chain for kappa (its Section 5.1), and how much a chain is worth."""

from typing import NamedTuple

import numpy as np

from ..arithmetic.doubles import Array, Mask, in_chunks
from ..engines.floats.integrand import Integrand, log_sigmoid

_CHUNK = 8192


class Chain(NamedTuple):
    """u = log(kappa/(1-kappa)) after each step, and whether that step moved."""

    u: Array
    moved: Mask


def metropolis(integrand: Integrand, w: float, steps: int, rng: np.random.Generator) -> Chain:
    """Independence Metropolis-Hastings from kappa = 1/2, proposing Beta(max(a, 1/2), 1/2).

    The target is kappa's posterior given y alone, so the chain does not involve beta.
    """
    a, b = max(float(integrand.prior.a), 0.5), 0.5
    # A ratio of gamma variables keeps the digits of both kappa and 1 - kappa.
    u = np.r_[0.0, np.log(rng.standard_gamma(a, steps) / rng.standard_gamma(b, steps))]
    log_kappa = log_sigmoid(u)
    chunks = in_chunks(u, _CHUNK)
    log_target = np.concatenate([integrand.log_at(part) for part in chunks]) - w * np.exp(log_kappa)
    log_ratio = log_target - a * log_kappa - b * log_sigmoid(-u)

    ratios, slack = log_ratio.tolist(), rng.standard_exponential(steps).tolist()
    current, accepted = ratios[0], []
    for step in range(1, steps + 1):
        if ratios[step] + slack[step - 1] > current:
            current = ratios[step]
            accepted.append(step)
    state = np.zeros(steps + 1, int)
    state[accepted] = accepted
    return Chain(u[np.maximum.accumulate(state)[1:]], state[1:] > 0)


def effective_size(series: Array) -> float:
    """Geyer's initial monotone sequence estimate, and never more than the states visited.

    >>> effective_size(np.ones(1000)), round(effective_size(np.repeat([0.0, 1, 0, 1], 250)))
    (1.0, 4)
    """
    states = 1 + np.count_nonzero(np.diff(series))
    if states == 1:
        return 1.0
    count, centred = len(series), series - series.mean()
    size = 1 << (2 * count - 1).bit_length()
    spectrum = np.fft.rfft(centred / abs(centred).max(), size)
    covariance = np.fft.irfft(abs(spectrum) ** 2, size)[: count - count % 2]
    pairs = covariance.reshape(-1, 2).sum(axis=1) / covariance[0]
    time = 2 * np.maximum(np.minimum.accumulate(pairs), 0.0).sum() - 1
    return float(min(count / max(time, 1.0), states))
