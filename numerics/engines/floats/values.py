"""A quantity at an array of points: confirmed to a tolerance, or refused."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import mpmath
import numpy as np
import sympy as sy

from ....theory import quantities
from ....theory.errors import PrecisionError, ProofError
from ....theory.formulas.symbols import W, X
from ....theory.priors.prior import Prior
from ....theory.quantities import Moment, Quantity
from ...arithmetic.doubles import DOUBLES, TINY, Array, TrackedDouble, quiet
from ...arithmetic.program import Program
from .moments import constant, half_square, integrand_of, moments_at
from .quadrature import Memory
from .table import tabulated

TOLERANCE = 1e-12
_TIGHTEST = 3e-15
_MOST_RESCUED = 1000
_SIGNED = (quantities.DELTA, quantities.DELTA1, quantities.DELTA2, quantities.GAIN)


def values(
    quantity: Quantity, prior: Prior, p: int, points: Array, tolerance: float = TOLERANCE
) -> Array:
    """The quantity at points of its own variable, for an admitted prior.

    >>> from shrinkproof import half_cauchy
    >>> values(quantities.PHI, half_cauchy(), 10, np.array([0, 5, 1e300])).round(10)
    array([ 0.        ,  8.19298253, 11.        ])
    """
    points = np.asarray(points, dtype=float)
    odd, quantity = _without_variable(quantity)
    direct = partial(_confirmed, quantity, prior, p, tolerance, {})
    with quiet():
        flat = points.ravel()
        if quantity.variable == W:
            result = tabulated(direct, flat, tolerance, _floor(quantity, p))
        elif quantity.formula == quantity.formula.xreplace({X: -X}):
            result = tabulated(direct, abs(flat), tolerance, _floor(quantity, p))
        else:
            result = direct(flat)
        if odd:
            result *= flat
    if not np.isfinite(result).all():
        hint = "; its logarithm is log_marginal" * (quantity is quantities.MARGINAL)
        raise PrecisionError(f"{quantity.name} is too large for a double; ask for digits{hint}")
    return result.reshape(points.shape)


def log_values(
    quantity: Quantity, prior: Prior, p: int, points: Array, tolerance: float = TOLERANCE
) -> Array:
    """The logarithm of a positive quantity, which may itself lie outside the range of doubles."""
    return values(logarithm(quantity), prior, p, points, tolerance)


def _floor(quantity: Quantity, p: int) -> float:
    """The size against which the error of a smaller value is judged."""
    return p if quantity in _SIGNED else 1.0 if quantity.formula.has(sy.log) else 0.0


@lru_cache(maxsize=64)
def logarithm(quantity: Quantity) -> Quantity:
    formula = sy.log(quantity.formula, evaluate=False)
    return replace(quantity, name=f"log {quantity.name}", formula=formula)


@lru_cache(maxsize=64)
def _without_variable(quantity: Quantity) -> tuple[bool, Quantity]:
    """Take a factor w or x out, so that a table keeps its relative accuracy near 0."""
    if quantity.variable not in sy.Mul.make_args(quantity.formula):
        return False, quantity
    return True, replace(quantity, formula=quantity.formula / quantity.variable)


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


def _confirmed(
    quantity: Quantity, prior: Prior, p: int, tolerance: float, memory: Memory, points: Array
) -> Array:
    """Tighten the moments where the formula cancels, and failing that ask an engine with digits."""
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
        allowed = tolerance / 2 * np.maximum(abs(found.value), _floor(quantity, p)) + 8 * TINY
        left = left[~(found.error <= allowed) | np.isinf(found.value)]
        if not len(left):
            return result
    result[left] = _from_digits(quantity, prior, p, points[left])
    return result


def _from_digits(quantity: Quantity, prior: Prior, p: int, points: Array) -> list[float]:
    """By the ball engine, or by mpmath where no proof is in reach."""
    from ...quantities.evaluate import ask_engine

    if len(points) > _MOST_RESCUED:
        raise PrecisionError(
            f"doubles cannot confirm {quantity.name} for {prior} at {quantity.variable} = "
            f"{points[0]:.6g} and {len(points) - 1} more points; ask for digits"
        )
    request = quantity, prior, p, [sy.Rational(point) for point in points], 56
    try:
        estimates = ask_engine("ball", *request)
    except ProofError:
        estimates = ask_engine("mpmath", *request)
    return [float(mpmath.mpf(estimate.centre)) for estimate in estimates]
