"""Proofs that a condition holds, or fails, on whole ranges of one parameter."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from typing import NamedTuple

import sympy as sy

from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.printing import decimal_text
from ....theory.formulas.symbols import P, named
from ....theory.priors.prior import Prior
from ...certificates.regions import settle
from ...certificates.theorem import Theorem
from ...certificates.verifier.question import Span, edges
from ...certificates.verifier.regions import AIMS
from ...enclosures.bisection import Bisection
from ...enclosures.solver import solve

_MOST_CUTS = 64
_MOST_BOXES = 600  # For one side. Reaching a bracket of ten digits takes about 100 to 300.
_MOST_SPANS = 400
_DIGITS = 12


class Stretch(NamedTuple):
    """The condition is proven to hold, or to fail, at every value from `low` to `high`."""

    low: sy.Expr
    high: sy.Expr
    holds: bool


class Side(NamedTuple):
    """What is proven within one span, in order. `reason` says why any of it is left open."""

    stretches: list[Stretch]
    open: list[Span]
    reason: str


def between(whole: Span, taken: Sequence[Span]) -> list[Span]:
    """What is left of a span once these, which are in order, are taken out.

    >>> between((0, 9), [(2, 3), (8, 10)])
    [(0, 2), (3, 8)]
    """
    ends = [whole[0], *(end for span in taken for end in span), whole[1]]
    return [(lo, hi) for lo, hi in zip(ends[::2], ends[1::2], strict=True) if lo < hi]


def prove_side(prior: Prior, p: int, name: str, aim: str, span: Span) -> Side:
    """No verdict is presumed, so a crossing that a scan has missed shows as two stretches."""
    family, given = prior.bind(**{name: named(name)}), f"{span[0]} <= {name} <= {span[1]}"
    try:
        theorem = settle(family, p, given, aim=aim, depth=_MOST_CUTS, boxes=_MOST_BOXES)
    except (InputError, PrecisionError) as error:
        return Side([], [span], str(error))
    holds, fails, _ = AIMS[aim]
    joined: list[Stretch] = []
    for part in theorem.parts:
        is_settled = part.verdict in (holds, fails)
        for ends in _with_an_estimator(theorem, p, name, part.box[name]) if is_settled else ():
            new = Stretch(*ends, part.verdict == holds)
            if joined and (joined[-1].high, joined[-1].holds) == (new.low, new.holds):
                new = new._replace(low=joined.pop().low)
            joined.append(new)
    stretches = list(_in_decimals(joined, span))
    left = between(span, [(low, high) for low, high, _ in stretches])
    return Side(stretches, left, theorem.reason or "there is no estimator")


def _with_an_estimator(theorem: Theorem, p: int, name: str, span: Span) -> Iterator[Span]:
    """A box's verdict is only about the priors in it that exist. These spans hold no others."""
    exists = AllOf(*theorem.question.existence).at({P: sy.Integer(p)})
    spans = Bisection([span], _MOST_SPANS)
    for lo, hi in spans:
        inside = edges({named(name): (lo, hi)})
        if solve([*inside, exists.negated()], frozenset()) == "none":
            yield lo, hi
        elif (
            hi - lo > (span[1] - span[0]) / 2**30
            and solve([*inside, exists], frozenset()) != "none"
        ):
            spans.divide(((lo + hi) / 2, hi), (lo, (lo + hi) / 2))


def _in_decimals(stretches: list[Stretch], span: Span) -> Iterator[Stretch]:
    """Rounded inwards, so that what is printed is proven."""
    for low, high, holds in stretches:
        low = span[0] if low <= span[0] else _rounded(low, ROUND_CEILING)
        high = span[1] if high >= span[1] else _rounded(high, ROUND_FLOOR)
        if low < high:
            yield Stretch(low, high, holds)


def _rounded(x: sy.Expr, rounding: str) -> sy.Expr:
    with localcontext(prec=_DIGITS, rounding=rounding):
        return sy.Rational(*(Decimal(x.p) / x.q).as_integer_ratio())


def spans_text(spans: Sequence[Span]) -> str | None:
    return "; ".join(f"{decimal_text(lo)} to {decimal_text(hi)}" for lo, hi in spans) or None
