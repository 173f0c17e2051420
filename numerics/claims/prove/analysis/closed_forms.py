"""The closed form of an integral, a sum or a supremum that is known to be finite."""

from itertools import islice

import sympy as sy

from .....theory.formulas.conditions import AllOf
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import record_of, substitute
from .....theory.formulas.special import reduced
from .....theory.formulas.terms import Integral, Sum, Supremum, Term, terms_in
from ..products import coefficients
from ..reasoner import Premises, Reach
from .convergence import infinite_part
from .extrema import closed_supremum
from .kernels import by_kernels
from .pieces import ZERO, Piece
from .primitives import by_primitive
from .series import closed_sum

INTEGRATION, SUMMATION = "integration in closed form", "summation in closed form"
_MOST_PARTS = 12


Found = tuple[str, sy.Expr]  # How, and what.


def closed(f: sy.Basic, at: Premises, reach: Reach) -> sy.Basic:
    """With each term in closed form that has one."""
    values = {}
    for term in terms_in(f):
        near = at.around(term)
        found = at.once(_closed_form, term, near, False)
        if found is None and reach is Reach.THOROUGH:
            found = at.once(_closed_form, term, near, True)
        if found is not None and (reach or is_plain(found[1])):
            how, values[term] = found
            method = {Integral: INTEGRATION, Sum: SUMMATION}.get(type(term), "a maximum")
            at.by(method, "{} = {}, by {}", term, values[term], how)
    return substitute(f, values)


def is_plain(f: sy.Expr) -> bool:
    calls = (call for call in f.atoms(sy.Function) if not isinstance(call, sy.polygamma))
    return not any(len(call.args) > 1 and record_of(call).is_analytic for call in calls)


def _closed_form(term: Term, at: Premises, asks_sympy: bool) -> Found | None:
    if isinstance(term, Supremum):
        return None if asks_sympy else closed_supremum(Piece.of(term, at), at)
    if not isinstance(term, Integral | Sum):
        return None
    rule = _closed_integral if isinstance(term, Integral) else closed_sum
    found = at.quietly(lambda: rule(Piece.of(term, at), at, asks_sympy))
    return found and (found[0], reduced(found[1], at.known_sign))


def _closed_integral(piece: Piece, at: Premises, asks_sympy: bool) -> Found | None:
    def is_valid(found: Found | None) -> bool:
        return (
            found is not None
            and not found[1].has(sy.oo, -sy.oo, sy.nan, sy.zoo)
            and at.holds(AllOf(*domain(found[1])))
        )

    if (
        is_valid(found := at.attempt(lambda: by_primitive(piece, at, asks_sympy), or_cases=True))
        or asks_sympy
    ):
        return found if is_valid(found) else None
    if (piece.lo, piece.hi) in ((-sy.oo, sy.oo), (0, sy.pi)):
        centre = ZERO if piece.hi == sy.oo else sy.pi / 2
        return _of_parts(
            [
                next(half.from_ends(at)) if centre == 0 else half
                for half in _folded(piece, centre, at)
            ],
            at,
        )
    special = None
    for how, value in filter(is_valid, islice(by_kernels(piece, at), 3)):
        if is_plain(simpler := reduced(value, at.known_sign)):
            return how, simpler
        special = special or (how, value)
    terms = coefficients(piece.f, piece.x)
    if 1 < len(terms) <= _MOST_PARTS:
        by_parts = at.attempt(
            lambda: _of_parts([piece.with_f(g) for g in terms], at, [*terms.values()])
        )
        return by_parts if by_parts and (is_plain(by_parts[1]) or not special) else special
    return special


def _folded(piece: Piece, centre: sy.Expr, at: Premises) -> list[Piece]:
    """The lower half, and the upper one reflected on to it."""
    lower, upper = piece.cut_at(centre)
    return [lower, upper.changed(lambda u: 2 * centre - u, (lower.lo, centre), at, -1)]


def _of_parts(
    parts: list[Piece], at: Premises, factors: list[sy.Expr] | None = None
) -> Found | None:
    ways, value = [], ZERO
    for part, factor in zip(parts, factors or [1] * len(parts), strict=True):
        if infinite_part(part, at) or not (found := _closed_integral(part, at, False)):
            return None
        ways.append(found[0])
        value += factor * found[1]
    return " and ".join(dict.fromkeys(ways)), value
