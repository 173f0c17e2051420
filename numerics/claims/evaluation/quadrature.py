"""Adaptive quadrature with proven errors. The cell with the widest enclosure is refined first.

A cell starts with the range of its integrand. Where that is analytic, a bound on an ellipse gives
the error of Gauss's rule. No bound rests on values at nodes, so no narrow peak or far mass is lost.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import sympy as sy
from flint import acb, arb, ctx, fmpq

from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import Condition
from ....theory.formulas.evidence import Evidence
from ....theory.formulas.functions import substitute
from ....theory.formulas.terms import terms_in
from ....theory.precision import working_precision
from ...arithmetic.balls import INFINITY, NAN, PLUS_MINUS
from ...arithmetic.closed_forms import LADDER, Evaluate, ball_at, rational
from ...arithmetic.intervals import Interval
from ...enclosures import gauss
from .orders import FAR, Known, Orders, RealOrders, T

UNBOUNDED = arb(0, INFINITY)
OFF_CENTRE = fmpq(618, 1009)  # No simple fraction, at which the integrand might vanish.

_GUARD = 30
_MOST_PRECISION = 4096
_ELLIPSES = (2, 5, 20)
_LOW_DEGREE = 10
_FINEST = 100  # Bits, beyond those asked for, in the place of a cell.


class Half(NamedTuple):
    """For `length` from a finite end, on the given side of it; or to an infinite end from the place
    that `length` then gives. Nothing has yet shown that the `needs` hold there."""

    end: sy.Expr
    side: int
    length: sy.Expr
    needs: Sequence[Condition] = ()


class Stretch:
    """An integral out to an end, which may be singular or infinite, as that of g du up to u = oo.

    The variable is t, the distance from a finite end or the reciprocal of the way to an infinite
    one, and then u = -log t. Every scale has one length in u, and a power decays exponentially.
    """

    def __init__(
        self, f: sy.Expr, x: sy.Symbol, half: Half, evaluate: Evaluate, known: Known
    ) -> None:
        end, side, length, needs = self.half = half
        self.is_infinite = bool(end.is_infinite)
        place = {x: length + side - side / T if self.is_infinite else end + side * T}
        self.x, self.f = place[x], substitute(f, place)
        self.g = self.f * (1 / T if self.is_infinite else T)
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
        numbers = {term: self.evaluate(substitute(term, place), bits) for term in self.terms}
        self.evidence = min([self.evidence, *(number.evidence for number in numbers.values())])
        return {**self.known, **{k: NAN if n.is_infinite else n.ball for k, n in numbers.items()}}

    def at(self, g: sy.Expr, t: arb, bits: int) -> arb:
        """A value of g, or of a branch of it."""
        return ball_at(g, {T: t, **self.terms_at(t, bits)} if self.terms else {T: t, **self.known})


class Cell:
    """The part of a stretch between two offsets in u. With no `hi`, it reaches the end.

    `ball` holds its integral, and `mass` is about that of the integrand's absolute value, or less.
    """

    term_guard = 0  # The bits that terms are asked for, beyond the cell's own.

    def __init__(
        self, stretch: Stretch, bits: int, lo: fmpq, hi: fmpq | None, parent: "Cell | None" = None
    ) -> None:
        self.stretch, self.bits, self.lo, self.hi = stretch, bits, lo, hi
        self.g: sy.Expr = parent.g if parent else stretch.g
        self.needs: list[Condition] = parent.needs if parent else stretch.needs
        self.depth: int = parent.depth + 1 if parent else 0
        self.place_bits, self.term_bits = (hi or lo).height_bits() + 8, bits + self.term_guard
        least = -(-(bits + _GUARD + stretch.lost_bits + self.place_bits) // 64) * 64
        self.precision: int = max(least, parent.precision) if parent else least
        self.evidence, self.has_rule, self.is_final = Evidence.ENCLOSED, False, False
        with working_precision(self.precision):
            orders = RealOrders(self.span, stretch.known)
            self.needs = [need for need in self.needs if not orders.shows(need)]
            if any(orders.shows(need.negated()) for need in self.needs[:1]):
                raise UndefinedError("an integrand is undefined on a part of its range")
            self.g = orders.branch(self.g)
            self.ball = UNBOUNDED if self.needs else self.by_range(orders)
        self.mass = self.ball.abs_lower()

    @property
    def span(self) -> Interval:
        u = self.stretch.u
        return Interval.around(u(self.lo), INFINITY if self.hi is None else u(self.hi))

    @property
    def reaches_infinity(self) -> bool:
        return self.hi is None and self.stretch.is_infinite

    def by_range(self, orders: RealOrders) -> arb:
        width = INFINITY if self.hi is None else arb(self.hi - self.lo)
        ball = orders.integral(self.g, self.stretch.u(self.lo), width)
        return ball if ball.is_finite() else UNBOUNDED

    def refined(self, size: arb) -> list["Cell"]:
        """Itself with a better ball, or its halves, for an integral of at least this size."""
        if not (self.has_rule or self.needs):
            self.has_rule = True
            if self._by_gauss(size):
                return [self]
        return self.halves(Cell)

    def halves(self, kind: type["Cell"]) -> list["Cell"]:
        """Cells of this kind, except that one which reaches the end keeps its own."""
        if self.place_bits > self.bits + _FINEST:
            self.is_final = True
            return [self]
        middle = max(2 * self.lo, fmpq(1)) if self.hi is None else (self.lo + self.hi) / 2
        kinds = (kind, type(self) if self.hi is None else kind)
        halves = zip(kinds, ((self.lo, middle), (middle, self.hi)), strict=True)
        return [cell(self.stretch, self.bits, *span, self) for cell, span in halves]

    @property
    def frame(self) -> tuple[arb, arb]:
        """The centre and half the length: in u, or in t for the cell at the end."""
        start = self.stretch.u(self.lo)
        if self.hi is None:
            return (-start).exp() / 2, (-start).exp() / 2
        half = arb((self.hi - self.lo) / 2)
        return start + half, half

    def height(self, place: arb) -> arb:
        """The integrand, in the variable of the frame."""
        t = place if self.hi is None else (-place).exp()
        value = self.stretch.at(self.g, t, self.term_bits)
        return value / place if self.hi is None else value

    def rule(self, degree: int) -> tuple[arb, arb]:
        """Gauss's sums for the integrand and for its absolute value."""
        centre, half = self.frame
        parts = [half * w * self.height(centre + half * node) for node, w in gauss.nodes(degree)]
        return sum(parts, arb(0)), sum((part.abs_lower() for part in parts), arb(0)).mid()

    def bound(self, rho: int, known: Known) -> arb:
        """Of the integrand on an ellipse, times the half length; finite only if it is analytic."""
        (centre, half), (wide, high) = self.frame, gauss.semi_axes(rho)
        box = acb(centre + half * wide * PLUS_MINUS, half * high * PLUS_MINUS)
        orders = Orders(box, known)
        value = orders.given(T, box).value(self.g / T) if self.hi is None else orders.value(self.g)
        return (abs(value) * half).upper() if value.is_finite() else INFINITY

    def best_rule(self, tolerance: arb, known: Known) -> tuple[int, arb] | None:
        """The least degree that is shown to meet the tolerance, and its error."""
        best = None
        for rho in _ELLIPSES:
            if not (bound := self.bound(rho, known)).is_finite():
                break
            nats = float((bound / tolerance).log()) if bound > tolerance else 0
            degree = gauss.degree_for(nats, rho) if tolerance > 0 else _MOST_PRECISION
            if best and degree >= best[0]:
                break
            best = degree, (bound * gauss.error(degree, rho)).upper()
            if degree <= _LOW_DEGREE:
                break
        return best

    def _by_gauss(self, size: arb) -> bool:
        if self.reaches_infinity:
            return False
        with working_precision(self.precision):
            if self.stretch.terms and not self.bound(2, self.stretch.known).is_finite():
                return False
        goal, sample = arb(2) ** -(self.bits + 6), self._sample(size)
        with working_precision(self.precision):
            tolerance = goal * size.max(sample.abs_lower() if sample.is_finite() else arb(0))
            # A zero in disguise has no size to go by.
            is_noise = tolerance.is_zero() and sample.is_finite()
            if is_noise:
                tolerance = goal**2 * self.bound(2, self.stretch.known)
            best = self.best_rule(tolerance, self.stretch.known)
            if best is None or best[0] > (2 if is_noise else 0.6) * self.bits + 16:
                return False
            total, mass = self.rule(best[0])
            if not total.is_finite():
                return False
            ball = total + arb(0, best[1] + self._node_error())
        self.ball, self.mass = min(self.ball, ball, key=arb.rad), mass
        self.is_final = is_noise or (bool(self.stretch.terms) and total.rad() > best[1])
        return True

    def _node_error(self) -> arb:
        """A term is read beside its node. Cauchy's inequality bounds the change that this makes."""
        if not self.stretch.terms:
            return arb(0)
        centre, half = self.frame
        rounding = (abs(centre) + half + (0 if self.hi is None else 1)) / 2 ** (self.precision - 4)
        shift = 4 * (centre.rad() + half.rad()) + rounding
        error: arb = 16 * self.bound(2, self.stretch.known) * shift / half
        return error.upper()

    def _sample(self, size: arb) -> arb:
        """One value times the length. The precision rises until cancellation does no harm."""
        while True:
            with working_precision(self.precision):
                centre, half = self.frame
                sample = 2 * half * self.height(centre + half * OFF_CENTRE)
                allowed = size.max(sample.abs_lower()) * arb(2) ** -(self.bits + 12)
            has_terms = self.stretch.terms or self.stretch.known
            is_capped = has_terms or self.precision >= _MOST_PRECISION
            if is_capped or (sample.is_finite() and sample.rad() <= allowed):
                return sample
            self.precision *= 2


def refine(cells: Iterable[Cell], bits: int, most: int) -> list[Cell]:
    """Until each error is below 2^-bits of the largest mass, or for about `most` steps."""
    heap: list[tuple[arb, int, int, Cell]] = []
    final: list[Cell] = []
    size, floor, ties = arb(0), arb(0), count()
    for step in range(2 * most):
        for cell in cells:
            size = max(size, cell.mass)
            if cell.is_final:
                final.append(cell)
                floor = max(floor, cell.ball.rad() / 16)
            else:  # Among unbounded cells the deepest comes first, so that a pole ends the work.
                heappush(heap, (-cell.ball.rad(), -cell.depth, next(ties), cell))
        cells, worst = [], -heap[0][0] if heap else floor
        is_spent = step >= most and worst.is_finite()
        if is_spent or worst <= floor or worst <= size * arb(2) ** -(bits + 4):
            break
        cells = heappop(heap)[-1].refined(size)
    return [*final, *cells, *(entry[-1] for entry in heap)]


def total_of(cells: Sequence[Cell], least_bits: int = 8) -> arb | None:
    """The sum, unless its error is as large as the integrand's mass, to within `least_bits`."""
    total = sum((cell.ball for cell in cells), arb(0))
    mass = sum((cell.mass for cell in cells), arb(0))
    is_noise = mass.is_zero() and all(cell.is_final or cell.ball.is_zero() for cell in cells)
    is_narrow = is_noise or total.rad() <= mass * arb(2) ** -least_bits
    return total if total.is_finite() and is_narrow else None
