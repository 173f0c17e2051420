"""Once a_n has a definition, a_{n+1} is that formula at n + 1."""

from dataclasses import replace
from itertools import pairwise

from .atoms import Atom, Row, items, rows_in, texts
from .cursor import Cursor
from .names import INDEX_LETTERS, Notation, Outline, is_shifted, name_of, stem, subscript
from .terms import Term, call, variable

_INDICES = (*INDEX_LETTERS, "nu")


def index_of(atom: Atom, notation: Notation) -> str:
    """The n of the defined a_n, if the atom is another of its terms. An a_0 is often apart."""
    below, name, kin = subscript(atom), name_of(atom), _kin(atom, notation)
    indices = [index for index, own in kin.items() if own.varies_with(index)]
    if not (below and len(indices) == 1 and _is_index(below)) or texts(below) == ["0"]:
        return ""
    is_numbered = len(below) == 1 and below[0].kind == "number"
    if name in notation.variables | kin[indices[0]].names or (
        is_numbered and name in notation.named
    ):
        return ""
    letters = {own.text for row in rows_in(below) for own in row if own.kind == "letter"}
    is_moved = indices[0] in letters or letters | {*indices} <= {*_INDICES}
    is_plain = not atom.primes and name_of(replace(atom, sup=None)) == name
    return indices[0] if is_moved and is_plain else ""


def _is_index(row: Row) -> bool:
    """Not two of them, as in a_{ij} or a_{n1}, and no word."""
    is_double = any(a.kind == "letter" and not b.is_infix for a, b in pairwise(row))
    is_formula = all(a.kind in ("letter", "number") or a.is_(*"+-/") for a in row)
    return is_formula and not is_double and row[-1].kind != "symbol"


def term_of(cursor: Cursor, atom: Atom, index: str) -> tuple[Term, Atom | None]:
    """With the bracket that holds its arguments, if it takes any."""
    notation, own = cursor.survey.notation, f"{stem(atom)}_{index}"
    names, bracket = notation.outline(own).arguments, None
    values = [cursor.read(subscript(atom) or (), atom)]
    if names:
        if not (cursor.next and cursor.next.is_bracket) or index in names:
            raise atom.fault(f"{own} needs its arguments,")
        bracket = cursor.pop()
        values += (cursor.read(item, bracket) for item in items(bracket.parts[0]))
    helper = f"{stem(atom)}_at"
    head = call(helper, *map(variable, (index, *names))).text
    notation.helpers[head] = call(own, *map(variable, names)).text if names else own
    value = call(helper, *values)
    return replace(value, free=value.free | {own}), bracket


def require_no_sequence(atom: Atom, notation: Notation) -> None:
    """Where a_n has a definition, what is not read as its term may still be one."""
    if not name_of(atom):
        raise atom.fault("this subscript is not read,")
    if may_be_a_term(atom, notation):
        raise atom.fault("this sequence is not read; define it as a function of its index,")


def may_be_a_term(atom: Atom, notation: Notation) -> bool:
    name, below = name_of(replace(atom, primes=0)), subscript(atom) or ()
    is_index = any(part.kind in ("letter", "number") for part in below)
    for index, own in _kin(atom, notation).items() if is_index else ():
        is_family = index in _INDICES or index in own.names
        is_usual = any(part.kind == "number" or part.text in _INDICES for part in below)
        is_like = is_family and (is_usual or index in own.names) and name not in own.names
        if is_like or (is_shifted(atom) and not index.isdigit()):
            return True
    return False


def _kin(atom: Atom, notation: Notation) -> dict[str, Outline]:
    """The definitions of its letter, by their subscripts; none if it has one of its own."""
    start, known = f"{stem(atom)}_", (notation.defined | notation.functions) - notation.unknown
    names = () if {name_of(atom), name_of(replace(atom, primes=0))} & known else known
    return {
        own.removeprefix(start): notation.outline(own) for own in names if own.startswith(start)
    }
