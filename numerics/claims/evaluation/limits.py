"""Limits that the prover does not reach: from a routine's own theory, or else extrapolated."""

from collections.abc import Callable

import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import NoGermError
from ....theory.errors import PrecisionError
from ....theory.formulas.branches import Abs
from ....theory.formulas.conditions import Dominated, Relation
from ....theory.formulas.evidence import Evidence, Number, resting_on
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Eventually, Limit, Opaque, Term
from ...arithmetic.closed_forms import Evaluate, ball_text, sign_of
from ...enclosures.region import Region
from ..prove.analysis.approach import paths_of
from ..prove.analysis.limits import differing
from ..prove.proof import Prover
from ..prove.reasoner import Premises
from .extrapolation import extrapolated


def limit_value(term: Limit, bits: int, evaluate: Evaluate) -> Number:
    """The limit, with numbers for all parameters."""
    if term.args[3].has(Term):
        raise PrecisionError("a limit's point must be in closed form")
    try:
        sides = [path.side for path in paths_of(term, Premises(Prover(), Region()))]
    except NoGermError:
        reason = f"the function in {term} was not shown to be defined near its point"
        raise PrecisionError(reason) from None
    left, *others = parts = [_one_sided(term, side, bits, evaluate) for side in sides]
    for right in others:
        if left.is_exact and right.is_exact and left.value == right.value:
            return resting_on(parts, left.value)
        if left.is_infinite or right.is_infinite or not left.ball.overlaps(right.ball):
            one, other = (formula_text(p.value) if p.is_exact else ball_text(p.ball) for p in parts)
            raise PrecisionError(f"there appears to be {differing(one, other)}")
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
    return extrapolated(term, side, bits, evaluate)


def eventually_value(term: Eventually, bits: int, evaluate: Evaluate) -> Number:
    """From the limit of a ratio, or of a relation's gap."""
    if term.uniform:
        raise PrecisionError("no uniform bound was found, nor a path along which it fails")
    body, *approach = term.args[:5]
    numbers: list[Number] = []

    def limit(f: sy.Expr) -> Number:
        numbers.append(evaluate(Limit(f, *approach), bits))
        return numbers[-1]

    def sign(relation: Relation) -> int | None:
        return _sign(limit(relation.gap)) or None

    for size in (body.big, body.little) if isinstance(body, Dominated) else ():
        factor = size.as_independent(approach[0], as_Add=False)[0]
        if size != 0 and not sign_of(evaluate(factor, bits).ball):  # A limit would cancel it.
            raise PrecisionError(f"the size's factor {formula_text(factor)} may be 0")
    holds = _is_dominated(body, limit) if isinstance(body, Dominated) else body.decided(sign)
    if holds is None:
        raise PrecisionError("its leading terms were not found, and its limit does not settle it")
    found = resting_on(numbers, sy.Integer(holds))
    last = numbers[-1]
    what = (
        "the remainder over its size"
        if isinstance(body, Dominated)
        else "the gap between the sides"
    )
    value = formula_text(last.value) if last.is_exact else ball_text(last.ball, 4)
    is_tie = holds and not last.is_exact and isinstance(body, Dominated) and body.big == 0
    evidence = min(found.evidence, Evidence.CONFIRMED) if is_tie else found.evidence
    return found._replace(
        evidence=evidence, note="; ".join(filter(None, (f"{what} tends to {value}", found.note)))
    )


def _is_dominated(body: Dominated, limit: Callable[[sy.Expr], Number]) -> bool | None:
    if body.big * body.little != 0 or body.way:
        size = Abs(body.big) + Abs(body.little)
    else:
        size = body.big + body.little
    left, main = (side / size for side in body.args[:2])
    ratio = limit(left - main)
    if body.way and (sign := _sign(ratio)) and sign * body.way < 0:
        return True
    if body.big * body.little != 0:
        return True if _sign(ratio) == 0 else False if ratio.is_infinite else None
    return (
        not ratio.is_infinite
        if body.big != 0
        else None
        if _sign(ratio) is None
        else _sign(ratio) == 0
    )


def _sign(number: Number) -> int | None:
    """0 also for a ball that is 0 to as many digits as its method is good for."""
    if number.is_infinite:
        return int(sy.sign(number.value))
    is_tiny = abs(number.ball) < arb(10) ** -int(number.least_digits)
    return sign_of(number.ball) or (0 if is_tiny else None)
