"""The lower bounds on Delta, as formulas in p, a, b, max H2 and H1(1).

Each bound falls as max H2 grows and as H1(1) falls, so enclosures of the two are enough to use it.
Both need 0 < b < 1, H(0+) = 0, 0 < h(1) < oo and a finite marginal. Theorem 3.1, as it is stated,
also needs a < 1 and -p/2 <= a < p/2 - 2.
"""

import sympy as sy

from ..formulas.symbols import P

A, B = sy.Symbol("a", real=True), sy.Symbol("b", real=True)
MAX_H2 = sy.Symbol("max H2", nonnegative=True)
H1_AT_1 = sy.Symbol("H1(1)", nonpositive=True)

# Theorem 3.1 pays for a steep fall of H by min(0, RESERVE).
RESERVE = P / 2 + A + 2 + H1_AT_1

# Ours. With s = p/2 + a, the proof's own steps give 2 w r_1 - w r_0 <= 2 (s + 1 + max H2)/b - s,
# because the mean of -H1 that lowers w r_0 lowers w r_1 by at least as much.
SHARPER_BOUND = 3 * P / 2 + A - (P + 2 * A + 2 + 2 * MAX_H2) / B
THEOREM_BOUND = SHARPER_BOUND + sy.Min(0, RESERVE, evaluate=False)  # (3.2) and (3.32)

# Ours, for b >= 1. It needs only H(0+) = 0 and a finite marginal. At b = 1, by parts,
# w r_k = s + k + E_k H - h(1) exp(-w)/M_k. In Delta the terms in h(1) add up to at least 0, as
# M_1 <= M_0, and so do those in H1, as E_1 H1 <= E_0 H1 <= 0. For b > 1, move (1 - kappa)^(b - 1)
# into h: H gains a falling term, which cannot raise max H2, the largest rise of H.
LARGE_B_BOUND = P / 2 - A - 2 - 2 * MAX_H2


def solved_for_b(bound: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    """(n, d) such that bound = d - n/b. As n > 0, it is >= 0 when d > 0 and b >= n/d.

    >>> solved_for_b(SHARPER_BOUND)
    (2*a + 2*max H2 + p + 2, a + 3*p/2)
    """
    free, rest = bound.as_independent(B, as_Add=True)
    return -rest * B, free


def square_root_bound(a: sy.Expr, b: sy.Expr, low: sy.Expr, high: sy.Expr) -> sy.Expr:
    """Ours: p - 2Y + L <= Delta(w) for all w, if low <= H <= high, b <= 1 and p/2 + a + low > 0.

    w r_1 <= Y, the larger root of b (Y - upper)^2 = (1 - b)^2 Y. Where w = Y, w r_0 >= L, the
    smaller root of (lower - L)(Y - L) = b L.

    >>> bound = square_root_bound(sy.S.Half, sy.S.Half, sy.S.Zero, sy.S.Zero)
    >>> [bool(bound.subs(P, p) >= 0) for p in (16, 17)]
    [False, True]
    """
    Y = square_root_ceiling(a, b, high)
    return P - 2 * Y + square_root_floor(a, b, low, Y)


def square_root_ceiling(a: sy.Expr, b: sy.Expr, high: sy.Expr) -> sy.Expr:
    """Y, with upper = p/2 + a + 1 + high."""
    upper, c = P / 2 + a + 1 + high, (1 - b) ** 2 / (2 * b)
    return upper + c + sy.sqrt(c * (c + 2 * upper))


def square_root_floor(a: sy.Expr, b: sy.Expr, low: sy.Expr, Y: sy.Expr) -> sy.Expr:
    """L, with lower = p/2 + a + low. At lower = 0 it is 0, which bounds w r_0 for any H."""
    lower = P / 2 + a + low
    middle = (lower + Y + b) / 2
    return middle - sy.sqrt(middle**2 - lower * Y)
