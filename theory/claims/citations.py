"""Claims that build on each other."""

from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ..errors import InputError
from ..formulas.build import suggestion
from .claim import Claim

MOST_LEMMAS = 200


def linked(claims: Sequence[Claim], prefix: str = "") -> list[Claim]:
    """Each claim and correction gets all that it rests on. A citation leaves out the `prefix`."""
    everything = (c for claim in claims for c in (claim, claim.correction) if c is not None)
    by_id = {c.id.removeprefix(prefix): replace(c, correction=None) for c in everything}
    graph = {name: [cited.id for _, cited in claim.uses] for name, claim in by_id.items()}
    for name, cited in ((own, other) for own in graph for other in graph[own]):
        if cited not in by_id:
            hint = suggestion(cited, by_id)
            raise InputError(f"{by_id[name].place}using: no claim has the id {cited!r}{hint}")
        if not by_id[cited].text or by_id[cited].not_checkable == "definition":
            raise InputError(f"{by_id[name].place}using: {cited} states nothing to build on")
    below: dict[str, dict[str, None]] = {}
    try:
        order = {name: n for n, name in enumerate(TopologicalSorter(graph).static_order())}
        for name in order:
            below[name] = dict.fromkeys(n for cited in graph[name] for n in (*below[cited], cited))
            if len(below[name]) > MOST_LEMMAS:
                raise InputError(f"{by_id[name].place}it may rest on {MOST_LEMMAS} claims at most")
    except CycleError as error:
        circle = error.args[1][::-1]
        raise InputError(f"{by_id[circle[0]].place}a circle: {' uses '.join(circle)}") from None

    def with_lemmas(claim: Claim) -> Claim:
        names = sorted(below[claim.id.removeprefix(prefix)], key=order.__getitem__)
        correction = claim.correction and with_lemmas(claim.correction)
        return replace(claim, lemmas=tuple((n, by_id[n]) for n in names), correction=correction)

    return [*map(with_lemmas, claims)]


def lemma(claim: Claim, name: str) -> Claim:
    """One that it rests on, with that one's own lemmas."""
    known = dict(claim.lemmas)
    wanted = {cited.id for _, cited in known[name].uses}
    for other, own in reversed(claim.lemmas):
        wanted |= {cited.id for _, cited in own.uses if other in wanted}
    return replace(known[name], lemmas=tuple(pair for pair in claim.lemmas if pair[0] in wanted))
