"""The table of errata: a row for each cause, in the order of their consequences."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from ...numerics.claims.finding import Finding
from ...theory.claims.claim import Claim
from ...theory.papers.outline import Cause
from .comparison import Comparison, Line, compared, compared_excerpts, stated
from .review import CORRECTION, Review, Standing, holding_form, is_mended, standing
from .wording import as_sentence, places_in_words, said_of, standings_in_words

_GRAVITY = {"missing hypothesis": 1, "notation": 2}  # A wrong formula is graver than either.
_OF_CORRECTION = {
    "proved": "The correction is proved.",
    "supported": "The correction is only sampled.",
    "undecided": "A correction was offered, but is undecided.",
    "refuted": "A correction was offered, but is false too.",
    None: "No correction was offered.",
}
# What became of a claim that builds on an error: the verb for one, and for several.
_FATES = {
    "refuted": ("builds on it, and is false too", "build on it, and are false too"),
    "undecided": ("builds on it, and is undecided", "build on it, and are undecided"),
    "supported": ("builds on it, and is only sampled", "build on it, and are only sampled"),
    "mended": ("is proved from the corrected form", "are proved from the corrected form"),
    "amended": (
        "is proved without it, given its missing hypothesis",
        "are proved without it, given their missing hypotheses",
    ),
    "proved": ("is proved without it", "are proved without it"),
}


@dataclass(frozen=True)
class Erratum:
    """`members` are statements as printed. At least one is refuted; the others share its slip."""

    review: Review
    cause: Cause
    members: list[Finding]

    @cached_property
    def refuted(self) -> list[Finding]:
        return [finding for finding in self.members if finding.verdict == "refuted"]

    @property
    def places(self) -> dict[str, Finding]:
        """Where a statement is false, and the first such statement there."""
        places: dict[str, Finding] = {}
        for finding in self.refuted:
            places.setdefault(self.review.place(finding), finding)
        return places

    @property
    def other_places(self) -> list[str]:
        places = dict.fromkeys(map(self.review.place, self.members))
        return [place for place in places if place not in self.places]

    @cached_property
    def comparison(self) -> Comparison:
        """Only a correction that holds is shown."""
        cause, is_right = self.cause, all(map(is_mended, self.refuted))
        if cause.printed:
            should_be = cause.should_be if is_right else cause.printed
            both = compared_excerpts(cause.printed, should_be, self.review.outline.notation)
            return Comparison(both.printed, both.corrected if is_right else [])
        if not is_right:
            return Comparison([line for f in self.refuted for line in stated(f.claim)], [])
        pairs = [_abridged(f.claim, holding_form(f).claim) for f in self.refuted]
        corrections = {str(pair.corrected): pair.corrected for pair in pairs}.values()
        return Comparison([*chain(*(pair.printed for pair in pairs))], [*chain(*corrections)])

    @property
    def correction_status(self) -> str:
        """That of the weakest."""
        verdicts = [None if f.correction is None else f.correction.verdict for f in self.refuted]
        weakest = next(verdict for verdict in reversed(_OF_CORRECTION) if verdict in verdicts)
        if weakest == "supported" and "proved" in verdicts:
            sampled = (f for f, v in zip(self.refuted, verdicts, strict=True) if v == weakest)
            places = places_in_words(map(self.review.place, sampled))
            return f"The correction is proved, except for {places}, where it is only sampled."
        return _OF_CORRECTION[weakest]

    @property
    def explanation(self) -> str:
        """The claim's own remark, which speaks for a correction, and so needs one that holds."""
        first = self.refuted[0]
        if first.correction is None or not first.correction.holds:
            return ""
        title = first.correction.claim.title
        return first.claim.remark or (title and f"{title.removesuffix('.')}.")

    @cached_property
    def results(self) -> dict[str, Standing]:
        """The results whose own statements have the slip."""
        places = (self.review.place(f) for f in self.members if self.review.is_result(f))
        found = {place: self.review.results[place] for place in places}
        return {place: own for place, own in found.items() if own < Standing.SAMPLED}

    @cached_property
    def dependants(self) -> list[Finding]:
        """The other statements that the paper, or a claim's `using`, derives from these."""
        review = self.review
        found = [finding for id in self._ids for finding in review.citers.get(id, ())]
        named = (review.by_id[id] for id in self.cause.bears_on if id in review.by_id)
        if places := {*map(review.place, named)}:
            found += (finding for finding in review.printed if review.place(finding) in places)
        members = {member.id for member in self.members}
        return [*{finding.id: finding for finding in found if finding.id not in members}.values()]

    @property
    def _ids(self) -> list[str]:
        return [*map(self.review.id, self.refuted)]

    def _fate(self, finding: Finding) -> str:
        uses_correction = any(id + CORRECTION in finding.rests_on for id in self._ids)
        if uses_correction:
            return "mended"
        amended = {Standing.AMENDED: "amended", Standing.AMENDED_SAMPLED: "supported"}
        return amended.get(standing(finding), finding.verdict)

    @cached_property
    def consequence(self) -> str:
        """For results, if it touches any; or else for the claims that build on it."""
        review = self.review
        results = [finding for finding in self.dependants if review.is_result(finding)]
        fates: dict[str, str] = {}
        for finding in results or ([] if self.results else self.dependants):
            place, fate = review.place(finding), self._fate(finding)
            fates[place] = min(fate, fates.get(place, fate), key=[*_FATES].index)
        clauses = standings_in_words(self.results) + [
            said_of([place for place in fates if fates[place] == fate], *verbs)
            for fate, verbs in _FATES.items()
            if fate in fates.values()
        ]
        return as_sentence("; ".join(clauses) or "no other checked claim builds on it")

    @property
    def rank(self) -> tuple[int, ...]:
        """Lowest for an error in a result; then for one under a result that fails or is open."""
        review = self.review
        results = [finding for finding in self.dependants if review.is_result(finding)]
        return (
            min(self.results.values(), default=Standing.PROVED),
            not any(standing(finding) <= Standing.OPEN for finding in results),
            not any(finding is review.main for finding in (*self.members, *results)),
            min(_GRAVITY.get(finding.claim.remark_kind, 0) for finding in self.refuted),
            not results,
            not self.dependants,
            all(map(is_mended, self.refuted)),
        )


def _abridged(claim: Claim, correction: Claim) -> Comparison:
    """Of the correction, only the kinds of line that change."""
    printed, corrected = compared(claim, correction)
    leads = {line.lead for line in (*printed, *corrected) if line.is_changed}
    dropped = [Line("", lead="without what is marked")] * bool(leads - {x.lead for x in corrected})
    same = [] if "" in leads else [Line("", lead="the same statement")]
    kept = [line for line in corrected if line.lead in leads]
    return Comparison(printed, same + kept + dropped)


def errata(review: Review) -> list[Erratum]:
    rows = (Erratum(review, cause, members) for cause, members in _by_cause(review))
    return sorted((row for row in rows if row.refuted), key=lambda row: row.rank)


def _by_cause(review: Review) -> Iterator[tuple[Cause, list[Finding]]]:
    """The outline's causes first. Other claims share one if the same new setting mends them."""
    rest = {review.id(finding): finding for finding in review.printed}
    for cause in review.outline.causes:
        yield cause, [rest.pop(id) for id in cause.claims if id in rest]
    groups: dict[Hashable, list[Finding]] = {}
    for id, finding in rest.items():
        if finding.verdict == "refuted":
            groups.setdefault(_new_setting(finding) or id, []).append(finding)
    for members in groups.values():
        yield Cause(tuple(map(review.id, members))), members


def _new_setting(finding: Finding) -> Hashable:
    """What a correction that holds changes, if it leaves the statement itself alone."""
    if not (is_mended(finding) and finding.claim.correction):
        return None
    sides = [*map(_changed, compared(finding.claim, finding.claim.correction))]
    is_restated = any(not lead for side in sides for lead, _ in side)
    return None if is_restated or not any(sides) else tuple(sides)


def _changed(lines: Iterable[Line]) -> frozenset[tuple[str, str]]:
    return frozenset((line.lead, line.text) for line in lines if line.is_changed)
