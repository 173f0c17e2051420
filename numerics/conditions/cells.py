"""What ball arithmetic proves about H on one interval of u = logit(kappa)."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import NamedTuple

import sympy as sy
from flint import arb

from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.minimax.profile import limit_at
from ...theory.priors.prior import Prior
from ...theory.priors.split import derivative, log_derivative
from ..arithmetic.balls import INFINITY, enclose
from ..enclosures.ranges import Ranges

Span = tuple[arb, arb]  # Exact ends, which may be infinite.
EITHER_WAY = frozenset({-1, 1})

_EVERYTHING = (-INFINITY, INFINITY)
_MOST_JUMPS_AT_ONCE = 3
_FAR = 2**20


class Cell(NamedTuple):
    """On [left, right], H moves in no direction outside `moves`.

    If that leaves both, H is within `span` and climbs by at most `rise`; `isolated` then says
    that it turns at most once.
    """

    left: arb
    right: arb
    moves: frozenset[int]
    span: Span = _EVERYTHING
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


def _signs(span: Span) -> frozenset[int]:
    return frozenset([-1] * (not span[0] >= 0) + [1] * (not span[1] <= 0))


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
        self._values: dict[arb, Span] = {}

    def at(self, u: arb) -> Span:
        """H at a point, or its limit at an end."""
        if not u.is_finite():
            return self._limit(int(u > 0))
        if u not in self._values:
            self._values[u] = self._span(self._H, u, u)
        return self._values[u]

    def _limit(self, end: int) -> Span:
        limit = limit_at(self._H, end)
        if limit is None:
            return self._span(self._H, *((arb(_FAR), INFINITY) if end else (-INFINITY, arb(-_FAR))))
        if limit.is_infinite:
            return (INFINITY, INFINITY) if limit > 0 else (-INFINITY, -INFINITY)
        return enclose(limit).lower(), enclose(limit).upper()

    def cell(self, left: arb, right: arb) -> Cell:
        slope = self._span(self._slope, left, right)
        jumps = [
            _signs(self._span(jump, left, right))
            for step, jump in self._jumps.items()
            if len(self._states(step, left, right)) > 1
        ]
        moves = _signs(slope).union(*jumps)
        if moves != EITHER_WAY:
            return Cell(left, right, moves)
        low, high = self._span(self._H, left, right)
        width, steepest = gap(right, left), max(-slope[0], slope[1])
        rise = INFINITY
        if width.is_finite() and steepest.is_finite():  # The mean value theorem applies.
            if not jumps:
                least, most = self.at(((left + right) / 2).mid())
                low = max(low, -gap((steepest * width / 2).upper(), least))
                high = min(high, gap(most, -(steepest * width / 2).upper()))
            if not any(1 in jump for jump in jumps):
                rise = (max(slope[1], arb(0)) * width).upper()
        isolated = not jumps and _signs(self._span(self._bend, left, right)) != EITHER_WAY
        return Cell(left, right, moves, (low, high), min(rise, gap(high, low)), isolated)

    def _span(self, expr: sy.Expr, left: arb, right: arb) -> Span:
        """The union over the values that the step functions may take on the interval."""
        steps = [step for step in self._jumps if expr.has(step)]
        states = [self._states(step, left, right) for step in steps]
        if sum(len(values) > 1 for values in states) > _MOST_JUMPS_AT_ONCE:
            return _EVERYTHING
        spans = []
        for values in product(*states):
            branch = tuple(zip(steps, values, strict=True))
            if (expr, branch) not in self._ranges:
                self._ranges[expr, branch] = Ranges(expr.xreplace(dict(branch)))
            ends = (end if end.is_finite() else None for end in (left, right))
            spans.append(self._ranges[expr, branch].between(*ends))
        return min(low for low, _ in spans), max(high for _, high in spans)

    def _states(self, step: sy.Expr, left: arb, right: arb) -> list[sy.Expr]:
        z = step.args[0]
        low, high = self._span(z, left, right)
        is_inner = left.is_finite() and right.is_finite() and left != right
        if (
            is_inner
            and low <= 0 <= high
            and len(_signs(self._span(self._drift[z], left, right))) < 2
        ):
            ends = [*self._span(z, left, left), *self._span(z, right, right)]
            low, high = min(ends), max(ends)
        return [sy.S.One] if low > 0 else [-sy.S.One] if high < 0 else [-sy.S.One, sy.S.One]
