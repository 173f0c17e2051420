"""Definite integrals with numbers for all parameters.

The range is cut at poles and kinks. Each half of a piece is mapped to u >= 0, at the distance
exp(-u) from its end, or exp(u) towards an infinite one. A power then decays exponentially and a
logarithmic tail as a power of u, and both are closed by their rate. Whether an end diverges is
decided from its leading term. Arb's integrator bounds the integrand, so it misses no narrow peak.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import acb, arb, ctx

from ...theory.claims.conditions import AllOf, Condition
from ...theory.claims.domains import STEPS, derivative, domain, kinks
from ...theory.claims.terms import Integral, Term, UndefinedError
from ...theory.clock import at_most
from ...theory.errors import PrecisionError
from ...theory.formulas.functions import bits as size_in_bits
from ...theory.formulas.functions import rebuild, substitute
from ...theory.formulas.special import expm1, log1p
from ..ball.arithmetic import NAN
from ..precision import working_precision
from ..program import Program, UnsupportedError
from .balls import COMPLEX, Evaluate, Number, ball_at, constant_sign, rational
from .enclosures import plainly
from .germs import Asymptotics, NoGermError, Y, approach
from .intervals import Interval, interval_of
from .quadrature import adaptive
from .roots import has_high_power, in_order, inward, roots, simplest_between
from .waves import wave_tail, waves_of

U = sy.Dummy("u", positive=True)
_SECONDS = 1.0
_GUARD = 30
_FARTHEST = 2**100
_FARTHEST_OPAQUE = 2**9
_EVALUATIONS = 20_000
_ROUGHEST_TAIL = 1e-6

Holds = Callable[[Condition], bool | None]


def integral_value(term: Integral, bits: int, evaluate: Evaluate, holds: Holds) -> Number:
    f, x, inside, *typed = term.args
    ends = [evaluate(end, bits) for end in typed]
    lo, hi = (end.value if end.is_exact else rational(end.value) for end in ends)
    if any(end.has(Term) for end in typed) and not all(end.is_exact for end in ends):
        raise PrecisionError("an integral's ends must be in closed form")
    direction = 0 if lo == hi else Asymptotics(constant_sign).sign(hi - lo)
    cuts, complete = _cuts(f, x, inside, *((lo, hi) if direction > 0 else (hi, lo)))
    parts = []
    for a, b in pairwise(cuts if direction else []):
        middle = simplest_between(*inward(a, b))
        for place in [middle] if complete else _probes(a, middle, b):
            if holds(substitute(inside, {x: place})) is False:
                raise UndefinedError(f"the integrand of {term} is undefined at {x.name} = {place}")
        piece = _without_kinks(f, x, middle) if complete else f
        parts += _piece(piece, x, (a, middle, b), bits, evaluate)
    # A need that the simplified integrand no longer shows has been tested at the probes only.
    hidden = not complete and not {*inside.args} <= {*domain(f)}
    proven = all(part.proven for part in parts) and not hidden
    if infinite := {part.value for part in parts if part.is_infinite}:
        if len(infinite) > 1:
            raise UndefinedError(f"{term} diverges to both oo and -oo")
        return Number(direction * infinite.pop(), proven and complete)
    return Number(direction * sum((part.ball for part in parts), arb(0)), proven)


def _cuts(
    f: sy.Expr, x: sy.Symbol, inside: Condition, lo: sy.Expr, hi: sy.Expr
) -> tuple[list[sy.Expr], bool]:
    """The ends and the singular points between, and whether those are sure to be all."""
    gaps = [r.gap for r in inside.relations() if not r.has(Term, sy.floor)] + kinks(f, x)
    found = [roots(gap, x, {}) for gap in gaps]
    finite = [end for end in (lo, hi) if not end.is_infinite]
    places = in_order([*finite, *(p for r in found for p in r.places if not p.has(Term))])
    if places is None:
        raise PrecisionError("the integrand's singular points could not be put in order")
    places = [-sy.oo, *places, sy.oo]
    complete = all(r.complete and not sy.Tuple(*r.places).has(Term) for r in found)
    return places[places.index(lo) : places.index(hi) + 1], complete


def _probes(a: sy.Expr, middle: sy.Expr, b: sy.Expr) -> Iterator[sy.Expr]:
    for end in inward(a, b):
        for step in (sy.Rational(n, 47) for n in range(3, 47, 7)):
            yield middle + (
                sy.sign(end) * step / (1 - step) ** 2 if end.is_infinite else (end - middle) * step
            )


def _without_kinks(f: sy.Expr, x: sy.Symbol, place: sy.Expr) -> sy.Expr:
    """The branch that f takes around a place."""
    if not kinks(f, x) or f.has(Term):
        return f
    if isinstance(f, sy.Piecewise):
        return _without_kinks(next(v for v, c in f.args if substitute(c, {x: place})), x, place)
    f = rebuild(f, [_without_kinks(part, x, place) for part in f.args])
    if isinstance(f, sy.Abs | sy.sign) and (
        sign := constant_sign(substitute(f.args[0], {x: place}))
    ):
        return sign * (f.args[0] if isinstance(f, sy.Abs) else sy.S.One)
    return f


def _piece(
    f: sy.Expr, x: sy.Symbol, places: tuple[sy.Expr, ...], bits: int, evaluate: Evaluate
) -> list[Number]:
    a, middle, b = places
    if not (a.is_infinite or b.is_infinite):
        with working_precision(bits + _GUARD):
            whole = _Integrand(f, x, bits, evaluate)
            if (direct := whole.if_smooth(ball_at(a, {}), ball_at(b, {}))) is not None:
                return [direct]
    tails = {half: _infinite_part(f, x, *half) for half in ((a, 1), (b, -1))}
    if None not in tails.values() and any(tails.values()):
        return [Number(tail) for tail in tails.values()]
    parts = []
    for half, tail in tails.items():
        parts += [Number(tail)] if tail else _to_end(f, x, middle, *half, bits, evaluate)
    return parts


def _to_end(
    f: sy.Expr,
    x: sy.Symbol,
    middle: sy.Expr,
    end: sy.Expr,
    side: int,
    bits: int,
    evaluate: Evaluate,
) -> list[Number]:
    outward = substitute(f, {x: middle - side * x})
    if not (end.is_infinite and (waves := waves_of(outward, x))):
        return [_half(_mapped(f, x, middle, end, side), bits, evaluate)]
    # Start past any feature that the integrand's own numbers could place.
    start = sy.ceiling(20 + 2 * max(map(abs, outward.atoms(sy.Rational)), default=0))
    near = _piece(outward, x, (sy.S.Zero, start / 2, start), bits, evaluate)
    return [*near, wave_tail(waves, x, start, bits, evaluate)]


def _infinite_part(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr | None:
    """oo or -oo if the integral diverges at this end, 0 if it converges, and None if unknown."""
    rules, g = Asymptotics(constant_sign), toward(f, x, end, side)
    with suppress(NoGermError), at_most(_SECONDS):
        return sy.S.Zero if rules.converges(g) else rules.eventual_sign(g) * sy.oo
    return None


def toward(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr:
    """The integrand in Y, which tends to +oo as x tends to the end."""
    return substitute(f, {x: approach(end, side)}) * (1 if end.is_infinite else Y**-2)


def _mapped(f: sy.Expr, x: sy.Symbol, middle: sy.Expr, end: sy.Expr, side: int) -> sy.Expr:
    if end.is_infinite:
        return _tidied(substitute(f, {x: middle + side - side * sy.exp(U)})) * sy.exp(U)
    distance = side * (middle - end) * sy.exp(-U)
    return _tidied(substitute(f, {x: end + side * distance})) * distance


def _tidied(g: sy.Expr) -> sy.Expr:
    """Cancel in symbols what would cancel in numbers when exp(-u) is tiny."""
    if g.is_Atom or not g.has(U) or isinstance(g, Term | sy.Piecewise):
        return g
    if isinstance(g, sy.log):
        inner = _tidied(g.args[0])
        constant, rest = inner.as_independent(U, as_Add=True)
        if constant == 1 and rest.has(sy.exp(-U)):
            return log1p(rest)
        return sy.expand_log(sy.log(inner))
    if g.is_Add and not has_high_power(g):
        g = sy.expand_mul(sy.expand_multinomial(g))
    g = rebuild(g, [_tidied(part) for part in g.args])
    constant, rest = g.as_independent(U, as_Add=True)
    ratio = -rest / constant if g.is_Add and constant != 0 else None
    if isinstance(ratio, sy.exp):
        return -constant * expm1(ratio.args[0])
    return sy.factor_terms(g) if g.is_Add and constant == 0 else g


class _Integrand:
    """One function of one variable, at the working precision."""

    def __init__(self, f: sy.Expr, x: sy.Symbol, bits: int, evaluate: Evaluate) -> None:
        self.f, self.x, self.bits, self.evaluate = f, x, bits, evaluate
        try:
            self.analytic: Program | None = Program([f], [x], COMPLEX)
        except UnsupportedError:
            self.analytic = None

    def __call__(self, place: arb) -> arb:
        if self.f.has(Term, sy.Piecewise):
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
        options = {"rel_tol": goal, "abs_tol": tolerance, "eval_limit": evaluations}

        def at(z: acb, analytic: bool) -> acb:
            """On the real line a kink does no harm, so Arb can close in on one."""
            value: acb = program(z)[0]
            is_real = not (analytic or value.is_finite())
            return acb(ball_at(self.f, {self.x: z.real})) if is_real else value

        ball = acb.integral(at, a, b, use_heap=True, **options).real
        return ball if ball.rad() < 2**_GUARD * (tolerance + goal * abs(ball.mid())) else None

    def if_smooth(self, a: arb, b: arb) -> Number | None:
        """The integral, if nothing special happens at the ends."""
        if self.analytic is None:
            ball = adaptive(self, a, b, arb(0), self.bits, panels=3)
            return None if ball is None else Number(ball, proven=False)
        if not all(self.analytic(acb(end))[0].is_finite() for end in (a, b)):
            return None
        size = max((abs(self(a + (b - a) * n / 17)).mid() for n in range(1, 17, 3)), default=arb(0))
        ball = self.enclosed(a, b, size * (b - a) * arb(2) ** -self.bits, _EVALUATIONS)
        return None if ball is None else Number(ball)

    def between(self, a: int, b: int, tolerance: arb) -> Number:
        if (ball := self.enclosed(arb(a), arb(b), tolerance, _EVALUATIONS // 4)) is not None:
            return Number(ball)
        if (ball := adaptive(self, arb(a), arb(b), tolerance, self.bits, panels=40)) is not None:
            return Number(ball, proven=False)
        raise PrecisionError("quadrature did not converge: the integrand oscillates or is singular")

    def tail(self, u: int) -> arb:
        """The integral beyond u: exact if the function is C exp(-r u) or C (u + c)^-r from there."""
        step = arb(2) ** -(self.bits // 3)
        before, here, after = (self(u + n * step) for n in (-1, 0, 1))
        if not before * here > 0 or not here * after > 0:
            return arb(0, (abs(here) * u).upper())
        left, right = (before / here).log() / step, (here / after).log() / step
        rate = (left + right) / 2
        rate += (right - left) / step / rate
        return here / rate if rate > 0 and right > 0 else NAN


def _half(g: sy.Expr, bits: int, evaluate: Evaluate) -> Number:
    """The integral of g over u >= 0."""
    is_opaque = g.has(Term)
    # A feature can lie as far out as the integrand's numbers are large or small.
    scale = 2 * max(map(size_in_bits, g.atoms(sy.Rational)), default=0)
    knots = [0, 1, 2, 4]
    while knots[-1] < (8 if is_opaque else 64 + scale):
        knots.append(2 * knots[-1])
    with working_precision(bits + _GUARD + (0 if is_opaque else _FARTHEST.bit_length())):
        integrand, goal = _Integrand(g, U, bits, evaluate), arb(2) ** -bits
        sizes = {span: abs(integrand(arb(sum(span)) / 2)).mid() for span in pairwise(knots)}
        size = max((s for s in sizes.values() if s.is_finite()), default=arb(0))
        parts: list[Number] = []
        for span in sorted(sizes, key=sizes.__getitem__, reverse=True):
            parts.append(integrand.between(*span, size * goal))
            size = size.max(abs(parts[-1].ball).mid())
        total, u = sum((part.ball for part in parts), arb(0)), knots[-1]
        best, previous = NAN, NAN
        while u <= (_FARTHEST_OPAQUE if is_opaque else _FARTHEST):
            bound = _tail_bound(g, u)
            if bound.rad() < size * goal and all(part.proven for part in parts):
                return Number(total + bound)
            estimate = total + integrand.tail(u)
            closed = estimate + arb(0, (8 * abs(estimate - previous)).upper())
            best = closed if closed.is_finite() else best
            if closed.rad() < size * goal * 2**_GUARD or closed.is_zero():
                break
            previous, step = estimate, 2 if is_opaque else 4
            try:
                parts.append(integrand.between(u, step * u, size * goal))
            except PrecisionError:
                break
            total, u = total + parts[-1].ball, step * u
            size = size.max(abs(total).mid())
    if not best.rad() < size * _ROUGHEST_TAIL and not best.is_zero():
        raise PrecisionError("an integral's tail did not settle; it may diverge")
    return Number(best, proven=False)


def _tail_bound(g: sy.Expr, u: int) -> arb:
    """If g'/g lies in [-R, -r] from u on, the tail is between g(u)/R and g(u)/r."""
    if g.has(Term, *STEPS):
        return NAN
    beyond = {U: Interval(arb(u), arb("inf"))}
    slopes = []
    for factor in sy.Mul.make_args(g):
        base, exponent = factor.as_base_exp()
        if not interval_of(base, beyond).signs() in ({1}, {-1}):
            return NAN
        slopes.append(
            exponent * derivative(base, U) / base + derivative(exponent, U) * sy.log(base)
        )
    rate = interval_of(-sy.Add(*slopes), beyond)
    if not (rate.lo > 0 and plainly(AllOf(*domain(g)), beyond)):
        return NAN
    return ball_at(g, {U: arb(u)}) * (1 / rate.lo).union(1 / rate.hi)
