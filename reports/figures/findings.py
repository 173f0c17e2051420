"""The figures that go with a report."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from matplotlib.figure import Figure

from ...numerics.claims.finding import Finding
from ...numerics.claims.trace import Trace, trace
from .plot import plot
from .style import BENCHMARK, plain, styled

_MOST_TRACES = 8
_HORSESHOES = tuple(f"horseshoe(tau={tau})" for tau in ("1", "0.1", "1e-4"))
# For each paper: the arguments of `plot`, and a caption.
_PAPER_FIGURES = {
    "half-cauchy-priors": (
        (("risk",), "The paper's Figure 1, from computed values: quadratic risk."),
        (("phi",), "Its Figure 2: the shrinkage factor, which overshoots its limit."),
        (("prior",), "Its Figure 3: the log-density of kappa."),
    ),
    "horseshoe-priors": (
        (("weight", *_HORSESHOES), "The shrinkage weight, which passes 1/2 later as tau falls."),
    ),
}


class Captioned(NamedTuple):
    """`claim` is the id of the finding, or the name of the paper, that the figure goes with."""

    figure: Figure
    caption: str
    claim: str


def report_figures(findings: Sequence[Finding]) -> list[Captioned]:
    """Both sides of each refuted claim (of every claim, in a short report), and a paper's own."""
    is_short = len(findings) <= _MOST_TRACES
    # A prior's quantities are too slow to trace for a long report.
    drawn = [f for f in findings if is_short or (f.verdict == "refuted" and not f.claim.priors)]
    figures = list(islice(_traces(drawn[: 3 * _MOST_TRACES]), _MOST_TRACES))
    papers = [] if is_short else dict.fromkeys(f.id.partition("/")[0] for f in findings)
    for paper in papers:
        own = _PAPER_FIGURES.get(paper, ())
        figures += [Captioned(plot(*what), text, paper) for what, text in own]
    return figures


def _traces(findings: Sequence[Finding]) -> Iterator[Captioned]:
    for finding in findings:
        if (found := trace(finding)) and _shows_something(found):
            what = "Both sides" if found.right else "The function"
            through = "" if finding.witness is None else ", through the witness"
            caption = f"{what} along {found.name}{through}."
            yield Captioned(_trace_figure(found), caption, finding.id)


def _shows_something(found: Trace) -> bool:
    """Each side is finite somewhere, and one of them varies."""
    sides = [set(filter(math.isfinite, side)) for side in (found.left, found.right) if side]
    return all(sides) and max(map(len, sides)) > 1


def _trace_figure(found: Trace) -> Figure:
    with styled(5.5, 2.6) as figure:
        axes = figure.subplots()
        axes.plot(found.x, found.left, label="left side" if found.right else "function")
        if found.right:
            axes.plot(found.x, found.right, label="right side")
        if found.witness_x is not None:
            axes.axvline(found.witness_x, label="witness", **BENCHMARK)
        axes.set_xlabel(plain(found.name))
        axes.margins(x=0.02)
        figure.legend(loc="outside right center")
    return figure
