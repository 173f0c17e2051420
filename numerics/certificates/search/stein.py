"""Find where the tail can start, and cells on which Delta >= 0 before it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from ...ball.logit import place
from ..verifier.document import Document, Rejected
from ..verifier.enclosures import ZERO, Enclosures
from ..verifier.stein import cell_bound, limit_bound, tail_bound
from .state import NeedsPrecision, Search, between, short, shown, text

# Values of logit(kappa). A negative limit needs no moments, so its cut may lie much deeper.
_CUTS = [fmpq(-n) for n in (0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 45, 70, 110, 170, 260, 400, 640)]
_NEGATIVE_CUTS = [-(fmpq(10) ** n) for n in (0, 1, 2, 3, 5, 10, 30, 100)]
HORIZON = fmpq(10) ** 290
_DOUBLINGS = 14
_EVEN_STEPS = 60


class Tail(NamedTuple):
    start: fmpq
    cut: fmpq
    trend: str


def find_tail(search: Search) -> Tail | None:
    """A point beyond which Delta >= 0, as early as can be seen."""
    known = search.known
    for cut, trend in _promising_cuts(known):
        k0 = place(arb(cut)).kappa
        start = short(2 * (known.s + known.Q(None, cut).high + 4) / k0)
        for _ in range(_DOUBLINGS):
            start = short(max(start, fmpq(2 * known.p)))
            search.delta(start)
            with suppress(Rejected):
                if tail_bound(known, start, cut, trend) >= 0:
                    return Tail(start, cut, trend)
            start *= 2 if start * k0 < 10**4 else 100
    return None


def _promising_cuts(known: Enclosures) -> Iterator[tuple[fmpq, str]]:
    """Cuts at which the tail's bound would be met for a late enough start; a few of each trend."""
    tries = {"any": 3, "falling": 2}
    for cut in _CUTS:
        Q = known.Q(None, cut)
        if not known.limit - Q.high >= 0:
            continue
        least_Q = Q.low if Q.low > -known.s else -known.s
        trend = "any" if known.limit - 2 * Q.high + least_Q > 0 else "falling"
        if tries[trend] and (trend == "any" or known.Q_slope(None, cut).high <= 0):
            tries[trend] -= 1
            yield cut, trend


def find_negative_tail(known: Enclosures) -> Document | None:
    """A draft that shows Delta < 0 for all large w."""
    for trend in ("any", "rising"):
        for cut in _NEGATIVE_CUTS:
            with suppress(Rejected):
                limit_bound(known, cut, trend)
                return {"route": "tail", "cut": text(cut), "trend": trend}
    return None


def scan(search: Search, end: fmpq) -> None:
    """Sample Delta at doubling w, later faster, up to `end` or until just past a dip."""
    w, deepest, since = fmpq(search.known.p, 2), 0.0, 0
    for step in range(10**3):
        if w >= end or since == 3:
            return
        gain = search.gain(w) if search.delta(w) < 0 else 0.0
        deepest, since = (gain, 0) if gain < deepest else (deepest, since + (deepest < 0))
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
                raise NeedsPrecision(_too_close(search.delta(w), w))
        pending.append(between(left, right))
    return reached[::-1]


def _too_close(delta: arb, w: fmpq) -> str:
    return f"Delta is within {shown(delta.abs_upper(), 1)} of 0 at w = {shown(w)}"


def written(ends: list[fmpq], tail: Tail) -> Document:
    return {
        "cells": [{"from": left, "to": right} for left, right in pairwise(map(text, ends))],
        "tail": {"from": text(tail.start), "cut": text(tail.cut), "trend": tail.trend},
    }
