"""A jump that is typed as abs(z)/z, in a form that balls can integrate across.

Certificates do not use it: they take an enclosed moment for a proof that h has no jump.
"""

from functools import lru_cache

import sympy as sy

from ....theory.formulas.branches import sign
from ....theory.priors.prior import Prior
from ....theory.priors.split import join


@lru_cache(maxsize=64)
def with_steps(prior: Prior) -> Prior:
    h = prior.inside().split_h
    stepped = h.replace(lambda part: part.is_Mul, _as_sign) if h.has(sy.Abs) else h
    return prior if stepped == h else prior.reshaped("steps", prior.shape._replace(h=join(stepped)))


def _as_sign(product: sy.Expr) -> sy.Expr:
    """abs(z) is z sign(z). Write it so where a pole then cancels."""
    for size in (factor for factor in product.args if isinstance(factor, sy.Abs)):
        (z,) = size.args
        for zero in sy.Mul.make_args(z):
            for way in (1, -1):
                if not zero.is_positive and 1 / (way * zero) in product.args:
                    return product / size * sign(z) * (z / zero) * way * (way * zero)
    return product
