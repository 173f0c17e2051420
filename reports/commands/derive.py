"""`shrinkproof derive`."""

from ..output_files import write_text
from ..render.records import Format
from . import options
from .common import emit


def command(
    prior: options.Prior,
    p: options.Dimension = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Derive a prior's closed-form conditions for minimaxity.

    It gives H, H1, H2, the assumptions and the tail. Parameters that are left out stay
    symbolic, and so does p.
    """
    from ..api.derivation import derive

    found, chosen = derive(prior, p), Format.of(format, out)
    if chosen.is_for_programs:
        emit(found.records(), chosen, out)
    elif chosen is not Format.text:  # On a page, a wide record reads better as two columns.
        cells = (item for record in found.records() for item in record.items())
        emit([{"item": k, "value": v} for k, v in cells if v is not None], chosen, out)
    else:
        write_text(out, f"{found}\n")
