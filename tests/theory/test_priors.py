import pickle

import mpmath
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.quantities.admit import require_positive_h
from shrinkproof.theory.asymptotics.orders import Order
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.symbols import KAPPA, KAPPA_BAR
from shrinkproof.theory.priors.ends import order_at
from shrinkproof.theory.priors.split import split

SHAPES = [
    "1/log(exp(1) + 1/kappa)", "1 - kappa^3", "(1 - exp(-kappa))/kappa", "1 - sqrt(kappa)",
    "log(1/kappa)^2", "(1 - kappa + kappa/10^8)^(-3/4)", "(1 + (1 - kappa)/kappa)^(1/3)",
    "log((1 - kappa)/kappa)/(1 - 2*kappa)", "log(4*(1 - kappa)/kappa)/(4 - 5*kappa)",
    "(3 - 2*kappa)^kappa", "sqrt(kappa - kappa^2)", "log(2 - kappa)", "((kappa - 1)^2)^(1/4)",
    "log(kappa^2*(kappa - 1)^2)", "(kappa - 3)/(kappa - 1)", "abs(kappa - 1)",
    "min(1/kappa - 1, 1)", "max(kappa, sqrt(kappa), 1/3)", "abs(log(kappa))", "erf(3*kappa)",
]  # fmt: skip


def at(expr, kappa):
    return expr.evalf(40, subs={KAPPA: kappa, KAPPA_BAR: 1 - kappa})


@pytest.mark.parametrize("text", SHAPES)
@given(numerator=st.integers(1, 996))
def test_the_split_form_is_the_same_function(text, numerator):
    h, kappa = parse_formula(text), sy.Rational(numerator, 997)
    assert abs(at(split(h), kappa) / at(h, kappa) - 1) < 1e-30


@pytest.mark.parametrize("text", SHAPES)
@pytest.mark.parametrize("end", [0, 1])
def test_the_order_at_an_end_matches_the_function_there(text, end):
    h, x = parse_formula(text), sy.Rational(1, 10**60)
    order = order_at(h, end)
    leading = order.coefficient * x**order.power * sy.log(1 / x) ** order.log_power
    assert abs(h.subs(KAPPA, abs(end - x)).evalf(200) / leading.evalf(30) - 1) < 0.02


@pytest.mark.parametrize(
    "text",
    [
        "tpbn(a=3/4, b=2, tau=1/10)", "horseshoe(tau=3)", "strawderman_berger(tau=1/2)",
        "neg(a=3/4, tau=1/5)", "gdp(alpha=3/2, eta=2, tau=1/2)", "half_t(nu=3, tau=1/4)",
        "inverse_gamma(alpha=3/4, beta=2, tau=1/3)", "horseshoe_plus(tau=1/2)",
    ],
)  # fmt: skip
def test_the_second_papers_families_integrate_to_one(text):
    prior = sp.parse_prior(text)
    in_logit = prior.constant * KAPPA**prior.a * KAPPA_BAR**prior.b * prior.split_h
    functions = {"log_ratio": lambda z: mpmath.log(z) / (z - 1), "hyperu": mpmath.hyperu}
    f = sy.lambdify([KAPPA, KAPPA_BAR], in_logit, [functions, "mpmath"])
    nodes = (mpmath.exp(n / 3 + 0.1) for n in range(-210, 210))
    assert float(sum(f(e / (1 + e), 1 / (1 + e)) for e in nodes) / 3) == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("density(2/(pi*(1 + lambda^2)))", "horseshoe"),
        ("density(1/(pi*sqrt(t)*(1 + t)), tau=1/7)", "horseshoe(tau=1/7)"),
        ("density(1/(pi*sqrt(kappa*(1 - kappa))), tau=5)", "horseshoe(tau=5)"),
        ("density(4/pi^2*log(lambda)/(lambda^2 - 1))", "horseshoe_plus"),
        ("density(kappa^(-1/2)*(1-kappa)^(-1/4))", "u_shaped(a=1/2, b=3/4)"),
        ("density(exp(-2/t)*2/t^2)", "inverse_gamma(alpha=1, beta=2)"),
    ],
)
def test_a_density_in_any_variable_gives_the_named_prior(typed, named):
    first, second = sp.parse_prior(typed), sp.parse_prior(named)
    assert (first.a, first.b) == (second.a, second.b)
    kappa = sy.Rational(3, 11)
    assert abs(at(first.density, kappa) / at(second.density, kappa) - 1) < 1e-30


@pytest.mark.parametrize(
    ("arguments", "finite"),
    [
        ("a=-5, b=1/2", False),
        ("a=-4.999, b=1/2", True),
        ("a=-5, b=1/2, h=1/(1 + log(1/kappa))", False),
        ("a=-5, b=1/2, h=(1 + log(1/kappa))^(-1.001)", True),
        ("a=-5, b=1/2, h=1/(1 + log(1/kappa))/log(2 + log(1/kappa))^2", True),
        ("a=-6, b=1/2, h=kappa^2", True),
        ("a=-99, b=1/2, h=exp(-1/kappa)", True),
        ("a=1, b=1/2, h=exp(1/kappa)", False),
        ("a=1, b=1/2, h=1/sqrt(1 - kappa)", False),
        ("a=-5, b=1/2, h=2 + sin(1/kappa)", False),
        ("a=-5, b=1/2, h=exp(sin(log(kappa)))", False),
        ("a=-99, b=1/2, h=exp(-log(kappa)^2) + 3*exp(-(log(kappa) + 12)^2)", True),
        ("a=-5, b=1/2, h=exp(-sqrt(log(1/kappa)))", True),
        ("a=-5.1, b=1/2, h=exp(-sqrt(log(1/kappa)))", False),
        ("b=1/2", None),
    ],
)
def test_finiteness_of_the_marginal(arguments, finite):
    assert sp.parse_prior(f"u_shaped({arguments})").has_finite_marginal(10) is finite


@pytest.mark.parametrize(
    "text",
    [
        "half_cauchy", "u_shaped(a=a_star, b=0.8655, h=2+sin(6*kappa))", "log_adjusted(c2=-2)",
        "tpbn(0.37123456789123, 0.612345678, 0.0625237105123)", "horseshoe(tau=1e-300)",
        "density(12^0.123456789/(1+lambda^2))", "polynomial_tail(a=1/2, L=t/(1+t))",
    ],
)  # fmt: skip
def test_a_prior_survives_printing_and_pickling(text):
    prior = sp.parse_prior(text)
    assert sp.parse_prior(str(prior)) == pickle.loads(pickle.dumps(prior)) == prior


def test_H_of_a_kink_that_sympy_does_not_know_to_be_real():
    prior, kappa = sp.u_shaped(1, 1, "1 + abs(asin(kappa) - 1/2)"), sy.Rational(3, 10)
    expected = -kappa / sy.sqrt(1 - kappa**2) / (sy.Rational(3, 2) - sy.asin(kappa))
    assert not prior.split_H.has(sy.re, sy.im)
    assert abs(at(prior.split_H, kappa) - expected) < 1e-30


def test_an_h_that_turns_negative_only_very_near_an_end_is_refused():
    with pytest.raises(sp.InputError, match="negative near kappa = 0"):
        sp.risk("u_shaped(a=0, b=1/2, h=1 - 1e-14*log(1/kappa))", 5, 1, digits=5)


def test_python_floats_and_foreign_symbols_mean_what_the_text_means():
    prior = sp.u_shaped(a=0.5, b=0.9, h=2 + sy.sin(6 * sy.Symbol("kappa")))
    assert prior == sp.parse_prior("u_shaped(a=1/2, b=9/10, h=2+sin(6*kappa))")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("horsehoe", "did you mean horseshoe"),
        ("u_shaped(a=1, b=0)", "b must be positive"),
        ("u_shaped(a=kappa, b=1)", "a must be a constant"),
        ("u_shaped(a=1, b=1, h=1+lambda)", "function of kappa"),
        ("u_shaped(a=1, a=2)", "given twice"),
        ("u_shaped(c=1)", "unexpected keyword argument 'c'"),
        ("u_shaped(a=oo)", "finite"),
        ("horseshoe(tau=-1)", "tau must be positive"),
        ("density(kappa*lambda)", "mixes"),
        ("density(1/lambda)", "marginal is infinite"),
        ("polynomial_tail(a=1/2, L=1)", "b must be positive"),
        ("polynomial_tail(a=1/2)", "needs a formula for L"),
    ],
)
def test_bad_priors_name_their_cause(text, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.parse_prior(text)


@pytest.mark.parametrize(
    ("h", "order"),
    [
        ("1 - erf(sqrt(log(1/kappa)))", ("1/sqrt(pi)", 1, "-1/2")),  # Mills's ratio.
        ("erfc(sqrt(2*log(1/kappa)))", ("1/sqrt(2*pi)", 2, "-1/2")),
        ("1 - tanh(3*log(1/kappa))", (2, 6, 0)),
        ("loggamma(1/kappa)", (1, -1, 1)),  # Stirling's formula.
        ("kappa - sin(kappa)", ("1/6", 3, 0)),
        ("1 - cos(c*kappa)", ("c^2/2", 2, 0)),
        ("kappa^(c + kappa)", (1, "c", 0)),
        ("exp(-c/kappa) + exp(-d/kappa)", (1, "oo", 0)),
        ("hyperu(2, 1, kappa)", (1, 0, 1)),
        ("digamma(kappa)", (-1, -1, 0)),
        ("kappa + (c/(c + 1) + 1/(c + 1) - 1)*cos(kappa)", (1, 1, 0)),
    ],
)
def test_an_order_that_cancels_or_needs_an_expansion(h, order):
    assert order_at(parse_formula(h), 0) == Order(*(parse_formula(str(x)) for x in order))


def test_an_order_that_depends_on_a_parameters_sign_is_not_guessed():
    assert order_at(parse_formula("1 - erf(c/kappa)"), 0) is None


def test_a_zero_in_disguise_is_no_leading_term():
    h = parse_formula("kappa + (log(6) - log(2) - log(3))*cos(kappa)")
    assert order_at(h, 0) in (None, Order(1, 1))


@pytest.mark.parametrize(
    ("log_power", "cause"),
    [("-1", "not integrable, so"), ("-2", "integrable only"), ("c", "not integrable, unless")],
)
@pytest.mark.parametrize("family", ["density({}/t)", "polynomial_tail(a=1/2, L={}*sqrt(t))"])
def test_b_of_zero_is_called_integrable_only_where_it_is(family, log_power, cause):
    with pytest.raises(sp.InputError, match=f"it is {cause}"):
        sp.parse_prior(family.format(f"log(2 + 1/t)^({log_power})/(1 + t)"))


def test_sympys_word_that_h_is_positive_is_not_taken(monkeypatch):
    prior = sp.u_shaped(1, 1, "kappa - 1234/4321")
    monkeypatch.setattr(sy.Add, "is_positive", True)
    with pytest.raises(sp.InputError, match="h must be positive"):
        require_positive_h(prior)


def r2d2_mean(x):
    """Laplace priors, whose marginal is in erfc, mixed over xi = s^2."""

    def part(s, side):
        rate = mpmath.sqrt(2) / s
        tail = mpmath.exp(rate**2 / 2 - side * rate * x) * mpmath.ncdf(side * x - rate)
        return rate * tail / (1 + s**2), rate

    def integral(f):
        return mpmath.quad(
            lambda s: sum(f(*part(s, side), side) for side in (1, -1)), [1e-9, 1, 9, mpmath.inf]
        )

    return x - integral(lambda m, rate, side: side * rate * m) / integral(lambda m, *_: m)


@pytest.mark.parametrize(
    ("prior", "x", "mean"),
    [
        ("cauchy", 3, "2.28513942905471788117"),
        ("normal_gamma(shape=1/10)", 5, "3.72398148560526749297"),
        ("lasso", 40, "39.0000000000000000000"),
    ],
)
def test_a_posterior_mean_that_two_other_routes_gave(prior, x, mean):
    value = sp.posterior_mean(prior, x, digits=21)
    assert (str(value), value.proven) == (mean, True)


def test_r2d2_is_a_mixture_of_laplace_priors():
    with mpmath.workdps(50):
        assert sp.posterior_mean("r2d2(1/2, 1/2)", 3) == pytest.approx(
            float(r2d2_mean(3)), rel=1e-7
        )
