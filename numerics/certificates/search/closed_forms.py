"""Cut (0, 1) into pieces on which the shape of H or Q can be seen."""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sy
from flint import fmpq

from ..verifier.closed_forms import closed_form_bound
from ..verifier.document import Document
from ..verifier.enclosures import Enclosures, Function, Range, constant, pieces
from .state import between, text

# Each place is a value of logit(kappa).
_MOST_PIECES = 48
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


def _cuts(f: Function, sign: int) -> list[str] | None:
    """Cuts between which the slope has this sign or is 0, if a few are enough."""

    def signed(left: fmpq | None, right: fmpq | None) -> Range:
        low, high = f.slope(left, right)
        return Range(low, high) if sign > 0 else Range(-high, -low)

    if any(signed(u, u).high < 0 for u in _GLANCE):
        return None
    cuts = [fmpq(0)]
    pending: list[tuple[fmpq | None, fmpq | None]] = [*pieces(cuts)]
    while pending:
        left, right = pending.pop()
        low, high = signed(left, right)
        if low >= 0:
            continue
        if left is None or right is None:  # Approach an end of (0, 1) in long strides.
            cuts.append(4 * min(cuts) - 2 if left is None else 4 * left + 2)
        else:
            cuts.append(between(left, right))
        if high < 0 or len(cuts) > _MOST_PIECES or abs(cuts[-1]) > _FURTHEST:
            return None
        pending += [(left, cuts[-1]), (cuts[-1], right)]
    return [text(cut) for cut in sorted(cuts)]
