"""What holds of h and H for all the parameters in a box, and the bounds in closed form on them.

Steps 12 and 13 are inequalities between the parameters, which z3 decides.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation
from ....theory.formulas.domains import STEPS, derivative, domain
from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR, P
from ....theory.minimax.conditions import MAX_H2, SHARPER_BOUND, A, solved_for_b
from ....theory.minimax.existence import finite_marginal
from ....theory.priors.ends import order_at
from ....theory.priors.families import u_shaped
from ....theory.priors.split import join
from ...arithmetic.balls import INFINITY
from ...arithmetic.closed_forms import ball_at
from ...arithmetic.intervals import Interval, interval_of
from ...enclosures.logit import with_jumps_allowed
from ...enclosures.ranges import Range, hull
from ...enclosures.refinement import plainly
from .document import Document, ascending, field, fraction, require
from .enclosures import Enclosures, FunctionBounds, pieces
from .question import INSIDE, Box, Question, follows

OUTER_VALUES = ("a_at_least", "a_at_most", "b_at_least", "b_at_most")
_KAPPAS = [arb(0), *(1 / (1 + arb(2) ** (-n / 2)) for n in range(-16, 17)), arb(1)]
_EARLIER, _Y, _B = (sy.Dummy(name, real=True) for name in ("earlier", "Y", "min(b, 1)"))


def require_regular(question: Question, box: Box) -> None:
    """Step 0 for a box: h is continuous and positive, and the region keeps the marginal finite."""
    shape = question.prior.inside() if question.prior.support else question.shape
    require(finite_marginal(question.prior) is not None, "the order of h at an end is not known")
    is_generic = not question.presumed.args or follows(question.presumed, question, box)
    require(is_generic, f"the order of h at an end is known only where {question.presumed}")
    if question.prior.family.variables and (constant := question.prior.shape.constant).free_symbols:
        is_positive = follows(Relation(">", constant), question, box)
        require(is_positive, "the density's constant is not shown to be positive")
    if shape.h.free_symbols <= {KAPPA}:
        _enclose_a_moment(shape.h)
        return
    h = join(shape.split_h)
    goals = (*domain(shape.h), Relation(">", h))
    is_regular = not h.has(*STEPS) and all(follows(g, question, box, INSIDE) for g in goals)
    require(is_regular, "h is not shown to be positive and continuous throughout the box")


def verify_bounded(question: Question, box: Box) -> Document:
    """Step 15 for a box."""
    support = question.prior.support
    is_away = support is not None and follows(Relation(">", support.lo), question, box)
    require(is_away, "kappa is not shown to stay away from 0")
    require_regular(question, box)
    return {}


@lru_cache(maxsize=64)
def _enclose_a_moment(h: sy.Expr) -> None:
    """The engine encloses none across a jump. The exponents are any that make it finite."""
    powers = (order.power if (order := order_at(h, end)) else sy.oo for end in (0, 1))
    a, b = (1 + (sy.ceiling(abs(c)) if c.is_finite else 0) for c in powers)
    _ = Enclosures(u_shaped(a, b, h), 1, 32).mass


def _slices(spans: Mapping[sy.Symbol, Interval]) -> Iterator[dict[sy.Symbol, Interval]]:
    """Boxes that cover (0, 1), with the parameters in their spans."""
    for u, v in pairwise(_KAPPAS):
        ends = Interval.around(u, v), Interval.around(1 - u, 1 - v)
        yield {**spans, KAPPA: ends[0].leaving_zero(), KAPPA_BAR: ends[1].leaving_zero()}


def range_of_H(question: Question, box: Box, tilt: sy.Expr, cuts: list[fmpq]) -> Range:
    """The least of H + tilt kappa/(1 - kappa), and the most of H less that term.

    The `cuts` are for an H without parameters.
    """
    H = question.shape.split_H
    if H.free_symbols <= {KAPPA, KAPPA_BAR}:
        return hull(*(tilted_range(H, tilt, *piece) for piece in pieces(cuts)))
    spans, term = question.within(box).box(question.names), tilt * KAPPA / KAPPA_BAR
    ranges = ((interval_of(H + term, at), interval_of(H - term, at)) for at in _slices(spans))
    return hull(*(Range(below.lo, above.hi) for below, above in ranges))


@lru_cache(maxsize=8192)
def tilted_range(H: sy.Expr, tilt: sy.Expr, left: fmpq | None, right: fmpq | None) -> Range:
    """On one piece. H may jump inside it, as h is known to be continuous."""
    H, term = H if None in (left, right) else with_jumps_allowed(H), tilt * KAPPA / KAPPA_BAR
    below, above = (_bounds(H + side * term)(left, right) for side in (1, -1))
    return Range(below.low, above.high)


_bounds = lru_cache(maxsize=64)(FunctionBounds)


def variation(question: Question, box: Box, centre: Mapping[sy.Symbol, sy.Expr]) -> arb:
    """A bound on |H - H at the centre|, by the mean value theorem on the whole box."""
    H = question.shape.split_H
    spans = {x: Interval.around(*(ball_at(e, {}) for e in (*box[x], centre[x]))) for x in centre}
    slopes = {x: derivative(H, x) for x in centre}
    needs = AllOf(*(need for f in (H, *slopes.values()) for need in domain(f)))
    most = INFINITY if H.has(*STEPS) else arb(0)
    for part in _slices(spans):
        steps = (
            interval_of(slope, part).ball * (spans[x].ball - ball_at(centre[x], {}))
            for x, slope in slopes.items()
        )
        change = sum(map(abs, steps), arb(0))
        most = (
            max(most, change.upper()) if change.is_finite() and plainly(needs, part) else INFINITY
        )
    return most


def _tilt(part: Document) -> sy.Expr:
    """Where H is unbounded at 1, so much of b is lent to it."""
    tilt = fraction(part["H"], "tilt") if "H" in part else sy.S.Zero
    require(bool(tilt >= 0), "the tilt is negative")
    return tilt


def _extremes(question: Question, box: Box, part: Document) -> tuple[sy.Expr, sy.Expr, Condition]:
    """Numbers below and above H; or else H at any two places, the first not after the second.

    A bound that holds for all such places holds for the infimum and the supremum, by continuity.
    """
    require_regular(question, box)
    if "H" in part:
        low, high = (fraction(field(part, "H", dict), name) for name in ("from", "to"))
        found = range_of_H(question, box, _tilt(part), ascending(part["H"], "cuts"))
        is_within = found.low >= ball_at(low, {}) and found.high <= ball_at(high, {})
        require(is_within, "H is not shown to stay within its bounds")
        return low, high, AllOf()
    H = join(question.shape.split_H)
    return substitute(H, {KAPPA: _EARLIER}), H, AllOf(INSIDE, INSIDE.at({KAPPA: _EARLIER}))


def _require_bound(
    question: Question, box: Box, b: sy.Expr, goal: Condition, *more: Condition
) -> None:
    """A b above 1 only adds to Q a term that is negative and falls, so _B is min(b, 1)."""
    require(follows(Relation(">", b), question, box), "b is not shown to be positive")
    for least, case in ((b, Relation("<=", b, 1)), (sy.S.One, Relation(">", b, 1))):
        claim, *given = (condition.at({_B: least}) for condition in (goal, *more))
        is_proved = follows(claim, question, box, case, *given)
        require(is_proved, "the bound on Delta is not shown to be at least 0")


def verify_closed_form(question: Question, box: Box, part: Document) -> Document:
    """Step 12. max H2 is the largest rise of H, from 0 or from an earlier value."""
    low, high, places = _extremes(question, box, part)
    needed, allowed = solved_for_b(SHARPER_BOUND)
    a, rises = question.shape.a, (sy.S.Zero, high, high - low)
    goal = AllOf(*(Relation("<=", needed, allowed * _B).at({A: a, MAX_H2: M}) for M in rises))
    require(_tilt(part) == 0, "the closed form takes no tilt")
    _require_bound(question, box, question.shape.b, goal, places, Relation("<=", _EARLIER, KAPPA))
    return {"H": part["H"]} if "H" in part else {}


def _outer_value(question: Question, box: Box, part: Document, name: str) -> sy.Expr:
    """For a name such as "a_at_most": that number, if the part gives one, or else a itself.

    With numbers, z3 has only p and Y left to deal with.
    """
    own: sy.Expr = getattr(question.shape, name[0])
    if name not in part:
        return own
    bound = Relation("<=" if name.endswith("most") else ">=", own, fraction(part, name))
    require(follows(bound, question, box), f"{name} is no bound")
    return bound.right


def verify_square_root(question: Question, box: Box, part: Document) -> Document:
    """Step 13: L >= 2Y - p. Left of its smaller root, L's quadratic is positive."""
    (low, high, places), tilt = _extremes(question, box, part), _tilt(part)
    a_lo, a_hi, b_lo, b_hi = (_outer_value(question, box, part, name) for name in OUTER_VALUES)
    upper, lower, t = P / 2 + a_hi + 1 + high, P / 2 + a_lo + low, 2 * _Y - P
    root = Relation(">=", _Y, upper), Relation("==", _B * (_Y - upper) ** 2, (1 - _B) ** 2 * _Y)
    is_left = Relation("<=", t, lower), Relation("<=", t, _Y)
    is_positive = Relation(">=", (lower - t) * (_Y - t), (b_hi + tilt) * t)
    goal = AnyOf(Relation("<=", t), AllOf(*is_left, is_positive))
    _require_bound(question, box, b_lo - tilt, goal, places, *root)
    return {name: part[name] for name in ("H", *OUTER_VALUES) if name in part}


def verify_negative_limit(question: Question, box: Box, part: Document) -> Document:
    """Step 8 for a box: if H tends to c at 0, Delta tends to p/2 - a - 2 - c."""
    require_regular(question, box)
    order = order_at(question.shape.split_H, 0)
    limit = order.limit if order else None
    is_known = limit is not None and not limit.has(sy.oo, -sy.oo, sy.AccumBounds)
    require(is_known, "the limit of H at 0 is not known")
    assert order is not None
    goal = AllOf(*order.presumed, Relation("<", P / 2 - question.shape.a - 2, limit))
    require(follows(goal, question, box), "the limit of Delta is not shown to be negative")
    return {}
