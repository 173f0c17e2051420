"""Factoring that always ends quickly, with FLINT's polynomials in place of SymPy's.

Whatever is not built from + * and small whole powers counts as one more variable. SymPy would
read exp(1000000 x) as a power of degree a million.
"""

from functools import lru_cache

import sympy as sy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

MOST_DEGREE = 40
_MOST_TERMS = 2_000

Factors = tuple[tuple[sy.Expr, int], ...]
Fraction = tuple[fmpq_mpoly, fmpq_mpoly]


class _TooLargeError(Exception):
    pass


@lru_cache(maxsize=4096)
def factors(expr: sy.Expr) -> Factors:
    """Pairs (base, whole exponent) whose powers multiply to `expr`; one pair if it is too large.

    >>> x = sy.Symbol("x")
    >>> factors(sy.sin(x) - sy.sin(x) / x)
    ((sin(x), 1), (x - 1, 1), (x, -1))
    """
    kernels = list(sy.ordered(_kernels(expr)))
    if not kernels or expr.has(sy.oo, -sy.oo):
        return ((expr, 1),)
    ring = fmpq_mpoly_ctx.get(("x", len(kernels)), "lex")
    try:
        parts = _fraction(expr, dict(zip(kernels, ring.gens(), strict=True)), ring)
    except _TooLargeError:
        return ((expr, 1),)
    (above, upper), (below, lower) = (part.factor() for part in parts)
    found = [(_number(above / below), 1)] if above != below else []
    for side, irreducible in ((1, upper), (-1, lower)):
        found += [(_expression(factor, kernels), side * int(n)) for factor, n in irreducible]
    return tuple(found)


@lru_cache(maxsize=4096)
def tidy(expr: sy.Expr) -> sy.Expr:
    """The shortest of the expression as it is, factored, and multiplied out."""
    if expr.is_Atom:
        return expr
    if len(kernels := _kernels(expr)) == 1:
        (root,) = kernels
        if root.is_Pow and root.exp == sy.S.Half and root.base.is_Rational:
            return _without_root_below(expr, root)
    pairs = factors(expr)
    if pairs == ((expr, 1),):
        return expr
    factored = sy.Mul(*(base**n for base, n in pairs))
    return min(factored, sy.expand_mul(expr), expr, key=sy.count_ops)


def vanishes(expr: sy.Expr) -> bool:
    """Whether multiplying out shows that it is 0. Square roots are squared on the way."""
    above = (base for base, n in factors(expr) if n > 0 and base != expr)
    return any(sy.expand_mul(base) == 0 for base in above) or expr == 0


def _without_root_below(number: sy.Expr, root: sy.Expr) -> sy.Expr:
    """x + y root, for a rational function of one square root."""
    if number.is_Rational or number == root:
        return number
    parts = [_without_root_below(part, root) for part in number.args]
    if number.is_Pow and number.exp < 0:
        conjugate = parts[0].xreplace({root: -root})
        return sy.expand((conjugate / sy.expand_mul(parts[0] * conjugate)) ** -number.exp)
    return sy.expand(number.func(*parts))


def _is_small_power(expr: sy.Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer and abs(expr.exp.p) <= MOST_DEGREE)


def _kernels(expr: sy.Expr) -> set[sy.Expr]:
    if expr.is_Add or expr.is_Mul or _is_small_power(expr):
        return set().union(*map(_kernels, expr.args))
    return set() if expr.is_Rational else {expr}


def _fraction(
    expr: sy.Expr, variables: dict[sy.Expr, fmpq_mpoly], ring: fmpq_mpoly_ctx
) -> Fraction:
    """The numerator and the denominator, in lowest terms."""
    one = ring.constant(1)
    if expr.is_Rational or expr in variables:
        return variables[expr] if expr in variables else ring.constant(fmpq(expr.p, expr.q)), one
    if expr.is_Pow:
        base = _fraction(expr.base, variables, ring)
        parts = [base if expr.exp.p > 0 else base[::-1]] * abs(expr.exp.p)
    else:
        parts = [_fraction(argument, variables, ring) for argument in expr.args]
    above, below = parts[0]
    for upper, lower in parts[1:]:
        above = above * lower + upper * below if expr.is_Add else above * upper
        below = below * lower
        if below.is_zero() or max(len(above), len(below)) > _MOST_TERMS:
            raise _TooLargeError
        common = above.gcd(below)
        above, below = above / common, below / common
        if max(above.total_degree(), below.total_degree()) > MOST_DEGREE:
            raise _TooLargeError
    if below.is_zero():
        raise _TooLargeError
    return above, below


def _number(x: fmpq) -> sy.Rational:
    return sy.Rational(int(x.p), int(x.q))


def _expression(polynomial: fmpq_mpoly, kernels: list[sy.Expr]) -> sy.Expr:
    monomials = (zip(kernels, powers, strict=True) for powers in polynomial.monoms())
    terms = zip(map(_number, polynomial.coeffs()), monomials, strict=True)
    return sy.Add(*(sy.Mul(c, *(k ** int(n) for k, n in powers if n)) for c, powers in terms))
