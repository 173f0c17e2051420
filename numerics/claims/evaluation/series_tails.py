"""What holds of a closed form all the way from a point to infinity: bounds for a series' tail."""

from functools import lru_cache

import sympy as sy
from flint import arb

from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.domains import derivative, domain, kinks
from ....theory.formulas.functions import rebuild, substitute
from ....theory.work import MILLION, at_most
from ...arithmetic.balls import NAN, PLUS_MINUS
from ...arithmetic.closed_forms import ball_at
from ...arithmetic.intervals import WHOLE, Interval, interval_of
from ...enclosures.refinement import Beside, certainly, plainly

_X = sy.Dummy("x", positive=True)
_STEPS = MILLION


def holds_beyond(condition: Condition, x: sy.Symbol, start: int) -> bool:
    """Whether it is proven for every real x >= start > 0."""
    far = _far(condition, x)
    if plainly(far, {_X: Interval(arb(start), WHOLE.hi)}):
        return True
    with at_most(_STEPS):
        return certainly(far, Beside(_X, sy.oo, sy.Integer(start)).shows)
    return False


def smoothness(f: sy.Expr, x: sy.Symbol) -> Condition:
    return AllOf(*domain(f), *(Relation("!=", kink) for kink in kinks(f, x)))


def is_shrinking(f: sy.Expr, x: sy.Symbol, start: int) -> bool:
    """Whether f is proven monotone from `start` on, setting out towards 0."""
    first = ball_at(f, {x: arb(start)})
    if first.contains(0):
        return False
    slope = Relation("<=" if first > 0 else ">=", derivative(f, x))
    return holds_beyond(AllOf(smoothness(f, x), slope), x, start)


def majorant_tail(f: sy.Expr, x: sy.Symbol, start: int) -> arb:
    """A ball around the sum of f over the integers above `start`, with any signs; or NaN.

    If x g'/g <= -s < -1, then |g| <= |g(start)| (start/x)^s, whose integral bounds the sum.
    """
    total = arb(0)
    beyond = {_X: Interval(arb(start), WHOLE.hi)}
    for g in _majorants(f, x):
        if interval_of(_far(g, x), beyond).signs() == {0}:
            continue
        index, shares = _index(g, x)
        box = beyond | dict.fromkeys(shares, Interval(arb(0), arb(1)))
        decay = -interval_of(index, box).hi
        if not (decay > 1 and holds_beyond(_regularity(g, x), x, start)):
            return NAN
        total += ball_at(g, {x: arb(start)}) * PLUS_MINUS * start / (decay - 1)
    return total


def height(f: sy.Expr, x: sy.Symbol, place: int) -> arb:
    """|f| there, were its waves at their crests and nothing cancelled."""
    return sum((abs(ball_at(g, {x: arb(place)})) for g in _majorants(f, x)), arb(0))


@lru_cache(maxsize=256)
def _majorants(f: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """For each term of f, a function that is at least as large in size, with no wave or step."""

    def smoothed(factor: sy.Expr) -> sy.Expr:
        base, exponent = factor.as_base_exp()
        if not (exponent.is_Rational and exponent > 0):
            return factor
        if isinstance(base, sy.Abs):
            base = base.args[0]
        if isinstance(base, sy.floor):
            return (2 + 2 * base.args[0] ** 2) ** (exponent / 2)
        is_wave = isinstance(base, sy.sin | sy.cos) and not _settles(base.args[0], x)
        return sy.S.One if is_wave else factor

    terms = sy.Add.make_args(sy.expand_mul(f, deep=False) if f.has(sy.sin, sy.cos) else f)
    return [sy.Mul(*map(smoothed, sy.Mul.make_args(term))) for term in terms]


def _settles(phase: sy.Expr, x: sy.Symbol) -> bool:
    return bool(interval_of(_far(phase, x), {_X: Interval(arb(2**64), WHOLE.hi)}).ball.is_finite())


@lru_cache(maxsize=256)
def _regularity(g: sy.Expr, x: sy.Symbol) -> Condition:
    """Where `_index` is valid."""
    bases = (factor.as_base_exp()[0] for factor in sy.Mul.make_args(g))
    positive = (part.args[-1] for part in g.atoms(sy.gamma, sy.loggamma, sy.polygamma))
    nonzero = (Relation("!=", base) for base in bases if base.has(x))
    return AllOf(smoothness(g, x), *nonzero, *(Relation(">", u) for u in positive if u.has(x)))


@lru_cache(maxsize=256)
def _index(g: sy.Expr, x: sy.Symbol) -> tuple[sy.Expr, list[sy.Symbol]]:
    """x g'/g, and unknowns in it that lie in [0, 1]: digamma(u) is log(u) - share/u for u > 0."""
    rate = sy.S.Zero
    for factor in sy.Mul.make_args(g):
        base, exponent = factor.as_base_exp()
        rate += exponent * derivative(base, x) / base + derivative(exponent, x) * sy.log(base)
    shares = {p: sy.Dummy() for p in rate.atoms(sy.polygamma) if p.args[0] == 0 and p.has(x)}
    rate = rate.xreplace({p: sy.log(p.args[1]) - t / p.args[1] for p, t in shares.items()})
    terms = sy.Add.make_args(sy.expand_mul(_far(rate, x), deep=False))
    return _far(sy.Add(*(_X * term for term in terms)), x), list(shares.values())


@lru_cache(maxsize=1024)
def _far(expr: sy.Basic, x: sy.Symbol) -> sy.Basic:
    return _factored(substitute(expr, {x: _X}))


def _factored(expr: sy.Basic) -> sy.Basic:
    """With the highest power of x taken out of each sum, so that intervals meet no oo/oo."""
    if expr.is_Atom or not expr.has(_X):
        return expr
    expr = rebuild(expr, [_factored(part) for part in expr.args])
    if isinstance(expr, sy.log) and (degree := _degree(expr.args[0])):
        return degree * sy.log(_X) + sy.log(expr.args[0] / _X**degree)
    if expr.is_Add and (degree := max(map(_degree, expr.args))):
        return _X**degree * sy.Add(*(term / _X**degree for term in expr.args))
    return expr


def _degree(term: sy.Expr) -> sy.Rational:
    powers = (factor.as_base_exp() for factor in sy.Mul.make_args(term))
    return sy.Add(*(n for base, n in powers if base == _X and n.is_Rational))
