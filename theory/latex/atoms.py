"""A formula as it is printed: atoms with their scripts, and the brackets paired. No meaning yet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .. import limits
from .symbols import ALL_RELATIONS, BINARY
from .tokens import Token, Unreadable

Kind = Literal["symbol", "letter", "number", "word", "text", "fence", "command"]
Row = Sequence["Atom"]

_CLOSERS = {"(": ")]", "[": "])", r"\{": (r"\}",), r"\lfloor": (r"\rfloor",)}
_CLOSERS |= {r"\lceil": (r"\rceil",), r"\lvert": (r"\rvert",)}


@dataclass(frozen=True)
class Atom:
    """A fence's text is its two brackets. A word is upright; a text is prose inside a formula."""

    kind: Kind
    text: str
    token: Token
    parts: tuple[Row, ...] = ()
    sub: Row | None = None
    sup: Row | None = None
    primes: int = 0
    space: int = 0  # Before it, in thin spaces.
    is_aligned: bool = False

    def is_(self, *symbols: str) -> bool:
        return self.kind == "symbol" and self.text in symbols

    @property
    def is_relation(self) -> bool:
        return self.kind == "symbol" and self.text in ALL_RELATIONS

    @property
    def is_infix(self) -> bool:
        return self.is_relation or self.is_(*BINARY)

    @property
    def is_bracket(self) -> bool:
        return self.kind == "fence" and self.text in ("()", "[]", r"\{\}")

    @property
    def has_scripts(self) -> bool:
        return self.sub is not None or self.sup is not None or self.primes > 0

    @property
    def rows(self) -> list[Row]:
        return [*self.parts, *filter(None, (self.sub, self.sup))]

    def fault(self, problem: str) -> Unreadable:
        return Unreadable(problem, self.token)


def rows_in(row: Row) -> Iterator[Row]:
    """This row, and all inside it."""
    yield row
    for atom in row:
        for inner in atom.rows:
            yield from rows_in(inner)


def mapped(row: Row, change: Callable[[Row], Row]) -> Row:
    """With this row, and all inside it but the subscripts, changed."""

    def inside(atom: Atom) -> Atom:
        if not (atom.parts or atom.sup):
            return atom
        parts = tuple(mapped(part, change) for part in atom.parts)
        return replace(atom, parts=parts, sup=atom.sup and mapped(atom.sup, change))

    return change([*map(inside, row)])


def texts(row: Row | None) -> list[str]:
    return [atom.text for atom in row or ()]


def split(row: Row, at: Callable[[Atom], bool]) -> tuple[list[Row], list[Atom]]:
    """The pieces, and the atoms between them."""
    cuts = [index for index, atom in enumerate(row) if at(atom)]
    ends = zip([-1, *cuts], [*cuts, len(row)], strict=True)
    return [row[start + 1 : stop] for start, stop in ends], [row[index] for index in cuts]


def items(row: Row) -> list[Row]:
    return split(row, lambda atom: atom.is_(",", ";"))[0]


def has_relation(row: Row) -> bool:
    return any(atom.is_relation for atom in row)


def is_sum(row: Row) -> bool:
    return any(atom.is_("+", "-") for atom in row[1:])


def paired(row: Row) -> list[Atom]:
    """Each pair of brackets or bars becomes a fence. One with no partner stays a symbol."""
    done: list[Atom] = []
    opened: list[int] = []
    for atom in row:
        is_closing = atom.is_(")", "]", r"\}", r"\rfloor", r"\rceil")
        while opened and done[opened[-1]].is_("|") and (is_closing or atom.is_relation):
            opened.pop()
        if opened and _closes(atom, done[opened[-1]], done[-1]):
            start = opened.pop()
            first, inside = done[start], _on_one_line(done[start + 1 :])
            text = "||" if first.is_("|", r"\lvert") else first.text + atom.text
            if text == "()" and texts(inside).count(r"\|") == 1:  # As in D(p || q); no norm.
                inside = [replace(own, text=";") if own.is_(r"\|") else own for own in inside]
            fence = replace(first, kind="fence", text=text, parts=(inside,))
            done[start:] = [replace(fence, sub=atom.sub, sup=atom.sup, primes=atom.primes)]
            continue
        if atom.is_("|", *_CLOSERS) and not atom.has_scripts:
            opened.append(len(done))
            if len(opened) > limits.NESTING:
                raise atom.fault(f"nested over {limits.NESTING} deep")
        done.append(atom)
    return done


def _on_one_line(row: Row) -> Row:
    """Without the breaks beside an operator, which may be repeated after one."""
    if not any(atom.is_("\\\\") for atom in row) or has_relation(row):
        return tuple(row)
    first, *pieces = filter(None, [*split(row, lambda a: a.is_("\\\\", "&", r"\quad"))[0], row])
    joined = [*first]
    for piece in pieces[:-1]:
        is_repeated = joined[-1].is_("+", "-", r"\cdot") and joined[-1].text == piece[0].text
        if joined[-1].is_infix == piece[0].is_infix and not is_repeated:
            return tuple(row)
        joined += piece[is_repeated:]
    return tuple(joined)


def _closes(atom: Atom, opener: Atom, last: Atom) -> bool:
    if opener.is_("|"):  # After an operator, a bar opens; with a subscript, it evaluates.
        return atom.is_("|") and atom.sub is None and last is not opener and not last.is_infix
    return atom.is_(*_CLOSERS[opener.text])
