"""Integrals over kappa of many functions, on shared nodes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy as sy

from ....theory.formulas.evidence import Number
from ...arithmetic.multiprecision import Context, Real, clamped, context, number
from ..formula import GUARD_BITS, LogitPoint
from .pieces import Piece
from .quadrature import LEAST_BITS, Quadrature

_NEAR = 4  # A cut this close to a place in u gives it enough nodes.


def logit(kappa: sy.Expr | Real, bits: int) -> Real | None:
    """u for a break point, with bits to spare; None at 0 and 1."""
    if kappa in (0, 1):
        return None
    ctx = context(2 * bits + GUARD_BITS)
    if isinstance(kappa, sy.Expr):
        return ctx.ln(number(kappa / (1 - kappa), ctx))
    return ctx.ln(kappa / ctx.fsub(1, kappa))


def cut_at(cuts: Sequence[Real], centre: int, ctx: Context) -> list[tuple[Real, Real]]:
    """The ends of the pieces of the line. Nodes crowd at the cuts, or else around `centre`."""
    cuts = list(cuts)
    for place in dict.fromkeys((centre, 0)) if cuts else ():
        if all(abs(cut - place) > _NEAR for cut in cuts):
            cuts.append(ctx.mpf(place))
    return list(pairwise([None, *sorted(cuts), None]))


def monomial(point: LogitPoint, s: Real, b: Real) -> Real:
    """kappa^s (1-kappa)^b."""
    return s.context.exp(clamped(s.context, s * point.log_kappa + b * point.log_bar))


class KappaRule:
    """Integrals over (lo, hi) of kappa^(s-1) (1-kappa)^(b-1) f(kappa), with `powers` = (s, b).

    `breaks` are values of kappa, and `marks` values of u, at which f may be rough; neither is ever
    evaluated. Each call's integrands are given the same points, so they can cache by them.

    >>> rule = KappaRule(80, powers=(sy.S.Half, sy.Rational(1, 1000)))
    >>> total, first = rule.integrate(lambda point: [1, point.kappa])
    >>> rule.ctx.nstr(rule.ctx.fdiv(first.centre, total.centre) * 501, 20)
    '500.0'
    """

    def __init__(
        self,
        bits: int,
        powers: tuple[Any, Any] = (1, 1),
        breaks: Sequence[Any] = (),
        lo: Any = 0,
        hi: Any = 1,
        marks: Sequence[Real] = (),
    ) -> None:
        self.bits = bits = max(bits, LEAST_BITS)
        self.ctx = ctx = context(bits + GUARD_BITS)
        s, b = (number(x, ctx) if isinstance(x, sy.Expr) else ctx.mpf(x) for x in powers)

        def node(u: Real, du: Real) -> tuple[Real, LogitPoint]:
            point = LogitPoint(u, ctx)
            return du * monomial(point, s, b), point

        first, last = logit(lo, bits), logit(hi, bits)
        given = {first, last, *(logit(kappa, bits) for kappa in breaks)} - {None}
        apart = {u for u in marks if all(ctx.mag(u - other) > -bits for other in given)}
        self._pieces = [
            Piece((left, right), 0, ctx, node, (s, b))
            for left, right in cut_at(list(given | apart), 0, ctx)
            if (first is None or (left is not None and left >= first))
            and (last is None or (right is not None and right <= last))
        ]
        if not self._pieces:
            raise ValueError("lo must be below hi")

    def integrate(self, integrands: Callable[[LogitPoint], Sequence[Real]]) -> list[Number]:
        """Each integral, to `bits` bits of its mass, which is all that the integrands have."""

        def terms(node: tuple[Real, LogitPoint]) -> list[Real]:
            weight, point = node
            return [weight * f for f in integrands(point)]

        found = Quadrature(self._pieces, terms, self.bits)
        return [
            Number.near(integral.centre, self.ctx.ldexp(mass, -self.bits) + integral.error)
            for integral, mass in zip(found.integrals, found.masses, strict=True)
        ]
