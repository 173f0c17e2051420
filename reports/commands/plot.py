"""`shrinkproof plot`."""

from pathlib import Path
from typing import Annotated

import typer

from ...theory.errors import InputError
from . import paths
from .common import DimensionOption, say

_KINDS = (
    "risk, phi or prior (the paper's three figures); delta; H; mean, variance or weight; "
    "regions (Lemma 4.1); map (what holds over two parameters)."
)


def command(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="KIND", help=_KINDS)],
    priors: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PRIOR]...", help="By default the paper's two, at p = 10."),
    ] = None,
    p: DimensionOption = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", "--vary", metavar="NAME=LIST", help="A curve's points; a map's axes."),
    ] = None,
    out: Annotated[
        Path | None, paths.option("FILE", "PNG, SVG or PDF; KIND.png by default.", paths.figure)
    ] = None,
) -> None:
    """Draw a figure."""
    from ...theory.formulas.lists import parse_assignments
    from ..figures.plot import KINDS, plot
    from ..figures.style import save

    if out is None and kind in KINDS:
        paths.figure(context, out := Path(f"{kind}.png"))
        if out.exists():
            raise InputError(f"{out} exists; name the file to write with --out")
    figure = plot(kind, *priors or (), p=p, at=parse_assignments(at or []))
    if out:
        save(figure, out)
        say(f"wrote {out}")
