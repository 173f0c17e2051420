"""A supremum that the prover does not find in closed form.

That of a closed form is enclosed by branch and bound. As for an integral, each piece of the range
is followed in the logarithm towards both of its ends, so no peak is too narrow or too far.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.asymptotics.germs import Asymptotics
from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from ....theory.formulas.domains import STEPS, domain
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_truth
from ....theory.formulas.terms import Limit, Supremum, Term, terms_in
from ....theory.precision import working_precision
from ...arithmetic.balls import INFINITY
from ...arithmetic.closed_forms import Evaluate, rational
from ...arithmetic.intervals import WHOLE, Interval
from ...enclosures.bisection import Bisection, halfway
from ...enclosures.refinement import Box, by_slopes, slope_of
from ..prove.analysis.extrema import has_a_moving_body
from .cuts import halves_of, pieces_of
from .exact import closed_form
from .orders import RealOrders, T
from .quadrature import Half, Stretch
from .scan import scanned_supremum

_U = sy.Dummy("u")
_FINEST = 100  # Bits, beyond those asked for, in the place of a cell.
_LEAST_BITS = 8


class _Cell(NamedTuple):
    """Between two offsets in u; with no `hi`, out to the end. The `needs` are still to be shown."""

    stretch: Stretch
    lo: fmpq
    hi: fmpq | None
    needs: list[Condition]

    @property
    def span(self) -> Interval:
        u = self.stretch.u
        return Interval.around(u(self.lo), INFINITY if self.hi is None else u(self.hi))


def supremum_value(term: Supremum, bits: int, evaluate: Evaluate) -> Number:
    f, x, inside, lo, hi = term.args
    if sy.Tuple(lo, hi).has(Term):
        return _between_balls(term, bits, evaluate)
    if Asymptotics().sign(hi - lo) <= 0:
        raise PrecisionError(f"the range of {term} was not shown to have a length")
    fixed = {t: evaluate(t, bits) for t in terms_in(f) if x not in t.free_symbols}
    exact = {t: number.value for t, number in fixed.items() if number.is_exact}
    known = {t: number.ball for t, number in fixed.items() if not number.is_exact}
    f, inside = substitute(f, exact), substitute(inside, exact)
    pieces = pieces_of(f, x, inside, lo, hi)
    halves = list(halves_of([p._replace(needs=p.needs + p.poles) for p in pieces]))
    at_cuts = [_value_at(f, x, inside, piece.lo, bits, evaluate) for piece in pieces[1:]]
    stretch = partial(Stretch, evaluate=evaluate, known=known)
    if set(terms_in(f)) <= known.keys():
        stretches = {stretch(f, x, half): _limit(f, x, half) for half in halves}
        number = _enclosed(stretches, at_cuts, bits)
    else:
        # Bounding 0 shows the needs that are in closed form. Evaluation tests the others.
        plain = (h._replace(needs=[n for n in h.needs if not n.has(Term)]) for h in halves)
        _enclosed({stretch(sy.S.Zero, x, half): None for half in plain}, [], bits)
        number = scanned_supremum(f, x, [stretch(f, x, half) for half in halves], bits, evaluate)
    refuse_a_jump(term, number, bits, evaluate)
    return resting_on([number, *fixed.values()], number.value)


def refuse_a_jump(term: Supremum, inner: Number, bits: int, evaluate: Evaluate) -> None:
    """A value at an end may not exceed the supremum between the ends."""
    f, x, inside, *ends = term.args
    for end in ends if f.has(*STEPS) or has_a_moving_body(f, x) else ():
        with suppress(InputError, UndefinedError):
            value = _value_at(f, x, inside, end, bits, evaluate) if end.is_finite else None
            if value is not None and _span(value).lo > _span(inner).hi:
                raise PrecisionError(f"the function in {term} jumps at {x.name} = {end}")


def _between_balls(term: Supremum, bits: int, evaluate: Evaluate) -> Number:
    """It lies between those over the narrowest and the widest range that the ends allow."""
    ends = [evaluate(end, bits) for end in term.args[3:]]
    lo, hi = (
        [end.value] * 2 if end.is_exact else [*map(rational, (end.ball.lower(), end.ball.upper()))]
        for end in ends
    )
    least = evaluate(Supremum(*term.args[:3], lo[1], hi[0]), bits)
    try:
        most = evaluate(Supremum(*term.args[:3], lo[0], hi[1]), bits)
    except UndefinedError:
        raise PrecisionError("a function could not be bounded beside an inexact end") from None
    value = least.value if least.is_infinite else least.ball.union(most.ball)
    return resting_on([least, most, *ends], value)


def _value_at(
    f: sy.Expr, x: sy.Symbol, inside: Condition, place: sy.Expr, bits: int, evaluate: Evaluate
) -> Number:
    """A cut belongs to no piece, but the function needs a value there too."""
    needs = AllOf(*(n for n in conjuncts(AllOf(inside, *domain(f))) if not n.has(Term, sy.oo)))
    if (holds := constant_truth(needs.at({x: place}))) is None:
        raise PrecisionError(f"a function was not shown to be defined at {x.name} = {place}")
    if not holds:
        raise UndefinedError(f"a function is undefined inside its range, at {x.name} = {place}")
    return evaluate(substitute(f, {x: place}), bits)


def _limit(f: sy.Expr, x: sy.Symbol, half: Half) -> Number | None:
    """The exact one at the half's end, from inside."""
    near = AllOf() if half.end.is_infinite else Relation(">", half.side * (x - half.end))
    form = closed_form(Limit.over(f, x, near, half.end, sy.S.Zero))
    return None if form is None else Number(form, Evidence.EXACT)


def _enclosed(limits: Mapping[Stretch, Number | None], values: list[Number], bits: int) -> Number:
    """Each stretch comes with its limit, if that is known. `values` are those between them."""
    taken = [*values, *(limit for limit in limits.values() if limit is not None)]
    with working_precision(2 * (bits + _FINEST) + max(s.lost_bits for s in limits)):
        spans = [_span(number) for number in taken]
        least = max((span.lo for span in spans), default=-INFINITY)
        most = -INFINITY  # Of the cells that are settled.
        first = [_Cell(stretch, fmpq(0), None, stretch.needs) for stretch in limits]
        pending = [(cell, INFINITY) for cell in first]  # Each with the bound of its parent.
        cells = Bisection(pending, 10**9, widest_first=True)
        budget = 500 + 12 * bits + 40 * len(first)
        for done, (cell, bound) in enumerate(cells):
            orders = RealOrders(cell.span, cell.stretch.known)
            needs = [need for need in cell.needs if not orders.shows(need)]
            if any(orders.shows(need.negated()) for need in needs[:1]):
                raise UndefinedError("a function is undefined on a part of its range")
            if not needs:
                top = _top(cell, orders, limits[cell.stretch] is not None)
                least, bound = max(least, top.lo), min(bound, top.hi)
            is_close = bound <= least or bound - least <= abs(least) * arb(2) ** -(bits + 2)
            is_spent = done > budget or (cell.hi or cell.lo).height_bits() > bits + _FINEST
            if needs and is_spent:
                raise PrecisionError("a function was not shown to be defined throughout its range")
            if is_spent or (is_close and not needs):
                most = max(most, bound)
            else:
                middle = halfway(cell.lo, cell.hi)
                halves = (cell._replace(hi=middle), cell._replace(lo=middle))
                cells.divide(*((half._replace(needs=needs), bound) for half in halves))
        for number, span in zip(taken, spans, strict=True):
            others = (s.hi for n, s in zip(taken, spans, strict=True) if n.value != number.value)
            if number.is_exact and max([most, *others]) <= span.lo:
                return number._replace(evidence=min(number.evidence, Evidence.ENCLOSED))
        ball = least.union(max([most, least, *(span.hi for span in spans)]))
    if not ball.is_finite():
        raise PrecisionError("a function could not be bounded on its range")
    return Number(ball, Evidence.ENCLOSED)


def _span(number: Number) -> Interval:
    return Interval.around(arb(float(number.value)) if number.is_infinite else number.ball)


def _top(cell: _Cell, orders: RealOrders, has_limit: bool) -> Interval:
    """A value that f takes on the cell, and one that it does not exceed, except by its limit."""
    f, known = orders.branch(cell.stretch.f), cell.stretch.known

    def enclose(box: Box) -> Interval:
        span: Interval = RealOrders(box[_U], known).value(f)
        return span

    plain, slope = orders.value(f), WHOLE
    with suppress(*SYMPY_FAILURES):
        derivative = -T * slope_of(f, T)
        if not f.has(*STEPS) and orders.shows(_smoothness(derivative)):
            slope = orders.value(derivative)
    start = enclose({_U: Interval.around(cell.stretch.u(cell.lo))})
    if cell.hi is None and has_limit and slope.lo >= 0:
        return Interval(start.lo, -INFINITY)
    most = plain.hi if slope is WHOLE else by_slopes(enclose, {_U: cell.span}, {_U: slope}).hi
    return Interval(max(start.lo, plain.lo), min(most, plain.hi))


@lru_cache(maxsize=256)
def _smoothness(slope: sy.Expr) -> Condition:
    return AllOf(*(need for need in domain(slope) if not need.has(sy.oo)))
