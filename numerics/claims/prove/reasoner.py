"""What a rule may ask of the prover: a sign, a side condition, a further goal, a limit, a slope."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, TypeVar

import sympy as sy

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Unknown
from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.evidence import Evidence
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.terms import Term
from ...arithmetic.closed_forms import Evaluate, Point
from ...enclosures.region import Region
from .steps import Step, lines_of

ALGEBRA, SOLVER, BOXES = "exact algebra", "the z3 solver", "interval enclosures"
CERTIFICATE = "a certificate for the region"
# With any of these, a rule does not apply.
OBSTACLES = (NoGermError, UndefinedError, *SYMPY_FAILURES)

Result = TypeVar("Result")


class Reach(IntEnum):
    """How far to go for a closed form."""

    PLAIN = 0  # None with a function that has parameters, as 1F1 has.
    SPECIAL = 1
    THOROUGH = 2  # SymPy is asked too, which is slow.


class Reasoner(ABC):
    """Keeps the `steps` of a proof, and tells `suspect` of points where a goal may fail.

    `evaluate` may enclose a term that has no names. With `glances`, a goal is first tried at a few
    points. `finite` has the terms that were resolved, each with its region.
    """

    def __init__(
        self,
        suspect: Callable[[Point], None] = lambda point: None,
        evaluate: Evaluate | None = None,
        glances: bool = True,
    ) -> None:
        self.steps: list[Step] = []
        self.suspect, self.evaluate = suspect, evaluate
        self.glances, self.has_enclosed = glances, False
        self.finite: set[tuple[Term, Region]] = set()
        self.holds = cache(self._holds)
        self._remembered: dict[object, tuple[Any, list[Step]]] = {}

    @property
    def methods(self) -> list[str]:
        return [step.method for step in self.steps]

    @property
    def evidence(self) -> Evidence:
        is_enclosed = {BOXES, CERTIFICATE} & {*self.methods} or self.has_enclosed
        return Evidence.ENCLOSED if is_enclosed else Evidence.EXACT

    @abstractmethod
    def prove(self, goal: Condition, region: Region, depth: int) -> bool:
        """At the points where the goal is defined. `depth` counts the further goals allowed."""

    @abstractmethod
    def sign(self, expr: sy.Expr, region: Region) -> int | None:
        """The one sign that an expression has throughout the region, if that can be shown."""

    @abstractmethod
    def resolved(self, f: sy.Basic, region: Region) -> sy.Basic:
        """Each term gets its value, or stays as an integral, sum or supremum shown to be finite."""

    @abstractmethod
    def closed(self, f: sy.Basic, region: Region, reach: Reach) -> sy.Basic:
        """Each resolved term gets its closed form, if one is found."""

    @abstractmethod
    def limit(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int, region: Region) -> sy.Expr:
        """From above (side 1) or below (-1), for any values of the other names in the region.

        It may be infinite, and f may hold terms. An integer x tends to oo through the integers.
        """

    @abstractmethod
    def derivative(self, f: sy.Expr, x: sy.Symbol, region: Region) -> sy.Expr:
        """Each term in f is shown to be differentiable. The caller sees to the closed parts."""

    def lines(self) -> list[str]:
        return lines_of(self.steps)

    def by(self, method: str, sentence: str = "", *parts: object) -> bool:
        self.steps.append(Step(method, sentence, parts))
        return True

    def reword(self, used: int, change: Callable[[sy.Basic], sy.Basic]) -> None:
        """Change the formulas in the steps since then."""
        for index, step in enumerate(self.steps[used:], used):
            parts = (change(part) if isinstance(part, sy.Basic) else part for part in step.parts)
            self.steps[index] = step._replace(parts=tuple(parts))

    def once(self, rule: Callable[..., Result], *arguments: object) -> Result:
        """Remember a rule's result, or its obstacle, and the steps that go with it."""
        key, used = (rule, *arguments), len(self.steps)
        if key not in self._remembered:
            try:
                self._remembered[key] = rule(*arguments), self.steps[used:]
            except NoGermError as obstacle:
                self._remembered[key] = obstacle, []
            finally:
                del self.steps[used:]
        result, steps = self._remembered[key]
        if isinstance(result, NoGermError):
            raise result.with_traceback(None)
        self.steps += steps
        return result  # type: ignore[no-any-return]

    def quietly(self, rule: Callable[..., Result], *arguments: object) -> Result:
        """For a side condition, which leaves no steps and no suspects."""
        used, suspect = len(self.steps), self.suspect
        self.suspect = lambda point: None
        try:
            result = rule(*arguments)
            self.has_enclosed |= BOXES in self.methods[used:]
        finally:
            self.suspect = suspect
            del self.steps[used:]
        return result

    def _holds(self, condition: Condition, region: Region, depth: int) -> bool:
        return self.quietly(self.prove, condition, region, depth)


@dataclass(frozen=True)
class Premises:
    """A prover and what it may assume. A method that cannot answer raises NoGermError."""

    prover: Reasoner
    region: Region

    def given(self, *more: Condition) -> "Premises":
        return Premises(self.prover, self.region.given(*more))

    def between(self, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> "Premises":
        """With a new name x, strictly between two ends that may be infinite."""
        ends = (Relation("<", a, b) for a, b in ((lo, x), (x, hi)))
        return self.given(*(end for end in ends if not end.has(sy.oo, -sy.oo)))

    def around(self, f: sy.Basic) -> "Premises":
        """Only what bears on these names."""
        near = self.region.around(f.free_symbols)
        integers = near.integers & (near.symbols | f.free_symbols)
        return Premises(self.prover, Region(near.conditions, integers))

    def without(self, x: sy.Symbol) -> "Premises":
        others = (condition for condition in self.region.conditions if not condition.has(x))
        return Premises(self.prover, Region(tuple(others), self.region.integers - {x}))

    def whole(self, n: sy.Symbol) -> "Premises":
        return Premises(self.prover, Region(self.region.conditions, self.region.integers | {n}))

    def proves(self, goal: Condition, depth: int) -> bool:
        """A further goal, whose steps become part of the proof."""
        return self.prover.prove(goal, self.region, depth)

    def holds(self, *conditions: Condition, depth: int = 0) -> bool:
        return all(self.prover.holds(condition, self.region, depth) for condition in conditions)

    def require(self, *conditions: Condition, depth: int = 0) -> None:
        """The error names the gap of the first that is open, so that it may be split into cases."""
        for condition in conditions:
            if isinstance(condition, AllOf):
                self.require(*condition.args, depth=depth)
            elif not self.holds(condition, depth=depth):
                self.quietly(self.resolved, condition)  # A term's own obstacle comes first.
                first = next(condition.relations(), None)
                raise NoGermError(None if first is None else first.gap)

    def known_sign(self, expr: sy.Expr) -> int | None:
        for part in sy.Add.make_args(expr):  # SymPy leaves oo - 1/c as it is.
            if part in (sy.oo, -sy.oo) or expr.is_Rational:
                return int(sy.sign(part))
        return self.prover.sign(expr, self.region)

    def sign(self, expr: sy.Expr) -> int:
        if (sign := self.known_sign(expr)) is None:
            raise NoGermError(expr)
        return sign

    def germs(self) -> Asymptotics:
        return Asymptotics(self.known_sign)

    def limit(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int) -> sy.Expr:
        return self.prover.limit(f, x, place, side, self.region)

    def derivative(self, f: sy.Expr, x: sy.Symbol) -> sy.Expr:
        return self.prover.derivative(f, x, self.region)

    def resolved(self, f: sy.Basic) -> Any:
        return self.prover.resolved(f, self.region)

    def closed(self, f: sy.Basic, reach: Reach = Reach.PLAIN) -> Any:
        return self.prover.closed(f, self.region, reach)

    def by(self, method: str, sentence: str = "", *parts: object) -> bool:
        return self.prover.by(method, sentence, *parts)

    def once(self, rule: Callable[..., Result], *arguments: object) -> Result:
        return self.prover.once(rule, *arguments)

    def quietly(self, rule: Callable[..., Result], *arguments: object) -> Result:
        return self.prover.quietly(rule, *arguments)

    def attempt(
        self, rule: Callable[..., Result], *arguments: object, or_cases: bool = False
    ) -> Result | None:
        """None if the rule meets an obstacle; `or_cases` lets one pass that cases would remove.

        Unless the rule gives something, its steps are struck out.
        """
        used, result = len(self.prover.steps), None
        try:
            result = rule(*arguments)
        except NoGermError as obstacle:
            if or_cases and self.can_split(obstacle.constant):
                raise
        except OBSTACLES:
            pass
        finally:
            if result is None or result is False:
                del self.prover.steps[used:]
        return result

    def can_split(self, pivot: sy.Expr | None) -> bool:
        """Whether this is a formula in the parameters, whose sign is open."""
        if pivot is None or not pivot.free_symbols or pivot.has(Term, Unknown):
            return False
        own = {x for x in pivot.free_symbols if x.is_Dummy}
        return own <= self.region.symbols and self.known_sign(pivot) is None
