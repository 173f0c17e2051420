"""A claim about every function: argue for it, and try it on functions that meet its hypotheses."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ...theory.claims.claim import Claim
from ...theory.claims.unknowns import General
from ...theory.errors import DisagreementError, InputError
from ...theory.work import backstop
from .cases import case_for, general_case
from .finding import Extent, Finding, Witness, label, listed_in_words, of_steps
from .helps import Advocate
from .instances import Effort, for_instances
from .posing import posed, tied_names
from .prove.arguments.stretches import in_words
from .specimens import Specimen, specimens
from .trial import TIME_IS_UP

_CROSS_CHECKS, _MOST_FOR_A_CHECK, _MOST_SEARCHED = 2, 12, 8
_FEW_POINTS, _POINTS = 2, 6


def for_every_function(claim: Claim, effort: Effort) -> Finding:
    """It is never `supported`: no list of functions stands for all."""
    general = general_case(claim)
    goals = general.problem.goals
    steps = [Finding(claim.as_step(goal.text), "undecided", reason=TIME_IS_UP) for goal in goals]
    with backstop((effort.deadline - time.thread_time()) / 2):
        advocate = Advocate(claim, general, "", effort.earlier)
        for index, step in enumerate(steps):
            steps[index] = _argued(step.claim, general, index, advocate)
    is_proved = all(step.verdict == "proved" for step in steps)
    tried: list[Finding] = []
    with backstop(effort.deadline - time.thread_time()):
        for finding in _trials(general, effort, is_proved):
            tried.append(finding)
            if finding.verdict == "refuted":
                break
    steps = [_with_trials(step, index, tried) for index, step in enumerate(steps)]
    whole = of_steps(claim, steps)
    return replace(whole, assumed=tuple(dict.fromkeys((*in_words(general), *whole.assumed))))


def _argued(claim: Claim, general: General, index: int, advocate: Advocate) -> Finding:
    goal = general.problem.goals[index]
    if doubt := tied_names(goal, general.problem):
        return Finding(claim, "undecided", reason=doubt)
    tasks, _, assumed = posed(goal, general.problem, claim, general.standing)
    finding = Finding(claim, "undecided", assumed=assumed)
    provers = []
    for task in tasks:
        if not claim.prove or (prover := advocate.proof(index, task)) is None:
            return advocate.closing(index, finding)
        provers.append(prover)
    methods = tuple(dict.fromkeys(method for prover in provers for method in prover.main_methods))
    finding = replace(
        finding,
        verdict="proved",
        evidence=label(min(prover.evidence for prover in provers)),
        methods=methods,
        reason=listed_in_words(methods),
        proof=tuple(dict.fromkeys(line for prover in provers for line in prover.lines())),
    )
    return advocate.closing(index, finding)


def _trials(general: General, effort: Effort, is_proved: bool) -> Iterator[Finding]:
    """A few points for each function that meets the hypotheses; then a search, for some."""
    met = []
    for specimen in islice(specimens(general), _MOST_FOR_A_CHECK if is_proved else None):
        points = _FEW_POINTS if is_proved else max(general.plain.points or 0, _POINTS)
        finding = _tried(specimen, points, effort._replace(searches=False))
        if finding is not None:
            met.append(specimen)
            yield finding
        if is_proved and len(met) == _CROSS_CHECKS:
            return
    for specimen in () if is_proved else met[:_MOST_SEARCHED]:
        finding = _tried(specimen, general.plain.points or _POINTS, effort)
        if finding is not None and finding.verdict == "refuted":
            yield finding


def _tried(specimen: Specimen, points: int, effort: Effort) -> Finding | None:
    """None if it held at no point, and failed at none."""
    claim = replace(specimen.claim, points=points, prove=False)
    with suppress(InputError):  # As when its formula is too long, once it is differentiated.
        finding = for_instances(claim, [case_for(claim, "".join(claim.priors), True)], effort)
        own = finding.steps or (finding,)
        if finding.region is Extent.MET and any(f.points or f.verdict == "refuted" for f in own):
            return replace(finding, steps=tuple(_named(step, specimen) for step in own))
    return None


def _named(finding: Finding, specimen: Specimen) -> Finding:
    witness = finding.witness or Witness()
    return replace(finding, witness=replace(witness, point={**specimen.shown, **witness.point}))


def _with_trials(step: Finding, index: int, tried: list[Finding]) -> Finding:
    own = [finding.steps[index] for finding in tried]
    for failure in (finding for finding in own if finding.verdict == "refuted"):
        if step.verdict == "proved":
            raise DisagreementError(f"A proof was found, but it fails at {failure.witness}")
        return replace(failure, claim=step.claim, assumed=step.assumed)
    step = replace(step, points=sum(finding.points for finding in own))
    if not own:
        reason = step.reason if step.verdict != "proved" else ""
        reason = reason or "no function was found that meets the hypotheses"
        return replace(step, verdict="undecided", evidence=None, reason=reason, proof=())
    if step.verdict == "proved" or step.reason:
        return step
    held = sum(finding.holds for finding in own)
    return replace(step, reason=f"no proof was found; it held for {held} of {len(own)} functions")
