"""Quadrature where no bound is to be had: of terms known only by their values, and of some tails.

With its terms frozen at one value, the integrand is a formula. Nodes are used only on a cell where
that formula is proven tame and the terms' arguments change by little, so nothing that was typed
can hide between them.
"""

from collections.abc import Iterator
from functools import reduce

import sympy as sy
from flint import arb, fmpq

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import bits as size_in_bits
from ....theory.formulas.terms import Term
from ....theory.precision import working_precision
from ...arithmetic.balls import INFINITY
from ...arithmetic.closed_forms import sizes_in
from ...arithmetic.intervals import Interval
from .orders import Known, RealOrders, T
from .quadrature import OFF_CENTRE, UNBOUNDED, Cell

ESTIMATE_BITS, CONFIRMING_BITS = 40, 56

_FARTHEST, _FARTHEST_CONFIRMED = 512, 128
_WIDEST_CHANGE = 6  # Of the inverse sinh of an argument, on one cell.
_MARGIN = 1000


class EstimatedCell(Cell):
    """Its evidence is what a second rule could give it: CONFIRMED if no mass can be hidden."""

    term_guard = 20

    def by_range(self, orders: RealOrders) -> arb:
        return UNBOUNDED

    def refined(self, size: arb) -> list[Cell]:
        # A need on a term is met by evaluating the term.
        self.needs = [need for need in self.needs if not need.has(Term)]
        if not (self.has_rule or self.needs):
            self.has_rule = True
            with working_precision(self.precision):
                if self._estimate(size):
                    return [self]
        if self.hi is None and self.stretch.u(self.lo) > _FARTHEST + self._last_scale:
            self.is_final = True
            return [self]
        return self.halves(EstimatedCell if self.stretch.terms else Cell)

    @property
    def _last_scale(self) -> int:
        """A feature can lie as far out as the integrand's numbers are large or small."""
        return 4 + 2 * max(map(size_in_bits, sizes_in(self.g)), default=0)

    def _estimate(self, size: arb) -> bool:
        stretch, (centre, half) = self.stretch, self.frame
        moves = [sorted(pair) for pair in self._moves()]
        is_slow = all(move < _WIDEST_CHANGE for pair in moves for move in pair)
        # Towards an end, an argument may also run away to infinity, but it may not turn back.
        runs_on = all(a < _WIDEST_CHANGE and not _WIDEST_CHANGE <= b < INFINITY for a, b in moves)
        if not (is_slow or (self.hi is None and runs_on)):
            return False
        frozen = [stretch.terms_at((-u).exp(), self.term_bits) for u in self._places]
        ranges = [Cell.by_range(self, RealOrders(self.span, terms)) for terms in frozen]
        rough = reduce(arb.union, ranges)
        sample = abs(self.height(centre + half * OFF_CENTRE) * half) if is_slow else arb(0)
        tolerance = max(size, sample.abs_lower() if sample.is_finite() else size)
        tolerance *= arb(2) ** -(self.bits + 6)
        is_negligible = abs(rough) * _MARGIN < tolerance
        may_use_rule = is_slow and not is_negligible and not self.reaches_infinity
        # A rate confirms nothing, so a second look goes on to where the tail is negligible.
        goes_on = self.bits >= CONFIRMING_BITS and self.lo < _FARTHEST_CONFIRMED
        if may_use_rule and self._is_tame(frozen[1], tolerance):
            self._by_two_rules()
        elif rough.is_finite() and (self.hi is not None or is_negligible or goes_on):
            self.ball, self.evidence = arb(0, _MARGIN * rough.abs_upper()), Evidence.CONFIRMED
        elif self.hi is None and (rough.is_finite() or stretch.u(self.lo) > self._last_scale):
            self._by_rate(rough)
        if not self.ball.is_finite():
            self.ball, self.mass, self.is_final = UNBOUNDED, arb(0), False
        return self.ball.is_finite()

    def _moves(self) -> Iterator[list[arb]]:
        """How far down and up each argument goes from its first value on the cell."""
        first = Interval.around(self.stretch.u(self.lo))
        orders = [RealOrders(span, self.stretch.known) for span in (self.span, first)]
        for part in (part for term in self.stretch.terms for part in _arguments(term)):
            span, start = (order.value(part) for order in orders)
            moves = (abs(end.asinh() - start.ball.asinh()) for end in span[:2])
            yield [move.mid() if move.is_finite() else INFINITY for move in moves]

    @property
    def _places(self) -> list[arb]:
        """Three values of u at equal steps: across the cell, or from the start of the tail."""
        step = max(fmpq(1), self.lo / 4) if self.hi is None else (self.hi - self.lo) / 2
        return [self.stretch.u(self.lo + n * step) for n in range(3)]

    @property
    def _degree(self) -> int:
        return self.bits // 4 + 2

    def _is_tame(self, frozen: Known, tolerance: arb) -> bool:
        if tolerance.is_zero():
            return self.bound(2, frozen).is_finite()
        best = self.best_rule(tolerance, frozen)
        return best is not None and best[0] <= 4 * self._degree

    def _by_two_rules(self) -> None:
        (coarse, _), (fine, self.mass) = self.rule(self._degree * 2 // 3), self.rule(self._degree)
        error = abs(fine.mid() - coarse.mid()).upper()
        self.ball, self.is_final = fine + arb(0, 4 * error), bool(error < fine.rad())
        self.evidence = Evidence.CONFIRMED

    def _by_rate(self, rough: arb) -> None:
        """The tail is exact for C exp(-r u). A change in the rate r measures the error."""
        stretch, places = self.stretch, self._places
        first, second, third = (stretch.at(self.g, (-u).exp(), self.term_bits) for u in places)
        step = places[1] - places[0]
        near, far = (first / second).log() / step, (second / third).log() / step
        if near > 0 and far > 0:
            tail = first / near
            self.ball = tail + arb(0, abs(tail * _MARGIN * (near / far - 1)).upper())
            if rough.is_finite() and not abs(rough) < _MARGIN * abs(tail):
                self.ball = self.ball.union(rough)
            self.evidence = Evidence.ESTIMATED


def _arguments(expr: sy.Basic) -> Iterator[sy.Expr]:
    """The largest parts that are formulas in t alone."""
    if isinstance(expr, sy.Expr) and expr.free_symbols == {T} and not expr.has(Term):
        yield expr
    elif expr.has(T):
        for part in expr.args:
            yield from _arguments(part)


def agreed(first: Number, second: Number, what: str) -> Number:
    """Two independent estimates confirm each other, at best."""
    if not first.ball.overlaps(second.ball):
        raise PrecisionError(f"two {what} disagree")
    number = resting_on([first, second], first.ball.union(second.ball))
    return number._replace(evidence=min(number.evidence, Evidence.CONFIRMED))
