"""What each hint gives, once its side conditions are proved: a relation between integrals."""

from collections.abc import Callable, Iterable

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.claims.hints import Hint
from .....theory.formulas.arbitrary import Arbitrary, instance
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import derivative
from .....theory.formulas.products import unsigned_part
from .....theory.formulas.terms import Term
from ..analysis.leibniz import smoothness
from ..analysis.pieces import ONE, ZERO, Piece, fresh
from ..infinities import has_infinity
from ..reasoner import Premises
from .ends import Approach
from .forms import require_continuous, slope
from .knowledge import OpenError, Stretch, need
from .obligations import being_real, establish
from .trends import way_of
from .values import finite_integral

PARTS, CORRELATION = "integration by parts", "the correlation inequality"
CAUCHY_SCHWARZ, JENSEN = "the Cauchy-Schwarz inequality", "Jensen's inequality"


def fact_from(hint: Hint, at: Premises) -> Relation:
    _require_real((hint.lo, hint.hi), at)
    lo, hi = at.resolved(hint.lo), at.resolved(hint.hi)
    if at.known_sign(hi - lo) != 1:
        raise OpenError("{}", Relation("<", lo, hi))
    is_positive = bool(lo.is_positive or lo == 0)
    x = fresh(hint.x.name, at, *hint.formulas, lo, hi, positive=is_positive)
    piece = Piece(ZERO, x, lo, hi)
    inside = piece.inside(at)
    formulas = [*hint.formulas]
    own = 2 if hint.rule == "jensen" else 0  # Those are not functions of x.
    typed = [instance(f, {hint.x: x}) for f in formulas[own:]]
    _require_real((f for f in typed if f.has(Term)), inside)
    formulas[own:] = map(inside.resolved, typed)
    for f in formulas[own:]:
        if has_infinity(f):
            raise OpenError("{} is finite", f)
        require_continuous(f, x, inside)
    rules: dict[str, Callable[..., Relation]] = {
        "parts": _by_parts,
        "correlation": _by_correlation,
        "cauchy_schwarz": _by_cauchy_schwarz,
        "jensen": _by_jensen,
    }
    return rules[hint.rule](piece, at, *formulas)


def _require_real(formulas: Iterable[sy.Expr], at: Premises) -> None:
    """Or outright infinite. Else the goal might follow from the mere value of a hint's fact."""
    needs = (own for f in formulas if f not in (sy.oo, -sy.oo) for own in being_real(f))
    at.quietly(establish, AllOf(*needs), (), at)


def _by_parts(piece: Piece, at: Premises, F: sy.Expr) -> Relation:
    """The integral of F' is the change in F."""
    x = piece.x
    integral = finite_integral(piece.with_f(slope(F, x, piece.inside(at))), at)
    first, last = (_boundary(F, Approach(x, end, side, at)) for end, side in piece.ends)
    sentence = "{} has an integrable slope, and tends to {} and {} at the ends"
    at.by(PARTS, sentence, F, first, last)
    return Relation("==", integral, last - first)


def _boundary(F: sy.Expr, way: Approach) -> sy.Expr:
    """F has a limit, as F' is integrable. It is 0 if F over the distance is integrable too."""
    if (value := way.at.attempt(way.limit, F)) is not None and not value.is_infinite:
        return value
    distance = way.x if way.place.is_infinite else way.x - way.place
    try:
        way.require_integrable(F / distance)
    except NoGermError as obstacle:
        words = "the limit of {} as {} tends to {} is known"
        raise OpenError(words, F, way.x, way.place, pivot=obstacle.constant) from None
    return ZERO


def _means(piece: Piece, at: Premises, weight: sy.Expr, *formulas: sy.Expr) -> list[sy.Expr]:
    """The integral of each against a weight that is not negative."""
    inside = piece.inside(at)
    if not inside.holds(Relation(">=", unsigned_part(weight, piece.x, inside)), depth=1):
        raise OpenError("the weight {} is not negative", weight)
    found = (finite_integral(piece.with_f(f * weight), at) for f in formulas)
    return [value if value.has(Arbitrary) else at.closed(value) for value in found]


def _by_correlation(
    piece: Piece, at: Premises, f: sy.Expr, g: sy.Expr, weight: sy.Expr
) -> Relation:
    ways = []
    for own in (f, g):
        if (way := way_of(own, piece.x, Stretch.between(piece.lo, piece.hi), at)) is None:
            raise OpenError("{} is monotone in {}", own, piece.x)
        ways.append(way or 1)
    mass, of_f, of_g, of_both = _means(piece, at, weight, ONE, f, g, f * g)
    words = (("rises" if way > 0 else "falls") for way in ways)
    sign = "positively" if ways[0] == ways[1] else "negatively"
    sentence = "{} %s and {} %s, so they are %s correlated under the weight {}"
    at.by(CORRELATION, sentence % (*words, sign), f, g, weight)
    return Relation(">=" if ways[0] == ways[1] else "<=", mass * of_both, of_f * of_g)


def _by_cauchy_schwarz(
    piece: Piece, at: Premises, f: sy.Expr, g: sy.Expr, weight: sy.Expr
) -> Relation:
    first, second, mixed = _means(piece, at, weight, f**2, g**2, f * g)
    at.by(
        CAUCHY_SCHWARZ, "{}, by Cauchy-Schwarz", found := Relation("<=", mixed**2, first * second)
    )
    return found


def _by_jensen(
    piece: Piece, at: Premises, convex: sy.Expr, u: sy.Symbol, f: sy.Expr, weight: sy.Expr
) -> Relation:
    """For a closed form that is convex, or concave, on the line or where f stays: above 0."""
    inside, v = piece.inside(at), fresh("u", at, convex, f, weight, piece.x)
    curve = instance(convex, {u: v})
    if not u.is_Symbol or curve.has(Term, Arbitrary):
        raise OpenError("{} is a closed form in {}", convex, u)
    values = at.given(Relation(">", v)) if inside.known_sign(f) == 1 else at
    need(values, smoothness(derivative(curve, v), v), smoothness(curve, v))
    bend = derivative(derivative(curve, v), v)
    op = next((op for op in (">=", "<=") if values.holds(Relation(op, bend), depth=1)), None)
    if op is None:
        raise OpenError("{} is convex or concave", convex)
    mass, of_f, of_curve = _means(piece, at, weight, ONE, f, instance(curve, {v: f}))
    if at.known_sign(mass) != 1:
        raise OpenError("the weight {} has a positive integral", weight)
    found = Relation(op, of_curve / mass, instance(curve, {v: of_f / mass}))
    at.by(JENSEN, "{}, by Jensen's inequality", found)
    return found
