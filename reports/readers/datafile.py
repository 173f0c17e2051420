"""A table of other people's numbers. No cell is dropped or guessed at: a bad one is reported."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.build import suggestion
from ...theory.text import read_text
from .delimited import DECIMAL_COMMA, Layout, NumberedRow, find_layout, is_number_like, rows_of

_CHUNK = 50_000
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"
# Each thousands separator, with the cells in which it can mean nothing else.
_GROUPED = {
    ",": r"^[-+]?\d{1,3}(,\d{3})+\.\d+$",
    r"\.": r"^[-+]?\d{1,3}(\.\d{3})+,\d+$",
    r"[\x{a0}\x{202f}']": r"^[-+]?\d{1,3}([\x{a0}\x{202f}']\d{3})+([.,]\d+)?$",
}
_MOST_COLUMNS = 10_000
_SUMMARY = re.compile(r"(?i)\s*(grand )?(totals?|sum|average)\s*:?\s*")


@dataclass(frozen=True)
class DataFile:
    """Every cell as text, and the line of the file from which each row came."""

    path: Path
    cells: pl.DataFrame
    lines: pl.Series | None

    def fault(self, row: int, problem: str) -> InputError:
        line = f" (line {self.lines[row]})" if self.lines is not None else ""
        return InputError(f"{self.path}, row {row + 1}{line}: {problem}")

    def find(self, name: str) -> str | None:
        """The column of this name, in any case."""
        columns = self.cells.columns
        matches = [column for column in columns if column.casefold() == name.strip().casefold()]
        return name if name in columns else matches[0] if len(matches) == 1 else None

    def require(self, name: str) -> str:
        if (column := self.find(name)) is None:
            hint = suggestion(name, self.cells.columns) or f"; it has {self.listing()}"
            raise InputError(f"{self.path} has no column {name!r}{hint}")
        return column

    def listing(self, columns: list[str] | None = None) -> str:
        names = columns or self.cells.columns
        return ", ".join([*names[:12], "..."] if len(names) > 12 else names)

    def numeric_columns(self) -> list[str]:
        """Those with a number among their first cells, unless they only count the rows."""
        return [
            column.name
            for column in self.cells.head(200)
            if 2 * sum(map(is_number_like, column)) >= max(1, (column != "").sum())
            and not (self.cells.width > 1 and _counts_rows(column))
        ]

    def number_texts(self, name: str) -> pl.Series:
        """A column with plain minus signs, decimal points and no thousands separators."""
        texts = self.cells[name].str.strip_chars().str.replace_all("\N{MINUS SIGN}", "-")
        for separator, pattern in _GROUPED.items():
            grouped = texts.str.contains(pattern)
            if grouped.any():
                texts = texts.str.replace_all(separator, "").zip_with(grouped, texts)
        commas = texts.str.contains(DECIMAL_COMMA.pattern)
        if not commas.any():
            return texts
        row = commas.arg_true()[0]
        if texts.str.contains(".", literal=True).any():
            raise self.fault(row, f"{name} is {texts[row]!r}, but other rows use a decimal point")
        if texts.filter(commas).str.contains(_MAYBE_THOUSANDS).all():
            problem = "may have a decimal comma or a thousands separator; save it with neither"
            raise self.fault(row, f"{texts[row]!r} {problem}")
        return texts.str.replace(",", ".", literal=True).zip_with(commas, texts)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column in which every cell must be a finite number."""
        numbers = self.number_texts(name).cast(pl.Float64, strict=False)
        bad = (~numbers.is_finite()).fill_null(True).arg_true()
        if len(bad):
            cell = self.cells[name][bad[0]].strip()
            problem = f"is {cell[:40]!r}, not a finite number" if cell else "is empty"
            others = f" ({len(bad):,} rows have such a fault)" if len(bad) > 1 else ""
            raise self.fault(bad[0], f"{name} {problem}{others}")
        return numbers.to_numpy()


def _counts_rows(column: pl.Series) -> bool:
    """Row names and indices: whole numbers that rise, under no heading or by one at a time."""
    numbers = column.str.strip_chars().cast(pl.Int64, strict=False)
    unnamed = re.fullmatch(r"column_1|Unnamed: 0", column.name)
    steps = numbers.diff().drop_nulls()
    return not numbers.has_nulls() and bool(unnamed or (len(steps) > 1 and (steps == 1).all()))


def read_table(path: Path | str) -> DataFile:
    """Read delimited text as R, Python and spreadsheets write it, or a JSON list of records."""
    path = Path(path)
    text = read_text(path, limits.DATA_BYTES)
    if re.match(r"\s*\[\s*\{", text):
        return DataFile(path, _json_cells(path, text), None)
    layout = find_layout(text)
    if layout and len(layout.names) > _MOST_COLUMNS:
        raise InputError(f"{path} has over {_MOST_COLUMNS:,} columns; put one observation in a row")
    chunks, lines = [], pl.Series(dtype=pl.Int64)
    rows = _data_rows(path, text, layout) if layout else iter(())
    while layout and (chunk := list(islice(rows, _CHUNK))):
        numbers, texts = zip(*chunk, strict=True)
        chunks.append(pl.DataFrame(dict(zip(layout.names, zip(*texts, strict=True), strict=True))))
        lines.append(pl.Series(numbers))
    if not chunks:
        raise InputError(f"{path} has no rows of data")
    cells = pl.concat(chunks)
    unused = [c.name for c in cells if re.fullmatch(r"column_\d+", c.name) and (c == "").all()]
    return DataFile(path, cells.drop(unused), lines)


def _data_rows(path: Path, text: str, layout: Layout) -> Iterator[NumberedRow]:
    if max(text.count("\n"), text.count("\r")) > limits.DATA_ROWS:
        raise InputError(f"{path} has more than the limit of {limits.DATA_ROWS:,} rows")
    width, line = len(layout.names), layout.header_line
    try:
        for line, cells in rows_of(text.rstrip(), layout.separator):
            if line <= layout.header_line:
                continue
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    problem = f"{len(cells)} cells, for {width} columns"
                    raise InputError(f"{path}, line {line}: {problem}")
                cells = [*cells, *[""] * width][:width]
            # A blank row is spacing; but in a single column it may be a missing observation.
            if "".join(cells).strip() or width == 1:
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: not readable as a table ({error})") from None


def _json_cells(path: Path, text: str) -> pl.DataFrame:
    try:
        records = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path} should hold a list of records")
    names = dict.fromkeys(name for record in records for name in record)
    if not 0 < len(names) <= _MOST_COLUMNS:
        raise InputError(f"{path} should have from 1 to {_MOST_COLUMNS:,} fields")
    columns = {name: [_json_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame(columns)


def _json_text(value: object) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode()


class Observations(NamedTuple):
    column: str
    x: NDArray[np.float64]
    labels: pl.DataFrame


def read_observations(path: Path | str, column: str | None = None) -> Observations:
    """Without `column`, take the only column of numbers, or else the only one called x or z."""
    file = read_table(path)
    name = file.require(column) if column else _obvious_column(file)
    x, labels = file.numbers(name), file.cells.drop(name)
    for label in filter(_SUMMARY.fullmatch, file.cells.row(-1)):
        if not file.cells.head(-1).select(pl.any_horizontal(pl.all() == label).any()).item():
            problem = f"{label!r} looks like a summary, not an observation; remove or rename it"
            raise file.fault(len(x) - 1, problem)
    return Observations(name, x, labels)


def _obvious_column(file: DataFile) -> str:
    if file.cells.width == 1:
        return file.cells.columns[0]
    named = [column for name in ("x", "z") if (column := file.find(name))]
    numeric = file.numeric_columns()
    # A column z of text is a fault to report, unless it is x, R's usual name for row labels.
    named = [column for column in named if column in numeric or column.lower() == "z"]
    for candidates in (named, numeric):
        if len(candidates) == 1:
            return candidates[0]
    choices = file.listing(numeric)
    raise InputError(f"{file.path}: say with --column which of {choices} holds the observations")
