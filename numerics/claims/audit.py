"""Decide a paper's claims with the checker that decides a user's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...theory.claims.claim import Claim
from ...theory.claims.files import select
from ...theory.papers.catalogue import Paper, paper_names, read_paper
from .check import Texts, check_claims, listed
from .finding import Finding, Verdict

# Far above what any claim needs, so that a slow machine reaches the same verdicts.
_SECONDS = 900


class Audit(list[Finding]):
    """A list that is true only if each claim is decided, and each refuted one is mended."""

    def __bool__(self) -> bool:
        return not any(outcome(finding) in ("refuted", "undecided") for finding in self)


def audit(
    papers: Texts = (), only: Texts = (), seconds: float | None = None, jobs: int | None = None
) -> Audit:
    """A finding for each claim of the papers (by default all), or for `only` those with these ids.

    Each verdict is that of the statement as printed. `seconds` limits the time for one claim.

    >>> (found,) = audit("half-cauchy-priors", only="4.18")
    >>> found.verdict, found.correction.verdict
    ('refuted', 'proved')
    """
    claims = [claim for paper in choose(papers, only) for claim in paper.claims]
    return Audit(findings(claims, seconds, jobs))


def choose(papers: Texts = (), only: Texts = ()) -> list[Paper]:
    """The papers, cut down to the claims that are asked for."""
    whole = [read_paper(name) for name in dict.fromkeys(listed(papers)) or paper_names()]
    wanted = {c.id for c in select([c for paper in whole for c in paper.claims], listed(only))}
    cut = (replace(p, claims=tuple(c for c in p.claims if c.id in wanted)) for p in whole)
    return [paper for paper in cut if paper.claims]


def findings(claims: Sequence[Claim], seconds: float | None, jobs: int | None) -> Iterator[Finding]:
    """Each as soon as it is ready. The hypotheses are as printed, so none is dropped."""
    return check_claims(claims, _SECONDS if seconds is None else seconds, jobs, unneeded=False)


def outcome(finding: Finding) -> Verdict:
    """The verdict once the claim's correction, if it has one, is put in its place."""
    if finding.correction is None or finding.verdict == "undecided":
        return finding.verdict
    return finding.correction.verdict
