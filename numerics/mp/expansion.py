"""Moments at many nearby w from one quadrature, as a Taylor series in w.

exp(-d kappa) = exp(-d m) sum over n of (d (m - kappa))^n / n!, so the rule's power sums in
m - kappa serve every d. The rule on every other node is expanded too, and checked at each w.
"""

from dataclasses import dataclass
from operator import mul
from typing import cast

from mpmath.libmp import to_fixed

from .arithmetic import Real
from .quadrature import Integral, Quadrature

SPARE_BITS = 32  # The quadrature is this much finer, since the moments fall as w grows.
_MOST_FALL = 24  # In nats, across the span.
_MOST_GROWTH = 128


@dataclass(frozen=True)
class Expansion:
    """For each moment, series in (w - start)/span for its value and its error, in fixed point."""

    start: Real
    span: int
    middle: Real
    growth: int  # The largest coefficient is about exp(growth).
    point: int
    anchors: list[Integral]
    series: list[tuple[list[int], list[int]]]

    def at(self, w: Real, bits: int) -> list[Integral] | None:
        """The moments, or None if they cannot be confirmed to `bits` bits this way."""
        ctx = self.start.context
        point = self.point + 2 * self.growth
        distance = ctx.fsub(w, self.start)
        x, powers = _fixed(distance / self.span, point), [1 << point]
        for _ in self.series[0][0][1:]:
            powers.append(powers[-1] * x >> point)
        factor, integrals = ctx.exp(-distance * self.middle), []
        for series, anchor in zip(self.series, self.anchors, strict=True):
            unit = ctx.ldexp(factor * anchor.mass, -point - self.point)
            value, change = (unit * sum(map(mul, sums, powers)) for sums in series)
            error = abs(change) + anchor.error  # What the quadrature left out falls as w grows.
            if not error <= ctx.ldexp(abs(value), -bits):
                return None
            integrals.append(Integral(value, error, abs(value)))
        return integrals


def expand(quadrature: Quadrature, start: Real, span: int, bits: int) -> Expansion | None:
    """The expansion of a quadrature made at w = `start`, or None if `span` is too wide for it."""
    anchors = quadrature.integrals
    nodes = [
        (run.piece.node(t).point.kappa, step, row)
        for parity in (0, 1)
        for run, step in ((run, run.step) for run in quadrature.runs)
        for t, row in zip(run.ts[parity::2], run.rows[parity::2], strict=True)
    ]
    evens = sum(len(run.ts[::2]) for run in quadrature.runs)
    kappas = [kappa for kappa, _, _ in nodes]
    middle = (min(kappas) + max(kappas)) / 2
    growth = int(span * (max(kappas) - middle)) + 1
    if growth > _MOST_GROWTH or not all(anchor.mass for anchor in anchors):
        return None
    point = bits + SPARE_BITS + 24
    fixed_kappas = [_fixed(kappa, point) for kappa in kappas]
    columns = [
        [_fixed(step * row[index] * scale, point) for _, step, row in nodes]
        for index, scale in enumerate(1 / anchor.mass for anchor in anchors)
    ]
    # By Jensen's inequality, a moment falls by at most span times its mean kappa.
    if any(
        span * sum(map(mul, terms, fixed_kappas)) > _MOST_FALL << 2 * point for terms in columns
    ):
        return None
    offsets = [_fixed((middle - kappa) * span / growth, point) for kappa in kappas]
    series = [_power_sums(terms, offsets, evens, point, growth) for terms in columns]
    return Expansion(start, span, middle, growth, point, anchors, series)


def _fixed(x: Real, point: int) -> int:
    """x 2^point, rounded down. The exponent of a tail's term may be too long to shift by."""
    _, _, exponent, length = x._mpf_
    return 0 if exponent + length + point < 0 else cast("int", to_fixed(x._mpf_, point))


def _power_sums(
    terms: list[int], offsets: list[int], evens: int, point: int, growth: int
) -> tuple[list[int], list[int]]:
    """The sums of term (growth offset)^n / n!, for the rule and for its error. |offset| <= 1."""
    totals: list[int] = []
    changes, power, factorial = [], 1, 1
    while len(totals) <= 2 * growth or power << point > factorial << growth:
        even, odd = sum(terms[:evens]), sum(terms[evens:])
        totals.append((even + odd) * power // factorial)
        changes.append((odd - even) * power // factorial)
        terms = [term * offset >> point for term, offset in zip(terms, offsets, strict=True)]
        power, factorial = power * growth, factorial * len(totals)
    return totals, changes
