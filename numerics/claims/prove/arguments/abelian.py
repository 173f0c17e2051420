"""Karamata's theorem for an unknown L that varies slowly: it comes out of an integral.

Let c > 0, and let (t/r)^e and (t/r)^-e have bounded means under the weight c, for some e > 0. As r
tends to the place where L varies slowly, Potter's bounds and the uniform convergence of L(u r)/L(r)
give that the integral of c L is asymptotic to L(r) times that of c.
"""

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.arbitrary import Arbitrary
from .....theory.formulas.functions import power
from .....theory.formulas.terms import Integral, Term, terms_in
from ..analysis.karamata import KARAMATA
from ..analysis.pieces import Piece
from ..reasoner import Premises
from .ends import Approach
from .forms import lone_call, moving


def with_slow_parts(f: sy.Expr, way: Approach, near: Premises) -> sy.Expr:
    """The limit of a product of powers of integrals, slow functions and closed forms."""
    x, closed, slow = way.x, sy.S.One, sy.S.One
    distance = x if way.place in (0, sy.oo) else way.side * (x - way.place)
    scales = [*dict.fromkeys((*(call.place for call in moving(f, x)), distance, 1 / distance))]
    for factor in sy.Mul.make_args(f):
        base, n = factor.as_base_exp()
        if isinstance(base, Integral) and base.has(Arbitrary) and n.is_Integer:
            found = (near.attempt(_pulled_out, base, r, way, near, or_cases=True) for r in scales)
            if (pair := next(filter(None, found), None)) is None:
                raise NoGermError
            closed, slow = closed * pair[1] ** n, slow * pair[0] ** n
        elif not factor.has(Arbitrary):
            closed *= factor
        elif terms_in(factor):
            raise NoGermError
        else:
            slow *= factor
    first, second = way.limit(slow), _closed_limit(closed, way)
    if first.is_infinite or second.is_infinite:
        raise NoGermError
    return first * second


def _closed_limit(f: sy.Expr, way: Approach) -> sy.Expr:
    return way.at.quietly(way.at.limit, f, way.x, way.place, way.side)


def _pulled_out(
    term: Term, r: sy.Expr, way: Approach, near: Premises
) -> tuple[sy.Expr, sy.Expr] | None:
    """L(r), and the integral of the rest."""
    piece = Piece.of(term, near)
    t, inside = piece.x, piece.inside(near)
    call = lone_call(piece.f, t)
    if call is None or call.place != t or not way.is_slow(call.at(r)):
        return None
    c = piece.with_f(piece.f / call)
    if c.f.has(Arbitrary) or inside.known_sign(c.f) != 1 or inside.known_sign(call) != 1:
        return None
    slow_place = way.limit(r)
    for end, side in piece.ends:  # Potter's upper bound holds wherever else L is bounded.
        if end.has(way.x):
            if way.limit(end) != slow_place:
                return None
        elif end != slow_place and not Approach(t, end, side, way.at).is_bounded(call):
            return None
    if inside.known_sign(t) != 1 or near.known_sign(r) != 1:
        return None

    def has_a_moment(e: sy.Expr) -> bool:
        moment = c.with_f(c.f * power(t, e)).integral / (power(r, e) * c.integral)
        return not _closed_limit(moment, way).is_infinite

    for side in (1, -1):
        if not any(near.attempt(has_a_moment, side * e) for e in _exponents(c, near, way)):
            return None
    near.by(KARAMATA, "{} ~ {}, by Karamata's theorem", term, call.at(r) * c.integral)
    return call.at(r), c.integral


def _exponents(c: Piece, near: Premises, way: Approach) -> list[sy.Expr]:
    """Positive numbers to try: half of the room that the power of t leaves, first."""
    index = c.product(near).powers.get(c.x, sy.S.Zero) + 1
    sign = None if index.has(way.x) else way.at.known_sign(index)
    return [*([sign * index / 2] if sign else []), sy.S.Half, sy.Rational(1, 100)]
