"""The modified Bessel functions."""

from typing import Any

from flint import acb, arb, ctx

from ..reals import COMPLEX_NAN, NAN, is_wide, off_cut
from .hypergeometric import tricomi
from .ranges import beside_poles, by_corners, by_series, is_whole, within
from .record import Record

_QUADRATURE_BITS = 400


def _k(nu: Any, z: Any) -> Any:
    is_fine = isinstance(z, arb) and ctx.prec > _QUADRATURE_BITS
    return by_series(_k_through_u if is_fine and abs(nu) < 32 else acb.bessel_k, z, nu)


def _k_through_u(z: acb, nu: arb) -> acb:
    """DLMF 10.39.6. Where Arb's own series cancels it turns to a quadrature, which is slow."""
    x = z.real
    return acb(arb.pi().sqrt() * (2 * x) ** nu * (-x).exp() * tricomi(nu + 0.5, 2 * nu + 1, 2 * x))


def _i(nu: Any, z: Any) -> Any:
    return by_series(acb.bessel_i, z, nu)


def _besselk(nu: arb, z: arb) -> arb:
    """The integral of exp(-z cosh t) cosh(nu t) falls in z, and rises in |nu|."""
    size = nu.abs_lower().union(nu.abs_upper()).nonnegative_part() if nu.contains(0) else nu
    return beside_poles([nu], _k, size, z) if z > 0 else NAN


def _complex_besselk(nu: acb, z: acb) -> acb:
    is_bounded = is_wide(z) and z.real > 0
    return within(_k(nu, z), _besselk(nu.real, z.real.lower()) if is_bounded else NAN)


def _besseli(nu: arb, z: arb) -> arb:
    """For nu >= 0 it rises in z >= 0, and falls in nu."""
    if nu.is_integer() and not (nu >= 0 and z >= 0):
        if z.contains(0) and not z.is_zero():
            top = _besseli(abs(nu), z.abs_upper())
            return top.union(-top if not (nu / 2).is_integer() else _i(nu, arb(0)))
        size = by_corners(_i, abs(nu), abs(z))
        return -size if z < 0 and not (nu / 2).is_integer() else size
    if nu >= 0 and (z > 0 or (z >= 0 and (nu > 0 or nu.is_zero()))):
        return by_corners(_i, nu, z)
    return arb(_i(nu, z)) if z > 0 else NAN


def _complex_besseli(nu: acb, z: acb) -> acb:
    """Its series has positive coefficients."""
    if not (is_whole(nu) or off_cut(z)):
        return COMPLEX_NAN
    is_bounded = is_wide(z) and nu.imag.is_zero() and nu.real >= 0
    return within(_i(nu, z), _besseli(nu.real, z.abs_upper()) if is_bounded else NAN)


def _mpmath_besseli(mp: Any, nu: Any, z: Any) -> Any:
    return mp.besseli(abs(nu) if mp.isint(nu) else nu, z)


RECORDS = [
    Record(
        "besselk", node="besselk", latex=r"K_{{{nu}}}\left({z}\right)",
        arguments="nu z", lo=0, is_analytic=True,
        derivative="-(besselk(nu - 1, z) + besselk(nu + 1, z))/2", real=_besselk,
        complex=_complex_besselk, mpmath="besselk", is_slow_far_out=True, positive="z",
        is_never_zero=True, direction=-1, positive_if="z > 0", falls_if="z > 0", laws="v > 0",
        near_zero=(
            "theta*(1 + z) - log(z) if nu == 0",
            # z^nu K falls, and exp(z) z^nu K rises.
            "2^(nu - 1)*gamma(nu)*z^(-nu)*(1 - theta*z) if 2*nu >= 1",
            "sqrt(pi)*(2*z)^nu*exp(-z)*hyperu(nu + 1/2, 2*nu + 1, 2*z) if nu > 0",
            "besselk(-nu, z) if nu < 0",
        ),
        far_out=(  # DLMF 10.40.10 and 10.29.1.
            "sqrt(pi/(2*z))*exp(-z)*(1 + theta*(4*nu^2 - 1)/(8*z)) if 4*nu^2 <= 9",
            "besselk(nu - 2, z) + 2*(nu - 1)*besselk(nu - 1, z)/z if 0 < nu < 12",
            "besselk(-nu, z) if nu < 0",
        ),
        leading_at_zero=(
            "-log(z) if nu == 0", "gamma(abs(nu))*(2/z)^abs(nu)/2 if nu != 0",
        ),
        leading_far_out=("sqrt(pi/(2*z))*exp(-z)",),
    ),
    Record(
        "besseli", node="besseli", latex=r"I_{{{nu}}}\left({z}\right)",
        arguments="nu z", is_analytic=True, breaks="z",
        needs="z > 0 or nu == floor(nu) or (z == 0 and nu > 0)",
        derivative="(besseli(nu - 1, z) + besseli(nu + 1, z))/2", real=_besseli,
        complex=_complex_besseli, mpmath=_mpmath_besseli, is_slow_far_out=True, positive="nu z",
        positive_if="nu == 0 or (z > 0 and nu >= -1)", rises_if="nu >= 0 and z >= 0",
        laws="(z <= 0 or nu < -1 or v > 0) and (nu != 0 or 4*v >= 4 + z^2)"
        " and (z != 0 or nu == 0 or v == 0)",
        near_zero=(
            "(z/2)^nu*exp(-z)*hyp1f1(nu + 1/2, 2*nu + 1, 2*z)/gamma(nu + 1) if 2*nu > -1",
        ),
        leading_at_zero=(
            "(z/2)^nu/gamma(nu + 1) if nu > -1 or nu != floor(nu)",
            "(z/2)^(-nu)/gamma(1 - nu) if nu < 0 and nu == floor(nu)",
        ),
        leading_far_out=(
            "exp(z)/sqrt(2*pi*z) if z > 0", "cos(pi*nu)*exp(-z)/sqrt(-2*pi*z) if z < 0",
        ),
    ),
]  # fmt: skip
