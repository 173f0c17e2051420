"""`shrinkproof value`."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

import typer

from ..render.batches import write_batches
from ..render.records import Format, Record
from . import options
from .common import emit, say, with_progress

_QUANTITIES = (
    "delta, delta1, delta2, phi, marginal, log_marginal or tauberian_ratio at w= or y2=; risk at "
    "norm=; mean, variance, weight or marginal at x=; quantile at x= and q=; density or "
    "log_density at theta=, lambda= or kappa=; threshold; tauberian_limit; moment at w= and k=. "
    "For the risk, PRIOR may be james_stein or james_stein_plus."
)
_AT = "The points; again for p or a parameter."
_HARD = "Fill what you leave out with values that break software."
Batch = list[dict[str, object]]
Method = Literal["ball", "mpmath", "float"]


def command(
    quantity: Annotated[str, typer.Argument(metavar="QUANTITY", help=_QUANTITIES)],
    prior: options.Prior,
    p: options.Dimension = None,
    at: Annotated[list[str] | None, options.text("NAME=LIST", _AT)] = None,
    digits: Annotated[int | None, typer.Option(help="Significant digits; 15 by default.")] = None,
    method: Annotated[Method, typer.Option(help="The engine.")] = "ball",
    hard: Annotated[bool, typer.Option("--hard", help=_HARD)] = False,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Compute a quantity, with proven digits where a proof is in reach.

    As CSV or JSON it is a fixture for another program's tests; see `grade`.
    """
    from ...numerics.quantities.fixtures import fixture_for
    from ...theory.formulas.lists import parse_assignments
    from ...theory.priors.parse import parse_prior

    lists, progress = parse_assignments(at or []), partial(with_progress, "Computing")
    columns, batches = fixture_for(quantity, prior, p, lists, digits, method, hard, progress)
    if (chosen := Format.of(format, out)).is_for_programs:
        write_batches(columns, _with_notes_said(batches), chosen, out)
        return
    records = [record for batch in _with_notes_said(batches) for record in batch]
    rows = _for_reading(records, set(lists))
    emit(rows, format, out)
    priors = {str(record["prior"]) for record in records}
    say(f"prior: {priors.pop() if len(priors) == 1 else parse_prior(prior).in_full(*rows[0])}")


def _with_notes_said(batches: Iterator[Batch]) -> Iterator[Batch]:
    said = {""}
    for batch in batches:
        for note in {getattr(record["value"], "note", "") for record in batch} - said:
            said.add(note)
            say(note)
        yield batch


def _for_reading(records: Batch, asked: set[str]) -> list[Record]:
    """Leave out the columns that only repeat the command line."""
    first = records[0]
    varying = {name for name in first if any(r.get(name) != first[name] for r in records)}
    shown = (asked | varying | {"value", "method", "proven"}) - {"prior"}
    return [{name: cell for name, cell in record.items() if name in shown} for record in records]
