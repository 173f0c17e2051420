"""By how much Stein's condition and minimaxity hold, in doubles. These guide; they do not prove."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sy

from ....theory.formulas.symbols import KAPPA
from ....theory.minimax.assumptions import overshoot
from ....theory.precision import exclusive
from ....theory.priors.ends import order_at
from ....theory.priors.prior import Prior
from ....theory.quantities import DELTA
from ...arithmetic.doubles import Array
from ...quantities.admit import admit, dimension
from ...quantities.doubles import risk, values
from ..derive import derive

_NOISE = 1e-10  # Relative to p: a hundred times the float engine's error.
_USUAL_RADIUS, _FARTHEST_RADIUS = 1e9, 1e150
_FARTHEST_NORM = 2e3  # Beyond it, p - risk is lost in rounding, and has the sign of Delta.
_DIPS = 3
_ZOOMS, _ZOOM_POINTS = 8, 25


class Margin(NamedTuple):
    """A condition holds if `value` >= 0. It is tightest `at` this w or norm, which may be inf."""

    value: float
    at: float


class Holds(NamedTuple):
    """`theorem` and `sharper` are proven (None if undecided); the others are seen in doubles."""

    theorem: bool | None
    sharper: bool | None
    stein: bool
    minimax: bool


def holds(prior: Prior | str, p: object) -> Holds:
    """Whether Theorem 3.1, its sharper form, Delta >= 0 and risk <= p hold.

    >>> holds("half_cauchy", 6)
    Holds(theorem=False, sharper=False, stein=False, minimax=True)
    """
    with exclusive():
        size = dimension(p)
        prior = admit(prior, size)
        found = derive(prior, size)
        stein = found.sharper is True or stein_margin(prior, size).value >= 0
        minimax = stein or risk_margin(prior, size).value >= 0
        return Holds(found.theorem, found.sharper, stein, minimax)


def stein_margin(prior: Prior, p: int) -> Margin:
    """The least Delta, over its dips and its limit."""
    radii, deltas = _delta_curve(prior, p)
    dips = _dips(partial(_delta, prior, p), radii, deltas, _NOISE * p)
    return min([_at_infinity(prior, p), *(Margin(value, r * r / 2) for value, r in dips)])


def risk_margin(prior: Prior, p: int) -> Margin:
    """The least p - risk, over its dips; it is a mean of Delta times a positive weight."""
    stein, limit = stein_margin(prior, p), _at_infinity(prior, p)
    if stein.value >= 0 or limit.value < 0:
        return limit
    radii, deltas = _delta_curve(prior, p)
    is_far = radii > _FARTHEST_NORM + math.sqrt(2 * p)
    far = _dips(partial(_delta, prior, p), radii[is_far], deltas[is_far], _NOISE * p)
    reach = radii[(deltas < 0) & ~is_far].max(initial=min(math.sqrt(2 * stein.at), _FARTHEST_NORM))
    norms = np.concatenate([np.arange(0, 10, 0.5), _geometric(10, reach + 8, 1.08)])
    near = _dips(lambda x: p - risk(prior, p, x), norms, p - risk(prior, p, norms), _NOISE * p / 20)
    dips = [*near, *far]
    return min([*dips, limit] if limit.value else dips, default=limit)


def _delta(prior: Prior, p: int, radii: Array) -> Array:
    return values(DELTA, prior, p, radii * radii / 2)


def _at_infinity(prior: Prior, p: int) -> Margin:
    """Delta tends to p/2 - a - 2. If that is 0, Delta ends with the sign opposite to (3.39)."""
    order = order_at(prior.h, 0)
    if order is None:
        return Margin(float(_delta_curve(prior, p)[1][-1]), math.inf)
    limit = (p - 4 - 2 * (prior.a + order.power)) / 2
    if limit == 0 and order.power == 0 and (excess := overshoot(prior)) is not None:
        limit = -excess
    return Margin(min(max(float(limit), -p), p), math.inf)


@lru_cache(maxsize=256)
def _delta_curve(prior: Prior, p: int) -> tuple[Array, Array]:
    """Delta on a grid of |y|: fine where it bends, near sqrt(p + 2a) and sqrt(2p)."""
    centres = math.sqrt(max(p + 2 * float(prior.a), 0)), math.sqrt(2 * p)
    near = [np.round(2 * centre) / 2 + np.arange(-8, 10, 0.5) for centre in centres]
    far = max(centres) + 10
    # Only h can bend Delta again once w is far beyond p and b.
    last = _reach(prior.h) if prior.h.has(KAPPA) else 4 * far * math.sqrt(1 + float(prior.b))
    bulk = np.round(2 * np.linspace(0, far, 40)) / 2
    grid = np.concatenate([bulk, *near, _geometric(far + 1, min(last, _FARTHEST_RADIUS), 1.3)])
    radii = np.unique(grid[grid >= 0])
    return radii, _delta(prior, p, radii)


def _reach(h: sy.Expr) -> float:
    """A constant c in h may act where kappa is 1/c, and so bend Delta where |y|^2 is about c."""
    constants = h.find(lambda part: part.is_number and part.is_nonzero)
    log_size = max((abs(float(sy.log(abs(c.evalf())))) for c in constants), default=0)
    return _USUAL_RADIUS * math.exp(min(log_size / 2, math.log(_FARTHEST_RADIUS)))


def _geometric(start: float, stop: float, ratio: float) -> Array:
    return start * ratio ** np.arange(max(math.log(stop / start, ratio), 0) + 2)


def _dips(f: Callable[[Array], Array], x: Array, y: Array, noise: float) -> list[Margin]:
    """The lowest local minima that stand out from rounding, each followed to its bottom."""
    before, after = np.append(np.inf, y[:-1]), np.append(y[1:], np.inf)
    highest_later = np.maximum.accumulate(y[::-1])[::-1]
    is_dip = (y <= before) & (y < after) & ((highest_later > y + noise) | (y < -noise))
    lowest = sorted(np.flatnonzero(is_dip), key=y.__getitem__)[:_DIPS]
    return [_bottom(f, x, y, int(index), noise) for index in lowest]


def _bottom(f: Callable[[Array], Array], x: Array, y: Array, i: int, noise: float) -> Margin:
    """Zoom in until a parabola is accurate, or until the sign is beyond doubt."""
    for zoom in range(_ZOOMS):
        if i in (0, len(x) - 1):
            break
        bend = y[i - 1] - 2 * y[i] + y[i + 1]
        if zoom and 0 < bend < max(abs(y[i]) / 100, 30 * noise):
            shift = (y[i - 1] - y[i + 1]) / (2 * bend)
            return Margin(float(y[i] - bend * shift**2 / 2), float(x[i] + shift * (x[1] - x[0])))
        if abs(y[i]) > 4 * bend:
            break
        x = np.linspace(x[i - 1], x[i + 1], _ZOOM_POINTS)
        y = f(x)
        i = int(y.argmin())
    return Margin(float(y[i]), float(x[i]))
