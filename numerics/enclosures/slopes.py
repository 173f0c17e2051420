"""The one refiner of a range, for any way of enclosing a function on a box."""

from collections.abc import Callable, Mapping

import sympy as sy

from ..arithmetic.intervals import Interval

Box = Mapping[sy.Symbol, Interval]


def by_slopes(enclose: Callable[[Box], Interval], box: Box, slopes: Box) -> Interval:
    """The range of a function that is continuous on the closed box, given those of its slopes.

    A monotone function is extreme on a face, and any is within slope times distance of its value
    at the centre.
    """
    lowest, highest = ({x: _extreme_part(box[x], slopes[x], side) for x in box} for side in (-1, 1))
    least = _mean_value(enclose, lowest, slopes)
    most = least if highest == lowest else _mean_value(enclose, highest, slopes)
    return Interval(least.lo, most.hi)


def _extreme_part(span: Interval, slope: Interval, side: int) -> Interval:
    """The part of a span that holds the function's least (side -1) or greatest value."""
    if not (slope.lo >= 0 or slope.hi <= 0):
        return span
    direction = side if slope.lo >= 0 else -side
    end = span.hi if direction > 0 else span.lo
    return Interval(end, end) if end.is_finite() else span


def _mean_value(enclose: Callable[[Box], Interval], box: Box, slopes: Box) -> Interval:
    plain = enclose(box)
    is_point = all(span.lo == span.hi for span in box.values())
    if is_point or not all(span.ball.is_finite() for span in box.values()):
        return plain
    centre = {x: Interval.around((span.lo + span.hi) / 2) & span for x, span in box.items()}
    total = enclose(centre)
    for x, span in box.items():
        total += slopes[x] * Interval.around(span.lo - centre[x].hi, span.hi - centre[x].lo)
    return plain & total
