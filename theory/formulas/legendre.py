"""The Gauss-Legendre rule on (-1, 1): each node with its weight, as balls."""

from functools import lru_cache

from flint import arb, ctx


@lru_cache(maxsize=128)
def legendre_rule(degree: int, bits: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(bits):
        half = [arb.legendre_p_root(degree, k, weight=True) for k in range((degree + 1) // 2)]
        return half + [(-x, weight) for x, weight in half[: degree // 2]]
