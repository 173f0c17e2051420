import csv
import io

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import shrinkproof as sp


@pytest.fixture(scope="module")
def x():
    rng = np.random.default_rng(1)
    return rng.normal(size=300) + np.repeat([0, 5], [285, 15])


def horseshoe_marginal(x, tau):
    """lambda = tan(angle) is half-Cauchy when the angle is uniform."""

    def density(angle):
        return stats.norm.pdf(x, scale=np.hypot(1, tau * np.tan(angle)))

    return integrate.quad_vec(density, 0, np.pi / 2, epsrel=1e-11)[0] * 2 / np.pi


def test_tau_maximises_the_marginal_likelihood(x):
    best = optimize.minimize_scalar(
        lambda tau: -np.log(horseshoe_marginal(x, tau)).sum(), bounds=(1 / 300, 1)
    )
    result = sp.fit(x)
    assert result.tau == pytest.approx(best.x, rel=1e-4)
    assert result.notice is None


def test_the_mean_and_variance_obey_tweedies_formula(x):
    result, step = sp.fit(x, tau=0.1), 1e-3
    below, at, above = (np.log(horseshoe_marginal(x + d, 0.1)) for d in (-step, 0, step))
    assert result.mean == pytest.approx(x + (above - below) / (2 * step), abs=1e-5)
    assert result.variance == pytest.approx(1 + (above - 2 * at + below) / step**2, abs=1e-4)
    assert (result.selected == (abs(x) > result.cutoff)).all()


def test_intervals_cover_parameters_drawn_from_the_prior():
    rng = np.random.default_rng(2)
    theta = 3 * 0.2 * rng.standard_cauchy(20_000) * rng.normal(size=20_000)
    result = sp.fit(theta + 3 * rng.normal(size=20_000), tau=0.2, sigma=3, level=0.9)
    covered = (result.lower < theta) & (theta < result.upper)
    assert covered.mean() == pytest.approx(0.9, abs=0.01)


def test_sigma_only_rescales(x):
    unit, scaled = sp.fit(x), sp.fit(4 * x, sigma=4)
    assert scaled.tau == unit.tau
    assert scaled.mean == pytest.approx(4 * unit.mean)
    assert scaled.variance == pytest.approx(16 * unit.variance)


def test_the_plug_in_counts_large_observations_of_either_sign():
    assert sp.fit([0] * 97 + [4, -4, 3], tau="plug-in").tau == 2 / 100


def test_noise_lands_on_the_lower_bound_and_says_so():
    result = sp.fit(stats.norm.ppf(np.linspace(0.01, 0.99, 200)))
    assert (result.tau, result.selected.sum()) == (1 / 200, 0)
    assert "lower bound" in result.notice


def test_a_tau_written_in_the_prior_is_kept_even_if_it_is_one():
    result = sp.fit([0, 1000], "horseshoe(tau=1)")
    assert (result.rule, result.mean[0]) == ("given", 0)
    assert result.variance[0] == pytest.approx(1 / 3, rel=1e-12)
    assert result.mean[1] == pytest.approx(1000 - 2 / 1000, abs=1e-7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sigma": 0}, "sigma must be positive"),
        ({"level": 95}, "between 0 and 1"),
        ({"tau": -1}, "tau must be positive"),
        ({"tau": "best"}, "mml or plug-in"),
        ({"tau": 0.1, "prior": "horseshoe(tau=0.2)"}, "twice"),
        ({"prior": "half_cauchy"}, "no tau"),
        ({"prior": "tpbn(a=1)"}, "needs a value for b"),
        ({"x": [1, float("nan")]}, "observation 2"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.fit(**{"x": [1, 2]} | options)


def test_the_command_keeps_labels_as_text(cli, tmp_path):
    data, picture = tmp_path / "data.csv", tmp_path / "fit.png"
    data.write_text("id,mean,z\n007,=1+1,6\nb,-2.5,0.1\n")
    outcome = cli("fit", data, "--tau", "0.1", "--format", "csv", "--plot", picture)
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [(r["id"], r["mean_label"], r["selected"]) for r in rows] == [
        ("007", "'=1+1", "true"),
        ("b", "-2.5", "false"),
    ]
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert cli("fit", data, "--format", "json").records[0]["mean_label"] == "=1+1"


def test_the_command_will_not_overwrite_its_input(cli, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("z\n1\n2\n")
    assert cli("fit", data, "--out", data).status == 2
    assert data.read_text() == "z\n1\n2\n"


@pytest.mark.parametrize("x", [np.array([1 + 5j, 2]), np.array([1, 2], "M8[D]"), [10**400, 1]])
def test_what_numpy_would_cast_is_refused(x):
    with pytest.raises(sp.InputError, match="real numbers"):
        sp.fit(x, tau=0.1)
