"""The value of an expression that has numbers for all its names, whatever terms it holds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import NoGermError
from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.branches import floor
from ....theory.formulas.conditions import AllOf, Relation, conjuncts
from ....theory.formulas.domains import domain
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import (
    Eventually,
    Integral,
    Limit,
    Opaque,
    Root,
    Slope,
    Sum,
    Supremum,
    Term,
    terms_in,
)
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import DEEP_BITS, ball_at, rational, sign_of
from ...enclosures.zeros import integers_at, inward, located, simplest_between
from ..prove.analysis.limits import NoLimitError
from .exact import closed_form, exact_value, with_closed_body
from .extrema import refuse_a_jump, supremum_value
from .integrals import integral_value
from .limits import eventually_value, limit_value
from .slopes import Slopes
from .sums import sum_value

_GUARD = 30
_MOST_INDICES = 400
_FAR = 2**10


def value_of(expr: sy.Expr, bits: int) -> Number:
    """Exact where every term is; otherwise a ball. Raises UndefinedError or PrecisionError."""
    numbers = {term: term_value(term, bits) for term in terms_in(expr)}
    simpler = substitute(expr, {t: n.value for t, n in numbers.items() if n.is_exact})
    simpler = simpler.replace(sy.floor, _floor) if simpler.has(sy.floor) else simpler
    balls = {t: n.value for t, n in numbers.items() if not n.is_exact}
    if balls and simpler.xreplace(dict.fromkeys(balls, sy.Dummy())).has(sy.oo, -sy.oo):
        simpler = _absorbed(simpler, balls)
    if not simpler.has(Term) and simpler.has(sy.nan, sy.zoo, sy.AccumBounds):
        raise UndefinedError("it takes the form 0/0, oo - oo or the like")
    with working_precision(bits + _GUARD):
        value = ball_at(simpler, balls) if simpler.has(Term) else simpler
    return resting_on(list(numbers.values()), value)


def _floor(z: sy.Expr) -> sy.Expr:
    """No ball settles floor(log(8)/log(2)), but algebra may."""
    if not z.free_symbols and not z.has(Term) and ball_at(z, {}).is_finite():
        for n in integers_at(z):
            if constant_sign(z - n) == 0:
                return n
    return floor(z)


def _absorbed(expr: sy.Expr, balls: dict[Term, arb]) -> sy.Expr:
    """Infinity takes in the finite terms beside it, and the factors whose signs are known."""
    stand_ins = {
        term: sign * sy.Dummy(positive=True) if (sign := sign_of(ball)) else sy.Dummy(real=True)
        for term, ball in balls.items()
        if ball.is_finite()
    }
    simpler = substitute(expr, stand_ins)
    return expr if simpler.free_symbols else simpler


def term_value(term: Term, bits: int) -> Number:
    outcome = _remembered(term, bits)
    if isinstance(outcome, Exception):
        raise outcome.with_traceback(None)
    return outcome


@lru_cache(maxsize=8192)
def _remembered(term: Term, bits: int) -> Number | Exception:
    try:
        with working_precision(bits + _GUARD):
            return _where_defined(term, bits)
    except NoGermError:
        return PrecisionError(f"a sign in {term} could not be settled")
    except (UndefinedError, PrecisionError) as error:
        return error
    except SYMPY_FAILURES as error:
        return PrecisionError(f"{term} could not be evaluated: {error}")


def _where_defined(term: Term, bits: int) -> Number:
    try:
        # The prover sees to a term's needs itself.
        is_for_the_prover = isinstance(term, Limit | Eventually | Supremum)
        if is_for_the_prover and (found := exact_value(term, bits, value_of)):
            return found
        if isinstance(term, Integral | Supremum) and (simpler := with_closed_body(term)):
            with suppress(PrecisionError):
                if (found := term_value(simpler, bits)).proven:
                    if isinstance(term, Supremum):
                        refuse_a_jump(term, found, bits, value_of)
                    return found
        is_binder = isinstance(term, Integral | Sum | Limit | Supremum)
        most = _evidence_of_needs(term, bits) if is_binder else Evidence.EXACT
        number = _computed(term, bits)
    except NoLimitError as error:
        if isinstance(term, Limit) and not sy.Tuple(*term.args).has(Limit):
            raise
        raise PrecisionError(f"inside {term}, at one point, there is {error}") from None
    except PrecisionError:
        if not isinstance(term, Integral | Sum) or (form := closed_form(term)) is None:
            raise
        return value_of(form, bits)
    return number._replace(evidence=min(number.evidence, most))


def _computed(term: Term, bits: int) -> Number:
    match term:
        case Integral():
            return integral_value(term, bits, value_of)
        case Limit():
            return limit_value(term, bits, value_of)
        case Eventually():
            return eventually_value(term, bits, value_of)
        case Supremum():
            return supremum_value(term, bits, value_of)
        case Root():
            return Number(located(term), Evidence.ENCLOSED)
        case Sum():
            return sum_value(_with_whole_ends(term, bits), bits, value_of)
        case Slope():
            f, x, _, place = term.args
            return Slopes(x, place, bits, value_of).of(f)
    assert isinstance(term, Opaque)
    return _opaque(term, bits)


def _with_whole_ends(term: Sum, bits: int) -> Sum:
    ends = []
    for end in term.args[3:]:
        number = value_of(end, bits)
        value = number.value if number.is_exact and number.proven else None
        if value is not None and not (value.is_Rational or number.is_infinite):
            whole = _floor(value)
            value = whole if whole.is_Integer and constant_sign(value - whole) == 0 else None
        if value is None and (not number.ball.is_finite() or number.ball.contains_integer()):
            raise PrecisionError("a sum's end could not be shown to be an integer")
        ends.append(end if value is None else value)
    return Sum(*term.args[:3], *ends)


def _opaque(term: Opaque, bits: int) -> Number:
    """Each inexact argument is moved to both of its ends in turn, so no two changes cancel."""
    routine, arguments = term.routine, [value_of(a, bits) for a in term.args[1:]]
    centre = [a.value if a.is_exact else rational(a.value) for a in arguments]

    def read(changes: dict[int, sy.Expr]) -> Number:
        exact = [changes.get(index, value) for index, value in enumerate(centre)]
        return routine.read(exact, bits)._replace(least_digits=routine.least_digits)

    number = read({})
    inexact = {index: a.ball for index, a in enumerate(arguments) if not a.is_exact}
    moved = [read({i: rational(end)}) for i, a in inexact.items() for end in (a.lower(), a.upper())]
    if not moved:
        return resting_on([number, *arguments], number.value)
    if all(other.is_infinite and other.value == number.value for other in moved):
        value = number.value
    else:
        change = sum((abs(other.ball - number.ball) for other in moved), arb(0))
        if not change.is_finite():
            raise PrecisionError(f"{routine.name} is not finite throughout an inexact argument")
        value = number.ball + arb(0, change.upper())
    # Three readings that agree leave no room for a turn, if the argument is narrow.
    is_narrow = bits >= DEEP_BITS and all(a.rel_accuracy_bits() > 50 for a in inexact.values())
    firmness = Number(value, Evidence.CONFIRMED if is_narrow else Evidence.ESTIMATED)
    return resting_on([number, firmness, *moved, *arguments], value)


def _evidence_of_needs(term: Term, bits: int) -> Evidence:
    """The most that the term's value can have. Raises UndefinedError if a need on a term fails.

    Evaluating the body tests what it still shows. This tests what has cancelled, as in sqrt(I)^2.
    """
    f, x, inside, *places = term.args
    needs = [need for need in conjuncts(inside) if need.has(Term)]
    is_short = isinstance(term, Sum) and (places[1] - places[0]).is_Integer
    is_short = is_short and places[1] - places[0] < _MOST_INDICES
    if needs and not is_short:
        # Infinite values and isolated zeros show themselves in the body.
        shown = {*conjuncts(AllOf(*domain(f))), *filter(_is_about_poles, needs)}
        needs = [n for n in needs if not (n in shown and set(terms_in(n)) <= set(terms_in(f)))]
    if not needs:
        return Evidence.EXACT
    points = list(range(places[0], places[1] + 1) if is_short else _probes(term))
    sign = partial(_gap_sign, bits=bits)
    answers = [AllOf(*needs).at({x: sy.S(point)}).decided(sign) for point in points]
    if False in answers and isinstance(term, Limit):
        raise PrecisionError(f"the range of {x.name} in {term} could not be settled")
    if False in answers:
        raise UndefinedError(f"{term} is undefined at {x.name} = {points[answers.index(False)]}")
    return Evidence.ENCLOSED if is_short and None not in answers else Evidence.ESTIMATED


def _is_about_poles(need: sy.Basic) -> bool:
    return bool(need.has(sy.oo, -sy.oo)) or (isinstance(need, Relation) and need.op == "!=")


def _probes(term: Term) -> Iterator[sy.Expr]:
    first, last = term.args[3:]
    if first.has(Term) or last.has(Term):
        return
    if isinstance(term, Limit):
        sides = [] if first.is_infinite else [first + sy.Rational(s, _FAR) for s in (-1, 1)]
        yield from sides or [sy.sign(first) * _FAR]
    elif isinstance(term, Sum):
        yield from (first, first + 1, first + _MOST_INDICES - 1)
    elif first != last:
        is_upwards = first == -sy.oo or last == sy.oo or constant_sign(last - first) == 1
        lo, hi = inward(*((first, last) if is_upwards else (last, first)))
        middle = simplest_between(lo, hi)
        yield from (simplest_between(lo, middle), middle, simplest_between(middle, hi))


def _gap_sign(relation: Relation, bits: int) -> int | None:
    sides = [value_of(side, bits) for side in (relation.left, relation.right)]
    if any(side.is_infinite for side in sides):
        return sign_by_rank(relation, sides)
    gap = value_of(relation.gap, bits)
    return constant_sign(gap.value) if gap.is_exact else sign_of(gap.ball)


def sign_by_rank(relation: Relation, sides: list[Number]) -> int:
    """Of the gap, where a side is infinite."""
    ranks = (sy.sign(side.value) if side.is_infinite else 0 for side in sides)
    return int(sy.sign(Relation(relation.op, *ranks).gap))
