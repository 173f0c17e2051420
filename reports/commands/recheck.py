"""`shrinkproof recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from ..output_files import write_text
from ..render.records import Format
from . import options
from .certify import emit_result
from .common import Status


def command(
    file: Annotated[Path, options.read("From certify --save.")],
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Verify a saved certificate, computing every enclosure again.

    As LaTeX, an accepted certificate is a theorem with a short proof, as from `certify`.

    Exit status: 0 accepted, whichever its verdict; 1 rejected; 2 not a certificate.
    """
    from ...numerics.certificates.recheck import recheck

    result = recheck(file)
    if result.decision is not None and Format.of(format, out) is Format.latex:
        from ..render.theorem import latex

        write_text(out, latex(result.decision))
    else:
        emit_result(result, [result.record()], format, out)
    raise typer.Exit(Status.DONE if result.accepted else Status.REFUTED)
