"""The one root finder for balls: Newton's method, kept inside a bracket by bisection."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb


class Bracket(NamedTuple):
    """The function is proven negative at `low` and positive at `high`, if they have moved."""

    low: arb
    high: arb
    guess: arb


def inside(low: arb, high: arb) -> arb:
    """A point off centre, to miss a simple root."""
    return ((8 * low + 9 * high) / 17).mid()


def narrowed(
    f: Callable[[arb], tuple[arb, arb]], start: Bracket, steps: int, tolerance: arb | int = 0
) -> Bracket:
    """Close in on a place where f rises through 0. The upper end may be infinite.

    f gives a value and a slope, which may be NaN. The search ends where the value has no proven
    sign, or where Newton's step is within the relative tolerance.
    """
    low, high, x = start
    for _ in range(steps):
        value, slope = f(x)
        if not (value > 0 or value < 0):
            break
        low, high = (low, x) if value > 0 else (x, high)
        step = (value / slope).mid()
        if abs(step) < abs(x) * tolerance:
            return Bracket(low, high, (x - step).mid())
        ceiling = high if high.is_finite() else 16 * (1 + low * low)
        x = (x - step).mid() if low < x - step < ceiling else inside(low, ceiling)
    return Bracket(low, high, x)
