"""A quick sample of benchmarks/accuracy_certify.py."""

from benchmarks.accuracy_certify import OFTEN_OPEN, rows, trials


def test_random_priors_are_decided_and_agree_with_a_risk_scan():
    total = rows(list(trials(count=18, seed=1)))[-1]
    assert (total["undecided"], total["contradicted"]) == (0, 0)
    assert total["compared"] >= 15
    assert min(total["minimax"], total["not-minimax"]) >= 3


def test_no_verdict_on_a_light_or_bounded_prior_is_contradicted():
    total = rows(list(trials(count=6, seed=1, regions=OFTEN_OPEN)))[-1]
    assert total["contradicted"] == 0
    assert total["compared"] >= 1
