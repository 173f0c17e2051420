"""From a file, by its name's ending, to columns of text: each digit and label as it was stored."""

import gzip
import io
import json
import re
import sys
import warnings
import zipfile
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ...theory import limits
from ...theory.errors import InputError
from ...theory.text import UNICODE, decoded, limited_bytes, read_bytes, too_large
from .delimited import rows_of, separator_of
from .dialect import Dialect, LineError
from .layout import NumberedRow, Table, table_in

STANDARD_INPUT = Path("-")
_MOST_COLUMNS = 10_000
_MOST_CELLS = 5 * limits.DATA_ROWS


class Columns(NamedTuple):
    """`names` may be empty or repeat. `lines` says where in the file each row stands."""

    names: list[str]
    cells: list[pl.Series]
    lines: pl.Series | None = None


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def columns_of(path: Path, dialect: Dialect) -> Columns:
    name, ending = name_of(path), path.suffix.lower()
    if path == STANDARD_INPUT:
        data = limited_bytes(sys.stdin.buffer, name, limits.DATA_BYTES)
    else:
        data = read_bytes(path, limits.DATA_BYTES)
    if ending == ".gz":
        data, ending = _unpacked(data, name), Path(path.stem).suffix.lower()
    if dialect.sheet is not None and ending != ".xlsx":
        raise InputError(f"--sheet is for a workbook, and {name} does not end in .xlsx")
    try:
        if ending == ".parquet":
            return _of_parquet(data, name)
        if ending == ".xlsx":
            return _of_table(table_in(_sheet_rows(data, name, dialect.sheet), dialect), name)
        encodings = [dialect.encoding] if dialect.encoding else UNICODE
        text = decoded(data, name, encodings, ", or give its --encoding, such as cp1252")
        del data
        return _of_text(text, name, dialect)
    except LineError as error:
        raise InputError(f"{name}, {error}") from None


def _unpacked(data: bytes, name: str) -> bytes:
    try:
        return limited_bytes(gzip.GzipFile(fileobj=io.BytesIO(data)), name, limits.DATA_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} cannot be unpacked: {error}") from None


def _require_within_limits(name: str, rows: int, columns: int) -> None:
    if rows > limits.DATA_ROWS:
        raise InputError(f"{name} has more than the limit of {limits.DATA_ROWS:,} rows")
    if columns > _MOST_COLUMNS:
        raise InputError(f"{name} has over {_MOST_COLUMNS:,} columns; put one observation in a row")
    if rows * columns > _MOST_CELLS:
        raise InputError(f"{name} has more than the limit of {_MOST_CELLS:,} cells")


def _of_text(text: str, name: str, dialect: Dialect) -> Columns:
    _require_within_limits(name, max(text.count("\n"), text.count("\r")), 1)
    if re.match(r"\s*\[\s*\{", text):
        return _of_records(enumerate(_parsed(text, 1), 1), name)._replace(lines=None)
    if re.match(r'\s*\{\s*"', text):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        return _of_records(((n, _parsed(line, n)) for n, line in lines if line.strip()), name)
    separator = separator_of(text, dialect)
    return _of_table(table_in(rows_of(text, separator), dialect, separator == " "), name)


def _of_table(table: Table, name: str) -> Columns:
    width = len(table.names)
    cells, lines = pl.Series(dtype=pl.String), array("q")
    for block in table.blocks:
        _require_within_limits(name, len(lines) + len(block), width)
        lines.extend(map(itemgetter(0), block))
        cells.append(pl.Series([*chain.from_iterable(map(itemgetter(1), block))], dtype=pl.String))
    cells = cells.rechunk()
    columns = [cells.gather_every(width, offset) for offset in range(width)]
    return Columns(table.names, columns, pl.Series(np.frombuffer(lines, np.int64)))


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        ((field, _),) = Counter(field for field, _ in pairs).most_common(1)
        raise ValueError(f"a record has {field!r} twice")
    return record


_JSON = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_fields
)


def _parsed(text: str, line: int) -> Any:
    try:
        return _JSON.decode(text)
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", error)
        shown = f"not a JSON list of records, or one record a line ({problem})"
        raise LineError(line - 1 + getattr(error, "lineno", 1), shown) from None


def _of_records(records: Iterable[tuple[int, Any]], name: str) -> Columns:
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    for line, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{name}: item {len(lines) + 1} is not a record")
        for field in (field for field in record if field not in columns):
            columns[field] = [""] * len(lines)
        lines.append(line)
        _require_within_limits(name, len(lines), len(columns))
        for field, column in columns.items():
            value = record.get(field)
            is_text = value is None or isinstance(value, str)
            column.append(value or "" if is_text else json.dumps(value, ensure_ascii=False))
    try:
        cells = [pl.Series(column, dtype=pl.String) for column in columns.values()]
    except UnicodeError:
        raise InputError(f"{name} holds an escape that stands for no character") from None
    return Columns(list(columns), cells, pl.Series(lines))


def _of_parquet(data: bytes, name: str) -> Columns:
    try:
        lazy = pl.scan_parquet(io.BytesIO(data))
        rows = lazy.select(pl.len()).collect().item()
        _require_within_limits(name, rows, len(lazy.collect_schema()))
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is not readable as Parquet: {error}") from None
    cells = []
    for column in frame:
        try:
            cells.append(column.alias("").cast(pl.String).fill_null(""))
        except pl.exceptions.PolarsError:
            problem = f"holds {column.dtype}, which is neither a number nor a label"
            raise InputError(f"{name}: the column {column.name!r} {problem}") from None
    return Columns(frame.columns, cells)


def _sheet_rows(data: bytes, name: str, chosen: str | None) -> Iterator[NumberedRow]:
    """A formula counts as the value that was stored with it."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > limits.DATA_BYTES:
                raise too_large(name, limits.DATA_BYTES)
            warnings.simplefilter("ignore")  # About styles and extensions that hold no data.
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            rows = _rows_in(_sheet(book, name, chosen))
        width = max((len(cells) for _, cells in rows), default=0)
        _require_within_limits(name, len(rows), width)
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001  A damaged workbook can raise anything.
        raise InputError(f"{name} is not readable as an Excel workbook: {error}") from None
    return ((line, cells + [""] * (width - len(cells))) for line, cells in rows)


def _sheet(book: Any, name: str, chosen: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the rows off.
    used = [title for title, sheet in sheets.items() if any(map(_cells_in, sheet.values))]
    if chosen in sheets or (chosen is None and len(used) <= 1):
        return sheets[chosen or next(iter(used or sheets))]
    raise InputError(f"{name}: say with --sheet which of {', '.join(used)} holds the table")


def _rows_in(sheet: Any) -> list[NumberedRow]:
    """Without the empty margin to the table's left."""
    rows = [(line, _cells_in(row)) for line, row in enumerate(sheet.values, 1)]
    margin = min(
        (next(i for i, c in enumerate(cells) if c) for _, cells in rows if cells), default=0
    )
    return [(line, cells[margin:]) for line, cells in rows]


def _cells_in(row: Iterable[object]) -> list[str]:
    cells = ["" if value is None else str(value) for value in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
