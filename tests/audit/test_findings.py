"""The whole audit of the half-Cauchy paper, run once."""

import mpmath
import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.audit import outcome
from shrinkproof.reports.render.errata import errata
from shrinkproof.reports.render.report import findings_page
from shrinkproof.reports.render.review import Review
from shrinkproof.reports.render.wording import headline
from shrinkproof.theory.formulas.symbols import KAPPA
from shrinkproof.theory.papers.catalogue import read_paper

PAPER = "half-cauchy-priors"
EQUATIONS = [
    f"{section}.{number}"
    for section, last in enumerate((12, 9, 50, 23, 2), 1)
    for number in range(1, last + 1)
]
COROLLARIES = [f"corollary-{number}.{part}" for number in ("3.1", "4.1", "4.2") for part in (1, 2)]
LEMMAS = [f"lemma-{number}.{part}" for number in ("2.1", "3.2", "4.1") for part in (1, 2)]
NEED_POSITIVE_H = ["A.2", "u-shape", "2.4"]
NEED_FINITE_MARGINAL = ["theorem-3.1-estimator", "3.11", "3.42"]
MISPRINTED = ["3.41", "3.47", "after-4.9", "4.18"]
FALSE = ["3.4", "after-3.31", "4.8", "4.20", "section-5.1-density", "section-5.1-pairing"]
ALGEBRA = (
    "1.4 1.7 1.8 2.6 3.8 3.32-algebra 3.35 3.36 3.46 4.1 4.1-range 4.2 4.4 4.5 4.6 4.10 4.11 4.12 "
    "4.14 4.15 4.16 4.17 4.19 4.21 4.22 4.23 lemma-4.1.1 lemma-4.1.2 section-5.1-acceptance"
)
ENCLOSED = (
    "half-cauchy-minimax half-cauchy-not-minimax figure-1-solid figure-1-dashed figure-2-solid "
    "figure-2-dashed section-5.3-value half-cauchy-stein u-shaped-box harmonic a-star-all-p "
    "log-adjusted-all-p"
)


pytestmark = pytest.mark.slow


@pytest.fixture(scope="session")
def found():
    return {finding.id.removeprefix(f"{PAPER}/"): finding for finding in sp.audit(PAPER)}


def having(found, test):
    return {id for id, finding in found.items() if test(finding)}


def test_every_equation_and_result_has_a_row(found):
    assert len(EQUATIONS) == 96
    assert {*EQUATIONS, *COROLLARIES, *LEMMAS, "lemma-3.1", "theorem-3.1", "A.1"} <= found.keys()


def test_only_definitions_and_quoted_results_go_unchecked(found):
    unchecked = having(found, lambda finding: finding.verdict == "not-checkable")
    assert unchecked == {"1.1", "1.3", "1.10", "1.12", "2.2", "3.37"}


def test_exactly_the_known_faults_are_refuted(found):
    refuted = having(found, lambda finding: finding.verdict == "refuted")
    assert refuted == {*NEED_POSITIVE_H, *NEED_FINITE_MARGINAL, *MISPRINTED, *FALSE}
    assert all(str(found[id].witness) and found[id].correction.holds for id in refuted)


def test_the_manuals_findings_are_current(found, stored_findings):
    assert findings_page(read_paper(PAPER), list(found.values())) == stored_findings(PAPER)


def test_the_errata_open_with_what_touches_the_theorem(found):
    review = Review.of_paper(read_paper(PAPER), list(found.values()))
    assert headline(review).startswith("The main result stands once a missing hypothesis is added")
    firsts = [next(iter(row.places)) for row in errata(review)]
    assert (firsts[:4], len(firsts)) == (["Theorem 3.1", "(3.4)", "(4.20)", "(4.8)"], 11)


def test_everything_is_settled(found):
    assert not having(found, lambda finding: outcome(finding) in ("refuted", "undecided"))


def test_no_point_was_lost_to_a_time_limit(found):
    assert not having(found, lambda finding: "time limit" in finding.reason)


@pytest.mark.parametrize(
    ("kind", "ids"),
    [
        (
            "missing hypothesis",
            [*NEED_POSITIVE_H, *NEED_FINITE_MARGINAL, "theorem-3.1", *COROLLARIES],
        ),
        ("notation", [*MISPRINTED, "3.45", "3.48", "3.49", "4.9"]),
        ("not sharp", ["3.2", "4.17", "4.22"]),
    ],
)
def test_remarks(found, kind, ids):
    assert having(found, lambda finding: finding.claim.remark_kind == kind) == set(ids)


def test_a_missing_hypothesis_is_what_the_witness_lacks(found):
    for id in NEED_POSITIVE_H:
        assert sp.parse_prior(found[id].witness.prior).h.subs(KAPPA, 1) == 0
    for id in NEED_FINITE_MARGINAL:
        witness = found[id].witness
        a = witness.point.get("a", sp.parse_prior(witness.prior).a)
        assert a == -witness.point["p"] / 2


def test_the_first_two_lines_of_3_4_are_wrong_and_the_last_is_right(found):
    assert [step.verdict for step in found["3.4"].steps] == ["refuted", "refuted", "supported"]


def test_the_witness_of_4_8_can_be_evaluated_again(found):
    witness = found["4.8"].witness
    c1 = mpmath.mpf(witness.point["c1"])
    assert mpmath.almosteq(mpmath.mpf(witness.left), 1 / c1, 1e-10)
    assert mpmath.almosteq(mpmath.mpf(witness.right), 1 / (c1 * (1 + c1)), 1e-10)
    assert found["4.8"].correction.verdict == "proved"


def test_delta_can_be_non_negative_only_at_equality(found):
    finding = found["after-3.31"]
    assert finding.evidence == "enclosed"
    assert finding.witness.point["a"] == finding.witness.point["p"] / 2 - 2


def test_algebra_and_regions_are_proved(found):
    assert set(ALGEBRA.split()) <= having(found, lambda finding: finding.verdict == "proved")
    assert found["4.17"].correction.verdict == "proved"


def test_numbers_and_the_half_cauchy_result_are_enclosed(found):
    results = {(found[id].verdict, found[id].evidence) for id in ENCLOSED.split()}
    assert results == {("proved", "enclosed")}
    assert found["half-cauchy-minimax"].claim.provenance == "beyond the paper"


def test_the_theorem_and_its_steps_are_proved_for_every_h(found):
    steps = [f"3.{number}" for number in (10, 13, *range(17, 33))]
    for id in [*steps, "theorem-3.1", "sharper", *COROLLARIES[:2]]:
        assert (found[id].verdict, found[id].claim.functions) == ("proved", ("h",)), id
        assert found[id].points >= 2
    assert {found[id].verdict for id in COROLLARIES} == {"proved"}
    assert {"3.32", "3.10", "Stein's identity (quoted)"} <= {*found["theorem-3.1"].rests_on}


def test_what_is_only_sampled_says_why(found):
    def is_sampled(finding):
        return "supported" in (finding.verdict, outcome(finding))

    assert len(having(found, is_sampled)) <= 15
    for id in having(found, is_sampled):
        assert "only sample" in found[id].claim.note.lower(), id
