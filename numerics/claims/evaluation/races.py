"""Whether a function has shown how it ends, by the last value that an extrapolation reads.

A formula turns where one of its parts overtakes another: a term of a sum passes a second term, a
growing factor outruns a dying one, or a function's argument passes 1. Each such race must be over.
Leading terms say how it ends where the two are in closed form; otherwise the trend of their ratio.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from operator import truediv
from typing import NamedTuple

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y, approach
from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import Condition, Relation
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Binder, Integral, Limit, Opaque, Sum, Term
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import Point, ball_at

_DECISIVE = math.log(10)  # Leads are logarithms of ratios.
_LEVEL = 0.1
_DYING = 0.75  # Of a step of the lead to the one before. For 1/sqrt(log y) it is 0.71.
_SLOWEST_POWER = 1 / 20  # Of y. Anything slower counts as a logarithm.
_SHARES = (1 / Y, sy.Rational(1, 11), sy.Rational(6, 11), sy.Rational(10, 11), 1 - 1 / Y)

Read = Callable[[sy.Expr, Point], arb]


class _Race(NamedTuple):
    """With the bound variables at these `places`. Two factors race by their logarithms."""

    one: sy.Expr
    other: sy.Expr
    places: Point
    is_of_factors: bool = False


def inner_parts(f: sy.Basic) -> list[sy.Basic]:
    """What goes into f's value: a routine's integrand too, but not where a term is defined."""
    if isinstance(f, Relation):
        return [f.gap]
    if isinstance(f, sy.Min | sy.Max):
        return [*f.args, *(a - b for a, b in combinations(f.args, 2))]
    if isinstance(f, Opaque):
        return [*f.args[1:], *f.routine.integrals(f.args[1:])]
    return [part for part in f.args if not (isinstance(f, Term) and isinstance(part, Condition))]


def has_slow_argument(
    f: sy.Expr, x: sy.Symbol, path: sy.Expr, points: Sequence[Point], read: Read
) -> bool:
    """Raises PrecisionError unless every race is over at the last of three values of x and Y.

    Returns whether a function has a slow argument that no leading term covers, and that may so
    cross any constant yet.
    """
    found, power = False, _SLOWEST_POWER * math.log(int(points[-1][Y]))
    for race in _races(f, {}):
        one, other, places, is_of_factors = race
        sides = [substitute(side, places) for side in (one, other)]
        if not (sy.Tuple(*sides).has(x, Y) and (ratios := _ratios(race, sides, points, read))):
            continue
        ratio = truediv(*(sy.log(side**2) if is_of_factors else side for side in sides))
        leads = [abs(value).log() for value in ratios]
        is_over = _by_leading_term(substitute(ratio, {x: path}), ratios[-1])
        is_covered = is_over and not (ratio.has(x) and (one / other).has(*places))
        before, last = leads[1] - leads[0], leads[2] - leads[1]
        if is_over is None:
            is_level = not abs(last) > abs(before) * _DYING and abs(last) < _LEVEL
            is_over = is_level or (last * leads[2] > 0 and abs(leads[2]) > _DECISIVE)
        if not is_over:
            parts = " and ".join(map(plain_text, (one, other)))
            raise PrecisionError(f"{parts} may change places too far out to extrapolate the limit")
        is_slow = abs(last) > abs(before) / 1000 and abs(leads[2]) < power
        found |= other == 1 and is_slow and not is_covered
    return found


def _races(f: sy.Basic, places: Point) -> Iterator[_Race]:
    parts = inner_parts(f)
    if isinstance(f, Binder):
        body, bound, *parts = parts
        for visit in _visits(f):
            yield from _races(body, {**places, bound: substitute(visit, places)})
    if f.is_Add:
        yield from (_Race(*pair, places) for pair in combinations(parts, 2))
    elif f.is_Mul:
        factors = (part for part in parts if not part.is_number)
        yield from (_Race(*pair, places, is_of_factors=True) for pair in combinations(factors, 2))
    elif f.is_Pow and not f.exp.is_number:
        parts = [f.exp * sy.log(f.base)]
        yield _Race(parts[0], sy.S.One, places)
    elif not f.is_Pow:
        own = f.args[1:] if isinstance(f, Opaque) else parts
        finite = (part for part in own if isinstance(part, sy.Expr) and not part.is_infinite)
        yield from (_Race(part, sy.S.One, places) for part in finite)
    for part in parts:
        yield from _races(part, places)


def _ratios(race: _Race, sides: list[sy.Expr], points: Sequence[Point], read: Read) -> list[arb]:
    """At each point. There are none if a side is 0 or beyond all balls, or if factors agree."""
    try:
        rows = [[read(side, point) for point in points] for side in sides]
    except (InputError, PrecisionError, UndefinedError):
        if sy.Tuple(*sides).has(Term):
            raise PrecisionError("a part of the function could not be followed far out") from None
        return []
    if race.is_of_factors:
        rows = [[abs(value).log() for value in row] for row in rows]
        fall, rise = sorted((row[-1] - row[-2]).mid() for row in rows)
        if not (fall < -_LEVEL / 4 and rise > _LEVEL / 4):
            return []
    ratios = [a / b for a, b in zip(*rows, strict=True)]
    return ratios if all(abs(ratio).log().is_finite() for ratio in ratios) else []


def _visits(term: Binder) -> list[sy.Expr]:
    """Values of the bound variable: across its range, and within 1/Y of each end."""
    if not isinstance(term, Integral | Sum):
        place = term.args[3]
        return [approach(place, side) for side in (-1, 1)] if isinstance(term, Limit) else [place]
    lo, hi = term.args[3:]
    if not (lo.is_infinite or hi.is_infinite):
        return [lo + (hi - lo) * share for share in _SHARES]
    start = next((end for end in (lo, hi) if not end.is_infinite), sy.S.Zero)
    ways = [sy.sign(end) for end in (lo, hi) if end.is_infinite]
    return [start + way * share / (1 - share) for way in ways for share in _SHARES]


def _by_leading_term(ratio: sy.Expr, value: arb) -> bool | None:
    """Whether the value has the ratio's last sign, and is near its limit; None if unknown."""
    rules = Asymptotics()
    with suppress(NoGermError), at_most(MILLION):
        coefficient, size = rules.germ(ratio)
        if coefficient is None:  # A wave, which never ends.
            return True
        growth, lead = rules.limit(size), (value / ball_at(coefficient, {})).log()
        if not growth.is_infinite:
            return bool(abs(lead - ball_at(growth, {})) < _LEVEL)
        return lead.is_finite() and int(sy.sign(growth)) * abs(value).log() > _DECISIVE
    return None


def plain_text(part: sy.Expr) -> str:
    return formula_text(part.xreplace({name: sy.Symbol(name.name) for name in part.free_symbols}))
