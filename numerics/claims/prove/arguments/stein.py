"""Stein's identity, which we quote: the risk is p less the mean of a positive multiple of Delta."""

from collections.abc import Sequence

from .....theory.claims.grammar import Scope, exists, symbol
from .....theory.claims.unknowns import General
from .....theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from .....theory.formulas.domains import domain
from .....theory.formulas.terms import Opaque, terms_in

STEIN = "Stein's identity"


def by_stein(
    parts: Sequence[Condition], given: Sequence[Condition], general: General
) -> tuple[list[Condition], list[Condition]] | None:
    """What is enough for `stein`, `minimax` or risk(norm) <= p, and the hypotheses for that.

    All of the claim's facts count, so its proof and its citations agree on whether w is taken.
    """
    parts, scope = conjuncts(AllOf(*parts)), general.problem.scope
    laws = (standing.condition for standing in general.standing)
    w, words = symbol("w"), scope.vocabulary.words
    claimed = {part: term for part in parts if (term := _subject(part, scope)) is not None}
    taken = AllOf(*parts, *given, *laws, *general.problem.facts).free_symbols
    taken |= general.problem.integers
    if not claimed or w in taken or "Delta" not in words:
        return None
    settled = {*claimed, *map(exists, claimed.values())}
    norms = [Relation(">=", t.args[1]) for t in claimed.values() if t.routine.name == "risk"]
    delta = words["Delta"].build(w)
    needs = [*words["Delta"].domain(w), *domain(delta), *map(exists, terms_in(delta))]
    rest = [part for part in parts if part not in settled]
    return [*needs, *norms, *rest, Relation(">=", delta)], [*given, Relation(">", w)]


def _subject(part: Condition, scope: Scope) -> Opaque | None:
    if not isinstance(part, Relation):
        return None
    small, large = (part.left, part.right)[:: -1 if part.op == ">=" else 1]
    if not isinstance(small, Opaque):
        return None
    name, words = small.routine.name, scope.vocabulary.words
    if name in ("stein", "minimax"):
        return small if part == words[name].build() else None
    is_a_bound = name == "risk" and part.op in ("<=", ">=") and large == scope.lookup("p")
    return small if is_a_bound and small == words[name].build(small.args[1]) else None
