"""Quantiles, tails and the likelihood of tau, against integrals over theta or kappa."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import ndtri

import shrinkproof as sp
from shrinkproof.numerics.inference.likelihood import Likelihood

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("x", "theta"), [(0, 0.3), (2, 0), (2, -1), (-3, 0.01), (4, 15), (30, 29)])
def test_tail_matches_an_integral_over_theta(x, theta):
    def mass(lo, hi):  # gdp(1, 1) at scale tau has density proportional to (tau + |theta|)^-2.
        def density(t):
            return np.exp(-((t - x) ** 2) / 2) / (0.1 + abs(t)) ** 2

        return quad(density, lo, hi, points=[0, x], epsabs=0, epsrel=1e-12, limit=200)[0]

    found = sp.posterior_tail("gdp(1, 1, tau=0.1)", x, theta)
    assert found == pytest.approx(mass(theta, 60) / mass(-60, 60), rel=1e-10, abs=0)


@given(
    x=st.floats(-45, 45),
    q=st.sampled_from([1e-30, 0.025, 0.3, 0.5, 0.9, 1 - 1e-9]),
    prior=st.sampled_from(["horseshoe(0.1)", "neg(2, 1e-8)", "horseshoe_plus(1e-200)"]),
)
def test_a_quantile_inverts_the_tail(x, q, prior):
    theta, side = sp.posterior_quantile(prior, x, q), 1 if q > 0.5 else -1
    found = sp.posterior_tail(prior, side * x, side * theta)
    assert found == pytest.approx(min(q, 1 - q), rel=1e-9, abs=0)


def test_an_outlier_is_left_alone():
    found = sp.posterior_quantile("horseshoe(1e-6)", [[1e6], [-1e6]], [0.025, 0.975])
    expected = np.array([[1e6], [-1e6]]) + ndtri([0.025, 0.975])
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


def test_long_arrays_match_short_ones():
    prior, x = sp.horseshoe(0.01), np.r_[0, 1000, np.random.default_rng(0).normal(0, 3, 20_000)]
    for function, key in ((sp.posterior_quantile, 0.025), (sp.posterior_tail, 0.5)):
        found, expected = function(prior, x, key)[:100], function(prior, x[:100], key)
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("q", [0, 1, -0.1, [0.5, 2], np.nan])
def test_a_bad_level_is_refused(q):
    with pytest.raises(sp.InputError, match="q must"):
        sp.posterior_quantile("horseshoe", 1, q)


def sparse_data(count):
    rng = np.random.default_rng(1)
    x = rng.normal(size=count) + (rng.random(count) < 0.05) * rng.normal(0, 4, count)
    return np.r_[0, 1000, x]


@pytest.mark.parametrize("family", ["horseshoe", "inverse_gamma(alpha=1, beta=2, tau=5)"])
def test_the_likelihood_is_the_sum_of_log_marginals(family):
    x, taus = sparse_data(5000), [1e-40, 1e-3, 2]
    expected = [sp.log_marginal(sp.parse_prior(family).bind(tau=t), x=x).sum() for t in taus]
    assert Likelihood(family, x, 1e-3, 1)(taus) == pytest.approx(expected, rel=1e-12)


def test_the_maximum_is_where_the_slope_vanishes():
    x = sparse_data(3000)

    def slope(log_tau):
        at = [sp.log_marginal(sp.horseshoe(np.exp(log_tau + d / 100)), x=x) for d in (-2, -1, 1, 2)]
        return np.dot([1, -8, 8, -1], at).sum()

    found = Likelihood("horseshoe", x, 1 / len(x), 1).maximum()
    assert found.bound is None
    assert found.tau == pytest.approx(np.exp(brentq(slope, -3, -1, xtol=1e-10)), rel=1e-8)


def test_the_higher_of_two_peaks_wins():
    prior = "density(t^3/(1+t)^8 + 3e20*t^3/(1e5+t)^8)"
    likelihood = Likelihood(prior, [3, -4], 1e-4, 100)
    found = likelihood.maximum()
    assert found.tau < 0.1
    assert found.log_likelihood >= likelihood(np.geomspace(1e-4, 100, 80)).max()


def test_bounds_are_reported():
    assert Likelihood("horseshoe", np.zeros(50), 1e-30, 1).maximum()[::2] == (1e-30, "lower")
    assert Likelihood("horseshoe", [9, -12], 0.5, 1).maximum()[::2] == (1, "upper")
    assert Likelihood("horseshoe", [2], 1, 1).maximum().tau == 1
