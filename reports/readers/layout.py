"""Where the table starts among the rows of a text file or a sheet, and what its columns are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, takewhile
from operator import itemgetter
from typing import NamedTuple

from .dialect import Dialect, LineError

SAMPLE_ROWS, LONGEST_PREAMBLE = 200, 20_000
_BLOCK_ROWS = 250  # So few that they are freed before the garbage collector looks at them.
_NUMBER_LIKE = re.compile(
    r"(?i)[-+\N{MINUS SIGN}]?(?:[.,]?\d[\d.,]*(?:e[-+]?\d+)?|inf(?:inity)?|nan?|#?n/a|null)"
)
_WHOLE, _YEAR = re.compile(r"[-+]?\d+"), re.compile(r"(19|20)\d\d")
_HEADING_WORD = re.compile(r"(?i)(gene|id|index|label|name|player|sample|snp|study|term)s?")
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # A spreadsheet's errors start with # too.

NumberedRow = tuple[int, list[str]]


class Table(NamedTuple):
    """`names` may be empty or repeat. The rows come in blocks, and have a cell for each name."""

    names: list[str]
    blocks: Iterator[list[NumberedRow]]


def is_number_like(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell.strip()))


def is_comment(cells: list[str]) -> bool:
    return bool(cells) and "#" in cells[0] and bool(_COMMENT.match(cells[0]))


def table_in(rows: Iterator[NumberedRow], dialect: Dialect, is_spaced: bool = False) -> Table:
    """If cells are parted by spaces, nothing shows which is missing from a short row."""
    start: list[NumberedRow] = []
    sample: list[NumberedRow] = []
    for row in rows:
        start.append(row)
        sample += [row] if "".join(row[1]).strip() else []
        is_enough = len(sample) >= SAMPLE_ROWS and not is_comment(sample[-SAMPLE_ROWS // 2][1])
        if is_enough or len(sample) > LONGEST_PREAMBLE:
            break
    if not sample:
        return Table([], iter(()))
    names, last_line = _heading(sample, dialect)
    below = chain((row for row in start if row[0] > last_line), rows)
    has_marked_labels = all(is_comment(cells) for line, cells in sample if line > last_line)
    seeks_comments = not (dialect.all_rows or has_marked_labels) or dialect.skip_comments

    def blocks(width: int) -> Iterator[list[NumberedRow]]:
        gaps: list[NumberedRow] = []
        while block := list(islice(below, _BLOCK_ROWS)):
            if gaps or not _is_plain(block, width):
                kept = _without_comments(block, dialect) if seeks_comments else block
                block = list(_filled(kept, width, is_spaced, gaps))
            yield from [block] if block else ()

    return Table(names, blocks(len(names)))


def _is_plain(block: list[NumberedRow], width: int) -> bool:
    """Whether no row can be blank, short, long or a comment."""
    rows = [*map(itemgetter(1), block)]
    firsts = [*map(itemgetter(0), rows)] if {*map(len, rows)} == {width} else [""]
    return all(map(str.strip, firsts)) and "#" not in "".join(firsts)


def _heading(rows: list[NumberedRow], dialect: Dialect) -> tuple[list[str], int]:
    """The columns' names, and the line after which the data start."""
    plain = [cells for _, cells in rows if not is_comment(cells)] or [cells for _, cells in rows]
    width = Counter(map(len, reversed(plain))).most_common(1)[0][0]
    titles = takewhile(lambda two: _is_title(two[0][1], two[1][1], width), pairwise(rows))
    rows = rows[sum(1 for _ in titles) :]
    (line, first), body = rows[0], [cells for _, cells in rows[1:] if not is_comment(cells)]
    first = [cell.strip() for cell in first]
    if is_comment(first) and (first[0] == "#" or first[0].startswith("# ")):  # As NumPy writes it.
        first = first[1:] if first[0] == "#" and len(first) > width else [first[0][2:], *first[1:]]
    # A heading that is one short lacks R's row names, unless each row ends with a separator.
    is_short = len(first) == width - 1
    unnamed = int(is_short and any(cells[-1].strip() for cells in body if len(cells) == width))
    has_header = dialect.header
    if has_header is None:
        has_header = _is_header(line, first, [cells[unnamed:] for cells in body])
    if not has_header:
        return [""] * width, line - (not (is_comment(rows[0][1]) and body))
    names = [""] * unnamed + first
    return names + [""] * (width - len(names)), line


def _is_title(cells: list[str], below: list[str], width: int) -> bool:
    """A comment, or one cell of text above a heading."""
    has_a_name_each = len(cells) - (cells[0] == "#") in (width, width - 1) or not is_comment(cells)
    if any(map(is_number_like, below)) and len(cells) >= width - 1 and has_a_name_each:
        return is_comment(cells) and is_comment(below) and not any(map(is_number_like, cells))
    is_lone_text = not is_number_like(cells[0]) and not any(cell.strip() for cell in cells[1:])
    is_short = len(cells) < width - 1 or (len(cells) < len(below) and not is_number_like(cells[-1]))
    is_marked = is_comment(cells) or cells[0].startswith("sep=")
    return is_marked or (width > 1 and is_lone_text) or is_short


def _is_header(line: int, first: list[str], body: list[list[str]]) -> bool:
    """A heading has a word above a number. A gap above a number is a missing observation."""
    columns = [[row[i].strip() for row in body if i < len(row)] for i in range(len(first))]
    pairs = [(top, rest) for top, rest in zip(first, columns, strict=True) if rest]
    numeric = [(top, rest) for top, rest in pairs if is_number_like(rest[0])]
    if any(top and not is_number_like(top) for top, _ in numeric):
        return True
    if not numeric and not any(map(is_number_like, first)):
        return True
    counted = [str(n) for n in range(len(first))]  # How pandas heads its columns.
    if first == ["", *counted[:-1]]:
        return True
    is_counted = first == counted and all(_WHOLE.fullmatch(c) for rest in columns for c in rest)
    is_labelled = len(first) > 1 and (not first[0] or _HEADING_WORD.fullmatch(first[0]))
    if body and (is_counted or is_labelled or any(_stands_out(*column) for column in numeric)):
        shown = ", ".join(first)[:60]
        raise LineError(line, f"{shown!r} may be a heading or data; give --header or --no-header")
    return False


def _stands_out(top: str, rest: list[str]) -> bool:
    """A whole number above fractions, or a year above what are not years."""
    return any(
        kind.fullmatch(top) and not any(map(kind.fullmatch, rest)) for kind in (_WHOLE, _YEAR)
    )


def _without_comments(rows: Iterable[NumberedRow], dialect: Dialect) -> Iterator[NumberedRow]:
    for line, cells in rows:
        if not is_comment(cells):
            yield line, cells
        elif not dialect.skip_comments:
            problem = "may be a comment or data; give --skip-comments or --all-rows"
            raise LineError(line, f"a row that starts with {cells[0][:40]!r} {problem}")


def _filled(
    rows: Iterable[NumberedRow], width: int, is_spaced: bool, gaps: list[NumberedRow]
) -> Iterator[NumberedRow]:
    """A blank row is spacing; but inside a single column it may be a missing observation.

    Those wait in `gaps` until a later row shows that they are inside.
    """
    for line, cells in rows:
        if not "".join(cells).strip():
            gaps += [(line, [""])] if width == 1 else []
            continue
        if len(cells) != width:
            if is_spaced or any(cell.strip() for cell in cells[width:]):
                raise LineError(line, f"{len(cells)} cells, for {width} columns")
            cells = [*cells, *[""] * width][:width]
        yield from gaps
        gaps.clear()
        yield line, cells
