"""Look for a place in (0, 1) where h is not positive, real and finite.

Intervals of u = logit(kappa) on which balls prove h > 0 are set aside, and the rest are bisected.
A prior is refused only for a fault that was found, never for want of a proof.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sy
from flint import arb

from ...theory.errors import InputError
from ...theory.formulas.domains import domain
from ...theory.formulas.printing import place_text
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ..arithmetic.intervals import Interval
from ..arithmetic.program import UnsupportedError
from .logit import InLogit, place
from .refinement import plainly

_GRID = [-(4**n) for n in range(20, -1, -1)] + [0] + [4**n for n in range(21)]
_BROAD_LEVELS, _BROAD, _NARROW = 10, 64, 4  # How many intervals of each kind a level keeps.
_LEAST_DEPTH, _MOST_DEPTH = 120, 1500


def require_positive(prior: Prior) -> None:
    """Raise InputError, naming the place, if h is negative, zero, infinite or not real there.

    >>> from shrinkproof import parse_prior
    >>> require_positive(parse_prior("u_shaped(a=1, b=1, h=(kappa - 1/3)^2)"))
    Traceback (most recent call last):
    shrinkproof.theory.errors.InputError: h must be ... but it vanishes at kappa = 0.333333 in ...
    """
    fault = _find_fault(prior.inside().split_h)
    if fault and prior.support:
        raise InputError(f"{prior} must be positive and finite for {prior.support}, but is not")
    if fault:
        raise InputError(f"h must be positive and finite inside (0, 1), but it {fault} in {prior}")


@lru_cache(maxsize=256)
def _find_fault(h: sy.Expr) -> str | None:
    try:
        constants = [part for part in sy.preorder_traversal(h) if part.is_number]
        constants += [sy.Integer(number.q) for number in h.atoms(sy.Rational)]
        return _Search(h).run(min(_depth_for(constants, arb(0)), _MOST_DEPTH))
    except UnsupportedError:
        return None


def _depth_for(parts: Iterable[sy.Expr], u: arb) -> int:
    """How often to bisect to get well past any feature that parts of these sizes could make."""
    with working_precision(128):
        values = [InLogit(part)(place(u)) for part in set(parts)]
        sizes = [abs(exponent + abs(factor).log()) for exponent, factor in values]
    largest = max((float(size) for size in sizes if size.is_finite()), default=0.0)
    return int(_LEAST_DEPTH + 3 * min(largest, _MOST_DEPTH))


class _Suspect(NamedTuple):
    """An interval on which h > 0 is not proven, with log h at a point of it."""

    log_h: arb
    low: arb
    high: arb


class _Search:
    def __init__(self, h: sy.Expr) -> None:
        self._expr, self._h = h, InLogit(h)
        self._outside = [need.negated() for need in domain(h)]

    def run(self, depth: int) -> str | None:
        with working_precision(4 * depth):
            cells = [(arb(low), arb(high)) for low, high in pairwise(_GRID)]
            for level in range(depth):
                suspects = []
                for low, high in sorted(cells, key=lambda cell: abs(cell[0] + cell[1]).mid()):
                    if self._log(low.union(high)).is_finite():
                        continue
                    sample = (low + (high - low) * 15 / 31).mid()  # Off any round number.
                    size = self._log(sample)
                    if size.is_finite():
                        suspects.append(_Suspect(size.mid(), low, high))
                    elif fault := self._fault_at(sample):
                        return f"{fault} {place_text(float(sample))}"
                    elif level < _BROAD_LEVELS:
                        suspects.append(_Suspect(arb(0), low, high))
                kept = _most_extreme(suspects, _BROAD if level < _BROAD_LEVELS else _NARROW)
                cuts = ((low, ((low + high) / 2).mid(), high) for _, low, high in kept)
                cells = [half for ends in cuts for half in pairwise(ends)]
            return self._singularity(cells, depth)

    def _log(self, u: arb) -> arb:
        exponent, factor = self._h(place(u))
        return arb(exponent + factor.log())

    def _fault_at(self, u: arb) -> str | None:
        here = place(u)
        exponent, factor = self._h(here)
        if exponent.is_finite() and factor <= 0:
            return "is negative" if factor < 0 else "vanishes"
        box = {KAPPA: Interval.around(here.kappa), KAPPA_BAR: Interval.around(here.kappa_bar)}
        return "is not real" if any(plainly(fault, box) for fault in self._outside) else None

    def _singularity(self, cells: list[tuple[arb, arb]], depth: int) -> str | None:
        """A zero or a pole shows as an h that still changes far below the scale of its parts."""
        parts = [part for whole in self._expr.atoms(sy.Add, sy.Function) for part in whole.args]
        for low, high in cells:
            for side in (high - low, low - high):
                powers = (4, depth // 8 + 2, depth // 4)
                near, middle, far = (self._log(low + side * 2**power) for power in powers)
                if not (abs(near - middle) > 1 / 128 and abs(middle - far) > 1 / 128):  # Or a jump.
                    continue
                needed = _depth_for(parts, low + side.sgn() / 1024)
                if needed <= depth + _LEAST_DEPTH // 2:
                    fault = "vanishes" if near < far else "is infinite"
                    return f"{fault} {place_text(float(low))}"
                return self.run(needed) if needed <= _MOST_DEPTH else None
        return None


def _most_extreme(suspects: list[_Suspect], count: int) -> list[_Suspect]:
    """The cells nearest kappa = 1/2, and those where h is least and greatest."""
    order = sorted(range(len(suspects)), key=lambda index: suspects[index].log_h)
    kept = {*range(min(count, len(suspects))), *order[:count], *order[-count:]}
    return [suspects[index] for index in sorted(kept)]
