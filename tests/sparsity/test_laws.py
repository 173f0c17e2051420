"""The quadrature against routes that share nothing with it but the posterior itself."""

import numpy as np
import pytest
import sympy as sy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import shrinkproof as sp
from shrinkproof.numerics.sparsity import empirical
from shrinkproof.numerics.sparsity.model import model_of
from shrinkproof.theory.sparsity.measures import RHO, TAU

X = np.arange(-40, 40, 0.01)
PRIORS = ["horseshoe", "tpbn(a=3/2, b=2)", "gdp(alpha=1, eta=3)", "inverse_gamma(alpha=2, beta=1)"]


def part(prior, name, tau, rho=1):
    setting = {TAU: sy.Rational(str(tau)), RHO: sy.Rational(rho)}
    return float(model_of(sp.parse_prior(prior)).part(name, setting))


def mean_over_x(values, theta):
    return 0.01 * values @ stats.norm.pdf(X - theta)


@settings(max_examples=10)
@given(st.sampled_from(PRIORS), st.integers(-20, 0))
def test_steins_identity(prior, exponent):
    """E V(X) = E X T(X) at theta = 0."""
    tau = float(f"1e{exponent}")
    mean = sp.posterior_mean(sp.parse_prior(prior).bind(tau=tau), X)
    assert part(prior, "null_variance", tau) == pytest.approx(
        mean_over_x(X * mean, 0), rel=1e-8, abs=0
    )
    assert part(prior, "null_mse", tau) == pytest.approx(mean_over_x(mean**2, 0), rel=1e-8, abs=0)


@pytest.mark.parametrize("prior", PRIORS)
def test_steins_unbiased_risk_is_greatest_at_the_worst_theta(prior):
    scaled = sp.parse_prior(prior).bind(tau=1e-3)
    unbiased = (sp.posterior_mean(scaled, X) - X) ** 2 + 2 * sp.posterior_variance(scaled, X) - 1
    worst = part(prior, "worst_mse", 1e-3)
    assert mean_over_x(unbiased, part(prior, "worst_theta", 1e-3)) == pytest.approx(worst, rel=1e-8)
    assert max(mean_over_x(unbiased, theta) for theta in np.arange(0, 30, 0.1)) <= worst


def test_the_lassos_worst_case_is_its_plateau():
    """A Laplace prior of scale tau shifts a large x by 1/tau."""
    assert part("density(exp(-t/2))", "worst_mse", 0.5) == pytest.approx(1 + 4, rel=1e-8)
    assert part("density(exp(-t/2))", "worst_theta", 0.5) == np.inf


@pytest.mark.parametrize(
    ("tau", "rho", "expected"),
    [
        ("1e-2", "1", 2.8783),
        ("1e-8", "1.1", 3.9839),
        ("1e-16", "1.1", 0.7336),
        ("1e-300", "1", 37.1545),
    ],
)
def test_the_key_lemmas_supremum(tau, rho, expected):
    assert part("horseshoe", "worst_bias", tau, rho=rho) == pytest.approx(expected, abs=1e-4)


def test_the_supremum_can_lie_inside_the_range():
    edge, inside = (x - sp.posterior_mean("horseshoe(tau=1e-300)", x) for x in (37.16923, 37.181))
    assert edge < inside <= part("horseshoe", "worst_bias", "1e-300")


def test_a_simulation_of_the_four_tests():
    n, q, repeats = 200, 20, 4000
    (row,) = sp.sparse("horseshoe", n=n, q=q, c2=2).rows
    rng = np.random.default_rng(5)
    is_signal = rng.random((repeats, n)) < q / n
    x = abs(rng.normal(size=(repeats, n)) * np.sqrt(1 + is_signal * 2 * np.log(n / q)))
    estimates = np.maximum(1, (x > np.sqrt(2 * np.log(n))).sum(axis=1) / 2) / n
    adaptive = np.empty(x.shape, bool)
    for tau in np.unique(estimates):
        adaptive[estimates == tau] = x[estimates == tau] > sp.threshold(sp.horseshoe(tau=tau))
    odds = stats.norm.pdf(x, scale=np.sqrt(1 + 2 * np.log(n / q))) / stats.norm.pdf(x)
    rejections = {
        "": sp.shrinkage_weight(sp.horseshoe(tau=q / n), x) > 0.5,
        "oracle_": odds * q > n - q,
        "bonferroni_": 2 * stats.norm.sf(x) < 0.05 / n,
        "eb_": adaptive,
    }
    for prefix, rejected in rejections.items():
        for name, wrong in (("type1", rejected[~is_signal]), ("type2", ~rejected[is_signal])):
            chance = float(row.values[prefix + name])
            assert abs(wrong.mean() - chance) < 4 * np.sqrt(chance * (1 - chance) / wrong.size)
    assert abs(estimates.mean() - row.values["eb_tau"]) < 4 * estimates.std() / np.sqrt(repeats)


def test_a_simulation_of_the_worst_nearly_black_vector():
    (row,) = sp.sparse("horseshoe", n=500, q=25, table="estimation").rows
    theta = np.r_[np.full(25, float(row.values["worst_theta"])), np.zeros(475)]
    x = theta + np.random.default_rng(6).normal(size=(2000, 500))
    losses = ((sp.posterior_mean(sp.horseshoe(tau=0.05), x) - theta) ** 2).sum(axis=1)
    assert abs(losses.mean() - row.values["total_mse"]) < 4 * losses.std() / np.sqrt(2000)
    assert float(row.values["benchmark"]) == pytest.approx(50 * np.log(20))


def test_the_oracle_minimises_the_bayes_risk():
    p, spread = 1e-3, np.sqrt(1 + 2 * np.log(1e3))
    best = optimize.minimize_scalar(
        lambda c: (1 / p - 1) * 2 * stats.norm.sf(c) + 1 - 2 * stats.norm.sf(c / spread), (3, 5)
    )
    table = sp.sparse("horseshoe", sparsity=p, table="testing")
    assert float(table["oracle_cutoff"][0]) == pytest.approx(best.x, rel=1e-6)
    assert float(table["oracle_risk"][0]) == pytest.approx(best.fun, rel=1e-10)


def test_interpolated_cutoffs_follow_a_kink_at_zero():
    def cutoff(log_tau):
        return np.sqrt(max(np.exp(-log_tau / 3) - 1.3, 0))

    log_taus = np.linspace(-6, 0, 500)
    found = empirical._cutoffs(cutoff, log_taus)
    assert found == pytest.approx([cutoff(log_tau) for log_tau in log_taus], abs=1e-7)
