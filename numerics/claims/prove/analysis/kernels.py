"""Integrals that a change of variable brings to a classical one."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import sympy as sy

from .....theory.formulas.domains import derivative, stated_condition
from .....theory.formulas.functions import exp, power, record_tree, substitute, term_of
from ..products import Product, coefficients
from ..reasoner import Premises
from .pieces import ONE, ZERO, Piece


class Kernel(NamedTuple):
    """The integral of v^(s-1) (1 + z v)^n (1 + y v)^m exp(-A v - B/v - C v^2), without the factors
    that its key omits. On (0, 1) there is also (1 - v)^(b-1).
    """

    name: str
    value: str
    needs: str


_RATES = {1: "A", -1: "B", 2: "C"}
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


def by_kernels(piece: Piece, at: Premises) -> Iterator[tuple[str, sy.Expr]]:
    """A kernel's name and the integral's value, for each change of variable that reaches one."""
    for changed in changes(piece, at):
        if found := at.attempt(lambda p=changed: _matched(p, at)):
            yield found


def changes(piece: Piece, at: Premises) -> Iterator[Piece]:
    """The same integral on (0, 1) or (0, oo)."""
    for start in (piece, *_unwrapped(piece, at)):
        standard = [*start.from_ends(at)]
        yield from standard
        if start.hi == sy.oo and start.lo != -sy.oo and at.known_sign(start.lo) == 1:
            yield next(start.inverted(at).from_ends(at))
        yield from (other.on_other_range(at) for other in standard[:1])


def _unwrapped(piece: Piece, at: Premises) -> Iterator[Piece]:
    """With a logarithm, an exponential or a tangent as the variable."""
    f, x, lo, hi = piece
    if f.has(sy.log(x)) and (lo == 0 or at.known_sign(lo) == 1):
        yield piece.changed(exp, (-sy.oo if lo == 0 else sy.log(lo), sy.log(hi)), at)
    inner = (
        part
        for outer in f.atoms(sy.Add, sy.exp)
        for arg in outer.args
        for part in arg.atoms(sy.exp)
    )
    if any(part.has(x) for part in inner):
        yield piece.changed(sy.log, (exp(lo), exp(hi)), at)
    if f.has(sy.sin(x), sy.cos(x), sy.tan(x)) and (lo, hi) == (0, sy.pi / 2):
        yield piece.changed(sy.atan, (ZERO, sy.oo), at)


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


def _matched(piece: Piece, at: Premises) -> tuple[str, sy.Expr] | None:
    """A power of log q is a derivative in the exponent of q: each kernel is analytic in those."""
    product, nudges = piece.product(at), {}
    for base, n in [*product.powers.items()]:
        if isinstance(base, sy.log) and n.is_Integer and n > 0:
            nudges[nudge := sy.Dummy(real=True)] = int(n)
            product = product.times(Product(powers={base: -n, base.args[0]: nudge}))
    if (found := _standard(product, piece, at)) is None:
        return None
    kernel, constant, names = found
    unmoved = dict.fromkeys(nudges, ZERO)
    at.require(stated_condition(record_tree(kernel.needs), names).at(unmoved))
    value = constant * term_of(record_tree(kernel.value), names)
    for nudge, n in nudges.items():
        value = reduce(derivative, [nudge] * n, value)
    return kernel.name, substitute(value, unmoved)


def _standard(
    product: Product, piece: Piece, at: Premises
) -> tuple[Kernel, sy.Expr, dict[str, sy.Expr]] | None:
    """By v = x^k, for the largest k that divides every power of x in the sums and the exponent."""
    x, powers = piece.x, dict(product.powers)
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
    names = {"s": sy.expand_mul(s), "b": binomials.pop(-ONE, ZERO) + 1 if piece.hi == 1 else ONE}
    for letters, pair in zip(("zn", "ym"), binomials.items(), strict=False):
        names |= zip(letters, pair, strict=True)
    own = {_RATES.get(sy.cancel(degree / k), "?"): -c for degree, c in rates.items()}
    kernel = _KERNELS.get((piece.hi, len(binomials), "".join(sorted(own))))
    return kernel and (kernel, constant, names | own)
