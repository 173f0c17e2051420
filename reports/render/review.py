"""The findings on one paper or claim file, sorted into its errors and the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from ...numerics.claims.finding import Finding
from ...theory.papers.catalogue import Paper
from ...theory.papers.outline import Outline

CORRECTION = " (correction)"  # It follows the id of the claim that it corrects.
_RESULT = re.compile(r"(?i)(theorem|thm|proposition|prop|corollary|cor|lemma|lem)(?![a-z])")
_THEOREM = re.compile(r"(?i)theorem|thm")
_PLACES = (
    (r"([0-9]+)", r"claim \1"),
    (r"([0-9]+(?:\.[0-9]+)+[a-z]?)", r"(\1)"),
    (r"(before|after)-([0-9]+\.[0-9]+)", r"\1 (\2)"),
    (r"section-([0-9.]+)(-.*)?", r"Section \1"),
    (r"theorem-([0-9.]+)", r"Theorem \1"),
    (r"proposition-([0-9.]+)", r"Proposition \1"),
    (r"corollary-([0-9.]+)", r"Corollary \1"),
    (r"lemma-([0-9.]+)", r"Lemma \1"),
)
_OURS = ("own", "beyond the paper")
_ORIGINS = {
    "seen": "our reading, from a secondary source",
    "derived": "our reading of the prose",
    "recalled": "our reading, from memory of the literature",
    "own": "ours, not the paper's",
    "beyond the paper": "beyond the paper",
}


class Standing(IntEnum):
    """What is established of a statement as printed, from the worst."""

    FALSE = 0
    CORRECTED_SAMPLED = 1
    CORRECTED = 2
    OPEN = 3
    AMENDED_SAMPLED = 4  # With a hypothesis that the paper leaves out.
    AMENDED = 5
    SAMPLED = 6
    PROVED = 7


def is_notable(finding: Finding) -> bool:
    claim = finding.claim
    noted = claim.remark or claim.remark_kind or claim.correction or finding.unneeded
    is_new = claim.provenance == "beyond the paper"
    has_failed = finding.verdict in ("refuted", "undecided") or finding.lacks_required_proof
    return has_failed or bool(noted) or is_new or finding.is_provisional


def is_mended(finding: Finding) -> bool:
    return finding.correction is not None and finding.correction.holds


def holding_form(finding: Finding) -> Finding:
    """Its correction, if only that holds."""
    correction = finding.correction
    is_replaced = correction is not None and correction.holds and finding.verdict == "refuted"
    return correction if correction is not None and is_replaced else finding


def standing(finding: Finding) -> Standing:
    """Of a claim that was checked."""
    is_refuted, is_amended = finding.verdict == "refuted", _lacks_hypothesis(finding)
    if is_refuted and not is_mended(finding):
        return Standing.FALSE
    if finding.verdict == "undecided":
        return Standing.OPEN
    is_proved = holding_form(finding).verdict == "proved"
    if is_amended:
        return Standing.AMENDED if is_proved else Standing.AMENDED_SAMPLED
    if is_refuted:
        return Standing.CORRECTED if is_proved else Standing.CORRECTED_SAMPLED
    return Standing.PROVED if is_proved else Standing.SAMPLED


def _lacks_hypothesis(finding: Finding) -> bool:
    """A correction that also changes the statement does more than add a hypothesis."""
    claim = finding.claim
    is_restated = claim.correction is not None and claim.correction.text != claim.text
    return claim.remark_kind == "missing hypothesis" and not is_restated


@dataclass(frozen=True)
class Review:
    """`name` is that of a paper that ships with the package, and precedes its claims' ids."""

    title: str
    findings: Sequence[Finding]
    name: str = ""
    notice: str = ""
    outline: Outline = field(default_factory=Outline)

    @classmethod
    def of_paper(cls, paper: Paper, findings: Sequence[Finding]) -> "Review":
        own = [finding for finding in findings if finding.id.startswith(f"{paper.name}/")]
        return cls(paper.title, own, paper.name, paper.notice, paper.outline)

    @classmethod
    def of_claims(cls, findings: Sequence[Finding]) -> "Review":
        claim = findings[0].claim
        usual = f"Claims in {Path(claim.source).name}" if claim.source else "A checked statement"
        return cls(claim.source_title or usual, findings)

    def id(self, finding: Finding) -> str:
        return finding.id.removeprefix(f"{self.name}/") if self.name else finding.id

    @cached_property
    def by_id(self) -> dict[str, Finding]:
        return {self.id(finding): finding for finding in self.findings}

    def place(self, finding: Finding) -> str:
        """Where a reader finds it. If other parts of that place were not checked, it says so."""
        return self._places[self.id(finding)]

    @cached_property
    def _places(self) -> dict[str, str]:
        return {id: self._place(id) for id in self.by_id}

    def _place(self, id: str) -> str:
        if place := self.outline.places.get(id):
            parts = {other for other, same in self.outline.places.items() if same == place}
            return place if parts <= self.by_id.keys() else f"part of {place}"
        found = ((re.fullmatch(pattern, id), words) for pattern, words in _PLACES)
        return next((match.expand(words) for match, words in found if match), id)

    def origin(self, finding: Finding) -> str:
        """Empty for a statement as printed: no other can be an error of the paper."""
        if work := self.outline.elsewhere.get(self.id(finding)):
            return f"from {work}"
        return _ORIGINS.get(finding.claim.provenance, "")

    def is_result(self, finding: Finding) -> bool:
        """A theorem, proposition, corollary or lemma, by its id."""
        return bool(_RESULT.match(self.id(finding))) and finding.verdict != "not-checkable"

    @cached_property
    def printed(self) -> list[Finding]:
        """The statements as printed that were checked."""
        return [f for f in self.findings if not self.origin(f) and f.verdict != "not-checkable"]

    @cached_property
    def citers(self) -> dict[str, list[Finding]]:
        """By a claim's id, the statements as printed that build on it or on its correction."""
        citers: dict[str, list[Finding]] = {}
        for finding in self.printed:
            for id in {name.removesuffix(CORRECTION) for name, _ in finding.claim.lemmas}:
                citers.setdefault(id, []).append(finding)
        return citers

    @cached_property
    def apart(self) -> list[Finding]:
        """Our conjectures, our readings and other works' statements."""
        return [f for f in self.findings if self.origin(f) and f.verdict != "not-checkable"]

    @cached_property
    def reconstructed_theorems(self) -> list[Finding]:
        theorems = (f for f in self.apart if _THEOREM.match(self.id(f)))
        return [f for f in theorems if f.claim.provenance not in _OURS]

    @cached_property
    def results(self) -> dict[str, Standing]:
        """Each result as printed, by its place, stands as its weakest part does."""
        results: dict[str, Standing] = {}
        for finding in filter(self.is_result, self.printed):
            place = self.place(finding)
            results[place] = min(standing(finding), results.get(place, Standing.PROVED))
        return results

    @cached_property
    def main(self) -> Finding | None:
        """The outline's choice; or else the theorem, or other claim, that builds on most."""
        if self.outline.main:
            return self.by_id.get(self.outline.main)
        theorems = [f for f in self.printed if _THEOREM.match(self.id(f))]
        built = theorems or [f for f in self.printed if f.claim.lemmas]
        return max(built, key=lambda finding: len(finding.claim.lemmas), default=None)

    def having(self, *verdicts: str) -> list[Finding]:
        return [finding for finding in self.printed if finding.verdict in verdicts]
