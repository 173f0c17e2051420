"""Definite integrals with numbers for all parameters.

The range is cut at the poles, kinks and centres that algebra finds, and each piece is followed in
the logarithm towards both of its ends. The cuts only save work: an enclosure holds without them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.asymptotics.germs import Asymptotics, NoGermError, toward
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import Condition, Relation, conjuncts
from ....theory.formulas.domains import domain, kinks
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign, constant_truth
from ....theory.formulas.terms import Integral, Limit, Sum, Term, terms_in
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import DEEP_BITS, Evaluate, rational
from ...arithmetic.intervals import Interval, interval_of
from ...enclosures.refinement import Box, plainly
from ...enclosures.zeros import Roots, in_order, inward, roots, simplest_between
from .estimates import CONFIRMING_BITS, ESTIMATE_BITS, EstimatedCell, agreed
from .orders import KINKED, Known
from .quadrature import Cell, Half, Stretch, refine, total_of
from .waves import wave_tail, waves_of, zeros_between

_STEPS = 2 * MILLION
_OTHER_SHARE = sy.Rational(5, 13)  # Of a piece, so that a second rule shares no node or edge.
_MOST_NESTED_CELLS = 40
_MOST_ESTIMATED_CELLS = 120


class _Piece(NamedTuple):
    """The integrand's `needs` are not yet shown to hold between the ends. The `poles` are needs
    that fail at isolated points at most, which matters only if the integrand is unbounded there."""

    lo: sy.Expr
    hi: sy.Expr
    needs: list[Condition]
    poles: list[Condition]


def integral_value(term: Integral, bits: int, evaluate: Evaluate) -> Number:
    f, x, inside, *typed = term.args
    fixed = {t: evaluate(t, bits) for t in terms_in(f) if x not in t.free_symbols}
    if exact := {t: number.value for t, number in fixed.items() if number.is_exact}:
        f, inside = substitute(f, exact), substitute(inside, exact)
    known = {t: number.ball for t, number in fixed.items() if not number.is_exact}
    ends = [evaluate(end, bits) for end in typed]
    lo, hi = (end.value if end.is_exact else rational(end.value) for end in ends)
    direction = 0 if lo == hi else Asymptotics().sign(hi - lo)
    number = Number(arb(0), Evidence.ENCLOSED)
    if direction:
        lo, hi = (lo, hi)[::direction]
        number = _over(f, x, _pieces(f, x, inside, lo, hi), bits, evaluate, known)
    value = direction * number.value
    for end in (end.ball for end in ends if not end.is_exact):
        box = {x: Interval.around(end), **{t: Interval.around(ball) for t, ball in known.items()}}
        height = interval_of(f, box).ball
        if number.is_infinite or not (height.is_finite() and plainly(inside, box)):
            raise PrecisionError("an integrand could not be bounded beside an inexact end")
        value += arb(0, end.rad() * height.abs_upper())
    return resting_on([number, *ends, *fixed.values()], value)


def _pieces(f: sy.Expr, x: sy.Symbol, inside: Condition, lo: sy.Expr, hi: sy.Expr) -> list[_Piece]:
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
        raise PrecisionError("the integrand's singular points could not be put in order")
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
            raise UndefinedError(f"an integrand is undefined at {x.name} = {middle}")
        unsettled = [n for n, verdict in zip(needs, verdicts, strict=True) if verdict is None]
        poles = [n for n in unsettled if _is_analytic_pole(n) and constant_truth(n.at({x: middle}))]
        pieces.append(_Piece(a, b, [need for need in unsettled if need not in poles], poles))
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


def _over(
    f: sy.Expr, x: sy.Symbol, pieces: list[_Piece], bits: int, evaluate: Evaluate, known: Known
) -> Number:
    stretch = partial(Stretch, evaluate=evaluate, known=known)
    parts: list[Number] = []
    for index, way in ((0, -1), (-1, 1)):
        piece = pieces[index]
        inner, outer = (piece.lo, piece.hi)[::way]
        is_clear = outer.is_infinite and not piece.needs and f.has(sy.sin, sy.cos)
        if is_clear and (waves := waves_of(substitute(f, {x: way * x}), x)):
            start, tail = wave_tail(waves, x, way * inner, bits, evaluate)
            lo, hi = (inner, way * start)[::way]
            pieces[index] = piece._replace(lo=lo, hi=hi)
            parts.append(tail)
    stretches = [stretch(f, x, half) for half in _halves(pieces)]
    unbounded = (s.half for s in stretches if not s.has_bounded_tail)
    tails = [_infinite_part(f, x, half.end, half.side) for half in unbounded]
    if infinite := {*tails, *(p.value for p in parts if p.is_infinite)} & {sy.oo, -sy.oo}:
        if len(infinite) > 1:
            raise UndefinedError("an integral diverges to both oo and -oo")
        # A cell is unbounded until its needs are shown, so the integral of 0 tests the poles.
        halves = _halves([p._replace(needs=p.needs + p.poles) for p in pieces])
        cells = (Cell(stretch(sy.S.Zero, x, half), 1, fmpq(0), None) for half in halves)
        totals = (total_of(refine([cell], 1, _MOST_NESTED_CELLS)) for cell in cells)
        if None in tails or any(total is None for total in totals):
            raise PrecisionError("an integral diverges at one place, and is unsettled at another")
        return resting_on(parts, infinite.pop())
    number = _enclosed(stretches, bits) or _estimated(stretches, bits)
    if number.evidence == Evidence.CONFIRMED:
        second = _estimated([stretch(f, x, half) for half in _halves(pieces, _OTHER_SHARE)], bits)
        number = agreed(number, second, "quadratures of an integral")
    return resting_on([number, *parts], sum((part.ball for part in parts), number.ball))


def _halves(pieces: Sequence[_Piece], share: sy.Rational = sy.S.Half) -> Iterator[Half]:
    for a, b, needs, _ in pieces:
        if a.is_infinite or b.is_infinite:
            end, side = (b, -1) if a.is_infinite else (a, 1)
            yield Half(end, side, 2 * share, needs)
            yield Half(side * sy.oo, -side, end + side * 2 * share, needs)
        else:
            yield Half(a, 1, (b - a) * share, needs)
            yield Half(b, -1, (b - a) * (1 - share), needs)


def _enclosed(stretches: Sequence[Stretch], bits: int) -> Number | None:
    """None if only an estimate can be tried."""
    terms = [term for stretch in stretches for term in stretch.terms]
    is_bounded = (stretch.has_bounded_tail for stretch in stretches)
    if not (all(isinstance(term, Integral) for term in terms) and all(is_bounded)):
        return None
    most = _MOST_NESTED_CELLS if terms else 200 + 5 * bits + 20 * len(stretches)
    cells = refine([Cell(stretch, bits, fmpq(0), None) for stretch in stretches], bits, most)
    total = total_of(cells, ESTIMATE_BITS - 10 if terms else 8)
    if total is not None:
        return Number(total, min(stretch.evidence for stretch in stretches))
    if terms:
        return None
    raise PrecisionError("quadrature failed at a peak, a singularity or fast oscillation")


def _estimated(stretches: Sequence[Stretch], bits: int) -> Number:
    """CONFIRMED here says that a rule on other nodes may now confirm it."""
    terms = [term for stretch in stretches for term in stretch.terms]
    aim = min(bits, CONFIRMING_BITS if bits >= DEEP_BITS or not terms else ESTIMATE_BITS)
    kinds = {s: Cell if not s.terms and s.has_bounded_tail else EstimatedCell for s in stretches}
    first = [kind(stretch, aim, fmpq(0), None) for stretch, kind in kinds.items()]
    cells = refine(first, aim, _MOST_ESTIMATED_CELLS + (0 if terms else 5 * aim))
    if (total := total_of(cells, 20)) is None:
        raise PrecisionError("an integral could not be bounded, and its estimates did not settle")
    # An inner integral, sum or limit can have a peak that none of its parts shows.
    can_confirm = bits >= DEEP_BITS and not any(term.has(Integral, Sum, Limit) for term in terms)
    most = Evidence.CONFIRMED if can_confirm else Evidence.ESTIMATED
    evidence = [cell.evidence for cell in cells] + [stretch.evidence for stretch in stretches]
    return Number(total, min(most, *evidence))


@lru_cache(maxsize=256)
def _infinite_part(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr | None:
    """oo or -oo if the integral diverges at this end, 0 if it converges, and None if unknown."""
    rules, g = Asymptotics(), toward(f, x, end, side)
    with suppress(NoGermError), at_most(_STEPS):
        return sy.S.Zero if rules.converges(g) else rules.eventual_sign(g) * sy.oo
    return None
