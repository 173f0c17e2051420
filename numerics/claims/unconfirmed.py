"""A claim whose hypotheses nobody has confirmed is never refuted: its paper may state more."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import sympy as sy

from ...theory.claims.claim import Claim
from ...theory.claims.lets import free_names
from ...theory.claims.problem import lets_of, statements
from .finding import HOLDS_IF, NEEDS_A_LOOK, Finding, listed_in_words

_MOST_TRIALS = 8
_MOST_CHOICES = 5_000


class _Range(NamedTuple):
    condition: str
    contains: Callable[[sy.Expr], object]
    is_whole: bool = False


# The simplest first.
_RANGES = (
    _Range("{} > 0", lambda x: x.is_positive),
    _Range("0 < {} < 1", lambda x: x.is_positive and (1 - x).is_positive),
    _Range("{} > 1", lambda x: (x - 1).is_positive),
    _Range("{} >= 1", lambda x: x.is_positive and x.is_integer, is_whole=True),
    _Range("{} < 0", lambda x: x.is_negative),
)
Choice = Mapping[str, _Range]


def softened(finding: Finding, decide: Callable[[Claim], Finding | None]) -> Finding:
    """Undecided, with simple ranges on which it holds, if any. `decide` is None out of time.

    One that holds keeps its verdict, and says what it takes on trust.
    """
    if finding.holds:
        return replace(finding, holds_if=_drafted(finding))
    steps = tuple(map(_as_undecided, finding.steps))
    result = replace(_as_undecided(finding), steps=steps)
    if found := _Search(finding, decide).simplest():
        choice, verdict = found
        words = [
            f"{name} is a positive integer" if own.is_whole else own.condition.format(name)
            for name, own in choice.items()
        ]
        reason = f"{HOLDS_IF} {listed_in_words(words)} ({verdict})"
        return replace(result, reason=reason, holds_if=tuple(words))
    return replace(result, reason=f"{NEEDS_A_LOOK}: {result.reason}")


def _drafted(finding: Finding) -> tuple[str, ...]:
    """That what it was given is what the paper assumes."""
    claim = finding.claim
    whole = (f"{name} an integer" for name in claim.integer)
    taken = "; ".join((*claim.shared, *claim.given, *whole, *finding.definitions))
    return (f"these hypotheses and definitions are the paper's: {taken}",) if taken else ()


def _as_undecided(finding: Finding) -> Finding:
    if finding.verdict != "refuted":
        return finding
    reason = "it fails at the witness, which the paper's hypotheses may rule out"
    return replace(finding, verdict="undecided", evidence=None, reason=reason)


class _Search:
    """From "all positive" outwards. No range is tried that holds a witness already found."""

    def __init__(self, finding: Finding, decide: Callable[[Claim], Finding | None]) -> None:
        self.claim, self.decide = finding.claim, decide
        self.failures: list[Mapping[str, sy.Expr]] = []
        lets = lets_of(self.claim)
        trees = (lets.expanded(tree) for _, _, tree in statements(self.claim))
        self.names = sorted(set().union(*map(free_names, trees)))
        self._note(finding)

    def simplest(self) -> tuple[Choice, str] | None:
        choices = (choice for choice in self._choices() if not self._is_ruled_out(choice))
        for choice in islice(choices, _MOST_TRIALS):
            if verdict := self._verdict(choice):
                return self._thinned(choice, verdict)
        return None

    def _choices(self) -> Iterator[Choice]:
        ranks = islice(product(range(len(_RANGES)), repeat=len(self.names)), _MOST_CHOICES)
        for own in sorted(ranks, key=lambda own: (sum(map(bool, own)), sum(own))):
            if own:
                yield {name: _RANGES[rank] for name, rank in zip(self.names, own, strict=True)}

    def _thinned(self, choice: Choice, verdict: str) -> tuple[Choice, str]:
        for name in self.names:
            fewer = {other: own for other, own in choice.items() if other != name}
            if fewer and not self._is_ruled_out(fewer) and (found := self._verdict(fewer)):
                choice, verdict = fewer, found
        return choice, verdict

    def _is_ruled_out(self, choice: Choice) -> bool:
        return any(
            all(name not in point or own.contains(point[name]) for name, own in choice.items())
            for point in self.failures
        )

    def _note(self, finding: Finding) -> None:
        if finding.witness and finding.witness.point:
            self.failures.append(finding.witness.point)

    def _verdict(self, choice: Choice) -> str:
        """Empty unless it holds."""
        given = (own.condition.format(name) for name, own in choice.items())
        whole = (name for name, own in choice.items() if own.is_whole)
        claim = self.claim
        finding = self.decide(
            replace(claim, given=(*claim.given, *given), integer=(*claim.integer, *whole))
        )
        if finding is None:
            return ""
        self._note(finding)
        return finding.verdict if finding.holds else ""
