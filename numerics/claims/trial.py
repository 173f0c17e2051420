"""One task: try a few points and a short proof, then search for a witness, then prove at length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NoReturn

import sympy as sy

from ...theory.errors import UndefinedError
from ...theory.formulas.conditions import AllOf, Condition, conjuncts
from ...theory.formulas.evidence import Evidence
from ...theory.formulas.guard import SYMPY_FAILURES
from ...theory.formulas.terms import Eventually, Limit, Opaque, Root, Term
from ...theory.work import MILLION, at_most
from ..arithmetic.closed_forms import Point, ball_text
from ..enclosures.region import Region
from .evaluation.truth import Truth, truth
from .evaluation.values import value_of
from .examination import Examiner
from .finding import Finding, Label, Slack, Witness, label, listed_in_words
from .prove.analysis.limits import NoLimitError
from .prove.proof import Prover
from .prove.reasoner import ALGEBRA, BOXES, CERTIFICATE
from .prove.steps import Step
from .refute.critical import at_critical_exponents
from .refute.probes import fails_between, probes
from .refute.sampling import Sampler
from .refute.search import TOUCHING, Drift, Lead, Search, Suspect
from .refute.witness import describe, named, simplified
from .task import Task

TIME_IS_UP = "the time limit was reached"
_MAY_BE_ALLOWED = "it fails there, where the hypotheses could not be decided"

_FIRST_POINTS = 12
_FIRST_COSTLY_POINTS = 3
_STARTS = 4
_BOXES = 300
_DEEP_TIES = 2
_MOST_ESTIMATES = _MOST_EDGES = 3
_MOST_EXAMINED = 40
_MODERATE, _ORDINARY = 30, 2_000
_SHORT_PROOF_STEPS = 6 * MILLION
_PROOF_STEPS = 20 * MILLION
_STEPS_AT_A_POINT = 4 * MILLION


class _SettledError(Exception):
    """Ends the search."""


class Trial:
    """Gathers what is learnt, so that `finding` can be asked for whenever the time is up."""

    def __init__(self, sampler: Sampler, blank: Finding) -> None:
        self.task, self.sampler, self.blank = sampler.task, sampler, blank
        self.examiner: Examiner | None = None
        self.argue: Callable[[], Prover | None] | None = None  # From hints and earlier claims.
        self.search = Search(sampler)
        self.decided: Finding | None = None
        self.doubt: Finding | None = None
        self.held: list[tuple[Point, Truth]] = []
        self.doubted: list[Point] = []
        self.confirmed: list[Point] = []
        self.followed: list[Point] = []
        self.unread: list[Point] = []  # Allowed, but a value there costs as much as a proof.
        self.edges = 0  # That were visited.
        self.estimates = 0  # That seemed to refute it.
        self.skipped: list[str] = []
        self.finished = self.is_undefined = False

    @property
    def is_met(self) -> bool:
        """Whether any point was found to meet the hypotheses."""
        return (
            bool(self.held or self.skipped or self.unread)
            or self.doubt is not None
            or self.decided is not None
        )

    def run(self, count: int, search_steps: int, prove: bool) -> None:
        """`count` points are drawn. Without `search_steps`, nothing follows a failed proof."""
        everything = self.sampler.everything()
        self._most_boxes = _BOXES if search_steps else _BOXES // 10
        with suppress(_SettledError):
            if everything is None or (self.task.is_costly and len(everything) > count):
                self._sample(count, search_steps, prove)
            else:
                self._exhaust(everything, prove)
            self._visit_the_unsettled()
            if self.doubt is None:
                self._cross_examine(is_proof=False)
        self.finished = True

    def _with(self, **changes: Any) -> Finding:
        return replace(self.blank, points=len(self.held), **changes)

    def _settle(self, **changes: Any) -> NoReturn:
        self.decided = self._with(**changes)
        raise _SettledError

    def _exhaust(self, points: list[Point], prove: bool) -> None:
        """The region is finite, so firm values at all its points are a proof."""
        links = [Evidence.EXACT]
        for point in points:
            admitted = self.sampler.admission(point)
            if admitted.value:
                self._examine([point], deep=len(points) == 1 and not self.task.is_costly)
            else:
                links.append(Evidence.ESTIMATED if admitted.value is None else admitted.evidence)
        evidence = min([*links, *(outcome.evidence for _, outcome in self.held)])
        if self.held and evidence.is_proof and not self.skipped and self.doubt is None:
            each = f" at each of the {len(self.held)} points" if len(self.held) > 1 else ""
            if self.task.condition.has(Limit, Eventually):  # The prover can say how.
                self._prove(_PROOF_STEPS if prove else 0)
            self._accept(evidence, [(ALGEBRA if evidence is Evidence.EXACT else BOXES) + each])
        if self.is_met:
            self._prove(_PROOF_STEPS if prove else 0)
            self._challenge_a_tie()

    def _sample(self, count: int, search_steps: int, prove: bool) -> None:
        points = self.sampler.points(count)
        first = _FIRST_COSTLY_POINTS if self.task.is_costly else _FIRST_POINTS
        start = [*islice(points, first)]
        self.unread = start[:1] if self.task.has_slow_limit else []
        was_cut_short = prove and bool(self.unread) and self._prove(_SHORT_PROOF_STEPS)
        self._examine(start)
        if not self.is_met:  # A failed proof that there is no point may find one.
            with at_most(_PROOF_STEPS):
                Prover(self._follow).is_empty(self.task.region)
            points = self.sampler.points(count)
        if not self.is_met:
            return
        if prove and not self.unread:
            was_cut_short = self._prove(_SHORT_PROOF_STEPS)
        if not search_steps:
            return
        self._examine(at_critical_exponents(self.sampler))
        self._examine(points)
        self._examine(probes(self.sampler))
        self._search(search_steps)
        self._challenge_a_tie()
        if was_cut_short:
            self._prove(_PROOF_STEPS)

    def _search(self, steps: int) -> None:
        if not self.held or self.estimates >= _MOST_ESTIMATES:
            return
        slacks = [(o.slack.mid(), p) for p, o in self.held if o.slack is not None and o.slack > 0]
        closest = [point for _, point in sorted(slacks, key=lambda pair: pair[0])]
        first, *others = (point for point, _ in self.held)
        large = sorted(filter(_is_plain, others), key=_ordinary_size, reverse=True)
        starts = [first, *closest[:1], *large[:1], *others]
        with at_most(steps, traced=False):
            for lead in self.search.leads([p for p in starts if _is_plain(p)][:_STARTS] or starts):
                self._follow_lead(lead)
                if self.estimates >= _MOST_ESTIMATES:
                    return

    def _follow_lead(self, lead: Lead) -> None:
        witness = Witness(named(lead.point))
        is_whole = lead.point.keys() >= {*self.sampler.symbols}
        if is_whole and not self.sampler.admits(lead.point):
            if isinstance(lead, Suspect) and lead.failed and self.edges < _MOST_EDGES:
                self._visit_the_edge(lead.point)
        elif isinstance(lead, Drift):
            self._suspect(witness, lead.reason)
        elif lead.point not in self.followed:
            self.followed.append(lead.point)
            outcome = self._careful_outcome(lead.point, deep=False)
            if isinstance(outcome, UndefinedError) or outcome.value is not None:
                self._record(lead.point, outcome)
            elif lead.failed:
                self._suspect(witness, f"it seems to fail there, but {outcome.reason}")

    def _visit_the_edge(self, outside: Point) -> None:
        """The search does not know where a hypothesis with numerical terms ends the region."""
        if any(condition.has(Term) for condition in self.task.region.conditions):
            self.edges += 1
            for last, beyond in self.sampler.edge(outside, [point for point, _ in self.held]):
                self._examine([last])
                if fails_between(self.task, last, beyond):
                    self._suspect(Witness(named(last)), TOUCHING)

    def _visit_the_unsettled(self) -> None:
        """A point that the hypotheses may allow cannot refute, but must not fail."""
        ordinary = [
            p for p in self.sampler.unsettled if _is_plain(p) and all(map(_is_moderate, p.values()))
        ]
        for point in ordinary[:_FIRST_POINTS] if self.doubt is None else ():
            outcome = self._outcome(point, deep=False)
            if isinstance(outcome, UndefinedError) or outcome.value is False:
                self._suspect(Witness(named(point)), _MAY_BE_ALLOWED)

    def _challenge_a_tie(self) -> None:
        """No number of digits parts tanh(x) from 1 at x = 1e9, but a law of tanh does."""
        point = next((point for point, outcome in self.held if outcome.digits), None)
        if point is not None and not self.task.is_costly:
            for part in conjuncts(self.task.condition):
                if (outcome := truth(part, point, lenient=True)).digits:
                    self._refute_by_proof(point, outcome, part)
        elif self._only_ties:  # The gap may be exponentially small, and is widest nearest to 0.
            point = min((point for point, _ in self.held), key=_distance_from_zero)
            deeper = self._outcome(point, deep=True)
            if isinstance(deeper, Truth) and deeper.value is False and self._is_firm(point, deeper):
                self._refute(point, deeper)

    @property
    def _only_ties(self) -> bool:
        """Whether an inequality has held only in that its sides could not be told apart."""
        return bool(self.held) and all(o.digits and o.slack is not None for _, o in self.held)

    def _refute_by_proof(self, point: Point, outcome: Truth, part: Condition | None = None) -> None:
        """Try to prove the opposite at one point."""
        opposite = AllOf(*self.task.needs, (part or self.task.condition).negated())
        if opposite.has(Opaque) or sy.Tuple(*point.values()).has(Root):
            return
        prover, is_proved = Prover(evaluate=value_of), False
        with suppress(*SYMPY_FAILURES), at_most(_STEPS_AT_A_POINT):
            is_proved = prover.prove(opposite.at(point), Region())
        if is_proved and self.is_firmly_allowed(point):
            self._conclude(point, outcome._replace(evidence=prover.evidence))
            raise _SettledError

    def _prove(self, steps: int) -> bool:
        """Whether more steps might still give a proof."""
        if not steps:
            return False
        argue, self.argue = self.argue, None
        if argue and (argued := argue()):
            self._accept(argued.evidence, argued.main_methods, argued.lines())
        task, prover, is_proved = self._after_certificates, Prover(self._follow, value_of), False
        with at_most(steps) as allowance:
            is_proved = task.is_proved_by(prover)
        if is_proved:
            prover.steps += [Step(CERTIFICATE)] if task is not self.task else []
            self._accept(prover.evidence, prover.main_methods, prover.lines())
        return allowance.ran_out

    @cached_property
    def _after_certificates(self) -> Task:
        """What is left to prove once minimaxity and its kin are settled over the region."""
        task = self.task
        if task.pair or not task.condition.has(Opaque):
            return task
        from .minimaxity import Certifier

        certifier = Certifier(task.region, self._most_boxes, self._follow)
        condition = task.condition.mapped(certifier.certified)
        needs = tuple(need.mapped(certifier.defined) for need in task.needs)
        return replace(task, condition=condition, needs=needs) if certifier.is_used else task

    def _accept(self, evidence: Evidence, methods: list[str], proof: Sequence[str] = ()) -> None:
        self._cross_examine(is_proof=True)
        if self.is_undefined:  # A point stands against any proof.
            raise _SettledError
        grade, reason = self._label(evidence), listed_in_words(methods)
        self._settle(
            verdict="proved",
            evidence=grade,
            methods=tuple(methods),
            reason=reason,
            proof=tuple(proof),
        )

    def _label(self, evidence: Evidence) -> Label:
        return label(min(evidence, self.examiner.most_evidence) if self.examiner else evidence)

    def _cross_examine(self, is_proof: bool) -> None:
        """The typed claim must agree, at the points tried and on each piece of the region."""
        if self.examiner is None or not self.is_met:
            return
        tried = [*self.doubted, *(point for point, _ in self.held)]
        tried = tried[: _MOST_EXAMINED if is_proof or not self.task.is_costly else 1]
        for point in tried[: _FIRST_COSTLY_POINTS if is_proof else 1] or self.unread:
            self._require_agreement(point, self.examiner.against_forms(point))
        for point in (*tried, *self._on_each_piece(tried[:1] if is_proof else [])):
            self._require_agreement(point, self.examiner.against_truth(point))

    def _on_each_piece(self, starts: list[Point]) -> Iterator[Point]:
        for start in starts if not AllOf(self.task.condition).has(Opaque) else ():
            inside = self.task.is_costly or bool(self.blank.claim.priors)
            pieces = self.sampler.across(start, inside)
            yield from islice(pieces, _STARTS if self.task.is_costly else None)

    def _require_agreement(self, point: Point, disagreement: str) -> None:
        if disagreement:
            reason = f"an error in shrinkproof; please report it. Read as typed, {disagreement}"
            self._settle(witness=Witness(named(point)) if point else None, reason=reason)

    def _follow(self, suspect: Point) -> None:
        """A prover's point may lack names, or have a rounded value where a root is needed."""
        complete = self.sampler.complete
        starts = [suspect, *({x: v for x, v in suspect.items() if x != free} for free in suspect)]
        with at_most(traced=False):
            completed = (complete(start, simple=True) for start in starts * 2)
            points = [*islice(filter(None, completed), 1)]
            points += filter(None, map(complete, self.task.pairs_around(suspect)))
            self.sampler.found += points[:1]
            self._examine(points)

    def _examine(self, points: Iterable[Point], deep: bool = False) -> None:
        for point in points:
            if self.estimates >= _MOST_ESTIMATES:
                return
            self._record(point, self._careful_outcome(point, deep))

    def _careful_outcome(self, point: Point, deep: bool) -> Truth | UndefinedError:
        outcome = self._outcome(point, deep)
        if deep or isinstance(outcome, UndefinedError) or not self._deserves_more_digits(outcome):
            return outcome
        deeper = self._outcome(point, deep=True)
        is_out_of_reach = isinstance(deeper, Truth) and deeper.value is None and not deeper.digits
        return outcome if is_out_of_reach and outcome.value is False else deeper

    def _deserves_more_digits(self, outcome: Truth) -> bool:
        if outcome.value is None:
            return outcome.relation is not None and len(self.skipped) < _FIRST_POINTS
        is_inequality = outcome.slack is not None
        if outcome.value and outcome.digits and (is_inequality or not self.task.is_costly):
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
        if isinstance(outcome, NoLimitError) and self._lacks_its_limit(point):
            witness = Witness(named(point), left=f"there is {outcome}")
            self._settle(verdict="refuted", evidence=self._label(Evidence.EXACT), witness=witness)
        if isinstance(outcome, UndefinedError):
            self.doubted.append(point)
            self.is_undefined = True
            self._suspect(witness, f"the statement is undefined{' there' * bool(point)}: {outcome}")
        elif outcome.value is False:
            self._refute(point, outcome)
        elif outcome.value:
            self.held.append((point, outcome))
        else:
            self.skipped.append(outcome.reason)
            # No answer at an ordinary point often means a tie, or that a limit does not exist.
            if self.doubt is None and all(map(_is_moderate, point.values())):
                self._suspect(witness, outcome.reason)
                if outcome.digits:
                    self._refute_by_proof(point, outcome)

    def _lacks_its_limit(self, point: Point) -> bool:
        """A missing limit refutes a relation about it, but not a negation or an alternative."""
        if self.examiner is None or not self.is_firmly_allowed(point):
            return False
        self._require_agreement(point, self.examiner.against_forms(point))
        return self.examiner.is_plain_relation

    def _suspect(self, witness: Witness | None, reason: str) -> None:
        if self.doubt is None:
            self.doubt = self._with(witness=witness, reason=reason)

    def is_firmly_allowed(self, point: Point) -> bool:
        admitted = self.sampler.admission(point)
        if admitted.evidence < Evidence.CONFIRMED:
            admitted = self.sampler.admission(point, deep=True)
        return bool(admitted.value) and admitted.evidence >= Evidence.CONFIRMED

    def _refute(self, point: Point, outcome: Truth) -> None:
        """One method's estimate never refutes, though a proof at the point may."""
        if self._is_firm(point, outcome):
            self._conclude(point, outcome)  # In case the time runs out below.
        if not self.estimates or self.decided is not None:
            point, outcome = self._simplest(point, outcome)
        if self._is_firm(point, outcome):
            self._conclude(point, outcome)
        if not outcome.evidence.is_proof:
            self._refute_by_proof(point, outcome)
        if self.decided is not None:
            raise _SettledError
        witness, notes = describe(outcome.relation, point)
        reason = "an estimate suggests that it fails, but nothing confirmed that"
        self._suspect(witness, "; ".join(filter(None, (reason, notes))))
        self.doubted.append(point)
        self.estimates += 1

    def _is_firm(self, point: Point, outcome: Truth) -> bool:
        return outcome.evidence >= Evidence.CONFIRMED and self.is_firmly_allowed(point)

    def _simplest(self, point: Point, outcome: Truth) -> tuple[Point, Truth]:
        def failure(candidate: Point, deep: bool = False) -> Truth | None:
            found = self._outcome(candidate, deep) if self.sampler.admits(candidate) else None
            return found if isinstance(found, Truth) and found.value is False else None

        simpler = simplified(point, lambda p: failure(p) is not None, self.task.is_costly)
        found = failure(simpler, deep=True) if simpler != point else None
        if found and found.evidence >= min(outcome.evidence, Evidence.ENCLOSED):
            return simpler, found
        return point, outcome

    def _conclude(self, point: Point, outcome: Truth) -> None:
        if self.examiner and point not in self.confirmed:
            self.confirmed.append(point)
            self._require_agreement(point, self.examiner.against_failure(point))
        witness, reason = describe(outcome.relation, point)
        admitted = self.sampler.admission(point).evidence
        evidence = min(outcome.evidence, Evidence.EXACT if admitted.is_proof else admitted)
        grade = self._label(evidence)
        self.decided = self._with(verdict="refuted", evidence=grade, witness=witness, reason=reason)

    def finding(self) -> Finding:
        if self.decided is not None:
            return self.decided
        if self.doubt is not None:
            return replace(self.doubt, points=len(self.held))
        if not self.finished:
            held = f"; until then it held at {len(self.held)} points" if self.held else ""
            return self._with(reason=TIME_IS_UP + held)
        failed, tried = len(self.skipped), len(self.held) + len(self.skipped)
        share = f"{failed} of {tried} points gave no answer: " if tried > 1 else ""
        note = share + self.skipped[0] if failed else ""
        return self._with(reason=note) if len(self.held) <= failed else self._supported(note)

    def _supported(self, reason: str) -> Finding:
        slacks = [(o.slack, point) for point, o in self.held if o.slack is not None]
        least = min((s for s in slacks if s[0] > 0), key=lambda s: s[0].mid(), default=None)
        only_ties = self._only_ties
        digits = (t.digits for _, t in self.held if t.digits and (t.slack is None or only_ties))
        return self._with(
            scanned=self.search.count,
            verdict="supported",
            evidence="sampled",
            reason=reason,
            attained=any(o.slack == 0 and not o.digits for _, o in self.held),
            closest=least and Slack(ball_text(least[0], 3), Witness(named(least[1]))),
            digits=min(digits, default=None),
        )


def _main_part(need: Condition) -> Condition:
    """Of a power's or a pole's need, the part that users think of."""
    return next(need.relations()) if need.has(sy.floor) else need


def _is_plain(point: Point) -> bool:
    return all(value.is_Rational for value in point.values())


def _distance_from_zero(point: Point) -> sy.Expr:
    return sum(map(abs, point.values()), sy.S.Zero) if _is_plain(point) else sy.oo


def _ordinary_size(point: Point) -> sy.Expr:
    size = max(map(abs, point.values()), default=sy.S.Zero)
    return size if size <= _ORDINARY else sy.S.Zero


def _is_moderate(value: sy.Expr) -> bool:
    return not value.is_Rational or (abs(value.p) <= _MODERATE and value.q <= _MODERATE)
