"""Changes of variable u(t) that make an integrand fall doubly exponentially at both ends."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ...arithmetic.multiprecision import Context, Real

ONE = 1 << 64  # A node's t is an integer over this, so that every level shares the one cache.
# Priors that differ only in a, b or p have the same nodes, and the same h there.
KEPT_NODES = 1 << 14
_OFFSET = ONE // 97  # Keeps the nodes off points of symmetry, where an integrand may be 0/0.

# How far t may go towards an infinite end, by the depth of the map there. Depth 0 suits powers of
# kappa, depth 1 powers of log(kappa), and depth 2 powers of log(log(kappa)).
_REACH = (16, 10, 10)

Ends = tuple[Real | None, Real | None]


class Piece:
    """An interval of u, with None for an infinite end. `prepare(u, du/dt)` is kept for each node.

    Side 0 is the lower end and side 1 the upper. The whole line is mapped around `centre`.
    `powers` are those of kappa and 1 - kappa in the integrand, where they are known.
    """

    def __init__(
        self,
        ends: Ends,
        centre: int,
        ctx: Context,
        prepare: Callable[[Real, Real], Any],
        powers: tuple[Real, Real] = (1, 1),
    ) -> None:
        if ends != (None, None):
            centre = 0
        self.ends, self.centre, self.ctx, self.prepare = ends, centre, ctx, prepare
        self.depths = [0, 0]
        # A tiny power c ends its tail at |u| = 1/c, which depth 0 reaches with the fewest nodes.
        self._delays = [max(0.0, -float(ctx.ln(c))) if c > 0 else 0.0 for c in powers]
        # How far in u an infinite end is always followed: until exp(-w kappa) is level, so that
        # its fall is not taken for that of a low but long tail.
        self.least_distance = 64.0 + abs(centre)
        self._nodes: dict[int, Any] = {}

    def node(self, t: int) -> Any:
        if t not in self._nodes:
            u, du = _map(t, self.ends, self.centre, tuple(self.depths), self.ctx)
            self._nodes[t] = self.prepare(u, du)
        return self._nodes[t]

    def span(self, side: int, bits: int) -> tuple[float, float]:
        """The |t| that must be reached on a side, and the |t| past which we give up."""
        if self.ends[side] is None:
            least = math.log(self.least_distance)
            delay = 0 if self.depths[side] else self._delays[side]
            return max(least, delay), max(least + 2, _REACH[self.depths[side]] + delay)
        rate = 1 if self.ends[1 - side] is None else math.pi / 2
        within_tolerance = math.log(bits * math.log(2) / rate)
        return within_tolerance, within_tolerance + 3

    def deepen(self, side: int) -> bool:
        """Compress an infinite end by one more exponential, if that is still possible."""
        if self.ends[side] is not None or self.depths[side] == len(_REACH) - 1:
            return False
        self.depths[side] += 1
        self._nodes.clear()
        return True


@lru_cache(KEPT_NODES)
def _map(
    node: int, ends: Ends, centre: int, depths: tuple[int, ...], ctx: Context
) -> tuple[Real, Real]:
    t, slope = ctx.mpf(node + _OFFSET) / ONE, 1
    for depth in range(max(depths)):
        down = ctx.exp(-t - 3) if depth < depths[0] else 0
        up = ctx.exp(t - 3) if depth < depths[1] else 0
        t, slope = t + up - down, slope * (1 + up + down)
    u, du = _double_exponential(t, ends, centre, ctx)
    return u, du * slope


def _double_exponential(t: Real, ends: Ends, centre: int, ctx: Context) -> tuple[Real, Real]:
    lo, hi = ends
    if lo is not None and hi is not None:
        growth = ctx.exp(abs(t))
        odds = ctx.exp(ctx.pi / 2 * (1 / growth - growth))
        distance = ctx.fsub(hi, lo) * odds / (1 + odds)
        u = _beside(ctx, lo, distance) if t < 0 else _beside(ctx, hi, -distance)
        return u, distance / (1 + odds) * ctx.pi / 2 * (growth + 1 / growth)
    if lo is None and hi is None:
        growth = ctx.exp(t)
        return centre + growth - 1 / growth, growth + 1 / growth
    end, sign = (hi, -1) if lo is None else (lo, 1)
    decay = ctx.exp(-sign * t) if sign * t < ctx.prec else 0
    distance = ctx.exp(sign * t - decay)
    return _beside(ctx, end, sign * distance), distance * (1 + decay)


def _beside(ctx: Context, end: Real, distance: Real) -> Real:
    """end + distance, with as many bits as keep the distance intact."""
    extra = max(0, ctx.mag(end) - ctx.mag(distance)) if end else 0
    return ctx.fadd(end, distance, prec=ctx.prec + extra)
