"""A rule's sums as polynomials in w, for many points in one cell."""

from collections.abc import Callable
from operator import mul

from flint import arb, arb_mat, arb_poly

from ...arithmetic.balls import PLUS_MINUS
from .rule import Rule

_BLOCK = 16  # Power sums are found this many at a time, by one product of matrices.

# From the sums at the lower end so far, the values of k, and the cell's width. None gives up.
Suffices = Callable[[list[arb], list[int], arb], bool | None]


class Series:
    """With t = high - w, the sum of V exp(-w kappa) is that of t^n/n! V kappa^n exp(-high kappa).

    The remainder after N terms is at most t^N/N! times the sum of |V| kappa^N exp(-low kappa).
    """

    def __init__(self, rule: Rule, low: arb, high: arb, suffices: Suffices) -> None:
        self._low, self._high = low, high
        self._parts: list[tuple[arb_poly, arb, arb]] = []
        polynomials = {}
        for j in {j for _, j in rule.powers}:
            ks = [k for k, other in rule.powers if other == j]
            at_high, at_low = _power_sums(rule, j, ks, low, high, suffices)
            if (length := len(at_low) - 1 - max(ks)) < 1:
                return
            factorials = [arb.fac_ui(n) for n in range(length + 1)]
            for k in ks:
                sums = [*at_high[k : k + length], at_low[k + length] * PLUS_MINUS]
                polynomials[k, j] = arb_poly([c / n for c, n in zip(sums, factorials, strict=True)])
        self._parts = [
            (polynomials[pair], at_high, (at_low - at_high) / (high - low))
            for pair, at_low, at_high in zip(rule.powers, *rule.log_errors, strict=True)
        ]

    def __call__(self, w: arb) -> list[arb]:
        """The integrals, or none if w may lie outside the cell or the series was given up."""
        if not self._low <= w <= self._high:
            return []
        t = self._high - w
        return [
            polynomial(t) + (log_error + slope * t).exp() * PLUS_MINUS
            for polynomial, log_error, slope in self._parts
        ]


def _power_sums(
    rule: Rule, j: int, ks: list[int], low: arb, high: arb, suffices: Suffices
) -> tuple[list[arb], list[arb]]:
    """Both kinds of sum."""
    kappas = [node.kappa for node in rule.nodes]
    weights = [node.weight * node.kappa_bar**j if j else node.weight for node in rule.nodes]
    decay_high, decay_low = ([(-w * kappa).exp() for kappa in kappas] for w in (high, low))
    rows = [list(map(mul, weights, decay_high)), list(map(mul, map(abs, weights), decay_low))]
    powers = [[arb(1)] * len(kappas)]
    for _ in range(_BLOCK):
        powers.append(list(map(mul, powers[-1], kappas)))
    stride, block = powers.pop(), arb_mat(powers).transpose()
    at_high: list[arb] = []
    at_low: list[arb] = []
    while True:
        sums = (arb_mat(rows) * block).entries()
        at_high += sums[:_BLOCK]
        at_low += sums[_BLOCK:]
        if (is_enough := suffices(at_low, ks, high - low)) is not False:
            return (at_high, at_low) if is_enough else ([], [])
        rows = [list(map(mul, row, stride)) for row in rows]
