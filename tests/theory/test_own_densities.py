"""Cases, bounded ranges and mixing integrals, against quadrature over the scale itself."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy as sy
from flint import arb
from mpmath import inf, mpf
from scipy import optimize

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.mixtures import mixture_at
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.mixtures import Mixture
from shrinkproof.theory.formulas.symbols import T, named
from shrinkproof.theory.priors import mixing

SLAB = "regularized_horseshoe(c=2, tau=1/10)"
TRUNCATED = "density(cases(1/10 < lambda <= 3, 1/(1 + lambda^2), 0), tau=1/2)"


def half_cauchy(s):
    return 1 / (1 + s * s)


def slab(c, tau):
    return lambda s: (c * tau * s) ** 2 / (c * c + (tau * s) ** 2)


# The density of a scale s, the variance of theta given s, and where to cut the integral.
MODELS = {
    SLAB: (lambda s: 2 / mpmath.pi * half_cauchy(s), slab(2, mpf(1) / 10), [0, 1, 10, 100, inf]),
    TRUNCATED: (half_cauchy, lambda s: s * s / 4, ["0.1", 1, 3]),
    "density(cases(t > 2, t^(-3/2), 0))": (lambda s: 2 / s**2, lambda s: s * s, ["sqrt2", 9, inf]),
    "density(cases(lambda < 1, 3, lambda < 2, 1/lambda, 2/lambda^2))": (
        lambda s: 3 if s < 1 else 1 / s if s < 2 else 2 / s**2, lambda s: s * s, [0, 1, 2, 9, inf],
    ),
    "density(cases(1/4 < kappa and kappa < 1/2, kappa, 0), tau=3)": (
        lambda s: s, lambda s: 9 * (1 - s) / s, ["0.25", "0.5"],
    ),
}  # fmt: skip


def over_scale(prior, f):
    density, variance, cuts = MODELS[prior]
    ends = [mpmath.sqrt(2) if cut == "sqrt2" else mpf(cut) for cut in cuts]
    return mpmath.quad(lambda s: density(s) * f(variance(s)), ends)


def posterior(prior, x, f):
    def likelihood(v):
        return mpmath.npdf(x, 0, mpmath.sqrt(1 + v))

    return over_scale(prior, lambda v: f(v / (1 + v)) * likelihood(v)) / over_scale(
        prior, likelihood
    )


@pytest.fixture(autouse=True)
def _digits():
    with mpmath.workdps(25):
        yield


def agree(function, expected, *arguments, methods=("ball", "mpmath"), **keywords):
    assert function(*arguments, **keywords) == pytest.approx(float(expected), rel=1e-11)
    for method in methods:
        value = function(*arguments, digits=15, method=method, **keywords)
        assert abs(value / expected - 1) < 1e-14
        assert value.proven == (method == "ball")


@pytest.mark.parametrize("prior", MODELS)
def test_each_engine_gives_the_posterior(prior):
    weight, square = (posterior(prior, 4, f) for f in (lambda k: k, lambda k: k * k))
    agree(sp.posterior_mean, 4 * weight, prior, 4)
    agree(sp.posterior_variance, weight + 16 * (square - weight**2), prior, 4, methods=["ball"])
    marginal = over_scale(prior, lambda v: mpmath.npdf(4, 0, mpmath.sqrt(1 + v)))
    agree(sp.marginal, marginal, prior, x=4, methods=["ball"])
    agree(sp.log_marginal, mpmath.log(marginal), prior, x=4, methods=["mpmath"])


@pytest.mark.parametrize("prior", [SLAB, TRUNCATED])
def test_the_density_the_threshold_and_a_quantile(prior):
    density = over_scale(prior, lambda v: mpmath.npdf(1, 0, mpmath.sqrt(v)))
    agree(sp.prior_density, density, prior, 1, methods=["ball"])
    threshold = sp.threshold(prior, digits=18)
    assert abs(posterior(prior, threshold, lambda k: k) - 0.5) < 1e-16
    assert sp.threshold(prior) == pytest.approx(float(threshold), rel=1e-12)
    q = sp.posterior_quantile(prior, 3, 0.9, digits=15)
    below = posterior(prior, 3, lambda k: mpmath.ncdf(q, 3 * k, mpmath.sqrt(k)))
    assert q.proven
    assert abs(below - mpf("0.9")) < 1e-14
    assert sp.posterior_quantile(prior, 3, 0.9) == pytest.approx(float(q), rel=1e-9)


@pytest.mark.parametrize(
    ("prior", "mean"),
    [(SLAB, "3.69265437719635782104"), ("dirichlet_laplace(alpha=1/2)", "4.5431463562832011")],
)
def test_the_reference_means(prior, mean):
    value = sp.posterior_mean(prior, 5, digits=len(mean) - 1)
    assert (str(value), value.proven) == (mean, True)


def test_far_out_a_slab_is_a_normal_prior():
    x = 1e6
    assert sp.posterior_mean(SLAB, x) == pytest.approx(0.8 * x, rel=1e-11)
    assert sp.posterior_variance(SLAB, x) == pytest.approx(0.8, rel=1e-11)
    upper = sp.posterior_quantile(SLAB, x, float(mpmath.ncdf(1)))
    assert upper - 0.8 * x == pytest.approx(0.8**0.5, abs=1e-4)


def test_the_risk_by_steins_identity_is_the_mean_loss():
    proven, direct = (sp.risk(SLAB, 3, 4, digits=6, method=way) for way in ("ball", "mpmath"))
    assert proven.proven
    assert [float(direct), sp.risk(SLAB, 3, 4.0)] == pytest.approx([float(proven)] * 2, rel=1e-7)


def test_the_densities_of_the_scales():
    assert sp.prior_density(SLAB, lambda_=3) == pytest.approx(0.2 / np.pi, rel=1e-14)
    assert sp.prior_density(TRUNCATED, lambda_=[0.05, 2, 4]).tolist() == pytest.approx([0, 0.2, 0])
    assert sp.prior_log_density(SLAB, kappa=0.1) == -np.inf
    with pytest.raises(sp.InputError, match="an end of the range"):
        sp.prior_density(TRUNCATED, lambda_=3)


def test_a_weight_that_never_reaches_a_half_selects_nothing():
    prior = "regularized_horseshoe(c=1)"
    assert sp.threshold(prior) == sp.threshold(prior, digits=5) == inf
    assert not sp.fit([0, 1, 300], prior, tau=0.1).selected.any()


def test_draws_of_kappa_follow_the_posterior():
    draws = sp.sample(TRUNCATED, y=[4], draws=20_000, seed=3)
    assert 4 / 13 < draws.kappa.min() < draws.kappa.max() < 400 / 401
    share = float(posterior(TRUNCATED, 4, lambda k: k**3))
    assert np.mean(draws.weight**3) == pytest.approx(share, abs=0.003)


@pytest.mark.parametrize("is_even", [True, False])
@pytest.mark.parametrize(
    "prior", ["regularized_horseshoe(c=3)", "density(cases(lambda < 30, 1, 0))"]
)
def test_a_fit_maximises_the_likelihood(prior, is_even):
    x = np.array([0.1, -0.6, 0.4, 1.1, -0.2, 0.3, -0.9, 0.0, 0.7, -0.1, 0.5, -1.3, 0.2, 0.8, 4.5])
    se = np.ones(15) if is_even else np.linspace(0.5, 1.2, 15)
    nodes, weights = np.polynomial.legendre.leggauss(400)
    # Under the slab, lambda = tan(angle) with a uniform angle.
    scales = np.tan((nodes + 1) * np.pi / 4) if "horseshoe" in prior else 15 * (nodes + 1)

    def terms(tau):
        v = (slab(3, tau)(scales) if "horseshoe" in prior else (tau * scales) ** 2)[:, None]
        return weights[:, None] * np.exp(-x * x / (2 * (v + se**2))) / np.sqrt(v + se**2), v

    def loss(tau):
        return -np.log(terms(tau)[0].sum(axis=0)).sum()

    least = 1 / (1 / se).sum()
    best = optimize.minimize_scalar(loss, bounds=(least, 1), options={"xatol": 1e-9}).x
    found = sp.fit(x, prior, se=None if is_even else se)
    assert found.tau == pytest.approx(best, rel=1e-5)
    mass, v = terms(found.tau)
    assert found.mean == pytest.approx(x * (mass * v / (v + se**2)).sum(0) / mass.sum(0), rel=1e-7)


def test_a_bounded_variance_is_not_minimax():
    decision = sp.certify(SLAB, 9)
    assert (decision.verdict, decision.route, decision.admissible) == (
        "not-minimax",
        "bounded",
        True,
    )
    assert sp.risk(SLAB, 9, 100.0) > (100 / 5) ** 2 * 0.9
    assert sp.stein_condition(SLAB, 9).holds is False
    theorem = sp.certify("regularized_horseshoe", given="c > 0")
    assert theorem.summary == "not minimax for every p >= 3"
    assert sp.recheck(decision.certificate)
    assert sp.recheck(theorem.certificate)
    found = sp.derive("regularized_horseshoe")
    assert (found.proper, found.admissible, found.theorem) == (True, True, False)
    assert found.b_min is found.phi_monotone is None


@pytest.mark.parametrize("prior", ["horseshoe", "density(cases(kappa < 1/2, 1, 0))"])
def test_the_route_is_refused_if_the_variance_is_unbounded(prior):
    for certificate in (sp.certify(SLAB, 9).certificate, sp.certify(SLAB).certificate):
        assert "away from 0" in sp.recheck(certificate | {"prior": prior}).reason


def test_no_proof_about_h_passes_for_a_bounded_range():
    certificate = sp.certify("u_shaped(a=1, b=1)", 9).certificate
    assert certificate["verdict"] == "minimax"
    assert not sp.recheck(certificate | {"prior": "density(cases(kappa > 1/2, 1, 0))"})
    assert sp.certify("density(cases(kappa < 1/2, 1, 0))", 9).verdict == "undecided"
    assert sp.certify("density(cases(kappa < 1/2, 1, 1000))", 9).verdict == "undecided"
    with pytest.raises(sp.InputError, match="is 0 outside 1/5 < kappa < 1"):
        sp.delta1(SLAB, 9, 1)


def test_claims_about_a_bounded_range():
    assert sp.check("mean(x) <= x", given="x > 0", prior=TRUNCATED).verdict == "proved"
    assert sp.check("weight(x) <= 2/3", prior=TRUNCATED).verdict == "refuted"
    assert sp.check("density(1/10) == 0", prior=SLAB).verdict == "proved"


def test_a_cut_may_be_a_parameter():
    prior = sp.density("cases(lambda < c, 1/c, 0)")
    assert prior.bind(c=2) == sp.parse_prior(str(prior.bind(c=2)))
    assert str(prior.bind(c=2).support) == "1/5 < kappa < 1"
    with pytest.raises(sp.InputError, match="no shape until c has a value"):
        sp.derive(prior)


HIERARCHIES = {
    "dirichlet_laplace(1/3)": "exp(-t/(2*s^2))/(2*s^2)*s^(-2/3)*exp(-s/2)/(2^(1/3)*Gamma(1/3))",
    "horseshoe_plus": "4/pi^2/(s*(1 + (lambda/s)^2))/(1 + s^2)",
    "r2d2(1/2, 1/2)": "exp(-t/s)/s/sqrt(s)/(1 + s)/pi",
    "neg(2)": "s*exp(-s*t)*s*exp(-s)",
    "gdp(1, 1)": "s^2/2*exp(-s^2*t/2)*exp(-s)",
    "horseshoe": "s^(-1/2)*t^(-3/2)*exp(-1/(s*t))*s^(-3/2)*exp(-1/s)/pi",
}


@pytest.mark.parametrize(("family", "f"), HIERARCHIES.items())
def test_a_hierarchy_gets_the_proven_values_of_its_family(family, f):
    typed = f"density(integral({f}, s, 0, oo), tau=1/3)"
    known = sp.parse_prior(family).bind(tau="1/3")
    value, expected = (sp.marginal(prior, x=2, digits=18) for prior in (typed, known))
    assert (str(value), value.proven) == (str(expected), True)
    assert sp.parse_prior(str(sp.parse_prior(typed))) == sp.parse_prior(typed)


def test_a_closed_form_is_examined(monkeypatch):
    real = mixing._closed_form
    monkeypatch.setattr(mixing, "_closed_form", lambda *given: real(*given) * 1001 / 1000)
    with pytest.raises(sp.PrecisionError, match="an error of ours"):
        sp.density("integral(exp(-t/s - 7*s), s, 0, oo)")


@pytest.mark.parametrize(
    ("f", "ends", "cuts"),
    [
        ("exp(-t/s - log(s)^2)", "0, oo", [0, 1, 9, inf]),
        ("exp(-t/s - 1e6*(s - 3)^2*(s - 30)^2)", "0, oo", [2.99, 3, 3.01, 29.99, 30, 30.01]),
        ("exp(-t*s)/sqrt(1 - s)/(1 + s + s^3)", "0, 1", [0, 1]),
        ("exp(-t*exp(s) - s^2)", "-oo, oo", [-12, -3, 0, 3, 9]),
        ("exp(-s)*log(2 + s)", "t, oo", [2, 9, inf]),
    ],
)
def test_an_integral_without_a_closed_form(f, ends, cuts):
    (call,) = pickle.loads(pickle.dumps(sp.density(f"integral({f}, s, {ends})"))).h.atoms(Mixture)
    with mpmath.workdps(45):
        integrand = sy.lambdify(named("s"), parse_formula(f).subs(T, 2), "mpmath")
        expected = arb(str(mpmath.quad(integrand, cuts)))
    assert abs(mixture_at(call.integral, arb(2), 96) / expected - 1) < 1e-15


def test_both_unproven_engines_follow_such_an_integral():
    typed = "density(integral(s*exp(-s*t)*s*exp(-s)*(1 + 1e-40/(1 + s + s^3)), s, 0, oo))"
    value, expected = (sp.posterior_mean(prior, 3, digits=8) for prior in (typed, "neg(2)"))
    assert (str(value), value.proven) == (str(expected), False)
    assert sp.posterior_mean(typed, 3) == pytest.approx(float(expected), rel=1e-10)
    assert sp.certify(typed, 5).verdict == "undecided"


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        ("cases(t < 1, 1, t < 2, 0, 1/t^2)", "0 only at its ends"),
        ("cases(t < 1, 1/(1 - t), 0)", "not integrable at an end"),
        ("cases(t < 3, 2 - t, 0)", "must be positive"),
        ("cases(t < 1, 1 - t, 1/t^2)", "where two cases meet"),
        ("cases(sin(t) < 1/2, 1, 0)", "must compare t"),
        ("cases(t < 0, 1, 0)", "is 0 for every t"),
        ("cases(t, 1, 0)", "expected a condition"),
        ("integral(exp(-s*t - s)/s, s, 0, oo)", "diverges"),
        ("integral(exp(-s*t)*sin(s), s, 0, oo)", "positive factors"),
        ("integral(exp(-s*t)*abs(s - 1), s, 0, oo)", "must be smooth"),
        ("integral(exp(-s*t), s, 2, 1)", "lower limit"),
        ("integral(integral(exp(-r*t), r, s, oo), s, 1, 2)", "inside another"),
        ("integral(exp(-s)*log(2 + s)/t, s, t, oo)", "seems infinite"),
    ],
)
def test_what_is_no_density_is_refused_with_its_cause(f, cause):
    with pytest.raises(sp.ShrinkproofError, match=cause):
        sp.posterior_mean(f"density({f})", 1)


def test_each_row_shows_the_value_of_a_typed_parameter():
    rows = sp.reference_values("mean", "density(cases(t < c, 1, 0))", at={"c": [1, 2], "x": [3]})
    assert [row["c"] for row in rows] == ["1", "2"]


UNKNOWN_ENDS = "density(integral(exp(-t*exp(-s))*exp(-3*s/2), s, 0, oo))"


@pytest.mark.parametrize("prior", [SLAB, "density(cases(t > 1, t^(-3/2), 0))", UNKNOWN_ENDS])
@pytest.mark.parametrize("claim", ["a == 1", "b > 0", "max_H2 >= 0", "K > 0", "H(1/2) < 9"])
def test_a_word_that_the_prior_lacks_is_refused_and_not_left_free(claim, prior):
    with pytest.raises(sp.InputError, match="not defined, or not known"):
        sp.check(claim, prior=prior)


def test_the_density_of_lambda_by_an_integral_without_a_closed_form():
    prior = "density(integral(exp(-(s - t)^2 - t), s, 0, oo))"
    expected = mpmath.exp(-0.25) * mpmath.sqrt(mpmath.pi) * mpmath.erfc(-0.25) / 2
    value = sp.prior_density(prior, lambda_=0.5, digits=20)
    assert abs(value / expected - 1) < 1e-19
    assert not value.proven


def test_a_claim_about_a_hierarchy_with_a_free_parameter():
    prior = "density(integral(exp(-t*s)*s^c*exp(-s), s, 0, oo))"  # It is neg(c).
    finding = sp.check("weight(0) < 1/4", given="c > 0", prior=prior)
    assert finding.verdict == "refuted"
    assert sp.shrinkage_weight(sp.neg(finding.witness.point["c"]), 0) >= 0.25


@pytest.mark.parametrize(
    ("claim", "f"),
    [
        ("proper", "cases(t < c, 1, t^(-0.99 - (3*c - 1)^2))"),
        ("not proper", "cases(t < 1, 1, max(0, abs(3*c - 1) - 1/100))"),
        ("not proper", "cases(t < 1, 1, (c - 3/7)^2)"),
    ],
)
def test_a_property_is_tried_where_a_part_of_the_prior_vanishes(claim, f):
    assert sp.check(claim, given="0 < c < 1", prior=f"density({f})").verdict == "refuted"
