"""What a review says in words. Each sentence follows from the verdicts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ...numerics.claims.finding import Finding, Verdict, listed_in_words
from .review import Review, Standing, is_mended, standing

MEANINGS = {
    "refuted": "False as stated. The witness is a point at which you can evaluate both sides.",
    "undecided": "Neither confirmed nor refuted. The reason says what stopped the check.",
    "supported": "Held at every point tried. This is evidence, not a proof.",
    "proved": "Holds wherever the hypotheses do, by exact algebra or by rigorous enclosures.",
    "not-checkable": "A definition, or a result quoted from elsewhere.",
}
_MOST_RESULTS = 8
_PLURALS = {
    "Theorem": "Theorems",
    "Proposition": "Propositions",
    "Corollary": "Corollaries",
    "Lemma": "Lemmas",
}
_AMENDED = "once a missing hypothesis is added"
_OF_MAIN: dict[Standing | None, str] = {
    Standing.AMENDED: f"The main result stands {_AMENDED}",
    Standing.PROVED: "The main result stands",
}
_OF_ALL = {
    Standing.OPEN: "Whether every {} stands is undecided",
    Standing.AMENDED_SAMPLED: f"No {{}} is refuted {_AMENDED}, but not all are proved",
    Standing.AMENDED: f"Every {{}} that was checked stands {_AMENDED}",
    Standing.SAMPLED: "No {} is refuted, but not all are proved",
    Standing.PROVED: "Every {} that was checked stands",
}
_STANDINGS = {
    Standing.FALSE: "false as printed",
    Standing.CORRECTED_SAMPLED: "false as printed, and only sampled once corrected",
    Standing.CORRECTED: "false as printed, but proved once corrected",
    Standing.OPEN: "undecided",
    Standing.AMENDED_SAMPLED: "only sampled, with a missing hypothesis added",
    Standing.AMENDED: f"proved {_AMENDED}",
    Standing.SAMPLED: "only sampled",
    Standing.PROVED: "proved",
}
_VERDICTS: dict[Verdict, str] = {
    "refuted": "false",
    "undecided": "undecided",
    "supported": "only sampled",
    "proved": "proved",
}
_OPENINGS = ("no other ", "the ", "part of ", "claim ", "after (", "before (")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def as_sentence(words: str) -> str:
    """A claim's id keeps its case."""
    return f"{words[0].upper() + words[1:] if words.startswith(_OPENINGS) else words}."


def places_in_words(places: Iterable[str], most: int = _MOST_RESULTS) -> str:
    """
    >>> places_in_words(["Theorem 1", "Lemma 2", "Lemma 3"])
    'Theorem 1 and Lemmas 2 and 3'
    """
    unique = list(dict.fromkeys(places))
    kinds: dict[str, list[str]] = {}
    for place in unique[:most]:
        kind = place.partition(" ")[0]
        kinds.setdefault(kind if kind in _PLURALS else place, []).append(place)
    parts = [
        f"{_PLURALS[kind]} {listed_in_words([place.removeprefix(f'{kind} ') for place in own])}"
        if own[1:]
        else own[0]
        for kind, own in kinds.items()
    ]
    return listed_in_words(parts + [f"{len(unique) - most} more"] * (len(unique) > most))


def said_of(places: Sequence[str], one: str, several: str) -> str:
    return f"{places_in_words(places)} {several if len(set(places)) > 1 else one}"


def standings_in_words(results: Mapping[str, Standing]) -> list[str]:
    """A clause for each standing, from the worst."""
    groups = ((own, [place for place in results if results[place] is own]) for own in Standing)
    return [
        said_of(places, f"is {_STANDINGS[own]}", f"are {_STANDINGS[own]}")
        for own, places in groups
        if places
    ]


def headline(review: Review) -> str:
    """One sentence on whether the results stand."""
    sentence = _headline(review)
    if count := sum(finding.is_provisional for finding in review.printed):
        verb = "hold" if count > 1 else "holds"
        caveat = f"{counted(count, 'statement')} {verb} if the drafted hypotheses are the paper's"
        return f"{sentence.removesuffix('.')}; {caveat}, which is not confirmed."
    return sentence


def _headline(review: Review) -> str:
    if review.results:
        judgement, clauses = _judgement(review), "; ".join(standings_in_words(review.results))
        if _AMENDED in judgement:
            clauses = clauses.replace(_STANDINGS[Standing.AMENDED], "then proved")
        if count := sum(not review.is_result(finding) for finding in review.having("refuted")):
            clauses += f"; {counted(count, 'other statement')} {'are' if count > 1 else 'is'} false"
        return f"{judgement}: {clauses}."
    if theorems := review.reconstructed_theorems:
        groups = (
            (w, [review.place(f) for f in theorems if f.verdict == v]) for v, w in _VERDICTS.items()
        )
        clauses = "; ".join(said_of(own, f"is {w}", f"are {w}") for w, own in groups if own)
        return (
            "Whether the results stand is not established, since none was checked as printed: "
            f"as we reconstruct them, {clauses}."
        )
    if not review.printed:
        return "No statement was checked as printed, so nothing here counts as an error."
    if refuted := review.having("refuted"):
        false, mended = len(refuted), sum(map(is_mended, refuted))
        return (
            f"Not every statement stands as printed: {false} {'are' if false > 1 else 'is'} false, "
            f"with a correction that holds for {mended or 'none'}."
        )
    return _OF_ALL[_least_sure(map(standing, review.printed))].format("statement") + "."


def _judgement(review: Review) -> str:
    """It speaks of the main result alone only if the outline names it, and no other is false."""
    results, outline = review.results, review.outline
    if min(results.values()) <= Standing.CORRECTED:
        return "Not every result stands as printed"
    if (main := results.get(outline.places.get(outline.main, ""))) in _OF_MAIN:
        return _OF_MAIN[main]
    return _OF_ALL[_least_sure(results.values())].format("result")


def _least_sure(standings: Iterable[Standing]) -> Standing:
    found = set(standings)
    is_both = {Standing.AMENDED, Standing.SAMPLED} <= found
    return min(found | {Standing.AMENDED_SAMPLED} if is_both else found)


def _tally(findings: Sequence[Finding]) -> str:
    """One that holds only with a hypothesis of ours does not count as holding as printed."""
    found = Counter((f.verdict, f.holds and standing(f) < Standing.SAMPLED) for f in findings)
    return ", ".join(
        f"{found[verdict, is_amended]} {words}" + " with a hypothesis added" * is_amended
        for verdict, words in _VERDICTS.items()
        for is_amended in (False, True)
        if found[verdict, is_amended]
    )


def counts(review: Review, causes: int) -> list[str]:
    """The statements as printed; then, apart from them, the others."""
    printed = f"{counted(len(review.printed), 'statement')} as printed: {_tally(review.printed)}."
    sentences = {
        printed: review.printed,
        f"The errors have {counted(causes, 'cause')}.": causes < len(review.having("refuted")),
        f"Not as printed, and kept apart: {_tally(review.apart)}.": review.apart,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def witness_in_words(finding: Finding) -> str:
    """Where it fails, and how, as a sentence. A monotone function fails between x and x'."""
    if (witness := finding.witness) is None:
        return ""
    sides = f"the left side is {witness.left} and the right side is {witness.right}"
    if not witness.relation and (later := next((x for x in witness.point if "'" in x), "")):
        sides = f"the function is {witness.left} at {later[:-1]} and {witness.right} at {later}"
    what = sides if witness.right else witness.left
    if not (what or finding.claim.confirmed):
        what = "it may fail, unless the paper's hypotheses rule that out"
    elif not what:
        what = "it is false" if finding.verdict == "refuted" else "it could not be decided"
    return f"With {witness.where}: {what}." if witness.where else as_sentence(what)
