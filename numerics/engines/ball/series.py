"""A rule's sums as polynomials in w, for many points in one cell."""

from collections.abc import Sequence
from operator import mul

from flint import arb, arb_mat, arb_poly

from ...arithmetic.balls import PLUS_MINUS
from .rule import Rule

_BLOCK = 16  # Power sums are found this many at a time, by one product of matrices.


class TooLongError(Exception):
    """The series would cost more than the rule."""


class Series:
    """With t = high - w, the sum of V exp(-w kappa) is that of t^n/n! V kappa^n exp(-high kappa).

    The remainder after N terms is at most t^N/N! times the sum of |V| kappa^N exp(-low kappa).
    """

    def __init__(
        self, rule: Rule, powers: Sequence[tuple[int, int]], low: arb, high: arb, bits: int
    ) -> None:
        self._high, self._width = high, high - low
        polynomials = {}
        for j in {j for _, j in powers}:
            ks = [k for k, other in powers if other == j]
            at_high, at_low, length = _power_sums(rule, j, ks, low, high, bits)
            factorials = [arb.fac_ui(n) for n in range(length + 1)]
            for k in ks:
                sums = [*at_high[k : k + length], at_low[k + length] * PLUS_MINUS]
                polynomials[k, j] = arb_poly([c / n for c, n in zip(sums, factorials, strict=True)])
        self._parts = [
            (polynomials[pair], at_high, (at_low - at_high) / self._width)
            for pair, at_low, at_high in zip(powers, *rule.log_errors, strict=True)
        ]

    def __call__(self, w: arb) -> list[arb]:
        """The integrals, at a w that lies in the cell."""
        t = self._high - w
        return [
            polynomial(t) + (log_error + slope * t).exp() * PLUS_MINUS
            for polynomial, log_error, slope in self._parts
        ]


def _power_sums(
    rule: Rule, j: int, ks: list[int], low: arb, high: arb, bits: int
) -> tuple[list[arb], list[arb], int]:
    """Both kinds of sum, up to a length at which the remainder is small for every k."""
    kappas = [node.kappa for node in rule.nodes]
    weights = [node.weight * node.kappa_bar**j if j else node.weight for node in rule.nodes]
    rows = [
        [weight * (-high * kappa).exp() for weight, kappa in zip(weights, kappas, strict=True)],
        [abs(weight) * (-low * kappa).exp() for weight, kappa in zip(weights, kappas, strict=True)],
    ]
    powers = [[arb(1)] * len(kappas)]
    for _ in range(_BLOCK):
        powers.append(list(map(mul, powers[-1], kappas)))
    stride, block = powers.pop(), arb_mat(powers).transpose()
    at_high: list[arb] = []
    at_low: list[arb] = []
    while len(at_low) < 8 * bits + 200:
        sums = (arb_mat(rows) * block).entries()
        at_high += sums[:_BLOCK]
        at_low += sums[_BLOCK:]
        length = len(at_low) - 1 - max(ks)
        if length > 0:
            scale = (high - low) ** length / arb.fac_ui(length) * arb(2) ** bits
            if all(scale * at_low[k + length] < at_low[k] for k in ks):
                return at_high, at_low, length
        rows = [list(map(mul, row, stride)) for row in rows]
    raise TooLongError
