"""Sums with numbers for all parameters: exact if they are short, and else enclosed."""

from contextlib import suppress
from functools import lru_cache

import mpmath
import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.branches import head
from ....theory.formulas.conditions import AllOf, Condition, conjuncts
from ....theory.formulas.domains import at_integers
from ....theory.formulas.evidence import Evidence, Number, resting_on, to_mpf
from ....theory.formulas.functions import has_high_power, substitute
from ....theory.formulas.signs import constant_sign, constant_truth
from ....theory.formulas.terms import Sum, Term
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.balls import PLUS_MINUS
from ...arithmetic.closed_forms import Evaluate, ball_at, sizes_in
from ...arithmetic.intervals import Interval
from ...enclosures.bisection import Bisection
from ...enclosures.refinement import plainly
from .series_tails import holds_beyond
from .summation import MOST_TERMS, STOPS, Summation, resolving, split

_MOST_EXACT = 400
_MOST_BISECTIONS = 4_000
_STEPS = 2 * MILLION
_FAR_INDICES = (2**10, 2**20, 2**40)
_GENTLE = 20
_LEVIN_TERMS, _LEVIN_BITS = 60, 1024


def sum_value(term: Sum, bits: int, evaluate: Evaluate) -> Number:
    typed, x, inside, lo, hi = term.args
    if not (lo.is_Integer and (hi.is_Integer or hi == sy.oo)):
        raise UndefinedError("a sum runs from an integer to an integer or oo")
    if hi < lo:
        return Number(sy.S.Zero, Evidence.EXACT)
    _require_defined(term)
    f = at_integers(typed, [x])
    if hi - lo < _MOST_EXACT or (f.has(Term) and hi - lo <= MOST_TERMS):
        parts = [evaluate(_at(f, x, j), bits) for j in range(lo, hi + 1)]
        return _added(parts, exactly=hi - lo < _MOST_EXACT)
    if f.has(Term):
        return _of_numerical_terms(Sum(f, x, inside, lo, hi), bits, evaluate)
    steady, alternating = (_as_fraction(part, x) for part in _by_sign(f, x))
    if hi == sy.oo and (infinite := _divergence(term, steady, alternating)):
        return Number(infinite, Evidence.EXACT)
    parts = []
    for g, alternates in ((steady, False), (alternating, True)):
        if g != 0:
            summation, first = Summation(g, x, alternates, bits, evaluate), int(lo)
            try:
                part = summation.series(first) if hi == sy.oo else summation.finite(first, int(hi))
            except PrecisionError:
                if hi != sy.oo or alternates or not _is_gamma_series(g, x):
                    raise
                part = _accelerated(g, x, first)
            parts.append(part)
    return _added(parts, exactly=True)


def _is_gamma_series(f: sy.Expr, x: sy.Symbol) -> bool:
    """Whether it converges, and has only Gamma functions and numbers too small to hide a peak."""
    is_gentle = all(size <= _GENTLE for size in sizes_in(f))
    if is_gentle and {head(part) for part in f.atoms(sy.Function) if part.has(x)} == {sy.gamma}:
        with suppress(NoGermError), at_most(_STEPS):
            return Asymptotics().converges(substitute(f, {x: Y}))
    return False


def _accelerated(f: sy.Expr, x: sy.Symbol, first: int) -> Number:
    """Levin's transform of two lengths, for a quotient that no ball follows far enough."""
    with working_precision(_LEVIN_BITS):
        terms = [ball_at(f, {x: arb(j)}) for j in range(first, first + 2 * _LEVIN_TERMS)]
        if not all(term.is_finite() and not term.contains(0) for term in terms):
            raise PrecisionError("a series could be neither enclosed nor accelerated")
        values = [*map(to_mpf, terms)]
        rough, fine = (mpmath.levin().update(values[:n])[0] for n in (_LEVIN_TERMS, len(values)))
        return Number.near(fine, 100 * abs(fine - rough) + abs(fine) * 1e-30)


@lru_cache(maxsize=4096)
def _at(f: sy.Expr, x: sy.Symbol, j: int) -> sy.Expr:
    return substitute(f, {x: sy.Integer(j)})


def _added(parts: list[Number], exactly: bool) -> Number:
    if infinite := {part.value for part in parts if part.is_infinite}:
        if len(infinite) > 1:
            raise UndefinedError("a sum has both oo and -oo among its terms")
        return resting_on(parts, infinite.pop())
    if exactly and all(part.is_exact for part in parts):
        return resting_on(parts, sy.Add(*(part.value for part in parts)))
    return resting_on(parts, sum((part.ball for part in parts), arb(0)))


def _require_defined(term: Sum) -> None:
    """At every index, by bisection. Needs that hold terms are tested in values.py."""
    _, x, inside, lo, hi = term.args
    needs: Condition = AllOf(*(n for n in conjuncts(at_integers(inside, [x])) if not n.has(Term)))
    last = hi if hi != sy.oo else next((s for s in STOPS if holds_beyond(needs, x, s)), None)
    whole = int(lo), max(int(lo), int(STOPS[-1] if last is None else last))
    spans = Bisection([whole], 2 * MOST_TERMS + 2 if hi - lo <= MOST_TERMS else _MOST_BISECTIONS)
    for a, b in spans:
        with resolving(a, b):
            if plainly(needs, {x: Interval.around(arb(a), arb(b))}):
                continue
        if a < b:
            spans.divide(*reversed(split(a, b)))
        elif (verdict := constant_truth(substitute(needs, {x: sy.Integer(a)}))) is None:
            break
        elif not verdict:
            raise UndefinedError(f"a term of {term} is undefined at {x.name} = {a}")
    if last is None or not spans.is_complete:
        raise PrecisionError(f"the terms of {term} could not be shown to be defined at every index")


@lru_cache(maxsize=256)
def _by_sign(f: sy.Expr, x: sy.Symbol) -> tuple[sy.Expr, sy.Expr]:
    """(g, h) with f = g + (-1)^x h at the integers, and no negative number to the power x left."""
    even, odd = {}, {}
    for part in f.atoms(sy.Pow):
        if part.exp.has(x) and not part.base.has(x) and constant_sign(part.base) == -1:
            signs = [at_integers((-1) ** substitute(part.exp, {x: 2 * x + r}), [x]) for r in (0, 1)]
            if all(sign.is_Integer for sign in signs):
                even[part], odd[part] = (sign * (-part.base) ** part.exp for sign in signs)
    if not even:
        return f, sy.S.Zero
    on_even, on_odd = substitute(f, even), substitute(f, odd)
    return (on_even + on_odd) / 2, (on_even - on_odd) / 2


@lru_cache(maxsize=256)
def _as_fraction(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """So that 1/j - 1/(j + 1) shows its order."""
    if not (f.is_Add and f.is_rational_function(x)) or has_high_power(f):
        return f
    top, bottom = f.as_numer_denom()
    return sy.expand(top) / bottom


def _divergence(term: Sum, steady: sy.Expr, alternating: sy.Expr) -> sy.Expr | None:
    """oo or -oo, if leading terms show it. Those are monotone, so the integral test applies."""
    rules = Asymptotics()
    g, h = (substitute(part, {term.args[1]: Y}) for part in (steady, alternating))
    left_over = None
    with suppress(NoGermError), at_most(_STEPS):
        left_over = rules.sign(rules.limit(h))
    if left_over and steady == 0:
        raise UndefinedError(f"the terms of {term} do not tend to 0")
    if left_over != 0:
        raise PrecisionError(f"the alternating part of {term} is not known to tend to 0")
    with suppress(NoGermError), at_most(_STEPS):
        if not rules.converges(g) and rules.converges(h):
            return rules.eventual_sign(g) * sy.oo
    return None


def _of_numerical_terms(term: Sum, bits: int, evaluate: Evaluate) -> Number:
    """Nothing bounds such terms far out, so this is an estimate unless they are a mere factor."""
    f, x, inside, lo, hi = term.args
    factor, rest = f.as_independent(x, as_Add=False)
    if not rest.has(Term):
        return evaluate(factor * Sum.over(rest, x, inside, lo, hi), bits)
    total, before, falls = arb(0), arb(0), 0
    for j in range(lo, lo + _MOST_EXACT):
        last = evaluate(_at(f, x, j), bits).ball
        total, before, falls = total + last, last, falls + 1 if abs(last) < abs(before) * 0.9 else 0
        if falls > 10 and abs(last) < abs(total) * arb(2) ** -bits:
            far = (evaluate(_at(f, x, k), bits).ball for k in _FAR_INDICES if j < k <= hi)
            if not all(abs(later) < abs(last) for later in far):
                reason = "the terms of a long sum fall at first, but perhaps not far out"
                raise PrecisionError(reason)
            note = f"the terms beyond {x.name} = {j} are taken to go on falling"
            return Number(total + 10 * last * PLUS_MINUS, Evidence.ESTIMATED, note=note)
    raise PrecisionError("a long sum of numerical terms can be found only if they die out fast")
