"""What the checker established about a claim."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy as sy

from ...theory.claims.claim import Claim
from ...theory.formulas.printing import formula_text

Verdict = Literal["proved", "supported", "refuted", "undecided", "not-checkable"]
Evidence = Literal["exact", "enclosed", "sampled"]

# From the weakest link to the strongest.
VERDICTS: tuple[Verdict, ...] = ("refuted", "undecided", "supported", "proved", "not-checkable")
EVIDENCE: tuple[Evidence, ...] = ("sampled", "enclosed", "exact")


@dataclass(frozen=True)
class Witness:
    """A point of exact values, the relation that fails there, and its two sides as text."""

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
        sides = f"left = {self.left}, right = {self.right}" if self.left else ""
        return ": ".join(filter(None, (self.where, sides)))


@dataclass(frozen=True, repr=False)
class Finding:
    """The verdict on a claim as it was stated, and what it rests on.

    `least_slack` is the smallest margin by which an inequality held at the `points` tried, and
    `digits` the fewest to which an equation's sides agreed. `step` counts from 1, and is the first
    of `steps` that was refuted, or else undecided. `statement` and `hypotheses` are for typesetting.
    An undecided claim has a witness if it is undefined there.
    """

    claim: Claim
    verdict: Verdict
    evidence: Evidence | None = None
    reason: str = ""
    witness: Witness | None = None
    points: int = 0
    least_slack: str | None = None
    digits: int | None = None
    unneeded: tuple[str, ...] = ()
    step: int | None = None
    steps: tuple["Finding", ...] = ()
    correction: "Finding | None" = None
    statement: sy.Basic | None = None
    hypotheses: tuple[sy.Basic, ...] = ()

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "supported")

    def __bool__(self) -> bool:
        """So that `assert check(...)` cannot pass for a refuted claim."""
        return self.holds

    @property
    def correction_text(self) -> str | None:
        """The corrected statement, with whatever it assumes that the claim does not."""
        if self.correction is None:
            return None
        old, new = self.claim, self.correction.claim
        changes = [
            *(f"{name} = {value}" for name, value in new.let if (name, value) not in old.let),
            *(new.given if new.given != old.given else ()),
        ]
        return new.text + (f", given {', '.join(changes)}" if changes else "")

    def record(self) -> dict[str, object]:
        """One flat row."""
        claim = self.claim
        return {
            "id": self.id,
            "verdict": self.verdict,
            "evidence": self.evidence,
            "witness": self.witness and str(self.witness),
            "correction": self.correction_text,
            "correction_verdict": None if self.correction is None else self.correction.verdict,
            "statement": claim.text or None,
            "step": self.step,
            "reason": self.reason or None,
            "points": self.points,
            "least_slack": self.least_slack,
            "digits": self.digits,
            "unneeded": "; ".join(self.unneeded) or None,
            **{
                name: getattr(claim, name) or None
                for name in ("title", "remark_kind", "remark", "provenance")
            },
        }

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines that say what the verdict rests on."""
        lines = []
        if self.step:
            lines.append((f"step {self.step}", self.steps[self.step - 1].claim.text))
        if self.witness:
            whole = self.steps[self.step - 1].claim if self.step else self.claim
            part = "" if self.witness.relation == whole.text else self.witness.relation
            lines += [("fails", part), ("witness", str(self.witness))]
        lines.append(("by" if self.verdict == "proved" else "reason", self.reason))
        if self.verdict == "supported":
            tried = f"{self.points} point{'s' * (self.points != 1)}; this is not a proof"
            lines += [("held at", tried), ("least slack", self.least_slack or "")]
            lines.append(("agreement", f"{self.digits} digits or more" if self.digits else ""))
        lines.append(("appears unneeded", "; ".join(self.unneeded)))
        if self.correction is not None:
            label = "sharper" if self.claim.remark_kind == "not sharp" else "correction"
            lines.append((label, f"{self.correction_text} ({self.correction.verdict})"))
        return [(label, text) for label, text in lines if text]

    def __repr__(self) -> str:
        evidence = f" ({self.evidence})" if self.evidence else ""
        head = f"{self.verdict}{evidence}: {self.claim.text or self.id}"
        return "\n  ".join([head, *(f"{label}: {text}" for label, text in self.details())])
