"""The marginal likelihood of the global scale tau, for observations with unit noise."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from ...theory.errors import InputError
from ...theory.formulas.symbols import W
from ...theory.precision import exclusive
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.quantities import GAP, LO, LOG_MARGINAL, M0, M, Moment, Quantity
from ..arithmetic.doubles import Array, in_chunks, quiet
from ..arithmetic.roots import root_between
from ..engines.floats.scales import Scales
from ..engines.floats.table import DEGREE, NODES, TO_SERIES
from ..quantities.admit import admit
from ..quantities.doubles import as_array, observations, plain

# d log m/d log tau, from d kappa/d log tau = -2 kappa (1 - kappa).
SCORE = Quantity("the score", (2 * W * M(Moment(1, 1)) - M(Moment(0, 1))) / M0)
# Under a slab it is z = (kappa - lo)/gap that moves so, and d kappa/d log tau = -2 z (1 - kappa).
_UNDER_SLAB = 2 * W * M(Moment(0, 1)) - M(Moment(-1, 1))
_SLAB_SCORE = Quantity("the score", (SCORE.formula - LO * _UNDER_SLAB / M0) / GAP)
_SCAN_STEP = 0.4
_CANDIDATES = 4
_CHUNK = 16384

OfLogTau = Callable[[float], float]


class Maximum(NamedTuple):
    tau: float
    log_likelihood: float
    bound: Literal["lower", "upper"] | None


def score_of(prior: Prior) -> Quantity:
    return _SLAB_SCORE if prior.has_slab else SCORE


def at_unit_scale(prior: Prior) -> Prior:
    if "tau" in (arguments := prior.typed_arguments):
        prior = prior.family(**arguments | {"tau": 1})
    return admit(prior, 1)


def highest(height: OfLogTau, score: OfLogTau, lo: float, hi: float, rough: OfLogTau) -> Maximum:
    """Scan the `rough` heights, then find the score's root at each of the highest local maxima."""
    first, last = math.log(lo), math.log(hi)
    grid = np.linspace(first, last, 2 + int((last - first) / _SCAN_STEP))
    heights = np.array([*map(rough, grid)])
    sides = np.pad(heights, 1, mode="reflect")
    drops = heights - np.stack([sides[:-2], sides[2:]])
    may_win = (drops >= 0).all(axis=0) & (heights + drops.max(axis=0) >= heights.max())
    starts = sorted(np.flatnonzero(may_win), key=lambda i: -heights[i])[:_CANDIDATES]
    slope = cache(score)
    peaks = sorted({_climb(slope, grid, int(start)) for start in starts})
    top, best = max((height(peak), peak) for peak in peaks)
    if best == first:
        return Maximum(lo, top, "lower")
    return Maximum(hi, top, "upper") if best == last else Maximum(math.exp(best), top, None)


def _climb(score: OfLogTau, grid: Array, index: int) -> float:
    """Follow the score to a root or a bound. It sees slopes too slight to show in the sums."""
    step = 1 if score(grid[index]) > 0 else -1
    while (following := min(max(index + step, 0), len(grid) - 1)) != index:
        if (score(grid[following]) > 0) != (score(grid[index]) > 0):
            return float(root_between(score, grid[index], grid[following], 1e-10))
        index, step = following, 2 * step
    return float(grid[index])


class _Group:
    """Sorted data, reduced to a few weighted points that give the same sum for any polynomial."""

    def __init__(self, data: Array) -> None:
        self.data = data
        self.centre, radius = (data[-1] + data[0]) / 2, (data[-1] - data[0]) / 2
        self.is_exact = len(data) <= DEGREE + 1 or radius <= 1e-15 * self.centre
        if self.is_exact:
            self.points, self.counts = np.unique(data, return_counts=True)
            return
        chunks = in_chunks(data, _CHUNK)
        sums = sum(chebyshev.chebvander((c - self.centre) / radius, DEGREE).sum(0) for c in chunks)
        self.points, self.counts = self.centre + radius * NODES, sums @ TO_SERIES

    def fits(self, terms: Array) -> bool:
        return self.is_exact or abs(TO_SERIES[-2:] @ terms).sum() <= 1e-11 * abs(terms).max()


def _groups(data: Array, cuts: Array) -> list[_Group]:
    return [_Group(part) for part in np.split(data, np.searchsorted(data, cuts)) if len(part)]


class Likelihood:
    """The log marginal likelihood of x as a function of tau, whatever tau the prior was given.

    After one pass over the data, the cost does not depend on how many there are.

    >>> found = Likelihood("horseshoe", [0.1, -0.4, 0.3, 1.2, -0.8, 5], 1 / 6, 1).maximum()
    >>> round(found.tau, 6), found.bound
    (0.528115, None)
    """

    def __init__(self, prior: Prior | str, x: object, lo: float, hi: float) -> None:
        if not 0 < lo <= hi < math.inf:
            raise InputError(f"the range of tau needs 0 < lo <= hi; got {lo:g} and {hi:g}")
        data = np.sort(abs(observations(x)), axis=None)
        if not len(data):
            raise InputError("there are no observations")
        with exclusive():
            self._scales = Scales(at_unit_scale(as_prior(prior)))
        self.lo, self.hi = float(lo), float(hi)
        doublings = 6 * 2.0 ** np.arange(np.log2(1 + data[-1]))
        self._groups = _groups(data, np.r_[1.5, 3, 4.5, doublings])

    def __call__(self, tau: object) -> Any:
        taus = as_array(tau, "tau")
        if not (taus > 0).all():
            raise InputError(f"tau must be positive; got {taus.min():g}")
        with exclusive(), quiet():
            totals = [self._total(LOG_MARGINAL, math.log(tau)) for tau in taus.flat]
        return plain(np.reshape(totals, taus.shape))

    def maximum(self) -> Maximum:
        wanted = LOG_MARGINAL, score_of(self._scales.prior)
        height, score = (partial(self._total, quantity) for quantity in wanted)
        with exclusive(), quiet():
            return highest(height, score, self.lo, self.hi, height)

    def _total(self, quantity: Quantity, log_tau: float) -> float:
        """The sum over the data. A group on which the quantity is no polynomial is halved."""
        total, pending, settled = 0.0, self._groups, []
        while pending:
            points = [group.points for group in pending]
            (terms,) = self._scales.values([quantity], np.concatenate(points), log_tau)
            parts = np.split(terms, np.cumsum([len(part) for part in points])[:-1])
            checked, pending = zip(pending, parts, strict=True), []
            for group, part in checked:
                if group.fits(part):
                    total += float(group.counts @ part)
                    settled.append(group)
                else:
                    pending += _groups(group.data, np.array([group.centre]))
        self._groups = settled
        return total
