"""`shrinkproof plot`."""

from pathlib import Path
from typing import Annotated

import typer

from ...theory.errors import InputError
from . import options
from .common import say, with_progress

_KINDS = (
    "risk, phi or prior (the paper's three figures); delta; H; mean, variance or weight; "
    "regions (Lemma 4.1); map (what holds over two parameters)."
)
_PRIORS = "By default the paper's two, at p = 10."
_AT = "A curve's points; a map's axes."
_CERTIFY = "On a map, draw proven areas in place of a scan."
_OUT = "PNG, SVG or PDF; KIND.png by default."


def command(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="KIND", help=_KINDS)],
    priors: Annotated[list[str] | None, typer.Argument(metavar="[PRIOR]...", help=_PRIORS)] = None,
    p: options.Dimension = None,
    at: Annotated[list[str] | None, options.text("NAME=LIST", _AT, "--at", "--vary")] = None,
    certify: Annotated[bool, typer.Option("--certify", help=_CERTIFY)] = False,
    out: Annotated[Path | None, options.written("FILE", _OUT, options.figure)] = None,
) -> None:
    """Draw a figure."""
    from ...theory.formulas.lists import parse_assignments
    from ..figures.plot import KINDS, plot
    from ..figures.style import save

    if out is None and kind in KINDS:
        options.figure(context, out := Path(f"{kind}.png"))
        if out.exists():
            raise InputError(f"{out} exists; name the file to write with --out")
    lists, names = parse_assignments(at or []), priors or []
    (figure,) = (
        plot(name, *names, p=p, at=lists, certify=certify)
        for name in (with_progress("proving", [kind]) if certify else [kind])
    )
    if out:
        save(figure, out)
        say(f"wrote {out}")
