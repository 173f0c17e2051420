"""Limits in which leading terms cancel, and the expansions behind them."""

import pytest
import sympy as sy
from flint import arb

from shrinkproof.theory.asymptotics import expansions
from shrinkproof.theory.asymptotics.germs import Asymptotics, NoGermError, Y
from shrinkproof.theory.formulas.build import FormulaBuilder
from shrinkproof.theory.formulas.constants import ball_of
from shrinkproof.theory.formulas.functions import substitute
from shrinkproof.theory.formulas.signs import constant_sign, is_zero
from shrinkproof.theory.formulas.syntax import parse
from shrinkproof.theory.precision import working_precision

Z = sy.Symbol("z", real=True)
NAMES = {"x": Y, "t": 1 / Y, "z": Z} | {name: sy.Symbol(name, real=True) for name in "abc"}
NAMES |= {name: sy.Symbol(name, positive=True) for name in "pq"}


def formula(text):
    """x tends to oo and t to 0+; p and q are positive, and a, b and c are free."""
    return FormulaBuilder(NAMES.get).term(parse(text))


def sign(e):
    if e.is_number:
        return constant_sign(e)
    return 1 if e.is_positive else -1 if e.is_negative else 0 if is_zero(e) else None


LIMITS = [
    # Stirling's series.
    ("x*(Gamma(x + 1/2)/(sqrt(x)*Gamma(x)) - 1)", "-1/8"),
    ("x^2*(digamma(x) - log(x) + 1/(2*x))", "-1/12"),
    ("loggamma(x) - (x - 1/2)*log(x) + x", "log(2*pi)/2"),
    ("x^3*(loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2 - 1/(12*x))", "-1/360"),
    ("Gamma(x + a)/(Gamma(x)*x^a)", "1"),
    ("x*(Gamma(x + a)/Gamma(x + b)*x^(b - a) - 1)", "(a - b)*(a + b - 1)/2"),
    ("binomial(2*x, x)*sqrt(x)/4^x", "1/sqrt(pi)"),
    ("x*(binomial(2*x, x)*sqrt(pi*x)/4^x - 1)", "-1/8"),
    ("Gamma(x + 2)^(1/(x + 1)) - Gamma(x + 1)^(1/x)", "exp(-1)"),
    ("x^5*(polygamma(1, x) - 1/x - 1/(2*x^2) - 1/(6*x^3))", "-1/30"),
    ("Gamma(t) - 1/t", "digamma(1)"),
    ("t*Gamma(t - 2)", "1/2"),
    ("exp(digamma(x)) - x", "-1/2"),
    ("(Gamma(x + 1/Gamma(x)) - Gamma(x))/log(x)", "1"),
    # The other special functions.
    ("x^2*(1 - x*(1 - Phi(x))*sqrt(2*pi)*exp(x^2/2))", "1"),
    ("x*(exp(-x^2/2)/sqrt(2*pi)/Phi(-x) - x)", "1"),
    ("(erf(x - exp(-exp(x))) - erf(x))*exp(exp(x))*exp(x^2)", "-2/sqrt(pi)"),
    ("x*(uppergamma(a, x)*exp(x)*x^(1 - a) - 1)", "a - 1"),
    ("x*(erfc(x + a)*exp((x + a)^2)*x*sqrt(pi) - 1)", "-a"),
    ("x^2*(hyp1f1(p + 1, p, -x)*exp(x)/x + 1/p)/x", "1"),
    ("E1(t) + log(t)", "digamma(1)"),
    ("(expint(2, t) - 1)/(t*log(t))", "1"),
    ("x*(besselk(a + 1, x)/besselk(a, x) - 1)", "a + 1/2"),
    ("x*(1 - besseli(p + 1, x)/besseli(p, x))", "p + 1/2"),
    ("x^2*(2*x*besseli(0, x)*besselk(0, x) - 1)", "1/8"),
    ("besselk(0, t) + log(t/2)", "digamma(1)"),
    ("(t*besselk(1, t) - 1)/(t^2*log(t))", "1/2"),
    ("hyp1f1(p, p + q, -x)*x^p", "Gamma(p + q)/Gamma(q)"),
    ("x*(1 - p/(p + q)*hyp1f1(p + 1, p + q + 1, x)/hyp1f1(p, p + q, x))", "q"),
    ("x*(x^a*hyperu(a, b, x) - 1)", "a*(b - a - 1)"),
    ("hyp2f1(1/2, 1/2, 1, 1 - t) + log(t)/pi", "4*log(2)/pi"),
    ("hyp2f1(1/3, 1, 2, -x)*x^(1/3)", "3/2"),
    ("betainc(p, 0, 1 - t) + log(t)", "digamma(1) - digamma(p)"),
    ("zeta(1 + t) - 1/t", "-digamma(1)"),
    ("x^2*(x*zeta(3, x) - 1/(2*x))", "1/2"),
    # Exponentials and logarithms on several scales.
    ("exp(x)*(exp(1/x - exp(-x)) - exp(1/x))", "-1"),
    ("exp(x)*(exp(1/x + exp(-x) + exp(-x^2)) - exp(1/x - exp(-exp(x))))", "1"),
    ("exp(exp(x - exp(-x))/(1 - 1/x)) - exp(exp(x))", "oo"),
    ("exp(exp(exp(x + exp(-x))))/exp(exp(exp(x)))", "oo"),
    ("exp(exp(exp(x)))/exp(exp(exp(x - exp(-exp(exp(x))))))", "1"),
    ("log(x)^2*exp(sqrt(log(x))*log(log(x))^2*exp(sqrt(log(log(x)))))/sqrt(x)", "0"),
    ("x*log(x)*log(x*exp(x) - x^2)^2/log(log(x^2 + 2*exp(exp(3*x^3*log(x)))))", "1/3"),
    ("(exp(x*exp(-x)/(exp(-x) + exp(-2*x^2/(x + 1)))) - exp(x))/x", "-exp(2)"),
    ("(3^x + 5^x)^(1/x)", "5"),
    ("exp(exp(2*log(x^5 + x)*log(log(x))))/exp(exp(10*log(x)*log(log(x))))", "oo"),
    ("(log(log(x) + log(log(x))) - log(log(x)))/log(log(x) + log(log(log(x))))*log(x)", "1"),
    ("exp(log(log(x + exp(log(x)*log(log(x)))))/log(log(log(exp(x) + x + log(x)))))", "exp(1)"),
    ("exp(x)*(sin(1/x + exp(-x)) - sin(1/x + exp(-x^2)))", "1"),
    ("(sin(tan(t)) - tan(sin(t)))/t^7", "-1/30"),
    # Free parameters, whose signs do not matter.
    ("((p^t + q^t)/2)^(1/t)", "exp((log(p) + log(q))/2)"),
    ("((p^t - t*log(p))/cosh(a*t))^(1/t^2)", "exp((log(p)^2 - a^2)/2)"),
    ("x*((1 + a/x)^x - exp(a))", "-a^2*exp(a)/2"),
    ("(1 + a/x)^(b*x + c)", "exp(a*b)"),
    ("sqrt(x^2 + a*x + b) - sqrt(x^2 + c*x)", "(a - c)/2"),
    ("(cos(a*t) - cos(b*t))/t^2", "(b^2 - a^2)/2"),
    ("((1 + t)^a - 1 - a*t)/t^2", "a*(a - 1)/2"),
    ("x^(1 - a)*((x + b)^a - x^a)", "a*b"),
    ("log(x)^2*((1 + 1/(x*log(x)^2))^(a*x) - 1)", "a"),
    ("x^2*(p^(1/x) - p^(1/(x + 1)))", "log(p)"),
    ("p/(1 - (1 + t)^p) - q/(1 - (1 + t)^q)", "(p - q)/2"),
    ("x*(atan(x + a) - atan(x + b))*x", "a - b"),
    ("(x^a + b)*exp(-p*x)", "0"),
    ("(a*x + b*log(x))/(p*x + c)", "a/p"),
    ("cos(a/sqrt(x))^x", "exp(-a^2/2)"),
    ("x*log(x)*(1 - (log(x + a)/log(x))^b)", "-a*b"),
]


@pytest.mark.parametrize(("f", "limit"), LIMITS)
def test_a_limit(f, limit):
    found, true = Asymptotics(sign).limit(formula(f)), formula(limit)
    assert found == true or is_zero(found - true, sign), found


@pytest.mark.parametrize(
    "f",
    [
        "x^2*(Gamma(x + a)/(Gamma(x)*x^a) - 1)",  # By the sign of a (a - 1).
        "x*(exp(a/x) - 1 - a/x)*x^2",  # It is 0 at a = 0.
        "x^a*(exp(t) - 1)",
        "exp(a*x)*(cos(t) - 1)",
        "sin(a*t)/sin(b*t)",
        "hyp1f1(a, p, -x)*x^a",  # Gamma(p - a) may have a pole.
        "hyp2f1(p, q, 1, 1 - t)",
        "x*(sin(x + t) - sin(x))",
        "Gamma(1/2 - x)",
        "(zeta(1 + t) - 1/t + digamma(1))/t",  # A constant that has no name here.
        "x*(floor(x + t) - x)",
    ],
)
def test_a_limit_that_is_not_settled(f):
    with pytest.raises(NoGermError):
        Asymptotics(sign).limit(formula(f))


def at(expr, z):
    return ball_of(substitute(expr, {Z: sy.Rational(z)}))


@pytest.mark.parametrize(
    ("calls", "place", "z"),
    [
        ("gamma(z) erf(z) erfc(z) tanh(z) atan(z) asinh(z) cosh(z) acosh(z)", sy.oo, "7/2"),
        ("uppergamma(1/3,z) lowergamma(1/3,z) expint(5/2,z) hyp1f1(1/3,2,z)", sy.oo, "7/2"),
        ("besselk(1/3,z) besseli(1/3,z) besseli(-3/2,z)", sy.oo, "7/2"),
        ("erf(z) erfc(z) tanh(z) atan(z) asinh(z) hyp2f1(1/3,2,5/4,z)", -sy.oo, "-7/2"),
        ("gamma(z) polygamma(2,z) loggamma(z) zeta(3/2,z) betainc(1/3,2/5,z)", sy.S.Zero, "1/7"),
        ("lowergamma(1/3,z) besseli(2,z)", sy.S.Zero, "1/7"),
    ],
)
def test_taming_keeps_the_value(calls, place, z):
    for call in map(formula, calls.split()):
        with working_precision(200):
            assert abs(at(expansions.tamed(call, place, sign), z) - at(call, z)) < arb(1e-30), call


@pytest.mark.parametrize(
    ("calls", "place", "z"),
    [
        ("loggamma(z) digamma(z) polygamma(3,z) zeta(1/3,z) hyperu(1/3,-2,z)", sy.oo, "1e8"),
        ("hyp1f1(1/3,2,z) hyp1f1(7/3,1/2,z)", -sy.oo, "-1e8"),
        (
            "hyperu(1/3,1/4,z) hyperu(1/3,1,z) hyperu(2,4,z) hyperu(5/2,3,z) hyperu(1,-1,z)",
            0,
            "1e-8",
        ),
        ("hyp2f1(1/3,1/4,2,z) hyp2f1(1/3,2/3,1,z) hyp2f1(1/3,5/3,4,z)", 1, "0.99999999"),
        ("hyp2f1(4/3,5/3,1,z) zeta(z)", 1, "0.99999999"),
    ],
)
def test_an_expansion_errs_by_its_remainder(calls, place, z):
    for call in map(formula, calls.split()):
        if place in (0, 1):
            terms, rest = expansions.at_edge(call, sy.S(place), 5, sign)
        else:
            terms, rest = expansions.far_out(call, int(sy.sign(place)), 5, sign)
        with working_precision(600):
            value = at(call, z)  # An exact form has no remainder, but the balls have a width.
            bound = 1e5 * abs(at(rest, z)) if rest else 1e-60 * abs(value)
            assert abs(at(terms, z) - value) < bound, call
