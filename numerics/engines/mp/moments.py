"""A prior's moments at any w, on nodes that are shared across k and w."""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.priors.prior import Prior
from ....theory.priors.split import monomial_part
from ....theory.quantities import Moment
from ...arithmetic.multiprecision import Real, context, number, whole_bits
from ..formula import GUARD_BITS, LogitPoint
from .averaging import Factor
from .expansion import SPARE_BITS, Expansion, expand
from .integrals import cut_at, monomial
from .pieces import KEPT_NODES, Piece
from .quadrature import Quadrature

_CROWD = 4  # From this many values of w in a stretch, an expansion is the cheaper way.
_LEAST_SPAN = 16
_LEAST_EXPONENT = -(1 << 62)

Column = tuple[Moment, int]  # A moment, and the version of h in it.
Columns = dict[Column, int]  # Each with its place among a node's weights.

_point = lru_cache(KEPT_NODES)(LogitPoint)


class Node(NamedTuple):
    point: LogitPoint
    weights: list[Real]  # Each moment's term, but for its kernel.


def _parents(columns: Iterable[Column]) -> list[int | None]:
    """For each column, an earlier one whose k is less by 1."""
    order = {column: index for index, column in enumerate(columns)}
    lower = (order.get((m._replace(k=m.k - 1), version)) for m, version in order)
    return [j if j is not None and j < i else None for i, j in enumerate(lower)]


class Moments:
    """`at(w)` gives the moments, each to about `bits` bits, with an estimate of its error."""

    def __init__(self, prior: Prior, p: int, moments: Sequence[Moment], bits: int) -> None:
        self.moments, self.bits = moments, bits
        more_s, more_b, _ = monomial_part(prior.split_h)
        powers = (sy.Rational(p, 2) + prior.a + more_s, prior.b + more_b)
        self.ctx = ctx = context(bits + GUARD_BITS + max(map(whole_bits, powers)))
        self._s, self._b = (number(power, ctx) for power in powers)
        self._constant = number(prior.constant, ctx)
        with_H = any(moment.times_H for moment in moments)
        self._factor = Factor(prior, (self._s, self._b), bits, with_H=with_H)
        # If H is ever taken for 0, the same moment without H weighs what may have been lost.
        needed = dict.fromkeys([*moments, *(moment._replace(times_H=False) for moment in moments)])
        self._columns = list(product(needed, range(len(self._factor.versions))))
        self._pieces: dict[object, Piece] = {}
        self._at_zero: list[Number] = []
        self._asked: list[int] = []
        self._expansions: dict[tuple[int, int], Expansion | None] = {}

    def expect(self, ws: Sequence[Real]) -> None:
        """Say which w will be asked for, so that crowded stretches are expanded at once."""
        for w in ws:
            insort(self._asked, int(min(w, 2**61)))

    def at(self, w: Real) -> list[Number]:
        found: dict[Column, Number] = {}
        for kernel, find in (("plain", self._plain), ("excess", self._excess), ("end", self._end)):
            if columns := {c: i for i, c in enumerate(self._columns) if c[0].kernel == kernel}:
                found.update(zip(columns, find(w, columns), strict=True))
        results = []
        for moment in self.moments:
            first, doubt = found[moment, 0], self.ctx.zero
            if other := found.get((moment, 1)):
                doubt += abs(self.ctx.fsub(other.centre, first.centre)) + other.error
            if moment.times_H:
                doubt += self._factor.slack * found[moment._replace(times_H=False), 0].centre
            results.append(Number.near(first.centre, doubt + first.error) if doubt else first)
        return results

    def _node(self, u: Real, du: Real) -> Node:
        point = _point(u, self.ctx)
        factors = [version(point) for version in self._factor.versions]
        base, weights = self._constant * du * monomial(point, self._s, self._b), []
        for (k, j, _, times_H), version in self._columns:
            h, h_times_H = factors[version]
            term = base * (h_times_H if times_H else h)
            term = term * point.kappa**k if k else term
            weights.append(term * point.bar**j if j else term)
        return Node(point, weights)

    def _mesh(self, w: Real) -> list[Piece]:
        """Pieces whose nodes crowd near kappa = s/w, where exp(-w kappa) cuts the integrand off."""
        ctx = self.ctx
        centre = -4 * int(max(0, ctx.mag(w / max(self._s, 1))) * math.log(2) / 4) if w else 0
        mesh = []
        for ends in cut_at(self._factor.marks, centre, ctx):
            key = ends if self._factor.marks else centre
            if key not in self._pieces:
                self._pieces[key] = Piece(ends, centre, ctx, self._node, (self._s, self._b))
            mesh.append(self._pieces[key])
        return mesh

    def _integrate(
        self, columns: Columns, kernel: Callable[[Real, LogitPoint], Real], w: Real, bits: int
    ) -> Quadrature:
        def terms(node: Node) -> list[Real]:
            factor = kernel(w, node.point)
            return [factor * node.weights[index] for index in columns.values()]

        quadrature = Quadrature(self._mesh(w), terms, bits)
        for (moment, _), mass in zip(columns, quadrature.masses, strict=True):
            if not moment.times_H and self.ctx.mag(mass) < _LEAST_EXPONENT:
                raise PrecisionError("a moment is too small to compute")
        return quadrature

    def _decay(self, w: Real, point: LogitPoint) -> Real:
        return self.ctx.exp(self.ctx.fmul(-w, point.kappa, exact=True))

    def _decay_less_end(self, w: Real, point: LogitPoint) -> Real:
        return -self._decay(w, point) * self.ctx.expm1(-w * point.bar)

    def _plain(self, w: Real, columns: Columns) -> list[Number]:
        expansion = self._expansion(w, columns)
        integrals = expansion.at(w, self.bits) if expansion else None
        return integrals or self._integrate(columns, self._decay, w, self.bits).integrals

    def _expansion(self, w: Real, columns: Columns) -> Expansion | None:
        """One for the widest stretch around w that allows it, if enough points lie there."""
        if w > 2**60:
            return None
        span = _LEAST_SPAN << (int(w) // (2 * int(abs(self._s)) + 32 + self.bits // 4)).bit_length()
        while span >= _LEAST_SPAN:
            start = int(w) // span * span
            if (start, span) not in self._expansions:
                crowd = bisect_left(self._asked, start + span) - bisect_left(self._asked, start)
                if crowd < _CROWD:
                    return None
                anchor = self.ctx.mpf(start)
                quadrature = self._integrate(columns, self._decay, anchor, self.bits + SPARE_BITS)
                parents = _parents(columns)
                self._expansions[start, span] = expand(quadrature, parents, anchor, span, self.bits)
            if expansion := self._expansions[start, span]:
                return expansion
            span //= 2
        return None

    def _excess(self, w: Real, columns: Columns) -> list[Number]:
        if not w:
            return [Number.near(0, 0)] * len(columns)
        return self._integrate(columns, self._decay_less_end, w, self.bits).integrals

    def _end(self, w: Real, columns: Columns) -> list[Number]:
        if not self._at_zero:
            self._at_zero = self._integrate(columns, self._decay, 0 * w, self.bits).integrals
        factor = self.ctx.exp(-w)
        return [Number.near(factor * n.centre, factor * n.error) for n in self._at_zero]
