"""Moments at many nearby w from one quadrature, as a Taylor series in w.

exp(-d kappa) = exp(-d m) sum over n of (d (m - kappa))^n / n!, so the rule's power sums in
m - kappa serve every d. The rule on every other node is expanded too, and checked at each w.
"""

from operator import mul

from mpmath.libmp import to_fixed

from .arithmetic import Context, Real
from .quadrature import Integral, Quadrature

SPARE_BITS = 32  # The quadrature is this much finer, since the moments fall as w grows.
_MOST_GROWTH = 256


class Expansion:
    """Valid for w from `start`, where `quadrature` was made, to `start + span`."""

    def __init__(self, quadrature: Quadrature, start: Real, span: Real, ctx: Context) -> None:
        self._start, self._span, self._ctx = start, span, ctx
        self._anchors = quadrature.integrals
        # With the coarse rule on the even nodes, its error is the odd sum less the even.
        nodes = [
            (run.piece.node(t).point.kappa, run.step, row)
            for parity in (0, 1)
            for run in quadrature.runs
            for t, row in zip(run.ts[parity::2], run.rows[parity::2], strict=True)
        ]
        evens = sum(len(run.ts[::2]) for run in quadrature.runs)
        kappas = [kappa for kappa, _, _ in nodes]
        self._middle = (min(kappas) + max(kappas)) / 2
        growth = span * (max(kappas) - self._middle)
        self._series: list[tuple[list[int], list[int]]] = []
        if growth > _MOST_GROWTH:
            return
        # Fixed point, with room for terms as large as exp(growth) to cancel.
        self._point = point = ctx.prec + int(3 * growth)
        offsets = [
            to_fixed(ctx.fsub(self._middle, k, exact=True)._mpf_, point) * int(span) for k in kappas
        ]
        self._scales = [int(ctx.mag(anchor.mass)) if anchor.mass else 0 for anchor in self._anchors]
        for column, scale in enumerate(self._scales):
            terms = [to_fixed((step * row[column])._mpf_, point - scale) for _, step, row in nodes]
            self._series.append(_power_sums(terms, offsets, evens, point, growth))

    def at(self, w: Real, bits: int) -> list[Integral] | None:
        """The moments, or None if they cannot be confirmed to `bits` bits this way."""
        if not self._series:
            return None
        ctx, point = self._ctx, self._point
        distance = ctx.fsub(w, self._start, prec=point)
        x = to_fixed(ctx.fdiv(distance, self._span, prec=point)._mpf_, point)
        powers = [1 << point]
        for _ in range(max(len(sums) for sums, _ in self._series) - 1):
            powers.append(powers[-1] * x >> point)
        factor, integrals = ctx.exp(-distance * self._middle), []
        for series, scale, anchor in zip(self._series, self._scales, self._anchors, strict=True):
            value, change = (
                factor * ctx.mpf((sum(map(mul, sums, powers)), scale - 2 * point))
                for sums in series
            )
            # What the quadrature left out only falls as w grows.
            error = abs(change) + anchor.error
            if not error <= ctx.ldexp(abs(value), -bits):
                return None
            integrals.append(Integral(value, error, abs(value)))
        return integrals


def _power_sums(
    terms: list[int], offsets: list[int], evens: int, point: int, growth: Real
) -> tuple[list[int], list[int]]:
    """The coefficients, sum of term offset^n / n!, for the rule and for its error."""
    totals, changes, factorial = [], [], 1
    bound = growth.context.ldexp(1, point - int(growth))
    while bound >= 1 or len(totals) <= 2 * growth:
        even, odd = sum(terms[:evens]), sum(terms[evens:])
        totals.append((even + odd) // factorial)
        changes.append((odd - even) // factorial)
        terms = [term * offset >> point for term, offset in zip(terms, offsets, strict=True)]
        factorial *= len(totals)
        bound *= growth / len(totals)
    return totals, changes
