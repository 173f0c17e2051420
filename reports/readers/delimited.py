"""Where a delimited file's table starts, what separates its cells, and what its columns are."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 200
_LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")
_NUMBER_LIKE = re.compile(
    r"(?i)[-+\N{MINUS SIGN}]?(?:[.,]?\d[\d.,]*(?:e[-+]?\d+)?|inf(?:inity)?|nan?|#?n/a|null)"
)
DECIMAL_COMMA = re.compile(r"^[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?$")

NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """`names` has one entry a column; the data start after line `header_line` (0 for no header)."""

    separator: str
    names: list[str]
    header_line: int


def rows_of(text: str, separator: str) -> Iterator[NumberedRow]:
    """Each row with the line on which it ends. A blank line is a row with no cells."""
    lines = (match.group() for match in _LINE.finditer(text))
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for cells in reader:
        yield reader.line_num, cells


def is_number_like(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell.strip()))


def find_layout(text: str) -> Layout | None:
    """None if the file holds no cell at all."""
    separator, rows, width = _choose_separator(text)
    while len(rows) > 1 and _is_title(rows[0][1], rows[1][1], width):
        rows = rows[1:]
    if not rows:
        return None
    line, first = rows[0][0], [cell.strip() for cell in rows[0][1]]
    unnamed = 1 if len(first) == width - 1 else 0  # R's write.table gives row names no heading.
    if not _is_header(first, rows[1][1][unnamed:] if len(rows) > 1 else first):
        return Layout(separator, _unique([""] * width), line - 1)
    return Layout(separator, _unique([""] * unnamed + first), line)


def _sample(text: str, separator: str) -> list[NumberedRow]:
    rows = []
    with suppress(csv.Error):  # The wrong separator, or a fault that the full reading reports.
        for line, cells in islice(rows_of(text, separator), _SAMPLE_ROWS):
            if any(cell.strip() for cell in cells):
                rows.append((line, cells))
    return rows


def _choose_separator(text: str) -> tuple[str, list[NumberedRow], int]:
    """The first separator that splits most rows, and the number of cells that it gives."""
    for separator in _SEPARATORS:
        rows = _sample(text, separator)
        widths = Counter(len(cells) for _, cells in reversed(rows) if not cells[0].startswith("#"))
        width = widths.most_common(1)[0][0] if widths else 1
        if width > 1 and not (separator == "," and _has_decimal_commas(text, rows)):
            return separator, rows, width
    return "\t", _sample(text, "\t"), 1


def _has_decimal_commas(text: str, rows: list[NumberedRow]) -> bool:
    """A lone heading over 1,47 and 3,55 is one column, unless R's quoted row names lead."""
    heading, *body = (cells for _, cells in rows)
    is_quoted = '"' in text[:10_000].partition("\n")[2]
    pairs = [",".join(cells) for cells in body if len(cells) > 1]
    return len(heading) == 1 and not is_quoted and all(map(DECIMAL_COMMA.fullmatch, pairs))


def _is_title(cells: list[str], below: list[str], width: int) -> bool:
    """A comment, or one cell of text above a heading."""
    if any(map(is_number_like, below)) and len(cells) >= width - 1:
        return False
    is_lone_text = not is_number_like(cells[0]) and not any(cell.strip() for cell in cells[1:])
    is_short = len(cells) < width - 1 or (len(cells) < len(below) and not is_number_like(cells[-1]))
    return cells[0].startswith(("#", "sep=")) or (width > 1 and is_lone_text) or is_short


def _is_header(first: list[str], second: list[str]) -> bool:
    """A heading has a word above a number. A gap above a number is a missing observation."""
    above_numbers = [a for a, b in zip(first, second, strict=False) if is_number_like(b)]
    if not first[0] or any(cell and not is_number_like(cell) for cell in above_numbers):
        return True
    return not above_numbers and not any(map(is_number_like, first))


def _unique(names: list[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names, start=1):
        unique = name or f"column_{position}"
        while unique in seen:
            unique += f"_{position}"
        seen[unique] = None
    return list(seen)
