"""Where an expression in one variable is zero, and simple numbers between such places."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from itertools import pairwise
from math import floor
from typing import NamedTuple

import sympy as sy
from flint import arb, ctx

from ...theory.formulas.conditions import AllOf
from ...theory.formulas.functions import has_high_power, substitute
from ...theory.formulas.signs import constant_sign
from ...theory.formulas.terms import Root, Term
from ...theory.precision import working_precision
from ..arithmetic.balls import NAN
from ..arithmetic.closed_forms import LADDER, Point, ball_at, rational, sign_of
from .newton import Bracket, inside, narrowed

_NEAR = [sy.Rational(m, 8) * sy.Integer(10) ** e for e in range(-1, 2) for m in range(8, 80, 7)]
_SCALES = sorted({*_NEAR, *(sy.Integer(10) ** e for e in (-30, -12, -6, -3, -2, 2, 3, 6, 12, 30))})
WHOLE_LINE = [*(-scale for scale in reversed(_SCALES)), sy.S.Zero, *_SCALES]


class Roots(NamedTuple):
    """If `complete`, the expression keeps one sign between the places."""

    places: list[sy.Expr]
    complete: bool


def roots(expr: sy.Expr, x: sy.Symbol, point: Point, grid: Sequence[sy.Expr] = ()) -> Roots:
    """The zeros and poles in x, with other names at `point`. Sign changes on a `grid` count too.

    >>> x = sy.Symbol("x", real=True)
    >>> roots((x**2 - 2) / x, x, {})
    Roots(places=[0, -sqrt(2), sqrt(2)], complete=True)
    """
    found, complete = [], True
    for factor, coefficients in _factors(expr, x):
        numbers = [substitute(c, point) for c in coefficients]
        while numbers and constant_sign(numbers[0]) == 0:
            del numbers[0]
        places = _of_polynomial(numbers, x) if coefficients else None
        if places is None:
            complete = False
            places = _of_any(substitute(factor, point), x, grid) if grid else []
        found += places
    return Roots(found, complete)


@lru_cache(maxsize=1024)
def _factors(expr: sy.Expr, x: sy.Symbol) -> list[tuple[sy.Expr, list[sy.Expr]]]:
    """Each factor in x, with its coefficients if it is a polynomial."""
    if not expr.has(x) or isinstance(expr, sy.exp):
        return []
    if expr.is_Mul:
        return [factor for part in expr.args for factor in _factors(part, x)]
    if (expr.is_Pow and not expr.exp.has(x)) or isinstance(expr, sy.Abs):
        return _factors(expr.args[0], x)
    if isinstance(expr, sy.log):
        return _factors(expr.args[0] - 1, x) + _factors(expr.args[0], x)
    for choice in sy.ordered(expr.atoms(sy.Abs, sy.Min, sy.Max)):
        if choice.has(x) and not expr.has(Term):
            is_abs = isinstance(choice, sy.Abs)
            branches = (choice.args[0], -choice.args[0]) if is_abs else choice.args
            # A branch may cancel a pole, as in abs(u)/u, so the poles are taken from the whole.
            poles = [p.base for p in expr.atoms(sy.Pow) if not p.exp.is_nonnegative]
            parts = [*(substitute(expr, {choice: branch}) for branch in branches), *poles]
            return [factor for part in parts for factor in _factors(part, x)]
    if has_high_power(expr) or expr.has(Term, sy.oo, -sy.oo) or not expr.is_rational_function(x):
        return [(expr, [])]
    if expr.is_polynomial(x):
        return [(expr, sy.Poly(expr, x).all_coeffs())]
    return [factor for part in sy.together(expr).as_numer_denom() for factor in _factors(part, x)]


def _of_polynomial(coefficients: list[sy.Expr], x: sy.Symbol) -> list[sy.Expr] | None:
    if len(coefficients) < 2:
        return []
    are_plain = not any(c.has(Term, sy.zoo, sy.nan, sy.I) for c in coefficients)
    if not (are_plain and constant_sign(coefficients[0])):
        return None
    if len(coefficients) == 2:
        return [-coefficients[1] / coefficients[0]]
    if len(coefficients) == 3:
        a, b, c = coefficients
        sign = constant_sign(square := b * b - 4 * a * c)
        sides = {1: (-1, 1), 0: (0,), -1: ()}
        return None if sign is None else [(s * sy.sqrt(square) - b) / (2 * a) for s in sides[sign]]
    if not all(c.is_Rational for c in coefficients):
        return None
    places = []
    for factor, _ in sy.Poly(coefficients, x).factor_list()[1]:
        if factor.degree() < 3:
            places += _of_polynomial(factor.all_coeffs(), x) or []
        else:
            brackets = factor.intervals(eps=sy.Rational(1, 10**6))
            places += [Root.over(factor.as_expr(), x, AllOf(), *ends) for ends, _ in brackets]
    return places


def _of_any(expr: sy.Expr, x: sy.Symbol, grid: Sequence[sy.Expr]) -> list[sy.Expr]:
    if expr.has(Term) or not expr.has(x):
        return []
    with working_precision(LADDER[0]):
        signs = [(place, _sign_at(expr, x, place)) for place in grid]
        places = [place for place, sign in signs if sign == 0]
        known = [(place, sign) for place, sign in signs if sign is not None]
        for (lo, before), (hi, after) in sorted(pairwise(known), key=lambda pair: abs(pair[1][0])):
            if before * after < 0 and len(places) < 8:
                places += _in_bracket(expr, x, lo, hi)
    return places


def _in_bracket(expr: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> list[sy.Expr]:
    """A simple fraction if that is the root, a `Root` if f is continuous there, or nothing."""
    ball = bisect(expr, x, lo, hi, 80)
    if not ball_at(expr, {x: ball}).is_finite():
        return []
    simple = simplest_between(rational(ball.lower()), rational(ball.upper()))
    if constant_sign(substitute(expr, {x: simple})) == 0:
        return [simple]
    return [Root.over(expr, x, AllOf(), lo, hi)]


def _sign_at(expr: sy.Expr, x: sy.Symbol, place: sy.Expr) -> int | None:
    return sign_of(ball_at(expr, {x: ball_at(place, {})}))


def bisect(expr: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr, steps: int) -> arb:
    """A ball in which `expr` changes sign, given that it does between lo and hi."""
    start, left, right = _sign_at(expr, x, lo), ball_at(lo, {}), ball_at(hi, {})
    if not start:
        return left if start == 0 else left.union(right)
    whole = Bracket(left, right, inside(left, right))
    found = narrowed(lambda at: (-start * ball_at(expr, {x: at}), NAN), whole, steps)
    return found.low.union(found.high)


def located(place: sy.Expr) -> arb:
    """A ball around a constant that may hold roots."""
    inner = {
        r: bisect(r.args[0], r.args[1], r.args[3], r.args[4], ctx.prec) for r in place.atoms(Root)
    }
    return ball_at(place, inner)


def in_order(places: Iterable[sy.Expr], certain: bool = True) -> list[sy.Expr] | None:
    """The distinct places, in order. If two cannot be told apart, there is no `certain` answer."""
    unclear = []

    def compare(a: sy.Expr, b: sy.Expr) -> int:
        if a.is_Rational and b.is_Rational:
            return int(a.p * b.q - b.p * a.q)
        with working_precision(LADDER[0]):
            sign = sign_of(located(a) - located(b)) if (a - b).has(Root) else constant_sign(a - b)
        if sign is None:
            unclear.append(a)
        return sign or 0

    ordered = sorted(dict.fromkeys(places), key=cmp_to_key(compare))
    distinct = ordered[:1] + [b for a, b in pairwise(ordered) if compare(a, b)]
    return None if unclear and certain else distinct


def inward(lo: sy.Expr, hi: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    """The same ends if they are rational or infinite, and else rational ones just inside."""
    if all(end.is_Rational or end.is_infinite for end in (lo, hi)):
        return lo, hi
    for bits in LADDER[:3]:
        with working_precision(bits):
            a = lo if lo.is_Rational or lo.is_infinite else rational(located(lo).upper())
            b = hi if hi.is_Rational or hi.is_infinite else rational(located(hi).lower())
        if a < b:
            break
    return a, b


def integers_between(lo: sy.Expr, hi: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    """The first and last integer that may lie strictly between two ends."""

    def last_below(end: sy.Expr) -> sy.Expr:
        with working_precision(LADDER[1]):
            is_plain = end.is_Rational or end.is_infinite
            return sy.ceiling(end if is_plain else rational(located(end).upper())) - 1

    return -last_below(-lo), last_below(hi)


def integers_at(place: sy.Expr) -> list[sy.Expr]:
    """The integer that a constant may be, as log(8)/log(2) is; or none."""
    after, before = integers_between(place, place)
    if place.is_Integer:
        return [place]
    return [after] if after == before else []


def simplest_between(lo: sy.Expr, hi: sy.Expr) -> sy.Rational:
    """The fraction with the least denominator strictly between two rationals or infinities.

    >>> simplest_between(sy.Rational("0.33"), sy.Rational("0.34"))
    1/3
    """
    if lo.is_extended_negative:
        return sy.S.Zero if hi.is_extended_positive else -simplest_between(-hi, -lo)
    a, b = Fraction(lo.p, lo.q), None if hi.is_infinite else Fraction(hi.p, hi.q)
    p, q, r, s = 1, 0, 0, 1  # The continued fraction so far is (p z + q)/(r z + s).
    while b is not None and floor(a) + 1 >= b:
        whole = floor(a)
        p, q, r, s = p * whole + q, p, r * whole + s, r
        a, b = 1 / (b - whole) if b > whole else a, None if a == whole else 1 / (a - whole)
        if b is not None and a >= b:
            break
    z = floor(a) + 1
    return sy.Rational(p * z + q, r * z + s)
