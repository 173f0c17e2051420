import json

import pytest

from shrinkproof.theory.papers import catalogue

PAPER = "half-cauchy-priors"


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """A paper is added by adding data: install one whose only claim has this TOML."""

    def install(claim):
        folder = tmp_path / "new-paper"
        folder.mkdir()
        (folder / "about.txt").write_text("A new paper\nIts notice.\n")
        (folder / "claims.toml").write_text(f'[[claim]]\nid = "1"\n{claim}\n')
        monkeypatch.setattr(catalogue, "_FOLDER", tmp_path)

    return install


def test_a_refuted_row_has_a_witness_and_a_correction(cli):
    result = cli("audit", PAPER, "--only", f"{PAPER}/4.18", "--only", "2.6", "--format", "json")
    algebra, slip = result.records
    assert result.status == 0
    assert (algebra["id"], algebra["verdict"]) == (f"{PAPER}/2.6", "proved")
    assert (slip["verdict"], slip["correction_verdict"]) == ("refuted", "proved")
    assert "lambda" in slip["witness"]


def test_the_terminal_says_that_the_findings_concern_the_preprint(cli):
    assert "concern the preprint" in " ".join(cli("audit", PAPER, "--only", "2.6").out.split())


def test_out_writes_a_report_with_the_command_for_each_row(cli, tmp_path):
    assert cli("audit", PAPER, "--only", "4.18", "--out", tmp_path / "new").status == 0
    (record,) = json.loads((tmp_path / "new" / "audit.json").read_text())
    assert record["verdict"] == "refuted"
    for name in ("audit.md", "audit.html"):
        assert f"shrinkproof audit {PAPER} --only 4.18" in (tmp_path / "new" / name).read_text()


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ('states = "x^2 >= 0"', 0),
        ('states = "x^2 > 0"\ncorrection = "x^2 >= 0"', 0),
        ('states = "x^2 > 0"', 1),
        ('states = "x^2 > 0"\ncorrection = "x^2 < 0"', 1),
        ('states = "x/x == 1"', 3),
        ('states = "x^2 > 0"\ncorrection = "x/x == 1"', 3),
    ],
)
def test_exit_status(cli, paper, claim, status):
    paper(claim)
    result = cli("audit")
    assert result.status == status
    assert "new-paper: A new paper\n" in result.out
    assert "Its notice." in " ".join(result.out.split())


def test_witnesses_are_behind_a_flag_and_latex_is_a_note(cli, paper):
    paper('states = "x^2 > 0"\ncorrection = "x^2 >= 0"')
    brief = cli("audit").out
    assert "claim 1: x^2 > 0 -> x^2 >= 0" in brief
    assert "witness: x = 0" not in brief
    assert "witness: x = 0" in cli("audit", "--details").out
    assert r"\section*{A new paper}" in cli("audit", "--format", "latex").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["half-cauchy"], f"did you mean {PAPER}"),
        (["../papers"], "unknown paper"),
        ([PAPER, "--only", "4.88"], "no claim has the id '4.88'"),
        ([PAPER, "--seconds", "0"], "seconds must be above 0"),
        ([PAPER, "--out", __file__], "test_command.py"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    result = cli("audit", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
