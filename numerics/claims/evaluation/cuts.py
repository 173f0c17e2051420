"""Cut a range at the poles, kinks and centres that algebra finds, and test a function's needs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sy

from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import Condition, Relation, conjuncts
from ....theory.formulas.domains import domain, kinks
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign, constant_truth
from ....theory.formulas.terms import Term
from ...arithmetic.intervals import Interval, interval_of
from ...enclosures.refinement import Box, plainly
from ...enclosures.zeros import Roots, in_order, inward, roots, simplest_between
from .orders import KINKED
from .quadrature import Half
from .waves import zeros_between


class Piece(NamedTuple):
    """The function's `needs` are not yet shown to hold between the ends. The `poles` are needs
    that fail at isolated points at most, which matters only if the integrand is unbounded there."""

    lo: sy.Expr
    hi: sy.Expr
    needs: list[Condition]
    poles: list[Condition]


def pieces_of(f: sy.Expr, x: sy.Symbol, inside: Condition, lo: sy.Expr, hi: sy.Expr) -> list[Piece]:
    """Raises UndefinedError if a need fails throughout one of them."""
    span = Interval.around(interval_of(lo, {}).lo, interval_of(hi, {}).hi)
    box = {x: span.leaving_zero(0 in (lo, hi))}
    # That a term has a value is found by evaluating it.
    needs = [n for n in dict.fromkeys([*conjuncts(inside), *domain(f)]) if not n.has(sy.oo)]
    needs = [need for need in needs if not plainly(need, box)]
    gaps = [r.gap for need in needs for r in need.relations()] + kinks(f, x) + _centres(f, x)
    zeros = {gap: _zeros(gap, x, lo, hi, box) for gap in dict.fromkeys(gaps)}
    finite = [end for end in (lo, hi) if not end.is_infinite]
    places = in_order([*finite, *(p for r in zeros.values() for p in r.places if not p.has(Term))])
    if places is None:
        raise PrecisionError("a function's singular points could not be put in order")
    places = [-sy.oo, *places, sy.oo]

    def sign_at(place: sy.Expr, relation: Relation) -> int | None:
        found = zeros[relation.gap]
        is_steady = found.complete and not sy.Tuple(*found.places).has(Term)
        return constant_sign(substitute(relation.gap, {x: place})) if is_steady else None

    pieces = []
    for a, b in pairwise(places[places.index(lo) : places.index(hi) + 1]):
        middle = simplest_between(*inward(a, b)) if needs else a
        verdicts = [need.decided(partial(sign_at, middle)) for need in needs]
        if False in verdicts:
            raise UndefinedError(
                f"a function is undefined inside its range, at {x.name} = {middle}"
            )
        unsettled = [n for n, verdict in zip(needs, verdicts, strict=True) if verdict is None]
        poles = [n for n in unsettled if _is_analytic_pole(n) and constant_truth(n.at({x: middle}))]
        pieces.append(Piece(a, b, [need for need in unsettled if need not in poles], poles))
    return pieces


def _is_analytic_pole(need: Condition) -> bool:
    """Whether it says that an analytic function is not 0. Its zeros are isolated, or everywhere."""
    return isinstance(need, Relation) and need.op == "!=" and not need.has(*KINKED, Term)


def _zeros(gap: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr, box: Box) -> Roots:
    if gap.has(Term):
        return Roots([], complete=False)
    if len(interval_of(gap, box).signs()) == 1:
        return Roots([], complete=True)
    found = [zeros_between(g, x, lo, hi) or roots(g, x, {}) for g in sy.Mul.make_args(gap)]
    return Roots([place for r in found for place in r.places], all(r.complete for r in found))


def _centres(f: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """x and the linear parts of f. A scale is measured from the zero of one of them."""
    sums = [part for part in sy.ordered(f.atoms(sy.Add)) if part.free_symbols == {x}]
    return [x, *(s for s in sums if s.as_independent(x)[1].as_independent(x)[1] == x)]


def halves_of(pieces: Sequence[Piece], share: sy.Rational = sy.S.Half) -> Iterator[Half]:
    for a, b, needs, _ in pieces:
        if a.is_infinite or b.is_infinite:
            end, side = (b, -1) if a.is_infinite else (a, 1)
            yield Half(end, side, 2 * share, needs)
            yield Half(side * sy.oo, -side, end + side * 2 * share, needs)
        else:
            yield Half(a, 1, (b - a) * share, needs)
            yield Half(b, -1, (b - a) * (1 - share), needs)
