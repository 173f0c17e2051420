"""Fit the normal means model, with theta_i - centre drawn from a prior.

With a common noise sigma the prior is in units of sigma; with standard errors, in the data's.
"""

import math
from dataclasses import dataclass, field
from functools import cache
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
from ..arithmetic.doubles import Array, Mask, quiet
from ..quantities.admit import admit
from ..quantities.functions import (
    posterior_quantile,
    posterior_variance,
    shrinkage_weight,
    threshold,
)
from .likelihood import Likelihood, at_unit_scale
from .uneven import Summaries, UnevenLikelihood, summaries

Rule = Literal["given", "mml", "plug-in"]
Bound = Literal["lower", "upper"] | None

_LARGEST_Z = 1e100
_RULE_NAMES = {
    "given": "given",
    "mml": "marginal maximum likelihood",
    "plug-in": "the plug-in (4.12), as reconstructed",
}


@dataclass(frozen=True, repr=False)
class Fit:
    """Arrays have one entry an observation. `lower` and `upper` are an equal-tailed interval.

    An observation is `selected` if its shrinkage `weight` exceeds 1/2, that is if it lies more
    than `cutoff` from the centre. With standard errors `se`, both `cutoff` and `sigma` are NaN.
    """

    prior: Prior
    tau: float
    rule: Rule
    bound: Bound
    sigma: float
    level: float
    cutoff: float
    x: Array = field(compare=False)
    mean: Array = field(compare=False)
    variance: Array = field(compare=False)
    lower: Array = field(compare=False)
    upper: Array = field(compare=False)
    weight: Array = field(compare=False)
    centre: float = 0.0
    se: Array | None = field(default=None, compare=False)

    @property
    def selected(self) -> Mask:
        return self.weight > 0.5

    @property
    def notice(self) -> str | None:
        lower, upper = ("1/n", "1") if self.se is None else (f"{self.tau:.3g}",) * 2
        too_small = "sigma is" if self.se is None else "the prior's own scale is"
        return {
            None: None,
            "lower": f"tau is at its lower bound {lower}: the data show few signals or none",
            "upper": f"tau is at its upper bound {upper}: the data are not sparse, or {too_small} "
            "too small",
        }[self.bound]

    @property
    def noise(self) -> str:
        if self.se is None:
            return f"noise sigma = {self.sigma:.9g}"
        return f"standard errors from {self.se.min():.4g} to {self.se.max():.4g}"

    def selection(self, digits: int = 7) -> str:
        distance = "|x - centre|" if self.centre else "|x|"
        return f"{distance} > {self.cutoff:.{digits}g}" if self.se is None else "a weight above 1/2"

    def __repr__(self) -> str:
        rule = _RULE_NAMES[self.rule] + " on [1/n, 1]" * (self.rule == "mml" and self.se is None)
        centre = f"; centre = {self.centre:.9g}" if self.centre else ""
        return (
            f"{self.prior.in_full('tau')} fit to {self.x.size:,} observations: "
            f"tau = {self.tau:.9g} ({rule}){centre}; "
            f"{self.selected.sum():,} selected, those with {self.selection()}; {self.noise}"
        )


def fit(
    x: ArrayLike,
    prior: Prior | str = "horseshoe",
    *,
    tau: object = None,
    sigma: object = None,
    se: ArrayLike | None = None,
    centre: object = 0,
    level: object = 0.95,
    c1: object = 2,
    c2: object = 1,
) -> Fit:
    """Posterior summaries and decisions for each observation.

    `tau` is a number, "plug-in" (with constants c1 and c2), or "mml". Left out, it is the prior's
    own tau if that was written, and otherwise "mml". The noise is `sigma`, by default 1, or each
    row's standard error in `se`. `centre` is a number or "estimate".

    >>> result = fit([0, 0.5, -1, 1000], tau=0.1)
    >>> result.selected.tolist(), round(result.mean[-1].item(), 3)
    ([False, False, False, True], 999.998)
    >>> fit([0.31, 0.25, 0.6], se=[0.05, 0.02, 0.04], centre=0.26, tau=0.01).mean.round(3)
    array([0.266, 0.258, 0.59 ])
    """
    with exclusive(), quiet():
        prior, coverage = as_prior(prior), _positive(level, "level")
        if coverage >= 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95; got {level}")
        observations = _list_of(x, "observation")
        errors = _errors(sigma, se, len(observations))
        _require_near(observations, 0.0, errors)
        rule, value = _rule_for_tau(prior, tau)
        if rule == "plug-in" and (se is not None or _is_estimate(centre)):
            raise InputError("the plug-in needs one sigma and a known centre; use mml for tau")
        unit = at_unit_scale(prior)
        lo, hi = _range_of_tau(observations, errors, se is None, value, centre)
        likelihood = cache(lambda: UnevenLikelihood(unit, observations, errors, lo, hi))
        middle = likelihood().best_centre() if _is_estimate(centre) else _centre(centre)
        _require_near(observations, middle, errors)
        z, outside, bound = (observations - middle) / errors, (1 - coverage) / 2, None
        if value is None and se is None:
            value, bound = _estimated_tau(unit, rule, z, c1, c2)
        elif value is None:
            best, _, bound = likelihood().best_tau(middle)
            value = exact(best)
        prior = admit(prior.bind(tau=value), 1)
        if se is None:
            scale, found = errors[0].item(), _summaries(prior, z, outside)
            cutoff = scale * threshold(prior)
        else:
            scale = cutoff = math.nan
            found = summaries(unit, float(value), z, errors, outside)
        return Fit(
            prior, float(value), rule, bound, scale, coverage, cutoff, observations,
            middle + found.weight * (observations - middle), errors**2 * found.variance,
            middle + errors * found.lower, middle + errors * found.upper, found.weight,
            middle, None if se is None else errors,
        )  # fmt: skip


def _summaries(prior: Prior, z: Array, outside: float) -> Summaries:
    ends = posterior_quantile(prior, z, [[outside], [1 - outside]])
    return Summaries(shrinkage_weight(prior, z), posterior_variance(prior, z), *ends)


def _positive(value: object, name: str) -> float:
    number = float(exact_number(value, name))
    if not 1 / _LARGEST_Z <= number <= _LARGEST_Z:
        raise InputError(f"{name} must be positive, from 1e-100 to 1e100; got {value}")
    return number


def _is_estimate(centre: object) -> bool:
    return isinstance(centre, str) and centre == "estimate"


def _centre(value: object) -> float:
    if not (exact(value).is_number and abs(number := float(exact_number(value, "centre"))) < 1e200):
        raise InputError(f"centre must be estimate, or a number within 1e200; got {value}")
    return number


def _list_of(values: ArrayLike, name: str) -> Array:
    try:
        typed: np.ma.MaskedArray[Any, Any] = np.ma.asarray(values)
        if typed.dtype.kind in "cmM":  # NumPy would cast these.
            raise TypeError(f"got {typed.dtype}")
        numbers = np.ma.filled(typed.astype(np.float64), np.nan)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"the {name}s must be real numbers: {error}") from None
    if numbers.ndim != 1 or not numbers.size:
        raise InputError(f"expected a list of {name}s; got shape {numbers.shape}")
    return np.array(numbers)


def _errors(sigma: object, se: ArrayLike | None, count: int) -> Array:
    if se is None:
        return np.broadcast_to(_positive(1 if sigma is None else sigma, "sigma"), count)
    if sigma is not None:
        raise InputError("give one sigma or a standard error for each row, but not both")
    if len(errors := _list_of(se, "standard error")) != count:
        raise InputError(f"there are {count:,} observations, but {len(errors):,} standard errors")
    for index in np.flatnonzero(~((errors >= 1 / _LARGEST_Z) & (errors <= _LARGEST_Z)))[:1]:
        problem = "it must be positive, from 1e-100 to 1e100"
        raise InputError(f"the standard error in row {index + 1} is {errors[index]}; {problem}")
    return errors


def _require_near(x: Array, centre: float, errors: Array) -> None:
    for index in np.flatnonzero(~(abs(x - centre) <= _LARGEST_Z * errors))[:1]:
        problem = "it must be finite, and within 1e100 sigma"
        raise InputError(f"observation {index + 1} is {x[index]}; {problem}")


def _rule_for_tau(prior: Prior, tau: object) -> tuple[Rule, sy.Expr | None]:
    if prior.tau is None:
        names = [name for name, f in FAMILIES.items() if "tau" in f.signature.parameters]
        raise InputError(f"{prior} has no tau to fit; use one of {', '.join(names)}")
    if "tau" not in prior.defaulted and prior.tau.is_number:
        if tau is not None:
            raise InputError(f"tau is given twice: {prior} already has one")
        return "given", prior.tau
    if tau in ("plug-in", "plugin", "mml", None):
        return "mml" if tau in ("mml", None) else "plug-in", None
    if not exact(tau).is_number:
        raise InputError(f"tau must be a number, mml or plug-in; got {tau}")
    admit(prior.bind(tau=exact(tau)), 1)
    return "given", exact(tau)


def _range_of_tau(
    x: Array, errors: Array, is_even: bool, given: sy.Expr | None, centre: object
) -> tuple[float, float]:
    """In the data's units. At the lower end, the rows' tau/s add up to 1, as 1/n does."""
    unit = errors[0] if is_even else 1.0
    if given is not None:
        return float(given) * unit, float(given) * unit
    reach = np.ptp(x) if _is_estimate(centre) else abs(x - _centre(centre)).max()
    return 1 / (1 / errors).sum(), unit if is_even else 10 * max(reach, np.median(errors))


def _estimated_tau(unit: Prior, rule: Rule, z: Array, c1: Any, c2: Any) -> tuple[sy.Expr, Bound]:
    least = sy.Rational(1, z.size)
    if rule == "plug-in":
        c1, c2 = _positive(c1, "c1"), exact(_positive(c2, "c2"))
        if c1 < 2 or c2 < 1:
            raise InputError(f"the plug-in needs c1 >= 2 and c2 >= 1; got c1 = {c1:g}, c2 = {c2}")
        # (4.12): the share of observations beyond sqrt(c1 log n), over c2.
        value = int(np.count_nonzero(abs(z) > math.sqrt(c1 * math.log(z.size)))) / (c2 * z.size)
        return max(least, value), "lower" if value < least else None
    if z.size == 1:
        return least, "lower"
    best = Likelihood(unit, z, float(least), 1.0).maximum()
    return least if best.bound == "lower" else exact(best.tau), best.bound
