"""Formulas in ball arithmetic. A finite result is a proof; NaN proves nothing.

`REAL` is finite only where a function is defined on the whole ball, and `COMPLEX` only where it is
analytic on the whole box and continues the real function. Arb checks poles, and we check cuts.
"""

from typing import Any

import sympy as sy
from flint import acb, arb, fmpq

from ...theory.formulas.functions import NODE_RECORDS
from ...theory.formulas.reals import COMPLEX_NAN as COMPLEX_NAN
from ...theory.formulas.reals import INFINITY as INFINITY
from ...theory.formulas.reals import NAN as NAN
from ...theory.formulas.reals import PLUS_MINUS as PLUS_MINUS
from ...theory.formulas.reals import complex_power, is_wide, monotone, off_cut
from ...theory.formulas.records.record import Function as Function
from ...theory.formulas.records.record import Record
from .program import Arithmetic, Program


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


def _complex_integer_power(z: acb, n: int) -> acb:
    return z * z if n == 2 else z**n


def _on_real_balls(record: Record) -> Function | None:
    if record.wide or not (record.real and record.is_analytic):
        return record.wide
    return monotone(record.real) if record.direction and record.arguments == "z" else record.real


def _off_cuts(record: Record, function: Function) -> Function:
    """A cut runs along the real axis, beyond each end of the domain."""
    if not record.margins(0):
        return function
    return lambda *zs: function(*zs) if all(map(off_cut, record.margins(zs[-1]))) else COMPLEX_NAN


_REAL: dict[Any, Function] = {
    **{node: f for node, record in NODE_RECORDS.items() if (f := _on_real_balls(record))},
    sy.pi: arb.pi,
    sy.EulerGamma: arb.const_euler,
    sy.Pow: _power,
    sy.DiracDelta: lambda x, *_: NAN if x.contains(0) else arb(0),
}
_COMPLEX: dict[Any, Function] = {
    **{node: _off_cuts(r, r.complex) for node, r in NODE_RECORDS.items() if r.complex},
    sy.pi: acb.pi,
    sy.EulerGamma: lambda: acb(arb.const_euler()),
    sy.Pow: complex_power,
}


def extended(arithmetic: Arithmetic, functions: dict[Any, Function]) -> Arithmetic:
    """The same arithmetic with more functions, each NaN unless all its numbers are finite."""
    nan = arithmetic.rational(0, 1) + NAN
    return arithmetic.with_functions({key: _strict(f, nan) for key, f in functions.items()})


REAL = extended(Arithmetic(lambda p, q: arb(fmpq(p, q)), _integer_power, {}), _REAL)
COMPLEX = extended(Arithmetic(lambda p, q: acb(fmpq(p, q)), _complex_integer_power, {}), _COMPLEX)
