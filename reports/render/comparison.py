"""A claim beside its correction, line by line, with what differs marked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...theory.claims.claim import CONTINUES, Claim
from ...theory.claims.display import definitions, written
from ...theory.errors import InputError
from ...theory.formulas.syntax import Node, parse
from .changes import Changes, operands
from .typeset import Notation, Typesetter

_MOST_PRIORS = 3


class Line(NamedTuple):
    """`pieces` are LaTeX. Without them, `text` is shown as it is. `lead` is a word before it."""

    text: str
    pieces: Sequence[str] = ()
    lead: str = ""
    is_changed: bool = False


class Comparison(NamedTuple):
    printed: list[Line]
    corrected: list[Line]


@dataclass(frozen=True)
class _Part:
    """One aspect of a claim: its statements, say, or its hypotheses."""

    lead: str
    trees: Sequence[Node] = ()
    words: Sequence[str] = ()


def formula(text: str, own: Iterable[str] = (), lead: str = "") -> Line:
    """Text that the grammar does not read stays text."""
    try:
        return Line(text, Typesetter(own=frozenset(own)).pieces(parse(text)), lead)
    except InputError:
        return Line(text, lead=lead)


def where(claim: Claim) -> list[Line]:
    """The `let` names that a reader of the claim, and of its correction, needs."""
    both = filter(None, (claim, claim.correction))
    texts = [written(tree) for own in both for part in _parts(own) for tree in part.trees]
    lets = dict(claim.correction.let if claim.correction else ()) | dict(claim.let)
    pairs = definitions(lets.items(), texts)
    return [formula(_definition(*pair), claim.own_names) for pair in pairs]


def stated(claim: Claim) -> list[Line]:
    """Its statements, and all that they are claimed for."""
    return compared(claim, claim).printed


def compared(old: Claim, new: Claim) -> Comparison:
    changes, own = Changes(), old.own_names | new.own_names
    before, after = _parts(old, new), _parts(new, old)
    for one, other in zip(before, after, strict=True):
        changes.compare_lists(one.trees, other.trees)
    typesetter = Typesetter(changes, own=own)
    return Comparison([*_lines(before, after, typesetter)], [*_lines(after, before, typesetter)])


def compared_excerpts(old: Sequence[str], new: Sequence[str], notation: Notation) -> Comparison:
    changes = Changes()
    before, after = ([_Part("", [*map(parse, texts)])] for texts in (old, new))
    changes.compare_lists(before[0].trees, after[0].trees)
    typesetter = Typesetter(changes, notation)
    return Comparison([*_lines(before, after, typesetter)], [*_lines(after, before, typesetter)])


def _lines(parts: list[_Part], others: list[_Part], typesetter: Typesetter) -> Iterator[Line]:
    for part, other in zip(parts, others, strict=True):
        shared = {*map(written, other.trees), *other.words}
        found = [(written(tree), typesetter.pieces(tree)) for tree in part.trees]
        for text, pieces in (*found, *((words, []) for words in part.words)):
            yield Line(text, pieces, part.lead, text not in shared)


def _definition(head: str, body: str) -> str:
    """A name for a condition is equivalent to it."""
    is_condition = parse(body).kind in ("relation", "and", "or", "not")
    return f"iff({head}, {body})" if is_condition else f"{head} == {body}"


def _parts(claim: Claim, other: Claim | None = None) -> list[_Part]:
    """Of its `let` names, only those that the other claim defines otherwise."""
    theirs = dict(other.let if other else ())
    lets = [_definition(head, body) for head, body in claim.let if theirs.get(head, body) != body]
    rest = len(claim.priors) - _MOST_PRIORS
    priors = [*claim.priors[:_MOST_PRIORS], *[f"{rest} more"] * (rest > 0)]
    statements, given = _part("", _chains(claim)), _part("given", (*claim.shared, *claim.given))
    return [
        statements,
        given,
        _part("where", lets),
        _Part("as", words=[claim.approach] if claim.tends else []),
        _part("for integer", _integers(claim, [*statements.trees, *given.trees])),
        _part("for every function", claim.functions),
        _Part("for the prior", words=priors),
    ]


def _integers(claim: Claim, trees: Sequence[Node]) -> list[str]:
    """A file's integers need not occur in each of its claims, unless a prior brings them in."""
    texts = [*map(written, trees)]
    texts += map(" = ".join, definitions(claim.let, texts))
    used = set(re.findall(r"\w+", " ".join(texts)))
    return [name for name in dict.fromkeys(claim.integer) if name in used or claim.priors]


def _part(lead: str, texts: Iterable[str]) -> _Part:
    trees, words = list[Node](), list[str]()
    for text in texts:
        try:
            trees += (operand.node for operand in operands(parse(text), "and"))
        except InputError:
            words.append(text)
    return _Part(lead, trees, words)


def _chains(claim: Claim) -> list[str]:
    """A step that continues the one before is joined to it."""
    chains: list[str] = []
    for text in filter(None, (*claim.steps, claim.states)):
        chains.append(f"{chains.pop()} {text}" if chains and CONTINUES.match(text) else text)
    return chains
