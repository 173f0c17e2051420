"""`supported` is earned. No proof is sought here, so each witness is the search's own."""

from dataclasses import replace

import mpmath
import pytest
from proving import setting

import shrinkproof as sp
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide


def searched(statement, *given, **setting):
    return decide(replace(claim_of(statement, given, **setting), prove=False), seconds=600)


@pytest.mark.parametrize("decade", range(1, 13))
def test_the_horseshoes_variance_passes_2_near_its_threshold(decade):
    prior = f"horseshoe(tau=1e-{decade})"
    finding = searched("variance(x) <= 2", prior=prior)
    assert (finding.verdict, finding.evidence) == ("refuted", "enclosed")
    assert sp.posterior_variance(prior, finding.witness.point["x"], digits=8, method="mpmath") > 2


def test_a_ridge_is_followed_in_two_names():
    point = searched("variance(x) <= 30", "0 < tau < 1", prior="horseshoe").witness.point
    assert sp.posterior_variance(sp.horseshoe(tau=point["tau"]), point["x"]) > 30


def test_a_shallow_peak_of_the_risk_is_found():
    finding = searched("risk(r) <= p", "r >= 0", "p == 10", prior="u_shaped(a=1/2, b=0.06)")
    assert 4.5 < finding.witness.point["r"] < 5.3


@pytest.mark.parametrize(
    ("u", "first", "step"), [("0.95*(n + 1)", 100, 119), ("log10(n)", 10**5 + 1, 10**6)]
)
def test_a_floor_is_tried_at_its_steps(u, first, step):
    finding = searched(f"ceil({u}) == floor({u}) + 1", f"n >= {first}", integer="n")
    assert (finding.verdict, finding.witness.point) == ("refuted", {"n": step})


@pytest.mark.parametrize(("bound", "verdict"), [("1.99", "undecided"), ("2", "supported")])
def test_a_slow_rise_is_followed_where_doubles_cancel(bound, verdict):
    # The left side is about 2 - 1/log(x).
    finding = searched(f"x*(x - mean(x)) <= {bound}", "x > 1000", prior="horseshoe_plus")
    assert (finding.verdict, finding.attained) == (verdict, False)


def test_a_kink_that_no_abs_shows_gives_no_wrong_envelope():
    # H = 6 kappa/(1 + 6 kappa) up to pi/6, so H2(1/4) = 3/5.
    assert not searched("H2(1/4) == 0", prior="u_shaped(a=0, b=1, h=1 + acos(cos(6*kappa)))")


MASS = "binomial(n, j)*q^j*(1 - q)^(n - j)"


@pytest.mark.parametrize(
    "row",
    [  # The true constants are 2, 2, 2 and 4.
        f"{MASS} <= exp(-2.05*n*(j/n - q)^2); 0 <= j <= n; n >= 1; 0 < q < 1 | n j",
        f"sum({MASS}, j, k, n) <= exp(-2.2*(k - n*q)^2/n); n*q <= k <= n; n >= 1; 0 < q < 1 | n k",
        f"sum({MASS}, j, 0, k) <= exp(-(k - n*q)^2/(1.8*n*q)); 0 <= k < n*q; 0 < q < 1 | n k",
        "lowergamma(n/2, n*(1 - t)/2)/Gamma(n/2) <= exp(-n*t^2/3.8); 0 < t < 1; n >= 1",
    ],
    ids=["mass", "Hoeffding", "Chernoff", "chi-square"],
)
def test_a_tail_bound_with_too_sharp_an_exponent_is_refuted(row):
    assert decide(replace(claim_of(**setting(row)), prove=False), 600).verdict == "refuted"


def test_a_tight_bound_on_a_sum_that_is_lost_from_sight_is_not_supported():
    # Dirichlet's constant is 0.15443, so this fails near n = 2e7.
    statement = "sum(floor(n/j), j, 1, n) <= n*log(n) + 0.154*n + 2*sqrt(n)"
    assert not searched(statement, "n >= 1", integer="n")


WILSON = "abs(j/20 - q) <= 1.96*sqrt(q*(1 - q)/20)"


@pytest.mark.parametrize(
    "claim",
    [
        (f"sum(binomial(20,j)*q^j*(1-q)^(20-j)*cases({WILSON}, 1, 0), j, 0, 20) >= 0.85", "0<q<1"),
        ("sum(exp(-l)*l^j/factorial(j), j, 0, floor(l)) > exp(-1) + 0.001", "0 < l < 5"),
        ("sum(1/j, j, 1, floor(x)) >= log(x) + 0.31", "x >= 1"),
    ],
    ids=["coverage", "poisson", "harmonic"],
)
def test_a_sawtooth_is_tried_beside_its_jumps(claim):
    assert searched(*claim).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        ("x*y {} exp(x) + y*log(y) - y", "y > 1", "x > 1"),
        ("t*q - log((1 + exp(t))/2) {} q*log(2*q) + (1-q)*log(2*(1-q))", "t > 0", "1/2 < q < 1"),
    ],
    ids=["fenchel", "chernoff"],
)
def test_sides_that_touch_along_a_curve_support_no_strict_relation(claim):
    statement, *given = claim
    assert not searched(statement.format("<"), *given)
    assert searched(statement.format("<="), *given)


def test_an_overshoot_in_a_thin_layer_is_found():
    point = searched("sum(sin(j*x)/j, j, 1, n) <= 1.84", "n >= 1", integer="n").witness.point
    x = float(point["x"])
    assert mpmath.fsum(mpmath.sin(j * x) / j for j in range(1, point["n"] + 1)) > 1.84


@pytest.mark.parametrize("bound", [20, 200])
def test_a_harmonic_sum_passes_any_bound(bound):
    finding = searched(f"sum(1/j, j, 1, n) <= {bound}", "n >= 1", integer="n")
    assert (finding.verdict, finding.evidence) == ("refuted", "enclosed")
    assert mpmath.harmonic(int(finding.witness.point["n"])) > bound


@pytest.mark.parametrize(
    "claim",
    [
        ("x^(29/5)*exp(-16/5*x) < 0.0953", "x > 0"),
        ("1 + 5*exp(-1e18*(x - 0.31372)^2) < 2", "0 < x < 1"),
        ("9*exp(-((x - 3.641)/0.08)^2)/(1 + ((y - 8.522)/2e-5)^2) <= 8", "0 <= x <= 10"),
        ("(x - 7.3*y)^2 + 1e-6*(y - 41)^2 > 1e-9",),
        ("log(log(log(x))) < 5", "x > 20"),
        ("1/log(1/x) > 1e-6", "0 < x < 1/2"),
        ("increasing(x - 1.01*atan(x - 700), x)",),
        ("integral(exp(-(t - c)^2), t, 412, 413) < 0.9",),
        # The ratio of the sides is near sqrt(pi a/2)/100 where x is next to a.
        ("integral(t^(a-1)*exp(-t), t, x, oo) <= 100*x^(a-1)*exp(-x)", "x > a > 1"),
    ],
    ids=lambda claim: claim[0],
)
def test_a_narrow_or_far_violation_is_found(claim):
    assert searched(*claim).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        ("log(log(log(log(log(x))))) < 2", "x > 1e7"),
        ("integral(1/(t*log(t)), t, 2, x) < 10", "x > 2"),
        ("integral(1/(t*log(t)^2), t, 3, x) < 1/log(3) - 1e-4", "x > 3"),
    ],
    ids=lambda claim: claim[0],
)
def test_a_slack_that_is_bound_to_cross_beyond_the_search_is_not_supported(claim):
    finding = searched(*claim)
    assert finding.verdict == "undecided"
    assert "x tends to oo" in finding.reason


@pytest.mark.parametrize(
    "claim",
    [
        ("integral(1/(t*log(t)^2), t, 3, x) < 1/log(3)", "x > 3"),
        ("x^(-1e-6) > 0", "x > 1"),
        ("1/log(log(x)) > 0", "x > 3"),
    ],
    ids=lambda claim: claim[0],
)
def test_a_slack_that_only_fades_is_no_objection(claim):
    assert searched(*claim).verdict == "supported"


def test_a_search_that_the_time_limit_cuts_short_supports_nothing():
    claim = claim_of("weight(x) < weight(x + 2)", ["x > 1", "0 < tau < 1"], prior="horseshoe")
    finding = decide(claim, seconds=0.3)  # It has no proof, and its search takes seconds.
    assert finding.verdict == "undecided"
    assert "time limit" in finding.reason


def test_no_hypothesis_is_called_unneeded_without_a_proof():
    claim = claim_of("weight(x) < weight(x + 1)", "x > 1", prior="horseshoe(tau=1/2)")
    finding = decide(claim, unneeded=True)
    assert (finding.verdict, finding.unneeded) == ("supported", ())


def test_a_default_stays_free_when_its_hypothesis_is_tried_for_need():
    claim = claim_of("weight(0) > 1/4", ["tau == 1", "x > 0"], prior="horseshoe")
    assert decide(claim, unneeded=True).unneeded == ("x > 0",)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("worst_mse(t) <= 1.9*log(1/t)", "0 < t < 1e-4"),  # The minimax constant is 2.
        ("type1(t) <= t^1.01", "0 < t < 0.01"),
        ("integral(log(log(t)), t, 3, x) <= 10*x", "x > 3"),
        ("increasing(integral(1/t, t, 1, x)/x^0.001, x)", "x > 1"),
        ("mse_ratio(q, q) <= 0.9", "0 < q < 1e-6"),
        ("cutoff(t)^2 >= 2.001*log(1/t)", "0 < t < 1/2"),
        ("integral(1/t, t, 1, x) <= 100*sqrt(log(x))", "x > 1"),
    ],
)
def test_a_wrong_leading_constant_or_order_is_not_supported(statement, given):
    finding = searched(statement, given, prior="horseshoe")
    assert finding.verdict == "undecided"
    assert "tends to" in finding.reason


def test_a_leading_term_counts_for_an_integer_too():
    assert searched("sqrt(log(log(n))) <= 5", "n >= 3", integer="n").verdict == "undecided"


def test_monotonicity_is_followed_as_far_as_a_bound_is():
    finding = searched("increasing(sum(1/j, j, 1, n)/n^0.005, n)", "n >= 1", integer="n")
    first, later = (mpmath.mpf(int(finding.witness.point[name])) for name in ("n", "n'"))
    assert mpmath.harmonic(first) / first**0.005 > mpmath.harmonic(later) / later**0.005


@pytest.mark.parametrize("given", [("p >= 4", "a >= -2"), ("p >= 3", "a > -1.6")])
def test_a_property_is_tried_at_the_corners(given):
    point = searched("finite_marginal", *given, prior="u_shaped(b=1)").witness.point
    assert point["p"] / 2 + point["a"] <= 0


@pytest.mark.parametrize(
    "claim",
    [
        ("integral(exp(-t^2/2), t, 0, x) >= sqrt(pi/2)", "x >= 15"),
        ("phi(w) >= 6", "w >= 100", "p == 5"),  # It rises to p + 2a = 6.
    ],
)
def test_an_exponentially_small_gap_is_not_taken_for_a_tie(claim):
    assert searched(*claim, prior="u_shaped(a=1/2, b=1)").verdict == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "weight(x) != 1/2",
        "abs(mean(x) - 1) > 0",
        "integral(t^x, t, 0, 1) != 0.37",
        "(integral(exp(-x*t^2), t, 0, 1) - 1/2)^2 > 0",
    ],
)
def test_sides_that_change_places_are_not_said_never_to_meet(statement):
    assert not searched(statement, "x > 0", prior="horseshoe").holds


@pytest.mark.parametrize(
    ("row", "strict", "weak"),
    [
        ("weight(x) > 1/2; x >= threshold @ horseshoe(tau=1/10)", "(x) >", "(x) >="),
        ("x > threshold; weight(x) >= 1/2; x > 0 @ horseshoe(tau=1/10)", "x > t", "x >= t"),
        ("iff(weight(x) > 1/2, abs(x) >= threshold) @ horseshoe(tau=1/10)", ") > 1", ") >= 1"),
        ("abs(Phi(x) - y) + abs(y^2 - 1/2) > 0", ">", ">="),
    ],
    ids=["an edge", "an edge in the hypothesis", "iff", "a point in the plane"],
)
def test_a_strict_relation_is_not_supported_where_it_is_met(row, strict, weak):
    for text, holds in ((row, False), (row.replace(strict, weak), True)):
        assert decide(replace(claim_of(**setting(text)), prove=False), 600).holds is holds


@pytest.mark.parametrize("bound", ["<= 0.99*sqrt(n*q*(1 - q))", "< sqrt(n*q*(1 - q))"])
def test_a_bound_is_tried_at_the_smallest_count(bound):
    mean_deviation = f"sum({MASS}*abs(j - n*q), j, 0, n)"
    finding = searched(f"{mean_deviation} {bound}", "n >= 1", "0 < q < 1", integer="n")
    assert finding.witness.point["n"] == 1


@pytest.mark.parametrize(("given", "is_attained"), [("x > 0", False), ("x >= 0", True)])
def test_equality_is_attained_only_where_it_is_known(given, is_attained):
    # Far out, no number of digits parts the two sides.
    finding = searched("tanh(x) <= tanh(2*x)", given)
    assert (finding.verdict, finding.attained) == ("supported", is_attained)


@pytest.mark.parametrize("bound", ["1.999", "1.9999"])
def test_two_waves_are_followed_until_their_crests_meet(bound):
    finding = searched(f"sin(x) + sin(sqrt(2)*x) < {bound}", "x > 50")
    x = float(finding.witness.point["x"])
    assert finding.verdict == "refuted"
    assert mpmath.sin(x) + mpmath.sin(mpmath.sqrt(2) * x) > float(bound)


@pytest.mark.parametrize("gap", ["n*sqrt(2) - m", "m/n - sqrt(2)"])
def test_an_integer_is_kept_beside_the_zero_of_a_sum(gap):
    bound = "0.001" if gap.startswith("n") else "3e-6"
    finding = searched(f"abs({gap}) > {bound}", "1 <= n <= 500", "m >= 1", integer=["n", "m"])
    # The last convergent of sqrt(2) in the range.
    assert (finding.verdict, finding.witness.point) == ("refuted", {"m": 577, "n": 408})


@pytest.mark.parametrize(
    ("term", "edge", "bound"),
    [
        ("sum(binomial(n, j)*q^j*(1 - q)^(n - j), j, 1, n)", "q > 1/n", 2 / 3),
        ("integral(n*(1 - x)^(n - 1), x, 0, q)", "n*q > 1", 0.64),
        ("sum(q*(1 - q)^(j - 1), j, 1, n)", "q > 0.28/n", 0.25),
    ],
)
def test_an_open_edge_is_followed_as_it_moves(term, edge, bound):
    finding = searched(f"{term} >= {bound}", "n >= 2", edge, "q < 1", integer="n")
    assert finding.verdict == "refuted"
    assert 1 - (1 - finding.witness.point["q"]) ** finding.witness.point["n"] < bound


def test_a_chi_square_tail_bound_with_too_small_a_constant_is_refuted():
    # Laurent and Massart have 2 for 1.95. It first fails with k above 1e5.
    tail = "uppergamma(k/2, (k + 1.95*sqrt(k*x) + 2*x)/2)/Gamma(k/2)"
    assert searched(f"{tail} <= exp(-x)", "k >= 1", "x > 0", integer="k").verdict == "refuted"


@pytest.mark.parametrize("edge", ["1.05", "0.999", "p/2 - 1.99"])
def test_a_bound_inside_iff_is_tried_on_both_sides(edge):
    # Delta tends to p/2 - a - 2, so the true edge is a = 1.
    finding = searched(f"iff(stein, a <= {edge})", "p == 6", "0 < a < 2", prior="u_shaped(b=1)")
    assert finding.verdict == "refuted"


def test_a_strict_bound_inside_iff_fails_only_beside_it():
    finding = searched("iff(stein, a < 1.0003)", "p == 6", "0 < a < 2", prior="u_shaped(b=1)")
    assert finding.verdict == "refuted"
    assert 1 < finding.witness.point["a"] < 1.0003
