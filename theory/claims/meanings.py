"""Signs in a paper that a name does not mean what the glossary would take it to."""

from collections.abc import Sequence

from ..errors import InputError
from ..latex import context
from ..latex.atoms import Row, items
from ..latex.clauses import Statement
from ..latex.conditions import is_bound, sides_of
from ..latex.document import Passage
from ..latex.functions import RANDOM
from ..latex.names import applied_names, head_of, lone_name
from ..latex.symbols import EQUALS
from .glossary import CONSTANTS, Glossary


def note_own_meanings(glossary: Glossary, paper: Sequence[Passage], index: int, row: Row) -> None:
    """As in "for 0 < pi < 1", "let e = y - x" or "let Phi be any function"."""
    sides, signs = sides_of(row)
    subject = sides[len(signs) > 1 and is_bound(row)]
    names = {head_of(item).partition("(")[0] for item in items(subject)} - {""}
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


def require_one_piece(glossary: Glossary, found: list[Statement]) -> None:
    """Two equations with their own ranges would each define the function everywhere."""
    parts = (sides_of(own.chains[0]) for own in found if own.conditions)
    equations = [sides for sides, signs in parts if signs and signs[0].is_(*EQUALS)]
    heads = [head_of(sides[0]) for sides in equations]
    for head, (left, right, *_) in zip(heads, equations, strict=True):
        if heads.count(head) > 1 and glossary.is_definition(left, right, True):
            glossary.forget(head.partition("(")[0])
            raise InputError("a definition in pieces is read only from a cases environment")
