"""Violations and mass in a window as narrow as 1e-9."""

from fractions import Fraction
from random import Random
from typing import NamedTuple

from .statement import Statement, compared, linear, mp, ratio, real, signed


class Window(NamedTuple):
    """A centre inside (0, 10), and the text of the distance from it in widths."""

    centre: Fraction
    width: Fraction
    distance: str


def _window(rng: Random, name: str = "x") -> Window:
    thousandths, digit, power = rng.randint(500, 9500), rng.randint(1, 9), rng.randint(2, 9)
    distance = f"(({name} - {thousandths / 1000})/{digit}e-{power})"
    return Window(Fraction(thousandths, 1000), Fraction(digit, 10**power), distance)


def _bump(rng: Random, u: str) -> str:
    """Between 0 and 1, and 1 at u = 0."""
    return rng.choice(
        (f"exp(-{u}^2)", f"1/(1 + {u}^2)", f"max(0, 1 - abs{u})", f"exp(-abs{u})", f"1/(1 + {u}^4)")
    )


def peak_on_a_background(rng: Random, true: bool) -> Statement:
    """The background lies in [0, 1], so a false bound fails only in the window."""
    window, height = _window(rng), ratio(rng, 2, 9)
    background = rng.choice(("sin(x)^2", "1/(1 + x^2)", "exp(-x^2)", "x^2/(4 + x^2)"))
    bound = height + 1 + ratio(rng, 0, 1) if true else ratio(rng, 1, height * 99 / 100)
    peak = f"{height}*{_bump(rng, window.distance)}"
    text = rng.choice((f"{background} + {peak} <= {bound}", f"{bound} - {peak} >= {background}"))
    given = rng.choice(([], ["x > 0"], ["0 <= x <= 10"]))
    return Statement(text, given, witness={"x": window.centre})


def peak_in_two_names(rng: Random, true: bool) -> Statement:
    first, second, height = _window(rng), _window(rng, "y"), ratio(rng, 1, 9)
    bound = height * (1 + ratio(rng, 0, 1) if true else ratio(rng, 0, 1) * 9 / 10)
    text = f"{height}*{_bump(rng, first.distance)}*{_bump(rng, second.distance)} <= {bound}"
    given = ["0 <= x <= 10", "0 <= y <= 10"]
    return Statement(text, given, witness={"x": first.centre, "y": second.centre})


def shallow_dip(rng: Random, true: bool) -> Statement:
    """(u - centre)^2 + depth, multiplied out."""
    centre, width, _ = _window(rng)
    depth = width**2 if true else -(width**2)
    u, x = rng.choice((("x", centre), ("exp(x)", mp.log(real(centre))), ("sqrt(x)", centre**2)))
    text = linear((1, f"{u}^2"), (-2 * centre, u), (centre**2 + depth, ""))
    return Statement(f"{text} > 0", ["x >= 0"] if u == "sqrt(x)" else [], witness={"x": x})


def brief_fall(rng: Random, true: bool) -> Statement:
    """The step is steepest at its centre, where its slope is `steepness`."""
    centre, width, distance = _window(rng)
    steepness = ratio(rng, 0, 1) * 9 / 10 if true else ratio(rng, Fraction(11, 10), 9)
    text = f"increasing(x - {steepness * width}*{rng.choice(('atan', 'tanh'))}{distance}, x)"
    return Statement(text, ["0 <= x <= 10"], witness={"x": centre, "x'": centre + width / 100})


def narrow_mass(rng: Random, true: bool) -> Statement:
    (centre, width, u), mass, slope = _window(rng), ratio(rng, 1, 9), signed(rng, 1) / 100
    bump, primitive = rng.choice((
        (f"exp(-{u}^2)", lambda v: mp.sqrt(mp.pi) / 2 * mp.erf(v)),
        (f"1/(1 + {u}^2)", mp.atan),
        (f"exp(-abs{u})", lambda v: mp.sign(v) * (1 - mp.exp(-abs(v)))),
        (f"max(0, 1 - abs{u})", lambda v: mp.sign(v) / 2),  # Both ends are outside the tent.
    ))  # fmt: skip
    area = primitive(real((10 - centre) / width)) - primitive(real(-centre / width))
    term = f"integral({linear((mass / width, bump), (slope, 'x'))}, x, 0, 10)"
    return Statement(compared(rng, true, term, real(mass) * area + real(50 * slope), 4))


RECIPES = {
    peak_on_a_background: 900,
    peak_in_two_names: 150,
    shallow_dip: 500,
    brief_fall: 200,
    narrow_mass: 250,
}
