"""`shrinkproof sparse`."""

from typing import Annotated, Any

import typer

from ..output_files import write_text
from ..render.records import Format
from .common import (
    FormatOption,
    OutOption,
    PlotOption,
    PriorArgument,
    Status,
    emit,
    say,
    with_progress,
)


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=help)


def command(
    prior: PriorArgument,
    tau: Annotated[
        str | None, _option("tau", "RULE", "A formula in p, l = log(1/p), n and q; p by default.")
    ] = None,
    sparsity: Annotated[
        str | None, _option("sparsity", "LIST", "p = q/n; by default 1e-2 down to 1e-300.")
    ] = None,
    n: Annotated[str | None, _option("n", "LIST", "The number of means.")] = None,
    q: Annotated[str | None, _option("q", "LIST", "The number that are not zero.")] = None,
    beta: Annotated[
        str | None, _option("beta", "LIST", "p = n^-beta; 1/2 unless two of the above are given.")
    ] = None,
    table: Annotated[
        list[str] | None,
        _option("table", "NAME", "estimation, testing or empirical-bayes; by default all."),
    ] = None,
    C: Annotated[
        str | None, typer.Option("-C", "--C", metavar="C", help="Signals have variance 2 l/C; 1.")
    ] = None,
    level: Annotated[str | None, _option("level", "ALPHA", "Bonferroni's level; 0.05.")] = None,
    c1: Annotated[str | None, _option("c1", "C1", "Count |x| > sqrt(c1 log n) for tau; 2.")] = None,
    c2: Annotated[str | None, _option("c2", "C2", "Divide that count by c2 n; 1.")] = None,
    radius: Annotated[str | None, _option("radius", "M", "For the contraction bounds; 10.")] = None,
    plot: PlotOption = None,
    format: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Tabulate finite-n risk for sparse signals, beside its limit."""
    from ..api.sparse_table import sparse

    tuning = {"C": C, "level": level, "c1": c1, "c2": c2, "radius": radius}
    result = sparse(
        prior,
        tau,
        sparsity=sparsity,
        n=n,
        q=q,
        beta=beta,
        table=table,
        progress=lambda rows: with_progress(rows, len(rows), "rows"),
        **{name: value for name, value in tuning.items() if value is not None},
    )
    if plot is not None:
        from ..figures.sparsity import sparse_figure
        from ..figures.style import save

        save(sparse_figure(result.heading, result.rows), plot)
    chosen = Format.of(format, out)
    if chosen.is_for_programs:
        emit(result.records(), chosen, out)
    else:
        write_text(out, result.document(chosen) + "\n")
    if incomplete := sum(row.note is not None for row in result.rows):
        say(f"{incomplete} of {len(result.rows)} rows have values out of reach; see the notes")
        raise typer.Exit(Status.UNDECIDED)
