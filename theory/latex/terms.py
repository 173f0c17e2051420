"""Formulas in the plain grammar, with the brackets that it needs and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum


class Level(IntEnum):
    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


@dataclass(frozen=True)
class Term:
    """`free` has its free names, and `_i` if a name has the subscript i.

    `open_ended` has the bound names whose scope a reader might take to go on, and `fixed` those
    whose given value one might take to reach back.
    """

    text: str
    level: Level = Level.ATOM
    free: frozenset[str] = frozenset()
    open_ended: frozenset[str] = frozenset()
    fixed: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return self.text

    def at(self, level: Level) -> str:
        return self.text if self.level >= level else f"({self.text})"


def variable(name: str) -> Term:
    return Term(name, free=frozenset({name}))


def made(text: str, level: Level, *parts: Term) -> Term:
    return Term(text, level, frozenset().union(*(part.free for part in parts)))


def call(name: str, *arguments: Term) -> Term:
    return made(f"{name}({', '.join(map(str, arguments))})", Level.ATOM, *arguments)


def bound(name: str, body: Term, x: str, *places: Term) -> Term:
    """Such as integral(body, x, lo, hi)."""
    return call(name, replace(body, free=body.free - {x}), Term(x), *places)


def joined(left: Term, sign: str, right: Term) -> Term:
    """
    >>> str(joined(Term("a"), "/", joined(Term("b"), "*", Term("c"))))
    'a/(b*c)'
    """
    if sign in "+-":
        text, level = f"{left} {sign} {right.at(Level.PRODUCT)}", Level.SUM
    elif sign == "^":
        text, level = f"{left.at(Level.ATOM)}^{right.at(Level.ATOM)}", Level.POWER
    else:
        last = right.at(Level.PRODUCT if sign == "*" else Level.POWER)
        text, level = f"{left.at(Level.PRODUCT)}{sign}{last}", Level.PRODUCT
    open_ended, fixed = left.open_ended | right.open_ended, left.fixed | right.fixed
    return replace(made(text, level, left, right), open_ended=open_ended, fixed=fixed)


def negated(term: Term) -> Term:
    return replace(term, text=f"-{term.at(Level.PRODUCT)}", level=Level.SUM)


def filled(template: str, arguments: Sequence[Term]) -> Term:
    """The template is a formula in {0}, {1}, ..., each of which may stand as a factor."""
    return made(template.format(*(a.at(Level.ATOM) for a in arguments)), Level.SUM, *arguments)
