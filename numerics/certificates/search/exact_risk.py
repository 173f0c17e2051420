"""Delta dips below 0 but ends above it: decide by the risk itself, with ever finer rules."""

import math
from collections.abc import Iterator
from itertools import pairwise

from flint import arb, arb_poly, fmpq, fmpq_poly

from ...enclosures.bisection import cuts_that_settle
from ..verifier import exact_risk as series
from ..verifier.document import Document
from ..verifier.enclosures import Enclosures
from ..verifier.stein import DeltaCell, cell_bound
from . import witness
from .state import NeedsPrecision, Search, Stuck, between, short, shown, text

_NODES = (10, 16, 24, 42)  # To a panel. Each gains about a digit.
_LOST_DIGITS = 7  # A rule of n nodes errs by less than 10^(7 - n).
_FARTHEST_BREAK = 2**199  # The verifier takes no longer number.


def drafts(
    search: Search, ends: list[fmpq], cover: Document, *, refutes: bool = True
) -> Iterator[Document]:
    """`ends` and `cover` describe the cells after the last dip. Only one prior `refutes`."""
    known, least = search.known, None
    cells = [DeltaCell(*span, cell_bound(known, *span)) for span in pairwise(ends)]
    for nodes in (n for n in _NODES if 2.5 * n <= known.bits <= 7 * n):
        panel_ends, terms = _rule(known, cells, nodes)
        search.budget.spend(nodes * len(panel_ends), _doing(least))
        f = series.polynomial(series.coefficients(known, panel_ends, nodes, terms))
        least = _least_margin(f)
        if least[0] < 0 and not refutes:
            if least[0] < -(arb(10) ** (_LOST_DIGITS - nodes)):  # No finer rule will make this up.
                raise Stuck("the bound on the risk exceeds p")
        elif least[0] < 0:
            yield witness.at(search, _simplest_norm(f, *least), (-least[0]).max(arb(10) ** -nodes))
        elif (breaks := _breaks(f)) is not None:
            rule = {"panel_ends": [*map(text, panel_ends)], "nodes": nodes, "terms": terms}
            start = {"route": "exact-risk", "positive_from": text(ends[0])}
            yield start | rule | {"breaks": [*map(text, breaks)]} | cover
    reason = f"the finest rule was reached while {_doing(least)}"
    raise NeedsPrecision(reason) if known.bits < 2.5 * _NODES[-1] else Stuck(reason)


def _doing(least: tuple[arb, arb] | None) -> str:
    if least is None:
        return "weighing the dip of Delta in the risk"
    margin, x = least
    close = ""
    if abs(margin) < 1e-4:
        close = ": the prior is on or very near the boundary of minimaxity"
    return (
        f"comparing the risk with p near |beta| = {shown((2 * x).sqrt())}, where its upper bound "
        f"is about p {'+' if margin < 0 else '-'} {shown(abs(margin), 2)}{close}"
    )


def _rule(known: Enclosures, cells: list[DeltaCell], nodes: int) -> tuple[list[fmpq], int]:
    """Panels in sqrt(w) over all the mass that matters to this accuracy, and how many c_k."""
    half_p, reach = known.p / 2, 1.1 * math.sqrt(nodes)
    first, last = max(math.sqrt(half_p) - reach, 0), math.sqrt(float(cells[0].start)) + reach
    terms = math.ceil(min(last**2 - half_p + 2, 2 * series.MOST_TERMS))
    while terms <= series.MOST_TERMS and not series.are_later_terms_positive(known, cells, terms):
        terms += 1 + terms // 4
    products = (last**2 - first**2 + 20) * nodes * terms
    if terms > series.MOST_TERMS or products > 3 * series.MOST_PRODUCTS:
        raise Stuck(
            f"Delta is negative as far out as w = {shown(cells[0].start)}, too far for the series "
            "of the risk, and no beta was found at which the risk exceeds p"
        )
    ends = [fmpq(math.floor(first))]
    while float(ends[-1]) < last:
        ends.append(ends[-1] + short(1.7 / (float(ends[-1]) + 1.6)))
    return ends, terms


def _least_margin(f: fmpq_poly) -> tuple[arb, arb]:
    """Roughly the least value of exp(-x) f(x), which bounds p - risk below, and its x."""
    quick = arb_poly(f)

    def margin(x: arb) -> tuple[arb, arb]:
        return (quick(x) * (-x).exp()).mid(), x

    grid = [margin(arb(step / 3) ** 2) for step in range(3 * math.isqrt(f.degree()) + 3)]
    best = min(grid)
    for before, here, after in zip(grid, grid[1:], grid[2:], strict=False):
        if here <= before and here <= after:
            step = (after[1] - before[1]) / 2
            for _ in range(70):
                step /= 2
                sides = ((here[1] + side).max(0).mid() for side in (step, -step))
                here = min(here, *map(margin, sides))
            best = min(best, here)
    return best


def _simplest_norm(f: fmpq_poly, margin: arb, x: arb) -> fmpq:
    """The norm of fewest digits at which the margin is nearly as negative as at x."""
    for digits in range(2, 40):
        norm = short((2 * x).sqrt(), digits)
        if f(norm**2 / 2) * (-x).exp() < 0.99 * margin:
            break
    return norm


def _breaks(f: fmpq_poly) -> list[fmpq] | None:
    """Points between which Descartes' test shows f >= 0, or None if it may have a root."""

    def settles(left: fmpq, right: fmpq | None) -> bool | None:
        if f(left) < 0:
            return False
        return series.has_no_sign_change(f, left, right) or None

    def cut(left: fmpq, right: fmpq | None) -> fmpq:
        return max(2 * left, fmpq(8)) if right is None else between(left, right)

    if not f.leading_coefficient() > 0:
        return None
    half_line = [(fmpq(0), None)]
    return cuts_that_settle(settles, cut, 2 * series.MOST_BREAKS, _FARTHEST_BREAK, half_line)
