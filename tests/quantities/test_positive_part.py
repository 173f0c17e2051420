"""The positive-part James-Stein risk, against the loss itself, without Stein's identity."""

import mpmath as mp
import pytest

import shrinkproof as sp


def loss(p, norm):
    """With S = |y|^2 and k Poisson, S is chi-square, and the mean of y.beta g(S) is 2k g(S)."""

    def given(k):
        def integrand(s):
            factor, half = 1 - (p - 2) / s, mp.mpf(p) / 2 + k
            density = (s / 2) ** (half - 1) * mp.exp(-s / 2) / (2 * mp.gamma(half))
            return (factor**2 * s - 4 * k * factor) * density

        return mp.quad(integrand, [p - 2, 2 * p + 2 * k, 8 * p + 8 * k, mp.inf])

    w = mp.mpf(norm) ** 2 / 2
    terms = (mp.exp(-w) * w**k / mp.factorial(k) * given(k) for k in range(24 if norm else 1))
    return 2 * w + mp.fsum(terms)


@pytest.mark.parametrize(("p", "norm"), [(3, 0), (5, 1), (200, 0)])
def test_the_risk_is_the_mean_loss(p, norm):
    found = sp.james_stein_risk(p, norm, digits=20, positive_part=True)
    with mp.workdps(28):
        assert abs(found - loss(p, norm)) <= 1e-24 + found.error <= 1e-19
    assert found.proven
    assert sp.james_stein_risk(p, norm, positive_part=True) == pytest.approx(float(found), 1e-12)


def test_it_dominates_james_and_stein_and_meets_them_far_out():
    norms = [0, 1, 3, 6, 1e6]
    gains = sp.james_stein_risk(6, norms) - sp.james_stein_risk(6, norms, positive_part=True)
    assert (gains[:-1] > 0).all()
    assert abs(gains[-1]) < 1e-14


def test_the_command_names_it_as_a_prior(cli):
    result = cli("value", "risk", "james_stein_plus", "-p", 4, "--at", "norm=0", "--format", "json")
    assert float(result.records[0]["value"]) == pytest.approx(4 / mp.e, 1e-14)


def test_a_large_dimension_at_which_arb_loses_half_its_bits():
    fine, rough = (sp.james_stein_risk(100_000, 1, digits=n, positive_part=True) for n in (60, 20))
    assert fine.proven
    assert abs(fine - rough) < 1e-18
