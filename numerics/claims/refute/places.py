"""Where to look along one name: an even spread, landmarks, and ever farther towards each end."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.functions import exp
from ...enclosures.zeros import inward
from .slack import Place

_TEN = fmpq(10)
_MODERATE = 6  # Decades on either side of 1.
WALK = [2**n for n in range(12)]  # In decades.
_TOWER = [2**n for n in range(2, 9)]


class Stretch(NamedTuple):
    """Rational ends just inside those of a span; None is infinite. An integer may be at an end."""

    lo: fmpq | None
    hi: fmpq | None
    is_integer: bool

    @classmethod
    def of(cls, lo: sy.Expr, hi: sy.Expr, is_integer: bool) -> "Stretch":
        first, last = (None if e.is_infinite else fmpq(int(e.p), int(e.q)) for e in inward(lo, hi))
        return cls(first, last, is_integer)

    def inside(self, places: Iterable[fmpq]) -> list[fmpq]:
        """In order, each once."""
        slack = fmpq(1, 2) if self.is_integer else 0
        return sorted(
            place
            for place in {fmpq(x.floor()) if self.is_integer else x for x in places}
            if (self.lo is None or self.lo - slack < place)
            and (self.hi is None or place < self.hi + slack)
        )

    @lru_cache(maxsize=64)  # noqa: B019
    def spread(self, dense: bool) -> list[fmpq]:
        """Evenly, and by ratio from each end and from 0."""
        distances = _DENSE if dense else _SPARSE
        origins = {end for end in (self.lo, self.hi) if end is not None}
        if (self.lo is None or self.lo < 0) and (self.hi is None or self.hi > 0):
            origins.add(fmpq(0))
        places = [origin + side * d for origin in origins for side in (1, -1) for d in distances]
        if self.lo is not None and self.hi is not None:
            places += between(self.lo, self.hi, 127 if dense else 7, evenly=True)
        return self.inside([*places, *origins])

    def towards(self, side: int, decades: int) -> fmpq | None:
        """So many decades on the way to the upper end (side 1) or the lower, if that is inside."""
        end, other = (self.hi, self.lo) if side > 0 else (self.lo, self.hi)
        if end is None:
            is_far = other is not None and side * other > _TEN**_MODERATE
            place = _TEN**decades * (other if other and is_far else side)
        elif self.is_integer:
            return None
        else:
            width = fmpq(1) if other is None else min(abs(end - other), fmpq(1))
            place = end - side * width / _TEN**decades
        return next(iter(self.inside([place])), None)

    def tower(self, side: int) -> list[Place]:
        """Beyond all fractions, towards 0 or infinity. The decades of its logarithm double."""
        end = self.hi if side > 0 else self.lo
        if self.is_integer or end not in (None, 0):
            return []
        way = 1 if end is None else -1
        return [way * side * exp(way * sy.Integer(10) ** n) for n in _TOWER]


def between(lo: fmpq, hi: fmpq, count: int, evenly: bool = False) -> list[fmpq]:
    """Short decimals, by ratio if the ends differ in scale.

    >>> between(fmpq(0), fmpq(1), 3), between(fmpq(1), fmpq(10**8), 1)
    ([1/4, 1/2, 3/4], [10000])
    """
    shares = [fmpq(n, count + 1) for n in range(1, count + 1)]
    if not evenly and lo * hi > 0 and not fmpq(1, 4) < hi / lo < 4:
        places = [(lo * arb(hi / lo) ** share).mid().fmpq() for share in shares]
        return [_rounded(place, abs(place)) for place in places]
    return [_rounded(lo + (hi - lo) * share, (hi - lo) * shares[0]) for share in shares]


def _rounded(place: fmpq, step: fmpq) -> fmpq:
    unit = _TEN ** (math.floor((step.p.bit_length() - step.q.bit_length()) * math.log10(2)) - 2)
    return fmpq((place / unit + fmpq(1, 2)).floor()) * unit


def around(landmarks: Iterable[fmpq], dense: bool) -> list[fmpq]:
    """Each landmark, and its surroundings on several scales."""
    shares = [_TEN**-n for n in ((1, 2, 4, 8, 12) if dense else ())]
    offsets = [fmpq(0), *shares, *(-share for share in shares)]
    return [mark * (1 + offset) for mark in landmarks for offset in offsets]


_SPARSE = [fmpq(1, 1000), fmpq(1, 10), *(fmpq(n, 2) for n in (1, 2, 4, 7, 12, 20, 60)), fmpq(1000)]
_DECADES = [_TEN**k for k in range(-_MODERATE, _MODERATE)]
_DENSE = [
    *(fmpq(n, 10) * decade for decade in _DECADES for n in (10, 14, 20, 30, 45, 70)),
    *(fmpq(n, 8) for n in range(1, 96)),
    *(fmpq(n, 2) for n in range(24, 120)),
]
