"""The order in which routes are tried. A draft goes to the verifier before the next is made."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from ....theory.errors import PrecisionError
from ....theory.priors.shape import Support
from ..verifier.document import Document
from . import closed_forms, exact_risk, stein, witness
from .state import Search, Stuck, shown, text

_MOST_DIPS = 3
_NO_TAIL = (
    "the sign of Delta for large w was not established: the bounds on "
    "Q = kappa h'/h + (1 - b) kappa/(1 - kappa) near kappa = 0 leave it open"
)


def minimaxity_drafts(search: Search) -> Iterator[Document]:
    """Drafts for either verdict."""
    known = search.known
    if known.prior.support:
        yield from [{"route": "admissibility"}] if known.p <= 2 else []
        yield from _with_support(known.prior.support)
        return
    if known.p <= 2:
        settled: Document | None = {"route": "admissibility"}
    else:
        yield from closed_forms.drafts(known)
        settled = stein.find_negative_tail(known)
    if not settled:
        yield from _by_values(search)
        return
    with suppress(Stuck, PrecisionError):  # A beta at which the risk exceeds p tells the user more.
        yield from _witnesses(search, stein.HORIZON)
    yield settled


def _with_support(support: Support) -> Iterator[Document]:
    if support.lo == 0:
        raise Stuck(f"the proofs need a density that is positive on (0, 1), not only on {support}")
    yield {"route": "bounded"}


def _witnesses(search: Search, end: fmpq) -> Iterator[Document]:
    """Take the dips in turn, since a harmless one may come before one that refutes."""
    for _ in range(_MOST_DIPS):
        stein.scan(search, end)
        yield from witness.drafts(search)


def _by_values(search: Search) -> Iterator[Document]:
    tail = stein.find_tail(search)
    yield from _witnesses(search, tail.start if tail else stein.HORIZON)
    ends = stein.cover(search, tail.start if tail else stein.early_end(search.known))
    yield from witness.drafts(search)
    if tail is None:
        dips = search.dips()
        seen = f"Delta < 0 at w = {shown(dips[0])}, but no risk above p was found; " if dips else ""
        raise Stuck(seen + _NO_TAIL)
    if ends[0] == 0:
        yield {"route": "stein", **stein.written(ends, tail)}
    else:
        yield from exact_risk.drafts(search, ends, stein.written(ends, tail))


def stein_drafts(search: Search) -> Iterator[Document]:
    """Drafts that show Delta >= 0 everywhere, or < 0 at one w, or < 0 for all large w."""
    if search.known.prior.support:
        yield from _with_support(search.known.prior.support)
        return
    yield from closed_forms.drafts(search.known)
    tail = stein.find_tail(search)
    stein.scan(search, tail.start if tail else stein.HORIZON)
    yield from _deepest_dip(search)
    if tail is None and (negative := stein.find_negative_tail(search.known)):
        yield negative
    ends = stein.cover(search, tail.start if tail else stein.early_end(search.known))
    yield from _deepest_dip(search)
    if tail is None:
        raise Stuck(_NO_TAIL)
    yield {"route": "stein", **stein.written(ends, tail)}


def _deepest_dip(search: Search) -> list[Document]:
    return [{"route": "dip", "w": text(w)} for w in search.dips()[:1]]
