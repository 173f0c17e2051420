"""Which parts of two formulas differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from ...theory.claims.display import written
from ...theory.formulas.syntax import Kind, Node

# From the loosest to the tightest, with the sign that a first operand is taken to have.
_CHAINS: dict[Kind, str] = {"or": "or", "and": "and", "relation": "", "sum": "+", "product": "*"}
_ALIKE = 0.4
_MOST_PAIRS = 100


class Operand(NamedTuple):
    sign: str
    node: Node


def operands(node: Node, kind: Kind) -> list[Operand]:
    """The node as a chain of this kind, which may have one operand."""
    if kind == "sum" and node.kind == "negate":
        return [Operand("-", node.children[0])]
    if node.kind != kind:
        return [Operand(_CHAINS[kind], node)]
    first, *others = node.children
    head = operands(first, kind) if first.kind == "negate" else [Operand(_CHAINS[kind], first)]
    return head + [
        Operand(sign, child.children[0] if sign in ("-", "/") else child)
        for sign, child in zip(node.text.split(), others, strict=True)
    ]


@dataclass
class Changes:
    """The nodes of two trees that differ, and those whose sign does, by identity.

    >>> from shrinkproof.theory.formulas.syntax import parse
    >>> old, new, changes = parse("x^2 + 1"), parse("x^3 + 1"), Changes()
    >>> changes.compare(old, new)
    >>> [node.text for tree in (old, new) for node in tree.walk() if id(node) in changes.nodes]
    ['2', '3']
    """

    nodes: set[int] = field(default_factory=set)
    signs: set[int] = field(default_factory=set)

    def compare(self, old: Node, new: Node) -> None:
        if written(old) == written(new):
            return
        kinds = {"sum" if node.kind == "negate" else node.kind for node in (old, new)}
        chain = next((kind for kind in _CHAINS if kind in kinds), None)
        if chain:
            self._compare_chains(old, new, chain)
        elif (old.kind, old.text) != (new.kind, new.text):
            self.nodes |= {id(old), id(new)}
        elif len(old.children) == len(new.children):
            for pair in zip(old.children, new.children, strict=True):
                self.compare(*pair)
        else:
            self.compare_lists(old.children, new.children)

    def compare_lists(self, old: Sequence[Node], new: Sequence[Node]) -> list[tuple[int, int]]:
        """Mark what has no counterpart, and return the places of the pairs."""
        pairs = list(_pairs([*map(written, old)], [*map(written, new)]))
        for i, j in pairs:
            self.compare(old[i], new[j])
        paired = {id(node) for i, j in pairs for node in (old[i], new[j])}
        unpaired = {id(node) for node in (*old, *new)} - paired
        self.nodes |= unpaired
        self.signs |= unpaired
        return pairs

    def _compare_chains(self, old: Node, new: Node, kind: Kind) -> None:
        before, after = operands(old, kind), operands(new, kind)
        pairs = self.compare_lists([part.node for part in before], [part.node for part in after])
        if not pairs:
            self.nodes |= {id(old), id(new)}
        for i, j in pairs:
            if before[i].sign != after[j].sign:
                for place, (sign, node) in ((i, before[i]), (j, after[j])):
                    is_unwritten = kind == "product" or (place, sign) == (0, "+")
                    (self.nodes if is_unwritten else self.signs).add(id(node))


def _pairs(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Equal texts; between those, equally many texts in order, or else the most alike."""
    for _, i0, i1, j0, j1 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if i1 - i0 == j1 - j0:
            yield from zip(range(i0, i1), range(j0, j1), strict=True)
        elif (i1 - i0) * (j1 - j0) <= _MOST_PAIRS:
            yield from _most_alike(old, new, range(i0, i1), range(j0, j1))


def _most_alike(
    old: list[str], new: list[str], rows: range, columns: range
) -> Iterator[tuple[int, int]]:
    scores = (
        (SequenceMatcher(None, old[i], new[j]).ratio(), i, j) for i, j in product(rows, columns)
    )
    score, i, j = max(scores, default=(0.0, 0, 0))
    if score >= _ALIKE:
        yield from _most_alike(old, new, range(rows.start, i), range(columns.start, j))
        yield i, j
        yield from _most_alike(old, new, range(i + 1, rows.stop), range(j + 1, columns.stop))
