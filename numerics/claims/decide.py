"""From a claim to its finding, in this process: first the claims that it cites, then its own."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from ...theory.claims.citations import lemma
from ...theory.claims.claim import Claim
from ...theory.claims.unknowns import General, with_its_prior
from ...theory.errors import DisagreementError, InputError
from ...theory.precision import exclusive
from ...theory.work import MILLION, at_most
from .cases import cases, general_case
from .finding import Finding
from .general import for_every_function
from .helps import Advocate
from .instances import Effort, for_instances
from .prove.arguments.stretches import in_words
from .unconfirmed import softened

SECONDS = 60.0
_STEPS_WITHOUT_A_HYPOTHESIS = 2 * MILLION


def require_readable(claim: Claim) -> None:
    """Raise what is wrong with its text, before any work is done."""
    if claim.functions:
        claim = with_its_prior(claim)
        general, prior = general_case(claim), ""
        in_words(general)
    else:
        case, *_ = cases(claim, members_wanted=1)
        general, prior = General(claim, case.problem, (), ()), case.prior
    Advocate(claim, general, prior, {})


def decide(claim: Claim, seconds: float | None = None, unneeded: bool = False) -> Finding:
    """The verdict on the claim itself; its correction is a claim of its own."""
    if claim.not_checkable:
        return Finding(claim, "not-checkable", reason=claim.not_checkable)
    with exclusive():
        deadline = time.thread_time() + (seconds or claim.seconds or SECONDS)
        is_linked = claim.source and (claim.functions or claim.uses)
        own = replace(claim, correction=None, proved=False)
        finding = (_remembered if is_linked else _decided)(own, seconds)
        if not claim.confirmed:
            finding = softened(finding, partial(_decided_by, deadline))
        elif unneeded and finding.verdict == "proved" and not (claim.functions or claim.lemmas):
            finding = replace(finding, unneeded=_unneeded(claim, _effort(claim, seconds, False)))
    return replace(finding, claim=claim)


def _effort(claim: Claim, seconds: float | None, searches: bool = True) -> Effort:
    """A quoted result is checked too, in case it is false."""
    cited = {
        c.id: replace(lemma(claim, c.id), not_checkable="", proved=False) for _, c in claim.uses
    }
    earlier = {name: _remembered(own, seconds) for name, own in cited.items()}
    return Effort(time.thread_time() + (seconds or claim.seconds or SECONDS), earlier, searches)


def _decided(claim: Claim, seconds: float | None) -> Finding:
    effort, claim = _effort(claim, seconds), with_its_prior(claim)
    parsed = [] if claim.functions else cases(claim)
    try:
        if claim.functions:
            finding = for_every_function(claim, effort)
        else:
            finding = for_instances(claim, parsed, effort)
    except DisagreementError as error:
        reason = f"an error in shrinkproof; please report it. {error}"
        finding = Finding(claim, "undecided", reason=reason)
    is_in_full = parsed and not any(case.sample for case in parsed)
    priors = tuple(case.prior for case in parsed if case.prior) if is_in_full else claim.priors
    return replace(finding, priors=priors)


def _decided_by(deadline: float, claim: Claim) -> Finding | None:
    """Nothing if the time is up, or if a hypothesis that we added does not suit the claim."""
    with suppress(InputError):
        if (seconds := deadline - time.thread_time()) > 0:
            return _decided(claim, seconds)
    return None


_remembered = lru_cache(maxsize=1024)(_decided)


def _unneeded(claim: Claim, effort: Effort) -> tuple[str, ...]:
    """Hypotheses without which, all together, it still has a short proof."""
    rest, dropped = claim, []
    for text in claim.given:
        fewer = replace(rest, given=tuple(other for other in rest.given if other != text))
        parsed = cases(fewer, like=claim)
        with at_most(_STEPS_WITHOUT_A_HYPOTHESIS, traced=False):
            if for_instances(fewer, parsed, effort).verdict == "proved":
                rest = fewer
                dropped.append(text)
    return tuple(dropped)
