"""A prior's integral against any positive function of kappa: a moment of another prior."""

import sympy as sy

from ...theory import quantities
from ...theory.formulas.evidence import Number
from ...theory.priors.families import u_shaped
from ...theory.priors.prior import Prior
from .digits import with_bits


def tilted(
    prior: Prior, factor: sy.Expr, w: sy.Expr, bits: int, method: str, lowered: sy.Expr = sy.S.Zero
) -> Number:
    """M_0(w) at p = 1, without the prior's constant. The integrand gains `factor`, and b falls."""
    other = u_shaped(a=prior.a, b=prior.b - lowered, h=prior.h * factor)
    (number,) = with_bits(quantities.moment(0), other, 1, [w], bits, method)
    return number
