"""`shrinkproof certify`."""

from pathlib import Path
from typing import Annotated, Protocol

import typer

from ..output_files import write_text
from ..render.certificates import certificate_text
from ..render.records import Format, Record, printable
from . import paths
from .common import DimensionOption, FormatOption, OutOption, PriorArgument, Status, emit, say

_BUDGET_HELP = "Enclose the moments at N points at most; 20000 by default."
_STATUS = {"minimax": Status.DONE, "not-minimax": Status.REFUTED, "undecided": Status.UNDECIDED}


class Result(Protocol):
    def record(self) -> Record: ...


def emit_result(result: Result, format: Format | None, out: Path | None) -> None:
    """As text, the result's own lines; in any other format, its record."""
    if Format.of(format, out) is Format.text:
        write_text(out, "".join(f"{printable(line)}\n" for line in str(result).split("\n")))
    else:
        emit([result.record()], format, out)


def command(
    prior: PriorArgument,
    p: DimensionOption = None,
    save: Annotated[
        Path | None,
        paths.option("FILE", "Write the certificate, as JSON.", paths.saved_as(Format.json)),
    ] = None,
    budget: Annotated[str | None, typer.Option(metavar="N", help=_BUDGET_HELP)] = None,
    format: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Prove that the Bayes estimator is minimax, or that it is not.

    Exit status: 0 minimax; 1 not minimax; 2 bad input; 3 undecided.
    """
    from ...numerics.certificates.certify import DEFAULT_BUDGET, certify

    decision = certify(prior, p, budget=DEFAULT_BUDGET if budget is None else budget)
    if save and decision.certificate:
        write_text(save, certificate_text(decision.certificate))
    elif save:
        say(f"{save} was not written: an undecided case has no certificate")
    emit_result(decision, format, out)
    raise typer.Exit(_STATUS[decision.verdict])
