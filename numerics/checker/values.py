"""The value of an expression that has numbers for all its names, whatever terms it holds."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import sympy as sy
from flint import arb

from ...theory.claims.conditions import AllOf, Condition, Relation
from ...theory.claims.terms import (
    Integral,
    Limit,
    Opaque,
    Root,
    Slope,
    Sum,
    Term,
    UndefinedError,
    terms_in,
)  # fmt: skip
from ...theory.errors import PrecisionError
from ...theory.formulas.functions import substitute
from ...theory.formulas.guard import SYMPY_FAILURES
from ..precision import working_precision
from .balls import Number, ball_at, constant_sign, rational
from .germs import Asymptotics, NoGermError, Y
from .integrals import integral_value
from .limits import from_reading, limit_value
from .roots import located
from .waves import alternating_sum

_GUARD = 30
_MOST_SUMMANDS = 20_000
_HEAD = 400


def value_of(expr: sy.Expr, bits: int) -> Number:
    """Exact where every term is; otherwise a ball. Raises UndefinedError or PrecisionError."""
    numbers = {term: term_value(term, bits) for term in terms_in(expr)}
    simpler = substitute(expr, {t: n.value for t, n in numbers.items() if n.is_exact})
    balls = {t: n.value for t, n in numbers.items() if not n.is_exact}
    if _is_unbounded(simpler, balls):
        simpler = substitute(simpler, {t: rational(ball) for t, ball in balls.items()})
    if not simpler.has(Term) and simpler.has(sy.nan, sy.zoo, sy.AccumBounds):
        raise UndefinedError("it takes the form 0/0, oo - oo or the like")
    with working_precision(bits + _GUARD):
        value = ball_at(simpler, balls) if simpler.has(Term) else simpler
    return _resting_on(list(numbers.values()), value)


def _is_unbounded(expr: sy.Expr, balls: dict[Term, arb]) -> bool:
    """Whether infinity is left in, beside terms whose signs are known."""
    outside = expr.xreplace({term: sy.Dummy() for term in balls})
    return outside.has(sy.oo, -sy.oo) and not any(ball.contains(0) for ball in balls.values())


def _resting_on(parts: Sequence[Number], value: object) -> Number:
    digits = min((part.least_digits for part in parts), default=Number(0).least_digits)
    note = "; ".join(dict.fromkeys(part.note for part in parts if part.note))
    return Number(value, all(part.proven for part in parts), digits, note)


def term_value(term: Term, bits: int) -> Number:
    outcome = _remembered(term, bits)
    if isinstance(outcome, Exception):
        raise outcome.with_traceback(None)
    return outcome


@lru_cache(maxsize=8192)
def _remembered(term: Term, bits: int) -> Number | Exception:
    try:
        with working_precision(bits + _GUARD):
            return _computed(term, bits)
    except NoGermError:
        return PrecisionError(f"a sign in {term} could not be settled")
    except (UndefinedError, PrecisionError) as error:
        return error
    except SYMPY_FAILURES as error:
        return PrecisionError(f"{term} could not be evaluated: {error}")


def _computed(term: Term, bits: int) -> Number:
    match term:
        case Integral():
            return integral_value(term, bits, value_of, _holds)
        case Limit():
            return limit_value(term, bits, value_of)
        case Root():
            return Number(located(term))
        case Sum():
            return _sum(term, bits)
        case Slope():
            return _slope(term, bits)
    assert isinstance(term, Opaque)
    return _opaque(term, bits)


def _holds(condition: Condition) -> bool | None:
    """For closed forms; a condition on other terms is met by evaluating them."""
    if isinstance(condition, Relation):
        sign = None if condition.has(Term) else constant_sign(condition.gap)
        return None if sign is None else sign in condition.signs
    parts, decisive = set(map(_holds, condition.args)), not isinstance(condition, AllOf)
    return decisive if decisive in parts else None if None in parts else not decisive


def _opaque(term: Opaque, bits: int) -> Number:
    routine, arguments = term.routine, [value_of(a, bits) for a in term.args[1:]]

    def read(end: str) -> Number:
        exact = [a.value if a.is_exact else rational(getattr(a.value, end)()) for a in arguments]
        return from_reading(routine.read(exact, bits), routine.least_digits)

    number = read("lower")
    if all(argument.is_exact for argument in arguments) or number.is_infinite:
        return _resting_on([number, *arguments], number.value)
    return number._replace(value=number.ball.union(read("upper").ball), proven=False)


def _slope(term: Slope, bits: int) -> Number:
    """Central differences at two steps, which the accuracy of the values sets."""
    f, x, _, place = term.args
    centre = value_of(substitute(f, {x: place}), bits)
    accuracy = min(max(centre.ball.rel_accuracy_bits(), 24), bits)
    step = (abs(place) if place != 0 else 1) * sy.Rational(1, 2 ** (accuracy // 4))

    def quotient(h: sy.Expr) -> arb:
        after, before = (value_of(substitute(f, {x: place + s * h}), bits).ball for s in (1, -1))
        return (after - before) / (2 * value_of(h, bits).ball)

    try:
        coarse, fine = quotient(2 * step), quotient(step)
    except UndefinedError:
        raise PrecisionError("a numerical derivative needs room on both sides") from None
    ball = (4 * fine - coarse) / 3 + arb(0, abs(fine - coarse).upper())
    return Number(ball, False, min(centre.least_digits, accuracy * 0.3 / 4))


def _sum(term: Sum, bits: int) -> Number:
    f, x, inside, lo, hi = term.args
    if not (lo.is_Integer and (hi.is_Integer or hi == sy.oo)):
        raise UndefinedError("a sum runs from an integer to an integer or oo")
    if hi != sy.oo and hi - lo > _MOST_SUMMANDS:
        raise PrecisionError(f"a finite sum may have {_MOST_SUMMANDS:,} terms")
    parts = []
    for index in map(sy.Integer, range(lo, lo + _HEAD if hi == sy.oo else hi + 1)):
        if _holds(substitute(inside, {x: index})) is False:
            raise UndefinedError(f"a term of {term} is undefined at {x.name} = {index}")
        parts.append(value_of(substitute(f, {x: index}), bits))
    if hi != sy.oo and len(parts) <= _HEAD and all(part.is_exact for part in parts):
        return _resting_on(parts, sy.Add(*(part.value for part in parts)))
    balls = [part.ball for part in parts]
    return _series(term, balls, bits) if hi == sy.oo else _resting_on(parts, sum(balls, arb(0)))


def _series(term: Sum, balls: list[arb], bits: int) -> Number:
    """An estimate of an infinite sum, from its first terms and the way that they go on."""
    f, x, inside, lo, hi = term.args
    total = sum(balls, arb(0))
    if abs(balls[-1]) < abs(balls[-2]) * 0.9 and abs(balls[-1]) < abs(total) * arb(2) ** -bits:
        return Number(total + arb(0, (10 * abs(balls[-1])).upper()), proven=False)
    if any(power.base == -1 and power.has(x) for power in f.atoms(sy.Pow)):
        size = f.replace(lambda e: e.is_Pow and e.base == -1, lambda _: sy.S.One)
        if Asymptotics(constant_sign).limit(substitute(size, {x: Y})) != 0:
            raise UndefinedError(f"the terms of {term} do not tend to 0")
        if not all(a * b < 0 for a, b in pairwise(balls[_HEAD // 2 :])):
            raise PrecisionError("the series neither alternates nor keeps one sign")
        return Number(alternating_sum(balls), proven=False)
    # Euler-Maclaurin's midpoint form, with differences in place of derivatives.
    tail = value_of(Integral(f, x, inside, lo + _HEAD - sy.Rational(5, 2), hi), bits)
    if tail.is_infinite:
        return tail._replace(proven=False)
    a, b, c, d = balls[-4:]
    third = d - 3 * c + 3 * b - a
    rest = tail.ball + (c - b) / 24 - third * 17 / 5760 + arb(0, (abs(third) / 1000).upper())
    return Number(total - c - d + rest, False, 8)
