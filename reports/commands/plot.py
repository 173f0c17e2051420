"""`shrinkproof plot`."""

from pathlib import Path
from typing import Annotated

import typer

from ...theory.errors import InputError
from . import options
from .common import say, with_progress

_KINDS = "One of those above."
_PRIORS = "By default the half-Cauchy paper's (5.1) and (5.2), at p = 10."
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
    """Draw a figure.

    Example: plot delta half_cauchy -p 7 --at w=0.1:1e4:200:log --out delta.svg

    With no prior, the first three kinds are the half-Cauchy paper's figures.

    \b
    risk                    The risk, beside James-Stein's, at norm=.
    phi                     The shrinkage factor, at y2= or w=.
    prior                   The log-density of kappa, at kappa=.
    delta                   Delta, with the bound (3.32) and our sharper one, at
                            w= or y2=.
    H                       H, H1 and H2, at kappa=.
    mean, variance, weight  The posterior of one observation, at x=.
    regions                 Where H is monotone for inverted_beta(c3=..), as in
                            Lemma 4.1.
    map                     Where the theorem, Stein's condition and minimaxity
                            hold, over two --vary lists.

    With --certify, the ends of the two lists give the ranges, and longer lists narrow the strip
    that is left open. On an axis of p, each listed dimension is a band. Two continuous parameters
    can take many minutes, and leave most of the failing side open.
    """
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
