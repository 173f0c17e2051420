"""Constants, signed and evaluated in balls.

SymPy reads a constant's sign from a few bits with no error bound, so it takes log(erf(30)) for 0,
and then builds another formula. A constant on which it could err so is put inside a node that
answers from balls.
"""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import sympy as sy
from flint import arb, fmpq
from mpmath.libmp import from_man_exp

from ..errors import UndefinedError
from ..precision import working_precision
from . import reals
from .reals import NAN, Real
from .records import BY_NAME

_BITS = (64, 512, 8192)
# SymPy keeps about 14 bits in hand, beyond the cancellation that it sees in a sum.
_MOST_LOST_BITS = 12
_NO_BALLS = (sy.Float, sy.oo, -sy.oo, sy.zoo, sy.nan, sy.I, sy.AccumBounds)
_ATOMS: dict[sy.Expr, Callable[[], arb]] = {
    sy.pi: arb.pi, sy.E: arb.const_e, sy.EulerGamma: arb.const_euler,
}  # fmt: skip
_OPERATIONS: dict[str, Callable[..., Real]] = {
    **{name: record.value for name, record in BY_NAME.items()},
    "Add": lambda *parts: reduce(operator.add, parts),
    "Mul": lambda *parts: reduce(operator.mul, parts),
    "Pow": reals.power,
    **dict.fromkeys(("InertConstant", "UnsignedConstant"), lambda value: value),
}


class Enclosed:
    """For a node whose floating value, if SymPy asks for one, is right to the last bit."""

    def _eval_evalf(self: Any, prec: int) -> sy.Expr | None:
        if not self.is_number:
            return None
        for bits in precisions(self):
            with working_precision(prec + bits):
                ball = ball_of(self)
            if ball.is_finite() and ball.rel_accuracy_bits() > prec:
                mantissa, exponent = map(int, ball.mid().man_exp())
                return sy.Float(from_man_exp(mantissa, exponent, prec, "n"), precision=prec)
        return None


class InertConstant(Enclosed, sy.Function):  # type: ignore[misc]
    """A positive constant that SymPy must not take apart, or judge from a few bits.

    SymPy would write 12^0.123456789 as a root of an integer with 10^8 digits.
    """

    is_positive = True

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


class UnsignedConstant(InertConstant):
    """A constant that no ball told from 0. SymPy must take it for an unknown."""

    is_positive = None  # type: ignore[assignment]
    is_number = False
    is_real = True


def ball_of(constant: sy.Expr) -> arb:
    """At the working precision; NaN if it has no real value, or none was found."""
    try:
        return arb(_value(constant, fmpq(1)))
    except UndefinedError:
        return NAN


def _value(constant: sy.Expr, rounding: Real) -> Real:
    """`rounding` multiplies each number that SymPy would round."""
    if constant.is_Rational or constant.is_Float:
        exact = sy.Rational(constant)
        return fmpq(int(exact.p), int(exact.q)) * rounding
    if constant in _ATOMS:
        return _ATOMS[constant]()
    if (operation := _OPERATIONS.get(type(constant).__name__)) is None:
        return NAN
    inner = fmpq(1) if isinstance(constant, Enclosed | sy.exp | sy.polygamma) else rounding
    if constant.is_Pow:
        return operation(_value(constant.base, inner), _value(constant.exp, fmpq(1))) * rounding
    return operation(*(_value(part, inner) for part in constant.args)) * rounding


def precisions(constant: sy.Expr) -> list[int]:
    typed = sum(n.p.bit_length() + n.q.bit_length() for n in constant.atoms(sy.Rational))
    return [_BITS[0], *(bits + 2 * typed for bits in _BITS[1:])]


@lru_cache(maxsize=8192)
def strict_sign(constant: sy.Expr) -> int | None:
    """The sign that balls prove, for use while a formula is built. See `signs.constant_sign`.

    >>> strict_sign(sy.log(sy.erf(30))), strict_sign(sy.log(6) - sy.log(2) - sy.log(3))
    (-1, None)
    """
    if constant.is_Rational or constant in (sy.oo, -sy.oo):
        return int(sy.sign(constant))
    for bits in () if constant.free_symbols else precisions(constant):
        with working_precision(bits):
            if (sign := reals.sign(ball_of(constant))) is not None:
                return sign
    return None


def guarded(expr: sy.Expr) -> sy.Expr:
    """The same value, once SymPy has applied a function or a power, with its constants made safe.

    >>> abs(guarded(sy.acos(sy.erf(5))))
    (acos(erf(5)))
    """
    if expr.is_Add or expr.is_Mul:
        parts = [guarded(part) for part in expr.args]
        return expr if parts == list(expr.args) else expr.func(*parts)
    return expr if expr.is_Atom or not expr.is_number else _guarded_constant(expr)


@lru_cache(maxsize=8192)
def _guarded_constant(constant: sy.Expr) -> sy.Expr:
    is_plain = constant.args[0].is_Atom and isinstance(constant, sy.Pow | sy.log)
    if is_plain or isinstance(constant, InertConstant | sy.exp) or constant.has(*_NO_BALLS):
        return constant
    try:
        with working_precision(2 * _BITS[0]):
            ball = arb(_value(constant, arb(1, 2.0 ** -_BITS[0])))
    except UndefinedError:
        return constant
    if ball.is_finite() and ball.rel_accuracy_bits() > _BITS[0] - _MOST_LOST_BITS:
        return constant
    sign = strict_sign(constant)
    if sign is None:
        return UnsignedConstant(constant)
    return constant if isinstance(constant, Enclosed) else sign * InertConstant(sign * constant)
