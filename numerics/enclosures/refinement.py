"""The range and signs of an expression on a box, or beside a point where it touches zero."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial

import sympy as sy
from flint import arb

from ...theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.domains import STEPS, derivative, domain
from ...theory.formulas.functions import has_high_power, substitute
from ...theory.formulas.signs import constant_sign
from ..arithmetic.closed_forms import ball_at, sign_of
from ..arithmetic.intervals import WHOLE, Interval, interval_of
from .choices import certainly as certainly
from .choices import signs_by_branch

_T = sy.Dummy("t", positive=True)
_MOST_DERIVATIVES = 12
_MOST_OPERATIONS = 200

Box = Mapping[sy.Symbol, Interval]
slope_of = lru_cache(maxsize=1024)(derivative)


def plainly(condition: Condition, box: Box) -> bool:
    """Whether one evaluation shows that the condition holds, wherever in the box it is defined."""
    return certainly(condition, lambda r: interval_of(r.gap, box).signs() <= r.signs)


@lru_cache(maxsize=1024)
def _smoothness(f: sy.Expr, symbols: tuple[sy.Symbol, ...]) -> Condition | None:
    """Where f is continuous and its slopes exist; None if it may jump."""
    if f.has(*STEPS) or sy.count_ops(f) > _MOST_OPERATIONS:
        return None
    try:
        parts = [f, *(slope_of(f, x) for x in symbols)]
    except ValueError:
        return None
    return AllOf(*dict.fromkeys(need for part in parts for need in domain(part)))


def refined(f: sy.Expr, box: Box, order: int = 2) -> Interval:
    """An enclosure that uses derivatives up to this order, where they exist."""
    plain = interval_of(f, box)
    if not order or len(plain.signs()) == 1:
        return plain
    closed = {x: side.leaving_zero(False) for x, side in box.items()}
    needs = _smoothness(f, tuple(box))
    if needs is None or not plainly(needs, closed):
        return plain
    slopes = {x: refined(slope_of(f, x), closed, order - 1) for x in box}
    return plain & by_slopes(partial(interval_of, f), closed, slopes)


def refined_signs(f: sy.Expr, box: Box) -> set[int]:
    """From `refined`, of f and then of its branches, which have no kink to spoil the slopes."""
    known = refined(f, box).signs()
    found = signs_by_branch(f, partial(refined_signs, box=box)) if len(known) > 1 else None
    return known if found is None else known & found


def lowest_face(f: sy.Expr, box: Box) -> tuple[Box, Box] | None:
    """A face of the closed box on which f is least, and its slopes there; None unless f is smooth.

    A slope that has both signs on the box may have one on a face, which leads to a smaller face.
    """
    face: Box = {x: side.leaving_zero(False) for x, side in box.items()}
    needs = _smoothness(f, tuple(box))
    if needs is None or not plainly(needs, face):
        return None
    while True:
        slopes = {x: interval_of(slope_of(f, x), face) for x in box}
        smaller = {x: _extreme_part(face[x], slopes[x], -1) for x in box}
        if all(smaller[x].lo == face[x].lo and smaller[x].hi == face[x].hi for x in box):
            return face, slopes
        face = smaller


def by_slopes(enclose: Callable[[Box], Interval], box: Box, slopes: Box) -> Interval:
    """The range of a function that is continuous on the closed box, given those of its slopes.

    A monotone function is extreme on a face, and any is within slope times distance of its value
    at the centre.
    """
    lowest, highest = ({x: _extreme_part(box[x], slopes[x], side) for x in box} for side in (-1, 1))
    least = mean_value(enclose, lowest, slopes)
    most = least if highest == lowest else mean_value(enclose, highest, slopes)
    return Interval(least.lo, most.hi)


def _extreme_part(span: Interval, slope: Interval, side: int) -> Interval:
    """The part of a span that holds the function's least (side -1) or greatest value."""
    if not (slope.lo >= 0 or slope.hi <= 0):
        return span
    direction = side if slope.lo >= 0 else -side
    end = span.hi if direction > 0 else span.lo
    return Interval(end, end) if end.is_finite() else span


def mean_value(enclose: Callable[[Box], Interval], box: Box, slopes: Box) -> Interval:
    """The value at the centre, give or take slope times distance."""
    plain = enclose(box)
    is_point = all(span.lo == span.hi for span in box.values())
    if is_point or not all(span.ball.is_finite() for span in box.values()):
        return plain
    centre = {x: Interval.around((span.lo + span.hi) / 2) & span for x, span in box.items()}
    total = enclose(centre)
    for x, span in box.items():
        total += slopes[x] * Interval.around(span.lo - centre[x].hi, span.hi - centre[x].lo)
    return plain & total


def signs_of_product(
    factors: Iterable[sy.Expr], signs_of: Callable[[sy.Expr], set[int]]
) -> set[int]:
    """Wherever it is defined, from the signs of each factor's base."""
    signs = {1}
    for factor in factors:
        is_power = factor.is_Pow and factor.exp.is_Rational
        base, n = factor.args if is_power else (factor, sy.S.One)
        own = signs_of(base) - ({0} if n < 0 else set())
        own = own if n.is_odd else {abs(sign) for sign in own}
        signs = {a * b for a in signs for b in own}
    return signs


class Beside:
    """Signs on the stretch from an end, left out, to a point. The end may be infinite.

    No subdivision settles log(1 + x) <= x at 0. But a monotone function lies between its exact
    limit at the end and its value at the point, and its slope's sign is found in the same way.
    """

    def __init__(self, x: sy.Symbol, end: sy.Expr, point: sy.Expr) -> None:
        self.is_infinite = bool(end.is_infinite)
        side = int(sy.sign(end)) if self.is_infinite else constant_sign(point - end) or 0
        self.shift = {x: side * _T if self.is_infinite else end + side * _T}
        self.far = ball_at(side * (point if self.is_infinite else point - end), {})
        ends = (self.far.lower(), WHOLE.hi) if self.is_infinite else (arb(0), self.far.upper())
        self.box = {_T: Interval(*ends, nonzero=True)}
        self.signs = cache(self._signs)

    def shows(self, relation: Relation) -> bool:
        if not self.far > 0:
            return False
        return self.signs(substitute(relation.gap, self.shift), _MOST_DERIVATIVES) <= relation.signs

    def _signs(self, f: sy.Expr, depth: int) -> set[int]:
        known = interval_of(f, self.box).signs()
        if len(known) == 1 or not depth:
            return known
        if (found := signs_by_branch(f, lambda g: self.signs(g, depth))) and len(found) < 3:
            return known & found
        if f.is_Mul or (f.is_Pow and f.exp.is_Rational):
            return known & self._of_product(sy.Mul.make_args(f), depth)
        if f.is_Add and sum(factor.has(_T) for factor in _factors(f)) > 1:
            known &= self._of_product(_factors(f), depth - 1)
        return known if len(known) == 1 else known & self._by_slope(f, depth)

    def _of_product(self, factors: tuple[sy.Expr, ...], depth: int) -> set[int]:
        return signs_of_product(factors, lambda base: self.signs(base, depth))

    def _by_slope(self, f: sy.Expr, depth: int) -> set[int]:
        needs, shallow = _smoothness(f, (_T,)), min(depth - 1, 3)
        if needs is None or not certainly(needs, lambda r: self.signs(r.gap, shallow) <= r.signs):
            return WHOLE.signs()
        slope = self.signs(slope_of(f, _T), depth - 1)
        if len(slope - {0}) != 1:
            return WHOLE.signs()
        # The way that f moves, going from the end to the point.
        (way,) = {-sign if self.is_infinite else sign for sign in slope - {0}}
        if sign_of(ball_at(f, {_T: self.far})) == -way:
            return {-way}
        rules = Asymptotics(constant_sign)
        try:
            start = rules.sign(rules.limit(substitute(f, {_T: Y if self.is_infinite else 1 / Y})))
        except NoGermError:
            return WHOLE.signs()
        if start == 0:
            return {way} | (slope & {0})
        return {way} if start == way else WHOLE.signs()


@lru_cache(maxsize=1024)
def _factors(f: sy.Expr) -> tuple[sy.Expr, ...]:
    """Over a common denominator, so that what cancels is gone before intervals see it."""
    if sy.count_ops(f) > _MOST_OPERATIONS or has_high_power(f):
        return (f,)
    top, bottom = sy.together(f).as_numer_denom()
    top = sy.factor_terms(sy.expand(top, log=False, power_base=False, power_exp=False))
    return (*sy.Mul.make_args(top), *sy.Mul.make_args(1 / bottom))
