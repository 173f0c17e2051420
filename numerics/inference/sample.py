"""Sample the posterior of kappa and beta given y."""

import math
import secrets
from typing import Literal

import numpy as np

from ...theory.errors import InputError
from ...theory.formulas.numbers import whole_number
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ...theory.quantities import M0, M1, WEIGHT_AT_W, M, Moment, Quantity
from ..arithmetic.doubles import EPS, Array, quiet
from ..engines.floats.moments import MASS, integrand_of
from ..quantities.admit import admit, dimension
from ..quantities.arrays import LARGEST_X, as_array
from ..quantities.doubles import log_values, values
from .chain import effective_size, metropolis
from .draws import Average, Draws, require_room_for_beta
from .inversion import KappaPosterior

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
        require_room_for_beta(count, len(vector))
    rng, w = np.random.default_rng([seed, 0]), float(vector @ vector) / 2
    with exclusive(), quiet():
        prior = admit(prior, len(vector))
        integrand = integrand_of(prior, len(vector), MASS)
        if method == "exact":
            u, rate = KappaPosterior(integrand, w).quantile(rng.random(count)), 1.0
        else:
            chain = metropolis(integrand, w, skip + count, rng)
            u, rate = chain.u[skip:], float(chain.moved[skip:].mean())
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
    spread = math.exp(log_values(_VARIANCES[smaller], prior, p, at, 1e-6)[0] / 2)
    series = 1 / (1 + np.exp(u if smaller else -u))
    mean = float(series.mean())
    means = (1 - mean, mean) if smaller else (mean, 1 - mean)
    size = effective_size(series) if is_chain else float(len(u))
    error, miss = spread / math.sqrt(size), abs(mean - exact[smaller])
    warning = _warning(size, len(u), miss / error if error else math.inf) if is_chain else ""
    error = max(error, miss) if warning else error
    kappa, weight = (
        Average(found, max(error, 4 * EPS * found), value)
        for found, value in zip(means, exact, strict=True)
    )
    return size, kappa, weight, warning


def _warning(size: float, count: int, errors_off: float) -> str:
    if size < max(_LEAST_EFFECTIVE, _LEAST_SHARE * count):
        fault = f"its {count:,} draws are worth about {size:,.0f}"
    elif errors_off > _MOST_ERRORS:
        fault = f"its mean is {errors_off:.3g} standard errors from the true one"
    else:
        return ""
    return f"the chain mixed poorly: {fault}; use the exact method"
