"""`proper`, `finite_marginal` and `admissible` as closed conditions, which can be proved."""

from functools import cache, lru_cache

import sympy as sy
from sympy.logic.boolalg import Boolean

from ....theory.formulas.branches import floor
from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, condition_of
from ....theory.formulas.symbols import KAPPA, P
from ....theory.formulas.terms import Word
from ....theory.minimax.assumptions import left_open, standing_conditions
from ....theory.minimax.existence import Criterion, admissibility, finite_marginal
from ....theory.minimax.signs import UNKNOWN, Facts
from ....theory.priors.prior import Prior
from ...conditions.continuity import is_continuous
from .subject import PriorRoutine, Subject

NAMES = ("proper", "finite_marginal", "admissible")


def word(subject: Subject, routine: PriorRoutine) -> Word:
    """The closed condition wherever what it presumes is met, and the routine elsewhere.

    What is presumed cannot simply be a need: as a hypothesis, that would drop priors that exist.
    """
    prior, dimensions = subject.prior, [] if routine.name == "proper" else [subject.p]

    @cache
    def parts() -> tuple[Condition, list[Condition]]:
        term = subject.term(routine, *dimensions)
        measured, has_value = Relation("==", term, 1), Relation("<=", term, sy.oo)
        if subject.sampled or (criterion := _criterion(prior, routine.name)) is None:
            return measured, [has_value]
        needs = subject.needs(is_split=False)
        for p in dimensions:
            is_declared = p.is_Symbol and prior.tau is None
            needs += [] if is_declared else _is_dimension(p)
        closed = subject.own(criterion.condition)
        if not criterion.presumed:
            return closed, needs
        presumed = subject.own(AllOf(*criterion.presumed))
        either = AnyOf(AllOf(presumed, closed), AllOf(presumed.negated(), measured))
        return either, [*needs, AnyOf(presumed, has_value)]

    return Word(lambda: parts()[0], range(1), lambda: parts()[1], states_needs=True)


def _is_dimension(p: sy.Expr) -> list[Condition]:
    return [Relation(">=", p, 1), Relation("==", floor(p), p)]


@lru_cache(maxsize=256)
def _criterion(prior: Prior, name: str) -> Criterion | None:
    if not prior.is_split:
        return None
    finite = finite_marginal(prior, sy.S.Zero if name == "proper" else P)
    brown = admissibility(prior)
    if finite is None or brown is None or (positive := _positivity(prior)) is None:
        return None
    if AllOf(finite.condition, *finite.presumed).has(sy.AccumBounds, sy.oo, -sy.oo):
        return None
    condition = finite.condition
    if name == "admissible":
        condition = AllOf(condition, brown.condition)
    facts = Facts().given(*positive)
    presumed = [*map(condition_of, positive)]
    presumed += (c for c in (*prior.presumed, *finite.presumed) if left_open(facts, c) != sy.true)
    if P.name in prior.parameters:  # Signs and orders were found for a p that is a dimension.
        presumed += _is_dimension(P)
    return Criterion(condition, tuple(c for c in dict.fromkeys(presumed) if c not in prior.ranges))


def _positivity(prior: Prior) -> tuple[Boolean, ...] | None:
    """Conditions under which the density is proven positive and finite inside (0, 1), if any."""
    standing = standing_conditions(prior)
    if any(condition.has(UNKNOWN) for condition in standing):
        return None
    if prior.h.free_symbols - {KAPPA}:  # Any other h was checked when the claim was read.
        facts = Facts().given(*standing)
        if facts.positive(prior.h) != sy.true or not is_continuous(prior.split_h, facts):
            return None
    return standing
