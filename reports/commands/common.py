"""The exit statuses and output that the commands share."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import TypeVar

from ..output_files import write_text
from ..render.records import UNLIMITED_WIDTH, Format, Record, printable, render

Item = TypeVar("Item")


class Status(IntEnum):
    DONE = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def emit(records: Sequence[Record], format: Format | None, out: Path | None = None) -> None:
    """Send records to a file, or to standard output."""
    is_terminal = out is None and sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else UNLIMITED_WIDTH
    write_text(out, render(records, Format.of(format, out), width))


def say(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr)


def with_progress(label: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """Show a progress bar on standard error, if a person is watching. A list needs no `total`."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    # The spinner and the clock show life during one long item.
    columns = (SpinnerColumn(), *Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(items, total, description=label)
