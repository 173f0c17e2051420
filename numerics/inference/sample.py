"""Posterior draws of kappa and beta given y, with what they estimate and how well."""

import math
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...theory.errors import InputError
from ...theory.formulas.numbers import whole_number
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ...theory.quantities import M0, M1, WEIGHT_AT_W, M, Moment, Quantity
from ..arithmetic.doubles import EPS, Array, quiet
from ..engines.floats.integrand import log_sigmoid
from ..engines.floats.moments import MASS, integrand_of, logarithm
from ..engines.floats.window import Window
from ..quantities.admit import admit, dimension
from ..quantities.doubles import LARGEST_X, as_array, values
from .samplers import KappaPosterior, effective_size, metropolis

MOST_COORDINATES = 2 * 10**8  # Of beta, over all draws.
_BLOCK = 2**18
MOST_DRAWS = 10**7
_LEAST_EFFECTIVE = 100
_LEAST_SHARE = 0.01
_MOST_ERRORS = 5

# Of kappa, and of 1 - kappa. The two variances are equal; the smaller variable's cancels less.
_MEANS = Quantity("kappa", M1 / M0), WEIGHT_AT_W
_VARIANCES = [
    Quantity("variance of kappa", M(square) / M0 - mean.formula**2)
    for square, mean in zip((Moment(2), Moment(0, 2)), _MEANS, strict=True)
]


class Average(NamedTuple):
    """A Monte Carlo estimate, its standard error, and the same quantity by quadrature."""

    estimate: float
    error: float
    exact: float


def _require_room_for_beta(draws: int, p: int) -> None:
    if draws * p > MOST_COORDINATES:
        limit = f"the limit of {MOST_COORDINATES:,} numbers; ask for fewer draws"
        raise InputError(f"{draws:,} draws of beta at p = {p:,} are past {limit}")


@dataclass(frozen=True, repr=False, eq=False)
class Draws:
    """What `sample` returns. `warning` is empty unless the chain mixed poorly."""

    prior: Prior
    y: Array
    method: str
    seed: int
    rao_blackwell: bool
    logit_kappa: Array
    acceptance_rate: float
    effective_size: float
    mean_kappa: Average
    mean_weight: Average
    warning: str

    @property
    def well_mixed(self) -> bool:
        return not self.warning

    def __bool__(self) -> bool:
        return self.well_mixed

    @cached_property
    def kappa(self) -> Array:
        return _sigmoid(self.logit_kappa)

    @cached_property
    def weight(self) -> Array:
        """1 - kappa, with all its digits however small it is."""
        return _sigmoid(-self.logit_kappa)

    @cached_property
    def beta(self) -> Array:
        """One row a draw. Row t is N((1-kappa) y, (1-kappa) I) for kappa[t], the same t."""
        return np.concatenate([block for _, block in self.beta_blocks()])

    def beta_blocks(self) -> Iterator[tuple[slice, Array]]:
        """The rows of `beta` a few at a time, so that they need not all be in memory."""
        _require_room_for_beta(len(self.weight), len(self.y))
        rng, size = np.random.default_rng([self.seed, 1]), max(_BLOCK // len(self.y), 1)
        for start in range(0, len(self.weight), size):
            rows = slice(start, start + size)
            weight = self.weight[rows, None]
            noise = rng.standard_normal((len(weight), len(self.y)))
            yield rows, weight * self.y + np.sqrt(weight) * noise

    @cached_property
    def mean(self) -> Array:
        """The estimate of E[beta | y]: an average of (1-kappa) y, or of beta itself."""
        if self.rao_blackwell:
            return self.mean_weight.estimate * self.y
        total = sum(block.sum(axis=0) for _, block in self.beta_blocks())
        return np.asarray(total / len(self.weight))

    @property
    def error(self) -> Array:
        """The Monte Carlo standard error of `mean`."""
        weight = max(self.mean_weight.exact, self.mean_weight.estimate)
        noise = 0.0 if self.rao_blackwell else np.sqrt(weight / len(self.weight))
        return np.hypot(self.mean_weight.error * self.y, noise)

    @property
    def exact_mean(self) -> Array:
        """E[beta | y] by quadrature."""
        return self.mean_weight.exact * self.y

    def __repr__(self) -> str:
        kappa = self.mean_kappa
        lines = [
            f"{len(self.logit_kappa):,} draws for {self.prior.in_full()} at p = {len(self.y)} "
            f"({self.method}, seed {self.seed})",
            f"acceptance {self.acceptance_rate:.3g}, effective size {self.effective_size:,.0f}",
            f"mean kappa {kappa.estimate:.6g} +- {kappa.error:.2g} (quadrature: {kappa.exact:.6g})",
            self.warning,
        ]
        return "\n".join(filter(None, lines))


def _sigmoid(u: Array) -> Array:
    with np.errstate(under="ignore"):
        return np.exp(log_sigmoid(u))


def sample(
    prior: Prior | str,
    y: object = None,
    *,
    p: object = None,
    norm: object = None,
    draws: object = 10_000,
    seed: object = None,
    burn_in: object = None,
    method: Literal["exact", "metropolis"] = "exact",
    rao_blackwell: bool = True,
) -> Draws:
    """Draws of kappa and beta given the vector y, or given y = (norm, 0, ..., 0) in dimension p.

    "exact" gives independent draws. "metropolis" is the chain of the half-Cauchy paper's Section
    5.1; it discards `burn_in` steps first, 1,000 by default. With no seed, one is chosen and kept.

    >>> result = sample("half_cauchy", y=[3, -1, 0.5], draws=2000, seed=1)
    >>> result.beta.shape, result.exact_mean.round(4)
    ((2000, 3), array([ 1.6726, -0.5575,  0.2788]))
    >>> sample("half_cauchy", p=1000, norm=3000, seed=1, method="metropolis").well_mixed
    False
    """
    if method not in ("exact", "metropolis"):
        raise InputError(f"method must be exact or metropolis; got {method!r}")
    vector, count = _observation(y, p, norm), whole_number(draws, "draws", 1, MOST_DRAWS)
    skip = whole_number(1000 if burn_in is None else burn_in, "the burn-in", 0, MOST_DRAWS)
    seed = secrets.randbelow(2**32) if seed is None else whole_number(seed, "seed", 0, 2**64 - 1)
    if not rao_blackwell:
        _require_room_for_beta(count, len(vector))
    rng, w = np.random.default_rng([seed, 0]), float(vector @ vector) / 2
    with exclusive(), quiet():
        prior = admit(prior, len(vector))
        kappa, inner, p = _MEANS[0].inside(prior, len(vector))
        integrand, own_w = integrand_of(inner, p, MASS), w * float(kappa.rate)
        if method == "exact":
            u, rate = KappaPosterior(integrand, own_w).quantile(rng.random(count)), 1.0
        else:
            u, moved = metropolis(integrand, own_w, skip + count, rng)
            u, rate = u[skip:], float(moved[skip:].mean())
        u = Window.of(prior.support).logit(u)
        summary = _summary(prior, len(vector), w, u, is_chain=method != "exact")
    return Draws(prior, vector, method, seed, rao_blackwell, u, rate, *summary)


def _observation(y: object, p: object, norm: object) -> Array:
    if (y is None) == (norm is None):
        raise InputError("give either the observation y, or its norm and the dimension p")
    if y is None:
        size = as_array(norm, "norm", signed=False)
        if size.ndim:
            raise InputError("norm must be one number")
        vector: Array = np.r_[size, np.zeros(dimension(p) - 1)]
    else:
        vector = np.array(as_array(y, "y"), ndmin=1)
        if vector.ndim > 1 or not len(vector):
            raise InputError(f"y must be one vector; got shape {vector.shape}")
        if p is not None and dimension(p) != len(vector):
            raise InputError(f"y has {len(vector)} coordinates, but p is {p}")
    if abs(vector).max() > LARGEST_X:
        raise InputError(f"a coordinate of y may not exceed {LARGEST_X:g}")
    return vector


def _summary(
    prior: Prior, p: int, w: float, u: Array, *, is_chain: bool
) -> tuple[float, Average, Average, str]:
    """The effective size, the means of kappa and 1 - kappa, and any warning.

    Errors rest on the variance by quadrature: draws that miss part of the posterior would
    understate it, and a stuck chain would make it zero.
    """
    at = np.array([w])
    exact = [float(values(quantity, prior, p, at)[0]) for quantity in _MEANS]
    smaller = int(np.argmin(exact))
    spread = math.exp(values(logarithm(_VARIANCES[smaller]), prior, p, at, 1e-6)[0] / 2)
    series = 1 / (1 + np.exp(u if smaller else -u))
    mean = float(series.mean())
    kappa, weight = (1 - mean, mean) if smaller else (mean, 1 - mean)
    size = effective_size(series) if is_chain else float(len(u))
    error, miss = spread / math.sqrt(size), abs(mean - exact[smaller])
    warning = _warning(size, len(u), miss / error if error else math.inf) if is_chain else ""
    error = max(error, miss) if warning else error
    mean_kappa = Average(kappa, max(error, 4 * EPS * kappa), exact[0])
    return size, mean_kappa, Average(weight, max(error, 4 * EPS * weight), exact[1]), warning


def _warning(size: float, count: int, errors_off: float) -> str:
    if size < max(_LEAST_EFFECTIVE, _LEAST_SHARE * count):
        fault = f"its {count:,} draws are worth about {size:,.0f}"
    elif errors_off > _MOST_ERRORS:
        fault = f"its mean is {errors_off:.3g} standard errors from the true one"
    else:
        return ""
    return f"the chain mixed poorly: {fault}; use the exact method"
