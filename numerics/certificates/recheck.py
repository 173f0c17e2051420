"""Verify a saved certificate, with no search."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from ...theory import limits
from ...theory.errors import InputError
from ...theory.precision import exclusive, working_precision
from ...theory.priors.parse import parse_prior
from ...theory.text import read_text
from ..quantities.admit import admit
from .decision import Decision
from .verifier.bounds import Bound, written
from .verifier.document import (
    FORMAT,
    MOST_BITS,
    REGION_VERSION,
    VERSION,
    Document,
    Rejected,
    choice,
    count,
    field,
)
from .verifier.refutations import MOST_RISK_BITS
from .verifier.verify import verify

if TYPE_CHECKING:
    from .theorem import Theorem

Comparison = Callable[[Bound, Any], bool]

_MORE_BITS = 32


@dataclass(frozen=True, repr=False)
class Recheck:
    """True if the certificate was accepted. `decision` is what it proves, and None otherwise."""

    decision: "Decision | Theorem | None"
    reason: str

    @property
    def accepted(self) -> bool:
        return self.decision is not None

    def __bool__(self) -> bool:
        return self.accepted

    def record(self) -> dict[str, object]:
        proven = dict.fromkeys(("prior", "p", "verdict", "route", "witness"))
        if isinstance(self.decision, Decision):
            proven = {name: self.decision.record()[name] for name in proven}
        elif (theorem := self.decision) is not None:
            proven |= {"prior": theorem.prior, "verdict": theorem.verdict}
            proven |= {"given": "; ".join(theorem.given), "summary": theorem.summary}
        return {"accepted": self.accepted, **proven, "reason": self.reason}

    def __repr__(self) -> str:
        return f"accepted: {self.decision}" if self.accepted else f"rejected: {self.reason}"


def recheck(certificate: str | PathLike[str] | Document) -> Recheck:
    """Verify a certificate, given as a file or as the dict that `certify` returns.

    The verdict rests only on enclosures that are computed again. Each saved bound must also
    follow from them, and be no weaker than the drift between releases explains.
    Something that is no certificate at all raises InputError.

    >>> from shrinkproof import certify
    >>> certificate = certify("half_cauchy", p=7).certificate
    >>> recheck(certificate).accepted
    True
    >>> del certificate["cells"][3]
    >>> recheck(certificate)
    rejected: there is a gap or an overlap before cell 4
    """
    claimed = _load(fspath(certificate)) if isinstance(certificate, str | PathLike) else certificate
    if not isinstance(claimed, dict) or claimed.get("format") != FORMAT:
        raise InputError(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    if (version := field(claimed, "version", int)) not in (VERSION, REGION_VERSION):
        raise InputError(f"the certificate's version is not {VERSION} or {REGION_VERSION}")
    check: Callable[[Document], Document] = verify
    result: Callable[[Document], Decision | Theorem] = Decision.of
    if version == REGION_VERSION:  # Only a region needs z3, which is slow to load.
        from . import theorem
        from .verifier.regions import verify_region

        choice(claimed, "claim", "minimax")
        check, result = verify_region, theorem.Theorem
    try:
        if version == VERSION:
            _admit(claimed)
        proven = check(claimed)
        _require_same(claimed, proven, Bound.is_near)
        if any(_differences(claimed, proven, Bound.implies)):
            # Another release's ball may have been narrower. A finer one settles whether it was.
            finer = _with_more_bits(claimed)
            _require_same(finer, check(finer), Bound.implies)
    except Rejected as fault:
        return Recheck(None, str(fault))
    reason = "every enclosure was computed again, and each step holds"
    return Recheck(result(written(proven)), reason)


def _admit(claimed: Document) -> None:
    """Refuse a prior that `certify` would refuse. The proof does not rest on this check."""
    text, p = field(claimed, "prior", str), count(claimed, "p", 1, limits.DIMENSION)
    with exclusive():
        typed = parse_prior(text)
        try:
            admit(typed, p)
        except InputError as error:
            raise Rejected(str(error)) from None


def _with_more_bits(claimed: Any) -> Any:
    if isinstance(claimed, list):
        return [*map(_with_more_bits, claimed)]
    if not isinstance(claimed, dict):
        return claimed
    most = {"bits": MOST_BITS, "risk_bits": MOST_RISK_BITS}
    finer = {n: min(claimed[n] + _MORE_BITS, most[n]) for n in most if type(claimed.get(n)) is int}
    return {name: _with_more_bits(part) for name, part in claimed.items()} | finer


def _require_same(claimed: Document, proven: Document, allows: Comparison) -> None:
    with working_precision(128):
        for difference in _differences(claimed, proven, allows):
            raise Rejected(difference)


def _load(path: str) -> Any:
    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError(f"{path} is not a certificate: it is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {str(error)[:100]}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    """With a key given twice, a reader might see one value while the other is verified."""
    if len(part := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return part


def _differences(
    claimed: Any, proven: Any, allows: Comparison, place: str = "certificate"
) -> Iterator[str]:
    """Where the file says something other than what was proven."""
    if isinstance(claimed, list) and isinstance(proven, list):
        claimed, proven = dict(enumerate(claimed)), dict(enumerate(proven))
    if isinstance(claimed, dict) and isinstance(proven, dict):
        for key, value in proven.items():
            inner = f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key}"
            if key in claimed:
                yield from _differences(claimed[key], value, allows, inner)
            else:
                yield f"{inner} is missing"
        if claimed.keys() - proven.keys():
            yield f"{place} holds an entry that is no part of the proof"
    elif not (allows(proven, claimed) if isinstance(proven, Bound) else claimed == proven):
        shown = repr(claimed[:40]) if isinstance(claimed, str) else "something else"
        yield f"{place} says {shown}, but computing it again gives {str(written(proven))[:40]!r}"
