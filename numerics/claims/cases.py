"""A claim, parsed for each of its priors; or once, for all its unknown functions."""

from functools import lru_cache, partial
from typing import NamedTuple

from ...theory.claims.claim import Claim
from ...theory.claims.problem import Problem, Subject, names_in, read_problem
from ...theory.claims.unknowns import UNKNOWN_H, General, has_unknown_prior, read_general
from ...theory.claims.words import plain_vocabulary
from ...theory.errors import InputError


class Case(NamedTuple):
    """The claim for one prior. One of a `sample` stands for others too, so it proves nothing."""

    problem: Problem
    prior: str = ""
    sample: bool = False


def cases(claim: Claim, members_wanted: int | None = None, like: Claim | None = None) -> list[Case]:
    """Parse the claim once for each of its priors, or for the first few members of each set.

    A parameter is free if the claim names it, or if the one that it is `like` does.
    """
    if not claim.priors:
        return [Case(read_problem(claim))]
    from .vocabulary.stock import members

    try:
        texts = [(m, m != text) for text in claim.priors for m in members(text)[:members_wanted]]
    except InputError as error:
        raise InputError(f"{claim.place}prior: {error}") from None
    return [case_for(claim, text, sample, like) for text, sample in texts]


@lru_cache(maxsize=512)
def case_for(claim: Claim, prior: str, sample: bool, like: Claim | None = None) -> Case:
    subject, in_full = _subject(like or claim, prior, sample)
    return Case(read_problem(claim, subject), in_full, sample)


@lru_cache(maxsize=512)
def general_case(claim: Claim) -> General:
    if len(claim.priors) > 1:
        raise InputError(f"{claim.place}a claim with an unknown function may name one prior")
    return read_general(claim, _subject(claim, "".join(claim.priors), False)[0])


def _subject(claim: Claim, text: str, sample: bool) -> tuple[Subject, str]:
    if not text:
        return plain_vocabulary, ""
    from ...theory.priors.parse import parse_prior
    from .vocabulary.generic import generic_vocabulary
    from .vocabulary.vocabulary import vocabulary

    is_generic, names = has_unknown_prior(claim), names_in(claim)
    try:
        if is_generic and not text.startswith("u_shaped"):
            raise InputError("an unknown h belongs in u_shaped")
        prior = parse_prior(UNKNOWN_H.sub("h=1", text) if is_generic else text).freeing(names)
    except InputError as error:
        raise InputError(f"{claim.place}prior: {error}") from None
    subject = generic_vocabulary if is_generic else partial(vocabulary, sampled=sample)
    return partial(subject, prior), prior.in_full()
