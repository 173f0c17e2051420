"""Findings as a report to hand on: one HTML page that works offline, with Markdown and JSON."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from ... import __version__
from ...numerics.claims.finding import VERDICTS, Finding
from ...theory.claims.claim import RECONSTRUCTED
from ...theory.papers.catalogue import Paper
from ..figures.findings import report_figures
from ..figures.style import data_uri
from ..output_files import report_paths, write_text
from .findings import is_notable
from .mathml import mathml
from .records import Format, markdown_text, printable, render

MEANINGS = {
    "refuted": "False as stated. The witness is a point at which you can evaluate both sides.",
    "undecided": "Neither confirmed nor refuted. The reason says what stopped the check.",
    "supported": "Held at every point tried. This is evidence, not a proof.",
    "proved": "Holds wherever the hypotheses do, by exact algebra or by rigorous enclosures.",
    "not-checkable": "A definition, or a result quoted from elsewhere.",
}
MARKS = {
    "seen": "reconstructed from a secondary source",
    "derived": "reconstructed from the paper's prose",
    "recalled": "reconstructed from memory of the literature",
    "own": "ours, not the paper's",
    "beyond the paper": "beyond the paper",
}


def _fill(
    template: str, findings: Sequence[Finding], title: str, notes: Sequence[str], **extra: object
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=template.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        mathml=lambda expr: Markup(mathml(expr)), image=data_uri, md=markdown_text, line=printable
    )
    return environment.get_template(template).render(
        title=title,
        notes=notes,
        version=__version__,
        counts=Counter(finding.verdict for finding in findings),
        meanings=MEANINGS,
        marks=MARKS,
        has_reconstructions=any(f.claim.provenance in RECONSTRUCTED for f in findings),
        notable=sorted(filter(is_notable, findings), key=lambda f: VERDICTS.index(f.verdict)),
        others=[finding for finding in findings if not is_notable(finding)],
        **extra,
    )


def findings_page(paper: Paper, findings: Sequence[Finding]) -> str:
    """The manual's summary of an audit. It holds nothing that depends on the machine's speed."""
    return _fill("findings.md", findings, paper.name, [f"{paper.title}. {paper.notice}"])


def write_report(
    findings: Sequence[Finding],
    folder: Path,
    name: str,
    title: str,
    command: Callable[[Finding], str],
    notes: Sequence[str] = (),
) -> list[Path]:
    """Write NAME.json, NAME.md and NAME.html. `command` gives the line that reproduces a row."""
    figures = report_figures(findings)
    texts = {
        ".json": render([finding.record() for finding in findings], Format.json),
        ".md": _fill("report.md", findings, title, notes, command=command),
        ".html": _fill("report.html", findings, title, notes, command=command, figures=figures),
    }
    folder.mkdir(parents=True, exist_ok=True)
    paths = report_paths(folder, name)
    for path in paths:
        write_text(path, texts[path.suffix])
    return paths
