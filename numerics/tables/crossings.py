"""Every place where a margin changes sign along a scan of one parameter."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from scipy.optimize import brentq, minimize_scalar

from ...theory.errors import InputError, PrecisionError

_PROBES = 8


class Crossing(NamedTuple):
    root: float
    holds_above: bool


class Scan(NamedTuple):
    """`signs` has each point that could be evaluated; `gaps` are changes of sign left unlocated."""

    crossings: tuple[Crossing, ...]
    signs: dict[float, bool]
    gaps: tuple[tuple[float, float], ...]


def scan(margin: Callable[[float], float], points: Sequence[float]) -> Scan:
    """Points outside the model, or beyond the reach of doubles, are passed over.

    >>> [round(c.root, 9) for c in scan(lambda x: (x - 2.2) * (x - 2.4), [0, 1, 2, 3]).crossings]
    [2.2, 2.4]
    """
    values = {x: value for x in sorted(points) if (value := _attempt(margin, x)) is not None}
    values = dict(sorted((values | _near_misses(margin, values)).items()))
    crossings, gaps = [], []
    for (left, before), (right, after) in pairwise(values.items()):
        if (before >= 0) != (after >= 0):
            try:
                crossings.append(Crossing(_root(margin, left, right), after >= 0))
            except (InputError, PrecisionError):
                gaps.append((left, right))
    return Scan(tuple(crossings), {x: value >= 0 for x, value in values.items()}, tuple(gaps))


def _attempt(margin: Callable[[float], float], x: float) -> float | None:
    try:
        return margin(x)
    except (InputError, PrecisionError):
        return None


def _near_misses(
    margin: Callable[[float], float], values: dict[float, float]
) -> dict[float, float]:
    """Where the margin approaches 0 and retreats, two crossings may lie between two points."""
    found = {}
    points = list(values.items())
    for (left, a), (_, b), (right, c) in zip(points, points[1:], points[2:], strict=False):
        side = 1 if b >= 0 else -1
        if side * b < min(side * a, side * c) and 2 * side * b < max(side * a, side * c):
            best = minimize_scalar(
                lambda x, side=side, b=b: side * (_attempt(margin, float(x)) or b),
                bounds=(left, right),
                method="bounded",
                options={"maxiter": _PROBES, "xatol": (right - left) / 1000},
            )
            if best.fun < 0:
                found[float(best.x)] = side * float(best.fun)
    return found


def _root(margin: Callable[[float], float], left: float, right: float) -> float:
    while 0 < 10 * left < right:  # Narrow a span of many decades on a logarithmic scale.
        middle = math.sqrt(left) * math.sqrt(right)
        same = (margin(middle) >= 0) == (margin(left) >= 0)
        left, right = (middle, right) if same else (left, middle)
    reach = (right - left) * 1e-13
    root = brentq(margin, left, right, xtol=reach, rtol=1e-13, maxiter=200, disp=False)
    return next((end for end in (left, right, 0.0) if abs(root - end) <= 4 * reach), float(root))
