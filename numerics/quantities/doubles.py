"""An admitted prior's quantities in doubles. What they cannot confirm is found with digits."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import sympy as sy

from ...theory import quantities
from ...theory.errors import PrecisionError
from ...theory.formulas.symbols import X
from ...theory.priors.prior import Prior
from ...theory.quantities import LOG_ODDS, Quantity
from ..arithmetic.doubles import Array, quiet
from ..engines.floats.moments import TOLERANCE, confirmed, error_floor
from ..engines.floats.quadrature import Memory
from ..engines.floats.risk import risk as risk_from
from ..engines.floats.roots import crossing
from ..engines.floats.table import tabulated
from .digits import with_bits

_MOST_RESCUED = 1000
_RESCUE_BITS = 56


def values(
    quantity: Quantity, prior: Prior, p: int, points: Array, tolerance: float = TOLERANCE
) -> Array:
    """The quantity at points of its own variable.

    >>> from shrinkproof import half_cauchy
    >>> values(quantities.PHI, half_cauchy(), 10, np.array([0, 5, 1e300])).round(10)
    array([ 0.        ,  8.19298253, 11.        ])
    """
    points = np.asarray(points, dtype=float)
    has_factor, quantity = _without_variable(quantity)
    direct = partial(_rescued, quantity, prior, p, tolerance, {})
    with quiet():
        flat = points.ravel()
        if quantity.formula == quantity.formula.xreplace({X: -X}):  # As is any formula in w >= 0.
            result = tabulated(direct, abs(flat), tolerance, error_floor(quantity, p))
        else:
            result = direct(flat)
        if has_factor:
            result *= flat
    if not np.isfinite(result).all():
        hint = "; its logarithm is log_marginal" if quantity is quantities.MARGINAL else ""
        raise PrecisionError(f"{quantity.name} is too large for a double; ask for digits{hint}")
    return result.reshape(points.shape)


def risk(prior: Prior, p: int, norms: Array) -> Array:
    """The risk where |beta| is each of `norms`.

    >>> from shrinkproof import half_cauchy
    >>> risk(half_cauchy(), 10, np.array([0, 100])).round(8)
    array([0.61336262, 9.9945044 ])
    """
    return risk_from(lambda quantity, w: values(quantity, prior, p, w), p, norms)


def threshold(prior: Prior) -> float:
    """The |x| at which the weight reaches 1/2; 0 if it is never below that.

    >>> from shrinkproof import horseshoe
    >>> round(threshold(horseshoe(tau=0.1)), 11)
    3.28357374524
    """
    log_odds = partial(values, LOG_ODDS, prior, 1)
    if log_odds(np.zeros(1))[0] > TOLERANCE:
        return 0.0
    root = crossing(log_odds, 1e-14)
    if root > 1:
        return root
    # The weight is level at x = 0, so a small root needs more digits than doubles have.
    return float(with_bits("threshold", prior, 1, [], _RESCUE_BITS)[0].centre)


@lru_cache(maxsize=64)
def _without_variable(quantity: Quantity) -> tuple[bool, Quantity]:
    """Take a factor w or x out, so that a table keeps its relative accuracy near 0."""
    if quantity.variable not in sy.Mul.make_args(quantity.formula):
        return False, quantity
    return True, replace(quantity, formula=quantity.formula / quantity.variable)


def _rescued(
    quantity: Quantity, prior: Prior, p: int, tolerance: float, memory: Memory, points: Array
) -> Array:
    result = confirmed(quantity, prior, p, tolerance, memory, points)
    left = points[np.isnan(result)]
    if len(left) > _MOST_RESCUED:
        raise PrecisionError(
            f"doubles cannot confirm {quantity.name} for {prior} at {quantity.variable} = "
            f"{left[0]:.6g} and {len(left) - 1} more points; ask for digits"
        )
    if len(left):
        numbers = with_bits(quantity, prior, p, list(map(sy.Rational, left)), _RESCUE_BITS)
        result[np.isnan(result)] = [float(number.centre) for number in numbers]
    return result
