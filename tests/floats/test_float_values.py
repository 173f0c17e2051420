"""The float engine against stored values, closed forms, laws and the ball engine."""

import mpmath
import numpy as np
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st
from reference_rows import SPARSE, U_SHAPED
from scipy.special import dawsn

import shrinkproof as sp
from shrinkproof.numerics.engines.floats.moments import logarithm
from shrinkproof.numerics.engines.floats.scales import Scales
from shrinkproof.numerics.engines.floats.table import tabulated
from shrinkproof.numerics.quantities import doubles
from shrinkproof.numerics.quantities.evaluate import evaluate
from shrinkproof.theory.quantities import VARIANCE, WEIGHT, Quantity

pytestmark = pytest.mark.filterwarnings("error")


def close(expected, floor=0.0):
    return pytest.approx(expected, rel=1e-12, abs=1e-12 * floor)


def log_values(quantity, prior, p, points):
    return doubles.values(logarithm(quantity), prior, p, points)


def with_h(h, a="1/2", b="1/2"):
    return f"u_shaped(a={a}, b={b}, h={h})"


@pytest.fixture
def unaided(monkeypatch):
    """Without this, a comparison with the ball engine might be of that engine with itself."""
    monkeypatch.setattr(doubles, "_MOST_RESCUED", 0)


@pytest.mark.parametrize("row", U_SHAPED + SPARSE, ids=lambda row: row.id)
def test_reference_values(row, unaided):
    floor = row.p if row.quantity == "delta" else 0
    assert evaluate(row.quantity, row.prior, row.p, row.at) == close(float(row.value), floor)
    if row.quantity == "marginal":
        expected = float(mpmath.log(mpmath.mpf(row.value)))
        assert evaluate("log_marginal", row.prior, row.p, row.at) == close(expected, 1)


@pytest.mark.parametrize(
    ("name", "prior", "p", "points"),
    [
        ("delta", with_h("1+1e6*exp(-1e12*(kappa-0.3)^2)"), 10, [0, 7, 1e4]),
        ("delta", with_h("1+1e-3*exp(-1e7*(kappa^2-0.6*kappa+0.09))"), 10, [7]),
        ("phi", with_h("1+exp(1e8*(sin(6*kappa)-1))"), 10, [7]),
        ("phi", with_h("1+1e150*exp(-1e66*(kappa-1e-30)^2)"), 4, [7]),
        ("phi", with_h("2+tanh(1e6*(kappa-0.4))-tanh(1e6*(kappa-0.40001))"), 5, [7]),
        ("phi", with_h("max(1, 100-1e7*abs(kappa-1/3))"), 5, [7]),
        ("phi", with_h("(kappa-sin(kappa))/kappa^3"), 5, [1e7]),
        ("phi", with_h("Gamma(1+kappa)*erfc(kappa)*(1+loggamma(3+kappa))"), 5, [3]),
        ("phi", "log_adjusted(a=-2, b=1/100, c1=1, c2=-1.0001)", 4, [1, 1e300]),
        ("delta", "u_shaped(a=-2+1e-12, b=1e-12)", 4, [0, 7, 1e4]),
        ("delta", "u_shaped(a=1/2, b=1e-40)", 100, [180.5, 200]),
        ("delta", "u_shaped(a=1/2, b=1e-300)", 100, [820, 900]),
        ("phi", with_h("exp(200*kappa)", a="-2+1e-60"), 4, [60]),
        ("delta", "half_cauchy", 10**7, [5e6, 5.01e6, 1.7e308]),
        ("delta", with_h("exp(1e6*kappa)"), 10, [0, 1e6, 1e7]),
        ("delta1", "horseshoe(tau=1e-200)", 5, [0, 7, 1e4]),
        ("delta2", "inverse_gamma(1, 1, 0.01)", 5, [0, 7, 1e20]),
        ("log_marginal", with_h("exp(-1/kappa)"), 3, [1, 1e12]),
        ("marginal", "half_cauchy", 301, [0, 7]),
        ("weight", "horseshoe(tau=1e-600)", 1, [40, 52, 53, 1e6]),
        ("variance", "tpbn(3, 2, 1e-600)", 1, [128, 129, 130, 1e150]),
        ("mean", "horseshoe_plus(tau=1e-600)", 1, [-52, 1e6]),
        ("risk", "half_cauchy", 3, [1e-200, 1e3, 1e9, 1e200]),
        ("risk", "u_shaped(a=1/2, b=1/1000)", 2, [0, 1, 5]),
    ],
)
def test_hard_cases_match_the_ball_engine(name, prior, p, points, unaided):
    at = {"norm" if name == "risk" else "x" if p == 1 else "w": points}
    expected = [float(value) for value in evaluate(name, prior, p, at, digits=16)]
    assert evaluate(name, prior, p, at) == close(expected, p if "delta" in name else 0)


def test_mass_behind_a_long_valley_is_found(unaided):
    found = sp.marginal(with_h("(1-kappa)^(1/100) + 1e-40", b="1e-50"), 2, 0)
    parts = sp.marginal("u_shaped(a=1/2, b=1/100)", 2, 0), 1e10 / (2 * np.pi)
    assert found == close(sum(parts))


def test_a_spike_narrower_than_doubles_is_never_ignored(unaided):
    with pytest.raises(sp.PrecisionError):
        sp.phi(with_h("1+1e20*exp(-1e40*(kappa-0.3)^2)"), 10, 7)


def test_cancellation_is_handed_to_the_ball_engine():
    expected = float(sp.posterior_variance("tpbn(500, 500)", 50, digits=16, method="mpmath"))
    assert sp.posterior_variance("tpbn(500, 500)", 50) == close(expected)


def test_a_difference_that_cancels_to_nothing_is_not_believed():
    # Var(kappa) is s/w^2 here, and the terms of this formula are 1e30 times as large.
    spread = Quantity("spread", VARIANCE.formula.coeff(VARIANCE.variable, 2))
    assert log_values(spread, sp.half_cauchy(), 3, np.array([1e30])) == close([np.log(2e-60)])


def test_a_marginal_past_the_largest_double_is_refused():
    with pytest.raises(sp.PrecisionError, match="log_marginal"):
        sp.marginal(with_h("exp(900*kappa)"), 3, 1)


@given(a=st.integers(-9, 30), b=st.integers(1, 30), power=st.floats(-8, 12))
def test_moments_obey_integration_by_parts(a, b, power):
    prior, s, b, w = sp.u_shaped(a / 10, b / 10), 1 + a / 10, b / 10, 10**power
    m0, m1, m2 = (sp.moment(prior, 2, w, k) for k in range(3))
    assert s * m0 + w * m2 == close((s + b + w) * m1)


@pytest.mark.parametrize("prior", ["horseshoe_plus", "gdp(1, 1)", with_h("max(kappa, 0.3)")])
def test_delta_is_the_sum_of_its_parts(prior, unaided):
    prior, w = sp.parse_prior(prior), [0, 0.5, 7, 1e4, 1e25]
    a, b = float(prior.a), float(prior.b)
    parts = 5 / 2 - a - 2 + (1 - b) * sp.delta1(prior, 5, w) + sp.delta2(prior, 5, w)
    assert parts == close(sp.delta(prior, 5, w), 5)


def test_a_long_array_matches_a_closed_form():
    x = np.random.default_rng(0).standard_cauchy(200_000)
    expected = 2 * dawsn(x / np.sqrt(2)) / (np.pi**1.5 * x)
    np.testing.assert_allclose(sp.marginal("horseshoe", x=x), expected, rtol=1e-12)


@pytest.mark.parametrize("function", [sp.posterior_mean, sp.posterior_variance])
@pytest.mark.parametrize("tau", ["0.05", "1e-100"])
def test_a_long_array_matches_short_ones(function, tau):
    x = np.r_[0, 1e-200, 1e6, np.random.default_rng(1).normal(0, 10, 50_000)]
    prior = sp.horseshoe(tau)
    np.testing.assert_allclose(function(prior, x)[:150], function(prior, x[:150]), rtol=1e-12)


def test_a_table_does_not_smooth_over_a_kink():
    points = np.random.default_rng(2).uniform(0, 9, 100_000)
    found = tabulated(lambda t: 1 + abs(t - np.pi), points, 1e-12)
    np.testing.assert_allclose(found, 1 + abs(points - np.pi), rtol=1e-12)


def test_a_mass_without_closed_form_is_divided_out():
    own = sp.marginal("polynomial_tail(a=1/2, L=7*t/(1+t), tau=0.1)", x=[0, 3])
    assert own == close(sp.marginal("horseshoe(tau=0.1)", x=[0, 3]))


def test_a_weight_below_the_doubles_has_a_logarithm():
    # W(0) is 2 tau/pi to first order.
    (found,) = log_values(WEIGHT, sp.horseshoe("1e-450"), 1, np.zeros(1))
    assert found == close(np.log(2 / np.pi) - 450 * np.log(10))


@pytest.mark.parametrize("digits", [1, 40, 600])
def test_a_shift_of_scale_is_the_prior_at_that_tau(digits):
    prior, x = sp.tpbn(0.75, 0.5, f"1e-{digits}"), np.array([0, 3, 20, 64, 150.0])
    scales, log_tau = Scales(sp.tpbn(0.75, 0.5)), -digits * np.log(10)
    found = scales.log_values([WEIGHT, VARIANCE], x, log_tau)
    expected = [log_values(quantity, prior, 1, x) for quantity in (WEIGHT, VARIANCE)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
    assert scales.threshold(log_tau) == pytest.approx(sp.threshold(prior), rel=1e-11)


def test_the_threshold_of_a_light_tail():
    # Under the Laplace prior of rate 100, the posterior mean far out is x - 100.
    assert Scales(sp.density("exp(-t/2)")).threshold(np.log(0.01)) == pytest.approx(200, rel=1e-9)
    assert sp.threshold("density(exp(-t/2), tau=0.01)") == close(200)


def test_thresholds_at_and_near_zero():
    assert sp.threshold("strawderman_berger") == sp.threshold("horseshoe(tau=9)") == 0
    nearly = "strawderman_berger(tau=0.9999999)"
    assert sp.threshold(nearly) == close(float(sp.threshold(nearly, digits=16, method="mpmath")))


@pytest.mark.parametrize(("p", "norm"), [(100_000, 0), (100_000, 300), (1000, 50), (3, 40)])
def test_risk_of_a_nearly_linear_rule(p, norm):
    # kappa is Beta(1e14, 1e14), so the estimator is y/2 but for O((p + norm^2)/1e14).
    found = sp.risk("u_shaped(a=1e14, b=1e14)", p, norm)
    assert found == pytest.approx((p + norm**2) / 4, rel=2e-9)


def test_a_tiny_risk_keeps_its_digits():
    prior, x = sp.horseshoe("1e-100"), np.arange(0.01, 45, 0.02)
    loss = (sp.posterior_mean(prior, x) * np.exp(-x * x / 4)) ** 2
    assert sp.risk(prior, 1, 0) == close(0.04 * loss.sum() / np.sqrt(2 * np.pi))


def test_points_and_p_broadcast():
    found = sp.delta("u_shaped(a=a_star, b=a_star)", [[7], [10]], [0, "1/2", sy.sqrt(2)])
    assert found.shape == (2, 3)
    assert found[1, 2] == close(sp.delta("u_shaped(a=a_star, b=a_star)", 10, y2=8**0.5))
    assert type(sp.phi("half_cauchy", np.int64(3), np.array(2.0))) is float
    assert sp.phi("half_cauchy", 3, np.empty((0, 2))).shape == (0, 2)
    assert sp.risk("half_cauchy", 3, []).shape == (0,)


@pytest.mark.parametrize(
    ("p", "w", "message"),
    [
        (3, -1, "negative"),
        (3, [1, np.nan], "finite"),
        (3, np.inf, "finite"),
        (3, "1e400", "range of doubles"),
        (3, [[1], [1, 2]], "rectangular"),
        (3, [1j], "complex"),
        (3, [True], "bool"),
        (3, "abc", "real number"),
        (3, np.ma.array([1, 2], mask=[0, 1]), "masked"),
        (3, [np.ma.array([1, 2], mask=[0, 1])] * 2, "masked"),
        ([3, 4], [1, 2, 3], "broadcast"),
        ([3.5], 1, "whole number"),
        (None, 1, "missing"),
    ],
)
def test_bad_points_are_named(p, w, message):
    with pytest.raises(sp.InputError, match=message):
        sp.delta("half_cauchy", p, w)
