"""Posterior draws, with what they estimate and how well."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...theory.errors import InputError
from ...theory.priors.prior import Prior
from ..arithmetic.doubles import Array
from ..engines.floats.integrand import log_sigmoid

MOST_COORDINATES = 2 * 10**8  # Of beta, over all draws.
_BLOCK = 2**18


class Average(NamedTuple):
    """A Monte Carlo estimate, its standard error, and the same quantity by quadrature."""

    estimate: float
    error: float
    exact: float


def require_room_for_beta(draws: int, p: int) -> None:
    if draws * p > MOST_COORDINATES:
        raise InputError(
            f"{draws:,} draws of beta at p = {p:,} are past the limit of {MOST_COORDINATES:,} "
            "numbers; ask for fewer draws"
        )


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
        require_room_for_beta(len(self.weight), len(self.y))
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
        return np.asarray(
            sum(block.sum(axis=0) for _, block in self.beta_blocks()) / len(self.weight)
        )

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
