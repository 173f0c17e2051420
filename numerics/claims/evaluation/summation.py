"""Enclose a long sum of a closed form f(j), or of (-1)^j f(j).

The indices are bisected, the largest share first, until each stretch is one of three kinds:

1. negligible, by a bound on its terms;
2. short, and added term by term;
3. smooth: f is analytic and moderate on a box around it. By the Abel-Plana formula, a run of such
   stretches sums to the integral of f and a correction at each end. With alternating signs there
   is no integral.

A series ends where a majorant makes the rest negligible, or else where its terms are small and
proven monotone: the rest is then within one term of the integral, or of 0 by Leibniz's rule.
"""

import heapq
import math
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import sympy as sy
from flint import acb, arb, ctx

from ....theory.errors import PrecisionError
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.products import log_slope
from ....theory.formulas.terms import Integral
from ....theory.precision import working_precision
from ...arithmetic.balls import COMPLEX_NAN, INFINITY, NAN, PLUS_MINUS
from ...arithmetic.closed_forms import COMPLEX, Evaluate, ball_at, compiler
from ...arithmetic.intervals import Interval, interval_of
from .series_tails import height, is_shrinking, majorant_tail

MOST_TERMS = 20_000
# Where a series may end. Comparison with the integral waits until a majorant has had its chance.
STOPS = tuple(2 ** (6 << n) for n in range(9))
_FIRST_COMPARISON = 2**192

_GUARD = 30
_SHORT = 32  # A stretch of so many terms is not split,
_SHORT_RUN = 600  # and a run of so many is cheaper than its integral.
_MARGIN = 8  # From a smooth stretch to the nearest singularity.
_MOST_TURN = 50  # Of a wave's phase, in a smooth stretch.
_LEVEL = 1000
_VAST = arb(2) ** 2**20
# Work is counted in terms.
_MOST_WORK, _STRETCH_WORK, _EXACT_WORK, _RUN_WORK = 3 * MOST_TERMS, 3, 2, 1_000

_analytic = compiler(COMPLEX)


def split(first: int, last: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """Two halves, which are equal in log |j| if the range is long.

    >>> split(1, 10), split(100, 10**6)
    (((1, 3), (4, 10)), ((100, 10000), (10001, 1000000)))
    """
    if first < 0 <= last:
        middle = -1
    elif last < 0:
        middle = -split(-last, -first)[1][0]
    else:
        middle = math.isqrt(max(first, 1) * last) if last > 4 * first + 1 else (first + last) // 2
    return (first, middle), (middle + 1, last)


def span(first: int, last: int) -> arb:
    return arb(first).union(arb(last))


def resolving(*indices: int) -> AbstractContextManager[Any]:
    """A working precision at which such indices cost no digits."""
    length = max(index.bit_length() for index in indices)
    return working_precision(ctx.prec + 128 * ((length + 100) // 128))


@lru_cache(maxsize=256)
def _log_slope(f: sy.Expr, x: sy.Symbol) -> sy.Expr | None:
    """Of a product of powers, exponentials and Gamma functions of polynomials."""
    for base, n in (factor.as_base_exp() for factor in sy.Mul.make_args(f)):
        line = base.args[0] if isinstance(base, sy.gamma) else base
        if not (line.is_polynomial(x) and n.is_polynomial(x)):
            return None
    return sy.Add(*(log_slope(factor, x) for factor in sy.Mul.make_args(f)))


class Summation:
    """One sum, of a summand that is known to be defined at its indices."""

    def __init__(
        self, f: sy.Expr, x: sy.Symbol, alternates: bool, bits: int, evaluate: Evaluate
    ) -> None:
        self._f, self._x, self._alternates = f, x, alternates
        self._bits, self._evaluate = bits, evaluate
        self._phases = [wave.args[0] for wave in f.atoms(sy.sin, sy.cos) if wave.has(x)]
        self._has_gamma = f.has(sy.gamma)
        self._log_slope = _log_slope(f, x) if self._has_gamma else None
        # The kernel falls as exp(-decay y), and is negligible from y = reach on.
        self._decay = math.pi if alternates else 2 * math.pi
        self._reach = math.ceil((bits + _GUARD) * math.log(2) / self._decay)
        self._total = arb(0)  # Of all but the smooth stretches, and of their remainders.
        self._smooth: list[tuple[int, int]] = []
        self._size = arb(0)  # A guess at the sum's magnitude, which sets the tolerance only.
        self._work = 0

    def finite(self, first: int, last: int) -> Number:
        self._cover(first, last)
        return self._value()

    def series(self, first: int) -> Number:
        """If the signs alternate, f must be known to tend to 0."""
        f, x = self._f, self._x
        for stop in (stop for stop in STOPS if stop > first + _SHORT):
            before = self._total, list(self._smooth)
            try:
                self._cover(first, stop)
            except PrecisionError:
                # Settle for the digits that the majorant gives from the last stop.
                rest = majorant_tail(f, x, first - 1) if first - 1 in STOPS else NAN
                if not rest.is_finite():
                    raise
                self._total, self._smooth, self._work = before[0] + rest, before[1], 0
                return self._value()
            first = stop + 1
            with resolving(stop):
                is_low = self._is_negligible(height(f, x, stop))
                if is_low and self._is_negligible(rest := majorant_tail(f, x, stop)):
                    self._total += rest
                    break
                last_term = ball_at(f, {x: arb(stop)})
                is_small = self._is_negligible(last_term) or stop == STOPS[-1]
                may_compare = self._alternates or stop >= _FIRST_COMPARISON
                is_last = is_small and may_compare and is_shrinking(f, x, stop)
            if is_last:
                self._total += last_term * PLUS_MINUS
                return self._value(None if self._alternates else first)
        else:
            raise PrecisionError("the series' tail has no proven bound; it may diverge")
        return self._value()

    def _is_negligible(self, ball: arb) -> bool:
        return bool(abs(ball) <= self._size * arb(2) ** -(self._bits + 8))

    def _count(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise PrecisionError(
                "too many terms of a long sum had to be added one by one, "
                "as when they oscillate or jump, or hold a quotient of Gamma functions"
            )

    def _cover(self, first: int, last: int) -> None:
        pending = [self._stretch(first, last)]
        while pending:
            rank, a, b = heapq.heappop(pending)
            if self._is_negligible(rank):
                self._total += rank * PLUS_MINUS
            elif b - a < _SHORT:
                self._total += self._term_by_term(a, b)
            elif (remainder := self._remainder(a, b)).is_finite():
                self._total += remainder
                self._smooth.append((a, b))
            else:
                self._count(b - a if self._is_level_quotient(a, b, -rank) else 0)
                for half in split(a, b):
                    heapq.heappush(pending, self._stretch(*half))

    def _is_level_quotient(self, a: int, b: int, bound: arb) -> bool:
        """Whether more terms than can be added all matter, where no complex box will follow f."""
        if self._log_slope is None or b - a < _MOST_WORK:
            return False
        with resolving(a, b):
            ends = (abs(ball_at(self._f, {self._x: arb(j)})) for j in (a, b))
            return all(term * (b - a) > bound / _LEVEL for term in ends)

    def _stretch(self, a: int, b: int) -> tuple[arb, int, int]:
        """Minus a bound on its sum, so that the heap gives the largest first; and its ends."""
        self._count(_STRETCH_WORK)
        with resolving(a, b):
            is_plain = not self._has_gamma
            terms = ball_at(self._f, {self._x: span(a, b)}) if is_plain else self._by_slope(a, b)
            if not (abs(terms) < _VAST if is_plain else terms.is_finite()):
                # Intervals are slower, but follow fast growth.
                terms = interval_of(self._f, {self._x: Interval.around(arb(a), arb(b))}).ball
            bound = (terms * (b - a + 1)).abs_upper()
        return (-bound).lower() if bound.is_finite() else -INFINITY, a, b

    def _by_slope(self, a: int, b: int) -> arb:
        """A bound on |f|. The Gamma functions of a quotient vary far more than it does."""
        if self._log_slope is None:
            return NAN
        slope = interval_of(self._log_slope, {self._x: Interval.around(arb(a), arb(b))})
        first, last = (abs(ball_at(self._f, {self._x: arb(j)})) for j in (a, b))
        rise, fall = (((b - a) * most.max(0)).exp() for most in (slope.hi, -slope.lo))
        return (first * rise).min(last * fall) if slope.ball.is_finite() else NAN

    def _term_by_term(self, a: int, b: int) -> arb:
        self._count(b - a + 1)
        total = arb(0)
        with resolving(a, b):
            for j in range(a, b + 1):
                term = ball_at(self._f, {self._x: arb(j)})
                if term.rel_accuracy_bits() < self._bits and not self._is_negligible(term.rad()):
                    term = self._exact_term(j)
                total += -term if self._alternates and j % 2 else term
                self._size = self._size.max(term.abs_lower())
        return total

    def _exact_term(self, j: int) -> arb:
        """For where a ball fails, as at a step of floor."""
        self._count(_EXACT_WORK)
        term = self._evaluate(substitute(self._f, {self._x: sy.Integer(j)}), self._bits).ball
        if not term.is_finite():
            raise PrecisionError(f"a sum's term could not be evaluated at {self._x.name} = {j}")
        return term

    def _remainder(self, a: int, b: int) -> arb:
        """What Abel and Plana's contour leaves over, if the stretch is smooth; or else NaN.

        The contour rises at a - 1/2 and b + 1/2, and crosses at a height where the kernel is below
        exp(-decay reach)/length. The corrections take in the sides up to `reach`. The kernel is
        at most 2 exp(-decay y) on the rest, which adds less than 8 exp(-decay reach) max|f|.
        """
        count = b - a + 1
        top = self._reach + math.ceil(count.bit_length() * math.log(2) / self._decay) + 1
        with resolving(a, b):
            real = span(a - _MARGIN, b + _MARGIN)
            if not all(ball_at(u, {self._x: real}).rad() < _MOST_TURN for u in self._phases):
                return NAN
            most = self._at(acb(real, arb(0, top))).abs_upper()
            if not most.is_finite():
                return NAN
            left, right = (ball_at(self._f, {self._x: arb(j)}).abs_lower() for j in (a, b))
        size = self._size.max(left.min(right) * (1 if self._alternates else count))
        if not most <= size * 2 ** (_GUARD - 14):
            return NAN
        self._size = size
        decay = arb.pi() * (1 if self._alternates else 2)
        return 8 * most * (-decay * self._reach).exp() * PLUS_MINUS

    def _at(self, z: acb) -> acb:
        program = _analytic(self._f, (self._x,), ctx.prec)
        value: acb = program(z)[0] if program else COMPLEX_NAN
        return value

    def _value(self, tail: int | None = None) -> Number:
        """The integral stands for the terms from `tail` on."""
        runs: list[tuple[int, int]] = []
        for a, b in sorted(self._smooth):
            joins = runs and runs[-1][1] + 1 == a
            runs.append((runs.pop()[0] if joins else a, b))
        parts = []
        if tail is not None:  # As one integral with the run before: alone, it may be mere noise.
            start = runs.pop()[0] if runs and runs[-1][1] + 1 == tail else tail
            ends = self._correction(start) - self._correction(tail) if start < tail else arb(0)
            parts += [self._integral(start, sy.oo), Number(ends, Evidence.ENCLOSED)]
        parts += [self._run(*run) for run in runs]
        if infinite := [part for part in parts if part.is_infinite]:
            return infinite[0]
        total = sum((part.ball for part in parts), self._total)
        if not total.is_finite():
            raise PrecisionError("a sum could not be enclosed")
        return resting_on(parts, total)

    def _run(self, a: int, b: int) -> Number:
        if b - a > _SHORT_RUN:
            self._count(_RUN_WORK)
            ends = self._correction(a) - self._correction(b + 1)
            if self._alternates:
                return Number(ends, Evidence.ENCLOSED)
            try:
                integral = self._integral(a, b + 1)
                if integral.proven or b - a > MOST_TERMS:
                    return resting_on([integral], integral.ball + ends)
            except PrecisionError:
                if b - a > MOST_TERMS:
                    raise
        return Number(self._term_by_term(a, b), Evidence.ENCLOSED)

    def _integral(self, first: int, stop: int | sy.Expr) -> Number:
        ends = (sy.S(end) - sy.S.Half for end in (first, stop))
        return self._evaluate(Integral.over(self._f, self._x, AllOf(), *ends), self._bits)

    def _correction(self, j: int) -> arb:
        """At c = j - 1/2: the integral of 2 Im f(c + iy)/(exp(2 pi y) + 1) over 0 < y < reach.

        With alternating signs it is that of (-1)^j Re f(c + iy)/cosh(pi y).
        """
        goal = arb(2) ** -(self._bits + 4)
        tolerance = goal * self._size
        with resolving(j):
            c, pi = arb(2 * j - 1) / 2, arb.pi()

            def integrand(y: acb, _analytic: bool) -> acb:
                kernel = (pi * y).sech() if self._alternates else 2 / ((2 * pi * y).exp() + 1)
                return self._at(c + acb(0, 1) * y) * kernel

            try:
                ball = acb.integral(integrand, 0, self._reach, rel_tol=goal, abs_tol=tolerance)
            except SystemError as error:  # How the end of an allowance comes back through Arb.
                cause: BaseException = error
                while isinstance(cause, SystemError) and cause.__cause__:
                    cause = cause.__cause__
                raise cause from None
            if self._alternates:
                return -ball.real if j % 2 else ball.real
            return ball.imag
