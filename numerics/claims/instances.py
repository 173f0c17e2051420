"""A claim with no unknown function: its verdict for each step, prior and part, and the weakest."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...theory.claims.claim import Claim
from ...theory.claims.problem import Goal
from ...theory.claims.unknowns import General
from ...theory.formulas.conditions import AllOf, Relation
from ...theory.work import MILLION, backstop
from ..enclosures.region import Region
from .cases import Case
from .examination import Examiner
from .finding import Extent, Finding, of_steps, weakest
from .helps import Advocate
from .points import Points
from .posing import posed, tied_names
from .prove.proof import Prover
from .refute.named import in_words
from .refute.sampling import Sampler
from .task import Task
from .trial import Trial

_POINTS = 300
_COSTLY_POINTS = 24
_SEARCH_STEPS = 8 * MILLION
_SEARCH_STEPS_A_COSTLY_POINT = MILLION


class Effort(NamedTuple):
    """`deadline` is a reading of this thread's processor time. `earlier` is for citations."""

    deadline: float
    earlier: Mapping[str, Finding]
    searches: bool = True


def for_instances(claim: Claim, parsed: Sequence[Case], effort: Effort) -> Finding:
    is_argued = (claim.hints or claim.uses) and claim.prove
    advocates = [
        Advocate(claim, General(claim, case.problem, (), ()), case.prior, effort.earlier)
        if is_argued and not case.sample
        else None
        for case in parsed
    ]
    pairs = [*zip(parsed, advocates, strict=True)]
    steps = enumerate(claim.as_step(goal.text) for goal in parsed[0].problem.goals)
    return of_steps(claim, [_over_priors(step, pairs, index, effort) for index, step in steps])


def _over_priors(
    claim: Claim, parsed: Sequence[tuple[Case, Advocate | None]], index: int, effort: Effort
) -> Finding:
    findings = []
    for case, advocate in parsed:
        goal = case.problem.goals[index]
        finding = _for_case(_of_goal(claim, case, index, effort, advocate), case, goal)
        if finding.closest and len(parsed) > 1:
            at = replace(finding.closest.at, prior=case.prior)
            finding = replace(finding, closest=finding.closest._replace(at=at))
        if finding.verdict == "undecided" and finding.witness is None and len(parsed) > 1:
            finding = replace(finding, reason=f"{finding.reason} (prior {case.prior})")
        findings.append((case, finding))
        if finding.verdict == "refuted":
            break
    met = [finding for case, finding in findings if not _is_ruled_out(case, finding)]
    return weakest(met or [findings[0][1]])


def _is_ruled_out(case: Case, finding: Finding) -> bool:
    """A prior that cannot meet the hypotheses is not part of the claim."""
    return finding.region is Extent.EMPTY or (case.sample and finding.region is Extent.NOT_MET)


def _for_case(finding: Finding, case: Case, goal: Goal) -> Finding:
    """Name the prior, and quote a lone relation as it was typed."""
    witness = finding.witness
    if witness:
        witness = in_words(witness, case.problem, goal) if finding.verdict == "refuted" else witness
        typed = case.problem.as_typed(witness.relation) or ("" if case.prior else witness.relation)
        if witness.relation and isinstance(goal.condition, Relation):
            typed = finding.claim.text
        point = {**case.problem.scope.constants, **witness.point}
        witness = replace(witness, point=point, prior=case.prior, relation=typed)
    if case.sample and finding.verdict == "proved":
        finding = replace(finding, verdict="supported", evidence="sampled", reason="", methods=())
    return replace(finding, witness=witness)


def _of_goal(
    claim: Claim, case: Case, index: int, effort: Effort, advocate: Advocate | None
) -> Finding:
    blank, goal = Finding(claim, "undecided"), case.problem.goals[index]
    if doubt := tied_names(goal, case.problem):
        return replace(blank, reason=doubt)
    parts, region, assumed = posed(goal, case.problem, claim)
    argue = partial(advocate.proof, index) if advocate else None
    finding = weakest([_of_task(blank, case, goal, task, region, effort, argue) for task in parts])
    return replace(advocate.closing(index, finding) if advocate else finding, assumed=assumed)


def _of_task(
    blank: Finding,
    case: Case,
    goal: Goal,
    whole: Task,
    region: Region,
    effort: Effort,
    argue: Callable[[Task], Prover | None] | None,
) -> Finding:
    """Hypotheses about other names play no part, but they too must have a point."""
    task = replace(whole, region=whole.region.around(whole.symbols))
    unrelated = (c for c in whole.region.conditions if c not in task.region.conditions)
    rest, lists = whole.region.keeping(unrelated), case.problem.lists
    aside = Trial(Sampler(Task(AllOf(), (), rest), lists, case.prior), blank)
    trial = Trial(Sampler(task, lists, case.prior), blank)
    trial.argue = partial(argue, whole) if argue else None
    count = blank.claim.points or (_COSTLY_POINTS if task.is_costly else _POINTS)
    steps = count * _SEARCH_STEPS_A_COSTLY_POINT if task.is_costly else _SEARCH_STEPS
    with backstop(effort.deadline - time.thread_time()):
        aside.run(1, 0, prove=False)
        if not aside.held:
            return _without_points(blank, case, rest, region)
        others = aside.held[0][0]
        trial.examiner = Examiner(case.problem, goal, others)
        trial.run(count, steps if effort.searches else 0, blank.claim.prove and not case.sample)
        if not trial.is_met:
            return _without_points(blank, case, task.region, region)
        if trial.finding().verdict == "refuted" and not aside.is_firmly_allowed(others):
            reason = "it fails there, but a hypothesis is met only by an estimate"
            return replace(trial.finding(), verdict="undecided", evidence=None, reason=reason)
    return trial.finding()


def _without_points(blank: Finding, case: Case, part: Region, region: Region) -> Finding:
    if case.sample or not _is_empty(part):
        reason = "no point was found that meets the hypotheses"
        return replace(blank, reason=reason, region=Extent.NOT_MET)
    if not set(part.conditions) <= set(region.conditions) and not _is_empty(region):
        return replace(blank, reason="the hypotheses leave no two points to compare")
    kept = list(case.problem.hypotheses)
    base = Region((), region.integers).given(*case.problem.facts)
    for hypothesis in case.problem.hypotheses:
        others = [h for h in kept if h is not hypothesis]
        kept = others if _is_empty(base.given(*(h.condition for h in others))) else kept
    clashing = " and ".join(h.text for h in kept) or "the prior"
    reason = f"the hypotheses are contradictory: {clashing} cannot hold"
    return replace(blank, reason=reason, region=Extent.EMPTY)


def _is_empty(region: Region) -> bool:
    members = Points(region, set())
    points = members.everything()
    answers = (members.admission(point) for point in points or ())
    if points is not None and all(a.value is False and a.evidence.is_proof for a in answers):
        return True
    return Prover().is_empty(region)
