"""Formulas in ball arithmetic. A finite result is a proof; NaN proves nothing.

`REAL` is finite only where a function is defined on the whole ball, and `COMPLEX` only where it is
analytic on the whole box and continues the real function. Arb checks poles, and we check cuts.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sy
from flint import acb, arb, ctx, fmpq

from ...theory.formulas.special import expm1, hyperu, log1p, log_ratio
from .program import Arithmetic, Program

NAN = arb("nan")
INFINITY = arb("inf")
COMPLEX_NAN = acb(NAN, NAN)
PLUS_MINUS = arb(0, 1)

Function = Callable[..., Any]


def enclose(number: Any) -> arb:
    """A ball around a SymPy number, an int, a Fraction or an fmpq.

    >>> enclose(sy.sqrt(2) / 3).str(10, radius=False)
    '0.4714045208'
    """
    if isinstance(number, arb | fmpq | int):
        return arb(number)
    if hasattr(number, "denominator"):
        return arb(fmpq(int(number.numerator), int(number.denominator)))
    ball: arb = Program([number], [], REAL)()[0]
    return ball


def exactly(ball: arb) -> fmpq:
    """The midpoint, as a fraction."""
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def is_wide(x: arb | acb) -> bool:
    """Whether Arb's first-order error bounds would lose much on this ball."""
    return bool(x.rad() > 0) and x.rel_accuracy_bits() < 16


def monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """The range of a monotone function lies between its values at the ends."""
    return lambda x: function(x.lower()).union(function(x.upper())) if is_wide(x) else function(x)


def _strict(function: Function, nan: arb | acb) -> Function:
    """Arb may turn a ball that is not finite into one that is, as in sin(1/0)."""

    def call(*arguments: Any) -> Any:
        for argument in arguments:
            if not argument.is_finite():
                return nan
        value = function(*arguments)
        return value if value.is_finite() else nan

    return call


def _integer_power(x: arb, n: int) -> arb:
    if not is_wide(x):
        return x**n
    ends = (x.lower(), x.upper()) if n % 2 else (x.abs_lower(), x.abs_upper())
    hull = (ends[0] ** n).union(ends[1] ** n)
    return hull if n % 2 else hull.nonnegative_part()


def _power(x: arb, y: arb) -> arb:
    if x > 0:
        return monotone(lambda base: base**y)(x)
    if x >= 0 and y > 0:
        return x if x.is_zero() else (x.upper() ** y).union(arb(0)).nonnegative_part()
    return NAN


def _abs(x: arb) -> arb:
    return x.union(arb(0)).union(-x).nonnegative_part() if x.contains(0) else abs(x)


def _sign(x: arb) -> arb:
    """A jump counts as a singularity: it comes from differentiating across a kink."""
    return NAN if x.contains(0) else x.sgn()


def _cos(z: Any) -> Any:
    """Near 0 the half-angle form keeps 1 - cos z as narrow as z^2."""
    if is_wide(z) and abs(z) < 0.5:
        half = (z / 2).sin()
        return 1 - 2 * half * half
    return z.cos()


def _cosh(z: Any) -> Any:
    if isinstance(z, arb):
        return z.abs_lower().cosh().union(z.abs_upper().cosh())
    return _cos(_I * z)


def _complex_asinh(z: acb) -> acb:
    """Arb's own formula cancels on a wide box."""
    if not is_wide(z):
        return z.asinh()
    sign = 1 if z.real.mid() >= 0 else -1
    inner = sign * z + _complex_power(1 + z * z, acb(0.5))
    return sign * inner.log() if _off_cut(inner) else COMPLEX_NAN


def _log_ratio(z: Any) -> Any:
    """Near 1 it is exp(-y/2)/sinc(iy/2), with y = log z."""
    y = z.log()
    if abs(y) < 1:
        value = (-acb(y) / 2).exp() / (acb(y) * acb(0, 0.5)).sinc()
        return value if isinstance(z, acb) else value.real
    return y / (z - 1)


def _tricomi(a: arb, b: arb, z: arb) -> arb:
    """U at an exact z. Its convergent series cancels 1.44 z bits; its asymptotic one gives them."""
    lost = int(1.5 * float(z.min(arb(ctx.prec))))
    with ctx.workprec(ctx.prec + 16 + (lost if z < ctx.prec else 0)):
        value = acb(z).hypgeom_u(a, b).real
    if value.rel_accuracy_bits() < min(lost // 2, ctx.prec - 16):  # As when a or b is inexact.
        with ctx.workprec(lost // 2 + 2):
            value = max(value, acb(z).hypgeom_u(a, b).real, key=arb.rel_accuracy_bits)
    return value


def _real_hyperu(a: arb, b: arb, z: arb) -> arb:
    """For a > 0, Laplace's integral shows that U falls, and -z U'/U <= max(a, b - 1)."""
    if not z > 0:
        return NAN
    if not a > 0:
        return _tricomi(a, b, z)
    if is_wide(z):
        return _tricomi(a, b, z.lower()).union(_tricomi(a, b, z.upper()))
    return _tricomi(a, b, z.mid()) * (a.max(b - 1) * z.rad() / z * PLUS_MINUS).exp()


def _off_cut(z: acb) -> bool:
    """Whether the box misses (-oo, 0]."""
    return z.real > 0 or not z.imag.contains(0)


def _cut_along(function: Function, *cuts: Callable[[acb], acb]) -> Function:
    """The function, where no `cut` of its last argument meets (-oo, 0]."""
    return lambda *arguments: (
        function(*arguments) if all(_off_cut(cut(arguments[-1])) for cut in cuts) else COMPLEX_NAN
    )


def _by_sign(z: acb, positive: acb, negative: acb) -> acb:
    """A function with a kink is analytic on either side of it."""
    return positive if z.real > 0 else negative if z.real < 0 else COMPLEX_NAN


def _complex_power(z: acb, y: acb) -> acb:
    return (y * z.log()).exp() if _off_cut(z) else COMPLEX_NAN


def _complex_integer_power(z: acb, n: int) -> acb:
    return z * z if n == 2 else z**n


def _polygamma(n: Any, z: Any) -> Any:
    if n == 0:
        return z.digamma()
    value = acb(z).polygamma(acb(n))
    return value if isinstance(z, acb) else value.real if value.imag.contains(0) else NAN


_I = acb(0, 1)
_INCREASING = ("exp", "log", "sinh", "tanh", "asin", "atan", "asinh", "acosh", "atanh", "erf")
_MEROMORPHIC = ("exp", "sin", "tan", "cot", "sinh", "tanh", "erf", "erfc", "gamma")

_REAL: dict[Any, Function] = {
    **{getattr(sy, name): getattr(arb, name) for name in _MEROMORPHIC},
    **{getattr(sy, n): monotone(getattr(arb, n)) for n in (*_INCREASING, "acos")},
    sy.erfc: lambda x: monotone(arb.erfc)(x).nonnegative_part(),
    sy.pi: arb.pi,
    sy.EulerGamma: arb.const_euler,
    sy.Pow: _power,
    sy.cos: _cos,
    sy.cosh: _cosh,
    sy.loggamma: lambda x: x.lgamma() if x > 0 else NAN,
    sy.polygamma: _polygamma,
    sy.Abs: _abs,
    sy.sign: _sign,
    sy.Heaviside: lambda x, _: (1 + _sign(x)) / 2,
    sy.DiracDelta: lambda x, *_: 0 * _sign(x),
    sy.Min: lambda *values: reduce(arb.min, values),
    sy.Max: lambda *values: reduce(arb.max, values),
    log1p: monotone(arb.log1p),
    expm1: monotone(arb.expm1),
    log_ratio: monotone(_log_ratio),
    hyperu: _real_hyperu,
}

_COMPLEX: dict[Any, Function] = {
    **{getattr(sy, name): getattr(acb, name) for name in _MEROMORPHIC},
    **{
        getattr(sy, name): _cut_along(getattr(acb, name), lambda z: 1 + z, lambda z: 1 - z)
        for name in ("asin", "acos", "atanh")
    },
    sy.atan: _cut_along(acb.atan, lambda z: 1 + _I * z, lambda z: 1 - _I * z),
    sy.asinh: _cut_along(_complex_asinh, lambda z: 1 + _I * z, lambda z: 1 - _I * z),
    sy.pi: acb.pi,
    sy.EulerGamma: lambda: acb(arb.const_euler()),
    sy.Pow: _complex_power,
    sy.cos: _cos,
    sy.cosh: _cosh,
    sy.log: _cut_along(acb.log, acb),
    sy.acosh: _cut_along(acb.acosh, lambda z: z - 1),
    sy.loggamma: _cut_along(acb.lgamma, acb),
    sy.polygamma: _polygamma,
    sy.Abs: lambda z: _by_sign(z, z, -z),
    sy.sign: lambda z: _by_sign(z, acb(1), acb(-1)),
    sy.Heaviside: lambda z, _: _by_sign(z, acb(1), acb(0)),
    sy.Min: lambda *values: reduce(lambda y, z: _by_sign(y - z, z, y), values),
    sy.Max: lambda *values: reduce(lambda y, z: _by_sign(y - z, y, z), values),
    log1p: _cut_along(acb.log1p, lambda z: 1 + z),
    expm1: acb.expm1,
    log_ratio: _cut_along(_log_ratio, acb),
    hyperu: _cut_along(lambda a, b, z: z.hypgeom_u(a, b), acb),
}


def extended(arithmetic: Arithmetic, functions: dict[Any, Function]) -> Arithmetic:
    """The same arithmetic with more functions, each NaN unless all its numbers are finite."""
    nan = arithmetic.rational(0, 1) + NAN
    more = {key: _strict(function, nan) for key, function in functions.items()}
    return Arithmetic(
        arithmetic.rational, arithmetic.integer_power, {**arithmetic.functions, **more}
    )


REAL = extended(Arithmetic(lambda p, q: arb(fmpq(p, q)), _integer_power, {}), _REAL)
COMPLEX = extended(Arithmetic(lambda p, q: acb(fmpq(p, q)), _complex_integer_power, {}), _COMPLEX)
