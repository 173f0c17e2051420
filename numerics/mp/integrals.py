"""Integrals over kappa of many functions on shared nodes, and of one formula over any range."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy as sy

from ...theory.formulas.functions import substitute
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.priors.split import ENDS, split
from .arithmetic import Context, Real, clamped, context, number
from .formula import GUARD_BITS, Formula, Point
from .landmarks import landmarks
from .pieces import Piece
from .quadrature import LEAST_BITS, Integral, Integrands, Quadrature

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


def monomial(point: Point, s: Real, b: Real) -> Real:
    """kappa^s (1-kappa)^b."""
    return s.context.exp(clamped(s.context, s * point.log_kappa + b * point.log_bar))


def without_monomial(expr: sy.Expr) -> tuple[sy.Expr, sy.Expr, sy.Expr]:
    """s, b and f such that a split form is kappa^s (1-kappa)^b f."""
    exponents, rest = dict.fromkeys(ENDS, sy.S.Zero), []
    for factor in sy.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base in ENDS and exponent.is_number:
            exponents[base] += exponent
        else:
            rest.append(factor)
    return exponents[KAPPA], exponents[KAPPA_BAR], sy.Mul(*rest)


class KappaRule:
    """Integrals over (lo, hi) of kappa^(s-1) (1-kappa)^(b-1) f(kappa), with `powers` = (s, b).

    `breaks` are values of kappa, and `marks` values of u, at which f may be rough; neither is ever
    evaluated. `prepare` runs once for each node, and the integrands are given its result.

    >>> rule = KappaRule(80, powers=(sy.S.Half, sy.Rational(1, 1000)))
    >>> total, first = rule.integrate(lambda point: [1, point.kappa])
    >>> rule.ctx.nstr(first.value / total.value * 501, 20)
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
        prepare: Callable[[Point], Any] = lambda point: point,
    ) -> None:
        self.bits = bits = max(bits, LEAST_BITS)
        self.ctx = ctx = context(bits + GUARD_BITS)
        s, b = (number(x, ctx) if isinstance(x, sy.Expr) else ctx.mpf(x) for x in powers)

        def node(u: Real, du: Real) -> tuple[Real, Any]:
            point = Point(u, ctx)
            return du * monomial(point, s, b), prepare(point)

        first, last = logit(lo, bits), logit(hi, bits)
        given = {first, last, *(logit(kappa, bits) for kappa in breaks)} - {None}
        apart = {u for u in marks if all(ctx.mag(u - other) > -bits for other in given)}
        self._pieces = [
            Piece((left, right), 0, ctx, node)
            for left, right in cut_at(list(given | apart), 0, ctx)
            if (first is None or (left is not None and left >= first))
            and (last is None or (right is not None and right <= last))
        ]
        if not self._pieces:
            raise ValueError("lo must be below hi")

    def integrate(self, integrands: Integrands, tolerance: Real = 0) -> list[Integral]:
        """Each to `bits` bits of its mass, or to the absolute `tolerance` if that is larger."""

        def terms(node: tuple[Real, Any]) -> list[Real]:
            weight, prepared = node
            return [weight * f for f in integrands(prepared)]

        return Quadrature(self._pieces, terms, self.bits, tolerance).integrals


def integral(f: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr, bits: int) -> Integral:
    """The integral of f over x from lo to hi, either of which may be infinite.

    >>> x = sy.Symbol("x", real=True)
    >>> float(integral(sy.exp(-abs(x - 1000)), x, -sy.oo, sy.oo, 60).value)
    2.0
    """
    bits = max(bits, LEAST_BITS)
    if lo == hi:
        return Integral(*[context(bits).zero] * 3)
    place, slope = _from_unit_interval(lo, hi)
    s, b, rest = without_monomial(split(substitute(f, {x: place}) * slope))
    formula = Formula(rest, bits, may_vanish=True)
    rule = KappaRule(bits, (s + 1, b + 1), marks=landmarks(rest, bits))
    ((value, error, mass),) = rule.integrate(lambda point: [formula(point)])
    return Integral(value, error + formula.slack, mass)


def _from_unit_interval(lo: sy.Expr, hi: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    """x(kappa), which runs from lo to hi, and its derivative."""
    odds = KAPPA / KAPPA_BAR
    if lo.is_infinite and hi.is_infinite:
        return sy.sign(hi) * (odds - 1 / odds), sy.sign(hi) * (KAPPA**-2 + KAPPA_BAR**-2)
    if hi.is_infinite:
        return lo + sy.sign(hi) * odds, sy.sign(hi) / KAPPA_BAR**2
    if lo.is_infinite:
        return hi + sy.sign(lo) / odds, -sy.sign(lo) / KAPPA**2
    return lo + (hi - lo) * KAPPA, hi - lo
