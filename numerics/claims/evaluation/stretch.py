"""An integral from a point out to an end, which may be singular or infinite.

The variable is t, the distance from a finite end or the reciprocal of the way towards an infinite
one, and then u = -log t. Every scale has the same length in u, and a power decays exponentially.
"""

from collections.abc import Sequence
from functools import cached_property

import sympy as sy
from flint import arb, ctx, fmpq

from ....theory.errors import PrecisionError
from ....theory.formulas.conditions import Condition
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.terms import terms_in
from ....theory.precision import working_precision
from ...arithmetic.balls import NAN
from ...arithmetic.closed_forms import LADDER, Evaluate, ball_at, rational
from .orders import FAR, Known, RealOrders, T


class Stretch:
    """The integral of g du, for u from `start` to oo. Nothing has yet shown that the `needs` hold.

    It runs for `length` from a finite end, on the given side of it; or to an infinite end from
    the place that `length` then gives.
    """

    def __init__(
        self,
        f: sy.Expr,
        x: sy.Symbol,
        end: sy.Expr,
        side: int,
        length: sy.Expr,
        needs: Sequence[Condition],
        evaluate: Evaluate,
        known: Known,
    ) -> None:
        self.is_infinite = bool(end.is_infinite)
        place = {x: length + side - side / T if self.is_infinite else end + side * T}
        self.g = substitute(f, place) * (1 / T if self.is_infinite else T)
        self.needs = [need.at(place) for need in needs]
        self.evaluate, self.known = evaluate, known
        self.terms = [term for term in terms_in(self.g) if term not in known]
        # A power magnifies the rounding of its base by its exponent.
        exponents = [power.exp for power in self.g.atoms(sy.Pow) if power.exp.is_Rational]
        self.lost_bits = max((int(exponent).bit_length() for exponent in exponents), default=0)
        self.evidence = Evidence.ENCLOSED  # The weakest of those of the terms' values so far.
        self._length, self._starts = sy.S.One if self.is_infinite else length, dict[int, arb]()

    def u(self, offset: fmpq) -> arb:
        """So far beyond the start, at the working precision."""
        bits = ctx.prec
        for extra in () if bits in self._starts else (0, *LADDER):
            with working_precision(bits + extra):
                self._starts[bits] = -ball_at(self._length, {}).log()
            if self._starts[bits].rad() < arb(2) ** (20 - bits):
                break
        if not self._starts[bits].is_finite():
            raise PrecisionError("an integral's range could not be measured")
        return self._starts[bits] + offset

    @cached_property
    def has_bounded_tail(self) -> bool:
        """Whether an enclosure shows that the integral converges at the end."""
        with working_precision(ctx.prec + self.lost_bits):
            orders = RealOrders(FAR, self.known)
            return orders.integral(orders.branch(self.g), FAR.lo, FAR.hi).is_finite()

    def terms_at(self, t: arb, bits: int) -> dict[sy.Expr, arb]:
        """The known terms, and the others at the midpoint of t."""
        place = {T: rational(t)} if self.terms else {}
        numbers: dict[sy.Expr, Number] = {
            term: self.evaluate(substitute(term, place), bits) for term in self.terms
        }
        self.evidence = min([self.evidence, *(number.evidence for number in numbers.values())])
        return {**self.known, **{k: NAN if n.is_infinite else n.ball for k, n in numbers.items()}}

    def at(self, g: sy.Expr, t: arb, bits: int) -> arb:
        """A value of g, or of a branch of it."""
        return ball_at(g, {T: t, **self.terms_at(t, bits)} if self.terms else {T: t, **self.known})
