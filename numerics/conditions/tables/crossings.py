"""Every place where a margin changes sign along a scan of one parameter."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from scipy.optimize import minimize_scalar

from ....theory.errors import InputError, PrecisionError
from ...arithmetic.roots import root_between

_PROBES = 8
_REACH = 1e-14  # Of a root, as a share of the step between two points.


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
    """Sought on a logarithmic scale if the ends are decades apart."""
    is_wide = 0 < 4 * left < right

    def along(t: float) -> float:
        return left ** (1 - t) * right**t if is_wide else left * (1 - t) + right * t

    share = root_between(lambda t: margin(along(t)), 0.0, 1.0, _REACH)
    round_places = [0, 1, *([left / (left - right)] if left < 0 < right else [])]
    for place, value in zip(round_places, (left, right, 0.0), strict=False):
        if abs(share - place) <= 4 * _REACH:
            return value
    return along(float(share))
