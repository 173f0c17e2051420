"""Derivatives of expressions that hold terms. Only what the chain rule leaves is differenced."""

from contextlib import suppress

import sympy as sy
from flint import arb

from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.domains import STEPS, derivative, kinks
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Integral, Limit, Opaque, Sum, Term, terms_in
from ...arithmetic.closed_forms import DEEP_BITS, Evaluate, ball_at, rational, sizes_in
from .estimates import agreed

_OTHER_STEP = sy.Rational(5, 317)
_ESTIMATES = "estimates of a derivative"


def _sum_of_products(pairs: list[tuple[Number, Number]]) -> Number:
    parts = [number for pair in pairs for number in pair]
    return resting_on(parts, sum((a.ball * b.ball for a, b in pairs), arb(0)))


class Slopes:
    def __init__(self, x: sy.Symbol, place: sy.Expr, bits: int, evaluate: Evaluate) -> None:
        self.x, self.place, self.bits, self.evaluate = x, place, bits, evaluate

    def here(self, f: sy.Expr) -> Number:
        return self.evaluate(substitute(f, {self.x: self.place}), self.bits)

    def of(self, f: sy.Expr) -> Number:
        names = {t: sy.Dummy(real=True) for t in terms_in(f) if self.x in t.free_symbols}
        outer, back = substitute(f, names), {name: term for term, name in names.items()}
        pairs = []
        for name in (self.x, *back):
            for kink in kinks(outer, name):
                gap = self.here(substitute(kink, back))
                if gap.is_exact and constant_sign(gap.value) == 0:
                    raise UndefinedError("a derivative is taken at a kink")
                if gap.ball.contains(0):
                    raise PrecisionError("a derivative may be taken at a kink")
            inner = self._of_term(back[name]) if name in back else Number(arb(1), Evidence.ENCLOSED)
            pairs.append((self.here(substitute(derivative(outer, name), back)), inner))
        return _sum_of_products(pairs)

    def _of_term(self, term: Term) -> Number:
        if isinstance(term, Opaque):
            moving = [i for i, part in enumerate(term.args) if self.x in part.free_symbols]
            pairs = [(self._partial(term, i), self.of(term.args[i])) for i in moving]
            return _sum_of_products(pairs)
        formal = None
        if isinstance(term, Integral | Sum) and not term.args[0].has(Term):
            with suppress(UndefinedError, PrecisionError, ValueError):
                formal = self._by_leibniz(term)
        if formal and self.x not in term.args[0].free_symbols:
            return formal  # The fundamental theorem of calculus.
        # The term's own numbers may set a finer scale than its place does.
        sizes = [sy.S.One, *sizes_in(term)]
        scale = min(self._scale(), 1) / max(sizes)
        if formal:  # Differentiating under the sign can fail, so differences must bear it out.
            return agreed(self._differenced(term, scale), formal, _ESTIMATES)
        if term.has(Limit, Sum) or not term.has(Opaque):  # Any step may miss a typed feature.
            scale *= min(sizes)
            return self._differenced(term, scale)._replace(evidence=Evidence.ESTIMATED)
        return self._twice_differenced(term, scale)

    def _by_leibniz(self, term: Integral | Sum) -> Number | None:
        f, bound, _, *ends = term.args
        pairs = []
        for way, end in zip((-1, 1), ends, strict=True):
            if self.x in end.free_symbols:
                at = self.here(end)
                size = arb(1) if at.ball.is_zero() else at.ball.abs_upper()
                around = at.ball + arb(0, size / 2**self.bits)
                g = substitute(f, {self.x: self.place})
                height = ball_at(g, {bound: around})
                edges = (ball_at(kink, {bound: around}) for kink in kinks(g, bound))
                may_jump = g.has(*STEPS) and any(edge.contains(0) for edge in edges)
                if isinstance(term, Sum) or may_jump or not height.is_finite():
                    return None
                pairs.append((resting_on([at], way * height), self.of(end)))
        if self.x in f.free_symbols:
            within = self.here(term.func(derivative(f, self.x), bound, AllOf(), *ends))
            pairs.append((within, Number(arb(1), Evidence.ENCLOSED)))
        number = _sum_of_products(pairs)
        return number if number.ball.is_finite() else None

    def _partial(self, term: Opaque, index: int) -> Number:
        arguments = [substitute(part, {self.x: self.place}) for part in term.args]
        own = Slopes(self.x, arguments[index], self.bits, self.evaluate)
        arguments[index] = self.x
        return own._twice_differenced(Opaque(*arguments), own._scale())

    def _scale(self) -> sy.Rational:
        place = self.here(self.x).ball
        octave = 0 if place.contains(0) else int(rational(abs(place).log_base(2)))
        return sy.Integer(2) ** octave

    def _twice_differenced(self, f: Term, scale: sy.Rational) -> Number:
        first = self._differenced(f, scale)
        if self.bits < DEEP_BITS:
            return first._replace(evidence=Evidence.ESTIMATED)
        return agreed(first, self._differenced(f, scale * _OTHER_STEP), _ESTIMATES)

    def _differenced(self, f: Term, scale: sy.Rational) -> Number:
        """From five values. The evidence is theirs, and does not cover the step."""
        centre = self.here(f)
        accuracy = min(max(centre.ball.rel_accuracy_bits(), 24), self.bits)
        step = scale / 2 ** (accuracy // 4)
        try:
            values = [self.here(substitute(f, {self.x: self.x + n * step})) for n in (-2, -1, 1, 2)]
        except UndefinedError:
            raise PrecisionError("a numerical derivative needs room on both sides") from None
        (a, b, c, d), h = (value.ball for value in values), ball_at(step, {})
        coarse, fine = (d - a) / (4 * h), (c - b) / (2 * h)
        kink = (a + d - 4 * (b + c) + 6 * centre.ball) / h  # Twice any jump in the slope.
        if abs(kink * h / (b + c - 2 * centre.ball) + 2) < 1:  # At a kink the quotient is -2.
            raise PrecisionError("a derivative may be taken at a kink")
        ball = (4 * fine - coarse) / 3 + arb(0, (abs(fine - coarse) + abs(kink)).upper())
        if not ball.is_finite():
            raise PrecisionError("a numerical derivative met a value that is not finite")
        number = resting_on([centre, *values], ball)
        return number._replace(least_digits=min(number.least_digits, accuracy * 0.3 / 4))
