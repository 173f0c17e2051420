"""Integer names: gaps between integers, Gamma at half-integers, binomials, sums and (-1)^n."""

from fractions import Fraction
from math import comb, prod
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
    slip,
    typed,
)

_HALF = Fraction(1, 2)


def _gamma(z: Fraction) -> mp.mpf:
    """At a half-integer, by the recurrence from Gamma(1/2)."""
    steps = int(z - _HALF)
    rising = prod(_HALF + k for k in range(steps))
    falling = prod(_HALF - k for k in range(1, 1 - steps))
    return mp.sqrt(mp.pi) * real(Fraction(rising) / falling)


def between_integers(rng: Random, true: bool) -> Statement:
    """A parabola that is negative between two roots, which may or may not enclose an integer."""
    k = rng.choice((-1, 1)) * rng.randint(0, 10 ** rng.randint(1, 6))
    low, high = (k + Fraction(j, 12) for j in sorted(rng.sample(range(1, 12), 2)))
    integer, witness = ["n"], (low + high) / 2
    if not true and rng.random() < 0.5:
        integer = []
    elif not true:
        low, witness = low - 1, k
    text = f"{linear((1, 'n^2'), (low * high, ''))} > {linear((low + high, 'n'))}"
    return Statement(text, integer=integer, witness={"n": witness})


def only_for_integers(rng: Random, true: bool) -> Statement:
    """The false statement lacks only the hypothesis that n is an integer."""
    rate, shift = rng.randint(1, 40), rng.randint(-40, 40)
    u = f"({linear((rate, 'n'), (shift, ''))})"
    text = rng.choice((
        f"sin(pi*{u}) == 0",
        f"cos(2*pi*{u}) == 1",
        f"floor({u}/2) + ceil({u}/2) == {u}",
        f"{u}^2 >= {u}",
        f"abs(2*{u} - 1) >= 1",
        f"implies({u} > 0, {u} >= 1)",
    ))  # fmt: skip
    return Statement(text, integer=["n"] if true else [], witness={"n": (_HALF - shift) / rate})


def _gamma_term(rng: Random, name: str) -> tuple[str, dict[int, mp.mpf]]:
    rate, shift, low = rng.choice((-2, -1, 1, 2, 3)), rng.randint(-6, 6) + _HALF, rng.randint(-4, 1)
    values = {n: _gamma(rate * n + shift) for n in range(low, low + rng.randint(2, 6))}
    gamma = f"Gamma({linear((rate, name), (shift, ''))})"
    text, form = rng.choice((
        (gamma, lambda n, g: g),
        (f"abs({gamma})", lambda n, g: abs(g)),
        (f"sqrt({gamma}^2)", lambda n, g: abs(g)),
        (f"max({gamma}, 0)", lambda n, g: max(g, 0)),
        (f"(-1)^{name}*{gamma}", lambda n, g: -g if n % 2 else g),
    ))  # fmt: skip
    return text, {n: form(n, g) for n, g in values.items()}


def gamma_bound(rng: Random, true: bool) -> Statement:
    text, values = _gamma_term(rng, "n")
    pick, bound = rng.choice(((max, at_most), (min, at_least)))
    n = pick(values, key=values.get)
    given = [f"{min(values)} <= n <= {max(values)}"]
    return Statement(bound(rng, true, text, values[n]), given, ["n"], witness={"n": n})


def gamma_times_a_bell(rng: Random, true: bool) -> Statement:
    rate, shift, last = rng.randint(1, 3), rng.randint(-5, 3) + _HALF, rng.randint(1, 5)
    value, n = max((abs(_gamma(rate * n + shift)), n) for n in range(last + 1))
    centre = rng.randint(1, 60)
    term = f"abs(Gamma({linear((rate, 'n'), (shift, ''))}))*exp(-(x - {centre})^2)"
    text = at_most(rng, true, term, value, 2)
    return Statement(text, [f"0 <= n <= {last}"], ["n"], witness={"n": n, "x": centre})


def gamma_sum(rng: Random, true: bool) -> Statement:
    text, values = _gamma_term(rng, "j")
    term = f"sum({text}, j, {min(values)}, {max(values)})"
    return Statement(compared(rng, true, term, mp.chop(mp.fsum(values.values()), 1e-40)))


def binomial_law(rng: Random, true: bool) -> Statement:
    k, c, last = rng.randint(1, 9), ratio(rng, 0, 4), rng.randint(12, 30)
    left, law, error = rng.choice((
        (
            f"binomial(n, {k}) + binomial(n, {k + 1})",
            f"binomial(n + 1, {k + 1})",
            f"binomial(n + 1, {k})",
        ),
        (f"{k + 1}*binomial(n, {k + 1})", f"n*binomial(n - 1, {k})", f"n*binomial(n, {k})"),
        (f"sum(binomial(j, {k}), j, {k}, n)", f"binomial(n + 1, {k + 1})", f"binomial(n, {k + 1})"),
        (f"sum(binomial(n, j)*{typed(c)}^j, j, 0, n)", f"{typed(1 + c)}^n", f"1 + {typed(c)}^n"),
    ))  # fmt: skip
    text = f"{left} == {law if true else error}"
    return Statement(text, [f"{k + 1} <= n <= {last}"], ["n"], witness={"n": k + 1})


def short_sum(rng: Random, true: bool) -> Statement:
    c, k, low = ratio(rng, 0, 3), rng.randint(1, 4), rng.randint(0, 4)
    high = low + rng.randint(1, 25)
    text, term = rng.choice((
        (f"(-1)^j/(j + {c})^{k}", lambda j: (-1) ** j / (j + c) ** k),
        (f"j^{k}*(-{c})^j", lambda j: j**k * (-c) ** j),
        (f"binomial({high}, j)*(j - {c})^{k}", lambda j: comb(high, j) * (j - c) ** k),
        (f"abs(j - {k + c})*(-1)^j", lambda j: abs(j - k - c) * (-1) ** j),
        (f"floor({c}*j)/(j + {k})", lambda j: Fraction(c * j // 1, j + k)),
    ))  # fmt: skip
    value = sum(map(term, range(low, high + 1)))
    return Statement(evaluated(rng, true, f"sum({text}, j, {low}, {high})", value))


def power_sum(rng: Random, true: bool) -> Statement:
    a, b = signed(rng, 5), signed(rng, 5)
    summand = linear((a, "j^2"), (b, "j"))
    total = linear((a / 3, "n^3"), (slip(rng, true, (a + b) / 2), "n^2"), (a / 6 + b / 2, "n"))
    given = [rng.choice(("n >= 1", f"1 <= n <= {rng.randint(5, 40)}"))]
    return Statement(f"sum({summand}, j, 1, n) == {total}", given, ["n"], witness={"n": 1})


def alternating(rng: Random, true: bool) -> Statement:
    """The size falls with n, so the extremes are the first two terms."""
    a, b, first = ratio(rng, 0, 9), ratio(rng, 0, 9), rng.randint(0, 9)
    rate, shift = rng.choice((1, 3, 5)), rng.randint(0, 3)
    term = f"(-1)^({linear((rate, 'n'), (shift, ''))})*(1 + {a}/(n + {b}))"
    pick, bound = rng.choice(((max, at_most), (min, at_least)))
    value, n = pick(((-1) ** (n + shift) * (1 + a / (n + b)), n) for n in (first, first + 1))
    given = [f"{first} <= n <= {first + rng.randint(1, 40)}"]
    return Statement(bound(rng, true, term, value), given, ["n"], witness={"n": n})


RECIPES = {
    between_integers: 700,
    only_for_integers: 250,
    gamma_bound: 800,
    gamma_times_a_bell: 150,
    gamma_sum: 400,
    binomial_law: 150,
    short_sum: 800,
    power_sum: 100,
    alternating: 400,
}
