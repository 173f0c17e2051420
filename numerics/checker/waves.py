"""The far part of an integral whose integrand oscillates and decays slowly, such as sin(x)/x."""

from itertools import accumulate, pairwise

import sympy as sy
from flint import arb
from sympy.simplify.fu import TR8

from ...theory.claims.conditions import AllOf
from ...theory.claims.domains import derivative
from ...theory.claims.terms import Integral, Term, UndefinedError
from ...theory.formulas.functions import substitute
from .balls import Evaluate, Number, constant_sign
from .germs import Asymptotics, NoGermError, Y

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
    """From `start` to oo. Half-periods alternate in sign, so their partial sums are averaged."""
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
        sums = list(accumulate(evaluate(piece, bits).ball for piece in pieces))
        while len(sums) > 2:
            sums = [(a + b) / 2 for a, b in pairwise(sums)]
        total += sums[0].union(sums[1])
    return Number(total, proven=False)
