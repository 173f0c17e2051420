"""The Tauberian ratio of (3.42) and its limit, from which phi tends to p + 2a."""

from contextlib import suppress
from typing import Any

import sympy as sy

from ...theory import limits
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.branches import gamma
from ...theory.formulas.evidence import Number
from ...theory.formulas.functions import power, substitute
from ...theory.formulas.lists import is_many
from ...theory.formulas.numbers import exact_number, whole_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR, W
from ...theory.precision import bits_for, exclusive
from ...theory.priors.ends import order_at
from ...theory.priors.prior import Prior
from ...theory.priors.split import monomial_part
from ...theory.quantities import M, Moment, Quantity
from ..arithmetic.multiprecision import Real, context, number
from ..arithmetic.value import Value
from ..engines.formula import GUARD_BITS, Formula, LogitPoint
from ..engines.landmarks import landmarks
from ..engines.mp.pieces import Piece
from ..engines.mp.quadrature import LEAST_BITS, Quadrature
from .admit import admit, dimension
from .evaluate import DEFAULT_DIGITS, Method, evaluate

_LAST_LOG_W = 3000  # log2 of the largest log(w) that is tried.


def tauberian_ratio(
    prior: Prior | str,
    p: object,
    w: object = None,
    k: int = 0,
    *,
    y2: object = None,
    digits: int | None = None,
    method: Method | None = None,
) -> Any:
    """M_k(w) / (w^-(p/2 + a + k) h(1/w)) for w > 1, without the prior's constant.

    (3.42) says that it tends to Gamma(p/2 + a + k). With a logarithm in h it does so slowly:

    >>> prior = "log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)"
    >>> print(tauberian_ratio(prior, 10, w=1e30, digits=4), tauberian_limit(prior, 10, digits=4))
    25.04 24.00
    """
    p, k = dimension(p), whole_number(k, "k", 0, limits.EXPONENT)
    with exclusive():
        prior = admit(prior, p)
        at = {"w": _above(w, "w", 1), "y2": _above(y2, "y2", 2)}
        h = substitute(prior.split_h, {KAPPA: 1 / W, KAPPA_BAR: (W - 1) / W})
        scale = power(W, sy.Rational(p, 2) + prior.a + k) / (prior.constant * h)
        formula = Quantity("tauberian_ratio", M(Moment(k)) * scale)
        digits = DEFAULT_DIGITS if digits is None and method != "float" else digits
        return evaluate("phi", prior, p, at, digits, method, formula=formula)


def _above(points: object, name: str, least: int) -> object:
    """The points, made exact, if all exceed `least`."""
    if is_many(points):
        return [_above(point, name, least) for point in points]
    if points is None:
        return None
    point = exact_number(points, name)
    if not point > least:
        got = formula_text(point)
        raise InputError(f"the ratio holds h(1/w), so {name} must exceed {least}; got {got}")
    return point


def tauberian_index(prior: Prior, p: int, k: int) -> sy.Expr:
    """p/2 + a + k + c, for an admitted prior whose h is of the order kappa^c at 0."""
    if prior.is_whole and not prior.is_split:
        raise PrecisionError(f"the order of {prior} at kappa = 0 is not known")
    order = order_at(prior.h, 0)
    return sy.Rational(p, 2) + prior.a + k + (order.power if order else 0)


def tauberian_limit(prior: Prior | str, p: object, k: int = 0, digits: int | None = None) -> Value:
    """The limit of `tauberian_ratio`: Gamma(p/2 + a + k + c), if h is of the order kappa^c at 0.

    It is given only once the ratio has been seen to reach it, to all the digits, at two values of
    w in a row. log(w) is raised to the power 5/4 each time, so that a ratio which converges like
    1/log(w) is followed until w is about exp(10^digits).

    >>> tauberian_limit("half_cauchy", p=7, digits=10)
    6.000000000 (not proven, 10 digits)
    """
    p, k = dimension(p), whole_number(k, "k", 0, limits.EXPONENT)
    digits = whole_number(DEFAULT_DIGITS if digits is None else digits, "digits", 1, limits.DIGITS)
    bits = max(bits_for(digits + 2), LEAST_BITS)
    with exclusive():
        prior = admit(prior, p)
        index = tauberian_index(prior, p, k)
        if not index.is_positive:
            cause = "h vanishes faster than any power" if index == sy.oo else "it is Gamma(0)"
            raise InputError(f"the Tauberian ratio of {prior} has no finite limit: {cause}")
        limit = number(gamma(index), context(bits + GUARD_BITS))
        gap = _gap_at_infinity(prior, sy.Rational(p, 2) + prior.a + k, limit, bits)
    return Value(Number.near(limit, gap), digits, "mpmath")


def _gap_at_infinity(prior: Prior, s: sy.Expr, limit: Real, bits: int) -> Real:
    """Follow the ratio, from beyond every feature of h, until it stays at `limit`."""
    c, _, h = monomial_part(prior.split_h)
    formula, ctx = Formula(h, bits + 8), limit.context
    log_w = max([ctx.mpf(16), *(-2 * u for u in landmarks(h, bits))])
    gaps = [ctx.inf]
    with suppress(PrecisionError):  # An h that cannot be followed so far gets the same answer.
        while ctx.mag(log_w) < _LAST_LOG_W:
            ratio, error = _far_ratio(formula, s + c, log_w, bits + 8)
            gaps.append(abs(ratio - limit) + error)
            if max(gaps[-2:]) < ctx.ldexp(limit, -bits):
                return max(gaps[-2:])
            log_w **= 1.25
    raise PrecisionError(
        f"the Tauberian ratio of {prior} was not seen to settle at {ctx.nstr(limit, 8)}; "
        "h may not be slowly varying at kappa = 0"
    )


def _far_ratio(h: Formula, s: sy.Expr, log_w: Real, bits: int) -> tuple[Real, Real]:
    """The integral of x^(s-1) exp(-x) h(x/w)/h(1/w): the ratio, up to a factor 1 + O(1/w)."""
    ctx = context(bits + GUARD_BITS + 32)
    exponent = number(s, ctx)

    def h_at(log_x: Real) -> Real:
        return h(LogitPoint(ctx.fsub(log_x, log_w, exact=True), ctx))

    def term(log_x: Real, weight: Real) -> list[Real]:
        return [weight * ctx.exp(exponent * log_x - ctx.exp(log_x)) * h_at(log_x)]

    line = Piece((None, None), 0, ctx, term)
    (total,) = Quadrature([line], lambda terms: terms, bits).integrals
    return ctx.fdiv(total.centre, h_at(ctx.zero)), ctx.fdiv(total.error, h_at(ctx.zero))
