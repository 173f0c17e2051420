"""One function on one finite stretch: enclosed by Arb, or else estimated from its values."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy as sy
from flint import acb, arb, ctx

from ...theory.claims.cases import Cases
from ...theory.claims.terms import Term
from ...theory.errors import PrecisionError
from ...theory.evidence import Evidence
from ...theory.formulas.functions import substitute
from ...theory.precision import working_precision
from ..ball.arithmetic import NAN
from ..program import Program, UnsupportedError
from .balls import COMPLEX, Evaluate, Number, ball_at, rational
from .intervals import Interval, interval_of

GUARD = 30
_EVALUATIONS = 20_000
_PEAK = 10**4
_MOST_DEGREE = 24
_ELEMENTARY = (sy.exp, sy.log, sy.sin, sy.cos, sy.cosh, sy.Abs)


class Integrand:
    """One function of one variable, at the working precision."""

    def __init__(self, f: sy.Expr, x: sy.Symbol, bits: int, evaluate: Evaluate) -> None:
        self.f, self.x, self.bits, self.evaluate = f, x, bits, evaluate
        try:
            self.analytic: Program | None = Program([f], [x], COMPLEX)
        except UnsupportedError:
            self.analytic = None

    def __call__(self, place: arb) -> arb:
        if self.f.has(Term, Cases):
            number = self.evaluate(substitute(self.f, {self.x: rational(place)}), self.bits)
            return NAN if number.is_infinite else number.ball
        for precision in (ctx.prec, 4 * ctx.prec, 16 * ctx.prec):
            with working_precision(precision):
                value = ball_at(self.f, {self.x: place.mid()})
            if value.rel_accuracy_bits() > self.bits:
                break
        return value

    def enclosed(self, a: arb, b: arb, tolerance: arb, evaluations: int) -> arb | None:
        program, goal = self.analytic, arb(2) ** -self.bits
        if program is None:
            return None
        options: dict[str, Any] = {"rel_tol": goal, "abs_tol": tolerance, "eval_limit": evaluations}

        def at(z: acb, analytic: bool) -> acb:
            """On the real line a kink does no harm, so Arb can close in on one."""
            value: acb = program(z)[0]
            is_real = not (analytic or value.is_finite())
            return acb(ball_at(self.f, {self.x: z.real})) if is_real else value

        try:
            ball = acb.integral(at, a, b, use_heap=True, **options).real
        except SystemError as error:  # How an interruption comes back through Arb.
            first: BaseException = error
            while isinstance(first, SystemError) and first.__cause__:
                first = first.__cause__
            raise first from None
        return ball if ball.rad() < 2**GUARD * (tolerance + goal * abs(ball.mid())) else None

    def estimated(self, a: arb, b: arb, tolerance: arb, panels: int) -> arb | None:
        """From values at nodes, unless some factor could rise to a peak between them."""
        knots = [a + (b - a) * n / 16 for n in range(17)]
        # Only elementary factors have enclosures that are tight enough to tell.
        parts = self.f.atoms(sy.exp, sy.Pow)
        for part in (p for p in parts if p.atoms(sy.Function) <= p.atoms(*_ELEMENTARY)):
            heights = [abs(ball_at(part, {self.x: knot})).upper() for knot in knots]
            for (lo, left), (hi, right) in pairwise(zip(knots, heights, strict=True)):
                span = interval_of(part, {self.x: Interval.around(lo, hi)}).ball
                if span.is_finite() and abs(span).upper() > _PEAK * left.max(right) + tolerance:
                    return None
        return _adaptive(self, a, b, tolerance, self.bits, panels)

    def hides_a_peak(self, a: arb, b: arb) -> bool:
        """Whether a closed form rises and falls too steeply for its values to show how far."""
        if self.f.has(Term, Cases):
            return False
        shares = (0, 1e-9, *(n / 16 for n in range(1, 16)), 1 - 1e-9, 1)
        heights = [abs(self(a + (b - a) * share)).mid() for share in shares]
        return any(
            top > left.max(right) and top > _PEAK * left.min(right)
            for left, top, right in zip(heights, heights[1:], heights[2:], strict=False)
        )

    def if_smooth(self, a: arb, b: arb) -> Number | None:
        """The integral, if nothing special happens at the ends."""
        if self.analytic is None:
            ball = self.estimated(a, b, arb(0), panels=3)
            return None if ball is None else Number(ball)
        if not all(self.analytic(acb(end))[0].is_finite() for end in (a, b)):
            return None
        size = max((abs(self(a + (b - a) * n / 17)).mid() for n in range(1, 17, 3)), default=arb(0))
        ball = self.enclosed(a, b, size * (b - a) * arb(2) ** -self.bits, _EVALUATIONS)
        return None if ball is None else Number(ball, Evidence.ENCLOSED)

    def between(self, a: int, b: int, tolerance: arb) -> Number:
        if (ball := self.enclosed(arb(a), arb(b), tolerance, _EVALUATIONS // 4)) is not None:
            return Number(ball, Evidence.ENCLOSED)
        if (ball := self.estimated(arb(a), arb(b), tolerance, panels=40)) is not None:
            return Number(ball)
        if (ball := self.enclosed(arb(a), arb(b), tolerance, 4 * _EVALUATIONS)) is not None:
            return Number(ball, Evidence.ENCLOSED)
        raise PrecisionError("quadrature failed at a peak, a singularity or fast oscillation")

    def tail(self, u: int) -> arb:
        """The integral beyond u: exact for C exp(-r u), and for C (u + c)^-r."""
        step = arb(2) ** -(self.bits // 3)
        before, here, after = (self(u + n * step) for n in (-1, 0, 1))
        if not before * here > 0 or not here * after > 0:
            return arb(0, (abs(here) * u).upper())
        left, right = (before / here).log() / step, (here / after).log() / step
        rate = (left + right) / 2
        rate += (right - left) / step / rate
        return here / rate if rate > 0 and right > 0 else NAN


@lru_cache(maxsize=32)
def _rule(degree: int, bits: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(degree, k, weight=True) for k in range(degree)]


def _adaptive(f: Integrand, a: arb, b: arb, tolerance: arb, bits: int, panels: int) -> arb | None:
    """Gauss-Legendre, or None if it takes more panels. On each, two rules must agree."""
    degree = min(bits // 5, _MOST_DEGREE)
    total, pending = arb(0), [(a, b)]
    for _ in range(panels):
        lo, hi = pending.pop()
        middle, half = (lo + hi) / 2, (hi - lo) / 2
        coarse, fine = (
            half * sum((w * f(middle + half * t) for t, w in _rule(n, ctx.prec)), arb(0))
            for n in (degree - 5, degree)
        )
        if not fine.is_finite():
            return None
        error = abs(fine.mid() - coarse.mid()).upper()
        allowed = tolerance + 4 * fine.rad() + abs(fine) * arb(2) ** (-2 * degree - 12)
        # Two rules that both see next to nothing have not confirmed each other.
        is_blind = error > abs(fine) / _PEAK and f.hides_a_peak(lo, hi)
        if error <= allowed.upper() and not is_blind:
            total += fine + arb(0, error)
        else:
            pending += [(lo, middle), (middle, hi)]
        if not pending:
            return total
    return None
