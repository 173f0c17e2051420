"""Rows with their own errors, against each row alone at its own global scale."""

import numpy as np
import pytest

import shrinkproof as sp


def table(count, seed=0):
    draw = np.random.default_rng(seed)
    s = np.exp(draw.normal(-3, 0.4, count))
    theta = np.where(draw.random(count) < 0.3, 0.3 * draw.standard_t(3, count), 0)
    return 7 + theta + s * draw.normal(size=count), s


def log_likelihood(x, s, centre, tau):
    """The horseshoe's, by the trapezoid rule in log lambda."""
    scale = np.exp(np.arange(-40, 40, 0.1))
    variance = s[:, None] ** 2 + (tau * scale) ** 2
    normal = np.exp(-((x - centre)[:, None] ** 2) / (2 * variance)) / np.sqrt(variance)
    return np.log(normal @ (scale / (1 + scale**2))).sum()


@pytest.mark.parametrize(("prior", "count"), [("horseshoe", 2500), ("gdp(alpha=2, eta=1)", 12)])
def test_each_row_is_that_of_its_own_scale(prior, count):
    x, s = table(count)
    found = sp.fit(x, prior, se=s, centre=7, tau=0.02)
    for i in (0, 1, 2, np.argmin(abs(found.lower - 7)), np.argmax(x)):
        own, z = sp.parse_prior(prior).bind(tau=0.02 / s[i]), (x[i] - 7) / s[i]
        assert found.mean[i] - 7 == pytest.approx(s[i] * sp.posterior_mean(own, z), rel=1e-9)
        assert found.variance[i] == pytest.approx(
            s[i] ** 2 * sp.posterior_variance(own, z), rel=1e-9
        )
        ends = (np.array([found.lower[i], found.upper[i]]) - 7) / s[i]
        assert sp.posterior_tail(own, z, ends) == pytest.approx([0.975, 0.025], abs=1e-6)


def test_tau_and_the_centre_maximise_the_likelihood():
    x, s = table(60)
    found = sp.fit(x, se=s, centre="estimate")
    best = log_likelihood(x, s, found.centre, found.tau)
    for shift, factor in ((1e-6, 1), (-1e-6, 1), (0, 1.0001), (0, 0.9999)):
        assert log_likelihood(x, s, found.centre + shift, found.tau * factor) < best


def test_the_centre_is_the_larger_of_two_clusters():
    x = np.r_[np.linspace(-0.5, 0.5, 12), np.linspace(19, 21, 5), np.linspace(40, 90, 9)]
    assert abs(sp.fit(x, centre="estimate", tau=0.01).centre) < 0.1


def test_a_change_of_units_changes_nothing():
    x, s = table(20)
    one, other = sp.fit(x - 7, se=s), sp.fit(1e6 * (x - 7), se=1e6 * s)
    assert other.tau == pytest.approx(1e6 * one.tau, rel=1e-7)
    assert other.upper == pytest.approx(1e6 * one.upper, rel=1e-6)


def test_equal_errors_are_one_sigma():
    x = np.array([0.2, -0.8, 0.6, 2.4, -1.6, 10])
    even, uneven = sp.fit(x, sigma=2), sp.fit(x, se=np.full(6, 2))
    assert uneven.tau == pytest.approx(2 * even.tau, rel=1e-8)
    assert uneven.lower == pytest.approx(even.lower, rel=1e-6)
    assert ("noise sigma = 2" in repr(even), "errors from 2 to 2" in repr(uneven)) == (True, True)


@pytest.mark.parametrize("cell", ["0", "-0.1", "Inf", "NA", ""])
def test_a_bad_error_is_refused_with_its_row(cli, tmp_path, cell):
    (path := tmp_path / "data.csv").write_text(f"id,b,se\na,0.1,0.2\nb,0.5,{cell}\n")
    outcome = cli("fit", path, "--se", "se")
    assert (outcome.status, "row 2 (line 3): se is" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"se": [1, 0]}, "row 2"),
        ({"se": [1]}, "2 observations, but 1"),
        ({"se": [1, 1], "sigma": 1}, "not both"),
        ({"se": [1, 1], "tau": "plug-in"}, "plug-in"),
        ({"centre": "middle"}, "centre must be"),
    ],
)
def test_a_bad_request(options, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.fit([1, 2], **options)
