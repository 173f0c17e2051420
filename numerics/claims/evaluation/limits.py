"""Limits: from leading terms where that works, and else extrapolated."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

import sympy as sy

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Small, Y, approach
from ....theory.claims.grammar import exists, finite
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, conjuncts
from ....theory.formulas.domains import STEPS, at_integers, derivative
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Integral, Limit, Opaque, Sum, Term, terms_in
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import Evaluate, ball_text, sign_of
from .extrapolation import extrapolated
from .series_tails import holds_beyond, smoothness

_STEPS = 5 * MILLION
_FROM_EACH_SIDE = ("from the left", "from the right")
_END_STEPS = 2 * MILLION
_STARTS = (2**4, 2**40)

# The value of a term without names: exact, or else a symbol that stands for it.
Constant = Callable[[Term], sy.Expr]


class NoLimitError(UndefinedError):
    """The two sides have different limits, which refutes any claim about the limit."""


def sides_of(term: Limit, rules: Asymptotics) -> list[int]:
    """1 and -1 for above and below, if the range reaches the place from there."""
    _, x, inside, place, whole = term.args
    if whole and not place.is_infinite:
        raise UndefinedError(f"the integer {x.name} can tend only to oo or -oo")

    def reaches(side: int) -> bool:
        needs = [need for need in conjuncts(inside) if not need.has(Term)]
        needs = [at_integers(need, [x] * whole) for need in needs]
        return all(rules.eventually(substitute(n, {x: approach(place, side)})) for n in needs)

    if sides := list(filter(reaches, [-int(sy.sign(place))] if place.is_infinite else [-1, 1])):
        return sides
    raise UndefinedError(f"{x.name} cannot tend to {formula_text(place)} within its range")


def exact_limit(term: Limit, rules: Asymptotics) -> sy.Expr:
    f, x, inside, place, whole = term.args
    if place.has(Term) or inside.has(Term):
        raise NoGermError
    forms = _by_parity(f, x) if whole else [f]
    sides = sides_of(term, rules)
    values = [rules.limit(substitute(g, {x: approach(place, s)})) for s in sides for g in forms]
    if values[0] != values[-1] and rules.sign(values[0] - values[-1]):
        ways = ("for even values", "for odd ones") if whole else _FROM_EACH_SIDE
        raise NoLimitError(_differing(formula_text(values[0]), formula_text(values[-1]), ways))
    return values[0]


def _by_parity(f: sy.Expr, n: sy.Symbol) -> list[sy.Expr]:
    """f for even n and for odd n, if it has a sign that alternates."""
    if not f.has(sy.sin, sy.cos, sy.floor) and not any(p.base.is_negative for p in f.atoms(sy.Pow)):
        return [f]
    k = sy.Dummy(integer=True)
    return [substitute(substitute(f, {n: 2 * k + odd}), {k: (n - odd) / 2}) for odd in (0, 1)]


def _differing(left: str, right: str, ways: tuple[str, str] = _FROM_EACH_SIDE) -> str:
    return f"no limit ({left} {ways[0]}, {right} {ways[1]})"


def limit_value(term: Limit, bits: int, evaluate: Evaluate) -> Number:
    """The limit, with numbers for all parameters."""
    with suppress(NoGermError), at_most(_STEPS):
        return Number(exact_limit(term, Asymptotics()), Evidence.EXACT)
    if term.args[3].has(Term):
        raise PrecisionError("a limit's point must be in closed form")
    try:
        sides = sides_of(term, Asymptotics())
    except NoGermError:
        reason = f"the function in {term} was not shown to be defined near its point"
        raise PrecisionError(reason) from None
    left, *others = parts = [_one_sided(term, side, bits, evaluate) for side in sides]
    for right in others:
        if left.is_exact and right.is_exact and left.value == right.value:
            return resting_on(parts, left.value)
        if left.is_infinite or right.is_infinite or not left.ball.overlaps(right.ball):
            one, other = (formula_text(p.value) if p.is_exact else ball_text(p.ball) for p in parts)
            raise PrecisionError(f"there appears to be {_differing(one, other)}")
        # Balls that overlap do not show that the two sides agree.
        both = resting_on(parts, left.ball.union(right.ball))
        return both._replace(evidence=min(both.evidence, Evidence.CONFIRMED))
    return left


def _one_sided(term: Limit, side: int, bits: int, evaluate: Evaluate) -> Number:
    f, x, _, place, _ = term.args
    for opaque in sorted(f.atoms(Opaque), key=str):
        known: Number | None = opaque.routine.limit_of(f, x, place, side)
        if known is not None:
            return known._replace(least_digits=opaque.routine.least_digits)
    if f.has(Term):
        with suppress(NoGermError, PrecisionError):
            return _by_leading_terms(term, side, bits, evaluate)
    return extrapolated(term, side, bits, evaluate)


def _by_leading_terms(term: Limit, side: int, bits: int, evaluate: Evaluate) -> Number:
    """For an f whose terms are constants, or integrals and sums of which only the ends move."""
    f, x, inside, place, whole = term.args
    path, labels = {x: approach(place, side)}, count()
    numbers: list[Number] = []
    constants: dict[sy.Expr, Term] = {}

    def constant(inner: Term) -> sy.Expr:
        numbers.append(number := evaluate(inner, bits))
        if number.is_exact:
            return number.value
        constants[symbol := sy.Dummy(real=True)] = inner
        return symbol

    def sign(value: sy.Expr) -> int | None:
        if not value.has(*constants):
            return constant_sign(value)
        return sign_of(evaluate(substitute(value, constants), bits).ball)

    def form(inner: Term) -> sy.Expr:
        if x not in inner.free_symbols:
            return constant(inner)
        is_whole_sum = isinstance(inner, Sum) and _has_whole_ends(inner, x, whole)
        if not (is_whole_sum or isinstance(inner, Integral)):
            raise NoGermError
        return with_moving_end(substitute(inner, path), constant, 1 + Small(next(labels), Y))

    forms = {inner: form(inner) for inner in terms_in(sy.Tuple(f, inside))}
    rules, limit = Asymptotics(sign), None
    with at_most(_STEPS):
        # A term whose form is finite meets its comparisons with oo.
        plain = (inner for inner, shape in forms.items() if not shape.has(sy.oo, -sy.oo))
        met = {need for inner in plain for need in conjuncts(AllOf(exists(inner), finite(inner)))}
        asked = (n for n in conjuncts(inside) if not n.decided(lambda r: 1 if r in met else None))
        needs = at_integers(substitute(AllOf(*asked), forms), [x] * whole)
        if rules.eventually(substitute(needs, path)):
            limit = rules.limit(substitute(substitute(f, forms), path))
    if limit is None:
        raise NoGermError
    value = evaluate(substitute(limit, constants), bits)
    return resting_on([value, *numbers], value.value)


def _has_whole_ends(term: Sum, x: sy.Symbol, whole: bool) -> bool:
    twin = {x: sy.Dummy(integer=True)} if whole else {}
    return all(end == sy.oo or substitute(end, twin).is_integer for end in term.args[3:])


def with_moving_end(term: Integral | Sum, constant: Constant, unit: sy.Expr) -> sy.Expr:
    """For ends that depend on Y, a form that equals the term far out. `unit` tends to 1."""
    f, _, inside, lo, hi = term.args
    if sy.Tuple(f, inside).has(Y, Term) or sy.Tuple(lo, hi).has(Term):
        raise NoGermError
    rules, form_of = Asymptotics(), _of_sum if isinstance(term, Sum) else _of_integral
    with at_most(_END_STEPS) as allowance:
        places = [rules.limit(end) if end.has(Y) else end for end in (lo, hi)]
    if allowance.ran_out:
        raise NoGermError
    try:
        limit, change = form_of(term, places, constant, rules)
    except UndefinedError:  # Of the whole range, which the ends may never reach.
        raise NoGermError from None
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
    reached = (place for end, place in zip(ends, places, strict=True) if end.has(Y))
    is_exhausting = places[0] != places[1] and all(place.is_infinite for place in reached)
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
    with suppress(NoGermError), at_most(_END_STEPS):
        if change is not None and change != 0 and rules.limit(g / change) == 0:
            change = -substitute(change, {Y: lo}) if is_tail else substitute(change, {Y: hi})
            if not (is_tail and diverges):
                return sy.S.Zero if is_tail or diverges else whole, change
    if whole.is_infinite:
        raise NoGermError
    return sy.S.Zero if is_tail else whole, None


def _primitive(slope: sy.Expr, rules: Asymptotics) -> tuple[sy.Expr | None, bool]:
    """Its leading term if that is known, and whether it is known to be unbounded."""
    with suppress(NoGermError), at_most(_END_STEPS):
        return rules.primitive(slope), not rules.converges(slope)
    return None, False


def _finite(term: Term, constant: Constant) -> sy.Expr:
    if (value := constant(term)).is_infinite:
        raise NoGermError
    return value
