"""Gauss-Legendre rules, and the bound on their error."""

import math

from flint import arb, ctx

from ...theory.formulas.legendre import legendre_rule


def nodes(degree: int) -> list[tuple[arb, arb]]:
    """The points and weights on (-1, 1), at the working precision or a little more."""
    return legendre_rule(degree, -(-ctx.prec // 64) * 64)


def semi_axes(rho: int) -> tuple[arb, arb]:
    """Of the Bernstein ellipse, whose foci are -1 and 1."""
    return arb(rho * rho + 1) / (2 * rho), arb(rho * rho - 1) / (2 * rho)


def error(degree: int, rho: int) -> arb:
    """The rule's error on (-1, 1), for an f that is analytic with |f| <= 1 in the ellipse rho.

    Chebyshev coefficients are at most 2/rho^k. With two points or more, the rule errs only on T_k
    for even k >= 2 degree, and there by at most 2 + 2/(k^2 - 1) <= 32/15.
    """
    if degree < 2 or rho < 2:
        return arb("inf")
    return arb(64) / (15 * (rho * rho - 1) * arb(rho) ** (2 * degree - 2))


def degree_for(nats: float, rho: int) -> int:
    """A degree whose error is about exp(-nats), from a sparse ladder so that nodes are shared."""
    degree = max(2, math.ceil((min(nats, 1e9) + 1.6) / (2 * math.log(rho))))
    step = 1 << max(0, degree.bit_length() - 3)
    return -(-degree // step) * step
