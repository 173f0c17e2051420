"""One task: look for a witness, then for a proof, and then keep looking."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy as sy

from ...theory.claims.conditions import AllOf, Condition, conjuncts
from ...theory.claims.terms import Opaque, Root, Term
from ...theory.errors import UndefinedError
from ...theory.formulas.guard import SYMPY_FAILURES
from ...theory.work import MILLION, at_most
from .balls import Point, ball_text
from .finding import Evidence, Finding, Slack, Witness, weakest_link
from .limits import NoLimitError
from .probes import probes
from .proof import ALGEBRA, BOXES, Prover
from .region import Region
from .sampling import Sampler
from .task import Task
from .truth import Truth, truth
from .witness import describe, named, simplified

TIME_IS_UP = "the time limit was reached"

_FIRST_POINTS = 12
_FIRST_COSTLY_POINTS = 3
_DEEP_TIES = 2
_MODERATE = 30
_STEPS_AT_A_POINT = 4 * MILLION


class _RefutedError(Exception):
    """Ends the search."""


class Trial:
    """Gathers what is learnt, so that `finding` can be asked for whenever the time is up."""

    def __init__(self, task: Task, sampler: Sampler, blank: Finding) -> None:
        self.task, self.sampler, self.blank = task, sampler, blank
        self.decided: Finding | None = None
        self.doubt: Finding | None = None
        self.held: list[tuple[Point, Truth]] = []
        self.skipped: list[str] = []
        self.finished = False

    @property
    def is_met(self) -> bool:
        """Whether any point was found to meet the hypotheses."""
        return bool(self.held or self.skipped) or self.doubt is not None or self.decided is not None

    def run(self, count: int, proof_steps: int) -> None:
        everything = self.sampler.everything()
        with suppress(_RefutedError):
            if everything is None or (self.task.is_costly and len(everything) > count):
                self._sample(count, proof_steps)
            else:
                self._exhaust(everything, proof_steps)
        self.finished = True

    def _with(self, **changes: Any) -> Finding:
        return replace(self.blank, points=len(self.held), **changes)

    def _exhaust(self, points: list[Point], proof_steps: int) -> None:
        """The region is finite, so firm values at all its points are a proof."""
        links: list[Evidence] = []
        for point in points:
            admitted = self.sampler.admission(point)
            if admitted.value:
                self._examine([point], deep=len(points) == 1 and not self.task.is_costly)
            elif admitted.value is None or admitted.evidence == "sampled":
                links.append("sampled")
        evidence = weakest_link([*links, *(outcome.evidence for _, outcome in self.held)])
        if self.held and evidence != "sampled" and not self.skipped and self.doubt is None:
            each = f" at each of the {len(self.held)} points" * (len(self.held) > 1)
            reason = (ALGEBRA if evidence == "exact" else BOXES) + each
            self.decided = self._with(verdict="proved", evidence=evidence, reason=reason)
        elif self.is_met and not self._prove(proof_steps):
            self._challenge_a_tie()

    def _sample(self, count: int, proof_steps: int) -> None:
        points = self.sampler.points(count)
        first = _FIRST_COSTLY_POINTS if self.task.is_costly else _FIRST_POINTS
        self._examine(islice(points, first))
        if not self.is_met:  # A failed proof that there is no point may find one.
            Prover(self._follow).is_empty(self.task.region)
            points = self.sampler.points(count)
        if self.is_met and not self._prove(proof_steps):
            self._examine(points)
            self._examine(probes(self.task, self.sampler))
            self._challenge_a_tie()

    def _challenge_a_tie(self) -> None:
        """No number of digits parts tanh(x) from 1 at x = 1e9, but a law of tanh does."""
        point = next((point for point, outcome in self.held if outcome.digits), None)
        if point is not None and not self.task.is_costly:
            for part in conjuncts(self.task.condition):
                if (outcome := truth(part, point, lenient=True)).digits:
                    self._refute_by_proof(point, outcome, part)

    def _refute_by_proof(self, point: Point, outcome: Truth, part: Condition | None = None) -> None:
        if evidence := self._disproof(point, part or self.task.condition):
            self._conclude(point, outcome._replace(evidence=evidence))
            raise _RefutedError

    def _prove(self, steps: int) -> bool:
        prover = Prover(self._follow)
        with at_most(steps):
            if steps and self.task.is_proved_by(prover):
                methods = [m for m in dict.fromkeys(prover.methods) if m != ALGEBRA] or [ALGEBRA]
                reason = " and ".join(methods)
                self.decided = self._with(verdict="proved", evidence=_by(prover), reason=reason)
        return self.decided is not None

    def _follow(self, suspect: Point) -> None:
        """A prover's point may lack names, or have a rounded value where a root is needed."""
        complete = self.sampler.complete
        starts = [suspect, *({x: v for x, v in suspect.items() if x != free} for free in suspect)]
        points = [*islice(filter(None, (complete(start, simple=True) for start in starts * 2)), 1)]
        points += filter(None, map(complete, self.task.pairs_around(suspect)))
        self.sampler.found += points[:1]
        with at_most(traced=False):
            self._examine(points)

    def _examine(self, points: Iterable[Point], deep: bool = False) -> None:
        for point in points:
            outcome = self._outcome(point, deep)
            if isinstance(outcome, Truth) and not deep and self._deserves_more_digits(outcome):
                outcome = self._outcome(point, deep=True)
            self._record(point, outcome)

    def _deserves_more_digits(self, outcome: Truth) -> bool:
        if outcome.value is None:
            return outcome.relation is not None and len(self.skipped) < _FIRST_POINTS
        if outcome.value and outcome.digits and not self.task.is_costly:
            return sum(bool(earlier.digits) for _, earlier in self.held) < _DEEP_TIES
        return not outcome.value

    def _outcome(self, point: Point, deep: bool) -> Truth | UndefinedError:
        try:
            for need in self.task.needs:
                met = truth(need, point, deep=deep and need.has(Term))
                # At an inexact root of the need itself, no precision can tell it from 0.
                if met.value is None and not (met.digits and sy.Tuple(*point.values()).has(Root)):
                    return Truth(None, reason=met.reason)
                if not met.value:
                    return UndefinedError(f"it needs {_main_part(need)}")
            return truth(self.task.condition, point, lenient=True, deep=deep)
        except UndefinedError as error:
            return error

    def _record(self, point: Point, outcome: Truth | UndefinedError) -> None:
        witness = Witness(named(point)) if point else None
        if isinstance(outcome, NoLimitError):
            witness = Witness(named(point), left=f"there is {outcome}")
            self.decided = self._with(verdict="refuted", evidence="exact", witness=witness)
            raise _RefutedError
        if isinstance(outcome, UndefinedError):
            self._suspect(witness, f"the statement is undefined{' there' * bool(point)}: {outcome}")
        elif outcome.value is False:
            self._refute(point, outcome)
        elif outcome.value:
            self.held.append((point, outcome))
        else:
            self.skipped.append(outcome.reason)
            # A strict inequality whose sides meet at an ordinary point is probably false there.
            if outcome.digits and self.doubt is None and all(map(_is_moderate, point.values())):
                self._suspect(witness, outcome.reason)
                self._refute_by_proof(point, outcome)

    def _suspect(self, witness: Witness | None, reason: str) -> None:
        if self.doubt is None:
            self.doubt = self._with(witness=witness, reason=reason)

    def _refute(self, point: Point, outcome: Truth) -> None:
        def failure(candidate: Point, deep: bool = False) -> Truth | None:
            found = self._outcome(candidate, deep) if self.sampler.admits(candidate) else None
            return found if isinstance(found, Truth) and found.value is False else None

        self._conclude(point, outcome)
        simpler = simplified(point, lambda p: failure(p) is not None, self.task.is_costly)
        if simpler != point and (confirmed := failure(simpler, deep=True)):
            self._conclude(point := simpler, outcome := confirmed)
        if outcome.evidence == "sampled":
            self._refute_by_proof(point, outcome)
        raise _RefutedError

    def _disproof(self, point: Point, condition: Condition) -> Evidence | None:
        """Try to prove the opposite at one point."""
        opposite = AllOf(*self.task.needs, condition.negated())
        if opposite.has(Opaque) or sy.Tuple(*point.values()).has(Root):
            return None
        prover = Prover()
        with suppress(*SYMPY_FAILURES), at_most(_STEPS_AT_A_POINT):
            if prover.prove(opposite.at(point), Region()):
                return _by(prover)
        return None

    def _conclude(self, point: Point, outcome: Truth) -> None:
        witness, reason = describe(outcome.relation, point)
        is_firm = self.sampler.admission(point).evidence != "sampled"
        evidence = outcome.evidence if is_firm else "sampled"
        self.decided = self._with(
            verdict="refuted", evidence=evidence, witness=witness, reason=reason
        )

    def finding(self) -> Finding:
        if self.decided is not None:
            return self.decided
        if self.doubt is not None:
            return replace(self.doubt, points=len(self.held))
        if not self.finished and len(self.held) < _FIRST_POINTS:
            return self._with(reason=TIME_IS_UP)
        failed, tried = len(self.skipped), len(self.held) + len(self.skipped)
        notes = [
            f"{failed} of {tried} points gave no answer: " * (tried > 1) + why
            for why in self.skipped[:1]
        ]
        if len(self.held) <= failed:
            return self._with(reason="".join(notes))
        notes += ["the time limit cut the search short"] * (not self.finished)
        return self._supported("; ".join(notes))

    def _supported(self, reason: str) -> Finding:
        slacks = [
            (outcome.slack, point) for point, outcome in self.held if outcome.slack is not None
        ]
        least = min((s for s in slacks if s[0] > 0), key=lambda s: s[0].mid(), default=None)
        digits = (t.digits for _, t in self.held if t.digits and t.slack is None)
        return self._with(
            verdict="supported",
            evidence="sampled",
            reason=reason,
            attained=any(not slack > 0 for slack, _ in slacks),
            closest=least and Slack(ball_text(least[0], 3), Witness(named(least[1]))),
            digits=min(digits, default=None),
        )


def _by(prover: Prover) -> Evidence:
    return "enclosed" if BOXES in prover.methods else "exact"


def _main_part(need: Condition) -> Condition:
    """Of a power's or a pole's need, the part that users think of."""
    return next(need.relations()) if need.has(sy.floor) else need


def _is_moderate(value: sy.Expr) -> bool:
    return not value.is_Rational or (abs(value.p) <= _MODERATE and value.q <= _MODERATE)
