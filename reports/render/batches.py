"""Records for another program, written a batch at a time so that few are ever in memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..output_files import opened
from .records import Format, Record, render


def write_batches(
    columns: list[str], batches: Iterable[Sequence[Record]], format: Format, out: Path | None
) -> None:
    """The same text as `render` gives for all the records at once."""
    with opened(out) as file:
        for number, (first, *others) in enumerate(batches):
            text = render([{**dict.fromkeys(columns), **first}, *others], format)
            opening, _, rows = text.partition("\n")  # The heading, or the bracket.
            if format is Format.json:
                file.write((",\n" if number else "[\n") + rows.removesuffix("\n]\n"))
            else:
                file.write(rows if number else f"{opening}\n{rows}")
        file.write("\n]\n" if format is Format.json else "")
