"""The order of an argument: the hypotheses, then each hint and earlier claim, then the goal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.claims.hints import Hint
from .....theory.claims.unknowns import General
from .....theory.formulas.arbitrary import Arbitrary, Z
from .....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from .....theory.formulas.domains import domain
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Slope, Term
from ....arithmetic.closed_forms import Evaluate
from ....enclosures.region import Region
from ..proof import CASES, Prover
from ..reasoner import OBSTACLES, Premises
from ..steps import Step
from .assumptions import assume, premises
from .hints import fact_from
from .knowledge import OpenError, Trend
from .lemmas import Lemma, facts_from
from .obligations import establish
from .stein import STEIN, by_stein
from .stretches import laws_of, smooth_on, stretch_of
from .trends import is_monotone
from .values import Arguer

_MOST_SPLITS = 3

Help = Hint | Lemma | Condition  # The last is an earlier step.
Pair = tuple[sy.Expr, sy.Symbol, sy.Symbol]


class Aim(NamedTuple):
    """`parts` are the needs and then the goal. `pair` is (f, x, later), if f is to be monotone."""

    parts: tuple[Condition, ...]
    region: Region
    pair: Pair | None = None


@dataclass
class _Setting:
    """What follows from one region's hypotheses, and what each help has given there."""

    prover: Arguer
    facts: list[Condition]
    steps: list[Step]
    helped: dict[int, tuple[list[Condition], list[Step]]] = field(default_factory=dict)


class Argument:
    """For the goals of one claim. After a failure, `open` says what was not proved."""

    def __init__(self, general: General, evaluate: Evaluate | None, glances: bool = True) -> None:
        self.general, self.evaluate, self.glances = general, evaluate, glances
        self.open: list[str] = []
        self.rests_on: list[str] = []
        self._settings: dict[Region, _Setting] = {}
        self._helps: list[Help] = []

    def proof(self, aim: Aim, helps: Sequence[Help]) -> Prover | None:
        """A prover that holds its steps."""
        self.open, self.rests_on = [], []
        for own, steps in self._restated(aim):
            found = Prover()
            found.steps += steps
            # Between two points, an earlier step's hypotheses may fail.
            usable = [h for h in helps if own.pair == aim.pair or not isinstance(h, Condition)]
            if self._by_cases(own, usable, found, _MOST_SPLITS):
                self.rests_on += (f"{STEIN} (quoted)" for step in steps if step.method == STEIN)
                return found
        self.open = [*dict.fromkeys(self.open)]
        return None

    def _restated(self, aim: Aim) -> Iterator[tuple[Aim, list[Step]]]:
        parts, region, pair = aim
        if found := by_stein(parts, region.conditions, self.general):
            step = Step(STEIN, "By Stein's identity, it is enough that Delta(w) >= 0 for w > 0")
            yield Aim(tuple(found[0]), region.keeping(found[1])), [step]
            return
        if pair is None or not pair[0].has(Term):
            yield aim, []
        if pair is not None and pair[0].has(Term) and not self._is_in_a_law(pair[1]):
            f, x, later = pair
            first = sy.Symbol(f"{x.name}''", real=True)
            *needs, goal = parts
            ends = Relation("<=", first, x), Relation("<=", x, later)
            between = Region(region.at({x: first}).conditions, region.integers - {x}).given(*ends)
            rise = Relation(goal.args[0].name, 0, Slope.over(f, x, AllOf(), x))
            step = Step(
                "the sign of a slope", "It is enough that 0 {} its slope in {}", (rise.op, x)
            )
            yield Aim((*(need.at({x: first}) for need in needs), rise), between), [step]

    def _is_in_a_law(self, x: sy.Symbol) -> bool:
        general = self.general
        stretches = [smooth_on(unknown, general)[0] for unknown in general.unknowns]
        stretches += [law.stretch for law in laws_of(general)]
        laws = (law.states for law in laws_of(general) if law.x != x)
        return x in sy.Tuple(*laws, *(end.place for own in stretches for end in own)).free_symbols

    def _by_cases(self, aim: Aim, helps: Sequence[Help], found: Prover, splits: int) -> bool:
        """Those of a hypothesis with terms, and of a sign on which a side condition depends."""
        region = aim.region
        choice = next((c for c in region.conditions if _is_a_choice(c)), None)
        if choice is None:
            if (pivot := self._in_one_case(aim, helps, found)) is True:
                return True
            if pivot is None or not splits:
                return False
            ways, splits = [Relation(op, pivot) for op in (">", "<", "==")], splits - 1
        else:
            ways, region = (
                [*choice.args],
                region.keeping(c for c in region.conditions if c != choice),
            )
        for way in ways:
            case = region.given(way)
            if not Prover().is_empty(
                case.keeping(c for c in case.conditions if not c.has(Arbitrary))
            ):
                found.by(CASES, "If {}:", way)
                if not self._by_cases(aim._replace(region=case), helps, found, splits):
                    return False
        return True

    def _in_one_case(self, aim: Aim, helps: Sequence[Help], found: Prover) -> sy.Expr | bool | None:
        """True; or else a formula in the parameters whose sign might decide."""
        setting = self._setting(aim.region)
        prover, facts, steps = setting.prover, [*setting.facts], [*setting.steps]
        obstacles: list[tuple[str, NoGermError]] = []
        cited = []
        for own in helps:
            given = self._helped(own, facts, setting)
            if isinstance(given, NoGermError):
                obstacles.append((_name(own), given))
            else:
                facts += given[0]
                steps += given[1]
                cited += [own.id] if isinstance(own, Lemma) else []
        at = premises(prover)
        prover.steps.clear()
        try:
            *needs, goal = aim.parts
            at.quietly(establish, AllOf(*needs), facts, at)
            if not (aim.pair and at.attempt(self._is_monotone, goal, aim.pair, at)):
                establish(goal, facts, at)
        except NoGermError as obstacle:
            obstacles.append(("", obstacle))
        except OBSTACLES:
            pass
        else:
            found.steps += [*steps, *prover.steps]
            found.has_enclosed |= prover.has_enclosed
            self.rests_on += cited
            return True
        for name, error in obstacles:
            words = error.words if isinstance(error, OpenError) else "its terms are finite"
            is_the_goal = not name and words in map(formula_text, conjuncts(aim.parts[-1]))
            self.open += [] if is_the_goal else [f"{name or 'the statement'} needs that {words}"]
        pivots = (error.constant for _, error in obstacles)
        return next((pivot for pivot in pivots if _can_split(pivot, at)), None)

    def _is_monotone(self, goal: Condition, pair: Pair, at: Premises) -> bool:
        f, x, later = pair
        stretch = stretch_of(x, self.general) if x in {u.x for u in self.general.unknowns} else None
        if stretch is None or not at.holds(stretch.holding(x), stretch.holding(later)):
            return False
        t = sy.Dummy(x.name, real=True)
        inside = at.given(stretch.holding(t))
        g = inside.resolved(f.xreplace({x: t}))
        return (
            inside.holds(*domain(g))
            and is_monotone(Trend(goal.args[0].name, g, t, stretch), at)
            and at.by("monotone parts, or the sign of a slope")
        )

    def _setting(self, region: Region) -> _Setting:
        if region not in self._settings:
            general = self.general
            plain = region.keeping(c for c in region.conditions if not c.has(Arbitrary)).closed()
            prover = Arguer(plain, self.evaluate, self.glances)
            prover.knowledge.smooth = {u.name: smooth_on(u, general) for u in general.unknowns}
            prover.knowledge.names = _names(general)
            said = [c for c in region.conditions if c.has(Arbitrary, Term)]
            facts = assume(laws_of(general), said, premises(prover))
            self._settings[region] = _Setting(prover, facts, [*prover.steps])
        return self._settings[region]

    def _helped(
        self, own: Help, facts: list[Condition], setting: _Setting
    ) -> tuple[list[Condition], list[Step]] | NoGermError:
        """One that fails is tried again, as there may be more facts by then."""
        if own not in self._helps:
            self._helps.append(own)
        index, at = self._helps.index(own), premises(setting.prover)
        if index not in setting.helped:
            setting.prover.steps.clear()
            try:
                setting.helped[index] = self._facts_from(own, facts, at), [*setting.prover.steps]
            except NoGermError as obstacle:
                return obstacle
            except OBSTACLES:
                return NoGermError()
        return setting.helped[index]

    def _facts_from(self, own: Help, facts: list[Condition], at: Premises) -> list[Condition]:
        if isinstance(own, Hint):
            return [fact_from(own, at)]
        if isinstance(own, Lemma):
            return facts_from(own, self.general.problem.scope, facts, at)
        return assume([], [own], at)


def _is_a_choice(condition: Condition) -> bool:
    """Between terms' sizes; not the need that a sum or a product has a value, which holds -oo."""
    return isinstance(condition, AnyOf) and condition.has(Term) and not condition.has(-sy.oo)


def _can_split(pivot: sy.Expr | None, at: Premises) -> bool:
    if pivot is None or pivot.has(Arbitrary) or any(x.is_Dummy for x in pivot.free_symbols):
        return False
    return at.can_split(pivot) and at.holds(*domain(pivot))


def _name(own: Help) -> str:
    return own.text if isinstance(own, Hint) else own.id if isinstance(own, Lemma) else "a step"


def _names(general: General) -> dict[sy.Expr, str]:
    words = general.problem.scope.vocabulary.words if general.has_unknown_prior else {}
    names = {words[name].build(Z): name for name in ("H", "H1") if name in words}
    return names | {words[name].build(): name for name in ("max_H2",) if name in words}
