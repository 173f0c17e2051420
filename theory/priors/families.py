"""The named families. A new one is one decorated formula in this file.

The first paper's are unnormalised, as it prints them. The second paper's integrate to 1.
"""

import sympy as sy

from ..asymptotics.orders import provisos
from ..errors import InputError
from ..formulas.branches import Min, gamma
from ..formulas.conditions import Condition, Relation
from ..formulas.functions import beta as beta_function
from ..formulas.functions import power, substitute
from ..formulas.printing import formula_text
from ..formulas.special import abramowitz, hyperu, log_ratio
from ..formulas.symbols import KAPPA, KAPPA_BAR, LAMBDA, T
from .ends import order_at
from .prior import VARIABLES, Family, Shape, Tail, family
from .split import ENDS, in_kappa, join, monomial_part, split

HALF, ONE = sy.S.Half, sy.S.One


@family(positive="b", h={KAPPA})
def u_shaped(a: sy.Expr, b: sy.Expr, h: sy.Expr = ONE) -> Shape:
    """kappa^(a-1) (1-kappa)^(b-1) h(kappa): the first paper's (1.10)."""
    return Shape(a, b, h)


@family()
def half_cauchy() -> Shape:
    """kappa^(-1/2) (1-kappa)^(-1/2), for which lambda is half-Cauchy."""
    return Shape(HALF, HALF)


@family(positive="b c1")
def log_adjusted(a: sy.Expr, b: sy.Expr, c1: sy.Expr, c2: sy.Expr) -> Shape:
    """h = (1 + c1 log(1/kappa))^c2: the first paper's (4.3)."""
    return Shape(a, b, power(1 + c1 * sy.log(1 / KAPPA), c2))


@family(positive="b c3")
def inverted_beta(a: sy.Expr, b: sy.Expr, c3: sy.Expr, c4: sy.Expr, d: sy.Expr) -> Shape:
    """h = (1 + c3 kappa)^c4 exp(d kappa): the first paper's (4.13)."""
    return Shape(a, b, power(1 + c3 * KAPPA, c4) * sy.exp(d * KAPPA))


@family(positive="tau", f=VARIABLES)
def density(f: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """Any density in kappa, lambda or t = lambda^2, with its constant as typed.

    >>> prior = density("1/(1 + lambda^2)")
    >>> prior.a, prior.b, prior.h
    (1/2, 1/2, 1)
    """
    variables = f.free_symbols & VARIABLES
    if len(variables) != 1:
        problem = "mixes them" if variables else "has none; for a flat prior use u_shaped(a=1, b=1)"
        raise InputError(
            f"a density uses one of kappa, lambda and t, but {formula_text(f)} {problem}"
        )
    of_t = f
    if LAMBDA in variables:
        of_t = substitute(f, {LAMBDA: sy.sqrt(T)}) / (2 * sy.sqrt(T))
    elif KAPPA in variables:
        of_t = substitute(split(f), {KAPPA: 1 / (1 + T), KAPPA_BAR: T / (1 + T)}) / (1 + T) ** 2
    as_typed = f.has(KAPPA) and tau == 1
    of_kappa = split(f) if as_typed else in_kappa(of_t, tau) / (KAPPA * tau) ** 2
    a, b = (ONE + (exponent_at(of_kappa, end, f) or 0) for end in (0, 1))
    require_positive_b(b, of_kappa, f)
    rest = _collect_powers(of_kappa * KAPPA ** (1 - a) * KAPPA_BAR ** (1 - b))
    constant, h = rest.as_independent(*ENDS, as_Add=False)
    lead = order_at(h, 0) if constant.is_positive is None else None  # Then h's sign decides.
    if constant.is_positive is False or (lead and lead.coefficient.is_negative):
        constant, h = -constant, -h
    tail = Tail(ONE, sy.powsimp(of_t * T ** (a + 1)), tau)
    return Shape(a, b, join(h), constant, tail, presumed=_with_b(b, _presumed(of_kappa, 0, 1)))


@family(positive="a b tau")
def tpbn(a: sy.Expr, b: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """Three-parameter beta normal: kappa is Beta(a, b) at tau = 1, so a governs the tail."""
    return from_tail(a, b, Tail(1 / beta_function(a, b), power(T / (1 + T), a + b), tau))


@family(positive="tau")
def horseshoe(tau: sy.Expr = ONE) -> Shape:
    """tpbn(1/2, 1/2): lambda is half-Cauchy."""
    return tpbn.formula(HALF, HALF, tau)


@family(positive="tau")
def strawderman_berger(tau: sy.Expr = ONE) -> Shape:
    """tpbn(1/2, 1)."""
    return tpbn.formula(HALF, ONE, tau)


@family(positive="a tau")
def neg(a: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """Normal-exponential-gamma: tpbn(a, 1)."""
    return tpbn.formula(a, ONE, tau)


@family(positive="alpha eta tau")
def gdp(alpha: sy.Expr, eta: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """Generalized double Pareto, with shape alpha and rate eta."""
    a = alpha / 2
    K = power(eta, alpha) * power(sy.Integer(2), a - 1) * gamma(a + 1) / gamma(alpha)
    L = gamma(a + 3 * HALF) / sy.sqrt(sy.pi) * hyperu(a + 1, HALF, eta**2 / (2 * T))
    return from_tail(a, ONE, Tail(K, L, tau))


@family(positive="alpha beta tau")
def inverse_gamma(alpha: sy.Expr, beta: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """t is inverse gamma. It vanishes faster than any power at kappa = 1; b = 1 by convention."""
    return from_tail(alpha, ONE, Tail(power(beta, alpha) / gamma(alpha), sy.exp(-beta / T), tau))


@family(positive="nu tau")
def half_t(nu: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """lambda is half-t with nu degrees of freedom."""
    a = nu / 2
    K = power(nu, a) / beta_function(a, HALF)
    return from_tail(a, HALF, Tail(K, power(T / (T + nu), a + HALF), tau))


@family(positive="tau")
def horseshoe_plus(tau: sy.Expr = ONE) -> Shape:
    """lambda is a product of two half-Cauchy variables: L = t log(t)/(t - 1)."""
    return from_tail(HALF, HALF, Tail(1 / sy.pi**2, T * log_ratio(T), tau))


@family(positive="nu tau")
def student_t(nu: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """theta/tau is Student's t: inverse_gamma(nu/2, nu/2)."""
    return inverse_gamma.formula(nu / 2, nu / 2, tau)


@family(positive="tau")
def cauchy(tau: sy.Expr = ONE) -> Shape:
    """student_t(1)."""
    return student_t.formula(ONE, tau)


@family(positive="shape tau")
def normal_gamma(shape: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """t is gamma with scale 2. Its tail is lighter than any power; a = 1 by convention."""
    K = 1 / (power(sy.Integer(2), shape) * gamma(shape))
    return from_tail(ONE, shape, Tail(K, power(T, shape + 1) * sy.exp(-T / 2), tau))


@family(positive="tau")
def lasso(tau: sy.Expr = ONE) -> Shape:
    """theta/tau is Laplace with scale 1: normal_gamma(1)."""
    return normal_gamma.formula(ONE, tau)


@family(positive="alpha tau")
def dirichlet_laplace(alpha: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """t is exponential with the mean 2 psi^2, and psi is gamma with scale 2; a = 1 by convention."""
    K = 1 / (power(sy.Integer(2), 3 * alpha / 2) * gamma(alpha))
    L = power(T, alpha / 2 + 1) * abramowitz(1 - alpha, sy.sqrt(T / 8))
    return from_tail(ONE, Min(alpha / 2, 1), Tail(K, L, tau))


@family(positive="alpha beta tau")
def r2d2(alpha: sy.Expr, beta: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """t is exponential with a mean xi that is beta-prime(alpha, beta), which integrates to a U."""
    L = power(T, beta + 1) * hyperu(beta + 1, 2 - alpha, T)
    return from_tail(
        beta, Min(alpha, 1), Tail(gamma(beta + 1) / beta_function(alpha, beta), L, tau)
    )


@family(positive="a tau", L={T})
def polynomial_tail(a: sy.Expr, L: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """t has density K t^(-a-1) L(t), for your own L; K makes it integrate to 1."""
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


FAMILIES = {name: value for name, value in globals().items() if isinstance(value, Family)}
