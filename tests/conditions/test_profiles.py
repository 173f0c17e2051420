"""H, H1 and H2 against routes that share nothing with them: differences and running minima."""

import mpmath
import numpy as np
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.conditions.envelope import envelope
from shrinkproof.theory.formulas.symbols import KAPPA, named
from shrinkproof.theory.minimax.profile import Bounds
from shrinkproof.theory.work import MILLION, at_most

GRID = np.linspace(0, 1, 40_001)[1:]


def tenths(low, high):
    return st.integers(10 * low, 10 * high).map(lambda n: sy.Rational(n, 10))


POSITIVE = tenths(0, 4).map(lambda x: x + sy.Rational(1, 10))
SIGNED = tenths(-5, 5)
SHAPES = st.one_of(
    st.builds("(1 + {}*kappa)^({}) * exp({}*kappa)".format, POSITIVE, SIGNED, SIGNED),
    st.builds("exp({}*kappa + {}*kappa^2 + {}*kappa^3)".format, SIGNED, SIGNED, SIGNED),
    st.builds("2 + sin({}*kappa + {})".format, tenths(-20, 20), SIGNED),
    st.builds("(1 + {}*kappa^2)^({}) * (3 + cos({}*kappa))".format, POSITIVE, SIGNED, SIGNED),
)


def on_grid(expr, grid=GRID):
    return np.broadcast_to(sy.lambdify(KAPPA, expr, "numpy")(grid), grid.shape).astype(float)


def running_minimum(H):
    return np.minimum.accumulate(np.minimum(H, 0))


@given(h=SHAPES, kappa=st.sampled_from(["1e-9", "0.3", "0.77", "0.999"]))
def test_H_is_the_slope_of_log_h_in_log_kappa(h, kappa):
    prior = sp.u_shaped(0, "1/2", h)
    log_h = sy.lambdify(KAPPA, sy.log(prior.h), "mpmath")
    with mpmath.workdps(40):
        expected = mpmath.diff(lambda t: log_h(mpmath.exp(t)), mpmath.log(mpmath.mpf(kappa)))
        found = sp.derive(prior, 10).H.subs(KAPPA, sy.Rational(kappa)).evalf(30)
        assert abs(found - expected) < 1e-25


@given(h=SHAPES)
def test_H1_and_H2_match_a_running_minimum(h):
    found = sp.derive(sp.u_shaped(0, "1/2", h), 10)
    H = on_grid(found.H)
    H1 = running_minimum(H)
    assert on_grid(found.H1) == pytest.approx(H1, abs=1e-5)
    assert on_grid(found.H2)[::100] == pytest.approx((H - H1)[::100], abs=1e-5)
    assert float(found.max_H2) == pytest.approx((H - H1).max(), abs=1e-5)
    assert float(found.H1_at_1) == pytest.approx(H1[-1], abs=1e-5)
    numeric = envelope(found.prior)
    assert [float(numeric.H1(k)) for k in GRID[::997]] == pytest.approx(H1[::997], abs=1e-5)
    assert [float(numeric.H2(k)) for k in GRID[::997]] == pytest.approx((H - H1)[::997], abs=1e-5)


@pytest.fixture(
    scope="module",
    params=[
        "(1 + 2*kappa)^c * exp(d*kappa)",
        "exp(c*kappa + d*kappa^2)",
        "exp(c*kappa + d*kappa^2 + kappa^3)",
        "exp((c + d)*(kappa^3 - kappa^2))",
        "cos(kappa)^(c*d)",
    ],
)
def by_cases(request):
    return sp.derive(sp.u_shaped(0, "1/2", request.param), 10)


@given(c=SIGNED, d=SIGNED)
def test_every_case_that_holds_gives_the_running_minimum(by_cases, c, d):
    values = {named("c"): c, named("d"): d}
    H = on_grid(by_cases.H.subs(values))
    H1 = running_minimum(H)
    profiles = [case.profile for case in by_cases.cases if case.profile.when.subs(values)]
    assert profiles
    for profile in profiles:
        assert float(profile.max_H2.high.subs(values)) == pytest.approx((H - H1).max(), abs=1e-6)
        assert float(profile.H1_at_1.low.subs(values)) == pytest.approx(H1[-1], abs=1e-6)


@pytest.mark.parametrize("width", ["1e-4", "1e-12"])
def test_a_narrow_spike_is_not_missed(width):
    found = sp.derive(f"u_shaped(a=0, b=0.9, h=exp({width}*exp(-((kappa-0.37)/{width})^2)))", 40)
    # H is -2 kappa z exp(-z^2), with z = (kappa - 0.37)/width.
    peak = 0.37 * np.sqrt(2 / np.e)
    assert float(found.max_H2) == pytest.approx(peak, rel=3 * float(width))
    assert float(found.H1_at_1) == pytest.approx(-peak, rel=3 * float(width))
    assert found.max_H2.proven
    assert found.max_H2.digits == 15


@pytest.mark.parametrize(
    ("h", "max_H2", "H1_at_1", "breaks"),
    [
        ("exp(-abs(kappa - 1/2))", 1 / 2, -1, [1 / 2]),
        ("exp(abs(kappa - 1/3))", 4 / 3, -1 / 3, [1 / 3]),
        ("max(1, 3*kappa)", 1, 0, [1 / 3]),
        ("min(1 + kappa, 1.3, 2 - kappa)", 3 / 13, -1, [0.3, 0.7]),
    ],
)
def test_H_may_jump(h, max_H2, H1_at_1, breaks):
    found = sp.derive(sp.u_shaped(0, 0.9, h), 20)
    assert (float(found.max_H2), float(found.H1_at_1)) == pytest.approx(
        (max_H2, H1_at_1), abs=1e-15
    )
    assert [float(x) for x in envelope(found.prior).breaks] == pytest.approx(breaks, abs=1e-15)


def test_break_points_reach_any_precision():
    found = envelope(sp.u_shaped(h="2 + sin(6*kappa)"), 300)
    with mpmath.workprec(330):
        assert abs(found.breaks[0] - mpmath.pi / 12) < 2**-300
        slope = mpmath.diff(
            lambda k: k * mpmath.cos(6 * k) / (2 + mpmath.sin(6 * k)), found.breaks[1]
        )
        assert abs(slope) < 2**-295


def test_a_cusp_gives_no_number_and_no_verdict():
    found = sp.derive("u_shaped(a=0, b=0.9, h=1+sqrt(abs(kappa-1/2)))", 20)
    assert isinstance(found.max_H2, Bounds)
    assert found.max_H2.high == sy.oo
    assert (found.H1, found.theorem, found.sharper) == (None, False, False)
    with pytest.raises(sp.PrecisionError):
        envelope(found.prior)


def test_large_powers_are_never_multiplied_out():
    found = sp.derive("u_shaped(a=0, b=0.9, h=(1+kappa)^100000*exp(123456.789*kappa))", 10)
    assert found.max_H2 == 50_000 + sy.Rational("123456.789")


@pytest.mark.parametrize(
    ("h", "shapes"),
    [
        ("1 + abs(sin(7*kappa))", ["turns 5 times"]),
        ("max(kappa, 1 - kappa)^2", ["falls, then rises", "not monotone"]),
    ],
)
def test_a_jump_against_the_slope_counts_in_the_shape(h, shapes):
    assert sp.derive(sp.u_shaped(0, 0.9, h), 20).cases[0].profile.shape in shapes


def test_branches_that_tie_near_an_end_are_not_differentiated_again_and_again():
    h = "min(max(83, min(kappa, 0)), max(min(71*kappa + 7, min(-2*kappa, -2) + 81), kappa + 6))"
    with at_most(60 * MILLION) as allowance:
        found = sp.derive(sp.u_shaped("-3/4", "3/20", h), 5)
    assert not allowance.ran_out
    assert float(found.max_H2) == pytest.approx(71 / 78, abs=1e-14)  # h is 71 kappa + 7.
