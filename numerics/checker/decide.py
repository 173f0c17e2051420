"""From a claim to its finding: over its priors, its steps and its hypotheses, in this process."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import sympy as sy

from ...theory.claims.claim import Claim
from ...theory.claims.conditions import AllOf, Relation
from ...theory.claims.problem import Goal, Problem, Subject, read_problem
from ...theory.clock import at_most
from ...theory.errors import InputError
from ..precision import exclusive
from .finding import EVIDENCE, VERDICTS, Finding
from .proof import Prover
from .region import Region
from .sampling import Sampler
from .trial import Task, Trial, tasks

SECONDS = 60.0
_POINTS = 300
_COSTLY_POINTS = 24
_PROOF_SECONDS = 10.0
_SECONDS_TO_DROP = 3.0
_CONTRADICTORY = "the hypotheses are contradictory"
_NO_POINT = "no point was found that meets the hypotheses"


class Case(NamedTuple):
    """The claim for one prior. One of a `sample` stands for others too, so it proves nothing."""

    problem: Problem
    prior: str = ""
    sample: bool = False
    subject: Subject | None = None


def cases(claim: Claim) -> list[Case]:
    """Parse the claim once for each of its priors."""
    if not claim.priors:
        return [Case(read_problem(claim))]
    from ...theory.priors.parse import parse_prior
    from ..terms.stock import members
    from ..terms.vocabulary import vocabulary

    try:
        priors = [(parse_prior(m), m != text) for text in claim.priors for m in members(text)]
    except InputError as error:
        raise InputError(f"{claim.place}prior: {error}") from None
    subjects = [(partial(vocabulary, p, sampled=sample), str(p), sample) for p, sample in priors]
    return [Case(read_problem(claim, s), name, sample, s) for s, name, sample in subjects]


def decide(claim: Claim, seconds: float | None = None, unneeded: bool = False) -> Finding:
    """The verdict on the claim itself; its correction is a claim of its own."""
    if claim.not_checkable:
        return Finding(claim, "not-checkable", reason=claim.not_checkable)
    with exclusive():
        deadline = time.monotonic() + (seconds or claim.seconds or SECONDS)
        parsed = cases(claim)
        finding = _of_claim(claim, parsed, deadline)
        if unneeded and finding.holds:
            finding = replace(finding, unneeded=_unneeded(finding, deadline))
        return _typeset(finding, parsed[0])


def _typeset(finding: Finding, case: Case) -> Finding:
    problem, subject = case.problem, case.subject
    if subject is not None:
        problem = read_problem(finding.claim, lambda lookup: subject(lookup).by_name())
    shown = [goal.condition.typeset() for goal in problem.goals]
    steps = tuple(replace(s, statement=t) for s, t in zip(finding.steps, shown, strict=False))
    hypotheses = tuple(h.as_stated.typeset() for h in problem.hypotheses)
    statement = shown[finding.step - 1 if finding.step else -1]
    return replace(finding, statement=statement, hypotheses=hypotheses, steps=steps)


def _of_claim(claim: Claim, parsed: Sequence[Case], deadline: float) -> Finding:
    findings = []
    for index, goal in enumerate(parsed[0].problem.goals):
        step = replace(claim, states=goal.text, steps=(), correction=None)
        findings.append(_over_priors(step, parsed, index, deadline))
    whole = replace(_weakest(findings), claim=claim)
    if not claim.steps:
        return whole
    broken = (n for n, step in enumerate(findings, 1) if step.verdict == whole.verdict)
    return replace(whole, steps=tuple(findings), step=None if whole.holds else next(broken))


def _over_priors(claim: Claim, parsed: Sequence[Case], index: int, deadline: float) -> Finding:
    findings = []
    for case in parsed:
        finding = _weakest(list(_of_goal(claim, case, case.problem.goals[index], deadline)))
        if finding.witness and isinstance(case.problem.goals[index].condition, Relation):
            finding = replace(finding, witness=replace(finding.witness, relation=claim.text))
        if finding.witness and case.prior:
            finding = replace(finding, witness=replace(finding.witness, prior=case.prior))
        elif finding.verdict == "undecided" and len(parsed) > 1:
            finding = replace(finding, reason=f"{finding.reason} (prior {case.prior})")
        if case.sample and finding.verdict == "proved":
            finding = replace(finding, verdict="supported", evidence="sampled", reason="")
        findings.append((case, finding))
        if finding.verdict == "refuted":
            break
    # A prior that the hypotheses rule out is not part of the claim.
    met = [
        f
        for case, f in findings
        if not f.reason.startswith((_CONTRADICTORY, *[_NO_POINT] * case.sample))
    ]
    return _weakest(met or [findings[0][1]])


def _of_goal(claim: Claim, case: Case, goal: Goal, deadline: float) -> Iterator[Finding]:
    problem, blank = case.problem, Finding(claim, "undecided")
    stated = Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))
    used = stated.symbols | AllOf(goal.condition, *goal.needs).free_symbols
    facts = Region().given(*problem.facts)
    constant = (fact for fact in facts.conditions if not fact.free_symbols)
    region = stated.given(*facts.around(used).conditions, *constant)
    for whole in tasks(goal.condition, goal.needs, region):
        task = replace(whole, region=whole.region.around(whole.symbols))
        rest = whole.region.keeping(
            c for c in whole.region.conditions if c not in task.region.conditions
        )
        trials = [_trial(Task(AllOf(), (), rest), case, blank), _trial(task, case, blank)]
        count = claim.points or (_COSTLY_POINTS if task.is_costly else _POINTS)
        finding = replace(blank, reason="the time limit was reached")
        with at_most(deadline - time.monotonic(), time.monotonic):
            trials[0].run(1, 0)
            if trials[0].is_met:
                trials[1].run(count, 0 if case.sample else _PROOF_SECONDS)
            if not trials[1].is_met:
                finding = replace(
                    blank,
                    reason=_why_empty(case, (task.region if trials[0].is_met else rest), region),
                )
        yield trials[1].finding() if trials[1].is_met else finding


def _trial(task: Task, case: Case, blank: Finding) -> Trial:
    lists = dict(case.problem.lists)
    if task.pair and task.pair[1] in lists:
        lists[task.pair[2]] = lists[task.pair[1]]
    sampler = Sampler(task.region, task.symbols, lists, task.marks(), case.prior, task.is_costly)
    return Trial(task, sampler, blank)


def _why_empty(case: Case, part: Region, region: Region) -> str:
    def is_empty(region: Region) -> bool:
        sampler = Sampler(region, set(), {})
        points = sampler.everything()
        if points is not None and all(sampler.excludes(point) for point in points):
            return True
        return Prover().is_empty(region)

    if case.sample or not is_empty(part):
        return _NO_POINT
    if not set(part.conditions) <= set(region.conditions) and not is_empty(region):
        return "the hypotheses leave no two points to compare"
    kept = list(case.problem.hypotheses)
    base = Region((), region.integers).given(*case.problem.facts)
    for hypothesis in case.problem.hypotheses:
        others = [h for h in kept if h is not hypothesis]
        kept = others if is_empty(base.given(*(h.condition for h in others))) else kept
    return f"{_CONTRADICTORY}: {' and '.join(h.text for h in kept) or 'the prior'} cannot hold"


def _weakest(findings: Sequence[Finding]) -> Finding:
    """The first finding with the weakest verdict; if all hold, with their figures pooled."""
    weakest = min(findings, key=lambda finding: VERDICTS.index(finding.verdict))
    if not weakest.holds:
        return weakest
    alike = [f for f in findings if f.verdict == weakest.verdict]
    parting = " and " if weakest.verdict == "proved" else "; "
    reasons = dict.fromkeys(part for f in alike for part in f.reason.split(parting) if part)
    return replace(
        weakest,
        evidence=min((f.evidence or "sampled" for f in alike), key=EVIDENCE.index),
        reason=parting.join(list(reasons)[: 5 if weakest.verdict == "proved" else 1]),
        points=sum(f.points for f in alike),
        least_slack=min(filter(None, (f.least_slack for f in alike)), key=sy.Float, default=None),
        digits=min(filter(None, (f.digits for f in alike)), default=None),
    )


def _unneeded(finding: Finding, deadline: float) -> tuple[str, ...]:
    """Hypotheses that can go, all together, and leave the verdict as strong as it was."""
    claim, dropped = finding.claim, []
    for text in finding.claim.given:
        fewer = replace(claim, given=tuple(other for other in claim.given if other != text))
        with at_most(_SECONDS_TO_DROP):
            without = _of_claim(fewer, cases(fewer), deadline)
            if VERDICTS.index(without.verdict) >= VERDICTS.index(finding.verdict):
                if without.verdict == "proved" or not without.reason:
                    claim = fewer
                    dropped.append(text)
    return tuple(dropped)
