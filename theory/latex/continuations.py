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

_REWRITING = re.compile(
    r"[ ,.]*(which (is|equals|becomes|simplifies to)"
    r"|(and )?(expanding|simplifying|rearranging|completing the square|integrating by parts)"
    r"(,? we (get|have|obtain)| gives)?)[ ,:]*"
)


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
            words = "".join("#" if own.tokens else own.words for own in passages[last + 1 :])
            if not words.strip() and _is_parted(rows[last], row):
                del passages[last + 1 :]
                line = passage.start._replace(text="\\\\")
                rows[last] = [*rows[last], Atom("symbol", line.text, line), *row]
                tokens = [*passages[last].tokens, line, *passage.tokens]
                passages[last] = passages[last]._replace(tokens=tokens)
                continue
            is_an_aside = re.search(r"\b(where|with|and)\W*$", passages[last - 1].words)
            if _REWRITING.fullmatch(words) and not is_an_aside and _printed(row)[0].is_relation:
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
