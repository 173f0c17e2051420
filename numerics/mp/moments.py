"""A prior's moments at any w, on nodes that are shared across k and w."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.priors.prior import Prior
from ...theory.quantities import Moment
from .arithmetic import Real, context, number
from .expansion import SPARE_BITS, Expansion
from .formula import GUARD_BITS, Formula, Point
from .integrals import cut_at, monomial, without_monomial
from .landmarks import landmarks
from .pieces import Piece
from .quadrature import Integral, Quadrature

_POPULAR = 5  # From this many values of w in a cell, an expansion is the cheaper way.
_LEAST_EXPONENT = -(1 << 62)


class Node(NamedTuple):
    point: Point
    weights: list[Real]  # Each moment's term, but for its kernel.


class Moments:
    """`at(w)` gives the moments, each to about `bits` bits, with an estimate of its error."""

    def __init__(self, prior: Prior, p: int, moments: Sequence[Moment], bits: int) -> None:
        self.moments, self.bits = moments, bits
        self.ctx = ctx = context(bits + GUARD_BITS)
        more_s, more_b, h = without_monomial(prior.split_h)
        self._s = number(sy.Rational(p, 2) + prior.a + more_s, ctx)
        self._b = number(prior.b + more_b, ctx)
        self._constant = number(prior.constant, ctx)
        self._h, self._marks = Formula(h, bits), landmarks(h, bits)
        # H may be 0, so it is found to within a floor, which a twin without H then weighs.
        self._floor = ctx.ldexp(1, -bits - 16)
        twins = [moment._replace(times_H=False) for moment in moments]
        self._columns = list(dict.fromkeys([*moments, *twins]))
        self._H = Formula(prior.split_H, bits, self._floor) if twins != list(moments) else None
        self._pieces: dict[object, Piece] = {}
        self._at_zero: dict[Moment, Integral] = {}
        self._visits: Counter[tuple[int, int]] = Counter()
        self._expansions: dict[tuple[int, int], Expansion] = {}

    def expect(self, ws: Sequence[Real]) -> None:
        """Say which w will be asked for, so that crowded stretches are expanded at once."""
        self._visits.update(cell for w in ws if (cell := self._cell(w)))

    def at(self, w: Real) -> list[Integral]:
        found = self._plain(w) | self._excess(w) | self._end(w)
        results = []
        for moment in self.moments:
            value, error, mass = found[moment]
            if moment.times_H:
                error += self._floor * found[moment._replace(times_H=False)].mass
            results.append(Integral(value, error, mass))
        return results

    def _node(self, u: Real, du: Real) -> Node:
        point = Point(u, self.ctx)
        h = self._h(point)
        weight = self._constant * du * h
        H = self._H(point) if self._H and h else h
        base, weights = weight * monomial(point, self._s, self._b), []
        for k, j, _, times_H in self._columns:
            term = base * point.kappa**k if k else base
            term = term * point.bar**j if j else term
            weights.append(term * H if times_H else term)
        return Node(point, weights)

    def _mesh(self, w: Real) -> list[Piece]:
        """Pieces whose nodes crowd near kappa = s/w, where exp(-w kappa) cuts the integrand off."""
        ctx = self.ctx
        centre = -4 * int(max(0, ctx.mag(w / max(self._s, 1))) * math.log(2) / 4) if w else 0
        mesh = []
        for ends in cut_at(self._marks, centre, ctx):
            key = ends if self._marks else centre
            if key not in self._pieces:
                self._pieces[key] = Piece(ends, centre, ctx, self._node)
            mesh.append(self._pieces[key])
        return mesh

    def _of_kind(self, kernel: str) -> dict[Moment, int]:
        return {m: index for index, m in enumerate(self._columns) if m.kernel == kernel}

    def _integrate(
        self, columns: dict[Moment, int], kernel: Callable[[Real, Point], Real], w: Real, bits: int
    ) -> Quadrature:
        def terms(node: Node) -> list[Real]:
            factor = kernel(w, node.point)
            return [factor * node.weights[index] for index in columns.values()]

        quadrature = Quadrature(self._mesh(w), terms, bits)
        for moment, (_, _, mass) in zip(columns, quadrature.integrals, strict=True):
            if not moment.times_H and self.ctx.mag(mass) < _LEAST_EXPONENT:
                raise PrecisionError("a moment is too small to compute")
        return quadrature

    def _decay(self, w: Real, point: Point) -> Real:
        return self.ctx.exp(self.ctx.fmul(-w, point.kappa, exact=True))

    def _decay_less_end(self, w: Real, point: Point) -> Real:
        return -self._decay(w, point) * self.ctx.expm1(-w * point.bar)

    def _plain(self, w: Real) -> dict[Moment, Integral]:
        columns = self._of_kind("plain")
        if not columns:
            return {}
        integrate = partial(self._integrate, columns, self._decay)
        integrals, cell = None, self._cell(w)
        if cell and self._visits[cell] >= _POPULAR:
            if cell not in self._expansions:
                start, span = (self.ctx.mpf(x) for x in cell)
                self._expansions[cell] = Expansion(
                    integrate(start, self.bits + SPARE_BITS), start, span, self.ctx
                )
            integrals = self._expansions[cell].at(w, self.bits)
        return dict(zip(columns, integrals or integrate(w, self.bits).integrals, strict=True))

    def _cell(self, w: Real) -> tuple[int, int] | None:
        """The start and width of a stretch of w across which no moment falls by much."""
        if w > 2**60:
            return None
        span = 16 << (int(w) // (int(abs(self._s)) + 16 + self.bits // 8) // 2).bit_length()
        return int(w) // span * span, span

    def _excess(self, w: Real) -> dict[Moment, Integral]:
        columns = self._of_kind("excess")
        if not (columns and w):
            return dict.fromkeys(columns, Integral(*[self.ctx.zero] * 3))
        integrals = self._integrate(columns, self._decay_less_end, w, self.bits).integrals
        return dict(zip(columns, integrals, strict=True))

    def _end(self, w: Real) -> dict[Moment, Integral]:
        columns = self._of_kind("end")
        if not columns:
            return {}
        if not self._at_zero:
            integrals = self._integrate(columns, self._decay, self.ctx.zero, self.bits).integrals
            self._at_zero = dict(zip(columns, integrals, strict=True))
        factor = self.ctx.exp(-w)
        return {m: Integral(*(factor * x for x in parts)) for m, parts in self._at_zero.items()}
