"""A place in a row of atoms, with what the whole formula says about its names."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from .atoms import Atom, Row, rows_in, texts
from .names import (
    Notation,
    Outline,
    bare_names,
    head_of,
    holds_its_own,
    is_differential,
    lone_name,
    name_of,
    names_in,
    possible_words,
    with_next,
)
from .terms import Term


@dataclass
class Survey:
    """`bare` names stand somewhere as numbers, and those in `integrated` follow a d.

    Those `of_integrals` do so beside an integral sign. Functions in `implicit` lack arguments.
    """

    notation: Notation
    bare: set[str]
    integrated: set[str]
    of_integrals: set[str]
    words: dict[int, str]
    only_raised: set[str]
    varied: set[str]
    implicit: set[str]
    depth: int = 0

    @classmethod
    def of(cls, row: Row, notation: Notation) -> "Survey":
        after_d = {name_of(x) for d, x in with_next(row) if x and is_differential(d, x)}
        known = notation.variables | notation.defined
        atoms = [atom for atom, _ in with_next(row)]
        raised = Counter(lone_name(a.sup or ()) for a in atoms if a.kind != "symbol")
        only_raised = {
            name for name, n in Counter(map(name_of, atoms)).items() if n == raised[name]
        }
        words, varied = (
            possible_words(row, known, notation.functions - notation.unknown),
            notation.renamed.union(*map(_varied, rows_in(row))),
        )
        partial = set[str]().union(
            *(names_in(inner) for inner in rows_in(row) if texts(inner[:1]) == [r"\partial"])
        )
        implicit = _implicit(row, notation, after_d | partial)
        bare = bare_names(row) - implicit
        pairs = (pair for own in rows_in(row) if r"\int" in texts(own) for pair in pairwise(own))
        summed = {name_of(x) for d, x in pairs if is_differential(d, x)}
        return cls(notation, bare, after_d, summed, words, only_raised - known, varied, implicit)

    def is_exponent(self, name: str) -> bool:
        """One that stands only alone in superscripts may be a label."""
        return name not in self.only_raised

    def is_number(self, name: str) -> bool:
        return name in (*self.bare, *self.notation.variables, *self.notation.defined)

    def as_name(self, side: Row) -> Row:
        """A run of letters that is a whole side, as in LL = ..., can only be one name."""
        word = self.words.get(id(side[0]), "") if side else ""
        letters, rest = side[: len(word)], side[len(word) :]
        if not word or any(atom.has_scripts for atom in letters[:-1]):
            return side
        merged = [replace(letters[-1], kind="word", text=word, token=letters[0].token), *rest]
        return merged if head_of(merged) or not rest else side

    def may_depend(self, term: Term, x: str) -> bool:
        """A definition that has yet to be read may."""
        known = (self.notation.defined | self.notation.functions) - self.notation.unknown
        outlines = map(self.notation.outline, term.free & known)
        return x in term.free or any(x in own.names or not any(own) for own in outlines)


def _implicit(row: Row, notation: Notation, moving: set[str]) -> set[str]:
    """Defined functions that are differentiated without arguments, and never have others."""
    pairs = [(a, name_of(replace(a, primes=0)), after) for a, after in with_next(row)]
    applied = {
        name
        for _, name, after in pairs
        if after and after.is_bracket and not holds_its_own(after, notation.outline(name))
    }
    functions = notation.functions - notation.unknown - notation.variables
    others = {name for _, name, _ in pairs} - functions - {"", "e", "pi"}
    found = set()
    for atom, name, _ in (pair for pair in pairs if not (pair[2] and pair[2].is_bracket)):
        own = notation.outline(name) if name in functions - applied else Outline()
        is_at_its_own = others <= own.names or others & {*own.arguments}
        is_moved = is_at_its_own if atom.primes else name in moving and moving & {*own.arguments}
        found |= {name} if own.arguments and is_moved else set()
    return found


def _varied(row: Row) -> set[str]:
    """The names used as no constant would be: as in (1 - pi), or where pi is given a range."""
    names = {name_of(atom) for atom, after in pairwise(row) if after.is_(r"\in")}
    is_complement = len(row) == 3 and texts(row[:2]) == ["1", "-"]
    return names | ({"pi", lone_name(row[2:])} & {name_of(row[2])}) if is_complement else names


class Cursor(ABC):
    def __init__(self, row: Row, owner: Atom, survey: Survey) -> None:
        """`owner` is where a fault is reported if the row is empty."""
        self.pending, self.last, self.survey = [*row][::-1], owner, survey

    @property
    def next(self) -> Atom | None:
        return self.pending[-1] if self.pending else None

    def pop(self) -> Atom:
        if not self.pending:
            raise self.last.fault("a term is missing")
        self.last = self.pending.pop()
        return self.last

    def take(self, *symbols: str) -> Atom | None:
        return self.pop() if self.next and self.next.is_(*symbols) else None

    @property
    def factor_follows(self) -> bool:
        """With no sign before it."""
        atom = self.next
        return atom is not None and not (atom.is_infix or atom.is_("|", r"\rvert"))

    @abstractmethod
    def read(self, row: Row, owner: Atom) -> Term:
        """Another row, whole."""

    @abstractmethod
    def condition(self, row: Row, owner: Atom) -> Term: ...

    @abstractmethod
    def product(self) -> Term: ...

    @abstractmethod
    def factor(self) -> Term: ...
