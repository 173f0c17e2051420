"""A table of other people's numbers. No cell is dropped or guessed at: a bad one is reported."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...theory.errors import InputError
from ...theory.formulas.build import suggestion
from .delimited import DECIMAL_COMMA
from .dialect import Dialect
from .layout import SAMPLE_ROWS, is_number_like
from .sources import columns_of, name_of

_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{{0,2}}{0}\d{{3}}$"
_THOUSANDS = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d+){2}$"
_POINT, _COMMA, _SPACE = r"\.", ",", r"[\x{a0}\x{202f}']"
_WAY_OUT = "give --decimal point or --decimal comma"


@dataclass(frozen=True)
class DataFile:
    """Every cell as text, and the line of the file from which each row came.

    The columns themselves have no names, since polars would read one such as ^z$ as a pattern.
    """

    name: str
    cells: dict[str, pl.Series]
    lines: pl.Series | None
    dialect: Dialect
    repeated: frozenset[str]

    def fault(self, row: int, problem: str) -> InputError:
        line = f" (line {self.lines[row]})" if self.lines is not None else ""
        return InputError(f"{self.name}, row {row + 1}{line}: {problem}")

    def find(self, name: str) -> str | None:
        """The column of this name, in any case."""
        columns, wanted = list(self.cells), name.lstrip("# ").strip().casefold()
        matches = [column for column in columns if column.lstrip("#").casefold() == wanted]
        found = name if name in columns else matches[0] if len(matches) == 1 else None
        if found in self.repeated:
            raise InputError(f"{self.name} has more than one column {found!r}; rename one")
        return found

    def require(self, name: str) -> str:
        if (column := self.find(name)) is None:
            hint = suggestion(name, list(self.cells)) or f"; it has {self.listing()}"
            raise InputError(f"{self.name} has no column {name!r}{hint}")
        return column

    def listing(self, columns: list[str] | None = None) -> str:
        names = columns or list(self.cells)
        return ", ".join([*names[:12], "..."] if len(names) > 12 else names)

    def numeric_columns(self) -> list[str]:
        """Those with a number among their first cells, unless they only count the rows."""
        return [
            name
            for name, column in ((n, cells.head(SAMPLE_ROWS)) for n, cells in self.cells.items())
            if 2 * sum(map(is_number_like, column)) >= max(1, (column != "").sum())
            and not (len(self.cells) > 1 and _counts_rows(name, column))
        ]

    def number_texts(self, name: str) -> pl.Series:
        """A column with plain minus signs, decimal points and no thousands separators."""
        texts, mark = self.cells[name], self.dialect.decimal
        is_plain = mark != "comma" and not texts.str.contains(r"[^-+.0-9eE]").any()
        texts = texts if is_plain else self._ungrouped(texts)
        commas = texts.str.contains(",", literal=True)
        commas = texts.str.contains(DECIMAL_COMMA.pattern) if commas.any() else commas
        self._require_one_mark(name, texts, commas)
        return texts.str.replace(",", ".").zip_with(commas, texts) if commas.any() else texts

    def _ungrouped(self, cells: pl.Series) -> pl.Series:
        texts = cells.str.strip_chars().str.replace_all("\N{MINUS SIGN}", "-")
        mark = self.dialect.decimal
        # Unless the decimal mark is given, only a fraction shows that a separator is for thousands.
        for separator, other, is_known in (
            (_COMMA, _POINT, mark == "point"),
            (_POINT, _COMMA, mark == "comma"),
            (_SPACE, "[.,]", True),
        ):
            grouped = texts.str.contains(_THOUSANDS.format(separator, other, "?" * is_known))
            if grouped.any():
                texts = texts.str.replace_all(separator, "").zip_with(grouped, texts)
        return texts

    def _require_one_mark(self, name: str, texts: pl.Series, commas: pl.Series) -> None:
        mark, points = self.dialect.decimal, texts.str.contains(".", literal=True)
        strays = points if mark == "comma" else commas
        if strays.any() and (mark or points.any()):
            row, usual = strays.arg_true()[0], mark or "point"
            raise self.fault(row, f"{name} is {texts[row]!r}, but the rest has a decimal {usual}")
        marked, separator = (commas, _COMMA) if commas.any() else (points, _POINT)
        doubtful = texts.filter(marked).str.contains(_MAYBE_THOUSANDS.format(separator))
        if not mark and marked.any() and doubtful.all() and (commas.any() or self._has_commas()):
            row = marked.arg_true()[0]
            raise self.fault(row, f"{texts[row]!r} may have a thousands separator; {_WAY_OUT}")

    def _has_commas(self) -> bool:
        numeric = (self.cells[name].str.strip_chars() for name in self.numeric_columns())
        return any(column.str.contains(r"\d,\d+(e.*)?$").any() for column in numeric)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column in which every cell must be a finite number."""
        numbers = self.number_texts(name).cast(pl.Float64, strict=False)
        self.require_each(name, numbers.is_finite().fill_null(False), "a finite number")
        return numbers.to_numpy()

    def require_each(self, name: str, is_good: pl.Series, wanted: str) -> None:
        if len(bad := (~is_good).arg_true()):
            cell = self.cells[name][bad[0]].strip()
            problem = f"is {cell[:40]!r}, not {wanted}" if cell else "is empty"
            others = f" ({len(bad):,} rows have such a fault)" if len(bad) > 1 else ""
            raise self.fault(bad[0], f"{name} {problem}{others}")


def _counts_rows(name: str, column: pl.Series) -> bool:
    """Row names and indices: whole numbers that rise, under no heading or by one at a time."""
    numbers = column.str.strip_chars().cast(pl.Int64, strict=False)
    unnamed = re.fullmatch(r"column_1|Unnamed: 0|__index_level_0__", name)
    steps = numbers.diff().drop_nulls()
    return not numbers.has_nulls() and bool(unnamed or (len(steps) > 1 and (steps == 1).all()))


def read_table(path: Path | str, dialect: Dialect | None = None) -> DataFile:
    """A table as R, Python, spreadsheets and databases write it. The path `-` is standard input."""
    name, dialect = name_of(Path(path)), dialect or Dialect()
    names, cells, lines = columns_of(Path(path), dialect)
    if not cells or not len(cells[0]):
        raise InputError(f"{name} has no rows of data")
    columns = {
        unique: column
        for typed, unique, column in zip(names, _unique(names), cells, strict=True)
        if typed or (column != "").any()
    }
    repeated = frozenset(typed for typed, count in Counter(names).items() if count > 1)
    return DataFile(name, columns, lines, dialect, repeated)


def _unique(names: list[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names, start=1):
        unique = name or f"column_{position}"
        while unique in seen:
            unique += f"_{position}"
        seen[unique] = None
    return list(seen)
