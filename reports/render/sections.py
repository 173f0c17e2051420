"""What a page or a note shows of one review, in its order."""

from collections.abc import Sequence
from typing import NamedTuple

from ...numerics.claims.finding import Finding
from .comparison import Comparison, Line, compared, formula, stated
from .errata import errata
from .review import CORRECTION, Review, holding_form, standing
from .wording import MEANINGS, as_sentence, counts, headline, standings_in_words, witness_in_words

_QUOTED = " (quoted)"


class Support(NamedTuple):
    """Something that a proof rests on. `finding` is None if it is no claim of this run."""

    place: str
    status: str
    finding: Finding | None


class Listing(NamedTuple):
    """Findings under a heading, each with a line of text."""

    heading: str
    about: str
    entries: list[tuple[Finding, str]]


class Sections:
    """Only `errata` holds errors of the paper."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.errata = errata(review)
        self.errors = [finding for row in self.errata for finding in row.refuted]
        self.has_excerpts = any(row.cause.printed for row in self.errata)
        self.headline = headline(review)
        self.counts = " ".join(counts(review, len(self.errata)))

    @property
    def listings(self) -> list[Listing]:
        review = self.review
        found = (
            Listing(
                "Left open",
                "Neither confirmed nor refuted. None of these counts as an error.",
                [(f, _doubt(f)) for f in review.having("undecided")],
            ),
            Listing(
                "Only sampled",
                MEANINGS["supported"],
                [(f, _subject(f)) for f in review.having("supported")]
                + [(f, "its correction") for f in self.errors if _mending(f) == "supported"],
            ),
            Listing(
                "Remarks",
                "On statements that were not refuted.",
                [
                    (f, _remark(f) + _origin(review, f))
                    for f in review.findings
                    if f.holds and _remark(f)
                ],
            ),
            Listing(
                "Not errors of the paper",
                "These fail or are open, but are not its statements as printed.",
                [(f, _apart(review, f)) for f in review.apart if not f.holds],
            ),
            Listing(
                "Beyond the paper",
                "What we add to it.",
                [
                    (f, f"{_subject(f)} ({f.status})")
                    for f in review.apart
                    if f.holds and f.claim.provenance == "beyond the paper"
                ],
            ),
        )
        return [own._replace(entries=self._once(own.entries)) for own in found if own.entries]

    def _once(self, entries: list[tuple[Finding, str]]) -> list[tuple[Finding, str]]:
        """The parts of one result may have the same line."""
        lines = {(self.review.place(f), words): (f, words) for f, words in entries}
        return [*lines.values()]

    @property
    def others(self) -> list[tuple[str, list[Finding]]]:
        """Every claim that is not an error, in groups."""
        review = self.review
        groups = {
            "As printed": review.having("undecided") + review.having("supported", "proved"),
            "Not as printed": sorted(review.apart, key=lambda finding: finding.holds),
            "Not checked": [f for f in review.findings if f.verdict == "not-checkable"],
        }
        return [(heading, findings) for heading, findings in groups.items() if findings]

    @property
    def main_standing(self) -> str:
        """The words before `supports`."""
        review, main = self.review, self.review.main
        if main is None:
            return ""
        place = review.place(main)
        (clause,) = standings_in_words({place: review.results.get(place, standing(main))})
        is_proved = holding_form(main).verdict == "proved"
        return f"{as_sentence(clause)} {'The proof rests on' if is_proved else 'It cites'}:"

    @property
    def supports(self) -> list[Support]:
        """What the main result's proof rests on; without a proof, what it cites."""
        if self.review.main is None:
            return []
        main = holding_form(self.review.main)
        names = main.rests_on if main.verdict == "proved" else dict(main.claim.lemmas)
        order = {id: number for number, id in enumerate(self.review.by_id)}
        ordered = sorted(names, key=lambda name: order.get(_claim_id(name), len(order)))
        return [self._support(name, main.verdict == "proved") for name in ordered]

    def _support(self, name: str, is_in_a_proof: bool) -> Support:
        finding, is_corrected = self.review.by_id.get(_claim_id(name)), CORRECTION in name
        place = _claim_id(name) if finding is None else self.review.place(finding)
        if name.endswith(_QUOTED) or (finding is not None and finding.verdict == "not-checkable"):
            status = "quoted"
        elif finding is None:
            status = "proved" if is_in_a_proof else "not shown here"
        else:
            status = _mending(finding) if is_corrected else finding.verdict
        return Support(place + " as corrected" * is_corrected, status, finding)


def _claim_id(name: str) -> str:
    return name.removesuffix(_QUOTED).removesuffix(CORRECTION)


def _mending(finding: Finding) -> str:
    """The verdict on its correction, if it has one."""
    return "" if finding.correction is None else finding.correction.verdict


def _subject(finding: Finding) -> str:
    """Without its hypotheses, a statement might be false."""
    claim = finding.claim
    setting = {
        "given": ", ".join((*claim.shared, *claim.given)),
        "as": claim.approach,
        "for": ", ".join(claim.priors) if len(claim.priors) < 3 else f"{len(claim.priors)} priors",
    }
    parts = (f"{lead} {text}" for lead, text in setting.items() if text)
    return claim.title or ", ".join((claim.text, *parts))


def _doubt(finding: Finding) -> str:
    return f"{_subject(finding)}: {finding.reason}. {witness_in_words(finding)}".strip()


def _remark(finding: Finding) -> str:
    claim = finding.claim
    other = "sharper form" if claim.remark_kind == "not sharp" else "correction"
    sentences = {
        f"({claim.remark_kind})": claim.remark_kind,
        claim.remark: claim.remark,
        f"The {other} is {_mending(finding)}.": claim.correction,
        f"Appears unneeded: {'; '.join(finding.unneeded)}.": finding.unneeded,
        f"Holds if {'; '.join(finding.holds_if)}.": finding.is_provisional,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _origin(review: Review, finding: Finding) -> str:
    return f" ({review.origin(finding)})" if review.origin(finding) else ""


def _apart(review: Review, finding: Finding) -> str:
    mended = f" A correction is {_mending(finding)}." * bool(_mending(finding))
    return f"{_subject(finding)}{_origin(review, finding)}: {finding.status}.{mended}"


def as_checked(finding: Finding) -> Comparison:
    """The claim in full, and its correction, whatever the verdict on that."""
    claim = finding.claim
    if claim.not_checkable:
        return Comparison([Line(claim.text)] if claim.text else [], [])
    return compared(claim, claim.correction) if claim.correction else Comparison(stated(claim), [])


def failing_part(finding: Finding) -> Sequence[Line]:
    """The relation whose sides the witness gives, unless that is the whole claim."""
    step = finding.steps[finding.step - 1].claim.text if finding.step else ""
    text = (finding.witness and finding.witness.relation) or step
    is_part = text and (text != finding.claim.text or finding.claim.steps[1:])
    return [formula(text, finding.claim.own_names)] if is_part else []
