"""What the library takes and returns means what a user would think."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import shrinkproof as sp
from shrinkproof.numerics.quantities import fixtures
from shrinkproof.theory.claims.files import parse_claims

UNPROVED = '[[claim]]\nid = "2E4"\nstates = "x^2 >= 0"\nprove = false\n'
PROVED = '[[claim]]\nstates = "x^2 >= 0"\n[[claim]]\nnot_checkable = "definition"\n'


@pytest.fixture
def file(tmp_path):
    def write(text, name="claims.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_a_failed_grade_is_false(file):
    # The horseshoe's posterior variance at 0 is 1/3.
    grades = [
        sp.grade(file(f"x,variance\n0,{v}\n", "r.csv"), prior="horseshoe") for v in (1 / 3, 0.3)
    ]
    assert [(bool(found), bool(found.rows[0])) for found in grades] == [(True,) * 2, (False,) * 2]


def test_a_file_with_one_false_claim_is_false(file):
    assert sp.check_file(file(PROVED))
    assert not sp.check_file(file(PROVED + '[[claim]]\nstates = "x^2 > 0"'))


def test_an_audit_is_true_once_its_refuted_claims_are_mended():
    found = sp.audit("half-cauchy-priors", only="4.18")
    assert found
    assert not type(found)([replace(found[0], correction=None)])


def test_a_table_with_an_undecided_row_is_false_but_still_prints():
    table = sp.table("half_cauchy", p=[5, 7])
    assert table
    table[1]["status"] = "undecided"
    assert not table
    assert "undecided" in repr(table)


def test_a_chain_that_mixed_poorly_is_false():
    assert sp.sample("half_cauchy", p=10, norm=1e6, draws=500, seed=7)
    assert not sp.sample("half_cauchy", p=10, norm=1e6, draws=500, seed=7, method="metropolis")


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (UNPROVED, [], 0),
        (UNPROVED, ["--proved"], 3),
        ("proved = true\n" + UNPROVED, [], 3),
        (UNPROVED + "proved = true", [], 3),
        ("proved = true\n" + UNPROVED + "proved = false", [], 0),
        (PROVED, ["--proved"], 0),
        (UNPROVED + '[[claim]]\nstates = "1 > 2"', ["--proved"], 1),
    ],
)
def test_a_proof_can_be_required(cli, file, text, options, status):
    outcome = cli("check", file(text), *options)
    assert outcome.status == status
    assert ("a proof is required: 2E4" in outcome.err) == (status == 3)
    assert bool(sp.check_file(file(text), proved=bool(options))) == (status == 0)


def test_an_id_stays_text_in_latex(cli, file):
    assert r"\textbf{2E4}" in cli("check", file(UNPROVED), "--format", "latex").out


def test_inf_is_infinity_and_nan_is_refused(file):
    text = 'let = { a = -inf, b = inf, c = +inf }\n[[claim]]\nstates = "a < 1 < b and 1 < c"'
    assert sp.check_file(file(text))[0].verdict == "proved"
    assert sp.check("1 < b", let={"b": float("inf")}).verdict == "proved"
    with pytest.raises(sp.InputError, match="let b is nan"):
        parse_claims(text.replace("b = inf", "b = nan"))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_only_line_endings_end_a_line_of_a_claim_file(ending):
    title = "a\u2028b\u2029c\x85d"
    text = ending.join(["[[claim]]", f'title = "{title}"', 'states = "1 < 2"'])
    assert parse_claims(text)[0].title == title


@pytest.mark.parametrize("x", [25, 25.0, "25", [25], ("25",), np.array(25), np.array([25.0])])
def test_a_point_may_be_given_in_any_form(x):
    (record,) = sp.reference_values("mean", "horseshoe", at={"x": x})
    assert float(record["value"]) == pytest.approx(sp.posterior_mean("horseshoe", 25), rel=1e-12)


def test_a_long_list_keeps_its_order_and_shows_progress(cli, monkeypatch):
    monkeypatch.setattr(fixtures, "_LEAST_POINTS", 2)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    outcome = cli("value", "mean", "horseshoe", "--at", "x=1..5", "--format", "json")
    values = [float(record["value"]) for record in outcome.records]
    assert values == pytest.approx(sp.posterior_mean("horseshoe", [1, 2, 3, 4, 5]), rel=1e-12)
    assert "Computing" in outcome.err


@pytest.mark.parametrize("name", ["half_normal", "ngg", "horseshoe_like", "inverse_beta"])
def test_no_hint_names_a_different_prior(name):
    with pytest.raises(sp.InputError, match="the families are"):
        sp.parse_prior(name)


def test_a_notebook_can_show_a_figure_without_pyplot():
    figure = sp.plot("weight", at={"x": "0,1"})
    assert figure._repr_png_().startswith(b"\x89PNG")
