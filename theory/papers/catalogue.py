"""The papers that ship with the package."""

from dataclasses import dataclass
from pathlib import Path

from ..claims.claim import Claim
from ..claims.files import read_claims
from ..errors import InputError
from ..formulas.build import suggestion
from .outline import Outline, read_outline

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Paper:
    """`notice` says what a reader must know before trusting the findings."""

    name: str
    title: str
    notice: str
    claims: tuple[Claim, ...]
    outline: Outline


def paper_names() -> list[str]:
    return sorted(about.parent.name for about in _FOLDER.glob("*/about.txt"))


def read_paper(name: str) -> Paper:
    """A paper's claims, in the order of its files' names.

    >>> read_paper("half-cauchy-priors").claims[0].id
    'half-cauchy-priors/1.1'
    """
    names = paper_names()
    if name not in names:
        hint = suggestion(name, names) or f"; the papers are {', '.join(names)}"
        raise InputError(f"unknown paper {name[:60]!r}{hint}")
    title, _, notice = (_FOLDER / name / "about.txt").read_text(encoding="utf-8").partition("\n")
    files = sorted((_FOLDER / name).glob("*.toml"))
    claims = tuple(read_claims(*files, prefix=f"{name}/"))
    outline = read_outline(_FOLDER / f"{name}.toml")
    return Paper(name, title, " ".join(notice.split()), claims, outline)
