import csv
import io
import json
import shutil
import subprocess
from decimal import Decimal

import polars as pl
import pytest
import sympy as sy

from shrinkproof import InputError
from shrinkproof.reports.output_files import replacing, write_text
from shrinkproof.reports.render.frames import emit_frame
from shrinkproof.reports.render.records import Format, render

TEXTS = ["=cmd()", " @x", "-a+b", "-1.5e-7", "-1/2", "a,b", "plain"]
SAFE = ["'=cmd()", "' @x", "'-a+b", "-1.5e-7", "-1/2", "a,b", "plain"]


def test_csv_keeps_a_spreadsheet_from_running_text(capsys):
    emit_frame(pl.DataFrame({"=name": TEXTS}), Format.csv)
    from_records = render([{"=name": text} for text in TEXTS], Format.csv)
    for output in (capsys.readouterr().out, from_records):
        assert [cell for (cell,) in csv.reader(io.StringIO(output))] == ["'=name", *SAFE]


def test_json_keeps_exact_numbers_as_text():
    record = {"p": sy.Integer(7), "b": sy.Rational(10, 11), "x": float("nan"), "ok": True}
    assert json.loads(render([record], Format.json)) == [
        {"p": 7, "b": "10/11", "x": "nan", "ok": True}
    ]


def test_markup_and_control_characters_stay_text():
    records = [{"note": "\\input{x} | <b> $5\x1b[2J"}]
    assert r"\textbackslash{}input\{x\} \textbar{}" in render(records, Format.latex)
    assert r"\| \<b\> \$5" in render(records, Format.markdown)
    assert "\x1b" not in render(records, Format.text)


LABELS = [
    "Zürich",
    "2E4",
    "inf",
    "1/2",
    "007",
    "a--b",
    'say "x"',
    "TNF-\N{GREEK SMALL LETTER ALPHA}",
]


@pytest.mark.parametrize("format", Format)
def test_labels_stay_text(capsys, format):
    emit_frame(pl.DataFrame({"1e3": LABELS, "x": 2e-30}), format)
    output = capsys.readouterr().out
    assert all(label in output for label in ("1e3", *LABELS[:5]))
    assert "$1/2$" not in output


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_labels_compile_beside_numbers(tmp_path):
    emit_frame(pl.DataFrame({"gene": LABELS, "x": 2e-30}), None, tmp_path / "fit.tex")
    assert r"a-{}-b & $2 \times 10^{-30}$" in (tmp_path / "fit.tex").read_text()
    page = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{fit}\end{document}"
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", page]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-800:]


def test_a_readable_number_has_seven_digits_at_any_size(capsys):
    emit_frame(pl.DataFrame({"x": [1.23456789 * 10.0**n for n in range(-307, 308)]}), Format.text)
    shown = capsys.readouterr().out.split()[2:]
    assert [*map(Decimal, shown)] == [Decimal(f"1.234568e{n}") for n in range(-307, 308)]


def test_a_narrow_terminal_never_breaks_a_number():
    number = "1." + "23456789" * 10
    assert number in render([{"value": number, "note": "some words " * 9}], Format.text, width=40)


@pytest.mark.parametrize("accident", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, accident):
    path = tmp_path / "out.csv"
    write_text(path, "old")

    def write_half():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise accident

    with pytest.raises((KeyboardInterrupt, InputError)):
        write_half()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]
