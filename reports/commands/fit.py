"""`shrinkproof fit`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .common import say

_TAU = "A number, plug-in, or mml (maximum likelihood; the default)."


def command(
    file: Annotated[Path, options.read("One observation a row.")],
    column: Annotated[str | None, typer.Option(help="The column of observations.")] = None,
    prior: Annotated[str, typer.Option(help="A prior with a global scale tau.")] = "horseshoe",
    tau: Annotated[str | None, typer.Option(help=_TAU)] = None,
    sigma: Annotated[str, typer.Option(help="The noise's standard deviation.")] = "1",
    level: Annotated[str, typer.Option(help="The credible interval's probability.")] = "0.95",
    c1: Annotated[str, typer.Option(help="The plug-in counts |x| > sigma sqrt(c1 log n).")] = "2",
    c2: Annotated[str, typer.Option(help="The plug-in divides that count by c2 n.")] = "1",
    plot: options.Plot = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Fit a prior to data.

    Gives each row's posterior mean, variance, interval and decision.
    """
    from ...numerics.inference.normal_means import fit
    from ..readers.datafile import read_observations
    from ..render.frames import emit_frame, fit_frame

    data = read_observations(file, column)
    result = fit(data.x, prior, tau=tau, sigma=sigma, level=level, c1=c1, c2=c2)
    emit_frame(fit_frame(result, data.labels), format, out)
    if plot:
        from ..figures.fit import fit_figure
        from ..figures.style import save

        save(fit_figure(result), plot)
    say(f"column {data.column}: {result!r}")
    if result.notice:
        say(f"notice: {result.notice}")
