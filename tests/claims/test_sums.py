"""Long and infinite sums against closed forms: each ball holds the value, and is narrow."""

import random

import pytest
from flint import arb

from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.errors import PrecisionError, UndefinedError
from shrinkproof.theory.formulas.evidence import Evidence
from shrinkproof.theory.precision import working_precision


def value(text, bits=80):
    return value_of(read_problem(Claim(states=f"{text} == 0")).goals[0].condition.left, bits)


def assert_encloses(text, truth, bits=80, lost=16):
    number = value(text, bits)
    with working_precision(600):
        truth = truth() if callable(truth) else value(truth, 600).ball
        assert number.evidence >= Evidence.ENCLOSED
        assert number.ball.overlaps(truth)
        assert truth.rad() <= number.ball.rad() < abs(truth) * arb(2) ** (lost - bits)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("sum(1/j, j, 1, 20000)", lambda: arb(20001).digamma() + arb.const_euler()),
        ("sum(1/j, j, 1, 10^300)", lambda: arb(10**300 + 1).digamma() + arb.const_euler()),
        ("sum(log(j), j, 1, 10^20)", "loggamma(10^20 + 1)"),
        ("sum(log(1 + 1/j), j, 1, 10^100)", "log(10^100 + 1)"),
        ("sum(j^2, j, -10^9, 10^6)", "(2*10^27 + 3*10^18 + 10^9 + 2*10^18 + 3*10^12 + 10^6)/6"),
        ("sum(1/j^2, j, 1, oo)", "pi^2/6"),
        ("sum(1/j^1.0001, j, 1, oo)", lambda: (arb(10001) / 10000).zeta()),
        ("sum(1/j - 1/(j + 1/2), j, 1, oo)", "2 - 2*log(2)"),
        ("sum(2^j, j, 0, 10^40)", lambda: arb(2) ** (10**40 + 1) - 1),
        ("sum(j*0.999999^j, j, 0, oo)", "999999*10^6"),
        ("sum(3000^j/factorial(j), j, 0, oo)", "exp(3000)"),
        ("sum(binomial(1000, j), j, 0, 1000)", "2^1000"),
        ("sum(sin(j)/2^j, j, 1, oo)", "2*sin(1)/(5 - 4*cos(1))"),
        # Signs that alternate.
        ("sum((-1)^j/(j + 1), j, 0, oo)", "log(2)"),
        ("sum((-1)^j/sqrt(j), j, 1, oo)", lambda: (arb(2).sqrt() - 1) * arb(0.5).zeta()),
        ("sum((-1)^j*j, j, 1, 10^30 + 1)", "-10^30/2 - 1"),
        ("sum((1 + (-1)^j)/j^2, j, 1, oo)", "pi^2/12"),
        ("sum(2^(-j) + (-1/3)^j, j, 0, oo)", "11/4"),
        # Kinks, steps and peaks, far out.
        ("sum(min(1/1000^2, 1/j^2), j, 1, oo)", lambda: 1 / arb(1000) + arb(2).zeta(1001)),
        ("sum(cases(j <= 10^7, 0, 1/j^3), j, 1, oo)", lambda: arb(3).zeta(10**7 + 1)),
        ("sum(cases(j == 10^15, 1, 0) + 2^(-j), j, 1, oo)", "2"),
        ("sum(abs(j - 10^8), j, 0, 2*10^8)", "10^8*(10^8 + 1)"),
        ("sum(floor(j/2)/2^j, j, 1, oo)", "2/3"),
        ("sum(exp(-abs(j - 10^12)), j, 0, oo)", "1/tanh(1/2)"),
    ],
)
def test_a_sum_is_enclosed(text, truth):
    assert_encloses(text, truth)


@pytest.mark.parametrize("seed", range(12))
def test_hurwitz_zeta_at_any_precision(seed):
    rng = random.Random(seed)
    s, c, bits = (
        rng.randint(11, 40),
        rng.randint(1, 10 ** rng.randint(1, 6)),
        (40, 80, 240)[seed % 3],
    )
    last = rng.choice([rng.randint(400, 3000), 10 ** rng.randint(4, 60), None])

    def truth():
        rest = (arb(s) / 10).zeta(arb(c) / 7 + last + 1) if last else 0
        return (arb(s) / 10).zeta(arb(c) / 7) - rest

    assert_encloses(f"sum((j + {c}/7)^(-{s}/10), j, 0, {last or 'oo'})", truth, bits)


def test_a_majorant_gives_a_wave_the_digits_that_it_can():
    assert_encloses("sum(cos(j)/j^2, j, 1, oo)", "pi^2/6 - pi/2 + 1/4", lost=71)


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/(j - 10^6)^2, j, 0, oo)",
        "sum((j - 10^9)/(j - 10^9)/2^j, j, 0, oo)",
        "sum(exp(-j)*log(10^7 - j), j, 0, oo)",
        "sum(exp(-j)*Gamma(10^5 - j)^0, j, 0, 10^30)",
        "sum((-1)^j*j/(j + 1), j, 0, oo)",
    ],
)
def test_a_sum_needs_every_term_and_a_limit(text):
    with pytest.raises(UndefinedError):
        value(text)


def test_divergence_is_exact_however_slow():
    assert str(value("sum(-1/(j*log(j)*log(log(j))), j, 3, oo)").value) == "-oo"


def test_what_cannot_be_bounded_is_refused():
    with pytest.raises(PrecisionError, match="one by one"):
        value("sum(sin(j)/j, j, 1, oo)")


def test_a_series_of_numerical_terms_is_only_estimated():
    number = value("sum(integral(t^j, t, 0, 1)/factorial(j), j, 0, oo)", 40)
    assert number.evidence == Evidence.ESTIMATED
    assert number.ball.overlaps(arb(1).expm1())
    assert number.ball.rad() < 1e-9
