"""Integrals, sums and suprema with a free name, whose values and bounds are classical."""

from fractions import Fraction
from random import Random

from .statement import Statement, beside, mp, ratio, real, slip, typed

_THIRDS = [Fraction(n, 3) for n in range(1, 10)]


def disguised_kernel(rng: Random, true: bool) -> Statement:
    """A gamma, beta, Gaussian or Bessel integral, in another variable."""
    s, k, m = (typed(rng.choice(_THIRDS)) for _ in range(3))
    c = ratio(rng, 0, 5)
    f, ends, value = rng.choice((
        (f"t^({s} - 1)*exp(-x*t^{k})", "0, oo", f"Gamma({s}/{k})/({k}*x^({s}/{k}))"),
        (f"t^(-{s} - 1)*exp(-x/t^{k})", "0, oo", f"Gamma({s}/{k})/({k}*x^({s}/{k}))"),
        (f"(t - 1)^({s} - 1)/(t - 1 + x)^({s} + {m})", "1, oo", f"Beta({s}, {m})/x^{m}"),
        (f"(x + t)^({s} - 1)*(x - t)^({m} - 1)", "-x, x", f"Beta({s}, {m})*(2*x)^({s} + {m} - 1)"),
        (f"log(1/t)^{s}*t^(x - 1)", "0, 1", f"Gamma({s} + 1)/x^({s} + 1)"),
        (f"t*exp(-x*t^2 + {m}*t)", "-oo, oo", f"{m}/(2*x)*sqrt(pi/x)*exp({m}^2/(4*x))"),
        (f"t^({s} - 1)*exp(-x*(t + 1/t))", "0, oo", f"2*besselk({s}, 2*x)"),
    ))  # fmt: skip
    return Statement(
        f"integral({c}*{f}, t, {ends}) == {typed(slip(rng, true, c))}*{value}", ["x > 0"]
    )


def factor_under_the_integral(rng: Random, true: bool) -> Statement:
    """A falling factor is at most its value at 0, and no smaller constant serves as x grows."""
    s, a = rng.choice(_THIRDS), ratio(rng, 1, 6)
    g, top = rng.choice((
        (f"1/({a} + t)", 1 / real(a)),
        (f"1/sqrt({a} + t^2)", 1 / mp.sqrt(real(a))),
        (f"erfc(t + {a / 6})", mp.erfc(real(a / 6))),
    ))  # fmt: skip
    bound = beside(rng, top * mp.gamma(real(s)), true, 3)
    return Statement(f"integral(t^({s - 1})*exp(-x*t)*{g}, t, 0, oo) <= {bound}/x^({s})", ["x > 0"])


def slope_of_an_integral(rng: Random, true: bool) -> Statement:
    a, c = ratio(rng, 0, 4), ratio(rng, 0, 4)
    g = rng.choice((f"log(2 + t^2)/({a} + t)", f"atan({a}*t)", f"t^({a})/(1 + t^2)"))
    slope = f"{typed(slip(rng, true, -c))}*integral(t*exp(-{c}*x*t)*{g}, t, 0, oo)"
    return Statement(f"diff(integral(exp(-{c}*x*t)*{g}, t, 0, oo), x) == {slope}", ["x > 0"])


def summed(rng: Random, true: bool) -> Statement:
    a, c = rng.randint(1, 5), ratio(rng, 0, 5)
    f, ends, value, given = rng.choice((
        (f"1/((j + {a})*(j + {a + 1}))", "1, n", f"n/({a + 1}*(n + {a + 1}))", "n >= 1"),
        ("j*(j - 1)*x^j/factorial(j)", "0, oo", "x^2*exp(x)", "x > 0"),
        (f"(j + {a})*x^j", "0, oo", f"(x/(1 - x)^2 + {a}/(1 - x))", "0 < x < 1"),
        (f"j*binomial(n, j)*{a}^j", "0, n", f"{a}*n*{a + 1}^(n - 1)", "n >= 1"),
    ))  # fmt: skip
    statement = f"sum({c}*{f}, j, {ends}) == {typed(slip(rng, true, c))}*{value}"
    return Statement(statement, [given], ["n"] if "n >" in given else [])


def supremum(rng: Random, true: bool) -> Statement:
    a, c = typed(rng.choice(_THIRDS)), ratio(rng, 0, 5)
    f, ends, value = rng.choice((
        (f"t^{a}*exp(-x*t)", "0, oo", f"({a}/(x*exp(1)))^{a}"),
        (f"x*t - {a}*t^2", "-oo, oo", f"x^2/(4*{a})"),
        (f"x*t/({a} + t)", "0, oo", "x"),
    ))  # fmt: skip
    term = rng.choice((f"sup({c}*({f}), t, {ends})", f"-inf(-{c}*({f}), t, {ends})"))
    return Statement(f"{term} == {typed(slip(rng, true, c))}*{value}", ["x > 0"])


RECIPES = {
    disguised_kernel: 250,
    factor_under_the_integral: 80,
    slope_of_an_integral: 60,
    summed: 120,
    supremum: 90,
}
