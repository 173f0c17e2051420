"""Cut (0, 1) into pieces on which the shape of H or Q can be seen."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sy
from flint import fmpq

from ...enclosures.bisection import cuts_that_settle, halfway
from ..verifier.closed_forms import closed_form_bound
from ..verifier.document import Document
from ..verifier.enclosures import Enclosures, FunctionBounds, constant
from .state import between, text

# Each place is a value of logit(kappa).
_MOST_PIECES = 96
_FURTHEST = 2000
_GLANCE = [fmpq(u, 3) for u in (-40, -10, -4, -1, 2, 5, 11, 40)]
_EVEN_CUTS = [*map(fmpq, (-200, -50, -20, -10)), *(fmpq(n, 5) for n in range(-30, 31)), fmpq(10)]


def drafts(known: Enclosures) -> Iterator[Document]:
    """The routes that need no value of Delta, where they stand a chance."""
    if _may_fall(known) and (cuts := _cuts(known.Q, -1)) is not None:
        yield {"route": "baranchik", "cuts": cuts}
    b = known.prior.b
    if constant(b) > 0 and constant(b - 1) <= 0 and closed_form_bound(known, sy.S.Zero) >= 0:
        for trend, sign in (("falling", -1), ("rising", 1)):
            if (cuts := _cuts(known.H, sign)) is not None:
                yield {"route": "closed-form", "trend": trend, "cuts": cuts}
                break
        else:
            yield {"route": "closed-form", "trend": "any", "cuts": [*map(text, _EVEN_CUTS)]}


def _may_fall(known: Enclosures) -> bool:
    """A look at Q itself, which saves differentiating it."""
    values = [known.Q(u, u) for u in _GLANCE]
    rises = any(later.low > Q.high for Q, later in pairwise(values))
    return not (rises or values[0].low > known.limit)


def _cuts(f: FunctionBounds, sign: int) -> list[str] | None:
    """Cuts between which the slope has this sign or is 0, if a few are enough."""

    def settles(left: fmpq | None, right: fmpq | None) -> bool | None:
        low, high = f.slope(left, right)
        least, most = (low, high) if sign > 0 else (-high, -low)
        if least >= 0:
            return True
        return False if most < 0 else None

    if any(settles(u, u) is False for u in _GLANCE):
        return None
    cuts = cuts_that_settle(settles, _cut, _MOST_PIECES, _FURTHEST)
    return None if cuts is None else [text(cut) for cut in sorted([fmpq(0), *cuts])]


def _cut(left: fmpq | None, right: fmpq | None) -> fmpq:
    """An end of (0, 1) is approached in long strides."""
    return 2 * halfway(left, right) if left is None or right is None else between(left, right)
