"""Definite integrals with numbers for all parameters.

The range is cut at the poles, kinks and centres that algebra finds, and each piece is followed in
the logarithm towards both of its ends. The cuts only save work: an enclosure holds without them.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sy
from flint import arb, fmpq

from ....theory.asymptotics.germs import Asymptotics, NoGermError, toward
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.terms import Integral, Limit, Sum, Term, terms_in
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import DEEP_BITS, Evaluate, rational
from ...arithmetic.intervals import Interval, interval_of
from ...enclosures.refinement import plainly
from .cuts import Piece, halves_of, pieces_of
from .estimates import CONFIRMING_BITS, ESTIMATE_BITS, EstimatedCell, agreed
from .orders import Known
from .product_rule import by_product_rule, is_double, is_gentle
from .quadrature import Cell, Stretch, refine, total_of
from .waves import wave_tail, waves_of

_STEPS = 2 * MILLION
_OTHER_SHARE = sy.Rational(5, 13)  # Of a piece, so that a second rule shares no node or edge.
_ROUGH_BITS, _SPARE_BITS = 80, 6
_MOST_NESTED_CELLS = 40
_MOST_ESTIMATED_CELLS = 120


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
        number = _over(f, x, pieces_of(f, x, inside, lo, hi), bits, evaluate, known)
    value = direction * number.value
    for end in (end.ball for end in ends if not end.is_exact):
        box = {x: Interval.around(end), **{t: Interval.around(ball) for t, ball in known.items()}}
        height = interval_of(f, box).ball
        if number.is_infinite or not (height.is_finite() and plainly(inside, box)):
            raise PrecisionError("an integrand could not be bounded beside an inexact end")
        value += arb(0, end.rad() * height.abs_upper())
    return resting_on([number, *ends, *fixed.values()], value)


def _over(
    f: sy.Expr, x: sy.Symbol, pieces: list[Piece], bits: int, evaluate: Evaluate, known: Known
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
    stretches = [stretch(f, x, half) for half in halves_of(pieces)]
    unbounded = (s.half for s in stretches if not s.has_bounded_tail)
    tails = [_infinite_part(f, x, half.end, half.side) for half in unbounded]
    if infinite := {*tails, *(p.value for p in parts if p.is_infinite)} & {sy.oo, -sy.oo}:
        if len(infinite) > 1:
            raise UndefinedError("an integral diverges to both oo and -oo")
        # A cell is unbounded until its needs are shown, so the integral of 0 tests the poles.
        halves = halves_of([p._replace(needs=p.needs + p.poles) for p in pieces])
        cells = (Cell(stretch(sy.S.Zero, x, half), 1, fmpq(0), None) for half in halves)
        totals = (total_of(refine([cell], 1, _MOST_NESTED_CELLS)) for cell in cells)
        if None in tails or any(total is None for total in totals):
            raise PrecisionError("an integral diverges at one place, and is unsettled at another")
        return resting_on(parts, infinite.pop())
    number = _enclosed(stretches, bits)
    if number is None and is_double(f, x):
        number = _double(f, x, pieces, stretches, bits)
    number = number or _estimated(stretches, bits)
    if number.evidence == Evidence.CONFIRMED:
        second = _estimated([stretch(f, x, half) for half in halves_of(pieces, _OTHER_SHARE)], bits)
        number = agreed(number, second, "quadratures of an integral")
    return resting_on([number, *parts], sum((part.ball for part in parts), number.ball))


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


def _double(
    f: sy.Expr, x: sy.Symbol, pieces: Sequence[Piece], stretches: Sequence[Stretch], bits: int
) -> Number:
    """By the product rule, alone if the formula is too gentle to hide anything from it."""
    places, known = [pieces[0].lo, *(piece.hi for piece in pieces)], stretches[0].known
    aim = CONFIRMING_BITS if bits <= _ROUGH_BITS else bits - _SPARE_BITS
    is_defined = all(need.has(Term) for piece in pieces for need in piece.needs + piece.poles)
    if is_defined and is_gentle(f):
        ball = by_product_rule(f, x, places, aim, known)
        if ball.rel_accuracy_bits() >= ESTIMATE_BITS:
            return Number(ball, Evidence.ESTIMATED)
    rough = _estimated(stretches, min(bits, _ROUGH_BITS))
    ball = by_product_rule(f, x, places, aim, known) if bits > _ROUGH_BITS else rough.ball
    is_better = ball.rad() < rough.ball.rad() and ball.overlaps(rough.ball)
    return Number(ball, Evidence.ESTIMATED) if is_better else rough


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
