"""A quick sample of every kind in benchmarks/known_truth."""

from itertools import islice

import pytest

from benchmarks.known_truth.cases import KINDS, cases
from benchmarks.known_truth.trial import trials


@pytest.mark.parametrize("true", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_no_verdict_is_wrong_and_false_cases_are_refuted(kind, true):
    chosen = list(islice((case for case in cases(kind=kind) if case.true == true), 4))
    for trial in list(trials(chosen, jobs=1)):
        assert not trial.is_wrong, str(trial)
        assert not trial.has_failed, str(trial)
        assert not trial.is_missed, str(trial)
