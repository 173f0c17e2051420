"""Sums with numbers for all parameters. Only one that is added up term by term is proven."""

from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import arb

from ...theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ...theory.claims.domains import STEPS, at_integers, derivative
from ...theory.claims.terms import Integral, Sum, Term
from ...theory.errors import PrecisionError, UndefinedError
from ...theory.evidence import Evidence
from ...theory.formulas.functions import substitute
from .balls import Evaluate, Number, ball_at, constant_sign, resting_on
from .integrals import Holds
from .roots import integers_between, roots
from .waves import alternating_sum

_MOST_SUMMANDS = 20_000
_HEAD = 400


def sum_value(term: Sum, bits: int, evaluate: Evaluate, holds: Holds) -> Number:
    typed, x, inside, lo, hi = term.args
    if not (lo.is_Integer and (hi.is_Integer or hi == sy.oo)):
        raise UndefinedError("a sum runs from an integer to an integer or oo")
    f, needs = at_integers(typed, [x]), at_integers(inside, [x])

    def summand(index: int) -> Number:
        at = {x: sy.Integer(index)}
        if holds(substitute(needs, at)) is False:
            raise UndefinedError(f"a term of {term} is undefined at {x.name} = {index}")
        if hi - lo > _HEAD and (ball := ball_at(f, {x: arb(index)})).rel_accuracy_bits() > bits:
            return Number(ball, Evidence.ENCLOSED)
        return evaluate(substitute(f, at), bits)

    is_short = hi - lo <= _MOST_SUMMANDS
    stop = hi + 1 if is_short else _past_features(f, x, lo, hi)
    parts = [summand(index) for index in range(lo, stop)]
    if hi - lo < _HEAD and all(part.is_exact for part in parts):
        return resting_on(parts, sy.Add(*(part.value for part in parts)))
    balls = [part.ball for part in parts]
    total = sum(balls, arb(0))
    if is_short:
        return resting_on(parts, total)
    if _has_died_out(f, x, stop, balls, bits):
        return Number(total + arb(0, (abs(total) * arb(2) ** (5 - bits)).upper()))
    if hi == sy.oo and _size(f, x) != f:
        return Number(_alternating(term, _size(f, x), balls))
    if _size(f, x) != f or any(part.has(x) for part in f.atoms(sy.sin, sy.cos, sy.tan, *STEPS)):
        raise PrecisionError("the terms of a long sum oscillate or jump, and die out slowly")
    # Euler-Maclaurin's midpoint form, between the last two of these terms and any at the far end.
    half = sy.Rational(3, 2)
    middle = evaluate(Integral(f, x, needs, stop - 1 - half, hi - half), bits)
    if middle.is_infinite:
        return middle._replace(evidence=Evidence.ESTIMATED)
    total += middle.ball + _edge(*balls[-4:])
    if hi != sy.oo:
        total -= _edge(*(summand(index).ball for index in range(hi - 3, hi + 1)))
    return Number(total, least_digits=8)


def _edge(a: arb, b: arb, c: arb, d: arb) -> arb:
    """The terms after d, less the integral from between b and c. Differences stand for slopes."""
    third = d - 3 * c + 3 * b - a
    return (c - b) / 24 - third * 17 / 5760 + arb(0, (abs(third) / 1000).upper()) - c - d


def _past_features(f: sy.Expr, x: sy.Symbol, lo: sy.Integer, hi: sy.Expr) -> sy.Integer:
    """An index well beyond any narrow peak or pole: those lie where a part vanishes or turns."""
    last = lo
    for part in f.atoms(sy.Add):
        if part.has(x) and not part.has(Term):
            for g in (part, derivative(part, x)):
                places = (integers_between(p, p)[0] for p in roots(g, x, {}, search=True).places)
                last = max([last, *(place for place in places if place < hi + _HEAD)])
    if last + _HEAD - lo > _MOST_SUMMANDS:
        raise PrecisionError(f"a sum would need over {_MOST_SUMMANDS:,} of its terms")
    return last + _HEAD


def _size(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """f without the signs that alternate."""
    return f.replace(
        lambda e: e.is_Pow and e.exp.has(x) and e.base.is_negative, lambda e: (-e.base) ** e.exp
    )


def _has_died_out(f: sy.Expr, x: sy.Symbol, stop: sy.Integer, balls: list[arb], bits: int) -> bool:
    """Whether each part of f is negligible by now, is falling fast, and falls fast for ever."""
    least = abs(sum(balls, arb(0))) * arb(2) ** -bits
    if f.has(Term):
        return bool(abs(balls[-1]) < abs(balls[-2]) * 0.9 and abs(balls[-1]) < least)
    for part in sy.Add.make_args(sy.expand_mul(f, deep=False)):
        factors = sy.Mul.make_args(_size(part, x))
        size = sy.Mul(*(factor for factor in factors if not isinstance(factor, sy.sin | sy.cos)))
        before, last = (abs(ball_at(size, {x: arb(int(stop) - n)})) for n in (2, 1))
        if not (last < before * 0.9 and last < least and _falls_fast(size, x)):
            return False
    return True


def _falls_fast(f: sy.Expr, x: sy.Symbol) -> bool:
    with suppress(NoGermError):
        return bool(Asymptotics(constant_sign).limit(substitute(f, {x: Y}) * sy.exp(Y / 10)) == 0)
    return False


def _alternating(term: Sum, size: sy.Expr, balls: list[arb]) -> arb:
    if Asymptotics(constant_sign).limit(substitute(size, {term.args[1]: Y})) != 0:
        raise UndefinedError(f"the terms of {term} do not tend to 0")
    if not all(a * b < 0 and abs(b) < abs(a) for a, b in pairwise(balls[-_HEAD // 2 :])):
        raise PrecisionError("the series' terms do not alternate and fall steadily")
    return alternating_sum(balls)
