"""A claim file from a paper's LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..latex.document import passages
from ..latex.sources import Sources
from ..precision import exclusive
from .claim import Claim
from .drafting import Drafter, Remark
from .files import FORMAT, MOST_CLAIMS

_ADVICE = (
    "Compare each claim with the paper, and add to `given` what the prose assumes.",
    "Then set confirmed = true. Until then, no claim is reported as refuted.",
)
_LONGEST_QUOTE = 160


@dataclass(frozen=True, repr=False)
class Draft:
    """`str` gives the claim file. `missed` inputs were not followed; `paths` were read."""

    name: str
    claims: tuple[Claim, ...]
    definitions: tuple[Remark, ...]
    skipped: tuple[Remark, ...]
    missed: tuple[str, ...]
    paths: tuple[Path, ...]

    def __repr__(self) -> str:
        counts = {"claim": len(self.claims), "definition": len(self.definitions)}
        found = ", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in counts.items())
        return f"{self.name}: {found}, {len(self.skipped)} skipped"

    def __str__(self) -> str:
        import tomlkit

        def value(entry: object) -> object:
            if isinstance(entry, list):
                array = tomlkit.array()
                array.extend(entry)
                return array.multiline(len(entry) > 1)
            is_literal = isinstance(entry, str) and "\\" in entry and "'" not in entry
            return tomlkit.string(str(entry), literal=True) if is_literal else entry

        top = {"format": FORMAT, "title": _printable(self.name), "provenance": "as printed"}
        tables = [{key: value(entry) for key, entry in _table(c).items()} for c in self.claims]
        head = "".join(f"# {line}\n" for line in _ADVICE)
        tail = "".join(f"# {_printable(line)}".rstrip() + "\n" for line in self._listing())
        body = tomlkit.dumps(top | ({"claim": tables} if tables else {}))
        return f"{head}{body}\n{tail}".rstrip() + "\n"

    def _listing(self) -> Iterator[str]:
        for title, remarks in (("Definitions", self.definitions), ("Skipped", self.skipped)):
            yield from [f"{title}:"] * bool(remarks)
            for remark in remarks:
                yield f"  {remark.line}{remark.label and f' ({remark.label})'}: {remark.text}"
                if title == "Skipped":
                    more = "..." * (len(remark.latex) > _LONGEST_QUOTE)
                    yield f"      {remark.latex[:_LONGEST_QUOTE]}{more}"
        yield from self.missed


def draft(path: Path | str) -> Draft:
    """Draft a claim for each displayed relation or chain of a paper. TeX is never run.

    `str` of the result is the claim file, and its `skipped` says why other displays gave no claim.
    """
    if not isinstance(path, Path | str):
        raise InputError(f"draft takes the path of a .tex file; got {type(path).__name__}")
    sources = Sources(Path(path))
    paper = passages(sources)
    if (count := sum(passage.kind == "display" for passage in paper)) > MOST_CLAIMS:
        raise InputError(f"a paper may have {MOST_CLAIMS:,} displays; {path} has {count:,}")
    with exclusive():
        found = Drafter(paper)
    lists = tuple(found.claims.values()), tuple(found.defined), tuple(found.skipped)
    return Draft(sources.main.name, *lists, tuple(sources.missed), tuple(sources.paths))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _table(claim: Claim) -> dict[str, object]:
    entries: dict[str, object] = {
        "id": _printable(claim.id),
        "line": _printable(claim.line),
        "latex": _printable(claim.latex),
        "states": claim.states,
        "steps": [*claim.steps],
        "given": [*claim.given],
        "integer": " ".join(claim.integer),
        "function": ", ".join(claim.functions),
        "as": claim.tends,
        "uniform": [*claim.uniform],
        "note": _printable(claim.note),
    }
    kept = {key: entry for key, entry in entries.items() if entry or key == "given"}
    return kept | {"confirmed": False} | ({"let": dict(claim.let)} if claim.let else {})
