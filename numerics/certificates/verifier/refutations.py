"""The routes that refute minimaxity, or Stein's condition. No proof of minimaxity uses them."""

from flint import arb, fmpq

from ...enclosures.ranges import Ranges
from ...engines.ball.risk import Risk
from .bounds import at_least, at_most, from_range
from .document import Document, choice, count, number, require
from .enclosures import Enclosures, constant

MOST_RISK_BITS = 160
_RISK_DRIFT = 1e-5  # Of an excess. `certify` asks for bits enough to enclose it well within this.


def verify_witness(known: Enclosures, draft: Document) -> Document:
    norm = number(draft, "norm")
    require(norm >= 0, "the norm is negative")
    excess = Risk(known.prior, known.p, count(draft, "risk_bits", 4, MOST_RISK_BITS)).excess(norm)
    require(excess > 0, "the risk is not shown to exceed p at the witness")
    choices = {name: draft[name] for name in ("norm", "risk_bits")}
    return choices | {"excess_at_least": at_least(excess, excess * _RISK_DRIFT)}


def limit_bound(known: Enclosures, cut: fmpq, trend: str) -> arb:
    """A number, at most 0, such that Delta < 0 for all large w and its upper limit is no more."""
    Q = known.Q(None, cut)
    require(Q.low.is_finite(), "Q is not bounded below near kappa = 0")
    h = Ranges(known.prior.split_h).between(cut, cut)
    # h is continuous, so this puts mass below the cut, and the mass above it fades (step 8).
    require(h.low > 0, "h is not shown positive at the cut")
    if trend == "rising":
        rises = known.Q.rises([(None, cut)]) and known.Q.slope(cut - 2, cut - 1).low > 0
        require(rises, "Q is not shown to rise near kappa = 0")
        bound = known.limit - Q.low
        require(bound <= 0, "the limit of Delta may be positive")
        return bound
    bound = known.limit - 2 * Q.low + (Q.high if Q.high < Q.low + 1 else Q.low + 1)
    require(bound < 0, "the limit of Delta is not shown to be negative")
    return bound


def verify_dip(known: Enclosures, draft: Document) -> Document:
    """Delta < 0 at one w. That refutes Stein's condition, but not minimaxity."""
    w = number(draft, "w")
    require(w >= 0, "w is negative")
    delta = known.at(w).delta
    require(delta < 0, "Delta is not shown to be negative at w")
    return {"w": draft["w"], "delta_at_most": at_most(delta)}


def verify_negative_tail(known: Enclosures, draft: Document) -> Document:
    trend = choice(draft, "trend", "rising", "any")
    bound = limit_bound(known, number(draft, "cut"), trend)
    names = ("Q_term_at_least", "limit_at_most")
    results = from_range(draft, names, at_least(known.delta - bound), at_most(bound))
    return {"cut": draft["cut"], "trend": trend} | results


def verify_admissibility(known: Enclosures, draft: Document) -> Document:
    require(known.p <= 2, "y is the only minimax estimator for p <= 2 alone")  # Step 9.
    return {}


def verify_bounded(known: Enclosures, draft: Document) -> Document:
    """If kappa > lo > 0, the risk is unbounded, and Delta(w) <= p - lo w (step 15)."""
    support = known.prior.support
    lo = constant(support.lo) if support else arb(0)
    require(lo > 0, "kappa is not shown to stay away from 0")
    return {"kappa_at_least": at_least(lo)}
