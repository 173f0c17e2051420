"""What a rule uses to prove its further goals."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sy

from .....theory.formulas.conditions import AnyOf, Condition, Relation
from .....theory.formulas.terms import Term
from ..analysis.comparison import by_integrands
from ..direct import at_a_glance, by_solver
from ..infinities import has_infinity
from ..plausible import is_plausible, samples
from ..reasoner import ALGEBRA, Premises
from .algebra import compared, core

CASES = "cases"

Rule = Callable[[Relation, Premises, "Search"], bool]


class DeadEndError(Exception):
    """From a rule that left an easier goal unproved, so that no other is worth trying."""


@dataclass(frozen=True)
class Search:
    """`depth` counts the rules that may follow one another. A rule that only restates is free."""

    rules: tuple[Rule, ...]
    depth: int

    @property
    def next(self) -> "Search":
        return replace(self, depth=max(self.depth - 1, 0))

    def without(self, rule: Rule) -> "Search":
        return replace(self, rules=tuple(other for other in self.rules if other != rule))

    def proves(self, goal: Relation, at: Premises) -> bool:
        """At the points where it is defined."""
        near = at.around(goal)
        return seems(goal, near) and bool(at.attempt(at.once, self._proves, goal, near))

    def by_rules(self, goal: Relation, at: Premises) -> bool:
        """Each term in the goal is resolved."""
        with suppress(DeadEndError):
            return any(at.attempt(rule, goal, at, self) for rule in self.rules)
        return False

    def in_case(self, goal: Relation, at: Premises, where: Relation) -> bool:
        case = at.given(where)
        return is_empty(case) or (at.by(CASES, "If {}:", where) and self.proves(goal, case))

    def at_place(self, goal: Relation, at: Premises, x: sy.Symbol, place: sy.Expr) -> bool:
        """The case that x is at this place, which does not hold x."""
        where = Relation("==", x, place)
        if is_empty(at.given(where)):
            return True
        there, region = goal.at({x: place}), at.region.at({x: place})
        case = Premises(at.prover, region.keeping(c for c in region.conditions if _is_finite(c)))
        return _is_finite(there) and at.by(CASES, "If {}:", where) and self.proves(there, case)

    def _proves(self, goal: Relation, at: Premises) -> bool:
        if at.attempt(at.once, _directly, goal, at, not self.depth):
            return True
        if not self.depth:
            return False
        goal = at.resolved(goal)
        if not _is_finite(goal):
            return False
        if goal.has(Term) and at.attempt(by_integrands, goal, at, 0):
            return True
        return self.by_rules(goal, at)


def seems(goal: Condition, at: Premises) -> bool:
    """Whether a goal is worth any work."""
    return not at.prover.glances or is_plausible(goal, at.region)


def is_empty(at: Premises) -> bool:
    return not samples(at.region, at.region.symbols) and at.holds(AnyOf())


def _is_finite(condition: Condition) -> bool:
    return not has_infinity(condition)


def _directly(goal: Relation, at: Premises, with_boxes: bool) -> bool:
    gap = at.attempt(core, at.resolved(goal.gap), at)
    if gap is not None and gap.is_Rational:
        return int(sy.sign(gap)) in goal.signs and at.by(ALGEBRA)
    plain = goal if gap is None else compared(goal, gap)
    if plain.has(Term) or (with_boxes and len(plain.free_symbols) < 2):
        return at.proves(plain, 0)
    return at_a_glance(plain, at) or at.once(by_solver, plain, at)
