"""Integrals by an antiderivative. Whoever proposes one, it is verified by differentiation."""

from contextlib import suppress

import sympy as sy

from .....theory.formulas.conditions import Relation
from .....theory.formulas.constants import InertConstant
from .....theory.formulas.domains import derivative, domain
from .....theory.formulas.functions import record_of, substitute
from .....theory.formulas.guard import SYMPY_FAILURES
from .....theory.formulas.kernels import monomials
from .....theory.formulas.products import coefficients
from .....theory.formulas.special import elementary
from .....theory.work import MILLION, at_most
from ..plausible import plainly_varies
from ..reasoner import Premises
from .convergence import is_regular
from .pieces import Piece

_STEPS = 3 * MILLION // 2
_MOST_OPERATIONS = 10  # Beyond that SymPy rarely succeeds, unless f is rational.


def by_primitive(piece: Piece, at: Premises, asks_sympy: bool) -> tuple[str, sy.Expr] | None:
    f, x, _, _ = piece
    F = _proposed(f, x) if asks_sympy else _by_power_rule(piece, at) or _gaussian(piece, at)
    if F is None:
        return None
    inside = piece.inside(at)
    inside.require(*domain(F))
    if not inside.holds(Relation("==", derivative(F, x), f)):
        return None
    bottom, top = (
        substitute(F, {x: end})
        if is_regular(piece.with_f(F), end, at)
        else at.limit(F, x, end, side)
        for end, side in piece.ends
    )
    return "an antiderivative", top - bottom


def _by_power_rule(piece: Piece, at: Premises) -> sy.Expr | None:
    """For f = c g' g^n, as in a logarithmic tail, or c g' exp(g)."""
    f, x, _, _ = piece
    if f == 1:
        return x
    for factor in sy.Mul.make_args(f):
        g, n = (factor.args[0], None) if isinstance(factor, sy.exp) else factor.as_base_exp()
        if g.has(x) and not (n is not None and n.has(x)):
            ratio = f / factor / derivative(g, x)
            if plainly_varies(ratio, x) or (c := sy.powsimp(sy.factor_terms(ratio))).has(x):
                continue
            if n is None:
                return c * factor
            if at.sign(n + 1):
                return c * g ** (n + 1) / (n + 1)
            return c * sy.log(piece.inside(at).sign(g) * g)
    return None


def _gaussian(piece: Piece, at: Premises) -> sy.Expr | None:
    """For a polynomial times exp(-A x^2 + B x), by parts down to the error function."""
    x, product = piece.x, piece.product(at)
    rates, polynomial = (
        monomials(product.exponent, x),
        sy.Mul(*(b**n for b, n in product.powers.items())),
    )
    if not (rates and 2 in rates and rates.keys() <= {1, 2} and polynomial.is_polynomial(x)):
        return None
    A, B, bell = -rates[2], rates.get(sy.S.One, sy.S.Zero), sy.exp(product.exponent)
    if at.sign(A) <= 0:
        return None
    error = sy.erfc(sy.sqrt(A) * (x - B / (2 * A)))
    moments = [-sy.sqrt(sy.pi / A) / 2 * sy.exp(B**2 / (4 * A)) * error]
    terms = {int(sy.degree(g, x)): c for g, c in coefficients(polynomial, x).items()}
    for n in range(max(terms)):  # The slope of x^n times the bell links three moments.
        moments.append((B * moments[n] + n * moments[n - 1] - x**n * bell) / (2 * A))
    return product.constant * sy.Add(*(c * moments[n] for n, c in terms.items()))


def _proposed(f: sy.Expr, x: sy.Symbol) -> sy.Expr | None:
    if not _is_worth_asking(f, x):
        return None
    with suppress(LookupError, *SYMPY_FAILURES), at_most(_STEPS):
        F = sy.integrate(elementary(f), x, conds="none", meijerg=False)
        return F if _is_continuous(F) else None
    return None


def _is_worth_asking(f: sy.Expr, x: sy.Symbol) -> bool:
    """SymPy takes long to fail, as it does where an exponential or a wave meets a denominator."""
    inner = [call.args[0] for call in f.atoms(sy.exp, sy.sin, sy.cos) if call.has(x)]
    has_pole = any(p.base.has(x) and not (p.exp.is_Integer and p.exp > 0) for p in f.atoms(sy.Pow))
    is_hard = bool(inner) and (has_pole or any(derivative(g, x).has(x) for g in inner))
    return bool(f.is_rational_function(x) or (sy.count_ops(f) <= _MOST_OPERATIONS and not is_hard))


def _is_continuous(F: sy.Expr) -> bool:
    """Whether F is real and continuous wherever `domain` allows. SymPy's acot and Ei are not."""
    if F.is_Atom:
        return bool(F.is_Rational or F.is_Symbol or F.is_NumberSymbol)
    operations = (sy.Add, sy.Mul, sy.Pow, sy.Abs, sy.Min, sy.Max, InertConstant)
    is_known = isinstance(F, operations) or record_of(F).is_analytic
    return is_known and all(map(_is_continuous, F.args))
