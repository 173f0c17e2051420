"""mpmath's Delta and Tauberian terms: their values, and what happens if the engines disagree."""

import pytest

from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.evaluation import values
from shrinkproof.numerics.claims.vocabulary import quantities
from shrinkproof.numerics.engines.mp import engine
from shrinkproof.theory.papers.catalogue import read_paper

FLAT = "u_shaped(a=1, b=1)"  # At p = 2, M_k(w) is the integral of kappa^(k+1) exp(-w kappa).
AT_THE_POLE = "log_adjusted(a=-1, b=1/2, c1=1, c2=-2)"


def finding(statement, prior=FLAT):
    return decide(claim_of(statement, ["p == 2"], (), prior, {}))


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("mpmath_Delta(1)", "2 - 2*(6 - 16/exp(1))/(2 - 5/exp(1)) + (2 - 5/exp(1))/(1 - 2/exp(1))"),
        ("tauberian_ratio(0, 3)", "1 - 4*exp(-3)"),
        ("tauberian_limit(2)", "6"),
        ("limit(phi(w/2), w, oo)", "4"),
        ("limit(Delta(w), w, oo)", "-2"),
    ],
)
def test_a_term_has_its_closed_form_and_can_refute(term, value):
    assert finding(f"{term} == {value}").holds
    assert finding(f"{term} == {value} + 1e-8").verdict == "refuted"


def test_the_evidence_for_delta_is_the_balls():
    found = finding("mpmath_Delta(1) > 0")
    assert (found.verdict, found.evidence) == ("proved", "enclosed")


def test_the_infinite_limit_at_the_pole_cannot_refute():
    assert finding("tauberian_limit(0) > 1e9", AT_THE_POLE).verdict == "supported"
    assert finding("tauberian_limit(0) < 1e9", AT_THE_POLE).verdict == "undecided"


@pytest.mark.parametrize("row", ["5.1", "3.42"])
def test_a_fault_in_mpmath_leaves_the_audits_row_undecided(row, monkeypatch):
    def faulty(*request, evaluate=engine.evaluate):
        return [n._replace(value=n.value * (1 + 1e-7)) for n in evaluate(*request)]

    monkeypatch.setattr(engine, "evaluate", faulty)
    values._remembered.cache_clear()
    quantities._limit.cache_clear()
    claim = next(c for c in read_paper("half-cauchy-priors").claims if c.id.endswith(f"/{row}"))
    found = decide(claim.correction or claim)
    assert found.verdict == "undecided"
    assert "an error in shrinkproof" in found.reason
