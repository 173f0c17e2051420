"""The one oracle for the sign of a constant, and the algebra that proves an expression zero.

Only rewritings that hold for real values are used.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sy

from ..precision import working_precision
from ..work import MILLION, at_most
from . import reals
from .branches import Abs, gamma
from .conditions import Cases, Condition
from .constants import InertConstant, ball_of, precisions, strict_sign
from .families import is_thin, normal_form
from .functions import has_high_power, rebuild, record_of
from .guard import SYMPY_FAILURES
from .records.identities import IDENTITIES
from .special import SignOf as SignOf
from .special import elementary, reduced
from .symbols import terms_in

_STEPS = 2 * MILLION


@lru_cache(maxsize=8192)
def constant_sign(constant: sy.Expr) -> int | None:
    """By balls, or by algebra for a zero; None if neither proves it.

    >>> constant_sign(sy.exp(sy.pi * sy.sqrt(163)) - 262537412640768744)
    -1
    >>> constant_sign(sy.log(6) - sy.log(2) - sy.log(3))
    0
    """
    if constant.is_Atom or constant.free_symbols:
        return strict_sign(constant)
    for bits in precisions(constant)[:2]:
        with working_precision(bits):
            ball = ball_of(constant)
        if (sign := reals.sign(ball)) is not None:
            return sign
    # Algebra costs less than the most precise ball.
    return 0 if ball.is_finite() and is_zero(constant, strict_sign) else strict_sign(constant)


def constant_truth(condition: Condition) -> bool | None:
    """Of a condition without names. A relation between terms is left open."""
    return condition.decided(lambda r: None if terms_in(r) else constant_sign(r.gap))


def _evident_sign(expr: sy.Expr) -> int | None:
    return 1 if expr.is_positive else -1 if expr.is_negative else None


def is_zero(expr: sy.Expr, sign: SignOf = _evident_sign) -> bool:
    """True only if `expr` is 0 wherever it is defined. `sign` knows what the hypotheses imply.

    >>> x, y = sy.symbols("x y", real=True)
    >>> law = sy.log(x * y) - sy.log(x) - sy.log(y)
    >>> is_zero(law), is_zero(law, lambda factor: 1)
    (False, True)
    """
    if expr.is_Rational:
        return bool(expr == 0)
    with suppress(*SYMPY_FAILURES), at_most(_STEPS):
        expr = expr.xreplace({term: sy.Dummy(real=True) for term in terms_in(expr)})
        expr = elementary(_opened(expr))
        if not any(record_of(call).node in IDENTITIES for call in expr.atoms(sy.Function)):
            return any(map(_vanishes, _forms(expr, sign)))
        if _vanishes(expr):
            return True
        expr = elementary(reduced(expr, sign))
        if expr.has(sy.loggamma) and expr.has(sy.gamma):
            expr = expr.replace(sy.loggamma, lambda z: sy.log(gamma(z)))
        normal = normal_form(expr, sign)
        starts = dict.fromkeys(start for start in (normal, expr) if start is not None)
        return any(_vanishes(form) for start in starts for form in _forms(start, sign))
    return False


def _opened(expr: sy.Expr) -> sy.Expr:
    """Free the held constants wherever SymPy will only add and multiply them, and ask no sign."""
    if isinstance(expr, InertConstant) and not expr.args[0].is_Rational:
        return _opened(expr.args[0])
    is_polynomial = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    is_held = is_polynomial and expr.has(InertConstant)
    return expr.func(*map(_opened, expr.args)) if is_held else expr


@lru_cache(maxsize=2048)
def _vanishes(expr: sy.Expr) -> bool:
    top = sy.together(expr).as_numer_denom()[0]
    return bool(top == 0 or (not has_high_power(top, 10_000) and sy.expand(top) == 0))


def _forms(expr: sy.Expr, sign: SignOf) -> Iterator[sy.Expr]:
    yield expr
    if expr.is_rational_function() and expr.free_symbols:
        return
    # Gamma(z + 1) = z Gamma(z) fails at z = 0, where an argument like floor(x) may stay.
    places = [call.args[-1] for call in expr.atoms(sy.gamma, sy.polygamma)]
    if places and all(z.is_number or is_thin(z) for z in places):
        yield (expr := sy.expand_func(expr))
    if expr.has(sy.erfc):
        yield (expr := expr.replace(sy.erfc, lambda z: 1 - sy.erf(z)))
    factored = _Factored(sign)
    yield factored.rewritten(expr).replace(sy.exp, factored.restored)
    if any(call.args[0].as_numer_denom()[1].free_symbols for call in expr.atoms(sy.exp)):
        joined = _with_joined_exponents(expr)
        yield factored.rewritten(joined).replace(sy.exp, factored.restored)
    waves = (sy.sin, sy.cos, sy.tan, sy.cot, sy.sinh, sy.cosh, sy.tanh)
    if expr.has(*waves):
        yield expr.rewrite(waves, sy.exp)
    if not expr.free_symbols and expr.is_algebraic and not expr.has(InertConstant):
        yield sy.minimal_polynomial(expr, sy.Dummy(), polys=True).eval(0)


def _with_joined_exponents(expr: sy.Expr) -> sy.Expr:
    """One exponential in each term, its exponent in lowest terms, as in a completed square."""
    joined = sy.powsimp(sy.expand_mul(expr, deep=False), combine="exp")
    return joined.replace(sy.exp, lambda exponent: sy.exp(sy.cancel(exponent)))


class _Factored:
    """Writes logs and powers through the logs of irreducible factors, each an unknown."""

    def __init__(self, sign: SignOf) -> None:
        self.sign = sign
        self.logs: dict[sy.Expr, sy.Dummy] = {}

    def rewritten(self, e: sy.Expr) -> sy.Expr:
        if isinstance(e, sy.log) and self.sign(e.args[0]) == 1:
            return self.log_of(e.args[0])
        if e.is_Pow and not e.exp.is_Integer and self.sign(e.base) == 1:
            return sy.exp(sy.expand(self.rewritten(e.exp) * self.log_of(e.base)))
        if isinstance(e, sy.Abs | sy.sign) and (sign := self.sign(e.args[0])) is not None:
            return sign * (self.rewritten(e.args[0]) if isinstance(e, sy.Abs) else sy.S.One)
        is_leaf = e.is_Atom or isinstance(e, Cases)
        return e if is_leaf else rebuild(e, [*map(self.rewritten, e.args)])

    def log_of(self, u: sy.Expr) -> sy.Expr:
        """log|u|, for a u that is not zero."""
        u = sy.factor(u) if u.is_Add else u.args[0] if isinstance(u, InertConstant) else u
        if u.is_Rational:
            primes = sy.factorrat(abs(u), limit=10_000).items()
            return sy.Add(*(n * self.unknown(sy.Integer(prime)) for prime, n in primes))
        if isinstance(u, sy.exp) or u is sy.E:
            return self.rewritten(u.as_base_exp()[1])
        if u.is_Pow and (u.exp.is_Rational or self.sign(u.base) == 1):
            return self.rewritten(u.exp) * self.log_of(u.base)
        return sy.Add(*map(self.log_of, u.args)) if u.is_Mul else self.unknown(u)

    def unknown(self, u: sy.Expr) -> sy.Dummy:
        return self.logs.setdefault(-u if u.could_extract_minus_sign() else u, sy.Dummy(real=True))

    def restored(self, argument: sy.Expr) -> sy.Expr:
        """exp(c log|u|), for a rational c, goes back to |u|^c, so that it can cancel against u."""
        sizes = {log: u * s if (s := self.sign(u)) else Abs(u) for u, log in self.logs.items()}
        terms = [term.as_coeff_Mul() for term in sy.Add.make_args(sy.expand(argument))]
        return sy.Mul(*(_root(sizes[t], c) if t in sizes else sy.exp(c * t) for c, t in terms))


def _root(base: sy.Expr, exponent: sy.Rational) -> sy.Expr:
    whole = exponent.p // exponent.q
    if base.is_Rational and (exponent.q > 12 or abs(whole) > 1000):
        return InertConstant(base) ** exponent
    return base**whole * base ** (exponent - whole)
