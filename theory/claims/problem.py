"""A claim, parsed for one prior: what must be shown, where, and what it needs to make sense."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import sympy as sy

from ..errors import InputError
from ..formulas.branches import floor
from ..formulas.conditions import AllOf, Condition, Dominated, Relation, condition_of, conjuncts
from ..formulas.guard import refusing_failures
from ..formulas.integers import is_whole_valued
from ..formulas.lists import parse_list
from ..formulas.syntax import Node, parse
from ..formulas.terms import Limit, Term, Vocabulary
from ..work import MILLION
from .claim import CONTINUES, Claim
from .display import written
from .eventually import eventually
from .grammar import Scope, StatementBuilder, symbol
from .lets import Lets
from .orders import read_approach
from .words import plain_vocabulary

Subject = Callable[[Callable[[str], sy.Expr]], Vocabulary]

_STEPS = 30 * MILLION
_MOST_LISTED = 10_000


class Hypothesis(NamedTuple):
    """`condition` starts with its own needs: a hypothesis that is undefined does not hold."""

    text: str
    condition: Condition
    tree: Node


class Goal(NamedTuple):
    text: str
    condition: Condition
    needs: tuple[Condition, ...]
    tree: Node


@dataclass(frozen=True)
class Problem:
    """`goals` are the steps, then the statement. Each tree is as typed, with `let` written out."""

    goals: tuple[Goal, ...]
    hypotheses: tuple[Hypothesis, ...]
    facts: tuple[Condition, ...]
    integers: frozenset[sy.Symbol]
    lists: Mapping[sy.Symbol, list[sy.Expr]]
    scope: Scope

    def form_of(self, part: Node) -> sy.Basic | None:
        """What was built from a part of one of the trees."""
        return self.scope.built[id(part)][1] if id(part) in self.scope.built else None

    def as_typed(self, relation: str) -> str | None:
        """A relation in its author's words, before any name was written out."""
        return next((written(n) for r, n in self.scope.typed.items() if str(r) == relation), None)


def read_problem(claim: Claim, subject: Subject = plain_vocabulary) -> Problem:
    """Parse a claim. A fault names its file, claim, part and position.

    >>> read_problem(Claim(states="x/x == 1")).goals[0][:3]
    ('x/x == 1', 1 == 1, (x != 0,))
    """
    with reading(claim, "integer"):
        scope = Scope({_name(text) for text in claim.integer}, lets_of(claim))
    scope.unknowns.update(claim.function_names)
    with reading(claim, "prior"):
        scope.vocabulary = subject(scope.lookup)
    with reading(claim, "let"):
        own = (*scope.vocabulary.parameters, *scope.vocabulary.fixed)
        linked = scope.lets.variables_of(own)  # As m is, after `let p = 2*m`.
        parameters = (*scope.vocabulary.parameters, *linked)
        scope.vocabulary = replace(scope.vocabulary, parameters=parameters)
        scope.lets.require_unambiguous(scope.vocabulary)
    facts = (*_pruned(scope.needs), *map(condition_of, scope.vocabulary.facts))
    with reading(claim, "integer"):
        facts += tuple(_whole_lets(scope))
    scope.ranges += (leaf for fact in facts for leaf in conjuncts(fact))
    scope.integers.update(scope.vocabulary.integers)
    hypotheses = _hypotheses(claim, scope)
    with reading(claim, "at"):
        lists = {symbol(_name(name)): parse_list(text, _MOST_LISTED) for name, text in claim.at}
    integers = frozenset(map(symbol, scope.integers))
    if claim.uniform and not claim.tends:
        hint = "without one, an O has one constant for all names"
        raise InputError(f"{claim.place}uniform needs a limit, such as 'n -> oo'; {hint}")
    goals = _goals(claim, scope, [*facts, *(hypothesis.condition for hypothesis in hypotheses)])
    return Problem(tuple(goals), tuple(hypotheses), facts, integers, lists, scope)


def _hypotheses(claim: Claim, scope: Scope) -> list[Hypothesis]:
    """They join the scope's ranges. A limit in one sees the others, in whatever order they come."""

    def read(text: str, tree: Node) -> tuple[Hypothesis, list[Condition]]:
        with reading(claim, "given"), scope.gathering() as needs:
            condition = StatementBuilder(scope).condition(tree)
        return Hypothesis(text, AllOf(*_pruned(needs), condition), tree), [*conjuncts(condition)]

    with reading(claim, "given"):
        trees = [(text, scope.lets.expanded(parse(text))) for text in (*claim.shared, *claim.given)]
    facts, found = scope.ranges, [read(*pair) for pair in trees]
    drafts = [leaf for _, leaves in found for leaf in leaves]
    for index, (text, tree) in enumerate(trees):
        if any(node.kind == "call" and node.text == "limit" for node in tree.walk()):
            own = [leaf for leaf in found[index][1] if leaf.has(Limit)]
            scope.ranges = [*facts, *(leaf for leaf in drafts if leaf not in own)]
            found[index] = read(text, tree)
    scope.ranges = [*facts, *(leaf for _, leaves in found for leaf in leaves)]
    return [hypothesis for hypothesis, _ in found]


def _whole_lets(scope: Scope) -> Iterator[Condition]:
    """An integer that `let` defines is written out, so its formula must be whole."""
    integers = [*map(symbol, scope.integers)]
    for name in sorted(scope.integers & scope.lets.definitions.keys()):
        if not is_whole_valued(value := scope.lookup(name), integers):
            yield Relation("==", floor(value), value)


@lru_cache(maxsize=64)
def names_in(claim: Claim) -> frozenset[str]:
    """The names that a claim uses, as variables or through `let`."""
    lets, trees = lets_of(claim), [tree for _, _, tree in statements(claim)]
    with reading(claim, "given"):
        trees += map(parse, (*claim.shared, *claim.given))
    with reading(claim, "as"):
        trees += read_approach(claim.tends)[:2] if claim.tends else ()
    used = {*claim.uniform}
    for tree in trees:
        with reading(claim, "let"):
            used |= {node.text for node in lets.expanded(tree).walk() if node.kind == "name"}
    return frozenset({*used, *lets.definitions, *claim.integer, *dict(claim.at)})


def lets_of(claim: Claim) -> Lets:
    lets = Lets()
    for head, body in claim.let:
        with reading(claim, f"let {head}"):
            lets.define(head, body)
    return lets


def _goals(claim: Claim, scope: Scope, hypotheses: list[Condition]) -> Iterator[Goal]:
    for part, text, typed in statements(claim):
        with reading(claim, part), scope.gathering() as needs:
            tree = scope.lets.expanded(typed)
            condition = StatementBuilder(scope).statement(tree)
            if claim.tends or condition.has(Dominated):
                tree, condition = eventually(claim, tree, condition, scope, hypotheses)
        yield Goal(text, condition, _pruned(needs), tree)


def statements(claim: Claim) -> Iterator[tuple[str, str, Node]]:
    """Each step's label, text and tree. One that starts with a relation sign gets its left side."""
    parts = {f"step {number}": text for number, text in enumerate(claim.steps, 1)}
    if claim.states or not parts:
        parts["states"] = claim.states
    last = None
    for part, typed in parts.items():
        left = last if CONTINUES.match(typed) else None
        with reading(claim, part):
            tree = parse(typed, left)
        yield part, f"{written(left)} {typed}" if left else typed, tree
        last = tree.children[-1] if tree.kind == "relation" else None


def _pruned(needs: Iterable[Condition]) -> tuple[Condition, ...]:
    """Each need once, without those that plain numbers settle."""
    leaves = dict.fromkeys(leaf for need in needs for leaf in conjuncts(need))
    return tuple(need for need in leaves if not _is_evident(need))


def _is_evident(need: Condition) -> bool:
    if not isinstance(need, Relation):
        return (all if isinstance(need, AllOf) else any)(map(_is_evident, need.args))
    return not need.has(Term) and need.gap.is_Rational and int(sy.sign(need.gap)) in need.signs


def _name(text: str) -> str:
    node = parse(text)
    if node.kind != "name":
        raise InputError(f"expected a name; got {text!r}")
    return node.text


@contextmanager
def reading(claim: Claim, part: str) -> Iterator[None]:
    try:
        with refusing_failures("the formula", _STEPS):
            yield
    except InputError as error:
        label = f"{part}: " if claim.place or part != "states" else ""
        raise InputError(f"{claim.place}{label}{error}") from None
