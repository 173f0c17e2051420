"""Flat records as text, JSON, CSV, TSV, Markdown or LaTeX. A user's text stays text."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

Record = Mapping[str, object]
Cells = Sequence[object]

NUMBER = re.compile(r"^[-+]?([0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?|[0-9]+/[0-9]+|inf|oo)$")
STARTS_A_FORMULA = re.compile(r"^\s*[-=+@]")
UNLIMITED_WIDTH = 10_000
_RICH_ROWS = 200  # Past this, Rich's layout would take longer than the mathematics.
_LATEX_SPECIALS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"{\usefont{T1}{cmr}{m}{n}\char34}",
}
# pdfLaTeX reads accented letters as they are, but not these.
_SIGNS = {"MINUS SIGN": "-", "LESS-THAN OR EQUAL TO": r"\le", "GREATER-THAN OR EQUAL TO": r"\ge"}
_SIGNS |= {"NOT EQUAL TO": r"\ne", "INFINITY": r"\infty", "SQUARE ROOT": r"\surd"}
_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITAL_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
# The letters that LaTeX names.
GREEK = {
    name: unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    for case, names in (("SMALL", _SMALL_GREEK), ("CAPITAL", _CAPITAL_GREEK))
    for name in names.split()
}
_LATEX_SPECIALS |= {letter: f"$\\{name}$" for name, letter in GREEK.items()}
_LATEX_SPECIALS |= {unicodedata.lookup(name): f"${sign}$" for name, sign in _SIGNS.items()}


class Rendered(str):
    """A cell read back from our own Markdown or LaTeX, and so already escaped."""


class Label(str):
    """A user's name for something. It is text, even if it reads as a number."""


class Format(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    tsv = "tsv"
    markdown = "markdown"
    latex = "latex"

    @classmethod
    def of(cls, chosen: "Format | None", path: Path | None) -> "Format":
        """The format asked for, or else the one that the file's name implies."""
        return chosen or ENDINGS.get(path.suffix.lower() if path else "", cls.text)

    @property
    def is_for_programs(self) -> bool:
        return self is Format.json or self in SEPARATORS


ENDINGS = {
    ".csv": Format.csv,
    ".tsv": Format.tsv,
    ".json": Format.json,
    ".md": Format.markdown,
    ".tex": Format.latex,
    **dict.fromkeys((".txt", ".log", ".out"), Format.text),
}
SEPARATORS = {Format.csv: ",", Format.tsv: "\t"}


def render(records: Sequence[Record], format: Format, width: int = UNLIMITED_WIDTH) -> str:
    """Cells are None, bool, int, float, str, a `Value`, or an exact SymPy expression."""
    columns = list(dict.fromkeys(name for record in records for name in record))
    rows: list[Cells] = [[record.get(name) for name in columns] for record in records]
    if format is Format.text:
        return _as_text(columns, rows, width)
    if format in SEPARATORS:
        return _as_delimited(SEPARATORS[format], columns, rows)
    writers = {Format.json: _as_json, Format.markdown: _as_markdown, Format.latex: _as_latex}
    return writers[format](columns, rows)


def with_labels(record: Record, names: Collection[str]) -> Record:
    """The same record, with the text in these columns marked as labels."""
    return {n: Label(x) if n in names and x is not None else x for n, x in record.items()}


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if _is_formula(cell):
        from ...theory.formulas.printing import formula_text

        return formula_text(cell)
    return str(cell)


def printable(text: str) -> str:
    """One line, with no control character for a terminal to obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """Cells in columns."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]


def csv_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe precedes it."""
    runs = STARTS_A_FORMULA.match(text) and not NUMBER.fullmatch(text)
    return "'" + text if runs else text


def markdown_text(text: str) -> str:
    specials = r"[\\`*\[\]<>|&$~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"
    return re.sub(specials, r"\\\g<0>", printable(text))


def latex_text(text: str) -> str:
    letters = unicodedata.normalize("NFC", printable(text))
    escaped = "".join(_LATEX_SPECIALS.get(letter, letter) for letter in letters)
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # TeX would join these pairs into one sign.


def _is_formula(cell: object) -> bool:
    return hasattr(cell, "free_symbols")


def _as_text(columns: list[str], rows: list[Cells], width: int) -> str:
    texts = [[printable(cell_text(cell)) for cell in row] for row in rows]
    header = [printable(name) for name in columns]
    widths = [max(map(len, column)) for column in zip(header, *texts, strict=True)]
    if sum(widths) + 2 * len(widths) <= width or len(rows) > _RICH_ROWS:
        lines = [header, ["-" * size for size in widths], *texts]
        return "".join(line + "\n" for line in aligned(lines))
    return _wrapped(header, texts, width)


def _wrapped(header: list[str], texts: list[list[str]], width: int) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    least = [max(map(len, " ".join(c).split() or [""])) for c in zip(header, *texts, strict=True)]
    for name, size in zip(header, least, strict=True):  # A number is never broken or cut.
        table.add_column(Text(name), min_width=size, overflow="fold")
    for row in texts:
        table.add_row(*map(Text, row))
    output = io.StringIO()
    Console(file=output, width=max(width, sum(least) + 2 * len(least))).print(table, crop=False)
    return "".join(line.rstrip() + "\n" for line in output.getvalue().splitlines())


def _json_cell(cell: Any) -> object:
    if cell is None or isinstance(cell, bool | int):
        return cell
    if isinstance(cell, float) and math.isfinite(cell):
        return cell
    is_small_integer = getattr(cell, "is_Integer", False) and abs(cell.p) < 2**53
    return int(cell) if is_small_integer else cell_text(cell)


def _as_json(columns: list[str], rows: list[Cells]) -> str:
    lines = (json.dumps(dict(zip(columns, map(_json_cell, row), strict=True))) for row in rows)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _as_delimited(separator: str, columns: list[str], rows: list[Cells]) -> str:
    output = io.StringIO()
    lines = ([csv_text(cell_text(cell)) for cell in row] for row in [columns, *rows])
    csv.writer(output, delimiter=separator, lineterminator="\n").writerows(lines)
    return output.getvalue()


def _markdown_cell(cell: object) -> str:
    return cell if isinstance(cell, Rendered) else markdown_text(cell_text(cell))


def _as_markdown(columns: list[str], rows: list[Cells]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    cells = (map(_markdown_cell, line) for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def _latex_cell(cell: object) -> str:
    if isinstance(cell, Rendered):
        return cell
    text = cell_text(cell)
    if NUMBER.fullmatch(text) and not isinstance(cell, Label):
        number = re.sub(r"[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
        return "$" + re.sub("inf|oo", r"\\infty", number) + "$"
    if _is_formula(cell):
        import sympy

        return f"${sympy.latex(cell)}$"
    return latex_text(text)


def _as_latex(columns: list[str], rows: list[Cells]) -> str:
    cells = (map(_latex_cell, row) for row in [[*map(Label, columns)], *rows])
    header, *body = (" & ".join(row) + r" \\" for row in cells)
    begin = rf"\begin{{tabular}}{{{'l' * len(columns)}}}"
    lines = [r"% Needs \usepackage{amsmath,booktabs}.", begin, r"\toprule", header, r"\midrule"]
    return "\n".join([*lines, *body, r"\bottomrule", r"\end{tabular}", ""])
