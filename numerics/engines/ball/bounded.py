"""Proven moments of a prior that may be confined to part of (0, 1)."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sy
from flint import arb

from ....theory.formulas.symbols import W
from ....theory.priors.prior import Prior
from ....theory.quantities import LO, SUPPORT, M, Moment, moment_in_z
from ...arithmetic.balls import REAL, enclose
from ...arithmetic.program import Program
from .moments import Moments, proving


class BoundedMoments:
    """As `Moments`, from sums of z's moments with positive coefficients."""

    def __init__(self, prior: Prior, p: int, bits: int, powers: Sequence[tuple[int, int]]) -> None:
        assert prior.support
        degree = max(map(sum, powers))
        own = [(k, degree - k) for k in range(degree + 1)]
        self._inner = Moments(prior.inside(p), 0, bits, own)
        self.precision = self._inner.precision
        sums = [sy.exp(-LO * W) * moment_in_z(k, j, degree) for k, j in powers]
        self._sums = Program(sums, [W, *SUPPORT, *(M(Moment(*pair)) for pair in own)], REAL)
        with proving(self.precision):
            self._support = [*map(enclose, prior.support[:3])]

    def once(self, w: Any) -> list[arb]:
        return self._by(self._inner.once, w)

    def at(self, w: Any) -> list[arb]:
        return self._by(self._inner.at, w)

    def _by(self, moments: Callable[[arb], list[arb]], w: Any) -> list[arb]:
        with proving(self.precision):
            ball, (_, gap, _) = enclose(w), self._support
            return self._sums(ball, *self._support, *moments(gap * ball))


MomentsAt = Moments | BoundedMoments


def moments_of(prior: Prior, p: int, bits: int, powers: Sequence[tuple[int, int]]) -> MomentsAt:
    return (BoundedMoments if prior.support else Moments)(prior, p, bits, powers)
