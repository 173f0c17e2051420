"""A prior's own densities, against their closed forms in mpmath."""

import math

import mpmath as mp
import numpy as np
import pytest

import shrinkproof as sp


def horseshoe(z):
    return mp.exp(z**2 / 2) * mp.e1(z**2 / 2) / mp.sqrt(2 * mp.pi**3)


OF_THETA = {  # At tau = 1.
    "horseshoe": horseshoe,
    "lasso": lambda z: mp.exp(-z) / 2,
    "cauchy": lambda z: 1 / (mp.pi * (1 + z**2)),
    "normal_gamma(shape=1/2)": lambda z: mp.besselk(0, z) / mp.pi,
    "polynomial_tail(a=1/2, L=7*t/(1 + t))": horseshoe,
}


@pytest.fixture(autouse=True)
def _many_digits():
    with mp.workdps(50):
        yield


@pytest.mark.parametrize("name", OF_THETA)
@pytest.mark.parametrize(("tau", "theta"), [("1", "-3"), ("1e-12", "1e-20")])
def test_the_density_of_theta_is_proven(name, tau, theta):
    found = sp.prior_density(sp.parse_prior(name).bind(tau=tau), theta, digits=25)
    truth = OF_THETA[name](abs(mp.mpf(theta) / mp.mpf(tau))) / mp.mpf(tau)
    assert found.proven
    assert abs(found - truth) <= found.error + 1e-45 * truth <= 1e-24 * truth


@pytest.mark.parametrize("name", OF_THETA)
def test_doubles_follow_the_log_density_beyond_their_own_range(name):
    thetas = np.geomspace(1e-9, 3e3, 12)
    truth = [float(mp.log(OF_THETA[name](mp.mpf(theta)))) for theta in thetas]
    assert sp.prior_log_density(name, -thetas) == pytest.approx(truth, rel=1e-12, abs=1e-12)
    assert sp.prior_density(name, thetas) == pytest.approx(np.exp(truth), rel=1e-11, abs=0)


def test_a_long_array_is_as_right_as_a_short_one():
    thetas = np.random.default_rng(1).standard_cauchy(20_000)
    truth = -np.log(np.pi * (1 + thetas**2))
    assert abs(sp.prior_log_density("cauchy", thetas) / truth - 1).max() < 1e-12


def test_mpmath_gives_the_same_digits_unproven():
    found = sp.prior_density("horseshoe", 2, digits=20, method="mpmath")
    assert not found.proven
    assert abs(found / horseshoe(mp.mpf(2)) - 1) < 1e-20


def test_the_density_at_zero_is_its_limit():
    assert abs(sp.prior_density("lasso(tau=2)", 0, digits=20) - 0.25) < 1e-20
    assert abs(sp.prior_density("cauchy", 0, digits=20) - 1 / mp.pi) < 1e-20
    assert sp.prior_density("horseshoe", 0) == sp.prior_log_density("horseshoe", 0) == math.inf


@pytest.mark.parametrize("tau", ["1", "1e-100"])
def test_lambda_is_half_cauchy_at_every_global_scale(tau):
    found = sp.prior_density(sp.horseshoe(tau), lambda_=["1e-30", 3, "1e30"], digits=30)
    for value, scale in zip(found, ("1e-30", 3, "1e30"), strict=True):
        assert value.proven
        assert abs(value * mp.pi * (1 + mp.mpf(scale) ** 2) / 2 - 1) < 1e-29


def test_kappa_is_beta():
    found = sp.prior_log_density("tpbn(a=2, b=3)", kappa="1/4", digits=30)
    assert abs(found - mp.log(mp.mpf(27) / 16)) < 1e-30


@pytest.mark.parametrize("prior", ["half_cauchy", "density(1/(1 + lambda^2))"])
def test_a_density_that_need_not_integrate_to_one_says_so(cli, prior):
    result = cli("value", "density", prior, "--at", "kappa=1/2")
    assert result.status == 0
    assert "need not integrate to 1" in result.err


@pytest.mark.parametrize(
    ("at", "cause"),
    [("kappa=1", "between 0 and 1"), ("lambda=0", "positive"), ("x=1", "theta")],
)
def test_a_point_outside_the_range_is_refused(cli, at, cause):
    result = cli("value", "density", "horseshoe", "--at", at)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_log_prob_that_forgets_its_scale_is_caught(tmp_path):
    rows = sp.reference_values("log_density", "cauchy", at={"tau": "1, 0.1", "theta": "-2, 5"})
    lines = ["tau,theta,log_density"]
    for row in rows:
        z = float(row["theta"]) / float(row["tau"])
        lines.append(f"{row['tau']},{row['theta']},{-math.log(math.pi * (1 + z * z))!r}")
    (path := tmp_path / "results.csv").write_text("\n".join(lines))
    assert [row.status for row in sp.grade(path, prior="cauchy").rows] == ["pass"] * 2 + [
        "fail"
    ] * 2


@pytest.mark.parametrize("variable", ["theta", "lambda", "kappa"])
def test_a_hard_fixture_passes_its_own_grading(cli, tmp_path, variable):
    path = tmp_path / "fixture.csv"
    points = [] if variable == "theta" else ["--at", f"{variable}=0.3"]
    made = cli("value", "log_density", "horseshoe(tau=1e-12)", "--hard", *points, "--out", path)
    assert made.status == 0
    assert variable in path.read_text().splitlines()[0].split(",")
    assert cli("grade", path, "--column", "value", "--digits", 13).status == 0


def test_a_density_of_exactly_one_has_the_logarithm_zero():
    prior = "density(cases(lambda < 3, 1/(1 + lambda^2), 0))"  # 1/(2 sqrt(kappa (1 - kappa)))
    (record,) = sp.reference_values("log_density", prior, at={"kappa": "1/2"})
    assert (float(record["value"]), record["proven"]) == (0, True)


def test_a_double_holds_every_hard_point():
    records = sp.reference_values("log_density", "lasso", hard=True, digits=5)
    assert min(float(record["theta"]) for record in records) > 0


def test_a_mixing_integrand_that_is_negligible_long_before_its_end():
    prior = "density(integral(exp(-t*u - u^3), u, 0, oo))"
    (record,) = sp.reference_values("density", prior, at={"lambda": 1}, digits=12)
    expected = 2 * mp.quad(lambda u: mp.exp(-u - u**3), [0, 1, 2, 6])  # dt = 2 lambda dlambda
    assert not record["proven"]
    assert float(record["value"]) == pytest.approx(float(expected), rel=1e-11)
