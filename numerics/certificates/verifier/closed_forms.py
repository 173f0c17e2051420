"""Bounds on Delta for all w at once, from the shape of H or Q alone."""

from decimal import Decimal

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR, P
from ....theory.minimax.conditions import MAX_H2, SHARPER_BOUND, A, B
from ...arithmetic.balls import REAL
from ...arithmetic.program import Program
from ...enclosures.bisection import Piece
from .bounds import at_least, at_most, from_range
from .document import Document, ascending, choice, require, rounded_up
from .enclosures import Enclosures, constant, pieces
from .stein import least_delta


def most_H2(known: Enclosures, cuts: list[fmpq], trend: str) -> sy.Expr:
    """An exact number at or above max H2, where H2 = H - min(0, inf of H to the left)."""
    parts = pieces(cuts)
    if trend == "falling":
        require(known.H.falls(parts), "H is not shown to fall")
        return _exact_excess(known.H(*parts[0]).high)
    if trend == "rising":
        require(known.H.rises(parts), "H is not shown to rise")
        return _most_at_one(known, parts[-1]) + _exact_excess(-known.H(*parts[0]).low)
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


def _most_at_one(known: Enclosures, last: Piece) -> sy.Expr:
    """H(1-), or a bound on it. Balls are NaN where a part of H has a pole or, like sign, jumps."""
    H = known.H.expr
    if Program([H], [KAPPA, KAPPA_BAR], REAL)(arb(1), arb(0))[0].is_finite():
        return substitute(H, {KAPPA: sy.S.One, KAPPA_BAR: sy.S.Zero})
    return _exact_excess(known.H(*last).high)


def closed_form_bound(known: Enclosures, max_H2: sy.Expr) -> arb:
    """A lower bound of Delta for all w (step 2). It is exactly 0 on the boundary."""
    a, b = known.prior.a, known.prior.b
    require(constant(b) > 0 and constant(b - 1) <= 0, "the closed form needs 0 < b <= 1")
    bound = substitute(SHARPER_BOUND, {P: sy.Integer(known.p), A: a, B: b, MAX_H2: max_H2})
    return constant(bound)


def verify_closed_form(known: Enclosures, draft: Document) -> Document:
    trend = choice(draft, "trend", "falling", "rising", "any")
    max_H2 = most_H2(known, ascending(draft, "cuts"), trend)
    bound = closed_form_bound(known, max_H2)
    require(bound >= 0, "the closed-form bound on Delta is not shown to be at least 0")
    names, weight = ("max_H2_at_most", "delta_at_least"), 2 / constant(known.prior.b)
    results = from_range(draft, names, at_most(constant(max_H2)), at_least(bound), weight)
    return {"trend": trend, "cuts": draft["cuts"]} | results


def verify_baranchik(known: Enclosures, draft: Document) -> Document:
    """If Q never rises, Delta >= p/2 - a - 2 - sup Q for all w (step 3)."""
    parts = pieces(ascending(draft, "cuts"))
    require(known.Q.falls(parts), "Q is not shown to fall")
    bound = known.limit - known.Q(*parts[0]).high
    require(bound >= 0, "p/2 - a - 2 - sup Q is not shown to be at least 0")
    return {"cuts": draft["cuts"]} | least_delta(known, draft, bound)
