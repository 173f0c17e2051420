"""A result shows each default of its prior. The files in released/ come from 0.1.0, and do not."""

import json
import shutil
from pathlib import Path

import pytest

import shrinkproof as sp

RELEASED = Path(__file__).with_name("released")
FLAT, FLAT_IN_FULL = "u_shaped(a=0, b=0.9)", "u_shaped(a=0, b=9/10, h=1)"


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (("certify", FLAT, "-p", 10), FLAT_IN_FULL),
        (("derive", FLAT, "-p", 10), FLAT_IN_FULL),
        (("table", FLAT, "-p", 10), FLAT_IN_FULL),
        (("value", "mean", "horseshoe", "--at", "x=1"), "horseshoe(tau=1)"),
        (("sample", "horseshoe", "--y", 3, "--draws", 100, "--seed", 1), "horseshoe(tau=1)"),
        (("sparse", "u_shaped(1/2, 1/2)", "--sparsity", 0.1, "--table", "testing"), "h=1"),
    ],
)
def test_a_command_shows_the_defaults(cli, command, shown, format):
    result = cli(*command, "--format", format)
    assert shown in (result.out + result.err).replace("\\", "")


def test_a_tau_that_varies_or_is_estimated_is_not_shown_as_its_default(cli):
    assert sp.table("horseshoe", {"tau": [2]}, 10, jobs=1)[0]["prior"] == "horseshoe"
    assert cli("value", "mean", "horseshoe", "--at", "x=1", "--at", "tau=2,3").err == (
        "prior: horseshoe\n"
    )
    assert sp.sparse("horseshoe", sparsity=0.1, table="testing").heading == "horseshoe with tau = p"
    fitted = sp.fit([0, 0.5, -1, 9], "neg(a=3/4)")
    assert repr(fitted).startswith(f"neg(a=3/4) fit to 4 observations: tau = {fitted.tau:.9g} ")


def test_a_released_certificate_is_accepted():
    assert json.loads((RELEASED / "certificate.json").read_text())["prior"].count("=") == 2
    assert sp.recheck(RELEASED / "certificate.json").decision.prior == FLAT_IN_FULL


@pytest.mark.parametrize("name", ["fixture.csv", "fixture.json"])
def test_a_released_fixture_is_graded(cli, name):
    assert cli("grade", RELEASED / name, "--digits", 14).status == 0


def test_a_whole_released_table_keeps_its_cells_and_gains_the_columns_it_lacks(cli, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text((RELEASED / "table.csv").read_text().replace("19/23", "38/46"))
    result = cli("table", "u_shaped(b=0.9)", "--vary", "a=0,1/3", "-p", 10, "--out", path)
    assert "2 of 2 rows" in result.err
    header, _, last = (line.split(",") for line in path.read_text().splitlines())
    row = dict(zip(header, last, strict=False))
    assert (row["b_min_formula"], row["admissible"]) == ("38/46", "true")


@pytest.mark.parametrize("name", ["table.csv", "table.tex", "table.txt"])
def test_a_released_table_is_resumed(cli, tmp_path, name):
    sweep = ("table", "u_shaped(b=0.9)", "--vary", "a=0,1/3", "-p", "10,11", "--out")
    resumed, fresh = shutil.copy(RELEASED / name, tmp_path), tmp_path / f"fresh-{name}"
    assert "2 of 4 rows" in cli(*sweep, resumed).err
    cli(*sweep, fresh)
    assert Path(resumed).read_text() == fresh.read_text()
