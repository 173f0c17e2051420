"""What exact mathematics can say about L, in the density K t^(-a-1) L(t) of t = lambda^2."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sympy as sy

from ..asymptotics.orders import Order
from ..formulas.functions import power, substitute
from ..formulas.printing import formula_text
from ..formulas.symbols import T
from ..minimax.assumptions import assumptions_of, granted_conditions
from ..minimax.profile import limit_at
from ..minimax.signs import UNKNOWN, Facts
from ..priors.ends import order_at
from ..priors.prior import Prior
from ..priors.split import in_kappa
from .monotone import direction

# Points (sin, cos) at which to freeze an oscillation.
_PHASES = ((0, 1), (1, 0), (0, -1), (-1, 0), (sy.Rational(3, 5), sy.Rational(4, 5)))


class Answer(NamedTuple):
    """`holds` is SymPy's true or false, a condition on the parameters, or None if unknown."""

    holds: sy.Basic | None
    reason: str = ""


def all_of(*answers: sy.Basic | None) -> sy.Basic | None:
    """A conjunction in which one false part outweighs any unknown ones."""
    known = sy.And(*(answer for answer in answers if answer is not None))
    return known if known is sy.false or None not in answers else None


@dataclass(frozen=True)
class TailForm:
    """One way of writing a prior's density as K t^(-a-1) L(t).

    `positive` holds the symbols that the family requires to be positive.
    `proper` is a truth value, as in `Answer`.
    """

    a: sy.Expr
    L: sy.Expr
    positive: frozenset[sy.Symbol] = frozenset()
    proper: sy.Basic | None = sy.true

    @classmethod
    def of(cls, prior: Prior) -> "TailForm | None":
        """The form as typed, or None for a family of the first paper."""
        if prior.tail is None:
            return None
        symbols = (fact.lhs for fact in prior.assumptions if fact.lhs.is_Symbol)
        proper = assumptions_of(prior, sy.S.Zero, Facts().given(*granted_conditions(prior))).proper
        known = None if proper.has(UNKNOWN) else proper
        return cls(prior.a, prior.tail.L, frozenset(symbols), known)

    def _assuming(self, expr: sy.Expr) -> sy.Expr:
        return substitute(expr, {s: sy.Symbol(s.name, positive=True) for s in self.positive})

    def _plainly(self, expr: sy.Expr) -> sy.Expr:
        return substitute(expr, {sy.Symbol(s.name, positive=True): s for s in self.positive})

    def given_positive(self, condition: sy.Basic) -> sy.Basic:
        """The condition, less whatever the family's own ranges settle."""
        return self._plainly(self._assuming(condition))

    @cached_property
    def order(self) -> Order | None:
        """L as t -> oo, in powers of 1/t, log t and log log t."""
        if (order := order_at(in_kappa(self._assuming(self.L)), 0)) is None:
            return None
        parts = order.coefficient, order.power, order.log_power, order.loglog_power
        return Order(*map(self._plainly, parts))

    @cached_property
    def regular(self) -> "TailForm | None":
        """The same density with any power of t moved from L into a; None if there is no such a."""
        if self.order is None or self.order.power.is_infinite:
            return None
        if (excess := self.order.power) == 0:
            return self
        return replace(self, a=self.a + excess, L=self.L * power(T, excess))

    @cached_property
    def slowly_varying(self) -> Answer:
        if self.order is None:
            return Answer(None, self._growth)
        if self.order.power.is_zero is False:
            return Answer(sy.false, self._growth)
        powerless = self.given_positive(sy.Eq(self.order.power, 0))
        if self.L.has(sy.sin, sy.cos) and any(e.is_infinite for e in self.order.decay):
            return Answer(all_of(powerless, None), "L may oscillate ever more widely")
        if not self.order.coefficient.has(sy.AccumBounds):
            return Answer(powerless, self._growth)
        slow, reason = self._oscillation
        return Answer(all_of(powerless, slow), reason)

    @cached_property
    def _oscillation(self) -> Answer:
        """A wave spoils slow variation if it runs through whole periods while t grows c-fold."""
        phases = {wave.args[0] for wave in self.L.atoms(sy.sin, sy.cos)}
        speeds = {phase: limit_at(in_kappa(T * phase.diff(T)), 0) for phase in phases}
        fast = [phase for phase, speed in speeds.items() if speed != 0]
        if not fast:
            return Answer(sy.true, "L oscillates, but ever more slowly in log t")
        if len(fast) == 1 and (speed := speeds[phase := fast[0]]) and speed.is_extended_nonzero:
            frozen = ({sy.sin(phase): sy.S(s), sy.cos(phase): sy.S(c)} for s, c in _PHASES)
            orders = {order_at(in_kappa(self.L.xreplace(values)), 0) for values in frozen}
            sizes = [order.coefficient for order in orders if order]
            gaps = (size - sizes[0] for size in sizes)
            if any(gap.is_zero is False and not gap.has(sy.AccumBounds) for gap in gaps):
                return Answer(sy.false, f"L keeps oscillating with the phase {formula_text(phase)}")
        return Answer(None, "L oscillates")

    @cached_property
    def _growth(self) -> str:
        order = self.order
        if order is None:
            return "its behaviour as t -> oo was not found"
        if order.power.is_infinite:
            return f"L {'falls' if order.power > 0 else 'grows'} faster than any power of t"
        if any(exponent.is_infinite for exponent in order.decay):
            index = formula_text(-order.power)
            return f"log(L)/log(t) -> {index} and L -> {order.limit} as t -> oo"
        logs = power(sy.log(T), order.log_power) * power(sy.log(sy.log(T)), order.loglog_power)
        size = power(T, -order.power) * logs
        if order.coefficient.has(sy.AccumBounds):
            return f"L is of the order of {formula_text(size)} as t -> oo"
        return f"L {'->' if size == 1 else '~'} {formula_text(order.coefficient * size)} as t -> oo"

    def _at_most(self, log_power: sy.Expr, *, strictly: bool = False, sign: int = 1) -> Answer:
        """Whether L^sign is O(log(t)^log_power) as t -> oo, or o(.) if `strictly`."""
        if self.order is None:
            return Answer(None, self._growth)
        first, second, third = (sign * exponent for exponent in self.order.decay)
        holds = third > 0 if strictly else third >= 0
        for lead in (second + log_power, first):  # Compared from the left.
            holds = lead >= 0 if holds is sy.true else (lead > 0) | (sy.Eq(lead, 0) & holds)
        return Answer(self.given_positive(holds), self._growth)

    @property
    def bounded_below(self) -> Answer:
        """Assumption 2.1 (i): L >= c0 > 0 for all large t."""
        return self._at_most(sy.S.Zero, sign=-1)

    @property
    def bounded_above(self) -> Answer:
        """Assumption 2.1 (ii). If the prior is proper and a > 0, L tends to 0 with t.

        The caller leaves `proper` open unless L is proven continuous.
        """
        at_infinity = self._at_most(sy.S.Zero)
        may_have_pole = self.L.free_symbols != {T} and not self._assuming(self.L).is_positive
        if may_have_pole and at_infinity.holds is not sy.false:
            return Answer(None, "L may have a pole for some values of its parameters")
        at_zero = all_of(self.proper, self.given_positive(self.a > 0))
        at_zero = None if at_zero is sy.false else at_zero  # It is enough, but not needed.
        return at_infinity._replace(holds=all_of(at_infinity.holds, at_zero))

    @property
    def below_root_log(self) -> Answer:
        """L/sqrt(log t) -> 0, the condition of the earlier work on testing."""
        return self._at_most(sy.S.Half, strictly=True)

    @property
    def assumption(self) -> sy.Basic | None:
        """Both parts of Assumption 2.1."""
        return all_of(self.bounded_below.holds, self.bounded_above.holds)

    @cached_property
    def non_decreasing(self) -> Answer:
        if direction(self._assuming(self.L)) in (0, 1):
            return Answer(sy.true, "by the signs of its parts' derivatives")
        if self.bounded_below.holds is sy.false:
            return Answer(sy.false, "L is positive and tends to 0")
        return Answer(None, "the sign of L' was not found")
