"""A certificate's results: how each is written, and what a saved file may say in its place.

No verdict depends on this module. It keeps a file from showing numbers that were not proven. The
drift between one release of the ball engine and the next is allowed for only on the weaker side.
"""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from flint import arb

from ...arithmetic.balls import PLUS_MINUS
from .document import BOUND_DIGITS, Document, rounded_down, rounded_up

_WRITTEN = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?(e-?[0-9]{1,16})?")
_DRIFT, _RADII = 1e-7, 1024  # Relative to a result's size, and to its ball's radius.


class Bound(NamedTuple):
    """A result rounded outwards. Any release would have rounded some number in `window`."""

    text: str
    window: arb
    is_upper: bool
    may_be_weaker: bool = False

    def unrounded(self, saved: object) -> arb | None:
        """The numbers that round outwards to a saved one."""
        if not (isinstance(saved, str) and _WRITTEN.fullmatch(saved)):
            return None
        value = Decimal(saved)
        unit = arb(f"1e{value.adjusted() + 1 - BOUND_DIGITS}") if value else arb(0)
        return arb(saved).union(arb(saved) + (-unit if self.is_upper else unit))

    def implies(self, saved: str) -> bool:
        """Whether a saved decimal is proven. The ball's width, which the file sets, is no help."""
        ours, theirs = Decimal(self.text), Decimal(saved)
        return ours <= theirs if self.is_upper else theirs <= ours

    def is_near(self, saved: object) -> bool:
        if (numbers := self.unrounded(saved)) is None:
            return False
        is_weaker = numbers > self.window if self.is_upper else numbers < self.window
        return numbers.overlaps(self.window) or (self.may_be_weaker and is_weaker)


def _bound(ball: arb, is_upper: bool, drift: arb | None) -> Bound:
    drift = abs(ball) * _DRIFT + ball.rad() * _RADII if drift is None else drift
    text = rounded_up(ball) if is_upper else rounded_down(ball)
    return Bound(text, ball + drift * PLUS_MINUS, is_upper)


def at_least(ball: arb, drift: arb | None = None) -> Bound:
    return _bound(ball, False, drift)


def at_most(ball: arb) -> Bound:
    return _bound(ball, True, None)


def from_range(
    saved: Document, names: tuple[str, str], term: Bound, result: Bound, weight: arb | int = 1
) -> Document:
    """A term that comes from a range of H or Q, and a result that is a constant - weight * term.

    A better engine narrows a range by any amount. So the saved term may be weaker than ours, and
    the saved result must then be weaker by just what follows from it.
    """
    earlier = term.unrounded(saved.get(names[0]))
    if earlier is not None and not earlier.overlaps(term.window):
        result = result._replace(window=result.window + weight * (term.window - earlier))
    return {names[0]: term._replace(may_be_weaker=True), names[1]: result}


def written(part: Any) -> Any:
    """The same document, with each result as its text."""
    if isinstance(part, dict):
        return {name: written(value) for name, value in part.items()}
    if isinstance(part, list):
        return [*map(written, part)]
    return part.text if isinstance(part, Bound) else part
