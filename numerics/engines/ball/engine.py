"""The ball engine: each estimate's error is a proven bound, or ProofError says why not."""

from collections.abc import Callable, Iterable, Sequence

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.evidence import Evidence, Number
from ....theory.priors.prior import Prior
from ....theory.quantities import Quantity
from ...arithmetic.balls import REAL, enclose
from ...arithmetic.program import Program
from ...enclosures.nonnegative import prove_nonnegative
from .kernels import AnyMoments
from .moments import Moments, proving
from .risk import Risk
from .threshold import threshold as threshold_ball

_FIRST_EXTRA_BITS = 12
_MOST_EXTRA_BITS = 2400

# Given points and a precision, yields the index of each point with its ball.
Attempt = Callable[[list[sy.Expr], int], Iterable[tuple[int, arb]]]


def evaluate(
    quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
) -> list[Number]:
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
    def attempt(pending: list[sy.Expr], aim: int) -> list[tuple[int, arb]]:
        if aim > bits + _FIRST_EXTRA_BITS:
            aim += _bits_that_cancel(prior, p, pending)
        enclosures = Risk(prior, p, aim)
        with proving(aim + 32):
            return list(enumerate(p + enclosures.excess(norm) for norm in pending))

    with proving(64):
        prove_nonnegative(prior.split_h)
    return _to_bits(attempt, norms, bits)


def _bits_that_cancel(prior: Prior, p: int, norms: list[sy.Expr]) -> int:
    """A guess that spares doomed attempts: a small risk is near |beta|^2 + E[1 - kappa | 0]."""
    whole, kept = Moments(prior, p, 16, [(0, 0), (0, 1)]).once(0)
    with proving(64):
        small = kept / whole + min(enclose(norm).abs_upper() for norm in norms) ** 2
        lost = -small.log() / arb(2).log()
        return int(min(float(lost), _MOST_EXTRA_BITS)) if lost > 0 else 0


def threshold(prior: Prior, bits: int) -> Number:
    with proving(64):
        prove_nonnegative(prior.split_h)
    return Number(threshold_ball(prior, bits), Evidence.ENCLOSED)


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
