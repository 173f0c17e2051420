"""Limits of integrals and sums, and what an extrapolation may be taken for."""

from dataclasses import dataclass

import pytest
import sympy as sy

from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.evaluation.limits import limit_value
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.errors import PrecisionError
from shrinkproof.theory.formulas.evidence import Evidence, Number
from shrinkproof.theory.formulas.functions import substitute
from shrinkproof.theory.formulas.terms import Routine, Vocabulary, Word
from shrinkproof.theory.precision import working_precision


@dataclass(frozen=True)
class Hidden(Routine):
    """A closed form that shows neither its leading term nor its numbers."""

    name: str
    formula: str

    def read(self, arguments, bits):
        f = parsed(self.formula)
        with working_precision(bits + 10):
            ball = value_of(substitute(f, dict.fromkeys(f.free_symbols, arguments[0])), bits).ball
            return Number(ball, Evidence.ENCLOSED)


def parsed(text, formula=""):
    words = Vocabulary({"f": Word(Hidden("f", formula), range(1, 2))})
    claim = claim_of(f"{text} == 0", (), "n" if ", n, oo)" in text else "")
    return read_problem(claim, lambda lookup: words).goals[0].condition.left


def value(text, formula=""):
    return value_of(parsed(text, formula), 80)


def assert_is(number, truth, digits):
    if truth == "oo":
        assert number.value == sy.oo
        return
    with working_precision(200):
        assert number.ball.overlaps(value(truth).ball)
        assert number.ball.rad() < 10**-digits


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("limit(integral(t^(-6), t, 1, x), x, oo)", "1/5"),
        ("limit(integral(t^(-1.0001), t, 1, x), x, oo)", "10000"),
        ("limit(integral(exp(-t^2), t, -x, x), x, oo)", "sqrt(pi)"),
        ("limit(integral(1/(1 + t^2), t, 0, x/1e400), x, oo)", "pi/2"),
        ("limit(integral(1/(t*log(t)), t, 2, x), x, oo)", "oo"),
        ("limit(integral(1/(t*log(t)), t, 2, x)/log(log(x)), x, oo)", "1"),
        ("limit(integral(t^(-0.999)*log(t), t, 1, x)/(x^0.001*log(x)), x, oo)", "1000"),
        ("limit(integral(exp(-t^2/2), t, x, oo)*x*exp(x^2/2), x, oo)", "1"),
        ("limit(integral(1/t, t, x, 1)/log(x), x, 0, right)", "-1"),
        ("limit(integral(exp(-t^2), t, 0, x)/x, x, 0)", "1"),
        ("limit(x*integral(exp(-t^2), t, 0, 1)/(x + 1), x, oo)", "sqrt(pi)*erf(1)/2"),
        ("limit(sum(1/j, j, 1, n)/n^1e-6, n, oo)", "0"),
        ("limit(n*sum(1/j^2, j, n, oo), n, oo)", "1"),
        ("limit(2^n*(2 - 2^(-n) - 2) + sum((-1)^j/j, j, 1, n), n, oo)", "-1 - log(2)"),
        ("limit(sum(j, j, 1, floor(x))/x^2, x, oo)", "1/2"),
        ("limit(integral(1/t, t, x, 2*x), x, oo)", "log(2)"),  # Not the integral from oo to oo.
        ("limit(sum(1/j, j, 1, n) - log(n), n, oo)", "-digamma(1)"),  # Leading terms cancel.
        ("limit(n*exp(n)*sum(exp(-j)/j, j, n, oo), n, oo)", "1/(1 - exp(-1))"),  # Not its integral.
    ],
)
def test_a_moving_end_gives_a_proven_limit(text, truth):
    number = value(text)
    assert number.proven
    assert_is(number, truth, 15)


@pytest.mark.parametrize(
    ("formula", "truth", "digits"),
    [
        ("2 - 1/x", "2", 20),
        ("10 + 4/(1 + log(x))", "10", 4),
        ("1 + 1/sqrt(log(x))", "1", 4),
        ("3 + x^(-1/50)", "3", 4),
        ("log(log(x))", "oo", 0),
        ("sqrt(log(x)) + 5", "oo", 0),
        ("x^(1/100)", "oo", 0),
    ],
)
def test_a_steady_rate_is_extrapolated(formula, truth, digits):
    assert_is(value("limit(f(x), x, oo)", formula), truth, digits)


@pytest.mark.parametrize(
    "formula",
    [
        "log(x)/x^1e-6",
        "log(x)/x^1e-3",
        "(1 - x^(-1e-4))*1e4",
        "log(x)/(10^6 + log(x))",
        "log(log(x))/(100 + log(log(x)))",
        "x^(-1e-9)",
        "1/log(log(x))",
        "1 + 1/log(x) + log(log(x))/1000",
    ],
)
def test_slow_is_taken_neither_for_divergent_nor_for_settled(formula):
    with pytest.raises(PrecisionError, match="no rate"):
        value("limit(f(x), x, oo)", formula)


def test_an_exponent_beside_a_critical_one_is_not_extrapolated():
    with pytest.raises(PrecisionError, match="too extreme"):
        value("limit(f(x)/x^1e-40, x, oo)", "1 + 1/x")


@pytest.mark.parametrize(
    ("text", "oscillates"),
    [("limit(f(x)*sin(x), x, oo)", True), ("limit(f(x)*integral(t^x, t, 0, 1), x, oo)", False)],
)
def test_only_a_wave_is_said_to_oscillate(text, oscillates):
    with pytest.raises(PrecisionError) as refusal:
        value(text, "x*(2 + sin(log(log(x))))")
    assert ("oscillates" in str(refusal.value)) == oscillates


LOG = "integral(1/(t + 1/x), t, 0, 1)"  # It is log(1 + x), but has no leading term of its own.


@pytest.mark.parametrize(
    "f",
    [
        "integral(x^(-exp(-50 - t)), t, 0, 1)",  # 1 as far as it is read; its limit is 0.
        f"tanh({LOG} - 1000)",
        "integral(exp(-x*t), t, 0, 1)^(1/10)*x^(1/log(log(x)))",
        "integral(exp(-x*t), t, 0, 1)^10*log(x)^log(x)",
        "integral(exp(-x*t), t, 0, 1)^(1/100)*exp(sqrt(log(x)))",
        f"sign(1/{LOG} - 0.00001)",
        f"{LOG}^3 - {LOG}^3.1/3",
        f"{LOG}*(1/{LOG} + exp(-60)/sqrt(log(x)))",
        "x*integral(exp(-x*t)*tanh(log(1/t) - 2000), t, 0, 1)",
        "integral(atan(log(x) - exp(1000*(t - 0.99))), t, 0, 1)",
        "integral(t*x/(1 + t*x), t, 0, 1)*(log(x)^3 - log(x)^3.001/3)",
    ],
)
def test_a_turn_beyond_the_last_value_is_foreseen(f):
    with pytest.raises(PrecisionError, match=r"change places|too extreme"), working_precision(110):
        limit_value(parsed(f"limit({f}, x, oo)"), 80, value_of)


@pytest.mark.parametrize(
    ("f", "truth"),
    [
        (f"{LOG} - log(x)", "0"),
        (f"{LOG}/log(x)", "1"),
        ("x^2*integral(t*exp(-x*t)*(1 + log(1/t)), t, 0, 1)/log(x)", "1"),
        ("x^2*integral(exp(-(t - x)^2/2)/(1 + t^2), t, -oo, oo)", "sqrt(2*pi)"),
        ("floor(10/log(log(x)))", "0"),
        ("floor(2 - 1/log(x))", "1"),
    ],
)
def test_a_slow_part_that_has_shown_its_end_is_no_obstacle(f, truth):
    assert_is(value(f"limit({f}, x, oo)"), truth, 4)


@pytest.mark.parametrize(
    "text",
    [
        "limit(sum(min(2^j, n)/2^j, j, 1, oo) - log2(n), n, oo)",  # St Petersburg's game.
        "limit(sum(cases(2^j <= n, 2^j, 0), j, 0, oo)/n, n, oo)",
        "limit(sum(min(1, x/2^j), j, 1, oo) - log2(x) + 30/log(x), x, oo)",
        "limit(sum(cases(2^j <= n, 2^j, 0), j, 0, oo) - 1.5*n, n, oo)",
        "limit(x*(sum(min(x/2^j, 2^j/x), j, 0, oo) - 2.9), x, oo)",
        "limit(sum(x*2^(-j)*exp(-x*2^(-j)), j, 0, oo) + 1/log(x), x, oo)",
    ],
)
def test_what_is_periodic_in_the_logarithm_has_no_limit(text):
    with pytest.raises(PrecisionError, match="wavering"):
        value(text)


def test_a_high_power_is_not_multiplied_out():
    assert_is(value("limit(x*(1 - (1 - 1/x)^1000000), x, oo)"), "1000000", 20)
