"""H1 and H2 as functions, with their break points at any precision."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import mpmath
import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.evidence import to_mpf
from ...theory.formulas.symbols import KAPPA
from ...theory.minimax.profile import closed_profiles, limit_at
from ...theory.minimax.signs import Facts
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ...theory.priors.split import ENDS
from ..arithmetic.multiprecision import UNDEFINED, Real, arithmetic, context, number, ordinary
from ..arithmetic.program import Program, UnsupportedError
from .cells import branched_H, smooth_slope, switches
from .continuity import is_continuous
from .survey import survey

_GUARD_BITS = 160
_MOST_TURNS = 1_000

Bracket = tuple[Real, Real]


class Stretch(NamedTuple):
    """From `start` to `end`, H1 equals `level`, or H itself if that is None."""

    start: mpmath.mpf
    end: mpmath.mpf
    level: mpmath.mpf | None


@lru_cache(maxsize=256)
def envelope(prior: Prior, bits: int = 53) -> "Envelope":
    """The running infimum of H, for an h with no free parameter.

    >>> from shrinkproof import u_shaped
    >>> found = envelope(u_shaped(h="exp(kappa - kappa^2)"))
    >>> [float(x) for x in (*found.breaks, found.H1(0.75), found.H2(0.25))]
    [0.5, -0.375, 0.125]
    """
    if prior.h.free_symbols - {KAPPA}:
        raise InputError(f"H1 and H2 can be evaluated only when h has no free parameter: {prior}")
    with exclusive():
        if not is_continuous(prior.split_h, Facts()):
            raise PrecisionError(f"h was not shown to be continuous in {prior}")
        try:
            return Envelope(prior, bits)
        except (UnsupportedError, *UNDEFINED) as error:
            raise PrecisionError(f"H could not be followed for {prior} ({error})") from None


class Envelope:
    """`breaks` are where H1 changes its formula or H jumps, and `pieces` cover (0, 1).

    With `is_complete`, it is proven that no turn of H was missed.
    """

    def __init__(self, prior: Prior, bits: int) -> None:
        self._bits, self._ctx = bits, context(bits + _GUARD_BITS)
        self._H = self._function(prior.split_H)
        ends = [x for end in (0, 1) if (x := limit_at(prior.split_H, end)) is not None]
        if len(ends) < 2:
            raise PrecisionError(f"H has no limit at an end of (0, 1), or none was found: {prior}")
        turns, jumps = self._turns_and_jumps(prior)
        for bracket in (*turns, *jumps):
            self._require_settled(*bracket)
        ctx = self._ctx
        first, last = (ctx.mpf(float(x)) if x.is_infinite else number(x, ctx) for x in ends)
        stretches, level, rise = self._follow(sorted([*turns, *jumps]), first, last)
        runs = ([*run] for _, run in groupby(stretches, lambda stretch: stretch.level))
        self.pieces = tuple(run[0]._replace(end=run[-1].end) for run in runs)
        self.max_H2, self.H1_at_1 = ordinary(rise), ordinary(level)
        inner = {piece.end for piece in self.pieces[:-1]}
        self.breaks = tuple(sorted(inner | {ordinary(right) for _, right in jumps}))

    def H(self, kappa: Any, kappa_bar: Any = None) -> mpmath.mpf:
        """Pass kappa_bar = 1 - kappa as well, where kappa is too near 1 to hold it."""
        return ordinary(self._H(kappa, kappa_bar))

    def H1(self, kappa: Any, kappa_bar: Any = None) -> mpmath.mpf:
        level = self._level(kappa)
        return self.H(kappa, kappa_bar) if level is None else level

    def H2(self, kappa: Any, kappa_bar: Any = None) -> mpmath.mpf:
        level = self._level(kappa)
        if level is None:
            return mpmath.mpf(0)
        return ordinary(self._H(kappa, kappa_bar) - self._ctx.convert(level))

    def _level(self, kappa: Any) -> mpmath.mpf | None:
        return next((piece for piece in self.pieces if kappa <= piece.end), self.pieces[-1]).level

    def _function(self, expr: sy.Expr) -> Callable[..., Real]:
        program, convert = Program([expr], ENDS, arithmetic(self._ctx)), self._ctx.convert
        return lambda x, bar=None: program(
            convert(x), 1 - convert(x) if bar is None else convert(bar)
        )[0]

    def _turns_and_jumps(self, prior: Prior) -> tuple[list[Bracket], list[Bracket]]:
        ctx = self._ctx
        if (closed := closed_profiles(prior, Facts())) and closed[0].course:
            self.is_complete = True
            return [(x, x) for x in (number(turn, ctx) for turn in closed[0].course.turns)], []
        H = branched_H(prior)
        found = survey(H)
        self.is_complete = found.is_complete
        if len(found.runs) > _MOST_TURNS:
            raise PrecisionError(f"H turns more than {_MOST_TURNS:,} times for {prior}")
        edges = [ctx.convert(to_mpf(cell.right)) for cell in found.cells[:-1]] or [0]
        middles = [(left + right) / 2 for left, right in pairwise(edges)]
        places = [2 * min(edges[0], -1), *edges, *middles, 2 * max(edges[-1], 1)]
        places += [] if found.is_complete else [step / 2 for step in range(-24, 25)]
        # Step off the round numbers, at which H might have a kink.
        kappas = {1 / (1 + ctx.exp(ctx.ldexp(1, -self._bits - 40) - u)) for u in places}
        points = sorted(kappas - {1})
        steps = (self._function(step.args[0]) for step in switches(H))
        jumps = _merged([bracket for step in steps for bracket in self._crossings(step, points)])
        points = sorted({*points, *(x for bracket in jumps for x in bracket)})
        turns = self._crossings(self._function(smooth_slope(H)), points)
        if not found.is_complete:
            self._require_monotone(points, [*turns, *jumps])
        return [t for t in turns if not any(j[0] <= t[1] and t[0] <= j[1] for j in jumps)], jumps

    def _require_monotone(self, points: list[Real], knots: list[Bracket]) -> None:
        """H also jumps at a kink of h that no abs shows, as in acos(cos(kappa))."""
        ends = sorted(right for _, right in knots)
        points = sorted({*points, *(x for knot in knots for x in knot)})
        for _, run in groupby(points, lambda x: bisect_right(ends, x)):
            values = [(x, self._H(x)) for x in run]
            noise = self._ctx.ldexp(1, -self._bits)
            steps = [
                (x, b - a) for (x, a), (_, b) in pairwise(values) if abs(b - a) > noise * abs(a)
            ]
            for (_, before), (x, after) in pairwise(steps):
                if before * after < 0:
                    raise PrecisionError(f"H may jump near kappa = {float(x):.3g}")

    def _require_settled(self, left: Real, right: Real) -> None:
        """At a cusp of h, H is unbounded, and its values beside the bracket would mean nothing."""
        for side, step in ((left, left - right), (right, right - left)):
            near, far = self._H(side), self._H(side + 16 * step)
            if abs(near - far) > self._ctx.ldexp(1 + abs(near), -self._bits):
                raise PrecisionError(f"H does not settle near kappa = {float(left):.6g}")

    def _crossings(self, f: Callable[[Real], Real], points: list[Real]) -> list[Bracket]:
        signed = [(x, value > 0) for x in points if (value := f(x))]
        return [
            self._bisect(lambda x, sign=sign: (f(x) > 0) == sign, left, right)
            for (left, sign), (right, next_sign) in pairwise(signed)
            if sign != next_sign
        ]

    def _bisect(self, is_before: Callable[..., bool], left: Real, right: Real) -> Bracket:
        """A narrow bracket, with both ends strictly off the place where `is_before` changes."""
        share = self._ctx.ldexp(1, -self._bits - 64)
        while right - left > share * right * max(1 - left, 2.0**-64):
            middle = left + (right - left) * 15 / 31
            left, right = (middle, right) if is_before(middle) else (left, middle)
        return left, right

    def _follow(
        self, knots: list[Bracket], first: Real, last: Real
    ) -> tuple[list[Stretch], Real, Real]:
        """Between knots H is monotone, so its values at their sides tell all."""
        zero, one = self._ctx.zero, self._ctx.one
        level, rise, stretches = first, zero, []
        for (_, start), (stop, end) in pairwise([(zero, zero), *knots, (one, one)]):
            opening = self._H(start) if start else first
            closing = self._H(stop) if stop < 1 else last
            level = min(level, opening)
            rise = max([rise, *(value - level for value in (opening, closing) if value > level)])
            if closing < level < opening:
                back, _ = self._bisect(lambda x, level=level: self._H(x) > level, start, stop)
                stretches.append(Stretch(ordinary(start), ordinary(back), ordinary(level)))
                start = back
            held = None if closing < level else ordinary(level)
            stretches.append(Stretch(ordinary(start), ordinary(end), held))
            level = min(level, closing)
        return stretches, level, rise


def _merged(brackets: list[Bracket]) -> list[Bracket]:
    """Two steps may switch at the same place."""
    merged: list[Bracket] = []
    for left, right in sorted(brackets):
        if merged and left <= merged[-1][1]:
            left, right = merged[-1][0], max(right, merged.pop()[1])
        merged.append((left, right))
    return merged
