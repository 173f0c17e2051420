"""A prior's integral against any positive function of kappa: a moment of another prior."""

import sympy as sy

from ...theory import quantities
from ...theory.formulas.evidence import Number
from ...theory.formulas.functions import substitute
from ...theory.formulas.symbols import KAPPA
from ...theory.priors.families import u_shaped
from ...theory.priors.prior import Prior
from ...theory.priors.split import join, split
from .digits import with_bits


def tilted(
    prior: Prior, factor: sy.Expr, w: sy.Expr, bits: int, method: str, lowered: sy.Expr = sy.S.Zero
) -> Number:
    """M_0(w) at p = 1, where the integrand gains `factor`. `lowered` passes from b into h.

    It lacks the prior's constant, and the factor exp(-w lo) of a support.
    """
    shape, p = prior.shape, 1
    if prior.support:
        factor = join(split(substitute(split(sy.sqrt(KAPPA) * factor), prior.support.ends)))
        w, p = w * prior.support.gap, 0
    other = u_shaped(a=shape.a, b=shape.b - lowered, h=shape.h * factor * (1 - KAPPA) ** lowered)
    (number,) = with_bits(quantities.moment(0), other, p, [w], bits, method)
    return number
