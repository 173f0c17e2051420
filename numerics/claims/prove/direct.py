"""Goals and signs in closed form, settled in one step: by algebra, z3, or branch and bound."""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sy

from ....theory.formulas.conditions import Condition, Relation, is_rational
from ....theory.formulas.signs import constant_sign, is_zero
from ....theory.formulas.symbols import names_of
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, Point
from ...arithmetic.intervals import interval_of
from ...enclosures.refinement import certainly, plainly
from ...enclosures.region import Region
from .boxes import cover
from .infinities import without_infinities
from .plausible import sampled_signs
from .reasoner import ALGEBRA, BOXES, SOLVER, Premises

_MOST_DIMENSIONS = 8
_FIRST_BOX_STEPS = MILLION // 2
_BOX_STEPS = 5 * MILLION


def at_a_glance(goal: Condition, at: Premises) -> bool:
    if isinstance(goal, Relation) and goal.gap.is_Rational:
        return int(sy.sign(goal.gap)) in goal.signs and at.by(ALGEBRA)
    box = at.region.box(goal.free_symbols)
    with working_precision(LADDER[0]):
        if certainly(goal, lambda relation: is_rational(relation) and plainly(relation, box)):
            _note_constants(at, *at.region.conditions)
            return at.by(ALGEBRA)
        return plainly(goal, box) and at.by(BOXES)


def quickly(goal: Condition, at: Premises) -> bool:
    may_vanish = isinstance(goal, Relation) and 0 in goal.signs & sampled_signs(goal.gap, at.region)
    if may_vanish and any(is_zero(f, at.known_sign) for f in _with_least_powers(goal.gap)):
        return at.by(ALGEBRA)
    ways = [by_solver, _by_few_boxes]
    # On a line, a little branch and bound is the quickest unless the goal is algebraic.
    is_on_a_line = len(goal.free_symbols) == 1 and not is_rational(goal)
    return any(way(goal, at) for way in (reversed(ways) if is_on_a_line else ways))


def _with_least_powers(f: sy.Expr) -> Iterator[sy.Expr]:
    """f; and f with x^(n + 1) as x times a name for x^n, which holds for any sign of x."""
    yield f
    powers, values = [*sy.ordered(p for p in f.atoms(sy.Pow) if not p.exp.is_number)], {}
    names = {p: sy.Dummy(real=True) for p in powers}
    for p in powers:
        steps = {
            q: p.exp - q.exp for q in powers if q.base == p.base and (p.exp - q.exp).is_Integer
        }
        least = max(steps, key=steps.__getitem__)
        if len(steps) > 1:
            values[p] = names[least] * p.base ** steps[least]
    if values:
        yield f.xreplace(values)


def _by_few_boxes(goal: Condition, at: Premises) -> bool:
    with at_most(_FIRST_BOX_STEPS, traced=False):
        return by_boxes(goal, at)
    return False


def by_solver(goal: Condition, at: Premises) -> bool:
    answer = _solved(at.region.given(goal.negated()))
    if answer == "none":
        _note_constants(at, goal, *at.region.conditions)
    if not isinstance(answer, str):
        at.prover.suspect(answer)
    return answer == "none" and at.by(SOLVER)


def by_boxes(goal: Condition, at: Premises) -> bool:
    """First in the goal's own names, and then in all that the hypotheses tie to them."""
    own, region = frozenset(goal.free_symbols), at.region
    if isinstance(goal, Relation) and goal.op == "==":
        return False
    for symbols in dict.fromkeys((own, own | region.symbols)):
        if not 0 < len(symbols) <= _MOST_DIMENSIONS:
            continue
        within = (c for c in region.conditions if c.free_symbols <= symbols)
        part = region.keeping(map(without_infinities, within))
        outcome: Point | bool = False
        with at_most(_BOX_STEPS * (2 if len(symbols) == 1 else 1), traced=False):
            outcome = cover(goal, part, region.box(symbols))
        if isinstance(outcome, bool):
            return outcome and at.by(BOXES)
        at.prover.suspect(outcome)
    return False


def closed_sign(expr: sy.Expr, at: Premises) -> int | None:
    """Samples say which sign is worth trying to prove."""
    region = at.region
    if any(map(_has_enclosed_constant, (expr, *region.conditions))):
        at.prover.has_enclosed |= expr.is_Add or not (expr.is_positive or expr.is_negative)
    if not expr.free_symbols:
        return constant_sign(expr)
    with working_precision(LADDER[0]):
        signs = interval_of(expr, region.box(expr.free_symbols)).signs()
    if len(signs) == 1:
        return signs.pop()
    signs &= sampled_signs(expr, region)
    if 0 in signs and is_zero(expr):
        return 0
    if signs and expr.is_Mul and None not in (parts := [*map(at.known_sign, expr.args)]):
        return int(sy.Mul(*parts))
    for sign, op in ((1, ">"), (-1, "<"), (0, "==")):
        if sign in signs and _solved(region.given(Relation(op, expr).negated())) == "none":
            return sign
    if signs in ({1}, {-1}) and len(expr.free_symbols) == 1 and not is_rational(expr):
        (sign,) = signs
        return sign if at.quietly(_by_few_boxes, Relation(">", sign * expr), at) else None
    return None


def _note_constants(at: Premises, *parts: sy.Basic) -> None:
    at.prover.has_enclosed |= any(map(_has_enclosed_constant, parts))


@lru_cache(maxsize=8192)
def _has_enclosed_constant(f: sy.Basic) -> bool:
    """z3 and the signs know an irrational constant by its enclosure."""
    is_root = f.is_Pow and f.base.is_Rational and f.exp.is_Rational
    if isinstance(f, sy.Function | sy.NumberSymbol | sy.Pow) and not (names_of(f) or is_root):
        return True
    return any(map(_has_enclosed_constant, f.args))


def _solved(region: Region) -> Point | str:
    from ...enclosures.solver import solve

    # An integer above 6 is at least 7, which z3's solver for the reals would not know.
    for n, span in region.box(region.integers & region.symbols).items():
        region = region.given(*map(Relation, (">=", "<="), (n, n), span.ends()))
    return solve(map(without_infinities, region.conditions), region.integers)
