"""A quantity at an array of points: from its moments, and confirmed to a tolerance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sy

from ....theory import quantities
from ....theory.errors import PrecisionError
from ....theory.formulas.symbols import W
from ....theory.priors.prior import Prior
from ....theory.quantities import Moment, Quantity
from ...arithmetic.doubles import DOUBLES, TINY, Array, TrackedDouble
from ...arithmetic.program import Program
from .moments import constant, half_square, integrand_of, moments_at
from .quadrature import Memory

TOLERANCE = 1e-12
_TIGHTEST = 3e-15
_SIGNED = (quantities.DELTA, quantities.DELTA1, quantities.DELTA2, quantities.GAIN)


def error_floor(quantity: Quantity, p: int) -> float:
    """The size against which the error of a smaller value is judged."""
    return p if quantity in _SIGNED else 1.0 if quantity.formula.has(sy.log) else 0.0


@lru_cache(maxsize=64)
def logarithm(quantity: Quantity) -> Quantity:
    formula = sy.log(quantity.formula, evaluate=False)
    return replace(quantity, name=f"log {quantity.name}", formula=formula)


@lru_cache(maxsize=256)
def _formula(quantity: Quantity, prior: Prior, p: int) -> Program:
    return Program([quantity.for_prior(prior, p)], [quantity.variable, *quantity.moments], DOUBLES)


def moments_in(wanted: Sequence[Quantity]) -> tuple[Moment, ...]:
    return tuple(dict.fromkeys(m for quantity in wanted for m in quantity.moments.values()))


def from_moments(
    quantity: Quantity,
    prior: Prior,
    p: int,
    points: Array,
    rows: Sequence[Moment],
    moments: TrackedDouble,
) -> TrackedDouble:
    """Put moments, one a row and without the prior's constant, into the quantity's formula."""
    inputs = [moments[rows.index(moment)] for moment in quantity.moments.values()]
    if quantity.depends_on_constant:
        inputs = [moment * constant(prior) for moment in inputs]
    (result,) = _formula(quantity, prior, p)(TrackedDouble.of_any_size(points), *inputs)
    return result.plain()  # type: ignore[no-any-return]


def confirmed(
    quantity: Quantity, prior: Prior, p: int, tolerance: float, memory: Memory, points: Array
) -> Array:
    """Tighten the moments where the formula cancels. NaN marks what is still unconfirmed."""
    w, w_rest = (points, np.zeros_like(points)) if quantity.variable == W else half_square(points)
    wanted = moments_in([quantity])
    result, left = np.empty(len(points)), np.arange(len(points))
    for aim in (tolerance / 8, _TIGHTEST):
        try:
            moments = moments_at(integrand_of(prior, p, wanted), w[left], w_rest[left], aim, memory)
        except PrecisionError:
            break
        found = from_moments(quantity, prior, p, points[left], wanted, moments)
        result[left] = found.value
        allowed = tolerance / 2 * np.maximum(abs(found.value), error_floor(quantity, p)) + 8 * TINY
        left = left[~(found.error <= allowed) | np.isinf(found.value)]
        if not len(left):
            return result
    result[left] = np.nan
    return result
