"""The ball engine: each estimate's error is a proven bound, or ProofError says why not."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.priors.prior import Prior
from ....theory.priors.split import join
from ....theory.quantities import LOG_ODDS, M, Moment, Quantity
from ...arithmetic.balls import INFINITY, REAL, enclose
from ...arithmetic.program import Program
from ...enclosures.newton import Bracket, narrowed
from ...enclosures.ranges import prove_nonnegative
from .bounded import MomentsAt, moments_of
from .kernels import AnyMoments
from .moments import proving
from .risk import Risk
from .steps import with_steps

_FIRST_EXTRA_BITS = 12
_MOST_EXTRA_BITS = 2400
_ROUGH_BITS, _MOST_THRESHOLD_EXTRA_BITS = 32, 600
_MOST_STEPS = 200
_MOMENTS = (Moment(0, 1), Moment(1), Moment(1, 1), Moment(2))
_LOG_ODDS = Program([LOG_ODDS.formula], [M(moment) for moment in _MOMENTS[:2]], REAL)

# Given points and a precision, yields the index of each point with its ball.
Attempt = Callable[[list[sy.Expr], int], Iterable[tuple[int, arb]]]


def evaluate(
    quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
) -> list[Number]:
    quantity, prior, p = quantity.inside(with_steps(prior), p)
    formula = quantity.for_prior(prior, p)

    def attempt(pending: list[sy.Expr], aim: int) -> list[tuple[int, arb]]:
        moments = AnyMoments(prior, p, aim, list(quantity.moments.values()))
        with proving(moments.precision):
            to_w = Program([quantity.w], [quantity.variable], REAL)
            combine = Program([formula], [quantity.variable, *quantity.moments], REAL)
            balls = list(map(enclose, pending))
            found = moments.along([to_w(ball)[0] for ball in balls])
            return [(index, combine(balls[index], *values)[0]) for index, values in found]

    return _to_bits(attempt, points, bits)


def risk(prior: Prior, p: int, norms: Sequence[sy.Expr], bits: int) -> list[Number]:
    prior = with_steps(prior)

    def attempt(pending: list[sy.Expr], aim: int) -> list[tuple[int, arb]]:
        if aim > bits + _FIRST_EXTRA_BITS:
            aim += _bits_that_cancel(prior, p, pending)
        enclosures = Risk(prior, p, aim)
        with proving(aim + 32):
            return list(enumerate(p + enclosures.excess(norm) for norm in pending))

    with proving(64):
        prove_nonnegative(prior.inside().split_h)
    return _to_bits(attempt, norms, bits)


def _bits_that_cancel(prior: Prior, p: int, norms: list[sy.Expr]) -> int:
    """A guess that spares doomed attempts: a small risk is near |beta|^2 + E[1 - kappa | 0]."""
    whole, kept = moments_of(prior, p, 16, [(0, 0), (0, 1)]).once(0)
    with proving(64):
        small = kept / whole + min(enclose(norm).abs_upper() for norm in norms) ** 2
        lost = -small.log() / arb(2).log()
        return int(min(float(lost), _MOST_EXTRA_BITS)) if lost > 0 else 0


def _to_bits(attempt: Attempt, points: Sequence[sy.Expr], bits: int) -> list[Number]:
    """Raise the precision, for the points that need it, until every ball has `bits` bits."""
    estimates: dict[int, Number] = {}
    pending, extra = list(range(len(points))), _FIRST_EXTRA_BITS
    while pending:
        if extra > _MOST_EXTRA_BITS:
            raise ProofError("the value is zero, or too many of its digits cancel")
        least = bits
        for position, ball in attempt([points[index] for index in pending], bits + extra):
            accuracy = ball.rel_accuracy_bits()
            if accuracy >= bits and ball.is_finite():
                estimates[pending[position]] = Number(ball, Evidence.ENCLOSED)
            least = min(least, accuracy)
        pending = [index for index in pending if index not in estimates]
        # A ball with some correct bits shows how many are missing.
        extra += max(bits - least + 16, extra // 2) if least > 0 else max(extra, 64)
    return [estimates[index] for index in range(len(points))]


def threshold(prior: Prior, bits: int) -> Number:
    """The x at which the shrinkage weight, which increases with w = x^2/2, passes 1/2.

    Newton's method proposes w; proven signs on either side of it are the proof.
    """
    prior = with_steps(prior)
    with proving(64):
        prove_nonnegative(prior.inside().split_h)
    if not prior.support and _is_symmetric(prior):
        return Number(arb(0), Evidence.ENCLOSED)
    w, accuracy = arb(0), _ROUGH_BITS
    while accuracy < bits + _MOST_THRESHOLD_EXTRA_BITS:
        moments = moments_of(prior, 1, accuracy + 16, [(m.k, m.j) for m in _MOMENTS])
        with proving(moments.precision):
            if w.is_zero() and _log_odds(moments, w)[0] > 0:
                return Number(w, Evidence.ENCLOSED)
            start, tolerance = Bracket(arb(0), INFINITY, w), arb(2) ** -(accuracy // 2 + 4)
            w = narrowed(partial(_log_odds, moments), start, _MOST_STEPS, tolerance).guess
            low, high = (w * (1 + side * arb(2) ** -(bits + 2)) for side in (-1, 1))
            if accuracy > bits and _log_odds(moments, low)[0] < 0 < _log_odds(moments, high)[0]:
                return Number((2 * low.union(high)).sqrt(), Evidence.ENCLOSED)
        accuracy = min(4 * accuracy, bits + 8) if accuracy <= bits else 2 * accuracy - bits + 32
    raise ProofError("the shrinkage weight is too near 1/2 at x = 0 to place the threshold")


def _is_symmetric(prior: Prior) -> bool:
    """Whether the posterior at x = 0 is symmetric about kappa = 1/2, so that its weight is 1/2."""
    h = prior.split_h
    mirrored = h.xreplace({KAPPA: KAPPA_BAR, KAPPA_BAR: KAPPA})
    return bool(prior.a + sy.S.Half == prior.b and sy.expand_mul(join(h - mirrored)) == 0)


def _log_odds(moments: MomentsAt, w: arb) -> tuple[arb, arb]:
    """The logit of the weight, and its derivative in w."""
    kept, shrunk, mixed, square = moments.once(w)
    return _LOG_ODDS(kept, shrunk)[0], square / shrunk - mixed / kept
