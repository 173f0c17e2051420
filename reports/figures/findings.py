"""The figures that go with a report."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from ...numerics.checker.finding import Finding


class Captioned(NamedTuple):
    """`claim` is the id of the finding beside which the figure stands, if any."""

    figure: Figure
    caption: str
    claim: str | None = None


def report_figures(findings: Sequence[Finding]) -> list[Captioned]:
    return []
