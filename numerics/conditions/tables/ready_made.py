"""The first paper's own tables, built from the formulas that `theory` finds by solving."""

import sympy as sy

from ....theory.formulas.printing import formula_text
from ....theory.formulas.symbols import P
from ....theory.minimax import choices
from ....theory.minimax.profile import FALLING
from ....theory.priors.families import log_adjusted, u_shaped
from ....theory.priors.prior import Prior

Row = dict[str, object]
# A prior that depends on p, the formulas to show, and the default list of p.
Choice = tuple[Prior, tuple[tuple[str, sy.Expr], ...], str]


def _a_star() -> Choice:
    a = choices.a_star().derived
    return u_shaped(a, a), (("a_star", a),), "7..20"


def _proper_choice() -> Choice:
    b, c1 = choices.proper_choice().derived, (P - 4) / 16
    return log_adjusted(0, b, c1, -2), (("b", b), ("c1", c1)), "5..20"


def _beside(equation: str, derived: sy.Rel, printed: sy.Rel, verdict: str) -> Row:
    number = f"({equation})" if equation else None
    return {"derived": derived, "printed": printed, "equation": number, "comparison": verdict}


def _region(region: choices.Region) -> Row:
    return _beside(region.equation, region.derived, region.printed, region.comparison)


def _lemma_4_1() -> list[Row]:
    rows = [{"H": r.shape, "case": r.case, **_region(r)} for r in choices.lemma_4_1()]
    for shape, case, region in choices.turning_regions():
        rows.append({"H": shape, "case": case, **_beside("", region, None, "not in the paper")})
    return rows


def _corollary_4_2() -> list[Row]:
    rows: list[Row] = []
    for number, part in enumerate(choices.corollary_4_2(), 1):
        regions = (region for region in choices.lemma_4_1() if region.shape == part.shape)
        lines = {f"c4, for {formula_text(region.case)}": _region(region) for region in regions}
        for item, left, relation, found in (
            ("H(1)", part.H_at_1, sy.Ge if part.shape == FALLING else sy.Le, part.limit),
            ("b < 1", sy.Symbol("b"), sy.Ge, part.b_min),
        ):
            ours = relation(left, found.derived, evaluate=False)
            theirs = relation(left, found.printed, evaluate=False)
            verdict = "agrees" if found.agrees else "differs; the sharper form needs no limit here"
            lines[item] = _beside(found.equation, ours, theirs, verdict)
        heading = {"part": number, "H": part.shape}
        rows += [{**heading, "condition on": item, **cells} for item, cells in lines.items()]
    return rows


CHOICES = {"a-star": _a_star, "choice-4.12": _proper_choice}
REGIONS = {"lemma-4.1": _lemma_4_1, "corollary-4.2": _corollary_4_2}
