"""A quantity as a function of its variable, and the loop that raises precision until it holds."""

from collections.abc import Callable, Sequence

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.priors.prior import Prior
from ....theory.quantities import Quantity
from ...arithmetic.multiprecision import (
    UNDEFINED,
    Perturbed,
    Real,
    Rounded,
    context,
    number,
    whole_bits,
)
from .moments import Moments
from .quadrature import LEAST_BITS

_FIRST_EXTRA = 8
_MOST_EXTRA = 1536


class Curve:
    """The quantity from moments that have `bits` bits. Cancellation shows in the error."""

    def __init__(self, quantity: Quantity, prior: Prior, p: int, bits: int) -> None:
        self.moments = Moments(prior, p, list(quantity.moments.values()), bits)
        self.ctx = self.moments.ctx
        inputs = [quantity.variable, *quantity.moments]
        formula = [quantity.for_prior(prior, p)]
        self._formula = Rounded(formula, inputs, self.ctx)
        self._shaken = Perturbed(formula, inputs, self.ctx.prec)
        self._in_w = quantity.w == quantity.variable

    def rounded(self, point: sy.Expr) -> Real:
        """The point, with enough bits that exp(-w) keeps the working precision."""
        return number(point, context(self.ctx.prec + 2 * whole_bits(point)))

    def w(self, point: Real) -> Real:
        return point if self._in_w else point * point / 2

    def __call__(self, point: Real) -> Number:
        integrals = self.moments.at(self.w(point))
        values = [self.ctx.mpf(integral.centre) for integral in integrals]
        point = self.ctx.mpf(point)
        try:
            (value,), (shaken,) = self._formula(point, *values), self._shaken(point, *values)
        except UNDEFINED:  # A divisor has cancelled to 0.
            return Number.near(1, 1)
        error = abs(value - shaken)
        for i, integral in enumerate(integrals):
            moved = [*values[:i], values[i] + integral.error, *values[i + 1 :]]
            error += abs(self._formula(point, *moved)[0] - value)
        return Number.near(value, error)


def confirm(
    attempt: Callable[[int, list[sy.Expr]], list[Number]],
    points: Sequence[sy.Expr],
    bits: int,
) -> list[Number]:
    """Call `attempt(precision, points)` with more precision until each result has `bits` bits."""
    done: dict[sy.Expr, Number] = {}
    pending, extra = list(dict.fromkeys(points)), _FIRST_EXTRA
    base = max(bits, LEAST_BITS)
    while pending:
        needs = []
        for point, found in zip(pending, attempt(base + extra, pending), strict=True):
            accuracy = found.ball.rel_accuracy_bits()
            if accuracy >= bits:
                done[point] = found
            elif accuracy > 1:
                needs.append(extra + bits - accuracy + 16)
            else:
                needs.append(2 * extra + base)
        pending = [point for point in pending if point not in done]
        if pending and extra >= _MOST_EXTRA + base:
            raise PrecisionError(
                f"no digit could be confirmed: over {_MOST_EXTRA * 3 // 10} digits cancel, "
                "so the value may be exactly 0"
            )
        extra = min(max(needs, default=0), _MOST_EXTRA + base)
    return [done[point] for point in points]
