"""Integrals and derivatives against closed forms: each ball holds the truth, and is narrow."""

import random
from dataclasses import dataclass

import pytest
import sympy as sy

from shrinkproof.numerics.arithmetic.closed_forms import ball_at
from shrinkproof.numerics.claims.cases import cases
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.numerics.claims.prove.analysis.primitives import _is_continuous
from shrinkproof.theory.errors import PrecisionError, UndefinedError
from shrinkproof.theory.formulas.conditions import AllOf
from shrinkproof.theory.formulas.evidence import Evidence, Number
from shrinkproof.theory.formulas.functions import substitute
from shrinkproof.theory.formulas.terms import Integral, Routine
from shrinkproof.theory.precision import working_precision

X = sy.Symbol("x", real=True)
HUMP = "u_shaped(a=1, b=1, h=exp(kappa - kappa^2))"  # H = kappa - 2 kappa^2.


def value(text, bits=60, prior=None, **point):
    (case,) = cases(claim_of(f"{text} == 0", (), (), prior))
    term = case.problem.goals[0].condition.left
    return value_of(
        substitute(term, {x: sy.Rational(point[x.name]) for x in term.free_symbols}), bits
    )


def assert_holds(number, true, evidence, least_bits, **point):
    with working_precision(400):
        assert number.ball.overlaps(value(true, 400, **point).ball)
        assert number.ball.rel_accuracy_bits() >= least_bits
    assert number.evidence == evidence


def rows(text):
    return pytest.mark.parametrize("row", [line.strip() for line in text.strip().splitlines()])


@rows("""
    t^(-6), t, 1, 10^300; (1 - 10^(-1500))/5
    t^(-0.3)*log(t), t, 1, 1e300; 1e210*(log(1e300)/0.7 - 1/0.49) + 1/0.49
    1/(t*log(t)), t, 2, 1e300; log(log(1e300)/log(2))
    t^(-1.0001)*exp(-t/1e300), t, 1, oo; 1e4 + 1e300^(-0.0001)*Gamma(-0.0001)
    1/sqrt(t^2 + 1e-600), t, 0, 1; asinh(1e300)
    (1 - exp(-t))/t, t, 0, 1e300; log(1e300) - digamma(1)
    t^(1e-300 - 1), t, 0, 1; 1e300
    t^pi*log(t)^2, t, 1, 0; -2/(pi + 1)^3
    1/((1 - t)*(1 - log(1 - t))^1.01), t, 0, 1; 100
    (1 - t^2)^(-0.999), t, 0, 1; Beta(1/2, 0.001)/2
    log(sin(t)), t, 0, pi; -pi*log(2)
    t/(exp(t) - 1), t, 0, oo; pi^2/6
    t^5000*exp(-1e6*t), t, 0, oo; Gamma(5001)/1e6^5001
    t^300000*(1 - t)^700000, t, 0, 1; Beta(300001, 700001)
    t^100000*exp(-t), t, 0, oo; Gamma(100001)
    exp(3000*t)/(1 + exp(t))^10000, t, -oo, oo; Beta(3000, 7000)
    (t - 3/10)*t^30000*(1 - t)^70000, t, 0, 1; Beta(30002, 70001) - 3/10*Beta(30001, 70001)
    exp(-(t - 1e4)^2/2)*exp(-t^2/2), t, -oo, oo; sqrt(pi)*exp(-1e8/4)
    (-t)^20001*(1 + t)^(-50000), t, 0, oo; -Beta(20002, 29998)
    exp(-(t - 1e300)^2), t, -oo, oo; sqrt(pi)
    t*exp(-1e8*(t^2 - 2)^2), t, 0, 5; sqrt(pi)/2e4
    exp(t)/(1 + exp(t))^2 + 1/cosh(t), t, -oo, oo; 1 + pi
    hyp1f1(2, 3, -t)/hyp1f1(1, 2, -t)/2, t, 0, 400; log(400/(1 - exp(-400)))
    (1 + t^2)^(-1e6), t, 0, oo; sqrt(pi)*exp(loggamma(1e6 - 1/2) - loggamma(1e6))/2
    1 - Phi(t), t, 0, oo; 1/sqrt(2*pi)
    abs(sin(t + sign(t))), t, 0, 3; 2 + cos(1) + cos(4)
    floor(t) + max(t, 2), t, 0, 5; 49/2
    cases(abs(exp(t) - 2) < 1e-6, 1, 0), t, 0, 1; log((2 + 1e-6)/(2 - 1e-6))
    (1 - cos(t))/t^2, t, 0, oo; pi/2
    sin(3*t + 1)/(1 + t^2), t, -oo, oo; pi*exp(-3)*sin(1)
    sin(1e-30*t)/sqrt(t), t, 0, oo; sqrt(pi/2)*1e15
    integral(exp(s*t)*t, s, 0, 1), t, 0, 1; exp(1) - 2
    t/integral(s, s, 0, 1), t, 0, integral(exp(s), s, 0, 1); (exp(1) - 1)^2
""")
def test_an_integral_is_enclosed(row):
    arguments, true = row.split(";")
    assert_holds(value(f"integral({arguments})"), true, Evidence.ENCLOSED, 38)


def random_integral(rng):
    """The arguments of an integral with a narrow peak or a long range, and its value."""
    c, w = (f"({rng.randint(1, 99)}e{rng.randint(-40, 40)})" for _ in range(2))
    a, b = (f"({rng.randint(1, 400)}/100)" for _ in range(2))
    return rng.choice([
        (f"exp(-((t - {c})/{w})^2), t, 0, oo", f"{w}*sqrt(pi)*erfc(-min({c}/{w}, 99))/2"),
        (f"{w}/({w}^2 + (t - {c})^2), t, 0, oo", f"pi/2 + atan({c}/{w})"),
        (f"exp(-t/{c})/{c} + exp(-t/{w})/{w}, t, 0, oo", "2"),
        (f"t^({a} - 1)*exp(-(t/{w})^{b}), t, 0, oo", f"{w}^{a}*Gamma({a}/{b})/{b}"),
        (f"t^({a} - 1)/({w} + t)^({a} + {b}), t, 0, oo", f"Beta({a}, {b})/{w}^{b}"),
        (f"t^({a} - 1)*({w} - t)^({b} - 1), t, 0, {w}", f"Beta({a}, {b})*{w}^({a} + {b} - 1)"),
        (f"min(1/{w}^2, 1/t^2), t, 0, oo", f"2/{w}"),
        (f"exp(-log(t/{c})^2*1e6)/t, t, 0, oo", "sqrt(pi)/1000"),
        (f"1/(t*(1 + log(t/{c})^2)), t, 0, oo", "pi"),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(30))
def test_no_peak_or_far_mass_is_lost(seed):
    arguments, true = random_integral(random.Random(seed))
    assert_holds(value(f"integral({arguments})", 40), true, Evidence.ENCLOSED, 32)


@rows("""
    1/(exp(t) - 1), t, 0, 1
    1/cos(t)^2, t, 0, pi
    sin(t)^2/t, t, 1, oo
""")
def test_a_divergence_is_proven(row):
    number = value(f"integral({row})")
    assert (number.value, number.proven) == (sy.oo, True)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("1/(exp(t) - 2), t, 0, 1", PrecisionError),
        ("1/t - 1/(exp(t) - 2)^2, t, 0, 1", PrecisionError),
        ("Gamma(t), t, -3/2, -1/2", PrecisionError),
        ("sin(t^2), t, 0, oo", PrecisionError),
        ("0*sqrt(abs(exp(t) - 2) - 1e-9) + 1, t, 0, 1", UndefinedError),
        ("cos(t), t, 0, oo", UndefinedError),
    ],
)
def test_an_integral_with_no_value_gets_none(arguments, error):
    with pytest.raises(error):
        value(f"integral({arguments})", 40)


@rows("""
    hyp1f1(2, 3, -t), t, 0, oo; 2
""")
def test_what_could_hide_mass_stays_an_estimate(row):
    arguments, true = row.split(";")
    assert_holds(value(f"integral({arguments})", 240), true, Evidence.ESTIMATED, 40)


@rows("""
    diff(integral(exp(-t^2), t, 0, x^2), x); 2*x*exp(-x^4); 1/2; ENCLOSED
    diff(integral(sin(t)/t^2, t, 1, x) + sin(1e40*x), x); sin(x)/x^2 + 1e40*cos(1e40*x); 3; ENCLOSED
    diff(log(integral(exp(-x*t), t, 0, oo)), x); -1/x; 3; CONFIRMED
    diff(sum(x^j, j, 0, 12), x); (12*x^13 - 13*x^12 + 1)/(x - 1)^2; 3; CONFIRMED
""")
def test_a_derivative_of_an_integral_or_sum(row):
    text, true, x, evidence = row.split("; ")
    assert_holds(value(text, 80, x=x), true, Evidence[evidence], 30, x=x)


def test_a_derivative_is_not_taken_formally_or_across_a_kink():
    with pytest.raises(PrecisionError, match="disagree"):
        value("diff(integral(x^3*exp(-x^2*t), t, 0, oo), x)", x=0)
    with pytest.raises(PrecisionError, match="kink"):
        value("diff(abs(integral(exp(t), t, 0, x)), x)", x=0)


@rows("""
    H1(3/4); -3/8
    H2(1/4); 1/8
    integral(H1(kappa), kappa, 0, 1); -5/24
    integral(H2(kappa)/kappa, kappa, 0, 1); 1/4
""")
def test_the_split_of_H_is_confirmed_at_depth(row):
    text, true = row.split(";")
    assert_holds(value(text, 80, HUMP), true, Evidence.ESTIMATED, 60)
    assert_holds(value(text, 240, HUMP), true, Evidence.CONFIRMED, 60)


def test_a_leading_term_proves_the_slope_at_0():
    assert_holds(value("slope_at_0", 80, HUMP), "1", Evidence.ENCLOSED, 80)


@rows("""
    diff(M(0, x), x); ((1 + x)*exp(-x) - 1)/x^2
    integral(M(0, t)*t, t, 0, x); x - 1 + exp(-x)
    M(0, integral(t, t, 0, x)); (1 - exp(-2))/2
""")
def test_a_second_rule_confirms_a_value_that_rests_on_a_prior(row):
    text, true = row.split(";")
    # In two dimensions this prior has M(0, w) = (1 - exp(-w))/w.
    first, deep = (value(text, bits, "u_shaped(a=0, b=1)", x=2, p=2) for bits in (80, 240))
    assert_holds(first, true, Evidence.ESTIMATED, 30, x=2)
    assert_holds(deep, true, Evidence.CONFIRMED, 50, x=2)


@dataclass(frozen=True)
class Decay(Routine):
    """exp(-x), known only by its values."""

    name = "decay"

    def read(self, arguments, bits):
        return Number(ball_at(sy.exp(-arguments[0]), {}), Evidence.ENCLOSED)


@pytest.mark.parametrize(
    ("f", "true"),
    [
        (Decay()(X) * sy.exp(-X) / sy.sqrt(X), "sqrt(pi/2)"),
        (Decay()(X**2) * X * sy.exp(X**2 - 10**8 * (X**2 - 2) ** 2), "sqrt(pi)/2e4"),
        (Decay()(10**8 * (X - 3) ** 2) * sy.exp(-((X - 3) ** 2)), "sqrt(pi/(1e8 + 1))"),
    ],
)
def test_no_typed_peak_hides_in_an_integral_of_a_routine(f, true):
    integral = Integral.over(f, X, AllOf(), sy.S.Zero, sy.oo)
    assert_holds(value_of(integral, 80), true, Evidence.ESTIMATED, 30)
    assert_holds(value_of(integral, 240), true, Evidence.CONFIRMED, 45)


def test_an_antiderivative_may_use_only_functions_that_are_known_to_be_continuous():
    assert _is_continuous(sy.atan(X) + X ** sy.Rational(1, 3) * sy.log(X))
    assert not any(map(_is_continuous, (sy.acot(X), sy.Ei(X), X * sy.sign(X), sy.I * X)))
