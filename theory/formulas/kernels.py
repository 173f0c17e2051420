"""Classical integrals over (0, 1) and (0, oo), and how to recognise one."""

from functools import reduce
from typing import NamedTuple

import sympy as sy

from .functions import power
from .products import Product, Signs, coefficients

ZERO, ONE = sy.S.Zero, sy.S.One


class Kernel(NamedTuple):
    """The integral of v^(s-1) (1 + z v)^n (1 + y v)^m exp(-A v - B/v - C v^2 - D/v^2), without the
    factors that its key omits. On (0, 1) there is also (1 - v)^(b-1).
    """

    name: str
    value: str
    needs: str


_RATES = {1: "A", -1: "B", 2: "C", -2: "D"}
# By the upper end, the number of binomials, and the rates.
_KERNELS = {
    (sy.oo, 0, "A"): Kernel("the gamma integral", "gamma(s)*A^(-s)", "s > 0 and A > 0"),
    (sy.oo, 0, "B"): Kernel("the gamma integral", "gamma(-s)*B^s", "s < 0 and B > 0"),
    (sy.oo, 0, "AB"): Kernel(
        "the integral for Bessel's K", "2*(B/A)^(s/2)*besselk(s, 2*sqrt(A*B))", "A > 0 and B > 0"
    ),
    (sy.oo, 0, "AC"): Kernel(
        "Tricomi's integral",
        "gamma(s)*(4*C)^(-s/2)*hyperu(s/2, 1/2, A^2/(4*C))",
        "s > 0 and A > 0 and C > 0",
    ),
    (sy.oo, 0, "BD"): Kernel(
        "Tricomi's integral",
        "gamma(-s)*(4*D)^(s/2)*hyperu(-s/2, 1/2, B^2/(4*D))",
        "s < 0 and B > 0 and D > 0",
    ),
    (sy.oo, 0, "BC"): Kernel(
        "Abramowitz's integral", "C^(-s/2)*abramowitz(s - 1, B*sqrt(C))", "B > 0 and C > 0"
    ),
    (sy.oo, 0, "AD"): Kernel(
        "Abramowitz's integral", "D^(s/2)*abramowitz(-s - 1, A*sqrt(D))", "A > 0 and D > 0"
    ),
    (sy.oo, 1, ""): Kernel(
        "the beta integral", "z^(-s)*beta(s, -n - s)", "z > 0 and s > 0 and n + s < 0"
    ),
    (sy.oo, 1, "A"): Kernel(
        "Tricomi's integral",
        "z^(-s)*gamma(s)*hyperu(s, s + n + 1, A/z)",
        "z > 0 and s > 0 and A > 0",
    ),
    (sy.oo, 1, "B"): Kernel(
        "Tricomi's integral",
        "z^(-s)*gamma(-s - n)*hyperu(-s - n, 1 - s, B*z)",
        "z > 0 and n + s < 0 and B > 0",
    ),
    (sy.oo, 2, ""): Kernel(
        "Euler's integral for 2F1",
        "z^(-s)*beta(s, -n - m - s)*hyp2f1(-m, s, -n - m, 1 - y/z)",
        "z > 0 and y > 0 and s > 0 and n + m + s < 0",
    ),
    (ONE, 0, ""): Kernel("the beta integral", "beta(s, b)", "s > 0 and b > 0"),
    (ONE, 0, "A"): Kernel(
        "Kummer's integral", "beta(s, b)*hyp1f1(s, s + b, -A)", "s > 0 and b > 0"
    ),
    (ONE, 1, ""): Kernel(
        "Euler's integral for 2F1",
        "beta(s, b)*hyp2f1(-n, s, s + b, -z)",
        "s > 0 and b > 0 and z > -1",
    ),
}


def monomials(f: sy.Expr, x: sy.Symbol) -> dict[sy.Expr, sy.Expr] | None:
    """The coefficient of each power of x, if f is a sum of such."""
    found: dict[sy.Expr, sy.Expr] = {}
    for g, c in coefficients(f, x).items():
        factors = [factor.as_base_exp() for factor in sy.Mul.make_args(g) if factor != 1]
        if any(base != x or n.has(x) for base, n in factors):
            return None
        degree = sy.expand_mul(sy.Add(*(n for _, n in factors)))
        found[degree] = found.get(degree, ZERO) + c
    return found


def classical(
    product: Product, x: sy.Symbol, hi: sy.Expr, at: Signs
) -> tuple[Kernel, sy.Expr, dict[str, sy.Expr]] | None:
    """The kernel that the integral from 0 to `hi` is a constant multiple of, and its letters.

    By v = x^k, for the largest k that divides every power of x in the sums and the exponent.
    """
    powers = dict(product.powers)
    s = powers.pop(x, ZERO) + 1
    rates, *bases = sums = [monomials(f, x) for f in (product.exponent, *powers)]
    if rates is None or None in bases:
        return None
    degrees = [degree for terms in sums for degree in terms or () if degree != 0] or [ONE]
    shares = [sy.cancel(degree / degrees[0]) for degree in degrees]
    if not all(share.is_Rational for share in shares) or not (way := at.sign(degrees[0])):
        return None
    k = way * degrees[0] * reduce(sy.gcd, shares)
    constant, s = product.constant / k, s / k
    binomials: dict[sy.Expr, sy.Expr] = {}
    for terms, n in zip(filter(None, bases), powers.values(), strict=True):
        (low, c), *higher = sorted((sy.cancel(degree / k), c) for degree, c in terms.items())
        if [degree for degree, _ in higher] != [low + 1] or at.known_sign(c) != 1:
            return None
        z = sy.cancel(higher[0][1] / c) if c.is_rational_function() else higher[0][1] / c
        constant, s, binomials[z] = constant * power(c, n), s + low * n, binomials.get(z, ZERO) + n
    names = {"s": sy.expand_mul(s), "b": binomials.pop(-ONE, ZERO) + 1 if hi == 1 else ONE}
    for letters, pair in zip(("zn", "ym"), binomials.items(), strict=False):
        names |= zip(letters, pair, strict=True)
    own = {_RATES.get(sy.cancel(degree / k), "?"): -c for degree, c in rates.items()}
    kernel = _KERNELS.get((hi, len(binomials), "".join(sorted(own))))
    return kernel and (kernel, constant, names | own)
