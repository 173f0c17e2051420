"""Riemann's zeta function, its derivatives, and Hurwitz's."""

from functools import partial, reduce
from typing import Any

from flint import acb, acb_series, arb, ctx

from ..reals import COMPLEX_NAN, NAN, is_wide, whole
from .ranges import by_corners, by_series, is_whole
from .record import Record

_MOST_ORDER = 200
_CELLS = 4


def _zeta(z: arb) -> arb:
    at = partial(by_series, acb.zeta)
    return by_corners(at, z) if z > 1 or -2 < z < 1 else arb(at(z))


def _complex_zeta(z: acb) -> acb:
    """Arb's bound on a wide box is poor, so take the hull over a grid of smaller ones."""
    if not is_wide(z):
        return acb(by_series(acb.zeta, z))
    offsets = [arb(2 * k + 1 - _CELLS, 1) / _CELLS for k in range(_CELLS)]
    xs, ys = ([part.mid() + part.rad() * t for t in offsets] for part in (z.real, z.imag))
    return reduce(
        acb.union, (acb(x, y).zeta() for x in xs for y in (ys if z.imag.rad() > 0 else ys[:1]))
    )


def _at(p: Any, z: Any) -> Any:
    return by_series(lambda a, s: acb(s).zeta(a), z, p)


def _complex_derivative(n: acb, z: acb) -> acb:
    if not (is_whole(n) and 0 <= n.real <= _MOST_ORDER):
        return COMPLEX_NAN
    order, cap = whole(n.real) or 0, ctx.cap
    ctx.cap = order + 1
    try:
        series: Any = by_series(lambda s: acb_series([s, 1], prec=order + 1).zeta(), z)
    finally:
        ctx.cap = cap
    return acb(series[order] * arb.fac_ui(order))


def _derivative(n: arb, z: arb) -> arb:
    """Right of the pole each is a sum of terms of one sign, which shrink."""

    def at(s: arb) -> arb:
        return _complex_derivative(acb(n), acb(s)).real

    return by_corners(at, z) if z > 1 else at(z)


def _hurwitz(p: arb, z: arb) -> arb:
    """For p > 1 it falls in z; and in p too, but for a first term with z < 1."""
    if not z > 0:
        return NAN
    if p > 1 and (z >= 1 or p.is_exact()):
        return by_corners(_at, p, z)
    return z**-p + by_corners(_at, p, z + 1) if p > 1 and z + 1 >= 1 else arb(_at(p, z))


def _mpmath_hurwitz(mp: Any, p: Any, z: Any) -> Any:
    """mpmath stops its sum at an absolute error, and for p < 0 takes z steps."""
    if z > mp.prec + abs(p):  # Euler-Maclaurin, in which each term gains five bits.
        orders = range(2, mp.prec // 2, 2)
        terms = (mp.bernoulli(k) / mp.factorial(k) * mp.rf(p, k - 1) / z**k for k in orders)
        return z ** (1 - p) * (1 / (p - 1) + 1 / (2 * z) + mp.fsum(terms))
    with mp.extraprec(int(min(max(0, p * mp.mag(z)), 20 * mp.prec))):
        value = mp.zeta(p, z)
    return +value


def _mpmath_derivative(mp: Any, n: Any, z: Any) -> Any:
    if n < 0 or not mp.isint(n):
        raise ValueError("the order is not a whole number")
    if n and z > mp.prec + 4 * n:  # mpmath stops at an absolute error. These terms fall fast.
        return mp.fsum((-mp.log(k)) ** n * mp.mpf(k) ** -z for k in range(2, 9))
    with mp.extraprec(int(max(0, z)) if n else 0):
        value = mp.zeta(z, 1, int(n))
    return +mp.re(value)


_HURWITZ = Record(
    "hurwitz_zeta", node="hurwitz_zeta", arguments="p z", lo=0, poles="p - 1",
    is_analytic=True, derivative="-p*hurwitz_zeta(p + 1, z)", real=_hurwitz,
    complex=lambda p, z: p.zeta(z) if z.real > 0 else COMPLEX_NAN, mpmath=_mpmath_hurwitz,
    latex=r"\zeta\left({p}, {z}\right)",
    positive_if="p > 1", falls_if="p > 1", laws="p <= 1 or v > 0",
    near_zero=("z^(-p) + hurwitz_zeta(p, 1 + z)",),
    far_out=("z^(1 - p)/(p - 1) + z^(-p)*(1/2 + theta*p/(12*z)) if p > 0",),
    leading_far_out=("z^(1 - p)/(p - 1)",),
)  # fmt: skip
RECORDS = [
    Record(
        "zeta", node="zeta", with_one_more=_HURWITZ, poles="z - 1", is_analytic=True,
        derivative="zeta_derivative(1, z)", real=_zeta, complex=_complex_zeta, mpmath="zeta",
        is_slow_far_out=True, positive_if="z > 1", falls_if="z > 1",
        latex=r"\zeta\left({z}\right)",
        laws="(z <= 1 or (v > 1 and 1 < (z - 1)*v < z)) and (z <= -2 or z >= 1 or v < 0)",
        far_out=("1 + 2^(-z)*(1 + 2*theta/(z - 1)) if z > 1",), leading_far_out=("1 if z > 0",),
    ),
    Record(
        "zeta_derivative", node="zeta_derivative", arguments="n z", poles="z - 1",
        needs="n >= 0 and n == floor(n)", is_analytic=True, derivative="zeta_derivative(n + 1, z)",
        real=_derivative, complex=_complex_derivative, mpmath=_mpmath_derivative,
        is_slow_far_out=True, laws="z <= 1 or ((n != 1 or v < 0) and (n != 2 or v > 0))",
        leading_far_out=("(-log(2))^n*2^(-z) if z > 0 and n > 0",),
    ),
    _HURWITZ,
]  # fmt: skip
