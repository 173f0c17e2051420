"""Integrals to 10^300, sums to 10^12, far kinks, and slow growth against a constant."""

from fractions import Fraction
from random import Random

from .statement import Statement, at_most, beside, compared, mp, ratio, real, typed


def long_integral(rng: Random, true: bool) -> Statement:
    c, s, low, power = ratio(rng, 0, 9), ratio(rng, 1, 7), rng.randint(2, 9), rng.randint(6, 300)
    C, S = real(c), real(s)
    integrand, primitive = rng.choice((
        (f"t^(-{s})", lambda t: t ** (1 - S) / (1 - S)),
        (f"(t + {c})^(-{s})", lambda t: (t + C) ** (1 - S) / (1 - S)),
        (f"1/(t^2 + {c**2})", lambda t: mp.atan(t / C) / C),
        (f"t*exp(-{c}*t)", lambda t: -(t / C + 1 / C**2) * mp.exp(-C * t)),
        (f"1/(t + {c})", lambda t: mp.log(t + C)),
        (f"1/(t*log(t)^{typed(s)})", lambda t: mp.log(t) ** (1 - S) / (1 - S)),
        (f"log(t)/t^{typed(s)}", lambda t: t ** (1 - S) * (mp.log(t) - 1 / (1 - S)) / (1 - S)),
    ))  # fmt: skip
    value = primitive(mp.mpf(10) ** power) - primitive(mp.mpf(low))
    return Statement(compared(rng, true, f"integral({integrand}, t, {low}, 10^{power})", value))


def long_sum(rng: Random, true: bool) -> Statement:
    c, s, power = ratio(rng, 0, 9), ratio(rng, 1, 4), rng.randint(5, 12)
    C = real(c)
    summand, tail = rng.choice((  # The sum from n on, up to a constant.
        (f"1/(j + {c})", lambda n: -mp.digamma(n + C)),
        (f"(j + {c})^(-{s})", lambda n: mp.zeta(real(s), n + C)),
        (f"1/((j + {c})*(j + {c + 1}))", lambda n: 1 / (n + C)),
        (f"log(1 + 1/(j + {c}))", lambda n: -mp.log(n + C)),
    ))  # fmt: skip
    value = tail(1) - tail(10**power + 1)
    return Statement(compared(rng, true, f"sum({summand}, j, 1, 10^{power})", value))


def far_kink(rng: Random, true: bool) -> Statement:
    kink, s = rng.randint(2, 99) * 10 ** rng.randint(1, 6), rng.randint(2, 4)
    flat, tail = Fraction(1, kink ** (s - 1)), mp.zeta(s, kink + 1)
    term, value = rng.choice((
        (f"sum(min(1/{kink}^{s}, 1/j^{s}), j, 1, oo)", real(flat) + tail),
        (f"sum(1/max(j, {kink})^{s}, j, 1, oo)", real(flat) + tail),
        (f"sum(cases(j <= {kink}, 0, 1/j^{s}), j, 1, oo)", tail),
        (f"integral(min(1/{kink}^{s}, 1/t^{s}), t, 0, oo)", flat * s / (s - 1)),
        (f"integral(exp(-abs(t - {kink})/{s}), t, 0, oo)", s * (2 - mp.exp(-mp.mpf(kink) / s))),
    ))  # fmt: skip
    return Statement(compared(rng, true, term, value, 4))


def slow_growth(rng: Random, true: bool) -> Statement:
    """An unbounded rising term. The false statement lacks the upper end of the range."""
    c, power = ratio(rng, 0, 9), rng.randint(4, 20)
    C, end = real(c), mp.mpf(10) ** power
    term, value, integer = rng.choice((
        (f"sum(1/(j + {c}), j, 1, n)", mp.digamma(end + C + 1) - mp.digamma(C + 1), ["n"]),
        (f"integral(1/(t + {c}), t, 0, n)", mp.log(1 + end / C), []),
        (f"integral((1 - exp(-{c}*t))/t, t, 0, n)", mp.log(C * end) + mp.euler, []),  # + E1(c n)
        (
            f"integral(1/((t + {c + 1})*log(t + {c + 1})), t, 0, n)",
            mp.log(mp.log(end + C + 1) / mp.log(C + 1)),
            [],
        ),
    ))  # fmt: skip
    given = [f"1 <= n <= 10^{power}" if true else "n >= 1"]
    text = f"{term} <= {beside(rng, value, True, 3)}"
    return Statement(text, given, integer, witness={"n": 10 ** (2 * power)})


def missing_log(rng: Random, true: bool) -> Statement:
    """The integral is log(1/tau) + log(c + sqrt(c^2 + tau^2)), and at least log(2c/tau)."""
    c, bound = ratio(rng, 1, 9), rng.randint(3, 40)
    right = f"{bound} + log(1/tau)" if true else bound
    text = f"integral(1/sqrt(u^2 + tau^2), u, 0, {c}) <= {right}"
    return Statement(text, ["0 < tau < 1"], witness={"tau": Fraction(1, 3**bound)})


def far_maximum(rng: Random, true: bool) -> Statement:
    """log(x)^k / x^(1/m) is greatest where log(x) = k m."""
    k, m, c = rng.randint(1, 4), rng.randint(2, 120), ratio(rng, 0, 9)
    text = at_most(rng, true, f"{c}*log(x)^{k}/x^(1/{m})", real(c) * (k * m / mp.e) ** k, 3)
    return Statement(text, ["x >= 1"], witness={"x": mp.exp(k * m)})


RECIPES = {
    long_integral: 500,
    long_sum: 400,
    far_kink: 100,
    slow_growth: 120,
    missing_log: 40,
    far_maximum: 80,
}
