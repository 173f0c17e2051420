"""The first paper's own tables, built from the formulas that `theory` finds by solving."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sy

from ....theory.formulas.printing import formula_text
from ....theory.formulas.symbols import P
from ....theory.minimax import choices
from ....theory.minimax.profile import FALLING, RISING
from ....theory.priors.families import log_adjusted, u_shaped
from ....theory.priors.prior import Prior


class Choice(NamedTuple):
    """A prior that depends on p, the formulas to show, and the default list of p."""

    prior: Prior
    shown: tuple[tuple[str, sy.Expr], ...]
    dimensions: str


def _a_star() -> Choice:
    a = choices.a_star().derived
    return Choice(u_shaped(a, a), (("a_star", a),), "7..20")


def _proper_choice() -> Choice:
    b, c1 = choices.proper_choice().derived, (P - 4) / 16
    return Choice(log_adjusted(0, b, c1, -2), (("b", b), ("c1", c1)), "5..20")


def _lemma_4_1() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = [
        {
            "H": region.shape,
            "case": region.case,
            "derived": region.derived,
            "printed": region.printed,
            "equation": f"({region.equation})",
            "comparison": region.comparison,
        }
        for region in choices.lemma_4_1()
    ]
    for shape, case, region in choices.turning_regions():
        rest = {"printed": None, "equation": None, "comparison": "not in the paper"}
        rows.append({"H": shape, "case": case, "derived": region, **rest})
    return rows


def _corollary_4_2() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for number, part in enumerate(choices.corollary_4_2(), 1):
        regions = (region for region in choices.lemma_4_1() if region.shape == part.shape)
        lines = [
            (f"c4, for {formula_text(r.case)}", r.derived, r.printed, r.equation, r.comparison)
            for r in regions
        ]
        limit = {FALLING: sy.Ge, RISING: sy.Le}[part.shape]
        for item, left, relation, found in (
            ("H(1)", part.H_at_1, limit, part.limit),
            ("b < 1", sy.Symbol("b"), sy.Ge, part.b_min),
        ):
            ours, theirs = (
                relation(left, x, evaluate=False) for x in (found.derived, found.printed)
            )
            verdict = "agrees" if found.agrees else "differs; the sharper form needs no limit here"
            lines.append((item, ours, theirs, found.equation, verdict))
        rows += [
            {"part": number, "H": part.shape, "condition on": item, "derived": derived}
            | {"printed": printed, "equation": f"({equation})", "comparison": verdict}
            for item, derived, printed, equation, verdict in lines
        ]
    return rows


CHOICES: dict[str, Callable[[], Choice]] = {"a-star": _a_star, "choice-4.12": _proper_choice}
REGIONS = {"lemma-4.1": _lemma_4_1, "corollary-4.2": _corollary_4_2}
