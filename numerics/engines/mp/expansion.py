"""Moments at many nearby w from one quadrature, as a Taylor series in w.

exp(-d kappa) = exp(-d m) sum over n of (d (m - kappa))^n / n!, so the rule's power sums in
m - kappa serve every d. The rule on every other node is expanded too, and checked at each w.
"""

from dataclasses import dataclass
from itertools import pairwise
from operator import mul
from typing import cast

from mpmath.libmp import to_fixed

from ....theory.formulas.evidence import Number
from ...arithmetic.multiprecision import Real
from .quadrature import Quadrature

SPARE_BITS = 32  # The quadrature is this much finer, since the moments fall as w grows.
_MOST_FALL = 24  # In nats, across the span.
_MOST_GROWTH = 128
_MOST_LOSS = 24

Series = list[list[int]]  # The coefficients of a moment, and those of its error.


@dataclass(frozen=True)
class Expansion:
    """For each moment, series in (w - start)/span for its value and its error, in fixed point."""

    start: Real
    span: int
    middle: Real
    growth: int  # The largest coefficient is about exp(growth).
    point: int
    masses: list[Real]
    errors: list[Real]
    series: list[Series]

    def at(self, w: Real, bits: int) -> list[Number] | None:
        """The moments, or None if they cannot be confirmed to `bits` bits this way."""
        ctx = self.start.context
        point = self.point + 2 * self.growth
        distance = ctx.fsub(w, self.start)
        x, powers = _fixed(distance / self.span, point), [1 << point]
        for _ in self.series[0][0][1:]:
            powers.append(powers[-1] * x >> point)
        factor, integrals = ctx.exp(-distance * self.middle), []
        for series, mass, dropped in zip(self.series, self.masses, self.errors, strict=True):
            unit = ctx.ldexp(factor * mass, -point - self.point)
            value, change = (unit * sum(map(mul, sums, powers)) for sums in series)
            error = abs(change) + dropped  # What the quadrature left out falls as w grows.
            if not error <= ctx.ldexp(abs(value), -bits):
                return None
            integrals.append(Number.near(value, error))
        return integrals


def expand(
    quadrature: Quadrature, parents: list[int | None], start: Real, span: int, bits: int
) -> Expansion | None:
    """The expansion of a quadrature made at w = `start`, or None if `span` is too wide for it.

    `parents[i]` is the earlier moment, if any, of which moment i is the derivative in -w.
    """
    masses = quadrature.masses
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
    if growth > _MOST_GROWTH or not all(masses):
        return None
    # A series derived from its parent's loses the bits by which the mean kappa is below the middle.
    ratios = {i: masses[j] / masses[i] for i, j in enumerate(parents) if j is not None}
    losses = {i: int(r * 3 * growth / span + r * middle).bit_length() for i, r in ratios.items()}
    losses = {i: loss for i, loss in losses.items() if loss <= _MOST_LOSS}
    point = bits + SPARE_BITS + 32 + sum(losses.values()) + span.bit_length()
    fixed_kappas = [_fixed(kappa, point) for kappa in kappas]
    fixed_middle = _fixed(middle, point)
    offsets = [(fixed_middle - kappa) * span // growth for kappa in fixed_kappas]
    series: list[Series] = []
    for i, parent in enumerate(parents):
        if parent is not None and i in losses:
            ratio = _fixed(ratios[i], point)
            series.append([_derived(c, fixed_middle, span, ratio, point) for c in series[parent]])
            continue
        scale = 1 / masses[i]
        terms = [_fixed(step * row[i] * scale, point) for _, step, row in nodes]
        # By Jensen's inequality, a moment falls by at most span times its mean kappa.
        if span * sum(map(mul, terms, fixed_kappas)) > _MOST_FALL << 2 * point:
            return None
        series.append(_power_sums(terms, offsets, evens, point, growth))
    errors = [integral.error for integral in quadrature.integrals]
    return Expansion(start, span, middle, growth, point, masses, errors, series)


def _derived(series: list[int], middle: int, span: int, ratio: int, point: int) -> list[int]:
    """-d/dw of exp(-d middle) P(d/span) is exp(-d middle) (middle P - P'/span)."""
    pairs = enumerate(pairwise([*series, 0]), 1)
    terms = ((middle * c >> point) - n * following // span for n, (c, following) in pairs)
    return [term * ratio >> point for term in terms]


def _fixed(x: Real, point: int) -> int:
    """x 2^point, rounded down. The exponent of a tail's term may be too long to shift by."""
    _, _, exponent, length = x._mpf_
    return 0 if exponent + length + point < 0 else cast("int", to_fixed(x._mpf_, point))


def _power_sums(
    terms: list[int], offsets: list[int], evens: int, point: int, growth: int
) -> Series:
    """The sums of term (growth offset)^n / n!, for the rule and for its error. |offset| <= 1."""
    totals: list[int] = []
    changes, power, factorial = [], 1, 1
    while len(totals) <= 2 * growth or power << point > factorial << growth:
        even, odd = sum(terms[:evens]), sum(terms[evens:])
        totals.append((even + odd) * power // factorial)
        changes.append((odd - even) * power // factorial)
        terms = [term * offset >> point for term, offset in zip(terms, offsets, strict=True)]
        power, factorial = power * growth, factorial * len(totals)
    return [totals, changes]
