"""The prior's own density, of theta, of lambda or of kappa."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sympy as sy
from flint import arb

from ...theory import quantities
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.evidence import Evidence, Number, resting_on
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.precision import working_precision
from ...theory.priors.ends import order_at
from ...theory.priors.prior import Prior
from ..arithmetic.closed_forms import ball_at
from .digits import with_bits
from .tilted import tilted

_AS_TYPED = "the density has the constant with which it was typed, and need not integrate to 1"
_EXTRA_BITS = (16, 128, 1024)
_DOUBLE_BITS = 56


def density_number(
    prior: Prior, variable: str, is_log: bool, point: sy.Expr, bits: int, method: str
) -> Number:
    if variable != "theta" and not (point > 0 and (variable == "lambda" or point < 1)):
        span = "be positive" if variable == "lambda" else "lie strictly between 0 and 1"
        raise InputError(f"{variable} must {span}; got {formula_text(point)}")
    of_point = partial(_of_theta, method=method) if variable == "theta" else _of_scale
    is_as_typed = prior.tail is None or prior.family.name == "density"
    for more in (bits + extra for extra in _EXTRA_BITS):
        with working_precision(more):
            parts = [of_point(prior, variable, point, more), _constant(prior, more, method)]
            if parts[0].is_infinite:
                return parts[0]
            ball = parts[0].ball * parts[1].ball
            number = resting_on(parts, ball.log() if is_log else ball)
        if number.ball.rel_accuracy_bits() >= bits:
            return number._replace(note=number.note or _AS_TYPED * is_as_typed)
    cause = "cannot be told from 0" if number.ball.is_finite() else "has no value by its formula"
    name = "log density" if is_log else "density"
    raise PrecisionError(f"at {variable} = {formula_text(point)}, the {name} of {prior} {cause}")


@lru_cache(maxsize=64)
def _constant(prior: Prior, bits: int, method: str) -> Number:
    constant = ball_at(prior.constant, {})
    if not prior.divide_by_mass:
        return Number(constant, Evidence.ENCLOSED)
    as_typed = replace(prior, divide_by_mass=False)
    (mass,) = with_bits(quantities.moment(0), as_typed, 0, [sy.S.Zero], bits, method)
    return resting_on([mass], constant / mass.ball)


def _of_scale(prior: Prior, variable: str, point: sy.Expr, bits: int) -> Number:
    """kappa = 1/(1 + tau^2 lambda^2), so |dkappa/dlambda| is 2 kappa (1 - kappa)/lambda."""
    place = ball_at(point, {})
    kappa, kappa_bar, slope = place, ball_at(1 - point, {}), arb(1)
    if variable == "lambda":
        odds = (place * ball_at(prior.tail.tau if prior.tail else sy.S.One, {})) ** 2
        kappa, kappa_bar = 1 / (1 + odds), odds / (1 + odds)
        slope = 2 * kappa * kappa_bar / place
    ball = ball_at(_shape(prior), {KAPPA: kappa, KAPPA_BAR: kappa_bar})
    return Number(slope * ball, Evidence.ENCLOSED)


@lru_cache(maxsize=64)
def _shape(prior: Prior) -> sy.Expr:
    return KAPPA ** (prior.a - 1) * KAPPA_BAR ** (prior.b - 1) * prior.split_h


def _of_theta(prior: Prior, variable: str, theta: sy.Expr, bits: int, method: str) -> Number:
    """Given kappa, theta is normal with the precision kappa/(1 - kappa)."""
    order = order_at(prior.h, 1) if theta == 0 else None
    if order and order.integrable(prior.b - sy.S.Half) is False:
        return Number(sy.oo, Evidence.EXACT)
    lowered = sy.S.Half if theta == 0 and prior.b > sy.S.Half else sy.S.Zero
    normal = sy.exp(-(theta**2) * KAPPA / (2 * (1 - KAPPA))) * (1 - KAPPA) ** (lowered - sy.S.Half)
    number = tilted(prior, normal, sy.S.Zero, bits, method, lowered)
    return resting_on([number], number.ball / (2 * arb.pi()).sqrt())


def density_doubles(prior: Prior, variable: str, is_log: bool, points: object) -> Any:
    """What doubles cannot confirm is found with digits, as are the closed forms."""
    import numpy as np

    from ..arithmetic.doubles import quiet
    from ..engines.floats.densities import log_density_of_theta
    from .doubles import as_array, plain

    given = as_array(points, variable)
    values = np.full(given.size, np.nan)
    if variable == "theta":
        with quiet():
            logs = log_density_of_theta(prior, abs(given.ravel()), floor=1.0 if is_log else 0.0)
            values = logs if is_log else np.exp(logs)
    left = np.flatnonzero(np.isnan(values))
    distinct, places = np.unique(given.ravel()[left], return_inverse=True)
    exact = (exact_number(point, variable) for point in distinct.tolist())
    numbers = (density_number(prior, variable, is_log, x, _DOUBLE_BITS, "ball") for x in exact)
    values[left] = np.array([float(number.value) for number in numbers])[places]
    return plain(values.reshape(given.shape))
