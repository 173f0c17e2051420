"""What SymPy builds from a prior is held against the formula as it was typed."""

from dataclasses import replace

import pytest
import sympy as sy

import shrinkproof as sp
from shrinkproof.theory.formulas import branches, functions
from shrinkproof.theory.formulas.numbers import tree_of
from shrinkproof.theory.formulas.symbols import KAPPA
from shrinkproof.theory.formulas.syntax import parse
from shrinkproof.theory.priors import examination, families, reading
from shrinkproof.theory.priors import prior as prior_module
from shrinkproof.theory.priors.parse import parse_prior

NESTED = "u_shaped(a=1/2, b=1/2, h=min(100, max(2 + 90*kappa, min(1, 5*kappa))))"
PLAIN = "u_shaped(a=1/2, b=1/2, h=2 + 90*kappa)"
OURS = "an error of ours"


@pytest.fixture
def sabotage(monkeypatch):
    def forget():
        for remembering in (parse_prior, functions._built, functions.power):
            remembering.cache_clear()

    forget()
    yield monkeypatch
    forget()


def forget_last_argument(sabotage):
    sabotage.setitem(functions.FUNCTIONS, "max", (lambda *z: branches.Max(*z[:-1]), range(2, 11)))


@pytest.mark.parametrize(
    "prior",
    [
        "u_shaped(h=max(1, 3*kappa))",
        "u_shaped(h=max(1, 2 - 1e9*abs(kappa - 0.3)))",  # They differ on a sliver,
        "u_shaped(h=max(1, 2 - 1e18*(kappa - 0.77)^2))",
        "u_shaped(h=max(1, 1e-200/kappa))",  # or very near an end,
        "u_shaped(h=max(1, 1e-20/(1 - kappa)))",
        "u_shaped(h=max(1, -c/kappa))",  # or for some values of a parameter.
        "u_shaped(a=max(0, 1/2))",
        "horseshoe(tau=max(1, p))",
        "density(max(1, t/9)/(1 + t)^3)",
        "polynomial_tail(a=1/2, L=max(1, 9/(1 + t))*t/(1 + t), tau=3)",
    ],
)
def test_a_builder_that_drops_an_argument_is_caught(prior, sabotage):
    parse_prior(prior)
    parse_prior.cache_clear()
    forget_last_argument(sabotage)
    with pytest.raises(sp.PrecisionError, match=OURS):
        parse_prior(prior)


def test_a_certificate_is_held_against_its_own_text(sabotage):
    certificate = sp.certify("u_shaped(a=0, b=0.9, h=2)", 10).certificate
    forget_last_argument(sabotage)
    with pytest.raises(sp.PrecisionError, match=OURS):
        sp.recheck(certificate | {"prior": "u_shaped(a=0, b=0.9, h=max(2, 900*kappa))"})


def test_a_text_that_is_stored_wrongly_gets_no_verdict(sabotage):
    sabotage.setattr(prior_module, "formula_text", lambda x: "1" if x.has(KAPPA) else str(x))
    decision = sp.certify(PLAIN, 6)
    assert decision.verdict == "undecided"
    assert OURS in decision.explanation


def test_binding_is_examined(sabotage):
    prior = sp.u_shaped(h="max(1, c*kappa)")
    sabotage.setitem(functions._GUARDED, branches.Max, branches.Min)
    with pytest.raises(sp.PrecisionError, match=OURS):
        prior.bind(c=3)


@pytest.mark.parametrize(
    ("module", "name", "wrong", "prior"),
    [
        (prior_module, "split", lambda h: h + sy.S(10) ** -30, "u_shaped(h=2 + sin(kappa))"),
        (prior_module, "log_derivative", lambda h: h.diff(KAPPA), "u_shaped(h=2 + sin(kappa))"),
        (reading, "power", lambda tau, n: tau, "polynomial_tail(2, (t/(1 + t))^3, 5)"),
    ],
)
def test_the_split_form_the_slope_and_the_constant_are_examined(
    module, name, wrong, prior, sabotage
):
    sabotage.setattr(module, name, wrong)
    with pytest.raises(sp.PrecisionError, match=OURS):
        sp.derive(prior)


@pytest.mark.parametrize(
    "prior",
    [
        "u_shaped(h=1 + sqrt(kappa - 1/2)^2)",
        "u_shaped(h=c + exp(log(kappa - 1/2)))",
        "u_shaped(h=1 + sqrt(kappa - 1e-100)^2)",
        "u_shaped(h=1 + sqrt((kappa - 0.3)^2 - 1e-16)^2)",
        "u_shaped(h=1 + max(0, kappa - 0.9)/max(0, kappa - 0.9))",
        "u_shaped(h=3 + sin(asin(2*kappa)))",
        "density((2 + sqrt(t - 1)^2)/(1 + t)^3)",
    ],
)
def test_a_formula_without_a_value_on_an_interval_is_refused(prior):
    with pytest.raises(sp.InputError, match="is not real at kappa"):
        parse_prior(prior)


def test_a_value_that_leaves_the_typed_formula_undefined_is_refused():
    prior = sp.u_shaped(h="2 + sqrt(kappa - c)^2")
    assert prior.bind(c=0).h == 2 + KAPPA
    with pytest.raises(sp.InputError, match="is not real"):
        prior.bind(c=0.5)


@pytest.mark.parametrize(
    "h",
    ["(kappa - 1/2)/(kappa - 1/2)", "2 + kappa + kappa^9*sin(1/kappa^12)", "exp(-exp(1/kappa))"],
)
def test_a_removable_point_or_a_wild_end_is_no_fault(h):
    prior = sp.u_shaped(h=h)
    assert (
        sy.simplify((prior.split_H - KAPPA * prior.h.diff(KAPPA) / prior.h).subs(KAPPA, 0.5)) < 1e-9
    )


DENSITIES = {
    "half_cauchy": "kappa^(-1/2)*(1 - kappa)^(-1/2)",
    "log_adjusted(1/3, 3/4, 2, -3/2)": "kappa^(-2/3)*(1-kappa)^(-1/4)*(1 + 2*log(1/kappa))^(-3/2)",
    "inverted_beta(2, 3, 5, 1/3, -2)": "kappa*(1 - kappa)^2*(1 + 5*kappa)^(1/3)*exp(-2*kappa)",
    "tpbn(3/4, 2, 1/7)": "t*(1 + t)^(-11/4)/Beta(3/4, 2)",
    "horseshoe(1/7)": "2/(pi*(1 + lambda^2))",
    "strawderman_berger(1/7)": "(1 + t)^(-3/2)/2",
    "neg(3/4, 1/7)": "3/4*(1 + t)^(-7/4)",
    "gdp(3, 2, 1/7)": "8*sqrt(2)*Gamma(5/2)/sqrt(pi)*t^(-5/2)*hyperu(5/2, 1/2, 2/t)",
    "inverse_gamma(3/4, 2, 1/7)": "2^(3/4)/Gamma(3/4)*t^(-7/4)*exp(-2/t)",
    "half_t(3, 1/7)": "4/(pi*sqrt(3))*(1 + lambda^2/3)^(-2)",
    "student_t(3, 1/7)": "(3/2)^(3/2)/Gamma(3/2)*t^(-5/2)*exp(-3/(2*t))",
    "cauchy(1/7)": "t^(-3/2)*exp(-1/(2*t))/sqrt(2*pi)",
    "normal_gamma(1/3, 1/7)": "t^(-2/3)*exp(-t/2)/(2^(1/3)*Gamma(1/3))",
    "lasso(1/7)": "lambda*exp(-lambda^2/2)",
    "r2d2(1/3, 3/4, 1/7)": "Gamma(7/4)/Beta(1/3, 3/4)*t^(-2/3)*hyperu(13/12, 1/3, t)",
    "dirichlet_laplace(1/3, 1/7)": "(t/2)^(-5/6)*abramowitz(2/3, sqrt(t/8))/(2^(4/3)*Gamma(1/3))",
    "regularized_horseshoe(2, 1/7)": "cases(t < 196, 2744/pi/(196 + 195*t)/sqrt(196*t - t^2), 0)",
    "horseshoe_plus(1/7)": "4/pi^2*log(lambda)/(lambda^2 - 1)",
}


def test_every_named_family_has_a_density_here():
    named = {name for name, family in families.FAMILIES.items() if not family.variables}
    assert {text.partition("(")[0] for text in DENSITIES} == named


@pytest.mark.parametrize(("text", "f"), DENSITIES.items())
def test_a_named_family_is_its_textbook_density(text, f):
    prior = parse_prior(text)
    tau = prior.tau or sy.S.One
    arguments = (("f", sp.density(f).arguments[0][1]), ("tau", tau))

    def as_if_typed(f):
        trees = (("f", parse(f)), ("tau", tree_of(tau)))
        return replace(prior, family=families.density, arguments=arguments, trees=trees)

    examination.examine(as_if_typed(f))
    if prior.is_whole:
        examination.examine_H(as_if_typed(f), prior.split_H)
    with pytest.raises(sp.PrecisionError, match=OURS):
        examination.examine(as_if_typed(f"{f}*(1 + 1e-30)"))


def test_nested_min_and_max_keep_their_meaning_in_every_engine():
    assert sp.certify(NESTED, 6).verdict == "not-minimax"
    expected = float(sp.risk(PLAIN, 6, 5, digits=10))
    assert expected > 6
    found = [sp.risk(NESTED, 6, 5, digits=8, method=method) for method in ("ball", "mpmath")]
    assert [*map(float, found), sp.risk(NESTED, 6, 5.0)] == pytest.approx([expected] * 3, rel=1e-7)


def test_sympys_own_functions_become_ours():
    k = sy.Symbol("kappa")
    inner = sy.Max(2 + 90 * k, sy.Min(1, 5 * k), evaluate=False)
    assert sp.u_shaped(0.5, 0.5, sy.Min(100, inner, evaluate=False)) == parse_prior(NESTED)
    assert sp.u_shaped(h=sy.Abs(KAPPA - 2) * sy.gamma(1 + KAPPA)) == sp.u_shaped(
        h="abs(kappa - 2)*Gamma(1 + kappa)"
    )
    step = sp.u_shaped(0, 0.95, 1 + 999 * sy.Heaviside(k - 0.5))
    assert [step.h.subs(KAPPA, sy.Rational(n, 4)) for n in (1, 3)] == [1, 1000]
    assert sp.certify(step, 7).verdict == "undecided"
    assert sp.u_shaped(h=sy.beta(k + 1, 2)) == sp.u_shaped(h="Beta(kappa + 1, 2)")


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (sy.ceiling, "ceil(c)"),
        (sy.factorial, "factorial(c)"),
        (sy.digamma, "digamma(c)"),
        (lambda c: sy.binomial(c, sy.pi), "binomial(c, pi)"),
    ],
)
def test_sympys_functions_are_read_as_if_typed(function, text):
    prior, typed = sp.u_shaped(a=function(sy.Symbol("c"))), sp.u_shaped(a=text)
    assert prior == typed
    assert prior.bind(c=2.5) == typed.bind(c=2.5)


def test_sympys_names_and_floats_are_read_as_if_typed():
    assert sp.u_shaped(h=sy.exp(20 * sy.Symbol("κ"))) == sp.u_shaped(h="exp(20*kappa)")
    assert sp.u_shaped(b=sy.Float(0.8387096774193546)).b == sy.Rational("0.8387096774193546")
    for symbol in (sy.Symbol("pi"), sy.Symbol("2 c"), sy.Dummy("c")):
        with pytest.raises(sp.InputError, match="cannot be a name"):
            sp.u_shaped(h=1 + symbol * KAPPA)


@pytest.mark.parametrize(
    ("h", "cause"),
    [
        (sy.Piecewise((1, KAPPA < 0.5), (9, True)), "Piecewise; use min"),
        (2 + sy.besselj(0, KAPPA), "besselj"),
        (1 + sy.floor(3 * KAPPA), "floor"),
        (sy.Function("g")(KAPPA), "g"),
        (sy.Integral(sy.exp(KAPPA), KAPPA), "Integral"),
        (1 + sy.I * KAPPA, "ImaginaryUnit"),
    ],
)
def test_any_other_sympy_expression_is_refused_with_its_cause(h, cause):
    with pytest.raises(sp.InputError, match=f"cannot hold .*{cause}"):
        sp.delta(sp.u_shaped(1, 1, h), 5, 1.0)


def test_a_single_undefined_point_may_be_one_that_is_examined():
    typed = "density(abs(log(lambda))/abs(lambda^2 - 1), tau=1/2)"
    expected = sp.posterior_mean("horseshoe_plus(tau=1/2)", 2)
    assert sp.posterior_mean(typed, 2) == pytest.approx(expected, rel=1e-11)
