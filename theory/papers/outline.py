"""How a paper's claims fit together. These are facts about its text; none is a verdict."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..formulas.syntax import parse


@dataclass(frozen=True)
class Cause:
    """One slip, which shows in each of `claims`. The paper derives those in `bears_on` from them.

    `printed` and `should_be` are excerpts in the paper's notation, line for line. They stand for
    claims that had to be recast before they could be checked.
    """

    claims: tuple[str, ...]
    bears_on: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    should_be: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outline:
    """Claims are named by their ids, without the paper's prefix.

    `places` says where a claim stands, if its id does not; the parts of one result share a place.
    `elsewhere` names the other work in which a claim stands. `notation` has the LaTeX for the
    excerpts, by a name and its number of arguments.
    """

    main: str = ""
    causes: tuple[Cause, ...] = ()
    places: Mapping[str, str] = field(default_factory=dict)
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    notation: Mapping[tuple[str, int], str] = field(default_factory=dict)


def read_outline(path: Path) -> Outline:
    """A paper need not have one."""
    table = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    causes = ({key: tuple(texts) for key, texts in own.items()} for own in table.pop("cause", ()))
    heads = ((parse(head), latex) for head, latex in table.pop("notation", {}).items())
    places = {id: place for place, ids in table.pop("places", {}).items() for id in ids}
    return Outline(
        causes=tuple(Cause(**own) for own in causes),
        notation={(head.text, len(head.children)): latex for head, latex in heads},
        places=places,
        **table,
    )
