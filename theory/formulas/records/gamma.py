"""The error function, the gamma function, and their relatives."""

import math
from functools import partial
from typing import Any

from flint import acb, arb, fmpq

from ..reals import COMPLEX_NAN, NAN, Real, monotone, on_balls, require_no_pole, whole
from .ranges import by_series, is_whole, within
from .record import Record, standard

_FAR = 2**20
_MOST_FACTORIAL = 1000


def _erfc(z: arb) -> arb:
    """Far out, Arb's own gives only a bound, which is no use for a Mills ratio."""
    if z > _FAR and z.rel_accuracy_bits() > 32:
        return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return z.erfc()


def _probit(z: arb) -> arb:
    return -arb(2).sqrt() * (2 * z).erfcinv()


def _complex_probit(z: acb) -> acb:
    """A Newton step d from a real x. Within 2|d| of x, the density changes by a share q at most.

    If q < 1/2, steps with the slope at x contract that disc, and so end within 2|d| q of the first.
    """
    if not 0 < (centre := z.real.mid()) < 1:
        return COMPLEX_NAN
    x = _probit(centre)
    step = (z - centre) * (2 * arb.pi()).sqrt() * (x * x / 2).exp()
    reach = 2 * step.abs_upper()
    share = (abs(x) * reach + reach * reach / 2).expm1()
    return x + step + within(COMPLEX_NAN, share * reach) if 2 * share < 1 else COMPLEX_NAN


def _mpmath_probit(mp: Any, z: Any) -> Any:
    """Newton's method on log Phi, which is concave, rises to the root from Chernoff's bound."""
    if not 0 < z < 1:
        raise ValueError("an argument out of range")
    if 4 * abs(2 * z - 1) < 1:
        return mp.sqrt(2) * mp.erfinv(2 * z - 1)
    if 2 * z > 1:
        return -_mpmath_probit(mp, 1 - z)
    with mp.extraprec(20):
        x, step = -mp.sqrt(-2 * mp.ln(z)), mp.inf
        while step > abs(x) * mp.eps * 2**10:
            tail = mp.ncdf(x)
            x += (step := mp.ln(z / tail) * tail / mp.npdf(x))
    return x


def _gamma(z: Real) -> Real:
    require_no_pole(z)
    n = whole(z)
    return fmpq(math.factorial(n - 1)) if n and n <= _MOST_FACTORIAL else on_balls(arb.gamma, z)


def _polygamma(n: Any, z: Any) -> Any:
    if n == 0:
        return z.digamma()
    if not (is_whole(n) and n.real > 0):
        return z + NAN
    return by_series(acb.polygamma, z, acb(n))


def _wide_polygamma(n: arb, z: arb) -> arb:
    """On (0, oo) each is monotone."""
    return monotone(partial(_polygamma, n))(z) if z > 0 else arb(_polygamma(n, z))


def _mpmath_polygamma(mp: Any, n: Any, z: Any) -> Any:
    if n < 0 or not mp.isint(n):
        raise ValueError("the order is not a whole number")
    return (mp.autoprec(mp.psi) if z < 0 else mp.psi)(int(n), z)  # Below 0, its terms cancel.


RECORDS = [
    standard(
        "erf", is_slow_far_out=True, doubles=math.erf, direction=1, limits=(-1, 1), point=(0, 0),
        laws="v^2 < 1", far_out=("s*(1 - theta*exp(-z^2))",), leading_far_out=("s",),
    ),
    standard(
        "erfc", real=_erfc, wide=lambda z: monotone(_erfc)(z).nonnegative_part(),
        is_slow_far_out=True, doubles=math.erfc, is_never_zero=True, direction=-1, limits=(2, 0),
        point=(0, 1), laws="0 < v < 2", far_out=("1 - s + s*theta*exp(-z^2)",),
        leading_far_out=("exp(-z^2)/(z*sqrt(pi)) if z > 0", "2 if z < 0"),
        envelope=("exp(-z^2)/z", 0.4, 0.6),
    ),
    Record("Phi", means="erfc((-z)/sqrt(2))/2", real=lambda z: _erfc(-z / arb(2).sqrt()) / 2),
    Record(
        "probit", node="probit", latex=r"\Phi^{{-1}}\left({z}\right)", lo=0, hi=1,
        is_analytic=True, derivative="sqrt(2*pi)*exp(probit(z)^2/2)", real=monotone(_probit),
        complex=_complex_probit, mpmath=_mpmath_probit, direction=1, limits=(-math.inf, math.inf),
        laws="(2*z == 1 and v == 0) or (2*z - 1)*v > 0", leading_at_zero=("-sqrt(-2*log(z))",),
    ),
    standard(
        "gamma Gamma", gamma_poles="z", literal=_gamma, is_slow_far_out=True, doubles=math.gamma,
        is_never_zero=True, laws="v != 0 and (z <= 0 or v > 0)", near_zero=("gamma(1 + z)/z",),
        leading_far_out=("sqrt(2*pi)*exp((z - 1/2)*log(z) - z) if z > 0",),
        envelope=("exp(-z)*z^(z - 1/2)", 2.5, 2.8),
    ),
    standard(
        "loggamma", lo=0, real=arb.lgamma, complex=acb.lgamma, identity="log(gamma(z))",
        wide=lambda z: z.lgamma() if z > 0 else NAN, near_zero=("loggamma(1 + z) - log(z)",),
    ),
    Record(
        "polygamma", node="polygamma", arguments="n z", is_sympys=True, gamma_poles="z",
        needs="n >= 0 and n == floor(n)", is_analytic=True,
        real=_polygamma, wide=_wide_polygamma, complex=_polygamma,
        mpmath=_mpmath_polygamma,
        laws="z <= 0 or ((n != 1 or 2*z + 1 < 2*z^2*v < 2*z + 2) and (n != 2 or v < 0)"
        " and (n != 3 or v > 0))",
        near_zero=("polygamma(n, 1 + z) + gamma(n + 1)/(-z)^(n + 1)",),
        leading_far_out=("log(z) if z > 0 and n == 0", "-gamma(n)/(-z)^n if z > 0 and n > 0"),
    ),
    Record("digamma", means="polygamma(0, z)", gamma_poles="z", real=arb.digamma),
    Record("factorial", means="gamma(z + 1)", literal=lambda z: _gamma(z + 1)),
    Record(
        "Beta beta", arguments="a b", means="gamma(a)*gamma(b)/gamma(a + b)",
        literal=lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    ),
    Record(
        "binomial", arguments="n k", means="gamma(n + 1)/gamma(k + 1)/gamma(n - k + 1)",
        literal=lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    ),
]  # fmt: skip
