"""The x at which the shrinkage weight passes 1/2. The weight increases with w = x^2/2."""

from functools import partial

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.priors.prior import Prior
from ....theory.priors.split import join
from ....theory.quantities import LOG_ODDS, M, Moment
from ...arithmetic.balls import INFINITY, REAL
from ...arithmetic.program import Program
from ...enclosures.newton import Bracket, narrowed
from .moments import Moments, proving

_MOMENTS = (Moment(0, 1), Moment(1), Moment(1, 1), Moment(2))
_LOG_ODDS = Program([LOG_ODDS.formula], [M(moment) for moment in _MOMENTS[:2]], REAL)
_ROUGH_BITS, _MOST_EXTRA_BITS = 32, 600
_MOST_STEPS = 200


def threshold(prior: Prior, bits: int) -> arb:
    """Newton's method proposes w; proven signs on either side of it are the proof."""
    if _is_symmetric(prior):
        return arb(0)
    w, accuracy = arb(0), _ROUGH_BITS
    while accuracy < bits + _MOST_EXTRA_BITS:
        moments = Moments(prior, 1, accuracy + 16, [(m.k, m.j) for m in _MOMENTS])
        with proving(moments.precision):
            if w.is_zero() and _log_odds(moments, w)[0] > 0:
                return w
            start, tolerance = Bracket(arb(0), INFINITY, w), arb(2) ** -(accuracy // 2 + 4)
            w = narrowed(partial(_log_odds, moments), start, _MOST_STEPS, tolerance).guess
            low, high = (w * (1 + side * arb(2) ** -(bits + 2)) for side in (-1, 1))
            if accuracy > bits and _log_odds(moments, low)[0] < 0 < _log_odds(moments, high)[0]:
                return (2 * low.union(high)).sqrt()
        accuracy = min(4 * accuracy, bits + 8) if accuracy <= bits else 2 * accuracy - bits + 32
    raise ProofError("the shrinkage weight is too near 1/2 at x = 0 to place the threshold")


def _is_symmetric(prior: Prior) -> bool:
    """Whether the posterior at x = 0 is symmetric about kappa = 1/2, so that its weight is 1/2."""
    h = prior.split_h
    mirrored = h.xreplace({KAPPA: KAPPA_BAR, KAPPA_BAR: KAPPA})
    return bool(prior.a + sy.S.Half == prior.b and sy.expand_mul(join(h - mirrored)) == 0)


def _log_odds(moments: Moments, w: arb) -> tuple[arb, arb]:
    """The logit of the weight, and its derivative in w."""
    kept, shrunk, mixed, square = moments.once(w)
    return _LOG_ODDS(kept, shrunk)[0], square / shrunk - mixed / kept
