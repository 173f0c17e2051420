"""Reviews for a terminal, in one screen."""

import textwrap
from collections.abc import Sequence

from .comparison import Line
from .errata import Erratum, errata
from .records import printable
from .review import Review
from .wording import counted, counts, headline, places_in_words

# Of 40 lines, two are left for the command itself and for the names of the files that it wrote.
MOST_LINES = 38
_WIDTH = 100
_CONTEXT = 12


def summary(reviews: Sequence[Review], footer: str) -> str:
    """If the errata do not fit, each review keeps its gravest."""
    tables = [errata(review) for review in reviews]
    heads = [_head(review, rows) for review, rows in zip(reviews, tables, strict=True)]
    for most in reversed(range(MOST_LINES)):
        blocks = (head + _rows(rows, most) for head, rows in zip(heads, tables, strict=True))
        lines = [line for block in blocks for line in ("", *block)][1:]
        if len(lines) < MOST_LINES:
            break
    return "\n".join(map(printable, [*lines[: MOST_LINES - 1], footer])) + "\n"


def _head(review: Review, rows: Sequence[Erratum]) -> list[str]:
    caveat = review.notice.partition(". ")[0].removesuffix(".")
    body = [headline(review), *counts(review, len(rows)), *[f"{caveat}."] * bool(caveat)]
    name = f"{review.name}: " * bool(review.name)
    return [_clipped(name + review.title, _WIDTH), *textwrap.wrap(" ".join(body), _WIDTH)]


def _rows(rows: Sequence[Erratum], most: int) -> list[str]:
    lines = [line for row in rows[:most] for line in _row(row)]
    return lines + [f"  and {counted(len(rows) - most, 'more row')}"] * (len(rows) > most)


def _row(row: Erratum) -> list[str]:
    where = f"  {_clipped(places_in_words(row.places, 3), _WIDTH // 3)}: "
    printed, corrected = map(_changed_text, row.comparison)
    room = _WIDTH - len(where) - len(" -> ")
    change = " -> ".join(_fitted(printed, corrected, room)) if corrected else printed
    outcome = row.consequence if corrected else f"{row.consequence} {row.correction_status}"
    return [_clipped(where + change, _WIDTH), _clipped(f"      {outcome}", _WIDTH)]


def _changed_text(lines: Sequence[Line]) -> str:
    line = next((line for line in lines if line.is_changed), lines[0] if lines else Line(""))
    return f"{line.lead} {line.text}".strip()


def _fitted(old: str, new: str, room: int) -> list[str]:
    """If they are too long, both start shortly before their first difference."""
    if len(old) + len(new) <= room:
        return [old, new]
    shared = next((n for n, letter in enumerate(old) if letter != new[n : n + 1]), len(old))
    start = max(0, shared - _CONTEXT)
    return [_clipped("..." * bool(start) + text[start:], room // 2) for text in (old, new)]


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
