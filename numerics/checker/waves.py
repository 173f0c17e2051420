"""Integrands that oscillate: their zeros, and slowly dying tails such as that of sin(x)/x."""

from itertools import accumulate, pairwise

import sympy as sy
from flint import arb
from sympy.simplify.fu import TR8

from ...theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ...theory.claims.conditions import AllOf
from ...theory.claims.domains import derivative
from ...theory.claims.terms import Integral, Term
from ...theory.errors import UndefinedError
from ...theory.formulas.functions import substitute
from .balls import Evaluate, Number, constant_sign
from .roots import Roots

_HALF_PERIODS = 40
_MOST_POWER = 30


def waves_of(f: sy.Expr, x: sy.Symbol) -> dict[sy.Expr, sy.Expr] | None:
    """f as a sum by frequency, if it has slowly dying waves A(x) sin(w x + c), or cosines."""
    if f.has(Term) or not any(wave.has(x) for wave in f.atoms(sy.sin, sy.cos)):
        return None
    parts: dict[sy.Expr, sy.Expr] = {}
    rules, is_slow = Asymptotics(constant_sign), False
    for term in sy.Add.make_args(sy.expand_mul(TR8(sy.expand_mul(f)))):
        waves = [wave for wave in term.atoms(sy.sin, sy.cos) if wave.has(x)]
        frequency = abs(derivative(waves[0].args[0], x)) if waves else sy.S.Zero
        if waves:
            amplitude = substitute(term / waves[0], {x: Y})
            if frequency.has(x) or any(w.has(Y) for w in amplitude.atoms(sy.sin, sy.cos)):
                return None
            try:
                if rules.limit(amplitude) != 0:
                    raise UndefinedError("an integral oscillates without dying out")
                is_slow |= rules.limit(amplitude * Y**_MOST_POWER) != 0
            except NoGermError:
                return None
        parts[frequency] = parts.get(frequency, 0) + term
    return parts if is_slow else None


def wave_tail(
    parts: dict[sy.Expr, sy.Expr], x: sy.Symbol, start: sy.Expr, bits: int, evaluate: Evaluate
) -> Number:
    """From `start` to oo. The half-periods of each frequency alternate in sign."""
    total = arb(0)
    for frequency, f in parts.items():
        if frequency == 0:
            steady = evaluate(Integral.over(f, x, AllOf(), start, sy.oo), bits)
            if steady.is_infinite:
                return steady
            total += steady.ball
            continue
        knots = (start + n * sy.pi / frequency for n in range(_HALF_PERIODS))
        pieces = (Integral.over(f, x, AllOf(), a, b) for a, b in pairwise(knots))
        total += alternating_sum([evaluate(piece, bits).ball for piece in pieces])
    return Number(total)


def alternating_sum(terms: list[arb]) -> arb:
    """An estimate of the whole series, by averaging its last partial sums again and again."""
    sums = list(accumulate(terms))[-2 * _HALF_PERIODS :]
    while len(sums) > 2:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    return sums[0].union(sums[1])


def zeros_between(gap: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> Roots | None:
    """All the zeros of a power of sin(w x + c), or of a cosine, if they are few."""
    wave = gap.as_independent(x, as_Add=False)[1]
    wave = wave.base if wave.is_Pow and not wave.exp.has(x) else wave
    if not isinstance(wave, sy.sin | sy.cos) or wave.has(Term) or (hi - lo).is_infinite:
        return None
    turns = wave.args[0] / sy.pi - (sy.S.Half if isinstance(wave, sy.cos) else 0)
    rate, phase = derivative(turns, x), substitute(turns, {x: sy.S.Zero})
    if rate.has(x) or abs(rate) * (hi - lo) > _HALF_PERIODS:
        return None
    first, last = sorted(int((phase + rate * end).evalf(30)) for end in (lo, hi))
    return Roots([(n - phase) / rate for n in range(first - 1, last + 2)], complete=True)
