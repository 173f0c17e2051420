"""`shrinkproof recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from . import paths
from .certify import emit_result
from .common import FormatOption, OutOption, Status


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="From certify --save.", callback=paths.source)
    ],
    format: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Verify a saved certificate, computing every enclosure again.

    Exit status: 0 accepted, whichever its verdict; 1 rejected; 2 not a certificate.
    """
    from ...numerics.certificates.recheck import recheck

    result = recheck(file)
    emit_result(result, format, out)
    raise typer.Exit(Status.DONE if result.accepted else Status.REFUTED)
