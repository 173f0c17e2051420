"""From a claim to its finding: over its priors, its steps and its hypotheses, in this process."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from flint import arb

from ...theory.claims.claim import Claim
from ...theory.claims.conditions import AllOf, Relation
from ...theory.claims.problem import Goal, Problem, names_in, read_problem
from ...theory.errors import InputError
from ...theory.precision import exclusive
from ...theory.work import MILLION, at_most, backstop
from .finding import VERDICTS, Finding, Slack, weakest_link
from .proof import Prover
from .region import Region
from .sampling import Sampler
from .task import Task, tasks
from .trial import Trial

SECONDS = 60.0
_POINTS = 300
_COSTLY_POINTS = 24
_PROOF_STEPS = 20 * MILLION
_STEPS_TO_DROP = 4 * MILLION
_CONTRADICTORY = "the hypotheses are contradictory"
_NO_POINT = "no point was found that meets the hypotheses"


class Case(NamedTuple):
    """The claim for one prior. One of a `sample` stands for others too, so it proves nothing."""

    problem: Problem
    prior: str = ""
    sample: bool = False


def cases(claim: Claim, members_wanted: int | None = None) -> list[Case]:
    """Parse the claim once for each of its priors, or for the first few members of each set."""
    if not claim.priors:
        return [Case(read_problem(claim))]
    from ...theory.priors.parse import parse_prior
    from ..terms.stock import members
    from ..terms.vocabulary import vocabulary

    names = names_in(claim)
    try:
        texts = [(m, m != text) for text in claim.priors for m in members(text)[:members_wanted]]
        priors = [(parse_prior(text).freeing(names), sample) for text, sample in texts]
    except InputError as error:
        raise InputError(f"{claim.place}prior: {error}") from None
    return [
        Case(read_problem(claim, partial(vocabulary, p, sampled=s)), str(p), s) for p, s in priors
    ]


def decide(claim: Claim, seconds: float | None = None, unneeded: bool = False) -> Finding:
    """The verdict on the claim itself; its correction is a claim of its own."""
    if claim.not_checkable:
        return Finding(claim, "not-checkable", reason=claim.not_checkable)
    with exclusive():
        deadline = time.thread_time() + (seconds or claim.seconds or SECONDS)
        parsed = cases(claim)
        finding = _of_claim(claim, parsed, deadline)
        if unneeded and finding.holds:
            finding = replace(finding, unneeded=_unneeded(finding, deadline))
        return finding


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
        goal = case.problem.goals[index]
        finding = _weakest(list(_of_goal(claim, case, goal, deadline)))
        finding = _for_case(finding, case, isinstance(goal.condition, Relation))
        if finding.verdict == "undecided" and finding.witness is None and len(parsed) > 1:
            finding = replace(finding, reason=f"{finding.reason} (prior {case.prior})")
        findings.append((case, finding))
        if finding.verdict == "refuted":
            break
    met = [finding for case, finding in findings if not _is_ruled_out(case, finding)]
    return _weakest(met or [findings[0][1]])


def _is_ruled_out(case: Case, finding: Finding) -> bool:
    """A prior that cannot meet the hypotheses is not part of the claim."""
    reason = finding.reason
    return reason.startswith(_CONTRADICTORY) or (case.sample and reason.startswith(_NO_POINT))


def _for_case(finding: Finding, case: Case, is_one_relation: bool) -> Finding:
    """Name the prior, and quote a lone relation as it was typed."""
    witness, closest = finding.witness, finding.closest
    if witness:
        typed = case.problem.as_typed(witness.relation) or ("" if case.prior else witness.relation)
        typed = finding.claim.text if is_one_relation and witness.relation else typed
        point = {**case.problem.constants, **witness.point}
        witness = replace(witness, point=point, prior=case.prior, relation=typed)
    if closest:
        closest = closest._replace(at=replace(closest.at, prior=case.prior))
    if case.sample and finding.verdict == "proved":
        finding = replace(finding, verdict="supported", evidence="sampled", reason="")
    return replace(finding, witness=witness, closest=closest)


def _of_goal(claim: Claim, case: Case, goal: Goal, deadline: float) -> Iterator[Finding]:
    problem = case.problem
    stated = Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))
    used = stated.symbols | AllOf(goal.condition, *goal.needs).free_symbols
    facts = Region().given(*problem.facts)
    constant = (fact for fact in facts.conditions if not fact.free_symbols)
    region = stated.given(*facts.around(used).conditions, *constant)
    for task in tasks(goal.condition, goal.needs, region):
        yield _of_task(Finding(claim, "undecided"), case, task, region, deadline)


def _of_task(blank: Finding, case: Case, whole: Task, region: Region, deadline: float) -> Finding:
    """Hypotheses about other names play no part, but they too must have a point."""
    task = replace(whole, region=whole.region.around(whole.symbols))
    rest = whole.region.keeping(
        c for c in whole.region.conditions if c not in task.region.conditions
    )
    aside, trial = _trial(Task(AllOf(), (), rest), case, blank), _trial(task, case, blank)
    count = blank.claim.points or (_COSTLY_POINTS if task.is_costly else _POINTS)
    with backstop(deadline - time.thread_time()):
        aside.run(1, 0)
        if not aside.is_met:
            return replace(blank, reason=_why_empty(case, rest, region))
        trial.run(count, _PROOF_STEPS if blank.claim.prove and not case.sample else 0)
        if not trial.is_met:
            return replace(blank, reason=_why_empty(case, task.region, region))
    finding = trial.finding()
    # A witness counts only as firmly as the other hypotheses are met.
    if (
        finding.verdict == "refuted"
        and aside.sampler.admission(aside.held[0][0]).evidence == "sampled"
    ):
        return replace(finding, evidence="sampled")
    return finding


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
        if points is not None and all(sampler.admission(point).value is False for point in points):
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
        evidence=weakest_link(f.evidence or "sampled" for f in alike),
        reason=parting.join(list(reasons)[: 5 if weakest.verdict == "proved" else 1]),
        points=sum(f.points for f in alike),
        attained=any(f.attained for f in alike),
        closest=min(filter(None, (f.closest for f in alike)), key=_margin, default=None),
        digits=min(filter(None, (f.digits for f in alike)), default=None),
    )


def _margin(slack: Slack) -> arb:
    return arb(slack.margin).mid()


def _unneeded(finding: Finding, deadline: float) -> tuple[str, ...]:
    """Hypotheses that can go, all together, and leave the verdict as strong as it was."""
    claim, dropped = replace(finding.claim, prove=finding.verdict == "proved"), []
    for text in finding.claim.given:
        fewer = replace(claim, given=tuple(other for other in claim.given if other != text))
        with at_most(_STEPS_TO_DROP, traced=False):
            without = _of_claim(fewer, cases(fewer), deadline)
            is_as_strong = without.verdict == finding.verdict and not without.reason
            if is_as_strong or without.verdict == "proved":
                claim = fewer
                dropped.append(text)
    return tuple(dropped)
