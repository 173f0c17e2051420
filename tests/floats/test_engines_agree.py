"""A quick sample of `benchmarks.accuracy_engines`: one random prior from each region."""

import pytest

from benchmarks.accuracy_engines import BUDGETS, compare
from benchmarks.random_priors import REGIONS, cases


@pytest.mark.parametrize("case", list(cases(1, len(REGIONS))), ids=lambda case: case.region)
def test_the_three_engines_agree(case):
    for engine, error, request in compare(case):
        assert error is not None, f"no answer from {engine}: {request}"
        assert error <= BUDGETS[engine], request
