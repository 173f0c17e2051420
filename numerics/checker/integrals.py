"""Definite integrals with numbers for all parameters.

The range is cut at poles and kinks. Whether an end diverges is decided from its leading term.
Arb's integrator bounds the integrand, so it misses no narrow peak.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import arb

from ...theory.asymptotics.germs import Asymptotics, NoGermError, Y, approach
from ...theory.claims.cases import Cases
from ...theory.claims.conditions import Condition
from ...theory.claims.domains import domain, kinks
from ...theory.claims.terms import Integral, Term
from ...theory.errors import PrecisionError, UndefinedError
from ...theory.evidence import Evidence
from ...theory.formulas.functions import rebuild, substitute
from ...theory.precision import working_precision
from ...theory.work import MILLION, at_most
from .balls import Evaluate, Number, ball_at, constant_sign, rational
from .ends import Stretch, mapped
from .quadrature import GUARD, Integrand
from .roots import in_order, inward, roots, simplest_between
from .waves import wave_tail, waves_of, zeros_between

_STEPS = 2 * MILLION

Holds = Callable[[Condition], bool | None]


def integral_value(term: Integral, bits: int, evaluate: Evaluate, holds: Holds) -> Number:
    f, x, inside, *typed = term.args
    ends = [evaluate(end, bits) for end in typed]
    lo, hi = (end.value if end.is_exact else rational(end.value) for end in ends)
    if any(end.has(Term) for end in typed) and not all(end.is_exact for end in ends):
        raise PrecisionError("an integral's ends must be in closed form")
    direction = 0 if lo == hi else Asymptotics(constant_sign).sign(hi - lo)
    cuts, complete = _cuts(f, x, inside, *((lo, hi) if direction > 0 else (hi, lo)))
    if not complete and any(case.has(x) for case in f.atoms(Cases)):
        raise PrecisionError("the places where the integrand changes its case could not be found")
    pending: list[Number | Stretch] = []
    for a, b in pairwise(cuts if direction else []):
        middle = simplest_between(*inward(a, b))
        for place in [middle] if complete else _probes(a, middle, b):
            if holds(substitute(inside, {x: place})) is False:
                raise UndefinedError(f"the integrand of {term} is undefined at {x.name} = {place}")
        piece = _without_kinks(f, x, middle) if complete else f
        pending += _piece(piece, x, (a, middle, b), bits, evaluate)
    parts = _finished(pending)
    # A need that the simplified integrand no longer shows has been tested at the probes only.
    hidden = not complete and not {*inside.args} <= {*domain(f)}
    proven = all(part.proven for part in parts) and not hidden
    if infinite := {part.value for part in parts if part.is_infinite}:
        if len(infinite) > 1:
            raise UndefinedError(f"{term} diverges to both oo and -oo")
        return Number(direction * infinite.pop(), Evidence.of_bound(proven and complete))
    return Number(direction * sum((part.ball for part in parts), arb(0)), Evidence.of_bound(proven))


def _finished(pending: list[Number | Stretch]) -> list[Number]:
    """The largest stretch first, so that no effort goes into one that is negligible."""
    parts = [part for part in pending if isinstance(part, Number)]
    stretches = [part for part in pending if isinstance(part, Stretch)]
    for stretch in sorted(stretches, key=lambda stretch: stretch.size, reverse=True):
        sizes = (abs(part.ball).mid() for part in parts if not part.is_infinite)
        parts.append(stretch.value(max([stretch.size, *sizes])))
    return parts


def _cuts(
    f: sy.Expr, x: sy.Symbol, inside: Condition, lo: sy.Expr, hi: sy.Expr
) -> tuple[list[sy.Expr], bool]:
    """The ends and the singular points between, and whether those are sure to be all."""
    gaps = [r.gap for r in inside.relations() if not r.has(Term, sy.floor)] + kinks(f, x)
    found = [zeros_between(gap, x, lo, hi) or roots(gap, x, {}) for gap in gaps]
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
    if isinstance(f, Cases):
        holds = f.args[0].at({x: place}).decided(lambda relation: constant_sign(relation.gap))
        return f if holds is None else _without_kinks(f.branch(holds), x, place)
    f = rebuild(f, [_without_kinks(part, x, place) for part in f.args])
    if isinstance(f, sy.Abs | sy.sign) and (
        sign := constant_sign(substitute(f.args[0], {x: place}))
    ):
        return sign * (f.args[0] if isinstance(f, sy.Abs) else sy.S.One)
    return f


def _piece(
    f: sy.Expr, x: sy.Symbol, places: tuple[sy.Expr, ...], bits: int, evaluate: Evaluate
) -> list[Number | Stretch]:
    a, middle, b = places
    if not (a.is_infinite or b.is_infinite):
        with working_precision(bits + GUARD):
            whole = Integrand(f, x, bits, evaluate)
            if (direct := whole.if_smooth(ball_at(a, {}), ball_at(b, {}))) is not None:
                return [direct]
    tails = {half: _infinite_part(f, x, *half) for half in ((a, 1), (b, -1))}
    if None not in tails.values() and any(tails.values()):
        return [Number(tail, Evidence.EXACT) for tail in tails.values()]
    parts: list[Number | Stretch] = []
    for half, tail in tails.items():
        parts += (
            [Number(tail, Evidence.EXACT)] if tail else _to_end(f, x, middle, *half, bits, evaluate)
        )
    return parts


def _to_end(
    f: sy.Expr,
    x: sy.Symbol,
    middle: sy.Expr,
    end: sy.Expr,
    side: int,
    bits: int,
    evaluate: Evaluate,
) -> list[Number | Stretch]:
    outward = substitute(f, {x: middle - side * x})
    if not (end.is_infinite and (waves := waves_of(outward, x))):
        return [Stretch(mapped(f, x, middle, end, side), bits, evaluate)]
    # Start past any feature that the integrand's own numbers could place.
    start = sy.ceiling(20 + 2 * max(map(abs, outward.atoms(sy.Rational)), default=0))
    near = _piece(outward, x, (sy.S.Zero, start / 2, start), bits, evaluate)
    return [*near, wave_tail(waves, x, start, bits, evaluate)]


def _infinite_part(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr | None:
    """oo or -oo if the integral diverges at this end, 0 if it converges, and None if unknown."""
    rules, g = Asymptotics(constant_sign), toward(f, x, end, side)
    with suppress(NoGermError), at_most(_STEPS):
        return sy.S.Zero if rules.converges(g) else rules.eventual_sign(g) * sy.oo
    return None


def toward(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr:
    """The integrand in Y, which tends to +oo as x tends to the end."""
    return substitute(f, {x: approach(end, side)}) * (1 if end.is_infinite else Y**-2)
