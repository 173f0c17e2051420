"""Abramowitz's function J_m(z), the integral of r^m exp(-r^2 - z/r) over r > 0.

With n = m + 1 and r = exp(v), the integrand is exp(n v - r^2 - z/r), which is log-concave in v.
J is a Laplace transform in z, so it falls, and |J(z)| <= J(Re z). It is log-convex in m.
"""

import math
from itertools import count
from typing import Any

from flint import acb, arb, ctx

from ...work import spend
from ..reals import COMPLEX_NAN, NAN, PLUS_MINUS, is_wide
from .ranges import within
from .record import Record

_SERIES_UNTIL = 8
_LOST_BITS, _ROUGH_BITS, _MOST_SIZE_BITS = 24, 32, 20_000
_WIDEST_STRIP = 0.6  # Below pi/4, beyond which exp(-r^2) grows.
_MOST_STEPS, _MOST_NODES = 400, 100_000


def series(n: Any, z: acb, z_to_n: acb) -> acb:
    """The residues of its Mellin transform, Gamma(s) Gamma((n + s)/2)/2. n is not whole."""
    w, half = -z * z / 4, acb(0.5)
    even = (n / 2).gamma() * w.hypgeom([], [half, 1 - n / 2])
    odd = ((n - 1) / 2).gamma() * w.hypgeom([], [3 * half, (3 - n) / 2])
    rest = (-n).gamma() * w.hypgeom([], [1 + n / 2, (1 + n) / 2])
    total: acb = (even - z * odd) / 2 + z_to_n * rest
    return total


def _by_series(n: arb, z: arb) -> arb:
    return series(n, acb(z), acb(z**n)).real


def _peak(n: arb, A: arb, B: arb) -> tuple[arb, arb]:
    """Roughly the r at which r^n exp(-A r^2 - B/r) peaks, and the peak's width in v."""
    r = ((B / A).root(3) + (abs(n) / A).sqrt()).mid()
    for _ in range(_MOST_STEPS):
        step = (2 * A * r**3 - n * r - B) / (6 * A * r * r - n)
        r = (r - step).mid()
        width = (4 * A * r * r + B / r).rsqrt().mid()
        if not 16 * abs(step) > r * width:
            break
    return r, width


def _upper_bound(n: arb, A: arb, B: arb) -> arb:
    """Of the integral of exp(n v - A r^2 - B/r): it lies below a tangent on each side."""
    peak, width = _peak(n, A, B)
    total = arb(0)
    for side in (-1, 1):
        r = peak * (side * width).exp()
        fall = -side * (n - 2 * A * r * r + B / r)
        height = n * r.log() - A * r * r - B / r + fall * width
        total += height.exp() / fall if fall > 0 else NAN
    return total.upper()


def _by_trapezoids(n: arb, z: arb, bits: int) -> arb:
    """If the integral of |f| is at most M on each line of a strip of half-width d, the rule with
    the step h errs by at most 2M/(exp(2 pi d/h) - 1).
    """
    (peak, width), nats = _peak(n, arb(1), z), bits * math.log(2) + 4
    d = (width * math.sqrt(2 * nats)).min(arb(_WIDEST_STRIP)).mid()
    h = (2 * arb.pi() * d / (nats + (d / width) ** 2)).mid()
    error = 2 * _upper_bound(n, (2 * d).cos(), z * d.cos()) / (2 * arb.pi() * d / h).expm1()

    def term(k: int) -> arb:
        r = peak * (k * h).exp()
        return (n * k * h - r * r - z / r).exp()

    total = top = term(0)
    for side in (-1, 1):
        last = top
        for k in count(side, side):
            before, last = last, term(k)
            total += last
            if not (last > top / 2**bits and abs(k) < _MOST_NODES):
                break
        spend(20 * abs(k))
        ratio = last / before  # By concavity, no later one is larger.
        total += arb(0).union(last * ratio / (1 - ratio)) if ratio < 1 else NAN
    return h * peak**n * total + error * PLUS_MINUS


def _at(n: arb, z: arb) -> arb:
    """For an exact z."""
    bits = ctx.prec
    if z > _SERIES_UNTIL:
        size = float(z.log().min(arb(_MOST_SIZE_BITS)))  # About the bits of z^(2/3).
        if size >= _MOST_SIZE_BITS:
            return arb(0).union(_upper_bound_far_out(n, z))
        bits = max(bits - int(size), _ROUGH_BITS)
        with ctx.workprec(bits + int(size) + 32):
            return _by_trapezoids(n, z, bits)
    with ctx.workprec(bits + _LOST_BITS):
        value = _by_series(n, z)
    return value if value.rel_accuracy_bits() > bits - _LOST_BITS else _between_orders(n, z)


def _upper_bound_far_out(n: arb, z: arb) -> arb:
    """r^2 + z/r is at least 3 (z/2)^(2/3), and half of it is at least (r^2 + 1/r)/2."""
    return (-1.5 * (z / 2).root(3) ** 2).exp() * _upper_bound(n, arb(0.5), arb(0.5))


def _between_orders(n: arb, z: arb) -> arb:
    """By convexity in n, from three exact orders that are not whole."""
    bits = ctx.prec
    with ctx.workprec(2 * bits + 64):
        lo, hi = (n - arb(2) ** -bits).lower(), (n + arb(2) ** -bits).upper()
        at = _by_series if z <= _SERIES_UNTIL else lambda n, z: _at(n, z)
        before, first, last = (at(order, z) for order in (2 * lo - hi, lo, hi))
        return first.union(last).union(first * first / before) if before > 0 else NAN


def _real(m: arb, z: arb) -> arb:
    if not z > 0:
        return NAN
    at = _between_orders if is_wide(m) else _at
    if z.is_exact():
        return at(m + 1, z)
    if is_wide(z) or is_wide(m):
        with ctx.workprec(min(ctx.prec, 2 * _ROUGH_BITS)):
            return at(m + 1, z.lower()).union(at(m + 1, z.upper()))
    # Integration by parts and Jensen's inequality bound -z J'/J, the mean of z/r.
    slope = abs(m + 1) + 2 * (abs(m) + 3 + z.root(3) ** 2)
    return at(m + 1, z.mid()) * (slope * z.rad() / z * PLUS_MINUS).exp()


def _complex(m: acb, z: acb) -> acb:
    """Taylor's theorem about a real point, as each derivative lowers m by 1."""
    if not (z.real > 0 and m.imag.is_zero()):
        return COMPLEX_NAN
    order, centre, least = m.real, z.real.mid(), z.real.lower()
    with ctx.workprec(_ROUGH_BITS):
        bound = _real(order - (0 if is_wide(z) else 2), least)
    if is_wide(z):
        return within(COMPLEX_NAN, bound)
    rest = within(COMPLEX_NAN, bound * abs(z - centre) ** 2 / 2)
    return _real(order, centre) - _real(order - 1, centre) * (z - centre) + rest


def _mpmath(mp: Any, m: Any, z: Any) -> Any:
    if not z > 0:
        raise ValueError("an argument out of range")
    if z < max(mp.prec, abs(m) ** 1.5):
        return mp.meijerg([[], []], [[0, 0.5, (m + 1) / 2], []], z * z / 4) / (2 * mp.sqrt(mp.pi))
    with mp.extraprec(int(mp.mag(z)) + 16 if mp.mag(z) < 4 * mp.prec else 0):
        peak = mp.cbrt(z / 2)
        step, reach = 1 / (peak * mp.sqrt(3 * mp.prec)), mp.prec + 8

        def term(v: Any) -> Any:
            return mp.exp((m + 1) * v - peak**2 * (mp.expm1(2 * v) + 2 * mp.expm1(-v)))

        total = mp.fsum(term(k * step) for k in range(-reach, reach + 1))
        return step * total * peak ** (m + 1) * mp.exp(-3 * peak**2)


RECORDS = [
    Record(
        "abramowitz", node="abramowitz", latex=r"\mathcal{{J}}_{{{m}}}\left({z}\right)",
        arguments="m z", lo=0, is_analytic=True, derivative="-abramowitz(m - 1, z)", real=_real,
        complex=_complex, mpmath=_mpmath, is_slow_far_out=True, positive="z", is_never_zero=True,
        direction=-1, positive_if="z > 0", falls_if="z > 0", laws="v > 0",
        near_zero=(  # 1 - exp(-y) <= y^c for 0 < c <= 1; below m = -1, with z/r as the variable.
            "(gamma((m + 1)/2) - theta*z*gamma(m/2))/2 if m > 0",
            "(gamma((m + 1)/2) - theta*z^(3*(m + 1)/4)*gamma((m + 1)/8))/2 if m > -1 and m <= 0",
            "-log(z) + 3*digamma(1)/2 + theta*sqrt(pi)*z if m == -1",
            "z^(m + 1)*(gamma(-m - 1) - theta*z^2*gamma(-m - 3)) if m < -3",
            "z^(m + 1)*(gamma(-m - 1) - theta*z^(-3*(m + 1)/4)*gamma(-(m + 1)/4))"
            " if m >= -3 and m < -1",
        ),
        far_out=(  # As in `_upper_bound_far_out`.
            "theta*exp(-3*(z/2)^(2/3)/2)*2^((m + 1)/2)*abramowitz(m, 1/3) if z >= 1",
        ),
        leading_at_zero=(
            "gamma((m + 1)/2)/2 if m > -1", "-log(z) if m == -1",
            "z^(m + 1)*gamma(-m - 1) if m < -1",
        ),
        leading_far_out=("sqrt(pi/3)*(z/2)^(m/3)*exp(-3*(z/2)^(2/3))",),
    ),
]  # fmt: skip
