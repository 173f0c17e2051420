"""What the checker established about a claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, NamedTuple

import sympy as sy
from flint import arb

from ...theory.claims.claim import Claim
from ...theory.claims.display import definitions
from ...theory.formulas.evidence import Evidence
from ...theory.formulas.printing import formula_text
from .mixups import likely_mixups

Verdict = Literal["proved", "supported", "refuted", "undecided", "not-checkable"]
Label = Literal["exact", "enclosed", "sampled"]

# From the weakest link to the strongest.
VERDICTS: tuple[Verdict, ...] = ("refuted", "undecided", "supported", "proved", "not-checkable")
LABELS: tuple[Label, ...] = ("sampled", "enclosed", "exact")


HOLDS_IF, NEEDS_A_LOOK = "holds if", "needs a look"
_MOST_LINES, _MOST_METHODS = 12, 5


class Extent(Enum):
    """What is known of the region that the hypotheses allow."""

    MET = auto()
    NOT_MET = auto()
    EMPTY = auto()


@dataclass(frozen=True)
class Witness:
    """A point of exact values, the relation that fails there, and its two sides as text.

    Where there are no sides to give, `left` says what is wrong.
    """

    point: Mapping[str, sy.Expr] = field(default_factory=dict)
    relation: str = ""
    left: str = ""
    right: str = ""
    prior: str = ""

    @property
    def where(self) -> str:
        values = [f"{name} = {formula_text(value)}" for name, value in self.point.items()]
        return ", ".join([f"prior {self.prior}"] * bool(self.prior) + values)

    def __str__(self) -> str:
        sides = f"left = {self.left}, right = {self.right}" if self.right else self.left
        return ": ".join(filter(None, (self.where, sides)))


class Slack(NamedTuple):
    """The margin by which an inequality held at a point."""

    margin: str
    at: Witness


def listed_in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def label(evidence: Evidence) -> Label:
    return {Evidence.EXACT: LABELS[2], Evidence.ENCLOSED: LABELS[1]}.get(evidence, LABELS[0])


@dataclass(frozen=True, repr=False)
class Finding:
    """The verdict on a claim as it was stated, and what it rests on.

    Among the `points` tried, an inequality was `attained` or came `closest` to failing, and an
    equation's sides agreed to `digits` or more. `step` counts from 1: it is the first of `steps`
    that was refuted, or else undecided. An undecided claim has a witness if it is undefined, or
    too close to call, at one point. The search for a witness `scanned` further points. `priors`
    have their defaults filled in, and `assumed` is what they add to the hypotheses. A proof
    `rests_on` other claims and quoted results; `open` says where an argument from hints stopped.
    A claim that is not confirmed is never refuted; it `holds_if` more is given, or if what it was
    given is what its paper assumes.
    """

    claim: Claim
    verdict: Verdict
    evidence: Label | None = None
    reason: str = ""
    witness: Witness | None = None
    points: int = 0
    scanned: int = 0
    methods: tuple[str, ...] = ()
    proof: tuple[str, ...] = ()
    priors: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    open: tuple[str, ...] = ()
    region: Extent = Extent.MET
    attained: bool = False
    closest: Slack | None = None
    digits: int | None = None
    unneeded: tuple[str, ...] = ()
    holds_if: tuple[str, ...] = ()
    step: int | None = None
    steps: tuple["Finding", ...] = ()
    correction: "Finding | None" = None

    @property
    def definitions(self) -> list[str]:
        """The `let` names that a reader needs."""
        claim = self.claim
        texts = (claim.whole_statement, *(step.claim.states for step in self.steps), *claim.given)
        found = [] if claim.not_checkable else definitions(claim.let, (*texts, *claim.shared))
        return [*map(" = ".join, found)]

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "supported")

    @property
    def is_provisional(self) -> bool:
        """It holds, with hypotheses or definitions that nobody has confirmed."""
        return self.holds and bool(self.holds_if)

    @property
    def status(self) -> str:
        """The verdict for a heading, which tells where an unconfirmed claim stands."""
        if self.is_provisional:
            return f"{self.verdict} if its hypotheses are the paper's"
        if self.holds_if:
            return f"{HOLDS_IF} {listed_in_words(self.holds_if)}"
        return NEEDS_A_LOOK if self.reason.startswith(NEEDS_A_LOOK) else self.verdict

    @property
    def least_slack(self) -> str | None:
        return "0" if self.attained else self.closest and self.closest.margin

    def __bool__(self) -> bool:
        """So that `assert check(...)` cannot pass for a refuted claim."""
        return self.holds and not self.lacks_required_proof

    @property
    def lacks_required_proof(self) -> bool:
        return self.claim.proved and self.verdict == "supported"

    @property
    def correction_text(self) -> str | None:
        """The corrected statement, with whatever it assumes that the claim does not."""
        if self.correction is None:
            return None
        old, new = self.claim, self.correction.claim
        changes = [
            *(f"{name} = {value}" for name, value in new.let if (name, value) not in old.let),
            *(new.given if new.given != old.given else ()),
            *(f"prior {prior}" for prior in new.priors if new.priors != old.priors),
        ]
        return new.text + (f", given {', '.join(changes)}" if changes else "")

    def record(self) -> dict[str, object]:
        """One flat row."""
        claim, notes = self.claim, ("title", "remark_kind", "remark", "provenance")
        return {
            "id": self.id,
            "verdict": self.verdict,
            "evidence": self.evidence,
            "witness": str(self.witness) if self.witness else None,
            "correction": self.correction_text,
            "correction_verdict": None if self.correction is None else self.correction.verdict,
            "statement": claim.text or None,
            "step": self.step,
            "reason": self.reason or None,
            "points": self.points,
            "least_slack": self.least_slack,
            "digits": self.digits,
            "unneeded": "; ".join(self.unneeded) or None,
            **{name: getattr(claim, name) or None for name in notes},
            "prior": "; ".join(self.priors) or None,
            "assuming": "; ".join(self.assumed) or None,
            "as": claim.approach or None,
            "proof": "\n".join(self.proof) or None,
            "rests_on": "; ".join(self.rests_on) or None,
            "open": "; ".join(self.open) or None,
            "holds_if": "; ".join(self.holds_if) or None,
            "line": claim.line or None,
            "read": "; ".join(f"{typed} as {plain}" for typed, plain in claim.readings) or None,
        }

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines that say what the verdict rests on."""
        is_named = self.witness and self.witness.prior
        lines = self._as_read()
        lines += [
            ("as", self.claim.approach),
            ("prior", "" if is_named else "; ".join(self.priors)),
        ]
        lines.append(("assuming", ("; " if self.claim.functions else ", ").join(self.assumed)))
        if self.step:
            lines.append((f"step {self.step}", self.steps[self.step - 1].claim.text))
        if self.witness:
            whole = self.steps[self.step - 1].claim if self.step else self.claim
            part = "" if self.witness.relation == whole.text else self.witness.relation
            lines += [("fails", part), ("witness", str(self.witness)), ("hint", self._hint())]
        lines += [(HOLDS_IF, words) for words in self.holds_if if self.holds]
        lines.append(self._why())
        lines += (("open", words) for words in self.open if self.verdict != "refuted")
        if self.verdict == "proved":
            lines.append(("rests on", ", ".join(self.rests_on)))
            lines += ((f"{n}", line) for n, line in enumerate(self.proof[:_MOST_LINES], 1))
            rest = len(self.proof) - _MOST_LINES
            lines.append(
                ("and", f"{rest} more lines, which --format json holds" if rest > 0 else "")
            )
        if self.verdict == "supported":
            more = f", and at {self.scanned:,} more in a search" if self.scanned else ""
            tried = f"{self.points} point{'s' * (self.points != 1)}{more}; this is not a proof"
            lines += [("held at", tried), ("least slack", self._slack_text())]
            lines.append(("agreement", f"{self.digits} digits or more" if self.digits else ""))
        lines.append(("appears unneeded", "; ".join(self.unneeded)))
        if self.correction is not None:
            name = "sharper" if self.claim.remark_kind == "not sharp" else "correction"
            lines.append((name, f"{self.correction_text} ({self.correction.verdict})"))
        return [(name, text) for name, text in lines if text]

    def _as_read(self) -> list[tuple[str, str]]:
        claim = self.claim
        lines = [("line", claim.line), ("printed", claim.latex)]
        lines.append(("note", "" if claim.confirmed else claim.note))
        lines += (("read", f"{typed}  as  {plain}") for typed, plain in claim.readings)
        if self.holds and (claim.readings or claim.latex):  # A failed claim shows these anyway.
            lines += (("where", definition) for definition in self.definitions)
        return lines

    def _hint(self) -> str:
        return "; ".join(likely_mixups(self.claim, self.witness.point if self.witness else {}))

    def _why(self) -> tuple[str, str]:
        if self.verdict == "undecided" and self.reason.startswith((HOLDS_IF, NEEDS_A_LOOK)):
            name = HOLDS_IF if self.holds_if else NEEDS_A_LOOK
            return name, self.reason.removeprefix(name).lstrip(": ")
        return "by" if self.verdict == "proved" else "reason", self.reason

    def _slack_text(self) -> str:
        parts = ["0 (attained)"] * self.attained
        if self.closest:
            parts.append(" at ".join(filter(None, (self.closest.margin, self.closest.at.where))))
        return "; otherwise ".join(parts)

    def __repr__(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        head = f"{self.status}{evidence}: {self.claim.text or self.id}"
        return "\n  ".join([head, *(f"{name}: {text}" for name, text in self.details())])


def weakest(findings: Sequence[Finding]) -> Finding:
    """The first finding with the weakest verdict; if all hold, with their figures pooled."""
    first = min(findings, key=lambda finding: VERDICTS.index(finding.verdict))
    if not first.holds:
        return first
    alike = [f for f in findings if f.verdict == first.verdict]
    methods = tuple(dict.fromkeys(method for f in alike for method in f.methods))[:_MOST_METHODS]
    slacks = (f.closest for f in alike if f.closest)
    return replace(
        first,
        evidence=min((f.evidence or "sampled" for f in alike), key=LABELS.index),
        methods=methods,
        proof=tuple(dict.fromkeys(line for f in alike for line in f.proof)),
        reason=listed_in_words(methods) or next((f.reason for f in alike if f.reason), ""),
        assumed=tuple(dict.fromkeys(fact for f in findings for fact in f.assumed)),
        rests_on=tuple(dict.fromkeys(name for f in alike for name in f.rests_on)),
        points=sum(f.points for f in alike),
        scanned=sum(f.scanned for f in alike),
        attained=any(f.attained for f in alike),
        closest=min(slacks, key=lambda slack: arb(slack.margin).mid(), default=None),
        digits=min(filter(None, (f.digits for f in alike)), default=None),
    )


def of_steps(claim: Claim, findings: Sequence[Finding]) -> Finding:
    """From one for each of its steps, and for its statement."""
    whole = replace(weakest(findings), claim=claim)
    if not claim.steps:
        return whole
    broken = (n for n, step in enumerate(findings, 1) if step.verdict == whole.verdict)
    return replace(whole, steps=tuple(findings), step=None if whole.holds else next(broken))
