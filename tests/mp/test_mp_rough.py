"""Priors that no proof reaches, or that a plain quadrature gets wrong without a sign."""

import pytest
import sympy as sy
from hypothesis import given, settings
from hypothesis import strategies as st
from mp_support import agree, mp, real

import shrinkproof as sp
from shrinkproof.numerics.engines.mp import engine, quadrature
from shrinkproof.numerics.engines.mp.integrals import KappaRule
from shrinkproof.theory.quantities import M0, M1, Quantity

HOW = {"digits": 12, "method": "mpmath"}
ROOT_PI = mp.sqrt(mp.pi)

pytestmark = pytest.mark.slow


def area(h, s=1):
    """The integral of kappa^(s-1) h over (0, 1)."""
    return sp.moment(sp.u_shaped(a=s - 1, b=1, h=h), 2, 0, **HOW)


@pytest.mark.parametrize(
    ("h", "expected"),
    [
        ("1 + 1e4*exp(-1e8*(kappa - 1/3)^2)", 1 + ROOT_PI),
        ("1 + 1e100*exp(-1e200*(kappa - 1/3)^2)", 1 + ROOT_PI),
        ("1 + 1e9*exp(-1e18*(kappa^2 - 1.4*kappa + 0.49))", 1 + ROOT_PI),
        ("1 + 1e30*exp(2e60*(cos(kappa - 0.6) - 1))", 1 + ROOT_PI),
        ("1 + 1e30*exp(-1e60*sin(4*kappa)^2)", 1 + 3 * ROOT_PI / 8),
        ("1 + 1e10*exp(-1e20*log(5*kappa)^2)", 1 + ROOT_PI / 5),
        ("1 + 1e-20/(1e-40 + (kappa - 0.9)^2)", 1 + mp.pi),
        ("1 + 1e6*(tanh(1e9*(kappa - 0.3)) - tanh(1e9*(kappa - 0.300001)))", 3),
        ("1 + max(0, 1e6 - 1e12*abs(kappa - 0.3))", 2),
        ("1 + 1e50*exp(-1e50*(1 - kappa))", 2),
        ("1 + 1e3*(4*kappa*(1 - kappa))^1e6", 1 + 500 * mp.beta(0.5, 10**6 + 1)),
    ],
)
def test_a_narrow_spike_is_found(h, expected):
    assert agree(area(h), expected)


@settings(max_examples=4)
@given(centre=st.fractions("1/100", "99/100", max_denominator=997), digits=st.integers(4, 12))
def test_a_spike_is_found_wherever_it_is(centre, digits):
    h = f"1 + 1e{digits}*exp(-1e{2 * digits}*(kappa - {centre})^2)"
    assert agree(area(h, s=2), 0.5 + ROOT_PI * real(centre))


@pytest.mark.parametrize(
    ("h", "s", "expected"),
    [
        ("1 + abs(kappa - 1/3)", 1, real("23/18")),
        ("min(1, 3*kappa, 4*(1 - kappa))", 1, real("17/24")),
        ("1 + abs(sin(10*pi*kappa))", 1, 1 + 2 / mp.pi),
        ("2 + cos(1000*kappa)", 1, 2 + mp.sin(1000) / 1000),
        ("2 + sin(log(kappa))", 1, 1.5),
        ("(1 - cos(kappa))/kappa^2", 1, mp.si(1) + mp.cos(1) - 1),
        ("1/(1 + kappa) - 1/(1 + 2*kappa)", -0.5, 2 * mp.sqrt(2) * mp.atan(mp.sqrt(2)) - mp.pi / 2),
        ("(1 + log(1/kappa))^-1.01", 0, 100),
        ("1/((1 + log(1/kappa))*(1 + log(1 + log(1/kappa)))^2)", 0, 1),
        ("2 + sin(1/kappa)", 1, 2 + mp.sin(1) - mp.ci(1)),
        ("1 + sin(1/(1 - kappa))^2", 1, 1 + mp.sin(1) ** 2 + mp.pi / 2 - mp.si(2)),
    ],
)
def test_kinks_cancellation_slow_tails_and_oscillation(h, s, expected):
    assert agree(area(h, s), expected)


@pytest.mark.parametrize(
    "h", ["2 + sin(1/kappa)", "1 + exp(-1e12*(kappa - 1/3)^2)", "sin(kappa)^2 + cos(kappa)^2"]
)
def test_delta_is_the_sum_of_its_parts_for_a_rough_h(h):
    prior = sp.u_shaped(a=0, b="1/2", h=h)
    first, second = (real(part(prior, 3, 3, **HOW)) for part in (sp.delta1, sp.delta2))
    assert agree(sp.delta(prior, 3, 3, digits=10, method="mpmath"), (first - 1) / 2 + second)


def test_an_oscillation_is_not_averaged_under_a_peak_as_narrow_as_its_period():
    """In x = 1/kappa the moment is a Bessel integral, which peaks at x = 1000 with width 2."""

    def laplace(c):
        return 2 * mp.sqrt(c / 10**8) * mp.besselk(1, 2 * mp.sqrt(c * 10**8))

    prior = sp.u_shaped(a=0, b=1, h="exp(-100/kappa)*(2 + cos(1/kappa))")
    expected = 2 * laplace(mp.mpf(100)) + laplace(mp.mpc(100, 1)).real
    assert agree(sp.moment(prior, 2, 10**8, **HOW), expected)


def test_a_second_mode_beyond_a_deep_valley():
    """exp(-w kappa) h is symmetric, with half of the mass at each end."""
    prior = sp.u_shaped(a=0, b=1, h="exp(1e9*kappa^2)")
    assert agree(sp.phi(prior, 2, 1e9, **HOW), 10**9)


def test_a_value_that_is_exactly_0_is_refused(monkeypatch):
    monkeypatch.setattr(engine, "_MOST_EXTRA", 200)
    nothing = Quantity("nothing", 2 * M1 - M0)
    with pytest.raises(sp.PrecisionError, match="may be exactly 0"):
        engine.evaluate(nothing, sp.u_shaped(a=1, b=1), 0, [sy.S.Zero], 50)


def test_oscillation_that_cannot_be_followed_is_refused(monkeypatch):
    monkeypatch.setattr(quadrature, "_NODES", 500)
    with pytest.raises(sp.PrecisionError, match="work limit"):
        area("3 + sin(1/kappa) + cos(sqrt(2)/kappa)")


def test_endless_spikes_are_refused():
    with pytest.raises(sp.PrecisionError, match="too many kinks or spikes"):
        area("1 + exp(-1e6*sin(1/kappa)^2)")


@pytest.mark.parametrize("f", [lambda point: 1, lambda point: 1 / (1 - point.log_kappa)])
def test_a_divergent_integral_is_refused(f):
    with pytest.raises(sp.PrecisionError, match="diverges"):
        KappaRule(60, powers=(0, 1)).integrate(lambda point: [f(point)])


def test_a_rule_with_breaks_on_a_subinterval():
    third = sy.Rational(1, 3)
    rule = KappaRule(90, powers=(1, third), breaks=[sy.S.Half, sy.Rational(1, 5)], lo=third)
    found = rule.integrate(lambda point: [1, point.kappa > 0.5, 0])
    exact = [3 * mp.cbrt(real("2/3")), 3 * mp.cbrt(0.5), 0]
    for number, expected in zip(found, exact, strict=True):
        assert abs(expected - number.centre) <= number.error < 2**-85


@pytest.mark.parametrize(
    ("constant", "expected"),
    [
        ("1e80*abs(loggamma(1 + 1e-80))", mp.euler),
        ("1e80*log(1 + 1e-80)", 1),
        ("1e40*acos(1 - 1e-80)", mp.sqrt(2)),
        ("exp(185)*loggamma(1 + exp(-185))", -mp.euler),
    ],
)
def test_a_constant_whose_argument_rounds_to_1(constant, expected):
    assert agree(area(f"2 + kappa*{constant}"), 2 + expected / mp.mpf(2))
    w = 2 + expected
    assert agree(sp.moment("u_shaped(a=0, b=1)", 2, f"2 + {constant}", **HOW), -mp.expm1(-w) / w)


def test_mass_as_far_out_as_a_constant_can_put_it():
    expected = 1 + ROOT_PI * mp.exp(0.25)
    assert agree(area("1 + exp(1e10 - (log(kappa) + 1e10)^2)"), expected)


def test_a_low_but_long_tail_behind_a_falling_kernel():
    expected = mp.exp(-700) * (10**300 + mp.ei(700) - mp.euler - mp.ln(700))  # Up to O(b).
    assert agree(sp.moment("u_shaped(a=0, b=1e-300)", 2, 700, **HOW), expected)
