"""An estimate of a double integral, by a product of double exponential rules.

Such a rule is fast, and copes with singular and infinite ends, but it sees only its nodes. So its
value counts only for a gentle formula, or within an estimate from which no peak can hide.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, pairwise

import sympy as sy
from flint import arb, ctx

from ....theory.formulas.conditions import conjuncts
from ....theory.formulas.domains import derivative, domain, kinks
from ....theory.formulas.functions import substitute
from ....theory.formulas.terms import Integral, Term, terms_in
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most, spend
from ...arithmetic.balls import INFINITY, NAN
from ...arithmetic.closed_forms import ball_at, sizes_in
from .quadrature import UNBOUNDED

_STEPS = 80 * MILLION
_SPARE_BITS = 10
_GENTLE = 20
_FIRST_NODES, _MOST_NODES_A_BIT = 2, 4
_STEPS_A_NODE = 40
_LEAST_REACH, _MOST_REACH = 2, 9  # In t.

Names = Mapping[sy.Expr, arb]


def is_double(f: sy.Expr, x: sy.Symbol) -> bool:
    """Whether the terms that vary with x are integrals of closed forms, and there is one."""
    terms = [term for term in terms_in(f) if x in term.free_symbols]
    is_plain = (isinstance(t, Integral) and not sy.Tuple(*t.args).has(Term) for t in terms)
    return bool(terms) and all(is_plain)


def is_gentle(formula: sy.Basic) -> bool:
    """Whether its numbers are too moderate to set a scale that the nodes would miss."""
    return all(size <= _GENTLE and size * _GENTLE >= 1 for size in sizes_in(formula))


def by_product_rule(
    f: sy.Expr, x: sy.Symbol, places: Sequence[sy.Expr], bits: int, known: Names
) -> arb:
    """The integral over the pieces between the `places`; not finite if the rule gave none."""
    ball = UNBOUNDED
    # Beside an end like 1/sqrt(1 - x), the nodes come within 2^(-2 bits) of it.
    with working_precision(3 * (bits + _SPARE_BITS)), at_most(_STEPS, traced=False):
        ends = [_end(place, {}) for place in places]
        for ball in _integrals(f, x, ends, known, bits):  # noqa: B007
            pass  # If the work runs out, the last one stands.
    return ball if ball.is_finite() else UNBOUNDED


def _integrals(
    f: sy.Expr, x: sy.Symbol, ends: Sequence[arb], names: Names, bits: int
) -> Iterator[arb]:
    """Ever better ones. The piece with the largest error is refined first."""
    inner = [term for term in terms_in(f) if term not in names]

    def height(place: arb, wanted: int) -> arb:
        there = {**names, x: place}
        for term in inner:
            there[term] = _inner(term, {**names, x: place}, wanted)
        return ball_at(f, there)

    rules = [_Trapezoid(height, a, b, bits) for a, b in pairwise(ends)]
    while True:
        total = sum((rule.ball for rule in rules), arb(0))
        yield total
        size = sum((rule.mass for rule in rules), arb(0))
        worst = max(rules, key=lambda rule: rule.error)
        is_done = worst.error <= (size * arb(2) ** -bits).max(total.rad() / (4 * len(rules)))
        if is_done or worst.nodes >= _MOST_NODES_A_BIT * bits or not total.is_finite():
            return
        worst.refine(size)


def _inner(term: Integral, names: Names, bits: int) -> arb:
    f, y, _, *typed = term.args
    lo, hi = (_end(end, names) for end in typed)
    way = -1 if lo > hi else 1
    lo, hi = (lo, hi)[::way]
    cuts = (ball_at(cut, names) for cut in _cuts(term))
    inside = sorted((cut for cut in cuts if lo < cut < hi), key=arb.mid)
    *_, last = _integrals(f, y, [lo, *inside, hi], names, bits)
    return way * last


class _Trapezoid:
    """The trapezoid rule in t, after x = tanh(pi/2 sinh t) or x = exp(pi/2 sinh t).

    There are `nodes` in a unit of t. `height` takes a place, and the bits that matter there.
    """

    def __init__(self, height: Callable[[arb, int], arb], a: arb, b: arb, bits: int) -> None:
        self._height, self._ends, self._bits = height, (a, b), bits
        self._goal, self._change, self._reach = arb(2) ** -(bits + 4), arb(0), {1: 0.0, -1: 0.0}
        self.nodes, self.mass, self.error = _FIRST_NODES, arb(0), arb(0)
        self._sum = (
            self._walk(1, count(0), arb(0)) + self._walk(-1, count(1), arb(0))
        ) / self.nodes
        self.refine(self.mass)
        self.refine(self.mass)

    @property
    def ball(self) -> arb:
        return self._sum + arb(0, self.error)

    def refine(self, size: arb) -> None:
        """Halve the step. Each halving is taken to gain at least half the digits of the last."""
        self.nodes, self.mass, coarse = 2 * self.nodes, self.mass / 2, self._sum
        between = sum((self._walk(way, count(1, 2), size) for way in (1, -1)), arb(0))
        self._sum = coarse / 2 + between / self.nodes
        change = abs(self._sum.mid() - coarse.mid()).upper()
        gain = (change / self._change).sqrt() if change < self._change else arb(1)
        self.error, self._change = (2 * change * gain).upper(), change

    def _walk(self, way: int, indices: Iterator[int], size: arb) -> arb:
        """From the middle towards one end, until the terms are negligible or lost in rounding."""
        total, last, wanted = arb(0), INFINITY, self._bits + _SPARE_BITS
        for k in indices:
            spend(_STEPS_A_NODE)
            place, weight = self._node(way, k)
            term, t = weight * self._height(place, wanted), k / self.nodes
            if term.rad() > size * self._goal > 0 and wanted < self._bits:
                term = weight * self._height(place, self._bits + _SPARE_BITS)
            height = term.abs_upper()
            negligible = size.max(self.mass).max(term.abs_lower()) * self._goal
            is_lost = t > _LEAST_REACH and not term.rad() <= last + negligible
            if is_lost or t > _MOST_REACH or not term.is_finite():
                return total + arb(0, last * self.nodes) if t > _LEAST_REACH else NAN
            total += term
            self.mass += term.abs_lower() / self.nodes
            if height > negligible:
                self._reach[way] = max(self._reach[way], t)
            elif height <= last and t > max(_LEAST_REACH, self._reach[way]):
                total += arb(0, height * self.nodes)
                break
            wanted = self._bits + _SPARE_BITS
            if height <= last:  # A small term needs few bits, and the next is likely to be smaller.
                octaves = _octave(height) - _octave(negligible)
                wanted = min(wanted, max(0, octaves) + _SPARE_BITS)
            last = height
        return total

    def _node(self, way: int, k: int) -> tuple[arb, arb]:
        """Its place and weight. At most one end is infinite."""
        (a, b), (far, slope) = self._ends, _growth(k / self.nodes, ctx.prec)
        if a.is_finite() and b.is_finite():
            share = 1 / (1 + far * far)
            gap = (b - a) * share
            return b - gap if way > 0 else a + gap, 2 * slope * gap * (1 - share)
        gap = far if way > 0 else 1 / far
        return a + gap if a.is_finite() else b - gap, slope * gap


@lru_cache(maxsize=8192)
def _growth(place: float, bits: int) -> tuple[arb, arb]:
    """exp(pi/2 sinh t), and the slope of its logarithm."""
    t = arb(place)
    return (arb.pi() / 2 * t.sinh()).exp(), arb.pi() / 2 * t.cosh()


def _octave(size: arb) -> int:
    mantissa, exponent = size.mid().man_exp()
    return int(exponent) + mantissa.bit_length()


def _end(end: sy.Expr, names: Names) -> arb:
    return arb(float(end)) if end.is_infinite else ball_at(end, names)


@lru_cache(maxsize=64)
def _cuts(term: Integral) -> list[sy.Expr]:
    """0, and the zeros of the inner integrand's kinks, poles and powers' bases, if linear."""
    f, y, inside, _, _ = term.args
    needs = (*conjuncts(inside), *domain(f))
    gaps = [*kinks(f, y), *(relation.gap for need in needs for relation in need.relations())]
    squared = (power.base for power in sy.ordered(f.atoms(sy.Pow)))
    slopes = {gap: derivative(gap, y) for gap in (*gaps, *squared)}
    lines = ((gap, slope) for gap, slope in slopes.items() if slope != 0 and not slope.has(y))
    zeros = (-substitute(gap, {y: sy.S.Zero}) / slope for gap, slope in lines)
    return list(dict.fromkeys([sy.S.Zero, *zeros]))
