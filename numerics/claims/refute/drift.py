"""Whether an inequality that held all along a walk is bound to fail beyond it."""

from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, approach
from ....theory.formulas.conditions import AllOf, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Limit
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, ball_text
from ..evaluation.truth import TERM_BITS
from ..evaluation.values import value_of
from .places import Stretch
from .slack import NO_VALUE, Gauge, Slack, exact

_LEAST_BITS = 16
_LEVEL_RATIO = 0.97  # Of one fall to the one before, from which the falls have no sum.


def drift(gauge: Gauge, stretch: Stretch, side: int, slacks: list[Slack], is_single: bool) -> str:
    """Why the claim seems to fail nearer the end than the walk went, if it does."""
    end = stretch.hi if side > 0 else stretch.lo
    place = side * sy.oo if end is None else exact(end)
    way = f"as {gauge.x} tends to {formula_text(place)}"
    if not gauge.terms and is_single:
        with suppress(NoGermError, *NO_VALUE), at_most(MILLION):
            far = gauge.condition.at({**gauge.base, gauge.x: approach(place, -side)})
            if Asymptotics().eventually(far):
                return ""
            if not stretch.is_integer:
                return f"by its leading term it fails {way}, but too far out to write a witness"
    gaps, ratios = (
        [ball for ball in column if ball.rel_accuracy_bits() > _LEAST_BITS][-4:]
        for column in ([slack.gap for slack in slacks], [slack.ratio for slack in slacks])
    )
    if len(gaps) > 1 and gaps[-1] > 0 and _is_heading_below_zero(gaps):
        return f"the slack is {ball_text(gaps[-1], 3)} there, and still falls towards 0 {way}"
    # The gap may still be growing while the ratio of the sides falls, like a power of a logarithm.
    if len(ratios) == 4 and 0 < (ratios[1] - ratios[2]) / 4 < ratios[2] - ratios[3]:
        if _is_heading_below_zero(ratios):
            return f"the ratio of the sides is still heading for a crossing {way}"
        if is_single and _ends_reversed(gauge, stretch, place, side):
            return f"by the limit of the ratio of its sides, it fails {way}"
    return ""


def _is_heading_below_zero(gaps: list[arb]) -> bool:
    """A power of the logarithm falls geometrically on a walk, so Aitken's rule finds its limit."""
    with working_precision(LADDER[0]):
        falls = [a - b for a, b in pairwise(gaps)]
        if not all(fall > 0 for fall in falls):
            return False
        ratios = [b / a for a, b in pairwise(falls)]
        if len(ratios) < 2:  # The walk stopped early, so only a plainly fading fall will do.
            return bool(ratios[0] > 0.5 if ratios else 4 * gaps[1] > gaps[0])
        if not ratios[-1] < _LEVEL_RATIO:
            return True
        new = gaps[3] - falls[2] * ratios[1] / (1 - ratios[1])
        if not ratios[0] < _LEVEL_RATIO:  # The falls have only begun to fade.
            return bool(new < -gaps[3])
        old = gaps[2] - falls[1] * ratios[0] / (1 - ratios[0])
        return bool(new + 4 * abs(new - old) < -gaps[3] / 1000)


def _ends_reversed(gauge: Gauge, stretch: Stretch, place: sy.Expr, side: int) -> bool:
    """Whether the ratio of the sides tends to a limit that is across 1 from where it is now."""
    relation, x = gauge.condition, gauge.x
    if not isinstance(relation, Relation) or (inner := stretch.towards(side, 4)) is None:
        return False
    with suppress(*NO_VALUE), at_most(10 * MILLION, traced=False):
        ratio = substitute(relation.left / relation.right, gauge.base)
        inside = AllOf() if place.is_infinite else Relation("<" if side > 0 else ">", x, place)
        limit = Limit.over(ratio, x, inside, place, sy.Integer(int(stretch.is_integer)))
        near = substitute(ratio, {x: exact(inner)})
        last, now = (value_of(part, TERM_BITS[0]) for part in (limit, near))
        return not last.is_infinite and bool((last.ball - 1) * (now.ball - 1) < 0)
    return False
