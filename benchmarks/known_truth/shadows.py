"""One name in two roles. The false statements often hold if the roles are confused."""

from fractions import Fraction
from random import Random

from .statement import Statement, at_least, at_most, linear, mp, ratio, real, signed, slip

_NAMES = ("t", "u", "x", "y", "k", "s")


def _binder(rng: Random, name: str) -> tuple[str, list[Fraction]]:
    """A template that binds the name, and what it makes of name^0, ..., name^4."""
    end = rng.randint(2, 5)
    return rng.choice((
        (f"integral({{}}, {name}, 0, {end})", [Fraction(end**k, k) for k in range(1, 6)]),
        (
            f"sum({{}}, {name}, 1, {end})",
            [Fraction(sum(j**k for j in range(1, end + 1))) for k in range(5)],
        ),
        (f"limit({{}}, {name}, {end})", [Fraction(end**k) for k in range(5)]),
    ))  # fmt: skip


def _equation(left: str, name: str, slope: Fraction, level: Fraction, **let: str) -> Statement:
    """A false right side differs in its slope alone, or agrees at one point only, below 1000."""
    right = linear((slope, name), (level, ""))
    return Statement(f"{left} == {right}", let=let, witness={name: 1000})


def argument_holds_the_bound_name(rng: Random, true: bool) -> Statement:
    name, power, a, b = rng.choice(_NAMES), rng.randint(1, 3), signed(rng, 5), signed(rng, 5)
    binder, moments = _binder(rng, name)
    let = {"F(z)": binder.format(f"z*{name}^{power}")}
    left, level = f"F({linear((a, name), (b, ''))})", b * moments[power]
    if not true and rng.random() < 0.6:  # What a capture would give.
        return _equation(left, name, Fraction(0), a * moments[power + 1] + level, **let)
    return _equation(left, name, slip(rng, true, a * moments[power]), level, **let)


def nested_functions(rng: Random, true: bool) -> Statement:
    """G binds the name and hands it to F, which binds it again; the claim has it free."""
    name, a, b = rng.choice(_NAMES), signed(rng, 5), signed(rng, 5)
    (inner, first), (outer, second) = _binder(rng, name), _binder(rng, name)
    let = {
        "F(z)": inner.format(f"z*{name}"),
        "G(z)": outer.format(f"F({linear((1, 'z'), (b, name))})"),
    }
    slope = slip(rng, true, a * first[1] * second[0])
    return _equation(f"G({linear((a, name))})", name, slope, b * first[1] * second[1], **let)


def swapped_arguments(rng: Random, true: bool) -> Statement:
    """Arguments are put in together, not one after the other."""
    (x, y), (a, b, c) = rng.sample(_NAMES, 2), (signed(rng, 6) for _ in range(3))
    let = {
        f"F({x}, {y})": linear((a, x), (b, f"{y}^2")),
        f"G({y}, {x})": f"F({y}, {linear((c, x))})",
    }
    errors = ((x, x), (y, y), (y, x))
    first, second = (x, y) if true else rng.choice(errors)
    right = linear((a, first), (b * c**2, f"{second}^2"))
    return Statement(f"G({x}, {y}) == {right}", let=let, witness={x: 0, y: 10**6})


def bound_and_free(rng: Random, true: bool) -> Statement:
    """The hypothesis is about the free name, and says nothing of the bound one."""
    name, a, centre = rng.choice(_NAMES), ratio(rng, 0, 5), ratio(rng, 0, 2)
    end, low = rng.randint(3, 6), rng.randint(2, 9)
    distance = f"abs({name} - {centre})"
    term, value = rng.choice((
        (f"integral({distance}, {name}, 0, {end})", (centre**2 + (end - centre) ** 2) / 2),
        (f"sum({distance}, {name}, -1, {end})", sum(abs(j - centre) for j in range(-1, end + 1))),
    ))  # fmt: skip
    text = at_least(rng, true, f"{a}*{name} + {term}", a * low + value, 4)
    return Statement(text, [f"{name} >= {low}"], witness={name: low})


def _range_of_tau(rng: Random) -> tuple[Fraction, Fraction]:
    """It holds the default, 1, so a checker that fixes tau sees no contradiction."""
    return ratio(rng, 0, 1) / 2, 1 + ratio(rng, 0, 9)


def defaulted_tau(rng: Random, true: bool) -> Statement:
    (low, high), a = _range_of_tau(rng), ratio(rng, 0, 5)
    prior = rng.choice(("horseshoe", "strawderman_berger", "half_t(nu=3)", "neg(a=1)"))
    tau, bound = rng.choice(((high, at_most), (low, at_least)))
    text = bound(rng, true, f"tau^2 + {a}*tau", tau**2 + a * tau, 3)
    return Statement(text, [f"{low} <= tau <= {high}"], prior=prior, witness={"tau": tau})


def weight_over_tau(rng: Random, true: bool) -> Statement:
    """The horseshoe's weight rises with tau. At x = 0 it is a ratio of two Euler integrals."""
    low, high = _range_of_tau(rng)
    tau, bound = rng.choice(((high, at_most), (low, at_least)))
    z = real(1 - tau**2)
    weight = mp.hyp2f1(1, 1, 2.5, z) / mp.hyp2f1(1, 1, 1.5, z) / 3
    text = bound(rng, true, "weight(0)", weight, 3)
    return Statement(text, [f"{low} <= tau <= {high}"], prior="horseshoe", witness={"tau": tau})


RECIPES = {
    argument_holds_the_bound_name: 900,
    nested_functions: 400,
    swapped_arguments: 600,
    bound_and_free: 300,
    defaulted_tau: 300,
    weight_over_tau: 40,
}
