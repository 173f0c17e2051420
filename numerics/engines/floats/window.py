"""How a prior's own variable gives kappa, at any global scale.

Scaling the variance by tau^2 takes kappa to kappa/D, where D = kappa + tau^2 (1 - kappa). D is
linear in z, so the new kappa is again lo + gap z, once logit(z) has moved by log(D_hi/D_lo).
"""

from typing import Any, NamedTuple

import numpy as np
import sympy as sy

from ....theory.priors.shape import Support
from ...arithmetic.doubles import Array
from ...arithmetic.multiprecision import context, number
from .integrand import log_sigmoid


class Logs(NamedTuple):
    z: Array
    z_bar: Array
    kappa: Array
    kappa_bar: Array


class Window(NamedTuple):
    """The logarithms of a `Support`'s numbers, and logit(z) = u - `shift`, for the prior's own u.

    Each has an entry for each scale. Without a support they are None, and z is kappa.
    """

    shift: Array
    lo: Any = None
    gap: Any = None
    hi_bar: Any = None

    @classmethod
    def of(cls, support: Support | None) -> "Window":
        return cls(np.zeros(1), *(np.array([_log(x)]) for x in (support or ())[:3]))

    @property
    def is_whole(self) -> bool:
        return self.lo is None

    @property
    def numbers(self) -> list[Array]:
        """lo, gap and hi_bar themselves."""
        return [np.exp(log) for log in self[1:]]

    @property
    def rate(self) -> Any:
        """d kappa/dz."""
        return 1.0 if self.is_whole else np.exp(self.gap)

    def moved(self, log_tau: Any) -> "Window":
        """With (1 - z)/z scaled by tau^2."""
        return self._replace(shift=self.shift + 2 * log_tau)

    def scaled(self, log_tau: Array) -> "Window":
        """With (1 - kappa)/kappa scaled by tau^2."""
        if self.is_whole:
            return self.moved(log_tau)
        shift, lo, gap, hi_bar = self
        at_lo = np.logaddexp(lo, 2 * log_tau + np.logaddexp(hi_bar, gap))
        at_hi = np.logaddexp(np.logaddexp(lo, gap), 2 * log_tau + hi_bar)
        gap, hi_bar = gap + 2 * log_tau - at_lo - at_hi, hi_bar + 2 * log_tau - at_hi
        return Window(shift + at_lo - at_hi, lo - at_lo, gap, hi_bar)

    def logs(self, u: Array) -> Logs:
        """The scale indexes the last axis but one."""
        shifts, which = np.unique(self.shift, return_inverse=True)
        moved = u - shifts[:, None]
        z, z_bar = log_sigmoid(moved)[..., which, :], log_sigmoid(-moved)[..., which, :]
        if self.is_whole:
            return Logs(z, z_bar, z, z_bar)
        lo, gap, hi_bar = (log[:, None] for log in self[1:])
        return Logs(z, z_bar, np.logaddexp(lo, gap + z), np.logaddexp(hi_bar, gap + z_bar))

    def logit(self, u: Array) -> Array:
        """Of kappa, at one scale."""
        if self.is_whole:
            return u - self.shift
        logs = self.logs(u.reshape(1, -1))
        return (logs.kappa - logs.kappa_bar).reshape(u.shape)


def _log(x: sy.Expr) -> float:
    return float(context(64).ln(number(x, context(64))))
