"""Orders that are right, or wrong by a small power, a logarithm or a constant."""

from fractions import Fraction
from random import Random

from .slow_limits import scale_of
from .statement import Statement, ratio, slip, typed

_HALVES = [Fraction(n, 2) for n in range(1, 7)]


def _order(rng: Random, true: bool, size: str, x: str) -> str:
    """A right side for a function that is exactly of this order as x grows."""
    tiny = Fraction(1, rng.choice((2, 10, 1000)))
    if true:
        return rng.choice((f"O({size})", f"o({size}*log({x}))", f"O({size}*{x}^({tiny}))"))
    return rng.choice((f"o({size})", f"O({size}/log(log({x})))", f"O({size}/{x}^({tiny}))"))


def _claimed(rng: Random, true: bool, term: str, c: Fraction, lead: str, x: str = "x") -> str:
    """For a term that is asymptotic to c times the lead."""
    shown = f"{typed(slip(rng, true, c))}*{lead}"
    forms = (f"~ {shown}", f"== {shown}*(1 + o(1))", f"== {_order(rng, true, lead, x)}")
    return f"{term} {rng.choice(forms)}"


def remainder(rng: Random, true: bool) -> Statement:
    a = ratio(rng, 0, 5)
    f, start, power = rng.choice((
        (f"log(1 + {a}/x)", f"{a}/x", 2),
        (f"cos({a}/x)", f"1 - {a * a / 2}/x^2", 4),
        (f"sqrt(x^2 + {a})", f"x + {a / 2}/x", 3),
        (f"integral(exp(-x*t)/(1 + {a}*t), t, 0, oo)", f"1/x - {a}/x^2", 3),
        (f"x*exp(x)*E1(x + {a})*exp({a})", "1", 1),
    ))  # fmt: skip
    return Statement(f"{f} == {start} + {_order(rng, true, f'x^(-{power})', 'x')}", tends="x -> oo")


def laplace(rng: Random, true: bool) -> Statement:
    s, m, c = rng.choice(_HALVES), rng.randint(1, 3), ratio(rng, 0, 5)
    h = rng.choice((f"t^{m} + t^{m + 1}", f"log(1 + t^{m})", f"sinh(t)^{m}"))
    g = rng.choice(("exp(t)", "1/(1 + t^2)", "cos(t)"))
    term = f"integral({c}*t^({s - 1})*{g}*exp(-x*({h})), t, 0, 1)"
    return Statement(
        _claimed(rng, true, term, c / m, f"Gamma({s / m})/x^({s / m})"), tends="x -> oo"
    )


def karamata(rng: Random, true: bool) -> Statement:
    """The slower of two powers decides, and a tie costs a logarithm."""
    a, b, c = rng.choice(_HALVES), rng.choice(_HALVES), ratio(rng, 0, 5)
    leads = {
        1: f"Beta({a}, {b - a})/x^({a})", 0: f"log(x)/x^({a})", -1: f"Gamma({a - b})/x^({b})",
    }  # fmt: skip
    term = f"integral({c}*t^({a - 1})*exp(-t)/(1 + x*t)^({b}), t, 0, oo)"
    lead = leads[1 if a < b else -1 if a > b else 0]
    return Statement(_claimed(rng, true, term, c, lead), tends="x -> oo")


def partial_sum(rng: Random, true: bool) -> Statement:
    a, c = rng.choice(_HALVES), ratio(rng, 0, 5)
    term, factor, lead = rng.choice((
        (f"sum({c}*j^({a - 1})*log(j), j, 1, n)", c / a, f"n^({a})*log(n)"),
        (f"sum({c}/(j^({a + 1}) + 1), j, n, oo)", c / a, f"n^(-{a})"),
        (f"sum({c}*3^j/j^({a}), j, 1, n)", 3 * c / 2, f"3^n/n^({a})"),
    ))  # fmt: skip
    return Statement(_claimed(rng, true, term, factor, lead, "n"), integer=["n"], tends="n -> oo")


def uniform(rng: Random, true: bool) -> Statement:
    """Each has its supremum where x is about 1/n, though it is far smaller at any fixed x."""
    a = rng.choice(_HALVES)
    f = rng.choice((f"x^({a})*exp(-n*x)", f"x^({a})/(1 + n*x)^({a + 1})", f"x^({a})*(1 - x)^n"))
    statement = f"{f} == {_order(rng, true, f'n^(-{a})', 'n')}"
    return Statement(statement, ["0 < x < 1"], tends="n -> oo", uniform=["x"])


def in_the_end(rng: Random, true: bool) -> Statement:
    scale = scale_of(rng, "x")
    slow, fast = (scale[k] for k in sorted(rng.sample(range(len(scale)), 2)))
    small, large = (slow, fast) if true else (fast, slow)
    return Statement(f"{rng.randint(1, 999)}*{small} < {large}", tends="x -> oo")


RECIPES = {
    remainder: 120,
    laplace: 120,
    karamata: 100,
    partial_sum: 80,
    uniform: 80,
    in_the_end: 100,
}
