"""What ball arithmetic proves about H on one interval of u = logit(kappa)."""

from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

import sympy as sy
from flint import arb

from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.minimax.profile import limit_at
from ...theory.priors.prior import Prior
from ...theory.priors.split import derivative, log_derivative
from ..arithmetic.balls import INFINITY, enclose
from ..arithmetic.intervals import Interval
from ..enclosures.ranges import UNBOUNDED, Range, Ranges, hull
from ..enclosures.refinement import Box, by_slopes

EITHER_WAY = frozenset({-1, 1})

_U = sy.Dummy("u")
_MOST_JUMPS_AT_ONCE = 3
_FAR = 2**20


class Arc(NamedTuple):
    """On [left, right], H moves in no direction outside `moves`.

    If that leaves both, H is within `span` and climbs by at most `rise`; `isolated` then says
    that it turns at most once.
    """

    left: arb
    right: arb
    moves: frozenset[int]
    span: Range = UNBOUNDED
    rise: arb = INFINITY
    isolated: bool = False

    @property
    def is_monotone(self) -> bool:
        return self.moves != EITHER_WAY


def gap(high: arb, low: arb) -> arb:
    """An upper bound on high - low, where either may be infinite."""
    if high.is_finite() and low.is_finite():
        return (high - low).upper()
    return -INFINITY if high == -INFINITY or low == INFINITY else INFINITY


def branched_H(prior: Prior) -> sy.Expr:
    """H with min and max written with sign(z), so that a choice of signs fixes one branch."""
    if not prior.split_h.has(sy.Min, sy.Max):
        return prior.split_H

    def choose(side: int) -> Callable[..., sy.Expr]:
        def pair(x: sy.Expr, y: sy.Expr) -> sy.Expr:
            return (x + y + side * (x - y) * sy.sign(x - y, evaluate=False)) / 2

        return lambda *arguments: reduce(pair, arguments)

    h = prior.split_h.replace(sy.Max, choose(1)).replace(sy.Min, choose(-1))
    return KAPPA * _between_jumps(log_derivative, h)


def _between_jumps(differentiate: Callable[[sy.Expr], sy.Expr], expr: sy.Expr) -> sy.Expr:
    steps = {step: sy.Dummy(real=True) for step in switches(expr)}
    return differentiate(expr.xreplace(steps)).xreplace({name: s for s, name in steps.items()})


def switches(expr: sy.Expr) -> list[sy.Expr]:
    return list(sy.ordered(expr.atoms(sy.sign)))


def smooth_slope(expr: sy.Expr) -> sy.Expr:
    """d/du, away from the jumps."""
    slope = _between_jumps(derivative, expr)
    return sy.Add(*(KAPPA * KAPPA_BAR * term for term in sy.Add.make_args(slope)))


def open_ends(left: arb, right: arb) -> list[arb | None]:
    return [end if end.is_finite() else None for end in (left, right)]


def _signs(span: Range) -> frozenset[int]:
    return frozenset(sign for sign, met in ((-1, span.low < 0), (1, span.high > 0)) if met)


class Curve:
    """H and its derivatives over intervals. Build and use it at one working precision."""

    def __init__(self, split_H: sy.Expr) -> None:
        self._H, self._slope = split_H, smooth_slope(split_H)
        self._bend = smooth_slope(self._slope)
        self._drift = {step.args[0]: smooth_slope(step.args[0]) for step in switches(split_H)}
        # H jumps in the direction of (its change with the step) times (the slope of the step's z).
        self._jumps = {
            step: (split_H.xreplace({step: sy.S.One}) - split_H.xreplace({step: -sy.S.One}))
            * self._drift[step.args[0]]
            for step in switches(split_H)
        }
        self._ranges: dict[tuple[sy.Expr, tuple[tuple[sy.Expr, sy.Expr], ...]], Ranges] = {}
        self._steps_in = cache(lambda expr: [step for step in self._jumps if expr.has(step)])
        self._value = cache(lambda u: self._span(self._H, u, u))
        self._limit = cache(self._find_limit)

    def at(self, u: arb) -> Range:
        """H at a point, or its limit at an end."""
        return self._value(u) if u.is_finite() else self._limit(1 if u > 0 else 0)

    def _find_limit(self, end: int) -> Range:
        limit = limit_at(self._H, end)
        if limit is None:
            return self._span(self._H, *((arb(_FAR), INFINITY) if end else (-INFINITY, arb(-_FAR))))
        if limit.is_infinite:
            return Range(INFINITY, INFINITY) if limit > 0 else Range(-INFINITY, -INFINITY)
        return Range(enclose(limit).lower(), enclose(limit).upper())

    def arc(self, left: arb, right: arb) -> Arc:
        slope = self._span(self._slope, left, right)
        jumps = [
            _signs(self._span(jump, left, right))
            for step, jump in self._jumps.items()
            if len(self._states(step, left, right)) > 1
        ]
        moves = _signs(slope).union(*jumps)
        if moves != EITHER_WAY:
            return Arc(left, right, moves)
        width = gap(right, left)
        has_mean_value = all(number.is_finite() for number in (width, *slope))
        if has_mean_value and not jumps:
            span = self._refined(self._H, left, right, slope)
        else:
            span = self._span(self._H, left, right)
        rise = gap(span.high, span.low)
        if has_mean_value and not any(1 in jump for jump in jumps):
            rise = min(rise, (max(slope.high, arb(0)) * width).upper())
        isolated = not jumps and _signs(self._span(self._bend, left, right)) != EITHER_WAY
        return Arc(left, right, moves, span, rise, isolated)

    def _refined(self, expr: sy.Expr, left: arb, right: arb, slope: Range) -> Range:
        def on(box: Box) -> Interval:
            lo, hi, _ = box[_U]
            is_kept = expr is self._H and lo == hi
            return Interval(*(self.at(lo) if is_kept else self._span(expr, lo, hi)))

        found = by_slopes(on, {_U: Interval(left, right)}, {_U: Interval(*slope)})
        return Range(found.lo, found.hi)

    def _span(self, expr: sy.Expr, left: arb, right: arb) -> Range:
        """The union over the values that the step functions may take on the interval."""
        steps = self._steps_in(expr)
        states = [self._states(step, left, right) for step in steps]
        if len([values for values in states if len(values) > 1]) > _MOST_JUMPS_AT_ONCE:
            return UNBOUNDED
        spans = []
        for values in product(*states):
            branch = tuple(zip(steps, values, strict=True))
            if (expr, branch) not in self._ranges:
                self._ranges[expr, branch] = Ranges(expr.xreplace(dict(branch)))
            spans.append(self._ranges[expr, branch].between(*open_ends(left, right)))
        return hull(*spans)

    def _states(self, step: sy.Expr, left: arb, right: arb) -> list[sy.Expr]:
        z = step.args[0]
        low, high = self._span(z, left, right)
        is_inner = left.is_finite() and right.is_finite() and left != right
        if is_inner and low <= 0 <= high:
            drift = self._span(self._drift[z], left, right)
            if _signs(drift) != EITHER_WAY:
                low, high = self._refined(z, left, right, drift)
        if low > 0 or high < 0:
            return [sy.S.One if low > 0 else -sy.S.One]
        return [-sy.S.One, sy.S.One]
