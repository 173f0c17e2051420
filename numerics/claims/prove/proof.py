"""The prover: the order in which the rules are tried, and the split into cases."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy as sy

from ....theory.asymptotics.germs import NoGermError
from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from ....theory.formulas.domains import at_integers, derivative, domain
from ....theory.formulas.integers import is_whole_valued
from ....theory.formulas.terms import Term, terms_in
from ...enclosures.region import Region
from .analysis import closed_forms, comparison, linearity, resolution
from .analysis.approach import Path
from .analysis.leibniz import derivative_with_terms
from .analysis.limits import LEADING, limits_along
from .branchless import branchless, has_power_of_zero
from .direct import at_a_glance, by_boxes, by_solver, closed_sign, quickly
from .inequalities.rules import by_further_goals
from .infinities import has_infinity, without_infinities
from .plausible import counterexample, is_plausible
from .reasoner import ALGEBRA, OBSTACLES, Premises, Reach, Reasoner

CASES = "cases"
DEPTH = 3
_MOST_SPLITS = 4


class Prover(Reasoner):
    """A proof covers the points at which the goal is defined, so prove the goal's needs first."""

    _splits = 0

    def prove(self, goal: Condition, region: Region, depth: int = DEPTH) -> bool:
        """Each conjunct in turn. Where a rule depends on a parameter's sign, each case apart.

        At `depth` 0 there are no cases, and no arguments that lead to further goals.
        """
        used, is_proved = len(self.steps), False
        try:
            goal, region = _eliminated(goal, region.closed())
            is_proved = self._whole(goal, Premises(self, region), depth)
        except NoGermError as obstacle:
            del self.steps[used:]
            is_proved = bool(depth) and self._by_cases(goal, region, obstacle.constant, depth)
        except OBSTACLES:
            pass
        finally:
            if not is_proved:
                del self.steps[used:]
        return is_proved

    @property
    def main_methods(self) -> list[str]:
        return [m for m in dict.fromkeys(self.methods) if m not in (ALGEBRA, CASES)] or [ALGEBRA]

    def is_empty(self, region: Region) -> bool:
        return self.prove(AnyOf(), region, 0)

    def sign(self, expr: sy.Expr, region: Region) -> int | None:
        at = Premises(self, region).around(expr)
        return self.once(self._sign, expr, at)

    def resolved(self, f: sy.Basic, region: Region) -> sy.Basic:
        return resolution.resolved(f, Premises(self, region))

    def closed(self, f: sy.Basic, region: Region, reach: Reach) -> sy.Basic:
        return closed_forms.closed(f, Premises(self, region), reach)

    def limit(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int, region: Region) -> sy.Expr:
        at = Premises(self, region)
        path = Path(x, place, side, x in region.integers and bool(place.is_infinite))
        first, *others = limits_along(f, AllOf(), path, at)
        if any(other != first for other in others):
            raise NoGermError
        return first

    def derivative(self, f: sy.Expr, x: sy.Symbol, region: Region) -> sy.Expr:
        at = Premises(self, region)
        return derivative_with_terms(at.resolved(f), x, at) if f.has(Term) else derivative(f, x)

    def _sign(self, expr: sy.Expr, at: Premises) -> int | None:
        if not expr.has(Term):
            return closed_sign(expr, at)
        f = at.quietly(at.attempt, at.resolved, expr)
        if f is None or has_infinity(f):
            return None
        hidden, known, _ = comparison.with_facts(f, at)
        return known.known_sign(hidden)

    def _whole(self, goal: Condition, at: Premises, depth: int) -> bool:
        """A relation whose terms are out of reach counts as false, so that another may do."""
        obstacles: list[NoGermError] = []

        def settled(relation: Relation) -> Condition:
            try:
                found = without_infinities(resolved := at.resolved(relation))
            except NoGermError as obstacle:
                obstacles.append(obstacle)
                return AnyOf()
            except UndefinedError:
                return AnyOf()
            if terms_in(relation) and found != resolved:
                at.by(LEADING)
            return found

        rest = goal.mapped(settled)
        is_hopeless = rest != goal and rest.decided(lambda relation: None) is False
        if not is_hopeless and all(self._part(part, at, depth) for part in conjuncts(rest)):
            return True
        raise next((o for o in obstacles if at.can_split(o.constant)), NoGermError())

    def _part(self, goal: Condition, at: Premises, depth: int) -> bool:
        if goal.has(Term):
            return self._with_terms(goal, at, depth)
        goal = at_integers(goal, at.region.integers & goal.free_symbols)
        at = at.around(goal) if goal.free_symbols else at
        goal = branchless(goal, at) if has_power_of_zero(goal) else goal
        if at_a_glance(goal, at):
            return True
        if self.glances and (point := counterexample(goal, at.region)) is not None:
            self.suspect(point)
            return False
        # An alternative in fewer names is easier alone.
        alone = (
            p for p in goal.args if isinstance(goal, AnyOf) and p.free_symbols < goal.free_symbols
        )
        if any(
            self._part(part, at, 0) for part in alone if is_plausible(part, at.region)
        ) or quickly(goal, at):
            return True
        # Branch and bound is slow to find that the sides touch.
        is_proved = at.attempt(by_further_goals, goal, at, depth - 1) if depth else False
        return is_proved or (depth == DEPTH and by_boxes(goal, at))

    def _with_terms(self, goal: Condition, at: Premises, depth: int) -> bool:
        for way in self._ways(goal, at, depth):
            if at.attempt(way, or_cases=bool(depth) and self._splits < _MOST_SPLITS):
                return True
        return False

    def _ways(self, goal: Condition, at: Premises, depth: int) -> Iterator[Callable[[], bool]]:
        """The quick ones, and those that give the plainest proofs, come first."""
        tried = {goal}

        def after(rewrite: Callable[..., sy.Basic], *more: object) -> bool:
            other = rewrite(goal, at, *more)
            is_new = other not in tried
            tried.add(other)
            return is_new and at.proves(other, depth)

        is_equation = all(relation.op == "==" for relation in goal.relations())
        is_identity = is_equation and len(terms_in(goal)) > 1
        if is_identity or not is_equation:
            yield partial(comparison.by_facts, goal, at)
        if is_identity:
            yield partial(after, linearity.related)
        yield partial(after, closed_forms.closed, Reach.PLAIN)
        if depth and is_identity:
            yield partial(after, linearity.identified)
        if depth and isinstance(goal, Relation):
            yield partial(comparison.by_integrands, goal, at, depth - 1)
            yield partial(comparison.by_every_value, goal, at, depth)
            yield partial(comparison.by_bounds, goal, at, depth - 1)
        yield partial(after, closed_forms.closed, Reach.SPECIAL)
        if is_equation and not is_identity:
            yield partial(comparison.by_facts, goal, at)
        if depth:
            yield partial(by_further_goals, goal, at, depth - 1)
            yield partial(after, closed_forms.closed, Reach.THOROUGH)

    def _by_cases(self, goal: Condition, region: Region, pivot: sy.Expr | None, depth: int) -> bool:
        at = Premises(self, region)
        if pivot is None or pivot.has(Term) or self._splits >= _MOST_SPLITS:
            return False
        if not set() < pivot.free_symbols <= goal.free_symbols | region.symbols:
            return False
        if at.known_sign(pivot) is not None or not at.holds(*domain(pivot)):
            return False
        self._splits += 1
        try:
            return all(
                self._in_case(goal, at, Relation(op, pivot), depth) for op in (">", "<", "==")
            )
        finally:
            self._splits -= 1

    def _in_case(self, goal: Condition, at: Premises, where: Relation, depth: int) -> bool:
        case = at.given(where)
        if case.holds(AnyOf()):
            return True
        at.by(CASES, "If {}:", where)
        if case.proves(goal, depth):
            return True
        by_solver(AnyOf(), case)  # A case that fails may be too thin to sample.
        for op in ("<=", ">=") if where.has(sy.Function) else ():  # Beyond the solver.
            at.proves(Relation(op, where.left), 1)
        return False


def _eliminated(goal: Condition, region: Region) -> tuple[Condition, Region]:
    """Solve the hypotheses that are equations, linear in a name or in a power of one that is 0."""
    for relation in region.conditions:
        if isinstance(relation, Relation) and relation.op == "==" and not relation.gap.is_Add:
            factors = [f.as_base_exp() for f in sy.Mul.make_args(relation.gap) if not f.is_Rational]
            if len(factors) == 1 and factors[0][1].is_Integer and factors[0][1] > 1:
                others = (other for other in region.conditions if other != relation)
                return _eliminated(goal, region.keeping([*others, Relation("==", factors[0][0])]))
    for relation, x, c, rest in region.linear():
        is_free = x not in region.integers or is_whole_valued(rest / c, region.integers)
        if relation.op == "==" and is_free:
            value = {x: -rest / c}
            others = (other for other in region.conditions if other != relation)
            return _eliminated(goal.at(value), region.keeping(others).at(value))
    return goal, region
