"""The functions that letters usually stand for, such as Gamma, Phi and N."""

import re
from dataclasses import replace
from typing import NamedTuple

from .atoms import Atom, items, rows_in, split, texts
from .cursor import Cursor
from .names import (
    has_label,
    is_round,
    name_of,
    stem,
)
from .operators import FORMULAS
from .terms import Term, filled
from .tokens import ambiguous


class Convention(NamedTuple):
    """A letter's usual meaning. A paper must mention its `cue`; a subscript is its `order`."""

    name: str
    cue: str = ""
    has_order: bool = False


_CONVENTIONS = {
    ("Gamma", 1): Convention("Gamma"),
    ("Gamma", 2): Convention("uppergamma"),
    ("gamma", 2): Convention("lowergamma"),
    ("B", 2): Convention("Beta"),
    ("Phi", 1): Convention("Phi"),
    ("Phi_bar", 1): Convention("Phi_bar"),
    ("zeta", 1): Convention("zeta", "zeta"),
    ("zeta", 2): Convention("zeta", "zeta"),
    ("U", 3): Convention("hyperu", "hypergeometric"),
    ("O", 1): Convention("O"),
    ("O_cal", 1): Convention("O"),
    ("o", 1): Convention("o"),
    ("K", 1): Convention("besselk", "bessel", has_order=True),
    ("I", 1): Convention("besseli", "bessel", has_order=True),
    ("E", 1): Convention("expint", "exponential integral", has_order=True),
}
# These have too many meanings to be taken without a word from the paper.
_ONLY_IF_TOLD = {
    ("psi", 1): Convention("digamma", "digamma|trigamma|polygamma"),
    ("M", 3): Convention("hyp1f1", "kummer|confluent hypergeometric"),
    ("F", 4): Convention("hyp2f1", "hypergeometric"),
    ("polygamma", 1): Convention("polygamma", has_order=True),
}
NORMAL = ("N", "N_cal")
_NORMAL_DENSITY = re.compile("(normal|gaussian) (density|pdf)")
_SECOND_PARAMETER = re.compile(r"density[^.]* mean +and (\w+)")


def has_usual_meaning(name: str, prose: str) -> bool:
    """Whether a paper with this prose may mean a known function by the name."""
    known = (_CONVENTIONS | _ONLY_IF_TOLD).items()
    return any(
        letter == (name.partition("_")[0] if own.has_order else name) and re.search(own.cue, prose)
        for (letter, _), own in known
    )


def has_usual_arguments(letter: str, marks: list[str]) -> bool:
    """By the marks between them. Only a hypergeometric function has semicolons."""
    found = (_CONVENTIONS | _ONLY_IF_TOLD).get((letter, len(marks) + 1))
    return found is not None and (";" not in marks or found.name.startswith("hyp"))


def normal_density(cursor: Cursor, head: Atom, bracket: Atom) -> Term | None:
    """N(x | m, s^2). A square, or the paper's words, must show that the last is the variance."""
    parts, marks = split(bracket.parts[0], lambda atom: atom.is_("|", r"\mid", ";", ","))
    is_density = texts(marks)[1:] == [","] and marks[0].text != ","
    prose = cursor.survey.notation.prose or ""
    is_phi = name_of(head) in ("phi", "varphi") and _NORMAL_DENSITY.search(prose)
    if not (is_density and (is_phi or name_of(head) in NORMAL)):
        return None
    x, mean, last = (cursor.read(part, cursor.next or head) for part in parts)
    squares = [name_of(a) for a in parts[2] if texts(a.sup) == ["2"]]
    told = {*_SECOND_PARAMETER.findall(prose)}
    is_told = told == {"variance"} and "precision" not in prose
    is_shown = squares and "/" not in last.text and told <= {"variance"}
    if not (last.text == "1" or is_told or is_shown):
        raise ambiguous(head.token, f"the variance {last}", "a deviation or a precision")
    cursor.pop()
    return filled("exp(-({0} - {1})^2/(2*{2}))/sqrt(2*pi*{2})", [x, mean, last])


def usual_function(cursor: Cursor, head: Atom, bracket: Atom) -> Convention | None:
    prose, inside = cursor.survey.notation.prose, bracket.parts[0]
    known = _CONVENTIONS if prose is None else _CONVENTIONS | _ONLY_IF_TOLD
    marks = [atom.text for atom in inside if atom.is_(",", ";")]
    found = known.get((stem(head), len(marks) + 1))
    if not (found and has_usual_arguments(stem(head), marks)):
        return None
    if found.has_order != (head.sub is not None):
        return None
    if found.name == "Phi_bar" and "Phi" in cursor.survey.notation.functions:
        return None
    if name_of(replace(head, primes=0)) in cursor.survey.notation.unknown:
        return None
    if has_label(head) or (head.primes and (found.has_order or found.name in FORMULAS)):
        return None
    if len(items(inside)) == 1 and cursor.survey.is_number(name_of(head)):
        return None
    letters = {atom.text for row in rows_in(head.sub or ()) for atom in row if stem(atom)}
    is_meant = letters <= {"nu"} if prose is None else re.search(found.cue, prose)
    return found if is_meant and (is_round(bracket) or not found.has_order) else None
