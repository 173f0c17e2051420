"""An integral from a point out to a singular or infinite end.

The stretch is mapped to u >= 0, at the distance exp(-u) from a finite end, or exp(u) towards an
infinite one. A power then decays exponentially and a logarithmic tail as a power of u, and both
are closed by their rate.
"""

from itertools import pairwise

import sympy as sy
from flint import arb

from ...theory.claims.cases import Cases
from ...theory.claims.conditions import AllOf
from ...theory.claims.domains import STEPS, derivative, domain
from ...theory.claims.terms import Term
from ...theory.errors import PrecisionError
from ...theory.evidence import Evidence
from ...theory.formulas.functions import bits as size_in_bits
from ...theory.formulas.functions import rebuild, substitute
from ...theory.formulas.special import expm1, log1p
from ...theory.precision import working_precision
from ..ball.arithmetic import NAN
from .balls import Evaluate, Number, ball_at
from .enclosures import plainly
from .intervals import Interval, interval_of
from .quadrature import GUARD, Integrand
from .roots import has_high_power

U = sy.Dummy("u", positive=True)
_FARTHEST = 2**100
_FARTHEST_OPAQUE = 2**9
_ROUGHEST_TAIL = 1e-6
_CLIMBS = 10


class Stretch:
    """The integral of g over u >= 0. `size` is a first guess at its magnitude."""

    def __init__(self, g: sy.Expr, bits: int, evaluate: Evaluate) -> None:
        self.g, self.is_opaque = g, bool(g.has(Term))
        self.precision = bits + GUARD + (0 if self.is_opaque else _FARTHEST.bit_length())
        # A feature can lie as far out as the integrand's numbers are large or small.
        scale = 2 * max(map(size_in_bits, g.atoms(sy.Rational)), default=0)
        knots = [0, 1, 2, 4]
        while knots[-1] < (8 if self.is_opaque else 64 + scale):
            knots.append(2 * knots[-1])
        with working_precision(self.precision):
            self.integrand, self.goal = Integrand(g, U, bits, evaluate), arb(2) ** -bits
            sizes = {span: self._height(arb(sum(span)) / 2) for span in pairwise(knots)}
            self.spans = sorted(sizes, key=sizes.__getitem__, reverse=True)
            self.size = sizes[self.spans[0]] if self.is_opaque else self._summit(*self.spans[0])
        self.last = knots[-1]

    def _height(self, u: arb) -> arb:
        height = self.integrand(u)
        return abs(height).mid() if height.is_finite() else arb(0)

    def _summit(self, lo: int, hi: int) -> arb:
        """Climb within the highest span. With too low a guess, nothing would be negligible."""
        u, step = arb(lo + hi) / 2, arb(hi - lo) / 2
        for _ in range(_CLIMBS):
            u, step = max((u, abs(u - step), u + step), key=self._height), step / 2
        return self._height(u) * arb(2) ** -_CLIMBS

    def value(self, size: arb) -> Number:
        """To an accuracy relative to `size`, or to its own if that is larger."""
        with working_precision(self.precision):
            total, proven = arb(0), True
            for span in self.spans:
                part = self.integrand.between(*span, size * self.goal)
                total, proven = total + part.ball, proven and part.proven
                size = size.max(abs(part.ball).mid())
            return self._closed(Number(total, Evidence.of_bound(proven)), size)

    def _closed(self, head: Number, size: arb) -> Number:
        """Go further out, until the tail is bounded or two estimates of the whole agree."""
        u, best, previous = self.last, NAN, NAN
        step, farthest = (2, _FARTHEST_OPAQUE) if self.is_opaque else (4, _FARTHEST)
        while u <= farthest:
            if head.proven and (bound := _tail_bound(self.g, u)).rad() < size * self.goal:
                return Number(head.ball + bound, Evidence.ENCLOSED)
            estimate = head.ball + self.integrand.tail(u)
            closed = estimate + arb(0, (8 * abs(estimate - previous)).upper())
            best = closed if closed.is_finite() else best
            if closed.rad() <= size * self.goal * 2**GUARD:
                break
            try:
                part = self.integrand.between(u, step * u, size * self.goal)
            except PrecisionError:
                break
            head = Number(head.ball + part.ball, min(head.evidence, part.evidence))
            u, previous, size = step * u, estimate, size.max(abs(head.ball).mid())
        if not best.rad() <= size * _ROUGHEST_TAIL or not best.is_finite():
            raise PrecisionError("an integral's tail did not settle; it may diverge")
        return Number(best)


def mapped(f: sy.Expr, x: sy.Symbol, middle: sy.Expr, end: sy.Expr, side: int) -> sy.Expr:
    if end.is_infinite:
        return _tidied(substitute(f, {x: middle + side - side * sy.exp(U)})) * sy.exp(U)
    distance = side * (middle - end) * sy.exp(-U)
    return _tidied(substitute(f, {x: end + side * distance})) * distance


def _tidied(g: sy.Expr) -> sy.Expr:
    """Cancel in symbols what would cancel in numbers when exp(-u) is tiny."""
    if g.is_Atom or not g.has(U) or isinstance(g, Term | Cases):
        return g
    if isinstance(g, sy.log):
        inner = _tidied(g.args[0])
        constant, rest = inner.as_independent(U, as_Add=True)
        if constant == 1 and rest.has(sy.exp(-U)):
            return log1p(rest)
        return sy.expand_log(sy.log(inner))
    if (
        g.is_Add
        and not has_high_power(g)
        and {f for f in g.atoms(sy.Function) if f.has(U)} == {sy.exp(-U)}
    ):
        g = sy.expand_mul(sy.expand_multinomial(g))
    g = rebuild(g, [_tidied(part) for part in g.args])
    constant, rest = g.as_independent(U, as_Add=True)
    ratio = -rest / constant if g.is_Add and constant != 0 else None
    if isinstance(ratio, sy.exp):
        return -constant * expm1(ratio.args[0])
    return sy.factor_terms(g) if g.is_Add and constant == 0 else g


def _tail_bound(g: sy.Expr, u: int) -> arb:
    """If g'/g lies in [-R, -r] from u on, the tail is between g(u)/R and g(u)/r."""
    if g.has(Term, *STEPS):
        return NAN
    beyond = {U: Interval(arb(u), arb("inf"))}
    slopes = []
    for factor in sy.Mul.make_args(g):
        base, exponent = factor.as_base_exp()
        if interval_of(base, beyond).signs() not in ({1}, {-1}):
            return NAN
        slopes.append(
            exponent * derivative(base, U) / base + derivative(exponent, U) * sy.log(base)
        )
    rate = interval_of(-sy.Add(*slopes), beyond)
    if not (rate.lo > 0 and plainly(AllOf(*domain(g)), beyond)):
        return NAN
    return ball_at(g, {U: arb(u)}) * (1 / rate.lo).union(1 / rate.hi)
