"""Logarithms of both sides, where a power, an exponential or Gamma stands on one of them."""

import sympy as sy

from .....theory.formulas.conditions import Relation
from .....theory.formulas.terms import Term
from ..reasoner import Premises
from .algebra import (
    SPECIAL,
    by_powers,
    compared,
    core,
    hardest,
    hardness,
    is_exponential,
    logarithm,
    tidy,
)
from .search import DeadEndError, Search

LOGARITHMS = "logarithms"
_MOST_GENERATORS = 3


def by_logarithms(goal: Relation, at: Premises, search: Search) -> bool:
    for enough, where in at.once(_in_logarithms, goal, at):
        at.by(LOGARITHMS, "By logarithms, it is enough that {}", enough)
        if search.without(by_logarithms).proves(enough, where):
            return True
        if goal.has(sy.gamma) and not goal.has(Term) and not enough.has(sy.gamma):
            raise DeadEndError
    return False


def _in_logarithms(goal: Relation, at: Premises) -> list[tuple[Relation, Premises]]:
    """The one with the plainest logarithms. Where the smaller side is not positive, all is well."""
    f = core(goal.gap, at)
    generators = [g for g in hardest(f, at) if is_exponential(g) or isinstance(g, sy.gamma)]
    if any(hardness(g) >= SPECIAL and g not in generators for g in hardest(f, at)):
        return []
    found = []
    for g in generators[:_MOST_GENERATORS]:
        terms = [c * power for power, c in by_powers(f, g, at).items()]
        for larger, other in (terms, terms[::-1]) if len(terms) == 2 else ():
            if at.known_sign(larger) != 1 or (sign := at.known_sign(-other)) in (0, -1):
                continue
            if sign or goal.op != "==":
                where = at if sign else at.given(Relation(">", core(-other, at)))
                gap = tidy(logarithm(larger, where) - logarithm(-other, where), where)
                found.append((compared(goal, gap), where))
    return sorted(found, key=lambda pair: (pair[1] != at, len(pair[0].atoms(sy.exp, sy.Pow))))[:1]
