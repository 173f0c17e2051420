"""One statement on one region: look for a witness, then for a proof, and then keep looking."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import sympy as sy
from flint import arb

from ...theory.claims.conditions import AllOf, Condition, Monotone, Relation, conjuncts
from ...theory.claims.domains import kinks
from ...theory.claims.terms import Term, UndefinedError
from ...theory.clock import at_most
from ...theory.formulas.functions import substitute
from .balls import Point, ball_text
from .finding import EVIDENCE, Evidence, Finding, Witness
from .limits import NoLimitError
from .proof import ALGEBRA, BOXES, Prover
from .region import Region
from .sampling import Sampler
from .truth import Truth, truth
from .witness import describe, simplified

_FIRST_POINTS = 12
_FIRST_COSTLY_POINTS = 3
_DEEP_POINTS = 2
_MODERATE = 30


@dataclass(frozen=True)
class Task:
    """A condition to hold on a region. For monotonicity, `pair` is (f, x, the later x)."""

    condition: Condition
    needs: tuple[Condition, ...]
    region: Region
    pair: tuple[sy.Expr, sy.Symbol, sy.Symbol] | None = None

    @property
    def symbols(self) -> set[sy.Symbol]:
        return set(AllOf(self.condition, *self.needs).free_symbols) | set((self.pair or ())[1:])

    @property
    def is_costly(self) -> bool:
        return bool(AllOf(self.condition, *self.needs, *self.region.conditions).has(Term))

    def marks(self) -> list[sy.Expr]:
        """Expressions at whose zeros the statement may be undefined, or change its form."""
        edges = [r.gap for r in AllOf(*self.needs).relations() if not r.has(Term, sy.floor)]
        sides = [side for r in self.condition.relations() for side in (r.left, r.right)]
        bends = [k for side in sides for x in sorted(self.symbols, key=str) for k in kinks(side, x)]
        return list(dict.fromkeys(edges + bends))


def tasks(condition: Condition, needs: tuple[Condition, ...], region: Region) -> Iterator[Task]:
    """Monotonicity becomes a relation between two points, x and x', both in the region."""
    parts = conjuncts(condition)
    if plain := [part for part in parts if not isinstance(part, Monotone)]:
        yield Task(AllOf(*plain), needs, region)
    for part in (part for part in parts if isinstance(part, Monotone)):
        _, f, x = part.args
        later = sy.Symbol(f"{x.name}'", real=True)
        moved = {x: later}
        both = region.given(*region.at(moved).conditions, Relation("<", x, later))
        yield Task(
            Relation(part.op, f, substitute(f, moved)),
            tuple(dict.fromkeys((*needs, *(substitute(need, moved) for need in needs)))),
            replace(both, integers=both.integers | ({later} if x in both.integers else set())),
            (f, x, later),
        )


class Trial:
    """Gathers what is learnt, so that `finding` can be asked for whenever the time is up."""

    def __init__(self, task: Task, sampler: Sampler, blank: Finding) -> None:
        self.task, self.sampler, self.blank = task, sampler, blank
        self.decided: Finding | None = None
        self.doubt: Finding | None = None
        self.held: list[Truth] = []
        self.skipped: list[str] = []
        self.finished = False

    def run(self, count: int, proof_seconds: float) -> None:
        if (everything := self.sampler.everything()) is not None and not self.task.is_costly:
            count = max(count, len(everything))
        if everything is not None and len(everything) <= count:
            self._exhaust(everything, proof_seconds)
        else:
            self._sample(count, proof_seconds)
        self.finished = True

    def _exhaust(self, points: list[Point], proof_seconds: float) -> None:
        """The region is finite, so firm values at all its points are a proof."""
        firm = True
        for point in points:
            admitted = self._admission(point)
            if admitted.value:
                self._examine([point], deep=len(points) == 1)
            firm &= admitted.value is True or (
                admitted.value is False and admitted.evidence != "sampled"
            )
            if self.decided is not None:
                return
        evidence = min((t.evidence for t in self.held), key=EVIDENCE.index, default="sampled")
        if firm and evidence != "sampled" and not self.skipped and self.doubt is None:
            by = ALGEBRA if evidence == "exact" else BOXES
            each = f" at each of the {len(self.held)} points" * (len(self.held) > 1)
            self.decided = replace(
                self.blank,
                verdict="proved",
                evidence=evidence,
                reason=by + each,
                points=len(self.held),
            )
        elif self.held or self.skipped:
            self._prove(proof_seconds)

    def _admission(self, point: Point) -> Truth:
        try:
            return truth(AllOf(*self.task.region.conditions), point)
        except UndefinedError:
            return Truth(False)

    def _sample(self, count: int, proof_seconds: float) -> None:
        points = self.sampler.points(count)
        self._examine(
            islice(points, _FIRST_COSTLY_POINTS if self.task.is_costly else _FIRST_POINTS)
        )
        if not self.is_met and self._seeded():
            points = self.sampler.points(count)
            self._examine([*self.sampler.found])
        if self.decided is None and self.is_met:
            self._prove(proof_seconds)
            self._examine(points)

    @property
    def is_met(self) -> bool:
        """Whether any point was found to meet the hypotheses."""
        return bool(self.held or self.skipped) or self.doubt is not None or self.decided is not None

    def _seeded(self) -> bool:
        """Where drawing finds no point, a failed proof that there is none may."""
        prover = Prover()
        prover.is_empty(self.task.region)
        for suspect in prover.suspects:
            if point := self._completed(suspect):
                self.sampler.found.append(point)
        return bool(self.sampler.found)

    def _completed(self, suspect: Point) -> Point | None:
        """A solver's point may lack names, or have a rounded value where a root is needed."""
        starts = [suspect, *({x: v for x, v in suspect.items() if x != free} for free in suspect)]
        return next(filter(None, (self.sampler.complete(s, simple=True) for s in starts * 2)), None)

    def _prove(self, seconds: float) -> None:
        if not seconds:
            return
        task, prover, proved = self.task, Prover(), False
        with at_most(seconds):
            proved = _proves(prover, task)
        if proved:
            evidence: Evidence = "enclosed" if BOXES in prover.methods else "exact"
            methods = [m for m in dict.fromkeys(prover.methods) if m != ALGEBRA] or [ALGEBRA]
            self.decided = replace(
                self.blank,
                verdict="proved",
                evidence=evidence,
                reason=" and ".join(methods),
                points=len(self.held),
            )
            return
        for suspect in reversed(prover.suspects):
            starts = _pairs(suspect, *task.pair[1:]) if task.pair else []
            points = [self._completed(suspect), *map(self.sampler.complete, starts)]
            self._examine(filter(None, points))

    def _examine(self, points: Iterable[Point], deep: bool = False) -> None:
        for point in points if self.decided is None else ():
            ties = sum(t.digits is not None for t in self.held[:_FIRST_POINTS])
            deep |= False
            outcome = self._outcome(point, deep and not self.task.is_costly)
            if isinstance(outcome, Truth) and outcome.value and outcome.digits and not deep:
                if ties < _DEEP_POINTS and not self.task.is_costly:
                    outcome = self._outcome(point, True)
            if isinstance(outcome, Truth) and not outcome.value:
                outcome = (
                    self._outcome(point, True)
                    if outcome.value is False or not self.task.is_costly or outcome.digits
                    else outcome
                )
            self._record(point, outcome)
            if self.decided is not None:
                return

    def _outcome(self, point: Point, deep: bool) -> Truth | UndefinedError:
        try:
            for need in self.task.needs:
                met = truth(need, point, deep=deep and need.has(Term))
                if met.value is False:
                    return UndefinedError(
                        f"it needs {met.relation if met.relation and not need.has(sy.floor) else next(need.relations())}"
                    )
                if met.value is None:
                    return Truth(None, reason=met.reason)
            return truth(self.task.condition, point, lenient=True, deep=deep)
        except UndefinedError as error:
            return error

    def _record(self, point: Point, outcome: Truth | UndefinedError) -> None:
        names = {x.name: point[x] for x in sorted(point, key=str)}
        if isinstance(outcome, NoLimitError):
            witness = Witness(names)
            self.decided = replace(
                self.blank,
                verdict="refuted",
                evidence="exact",
                witness=witness,
                reason=f"there is {outcome}",
            )
        elif isinstance(outcome, UndefinedError):
            if self.doubt is None:
                reason = f"the statement is undefined{' at the witness' * bool(point)}: {outcome}"
                self.doubt = replace(
                    self.blank, witness=Witness(names) if point else None, reason=reason
                )
        elif outcome.value is False:
            self._refute(point, outcome)
        elif outcome.value:
            self.held.append(outcome)
        else:
            self.skipped.append(outcome.reason)
            # A strict inequality whose sides meet at an ordinary point is probably false there.
            if outcome.digits and self.doubt is None and all(map(_is_moderate, point.values())):
                self.doubt = replace(
                    self.blank, witness=Witness(names) if point else None, reason=outcome.reason
                )

    def _refute(self, point: Point, outcome: Truth) -> None:
        def fails(candidate: Point, deep: bool = False) -> Truth | None:
            found = self._outcome(candidate, deep) if self.sampler.admits(candidate) else None
            return found if isinstance(found, Truth) and found.value is False else None

        def conclude(point: Point, outcome: Truth) -> None:
            witness, reason = describe(outcome.relation, point)
            links = (
                outcome.evidence,
                "sampled" if self._admission(point).evidence == "sampled" else "exact",
            )
            evidence = min(links, key=EVIDENCE.index)
            self.decided = replace(
                self.blank,
                verdict="refuted",
                evidence=evidence,
                witness=witness,
                reason=reason,
                points=len(self.held) + 1,
            )

        conclude(point, outcome)
        simpler = simplified(point, lambda p: fails(p) is not None, self.task.is_costly)
        if simpler != point and (confirmed := fails(simpler, deep=True)):
            conclude(simpler, confirmed)

    def finding(self) -> Finding:
        if self.decided is not None:
            return self.decided
        tried = replace(self.blank, points=len(self.held))
        if self.doubt is not None:
            return replace(self.doubt, points=len(self.held))
        if not self.finished and len(self.held) < _FIRST_POINTS:
            return replace(tried, reason="the time limit was reached")
        if len(self.held) <= len(self.skipped):
            total = len(self.held) + len(self.skipped)
            count = f"{len(self.skipped)} of {total} points gave no answer: " * (total > 1)
            return replace(tried, reason=count + self.skipped[0] if total else "")
        slacks = [t.slack for t in self.held if t.slack is not None]
        notes = [f"{len(self.skipped)} other points gave no answer: {r}" for r in self.skipped[:1]]
        notes += ["the time limit cut the search short"] * (not self.finished)
        return replace(
            tried,
            verdict="supported",
            evidence="sampled",
            reason="; ".join(notes),
            least_slack=ball_text(min(slacks, key=arb.mid), 3) if slacks else None,
            digits=min((t.digits for t in self.held if t.digits and t.slack is None), default=None),
        )


def _proves(prover: Prover, task: Task) -> bool:
    if not prover.prove(AllOf(*task.needs), task.region):
        return False
    prover.methods = [method for method in prover.methods if method == BOXES]
    if task.pair is None:
        return prover.prove(task.condition, task.region)
    (relation,) = task.condition.relations()
    return prover.monotone(relation.op, *task.pair, task.region) or prover.prove(
        relation, task.region
    )


def _pairs(suspect: Point, x: sy.Symbol, later: sy.Symbol) -> list[Point]:
    """Ever closer pairs around a point where the slope has the wrong sign, or there is a pole."""
    if x not in suspect:
        return []
    centre = suspect[x]
    scale = sy.Integer(10) ** min(0, math.floor(sy.log(abs(centre) or 1, 10).evalf(5)))
    steps = [scale / 10**n for n in (0, 1, 2, 3, 4, 6, 9, 12, 20, 40, 100)]
    ends = [(centre + a * step, centre + b * step) for step in steps for a, b in ((0, 1), (-1, 1))]
    return [{**suspect, x: first, later: second} for first, second in ends]


def _is_moderate(value: sy.Expr) -> bool:
    return not value.is_Rational or (abs(value.p) <= _MODERATE and value.q <= _MODERATE)
