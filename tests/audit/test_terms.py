"""Each word against a closed form, and the seeded sets against what they promise."""

import math
from itertools import pairwise

import mpmath
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.claims.cases import cases
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.numerics.claims.vocabulary.integrals import SharedIntegral
from shrinkproof.numerics.claims.vocabulary.stock import SETS, members
from shrinkproof.theory.formulas.symbols import KAPPA

HUMP = "u_shaped(a=0, b=1/2, h=exp(kappa - kappa^2))"  # H = kappa - 2 kappa^2.
FLAT = "u_shaped(a=1, b=1)"


def verdict(statement, prior, given=(), **let):
    return decide(claim_of(statement, given, (), prior, let)).verdict


@pytest.mark.parametrize(
    ("prior", "term", "value"),
    [
        ("tpbn(a=3/4, b=1/2, tau=1/10)", "a + b + tau", "27/20"),
        ("half_cauchy", "a_star", "(4 - 3*p + sqrt(9*p^2 - 8*p + 48))/4"),
        ("half_cauchy", "G(1/2)", "1/2"),
        ("horseshoe", "density(1/2)", "2/pi"),
        ("polynomial_tail(a=1, L=t^2/(1+t)^2)", "density(1/3)", "1"),
        (HUMP, "h(1/2)", "exp(1/4)"),
        (HUMP, "H(3/4)", "-3/8"),
        (HUMP, "H1(1/4) + H1(3/4) + H1(1)", "-11/8"),
        (HUMP, "H2(1/8) + H2(3/4)", "3/32"),
        (HUMP, "max_H2", "1/8"),
        (HUMP, "slope_at_0", "1"),
        (HUMP, "integral(H1(kappa), kappa, 0, 1)", "-5/24"),
        (HUMP, "integral(x*H2(x), x, 1/4, 1)", "11/1536"),
        (FLAT, "M(1, 0)", "1/4"),
        (FLAT, "marginal(1)", "(2 - 5/exp(1))/(2*pi)^2"),
        (FLAT, "phi(1)", "2*(6 - 16/exp(1))/(2 - 5/exp(1))"),
        (FLAT, "Delta(1)", "4 - 2*M(2, 1)/M(1, 1) + M(1, 1)/M(0, 1)"),
        ("half_cauchy", "Delta(3)", "-1/2 + Delta1(3)/2 + Delta2(3)"),
        ("u_shaped(a=-1, b=1)", "risk(0)", "2"),  # The harmonic prior.
        (FLAT, "james_stein_risk(2)", "3 + exp(-2)"),
        ("horseshoe", "weight(0) + variance(0)", "2/3"),
        ("horseshoe", "mean(2)", "2*weight(2)"),
        ("horseshoe(tau=1/10)", "weight(threshold)", "1/2"),
    ],
)
def test_a_word_has_its_value_and_no_other(prior, term, value):
    assert verdict(f"abs({term} - ({value})) < 1e-9", prior, p=4) in ("proved", "supported")
    assert verdict(f"abs({term} - ({value})) > 1e-9", prior, p=4) == "refuted"


@pytest.mark.parametrize(
    ("prior", "p", "statement"),
    [
        ("half_cauchy", 5, "proper and finite_marginal and not minimax"),
        ("half_cauchy", 6, "minimax and not stein"),
        ("half_cauchy", 7, "stein"),
        ("u_shaped(a=-5, b=1/2)", 10, "not (proper or finite_marginal or minimax or stein)"),
    ],
)
def test_conditions_are_proved(prior, p, statement):
    assert verdict(statement, prior, p=p) == "proved"


def test_a_free_name_in_the_prior_is_the_claims_variable_even_if_it_is_a():
    assert verdict("a == 2", "half_t(nu=a)", given="1 < a < 3") == "refuted"
    assert verdict("a == 3/2", "half_t(nu=3)") == "proved"


def test_a_quantity_with_no_estimator_is_undecided():
    assert verdict("Delta(1) > 0", "u_shaped(a=-5, b=1/2)", p=10) == "undecided"


def test_the_theorems_condition_can_be_proved_at_equality():
    prior = "log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)"
    assert verdict("15 - (12 + 2*max_H2)/b + min(0, 7 + H1(1)) == 0", prior) == "proved"


def test_an_h_that_changes_sign_is_bad_input():
    with pytest.raises(sp.InputError, match="h must be positive"):
        verdict("h(1) > 0", "u_shaped(a=0, b=1/2, h=kappa - 1/2)")


def test_a_set_never_gives_a_proof():
    assert verdict("h(1) > 0", "u_shaped(a=0, b=1/2, h=any_h)") == "supported"


def shared(integrand):
    return SharedIntegral("integral", integrand, ()).read([sy.S.Zero, sy.S.One], 80)


@given(
    s=st.sampled_from(["1/50", "1/2", "3", "40"]),
    b=st.sampled_from(["1/50", "9/10", "2"]),
    w=st.sampled_from([0, 1, 70, 10**6, 10**40]),
)
def test_a_shared_integral_is_kummers_function(s, b, w):
    s, b = sy.Rational(s), sy.Rational(b)
    found = shared(KAPPA ** (s - 1) * (1 - KAPPA) ** (b - 1) * sy.exp(-w * KAPPA))
    value, error = found.centre, found.error
    with mpmath.workprec(200):
        s, b = mpmath.mpf(s.p) / s.q, mpmath.mpf(b.p) / b.q
        assert abs(value - mpmath.beta(s, b) * mpmath.hyp1f1(s, s + b, -w)) <= error < value * 1e-22


@pytest.mark.parametrize(
    ("integrand", "value"),
    [
        (1 / (KAPPA * (1 + 3 * sy.log(1 / KAPPA) / 8) ** 2), 8 / 3),
        (1 / (KAPPA * (1 + sy.log(1 / KAPPA))), mpmath.inf),
        (-1 / (1 - KAPPA), -mpmath.inf),
        (
            1 + 10**4 * sy.exp(-(10**8) * (KAPPA - sy.Rational(1, 3)) ** 2),
            1 + mpmath.sqrt(mpmath.pi),
        ),
        (abs(KAPPA - sy.Rational(1, 3)), 5 / 18),
    ],
)
def test_slow_tails_divergence_spikes_and_kinks(integrand, value):
    assert float(shared(integrand).value) == pytest.approx(float(value), rel=1e-14)


def rises(name):
    """For each member, the directions that H takes along a grid."""
    grid = [mpmath.mpf(i) / 40 for i in range(1, 41)]
    for text in members(f"u_shaped(a=0, b=1/2, h={name})"):
        h = sp.parse_prior(text).h
        H = sy.lambdify(KAPPA, KAPPA * h.diff(KAPPA) / h, "mpmath")
        assert h.subs(KAPPA, 1) > 0
        assert abs(H(mpmath.mpf(10) ** -5000)) < 1e-3
        yield {int(mpmath.sign(after - before)) for before, after in pairwise(map(H, grid))}


def test_the_sets_have_the_shapes_that_they_promise():
    assert all(signs <= {0, 1} for signs in rises("rising_h(15)"))
    assert all(signs <= {0, -1} for signs in rises("falling_h(15)"))
    assert sum(signs >= {-1, 1} for signs in rises("any_h")) == 4


@pytest.mark.parametrize("name", SETS)
def test_a_larger_set_extends_a_smaller_one(name):
    assert members(f"{name}(20)")[:3] == members(f"{name}(3)")
    assert len(set(members(f"{name}(20)"))) == 20


@pytest.mark.parametrize("h", ["any_h(0)", "any_h(1000)", "any_h(n)", "any_h*rising_h"])
def test_a_bad_set_is_refused(h):
    with pytest.raises(sp.InputError, match="set"):
        members(f"u_shaped(h={h})")


def test_a_spike_is_seen_whatever_form_its_width_takes():
    spike = "integral(1 + exp(15)*exp(-exp(30)*(kappa - 3/10)^2), kappa, 0, 1)"
    claim = claim_of(f"{spike} == 1", prior="u_shaped(a=1, b=1, h=any_h(1))")
    term = cases(claim)[0].problem.goals[0].condition.left
    assert float(value_of(term, 80).ball) == pytest.approx(1 + math.sqrt(math.pi), rel=1e-14)
