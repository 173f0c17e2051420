"""Statements on which the first release was wrong. Their truth is model-labelled."""

import csv
import shlex
from pathlib import Path

import pytest

with Path(__file__).with_name("wrong-verdicts.csv").open(newline="") as file:
    ROWS = {row["id"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("id", ROWS)
def test_a_false_one_is_refuted_and_a_true_one_is_not(cli, id):
    arguments = shlex.split(ROWS[id]["arguments"])
    (record,) = cli("check", "--format", "json", "--seconds", 600, *arguments).records
    assert (record["verdict"] == "refuted") == (ROWS[id]["truth"] == "false")
    for excuse in ("time limit", "an error in", "worker", "oscillates", "suggests"):
        assert excuse not in (record["reason"] or "")
