"""Theorems for all p and for regions: known results, and certificates that were tampered with."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import sympy as sy
from flint import fmpq

import shrinkproof as sp
from benchmarks.accuracy_regions import regions, trial
from shrinkproof.numerics.certificates.regions import settle
from shrinkproof.numerics.certificates.verifier.enclosures import Enclosures
from shrinkproof.numerics.certificates.verifier.sandwich import Sandwich
from shrinkproof.numerics.certificates.verifier.stein import cell_bound
from shrinkproof.numerics.engines.ball.moments import proving
from shrinkproof.theory.formulas.symbols import P
from shrinkproof.theory.minimax.conditions import square_root_bound

SAVED = Path(__file__).with_name("format-2")


@cache
def certified(prior, *given):
    return sp.certify(prior, given=given)


@pytest.mark.parametrize(
    ("prior", "summary"),
    [
        ("half_cauchy", "not minimax for p = 3, 4, 5; minimax for every p >= 6"),
        ("horseshoe(tau=1/2)", "not minimax for p = 3, 4, 5, 6; minimax for every p >= 7"),
        ("u_shaped(a=1/2, b=1)", "not minimax for p = 3, 4; minimax for every p >= 5"),
        ("u_shaped(a=-1, b=1)", "minimax for every p >= 3"),
        ("u_shaped(a=p/2 - 1, b=1)", "not minimax for every p >= 3"),
        ("u_shaped(a=-2, b=1)", "minimax for every p >= 5"),  # Below that there is no estimator.
    ],
)
def test_every_dimension_is_settled(prior, summary):
    assert certified(prior).summary == summary
    assert bool(certified(prior)) == ("not" not in summary)


@pytest.mark.parametrize(
    "question",
    [
        ("u_shaped", "0 <= a <= 1/2", "1/2 <= b <= 1", "p >= 6"),
        ("u_shaped(a=1/2)", "0.0601 <= b <= 1", "p == 10"),
        ("u_shaped(a=a_star, b=a_star)", "p >= 7"),
        ("log_adjusted(a=0, b=(5*p + 4)/(6*p), c1=(p - 4)/16, c2=-2)", "p >= 5"),
        ("u_shaped", "a <= p/2 - 2", "b >= 1"),
        ("log_adjusted(a=0, b=9/10)", "0 < c1 <= 1", "-1 <= c2 <= 1", "p == 9 or p >= 20"),
        ("inverted_beta(a=0, b=3/4, c3=1)", "-1 <= c4 <= 1/2", "-1 <= d <= 1/2", "p == 10"),
        ("horseshoe", "1/2 <= tau <= 1", "p == 9"),
        ("u_shaped(a=0, b=3/4, h=2 + sin(c*kappa))", "1 <= c <= 2", "p == 10"),
        ("tpbn(tau=1.85)", "0.34 <= a <= 0.42", "0.49 <= b <= 0.9", "p >= 30"),
        ("u_shaped(b=1/2)", "a <= 0", "p == 7"),
    ],
    ids=" ".join,
)
def test_a_region_is_proved(question):
    assert certified(*question).verdict == "minimax"


def test_a_region_just_past_the_boundary_has_a_counterexample():
    theorem = certified("u_shaped(a=1/2)", "0.06 <= b <= 1", "p == 10")
    (part,) = theorem.counterexamples
    assert (theorem.verdict, part.at["b"]) == ("not-minimax", sy.Rational("0.06"))
    risk = sp.risk("u_shaped(a=1/2, b=0.06)", 10, part.witness.norm, digits=12, method="mpmath")
    assert risk - 10 >= float(part.witness.excess) > 0


def test_an_open_end_is_not_taken_for_a_counterexample():
    theorem = certified("u_shaped(b=1)", "0 < a < 0.501", "p == 5")
    assert 0.5 < theorem.counterexamples[0].at["a"] < 0.501


def test_what_is_left_is_named():
    theorem = settle("u_shaped(a=1/2)", 10, "0.0601 <= b <= 1", boxes=6)
    assert theorem.verdict == "undecided"
    assert not theorem
    assert theorem.left[0].box["b"][0] == sy.Rational("0.0601")
    assert "Left: p = 10, 0.0601 <= b" in repr(theorem)


def test_a_list_of_dimensions_keeps_its_gaps():
    summary = sp.certify("half_cauchy", "2, 7..8, 20").summary
    assert summary == "not minimax for p = 2; minimax for p = 7, 8 and p = 20"


@pytest.mark.parametrize(
    ("question", "admissible"),
    [
        (("u_shaped(a=-1, b=1)",), True),
        (("u_shaped(a=-2, b=1)",), False),
        (("log_adjusted(a=-1, b=1, c1=1)", "0 <= c2 <= 1"), True),
        (("log_adjusted(a=-1, b=1, c1=1)", "1 < c2 <= 2", "p >= 9"), False),
    ],
)
def test_browns_condition(question, admissible):
    assert certified(*question).admissible is admissible


def test_what_the_estimator_needs_is_shown():
    theorem = certified("u_shaped", "a <= p/2 - 2", "b >= 1")
    assert [*map(str, theorem.assuming)] == ["a + p/2 > 0"]
    assert str(theorem.admissible) == "a >= -1"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["a > 1", "a < 0"], "empty"),
        (["a < -5", "p == 4"], "an estimator needs"),
        (["a >= exp(p)", "a <= 50", "p == 6"], "empty"),
        (["0 <= a <= 1", "exp(a) >= 3", "p == 6"], "empty"),
        (["a <"], "given"),
        (["c > 0"], "no free parameter c"),
        (["p > 5"], "needs a value for a"),
        (["integral(a, x, 0, 1) < 1"], "closed form"),
    ],
)
def test_a_bad_region_is_refused(given, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.certify("u_shaped(b=1)", given=given)


def test_a_sandwich_lies_below_every_prior_between_and_is_tight():
    with proving(96):
        ends = (Enclosures(sp.u_shaped(a, b), 7, 64) for a, b in (("0.49", "0.51"), ("0.5", "0.5")))
        bound = float(cell_bound(Sandwich(*ends), fmpq(10), fmpq(41, 4)))
    ws = np.linspace(10, 10.25, 9)
    least = min(sp.delta(sp.u_shaped(a, b), 7, ws).min() for a in (0.49, 0.5) for b in (0.5, 0.51))
    assert least - 0.05 < bound <= least


@pytest.mark.parametrize(("a", "b", "d"), [(0.5, 0.5, 0), (0, 0.1, 2), (-1, 0.9, -3), (2, 1, 1)])
@pytest.mark.parametrize("p", [9, 30, 400])
def test_the_square_root_bound_lies_below_delta(a, b, d, p):
    """h = exp(d kappa), so H runs from 0 to d."""
    bound = square_root_bound(*map(sy.S, (a, b, min(d, 0), max(d, 0)))).subs(P, p)
    delta = sp.delta(sp.u_shaped(a, b, f"exp({d}*kappa)"), p, np.geomspace(0.01, 1e5, 400))
    assert bound <= delta.min()


def test_random_regions_agree_with_single_priors():
    for found in map(trial, (region for region in regions(8, 5) if region.last == region.first)):
        assert found.compared
        assert not found.contradicted
        assert not found.theorem.left


def a_box():
    return deepcopy(certified("horseshoe", "1/2 <= tau <= 1", "p == 9").certificate)


def all_p():
    return deepcopy(certified("half_cauchy").certificate)


def test_a_certificate_is_accepted_as_saved():
    for certificate in (a_box(), all_p()):
        found = sp.recheck(json.loads(json.dumps(certificate)))
        assert found.decision.certificate == certificate


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    assert sp.recheck(path).decision.verdict == json.loads(path.read_text())["verdict"]


def early_formula(certificate):
    *_, before, last = certificate["parts"]
    last["box"]["p"][0] = before["box"]["p"][0]
    certificate["parts"].remove(before)


def one_point_for_two_dimensions(certificate):
    parts = certificate["parts"]
    parts[3]["box"]["p"][1] = parts.pop(4)["box"]["p"][1]


def swapped_corners(certificate):
    part = certificate["parts"][0]
    part["upper"]["h"], part["lower"]["h"] = part["lower"]["h"], part["upper"]["h"]


@pytest.mark.parametrize(
    ("make", "tamper", "reason"),
    [
        (all_p, lambda c: c["parts"].pop(5), "gap"),
        (all_p, lambda c: c["parts"].pop(), "within the boxes"),
        (all_p, lambda c: c["parts"].pop(0), "within the boxes"),
        (all_p, early_formula, "not shown to be at least 0"),
        (all_p, one_point_for_two_dimensions, "one point does not settle"),
        (all_p, lambda c: c.update(verdict="minimax"), "verdict"),
        (all_p, lambda c: c["parts"][0].update(route="empty"), "not shown empty"),
        (all_p, lambda c: c["parts"][-1]["H"].update({"to": "-1"}), "H is not shown"),
        (all_p, lambda c: c.update(prior="u_shaped(a=1/2, b=0.4)"), "another prior"),
        (a_box, lambda c: c.update(given=["0.1 <= tau <= 1", "p == 9"]), "within the boxes"),
        (a_box, swapped_corners, "H is not bounded"),
        (a_box, lambda c: c["parts"][0]["upper"].update(a="0"), "a or b"),
        (a_box, lambda c: c["parts"][0]["upper"].update(b="1"), "a or b"),
        (a_box, lambda c: c["parts"][0]["lower"].update(a="1"), "a or b"),
    ],
)
def test_a_tampered_certificate_is_rejected(make, tamper, reason):
    tamper(certificate := make())
    found = sp.recheck(certificate)
    assert not found
    assert reason in found.reason


@pytest.mark.parametrize(
    ("statement", "given", "prior", "verdict"),
    [
        ("minimax", ["p >= 14"], "half_cauchy", "proved"),
        ("Delta(w) >= 0", ["p >= 3", "w >= 0", "-1 <= a <= p/2 - 2"], "u_shaped(b=1)", "proved"),
        ("stein", ["p >= 7"], "u_shaped(a=a_star, b=a_star)", "proved"),
        ("risk(r) <= p", ["p == 6", "r >= 0", "0.8 <= b <= 1"], "u_shaped(a=1/2)", "proved"),
        ("stein", ["p == 6", "0.5 <= b <= 1"], "u_shaped(a=1/2)", "refuted"),
        ("Delta(w) > 1", ["p >= 7", "w >= 0"], "half_cauchy", "refuted"),
        ("minimax", ["p >= 3", "a <= p/2 - 2"], "u_shaped(b=1)", "refuted"),  # None exists.
        ("Delta(w) >= 0", ["p >= 17", "w >= -1"], "half_cauchy", "undecided"),
    ],
)
def test_check_uses_the_same_proofs(statement, given, prior, verdict):
    assert sp.check(statement, given, prior=prior).verdict == verdict


def test_the_square_root_bound_needs_a_positive_b():
    """Its quadratic has no root for b <= 0, which must not pass for a proof."""
    certificate = all_p() | {"prior": "u_shaped(a=5, h=(1 + kappa)/(1 - kappa))"}
    box = {"p": ["3", "3"], "b": ["1/2", "2"]}
    certificate |= {"given": ["1/2 <= b <= 2", "p == 3"], "verdict": "minimax"}
    certificate["parts"] = [{"box": box, "verdict": "minimax", "route": "square-root"}]
    assert "not shown" in sp.recheck(certificate).reason


@pytest.mark.parametrize(
    ("h", "p", "given"),
    [("c + kappa^8", 10, "c == 0 or 100 <= c <= 200"), ("1/(1 + exp(-c/kappa))", 30, "c^2 == 1")],
)
def test_a_prior_of_another_order_is_part_of_the_region(h, p, given):
    theorem = settle(f"u_shaped(a=0, b=1, h={h})", p, given, boxes=4)
    assert theorem.verdict != "minimax"
    assert not theorem.assuming


@pytest.mark.parametrize(
    ("prior", "given", "summary"),
    [
        ("u_shaped(a=1/2)", ["1/2 <= b <= 1", "p*b >= 20"], "minimax for every p >= 20"),
        ("half_cauchy", ["400 <= p^2 <= 10000"], "minimax for 20 <= p <= 100"),
        ("u_shaped(b=1)", ["a == 3", "p^2 >= 97 + a"], "minimax for every p >= 10"),
    ],
)
def test_no_dimension_outside_the_region_is_claimed(prior, given, summary):
    assert sp.certify(prior, given=given).summary == summary


@pytest.mark.parametrize(
    "change", [{"prior": "u_shaped(a=-100, b=1)", "given": ["20 <= p <= 30"]}, {"given": ["1 < 0"]}]
)
def test_an_empty_region_is_no_theorem(change):
    certificate = certified("u_shaped(a=0, b=1)", "p >= 20").certificate | change
    assert sp.recheck(certificate).reason.startswith("the region is empty")


def test_an_end_just_past_a_simple_fraction_is_kept():
    given = ["p == 6", "0 <= a <= 1 + 10^-30"]
    assert not settle("u_shaped(b=1)", None, given, boxes=8)
    assert sp.check("minimax", given, prior="u_shaped(b=1)").verdict != "proved"


def test_a_region_with_an_irrational_point_is_not_empty():
    assert sp.certify("u_shaped(b=1)", 9, "a == exp(-1)")
    assert sp.certify("u_shaped(b=1)", 9, ["0 <= a <= 1", "exp(a) >= 2"])


def test_a_negative_density_is_refused():
    with pytest.raises(sp.InputError, match="negative"):
        sp.certify("density(c*kappa^(-1/2))", 8, "-2 <= c <= -1")


def test_a_hypothesis_drops_no_prior_that_exists():
    prior = "density((1-kappa)^(d-1)*(c + 1 - kappa))"
    given = ["proper", "c == 0", "d == -1/2 or d == 1"]
    assert sp.check("d > 0", given, prior=prior).verdict == "refuted"


def test_a_hole_that_algebra_cancels_stays_in_the_prior():
    with pytest.raises(sp.InputError, match="as it is typed"):
        sp.certify("u_shaped(a=0, b=1, h=sqrt(c - 1)^2 + 2)", 9, "1/4 <= c <= 1/2")
    prior = "u_shaped(a=0, b=(3*c - 1)/(3*c - 1) + c)"
    assert sp.check("minimax", ["0 <= c <= 1", "p == 9"], prior=prior).verdict == "undecided"
    assert sp.certify(prior, 9, "1/2 <= c <= 1")


@pytest.mark.parametrize(
    "arguments",
    ["a=0, h=2 + exp(log(1 - c*kappa))", "a=0, h=1 + sqrt(kappa - c)^2", "a=c/c - 1"],
)
def test_a_hole_that_no_condition_can_state_is_refused(arguments):
    prior = f"u_shaped(b=1, {arguments})"
    with pytest.raises(sp.InputError, match="as it is typed"):
        sp.check("minimax", ["0 <= c <= 2", "p == 9"], prior=prior)
    with pytest.raises(sp.InputError, match=r"as it is typed|no free parameter c"):
        sp.certify(prior, 9, "0 <= c <= 2")
