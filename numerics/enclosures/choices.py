"""The signs of a formula with abs, min, max or cases, from those of its smooth branches."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import sympy as sy

from ...theory.errors import InputError
from ...theory.formulas.branches import Abs, Max, Min
from ...theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ...theory.formulas.functions import substitute
from ...theory.formulas.guard import SYMPY_FAILURES

_MOST_CHOICES = 4


def certainly(condition: Condition, test: Callable[[Relation], bool]) -> bool:
    if isinstance(condition, Relation):
        return test(condition)
    combine = all if isinstance(condition, AllOf) else any
    return combine(certainly(part, test) for part in condition.args)


def signs_by_branch(f: sy.Expr, signs_of: Callable[[sy.Expr], set[int]]) -> set[int] | None:
    """At each point f equals one of its branches. None if it is not split into any."""
    if not (branches := _branches(f)):
        return None
    for where, branch in branches:
        if certainly(where, lambda relation: signs_of(relation.gap) <= relation.signs):
            return signs_of(branch)
    found: set[int] = set()
    for _, branch in branches:
        found |= signs_of(branch)
        if {-1, 1} <= found:
            return {-1, 0, 1}
    return found


@lru_cache(maxsize=1024)
def _branches(f: sy.Expr) -> list[tuple[Condition, sy.Expr]]:
    """Where one of its innermost choices goes each way, and what f is there."""
    kinds = (Abs, Min, Max, Cases)
    choices = list(sy.ordered(f.atoms(*kinds)))
    if not 0 < len(choices) <= _MOST_CHOICES:
        return []
    choice = next(c for c in choices if not any(part.has(*kinds) for part in c.args))
    parts = choice.args
    ways: list[tuple[Condition, sy.Expr]]
    if isinstance(choice, Cases):
        ways = [(parts[0], parts[1]), (parts[0].negated(), parts[2])]
    else:
        parts = (parts[0], -parts[0]) if isinstance(choice, Abs) else parts
        beats = "<=" if isinstance(choice, Min) else ">="
        ways = [(AllOf(*(Relation(beats, a, b) for b in parts if b != a)), a) for a in parts]
    with suppress(InputError, *SYMPY_FAILURES):
        found = [(where, substitute(f, {choice: value})) for where, value in ways]
        if not any(g.has(sy.zoo, sy.nan, sy.oo, -sy.oo) for _, g in found):
            return found
    return []
