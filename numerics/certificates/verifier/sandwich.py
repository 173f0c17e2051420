"""Two priors that bound every prior in a box (step 10), and the routes that use them (step 11)."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.conditions import AllOf, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import P, W
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.priors.split import join
from ....theory.quantities import M0, M1, M2
from ...arithmetic.balls import INFINITY
from ...arithmetic.closed_forms import ball_at
from ...enclosures.ranges import UNBOUNDED, Range
from ...engines.ball.risk import Risk
from .bounds import at_least, at_most
from .document import Document, count, field, fraction, number, require
from .enclosures import Enclosures, FunctionBounds, MomentRatios
from .families import require_regular, variation
from .question import INSIDE, Box, Question, follows
from .refutations import MOST_RISK_BITS


def bounding_prior(question: Question, box: Box, p: int, corner: Document, side: int) -> Prior:
    """The corner's prior, once its s + Q is shown to lie above (side 1) or below all in the box.

    Its dimension is p, so a takes up what larger dimensions add to s.
    """
    shape, a, b = question.shape, fraction(corner, "a"), fraction(corner, "b")
    names = [x for x in question.names if shape.h.has(x)]
    values = {x: fraction(field(corner, "h", dict), x.name) for x in names}
    slack, H = fraction(corner, "slack"), join(shape.split_H)
    lead = side * (substitute(H, values) - H)
    is_near = slack > 0 and variation(question, box, values) <= ball_at(slack, {})
    is_bounded = is_near or follows(Relation(">=", lead + slack), question, box, INSIDE)
    require(bool(is_bounded), "H is not bounded by that of a corner")
    in_a = Relation(">=", side * (a - shape.a - (P - p) / 2), slack)
    in_b = Relation(">=", side * (shape.b - b))
    require(b > 0 and follows(AllOf(in_a, in_b), question, box), "a or b is not bounded")
    return _u_shaped(a, b, substitute(shape.h, values))


_u_shaped = lru_cache(maxsize=1024)(u_shaped)


def bounding_priors(question: Question, box: Box, part: Document) -> tuple[Prior | None, Prior]:
    """Without a lower prior, r_0 >= 0 takes its place."""
    require_regular(question, box)
    p = int(box[P][0])
    upper = bounding_prior(question, box, p, field(part, "upper", dict), 1)
    if "lower" not in part:
        return None, upper
    return bounding_prior(question, box, p, field(part, "lower", dict), -1), upper


class _BetweenBounds(FunctionBounds):
    """The range of s + Q for any prior between two, less the upper one's s. It has no slope."""

    def __init__(self, lower: Enclosures | None, upper: Enclosures) -> None:
        self._lower, self._upper = lower, upper

    def __call__(self, left: fmpq | None, right: fmpq | None) -> Range:
        lower, upper, low = self._lower, self._upper, -INFINITY
        if lower and lower.Q(left, right).low.is_finite():
            low = (lower.Q(left, right).low + lower.s - upper.s).lower()
        return Range(low, upper.Q(left, right).high)

    def slope(self, left: fmpq | None, right: fmpq | None) -> Range:
        return UNBOUNDED


class Sandwich(Enclosures):
    """r_0 is the lower prior's, and r_1, r_2 and the moments are the upper one's.

    So `delta` is a lower bound of Delta for every prior between them, and steps 4 to 6 apply.
    """

    def __init__(self, lower: Enclosures | None, upper: Enclosures) -> None:
        self._lower, self._upper = lower, upper
        self.prior, self.p, self.bits = upper.prior, upper.p, upper.bits
        self.s, self.limit, self.delta = upper.s, upper.limit, upper.delta
        self.at = cache(self._ratios)

    @cached_property
    def mass(self) -> arb:
        return self._upper.mass.min(self._lower.mass) if self._lower else self._upper.mass

    @cached_property
    def Q(self) -> FunctionBounds:
        return _BetweenBounds(self._lower, self._upper)

    def _ratios(self, w: fmpq) -> MomentRatios:
        high = self._upper.at(w)
        r0, r1, _ = self._lower.at(w).r if self._lower else [arb(0)] * 3
        delta = self.p - 2 * high.r[1] * w + r0 * w
        return MomentRatios(high.M0, high.M1, (r0, *high.r[1:]), delta, r1)

    def ratios_at_node(self, w: arb) -> tuple[arb, arb]:
        r0 = self._lower.ratios_at_node(w)[0] if self._lower else arb(0)
        return r0, self._upper.ratios_at_node(w)[1]

    def bounds_the_gain(self, ws: Sequence[arb]) -> bool:
        """g is convex in r_0, so it is least at the lower prior's if its slope there is >= 0."""
        ratios = map(self.ratios_at_node, ws)
        return all(
            self.p + 2 * u * r0 - 2 * v * r1 >= 0
            for (u, (_, r1)), (v, (r0, _)) in pairwise(zip(ws, ratios, strict=True))
        )


def verify_dip(lower: Enclosures, upper: Enclosures, draft: Document) -> Document:
    """Delta < 0 at one w for every prior between the two."""
    w = number(draft, "w")
    require(w >= 0, "w is negative")
    delta = lower.p - 2 * lower.at(w).r[1] * w + upper.at(w).r[0] * w
    require(delta < 0, "Delta is not shown to be negative at w throughout the box")
    return {"w": draft["w"], "delta_at_most": at_most(delta)}


def verify_witness(lower: Enclosures, upper: Enclosures, draft: Document) -> Document:
    """g = 2p E kappa + 2w (E kappa)^2 - 4w E kappa^2, and each mean rises with the prior."""
    norm, bits = number(draft, "norm"), count(draft, "risk_bits", 4, MOST_RISK_BITS)
    require(norm >= 0, "the norm is negative")
    p = sy.Integer(upper.p)
    terms = ((upper, 2 * p * M1 / M0 + 2 * W * M1**2 / M0**2), (lower, -4 * W * M2 / M0))
    excess = sum((Risk(k.prior, k.p, bits, gain).excess(norm) for k, gain in terms), arb(0))
    require(excess > 0, "the risk is not shown to exceed p throughout the box")
    return {"norm": draft["norm"], "risk_bits": bits, "excess_at_least": at_least(excess)}
