"""`shrinkproof audit`."""

import shlex
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from ..render.records import Format
from . import options
from .common import Status, say, with_progress

_PAPERS = "Such as half-cauchy-priors; by default all."
_REPORT = "Write a report: HTML, Markdown and JSON."


def command(
    papers: Annotated[list[str] | None, typer.Argument(metavar="[PAPER]...", help=_PAPERS)] = None,
    only: Annotated[list[str] | None, options.text("ID", "Just this claim, such as 4.8.")] = None,
    out: Annotated[Path | None, options.written("DIR", _REPORT, options.report_folder)] = None,
    format: options.OutFormat = None,
    seconds: Annotated[float | None, typer.Option(help="The time limit for one claim.")] = None,
    jobs: options.Jobs = None,
) -> None:
    """Check a paper's statements as printed, and our corrections.

    Exits 0 when every claim is decided and every refuted one has a correction that holds.
    """
    from ...numerics.claims.audit import choose, findings, outcome
    from ..render.findings import render_findings

    chosen = choose(papers or (), only or ())
    claims = [claim for paper in chosen for claim in paper.claims]
    found = list(with_progress("Checking", findings(claims, seconds, jobs), len(claims)))
    notes = [f"{paper.name}: {paper.title}. {paper.notice}" for paper in chosen]
    if format in (None, Format.text):
        print("\n\n".join(textwrap.fill(note, 100) for note in notes), end="\n\n")
    print(render_findings(found, format or Format.text), end="")
    if out is not None:
        from ..render.report import write_report

        title = f"Audit of {' and '.join(paper.name for paper in chosen)}"
        written = write_report(found, out, "audit", title, lambda f: _command(f.id), notes)
        say(f"wrote {', '.join(map(str, written))}")
    for verdict, status in (("refuted", Status.REFUTED), ("undecided", Status.UNDECIDED)):
        if ids := [finding.id for finding in found if outcome(finding) == verdict]:
            say(f"left {verdict}: {', '.join(ids)}")
            raise typer.Exit(status)


def _command(id: str) -> str:
    paper, _, claim = id.partition("/")
    return shlex.join(["shrinkproof", "audit", paper, "--only", claim])
