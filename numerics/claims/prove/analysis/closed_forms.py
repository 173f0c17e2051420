"""The closed form of an integral, a sum or a supremum that is known to be finite."""

from collections.abc import Iterator
from itertools import islice

import sympy as sy

from .....theory.formulas.domains import domain
from .....theory.formulas.functions import record_of, substitute
from .....theory.formulas.products import coefficients
from .....theory.formulas.special import reduced
from .....theory.formulas.terms import Integral, Sum, Supremum, Term, terms_in
from ..branchless import branchless
from ..infinities import has_infinity
from ..reasoner import Premises, Reach
from .convergence import infinite_part
from .extrema import closed_supremum
from .kernels import by_kernels
from .pieces import ZERO, Piece
from .primitives import by_primitive
from .series import closed_sum

INTEGRATION, SUMMATION = "integration in closed form", "summation in closed form"
_MOST_PARTS, _MOST_KERNELS = 12, 3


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
        return None if asks_sympy else at.quietly(closed_supremum, Piece.of(term, at), at)
    if not isinstance(term, Integral | Sum):
        return None
    rule = _closed_integral if isinstance(term, Integral) else closed_sum
    found = at.quietly(lambda: rule(Piece.of(term, at), at, asks_sympy))
    return found and (found[0], branchless(reduced(found[1], at.known_sign), at))


def _closed_integral(piece: Piece, at: Premises, asks_sympy: bool) -> Found | None:
    """The first value in plain functions, or else the first of any kind."""
    special = None
    for how, value in _values(piece, at, asks_sympy):
        if not has_infinity(value) and at.holds(*domain(value)):
            if is_plain(simpler := reduced(value, at.known_sign)):
                return how, simpler
            special = special or (how, value)
    return special


def _values(piece: Piece, at: Premises, asks_sympy: bool) -> Iterator[Found]:
    if found := at.attempt(by_primitive, piece, at, asks_sympy, or_cases=True):
        yield found
    if asks_sympy:
        return
    yield from islice(by_kernels(piece, at), _MOST_KERNELS)
    terms = coefficients(piece.f, piece.x)
    parts = [(c, piece.with_f(g)) for g, c in terms.items()]
    if (piece.lo, piece.hi) in ((-sy.oo, sy.oo), (0, sy.pi)):
        parts = [(sy.S.One, half) for half in _folded(piece, at)]
    if 1 < len(parts) <= _MOST_PARTS and (found := at.attempt(_of_parts, parts, at)):
        yield found


def _folded(piece: Piece, at: Premises) -> list[Piece]:
    """One half, and the other reflected on to it."""
    centre = ZERO if piece.hi == sy.oo else piece.hi / 2
    kept, other = piece.cut_at(centre)[:: -1 if centre == 0 else 1]
    return [kept, other.changed(lambda u: 2 * centre - u, (kept.lo, kept.hi), at, -1)]


def _of_parts(parts: list[tuple[sy.Expr, Piece]], at: Premises) -> Found | None:
    ways, value = [], ZERO
    for factor, part in parts:
        if infinite_part(part, at) or not (found := _closed_integral(part, at, False)):
            return None
        ways.append(found[0])
        value += factor * found[1]
    return " and ".join(dict.fromkeys(ways)), value
