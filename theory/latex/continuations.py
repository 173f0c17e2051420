"""Displays that go on from the one before."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from .atoms import Atom, Row, has_relation
from .clauses import Statement, statements
from .conditions import sides_of
from .document import Passage
from .layout import laid_out
from .tokens import Unreadable

_MOST_BETWEEN = 8  # Passages of prose and inline formulas.
_SAME_TERM = re.compile(r"which|expand|simplif|rearrang|substitut|complet|by parts|^[^a-z]*$")
_OTHER_TERM = re.compile(r"side|whose|deriv|different|logarithm|\b(if|for|when)\b")


def with_rows(paper: Sequence[Passage]) -> tuple[list[Passage], dict[int, Row]]:
    """The atoms of each formula that has them, by its place among the passages.

    Two displays are one if they part a formula at an operator and no word stands between them.
    After words, one that opens with a relation gets the last side of the display before, if the
    words only say how it is rewritten.
    """
    passages: list[Passage] = []
    rows: dict[int, Row] = {}
    last: int | None = None
    for passage, row in _laid_out(paper):
        if passage.kind == "display" and row and last is not None and rows.get(last):
            between = passages[last + 1 :]
            is_next = not any(own.words.strip() or own.tokens for own in between)
            if is_next and _is_parted(rows[last], row):
                del passages[last + 1 :]
                line = passage.start._replace(text="\\\\")
                rows[last] = [*rows[last], Atom("symbol", line.text, line), *row]
                tokens = [*passages[last].tokens, line, *passage.tokens]
                passages[last] = passages[last]._replace(tokens=tokens)
                continue
            terms = (rows.get(at, ()) for at in range(last + 1, len(passages)))
            is_near = len(between) <= _MOST_BETWEEN and all(map(has_relation, filter(None, terms)))
            words = "".join(own.words for own in between)
            is_the_same = _SAME_TERM.search(words) and not _OTHER_TERM.search(words)
            if is_near and is_the_same and _printed(row)[0].is_relation:
                row = [*_last_side(rows[last], row[0]), *row]
        last = {"display": len(passages), "heading": None}.get(passage.kind, last)
        rows |= {len(passages): row} if row else {}
        passages.append(passage)
    return passages, rows


def _laid_out(paper: Sequence[Passage]) -> Iterator[tuple[Passage, Row]]:
    for passage in paper:
        try:
            yield passage, laid_out(passage.tokens)
        except Unreadable:
            yield passage, ()


def _printed(row: Row) -> Row:
    return [atom for atom in row if not atom.is_("&", r"\quad", "\\\\")] or row


def _is_parted(first: Row, second: Row) -> bool:
    """After a stop, a minus opens a relation of its own."""
    end, start = _printed(first)[-1], _printed(second)[0]
    is_a_sign = start.is_("-") and has_relation(second) and end.is_(",", ".", ";")
    return end.is_infix or (start.is_infix and not is_a_sign)


def _last_side(row: Row, place: Atom) -> Row:
    """Nothing, unless the display has one chain, and no condition."""
    with suppress(Unreadable):
        match statements(row, "paper"):
            case [Statement([chain], "", [])] if side := sides_of(chain)[0][-1]:
                token = side[0].token._replace(file=place.token.file, line=place.token.line)
                return [replace(side[0], token=token), *side[1:]]
    return ()
