"""The James-Stein risk, and the Tauberian ratio and its limit."""

import numpy as np
import pytest
from mp_support import agree, mp, real

import shrinkproof as sp
from shrinkproof.numerics.quantities import tauberian

LOG_ADJUSTED = "log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)"


def poisson_mixture(p, norm):
    """|Y|^2 is chi-squared with p + 2K degrees of freedom, for a Poisson K."""
    rate = real(norm) ** 2 / 2
    terms = (rate**k / mp.factorial(k) / (p - 2 + 2 * k) for k in range(300))
    return p - (p - 2) ** 2 * mp.exp(-rate) * mp.fsum(terms)


@pytest.mark.parametrize("p", [3, 10, 10**7])
def test_james_stein_risk(p):
    norms = [0, 0.5, 4, 10]
    expected = [poisson_mixture(p, norm) for norm in norms]
    values = sp.james_stein_risk(p, norms, digits=30)
    assert all(map(agree, values, expected))
    assert all(value.proven for value in values)
    doubles = sp.james_stein_risk(p, np.array(norms))
    np.testing.assert_allclose(doubles, np.array(expected, dtype=float), rtol=1e-13)


@pytest.mark.parametrize(("p", "norm", "cause"), [(2, 1, "p >= 3"), (5, -1, "negative")])
def test_james_stein_risk_refuses_bad_input(p, norm, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.james_stein_risk(p, norm)


@pytest.mark.parametrize("method", ["ball", "mpmath"])
def test_the_ratio_is_an_incomplete_gamma_function_when_b_is_1(method):
    """The constant of the prior, here 5, is no part of the ratio."""
    ratios = sp.tauberian_ratio(
        "density(5*kappa^(-1/2))", 4, [2, 30], k=1, digits=20, method=method
    )
    assert all(map(agree, ratios, [mp.gammainc(3.5, 0, w) for w in (2, 30)]))


def test_the_ratio_keeps_its_digits_when_h_cancels_at_1_over_w():
    prior = "u_shaped(a=0, b=1/2, h=(1 - cos(kappa))/kappa^2)"
    assert agree(sp.tauberian_ratio(prior, 10, 1e30, method="mpmath"), 24)


def test_a_logarithmic_ratio_nears_its_limit_at_the_rate_H():
    w = real("1e3000")
    H = real("3/4") / (1 + real("3/8") * mp.log(w))
    ratio = sp.tauberian_ratio(LOG_ADJUSTED, 10, "1e3000", method="mpmath")
    assert (real(ratio) / 24 - 1) / H == pytest.approx(mp.digamma(5), rel=1e-3)


@pytest.mark.parametrize(
    ("prior", "k", "expected"),
    [
        (LOG_ADJUSTED, 0, 24),
        (LOG_ADJUSTED, 1, 120),
        ("horseshoe(tau=1e-10)", 0, mp.gamma(5.5)),
        ("u_shaped(a=0, b=1/2, h=exp(-sqrt(log(1/kappa))))", 0, 24),
        ("u_shaped(a=0, b=1/2, h=sin(kappa))", 0, 120),
    ],
)
def test_the_limit(prior, k, expected):
    limit = sp.tauberian_limit(prior, 10, k, digits=12)
    assert agree(limit, expected)
    assert not limit.proven


def test_no_limit_is_given_where_the_ratio_oscillates(monkeypatch):
    monkeypatch.setattr(tauberian, "_LAST_LOG_W", 100)
    with pytest.raises(sp.PrecisionError, match="not seen to settle"):
        sp.tauberian_limit("u_shaped(a=0, b=1/2, h=2 + sin(log(kappa)))", 10, digits=5)


def test_requests_outside_the_theorem_are_refused():
    with pytest.raises(sp.InputError, match="must exceed 1"):
        sp.tauberian_ratio("half_cauchy", 5, [2, 1])
    with pytest.raises(sp.InputError, match="no finite limit"):
        sp.tauberian_limit("log_adjusted(a=-5, b=9/10, c1=1, c2=-2)", 10)
