"""A statement as a user would type it, and the tools with which recipes write one."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random

import mpmath

mp = mpmath.mp.clone()  # Our own precision, which the product cannot change.
mp.dps = 60

Real = Fraction | int | mp.mpf
Point = Mapping[str, Real]


@dataclass(frozen=True)
class Statement:
    """If it is false, it fails at the `witness`. Monotonicity has two points, x and x'."""

    text: str
    given: Sequence[str] = ()
    integer: Sequence[str] = ()
    let: Mapping[str, str] = field(default_factory=dict)
    prior: str | None = None
    witness: Point = field(default_factory=dict)
    tends: str = ""
    uniform: Sequence[str] = ()

    @property
    def command(self) -> str:
        options = [
            *(f"--given={text}" for text in self.given),
            *(f"--integer={name}" for name in self.integer),
            *(f"--let={name}={text}" for name, text in self.let.items()),
            *([f"--prior={self.prior}"] if self.prior else []),
            *([f"--as={self.tends}"] if self.tends else []),
            *(f"--uniform={name}" for name in self.uniform),
        ]
        return shlex.join(["shrinkproof", "check", *options, "--", self.text])


def ratio(rng: Random, low: Fraction | int, high: Fraction | int) -> Fraction:
    """A fraction above `low` and at most `high`, with a small denominator."""
    return low + (high - low) * Fraction(rng.randint(1, 60), 60)


def signed(rng: Random, high: int) -> Fraction:
    return rng.choice((-1, 1)) * ratio(rng, 0, high)


def typed(number: Fraction | int) -> str:
    """Safe as a factor, a base or an exponent."""
    return str(number) if number >= 0 and number.denominator == 1 else f"({number})"


def linear(*terms: tuple[Fraction | int, str]) -> str:
    """A sum of multiples. The empty text stands for 1.

    >>> linear((-1, "x"), (0, "y"), (Fraction(-1, 2), ""))
    '-x - 1/2'
    """
    parts = []
    for factor, text in terms:
        if factor != 0:
            size = "" if text and abs(factor) == 1 else str(abs(factor))
            parts += ["+" if factor > 0 else "-", "*".join(filter(None, (size, text)))]
    if not parts:
        return "0"
    return parts[0].removeprefix("+") + " ".join(parts[1:])


def real(number: Real) -> mp.mpf:
    if isinstance(number, Fraction):
        return mp.mpf(number.numerator) / number.denominator
    return mp.mpf(number)


def beside(rng: Random, value: Real, above: bool, digits: int) -> str:
    """A decimal on one side of the value, 1 to 2 units away in a place no finer than `digits`."""
    value = real(value)
    place = (int(mp.floor(mp.log10(abs(value)))) if value else 0) - rng.randint(2, digits) + 1
    units = value / mp.mpf(10) ** place
    whole = int(mp.ceil(units)) + 1 if above else int(mp.floor(units)) - 1
    return f"{whole}e{place}"


def at_most(rng: Random, true: bool, term: str, supremum: Real, digits: int = 6) -> str:
    bound = beside(rng, supremum, true, digits)
    return rng.choice((f"{term} <= {bound}", f"{term} < {bound}", f"{bound} >= {term}"))


def at_least(rng: Random, true: bool, term: str, infimum: Real, digits: int = 6) -> str:
    bound = beside(rng, infimum, not true, digits)
    return rng.choice((f"{term} >= {bound}", f"{term} > {bound}", f"{bound} <= {term}"))


def compared(rng: Random, true: bool, term: str, value: Real, digits: int = 6) -> str:
    """A bound on a constant term, from either side."""
    return rng.choice((at_most, at_least))(rng, true, term, value, digits)


def slip(rng: Random, true: bool, value: Fraction | int) -> Fraction:
    """The value itself, or else one with a wrong sign, factor or term."""
    value = Fraction(value)
    slips = (-value, 2 * value, value / 2, value + 1, value - Fraction(1, 10), value * 101 / 100)
    return value if true else rng.choice([other for other in slips if other != value])


def evaluated(rng: Random, true: bool, term: str, value: Fraction) -> str:
    """An equation or a bound for a constant term whose value is rational."""
    if rng.random() < 0.4:
        return f"{term} == {slip(rng, true, value)}"
    return compared(rng, true, term, value)
