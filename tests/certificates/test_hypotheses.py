"""Drafts that the search would never make, for priors that break a route's hypotheses."""

import pytest

import shrinkproof as sp
from shrinkproof.numerics.certificates.verifier.document import Rejected
from shrinkproof.numerics.certificates.verifier.verify import verify

# H jumps from -5 to 5, yet SymPy's derivative of it cancels to 0.
KINKED = "u_shaped(a=6, b=1, h=exp(5*sqrt((log(kappa)+asin(kappa/2)+acos(kappa/2))^2)))"
# H = kappa + 20 sign(-log(kappa)), which is 1 at kappa = 1 but tends to 21.
SIGNED = "u_shaped(a=0, b=1, h=exp(kappa-20*abs(log(kappa))))"
NEGATIVE_B = "u_shaped(a=20, b=sin(1)^2+cos(1)^2-1-1e-150, h=1-kappa)"


def draft(prior, route, **choices):
    return {"prior": prior, "p": 10, "route": route, "bits": 64} | choices


@pytest.mark.parametrize(
    ("forged", "reason"),
    [
        (draft(KINKED, "baranchik", cuts=["-9", "0"]), "not shown to fall"),
        (draft(KINKED, "closed-form", trend="falling", cuts=["-9", "0"]), "not shown to fall"),
        (draft(SIGNED, "closed-form", trend="rising", cuts=["0"]), "at least 0"),
        (draft(NEGATIVE_B, "closed-form", trend="falling", cuts=["0"], bits=512), "0 < b"),
    ],
)
def test_a_false_proof_of_minimaxity_is_rejected(forged, reason):
    with pytest.raises(Rejected, match=reason):
        verify(forged)


def test_a_jump_of_H_at_one_does_not_hide_a_large_risk():
    assert sp.risk("u_shaped(a=20, b=1, h=exp(kappa))", 10, 8.0) > 11  # The same prior.
    assert sp.certify(SIGNED, 10).verdict == "not-minimax"


def test_an_h_that_turns_negative_beyond_any_sample_gets_no_verdict():
    prior = "u_shaped(a=1/2, b=1, h=(1 - 1e-14*log(1/kappa))*(1 - 1e-15*log(1/kappa)))"
    assert not sp.risk(prior, 3, 1, digits=5).proven
    decision = sp.certify(prior, 3)
    assert decision.verdict == "undecided"
    assert "h is not shown" in decision.explanation


@pytest.mark.parametrize(
    ("ends", "start", "cuts", "reason"),
    [
        ([("0", "0"), ("0", "99")], "99", ["-2"], "empty"),
        ([("0", "-5"), ("-5", "99")], "99", ["-2"], "empty"),
        ([("-1", "99")], "99", ["-2"], "overlap"),
        ([("0", "60"), ("50", "99")], "99", ["-2"], "overlap"),
        ([], "0", ["-2"], "too early"),
        ([("0", "99")], "99", [], "no cut"),
        ([("0", "99")], "99", ["-2", "-3"], "do not increase"),
        ([("0", "99")], "99", ["-1e999"], "too early"),
        ([("0", "99")], "99", ["1e999"], "not bounded"),
    ],
)
def test_a_cover_that_is_no_cover_is_rejected(ends, start, cuts, reason):
    cells = [{"from": left, "to": right} for left, right in ends]
    tail = {"from": start, "cuts": cuts, "trend": "any"}
    with pytest.raises(Rejected, match=reason):
        verify(draft("half_cauchy", "stein", cells=cells, tail=tail))
