"""sign, floor, ceil, cases and abs(u)/u: alone, in phases, in integrals and in monotonicity."""

from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from random import Random

from .statement import (
    Statement,
    at_least,
    at_most,
    compared,
    evaluated,
    linear,
    mp,
    ratio,
    real,
    signed,
    typed,
)

_NEAR = Fraction(1, 10**12)


def _step(rng: Random, at: Fraction) -> tuple[str, list[str]]:
    """-1 to the left of a point and 1 to its right, and the hypotheses that define it."""
    u = linear((1, "x"), (-at, ""))
    return rng.choice((
        (f"sign({u})", []),
        (f"cases(x < {at}, -1, 1)", []),
        (f"cases(x > {at}, 1, -1)", []),
        (f"abs({u})/({u})", [f"x != {at}"]),
        (f"({u})/sqrt(({u})^2)", [f"x != {at}"]),
        (f"(2*max(0, {u})/({u}) - 1)", [f"x != {at}"]),
    ))  # fmt: skip


def _places(rng: Random, count: int) -> list[Fraction]:
    """Distinct points inside (-5, 5), in order."""
    return [Fraction(k, 12) for k in sorted(rng.sample(range(-59, 60), count))]


def _staircase(
    rng: Random, slope: Fraction, jumps: dict[Fraction, Fraction]
) -> tuple[str, list[str]]:
    steps = {at: _step(rng, at) for at in jumps}
    text = linear((slope, "x"), *((jumps[at], step) for at, (step, _) in steps.items()))
    return text, [need for _, needs in steps.values() for need in needs]


def _level(jumps: dict[Fraction, Fraction], x: Fraction) -> Fraction:
    return sum(size if x > at else -size for at, size in jumps.items())


def staircase_bound(rng: Random, true: bool) -> Statement:
    """The extremes are approached at an end or beside a jump."""
    slope = signed(rng, 2)
    jumps = {at: signed(rng, 5) for at in _places(rng, rng.randint(1, 3))}
    text, needs = _staircase(rng, slope, jumps)
    sides = [(at, at + side) for at in jumps for side in (-_NEAR, _NEAR)] + [(-5, -5), (5, 5)]
    pick, bound = rng.choice(((max, at_most), (min, at_least)))
    value, x = pick((slope * at + _level(jumps, x), x) for at, x in sides)
    return Statement(bound(rng, true, text, value, 4), ["-5 <= x <= 5", *needs], witness={"x": x})


def staircase_monotone(rng: Random, true: bool) -> Statement:
    """Monotone between its jumps, of which one may go the wrong way."""
    word, sign = rng.choice((("increasing", 1), ("decreasing", -1)))
    jumps = {at: sign * ratio(rng, 0, 3) for at in _places(rng, rng.randint(1, 2))}
    at = rng.choice(list(jumps))
    if not true:
        jumps[at] /= -rng.choice((1, 10, 1000))
    text, needs = _staircase(rng, sign * ratio(rng, 0, 3), jumps)
    return Statement(f"{word}({text}, x)", needs, witness={"x": at - _NEAR, "x'": at + _NEAR})


def staircase_area(rng: Random, true: bool) -> Statement:
    jumps = {at: signed(rng, 5) for at in _places(rng, rng.randint(1, 2))}
    text, _ = _staircase(rng, Fraction(0), jumps)
    power = rng.randint(1, 3)
    value = sum(
        _level(jumps, (u + v) / 2) * (v ** (power + 1) - u ** (power + 1)) / (power + 1)
        for u, v in pairwise([Fraction(-5), *jumps, Fraction(5)])
    )
    return Statement(evaluated(rng, true, f"integral(x^{power}*({text}), x, -5, 5)", value))


def rounded_area(rng: Random, true: bool) -> Statement:
    rate, shift, end = rng.randint(1, 3), signed(rng, 3), ratio(rng, 1, 4)
    rounding = rng.choice((floor, ceil))
    low, high = shift, rate * end + shift
    cuts = sorted({low, high, *map(Fraction, range(ceil(low), ceil(high)))})
    value = sum(rounding((u + v) / 2) * (v - u) for u, v in pairwise(cuts)) / rate
    term = f"integral({rounding.__name__}({linear((rate, 'x'), (shift, ''))}), x, 0, {end})"
    return Statement(evaluated(rng, true, term, value))


def rounding_law(rng: Random, true: bool) -> Statement:
    rate, shift = signed(rng, 6), signed(rng, 5)
    u = f"({linear((rate, 'x'), (shift, ''))})"
    law, error, fails_at = rng.choice((
        (f"floor{u} + floor({u} + 1/2) == floor(2*{u})", f"2*floor{u} == floor(2*{u})", "3/4"),
        (f"ceil{u} == -floor(-{u})", f"floor{u} == -floor(-{u})", "1/2"),
        (f"ceil{u} <= floor{u} + 1", f"ceil{u} == floor{u} + 1", "0"),
        (f"floor{u} > {u} - 1", f"floor{u} > {u} - 99/100", "999/1000"),
        (f"sign{u}*{u} == abs{u}", f"sign{u}^2 == 1", "0"),
        (f"abs({u} - floor({u} + 1/2)) <= 1/2", f"abs({u} - floor({u} + 1/2)) < 1/2", "1/2"),
    ))  # fmt: skip
    return Statement(law if true else error, witness={"x": (Fraction(fails_at) - shift) / rate})


def jump_in_a_phase(rng: Random, true: bool) -> Statement:
    def primitive(u: Fraction) -> mp.mpf:  # Of |sin|: each half wave has the area 2.
        waves = mp.floor(real(u) / mp.pi)
        return 2 * waves - mp.cos(real(u) - waves * mp.pi)

    rate, size, end = rng.randint(1, 3), signed(rng, 3), rng.randint(2, 5)
    at = Fraction(rng.randrange(4 * end), 4)
    phase = linear((rate, "x"), (size, _step(rng, at)[0]))
    before = primitive(rate * at - size) - primitive(-size)
    after = primitive(rate * end + size) - primitive(rate * at + size)
    term = f"integral(abs(sin({phase})), x, 0, {end})"
    return Statement(compared(rng, true, term, (before + after) / rate, 4))


def far_change_of_sign(rng: Random, true: bool) -> Statement:
    """The quotient is 1 up to x = `scale`, and -1 at twice that."""
    factor, power = rng.randint(1, 99), rng.randint(0, 60)
    scale = f"({factor}*10^{power})"
    u = rng.choice((f"cos(x/{scale})", f"(3/2 - x/{scale})", f"(3 - exp(x/{scale}))"))
    quotient = rng.choice((f"abs({u})/{u}", f"{u}/abs({u})", f"sign({u})"))
    return Statement(
        f"{quotient} > {typed(ratio(rng, -1, Fraction(9, 10)))}",
        [f"{u} != 0", f"0 <= x <= {scale}" if true else "x >= 0"],
        witness={"x": 2 * factor * 10**power},
    )


RECIPES = {
    staircase_bound: 150,
    staircase_monotone: 200,
    staircase_area: 300,
    rounded_area: 60,
    rounding_law: 100,
    jump_in_a_phase: 200,
    far_change_of_sign: 200,
}
