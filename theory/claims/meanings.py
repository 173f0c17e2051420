"""Signs in a paper that a name does not mean what the glossary would take it to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..formulas.syntax import Node, parse
from ..latex import context
from ..latex.atoms import Row, items, split, texts
from ..latex.clauses import Statement
from ..latex.conditions import is_bound, sides_of
from ..latex.document import Passage
from ..latex.functions import RANDOM
from ..latex.names import (
    applied_names,
    bare_names,
    head_name,
    head_of,
    is_round,
    lone_name,
    names_in,
    with_next,
)
from ..latex.operators import is_operator
from ..latex.symbols import ARROWS, BETWEEN_LINES, EQUALS, INEXACT
from .claim import Claim
from .glossary import CONSTANTS, Glossary
from .lets import free_names

CASE_WORDS = "if|when|for|provided"
_EQUATED = re.compile(r"\$\\?(\w+)[^$=<>']*=")


def note_own_meanings(glossary: Glossary, paper: Sequence[Passage], index: int, row: Row) -> None:
    """As in "for 0 < pi < 1", "let e = y - x" or "let Phi be any function"."""
    sides, signs = sides_of(row)
    subject = sides[len(signs) > 1 and is_bound(row)]
    heads = (head_of(item) for item in items(subject) if item and not is_operator(item[0]))
    names = {head.partition("(")[0] for head in heads} - {""}
    constants = names & {*CONSTANTS}
    if not names:
        return
    if signs:
        if len(signs) == 1 and lone_name(sides[0]) in applied_names(sides[1]):
            glossary.dependent |= names
        is_arbitrary, is_own = False, signs[0].is_(r"\in", r"\sim")
        is_own = bool(constants) and (is_own or context.is_introduced(paper, index))
    else:
        called = context.description(paper, index)
        if called.is_dependent:
            glossary.dependent |= names
        if called.is_function:
            glossary.unknown |= names - {*CONSTANTS, *RANDOM}
        is_arbitrary, is_own = called.is_arbitrary, called.is_given or lone_name(row) == "pi"
    if paper[index].kind == "display":
        is_own = context.is_announced_as_definition(paper, index)
    for name in names:
        if is_arbitrary or (is_own and name in constants):
            glossary.rename(name)


def subjects(row: Row) -> list[str]:
    """The names that a formula is about: a and b in "(a, b) = ...", and x in "0 < x < 1"."""
    sides, signs = split(row, lambda atom: atom.is_relation or atom.is_(":"))
    subject = sides[len(signs) > 1 and is_bound(row)]
    subject = subject[0].parts[0] if texts(subject) == ["()"] else subject
    return [head_name(item) for item in items(subject)]


def end_meanings_within(glossary: Glossary, found: list[Statement]) -> None:
    """Of the names that a display quantifies, or that its cases or its words equate.

    A range quantifies too, where the name stands without those that it was defined by.
    """
    for own in found:
        used = set[str]().union(*map(names_in, own.chains))
        for name in (name for row in filter(is_bound, own.conditions) for name in subjects(row)):
            if not used & glossary.sources(name):
                glossary.forget(name)
        cases = [row for row in own.after(CASE_WORDS) if "=" in texts(row)]
        rows = (*own.after("all|any|every|each"), *cases)
        for name in (name for row in rows for name in subjects(row)):
            glossary.forget(name)
        words = (atom.text for atom in own.remarks if atom.token.text in BETWEEN_LINES)
        for name in _EQUATED.findall(" ".join(words)):
            glossary.forget(name)


def tied_in_a_limit(row: Row) -> set[str]:
    """The names of an s/n -> 0, an s = o(n), a p = p(n) or an s = s_n, which move together."""
    (first, *others), signs = sides_of(row)
    names, second = bare_names(row) - {*CONSTANTS}, others[0] if others else ()
    is_order = any(atom.text in ("o", "O") and is_round(after) for atom, after in with_next(row))
    is_renamed = lone_name(first) and texts(second[:1]) == texts(first) and signs[0].is_("=")
    is_limit = any(sign.is_(*ARROWS, *INEXACT, r"\sim") for sign in signs)
    names -= bare_names(others[-1]) if signs and signs[-1].is_(*ARROWS) else set()
    names |= names_in(second) if is_renamed else set()
    return names if is_renamed or (len(names) > 1 and (is_order or is_limit)) else set()


def require_one_piece(
    glossary: Glossary, found: list[Statement], has_more: bool, nearby: list[Row]
) -> None:
    """An equation for one range would define its name everywhere. The prose may have more.

    The ranges `nearby` stand in its sentence.
    """
    has_more |= any("otherwise" in atom.text for own in found for atom in own.remarks)
    ranged = [own for own in found if own.conditions or has_more or nearby]
    heads = [head_of(sides_of(own.chains[0])[0][0]) for own in ranged if own.conditions]
    for own in ranged:
        (left, *others), signs = sides_of(own.chains[0])
        if not (signs and signs[0].is_(*EQUALS) and glossary.is_definition(left, others[0], True)):
            continue
        head, where = head_of(left), [*map(texts, own.conditions or nearby)]
        if glossary.is_definition(left, others[0], False):
            glossary.ranges.setdefault(head, where)
        if has_more or heads.count(head) > 1 or glossary.ranges.get(head, where) != where:
            glossary.forget(head.partition("(")[0])
            raise InputError("a definition in pieces is read only from a cases environment")


def require_one_value(remarks: list[Row]) -> None:
    """As in "for k = n/4 and k = n/2"."""
    values = [lone_name(row[:1]) for row in remarks if texts(row[1:2]) == ["="]]
    for name in sorted(name for name in values if name and values.count(name) > 1):
        raise InputError(f"{name} is given several values")


def with_its_limit(
    claim: Claim, trees: list[Node], ties: list[set[str]], is_uniform: bool
) -> Claim:
    """The other names stay fixed, unless the paper may move them or wants one bound for all."""
    limits = [n for tree in trees for n in tree.walk() if (n.kind, n.text) == ("call", "limit")]
    moving = {claim.tending, *(n.children[1].text for n in limits)} - {""}
    others = sorted(set[str]().union(*map(free_names, trees)) - moving) if moving else []
    ties = [*ties, *(free_names(parse(text)) for text in claim.given)] if moving else []
    tied = set[str]().union(*(names for names in ties if names & moving))
    for name in (name for name in others if name in tied):
        raise InputError(f"ambiguous: {name} is either fixed in this limit or moves with it")
    if is_uniform and others and limits:
        raise InputError("a uniform limit is read only when it is written with o(1)")
    return replace(claim, uniform=tuple(others)) if is_uniform else claim
