"""The mpmath engine against stored values and closed forms."""

import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mp_support import agree, mp, real
from reference_rows import SPARSE, U_SHAPED

import shrinkproof as sp
from shrinkproof.numerics.quantities.evaluate import evaluate

HOW = {"digits": 25, "method": "mpmath"}


def fractions(lo, hi):
    return st.fractions(lo, hi, max_denominator=1000)


@pytest.mark.parametrize("row", U_SHAPED + SPARSE, ids=lambda row: row.id)
def test_reference_row(row):
    value = evaluate(row.quantity, row.prior, row.p, row.at, row.digits, "mpmath")
    assert row.matches(value)
    assert not value.proven


def kummer(s, b, w):
    return mp.beta(s, b) * mp.hyp1f1(s, s + b, -w)


@given(s=fractions("1/1000", 50), b=fractions("1/1000", 5), w=fractions(0, 10**4))
@example(s=1, b=1e-12, w=3)
@example(s=1e-9, b=1, w=1e300)
def test_a_moment_with_h_1_is_a_confluent_function(s, b, w):
    prior = sp.u_shaped(a=f"{s} - 2", b=b)
    assert agree(sp.moment(prior, 4, w, **HOW), kummer(real(s), real(b), real(w)))


@pytest.mark.parametrize("start", [0, 700, 10**6])
def test_a_table_of_crowded_points(start):
    ws = [f"{start} + {i}^2/7" for i in range(30)]
    table = sp.phi("u_shaped(a=1/3, b=3/4)", 6, ws, digits=40, method="mpmath")
    s, b = real("10/3"), real("3/4")
    for w, value in zip(map(real, ws), table, strict=True):
        assert agree(value, 2 * w * kummer(s + 1, b, w) / kummer(s, b, w))


@pytest.mark.parametrize("prior", ["horseshoe(tau=1e-8)", "tpbn(a=2, b=1/100, tau=1e20)"])
def test_a_crowded_table_keeps_the_error_that_it_claims(prior):
    xs = [f"{i}/3" for i in range(25)]
    table = sp.posterior_variance(prior, xs, digits=15, method="mpmath")
    for value, proven in zip(table, sp.posterior_variance(prior, xs, digits=45), strict=True):
        assert abs(real(value) - proven) <= value.error
        assert agree(value, proven)


def test_hundreds_of_digits():
    with mp.workdps(330):
        expected = kummer(real("11/2"), real("1/2"), 5)
        assert agree(sp.moment("half_cauchy", 10, 5, digits=300, method="mpmath"), expected)


@pytest.mark.parametrize("w", [0, "1e-20", 300])
@pytest.mark.parametrize(
    "h",
    [
        "(1 + log(1/kappa))^-2",
        "1 + abs(log(1 + kappa) - 1/2)",
        "1 + sqrt(abs(kappa - 1/3))",
        "max(1, 2*kappa)",
    ],
)
def test_delta_is_the_sum_of_its_parts(h, w):
    """(3.13), which integrates by parts and so ties the kernels and H to the plain moments."""
    prior = sp.u_shaped(a="-1/2", b="1/3", h=h)
    first, second = (real(part(prior, 7, w, **HOW)) for part in (sp.delta1, sp.delta2))
    delta = sp.delta(prior, 7, w, digits=20, method="mpmath")
    assert agree(delta, 2 + 2 * first / 3 + second)


def test_delta2_with_h_1_is_exponentially_small():
    s, b, w = real("7/2"), real("1/2"), 10**7
    ends = 2 * (s + 1) * mp.beta(s + 1, b) / kummer(s + 1, b, w) - s * mp.beta(s, b) / kummer(
        s, b, w
    )
    assert agree(sp.delta2("half_cauchy", 6, w, **HOW), mp.exp(-w) * ends)


@pytest.mark.parametrize("x", ["1e-30", "1/2", 8, 10**6])
def test_marginals_in_closed_form(x):
    z = real(x) / mp.sqrt(2)
    dawson = z * mp.hyp1f1(1, 1.5, -(z**2))
    assert agree(sp.marginal("horseshoe", x=x, **HOW), 2 * dawson / (mp.pi**1.5 * real(x)))
    expected = -mp.expm1(-(z**2)) / (mp.sqrt(2 * mp.pi) * real(x) ** 2)
    assert agree(sp.marginal("strawderman_berger", x=x, **HOW), expected)


@pytest.mark.parametrize(("tau", "x"), [("0.1", 3), ("2", -1), ("0.5", 6)])
def test_the_horseshoe_mean_is_a_ratio_of_humbert_functions(tau, x):
    def humbert(c):
        z, y = mp.mpf(x * x) / 2, 1 - real(tau) ** -2
        weights = (mp.rf(0.5, j) * z**j / (mp.rf(c, j) * mp.factorial(j)) for j in range(110))
        return mp.fsum(t * mp.hyp2f1(1, j + 0.5, c + j, y) for j, t in enumerate(weights))

    with mp.workdps(35):
        expected = x * (1 - 2 * humbert(2.5) / (3 * humbert(1.5)))
    assert agree(sp.posterior_mean(sp.horseshoe(tau=tau), x, **HOW), expected)


def test_the_cases_that_the_r_package_gets_wrong():
    assert str(sp.posterior_mean("horseshoe(tau=1e-6)", 5, digits=5, method="mpmath")) == "0.035465"
    assert agree(sp.posterior_variance("horseshoe", 0, **HOW), real("1/3"))


def test_the_horseshoe_at_tau_1e_300():
    """To first order in tau, the weight is tau (2/pi) 1F1(1/2; 3/2; x^2/2) until it nears 1."""
    prior = "horseshoe(tau=1e-300)"
    for x, weight in zip((0, 30), sp.shrinkage_weight(prior, [0, 30], **HOW), strict=True):
        assert agree(weight, real("2e-300/pi") * mp.hyp1f1(0.5, 1.5, x * x / 2))
    far = sp.posterior_mean(prior, 10**6, digits=20, method="mpmath")
    assert agree(far, 10**6 - real("2e-6"))


@pytest.mark.parametrize("family", ["horseshoe_plus(", "gdp(alpha=1, eta=1, "])
def test_the_engines_agree_at_tau_1e_300(family):
    prior, xs = f"{family}tau=1e-300)", [0, 37, 10**6]
    proven = sp.posterior_variance(prior, xs, digits=30)
    assert all(map(agree, sp.posterior_variance(prior, xs, **HOW), proven))


@pytest.mark.parametrize("prior", ["strawderman_berger", "horseshoe(tau=100)"])
def test_a_weight_that_starts_at_one_half_or_more_has_threshold_0(prior):
    assert sp.threshold(prior, **HOW) == 0


def test_a_threshold_just_above_0():
    prior = "tpbn(a=1/2, b=1 - 1e-30)"
    assert agree(sp.threshold(prior, **HOW), sp.threshold(prior, digits=30))


@pytest.mark.parametrize(("p", "norm"), [(1, 3), (2, 1e6), (10**5, 1000)])
def test_the_engines_agree_on_risk(p, norm):
    risk = sp.risk("half_cauchy", p, norm, digits=10, method="mpmath")
    assert agree(risk, sp.risk("half_cauchy", p, norm))


def test_a_risk_that_comes_from_far_out_in_the_tail():
    """The loss falls like tau^4 exp(-x^2/2), and only then rises to about tau^3 near x = 26."""
    prior, x = "tpbn(a=3/2, b=1/2, tau=1e-50)", np.linspace(-35, 35, 7001)
    loss = sp.posterior_mean(prior, x) ** 2
    expected = np.trapezoid(loss * np.exp(-(x**2) / 2), x) / np.sqrt(2 * np.pi)
    assert agree(sp.risk(prior, 1, 0, digits=8, method="mpmath"), expected)


def test_the_callers_precision_is_neither_used_nor_moved():
    with mpmath.workprec(10):
        value = sp.posterior_variance("horseshoe", 0, **HOW)
        assert mpmath.mp.prec == 10
    assert agree(value, real("1/3"))
