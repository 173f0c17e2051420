"""`shrinkproof sample`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..output_files import opened
from ..render.records import SEPARATORS, Format, Record
from . import options
from .common import Status, emit, say

if TYPE_CHECKING:
    from ...numerics.inference.sample import Draws

_SAVE = "Write kappa, weight (1 - kappa, with all its digits) and beta, as CSV or TSV."
_METHODS = "Independent draws, or the chain of the paper's Section 5.1."


def command(
    prior: options.Prior,
    y: Annotated[str | None, options.text("LIST", "The observation.", "--y")] = None,
    p: options.Dimension = None,
    norm: Annotated[str | None, options.text("R", "With -p, observe y = (R, 0, ..., 0).")] = None,
    draws: Annotated[str, options.text("N", "Draws to keep.")] = "10000",
    seed: Annotated[int | None, typer.Option(help="By default one is chosen, and shown.")] = None,
    method: Annotated[Literal["exact", "metropolis"], typer.Option(help=_METHODS)] = "exact",
    burn_in: Annotated[str, options.text("N", "Steps the chain discards.")] = "1000",
    rao_blackwell: Annotated[bool, typer.Option(help="Average (1-kappa) y, not beta.")] = True,
    save: Annotated[Path | None, options.saved(_SAVE, *SEPARATORS)] = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Draw from the posterior, with Monte Carlo errors.

    Example: sample half_cauchy --y 3,-1,0.5 --seed 1

    \b
    estimate, error  The Monte Carlo estimate of a posterior mean, and its
                     standard error. With --norm, only beta_1 is shown.
    exact            The same mean by quadrature in doubles, which is not proven.
    ess              The effective sample size of kappa.
    acceptance       The share of the kept steps that moved.
    well_mixed       False, with exit status 3, if ess is below 100 or below 1% of
                     the chain's draws, or if its mean is over five standard
                     errors from the exact one.

    The chain starts at kappa = 1/2, and proposes from Beta(max(a, 1/2), 1/2). Beta is drawn only if
    it is saved or averaged, and then draws times p may not exceed 200 million.
    """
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
    parts = result.mean, result.error, result.exact_mean
    columns = (part[:coordinates].tolist() for part in parts)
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
