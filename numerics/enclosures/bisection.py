"""Cover a set with cells, by dividing each until it is settled or the work is used up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from flint import fmpq

from ...theory.work import spend

Cell = TypeVar("Cell")
Piece = tuple[fmpq | None, fmpq | None]  # A closed interval; None is an infinite end.

HALF_LINES: tuple[Piece, ...] = ((None, fmpq(0)), (fmpq(0), None))


class Bisection(Generic[Cell]):
    """Yields at most `most` cells, for `steps` of work each. One that is not divided is settled.

    `is_complete` says that the loop ended with every cell settled.
    """

    def __init__(
        self, cells: Iterable[Cell], most: int, *, steps: int = 0, widest_first: bool = False
    ) -> None:
        self._pending, self._most, self._steps = deque(cells), most, steps
        self._next = self._pending.popleft if widest_first else self._pending.pop
        self.is_complete = False

    def __iter__(self) -> Iterator[Cell]:
        for _ in range(self._most):
            if not self._pending:
                break
            spend(self._steps)
            yield self._next()
        self.is_complete = not self._pending

    def go_deep(self) -> None:
        """From here on, take the newest cell first."""
        self._next = self._pending.pop

    def divide(self, *parts: Cell) -> None:
        """Put these in place of the cell in hand."""
        self._pending += parts


def halfway(left: Any, right: Any) -> Any:
    """The midpoint; for a piece that runs from beyond 0 to infinity, twice as far out."""
    if left is None:
        return 2 * right - 1
    return 2 * left + 1 if right is None else (left + right) / 2


def cuts_that_settle(
    settles: Callable[[Any, Any], bool | None],
    cut: Callable[[Any, Any], fmpq],
    most: int,
    farthest: int,
    pieces: Iterable[Piece] = HALF_LINES,
) -> list[fmpq] | None:
    """Where the pieces were cut so that all are settled, or None if `most` of them did not do.

    `settles` is None for a piece to be cut. The search ends at False, or at a cut too far out.

    >>> cuts_that_settle(lambda a, b: b - a <= 1 or None, halfway, 9, 9, [(fmpq(0), fmpq(3))])
    [3/4, 3/2, 9/4]
    """
    bisection, cuts = Bisection(pieces, most), []
    for left, right in bisection:
        if verdict := settles(left, right):
            continue
        if verdict is False or abs(place := cut(left, right)) > farthest:
            return None
        cuts.append(place)
        bisection.divide((left, place), (place, right))
    return sorted(cuts) if bisection.is_complete else None
