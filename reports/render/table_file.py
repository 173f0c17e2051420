"""A table's output file. It is a whole document at every moment, and a sweep resumes from it."""

import csv
import io
import json
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ...theory.errors import InputError
from ...theory.text import read_text
from ..output_files import is_stream, write_text
from .records import SEPARATORS, Format, Record, Rendered, render

_MOST_BYTES = 2**28
_WORK_PER_SAVE = 10  # Wait this many times the cost of the last save, so that time stays linear.

Cells = list[list[object]]


class TableFile:
    """The rows of one sweep. `keys` has each row's identifying cells, in the table's order.

    Without a path, the rows are only collected.
    """

    def __init__(
        self, path: Path | None, format: Format, columns: list[str], keys: Sequence[Record]
    ) -> None:
        self.path, self.format, self.columns, self.keys = path, format, columns, keys
        self.rows: dict[int, Record] = {}
        self.lacking: list[str] = []
        self._next_save = 0.0

    def resume(self, other_spelling: Record, optional: Sequence[str] = ()) -> None:
        """Take over the rows already in the file; refuse it if it holds anything else.

        Its keys may have the cells of `other_spelling` in place of ours. It may be without the
        `optional` columns, which are then `lacking`, and empty in its rows.
        """
        if self.path is None or not self.path.is_file() or not self.path.stat().st_size:
            return
        try:
            header, *lines = _READERS[self.format](read_text(self.path, most_bytes=_MOST_BYTES))
            self.lacking = [*optional] if len(header) < len(self.columns) else []
            columns = [name for name in self.columns if name not in self.lacking]
            blank = dict.fromkeys(self.columns)
            saved = [blank | dict(zip(columns, line, strict=True)) for line in lines]
        except (ValueError, csv.Error, RecursionError):
            raise self._refusal(f"it is not a table in the {self.format} format") from None
        if header != self._as_written([dict.fromkeys(columns, "x")])[0]:
            raise self._refusal("its columns are those of another table")
        _, ours, theirs = self._as_written([self.keys[0], {**self.keys[0], **other_spelling}])
        for name, cell, other in zip(self.keys[0], ours, theirs, strict=True):
            saved = [row | {name: cell} if row[name] == other else row for row in saved]
        _, *written = self._as_written(self.keys)
        wanted = [tuple(map(str, cells)) for cells in written]
        found = {tuple(str(row[name]) for name in self.keys[0]): row for row in saved}
        if not found.keys() <= set(wanted):
            raise self._refusal("it has rows of another sweep")
        self.rows = {index: found[key] for index, key in enumerate(wanted) if key in found}

    def add(self, index: int, row: Record) -> None:
        self.rows[index] = row
        if self.path and time.monotonic() >= self._next_save and not is_stream(self.path):
            self.save()

    def save(self) -> None:
        start = time.monotonic()
        if self.path and self.rows:
            write_text(self.path, render([self.rows[i] for i in sorted(self.rows)], self.format))
        self._next_save = start + (1 + _WORK_PER_SAVE) * (time.monotonic() - start)

    def _as_written(self, records: Sequence[Record]) -> Cells:
        return _READERS[self.format](render(records, self.format))

    def _refusal(self, reason: str) -> InputError:
        way_out = "choose another file, or add --overwrite"
        return InputError(f"cannot resume from {self.path}: {reason}; {way_out}")


def _whole_lines(text: str) -> list[str]:
    """A copy that was cut short may end in part of a line."""
    return [line.rstrip("\r") for line in text.split("\n")[:-1]]


def _read_json(text: str) -> Cells:
    try:
        records = json.loads(text)
    except json.JSONDecodeError:
        opening, *lines = _whole_lines(text)
        records = [json.loads(line.rstrip(",")) for line in lines] if opening == "[" else None
    if not (isinstance(records, list) and records and all(isinstance(r, dict) for r in records)):
        raise ValueError
    if any(list(record) != list(records[0]) for record in records):
        raise ValueError
    return [list(records[0]), *(list(record.values()) for record in records)]


def _read_delimited(separator: str, text: str) -> Cells:
    lines = io.StringIO("\n".join(_whole_lines(text)))
    return [list(cells) for cells in csv.reader(lines, delimiter=separator)]


def _read_text(text: str) -> Cells:
    header, rule, *lines = _whole_lines(text)
    if rule.strip("- "):
        raise ValueError
    starts = [dashes.start() for dashes in re.finditer("-+", rule)]
    spans = list(zip(starts, [*starts[1:], None], strict=True))
    return [[line[start:end].strip() for start, end in spans] for line in (header, *lines)]


def _read_markdown(text: str) -> Cells:
    header, _, *lines = _whole_lines(text)
    return [list(map(Rendered, line[2:-2].split(" | "))) for line in (header, *lines)]


def _read_latex(text: str) -> Cells:
    """Any line that is neither a row nor the frame that `render` writes is someone's own."""
    frame = {line.partition("{l")[0] for line in render([], Format.latex).splitlines()}
    frame.add(r"\begin{tabular}")
    lines = (line for line in _whole_lines(text) if line.partition("{l")[0] not in frame)
    return [list(map(Rendered, line.removesuffix(r" \\").split(" & "))) for line in lines]


_READERS: dict[Format, Callable[[str], Cells]] = {
    Format.json: _read_json,
    **{format: partial(_read_delimited, separator) for format, separator in SEPARATORS.items()},
    Format.text: _read_text,
    Format.markdown: _read_markdown,
    Format.latex: _read_latex,
}
