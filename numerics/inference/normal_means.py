"""Fit the normal means model: x_i ~ N(theta_i, sigma^2), with theta_i/sigma drawn from a prior."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import sympy as sy
from numpy.typing import ArrayLike

from ...theory.errors import InputError
from ...theory.formulas.numbers import exact, exact_number
from ...theory.precision import exclusive
from ...theory.priors.families import FAMILIES
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ..arithmetic.doubles import Array, Mask
from ..quantities.admit import admit
from ..quantities.functions import posterior_variance, shrinkage_weight, threshold
from .likelihood import Likelihood
from .posterior import posterior_quantile

Rule = Literal["given", "mml", "plug-in"]

_LARGEST_Z = 1e100
_RULE_NAMES = {
    "given": "given",
    "mml": "marginal maximum likelihood on [1/n, 1]",
    "plug-in": "the plug-in (4.12), as reconstructed",
}


@dataclass(frozen=True, repr=False)
class Fit:
    """Arrays have one entry an observation. `lower` and `upper` are an equal-tailed interval.

    An observation is `selected` if its shrinkage `weight` exceeds 1/2, that is if |x| > `cutoff`.
    """

    prior: Prior
    tau: float
    rule: Rule
    bound: Literal["lower", "upper"] | None
    sigma: float
    level: float
    cutoff: float
    x: Array = field(compare=False)
    mean: Array = field(compare=False)
    variance: Array = field(compare=False)
    lower: Array = field(compare=False)
    upper: Array = field(compare=False)
    weight: Array = field(compare=False)

    @property
    def selected(self) -> Mask:
        return self.weight > 0.5

    @property
    def notice(self) -> str | None:
        return {
            None: None,
            "lower": "tau is at its lower bound 1/n: the data show few signals or none",
            "upper": "tau is at its upper bound 1: the data are not sparse, or sigma is too small",
        }[self.bound]

    def __repr__(self) -> str:
        return (
            f"{self.prior.in_full('tau')} fit to {self.x.size:,} observations: "
            f"tau = {self.tau:.9g} ({_RULE_NAMES[self.rule]}); "
            f"{self.selected.sum():,} selected, those with |x| > {self.cutoff:.7g}"
        )


def fit(
    x: ArrayLike,
    prior: Prior | str = "horseshoe",
    *,
    tau: object = None,
    sigma: object = 1,
    level: object = 0.95,
    c1: object = 2,
    c2: object = 1,
) -> Fit:
    """Posterior summaries and decisions for each observation.

    `tau` is a number, "plug-in" (with constants c1 and c2), or "mml". Left out, it is the prior's
    own tau if that was written, and otherwise "mml".

    >>> result = fit([0, 0.5, -1, 1000], tau=0.1)
    >>> result.selected.tolist(), round(result.mean[-1].item(), 3)
    ([False, False, False, True], 999.998)
    """
    with exclusive():
        prior = as_prior(prior)
        scale, coverage = _positive(sigma, "sigma"), _positive(level, "level")
        if coverage >= 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95; got {level}")
        observations = _observations(x, scale)
        z = observations / scale
        rule, value, bound = _choose_tau(prior, tau, z, c1, c2)
        prior = admit(prior.bind(tau=value) if prior.tail else prior, 1)
        weight, outside = shrinkage_weight(prior, z), (1 - coverage) / 2
        lower, upper = scale * posterior_quantile(prior, z, [[outside], [1 - outside]])
        return Fit(
            prior, float(value), rule, bound, scale, coverage, scale * threshold(prior),
            observations, weight * observations, scale**2 * posterior_variance(prior, z),
            lower, upper, weight,
        )  # fmt: skip


def _positive(value: object, name: str) -> float:
    number = float(exact_number(value, name))
    if not 1 / _LARGEST_Z <= number <= _LARGEST_Z:
        raise InputError(f"{name} must be positive, from 1e-100 to 1e100; got {value}")
    return number


def _observations(x: ArrayLike, sigma: float) -> Array:
    try:
        observations = np.ma.filled(np.ma.asarray(x, dtype=np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"the observations must be numbers: {error}") from None
    if observations.ndim != 1 or not observations.size:
        raise InputError(f"expected a list of observations; got shape {observations.shape}")
    for index in np.flatnonzero(~(np.abs(observations) <= _LARGEST_Z * sigma))[:1]:
        problem = "it must be finite, and within 1e100 sigma"
        raise InputError(f"observation {index + 1} is {observations[index]}; {problem}")
    return np.array(observations)


def _choose_tau(
    prior: Prior, tau: object, z: Array, c1: Any, c2: Any
) -> tuple[Rule, sy.Expr, Literal["lower", "upper"] | None]:
    if prior.tail is None:
        names = [name for name, f in FAMILIES.items() if "tau" in f.signature.parameters]
        raise InputError(f"{prior} has no tau to fit; use one of {', '.join(names)}")
    if "tau" not in prior.defaulted and prior.tail.tau.is_number:
        if tau is not None:
            raise InputError(f"tau is given twice: {prior} already has one")
        return "given", prior.tail.tau, None
    least = sy.Rational(1, z.size)
    if tau in ("plug-in", "plugin"):
        c1, c2 = _positive(c1, "c1"), exact(_positive(c2, "c2"))
        if c1 < 2 or c2 < 1:
            raise InputError(f"the plug-in needs c1 >= 2 and c2 >= 1; got c1 = {c1:g}, c2 = {c2}")
        # (4.12): the share of observations beyond sqrt(c1 log n), over c2.
        value = int(np.count_nonzero(abs(z) > math.sqrt(c1 * math.log(z.size)))) / (c2 * z.size)
        return "plug-in", max(least, value), "lower" if value < least else None
    if tau not in (None, "mml"):
        if not exact(tau).is_number:
            raise InputError(f"tau must be a number, mml or plug-in; got {tau}")
        return "given", exact(tau), None
    if z.size == 1:
        return "mml", least, "lower"
    best = Likelihood(admit(prior.bind(tau=1), 1), z, float(least), 1.0).maximum()
    return "mml", least if best.bound == "lower" else exact(best.tau), best.bound
