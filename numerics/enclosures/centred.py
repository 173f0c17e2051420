"""A sum that cancels at an end, such as kappa - sin(kappa), as a Taylor form about a ball's centre.

Term by term, a ball for it would hold zero unless it were as narrow as the sum is small.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sy
from flint import arb, ctx
from sympy.core.function import AppliedUndef

from ...theory.formulas.functions import substitute
from ...theory.priors.split import ENDS
from ..arithmetic.balls import REAL, Function
from ..arithmetic.program import Program, UnsupportedError

_MOST_ORDER = 6
_NOT_SMOOTH = (sy.Abs, sy.sign, sy.Heaviside, sy.Min, sy.Max, AppliedUndef)
_centre = sy.Function("centre")
_narrower = sy.Function("narrower")


@lru_cache(maxsize=256)
def centred(total: sy.Expr, plain: sy.Expr) -> sy.Expr:
    """`plain`, another form of the sum, helped by a Taylor form if an end is a multiple root.

    The root's multiplicity is only guessed. It sets the order, and any order is valid.
    """
    if not total.has(sy.Function) or total.has(*_NOT_SMOOTH):
        return plain
    for x, other in (ENDS, ENDS[::-1]):
        coefficients = [substitute(total, {other: 1 - x})]
        while len(coefficients) <= _MOST_ORDER and _vanishes(coefficients[-1], x):
            coefficients.append(coefficients[-1].diff(x) / len(coefficients))
        if len(coefficients) > 2:
            *at_centre, taylor = coefficients
            for coefficient in reversed(at_centre):
                taylor = substitute(coefficient, {x: _centre(x)}) + (x - _centre(x)) * taylor
            return _narrower(plain, taylor, coefficients[0])
    return plain


def _vanishes(expr: sy.Expr, x: sy.Symbol) -> bool:
    with ctx.workprec(128), suppress(UnsupportedError):
        (value,) = Program([expr], [x], REAL)(arb(0))
        return bool(value.is_finite() and value.contains(0))
    return False


def _choose(plain: Any, taylor: Any, on_ball: Any) -> Any:
    """Taylor's theorem needs the sum to be analytic on the whole ball, which `on_ball` shows."""
    is_valid = on_ball.is_finite() and taylor.is_finite()
    return taylor if is_valid and not (plain.is_finite() and plain.rad() < taylor.rad()) else plain


# What an arithmetic needs to evaluate these forms.
CENTRED_FORMS: dict[Any, Function] = {_centre: lambda x: x.mid(), _narrower: _choose}
