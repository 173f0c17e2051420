"""By how much Stein's condition and minimaxity hold, in doubles. These guide; they do not prove."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sy

from ....theory.formulas.symbols import KAPPA
from ....theory.minimax.assumptions import overshoot
from ....theory.precision import exclusive
from ....theory.priors.ends import order_at
from ....theory.priors.prior import Prior
from ....theory.quantities import DELTA, Quantity
from ...arithmetic.doubles import Array, quiet
from ...engines.floats.moments import TOLERANCE
from ...engines.floats.quadrature import Memory
from ...engines.floats.risk import Values, mean_gain
from ...quantities.admit import admit, dimension
from ...quantities.doubles import values
from ..derive import derive

_NOISE = 1e-10  # Relative to p: ten times the error that is allowed in Delta.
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
        found, margins = derive(prior, size), Margins(size)
        stein = found.sharper is True or margins.stein(prior).value >= 0
        minimax = stein or margins.risk(prior).value >= 0
        return Holds(found.theorem, found.sharper, stein, minimax)


class Margins:
    """For like priors at one p. Each quadrature starts from the panels of the last."""

    def __init__(self, p: int) -> None:
        self._p, self._memory = p, Memory()
        self.stein, self._curve = cache(self._stein), cache(self._delta_curve)

    def _stein(self, prior: Prior) -> Margin:
        """The least Delta, over its dips and its limit."""
        dips = _dips(partial(self._delta, prior), *self._curve(prior), _NOISE * self._p)
        return min([self._at_infinity(prior), *(Margin(value, r * r / 2) for value, r in dips)])

    def risk(self, prior: Prior) -> Margin:
        """The least p - risk, over its dips; it is a mean of Delta times a positive weight."""
        p, stein, limit = self._p, self.stein(prior), self._at_infinity(prior)
        if stein.value >= 0 or limit.value < 0:
            return limit
        radii, deltas = self._curve(prior)
        is_far = radii > _FARTHEST_NORM + math.sqrt(2 * p)
        far = _dips(partial(self._delta, prior), radii[is_far], deltas[is_far], _NOISE * p)
        least = min(math.sqrt(2 * stein.at), _FARTHEST_NORM)
        reach = radii[(deltas < 0) & ~is_far].max(initial=least)
        norms = np.concatenate([np.arange(0, 10, 0.5), _geometric(10, reach + 8, 1.08)])
        gain = partial(mean_gain, _Remembered(partial(self._values, prior)), p)
        with quiet():
            dips = [*_dips(gain, norms, gain(norms), _NOISE * p / 20), *far]
        return min([*dips, limit] if limit.value else dips, default=limit)

    def _values(self, prior: Prior, quantity: Quantity, w: Array) -> Array:
        tolerance = _NOISE / 10 if quantity is DELTA else TOLERANCE
        return values(quantity, prior, self._p, w, tolerance, self._memory)

    def _delta(self, prior: Prior, radii: Array) -> Array:
        return self._values(prior, DELTA, radii * radii / 2)

    def _at_infinity(self, prior: Prior) -> Margin:
        """Delta tends to p/2 - a - 2. If that is 0, it ends with the sign opposite to (3.39)."""
        p, order = self._p, order_at(prior.h, 0)
        if order is None:
            return Margin(float(self._curve(prior)[1][-1]), math.inf)
        limit = (p - 4 - 2 * (prior.a + order.power)) / 2
        if limit == 0 and order.power == 0 and (excess := overshoot(prior)) is not None:
            limit = -excess
        return Margin(min(max(float(limit), -p), p), math.inf)

    def _delta_curve(self, prior: Prior) -> tuple[Array, Array]:
        radii = _radii(prior, self._p)
        return radii, self._delta(prior, radii)


class _Remembered:
    """A quantity at each w. Each zoom on the risk asks again for points that the scan had."""

    def __init__(self, find: Values) -> None:
        self._find, self._ws, self._values = find, np.empty(0), np.empty(0)

    def __call__(self, quantity: Quantity, w: Array) -> Array:
        new = np.setdiff1d(w, self._ws)
        order = np.argsort(ws := np.r_[self._ws, new])
        found = np.r_[self._values, self._find(quantity, new)]
        self._ws, self._values = ws[order], found[order]
        return np.asarray(self._values[np.searchsorted(self._ws, w)])


def _radii(prior: Prior, p: int) -> Array:
    """A grid of |y|: fine where Delta bends, near sqrt(p + 2a) and sqrt(2p)."""
    centres = math.sqrt(max(p + 2 * float(prior.a), 0)), math.sqrt(2 * p)
    near = [np.round(2 * centre) / 2 + np.arange(-8, 10, 0.5) for centre in centres]
    far = max(centres) + 10
    # Only h can bend Delta again once w is far beyond p and b.
    last = _reach(prior.h) if prior.h.has(KAPPA) else 4 * far * math.sqrt(1 + float(prior.b))
    bulk = np.round(2 * np.linspace(0, far, 40)) / 2
    grid = np.concatenate([bulk, *near, _geometric(far + 1, min(last, _FARTHEST_RADIUS), 1.3)])
    return np.unique(grid[grid >= 0])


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
