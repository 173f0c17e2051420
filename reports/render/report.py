"""Reviews to hand on: a page that works offline, a note in LaTeX, Markdown and JSON."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...numerics.claims.finding import Finding
from ...theory.papers.catalogue import Paper
from ..output_files import report_paths, write_text
from .filling import fill
from .records import Format, render
from .review import Review

Command = Callable[[Finding], str]


def findings_page(paper: Paper, findings: Sequence[Finding]) -> str:
    """The manual's summary of an audit. It holds nothing that depends on the machine's speed."""
    return fill("findings.md", [Review.of_paper(paper, findings)])


def latex_note(reviews: Sequence[Review]) -> str:
    """A whole document, for an author."""
    return fill("note.tex", reviews)


def claims_note(findings: Sequence[Finding]) -> str:
    """The note on a user's claims."""
    return latex_note([Review.of_claims(findings)])


def write_report(
    findings: Sequence[Finding], folder: Path, name: str, command: Command
) -> list[Path]:
    """The report on a user's claims."""
    review = Review.of_claims(findings)
    return write_reviews([review], folder, name, review.title, command)


def write_reviews(
    reviews: Sequence[Review], folder: Path, name: str, title: str, command: Command
) -> list[Path]:
    """Write NAME.html and its other formats. `command` gives the line that reproduces a claim."""
    from ..figures.findings import report_figures
    from ..figures.style import data_uri

    findings = [finding for review in reviews for finding in review.findings]
    figures = report_figures(findings)
    writers: dict[str, Callable[[], str]] = {
        ".json": lambda: render([finding.record() for finding in findings], Format.json),
        ".md": lambda: fill("report.md", reviews, title=title, command=command),
        ".tex": lambda: latex_note(reviews),
        ".html": lambda: fill(
            "report.html", reviews, title=title, command=command, figures=figures, image=data_uri
        ),
    }
    texts = {path: writers[path.suffix]() for path in report_paths(folder, name)}
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        write_text(path, text)
    return [*texts]
