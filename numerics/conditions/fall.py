"""A witness that phi is not monotone, for a prior that (3.39) does not cover."""

import math
from contextlib import suppress
from itertools import pairwise

from ...theory.errors import PrecisionError
from ...theory.priors.prior import Prior
from ...theory.work import MILLION, at_most
from ..quantities.functions import phi

_STEPS = 4 * MILLION
_DIGITS = 12


def fall_of_phi(prior: Prior, p: int) -> tuple[int, int] | None:
    """phi rises from 0 until w is about p/2 + a, so a fall is sought from there on.

    >>> from shrinkproof import u_shaped
    >>> fall_of_phi(u_shaped(0, 0.5, "exp(-kappa)"), 10)
    (11, 14)
    """
    start = max(p / 2 + float(prior.a), 0) + 1
    places = [start + math.sqrt(start) * step for step in (1, 2, 3, 5, 8, 16, 64, 1024)]
    ws = [math.ceil(w) for w in places]
    with suppress(PrecisionError), at_most(_STEPS, traced=False):
        found = zip(ws, phi(prior, p, ws, digits=_DIGITS, method="ball"), strict=True)
        for (w, value), (later, lower) in pairwise(found):
            if value - lower > 2 * (value.error + lower.error):
                return w, later
    return None
