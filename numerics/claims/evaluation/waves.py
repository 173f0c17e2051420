"""Integrands that oscillate: their zeros, and slowly dying tails such as that of sin(x)/x."""

import sympy as sy
from flint import arb, fmpq
from sympy.simplify.fu import TR8

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.branches import Abs
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.domains import derivative
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Integral, Term
from ...arithmetic.closed_forms import Evaluate, ball_at, rational
from ...arithmetic.intervals import WHOLE, Interval
from ...enclosures.refinement import plainly
from ...enclosures.zeros import Roots
from .quadrature import Cell, Half, Stretch, refine
from .series_tails import smoothness

_HALF_PERIODS = 40
_MOST_POWER = 30
_RADIANS = 150  # Of a wave, that are left to quadrature.
_MOST_PARTS = 12
_MOST_OPERATIONS = 300

Waves = dict[sy.Expr, tuple[sy.Expr, sy.Expr]]  # By frequency, the amplitudes of cos and sin.


def _line(z: sy.Expr, x: sy.Symbol) -> tuple[sy.Expr, sy.Expr] | None:
    """The slope, which is not 0, and the intercept, if z is linear in x as it is written."""
    if not z.is_polynomial(x) or (slope := derivative(z, x)).has(x) or not constant_sign(slope):
        return None
    return slope, substitute(z, {x: sy.S.Zero})


def waves_of(f: sy.Expr, x: sy.Symbol) -> Waves | None:
    """f as a sum of A(x) cos(w x) and B(x) sin(w x), if it has waves that die out slowly."""
    if f.has(Term) or not any(wave.has(x) for wave in f.atoms(sy.sin, sy.cos)):
        return None
    parts: Waves = {}
    for term in sy.Add.make_args(sy.expand_mul(TR8(sy.expand_mul(f)))):
        frequency, new = sy.S.Zero, (term, sy.S.Zero)
        if waves := [w for w in term.atoms(sy.sin, sy.cos) if w.has(x) and _line(w.args[0], x)]:
            amplitude, line = term / waves[0], _line(waves[0].args[0], x)
            if line is None or amplitude.has(*waves):
                return None
            way = constant_sign(line[0]) or 0
            phase = line[1] - (sy.pi / 2 if isinstance(waves[0], sy.sin) else 0)
            frequency = way * line[0]
            new = amplitude * sy.cos(phase), -way * amplitude * sy.sin(phase)
        old = parts.get(frequency, (0, 0))
        parts[frequency] = old[0] + new[0], old[1] + new[1]
    rules = Asymptotics()
    amplitudes = [substitute(a, {x: Y}) for w, pair in parts.items() if w != 0 for a in pair]
    try:
        if all(rules.sign(rules.limit(a)) == 0 for a in amplitudes):
            return parts if any(rules.limit(a * Y**_MOST_POWER) != 0 for a in amplitudes) else None
    except NoGermError:
        return None
    if len(parts) == 1:
        raise UndefinedError("an integral oscillates without dying out")
    return None


def wave_tail(
    waves: Waves, x: sy.Symbol, after: sy.Expr, bits: int, evaluate: Evaluate
) -> tuple[sy.Expr, Number]:
    """A place beyond `after`, and the integral from there to oo."""
    periods = {w: rational(ball_at(1 / w, {})) for w in waves if w != 0}
    start, parts = after + min(periods.values()), []
    for w, (cosine, sine) in waves.items():
        stop = sy.oo if w == 0 else start + _RADIANS * periods[w]
        f = cosine * sy.cos(w * x) + sine * sy.sin(w * x)
        parts.append(evaluate(Integral.over(f, x, AllOf(), start, stop), bits))
        if w != 0:
            for amplitude, phase in ((cosine, arb(0)), (sine, -arb.pi() / 2)):
                tail = _by_parts(amplitude, x, w, phase, stop, bits, evaluate)
                parts.append(Number(tail, Evidence.ENCLOSED))
    infinite = [part.value for part in parts if part.is_infinite]
    return start, resting_on(parts, infinite[0] if infinite else sum(p.ball for p in parts))


def _by_parts(
    f: sy.Expr, x: sy.Symbol, w: sy.Expr, phase: arb, start: sy.Expr, bits: int, evaluate: Evaluate
) -> arb:
    """The integral of f cos(w x + phase) from `start` to oo, for a smooth f that tends to 0.

    After n integrations by parts, the rest is at most the integral of |f^(n)|/w^n. If that is
    finite, the lower derivatives tend to 0 as f does.
    """
    place, rate = ball_at(start, {}), ball_at(w, {})
    if not plainly(smoothness(f, x), {x: Interval(place.lower(), WHOLE.hi)}):
        raise PrecisionError("a wave's amplitude was not shown to be smooth")
    total, scale, angle = arb(0), arb(1), rate * place + phase
    for n in range(min(_MOST_PARTS, bits // 6)):
        if f == 0 or (n and sy.count_ops(f) > _MOST_OPERATIONS):
            break
        scale, angle = scale / rate, angle + arb.pi() / 2
        total += scale * ball_at(f, {x: place}) * angle.cos()
        f = sy.expand_mul(derivative(f, x))
    if f == 0:
        return total
    rest = Stretch(Abs(f), x, Half(sy.oo, -1, start), evaluate, {})
    cells = refine([Cell(rest, 1, fmpq(0), None)], 1, 30) if rest.has_bounded_tail else []
    bound = sum((cell.ball for cell in cells), arb(0))
    if not (cells and bound.is_finite()):
        raise PrecisionError("the tail of an oscillating integral could not be bounded")
    return total + arb(0, (scale * bound).abs_upper())


def zeros_between(gap: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> Roots | None:
    """All the zeros of a power of sin(w x + c), or of a cosine, if they are few."""
    wave = gap.base if gap.is_Pow and not gap.exp.has(x) else gap
    if not isinstance(wave, sy.sin | sy.cos) or lo.is_infinite or hi.is_infinite:
        return None
    turns = wave.args[0] / sy.pi - (sy.S.Half if isinstance(wave, sy.cos) else 0)
    if (line := _line(turns, x)) is None:
        return None
    rate, phase = line
    span = ball_at(phase + rate * lo, {}).union(ball_at(phase + rate * hi, {}))
    if not 2 * span.rad() < _HALF_PERIODS:
        return None
    first, last = (int(rational(end)) for end in (span.lower().floor(), span.upper().ceil()))
    return Roots([(n - phase) / rate for n in range(first, last + 1)], complete=True)
