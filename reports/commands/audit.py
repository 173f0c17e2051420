"""`shrinkproof audit`."""

import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..render.records import Format
from . import options
from .common import Status, say, with_progress

if TYPE_CHECKING:
    from ..render.review import Review

_PAPERS = "Such as half-cauchy-priors; by default all."
_REPORT = "Write a report: HTML, Markdown, JSON, and a note in LaTeX."
_DETAILS = "Every finding with its witness, in place of the summary."
_MORE = "For witnesses, add --only ID or --details; for a note to the authors, --format latex."


def command(
    papers: Annotated[list[str] | None, typer.Argument(metavar="[PAPER]...", help=_PAPERS)] = None,
    only: Annotated[list[str] | None, options.text("ID", "Just this claim, such as 4.8.")] = None,
    details: Annotated[bool, typer.Option("--details", help=_DETAILS)] = False,
    out: Annotated[Path | None, options.written("DIR", _REPORT, options.report_folder)] = None,
    format: options.OutFormat = None,
    seconds: Annotated[float | None, typer.Option(help="The time limit for one claim.")] = None,
    jobs: options.Jobs = None,
) -> None:
    """Check a paper's statements as printed, and our corrections.

    It prints a summary of the errata; with --format latex, a note that compiles.
    Exits 0 when every claim is decided and every refuted one has a correction that holds.
    """
    from ...numerics.claims.audit import choose, findings, outcome
    from ..render.report import write_reviews
    from ..render.review import Review

    chosen = choose(papers or (), only or ())
    claims = [claim for paper in chosen for claim in paper.claims]
    found = list(with_progress("Checking", findings(claims, seconds, jobs), len(claims)))
    reviews = [Review.of_paper(paper, found) for paper in chosen]
    print(_output(reviews, format or Format.text, details or bool(only)), end="")
    if out is not None:
        title = f"Audit of {' and '.join(paper.name for paper in chosen)}"
        written = write_reviews(reviews, out, "audit", title, lambda f: _command(f.id))
        say(f"wrote {', '.join(map(str, written))}")
    for verdict, status in (("refuted", Status.REFUTED), ("undecided", Status.UNDECIDED)):
        if ids := [finding.id for finding in found if outcome(finding) == verdict]:
            say(f"left {verdict}: {', '.join(ids)}")
            raise typer.Exit(status)


def _output(reviews: list["Review"], format: Format, is_detailed: bool) -> str:
    from ..render.findings import render_findings
    from ..render.report import latex_note
    from ..render.summary import summary

    if format is Format.latex:
        return latex_note(reviews)
    if format is Format.text and not is_detailed:
        return summary(reviews, _MORE)
    notices = (f"{review.name}: {review.title}. {review.notice}" for review in reviews)
    head = "".join(f"{textwrap.fill(notice, 100)}\n\n" for notice in notices)
    found = [finding for review in reviews for finding in review.findings]
    return head * (format is Format.text) + render_findings(found, format)


def _command(id: str) -> str:
    paper, _, claim = id.partition("/")
    return shlex.join(["shrinkproof", "audit", paper, "--only", claim])
