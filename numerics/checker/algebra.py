"""Is an expression identically zero? Only rewritings that hold for real values are used."""

from collections.abc import Callable, Iterator

import sympy as sy

from ...theory.claims.terms import terms_in
from ...theory.clock import at_most
from ...theory.formulas.special import Held, elementary

_SECONDS = 1.0

SignOf = Callable[[sy.Expr], int | None]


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
    expr = elementary(expr.xreplace({term: sy.Dummy(real=True) for term in terms_in(expr)}))
    with at_most(_SECONDS):
        return any(_vanishes(form) for form in _forms(expr, sign))
    return False


def _vanishes(expr: sy.Expr) -> bool:
    return bool(expr == 0 or sy.expand(sy.together(expr).as_numer_denom()[0]) == 0)


def _forms(expr: sy.Expr, sign: SignOf) -> Iterator[sy.Expr]:
    yield expr
    if expr.is_rational_function() and expr.free_symbols:
        return
    if expr.has(sy.gamma, sy.polygamma):
        yield (expr := sy.expand_func(expr))
    if expr.has(sy.erfc):
        yield (expr := expr.replace(sy.erfc, lambda z: 1 - sy.erf(z)))
    yield _in_positive_factors(expr, sign)
    waves = (sy.sin, sy.cos, sy.tan, sy.cot, sy.sinh, sy.cosh, sy.tanh)
    if expr.has(*waves):
        yield expr.rewrite(waves, sy.exp)
    if expr.has(sy.gamma):
        yield sy.gammasimp(expr)
    if not expr.free_symbols and expr.is_algebraic and not expr.has(Held):
        yield sy.minimal_polynomial(expr, sy.Dummy(), polys=True).eval(0)


def _in_positive_factors(expr: sy.Expr, sign: SignOf) -> sy.Expr:
    """Write logs and powers through the logs of irreducible factors, each of a known sign."""
    logs: dict[sy.Expr, sy.Dummy] = {}

    def log_of(u: sy.Expr) -> sy.Expr:
        """log|u|, for a u that is not zero."""
        if isinstance(u, Held):
            return log_of(u.args[0])
        if u.is_Rational:
            primes = sy.factorrat(abs(u), limit=10_000)
            return sy.Add(*(n * atom(sy.Integer(prime)) for prime, n in primes.items()))
        if isinstance(u, sy.exp) or u is sy.E:
            return rewritten(u.as_base_exp()[1])
        if u.is_Pow and (u.exp.is_Rational or sign(u.base) == 1):
            return rewritten(u.exp) * log_of(u.base)
        u = sy.factor(u) if u.is_Add else u
        if u.is_Mul:
            return sy.Add(*map(log_of, u.args))
        return log_of(u) if u.is_Pow and u.exp.is_Rational else atom(u)

    def atom(u: sy.Expr) -> sy.Dummy:
        u = -u if u.could_extract_minus_sign() else u
        return logs.setdefault(u, sy.Dummy(real=True))

    def rewritten(e: sy.Expr) -> sy.Expr:
        if isinstance(e, sy.log) and sign(e.args[0]) == 1:
            return log_of(e.args[0])
        if e.is_Pow and not e.exp.is_Integer and sign(e.base) == 1:
            return sy.exp(sy.expand(rewritten(e.exp) * log_of(e.base)))
        if isinstance(e, sy.Abs | sy.sign) and (s := sign(e.args[0])) is not None:
            return s * (rewritten(e.args[0]) if isinstance(e, sy.Abs) else sy.S.One)
        return e if e.is_Atom or isinstance(e, sy.Piecewise) else e.func(*map(rewritten, e.args))

    expr = rewritten(expr)
    # exp(c log|u|), for a rational c, goes back to |u|^c, so that it can cancel against u itself.
    sizes = {log: u * s if (s := sign(u)) else sy.Abs(u) for u, log in logs.items()}

    def restored(argument: sy.Expr) -> sy.Expr:
        terms = [term.as_coeff_Mul() for term in sy.Add.make_args(sy.expand(argument))]
        return sy.Mul(*(_root(sizes[t], c) if t in sizes else sy.exp(c * t) for c, t in terms))

    return expr.replace(sy.exp, restored)


def _root(base: sy.Expr, exponent: sy.Rational) -> sy.Expr:
    whole = exponent.p // exponent.q
    if base.is_Rational and (exponent.q > 12 or abs(whole) > 1000):
        return Held(base) ** exponent
    return base**whole * base ** (exponent - whole)
