"""Proven bounds and signs of a function of kappa, on intervals that may reach an end of (0, 1)."""

from contextlib import suppress
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ...theory.errors import ProofError
from ...theory.formulas.functions import record_of
from ..arithmetic.balls import INFINITY
from ..arithmetic.program import UnsupportedError
from .bisection import cuts_that_settle, halfway
from .expansion import NoExpansionError
from .logit import InLogit, place
from .tails import Tail

_TERMS = (4, 8)
_ARCS = 48
_MOST_PIECES, _FARTHEST = 4_000, 2**64
_ANGLE = sy.Dummy("angle", real=True)


class Range(NamedTuple):
    """Exact ends, so any two compare. Either may be infinite, and neither is NaN."""

    low: arb
    high: arb


UNBOUNDED = Range(-INFINITY, INFINITY)


def hull(*ranges: Range) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return Range(min(lows), max(highs))


def _checked(low: arb, high: arb) -> Range:
    return Range(low, high) if low <= high else UNBOUNDED


class Ranges:
    """Bounds on a split form. Each call is one evaluation, so bisect for tighter ones.

    They are (-oo, oo) wherever a part of the form may be singular or jump inside the interval.

    >>> from shrinkproof import parse_prior
    >>> H = parse_prior("log_adjusted(a=0, b=1, c1=1, c2=2)").split_H
    >>> [round(float(bound), 6) for bound in Ranges(H).between(None, -3)]
    [-0.493999, 0.0]
    """

    def __init__(self, expr: sy.Expr) -> None:
        self._expr, self._in_logit = expr, InLogit(expr)

    def between(self, low: arb | fmpq | int | None, high: arb | fmpq | int | None) -> Range:
        """Exact lower and upper bounds for low <= logit(kappa) <= high; None is an open end."""
        with suppress(NoExpansionError, UnsupportedError):
            if low is not None and high is not None:
                return self._inside(arb(low).union(arb(high)))
            if high is not None:
                return self._on_tail(0, -place(arb(high)).log_kappa)
            if low is not None:
                return self._on_tail(1, -place(arb(low)).log_kappa_bar)
        return UNBOUNDED

    def sign_on_tail(self, low: fmpq | None, high: fmpq | None) -> int | None:
        """The strict sign on an interval that reaches one end, where the bounds may touch 0."""
        if (low is None) == (high is None):
            return None
        at = place(arb(high if low is None else low))
        end, depth = (0, -at.log_kappa) if low is None else (1, -at.log_kappa_bar)
        for terms in _TERMS:
            with suppress(NoExpansionError, UnsupportedError):
                return Tail(self._expr, end, depth.lower(), terms).sign(self._expr)
        return None

    def _inside(self, u: arb) -> Range:
        exponent, factor = self._in_logit(place(u))
        least, largest = exponent.lower().exp(), exponent.upper().exp()
        if not (exponent.is_finite() and factor.is_finite() and largest.is_finite()):
            return UNBOUNDED
        lower = factor.lower() * (least if factor >= 0 else largest)
        upper = factor.upper() * (least if factor <= 0 else largest)
        return _checked(lower.lower(), upper.upper())

    def _on_tail(self, end: int, depth: arb) -> Range:
        """A sine and a cosine of one unbounded phase are taken together, an arc at a time."""
        expr = self._expr
        cases: list[dict[sy.Expr, arb]] = [{}]
        for phase in sorted({wave.args[0] for wave in expr.atoms(sy.cos)}, key=str):
            if expr.has(sy.sin(phase)) and _is_unbounded(phase, end, depth):
                expr = expr.xreplace({wave(phase): wave(_ANGLE) for wave in (sy.sin, sy.cos)})
                cases = [{_ANGLE: arb.pi() * arb(2 * n + 1, 1) / _ARCS} for n in range(_ARCS)]
                break
        return hull(*(_bounds(expr, end, depth, case) for case in cases))


def _is_unbounded(phase: sy.Expr, end: int, depth: arb) -> bool:
    """Raises NoExpansionError if the phase may be singular inside the tail."""
    tail = Tail(phase, end, depth.lower(), _TERMS[0])
    return not tail.scale.over(tail.expansion).is_finite()


def _bounds(expr: sy.Expr, end: int, depth: arb, balls: dict[sy.Expr, arb]) -> Range:
    lower, upper = UNBOUNDED
    for terms in _TERMS:
        with suppress(NoExpansionError):
            tail = Tail(expr, end, depth.lower(), terms, balls)
            lower, upper = tail.scale.bounds(tail.expansion)
        if lower > -INFINITY or upper < INFINITY:
            break
    return _checked(lower, upper)


def prove_nonnegative(h: sy.Expr) -> None:
    """By the signs of its factors, or else by bisection in logit(kappa).

    The risk, the threshold and every certificate rest on h >= 0.
    The parts of h must be real, as they are wherever its moments can be enclosed.
    """
    factors = sy.Mul.make_args(h)
    unknown = sy.Mul(*(f for f in factors if not (record_of(f).is_positive or f.is_nonnegative)))
    if unknown != 1 and not _is_above_zero(unknown, strictly=False):
        raise ProofError("h is not shown to be at least 0 throughout (0, 1)")


def keeps_off_zero(expr: sy.Expr) -> bool:
    """Whether it is proven positive throughout, or negative. It may tend to 0 at an end."""
    is_positive = Ranges(expr).between(0, 0).low > 0
    return _is_above_zero(expr if is_positive else -expr, strictly=True)


def _is_above_zero(expr: sy.Expr, *, strictly: bool) -> bool:
    ranges = Ranges(expr)

    def settles(left: fmpq | None, right: fmpq | None) -> bool | None:
        low, high = ranges.between(left, right)
        if (low > 0 or ranges.sign_on_tail(left, right) == 1) if strictly else low >= 0:
            return True
        return False if high < 0 else None

    return cuts_that_settle(settles, halfway, _MOST_PIECES, _FARTHEST) is not None
