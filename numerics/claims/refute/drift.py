"""Whether an inequality that held all along a walk is bound to fail beyond it."""

from contextlib import suppress
from itertools import pairwise

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, approach
from ....theory.formulas.conditions import AllOf, Relation
from ....theory.formulas.evidence import Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.reals import INFINITY, NAN
from ....theory.formulas.terms import Limit, Opaque, Sum
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, ball_text
from ..evaluation.exact import exact_value
from ..evaluation.limits import limit_value
from ..evaluation.truth import TERM_BITS
from ..evaluation.values import value_of
from .places import Stretch
from .slack import NO_VALUE, Gauge, Place, Slack, exact

_LEAST_BITS = 16
_FAR_ENOUGH, _CLOSE = 10**8, 0.01
_LEVEL_RATIO = 0.97  # Of one fall to the one before, from which the falls have no sum.


def drift(gauge: Gauge, stretch: Stretch, side: int, slacks: list[Slack], is_single: bool) -> str:
    """Why the claim seems to fail nearer the end than the walk went, if it does."""
    place, way = _end(gauge, stretch, side)
    if not gauge.terms and is_single:
        with suppress(NoGermError, *NO_VALUE), at_most(MILLION):
            far = gauge.condition.at({**gauge.base, gauge.x: approach(place, -side)})
            if Asymptotics().eventually(far):
                return ""
            return f"by its leading term it fails {way}, but too far out to write a witness"
    gaps, ratios = (
        [ball for ball in column if ball.rel_accuracy_bits() > _LEAST_BITS][-4:]
        for column in ([slack.gap for slack in slacks], [slack.ratio for slack in slacks])
    )
    if len(gaps) > 1 and gaps[-1] > 0 and _is_heading_below_zero(gaps):
        return f"the slack is {ball_text(gaps[-1], 3)} there, and still falls towards 0 {way}"
    if len(ratios) < 4:
        return ""
    # The gap may still be growing while the ratio of the sides falls, like a power of a logarithm.
    before, last = ratios[2] - ratios[1], ratios[3] - ratios[2]
    if last < before / 4 < 0 and _is_heading_below_zero(ratios):
        return f"the ratio of the sides is still heading for a crossing {way}"
    has_settled, runs_away = abs(last) < abs(before) / 4, last > 1.8 * before > 0
    relation = gauge.condition
    if is_single and isinstance(relation, Relation) and not (has_settled or runs_away):
        excess = relation.left / relation.right - 1
        now, limit = _now_and_in_the_limit(excess, gauge, stretch, side, 4)
        if now.sgn() * limit.sgn() < 0:
            return f"by the limit of the ratio of its sides, it fails {way}"
    return ""


def out_of_sight(
    gauge: Gauge, stretch: Stretch, side: int, slacks: list[Slack], last: Place
) -> str:
    """Where the sides draw together, a small term may decide, beyond a walk that ended early."""
    place, way = _end(gauge, stretch, side)
    first, final = slacks[0].ratio, slacks[-1].ratio
    is_early = place.is_infinite and gauge.condition.has(Sum) and abs(last) < _FAR_ENOUGH
    if is_early and final < first / 4 and final < _CLOSE:
        return f"the sides draw together {way}, and could be followed no further"
    return ""


def late_turn(gauge: Gauge, stretch: Stretch, side: int, decades: int) -> str:
    """For a condition whose gap should never fall: whether its limit shows that it does."""
    assert isinstance(gauge.condition, Relation)
    now, limit = _now_and_in_the_limit(gauge.condition.gap, gauge, stretch, side, decades)
    has_turned = limit < now if side > 0 else limit > now
    return f"by its limit {_end(gauge, stretch, side)[1]}, it turns back" if has_turned else ""


def _end(gauge: Gauge, stretch: Stretch, side: int) -> tuple[sy.Expr, str]:
    end = stretch.hi if side > 0 else stretch.lo
    place = side * sy.oo if end is None else exact(end)
    return place, f"as {gauge.x} tends to {formula_text(place)}"


def _now_and_in_the_limit(
    f: sy.Expr, gauge: Gauge, stretch: Stretch, side: int, decades: int
) -> tuple[arb, arb]:
    """f so many decades on the way to an end, and its limit there; NaN if either is not found."""
    x, (place, _), near = gauge.x, _end(gauge, stretch, side), stretch.towards(side, decades)
    inside = AllOf() if place.is_infinite else Relation("<" if side > 0 else ">", x, place)
    with suppress(*NO_VALUE), at_most(10 * MILLION, traced=False):
        if near is not None:
            f = substitute(f, gauge.base)
            limit = Limit.over(f, x, inside, place, sy.Integer(int(stretch.is_integer)))
            return _ball(value_of(substitute(f, {x: exact(near)}), TERM_BITS[0])), _ball(
                _limit(limit)
            )
    return NAN, NAN


def _limit(term: Limit) -> Number:
    """The prover gets little of the search's allowance, and none for a prior's quantities."""
    with at_most(MILLION // 2), working_precision(LADDER[0]):
        if not term.has(Opaque) and (found := exact_value(term, TERM_BITS[0], value_of)):
            return found
    with working_precision(LADDER[0]):
        return limit_value(term, TERM_BITS[0], value_of)


def _ball(number: Number) -> arb:
    return int(sy.sign(number.value)) * INFINITY if number.is_infinite else number.ball


def _is_heading_below_zero(gaps: list[arb]) -> bool:
    """A power of the logarithm falls geometrically on a walk, so Aitken's rule finds its limit."""
    with working_precision(LADDER[0]):
        falls = [a - b for a, b in pairwise(gaps)]
        if not all(fall > 0 for fall in falls):
            return False
        ratios = [b / a for a, b in pairwise(falls)]
        if not ratios:  # The walk stopped early, so only a plainly fading fall will do.
            return bool(4 * gaps[1] > gaps[0])
        if not ratios[-1] < _LEVEL_RATIO:
            return True
        new = gaps[-1] - falls[-1] * ratios[-1] / (1 - ratios[-1])
        if len(ratios) < 2:
            return bool(ratios[0] > 0.5 or new < -gaps[-1] / 8)
        if not ratios[0] < _LEVEL_RATIO:  # The falls have only begun to fade.
            return bool(new < -gaps[3])
        old = gaps[2] - falls[1] * ratios[0] / (1 - ratios[0])
        return bool(new + 4 * abs(new - old) < -gaps[3] / 1000)
