"""Whether the body of an integral, sum or limit is defined, where that depends on other terms.

Evaluating the body tests what it still shows. This tests what has cancelled, as in sqrt(I)^2.
"""

from collections.abc import Iterator
from functools import partial

import sympy as sy

from ....theory.errors import PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, Relation, conjuncts
from ....theory.formulas.domains import domain
from ....theory.formulas.evidence import Evidence
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.terms import Binder, Limit, Sum, Term, terms_in
from ...arithmetic.closed_forms import Evaluate, sign_of
from ...enclosures.zeros import inward, simplest_between

_MOST_INDICES = 400
_FAR = 2**10


def evidence_of_needs(term: Binder, bits: int, evaluate: Evaluate) -> Evidence:
    """The most that the term's value can have. Raises UndefinedError if a need fails."""
    f, x, inside, *places = term.args
    needs = [need for need in conjuncts(inside) if need.has(Term)]
    is_short = isinstance(term, Sum) and (places[1] - places[0]).is_Integer
    is_short = is_short and places[1] - places[0] < _MOST_INDICES
    if needs and not is_short:
        shown, kept = set(conjuncts(AllOf(*domain(f)))), set(terms_in(f))
        # Infinite values and isolated zeros show themselves in the body.
        needs = [
            need
            for need in needs
            if not (set(terms_in(need)) <= kept and (need in shown or _is_about_poles(need)))
        ]
    if not needs:
        return Evidence.EXACT
    points = list(range(places[0], places[1] + 1) if is_short else _probes(term))
    sign = partial(_gap_sign, bits=bits, evaluate=evaluate)
    answers = [AllOf(*needs).at({x: sy.S(point)}).decided(sign) for point in points]
    if False in answers and isinstance(term, Limit):
        raise PrecisionError(f"the range of {x.name} in {term} could not be settled")
    if False in answers:
        raise UndefinedError(f"{term} is undefined at {x.name} = {points[answers.index(False)]}")
    return Evidence.ENCLOSED if is_short and None not in answers else Evidence.ESTIMATED


def _is_about_poles(need: sy.Basic) -> bool:
    return bool(need.has(sy.oo, -sy.oo)) or (isinstance(need, Relation) and need.op == "!=")


def _probes(term: Binder) -> Iterator[sy.Expr]:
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


def _gap_sign(relation: Relation, bits: int, evaluate: Evaluate) -> int | None:
    sides = [evaluate(side, bits) for side in (relation.left, relation.right)]
    if any(side.is_infinite for side in sides):
        ranks = (sy.sign(side.value) if side.is_infinite else 0 for side in sides)
        return int(sy.sign(Relation(relation.op, *ranks).gap))
    gap = evaluate(relation.gap, bits)
    return constant_sign(gap.value) if gap.is_exact else sign_of(gap.ball)
