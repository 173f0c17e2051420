"""All that the argument takes from the ball engine, for one prior, dimension and precision."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.errors import ProofError
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.priors.prior import Prior
from ....theory.priors.split import derivative
from ...arithmetic.balls import enclose
from ...enclosures.bisection import Piece
from ...enclosures.ranges import UNBOUNDED, Range, Ranges, prove_nonnegative
from ...engines.ball.moments import Moments

ZERO = fmpq(0)
_SPARSE = 10**5  # Beyond this w, too few points share a series to repay it.


class MomentRatios(NamedTuple):
    """At one w: two moments, r_k = M_(k+1)/M_k for k = 0, 1, 2, and Delta.

    `lower_r1` is r_1 for the prior that r_0 belongs to, which only a sandwich tells apart.
    """

    M0: arb
    M1: arb
    r: tuple[arb, ...]
    delta: arb
    lower_r1: arb


def constant(number: sy.Expr) -> arb:
    """A ball around a constant; exactly 0 if algebra shows that, as for b = a_star."""
    ball = enclose(number)
    return arb(0) if ball.contains(0) and constant_sign(number) == 0 else ball


def pieces(cuts: list[fmpq]) -> list[Piece]:
    """(0, 1), cut where logit(kappa) takes these values."""
    return list(pairwise([None, *cuts, None]))


class FunctionBounds:
    """A function of kappa. A call bounds it on a piece; a finite bound shows it is continuous."""

    def __init__(self, expr: sy.Expr) -> None:
        self.expr, self._between = expr, cache(Ranges(expr).between)

    def __call__(self, left: fmpq | None, right: fmpq | None) -> Range:
        return self._between(left, right)

    @cached_property
    def _derivative(self) -> "FunctionBounds":
        return FunctionBounds(derivative(self.expr))

    def slope(self, left: fmpq | None, right: fmpq | None) -> Range:
        """Unbounded where the function may jump, which its derivative's formula need not show."""
        is_continuous = any(end.is_finite() for end in self(left, right))
        return self._derivative(left, right) if is_continuous else UNBOUNDED

    def falls(self, parts: Sequence[Piece]) -> bool:
        return all(self.slope(*part).high <= 0 for part in parts)

    def rises(self, parts: Sequence[Piece]) -> bool:
        return all(self.slope(*part).low >= 0 for part in parts)


class Enclosures:
    """Build and use it at a working precision of `bits + GUARD_BITS`."""

    GUARD_BITS = 32

    def __init__(self, prior: Prior, p: int, bits: int) -> None:
        self.prior, self.p, self.bits = prior, p, bits
        powers = [(k, 0) for k in range(4)]
        self._moments = Moments(prior.inside(p), 0 if prior.support else p, bits, powers)
        self.at = cache(self._ratios)
        if prior.support:  # Only `mass` is then the prior's own, and its routes read nothing else.
            return
        # Only s + Q matters. A constant term of H moves from Q to s, where it can cancel exactly.
        shift, self._varying_H = prior.split_H.as_independent(KAPPA, KAPPA_BAR, as_Add=True)
        self.s = constant(sy.Rational(p, 2) + prior.a + shift)
        self.limit = constant(sy.Rational(p, 2) - prior.a - shift - 2)  # Of Delta, if Q tends to 0.
        self.delta = constant(sy.Rational(p, 2) - prior.a - 2)

    @cached_property
    def mass(self) -> arb:
        """M_0(0), once the hypotheses that all routes share are proven (step 0)."""
        mass = self.at(ZERO).M0
        prove_nonnegative(self.prior.inside().split_h)
        return mass

    def _ratios(self, w: fmpq) -> MomentRatios:
        M = self._moments.at(w) if w < _SPARSE else self._moments.once(w)
        if not all(moment > 0 and moment.is_finite() for moment in M):
            raise ProofError("the moments could not be enclosed")
        r = tuple(M[k + 1] / M[k] for k in range(3))
        return MomentRatios(M[0], M[1], r, self.p - 2 * r[1] * w + r[0] * w, r[1])

    def ratios_at_node(self, w: arb) -> tuple[arb, arb]:
        M0, M1, M2, _ = self._moments.at(w)
        return M1 / M0, M2 / M1

    def gain(self, w: arb) -> arb:
        """g = 2 r_0 Delta, at a node of a rule."""
        r0, r1 = self.ratios_at_node(w)
        return 2 * r0 * (self.p - 2 * w * r1 + w * r0)

    def bounds_the_gain(self, ws: Sequence[arb]) -> bool:
        """Whether g >= `gain` from the first w to the last. For one prior they are equal."""
        return True

    @cached_property
    def H(self) -> FunctionBounds:
        return FunctionBounds(self.prior.split_H)

    @cached_property
    def Q(self) -> FunctionBounds:
        return FunctionBounds(self._varying_H + (1 - self.prior.b) * KAPPA / KAPPA_BAR)


Maker = Callable[[Prior, int, int], Enclosures]
