"""The words and the record of `derive`, for a prior whose kappa is confined to part of (0, 1)."""

from ...numerics.conditions.bounded import NO_THEOREM
from ...numerics.conditions.derive import Conclusions
from ...numerics.conditions.readings import answer, cell
from ...theory.minimax.existence import BROWN
from ..render.records import aligned


def record(found: Conclusions) -> dict[str, object]:
    return {
        "prior": found.prior.in_full(),
        "p": found.p,
        "range": str(found.prior.support),
        "proper": cell(found.assumptions.proper),
        "finite_marginal": cell(found.assumptions.finite_marginal),
        "admissible": cell(found.brown),
        "theorem": False,
        "note": _note(found),
    }


def as_text(title: str, found: Conclusions) -> str:
    lines = [
        ("range", str(found.prior.support)),
        ("proper", answer(found.assumptions.proper)),
        ("finite marginal", answer(found.assumptions.finite_marginal)),
        ("admissible", f"{answer(found.brown)}, by {BROWN}"),
        ("minimaxity", _note(found)),
    ]
    return "\n  ".join([title, *aligned(lines)])


def _note(found: Conclusions) -> str:
    if found.prior.support and found.prior.support.lo != 0:
        return "not minimax: the prior's variance is bounded, so the risk is unbounded"
    return NO_THEOREM
