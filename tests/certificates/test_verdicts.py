"""Verdicts, against published results and boundaries found with mpmath's 1F1."""

import pickle
from fractions import Fraction

import flint
import mpmath
import pytest

import shrinkproof as sp
from shrinkproof.numerics.certificates.certify import stein_condition
from shrinkproof.numerics.certificates.search import routes

# The least b at p = 6, a = 1/2, h = 1: a root of max(risk) - p, by 1F1 at 42 digits.
LEAST_MINIMAX_B = "0.38794359619898243574926122177485452607"


def beta_prior(b):
    return f"u_shaped(a=1/2, b={b})"


@pytest.mark.parametrize(("p", "greatest"), [(3, 0.564088), (4, 0.366854), (5, 0.146756)])
def test_half_cauchy_is_not_minimax_below_six(p, greatest):
    decision = sp.certify(sp.half_cauchy(), p)
    assert (decision.verdict, decision.route) == ("not-minimax", "witness")
    assert 0.95 * greatest < decision.witness.excess < greatest


def test_half_cauchy_is_minimax_at_six_although_delta_dips():
    decision = sp.certify("half_cauchy", 6)
    assert (decision.verdict, decision.route, decision.witness) == ("minimax", "exact-risk", None)
    dip = stein_condition("half_cauchy", 6)
    assert dip.holds is False
    assert sp.delta("half_cauchy", 6, float(dip.w)) < 0


@pytest.mark.slow
def test_half_cauchy_is_minimax_from_seven_to_two_hundred():
    decisions = [sp.certify("half_cauchy", p) for p in range(7, 201)]
    assert {(d.verdict, d.route) for d in decisions} == {("minimax", "stein")}


@pytest.mark.parametrize(
    ("prior", "p", "route"),
    [
        ("strawderman_berger", 5, "baranchik"),
        ("u_shaped(a=1-p/2, b=1)", 3, "baranchik"),  # The harmonic prior.
        ("u_shaped(a=0, b=1/2, h=sqrt(1-kappa))", 4, "baranchik"),
        ("u_shaped(a=8/3, b=1, h=kappa^(1/3))", 10, "baranchik"),
        ("u_shaped(a=1/2, b=1/2, h=exp(-1/(1-kappa)))", 10, "baranchik"),
        ("u_shaped(a=a_star, b=a_star)", 9, "closed-form"),
        ("log_adjusted(a=0, b=(5*p+4)/(6*p), c1=(p-4)/16, c2=-2)", 10, "closed-form"),
        ("inverted_beta(a=1/2, b=0.9, c3=2, c4=-1, d=-1)", 9, "closed-form"),
        ("u_shaped(a=1/2, b=0.99, h=9+sin(6*kappa))", 12, "closed-form"),
        ("u_shaped(a=a_star, b=a_star-1e-40)", 9, "stein"),
        ("u_shaped(a=1/2, b=0.9, h=2+sin(6*kappa))", 10, "stein"),
        ("log_adjusted(a=-p/2, b=1/2, c1=1, c2=-2)", 10, "stein"),
        ("u_shaped(a=0, b=0.9, h=exp(-kappa))", 4, "stein"),  # Delta tends to 0.
        ("log_adjusted(a=p/2-2, b=0.9, c1=1, c2=2)", 10, "stein"),
        ("u_shaped(a=1/2, b=1/2, h=1-log(1-kappa))", 10, "stein"),  # H is unbounded.
        ("u_shaped(a=1/2, b=1/2, h=1+abs(kappa-1/3))", 10, "stein"),
        ("half_t(nu=p-4, tau=100)", 8, "stein"),
        ("u_shaped(a=1/2, b=0.9, h=2+sin(log(kappa)))", 10, "stein"),  # H has no limit.
        ("horseshoe(tau=1e30)", 10, "stein"),
        ("half_cauchy", 10**7, "stein"),
        ("u_shaped(a=1/2, b=1e-15)", 200, "exact-risk"),
    ],
)
def test_minimax_priors(prior, p, route):
    decision = sp.certify(prior, p)
    assert (decision.verdict, decision.route) == ("minimax", route)
    assert sp.recheck(decision.certificate).decision == decision


def test_rescaled_half_cauchy_needs_root_isolation():
    decision = sp.certify("horseshoe(tau=1/2)", 7)
    assert (decision.verdict, decision.route) == ("minimax", "exact-risk")
    assert min(map(float, decision.certificate["c_at_least"])) < -0.01
    assert "root isolation" in decision.explanation


@pytest.mark.parametrize(
    ("prior", "p"),
    [
        ("horseshoe", 1),
        ("log_adjusted(a=-1, b=1/2, c1=1, c2=-2)", 2),
        ("u_shaped(a=p/2-2, b=0.99)", 5),
        ("u_shaped(a=1/2, b=1e-30)", 10),
        ("horseshoe_plus(tau=1e-6)", 12),
        ("inverse_gamma(alpha=1.8, beta=1.4, tau=1e-96)", 18),
        ("density(exp(-t))", 8),
    ],
)
def test_a_witness_holds_in_the_float_engine(prior, p):
    witness = sp.certify(prior, p).witness
    excess = sp.risk(prior, p, float(witness.norm)) - p
    assert 0.9 * excess < witness.excess <= excess + 1e-10


@pytest.mark.parametrize(
    "prior",
    [
        "u_shaped(a=3.1, b=1, h=(1+1e14*kappa)^(-2))",
        "log_adjusted(a=3.05, b=1, c1=1, c2=2)",
        "u_shaped(a=1/2, b=1, h=1+1e6*exp(-(log(kappa)+36)^2))",  # Delta recovers afterwards.
    ],
)
def test_a_failure_only_beyond_1e12_is_found(prior):
    assert min(sp.delta(prior, 10, [10 ** (n / 4) for n in range(49)])) > 0
    decision = sp.certify(prior, 10)
    assert decision.verdict == "not-minimax"
    assert decision.witness.norm**2 / 2 > 1e12


def test_a_harmless_dip_does_not_hide_a_later_one():
    decision = sp.certify("u_shaped(a=1/2, b=1/2, h=1+1e6*exp(-(log(kappa)+36)^2))", 6)
    assert decision.witness.norm > 1e6


def test_a_failure_beyond_any_witness_is_proven_from_the_limit():
    decision = sp.certify("log_adjusted(a=3+1e-12, b=1, c1=1, c2=2)", 10)
    assert (decision.verdict, decision.route) == ("not-minimax", "tail")
    assert -1e-12 <= float(decision.certificate["limit_at_most"]) < 0


def test_low_dimensions_need_no_witness():
    decision = sp.certify("horseshoe", 2, budget=1)
    assert (decision.verdict, decision.route) == ("not-minimax", "admissibility")


@pytest.mark.parametrize(
    ("p", "least_b"), [(6, "0.558964516189"), (7, "0.382173376344"), (10, "0.162478514650")]
)
def test_stein_condition_is_decided_on_both_sides_of_its_boundary(p, least_b):
    assert stein_condition(beta_prior(f"{least_b} + 1e-11"), p).holds is True
    assert stein_condition(beta_prior(f"{least_b} - 1e-11"), p).holds is False


def test_minimaxity_is_decided_on_both_sides_of_its_boundary():
    assert sp.certify(beta_prior(f"{LEAST_MINIMAX_B} + 1e-12"), 6).verdict == "minimax"
    below = sp.certify(beta_prior(f"{LEAST_MINIMAX_B} - 1e-12"), 6)
    assert Fraction(1, 10**13) < below.witness.excess < Fraction(1, 10**12)


def test_the_boundary_itself_is_undecided():
    decision = sp.certify(beta_prior(LEAST_MINIMAX_B), 6)
    assert (decision.verdict, decision.route, decision.certificate) == ("undecided", None, None)
    assert "near the boundary" in decision.explanation


def test_the_budget_ends_the_search():
    assert "budget of 10 points" in sp.certify("half_cauchy", 7, budget=10).explanation
    assert stein_condition("half_cauchy", 7, budget=10).holds is None


@pytest.mark.parametrize("h", ["exp(5*atan(1e-9/(kappa-1/2)))", "exp(-3*atan(tan(4*kappa)))"])
def test_a_jump_in_h_is_not_integrated_over(h):
    """H does not show that h jumps upwards, so Baranchik's condition may seem to hold."""
    assert sp.certify(f"u_shaped(a=1/2, b=1, h={h})", 5).verdict != "minimax"


def test_a_decision_pickles_and_leaves_the_precision_alone():
    before = mpmath.mp.prec, flint.ctx.prec
    decision = sp.certify("half_cauchy", 5)
    assert pickle.loads(pickle.dumps(decision)) == decision
    assert (mpmath.mp.prec, flint.ctx.prec) == before


def test_only_a_proof_passes_an_assert():
    asked = [(7, 20_000), (5, 20_000), (6, 5)]
    for decide in (sp.certify, sp.stein_condition):
        found = [decide("half_cauchy", p, budget=budget) for p, budget in asked]
        assert [*map(bool, found)] == [True, False, False]


def test_a_dip_counts_only_if_the_verifier_finds_it(monkeypatch):
    monkeypatch.setattr(routes, "_deepest_dip", lambda _: [{"route": "dip", "w": "8"}])
    assert sp.stein_condition("half_cauchy", 7).holds is True


def test_a_verdict_says_that_the_scale_is_shared(cli):
    for format in ("text", "json"):
        assert "share one scale" in cli("certify", "horseshoe", "-p", 7, "--format", format).out
