"""The engine's values against stored ones, closed forms, laws and the mpmath engine."""

from fractions import Fraction
from itertools import count

import mpmath
import pytest
import sympy as sy
from flint import arb, ctx, fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reference_rows import SPARSE, U_SHAPED

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.balls import enclose
from shrinkproof.numerics.engines.ball import engine
from shrinkproof.numerics.engines.ball.kernels import AnyMoments
from shrinkproof.numerics.engines.ball.moments import Moments, proving
from shrinkproof.numerics.engines.ball.pieces import Integrand
from shrinkproof.numerics.engines.ball.risk import Risk
from shrinkproof.numerics.quantities.evaluate import evaluate
from shrinkproof.theory.errors import ProofError
from shrinkproof.theory.quantities import DELTA, Moment


def fractions(low, high, denominator=20):
    return st.integers(int(low * denominator), int(high * denominator)).map(
        lambda n: Fraction(n, denominator)
    )


def assert_agree(proven, other, digits, slack=0):
    """`other` lies in the ball, and the ball is narrow."""
    assert proven.proven, proven.note
    with mpmath.workdps(2 * digits + 50):
        assert abs(proven - other) <= proven.error + slack
        assert proven.error <= abs(proven) * mpmath.mpf(10) ** -digits


def assert_matches_mpmath(name, prior, p, at, digits=12):
    other = evaluate(name, prior, p, at, digits + 10, "mpmath")
    assert_agree(evaluate(name, prior, p, at, digits), other, digits, other.error)


def kummer(s, b, w):
    """M_0 for h = 1."""
    with ctx.workprec(4000):
        s, b = enclose(s), enclose(b)
        return s.gamma() * b.gamma() / (s + b).gamma() * (-enclose(w)).hypgeom_1f1(s, s + b)


@pytest.mark.parametrize("row", U_SHAPED + SPARSE, ids=lambda row: row.id)
def test_reference_row_is_proven(row):
    value = evaluate(row.quantity, row.prior, row.p, row.at, row.digits)
    assert value.proven
    assert row.matches(value)


@given(
    s=fractions(0.05, 60),
    b=fractions(0.05, 3),
    w=st.one_of(fractions(0, 400), st.integers(3, 40).map(lambda n: Fraction(10**n, 3))),
    bits=st.integers(8, 160),
)
@example(s=Fraction(1, 1000), b=Fraction(1, 10**30), w=Fraction(0), bits=64)
@example(s=Fraction(500), b=Fraction(1, 2), w=Fraction(1000), bits=100)
def test_moments_enclose_kummers_function_at_any_precision(s, b, w, bits):
    moments = Moments(sp.u_shaped(s, b), 0, bits)
    for balls in (moments.once(w), moments.at(w)):
        for k, ball in enumerate(balls):
            assert ball.contains(kummer(s + k, b, w))
            assert ball.rel_accuracy_bits() >= bits - 8


def test_a_thousand_digits():
    value = sp.moment("u_shaped(a=0, b=3/4)", 10, 5, digits=1000)
    with mpmath.workdps(1030):
        assert_agree(value, mpmath.beta(5, 0.75) * mpmath.hyp1f1(5, 5.75, -5), 1000)


@pytest.mark.parametrize(
    ("prior", "exact"),
    [
        ("u_shaped(a=0, b=1, h=(1 - log(kappa))^(-11/10))", "10"),
        ("u_shaped(a=0, b=1, h=1/((3 - log(kappa)) * log(3 - log(kappa))^2))", "1/log(3)"),
        ("u_shaped(a=0, b=1, h=1/((1 - log(kappa)) * (2 - log(kappa))))", "log(2)"),
        ("u_shaped(a=1/100, b=1, h=log(kappa)^2)", "2000000"),
        ("u_shaped(a=1/10, b=1, h=2 + sin(log(kappa)))", "20 - 100/101"),
        ("u_shaped(a=1, b=1, h=1 + abs(kappa - 1/3))", "23/18"),
        ("u_shaped(a=1, b=1, h=min(kappa, 1/3))", "5/18"),
        ("u_shaped(a=1, b=1, h=1 + 1e4*exp(-((kappa - 0.3)/1e-4)^2))", "1 + sqrt(pi)"),
        ("u_shaped(a=1, b=1, h=1/(1e-8 + (kappa - 0.5)^2))", "20000*atan(5000)"),
        ("u_shaped(a=1, b=1, h=sin(pi*kappa)^(-1/2))", "gamma(1/4)/gamma(3/4)/sqrt(pi)"),
        ("u_shaped(a=-1, b=1, h=1 - cos(kappa))", "Si(1) + cos(1) - 1"),
        ("u_shaped(a=-1, b=1, h=exp(-1/kappa))", "exp(-1)"),
        ("u_shaped(a=1, b=1, h=(1 - cos(kappa))/sqrt(kappa - sin(kappa)))", "2*sqrt(1 - sin(1))"),
        (
            "u_shaped(a=1, b=1, h=expm1(1 - kappa)/sqrt(exp(1 - kappa) + kappa - 2))",
            "2*sqrt(E - 2)",
        ),
        ("u_shaped(a=-1, b=1, h=exp(-1/kappa^2)*sqrt(erfc(1/kappa)))", "sqrt(pi*erfc(1)**3)/3"),
        # SymPy's own sign of each of these three constants is wrong.
        (
            "u_shaped(a=1, b=1, h=exp(kappa*acosh(1.0000001)))",
            "(1 + sqrt(20000001))/10**7/log((10000001 + sqrt(20000001))/10**7)",
        ),
        ("u_shaped(a=1, b=1, h=1e12 + abs(tan(1.5707963268)))", "10**12 - tan(15707963268/10**10)"),
        ("u_shaped(a=1, b=1, h=2 + abs(atanh(0.9999999)))", "2 + log(19999999)/2"),
        ("density(1/cosh(lambda))", "pi/2"),
        ("gdp(alpha=2/3, eta=3, tau=1e-300)", "1"),
        ("horseshoe_plus(tau=1e-300)", "1"),
        ("inverse_gamma(alpha=3, beta=2, tau=1e100)", "1"),
    ],
)
def test_total_mass_of_hard_priors(prior, exact):
    (ball,) = Moments(sp.parse_prior(prior), 0, 70, [(0, 0)]).once(0)
    with ctx.workprec(300):
        assert ball.contains(arb(str(sy.sympify(exact).evalf(80))))
    assert ball.rel_accuracy_bits() >= 60


H_FORMULAS = [
    "(1 + {c}*log(1/kappa))^(-{d})",
    "(1 + {c}*kappa)^(-{d}) * exp({d}*kappa)",
    "2 + sin({c}*kappa)",
    "1/log(exp(1) + {c}/kappa)",
    "(1 - cos(kappa))/kappa^2 + {c}*sqrt(1 - kappa)",
    "atan({c}/kappa) * kappa^({d}*kappa)",
]


@settings(max_examples=15)
@given(
    h=st.sampled_from(H_FORMULAS),
    c=fractions(0.05, 8),
    d=fractions(0.05, 3),
    a=fractions(-1, 2),
    b=fractions(0.05, 2),
    p=st.integers(3, 40),
    w=fractions(0.05, 100),
    name=st.sampled_from(["delta", "phi", "marginal"]),
)
def test_mpmath_values_lie_in_narrow_balls(h, c, d, a, b, p, w, name):
    prior = sp.u_shaped(a, b, h.format(c=f"({c})", d=f"({d})"))
    assert_matches_mpmath(name, prior, p, {"w": w})


@settings(max_examples=10)
@given(
    family=st.sampled_from(["horseshoe(", "horseshoe_plus(", "half_t(nu=3,", "neg(a=3/4,"]),
    decades=st.integers(0, 300),
    x=st.one_of(fractions(0.05, 45), st.just(10**6)),
    name=st.sampled_from(["mean", "variance", "marginal"]),
)
def test_mpmath_values_lie_in_narrow_balls_for_any_tau(family, decades, x, name):
    assert_matches_mpmath(name, f"{family} tau=1e-{decades})", None, {"x": x})


@pytest.mark.parametrize(
    "h",
    [
        "1",
        "(1 - log(kappa))^-2",
        "2 + sin(6*kappa)",
        "1 + sqrt(1-kappa)",
        "1 + abs(kappa - 1/3)",
        "min(kappa, 1/3)",
        "max(kappa, 1/3)",
    ],
)
@pytest.mark.parametrize("w", [0, 5, 10**6])
def test_delta_is_the_sum_of_its_parts(h, w):
    prior = sp.u_shaped("1/2", "3/4", h)
    whole, first, second = (f(prior, 10, w, digits=20) for f in (sp.delta, sp.delta1, sp.delta2))
    assert first.proven
    assert second.proven
    with mpmath.workdps(60):
        assert_agree(whole, 2.5 + first / 4 + second, 20, first.error + second.error)


@pytest.mark.parametrize("prior", ["gdp(alpha=2/3, eta=3, tau=1/10)", "horseshoe_plus(tau=1/10)"])
def test_delta2_is_proven_for_the_families_with_special_functions(prior):
    assert_matches_mpmath("delta2", prior, 5, {"w": 3})


@pytest.mark.parametrize("bits", [1, 8, 30])
@pytest.mark.parametrize("w", [1, 40, 10**4, 10**40])
def test_the_excess_kernel_keeps_its_bits_at_any_w(w, bits):
    moments = AnyMoments(sp.u_shaped(3, "1/2"), 0, bits, [Moment(0, 0, "excess")])
    with proving(moments.precision):
        (ball,) = moments.once(arb(w))
    with ctx.workprec(400):
        assert ball.contains(kummer(3, fmpq(1, 2), w) - arb(-w).exp() * fmpq(16, 15))
    assert ball.rel_accuracy_bits() >= bits - 8


@pytest.mark.parametrize("bits", [1, 8, 100])
@pytest.mark.parametrize("root", [300, 10**15])
def test_a_peak_between_two_steep_exponentials(root, bits):
    (ball,) = Moments(sp.u_shaped(0, 1, "exp(-1/kappa)"), 1, bits + 20, [(0, 0)]).once(root**2)
    with ctx.workprec(400):
        assert ball.contains(arb.pi().sqrt() / root * arb(-2 * root).exp())
    assert ball.rel_accuracy_bits() >= bits - 8


def test_an_interrupted_rule_leaves_nothing_behind(monkeypatch):
    moments, calls, whole = Moments(sp.half_cauchy(), 1, 40), count(), Integrand.__call__

    def interrupted(f, at):
        if next(calls) == 3:
            raise KeyboardInterrupt
        return whole(f, at)

    monkeypatch.setattr(Integrand, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        moments.once(0)
    ball = moments.once(0)[0]
    assert ball.contains(2)
    assert ball.rad() < 1e-10


def test_a_grid_agrees_with_its_points_taken_singly():
    prior, ws = "log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)", [Fraction(n, 2) for n in range(300)]
    values = sp.delta(prior, 10, ws, digits=30)
    for index in (0, 1, 63, 64, 65, 128, 299):
        single = sp.delta(prior, 10, ws[index], digits=50)
        assert_agree(values[index], single, 30, single.error)


def test_a_cell_where_the_posterior_changes_mode_keeps_its_bits():
    moments = Moments(sp.inverse_gamma(alpha="1.822", beta="1.371", tau="1.31e-96"), 18, 26)
    for ball, single in zip(moments.at(864), moments.once(864), strict=True):
        assert ball.overlaps(single)
        assert ball.rel_accuracy_bits() >= 18


def test_precision_rises_through_a_thousand_bits_of_cancellation():
    assert str(sp.delta("half_cauchy", 5, "1e300", digits=10)) == "-2.500000000e-300"


@pytest.mark.parametrize(("p", "norm"), [(1, 2), (2, 0), (7, 3), (300, 20)])
def test_risk_of_a_prior_that_is_nearly_a_point_mass(p, norm):
    """kappa is 1/2 within 1e-5, so the estimator is y/2."""
    ball = Risk(sp.u_shaped(10**10, 10**10), p, 24).excess(norm)
    assert abs(ball + p - fmpq(p + norm**2, 4)) < 1e-5 * p


@pytest.mark.parametrize("bits", [4, 12, 30])
def test_rough_risk_holds_the_stored_value(bits):
    ball = Risk(sp.half_cauchy(), 3, bits).excess(4)
    assert ball.contains(arb("0.5628198504976142601"))
    assert ball.rad() < 2.0**-bits * 10


def test_a_risk_whose_integrand_is_never_bounded_is_refused(monkeypatch):
    monkeypatch.setattr(Risk, "_gain_bound", lambda *_: arb("inf"))
    with pytest.raises(ProofError, match="too many points"):
        Risk(sp.half_cauchy(), 3, 8).excess(4)


def test_a_risk_that_cancels_too_far_is_refused():
    with pytest.raises(ProofError, match="too many digits"):
        engine.risk(sp.horseshoe(tau="1e-300"), 1, [sy.S.Zero], 20)


def test_risk_far_out_keeps_the_digits_of_its_excess():
    """risk - p tends to -2 (p + 2a) Delta(oo)/|beta|^2, which is 8/|beta|^2 here."""
    assert abs(Risk(sp.half_cauchy(), 3, 30).excess(10**50) * 10**100 - 8) < 1e-6


@pytest.mark.parametrize("prior", ["strawderman_berger", "horseshoe(tau=10)"])
def test_threshold_is_zero_if_the_weight_starts_at_a_half_or_more(prior):
    value = sp.threshold(prior, digits=20)
    assert value.proven
    assert value == 0


@pytest.mark.parametrize("prior", ["horseshoe(tau=1e-300)", "strawderman_berger(tau=1-1e-40)"])
def test_weight_passes_a_half_at_the_threshold(prior):
    x = sp.threshold(prior, digits=20)
    assert x.proven
    with mpmath.workdps(100):
        below, above = (sp.shrinkage_weight(prior, x + d, digits=80) for d in (-x.error, x.error))
        assert below < 0.5 < above


@pytest.mark.parametrize(
    ("prior", "w", "reason"),
    [
        ("u_shaped(a=0, b=1, h=2 + atan(1/(kappa - 1/2)))", 1, "singular .* at kappa = 0.5"),
        ("u_shaped(a=-5/2, b=1, h=1/(1 - log(kappa)))", 1, "no bound .* near kappa = 0"),
        ("u_shaped(a=0, b=1/2, h=1/(1 - kappa))", 1, "no bound .* near kappa = 1"),
        ("u_shaped(a=1/2, b=1)", 10**6, "digits cancel"),
    ],
)
def test_what_is_out_of_reach_is_refused_with_a_reason(prior, w, reason):
    with pytest.raises(ProofError, match=reason):
        engine.evaluate(DELTA, sp.parse_prior(prior), 5, [sy.Integer(w)], 40)
