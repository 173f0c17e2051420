"""What separates the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

from .dialect import Dialect, LineError
from .layout import LONGEST_PREAMBLE, SAMPLE_ROWS, NumberedRow, is_comment, is_number_like

_SEPARATORS = "\t;,| "
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
_STRETCH = 1 << 15
_PREAMBLE = re.compile(r"(?:#.*\n)*+")
DECIMAL_COMMA = re.compile(r"^[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?$")


def rows_of(text: str, separator: str) -> Iterator[NumberedRow]:
    """Each row with the line on which it ends. A blank line is a row with no cells."""
    lines: Iterator[str] = chain.from_iterable(map(_LINE.findall, _stretches(text)))
    if separator == " ":
        lines = map(str.strip, lines)
    # A space after a separator belongs to the label, unless the table is typed with such spaces.
    is_spaced = separator == " " or 2 * text.count(separator + " ", 0, 10_000) > text.count(
        separator, 0, 10_000
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    line = 0
    try:
        for cells in reader:
            yield (line := reader.line_num), cells
    except csv.Error as error:
        raise LineError(line + 1, f"not readable as a table ({error})") from None


def _stretches(text: str) -> Iterator[str]:
    """Whole lines, a good many at a time."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _STRETCH) + 1 or len(text)
        yield text[start:end]
        start = end


def separator_of(text: str, dialect: Dialect) -> str:
    """The first that splits most rows. A single column has none, which a tab stands for."""
    for separator in _SEPARATORS:
        rows = [row for row in _sample(text, separator) if not is_comment(row[1])]
        widths = Counter(len(cells) for _, cells in reversed(rows or _sample(text, separator)))
        is_split = bool(widths) and widths.most_common(1)[0][0] > 1
        if is_split and not (separator == "," and rows and _is_decimal_mark(text, rows, dialect)):
            return separator
    return "\t"


def _sample(text: str, separator: str) -> list[NumberedRow]:
    rows = []
    with suppress(LineError):  # The wrong separator, or a fault that the full reading reports.
        preamble = _PREAMBLE.match(text)
        count = SAMPLE_ROWS + text.count("\n", 0, preamble.end() if preamble else 0)
        for line, cells in islice(rows_of(text, separator), min(count, LONGEST_PREAMBLE)):
            if any(cell.strip() for cell in cells):
                rows.append((line, cells))
    return rows


def _is_decimal_mark(text: str, rows: list[NumberedRow], dialect: Dialect) -> bool:
    """Whether 1,47 and 3,55 are one column. They may be two, or R's row names and a column."""
    (_, first), width = rows[0], max(len(cells) for _, cells in rows)
    has_heading = not all(map(is_number_like, first))
    body = [cells for _, cells in rows[has_heading:]]
    pairs = [cells for cells in body if len(cells) > 1]
    columns = len(first) if has_heading else 1
    is_quoted = '"' in text[:10_000].partition("\n")[2]  # As R's row names are.
    has_marks = all(any(map(DECIMAL_COMMA.match, map(",".join, pairwise(c)))) for c in pairs)
    if dialect.decimal == "point" or is_quoted or width != columns + 1 or not has_marks:
        return False
    line, cells = next(row for row in rows[has_heading:] if len(row[1]) == width)
    names = [cells[0] for cells in pairs]
    may_be_names = len(set(names)) == len(names) and not any(n.startswith("-") for n in names)
    is_settled = len(pairs) < len(body) or (has_heading and not may_be_names)
    if columns == 1 and (dialect.decimal == "comma" or is_settled):
        return True
    way_out = "--decimal comma" if columns == 1 else "semicolons between the cells"
    raise LineError(
        line,
        f"{','.join(cells)[:60]!r} may hold a decimal comma, which needs {way_out}; "
        "if every comma separates cells, give --decimal point",
    )
