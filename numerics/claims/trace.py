"""Both sides of a relation along one name, for a figure. No verdict rests on these numbers."""

from contextlib import suppress
from typing import NamedTuple

import sympy as sy

from ...theory.claims.grammar import symbol
from ...theory.errors import InputError, PrecisionError, UndefinedError
from ...theory.formulas.conditions import AllOf, Monotone, Relation, conjuncts
from ...theory.formulas.terms import Term
from ...theory.precision import exclusive, working_precision
from ...theory.work import MILLION, at_most
from ..arithmetic.closed_forms import LADDER, Point
from ..enclosures.region import Region
from .cases import cases
from .evaluation.truth import TERM_BITS, holds, sides_at, truth
from .finding import Finding

_STEPS = 2 * MILLION
_REACH = 5


class Trace(NamedTuple):
    """NaN where a hypothesis fails. For monotonicity, `left` is f and `right` is empty."""

    name: str
    x: list[float]
    left: list[float]
    right: list[float]
    witness_x: float | None


@exclusive()
def trace(finding: Finding, count: int = 60) -> Trace | None:
    """Through the witness, or over the range of a claim's only name; None if it would be slow."""
    is_general = finding.claim.functions or finding.claim.tends
    if is_general or (finding.verdict != "refuted" and not finding.holds):
        return None
    witness = finding.witness
    case = next(c for c in cases(finding.claim) if not witness or c.prior == witness.prior)
    problem, values = case.problem, witness.point if witness else {}
    goal = problem.goals[finding.step - 1 if finding.step else -1]
    region = Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))
    point = {symbol(name): value for name, value in values.items()}
    with suppress(UndefinedError), at_most(_STEPS, traced=False), working_precision(LADDER[0]):
        parts = [p for p in conjuncts(goal.condition) if isinstance(p, Relation | Monotone)]
        if witness:
            parts = [p for p in parts if isinstance(p, Monotone) or truth(p, point).value is False]
        if not parts or (not witness and len(parts) > 1) or sy.Tuple(*point.values()).has(Term):
            return None
        part = parts[0]
        if isinstance(part, Monotone):
            relation, names = Relation("==", part.args[1], 0), {part.args[2]}
        else:
            relation, names = part, part.free_symbols - region.integers
        for x in sorted(names, key=str):
            near = region.around({x})
            if (relation.free_symbols | near.symbols) - {x} <= point.keys():
                allowed = AllOf(*near.conditions, *(n for n in goal.needs if x in n.free_symbols))
                found = _along(relation, allowed, x, _places(near, x, point, count), point)
                if found is not None:
                    return found._replace(right=[]) if isinstance(part, Monotone) else found
    return None


def _places(region: Region, x: sy.Symbol, point: Point, count: int) -> list[sy.Expr]:
    others = {name: value for name, value in point.items() if name != x}
    lo, hi = region.at(others).box([x])[x].ends()
    centre = point.get(x, max(lo, min(hi, sy.S.Zero)))
    reach = max(_REACH, abs(centre))
    ends = max(lo, centre - reach), min(hi, centre + reach)
    lo, hi = (sy.Rational(str(end.evalf(6))) for end in ends)
    return sorted({centre, *(lo + (hi - lo) * n / (count - 1) for n in range(count))})


def _along(
    relation: Relation, allowed: AllOf, x: sy.Symbol, places: list[sy.Expr], point: Point
) -> Trace | None:
    def sides(at: Point) -> list[float]:
        with suppress(InputError, PrecisionError, UndefinedError):
            if allowed.free_symbols <= at.keys() and holds(allowed, at):
                balls = (side.ball for side in sides_at(relation, at, TERM_BITS[0]))
                return [float(ball if ball.is_finite() else "nan") for ball in balls]
        return [float("nan")] * 2

    rows = [sides({**point, x: place}) for place in places]
    if sum(left == left for left, _ in rows) < _REACH:
        return None
    left, right = map(list, zip(*rows, strict=True))
    witness_x = float(point[x]) if x in point else None
    return Trace(x.name, [*map(float, places)], left, right, witness_x)
