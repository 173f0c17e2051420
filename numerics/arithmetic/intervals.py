"""Intervals whose ends may be infinite. A ball cannot hold (0, oo), nor remember that x > 0.

An enclosure covers the points of a box at which the expression is defined. That it is defined at
all of them is shown separately.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import sympy as sy
from flint import arb, ctx

from ...theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ...theory.formulas.domains import stated_condition
from ...theory.formulas.functions import NODE_RECORDS
from ...theory.formulas.reals import is_wide
from ...theory.formulas.records.record import Function, Record, record_tree
from ...theory.work import spend, untraced
from .closed_forms import REAL, compiler, rational
from .program import Arithmetic

Ends = tuple[Any, Any]

_STEPS_OF_POLYGAMMA = 5_000
_INF, _ZERO, _ONE = arb("inf"), arb(0), arb(1)


def _down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else ball if ball == _INF else -_INF


def _up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else ball if ball == -_INF else _INF


def _times(a: arb, b: arb) -> arb:
    """The values are finite, so at the ends 0 times infinity is 0."""
    if a.is_zero() or b.is_zero():
        return _ZERO
    return a * b if a.is_finite() and b.is_finite() else _INF if (a > 0) == (b > 0) else -_INF


class Interval(NamedTuple):
    """Exact ends. With `nonzero`, the value 0 is left out."""

    lo: arb
    hi: arb
    nonzero: bool = False

    @classmethod
    def around(cls, *balls: arb) -> "Interval":
        return cls(min(map(_down, balls)), max(map(_up, balls)))

    @property
    def ball(self) -> arb:
        return self.lo.union(self.hi)

    def ends(self) -> tuple[sy.Expr, sy.Expr]:
        lo, hi = self[:2]
        return rational(lo) if lo.is_finite() else -sy.oo, rational(hi) if hi.is_finite() else sy.oo

    def signs(self) -> set[int]:
        zero = self.lo <= 0 <= self.hi and not self.nonzero
        return {s for s, met in ((-1, self.lo < 0), (0, zero), (1, self.hi > 0)) if met}

    def leaving_zero(self, leave: bool = True) -> "Interval":
        return Interval(self.lo, self.hi, leave)

    def __and__(self, other: "Interval") -> "Interval":
        nonzero = self.nonzero or other.nonzero
        return Interval(max(self.lo, other.lo), min(self.hi, other.hi), nonzero)

    def __add__(self, other: Any) -> "Interval":
        same_side = (self.lo >= 0 and other.lo >= 0) or (self.hi <= 0 and other.hi <= 0)
        nonzero = same_side and (self.nonzero or other.nonzero)
        return Interval(_down(self.lo + other.lo), _up(self.hi + other.hi), nonzero)

    def __mul__(self, other: Any) -> "Interval":
        hull = Interval.around(*(_times(a, b) for a in self[:2] for b in other[:2]))
        return hull.leaving_zero(0 not in self.signs() and 0 not in other.signs())

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.lo < 0 < other.hi or other.signs() <= {0}:
            return self * WHOLE.leaving_zero()
        pole = _INF if other.hi > 0 else -_INF
        ends = (pole if e.is_zero() else 1 / e if e.is_finite() else _ZERO for e in other[:2])
        return self * Interval.around(*ends).leaving_zero()


WHOLE = Interval(-_INF, _INF)
_UNIT = Interval(-_ONE, _ONE)


def _monotone(
    function: Function, at_ends: Ends, domain: Ends, is_never_zero: bool = False
) -> Callable[[Interval], Interval]:
    """`at_ends` are the function's limits at the ends of its domain, or balls around them."""
    (first, last), (start, stop) = map(arb, at_ends), map(arb, domain)
    whole = Interval.around(first, last)

    def enclose(x: Interval) -> Interval:
        ends = (first if e <= start else last if e >= stop else function(e) for e in x[:2])
        # Each is strictly monotone: it is 0 at one point at most.
        misses = is_never_zero or (x.nonzero and function(_ZERO).is_zero())
        return (Interval.around(*ends) & whole).leaving_zero(misses)

    return enclose


def _absolute(x: Interval) -> Interval:
    lo = x.lo if x.lo >= 0 else _down(-x.hi) if x.hi <= 0 else _ZERO
    return Interval(lo, max(_up(-x.lo), x.hi), x.nonzero)


def _integer_power(x: Interval, n: int) -> Interval:
    ends = (x if n % 2 else _absolute(x))[:2]
    hull = Interval.around(*(e**n if e.is_finite() else e for e in ends))
    return hull.leaving_zero(x.nonzero)


def _between_ends(record: Record) -> Callable[[Interval], Interval] | None:
    if not (record.direction and record.limits and record.real):
        return None
    domain = -_INF if record.lo is None else record.lo, _INF if record.hi is None else record.hi
    return _monotone(record.real, record.limits, domain, record.is_never_zero)


_MONOTONE = {node: f for node, record in NODE_RECORDS.items() if (f := _between_ends(record))}
_exp, _log = _MONOTONE[sy.exp], _MONOTONE[sy.log]


def _power(x: Interval, y: Interval) -> Interval:
    if x.lo < 0 and not (y.hi - y.lo < 1 and not y.ball.contains_integer()):
        return WHOLE
    if x.lo > 0 or (x.nonzero and x.hi > 0):
        return _exp(y * _log(x))
    hull = _exp(y * _log(x)) if x.hi > 0 else Interval(_ZERO, _ZERO)
    if y.hi < 0:
        return hull if x.hi > 0 else WHOLE
    return Interval(_ZERO, hull.hi if y.lo > 0 else max(hull.hi, _ONE))


def _by_ball(key: Any, bounds: Interval = WHOLE) -> Callable[..., Interval]:
    return lambda *xs: Interval.around(REAL.functions[key](*(x.ball for x in xs))) & bounds


@cache
def _condition(record: Record, text: str) -> tuple[list[sy.Symbol], Condition]:
    names = {name: sy.Dummy(real=True) for name in record.arguments.split()}
    return list(names.values()), stated_condition(record_tree(text), names)


def _holds(condition: Condition, box: Mapping[sy.Symbol, Interval]) -> bool:
    if isinstance(condition, Relation):
        return interval_of(condition.gap, box).signs() <= condition.signs
    return (all if isinstance(condition, AllOf) else any)(_holds(c, box) for c in condition.args)


def _by_conditions(key: Any, record: Record, *xs: Interval) -> Interval:
    """By what the record knows of its sign and its slope, which needs no bounded box."""
    *parameters, z = xs
    if record.lo == 0 and z.hi > 0:
        z &= Interval(_ZERO, _INF, nonzero=not record.is_closed)

    def holds(text: str) -> bool:
        names, condition = _condition(record, text)
        return _holds(condition, dict(zip(names, [*parameters, z], strict=True)))

    found = _by_ball(key)(*parameters, z)
    is_narrow = found.ball.is_finite() and not is_wide(found.ball)
    for text, (least, most) in ((record.rises_if, z[:2]), (record.falls_if, z[1::-1])):
        if text and not is_narrow and holds(text):
            at = partial(REAL.functions[key], *(x.ball for x in parameters))
            found &= Interval(max(_down(at(least)), _ZERO), _up(at(most)))
    if not found.lo > 0 and holds(record.positive_if):
        found &= Interval(_ZERO, _INF, nonzero=True)
    return found


def _wave(key: Any, slope: Any, x: Interval) -> Interval:
    """sin or cos, which is monotone where the other keeps its sign."""
    if REAL.functions[slope](x.ball).contains(0) or not x.ball.is_finite():
        return _by_ball(key, _UNIT)(x)
    hull = Interval.around(*map(REAL.functions[key], x[:2])) & _UNIT
    return hull.leaving_zero(key is sy.sin and x.nonzero and x.ball.contains(0))


def _gamma(x: Interval) -> Interval:
    """On (0, oo) it falls to 0.8856.. at 1.4616.., and then rises."""
    if x.lo < 0:
        return _by_ball(sy.gamma)(x)
    ends = [end.gamma() if 0 < end < _INF else _INF for end in x[:2]]
    least = arb(0.8856)
    if x.lo < 1.4617 and x.hi > 1.4616:
        ends.append(least)
    return Interval.around(*ends) & _by_ball(sy.gamma, Interval(least, _INF))(x)


def _polygamma(order: Interval, x: Interval) -> Interval:
    """On (0, oo) the digamma function rises, and each derivative of it tends steadily to 0."""
    n = order.lo.unique_fmpz()
    if x.lo < 0 or n is None or order.lo != order.hi:
        return _by_ball(sy.polygamma)(order, x)
    spend(_STEPS_OF_POLYGAMMA if n else 0)
    at_ends = (_INF if n % 2 else -_INF, 0 if n else _INF)
    function = partial(REAL.functions[sy.polygamma], order.lo)
    return _monotone(function, at_ends, (0, _INF))(x.leaving_zero(False))


def _floor(x: Interval) -> Interval:
    return Interval.around(*(end.floor() if end.is_finite() else end for end in x[:2]))


def _extreme(pick: Any, x: Interval, y: Interval) -> Interval:
    return Interval(pick(x.lo, y.lo), pick(x.hi, y.hi), 0 not in x.signs() | y.signs())


def _cases(test: Interval, value: Interval, otherwise: Interval) -> Interval:
    if test.lo > 0 or test.hi <= 0:
        return value if test.lo > 0 else otherwise
    return Interval(min(value.lo, otherwise.lo), max(value.hi, otherwise.hi))


_sin, _cos = partial(_wave, sy.sin, sy.cos), partial(_wave, sy.cos, sy.sin)
INTERVALS = Arithmetic(
    lambda p, q: Interval.around(REAL.rational(p, q)),
    _integer_power,
    {
        **{key: _by_ball(key) for key in REAL.functions},
        **_MONOTONE,
        **{k: partial(_by_conditions, k, r) for k, r in NODE_RECORDS.items() if r.positive_if},
        # The rest only sharpen what a ball would give.
        sy.Pow: _power,
        sy.sin: _sin,
        sy.cos: _cos,
        sy.tan: lambda x: _sin(x) / _cos(x),
        sy.cosh: lambda x: _monotone(arb.cosh, (1, _INF), (0, _INF))(_absolute(x)),
        sy.gamma: _gamma,
        sy.polygamma: _polygamma,
        sy.Abs: _absolute,
        sy.sign: lambda x: Interval.around(*map(arb, x.signs() or {0})),
        sy.floor: _floor,
        sy.Min: lambda *parts: reduce(partial(_extreme, min), parts),
        sy.Max: lambda *parts: reduce(partial(_extreme, max), parts),
        Cases: _cases,
    },
    steps=60,
)
_program = compiler(INTERVALS)


@untraced
def interval_of(expr: sy.Expr, box: Mapping[sy.Symbol, Interval]) -> Interval:
    """An enclosure at the working precision; the whole line if nothing is known.

    >>> x = sy.Symbol("x", real=True)
    >>> interval_of(x * sy.exp(-x), {x: Interval(arb(0), arb("inf"), nonzero=True)}).signs()
    {1}
    """
    if expr in (sy.oo, -sy.oo):
        return Interval(_INF, _INF) if expr == sy.oo else Interval(-_INF, -_INF)
    program = _program(expr, tuple(box), ctx.prec)
    enclosure: Interval = program(*box.values())[0] if program else WHOLE
    return enclosure
