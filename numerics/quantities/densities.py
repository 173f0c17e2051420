"""The prior's own density, of theta, of lambda or of kappa."""

from functools import lru_cache, partial
from typing import Any

import sympy as sy
from flint import arb

from ...theory import quantities
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.evidence import Evidence, Number, resting_on
from ...theory.formulas.mixtures import Mixture
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.signs import constant_sign
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.precision import working_precision
from ...theory.priors.ends import order_at
from ...theory.priors.prior import Prior
from ..arithmetic.closed_forms import ball_at
from ..arithmetic.mixtures import mixture_at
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
    is_as_typed = prior.tau is None or prior.family.name == "density"
    for more in (bits + extra for extra in _EXTRA_BITS):
        with working_precision(more):
            parts = [of_point(prior, variable, point, more), _constant(prior, more, method)]
            if parts[0].is_infinite:
                return parts[0]
            if parts[0].value is sy.S.Zero:
                return Number(-sy.oo if is_log else sy.S.Zero, Evidence.EXACT)
            ball = parts[0].ball * parts[1].ball
            number = resting_on(parts, ball.log() if is_log else ball)
        if number.ball.rel_accuracy_bits() >= bits:
            return number._replace(note=number.note or _AS_TYPED * is_as_typed)
    if is_log and _is_one(prior, variable, point):
        return Number(sy.S.Zero, Evidence.EXACT, note=_AS_TYPED * is_as_typed)
    cause = "cannot be told from 0" if number.ball.is_finite() else "has no value by its formula"
    name = "log density" if is_log else "density"
    raise PrecisionError(f"at {variable} = {formula_text(point)}, the {name} of {prior} {cause}")


def _is_one(prior: Prior, variable: str, point: sy.Expr) -> bool:
    """By algebra, since no ball can tell."""
    if variable == "theta" or prior.divide_by_mass or _shape(prior.inside()).has(Mixture):
        return False
    z, z_bar, slope = _place(prior, variable, point)
    shape = _shape(prior.inside()).xreplace({KAPPA: z, KAPPA_BAR: z_bar})
    return constant_sign(prior.shape.constant * slope * shape - 1) == 0


@lru_cache(maxsize=64)
def _constant(prior: Prior, bits: int, method: str) -> Number:
    constant = ball_at(prior.shape.constant, {})
    if not prior.divide_by_mass:
        return Number(constant, Evidence.ENCLOSED)
    (mass,) = with_bits(quantities.moment(0), prior.undivided, 0, [sy.S.Zero], bits, method)
    return resting_on([mass], constant / mass.ball)


def _place(prior: Prior, variable: str, point: sy.Expr) -> tuple[sy.Expr, sy.Expr, sy.Expr]:
    """The shape's own variable z, 1 - z, and |dz/dpoint|.

    kappa = 1/(1 + tau^2 lambda^2), so |dkappa/dlambda| is 2 kappa (1 - kappa)/lambda. Under a slab,
    it is z that lambda gives so.
    """
    z, z_bar, slope, support = point, 1 - point, sy.S.One, prior.support
    if variable == "lambda":
        odds = (point * (prior.shape.tail.tau if prior.shape.tail else prior.tau or 1)) ** 2
        z, z_bar = 1 / (1 + odds), odds / (1 + odds)
        slope = 2 * z * z_bar / point
    if support is None or (variable == "lambda" and support.is_slab):
        return z, z_bar, slope
    lo, gap, hi_bar, _ = support
    return (z - lo) / gap, (z_bar - hi_bar) / gap, slope / gap


def is_in_range(prior: Prior, variable: str, point: sy.Expr) -> bool:
    """Strictly inside the range of lambda or kappa."""
    return {*map(constant_sign, _place(prior, variable, point)[:2])} == {1}


def _of_scale(prior: Prior, variable: str, point: sy.Expr, bits: int) -> Number:
    z, z_bar, slope = _place(prior, variable, point)
    if prior.support and not is_in_range(prior, variable, point):
        if -1 in map(constant_sign, (z, z_bar)):
            return Number(sy.S.Zero, Evidence.EXACT)
        raise InputError(f"{variable} = {formula_text(point)} is an end of the range of {prior}")
    shape, ends = _shape(prior.inside()), {KAPPA: ball_at(z, {}), KAPPA_BAR: ball_at(z_bar, {})}
    mixtures = {
        call: mixture_at(call.integral, ball_at(call.args[0], ends).mid(), bits)
        for call in shape.atoms(Mixture)
    }
    names = {call: sy.Dummy() for call in mixtures}
    ball = ball_at(shape.xreplace(names), ends | {names[call]: x for call, x in mixtures.items()})
    return Number(ball_at(slope, {}) * ball, Evidence.ESTIMATED if mixtures else Evidence.ENCLOSED)


@lru_cache(maxsize=64)
def _shape(prior: Prior) -> sy.Expr:
    return KAPPA ** (prior.a - 1) * KAPPA_BAR ** (prior.b - 1) * prior.split_h


def _of_theta(prior: Prior, variable: str, theta: sy.Expr, bits: int, method: str) -> Number:
    """Given kappa, theta is normal with the precision kappa/(1 - kappa)."""
    shape = prior.shape
    may_have_pole = theta == 0 and not (prior.support and prior.support.hi_bar != 0)
    order = order_at(shape.h, 1) if may_have_pole else None
    if order and order.integrable(shape.b - sy.S.Half) is False:
        return Number(sy.oo, Evidence.EXACT)
    lowered = sy.S.Half if may_have_pole and shape.b > sy.S.Half else sy.S.Zero
    normal = sy.exp(-(theta**2) * KAPPA / (2 * (1 - KAPPA))) / sy.sqrt(1 - KAPPA)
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
