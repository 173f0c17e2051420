"""From a claim to its finding: over its priors, its steps and its hypotheses, in this process."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from flint import arb

from ...theory.claims.claim import Claim
from ...theory.claims.grammar import symbol
from ...theory.claims.problem import Goal, Problem, names_in, read_problem
from ...theory.errors import DisagreementError, InputError
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.terms import Eventually, Limit
from ...theory.precision import exclusive
from ...theory.work import MILLION, backstop
from ..enclosures.refinement import plainly
from ..enclosures.region import Region
from .examination import Examiner
from .finding import LABELS, VERDICTS, Extent, Finding, listed_in_words
from .points import Points
from .prove.proof import Prover
from .refute.named import in_words
from .refute.sampling import Sampler
from .task import Task, tasks
from .trial import Trial

SECONDS = 60.0
_POINTS = 300
_COSTLY_POINTS = 24
_SEARCH_STEPS = 8 * MILLION
_SEARCH_STEPS_A_COSTLY_POINT = MILLION
_MOST_METHODS = 5


class Case(NamedTuple):
    """The claim for one prior. One of a `sample` stands for others too, so it proves nothing."""

    problem: Problem
    prior: str = ""
    sample: bool = False


class _Effort(NamedTuple):
    """`deadline` is a reading of this thread's processor time."""

    deadline: float
    searches: bool = True


def cases(claim: Claim, members_wanted: int | None = None, like: Claim | None = None) -> list[Case]:
    """Parse the claim once for each of its priors, or for the first few members of each set.

    A parameter is free if the claim names it, or if the one that it is `like` does.
    """
    if not claim.priors:
        return [Case(read_problem(claim))]
    from ...theory.priors.parse import parse_prior
    from .vocabulary.stock import members
    from .vocabulary.vocabulary import vocabulary

    names = names_in(like or claim)
    try:
        texts = [(m, m != text) for text in claim.priors for m in members(text)[:members_wanted]]
        priors = [(parse_prior(text).freeing(names), sample) for text, sample in texts]
    except InputError as error:
        raise InputError(f"{claim.place}prior: {error}") from None
    return [
        Case(read_problem(claim, partial(vocabulary, p, sampled=s)), p.in_full(), s)
        for p, s in priors
    ]


def decide(claim: Claim, seconds: float | None = None, unneeded: bool = False) -> Finding:
    """The verdict on the claim itself; its correction is a claim of its own."""
    if claim.not_checkable:
        return Finding(claim, "not-checkable", reason=claim.not_checkable)
    with exclusive():
        effort = _Effort(time.thread_time() + (seconds or claim.seconds or SECONDS))
        parsed = cases(claim)
        try:
            finding = _of_claim(claim, parsed, effort)
        except DisagreementError as error:
            reason = f"an error in shrinkproof; please report it. {error}"
            finding = Finding(claim, "undecided", reason=reason)
        if unneeded and finding.verdict == "proved":
            finding = replace(finding, unneeded=_unneeded(claim, effort._replace(searches=False)))
    has_sets = any(case.sample for case in parsed)
    priors = claim.priors if has_sets else tuple(case.prior for case in parsed if case.prior)
    return replace(finding, priors=priors)


def _of_claim(claim: Claim, parsed: Sequence[Case], effort: _Effort) -> Finding:
    goals = parsed[0].problem.goals
    steps = (replace(claim, states=goal.text, steps=(), correction=None) for goal in goals)
    findings = [_over_priors(step, parsed, index, effort) for index, step in enumerate(steps)]
    whole = replace(_weakest(findings), claim=claim)
    if not claim.steps:
        return whole
    broken = (n for n, step in enumerate(findings, 1) if step.verdict == whole.verdict)
    return replace(whole, steps=tuple(findings), step=None if whole.holds else next(broken))


def _over_priors(claim: Claim, parsed: Sequence[Case], index: int, effort: _Effort) -> Finding:
    findings = []
    for case in parsed:
        goal = case.problem.goals[index]
        finding = _for_case(_of_goal(claim, case, goal, effort), case, goal)
        if finding.closest and len(parsed) > 1:
            at = replace(finding.closest.at, prior=case.prior)
            finding = replace(finding, closest=finding.closest._replace(at=at))
        if finding.verdict == "undecided" and finding.witness is None and len(parsed) > 1:
            finding = replace(finding, reason=f"{finding.reason} (prior {case.prior})")
        findings.append((case, finding))
        if finding.verdict == "refuted":
            break
    met = [finding for case, finding in findings if not _is_ruled_out(case, finding)]
    return _weakest(met or [findings[0][1]])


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


def _of_goal(claim: Claim, case: Case, goal: Goal, effort: _Effort) -> Finding:
    problem, blank = case.problem, Finding(claim, "undecided")
    stated = Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))
    if doubt := _tied_names(goal, stated):
        return replace(blank, reason=doubt)
    used = stated.symbols | AllOf(goal.condition, *goal.needs).free_symbols
    facts = Region().given(*problem.facts)
    constant = (fact for fact in facts.conditions if not fact.free_symbols)
    limits = goal.condition.atoms(Limit, Eventually)
    limited = {symbol(x.name) for limit in limits for x in limit.bound_symbols}
    ranges = [*facts.around(used | limited).conditions, *constant]
    assumed = [fact for fact in ranges if _is_left_to_the_prior(fact, stated)]
    needs = (need for need in dict.fromkeys((*goal.needs, *ranges)) if need not in assumed)
    region = stated.given(*assumed)
    parts = tasks(goal.condition, tuple(needs), region)
    finding = _weakest([_of_task(blank, case, goal, task, region, effort) for task in parts])
    box = Region(stated.conditions).box(used | region.symbols)
    shown = [str(fact) for fact in assumed if fact.free_symbols and not plainly(fact, box)]
    whole = (n for n in used & problem.integers if n.name not in claim.integer)
    shown += (f"{n} is an integer" for n in whole if not box[n].lo == box[n].hi)  # noqa: SIM201
    return replace(finding, assumed=tuple(shown))


def _tied_names(goal: Goal, stated: Region) -> str:
    """Given y == x^2, diff(y, x) is 0 as it is typed, but its author may well mean 2 x."""
    equations = (c for c in stated.conditions if isinstance(c, Relation) and c.op == "==")
    tied = stated.keeping(equations)
    for call in goal.tree.walk():
        if call.kind == "call" and call.text in ("diff", "integral", "sum"):
            x, inner = call.children[1].text, {part.text for part in call.children[0].walk()}
            if names := {y.name for y in tied.around({symbol(x)}).symbols} & inner - {x}:
                y = min(names)
                return f"{call.text} holds {y} fixed, but an equation ties it to {x}; use let {y}"
    return ""


def _is_left_to_the_prior(fact: Condition, stated: Region) -> bool:
    """A prior's range applies where the hypotheses are silent on its names, or bound one only from
    the other side, as tau < 1 does beside tau > 0. Otherwise it is a need that they must meet.
    """
    if fact == Relation(">=", symbol("p"), 1):  # It is what a dimension means.
        return True
    opposite = {
        relation
        for relation, x, c, _ in stated.linear()
        if fact == Relation(">", x) and c < 0 and -1 not in relation.signs and 1 in relation.signs
    }
    own = (c for c in stated.closed().conditions if c.free_symbols & fact.free_symbols)
    return opposite.issuperset(own)


def _of_task(
    blank: Finding, case: Case, goal: Goal, whole: Task, region: Region, effort: _Effort
) -> Finding:
    """Hypotheses about other names play no part, but they too must have a point."""
    task = replace(whole, region=whole.region.around(whole.symbols))
    unrelated = (c for c in whole.region.conditions if c not in task.region.conditions)
    rest, lists = whole.region.keeping(unrelated), case.problem.lists
    aside = Trial(Sampler(Task(AllOf(), (), rest), lists, case.prior), blank)
    trial = Trial(Sampler(task, lists, case.prior), blank)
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


def _weakest(findings: Sequence[Finding]) -> Finding:
    """The first finding with the weakest verdict; if all hold, with their figures pooled."""
    weakest = min(findings, key=lambda finding: VERDICTS.index(finding.verdict))
    if not weakest.holds:
        return weakest
    alike = [f for f in findings if f.verdict == weakest.verdict]
    methods = tuple(dict.fromkeys(method for f in alike for method in f.methods))[:_MOST_METHODS]
    slacks = (f.closest for f in alike if f.closest)
    return replace(
        weakest,
        evidence=min((f.evidence or "sampled" for f in alike), key=LABELS.index),
        methods=methods,
        proof=tuple(dict.fromkeys(line for f in alike for line in f.proof)),
        reason=listed_in_words(methods) or next((f.reason for f in alike if f.reason), ""),
        assumed=tuple(dict.fromkeys(fact for f in findings for fact in f.assumed)),
        points=sum(f.points for f in alike),
        scanned=sum(f.scanned for f in alike),
        attained=any(f.attained for f in alike),
        closest=min(slacks, key=lambda slack: arb(slack.margin).mid(), default=None),
        digits=min(filter(None, (f.digits for f in alike)), default=None),
    )


def _unneeded(claim: Claim, effort: _Effort) -> tuple[str, ...]:
    """Hypotheses without which, all together, it is still proved."""
    rest, dropped = claim, []
    for text in claim.given:
        fewer = replace(rest, given=tuple(other for other in rest.given if other != text))
        if _of_claim(fewer, cases(fewer, like=claim), effort).verdict == "proved":
            rest = fewer
            dropped.append(text)
    return tuple(dropped)
