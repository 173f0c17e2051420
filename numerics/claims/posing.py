"""From a goal and the hypotheses to its tasks: what is assumed, and what must be shown."""

from collections.abc import Sequence
from typing import NamedTuple

from ...theory.claims.claim import Claim
from ...theory.claims.grammar import symbol
from ...theory.claims.lets import BINDERS, MONOTONE
from ...theory.claims.problem import Goal, Problem
from ...theory.claims.unknowns import Standing
from ...theory.formulas.arbitrary import Arbitrary
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.terms import Eventually, Limit
from ..enclosures.refinement import plainly
from ..enclosures.region import Region
from .task import Task, tasks


class Posed(NamedTuple):
    """`assumed` is what the prior adds to the hypotheses, in words."""

    tasks: list[Task]
    region: Region
    assumed: tuple[str, ...]


def posed(goal: Goal, problem: Problem, claim: Claim, laws: Sequence[Standing] = ()) -> Posed:
    stated = _stated(problem)
    used = stated.symbols | AllOf(goal.condition, *goal.needs).free_symbols
    facts = Region().given(*problem.facts)
    constant = (fact for fact in facts.conditions if not fact.free_symbols)
    limits = goal.condition.atoms(Limit, Eventually)
    limited = {symbol(x.name) for limit in limits for x in limit.bound_symbols}
    ranges = [*facts.around(used | limited).conditions, *constant]
    assumed = [fact for fact in ranges if _is_left_to_the_prior(fact, stated)]
    needs = (need for need in dict.fromkeys((*goal.needs, *ranges)) if need not in assumed)
    region = stated.given(*assumed)
    # A fact, an earlier step or a hypothesis on a function may say something about these names.
    taken = AllOf(*problem.facts, *(own.condition for own in problem.goals)).free_symbols
    taken = taken.union(*(law.condition.free_symbols - {law.x} for law in laws))
    parts = [*tasks(goal.condition, tuple(needs), region, taken)]
    box = Region(stated.conditions).box(used | region.symbols)
    shown = [str(fact) for fact in assumed if fact.free_symbols and not plainly(fact, box)]
    whole = (n for n in used & problem.integers if n.name not in claim.integer)
    shown += (f"{n} is an integer" for n in whole if not box[n].lo == box[n].hi)  # noqa: SIM201
    return Posed(parts, region, tuple(shown))


def _stated(problem: Problem) -> Region:
    return Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))


def tied_names(goal: Goal, problem: Problem) -> str:
    """Given y == x^2, diff(y, x) is 0 as it is typed, but its author may well mean 2 x."""
    said = [*AllOf(*_stated(problem).conditions).relations()]
    weak = {r.gap for r in said if r.op in ("<=", ">=")}
    equations = (r for r in said if r.op == "==" or (r.gap in weak and -r.gap in weak))
    tied = Region().given(
        *(r for r in equations if not r.has(Arbitrary) and not _is_a_need(r, problem))
    )
    for call in goal.tree.walk():
        if call.kind == "call" and call.text in (*BINDERS, *MONOTONE):
            x, inner = call.children[1].text, {part.text for part in call.children[0].walk()}
            if names := {y.name for y in tied.around({symbol(x)}).symbols} & inner - {x}:
                y = min(names)
                return f"{call.text} holds {y} fixed, but an equation ties it to {x}; use let {y}"
    return ""


def _is_a_need(equation: Relation, problem: Problem) -> bool:
    """Nobody typed it: a power needs a positive base, or a base that is 0, or a whole exponent."""
    plain = _stated(problem).conditions
    return equation.op == "==" and equation not in (*problem.scope.typed, *plain)


def _is_left_to_the_prior(fact: Condition, stated: Region) -> bool:
    """A prior's range applies where the hypotheses are silent on its names, or bound one only from
    the other side, as tau < 1 does beside tau > 0. Otherwise it is a need that they must meet.
    """
    if fact == Relation(">=", symbol("p"), 1):  # It is what a dimension means.
        return True
    opposite = {
        relation
        for relation, x, c, _ in stated.linear()
        if fact == Relation(">", x) and c < 0 and -1 not in relation.signs and 1 in relation.signs
    }
    own = (c for c in stated.closed().conditions if c.free_symbols & fact.free_symbols)
    return opposite.issuperset(own)
