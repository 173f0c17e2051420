"""`shrinkproof sparse`."""

from functools import partial
from typing import Annotated

import typer

from ..output_files import write_text
from ..render.records import Format
from . import options
from .common import Status, emit, say, with_progress

_TAU = "A formula in p, l = log(1/p), n and q; p by default."
_BETA = "p = n^-beta; 1/2 unless two of the above are given."
_SPARSITY = "p = q/n; by default 1e-2 down to 1e-300."
_TABLES = "estimation, testing or empirical-bayes; by default all."
_C = "Signals have variance 2 l/C; 1."
_C1 = "Count |x| > sqrt(c1 log n) for tau; 2."


def command(
    prior: options.Prior,
    tau: Annotated[str | None, options.text("RULE", _TAU)] = None,
    sparsity: Annotated[str | None, options.text("LIST", _SPARSITY)] = None,
    n: Annotated[str | None, options.text("LIST", "The number of means.")] = None,
    q: Annotated[str | None, options.text("LIST", "The number that are not zero.")] = None,
    beta: Annotated[str | None, options.text("LIST", _BETA)] = None,
    table: Annotated[list[str] | None, options.text("NAME", _TABLES)] = None,
    C: Annotated[str | None, options.text("C", _C, "-C", "--C")] = None,
    level: Annotated[str | None, options.text("ALPHA", "Bonferroni's level; 0.05.")] = None,
    c1: Annotated[str | None, options.text("C1", _C1, "--c1")] = None,
    c2: Annotated[str | None, options.text("C2", "Divide that count by c2 n; 1.", "--c2")] = None,
    radius: Annotated[str | None, options.text("M", "For the contraction bounds; 10.")] = None,
    plot: options.Plot = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Tabulate finite-n risk for sparse signals, beside its limit."""
    from ..api.sparse_table import sparse

    sizes = {"sparsity": sparsity, "n": n, "q": q, "beta": beta}
    tuning = {"C": C, "level": level, "c1": c1, "c2": c2, "radius": radius}
    given = {name: value for name, value in (sizes | tuning).items() if value is not None}
    result = sparse(prior, tau, table=table, progress=partial(with_progress, "rows"), **given)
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
