"""Bounds on Delta = p - 2 w r_1 + w r_0: on a cell, beyond a point, and in the limit."""

from typing import NamedTuple

from flint import arb, fmpq

from ...enclosures.logit import place
from ...enclosures.ranges import Range, hull
from .bounds import at_least, at_most, from_range
from .document import Document, ascending, choice, field, number, require
from .enclosures import ZERO, Enclosures, pieces


class DeltaCell(NamedTuple):
    start: fmpq
    end: fmpq
    least_delta: arb


def cell_bound(known: Enclosures, start: fmpq, end: fmpq) -> arb:
    """A lower bound of Delta on [start, end] (step 4)."""
    left, right = known.at(start), known.at(end)
    r0, r1, r2 = (x.union(y) for x, y in zip(left.r, right.r, strict=True))  # Each r_k falls.
    w, half = arb(start).union(arb(end)), arb((end - start) / 2)
    slope = r0 - 2 * r1 + w * (2 * r1 * (r2 - r1) - r0 * (left.lower_r1.union(right.lower_r1) - r0))
    from_left = left.delta + half * slope.lower().min(0)
    from_right = right.delta - half * slope.upper().max(0)
    by_monotony = known.p - 2 * left.r[1] * end + right.r[0] * start
    return from_left.min(from_right).max(by_monotony)


def tail_range(known: Enclosures, cuts: list[fmpq], trend: str) -> Range:
    """Q up to the last cut. If it falls, only its upper bound is used: that of the first piece."""
    below = pieces(cuts[:1] if trend == "falling" else cuts)[:-1]
    return hull(*(known.Q(*piece) for piece in below))


def tail_bound(known: Enclosures, start: fmpq, cuts: list[fmpq], trend: str) -> arb:
    """A lower bound of Delta for all w >= start, from Q up to the last cut (step 5)."""
    require(len(cuts) > 0, "the tail has no cut")
    Q, k0 = tail_range(known, cuts, trend), place(arb(cuts[-1])).kappa
    require(Q.high.is_finite(), "Q is not bounded above near kappa = 0")
    here, S = known.at(start), known.s + Q.high
    require(start * (k0 - here.r[1]) >= 1, "the tail starts too early for its cut")
    growth = known.at(ZERO).M1 / here.M1
    if trend == "falling":
        require(known.Q.falls(pieces(cuts)[:-1]), "Q is not shown to fall near kappa = 0")
        beyond_half = growth * (-start * k0 / 2).exp()
        has_room = start * here.r[1] <= (S + 1) * (1 - 4 * beyond_half)
        require(has_room, "the fall of Q does not outweigh the mass above the cut")
        return arb(known.limit - Q.high)
    beyond: arb = growth * (-start * k0).exp()
    return eventual_bound(known, Q) - 2 * beyond * arb(k0 * start + S)


def eventual_bound(known: Enclosures, Q: Range) -> arb:
    """What the tail's bound tends to, for an ever later start."""
    least = Q.low if Q.low > -known.s else -known.s
    return arb(known.limit - 2 * Q.high + least)


def verify_cover(
    known: Enclosures, draft: Document, start: fmpq
) -> tuple[list[DeltaCell], Document]:
    """Delta >= 0 for all w >= start, by cells that join up and then a tail."""
    entries, tail = field(draft, "cells", list), field(draft, "tail", dict)
    spans = [(number(entry, "from"), number(entry, "to")) for entry in entries]
    reached = start
    for index, (left, right) in enumerate(spans, 1):
        require(left == reached, f"there is a gap or an overlap before cell {index}")
        require(left < right, f"cell {index} is empty")
        reached = right
    require(number(tail, "from") == reached, "there is a gap or an overlap before the tail")

    trend = choice(tail, "trend", "falling", "any")
    beyond = tail_bound(known, reached, ascending(tail, "cuts"), trend)
    require(beyond >= 0, "Delta >= 0 is not shown in the tail")
    cells, proven = [], []
    for index, (entry, span) in enumerate(zip(entries, spans, strict=True), 1):
        bound = cell_bound(known, *span)
        require(bound >= 0, f"Delta >= 0 is not shown on cell {index}")
        cells.append(DeltaCell(*span, bound))
        proven.append({"from": entry["from"], "to": entry["to"], "delta_at_least": at_least(bound)})
    choices = {name: tail[name] for name in ("from", "cuts", "trend")}
    return cells, {"cells": proven, "tail": choices | least_delta(known, tail, beyond)}


def least_delta(known: Enclosures, saved: Document, bound: arb) -> Document:
    """A lower bound of Delta, and the term that the range of Q took from p/2 - a - 2."""
    names = ("Q_term_at_most", "delta_at_least")
    return from_range(saved, names, at_most(known.delta - bound), at_least(bound))


def verify_stein(known: Enclosures, draft: Document) -> Document:
    return verify_cover(known, draft, ZERO)[1]
