"""The `Engine` of `quantities.digits`, in mpmath's arithmetic."""

from collections.abc import Sequence

import sympy as sy

from ....theory.formulas.evidence import Number
from ....theory.priors.prior import Prior
from ....theory.quantities import Quantity
from .curve import Curve, confirm
from .risk import risk
from .threshold import threshold

__all__ = ["evaluate", "risk", "threshold"]


def evaluate(
    quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
) -> list[Number]:
    """The quantity at each point, with `bits` bits on which two refinements agree."""

    def attempt(precision: int, points: list[sy.Expr]) -> list[Number]:
        curve = Curve(quantity, prior, p, precision)
        rounded = [curve.rounded(point) for point in points]
        curve.moments.expect([curve.w(point) for point in rounded])
        return [curve(point) for point in rounded]

    return confirm(attempt, points, bits)
