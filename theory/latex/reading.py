"""Formulas and statements in LaTeX, as text in the plain grammar."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from ..formulas.syntax import fault
from .antiderivatives import differentiated
from .atoms import Atom, Row, has_relation, rows_in, texts
from .calculus import approach, limit_of
from .clauses import Statement, statements
from .conditions import WHOLE, all_of, relations, sides_of
from .cursor import Survey
from .expressions import Reader
from .layout import laid_out
from .macros import expanded
from .names import Notation
from .terms import Level, Term, made
from .tokens import Unreadable, ambiguous, tokens_of

# What Python makes of \beta, \frac, \nu, \rho or \theta in a string that is not raw.
_ESCAPED = re.compile(
    r"[\a\b\f\v]|(?:\t(?:heta|au|imes|o|ext|an|anh|frac|ilde)|\n(?:u|eq|e(?!\^)|ot)|\r(?:ho|ight|m))"
    r"(?![A-Za-z])"
)
_WITH_EULERS_CONSTANT = re.compile(r"(Gamma\w*|gamma|zeta|expint|besselk|log|ln|sum|limit)\(")


@dataclass
class Reading:
    """A formula, and what it says beside itself: hypotheses, whole numbers and a limit."""

    text: str = ""
    given: list[str] = field(default_factory=list)
    integer: list[str] = field(default_factory=list)
    tends: str = ""
    parts: list[Term] = field(default_factory=list)

    def __str__(self) -> str:
        given = [*self.given, *(f"{name} an integer" for name in self.integer)]
        parts = (
            self.text,
            given and f"{'given ' * bool(self.text)}{', '.join(given)}",
            self.tends and f"as {self.tends}",
        )
        return ", ".join(map(str, filter(None, parts)))

    def as_one(self) -> str:
        """With its hypotheses inside it."""
        given = " and ".join([*self.given, *map(WHOLE.format, self.integer)])
        return f"implies({given}, {self.text})" if given else self.text

    def with_integers_apart(self) -> "Reading":
        """Of a hypothesis: what it says of whole numbers is a declaration."""
        reading = Reading()
        reading.assume(self.parts)
        return Reading(" and ".join(reading.given), [], reading.integer, self.tends)

    def assume(self, parts: list[Term]) -> None:
        for part in parts:
            whole = [name for name in part.free if part.text == WHOLE.format(name)]
            self.integer += whole
            self.given += [] if whole else [part.text]


@contextmanager
def placing_faults(text: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise fault(text, error.token.position, str(error)) from None


def atoms_of(text: str, start: int, stop: int) -> Row:
    """Of a part of a typed text."""
    if escaped := _ESCAPED.search(text, start, stop):
        raise fault(text, escaped.start(), 'a backslash was lost; in Python, write r"$...$",')
    if comment := re.compile(r"(?<!\\)%").search(text, start, stop):
        raise fault(text, comment.start(), "% would hide the rest of the line,")
    tokens = [t._replace(position=t.position + start) for t in tokens_of(text[start:stop])]
    if not (row := laid_out(expanded(tokens))):
        raise fault(text, start, "the formula is empty")
    return row


def reader_for(row: Row, notation: Notation) -> Reader:
    return Reader((), row[0], Survey.of(row, notation))


def require_real(term: Term, row: Row, notation: Notation) -> None:
    if (
        "i" in term.free
        and "_i" not in term.free
        and "i" not in notation.variables | notation.defined
    ):
        atom = next((a for inner in rows_in(row) for a in inner if a.text == "i"), row[0])
        raise ambiguous(atom.token, "the imaginary unit", "a real i, which a hypothesis must name")


def _require_no_eulers_constant(term: Term, row: Row, notation: Notation) -> None:
    is_open = "gamma" in term.free - notation.variables - notation.defined
    if is_open and _WITH_EULERS_CONSTANT.search(term.text):
        atom = next((a for inner in rows_in(row) for a in inner if a.text == "gamma"), row[0])
        constant = "Euler's constant, which let gamma=-digamma(1) gives,"
        raise ambiguous(atom.token, constant, "a variable, which a hypothesis must name")


def read(row: Row, notation: Notation, is_hypothesis: bool = False) -> Reading:
    r"""A term or a statement. One that starts with a relation sign continues the step before it.

    >>> text = r"\sum_{j=1}^n j = \frac{n(n+1)}{2}, \quad n \in \mathbb{N}"
    >>> print(read(atoms_of(text, 0, len(text)), Notation()))
    sum(j, j, 1, n) == n*(n + 1)/2, given n >= 1, n an integer
    """
    reader, found = (
        reader_for(row, notation),
        statements(row, "hypothesis" if is_hypothesis else "claim"),
    )
    if not found:
        raise row[0].fault("expected a formula")
    reading, parts = Reading(), []
    is_shared = all(s.conditions == found[0].conditions for s in found) and not is_hypothesis
    for statement in found:
        for remark in statement.remarks:
            raise remark.fault("these words are not read; leave them out,")
        if statement.approach != found[0].approach:
            raise statement.chains[0][0].fault("give each limit a claim of its own,")
        own = claimed(reader, statement, reading, is_alone=len(found) == 1)
        conditions = [part for c in statement.conditions for part in relations(reader, c, c[0])]
        for term in own:
            if not (is_hypothesis or any("i" in part.free for part in conditions)):
                require_real(term, row, notation)
            if not (is_hypothesis or any("gamma" in part.free for part in conditions)):
                _require_no_eulers_constant(term, row, notation)
        if conditions and not is_shared:
            own = [Term(f"implies({all_of(conditions)}, {all_of(own)})")]
        elif statement is found[0]:
            reading.assume(conditions)
        parts += own
    reading.text, reading.parts = all_of(parts).text, parts
    return reading


def tends(reader: Reader, row: Row) -> str:
    return "{} -> {}{}".format(*approach(reader, row, row[0]))


def claimed(reader: Reader, statement: Statement, reading: Reading, is_alone: bool) -> list[Term]:
    """Without its side conditions. Its limit is noted in the `reading`."""
    chain = differentiated(statement, reader.survey.notation)
    sides, signs = sides_of(chain)
    if statement.approach and texts(signs) == [r"\to"] and not (statement.logic or signs[0].sub):
        value = limit_of(reader, signs[0], reader.read(sides[0], signs[0]), statement.approach)
        goal = reader.read(sides[1], signs[0])
        return [made(f"{value} == {goal}", Level.SUM, value, goal)]
    reading.tends = tends(reader, statement.approach) if statement.approach else ""
    if statement.logic:
        parts = [all_of(relations(reader, own, own[0])) for own in statement.chains]
        if statement.logic == "or":
            return [made(f"({' or '.join(map(str, parts))})", Level.SUM, *parts)]
        return [made(f"{statement.logic}({a}, {b})", Level.SUM, a, b) for a, b in pairwise(parts)]
    if is_alone and not has_relation(chain):
        return [reader.read(chain, chain[0])]
    if is_alone and signs and not sides[0]:
        (term,) = relations(reader, [Atom("number", "0", chain[0].token), *chain], chain[0])
        return [made(term.text.removeprefix("0 "), Level.SUM, term)]
    return relations(reader, chain, chain[0])
