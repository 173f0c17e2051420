"""Once a_n has a definition, a_{n+1} is that formula at n + 1."""

import re
from dataclasses import replace
from itertools import pairwise

from .atoms import Atom, Row, items, rows_in
from .cursor import Cursor
from .names import INDEX_LETTERS, Notation, is_shifted, name_of, stem, subscript
from .terms import Term, call, variable

_INDICES = (*INDEX_LETTERS, "nu")


def index_of(atom: Atom, notation: Notation) -> str:
    """The n of the defined a_n, if the atom is another of its terms."""
    start, below, name = f"{stem(atom)}_", subscript(atom), name_of(atom)
    known = (notation.defined | notation.functions) - notation.unknown
    if not below or name in known:
        return ""
    kin = {other.removeprefix(start) for other in known if other.startswith(start)}
    outlines = {n: notation.outline(start + n) for n in kin}
    indices = [n for n, own in outlines.items() if own.varies_with(n)]
    if len(indices) != 1 or not _is_index(below) or name in outlines[indices[0]].names:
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
    """Where a_n has a definition that hides how it varies, a_{n+1} is not just another name."""
    known = (notation.defined | notation.functions) - notation.unknown
    name, start = name_of(atom), f"{stem(atom)}_"
    if not name:
        raise atom.fault("this subscript is not read,")
    is_kin = name not in known and any(re.match(rf"{start}(?!\d+$)", other) for other in known)
    terms = [start + index for index in _INDICES if is_kin and start + index in known]
    is_term = terms and not any(name in notation.outline(own).names for own in terms)
    is_numbered = any(a.kind == "number" or a.text in INDEX_LETTERS for a in atom.sub or ())
    if (is_kin and is_shifted(atom)) or (is_term and is_numbered and not atom.primes):
        raise atom.fault("this sequence is not read; define it as a function of its index,")
