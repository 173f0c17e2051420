"""Arguments that lead from a relation to further goals: by logarithms, and by a slope."""

from collections.abc import Iterator

import sympy as sy

from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation
from ....theory.formulas.domains import STEPS, derivative, domain
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import is_zero
from ....theory.formulas.terms import Term
from ....theory.work import MILLION, at_most
from ...enclosures.region import Region
from .reasoner import Premises

_SLOPE_STEPS = 4 * MILLION

_Path = tuple[sy.Symbol, sy.Expr, sy.Expr]  # x, and where it starts and stops.


def by_further_goals(goal: Condition, at: Premises, depth: int) -> bool:
    """Each term in the goal is finite. The further goals get the `depth` that is left."""
    if isinstance(goal, AnyOf) and goal.args:  # As in implies(A, B): assume A.
        return at.given(*(part.negated() for part in goal.args[:-1])).proves(goal.args[-1], depth)
    if not isinstance(goal, Relation) or goal.has(Term):
        return False
    return _by_logarithms(goal, at, depth) or _by_slope(goal, at)


def monotone(op: str, f: sy.Expr, x: sy.Symbol, later: sy.Symbol, at: Premises) -> bool:
    """f(x) op f(later), for x < later."""
    first, region = sy.Dummy(real=True), at.region
    # A linear hypothesis that holds at both ends holds between them.
    linear = [r for r, name, _, _ in region.linear() if name == x and not r.has(later)]
    between = [relation for relation in linear if relation.op not in ("==", "!=")]
    return _along(op, f, (x, first, later), Premises(at.prover, region.at({x: first})), between, 1)


def _by_logarithms(goal: Relation, at: Premises, depth: int) -> bool:
    sides = goal.left, goal.right
    powers = [side.as_base_exp() for side in sides]
    if not any(isinstance(side, sy.exp) for side in sides):
        return False
    logs = (exponent * sy.log(base) for base, exponent in powers)
    is_positive = all(at.known_sign(base) == 1 for base, _ in powers)
    return is_positive and at.proves(Relation(goal.op, *logs), depth)


def _along(
    op: str, f: sy.Expr, path: _Path, at: Premises, known: list[Relation], depth: int
) -> bool:
    """f(start) op f(stop) for start <= stop, from continuity and the slope at every x between.

    Those x need not meet the hypotheses, so a gap or a pole in the range is not overlooked.
    """
    x, start, stop = path
    if f.has(Term, *STEPS):
        return False
    try:
        slope = derivative(f, x)
    except ValueError:
        return False
    outer = Premises(at.prover, Region(at.region.conditions, at.region.integers - {x}))
    closed = outer.given(Relation("<=", start, x), Relation("<=", x, stop), *known)
    strict = (Relation(">", relation.gap) for relation in known)
    inner = closed.given(Relation("<", start, x), Relation("<", x, stop), *strict)
    has_sign = AllOf(*domain(slope), Relation(op, 0, slope))
    return closed.proves(AllOf(*domain(f)), 0) and inner.proves(has_sign, depth)


def _by_slope(goal: Relation, at: Premises) -> bool:
    """The gap is 0 where x is at some anchor, and does not fall as x moves away from it."""
    if 0 not in goal.signs:
        return False
    rising, falling = ("==", "==") if goal.op == "==" else ("<=", ">=")
    t = sy.Dummy(real=True)

    def is_anchored(x: sy.Symbol, anchor: sy.Expr) -> bool:
        f, there = (substitute(goal.gap, {x: place}) for place in (t, anchor))
        if there.has(sy.oo, -sy.oo, sy.nan, sy.zoo) or not is_zero(there, at.known_sign):
            return False
        sides = ((rising, anchor, x), (falling, x, anchor))
        cases = ((op, a, b, at.given(Relation("<=", a, b))) for op, a, b in sides)
        return at.holds(*domain(anchor)) and all(
            case.holds(AnyOf()) or _along(op, f, (t, a, b), case, [], 0) for op, a, b, case in cases
        )

    for x, anchor in _anchors(goal):
        with at_most(_SLOPE_STEPS):
            if at.attempt(is_anchored, x, anchor):
                return True
    return False


def _anchors(goal: Relation) -> Iterator[tuple[sy.Symbol, sy.Expr]]:
    """Where the sides of a sharp inequality tend to meet."""
    symbols = sorted(goal.free_symbols, key=str)
    for x in symbols:
        others = [y for y in symbols if y != x]
        logs = [log for log in goal.atoms(sy.log) if not log.has(x)]
        yield from ((x, place) for place in (sy.S.Zero, sy.S.One, *others, *logs))
