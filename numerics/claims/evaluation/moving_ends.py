"""An integral or a sum whose ends depend on Y, for large Y: a constant and a leading term."""

from collections.abc import Callable
from contextlib import suppress

import sympy as sy

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.domains import STEPS, derivative
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Integral, Sum, Term
from ....theory.work import MILLION, at_most
from .series_tails import holds_beyond, smoothness

_STEPS = 2 * MILLION
_STARTS = (2**4, 2**40)

# The value of a term without names: exact, or else a symbol that stands for it.
Constant = Callable[[Term], sy.Expr]


def with_moving_end(term: Integral | Sum, constant: Constant, unit: sy.Expr) -> sy.Expr:
    """A form that equals the term far out, where `unit` is some function that tends to 1."""
    f, _, inside, lo, hi = term.args
    if sy.Tuple(f, inside).has(Y, Term) or sy.Tuple(lo, hi).has(Term):
        raise NoGermError
    rules = Asymptotics(constant_sign)
    with at_most(_STEPS) as allowance:
        places = [rules.limit(end) if end.has(Y) else end for end in (lo, hi)]
    if allowance.ran_out:
        raise NoGermError
    try:
        form = (_of_sum if isinstance(term, Sum) else _of_integral)(term, places, constant, rules)
    except UndefinedError:  # Of the whole range, which the ends may never reach.
        raise NoGermError from None
    limit, change = form
    return limit + (unit - 1 if change is None else change * unit)


# A constant, and what the rest is asymptotic to; None if it is only known to tend to 0.
_Form = tuple[sy.Expr, sy.Expr | None]


def _of_integral(
    term: Integral, places: list[sy.Expr], constant: Constant, rules: Asymptotics
) -> _Form:
    """By L'Hopital's rule, from the slope in Y."""
    f, x, inside, *ends = term.args
    moving = {sign: end for sign, end in zip((-1, 1), ends, strict=True) if end.has(Y)}
    if sy.Tuple(*ends).has(*STEPS) or (len(moving) > 1 and places[0] == places[1]):
        raise NoGermError
    slope = sy.Add(*(s * substitute(f, {x: end}) * derivative(end, Y) for s, end in moving.items()))
    change, diverges = _primitive(slope, rules)
    # Ends that run out to infinity stay within the whole range, so its integral vouches for them.
    is_exhausting = places[0] != places[1] and all(
        place.is_infinite for end, place in zip(ends, places, strict=True) if end.has(Y)
    )
    if diverges or not is_exhausting:
        # The integral is finite at one Y, and the ends meet nothing singular from there on.
        needs = [smoothness(slope, Y), *(smoothness(end, Y) for end in moving.values())]
        needs += [substitute(inside, {x: end}) for end in moving.values()]
        start = next((y for y in _STARTS if holds_beyond(AllOf(*needs), Y, y)), None)
        if change is None or start is None:
            raise NoGermError
        _finite(substitute(term, {Y: sy.Integer(start)}), constant)
    if diverges or places[0] == places[1]:
        return sy.S.Zero, change
    return _finite(Integral(f, x, inside, *places), constant), change


def _of_sum(term: Sum, places: list[sy.Expr], constant: Constant, rules: Asymptotics) -> _Form:
    """Terms that vary more slowly than any exponential add up as their integral does."""
    f, x, inside, lo, hi = term.args
    is_tail = hi == sy.oo
    if places[1] != sy.oo or (places[0] != sy.oo if is_tail else lo.has(Y)):
        raise NoGermError
    first = substitute(lo, {Y: sy.Integer(_STARTS[0])})
    whole, g = constant(Sum(f, x, inside, first, sy.oo)), substitute(f, {x: Y})
    change, diverges = _primitive(g, rules)
    with suppress(NoGermError), at_most(_STEPS):
        if change is not None and change != 0 and rules.limit(g / change) == 0:
            change = -substitute(change, {Y: lo}) if is_tail else substitute(change, {Y: hi})
            if not (is_tail and diverges):
                return sy.S.Zero if is_tail or diverges else whole, change
    if whole.is_infinite:
        raise NoGermError
    return sy.S.Zero if is_tail else whole, None


def _primitive(slope: sy.Expr, rules: Asymptotics) -> tuple[sy.Expr | None, bool]:
    """Its leading term if that is known, and whether it is known to be unbounded."""
    with suppress(NoGermError), at_most(_STEPS):
        return rules.primitive(slope), not rules.converges(slope)
    return None, False


def _finite(term: Term, constant: Constant) -> sy.Expr:
    if (value := constant(term)).is_infinite:
        raise NoGermError
    return value
