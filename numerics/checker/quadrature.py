"""Adaptive Gauss-Legendre quadrature, for integrands known only at points. Errors are estimates."""

from collections.abc import Callable
from functools import lru_cache

from flint import arb, ctx

_MOST_DEGREE = 24


@lru_cache(maxsize=32)
def _rule(degree: int, bits: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(degree, k, weight=True) for k in range(degree)]


def adaptive(
    f: Callable[[arb], arb], a: arb, b: arb, tolerance: arb, bits: int, panels: int
) -> arb | None:
    """The integral, or None if it takes more panels. Each is done by two rules, which must agree."""
    degree = min(bits // 5, _MOST_DEGREE)
    total, pending = arb(0), [(a, b)]
    for _ in range(panels):
        lo, hi = pending.pop()
        middle, half = (lo + hi) / 2, (hi - lo) / 2
        coarse, fine = (
            half * sum((w * f(middle + half * t) for t, w in _rule(n, ctx.prec)), arb(0))
            for n in (degree - 5, degree)
        )
        if not fine.is_finite():
            return None
        error = abs(fine.mid() - coarse.mid()).upper()
        allowed = tolerance + 4 * fine.rad() + abs(fine) * arb(2) ** (-2 * degree - 12)
        if error <= allowed.upper():
            total += fine + arb(0, error)
        else:
            pending += [(lo, middle), (middle, hi)]
        if not pending:
            return total
    return None
