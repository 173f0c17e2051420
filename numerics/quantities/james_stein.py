"""The exact risk of the James-Stein estimator (1 - (p - 2)/|y|^2) y."""

from typing import Any

import sympy as sy

from ...theory.errors import InputError
from ...theory.formulas.symbols import X
from ...theory.priors.families import u_shaped
from ...theory.quantities import M0, Quantity
from .admit import dimension
from .evaluate import Method, evaluate


def james_stein_risk(
    p: object, norm: object, digits: int | None = None, method: Method | None = None
) -> Any:
    """The quadratic risk where |beta| = norm: proven with `digits`, and in doubles without.

    It is p - (p - 2) 1F1(1; p/2; -w), with w = norm^2/2. By parts, that is

        2 + (p - 2) w * integral over (0, 1) of (1 - kappa)^(p/2 - 1) exp(-w kappa),

    in which nothing cancels. The integral is a moment, so every engine can supply it.

    >>> james_stein_risk(4, 2, digits=20)  # 3 + exp(-2)
    3.1353352832366126919 (proven, 20 digits)
    """
    p = dimension(p)
    if p < 3:
        raise InputError(f"the James-Stein estimator needs p >= 3; got p = {p}")
    formula = Quantity("James-Stein risk", 2 + (p - 2) * X**2 / 2 * M0, X)
    weight = u_shaped(a=sy.S.Half, b=sy.Rational(p, 2))
    return evaluate("risk", weight, 1, {"norm": norm}, digits, method, formula=formula)
