"""Our square-root bound on Delta for one prior, and the least p from which it is at least 0."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sy
from flint import arb
from sympy.logic.boolalg import Boolean

from ...theory.formulas.symbols import P
from ...theory.minimax.assumptions import Assumptions
from ...theory.minimax.conditions import (
    A,
    B,
    square_root_bound,
    square_root_ceiling,
    square_root_floor,
)
from ...theory.minimax.profile import Bounds, Profile
from ...theory.minimax.signs import UNKNOWN, Facts
from ...theory.minimax.theorems import Hypotheses
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ..arithmetic.closed_forms import ball_at, rational
from .profile import range_of_H

Y = sy.Symbol("Y", real=True)

_LOW, _HIGH = sy.Dummy(real=True), sy.Dummy(real=True)
_BITS = 256
_LARGEST_P = 10**18
_MOST_STEPS = 2_000


@dataclass(frozen=True)
class SquareRoot:
    """Delta >= p - 2Y + L under the hypotheses, where low <= H <= high."""

    prior: Prior
    p: sy.Expr
    hypotheses: Hypotheses
    low: sy.Expr
    high: sy.Expr
    facts: Facts

    @property
    def applies(self) -> bool:
        return sy.false not in self.hypotheses.values() and self.high != sy.oo

    @cached_property
    def terms(self) -> tuple[sy.Expr, sy.Expr]:
        """Y, and L in terms of the symbol Y."""
        a, b, s = self.prior.a, self.prior.b, self.p / 2 + self.prior.a
        floor = sy.S.Zero
        if self.low != -sy.oo and (low := self.facts.greatest(self.low, -s)) != -s:
            floor = square_root_floor(a, b, low, Y)
        return square_root_ceiling(a, b, self.high).xreplace({P: self.p}), floor.xreplace(
            {P: self.p}
        )

    @cached_property
    def bound(self) -> Bounds | None:
        """An enclosure of the number; or, with free parameters, the formula."""
        if not self.applies:
            return None
        if self.prior.parameters or not self.p.is_number:
            ceiling, floor = self.terms
            formula = self.p - 2 * ceiling + floor.xreplace({Y: ceiling})
            return Bounds(formula, formula)
        with working_precision(_BITS):
            ball = self._at(int(self.p))
            return (
                Bounds(rational(ball.lower()), rational(ball.upper())) if ball.is_finite() else None
            )

    @property
    def holds(self) -> Boolean:
        if self.bound is None:
            return sy.And(*self.hypotheses.values(), UNKNOWN)
        low, high = self.bound
        if low.is_Rational:
            enough = sy.true if low >= 0 else sy.false if high < 0 else UNKNOWN
        elif self.least_p is not None:
            return Facts().nonnegative(self.p - self.least_p)
        else:
            enough = sy.Ge(low, 0, evaluate=False)
        return sy.And(*self.hypotheses.values(), enough)

    @cached_property
    def least_p(self) -> int | None:
        """From here on the marginal is finite and the bound f is proven >= 0, at every whole p.

        With c = (1 - b)^2/(2b) and t = sqrt(c/(c + 2 upper)), Y' = (1 + t)/2 and f' = L' - t.
        L' is D/(D + b) times a mean of 1/2 and Y', where D = lower + Y - 2L >= 1; or it is 0 while
        lower <= 0. So f' <= 1/2 always, and f' >= 0 once lower > 0 and upper >= 15c/2, as t <= 1/4.
        """
        fixed = (holds for name, holds in self.hypotheses.items() if name != "a finite marginal")
        if self.prior.parameters or sy.And(*fixed) != sy.true or self.low == -sy.oo:
            return None
        with working_precision(_BITS):
            if (p := self._settled_p()) is None:
                return None
            # A marginal that is finite at p is finite at p + 1.
            first = 1 + bisect_left(range(1, p), True, key=self._has_marginal)
            for _ in range(_MOST_STEPS):
                if p < first or not (value := self._at(p)) >= 0:
                    return max(p + 1, first)
                p -= 1 + int(2 * rational(value.lower()))
        return None

    def _settled_p(self) -> int | None:
        """A p at which the bound is at least 0, and beyond which it does not fall."""
        a, b, low, high = self._balls
        p = 1
        while p < _LARGEST_P:
            s = arb(p) / 2 + a
            if (
                s + low > 0
                and 4 * b * (s + 1 + high) >= 15 * (1 - b) * (1 - b)
                and self._at(p) >= 0
            ):
                return p
            p *= 2
        return None

    def _has_marginal(self, p: int) -> bool:
        a, _, low, _ = self._balls
        return bool(arb(p) / 2 + a + low > 0 or self.prior.has_finite_marginal(p))

    @cached_property
    def _balls(self) -> tuple[arb, ...]:
        numbers = self.prior.a, self.prior.b, self.low, self.high
        return tuple(arb("-inf") if x == -sy.oo else ball_at(x, {}) for x in numbers)

    def _at(self, p: int) -> arb:
        a, b, low, high = self._balls
        least = -arb(p) / 2 - a
        low = least if self.low == -sy.oo else low.max(least)
        return ball_at(_formula(), {P: arb(p), A: a, B: b, _LOW: low, _HIGH: high})


@cache
def _formula() -> sy.Expr:
    return square_root_bound(A, B, _LOW, _HIGH)


def square_root_form(
    prior: Prior, p: sy.Expr, given: Assumptions, profile: Profile, facts: Facts
) -> SquareRoot:
    """The facts may include that the marginal is finite."""
    low, high = range_of_H(prior, profile, facts)
    is_unbounded = sy.false if profile.course else UNKNOWN
    hypotheses = {
        "b <= 1": Facts().nonnegative(1 - prior.b),
        "a continuous h": given.continuous,
        "a finite marginal": given.finite_marginal,
        "an H that is bounded above": is_unbounded if high == sy.oo else sy.true,
    }
    return SquareRoot(prior, p, hypotheses, low, high, facts)
