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

    Example: derive 'log_adjusted(a=0)' -p 10

    It gives H, H1, H2, the assumptions, the conditions and admissibility. Parameters that are left
    out stay symbolic, and so does p. The output then splits into cases where a parameter decides
    the shape of H, and JSON and CSV have one record a case. A rate, as in exp(-c/kappa), keeps the
    sign that it has at c = 1; write -c for the other.

    The shrinkage factor phi is called monotone if H + (1-b) kappa/(1-kappa) is shown not to
    increase. It is called not monotone if (3.39) holds and H(0+) = 0, or if enclosures prove that
    it falls somewhere.

    If t = lambda^2 has the density K t^(-a-1) L(t), the last section says which results of the
    horseshoe paper cover the prior. "No" means that the hypotheses fail, and not the conclusion. A
    power of t that is hidden in L is first moved into a. Each result needs a proper prior, and
    also:

    \b
    Assumption 2.1            L is bounded, and stays above some c0 > 0 for large
                              t.
    Theorems 3.1-3.3, exact-risk theorem
                              Assumption 2.1, and 1/2 <= a < 1.
    (3.6), ABOS theorem       Assumption 2.1, and a = 1/2.
    Theorem 3.4               The same, with L non-decreasing.
    (4.11), (4.14)            1/2 < a < 1; or a = 1/2, and L/sqrt(log t) tends to
                              0.

    In records, tail_provenance marks where each of these reconstructed statements comes from.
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
