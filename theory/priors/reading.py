"""Read a, b and h off a density."""

import sympy as sy

from ..asymptotics.orders import provisos
from ..errors import InputError
from ..formulas.conditions import Condition, Relation
from ..formulas.functions import power, substitute
from ..formulas.mixtures import Mixture
from ..formulas.printing import formula_text
from ..formulas.symbols import KAPPA, KAPPA_BAR, LAMBDA, T
from .ends import order_at
from .mixing import integrated
from .pieces import Piece, joined
from .prior import VARIABLES
from .shape import Shape, Support, Tail
from .split import ENDS, in_kappa, join, monomial_part, split

ONE = sy.S.One


def shape_of(typed: sy.Expr, tau: sy.Expr) -> Shape:
    """Of a density in kappa, lambda or t."""
    variables = typed.free_symbols & VARIABLES
    if len(variables) != 1:
        problem = "mixes them" if variables else "has none; for a flat prior use u_shaped(a=1, b=1)"
        raise InputError(
            f"a density uses one of kappa, lambda and t, but {formula_text(typed)} {problem}"
        )
    (x,) = variables
    piece = joined(integrated(typed, x), x)
    f = of_t = piece.f
    if x == LAMBDA:
        of_t = substitute(f, {LAMBDA: sy.sqrt(T)}) / (2 * sy.sqrt(T))
    elif x == KAPPA:
        of_t = substitute(split(f), {KAPPA: 1 / (1 + T), KAPPA_BAR: T / (1 + T)}) / (1 + T) ** 2
    of_kappa = split(f) if x == KAPPA and tau == 1 else in_kappa(of_t, tau) / (KAPPA * tau) ** 2
    if support := _support(piece, x, tau):
        of_kappa = split(support.gap * substitute(of_kappa, support.ends))
    a, b = (ONE + (exponent_at(of_kappa, end, typed) or 0) for end in (0, 1))
    if support is None or support.hi_bar == 0:
        require_positive_b(b, of_kappa, typed)
    for exponent, margin in zip(
        (a, b), (support.lo, support.hi_bar) if support else (), strict=False
    ):
        if margin != 0 and exponent.is_positive is False:
            raise InputError(f"{formula_text(typed)} is not integrable at an end of its range")
    rest = _collect_powers(of_kappa * KAPPA ** (1 - a) * KAPPA_BAR ** (1 - b))
    constant, h = rest.as_independent(*ENDS, as_Add=False)
    lead = order_at(h, 0) if constant.is_positive is None else None  # Then h's sign decides.
    if constant.is_positive is False or (lead and lead.coefficient.is_negative):
        constant, h = -constant, -h
    tail = None if support else Tail(ONE, sy.powsimp(of_t * T ** (a + 1)), tau)
    presumed = _with_b(b, _presumed(of_kappa, 0, 1))
    return Shape(a, b, join(h), constant, tail, presumed=presumed, support=support)


def _support(piece: Piece, x: sy.Symbol, tau: sy.Expr) -> Support | None:
    def kappa(end: sy.Expr) -> sy.Expr:
        if end == (0 if x == KAPPA else sy.oo):
            return sy.S.Zero
        return 1 / (1 + tau**2 * {KAPPA: (1 - end) / end, LAMBDA: end**2, T: end}[x])

    lo, hi = map(kappa, (piece.lo, piece.hi) if x == KAPPA else (piece.hi, piece.lo))
    return None if (lo, hi) == (0, 1) else Support(lo, sy.together(hi - lo), sy.together(1 - hi))


def shape_of_tail(a: sy.Expr, L: sy.Expr, tau: sy.Expr) -> Shape:
    """For a typed L, and the K that normalises it."""
    of_kappa = in_kappa(L)
    at_zero = exponent_at(of_kappa, 1, L)
    b = ONE if at_zero is None else at_zero - a
    require_positive_b(b, of_kappa, T ** (-a - 1) * L)
    at_infinity = exponent_at(of_kappa, 0, L)
    if at_infinity is not None and (a + at_infinity).is_negative:
        cause = f"t^(-a-1) L is not integrable at infinity for L = {formula_text(L)}"
        raise InputError(cause + _proviso(of_kappa, 0))
    shape = from_tail(a, b, Tail(ONE, L, tau))
    return shape._replace(divide_by_mass=True, presumed=_with_b(b, _presumed(of_kappa, 1)))


def from_tail(a: sy.Expr, b: sy.Expr, tail: Tail) -> Shape:
    """K t^(-a-1) L(t) dt is K tau^(2a) kappa^(a-1) (1-kappa)^(-a-1) L dkappa.

    L is of the order t^(a+b) at 0.
    """
    h = _collect_powers(in_kappa(tail.L, tail.tau) * KAPPA_BAR ** (-a - b))
    return Shape(a, b, join(h), tail.K * power(tail.tau, 2 * a), tail)


def exponent_at(f: sy.Expr, end: int, typed: sy.Expr) -> sy.Expr | None:
    """c such that f is of the order x^c at an end; None if it vanishes faster than any power."""
    if f.has(Mixture):  # It is not known, and the engines do without it.
        return None
    if (order := order_at(f, end)) is None:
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
            f"kappa = 1 (lambda = 0) it is {cause}{_proviso(f, 1)}"
        )


def _presumed(f: sy.Expr, *ends: int) -> tuple[Condition, ...]:
    return provisos(*filter(None, (order_at(f, end) for end in ends)))


def _with_b(b: sy.Expr, presumed: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """A b that was read off is no range of the family: at b = 0 a logarithm may save the prior."""
    return presumed if b.is_positive else (*presumed, Relation(">", b))


def _proviso(f: sy.Expr, end: int) -> str:
    text = " and ".join(map(str, _presumed(f, end)))
    return text and f". That is so if {text}; for other values, put them in the formula"


def _collect_powers(product: sy.Expr) -> sy.Expr:
    """Merge kappa^x kappa^y, which SymPy leaves apart when the exponents are symbolic."""
    a, b, rest = monomial_part(product)
    return sy.Mul(KAPPA ** sy.expand(a), KAPPA_BAR ** sy.expand(b), rest)
