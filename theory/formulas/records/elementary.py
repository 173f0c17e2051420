"""Exponentials, logarithms, the square root, and the circular and hyperbolic functions."""

from math import inf, pi
from typing import Any

from flint import acb, arb, fmpq

from .. import reals
from ..reals import COMPLEX_NAN, NAN, Real, complex_power, is_wide, off_cut, on_balls, power
from .record import Function, Record, standard

_I = acb(0, 1)
_HALF_PI = arb(pi / 2, 1e-15)


def _log(x: Real, base: Real | None = None) -> Real:
    value = on_balls(arb.log, x) if reals.require(x, {1}, "an argument out of range") else NAN
    return value if base is None else value * reals.inverse(_log(base))


def over_expm1_near_zero(y: Any) -> Any:
    """y/(exp(y) - 1) on a real or complex ball, as exp(-y/2)/sinc(iy/2)."""
    value = (-acb(y) / 2).exp() / (acb(y) * acb(0, 0.5)).sinc()
    return value if isinstance(y, acb) else value.real


def _log_ratio(z: Any) -> Any:
    y = z.log()
    return over_expm1_near_zero(y) if abs(y) < 1 else y / (z - 1)


def _cos(z: Any) -> Any:
    """Near 0 the half-angle form keeps 1 - cos z as narrow as z^2."""
    if is_wide(z) and abs(z) < 0.5:
        half = (z / 2).sin()
        return 1 - 2 * half * half
    return z.cos()


def _asinh(z: acb) -> acb:
    """Arb's own formula cancels on a wide box."""
    if not is_wide(z):
        return z.asinh()
    sign = 1 if z.real.mid() >= 0 else -1
    inner = sign * z + complex_power(1 + z * z, acb(0.5))
    return sign * inner.log() if off_cut(inner) else COMPLEX_NAN


def _cut_beyond_i(function: Function) -> Function:
    """Its cuts run along the imaginary axis, from i and from -i."""
    return lambda z: function(z) if off_cut(1 + _I * z) and off_cut(1 - _I * z) else COMPLEX_NAN


def _direct(name: str, **entries: Any) -> Record:
    return standard(name, doubles=name, is_slow_far_out=True, **entries)


def _inverse(name: str, **entries: Any) -> Record:
    return standard(f"a{name} arc{name}", doubles=f"arc{name}", **entries)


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
        literal=lambda z: fmpq(1) if z == 1 else _log(z) * reals.inverse(z - 1),
        mpmath=lambda ctx, z: ctx.one if z == 1 else ctx.log(z) / (z - 1),
        positive="z", is_never_zero=True, direction=-1, limits=(inf, 0), point=(1, 1),
    ),
    _direct("sin", point=(0, 0), laws="v^2 <= 1 and v^2 <= z^2", far_out=("2*theta - 1",)),
    _direct(
        "cos", wide=_cos, complex=_cos, laws="v^2 <= 1 and 2*v >= 2 - z^2",
        far_out=("2*theta - 1",),
    ),
    _direct("tan", poles="cos(z)", point=(0, 0), identity="sin(z)/cos(z)"),
    Record(  # SymPy brings it in.
        node="cot", is_sympys=True, poles="sin(z)", is_analytic=True, real=arb.cot, complex=acb.cot,
        mpmath="cot", is_slow_far_out=True, identity="cos(z)/sin(z)",
    ),
    _direct(
        "sinh", direction=1, limits=(-inf, inf), point=(0, 0), identity="(exp(z) - exp(-z))/2",
        leading_far_out=("s*exp(s*z)/2",),
    ),
    _direct(
        "cosh", wide=lambda z: z.abs_lower().cosh().union(z.abs_upper().cosh()),
        complex=lambda z: _cos(_I * z), is_never_zero=True, laws="2*v >= 2 + z^2",
        identity="(exp(z) + exp(-z))/2", leading_far_out=("exp(s*z)/2",),
    ),
    _direct(
        "tanh", direction=1, limits=(-1, 1), point=(0, 0), laws="v^2 < 1",
        far_out=("s*(1 - 2*theta*exp(-2*s*z))",), leading_far_out=("s",),
    ),
    _inverse(
        "sin", lo=-1, hi=1, is_closed=True, direction=1, limits=(-_HALF_PI, _HALF_PI), point=(0, 0),
        identity="pi/2 - acos(z)",
    ),
    _inverse(
        "cos", lo=-1, hi=1, is_closed=True, direction=-1, limits=(2 * _HALF_PI, 0), point=(1, 0),
        identity="2*atan(sqrt((1 - z)/(1 + z)))",
    ),
    _inverse(
        "tan", complex=_cut_beyond_i(acb.atan), direction=1, limits=(-_HALF_PI, _HALF_PI),
        point=(0, 0), far_out=("s*pi/2 - atan(1/z)",), leading_far_out=("s*pi/2",),
    ),
    _inverse(
        "sinh", complex=_cut_beyond_i(_asinh), direction=1, limits=(-inf, inf), point=(0, 0),
        far_out=("s*log(s*z + sqrt(z^2 + 1))",), leading_far_out=("s*log(2*s*z)",),
    ),
    _inverse(
        "cosh", lo=1, is_closed=True, derivative="1/sqrt(z^2 - 1)", direction=1, limits=(0, inf),
        point=(1, 0), identity="log(z + sqrt(z^2 - 1))", leading_far_out=("log(2*z) if z > 0",),
    ),
    _inverse(
        "tanh", lo=-1, hi=1, direction=1, limits=(-inf, inf), point=(0, 0),
        identity="(log(1 + z) - log(1 - z))/2",
    ),
]  # fmt: skip
