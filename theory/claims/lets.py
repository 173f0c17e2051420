"""Write out a claim's `let` names, on the tree.

A definition's variables, other than its arguments, are those of the place where it is used.
A function's argument keeps its meaning: a bound variable that would capture it is renamed.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..errors import InputError
from ..formulas.syntax import Node, parse
from ..formulas.terms import Vocabulary
from ..work import untraced
from .display import written

BINDERS = ("integral", "sum", "sup", "inf", "limit", "diff")
MONOTONE = ("increasing", "decreasing", "strictly_increasing", "strictly_decreasing")
MOST_PARTS = 20_000
_MOST_DEPTH = 24
_MARK = "'"  # No typed name has it.


class _Context(NamedTuple):
    arguments: Mapping[str, Node]
    renamed: Mapping[str, str]
    within: tuple[str, ...]


def typed_name(name: str) -> str:
    """A bound variable's name, before any renaming."""
    return name.rstrip(_MARK)


def free_names(node: Node) -> set[str]:
    """The variables that a tree does not bind."""
    if node.kind == "name":
        return {node.text} - {"pi", "oo"}
    parts = [*map(free_names, node.children)]
    if node.kind == "call" and node.text in BINDERS and node.text != "diff" and parts[1:]:
        parts = [parts[0] - parts[1], *parts[2 : 3 if node.text == "limit" else None]]
    return set[str]().union(*parts)


@dataclass
class Lets:
    """
    >>> lets = Lets()
    >>> lets.define("M(a)", "integral(a*t, t, 0, 1)")
    >>> written(lets.expanded(parse("M(t)")).children[0])
    "integral(t*t', t', 0, 1)"
    """

    definitions: dict[str, tuple[tuple[str, ...], Node]] = field(default_factory=dict)
    _parts: int = 0

    def define(self, head: str, body: str) -> None:
        node = parse(head)
        if node.kind not in ("name", "call") or any(c.kind != "name" for c in node.children):
            raise InputError("the left side must be a name, or a function such as f(x)")
        if node.text in ("pi", "oo"):
            raise InputError(f"{node.text} cannot be redefined")
        names = tuple(child.text for child in node.children)
        if len(set(names)) < len(names):
            raise InputError("a function's arguments need different names")
        self.definitions[node.text] = names, parse(body)

    @untraced
    def expanded(self, tree: Node) -> Node:
        """Each use becomes a node of the kind `let`, and each diff gets its order and its place."""
        self._parts = 0
        return self._expand(tree, _Context({}, {}, ()))

    def variables_of(self, names: Iterable[str]) -> set[str]:
        """What those of the names that are defined here are written in."""
        trees = (self.expanded(parse(name)) for name in names if name in self.definitions)
        return {node.text for tree in trees for node in tree.walk() if node.kind == "name"}

    def require_unambiguous(self, vocabulary: Vocabulary) -> None:
        """A subject's words keep its parameters, whatever a function calls its arguments."""
        for head, (names, body) in self.definitions.items():
            if not (clashes := {*names} & {*vocabulary.parameters, *vocabulary.fixed}):
                continue
            parts = (n for n in self.expanded(body).walk() if n.kind in ("name", "call"))
            used = {node.text for node in parts}
            clashes -= used - {*vocabulary.parameters}
            words = (used - {*names, *vocabulary.fixed}) & vocabulary.words.keys()
            if clashes and words:
                raise InputError(
                    f"the argument {min(clashes)} of {head} does not reach the prior's own "
                    f"{min(clashes)}, which {min(words)} uses; rename the argument"
                )

    def _expand(self, node: Node, context: _Context) -> Node:
        is_name = node.kind == "name"
        argument = context.arguments.get(node.text) if is_name else None
        self._parts += sum(1 for _ in argument.walk()) if argument else 1
        if self._parts > MOST_PARTS:
            raise node.fault("the let names expand to too long a formula")
        if argument:
            return argument
        definition = self.definitions.get(node.text) if is_name or node.kind == "call" else None
        if definition and is_name == (not definition[0]):
            return self._use(node, context)
        if is_name:
            return replace(node, text=context.renamed.get(node.text, node.text))
        if node.kind == "call" and node.text == "differentiable":  # Its derivative has a value.
            slope = self._expand(replace(node, text="diff"), context)
            return replace(node, kind="relation", text="==", children=(slope, slope))
        if node.kind == "call" and node.text in (*BINDERS, *MONOTONE) and len(node.children) > 1:
            self._require_variable(node, context)
            if node.text in BINDERS:
                return self._binder(node, context)
        return replace(node, children=tuple(self._expand(c, context) for c in node.children))

    def _use(self, node: Node, context: _Context) -> Node:
        names, body = self.definitions[node.text]
        node.require_count([len(names)])
        if node.text in context.within:
            raise node.fault(f"{node.text} is defined in terms of itself")
        if len(context.within) > _MOST_DEPTH:
            raise node.fault("the let names expand to too long a formula")
        values = tuple(self._expand(child, context) for child in node.children)
        arguments = {**context.arguments, **dict(zip(names, values, strict=True))}
        inner = _Context(arguments, context.renamed, (*context.within, node.text))
        text = written(replace(node, children=values))
        return replace(node, kind="let", text=text, children=(self._expand(body, inner),))

    def _require_variable(self, node: Node, context: _Context) -> None:
        variable = node.children[1]
        if variable.kind != "name" or variable.text in (*self.definitions, "pi", "oo"):
            raise variable.fault(f"{node.text} needs a variable's name, with no value,")
        if node.text in MONOTONE and variable.text in context.arguments:
            raise node.fault(f"{variable.text} must be one of the claim's variables")

    def _binder(self, node: Node, context: _Context) -> Node:
        formula, variable, *places = node.children
        if node.text == "diff":
            node.require_count([2, 3])
            places = [*(places or [replace(variable, kind="number", text="1")]), variable]
        name = variable.text
        arguments = {key: value for key, value in context.arguments.items() if key != name}
        taken = {part.text for value in arguments.values() for part in value.walk()}
        while name in taken:
            name += _MARK
        inner = _Context(arguments, {**context.renamed, variable.text: name}, context.within)
        # A limit's side is a word of the grammar, and no variable.
        count = 1 if node.text == "limit" else len(places)
        outside = [*(self._expand(place, context) for place in places[:count]), *places[count:]]
        children = (self._expand(formula, inner), replace(variable, text=name), *outside)
        return replace(node, children=children)
