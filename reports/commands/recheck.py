"""`shrinkproof recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .certify import emit_result
from .common import Status


def command(
    file: Annotated[Path, options.read("From certify --save.")],
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Verify a saved certificate, computing every enclosure again.

    Exit status: 0 accepted, whichever its verdict; 1 rejected; 2 not a certificate.
    """
    from ...numerics.certificates.recheck import recheck

    result = recheck(file)
    emit_result(result, [result.record()], format, out)
    raise typer.Exit(Status.DONE if result.accepted else Status.REFUTED)
