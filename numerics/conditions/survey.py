"""Proven bounds on max H2 and H1(1), by bisecting (0, 1) until H is monotone or all but level.

Nothing is sampled, so a spike cannot slip between two points, however narrow it is.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import sympy as sy
from flint import arb

from ...theory.formulas.special import abramowitz, hyperu, log_ratio
from ...theory.precision import working_precision
from ..arithmetic.balls import INFINITY
from ..enclosures.bisection import halfway
from ..enclosures.ranges import Range
from .cells import Arc, Curve, gap, open_ends

_BITS = 192
_TOLERANCE_BITS = 70
_NARROWEST_BITS = 150
_WORK = 150_000  # Cells, times the operations in H.
_COSTLY = {hyperu: 1_500, abramowitz: 3_000, log_ratio: 600}


class Survey(NamedTuple):
    """`runs` has the directions in which H is proven to move, in order.

    `is_complete` says that every turn of H larger than the tolerance has a cell of its own.
    """

    cells: tuple[Arc, ...]
    max_H2: Range
    H1_at_1: Range
    is_complete: bool
    runs: list[int]
    above_H: arb

    @property
    def is_monotone(self) -> bool:
        return len(self.runs) < 2 and all(cell.is_monotone for cell in self.cells)


@lru_cache(maxsize=256)
def survey(split_H: sy.Expr) -> Survey:
    """
    >>> from shrinkproof import u_shaped
    >>> found = survey(u_shaped(h="2 + sin(6*kappa)").split_H)
    >>> found.runs, [round(float(end), 10) for end in found.H1_at_1]
    ([1, -1, 1, -1], [-2.1673505517, -2.1673505517])
    """
    cost = 10 + sy.count_ops(split_H) + sum(c * len(split_H.atoms(f)) for f, c in _COSTLY.items())
    budget = _WORK // cost
    with working_precision(_BITS):
        curve, start = Curve(split_H), arb(1) / 1024  # No cut then lands on a round number.
        cells, spent = [curve.arc(-INFINITY, start), curve.arc(start, INFINITY)], 0
        while True:
            sweep = _Sweep(curve, cells)
            unsettled = {i for i, cell in enumerate(cells) if sweep.is_coarse(cell)}
            deciding = {i for i in unsettled if sweep.may_decide(i)}
            crowded = {i for i in unsettled if not cells[i].isolated}
            wanted = deciding | crowded if spent < budget // 2 else deciding
            cuts = {i: cut for i in wanted if (cut := _cut(cells[i])) is not None}
            spent += 2 * len(cuts) + len(cells) // 25
            if not cuts or spent > budget:
                complete = not any(_cut(cells[i]) is not None for i in crowded)
                moves = (move for cell in cells for move in _net_move(curve, cell))
                runs = [direction for direction, _ in groupby(moves)]
                return Survey(tuple(cells), sweep.max_H2, sweep.H1_at_1, complete, runs, sweep.top)
            cells = _refined(curve, cells, cuts)


def least_up_to(split_H: sy.Expr, u: arb) -> Range:
    """Bounds on the infimum of H up to a place, which is known far more closely than they are."""
    cells = [cell for cell in survey(split_H).cells if cell.left < u.mid()]
    with working_precision(_BITS):
        curve = Curve(split_H)
        last = cells.pop()
        last = last._replace(right=u.mid()) if last.is_monotone else curve.arc(last.left, u.mid())
        return _Sweep(curve, [*cells, last]).H1_at_1


def _net_move(curve: Curve, cell: Arc) -> Iterable[int]:
    """A jump against the slope lies in a cell that is not monotone, and shows only at its ends."""
    if cell.is_monotone:
        return cell.moves
    before, after = curve.at(cell.left), curve.at(cell.right)
    if after.low > before.high:
        return [1]
    return [-1] if after.high < before.low else []


def _refined(curve: Curve, cells: list[Arc], cuts: dict[int, arb]) -> list[Arc]:
    """Cut some cells in two, and join neighbours on which H moves the same way."""
    refined: list[Arc] = []
    for index, whole in enumerate(cells):
        parts = [whole]
        if index in cuts:
            parts = [curve.arc(whole.left, cuts[index]), curve.arc(cuts[index], whole.right)]
        for cell in parts:
            if refined and cell.is_monotone and cell.moves == refined[-1].moves:
                cell = cell._replace(left=refined.pop().left)
            refined.append(cell)
    return refined


def _cut(cell: Arc) -> arb | None:
    """None at the limits of the search."""
    cut: arb = halfway(*open_ends(cell.left, cell.right)).mid()
    if cell.left.is_finite() and cell.right.is_finite():
        return cut if cell.right - cell.left > (1 + abs(cell.left)) / 2**_NARROWEST_BITS else None
    return cut if abs(cut) < 2 ** (_TOLERANCE_BITS + 1) else None


class _Sweep:
    """One pass from 0 to 1, keeping a bound on each side of the running infimum."""

    def __init__(self, curve: Curve, cells: list[Arc]) -> None:
        self._cells = cells
        floor, ceiling = curve.at(-INFINITY)
        at_zero = ceiling
        least_rise = most_rise = size = arb(0)
        self._floors, peaks = [], []
        for cell in cells:
            low, high = curve.at(cell.right)
            self._floors.append(floor)
            peaks.append(high if cell.is_monotone else cell.span.high)
            if not cell.is_monotone:
                most_rise = max(most_rise, gap(cell.span.high, floor), cell.rise)
                floor = min(floor, cell.span.low)
            elif 1 in cell.moves:
                most_rise = max(most_rise, gap(high, floor))
            elif cell.moves:
                floor = min(floor, low)
            least_rise, ceiling = max(least_rise, -gap(ceiling, low)), min(ceiling, high)
            size = max(size, low, -high)
        self._peaks = [*accumulate(reversed(peaks), max)][::-1]  # The highest H from each cell on.
        self.top = max(at_zero, self._peaks[0])
        self.max_H2, self.H1_at_1 = Range(least_rise, most_rise), Range(floor, ceiling)
        self._tolerance = (min(size, arb(1)) / 2**_TOLERANCE_BITS).upper()

    def is_coarse(self, cell: Arc) -> bool:
        return not cell.is_monotone and gap(cell.span.high, cell.span.low) > self._tolerance

    def may_decide(self, index: int) -> bool:
        """Whether the lowest H, or either end of its greatest rise, could lie in this cell."""
        low, high = self._cells[index].span
        rise = max(gap(high, self._floors[index]), gap(self._peaks[index], low))
        return bool(low < self.H1_at_1.high or rise > self.max_H2.low or high == INFINITY)
