"""Find where the tail can start, and cells on which Delta >= 0 before it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from ...enclosures.logit import place
from ...enclosures.ranges import Range, hull
from ..verifier.document import Document, Rejected
from ..verifier.enclosures import ZERO, Enclosures
from ..verifier.refutations import limit_bound
from ..verifier.stein import cell_bound, eventual_bound, tail_bound, tail_range
from .state import NeedsPrecision, Search, between, short, shown, text

# Values of logit(kappa). A negative limit needs no moments, so its cut may lie much deeper.
_CUTS = [fmpq(-n) for n in (0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 80, 150, 300, 600, 1500, 5000)]
_NEGATIVE_CUTS = [-(fmpq(10) ** n) for n in (0, 1, 2, 3, 5, 10, 30, 100)]
HORIZON = fmpq(10) ** 290
_EARLY_CUT = fmpq(-2)
_LEAST_STEP = fmpq(1, 100)
_MOST_CUTS = 20_000
_STARTS = [*(2**n for n in range(10)), 10**4, 10**6, 10**9]
_EVEN_STEPS = 60


class TailStart(NamedTuple):
    start: fmpq
    cuts: list[fmpq]
    trend: str


def find_tail(search: Search) -> TailStart | None:
    """A point beyond which Delta >= 0, as early as can be seen."""
    known = search.known
    for cuts, trend in _promising_cuts(known):
        k0 = place(arb(cuts[-1])).kappa
        first = (2 * (known.s + tail_range(known, cuts, trend).high + 4) / k0).max(2 * known.p)
        for factor in _STARTS if first < HORIZON else ():
            search.delta(start := short(first * factor))
            with suppress(Rejected):
                if tail_bound(known, start, cuts, trend) >= 0:
                    return TailStart(start, cuts, trend)
    return None


def _promising_cuts(known: Enclosures) -> Iterator[tuple[list[fmpq], str]]:
    """Cuts at which the tail's bound would be met for a late enough start; two of each trend."""
    tries = {"any": 2, "falling": 2}
    for cut in _CUTS:
        Q = known.Q(None, cut)
        if tries["any"] and eventual_bound(known, Q) > 0:
            trend, cuts = "any", _extended(cut, _keeps_bound(known, Q))
        elif tries["falling"] and known.limit >= Q.high and known.Q.slope(None, cut).high <= 0:
            trend, cuts = "falling", _extended(cut, lambda *piece: known.Q.slope(*piece).high <= 0)
        else:
            continue
        tries[trend] -= 1
        if len(cuts) > 1:
            yield cuts, trend
        yield [cut], trend


def _extended(cut: fmpq, accepts: Callable[[fmpq, fmpq], bool]) -> list[fmpq]:
    """More cuts towards kappa = 1/2, while Q allows. A piece of Q costs far less than a cell."""
    cuts, step = [cut], fmpq(1)
    while cuts[-1] < _EARLY_CUT and step > _LEAST_STEP and len(cuts) < _MOST_CUTS:
        right = min(cuts[-1] + step, _EARLY_CUT)
        if accepts(cuts[-1], right):
            cuts.append(right)
            step *= 2
        else:
            step /= 2
    return cuts


def _keeps_bound(known: Enclosures, first: Range) -> Callable[[fmpq, fmpq], bool]:
    """Accepts piece after piece, if its range is tight and the tail's bound keeps some room."""
    seen = proven = first  # Q at the cuts alone, and between them too.
    least = eventual_bound(known, first) / 8

    def accepts(left: fmpq, right: fmpq) -> bool:
        nonlocal seen, proven
        piece, ideal = known.Q(left, right), hull(seen, known.Q(right, right))
        is_tight = eventual_bound(known, hull(seen, piece)) > eventual_bound(known, ideal) * 3 / 4
        if not (is_tight and eventual_bound(known, hull(proven, piece)) > least):
            return False
        seen, proven = ideal, hull(proven, piece)
        return True

    return accepts


def find_negative_tail(known: Enclosures) -> Document | None:
    """A draft that shows Delta < 0 for all large w."""
    for trend in ("any", "rising"):
        for cut in _NEGATIVE_CUTS:
            with suppress(Rejected):
                limit_bound(known, cut, trend)
                return {"route": "tail", "cut": text(cut), "trend": trend}
    return None


def scan(search: Search, end: fmpq) -> None:
    """Sample Delta at doubling w, later faster, up to `end` or until just past a new dip."""
    w, deepest, since = fmpq(search.known.p, 2), 0.0, 0
    for step in range(10**3):
        if w >= end or since == 3:
            return
        gain = search.gain(w) if search.delta(w) < 0 and w > search.examined else 0.0
        if gain < 1.1 * deepest:
            deepest, since = gain, 0
        elif deepest < 0:
            since += 1
        w = short(w * 2 ** max(1, (step - _EVEN_STEPS) // 2))


def early_end(known: Enclosures) -> fmpq:
    """With no tail in sight, cells up to here may still reveal a narrow dip."""
    return fmpq(4 * known.p + 100)


def cover(search: Search, end: fmpq) -> list[fmpq]:
    """Ends of cells on which Delta >= 0, from `end` down to 0, or to just after the last dip."""
    known = search.known
    reached, pending = [end], [ZERO, *(w for w in sorted(search.samples) if ZERO < w < end)]
    while pending and not search.delta(reached[-1]) < 0:
        left, right = pending[-1], reached[-1]
        if search.delta(left) < 0:
            if 16 * (right - left) < right and (right - left) ** 2 < max(right, right**2 / 10**6):
                break
        elif cell_bound(known, left, right) >= 0:
            reached.append(pending.pop())
            continue
        for w in (left, right):
            if search.delta(w).contains(0):
                size = shown(search.delta(w).abs_upper(), 1)
                raise NeedsPrecision(f"Delta is within {size} of 0 at w = {shown(w)}")
        pending.append(between(left, right))
    return reached[::-1]


def written(ends: list[fmpq], tail: TailStart) -> Document:
    return {
        "cells": [{"from": left, "to": right} for left, right in pairwise(map(text, ends))],
        "tail": {"from": text(tail.start), "cuts": [*map(text, tail.cuts)], "trend": tail.trend},
    }
