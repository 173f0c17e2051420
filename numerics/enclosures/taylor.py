"""The signs of a formula in one name on an interval, from Taylor models.

A model is a Taylor polynomial whose constant term is widened by Lagrange's remainder. What cancels
in the formula cancels in its coefficients, so a tiny error is as easy to bound as a large one.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

import sympy as sy
from flint import arb, arb_poly, ctx

from ...theory.errors import InputError
from ...theory.formulas.conditions import Relation
from ...theory.formulas.functions import rebuild, record_of, stated, substitute
from ...theory.formulas.guard import SYMPY_FAILURES
from ...theory.formulas.signs import constant_sign
from ...theory.work import MILLION, at_most
from ..arithmetic.closed_forms import ball_at, sign_of
from ..arithmetic.intervals import Interval, interval_of
from ..arithmetic.program import UnsupportedError
from .bisection import Bisection
from .choices import signs_by_branch
from .refinement import signs_of_product
from .series import Quotient, ball_coefficients, exact_coefficients

_T = sy.Dummy("t", positive=True)
_MOST_PIECES = 64
_MOST_REMOVED = 6  # The order of a removable pole.
_STEPS_A_PIECE = 150
_EXACT_STEPS = MILLION
_FAILURES: tuple[type[BaseException], ...] = (InputError, UnsupportedError, *SYMPY_FAILURES)


class Between:
    """Signs on the open interval between two constants, wherever the formula is defined.

    >>> x = sy.Symbol("x", real=True)
    >>> Between(x, sy.S.Zero, sy.S.One).signs(sy.sin(x) / x - 1 + x**2 / 6)
    {1}
    """

    def __init__(self, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> None:
        self.x, self.ends, self.signs = x, (lo, hi), cache(self._signs)
        self.span = Interval.around(ball_at(lo, {}), ball_at(hi, {})).leaving_zero(0 in self.ends)

    def shows(self, relation: Relation) -> bool:
        return self.signs(relation.gap) <= relation.signs

    def _signs(self, f: sy.Expr) -> set[int]:
        known = interval_of(f, {self.x: self.span}).signs()
        if len(known) == 1:
            return known
        if (found := signs_by_branch(f, self.signs)) is not None:
            return known & found
        return known & signs_of_product(_over_one_denominator(f), self._of_factor)

    def _of_factor(self, f: sy.Expr) -> set[int]:
        known = interval_of(f, {self.x: self.span}).signs()
        if len(known) == 1:
            return known
        for end, side in zip(self.ends, (1, -1), strict=True):
            g = _continued(f, self.x, end, ctx.prec)
            if (order := _order_of_zero(g, self.x, end, ctx.prec)) or g != f:
                # g is (x - end)^order times a function whose coefficients are the later ones.
                sign = self._sign_around(g, ball_at(end, {}), order)
                return {sign * side**order} if sign else known
        sign = self._sign_around(f, self.span.ball.mid(), 0)
        return {sign} if sign else known

    def _sign_around(self, f: sy.Expr, centre: arb, order: int) -> int | None:
        over_all = ball_coefficients(f, self.x, self.span.ball)
        if not over_all or not (coefficients := ball_coefficients(f, self.x, centre)):
            return None
        offsets = Interval.around(self.span.lo - centre, self.span.hi - centre)
        return _sign_on(model(coefficients[order:], over_all[-1], offsets), offsets)


def model(coefficients: Sequence[arb], last: arb, offsets: Interval) -> arb_poly:
    """It encloses the function at these offsets, if `last` encloses its last coefficient there."""
    reach = offsets.ball.abs_upper() ** (len(coefficients) - 1)
    remainder = arb(0, ((last - coefficients[-1]) * reach).abs_upper())
    return arb_poly([coefficients[0] + remainder, *coefficients[1:]])


def _sign_on(polynomial: arb_poly, span: Interval) -> int | None:
    """The strict sign that it keeps on the closed span, by Descartes' rule on pieces."""
    if not (sign := sign_of(polynomial(span.lo))):
        return None
    pieces = Bisection([(span.lo, span.hi)], _MOST_PIECES, steps=_STEPS_A_PIECE, widest_first=True)
    for lo, hi in pieces:
        # With t = lo + (hi - lo)/(1 + y), this is p(t) (1 + y)^degree, for y from 0 to infinity.
        on_unit = polynomial(arb_poly([lo, hi - lo]))
        terms = arb_poly(on_unit.coeffs()[::-1])(arb_poly([1, 1])).coeffs()
        if not sign * polynomial(hi) > 0:
            return None
        if not all(sign * term >= 0 for term in terms):
            middle = ((lo + hi) / 2).mid()
            pieces.divide((lo, middle), (middle, hi))
    return sign if pieces.is_complete else None


@lru_cache(maxsize=1024)
def _order_of_zero(f: sy.Expr, x: sy.Symbol, place: sy.Expr, bits: int) -> int:
    """How many of the first coefficients there are exactly 0. Balls tell how many to try."""
    balls = ball_coefficients(f, x, ball_at(place, {})) or []
    count = next((k for k, ball in enumerate(balls[:-1]) if not ball.contains(0)), 0)
    if all(ball.is_zero() for ball in balls[:count]):
        return count
    with suppress(*_FAILURES), at_most(_EXACT_STEPS):
        if all(constant_sign(c) == 0 for c in exact_coefficients(f, x, place, count)):
            return count
    return 0


@lru_cache(maxsize=4096)
def _continued(f: sy.Expr, x: sy.Symbol, place: sy.Expr, bits: int) -> sy.Expr:
    """The same function, with each removable pole at the place, as in log(sin(x)/x), removed."""
    poles = {p for p in f.atoms(sy.Pow) if p.base == x - place and p.exp.is_Integer and p.exp < 0}

    def continued(g: sy.Expr) -> sy.Expr:
        if g in poles or not g.has(*poles):
            return g
        if g.is_Pow and g.exp.has(*poles):
            exponent = continued(g.exp * sy.log(g.base, evaluate=False))
            return sy.exp(exponent, evaluate=False) if exponent.has(Quotient) else g
        for pole in poles.intersection(sy.Mul.make_args(g)):
            top, k = sy.Mul(*(part for part in g.args if part != pole)), -int(pole.exp)
            if k <= min(_MOST_REMOVED, _order_of_zero(top, x, place, bits)):
                return Quotient(top, k)
        parts = tuple(map(continued, g.args))
        is_analytic = g.is_Add or g.is_Mul or g.is_Pow or record_of(g).is_analytic
        return g.func(*parts, evaluate=False) if is_analytic and parts != g.args else g

    return continued(f) if poles else f


@lru_cache(maxsize=1024)
def _over_one_denominator(f: sy.Expr) -> tuple[sy.Expr, ...]:
    """Its factors, which stay analytic at a pole of f, or at a removable 0/0."""
    held: dict[sy.Expr, sy.Dummy] = {}

    def masked(g: sy.Expr) -> sy.Expr:
        if isinstance(g, sy.tan | sy.cot):
            return masked(stated(record_of(g).identity, g))
        if g.is_Add or g.is_Mul or (g.is_Pow and g.exp.is_Integer):
            return rebuild(g, [masked(part) for part in g.args])
        return g if g.is_Atom else held.setdefault(g, sy.Dummy())

    with suppress(*_FAILURES), at_most(_EXACT_STEPS):
        factors = sy.Mul.make_args(sy.together(masked(f)))
        return tuple(substitute(factor, {y: g for g, y in held.items()}) for factor in factors)
    return (f,)


def shows_beyond(x: sy.Symbol, point: sy.Expr, side: int, relation: Relation) -> bool:
    """From a point out to infinity on one side, as the stretch from 0 in t = 1/|x|."""
    if not side * ball_at(point, {}) > 0:
        return False
    turned = _at_reciprocal(relation.gap, x, side)
    return (
        turned is not None and Between(_T, sy.S.Zero, side / point).signs(turned) <= relation.signs
    )


@lru_cache(maxsize=1024)
def _at_reciprocal(f: sy.Expr, x: sy.Symbol, side: int) -> sy.Expr | None:
    """Written so that what is analytic at infinity is plainly so at t = 0."""

    def turned(g: sy.Expr) -> sy.Expr:
        if g == x or not g.has(x):
            return side / _T if g == x else g
        parts = [turned(part) for part in g.args]
        if record_of(g).is_analytic or (g.is_Pow and not g.exp.is_Integer):
            parts = [sy.Mul(*_over_one_denominator(part)) for part in parts]
        if isinstance(g, sy.atan):
            c, degree = parts[0].as_coeff_exponent(_T)
            if degree.is_negative and not c.free_symbols and (sign := constant_sign(c)):
                return sign * sy.pi / 2 - sy.atan(1 / parts[0])
        return rebuild(g, parts)

    with suppress(*_FAILURES), at_most(_EXACT_STEPS):
        return turned(f)
    return None
