"""Claim files, the Python calls and the command."""

import json
import pickle
from pathlib import Path

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.trace import trace
from shrinkproof.theory.claims.display import written
from shrinkproof.theory.formulas.syntax import parse

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def claims(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.toml"

    return write


def test_the_minimaxity_example_holds():
    verdicts = {f.id: f.verdict for f in sp.check_file(EXAMPLES / "minimax.toml")}
    assert "stein" in verdicts
    assert set(verdicts.values()) == {"proved"}


def test_the_limit_example_is_proved():
    assert [f.verdict for f in sp.check_file(EXAMPLES / "limit.toml")] == ["proved"] * 3


def test_the_first_broken_step_is_shown_with_a_checked_correction():
    slip, other = sp.check_file(EXAMPLES / "slip.toml")
    assert [step.verdict for step in slip.steps] == ["proved", "refuted", "proved"]
    assert (slip.step, str(slip.witness)) == (2, "x = 1: left = 1/2, right = 1/3")
    assert slip.correction.verdict == "proved"
    assert other.unneeded == ("x < 10",)
    assert pickle.loads(pickle.dumps(slip)).record() == slip.record()
    assert slip.definitions == ["weight = x^2/(1 + x^2)"]
    curve = trace(slip)
    assert curve.left[curve.x.index(curve.witness_x)] == 0.5


def test_a_let_name_is_read_where_it_stands_and_an_argument_keeps_its_meaning():
    let = {"E(f)": "integral(f*g, k, 0, 1)", "g": "k^2", "slope(x)": "diff(x^3, x)", "c": 0.1}
    statement = "E(k) == k/3 and E(1) == c/0.3 and slope(2) == 12 and slope(x + 1) == 3*(x + 1)^2"
    assert sp.check(statement, let=let).verdict == "proved"


def test_a_claim_is_made_for_each_prior_and_the_witness_names_the_one_that_fails():
    priors = ["u_shaped(a=1/2, b=1)", sp.half_cauchy()]
    finding = sp.check("Delta(10) > 0", prior=priors, let={"p": 6})
    assert (finding.verdict, finding.witness.prior) == ("refuted", "half_cauchy")


def test_a_claim_out_of_time_is_undecided_and_the_rest_still_run(claims):
    slow = "integral(integral(integral(x^y^z, x, 0, 1), y, 0, 1), z, 0, 1) > 0"
    path = claims(f'[[claim]]\nstates = "{slow}"\nseconds = 0.3\n[[claim]]\nstates = "1 < 2"')
    first, second = sp.check_file(path, jobs=1)
    assert (first.verdict, first.reason) == ("undecided", "the time limit was reached")
    assert second.verdict == "proved"


def test_assert_holds_fails_with_the_witness():
    with pytest.raises(AssertionError, match="x = 1/2"):
        sp.assert_holds("x^2 >= x", "x >= 0")
    assert not sp.check("1 > 2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows(claims, encoding):
    path = claims('[[claim]]\r\ntitle = "Lévy"\r\nstates = "x² >= 0"\r\n', encoding)
    (finding,) = sp.check_file(path)
    assert (finding.claim.title, finding.verdict) == ("Lévy", "proved")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[claim]]\nid = "a"\nstates = "x >> 1"', "mine.toml: claim a: states: .* position 4"),
        ('[[claim]]\nsteps = ["1 < 2", "x +"]', "claim 1: step 2: "),
        ('[[claim]]\nstates = "x > 0"\ngivn = "x > 1"', "unknown key 'givn' .did you mean given"),
        ('[[claims]]\nstates = "x > 0"', "did you mean claim"),
        ('format = 2\n[[claim]]\nstates = "1 < 2"', "reads format = 1"),
        ('[[claim]]\ntitle = "t"', "needs states"),
        ('[[claim]]\nstates = "x"', "expected a relation"),
        ('[[claim]]\nstates = "a > 0"\nlet = {a = "b", b = "a"}', "in terms of itself"),
        ('[[claim]]\nstates = "1<2"\ngiven = "increasing(x, x)"', "can only be claimed"),
        ('[[claim]]\nid = 1\nstates = "1<2"\n[[claim]]\nid = 1\nstates = "1<2"', "2 claims have"),
        ('[[claim]]\nstates = "__import__(1) > 0"', "unexpected character"),
        ("[[claim]]\nstates = x > 0", "not valid TOML.*line 2"),
        ("", "no claims"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(claims, text, message):
    with pytest.raises(sp.InputError, match=message):
        sp.check_file(claims(text))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-sinh(x)^2 <= 0"], 0),
        (["--given", "-1 < x", "-x < 1"], 0),
        (["n^2 >= n", "--integer", "n"], 0),
        (["n^2 >= n"], 1),
        (["x/x == 1"], 3),
        (["x = 1"], 2),
        (["x > 0", "--givn", "x > 1"], 2),
        (["x > 0", "--seconds", "0"], 2),
        (["missing.toml"], 2),
        ([EXAMPLES / "slip.toml", "--only", "log"], 0),
        ([EXAMPLES / "slip.toml", "--only", "lgo"], 2),
        ([EXAMPLES / "slip.toml", "--given", "x > 1"], 2),
    ],
)
def test_exit_status(cli, arguments, status):
    assert cli("check", *arguments).status == status


def test_records_and_the_report(cli, tmp_path):
    outcome = cli("check", EXAMPLES / "slip.toml", "--format", "json", "--out", tmp_path / "report")
    first = outcome.records[0]
    assert (first["id"], first["verdict"], first["evidence"]) == ("bias", "refuted", "exact")
    assert first["correction"] == "x - x*weight <= 1/2"
    assert json.loads((tmp_path / "report" / "check.json").read_text()) == outcome.records


def test_a_long_run_shows_findings_and_counts_the_rest(cli, claims):
    text = "".join(f'[[claim]]\nstates = "{n} < 13"\n' for n in range(14))
    text += '[[claim]]\nnot_checkable = "definition"'
    first, last = cli("check", claims(text)).out.split("\n\n")
    assert first.startswith("14: refuted")
    assert last.startswith("15 claims: 1 refuted, 13 proved, 1 not-checkable.")


@pytest.mark.parametrize(
    "text",
    [
        "implies(x > 0 and not y < 1, iff(A, B(x)) or 2*sum(j, j, 1, n) == diff(f(x), x, 2))",
        "1 - cases(a < b, 1, 2)*limit(x + 1, x, 0, left)^2 > integral(x, x, 0, 1)/2",
        "a - (b - c) - d/(f*g)/h^(-i) < (-a)^2",
    ],
)
def test_a_statement_is_shown_as_it_was_written(text):
    assert written(parse(text)) == text


def test_a_statement_may_continue_the_steps(tmp_path):
    path = tmp_path / "chain.toml"
    path.write_text('[[claim]]\ngiven = "x > 0"\nsteps = ["x < 2*x"]\nstates = "== 5*x"\n')
    (finding,) = sp.check_file(path)
    assert finding.verdict == "refuted"
    assert "x < 2*x == 5*x" in str(finding)
    assert finding.definitions == []


@pytest.mark.parametrize("name", ["monotone", "baranchik"])
def test_the_theorems_among_the_examples_are_proved(name):
    verdicts = {finding.verdict for finding in sp.check_file(EXAMPLES / f"{name}.toml")}
    assert verdicts - {"not-checkable"} == {"proved"}
