"""`shrinkproof sample`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..output_files import opened
from ..render.records import SEPARATORS, Format, Record
from . import paths
from .common import DimensionOption, FormatOption, OutOption, PriorArgument, Status, emit, say

if TYPE_CHECKING:
    from ...numerics.inference.sample import Draws

Method = Literal["exact", "metropolis"]


def command(
    prior: PriorArgument,
    y: Annotated[str | None, typer.Option("--y", metavar="LIST", help="The observation.")] = None,
    p: DimensionOption = None,
    norm: Annotated[
        str | None, typer.Option(metavar="R", help="With -p, observe y = (R, 0, ..., 0).")
    ] = None,
    draws: Annotated[str, typer.Option(metavar="N", help="Draws to keep.")] = "10000",
    seed: Annotated[int | None, typer.Option(help="By default one is chosen, and shown.")] = None,
    method: Annotated[
        Method, typer.Option(help="Independent draws, or the chain of the paper's Section 5.1.")
    ] = "exact",
    burn_in: Annotated[str, typer.Option(metavar="N", help="Steps the chain discards.")] = "1000",
    rao_blackwell: Annotated[bool, typer.Option(help="Average (1-kappa) y, not beta.")] = True,
    save: Annotated[
        Path | None,
        paths.option("FILE", "Write the draws as CSV or TSV.", paths.saved_as(*SEPARATORS)),
    ] = None,
    format: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Draw from the posterior, with Monte Carlo errors."""
    from ...numerics.inference.sample import sample
    from ...theory.formulas.lists import parse_list

    result = sample(
        prior, None if y is None else parse_list(y), p=p, norm=norm, draws=draws, seed=seed,
        burn_in=burn_in, method=method, rao_blackwell=rao_blackwell,
    )  # fmt: skip
    if save is not None:
        _save(result, save)
    records = _records(result, 1 if y is None else len(result.y))
    if Format.of(format, out).is_for_programs:
        emit([{**record, "prior": result.prior.in_full()} for record in records], format, out)
    else:
        emit(records, format, out)
        say(f"prior: {result.prior.in_full()}")
    if result.warning:
        say(f"undecided: {result.warning}")
        raise typer.Exit(Status.UNDECIDED)


def _records(result: "Draws", coordinates: int) -> list[Record]:
    columns = (
        part[:coordinates].tolist() for part in (result.mean, result.error, result.exact_mean)
    )
    rows = {f"beta_{i}": row for i, row in enumerate(zip(*columns, strict=True), 1)}
    return [
        {
            "mean_of": name,
            "estimate": float(f"{estimate:.11g}"),
            "error": float(f"{error:.2g}"),
            "exact": float(f"{exact:.11g}"),
            "ess": round(result.effective_size),
            "acceptance": float(f"{result.acceptance_rate:.3g}"),
            "well_mixed": result.well_mixed,
            "seed": result.seed,
        }
        for name, (estimate, error, exact) in {"kappa": result.mean_kappa, **rows}.items()
    ]


def _save(result: "Draws", path: Path) -> None:
    import numpy as np

    separator = SEPARATORS.get(Format.of(None, path), ",")
    names = ["kappa", "weight", *(f"beta_{i + 1}" for i in range(len(result.y)))]
    with opened(path) as file:
        file.write(separator.join(names) + "\n")
        for rows, beta in result.beta_blocks():
            block = np.column_stack([result.kappa[rows], result.weight[rows], beta])
            file.writelines(separator.join(map(repr, row)) + "\n" for row in block.tolist())
