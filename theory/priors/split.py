"""Rewrite a function of kappa so that it keeps its digits at both ends of (0, 1).

The result has two positive variables, KAPPA and KAPPA_BAR = 1 - kappa. Their powers are taken
out of sums, powers and logarithms, so an engine can supply log(KAPPA) and log(KAPPA_BAR) itself.
Every step is an identity on (0, 1).
"""

from collections.abc import Callable
from functools import lru_cache

import sympy as sy

from ..formulas.functions import power, rebuild, substitute
from ..formulas.special import elementary, expm1, log1p, log_ratio
from ..formulas.symbols import KAPPA, KAPPA_BAR, T

ENDS = (KAPPA, KAPPA_BAR)
_MOST_DEGREE = 24


@lru_cache(maxsize=4096)
def split(expr: sy.Expr) -> sy.Expr:
    """
    >>> split(sy.log(1 / KAPPA - 1))
    log((1 - kappa)) - log(kappa)
    >>> split(1 - KAPPA**2)
    (1 - kappa)*(kappa + 1)
    """
    if expr.is_Atom or not expr.has(*ENDS):
        return expr
    arguments = [split(argument) for argument in expr.args]
    if expr.is_Add:
        return _split_sum(sy.Add(*arguments))
    if expr.is_Mul:
        return _fuse_log_ratio(sy.Mul(*arguments))
    if expr.is_Pow:
        a, b, rest = monomial_part(arguments[0])
        n = arguments[1]
        return sy.Mul(power(KAPPA, a * n), power(KAPPA_BAR, b * n), power(rest, n))
    if isinstance(expr, sy.log):
        a, b, rest = monomial_part(arguments[0])
        tail = log1p(rest - 1) if rest.is_Add and sy.S.One in rest.args else sy.log(rest)
        return sy.Add(a * sy.log(KAPPA), b * sy.log(KAPPA_BAR), tail)
    return rebuild(expr, arguments)


def in_kappa(f: sy.Expr, tau: sy.Expr = sy.S.One) -> sy.Expr:
    """A function of t, in split form. t = oo is kappa = 0."""
    return split(substitute(f, {T: KAPPA_BAR / (KAPPA * tau**2)}))


def join(expr: sy.Expr) -> sy.Expr:
    """Return to an ordinary function of kappa."""
    plain = expr.replace(log1p, lambda z: sy.log(1 + z)).replace(expm1, lambda z: sy.exp(z) - 1)
    return substitute(plain, {KAPPA_BAR: 1 - KAPPA})


def derivative(expr: sy.Expr) -> sy.Expr:
    """d/dkappa of a split form."""
    return sy.diff(expr, KAPPA) - sy.diff(expr, KAPPA_BAR)


@lru_cache(maxsize=1024)
def log_derivative(expr: sy.Expr, slope: Callable[[sy.Expr], sy.Expr] = derivative) -> sy.Expr:
    """f'/f, by default of a split form: factor by factor, so that no large factor has to cancel."""
    terms = []
    for factor in sy.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        terms += [exponent * slope(base) / base, slope(exponent) * sy.log(base)]
    return sy.Add(*terms)


def monomial_part(expr: sy.Expr) -> tuple[sy.Expr, sy.Expr, sy.Expr]:
    """a, b and f such that a split form is kappa^a (1-kappa)^b f.

    >>> monomial_part(split(3 * KAPPA**2 / (1 - KAPPA)))
    (2, -1, 3)
    """
    degrees, rest = dict.fromkeys(ENDS, sy.S.Zero), []
    for factor in sy.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base in ENDS and not exponent.has(*ENDS):
            degrees[base] += exponent
        else:
            rest.append(factor)
    return degrees[KAPPA], degrees[KAPPA_BAR], sy.Mul(*rest)


def _split_sum(total: sy.Expr) -> sy.Expr:
    if not total.is_Add:
        return total
    a, b, _ = zip(*map(monomial_part, total.args), strict=True)
    common = sy.S.One
    for end, degrees in zip(ENDS, (a, b), strict=True):
        if all(degree.is_Rational for degree in degrees):
            common *= end ** min(degrees)
    total = sy.Add(*(term / common for term in total.args))
    if total.is_polynomial(*ENDS) and _degree_bound(total) <= _MOST_DEGREE:
        return common * _split_polynomial(total)
    return common * _fuse_expm1(total)


def _degree_bound(polynomial: sy.Expr) -> int:
    if polynomial.is_Atom or not polynomial.has(*ENDS):
        return 1 if polynomial in ENDS else 0
    if polynomial.is_Pow:
        return _degree_bound(polynomial.base) * int(polynomial.exp)
    degrees = [_degree_bound(argument) for argument in polynomial.args]
    return max(degrees) if polynomial.is_Add else sum(degrees)


def _split_polynomial(total: sy.Expr) -> sy.Expr:
    """Divide out roots at the ends, and write a line of one sign with terms of that sign."""
    at_zero = total.xreplace({KAPPA: sy.S.Zero, KAPPA_BAR: sy.S.One})
    at_one = total.xreplace({KAPPA: sy.S.One, KAPPA_BAR: sy.S.Zero})
    if _degree_bound(total) <= 1:
        if at_zero == 0 or at_one == 0 or at_zero == at_one:
            return at_zero if at_zero == at_one else at_zero * KAPPA_BAR + at_one * KAPPA
        slope = at_one - at_zero
        if (at_zero * at_one).is_positive and (slope * at_zero).is_negative:
            return at_one - slope * KAPPA_BAR
        return at_zero + slope * KAPPA if slope.is_number else total
    for value, end in ((at_zero, KAPPA), (at_one, KAPPA_BAR)):
        if value == 0:
            return end * _split_sum(sy.quo(join(total), join(end), KAPPA))
    return total


def _fuse_expm1(total: sy.Expr) -> sy.Expr:
    """c exp(z) - c is c expm1(z); a power of kappa counts as an exponential."""
    constant, rest = total.as_independent(*ENDS, as_Add=True)
    coefficient, factor = rest.as_independent(*ENDS, as_Add=False)
    base, exponent = factor.as_base_exp()
    if constant + coefficient == 0 and (base is sy.E or base in ENDS):
        return coefficient * expm1(exponent * sy.log(base))
    return total


def _fuse_log_ratio(product: sy.Expr) -> sy.Expr:
    """log(z)/(z - 1) has no pole at z = 1; say so wherever a product holds both parts."""
    factors = sy.Mul.make_args(product)
    for pole in (f for f in factors if f.is_Pow and f.exp == -1 and f.base.is_Add):
        if not pole.base.is_polynomial(*ENDS) or _degree_bound(pole.base) > 1:
            continue
        at_zero, at_one = (join(pole.base).xreplace({KAPPA: end}) for end in (sy.S.Zero, sy.S.One))
        if not (at_zero * at_one).is_negative:
            continue
        z = -at_zero * KAPPA_BAR / (at_one * KAPPA)  # The pole's base is at_one kappa (1 - z).
        for factor in (f for f in factors if f.has(sy.log(KAPPA_BAR))):
            scale = factor.coeff(sy.log(KAPPA_BAR))
            if sy.expand(elementary(factor) - scale * sy.log(z), force=True) == 0:
                return product / (factor * pole) * -scale * log_ratio(z) / (at_one * KAPPA)
    return product
