"""Exponentials, logarithms and the square root."""

from math import inf
from typing import Any

from flint import acb, arb, fmpq

from ..reals import NAN, Real, inverse, on_balls, power, require
from .record import Record, standard


def _log(x: Real, base: Real | None = None) -> Real:
    value = on_balls(arb.log, x) if require(x, {1}, "an argument out of range") else NAN
    return value if base is None else value * inverse(_log(base))


def over_expm1_near_zero(y: Any) -> Any:
    """y/(exp(y) - 1) on a real or complex ball, as exp(-y/2)/sinc(iy/2)."""
    value = (-acb(y) / 2).exp() / (acb(y) * acb(0, 0.5)).sinc()
    return value if isinstance(y, acb) else value.real


def _log_ratio(z: Any) -> Any:
    y = z.log()
    return over_expm1_near_zero(y) if abs(y) < 1 else y / (z - 1)


RECORDS = [
    standard(
        "exp", is_slow_far_out=True, is_never_zero=True, direction=1, limits=(0, inf), point=(0, 1),
        laws="v > 0 and (z == 0 or v > 1 + z)",
    ),
    standard(
        "log ln", most_arguments=2, lo=0, literal=_log, direction=1, limits=(-inf, inf),
        point=(1, 0), laws="z == 1 or (v < z - 1 and z*v > z - 1)",
    ),
    Record("log2", means="log(z, 2)", lo=0, literal=lambda z: _log(z, fmpq(2))),
    Record("log10", means="log(z, 10)", lo=0, literal=lambda z: _log(z, fmpq(10))),
    Record("sqrt", means="z^(1/2)", lo=0, is_closed=True, literal=lambda z: power(z, fmpq(1, 2))),
    # These two are typed out, and `split` puts the nodes back wherever they save digits.
    standard(
        "log1p", is_sympys=False, means="log(1 + z)", identity="log(1 + z)", lo=-1,
        derivative="1/(1 + z)", positive="z", direction=1, limits=(-inf, inf), point=(0, 0),
    ),
    standard(
        "expm1", is_sympys=False, means="exp(z) - 1", identity="exp(z) - 1", derivative="exp(z)",
        is_slow_far_out=True, doubles="expm1", positive="z", direction=1, limits=(-1, inf),
        point=(0, 0),
    ),
    Record(
        "log_ratio", node="log_ratio", identity="log(z)/(z - 1)", lo=0, is_analytic=True,
        derivative="(1/z - log_ratio(z))/(z - 1)", real=_log_ratio, complex=_log_ratio,
        literal=lambda z: fmpq(1) if z == 1 else _log(z) * inverse(z - 1),
        mpmath=lambda ctx, z: ctx.one if z == 1 else ctx.log(z) / (z - 1),
        positive="z", is_never_zero=True, direction=-1, limits=(inf, 0), point=(1, 1),
    ),
]  # fmt: skip
