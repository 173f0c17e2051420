"""A claim about every function that meets some hypotheses: which of them hold for every x."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sy

from ..errors import InputError
from ..formulas.arbitrary import Arbitrary, calls_in, function_name
from ..formulas.conditions import AllOf, Condition, Monotone
from ..formulas.syntax import Node, parse
from ..formulas.terms import Eventually
from .claim import Claim
from .display import written
from .grammar import Scope, StatementBuilder, symbol
from .lets import BINDERS, MONOTONE, Lets, typed_name
from .orders import has_order
from .problem import Problem, Subject, lets_of, read_problem, reading, statements

GENERIC_PRIOR = "u_shaped(a=a, b=b, h=h)"
UNKNOWN_H = re.compile(r"\bh\s*=\s*h\s*(?=[,)])")
_SLOWLY_VARYING = "slowly_varying"
# The words of a prior that hold its h.
_CALLS = (
    "H", "H1", "H2", "G", "density", "M", "marginal", "Delta", "mpmath_Delta", "Delta1", "Delta2",
    "phi", "risk", "weight", "mean", "variance",
)  # fmt: skip
_NAMES = ("max_H2", "proper", "finite_marginal", "stein", "minimax")


class Slow(Condition):
    """(f, x, place): f is positive near the place, 0 or oo, and f(c x)/f(x) tends to 1 there."""


class Standing(NamedTuple):
    """A hypothesis that holds for each x that the plain ones allow."""

    text: str
    x: sy.Symbol
    condition: Condition


class Unknown(NamedTuple):
    """It has `order` continuous derivatives, for each x that the plain hypotheses allow."""

    name: sy.Symbol
    x: sy.Symbol
    order: int


@dataclass(frozen=True)
class General:
    """`plain` is the claim without its `standing` hypotheses, and `problem` is that, parsed.

    The claim moves or binds the `varied` names while its functions stay as they are.
    """

    plain: Claim
    problem: Problem
    unknowns: tuple[Unknown, ...]
    standing: tuple[Standing, ...]
    varied: frozenset[sy.Symbol] = frozenset()

    @property
    def names(self) -> set[sy.Symbol]:
        names = _everything(self.problem, self.standing).free_symbols
        return names | {unknown.name for unknown in self.unknowns}

    @property
    def has_unknown_prior(self) -> bool:
        return has_unknown_prior(self.plain)


def has_unknown_prior(claim: Claim) -> bool:
    return "h" in claim.function_names and any(map(UNKNOWN_H.search, claim.priors))


def with_its_prior(claim: Claim) -> Claim:
    """An unknown h is that of the prior, if the claim uses a prior's words and names none."""
    if "h" in claim.function_names and not claim.priors:
        lets = lets_of(claim)
        trees = [*(tree for _, _, tree in statements(claim)), *_hypotheses(claim, lets)]
        with reading(claim, "let"):
            nodes = [node for tree in trees for node in lets.expanded(tree).walk()]
        if any(_is_word(node) and node.text not in claim.function_names for node in nodes):
            return replace(claim, priors=(GENERIC_PRIOR,))
    return claim


def read_general(claim: Claim, subject: Subject) -> General:
    lets = lets_of(claim)
    for name in set(claim.function_names) & lets.definitions.keys():
        raise InputError(f"{claim.place}{name} is an unknown function, so let cannot define it")
    if "h" in claim.function_names and not all(map(UNKNOWN_H.search, claim.priors)):
        raise InputError(f"{claim.place}the prior has its own h; for every h, use {GENERIC_PRIOR}")
    with reading(claim, "let"):
        goals = [lets.expanded(tree) for _, _, tree in statements(claim)]
    with reading(claim, "given"):
        given = {written(tree): lets.expanded(tree) for tree in _hypotheses(claim, lets)}
    with reading(claim, "function"):
        variables = {
            head.text: _variable(head, claim, goals, [*given.values()])
            for head in map(parse, claim.functions)
        }
    every = {text: x for text, tree in given.items() if (x := _for_every(tree, variables, claim))}
    plain = replace(claim, shared=(), given=tuple(text for text in given if text not in every))
    problem = read_problem(plain, subject)
    with reading(claim, "given"):
        standing = tuple(
            Standing(text, symbol(x), _condition(given[text], problem.scope))
            for text, x in every.items()
        )
    calls = calls_in(_everything(problem, standing))
    unknowns = (
        Unknown(f, symbol(x), max((call.order for call in calls if call.function == f), default=0))
        for f, x in ((function_name(name), x) for name, x in variables.items())
    )
    varied = _varied(claim, [*goals, *given.values()], _everything(problem, standing), lets)
    return General(plain, problem, tuple(unknowns), standing, varied)


def _varied(claim: Claim, trees: list[Node], whole: Condition, lets: Lets) -> frozenset[sy.Symbol]:
    """The variables of the forms, orders and let functions that hold an unknown function."""

    def holds_one(tree: Node) -> bool:
        return any(_uses(name, claim, tree) for name in claim.function_names)

    names: list[str] = []
    for node in (node for tree in trees for node in tree.walk()):
        if _binds(node) and holds_one(node.children[0]):
            names.append(node.children[1].text)
        elif node.kind == "let" and holds_one(node):
            names += lets.definitions[node.text.partition("(")[0]][0]
    for order in whole.atoms(Eventually):
        names += (*(x.name for x in order.bound_symbols), *claim.uniform)
        if order.is_idle:  # Its constant serves all names, even those that only a law holds.
            names += (x.name for x in whole.free_symbols if x.is_real)
    return frozenset(symbol(typed_name(name)) for name in names)


def _binds(node: Node) -> bool:
    return node.kind == "call" and node.text in (*BINDERS, *MONOTONE) and len(node.children) > 1


def _everything(problem: Problem, standing: tuple[Standing, ...]) -> Condition:
    given = [own.condition for own in problem.hypotheses] + [own.condition for own in standing]
    return AllOf(*(goal.condition for goal in problem.goals), *given)


def _hypotheses(claim: Claim, lets: Lets) -> Iterator[Node]:
    """Those joined by `and` come apart, also behind a let name."""
    with reading(claim, "given"):
        pending = [parse(text) for text in (*claim.shared, *claim.given)]
        while pending:
            tree = pending.pop(0)
            lets.expanded(tree)  # This refuses a circle.
            names, body = lets.definitions.get(tree.text, ((), tree))
            if tree.kind == "and":
                pending[:0] = tree.children
            elif tree.kind == "name" and not names and body is not tree:
                pending.insert(0, body)
            else:
                yield tree


def _is_word(node: Node) -> bool:
    return node.text in {"call": _CALLS, "name": _NAMES}.get(node.kind, ())


def _uses(name: str, claim: Claim, tree: Node) -> list[Node]:
    """The calls of a function, and of the words that hold it."""
    words = _CALLS if name == "h" and has_unknown_prior(claim) else ()
    return [node for node in tree.walk() if node.kind == "call" and node.text in (name, *words)]


def _free(tree: Node) -> set[str]:
    """The variable of `increasing` and its kin counts as bound."""
    if tree.kind == "name":
        return {typed_name(tree.text)}
    if _binds(tree):
        body, x, *others = tree.children
        return (_free(body) - _free(x)).union(*map(_free, others))
    return set[str]().union(*map(_free, tree.children))


def _own_variable(tree: Node) -> str:
    """The x of a hypothesis such as increasing(f(x), x)."""
    while tree.kind == "let":
        tree = tree.children[0]
    has_one = tree.kind == "call" and tree.text in (*MONOTONE, _SLOWLY_VARYING)
    return tree.children[1].text if has_one and len(tree.children) > 1 else ""


def _variable(head: Node, claim: Claim, goals: list[Node], given: list[Node]) -> str:
    """The name that stands for every argument of a function. It may be one that nothing uses."""
    name = head.text
    if head.kind == "call":
        return head.children[0].text
    if name == "h" and has_unknown_prior(claim):
        return "kappa"

    def arguments(trees: list[Node]) -> list[Node]:
        return [
            part for tree in trees for call in _uses(name, claim, tree) for part in call.children
        ]

    def names(trees: list[Node]) -> set[str]:
        return set[str]().union(*map(_free, arguments(trees))) - {"pi", "oo"}

    free = set[str]().union(*map(_free, goals))
    loose = set[str]().union(*(names([tree]) & _free(tree) for tree in given))
    bound = set[str]().union(*(names([tree]) - _free(tree) for tree in (*goals, *given))) - free
    own = {_own_variable(tree) for tree in given if _uses(name, claim, tree)} - {""}
    found = sorted(own | (loose & bound))
    if len(found) > 1:
        raise InputError(
            f"write the hypotheses on {name} in one variable, not {' and '.join(found)}"
        )
    if found:
        return found[0]
    trees = [*goals, *given]
    places = {*map(written, arguments(trees))}
    is_moved = bool(claim.approach) or any(
        _uses(name, claim, node)
        for tree in trees
        for node in tree.walk()
        if _binds(node) or has_order(node)
    )
    # Only at one fixed place does it make no difference whether a hypothesis holds for every x.
    if loose and (is_moved or len(places) > 1):
        x = min(loose)
        raise InputError(
            f"a hypothesis on {name}({x}) may be for every {x}, or for one; declare the function as"
            f" '{name}({x})' if it is for every {x}, and with another variable if not"
        )
    limited = set[str]().union(*map(_free, given))
    ranges = sorted(bound & limited or (names(trees) & limited & places if is_moved else ()))
    return next(iter(ranges or sorted(bound)), "x'")


def _for_every(tree: Node, variables: dict[str, str], claim: Claim) -> str:
    """The name over which a hypothesis ranges, if any."""
    used = [x for name, x in variables.items() if _uses(name, claim, tree)]
    names = {*used} & _free(tree)
    if used and (own := _own_variable(tree)):
        names.add(own)
    if len(names) > 1:
        raise InputError(f"{claim.place}give the functions in {written(tree)} one variable")
    return "".join(names)


def _condition(tree: Node, scope: Scope) -> Condition:
    builder = StatementBuilder(scope)
    with scope.gathering() as needs:
        if tree.kind == "call" and tree.text == _SLOWLY_VARYING:
            tree.require_count([3])
            f, x, place = map(builder.term, tree.children)
            is_plain = isinstance(f, Arbitrary) and (f.order, f.place) == (0, x)
            if not (is_plain and place in (0, sy.oo)):
                raise tree.fault(f"write {_SLOWLY_VARYING}(L(t), t, oo), or with 0 for oo,")
            return Slow(f, x, place)
        stated = builder.statement(tree)
    if not isinstance(stated, Monotone):
        stated = builder.condition(tree)
    return AllOf(*needs, stated)
