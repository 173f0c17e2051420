"""From a draft's choices to the certificate that they prove."""

from collections.abc import Callable

from ....theory import limits
from ....theory.errors import PrecisionError
from ....theory.precision import exclusive
from ....theory.priors.parse import parse_prior
from ....theory.priors.prior import Prior
from ...engines.ball.moments import proving
from .bounds import at_least
from .closed_forms import verify_baranchik, verify_closed_form
from .document import FORMAT, MOST_BITS, VERSION, Document, Rejected, choice, count, field, require
from .enclosures import Enclosures
from .exact_risk import verify_exact_risk
from .refutations import (
    verify_admissibility,
    verify_bounded,
    verify_dip,
    verify_negative_tail,
    verify_witness,
)
from .stein import verify_stein

Routes = dict[str, tuple[str, Callable[[Enclosures, Document], Document]]]

# Each route's verdict, and the steps that prove it.
ROUTES: Routes = {
    "closed-form": ("minimax", verify_closed_form),
    "baranchik": ("minimax", verify_baranchik),
    "stein": ("minimax", verify_stein),
    "exact-risk": ("minimax", verify_exact_risk),
    "witness": ("not-minimax", verify_witness),
    "tail": ("not-minimax", verify_negative_tail),
    "bounded": ("not-minimax", verify_bounded),
    "admissibility": ("not-minimax", verify_admissibility),
}
# Likewise for Stein's condition, Delta >= 0 for all w.
STEIN_ROUTES: Routes = {
    "closed-form": ("holds", verify_closed_form),
    "baranchik": ("holds", verify_baranchik),
    "stein": ("holds", verify_stein),
    "dip": ("fails", verify_dip),
    "tail": ("fails", verify_negative_tail),
    "bounded": ("fails", verify_bounded),
}
_NEED_NO_H = ("bounded", "admissibility")


def verify(
    draft: Document,
    enclosures: Callable[[Prior, int, int], Enclosures] = Enclosures,
    routes: Routes = ROUTES,
) -> Document:
    """The certificate that a draft proves. Raises Rejected, or InputError if it is malformed.

    Only the prior, p and the choices of points are read. The verdict and every bound are computed,
    and each bound is left as a `Bound`.
    `enclosures` lets a caller share those that it has already made for the same prior, p and bits.
    """
    text, p = field(draft, "prior", str), count(draft, "p", 1, limits.DIMENSION)
    route, bits = choice(draft, "route", *routes), count(draft, "bits", 32, MOST_BITS)
    verdict, verify_route = routes[route]
    with exclusive():
        prior = parse_prior(text).bind(p=p)
        require(not prior.parameters, "the prior has a parameter without a value")
        require(not prior.support or route in _NEED_NO_H, "this route needs h > 0 on all of (0, 1)")
        try:
            with proving(bits + Enclosures.GUARD_BITS):
                known = enclosures(prior, p, bits)
                mass = at_least(known.mass)
                proof = verify_route(known, draft)
        except PrecisionError as error:
            raise Rejected(str(error)) from None
    header = {"format": FORMAT, "version": VERSION, "prior": text, "p": p, "verdict": verdict}
    return header | {"route": route, "bits": bits, "M0_at_least": mass} | proof
