"""Bounds on Delta for all w at once, from the shape of H or Q alone."""

from decimal import Decimal
from itertools import pairwise

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR, P
from ....theory.minimax.conditions import MAX_H2, SHARPER_BOUND, A, B
from .document import Document, ascending, choice, require, rounded_down, rounded_up
from .enclosures import Enclosures, constant

_AT_ONE = {KAPPA: sy.S.One, KAPPA_BAR: sy.S.Zero}


def pieces(cuts: list[fmpq]) -> list[tuple[fmpq | None, fmpq | None]]:
    """(0, 1), cut where logit(kappa) takes these values."""
    return list(pairwise([None, *cuts, None]))


def most_H2(known: Enclosures, cuts: list[fmpq], trend: str) -> sy.Expr:
    """An exact number at or above max H2, where H2 = H - min(0, inf of H to the left)."""
    parts = pieces(cuts)
    if trend == "falling":
        require(all(known.H_slope(*part).high <= 0 for part in parts), "H is not shown to fall")
        return _exact_excess(known.H(*parts[0]).high)
    if trend == "rising":
        require(all(known.H_slope(*part).low >= 0 for part in parts), "H is not shown to rise")
        return _value_at_one(known.prior.split_H) + _exact_excess(-known.H(*parts[0]).low)
    least, most = arb(0), arb(0)
    for H in (known.H(*part) for part in parts):
        require(H.low.is_finite() and H.high.is_finite(), "H is not shown to be bounded")
        least = least.min(H.low)
        most = most.max(H.high - least)
    return _exact_excess(most)


def _exact_excess(ball: arb) -> sy.Expr:
    """A rational at or above both the ball and 0."""
    if ball <= 0:
        return sy.S.Zero
    require(ball < 10**300, "H is not shown to be bounded")
    text = rounded_up(ball.max(arb(2) ** -1000))
    return sy.Rational(*Decimal(text).as_integer_ratio())


def _value_at_one(H: sy.Expr) -> sy.Expr:
    is_continuous = all(substitute(part, _AT_ONE).is_finite for part in sy.postorder_traversal(H))
    require(is_continuous, "H has no closed form at kappa = 1")
    return substitute(H, _AT_ONE)


def closed_form_bound(known: Enclosures, max_H2: sy.Expr) -> arb:
    """A lower bound of Delta for all w (step 2). It is exactly 0 on the boundary."""
    a, b = known.prior.a, known.prior.b
    require(constant(b - 1) <= 0, "the closed form needs b <= 1")
    bound = substitute(SHARPER_BOUND, {P: sy.Integer(known.p), A: a, B: b, MAX_H2: max_H2})
    return constant(bound)


def verify_closed_form(known: Enclosures, draft: Document) -> Document:
    trend = choice(draft, "trend", "falling", "rising", "any")
    max_H2 = most_H2(known, ascending(draft, "cuts"), trend)
    bound = closed_form_bound(known, max_H2)
    require(bound >= 0, "the closed-form bound on Delta is not shown to be at least 0")
    return {
        "trend": trend,
        "cuts": draft["cuts"],
        "max_H2_at_most": rounded_up(constant(max_H2)),
        "delta_at_least": rounded_down(bound),
    }


def verify_baranchik(known: Enclosures, draft: Document) -> Document:
    """If Q never rises, Delta >= p/2 - a - 2 - sup Q for all w (step 3)."""
    parts = pieces(ascending(draft, "cuts"))
    require(all(known.Q_slope(*part).high <= 0 for part in parts), "Q is not shown to fall")
    bound = known.limit - known.Q(*parts[0]).high
    require(bound >= 0, "p/2 - a - 2 - sup Q is not shown to be at least 0")
    return {"cuts": draft["cuts"], "delta_at_least": rounded_down(bound)}
