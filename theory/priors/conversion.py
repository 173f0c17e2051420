"""Densities in t = lambda^2 as densities in kappa = 1/(1 + t tau^2)."""

import sympy as sy

from ..errors import InputError
from ..formulas.functions import power, substitute
from ..formulas.printing import formula_text
from ..formulas.symbols import KAPPA, KAPPA_BAR, LAMBDA, T
from .ends import order_at
from .prior import VARIABLES, Shape, Tail
from .split import ENDS, join, monomial_part, split


def in_kappa(f: sy.Expr, tau: sy.Expr = sy.S.One) -> sy.Expr:
    """A function of t, in split form. t = oo is kappa = 0."""
    return split(substitute(f, {T: KAPPA_BAR / (KAPPA * tau**2)}))


def from_tail(a: sy.Expr, b: sy.Expr, tail: Tail) -> Shape:
    """K t^(-a-1) L(t) dt is K tau^(2a) kappa^(a-1) (1-kappa)^(-a-1) L dkappa.

    L is of the order t^(a+b) at 0.
    """
    h = _collect_powers(in_kappa(tail.L, tail.tau) * KAPPA_BAR ** (-a - b))
    return Shape(a, b, join(h), tail.K * power(tail.tau, 2 * a), tail)


def exponent_at(f: sy.Expr, end: int, typed: sy.Expr) -> sy.Expr | None:
    """c such that f is of the order x^c at an end; None if it vanishes faster than any power."""
    order = order_at(f, end)
    if order is None:
        raise InputError(
            f"cannot tell how {formula_text(typed)} behaves as kappa tends to {end}; "
            "give its parameters values, or state a and b with u_shaped(a=.., b=.., h=..)"
        )
    if order.power == -sy.oo and f.free_symbols <= {*ENDS}:  # Else a rate's sign was presumed.
        raise InputError(
            f"the marginal is infinite: {formula_text(typed)} grows faster than any power "
            f"as kappa tends to {end}"
        )
    return None if order.power.is_infinite else order.power


def require_positive_b(b: sy.Expr, f: sy.Expr, typed: sy.Expr) -> None:
    """At kappa = 1, f is the density times a power of 1 - kappa, so it has the same logarithms."""
    if b.is_positive is False:
        order = order_at(f, 1)
        cause = {
            False: "not integrable, so the marginal is infinite",
            True: "integrable only through a logarithm, which is beyond the engines",
            None: "not integrable, unless through a logarithm, which is beyond the engines",
        }[order.integrable(b - order.power) if order else None]
        raise InputError(
            f"b must be positive, but {formula_text(typed)} gives b = {formula_text(b)}: at "
            f"kappa = 1 (lambda = 0) it is {cause}"
        )


def from_density(f: sy.Expr, tau: sy.Expr) -> Shape:
    """Derive a, b and h from a density in kappa, lambda or t."""
    variables = f.free_symbols & VARIABLES
    if len(variables) != 1:
        problem = "mixes them" if variables else "has none; for a flat prior use u_shaped(a=1, b=1)"
        raise InputError(
            f"a density uses one of kappa, lambda and t, but {formula_text(f)} {problem}"
        )
    of_t = {
        T: lambda: f,
        LAMBDA: lambda: substitute(f, {LAMBDA: sy.sqrt(T)}) / (2 * sy.sqrt(T)),
        KAPPA: lambda: (
            substitute(split(f), {KAPPA: 1 / (1 + T), KAPPA_BAR: T / (1 + T)}) / (1 + T) ** 2
        ),
    }[next(iter(variables))]()
    as_typed = f.has(KAPPA) and tau == 1
    of_kappa = split(f) if as_typed else in_kappa(of_t, tau) / (KAPPA * tau) ** 2
    a, b = (1 + (exponent_at(of_kappa, end, f) or 0) for end in (0, 1))
    require_positive_b(sy.sympify(b), of_kappa, f)
    rest = _collect_powers(of_kappa * KAPPA ** (1 - a) * KAPPA_BAR ** (1 - b))
    constant, h = rest.as_independent(*ENDS, as_Add=False)
    lead = order_at(h, 0) if constant.is_positive is None else None  # Then h's sign decides.
    if constant.is_positive is False or (lead and lead.coefficient.is_negative):
        constant, h = -constant, -h
    tail = Tail(sy.S.One, sy.powsimp(of_t * T ** (a + 1)), tau)
    return Shape(sy.sympify(a), sy.sympify(b), join(h), constant, tail)


def _collect_powers(product: sy.Expr) -> sy.Expr:
    """Merge kappa^x kappa^y, which SymPy leaves apart when the exponents are symbolic."""
    a, b, rest = monomial_part(product)
    return sy.Mul(KAPPA ** sy.expand(a), KAPPA_BAR ** sy.expand(b), rest)
