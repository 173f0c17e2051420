"""The options, exit statuses and output that the commands share."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from ..output_files import write_text
from ..render.records import UNLIMITED_WIDTH, Format, Record, printable, render
from . import paths

Item = TypeVar("Item")


class Status(IntEnum):
    DONE = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3


PriorArgument = Annotated[
    str, typer.Argument(metavar="PRIOR", help="Such as half_cauchy or 'u_shaped(a=1/2, b=0.9)'.")
]
DimensionOption = Annotated[str | None, typer.Option("-p", metavar="P", help="The dimension.")]
# Eager, because the callback of --out asks whether it was given.
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="By default text, or what a file's name implies.", is_eager=True),
]
OutOption = Annotated[Path | None, paths.option("FILE", "Write here.", paths.output)]
PlotOption = Annotated[
    Path | None, paths.option("FILE", "Also draw it: PNG, SVG or PDF.", paths.figure)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", min=1, max=256, help="Worker processes; by default one a core."),
]


def emit(records: Sequence[Record], format: Format | None, out: Path | None = None) -> None:
    """Send records to a file, or to standard output."""
    is_terminal = out is None and sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else UNLIMITED_WIDTH
    write_text(out, render(records, Format.of(format, out), width))


def say(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr)


def with_progress(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """Show a progress bar on standard error, if a person is watching."""
    return _tracked(items, total, label) if sys.stderr.isatty() else items


def _tracked(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    # The spinner and the clock show life during one long item.
    columns = (SpinnerColumn(), *Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(items, total, description=label)
