"""`shrinkproof table`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ...theory.errors import InputError
from ..output_files import unwinding_on_kill
from ..render.records import Format, Record, render
from ..render.table_file import TableFile
from . import options
from .common import Status, emit, say, with_progress

_PRIOR_HELP = "A prior, or a ready-made table: a-star, choice-4.12, lemma-4.1, corollary-4.2."
_SHARP_HELP = "Find the true boundaries in this parameter; NAME=LIST sets the points scanned."
_VARY_HELP = "p or a parameter. Repeat it for more; the last name changes fastest."
_CERTIFY_HELP = "Prove each row's verdict; with --sharp, prove each side of each boundary."
_OVERWRITE_HELP = "Replace --out's file instead of resuming it."
_SECONDS_HELP = "Processor time for a row, on local workers."
_SCHEDULER_HELP = "Run the rows on this Dask cluster."


def command(
    prior: Annotated[str, typer.Argument(metavar="PRIOR", help=_PRIOR_HELP)],
    vary: Annotated[list[str] | None, options.text("NAME=LIST", _VARY_HELP)] = None,
    p: Annotated[str | None, options.text("LIST", "The dimensions.", "-p")] = None,
    sharp: Annotated[str | None, options.text("NAME", _SHARP_HELP)] = None,
    certify: Annotated[bool, typer.Option("--certify", help=_CERTIFY_HELP)] = False,
    format: options.OutFormat = None,
    out: options.Out = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help=_OVERWRITE_HELP)] = False,
    jobs: options.Jobs = None,
    seconds: Annotated[float, typer.Option(help=_SECONDS_HELP)] = 600,
    scheduler: Annotated[str | None, options.text("ADDRESS", _SCHEDULER_HELP)] = None,
) -> None:
    """Tabulate the conditions for minimaxity.

    Example: table 'u_shaped(a=1/2)' --vary p=6,7,10 --sharp b --out table.tex

    Every parameter needs a value, except b or the one given to --sharp. JSON, CSV and files have
    every column; other output leaves out those that say nothing.

    \b
    b_min, b_min_formula      Theorem 3.1's least b, with h held fixed; empty if a
                              hypothesis fails. No b meets a value of 1 or more.
    b_min_sharper             The same for the sharper form.
    theorem, sharper, large_b
                              Whether the theorem, its sharper form, or the form
                              for b >= 1 shows that this row is minimax.
    corollary                 The parts of Corollaries 3.1, 4.1 and 4.2 that
                              apply, as printed. A free b must also lie in the
                              sharper form's range.
    region                    Lemma 4.1's region, for inverted_beta.
    proper, admissible, phi_monotone
                              As in `derive`.
    status, note              ok; undecided; invalid, if there is no estimator; or
                              failed, if the worker died or ran out of time.

    --sharp NAME adds these. Here and below, X stands for stein and for minimax.

    \b
    NAME_X                 Each crossing, to 10 digits. Several are joined by
                           semicolons.
    X_holds                Where the condition holds: above, below, between,
                           outside, everywhere scanned or nowhere scanned.
    stein_w, minimax_norm  Where it first fails; inf if only in the limit.
    NAME_theorem           Where Theorem 3.1 starts or ceases to apply, for a name
                           other than b.
    scanned                The range that was searched.

    --certify adds verdict, route and witness, and with --sharp also these:

    \b
    NAME_X_low, NAME_X_high  A bracket, with the condition proven at one end and
                             refuted at the other. Nothing is proven inside it.
    X_proven, X_refuted      Closed ranges in which it holds, or fails, for every
                             prior that has an estimator.
    X_open                   The rest of the scanned range; the note says why. A
                             side may try 600 boxes, and a row that passes
                             --seconds keeps only its brackets.
    verdict_at               The point that the verdict is for: the prior's own
                             value, or else the bracket's safe end, or the middle
                             of the scan.

    If a proof shows a crossing that a finer scan still cannot locate, the row is undecided and
    X_holds reads `not as scanned`.

    These names stand for the half-Cauchy paper's tables, in place of a prior:

    \b
    a-star         The least a = b for h = 1, by p.
    choice-4.12    The proper log-adjusted prior of (4.12), by p.
    lemma-4.1      The regions in which H is monotone, beside the printed ones.
    corollary-4.2  Its conditions, beside the printed ones.

    The file of --out is a whole table at every moment. Run the command again, even with longer
    lists, and it computes only the missing and the failed rows. A table from an earlier release
    gains the new columns, but those of proofs stay empty until you add --overwrite.

    --scheduler needs `pip install 'shrinkproof[dask]'` here and on the workers. If the cluster is
    lost, or has no workers for a minute, the finished rows are kept and the exit status is 3.

    Exit status: 0 done; 2 bad input, or no row has an estimator; 3 a row is undecided or failed.
    """
    from ...numerics.conditions.tables.cluster import cluster
    from ...numerics.conditions.tables.ready_made import REGIONS
    from ...numerics.conditions.tables.row import FAILED, blank_row, closed_forms, run, workers
    from ...numerics.conditions.tables.sweep import plan
    from ..api.condition_table import table

    chosen = Format.of(format, out)
    if prior in REGIONS:
        formulas = table(prior, vary or (), p, sharp=sharp, certify=certify)
        saved = out.read_bytes() if out and not overwrite and out.is_file() else b""
        if saved and saved != render(formulas, chosen).encode():
            raise InputError(f"{out} holds something else; choose another file, or add --overwrite")
        emit(formulas, chosen, out)
        return
    sweep, points = plan(prior, vary or (), p, sharp, certify)
    keys = [_as_typed(point) | {"prior": sweep.label} for point in points]
    file = TableFile(out, chosen, list(blank_row(sweep, points[0])), keys)
    if not overwrite:
        file.resume({"prior": sweep.short_label}, sweep.optional)
    left = [i for i in range(len(points)) if i not in file.rows or file.rows[i]["status"] == FAILED]
    if file.rows:
        say(f"resuming {out}: {len(points) - len(left)} of {len(points)} rows are there already")
    if file.lacking and (stored := sorted(file.rows)):
        with workers(sweep, len(stored), jobs, seconds) as pool:
            plain = closed_forms(sweep, [points[i] for i in stored], pool)
            for index, row in zip(stored, plain, strict=True):
                added = (name for name in file.lacking if name in row)  # Not those of proofs.
                cells = {n: "undecided" if row["status"] == FAILED else row[n] for n in added}
                file.rows[index] = {**file.rows[index], **cells}
        file.save()
    if left:
        local = workers(sweep, len(left), jobs, seconds)
        with local if scheduler is None else cluster(scheduler) as executor, _saving(file):
            fresh = run(sweep, [points[i] for i in left], executor)
            for index, row in zip(left, with_progress("rows", fresh, len(left)), strict=True):
                file.add(index, row | keys[index])
    records = [dict(file.rows[index]) for index in range(len(points))]
    status = _status(records)
    if out is None:
        _emit_rows(records, chosen)
    raise typer.Exit(status)


def _as_typed(point: dict[str, Any]) -> dict[str, object]:
    """0.1 rather than 1/10, so that a spreadsheet reads the column as numbers."""
    from ...theory.formulas.printing import decimal_text

    fractions = {n: x for n, x in point.items() if x.is_Rational and not x.is_Integer}
    return point | {name: decimal_text(x) for name, x in fractions.items()}


def _emit_rows(records: list[dict[str, object]], format: Format) -> None:
    """Programs get every column. People get those that say something."""
    from ..api.condition_table import caption, for_reading, informative

    if format is Format.text:
        rows, footer = for_reading(records)
        emit(rows, format)
        for line in footer:
            print(line)
    else:
        emit(records if format.is_for_programs else informative(records), format)
    if not format.is_for_programs:
        for line in caption(records):
            say(line)


@contextmanager
def _saving(file: TableFile) -> Iterator[None]:
    """Write the finished rows however the sweep ends. `kill` counts as Ctrl-C."""
    try:
        with unwinding_on_kill():
            yield
    except KeyboardInterrupt:
        if file.path:
            say(f"interrupted with {len(file.rows)} rows in {file.path}; run again to resume")
        raise
    finally:
        file.save()


def _status(records: Sequence[Record]) -> Status:
    """A row that is not minimax, or lies outside the model, is an answer like any other."""
    from ...numerics.conditions.tables.row import FAILED, INVALID, OK, UNDECIDED

    counts = Counter(str(record["status"]) for record in records)
    if counts[INVALID] == len(records):
        raise InputError(f"no row has an estimator: {records[0]['note']}")
    if others := [f"{count} {status}" for status, count in counts.items() if status != OK]:
        say(f"of {len(records)} rows, {' and '.join(others)}; see their notes")
    return Status.UNDECIDED if counts[UNDECIDED] or counts[FAILED] else Status.DONE
