"""`shrinkproof fit`."""

from pathlib import Path
from typing import Annotated

import typer

from ..readers.dialect import Dialect
from . import options
from .common import say

_TAU = "A number, plug-in, or mml (maximum likelihood; the default)."
_SIGMA = "The standard deviation of every row's noise; by default 1."
_CENTRE = "What to shrink towards: a number, by default 0, or estimate."


def command(
    file: Annotated[Path, options.read("One observation a row; - for standard input.")],
    column: Annotated[str | None, typer.Option(help="The column of observations.")] = None,
    prior: Annotated[str, typer.Option(help="A prior with a global scale tau.")] = "horseshoe",
    tau: Annotated[str | None, typer.Option(help=_TAU)] = None,
    sigma: Annotated[str | None, typer.Option(help=_SIGMA)] = None,
    se: Annotated[str | None, options.text("COLUMN", "The column of standard errors.")] = None,
    centre: Annotated[str | None, typer.Option("--centre", "--center", help=_CENTRE)] = None,
    level: Annotated[str, typer.Option(help="The credible interval's probability.")] = "0.95",
    c1: Annotated[str, typer.Option(help="The plug-in counts |x| > sigma sqrt(c1 log n).")] = "2",
    c2: Annotated[str, typer.Option(help="The plug-in divides that count by c2 n.")] = "1",
    plot: options.Plot = None,
    format: options.OutFormat = None,
    out: options.Out = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    skip_comments: options.SkipComments = False,
    all_rows: options.AllRows = False,
) -> None:
    """Fit a prior to data.

    Gives each row's posterior mean, variance, interval and decision.
    """
    from ...numerics.inference.normal_means import fit
    from ..readers.observations import read_observations
    from ..render.frames import emit_frame, fit_frame

    dialect = Dialect(encoding, sheet, header, decimal, skip_comments, all_rows)
    data = read_observations(file, column, se, dialect, is_noise_given=sigma is not None)
    model = {"tau": tau, "sigma": sigma, "centre": 0 if centre is None else centre}
    result = fit(data.x, prior, se=data.se, level=level, c1=c1, c2=c2, **model)
    emit_frame(fit_frame(result, data.labels, with_centre=centre is not None), format, out)
    if plot:
        from ..figures.fit import fit_figure
        from ..figures.style import save

        save(fit_figure(result), plot)
    say(f"column {data.column}: {result!r}")
    if result.notice:
        say(f"notice: {result.notice}")
