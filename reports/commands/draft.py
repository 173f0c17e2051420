"""`shrinkproof draft`."""

from pathlib import Path
from typing import Annotated

import typer

from ...theory.errors import InputError
from ..output_files import is_stream, require_writable, write_text
from . import options
from .common import Status, say


def _claim_file(context: typer.Context, path: Path) -> None:
    """An earlier draft may hold its user's hypotheses, so none is replaced."""
    require_writable(path)
    if is_stream(path):
        return
    if path.suffix.lower() != ".toml":
        raise InputError(f"cannot write {path}: a claim file's name ends in .toml")
    if path.exists():
        raise InputError(f"cannot write {path}: it exists, and may hold your edits")


def command(
    paper: Annotated[Path, options.read("The paper's main .tex file.")],
    out: Annotated[Path | None, options.written("FILE.toml", "Write here.", _claim_file)] = None,
) -> None:
    """Draft a claim file from the displays of a LaTeX paper. TeX is never run.

    Example: draft paper.tex --out paper.toml
    """
    from ...theory.claims.draft import draft

    found = draft(paper)
    write_text(out if found.claims else None, str(found))
    for line in found.missed:
        say(line)
    say(repr(found) + (f"; wrote {out}" if out and found.claims else ""))
    if not found.claims:
        say("no display gave a claim")
        raise typer.Exit(Status.UNDECIDED)
