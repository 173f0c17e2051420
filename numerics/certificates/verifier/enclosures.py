"""All that the argument takes from the ball engine, for one prior, dimension and precision."""

from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.errors import ProofError
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.priors.prior import Prior
from ....theory.priors.split import derivative
from ....theory.quantities import Moment
from ...ball.arithmetic import INFINITY, enclose
from ...ball.moments import Moments
from ...ball.ranges import Ranges
from ...ball.risk import Risk

ZERO = fmpq(0)
_SPARSE = 10**5  # Beyond this w, too few points share a series to repay it.


class Point(NamedTuple):
    """At one w: two moments, r_k = M_(k+1)/M_k for k = 0, 1, 2, and Delta."""

    M0: arb
    M1: arb
    r: tuple[arb, ...]
    delta: arb


class Range(NamedTuple):
    """Exact ends, so any two compare. Either may be infinite, and neither is NaN."""

    low: arb
    high: arb


def hull(*ranges: Range) -> Range:
    return Range(min(low for low, _ in ranges), max(high for _, high in ranges))


def constant(number: sy.Expr) -> arb:
    """A ball around a constant; exactly 0 if expanding shows that, as for b = a_star."""
    ball = enclose(number)
    if not ball.contains(0) or any(abs(power.exp) > 8 for power in number.atoms(sy.Pow)):
        return ball  # Expanding a high power could take any time.
    return arb(0) if sy.expand(number.as_numer_denom()[0]) == 0 else ball


class Function:
    """A function of kappa. A call bounds it on a range of logit(kappa); None is an open end."""

    def __init__(self, expr: sy.Expr) -> None:
        self.expr, self._between = expr, cache(Ranges(expr).between)

    def __call__(self, left: fmpq | None, right: fmpq | None) -> Range:
        low, high = self._between(left, right)
        return Range(low, high) if low <= high else Range(-INFINITY, INFINITY)

    def below(self, cuts: list[fmpq]) -> Range:
        """Its range from kappa = 0 up to the last cut."""
        return hull(*(self(*piece) for piece in pairwise([None, *cuts])))


class Enclosures:
    """Build and use it at a working precision of `bits + GUARD_BITS`."""

    GUARD_BITS = 32

    def __init__(self, prior: Prior, p: int, bits: int) -> None:
        self.prior, self.p, self.bits = prior, p, bits
        # Only s + Q matters. A constant term of H moves from Q to s, where it can cancel exactly.
        shift, self._varying_H = prior.split_H.as_independent(KAPPA, KAPPA_BAR, as_Add=True)
        self.s = constant(sy.Rational(p, 2) + prior.a + shift)
        self.limit = constant(sy.Rational(p, 2) - prior.a - shift - 2)  # Of Delta, if Q tends to 0.
        self._moments = Moments(prior, p, bits, tuple(map(Moment, range(4))))
        self._points: dict[fmpq, Point] = {}

    def at(self, w: fmpq) -> Point:
        if w not in self._points:
            M = self._moments.at(w) if w < _SPARSE else self._moments.once(w)
            if not all(moment > 0 and moment.is_finite() for moment in M):
                raise ProofError("the moments could not be enclosed")
            r = tuple(M[k + 1] / M[k] for k in range(3))
            self._points[w] = Point(M[0], M[1], r, self.p - 2 * r[1] * w + r[0] * w)
        return self._points[w]

    def gain(self, w: arb) -> arb:
        """g = 2 r_0 Delta, at a node of a rule."""
        M0, M1, M2, _ = self._moments.at(w)
        return 2 * M1 / M0 * (self.p - 2 * w * M2 / M1 + w * M1 / M0)

    def excess_risk(self, norm: fmpq, bits: int) -> arb:
        """risk - p where |beta| = norm."""
        return Risk(self.prior, self.p, bits).excess(norm)

    @cached_property
    def H(self) -> Function:
        return Function(self.prior.split_H)

    @cached_property
    def Q(self) -> Function:
        return Function(self._varying_H + (1 - self.prior.b) * KAPPA / KAPPA_BAR)

    @cached_property
    def H_slope(self) -> Function:
        return Function(derivative(self.H.expr))

    @cached_property
    def Q_slope(self) -> Function:
        return Function(derivative(self.Q.expr))
