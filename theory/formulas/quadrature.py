"""An estimate of the integral of a smooth positive function, which may peak at any scale.

1. The range is mapped onto a whole line of v, where each end is a tail that falls away.
2. The integrand is read on a grid that doubles outwards, until both tails are negligible.
3. Each local maximum is closed in on, which leaves cuts that are graded towards it.
4. A panel is halved until two Gauss-Legendre rules show that the finer is good enough.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise

from flint import arb, ctx

from .legendre import legendre_rule
from .reals import NAN

_GUARD_BITS, _MOST_BITS = 24, 1 << 14
_FARTHEST = 2.0**40
_MOST_ROUNDS, _MOST_PANELS = 400, 600


class _Line:
    """The integrand as a function of v. `ends` is called anew at each precision."""

    def __init__(self, f: Callable[[arb], arb], ends: Callable[[], list[arb]], bits: int) -> None:
        self._f, self._ends, self._bits = f, cache(lambda precision: ends()), bits
        self.top = arb(0)
        self.height = cache(self._height)

    def _at(self, v: arb) -> arb:
        lo, hi = self._ends(ctx.prec)
        if lo.is_finite() and hi.is_finite():
            odds = v.exp()
            share = (hi - lo) * odds / (1 + odds)
            return self._f(lo + share) * share / (1 + odds)
        if lo.is_finite() or hi.is_finite():
            distance = v.exp()
            return self._f(lo + distance if lo.is_finite() else hi - distance) * distance
        return self._f(v)

    def v_of(self, x: float) -> float:
        """NaN outside the range."""
        lo, hi = self._ends(ctx.prec)
        if lo.is_finite():
            return float(((x - lo) / (hi - x) if hi.is_finite() else x - lo).log())
        return float((hi - x).log()) if hi.is_finite() else x

    def __call__(self, v: arb, may_be_rough: bool = True) -> arb:
        """With the precision that it takes, unless it is nothing beside the highest so far."""
        precision = self._bits + _GUARD_BITS
        while True:
            with ctx.workprec(precision):
                value = self._at(v)
            is_sharp = value.rel_accuracy_bits() >= self._bits
            if (
                is_sharp
                or (may_be_rough and value.rad() < self.negligible)
                or precision > _MOST_BITS
            ):
                return value
            precision *= 2

    @property
    def negligible(self) -> arb:
        return self.top / arb(4) ** self._bits

    def falls(self, inner: arb, outer: arb) -> bool:
        """A negligible height is only a rough bound, which may rise where the integrand falls."""
        is_lower = self.height(outer) < self.height(inner)
        return is_lower or self(outer, may_be_rough=False) < self(inner, may_be_rough=False)

    def _height(self, v: arb) -> arb:
        value = self(v)
        if value > self.top:
            self.top = value.lower()
        return value.upper() if value.is_finite() and not value < 0 else NAN


def estimate(
    f: Callable[[arb], arb], ends: Callable[[], list[arb]], bits: int, marks: Iterable[float] = ()
) -> arb:
    """The radius is no bound. `marks` are places to look at. NaN if it does not settle."""
    with ctx.workprec(bits + _GUARD_BITS):
        line = _Line(f, ends, bits)
        grid = _grid(line, [v for v in map(line.v_of, marks) if math.isfinite(v)])
        return _sum(line, _graded(line, grid), bits) if grid else NAN


def _grid(line: _Line, marks: list[float]) -> list[arb]:
    grid = [arb(v) for v in sorted({-1.0, 0.0, 1.0, *marks})]
    for end, inner in ((0, 1), (-1, -2)):
        while True:
            heights = [line.height(grid[index]) for index in (inner, end)]
            if not (all(h.is_finite() for h in heights) and abs(grid[end]) < _FARTHEST):
                return []
            if heights[1] * abs(grid[end]) < line.negligible and line.falls(grid[inner], grid[end]):
                break
            grid.insert(len(grid) if end else 0, (2 * grid[end]).mid())
    return grid


def _graded(line: _Line, grid: list[arb]) -> list[arb]:
    """Halve both sides of each maximum, until the top is level."""
    cuts = [*grid]
    for left, peak, right in zip(grid, grid[1:], grid[2:], strict=False):
        if line.height(peak) < line.height(left).max(line.height(right)):
            continue
        for _ in range(_MOST_ROUNDS):
            if not line.height(peak) > 4 * line.height(left).min(line.height(right)):
                break
            with ctx.workprec(_MOST_BITS):
                row = [left, (left + peak) / 2, peak, (peak + right) / 2, right]
            cuts += row[1::2]
            best = max((1, 2, 3), key=lambda index: line.height(row[index]))
            left, peak, right = row[best - 1 : best + 2]
    return sorted(cuts)


def _sum(line: _Line, cuts: list[arb], bits: int) -> arb:
    spans = [(lo, hi, [line.height(lo), line.height(hi)]) for lo, hi in pairwise(cuts)]
    least = max((hi - lo) * min(heights) for lo, hi, heights in spans)
    allowed = least.mid() / arb(2) ** bits
    panels = [(lo, hi) for lo, hi, heights in spans if not (hi - lo) * max(heights) < allowed]
    total, degree = arb(0), 4 + bits // 8
    for _ in range(_MOST_PANELS):
        if not panels:
            return total + arb(0, (len(cuts) * allowed).upper())
        lo, hi = panels.pop()
        with ctx.workprec(_MOST_BITS):
            centre, radius = (lo + hi) / 2, (hi - lo) / 2
        rough, fine = (_gauss(line, centre, radius, n, bits) for n in (degree, 2 * degree))
        if not fine.is_finite():
            break
        # Twice the degree nearly squares the relative error.
        change = abs(fine - rough).upper()
        error = change * (change / abs(fine)).min(arb(1)).sqrt() if fine > 0 else change
        at_ends = radius * line.height(lo).max(line.height(hi))  # The nodes may all miss a peak.
        if error < allowed and at_ends < allowed + degree**2 * fine:
            total += fine + arb(0, error.upper())
        else:
            panels += [(lo, centre), (centre, hi)]
    return NAN


def _gauss(line: _Line, centre: arb, radius: arb, degree: int, bits: int) -> arb:
    nodes = legendre_rule(degree, bits + _GUARD_BITS)
    with ctx.workprec(_MOST_BITS):
        places = [centre + radius * x.mid() for x, _ in nodes]
    return radius * sum((w * line(v) for v, (_, w) in zip(places, nodes, strict=True)), arb(0))
