"""The named families. A new one is one decorated formula in this file.

The first paper's are unnormalised, as it prints them. The second paper's integrate to 1.
"""

import sympy as sy

from ..formulas.branches import Min, gamma
from ..formulas.functions import beta as beta_function
from ..formulas.functions import power
from ..formulas.special import abramowitz, hyperu, log_ratio
from ..formulas.symbols import KAPPA, T
from .prior import VARIABLES, Family, family
from .reading import from_tail, shape_of, shape_of_tail
from .shape import Shape, Support, Tail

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
    >>> print(density("cases(lambda < 2, 1/2, 0)").support)
    1/5 < kappa < 1
    """
    return shape_of(f, tau)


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


@family(positive="c tau")
def regularized_horseshoe(c: sy.Expr, tau: sy.Expr = ONE) -> Shape:
    """The precision is the horseshoe's plus 1/c^2, so z is a horseshoe's kappa at another scale."""
    lo, gap = 1 / (1 + c**2), c**2 / (1 + c**2)
    shape = horseshoe.formula(tau / sy.sqrt(gap))
    return shape._replace(support=Support(lo, gap, sy.S.Zero, is_slab=True))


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
    """t is exponential with mean 2 psi^2, and psi is gamma with scale 2; a = 1 by convention."""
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
    return shape_of_tail(a, L, tau)


FAMILIES = {name: value for name, value in globals().items() if isinstance(value, Family)}
