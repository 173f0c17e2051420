"""A rule's sums as polynomials in w, for many points in one cell."""

from collections.abc import Iterator
from operator import mul
from typing import Protocol

from flint import arb, arb_mat, arb_poly

from ...arithmetic.balls import PLUS_MINUS
from .rule import Rule

_BLOCK = 16  # Power sums are found this many at a time, by one product of matrices.


class Choices(Protocol):
    """They affect only a width."""

    def may_cancel(self, at_low: list[arb], at_high: list[arb]) -> bool: ...

    def has_terms_enough(
        self, lengths: list[int], rest: arb, sizes: list[arb], reach: arb
    ) -> bool | None: ...


class Series:
    """With t = c - w, the sum of V exp(-w kappa) is that of t^n/n! V kappa^n exp(-c kappa).

    The remainder after N terms is at most |t|^N/N! times the sum of |V| kappa^N exp(-low kappa).
    """

    def __init__(self, rule: Rule, low: arb, high: arb, choices: Choices) -> None:
        self._low, self._high = low, high
        self._parts: list[tuple[arb, arb_poly, arb, arb]] = []
        found: dict[tuple[int, int], tuple[arb, arb_poly]] = {}
        for j in {j for _, j in rule.powers}:
            ks = [k for k, other in rule.powers if other == j]
            centre, polynomials = _polynomials(rule, j, ks, low, high, choices)
            if not polynomials:
                return
            found |= {(k, j): (centre, own) for k, own in zip(ks, polynomials, strict=True)}
        self._parts = [
            (*found[pair], at_high, (at_low - at_high) / (high - low))
            for pair, at_low, at_high in zip(rule.powers, *rule.log_errors, strict=True)
        ]

    def __call__(self, w: arb) -> list[arb]:
        """The integrals, or none if w may lie outside the cell or the series was given up."""
        if not self._low <= w <= self._high:
            return []
        below = self._high - w
        return [
            polynomial(centre - w) + (log_error + slope * below).exp() * PLUS_MINUS
            for centre, polynomial, log_error, slope in self._parts
        ]


def _polynomials(
    rule: Rule, j: int, ks: list[int], low: arb, high: arb, choices: Choices
) -> tuple[arb, list[arb_poly]]:
    """The centre c, and for each k the series in t. Its last coefficient bounds the remainder."""
    kappas = [node.kappa for node in rule.nodes]
    weights = [node.weight * node.kappa_bar**j if j else node.weight for node in rule.nodes]
    half = (high - low) / 2
    fall = [(-half * kappa).exp() for kappa in kappas]
    at_low = [weight * (-low * kappa).exp() for weight, kappa in zip(weights, kappas, strict=True)]
    at_middle = [*map(mul, at_low, fall)]
    at_high = [*map(mul, at_middle, fall)]
    powers = [[arb(1)] * len(kappas)]
    for _ in range(max(_BLOCK, *ks)):
        powers.append([*map(mul, powers[-1], kappas)])
    sizes = [[_dot([*map(abs, row)], powers[k]) for k in ks] for row in (at_low, at_high)]
    # About the middle, fewer terms are needed; but they alternate above it.
    if choices.may_cancel(*sizes):
        centre, terms, least = high, at_high, sizes[0]
    else:
        centre, terms, least = low + half, at_middle, sizes[1]
    sums: list[arb] = []
    for block, rest in _power_sums(terms, [*map(abs, at_low)], powers):
        sums += block
        lengths = [len(sums) - k for k in ks]
        if (is_enough := choices.has_terms_enough(lengths, rest, least, centre - low)) is None:
            return centre, []
        if is_enough:
            break
    factorials = [arb.fac_ui(n) for n in range(len(sums) + 1)]
    series = ([*sums[k:], rest * PLUS_MINUS] for k in ks)
    return centre, [arb_poly([*map(arb.__truediv__, own, factorials)]) for own in series]


def _power_sums(
    terms: list[arb], bounds: list[arb], powers: list[list[arb]]
) -> Iterator[tuple[list[arb], arb]]:
    """The sums of the terms times the next powers, and that of the bounds times the one after."""
    stride, block = powers[_BLOCK], arb_mat(powers[:_BLOCK]).transpose()
    while True:
        bounds = [*map(mul, bounds, stride)]
        yield (arb_mat([terms]) * block).entries(), sum(bounds, arb(0))
        terms = [*map(mul, terms, stride)]


def _dot(first: list[arb], second: list[arb]) -> arb:
    return sum(map(mul, first, second), arb(0))
