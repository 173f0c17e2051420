"""H = kappa h'/h, its running infimum H1 and the rest H2 = H - H1, in closed form."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..asymptotics.orders import Order
from ..formulas.functions import substitute
from ..formulas.special import elementary, log_ratio
from ..formulas.symbols import KAPPA
from ..priors.ends import order_at
from ..priors.prior import Prior
from ..priors.split import join
from ..work import MILLION, at_most
from .factors import tidy
from .signs import NEGATIVE, POSITIVE, UNKNOWN, Facts, sign_of_infinite
from .turns import Course, courses, roots_between

CONSTANT, FALLING, RISING = "constant", "non-increasing", "non-decreasing"

_ALGEBRA_STEPS = 30 * MILLION
_NO_FACTS = Facts()


class Bounds(NamedTuple):
    """A proven enclosure. Where a closed form is known, both ends are that formula."""

    low: sy.Expr
    high: sy.Expr

    @property
    def is_exact(self) -> bool:
        return bool(self.low == self.high)


class Piece(NamedTuple):
    """H1's formula from the end of the previous piece up to `end`."""

    end: sy.Expr
    H1: sy.Expr


@dataclass(frozen=True)
class Profile:
    """All that the theorems use of h, for the parameters at which `when` holds.

    `shape` is CONSTANT, FALLING, RISING, other words for an H that is not monotone, or None.
    """

    shape: str | None
    max_H2: Bounds
    H1_at_1: Bounds
    pieces: tuple[Piece, ...] = ()
    course: Course | None = None

    @property
    def when(self) -> Boolean:
        return self.course.when if self.course else sy.true


def H_of(prior: Prior) -> sy.Expr:
    """H as an ordinary function of kappa."""
    return _plain(prior.split_H)


@lru_cache(maxsize=1024)
def _plain(split_H: sy.Expr) -> sy.Expr:
    return tidy(join(split_H))


def order_of_slope(split_form: sy.Expr, end: int) -> Order | None:
    """With log_ratio written out, so that it can cancel against its own derivative."""
    return order_at(split_form.replace(log_ratio, lambda z: elementary(log_ratio(z))), end)


def limit_at(split_form: sy.Expr, end: int) -> sy.Expr | None:
    """The limit at kappa = 0 or 1; None if there is none, or it was not found."""
    if split_form == 0:
        return sy.S.Zero
    order = order_of_slope(split_form, end)
    limit = order.limit if order else None
    return None if limit is None or limit.has(sy.AccumBounds, sy.nan, sy.zoo) else limit


def _end_value(split_H: sy.Expr, end: int, facts: Facts) -> sy.Expr | None:
    limit = limit_at(split_H, end)
    if limit is None or not limit.has(sy.oo, -sy.oo):
        return None if limit is None else tidy(limit)
    return {POSITIVE: sy.oo, NEGATIVE: -sy.oo}.get(facts.signs(sign_of_infinite(limit)))


def shape_of(direction: int, turns: int) -> str:
    if not turns:
        return {0: CONSTANT, -1: FALLING, 1: RISING}[direction]
    if turns > 2:
        return f"turns {turns} times"
    moves = ["rises" if direction * (-1) ** i > 0 else "falls" for i in range(turns + 1)]
    return ", then ".join(moves)


def closed_profiles(prior: Prior, facts: Facts) -> list[Profile] | None:
    """One profile for each case, or None if no closed form was found.

    >>> from shrinkproof import u_shaped
    >>> (profile,) = closed_profiles(u_shaped(h="exp(kappa - kappa^2)"), Facts())
    >>> profile.max_H2.high, profile.H1_at_1.low, profile.pieces
    (1/8, -1, (Piece(end=1/2, H1=0), Piece(end=1, H1=-2*kappa**2 + kappa)))
    """
    has_parameters = prior.h.free_symbols - {KAPPA}  # If not, every a, b and p share the answer.
    return _profiles(prior.h, prior.split_H, facts if has_parameters else _NO_FACTS)


@lru_cache(maxsize=1024)
def _profiles(h: sy.Expr, split_H: sy.Expr, facts: Facts) -> list[Profile] | None:
    with at_most(_ALGEBRA_STEPS):
        return along_each(courses(h, _plain(split_H), facts) or [], split_H, facts)
    return None


def along_each(cases: list[Course], split_H: sy.Expr, facts: Facts) -> list[Profile] | None:
    """The profiles of the cases that can occur; None unless every one of them was found."""
    certain = [course for course in cases if course.when == sy.true]
    possible = certain[:1] or [course for course in cases if course.when != sy.false]
    if any(course.when.has(UNKNOWN) for course in possible):
        return None
    found = [profile for course in possible if (profile := along(course, split_H, facts))]
    return found if found and len(found) == len(possible) else None


def along(course: Course, split_H: sy.Expr, facts: Facts) -> Profile | None:
    """The profile of an H whose course is known; None if a limit of H at an end is not.

    H1 stays level while H rises, and follows H down once H is back at that level.
    """
    facts, H = facts.given(course.when), _plain(split_H)
    start, end = (_end_value(split_H, side, facts) for side in (0, 1))
    if start is None or end is None or start.is_infinite:
        return None
    points = [sy.S.Zero, *course.turns, sy.S.One]
    values = [start, *(tidy(substitute(H, {KAPPA: turn})) for turn in course.turns), end]
    level, max_H2, pieces = start, sy.S.Zero, []
    for run, ((left, right), value) in enumerate(zip(pairwise(points), values[1:], strict=True)):
        if course.direction * (-1) ** run >= 0:
            rise = tidy(value - level)
            max_H2 = rise if run < 2 else facts.greatest(max_H2, rise)
            pieces.append(Piece(right, level))
        elif run == 0:
            level = value
            pieces.append(Piece(right, H))
        else:
            pieces += _descent(H, level, left, right, facts.signs(value - level))
            level = facts.least(level, value)
    merged = [piece for piece, after in pairwise(pieces) if after.H1 != piece.H1] + pieces[-1:]
    shape = shape_of(course.direction, len(course.turns))
    return Profile(shape, Bounds(max_H2, max_H2), Bounds(level, level), tuple(merged), course)


def highest(course: Course, split_H: sy.Expr, facts: Facts) -> sy.Expr:
    """The supremum of an H whose course is known: it is at an end or at a turn."""
    ends = [_end_value(split_H, side, facts) for side in (0, 1)]
    if None in ends or sy.oo in ends:
        return sy.oo
    turns = (tidy(substitute(_plain(split_H), {KAPPA: turn})) for turn in course.turns)
    return reduce(facts.greatest, (value for value in (*ends, *turns) if value != -sy.oo))


def _descent(
    H: sy.Expr, level: sy.Expr, left: sy.Expr, right: sy.Expr, ends_above: frozenset[int]
) -> list[Piece]:
    if not ends_above >= NEGATIVE:
        return [Piece(right, level)]
    if not ends_above >= POSITIVE and (H - level).free_symbols == {KAPPA}:
        returns = roots_between(H - level, left, right)
        if returns:
            return [Piece(returns[0], level), Piece(right, H)]
    return [Piece(right, sy.Min(level, H, evaluate=False))]
