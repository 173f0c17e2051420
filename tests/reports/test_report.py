import json
import os
import shlex
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

import shrinkproof as sp
from shrinkproof.reports.render.report import claims_note

NASTY = "</title></td><script>document.title='run'</script><img src=x onerror=alert(1)> {{ 7*7 }}"
CLAIMS = f"""
[[claim]]
id = "true"
states = "x^2 + 1 > x"

[[claim]]
id = "false <b>"
title = "{NASTY}"
note = "{NASTY}"
given = "0 < x < 3"
states = "exp(x) < 1 + 2*x"
correction = "exp(x) > 1 + x"
"""


@pytest.fixture
def report(cli, tmp_path):
    (tmp_path / "my claims.toml").write_text(CLAIMS)
    assert cli("check", tmp_path / "my claims.toml", "--out", tmp_path / "report").status == 1
    return tmp_path / "report"


def test_the_page_puts_findings_first_and_fetches_nothing(report, cli):
    page = BeautifulSoup((report / "check.html").read_text(), "html.parser")
    assert "Held at every point tried." in page.get_text()
    assert [span.text for span in page.select(".id")] == ["false <b>", "true"]
    assert [image["src"][:19] for image in page.select("[src]")] == ["data:image/svg+xml;"] * 2
    assert {link["href"] for link in page.select("[href]")} == {"#false%20%3Cb%3E"}
    assert page.select_one(".headline").text.startswith("Not every statement stands as printed")
    (row,) = page.select(".errata tbody tr")
    assert "".join(mark.text for mark in row.select(".corrected .changed")) == ">"
    assert "not a proof" in page.text
    command = shlex.split(page.select_one("details .command").text)
    (again,) = cli(*command[1:], "--format", "json").records
    assert again == json.loads((report / "check.json").read_text())[1]


def test_a_users_claims_get_a_note_of_errata():
    note = claims_note([sp.check("integral(1/x, x, 1, oo) < oo")])
    assert r"\documentclass" in note
    assert "No correction was offered." in note
    assert "The left side diverges to oo." in note


@pytest.mark.parametrize(
    ("statement", "witness"),
    [
        ("integral(1/x, x, 1, oo) < oo", "the left side diverges to oo"),
        ("oo == limit(1/x, x, oo)", "the right side has the finite value 0"),
        (
            "limit(x, x, oo) < limit(x^2, x, oo)",
            "the left side diverges to oo, and the right side diverges to oo",
        ),
    ],
)
def test_a_witness_explains_an_infinite_side(statement, witness):
    assert str(sp.check(statement).witness) == witness


def test_markdown_keeps_a_users_text_as_text(report):
    assert "<script>" not in (report / "check.md").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_the_formulas_are_mathml_and_a_users_text_is_text(report, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    url = (report / "check.html").as_uri()
    dom = subprocess.run([*command, url], capture_output=True, text=True, timeout=120).stdout
    page = BeautifulSoup(dom, "html.parser")
    assert page.select("script, [onerror], b") == []
    assert NASTY in page.select_one("summary").text
    assert page.select_one(".errata math").text == "exp(x)"


@pytest.mark.parametrize(
    ("arguments", "typeset"),
    [
        (
            ["H1(1) <= H(1)", "--function", "h", "--given", "limit(H(t), t, 0, right) == 0"],
            "H1(1)≤H(1)",
        ),
        (["x + 1 ~ x", "--as", "x -> oo"], "\N{TILDE OPERATOR}"),
        (["sup(-x, x, 0, 1) <= 0"], "sup0<x<1"),
    ],
)
def test_each_form_of_claim_gets_its_page(cli, tmp_path, arguments, typeset):
    assert cli("check", *arguments, "--out", tmp_path).status == 0
    page = BeautifulSoup((tmp_path / "check.html").read_text(), "html.parser")
    assert typeset in page.select_one(".formula").text


def test_a_note_has_the_files_title_and_the_hypotheses_of_what_was_sampled(tmp_path, cli):
    claim = 'states = "x^3 > 0"\ngiven = "x > 17"\nprove = false'
    (path := tmp_path / "a.toml").write_text(f'title = "On cubes"\n[[claim]]\n{claim}')
    cli("check", path, "--out", tmp_path / "out")
    text = (tmp_path / "out/check.md").read_text()
    assert "On cubes" in text
    assert "given x > 17" in text.replace("\\", "").replace("&gt;", ">")
