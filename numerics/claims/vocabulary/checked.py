"""Delta and the Tauberian ratio by mpmath, each checked against its ball; and the ratio's limit."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

import sympy as sy
from flint import arb

from ....theory.errors import DisagreementError, InputError, PrecisionError
from ....theory.formulas.conditions import Relation
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.terms import Word
from ....theory.priors.prior import Prior
from ...arithmetic.value import Value
from ...quantities.admit import admit, dimension
from ...quantities.tauberian import tauberian_index, tauberian_limit, tauberian_ratio
from .subject import PriorRoutine, Subject

_LIMIT_DIGITS = 10
_NEAR_W, _FAR_W = 10**6, 10**60


def checked(evaluate: Callable[..., Value], name: str) -> Number:
    """mpmath's value, with an error that covers the ball, and so with the ball's evidence."""
    ball = evaluate(method="ball")
    if not ball.proven:  # There is no ball, and this is mpmath's value already.
        return ball.number
    estimate = evaluate(method="mpmath")
    # Each engine has digits to spare, so one unit of the last is far beyond both errors.
    apart = abs(estimate.number.ball.mid() - ball.number.ball)
    if not apart < abs(ball.number.ball) / arb(10) ** ball.digits:
        raise DisagreementError(f"{name} is {estimate} by mpmath, but {ball} in balls")
    return ball.number._replace(value=arb(estimate.number.ball.mid(), apart.upper()))


def _ratio(prior: Prior, p: object, k: int, w: object, digits: int) -> Number:
    evaluate = partial(tauberian_ratio, prior, p, w, k, digits=digits)
    return checked(evaluate, f"the Tauberian ratio of {prior} at p = {p}, w = {w}")


@lru_cache(maxsize=256)
def _limit(prior: Prior, p: int, k: int) -> Number:
    """Gamma of the index, which counts only once the ratio has been seen to reach it."""
    if k == 0 and prior.bind(p=p).has_finite_marginal(p) is False:  # The ratio is oo at every w.
        return Number(sy.oo, Evidence.ENCLOSED)
    prior = admit(prior, p)
    near = _ratio(prior, p, k, _NEAR_W, _LIMIT_DIGITS)
    if not tauberian_index(prior, p, k).is_zero:
        limit = tauberian_limit(prior, p, k, _LIMIT_DIGITS)
        return limit.number._replace(evidence=Evidence.CONFIRMED)
    # Gamma has its pole here. That the ratio grows is only a sign of it, so this cannot refute.
    if not _ratio(prior, p, k, _FAR_W, _LIMIT_DIGITS).ball > 2 * near.ball:
        raise PrecisionError(f"the Tauberian ratio of {prior} was not seen to grow")
    return Number(sy.oo)


def limit_at_infinity(quantity: str, prior: Prior, p: int) -> Number | None:
    """That of "phi" or "delta". Each w M_(k+1)/M_k is a quotient of two Tauberian ratios."""
    with suppress(InputError, PrecisionError):
        if not (first := _limit(prior, p, 0)).is_infinite:
            second = _limit(prior, p, 1).ball
            if quantity == "phi":
                return Number(2 * second / first.ball, Evidence.CONFIRMED)
            third = _limit(prior, p, 2).ball
            return Number(p - 2 * third / second + second / first.ball, Evidence.CONFIRMED)
    return None


@dataclass(frozen=True)
class TauberianRatio(PriorRoutine):
    """The arguments are k, w and p."""

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        k, w, p = arguments
        return _ratio(prior, p, k, w, int(0.3 * bits))


@dataclass(frozen=True)
class TauberianLimit(PriorRoutine):
    """The arguments are k and p."""

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        k, p = arguments
        return _limit(prior, dimension(p), k)


def words(subject: Subject) -> dict[str, Word]:
    def term(routine: PriorRoutine, *arguments: sy.Expr) -> sy.Expr:
        return subject.term(routine, *arguments, subject.p)

    ratio = partial(term, TauberianRatio("tauberian_ratio", subject.prior))
    limit = partial(term, TauberianLimit("tauberian_limit", subject.prior))
    return {
        "tauberian_ratio": Word(ratio, range(2, 3), lambda k, w: [Relation(">", w, 1)]),
        "tauberian_limit": Word(limit, range(1, 2)),
    }
