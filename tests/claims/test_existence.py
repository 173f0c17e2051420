"""`proper`, `finite_marginal` and `admissible` over ranges of parameters."""

import pytest

import shrinkproof as sp

TILTED, FADING = "u_shaped(a=1, b=1, h=1+c*kappa)", "u_shaped(a=-1, b=1, h=exp(-c/kappa))"


@pytest.mark.parametrize(
    ("statement", "given", "prior", "verdict"),
    [
        ("admissible", "p >= 3", "u_shaped(a=-1, b=1)", "proved"),
        ("iff(admissible, a >= -1)", "p >= 3", "u_shaped", "proved"),
        ("iff(admissible, a > -p/2)", "p <= 2", "u_shaped", "proved"),
        ("iff(admissible, c2 <= 1)", "p >= 3", "log_adjusted(a=-1, b=1)", "proved"),
        ("iff(admissible, c2 < -1)", "p == 2", "log_adjusted(a=-1, b=1)", "proved"),
        (
            "finite_marginal and not admissible",
            ["p >= 3", "c2 < -1"],
            "log_adjusted(a=-p/2, b=1)",
            "proved",
        ),
        ("admissible", "proper", "inverted_beta", "proved"),
        ("proper", "0 < tau < 1", "horseshoe", "proved"),
        ("proper", "c > -1", TILTED, "proved"),
        ("proper", "c > 0", FADING, "proved"),
        ("a > 0", ["proper", "c > -1"], "u_shaped(b=1, h=1+c*kappa)", "proved"),
        ("proper", "c >= 0", FADING, "refuted"),
        # Where the order of h is another one, the prior still exists, and meets the hypothesis.
        ("c > -1", "proper", TILTED, "refuted"),
        ("c > 0", ["not proper", "c >= 0"], FADING, "refuted"),
        # No density is negative.
        ("proper", "c > -2", TILTED, "undecided"),
        ("proper", "c > 0", "u_shaped(a=1, b=1, h=1-c*kappa*(1-kappa))", "undecided"),
        ("admissible", "p == 5/2", "horseshoe", "undecided"),
    ],
)
def test_verdicts(statement, given, prior, verdict):
    assert sp.check(statement, given=given, prior=prior).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "prior", "said"),
    [
        ("admissible", "u_shaped(b=1)", "admissible is false"),
        ("not admissible", "half_cauchy", "admissible is true"),
        ("proper", "u_shaped(a=0, b=1)", "proper is false"),
    ],
)
def test_a_witness_speaks_in_the_claims_words(statement, prior, said):
    assert said in str(sp.check(statement, given="p >= 3", prior=prior).witness)
