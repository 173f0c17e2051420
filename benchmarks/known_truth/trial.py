"""Put a case to shrinkproof, and hold its answer against the truth."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shrinkproof as sp
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.workers.pool import Failure, process_pool, run_in_order

from .cases import Case
from .priors import DIGITS, Question
from .statement import Statement, mp

SECONDS = 60.0
_OUT_OF_TIME = "time limit"  # In every reason that reports one.
VERDICTS = ("proved", "supported", "refuted", "undecided")
FAILURES = ("timed out", "refused", "crashed")


class Answer(NamedTuple):
    """One of the VERDICTS or the FAILURES."""

    outcome: str
    reason: str = ""


class Trial(NamedTuple):
    case: Case
    answer: Answer
    seconds: float = 0.0

    @property
    def is_wrong(self) -> bool:
        return self.answer.outcome in (("refuted",) if self.case.true else ("proved", "supported"))

    @property
    def has_failed(self) -> bool:
        return self.answer.outcome in FAILURES

    @property
    def is_missed(self) -> bool:
        return not self.case.true and self.answer.outcome != "refuted"

    def __str__(self) -> str:
        case, (outcome, reason) = self.case, self.answer
        head = f"case {case.number} ({case.kind}, {case.recipe.__name__})"
        verdict = f"is {str(case.true).lower()}, but {outcome}{f': {reason}' if reason else ''}"
        return f"# {'WRONG: ' if self.is_wrong else ''}{head} {verdict}\n{case.build().command}"


def _check(statement: Statement, true: bool) -> Answer:
    s = statement
    finding = decide(
        claim_of(s.text, s.given, s.integer, s.prior, s.let, s.tends, s.uniform), SECONDS
    )
    # A search that was cut short is no pass; but a false statement that it supports stays wrong.
    is_open = finding.verdict == "undecided" or (finding.verdict == "supported" and true)
    if is_open and _OUT_OF_TIME in finding.reason:
        return Answer("timed out", finding.reason)
    return Answer(finding.verdict, finding.reason)


def _from_truth(truth: object, reason: str = "") -> Answer:
    return Answer({True: "proved", False: "refuted"}.get(truth, "undecided"), reason)


def _agreement(found: object, value: mp.mpf) -> Answer:
    """Whether the printed digits are right to one unit of the last, if there are 14 or more."""
    if isinstance(found, sp.Value) and found.digits >= 14:
        shown = mp.mpf(str(found))
        unit = mp.mpf(10) ** (mp.floor(mp.log10(abs(value))) + 1 - found.digits)
    elif getattr(found, "is_number", False):
        shown, unit = mp.mpf(str(found.evalf(40))), abs(value) * mp.mpf("1e-35")
    else:
        return Answer("undecided", f"got {found}")
    return _from_truth(abs(shown - value) <= unit, f"got {found}")


def _either_form(question: Question, true: bool) -> Answer:
    try:
        found = sp.derive(question.prior, question.p)
    except sp.InputError as refusal:
        if true:
            raise
        return Answer("refuted", str(refusal))  # h has no value at its jump, so this is right too.
    answers = {found.theorem, found.sharper}
    return _from_truth(True if True in answers else None if None in answers else False)


def _ask(question: Question, true: bool) -> Answer:
    prior, p = question.prior, question.p
    match question.about:
        case "minimax":
            found = sp.certify(prior, p)
            truth = {"minimax": True, "not-minimax": False}.get(found.verdict)
            return _from_truth(truth, found.explanation if truth is None else "")
        case "delta":
            return _agreement(sp.delta(prior, p, w=question.w, digits=DIGITS), question.value)
        case "b_min":
            return _agreement(sp.derive(prior, p).b_min, question.value)
        case "either form":
            return _either_form(question, true)
    return _from_truth(getattr(sp.derive(prior, p), question.about))


def run(case: Case) -> Trial:
    """In this process."""
    built, start = case.build(), time.process_time()
    try:
        answer = (_check if isinstance(built, Statement) else _ask)(built, case.true)
    except sp.InputError as error:
        answer = Answer("refused", str(error))
    except sp.PrecisionError as error:
        answer = Answer("undecided", str(error))
    except Exception as error:  # noqa: BLE001  A crash is an outcome to count.
        answer = Answer("crashed", repr(error))
    return Trial(case, answer, time.process_time() - start)


def trials(chosen: Sequence[Case], jobs: int) -> Iterator[Trial]:
    """In order. A worker that hangs or dies costs only its own case."""
    limit = SECONDS + 5  # The checker stops itself; derive and certify do not.
    with process_pool(jobs, limit) as pool:
        for case, result in zip(chosen, run_in_order(pool, run, chosen), strict=True):
            if not isinstance(result, Failure):
                yield result
            elif _OUT_OF_TIME in result.reason:
                yield Trial(case, Answer("timed out", result.reason), limit)
            else:
                yield Trial(case, Answer("crashed", result.reason))
