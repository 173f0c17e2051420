"""Both samplers against exact moments."""

import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.doubles import quiet
from shrinkproof.numerics.engines.floats.moments import MASS, integrand_of
from shrinkproof.numerics.inference.samplers import KappaPosterior, effective_size

pytestmark = pytest.mark.filterwarnings("error")
METHODS = ["exact", "metropolis"]


def kappa_moment(prior, p, norm, k):
    top, bottom = (sp.moment(prior, p, norm**2 / 2, j, digits=10) for j in (k, 0))
    return float(top / bottom)


@pytest.mark.parametrize(("a", "b", "p"), [(0.5, 0.5, 3), (-0.99, 0.05, 2), (3, 40, 100_000)])
def test_inversion_matches_the_beta_law_at_zero(a, b, p):
    q = np.r_[0, 1e-9, np.linspace(0.01, 0.99, 99), 1 - 1e-9]
    with quiet():
        u = KappaPosterior(integrand_of(sp.u_shaped(a, b), p, MASS), 0.0).quantile(q)
    s = a + p / 2
    found = np.where(u < 0, stats.beta.cdf(expit(u), s, b), stats.beta.sf(expit(-u), b, s))
    np.testing.assert_allclose(found[1:], q[1:], rtol=0, atol=1e-9 if s < 0.1 else 1e-12)
    assert found[0] < 1e-12


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("prior", "p", "norm"),
    [
        ("half_cauchy", 10, 4),
        ("u_shaped(a=3, b=0.9, h=2+sin(6*kappa))", 4, 3),
        ("log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)", 10, 6),
        ("horseshoe_plus(tau=0.5)", 1, 2),
    ],
)
def test_draws_have_the_exact_moments(prior, p, norm, method):
    result = sp.sample(prior, p=p, norm=norm, draws=40_000, seed=0, method=method)
    assert result.well_mixed
    assert result.mean_kappa.exact == pytest.approx(kappa_moment(prior, p, norm, 1))
    for k in (1, 2, 3):
        powers = result.kappa**k
        error = powers.std() / np.sqrt(result.effective_size)
        assert abs(powers.mean() - kappa_moment(prior, p, norm, k)) < 4 * error < 0.03


@pytest.mark.parametrize(
    ("prior", "p", "norm"),
    [
        ("half_cauchy", 100_000, 1e4),
        ("half_cauchy", 3, 1e15),
        ("horseshoe(tau=1e-300)", 1, 37.4),
        ("log_adjusted(a=-2, b=1/100, c1=1, c2=-1.1)", 4, 2),
        ("u_shaped(a=1/2, b=1/2, h=1+1e6*exp(-1e12*(kappa-0.3)^2))", 10, 4),
    ],
)
def test_exact_draws_in_hard_places(prior, p, norm):
    found = sp.sample(prior, p=p, norm=norm, seed=1).mean_kappa
    assert abs(found.estimate - kappa_moment(prior, p, norm, 1)) < 4 * found.error
    assert found.error < 0.02 * found.exact


@pytest.mark.parametrize("method", METHODS)
def test_beta_goes_with_its_own_kappa(method):
    result = sp.sample("half_cauchy", [3, -1, 0.5], seed=2, method=method)
    weight = result.weight[:, None]
    noise = (result.beta - weight * result.y) / np.sqrt(weight)
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rao_blackwell", [True, False])
def test_the_stated_error_is_the_spread_over_seeds(method, rao_blackwell):
    how = {"method": method, "rao_blackwell": rao_blackwell, "draws": 2000}
    runs = [sp.sample("half_cauchy", [4, 1], seed=seed, **how) for seed in range(80)]
    scores = np.array([(run.mean - run.exact_mean) / run.error for run in runs])
    assert np.sqrt((scores**2).mean(axis=0)) == pytest.approx([1, 1], abs=0.25)


@pytest.mark.parametrize(
    ("prior", "p", "norm"),
    [("half_cauchy", 1000, 3000), ("half_cauchy", 10, 1e9), ("u_shaped(a=1/2, b=1/1000)", 10, 5)],
)
def test_a_poor_chain_says_so_and_owns_its_error(prior, p, norm):
    result = sp.sample(prior, p=p, norm=norm, seed=3, method="metropolis")
    assert "mixed poorly" in repr(result)
    miss = abs(result.mean_kappa.estimate - kappa_moment(prior, p, norm, 1))
    assert result.mean_kappa.error > 0.999 * miss


def test_a_chain_on_a_density_that_doubles_cannot_evaluate():
    result = sp.sample("gdp(1, 1)", 2, draws=600, burn_in=20, seed=0, method="metropolis")
    assert result.well_mixed
    assert result.mean[0] == pytest.approx(sp.posterior_mean("gdp(1, 1)", 2), abs=0.1)


def test_effective_size_of_an_autoregression():
    series = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=200_000))
    assert effective_size(series) == pytest.approx(200_000 / 19, rel=0.1)


def test_a_run_can_be_repeated_from_the_seed_it_chose():
    first = sp.sample("horseshoe", 2, draws=5)
    again = pickle.loads(pickle.dumps(sp.sample("horseshoe", 2, draws=5, seed=first.seed)))
    assert (first.beta == again.beta).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either"),
        ({"y": [1], "norm": 1}, "either"),
        ({"norm": 1}, "dimension"),
        ({"norm": -1, "p": 3}, "negative"),
        ({"y": [1, 2], "p": 3}, "2 coordinates"),
        ({"y": []}, "one vector"),
        ({"y": [np.nan]}, "finite"),
        ({"y": 1, "draws": 0}, "draws"),
        ({"y": 1, "seed": -1}, "seed"),
        ({"y": 1, "method": "gibbs"}, "method"),
        ({"norm": 1, "p": 10**6, "rao_blackwell": False}, "limit"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(sp.InputError, match=message):
        sp.sample("half_cauchy", **arguments)


def test_the_command_saves_the_draws_it_reports(cli, tmp_path):
    path = tmp_path / "draws.csv"
    outcome = cli(
        "sample", "half_cauchy", "--y", "-3,1", "--draws", 500, "--no-rao-blackwell",
        "--save", path, "--format", "json",
    )  # fmt: skip
    saved = np.genfromtxt(path, delimiter=",", names=True)
    assert (outcome.status, len(saved), len(outcome.records)) == (0, 500, 3)
    for record in outcome.records:
        assert saved[record["mean_of"]].mean() == pytest.approx(record["estimate"])


def test_the_command_exits_3_for_a_poor_chain(cli):
    outcome = cli("sample", "half_cauchy", "-p", 10, "--norm", "1e6", "--method", "metropolis")
    assert outcome.status == 3
    assert "mixed poorly" in outcome.err


def test_the_command_checks_its_file_first(cli, tmp_path):
    outcome = cli("sample", "half_cauchy", "--y", 1, "--save", tmp_path / "no" / "draws.csv")
    assert (outcome.status, outcome.out) == (2, "")
