"""Drafts that settle one box of a region. Each goes to the verifier before the next is made."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sy
from flint import arb, fmpq

from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR, P
from ....theory.priors.parse import parse_prior
from ...enclosures.bisection import cuts_that_settle, halfway
from ...enclosures.ranges import UNBOUNDED, hull
from ..verifier.document import Document, Rejected
from ..verifier.enclosures import Enclosures, Maker
from ..verifier.families import range_of_H, require_regular, tilted_range
from ..verifier.question import Box, Question
from ..verifier.sandwich import Sandwich, bounding_prior
from . import exact_risk, stein
from .corners import beyond, bounding_corner, outer_values
from .state import Budget, Search, Stuck, short, text
from .witness import EXCESS_BITS, normal_rule

BITS = 64
_POINTS = 2_000  # For one sandwich. A box that needs more is better cut in two.
_RULE_POINTS = 3_000  # More, for the finer rules that a box beside a boundary needs.
_SPARE_RISK_BITS = 2  # Beyond those that show the sign of the expected excess.
_PLACES = [fmpq(n * abs(n), 41) + fmpq(1, 97) for n in range(-40, 41)]  # In logit(kappa).
_WIDEST_H, _MOST_PIECES = 10**4, 1_500


def formula_drafts(question: Question, box: Box) -> Iterator[Document]:
    """With H itself, which loses nothing where it is algebraic, and with numbers around it."""
    H = question.shape.split_H
    is_plain = all(isinstance(call, sy.log) for call in H.atoms(sy.Function))
    if is_plain:
        yield {"route": "closed-form"}
    for tilt in (sy.S.Zero, sy.Rational(1, 8), sy.Rational(1, 64)):
        cuts = _cuts_for(H, tilt) if H.free_symbols <= {KAPPA, KAPPA_BAR} else []
        low, high = UNBOUNDED if cuts is None else range_of_H(question, box, tilt, cuts)
        if low.is_finite() and high.is_finite():
            ends = {"from": beyond(low, -1, 3), "to": beyond(high, 1, 3), "tilt": tilt}
            bounds = {
                "H": {name: str(value) for name, value in ends.items()}
                | {"cuts": [*map(text, cuts or ())]}
            }
            yield {"route": "square-root"} | bounds | outer_values(question, box)
            if tilt == 0:
                yield from () if is_plain else [{"route": "closed-form"} | bounds]
                return
    if is_plain:
        yield {"route": "square-root"} | outer_values(question, box)


@lru_cache(maxsize=64)
def _cuts_for(H: sy.Expr, tilt: sy.Expr) -> list[fmpq] | None:
    """Pieces on which H is shown to stay near the range that its values suggest."""
    seen = hull(*(tilted_range(H, tilt, u, u) for u in _PLACES))
    spread = seen.high - seen.low
    for margin in ((spread + 1) / 64, spread / 2 + 1) if spread < _WIDEST_H else ():

        def settles(left: fmpq | None, right: fmpq | None, margin: arb = margin) -> bool | None:
            low, high = tilted_range(H, tilt, left, right)
            return (low >= seen.low - margin and high <= seen.high + margin) or None

        if (cuts := cuts_that_settle(settles, halfway, _MOST_PIECES, 10**6)) is not None:
            return sorted([fmpq(0), *cuts])
    return None


def _corners(
    question: Question, box: Box, make: Maker
) -> tuple[Document, Enclosures | None, Enclosures]:
    """A lower prior may be missing, or have no finite marginal."""
    require_regular(question, box)
    choices: Document = {}
    known: dict[str, Enclosures] = {}
    for name, side in (("lower", -1), ("upper", 1)):
        with suppress(InputError, PrecisionError, Rejected):
            if corner := bounding_corner(question, box, side):
                p = int(box[P][0])
                prior = bounding_prior(question, box, p, corner, side)
                if prior.has_finite_marginal(p) and (found := make(prior, p, BITS)).mass > 0:
                    choices[name], known[name] = corner, found
    if "upper" not in known:
        raise Stuck("no prior was found that bounds all in the box")
    return choices | {"bits": BITS}, known.get("lower"), known["upper"]


def holding_drafts(question: Question, box: Box, make: Maker, by_risk: bool) -> Iterator[Document]:
    """Raises Stuck if the two priors are too far apart."""
    choices, lower, upper = _corners(question, box, make)
    search = Search(Sandwich(lower, upper), Budget(_POINTS))
    if (tail := stein.find_tail(search)) is None:
        raise Stuck("the sign of Delta for large w was not established")
    stein.scan(search, tail.start)
    if not by_risk and search.dips():
        raise Stuck("the bound on Delta dips below 0")
    ends = stein.cover(search, tail.start)
    if ends[0] == 0:
        yield choices | {"route": "stein", **stein.written(ends, tail)}
    elif by_risk:
        search.budget.total += _RULE_POINTS
        for draft in exact_risk.drafts(search, ends, stein.written(ends, tail), refutes=False):
            yield choices | draft


def failing_drafts(
    question: Question, box: Box, make: Maker, proof: Document
) -> Iterator[Document]:
    """From the `proof` for a prior in or near the box. No draft is made that bodes ill."""
    if proof["route"] == "dip":
        yield _corners(question, box, make)[0] | {"route": "dip", "w": proof["w"]}
    elif proof["route"] == "witness":
        choices, lower, upper = _corners(question, box, make)
        if lower is None:
            raise Stuck("no prior was found below all in the box")
        near = make(parse_prior(proof["prior"]), proof["p"], BITS)
        excess = float(proof["excess_at_least"])
        expected = excess - _lost_excess(near, lower, upper, float(proof["norm"]))
        if expected > 0:
            bits = proof["risk_bits"] - EXCESS_BITS - math.floor(math.log2(expected / excess))
            bits = max(bits, 2) + _SPARE_RISK_BITS
            yield choices | {"route": "witness", "norm": proof["norm"], "risk_bits": bits}


def _lost_excess(near: Enclosures, lower: Enclosures, upper: Enclosures, norm: float) -> float:
    """Roughly how far the box's bound on the risk lies below one prior's risk.

    The rule takes |Y| for normal. It errs by a small share of this difference, however small.
    """
    p, lost = near.p, 0.0
    variance = (p / 2 + norm**2) / (p + norm**2)
    for z, weight in normal_rule(0.9, 3):
        w = short((math.sqrt(p + norm**2 - variance) + z * math.sqrt(variance)) ** 2 / 2, 4)
        (low0, low1, _), high0 = lower.at(w).r, upper.at(w).r[0]
        most_gain = 2 * high0 * (p + w * high0) - 4 * w * low0 * low1
        lost += weight * float(most_gain - 2 * near.at(w).r[0] * near.at(w).delta)
    return lost
