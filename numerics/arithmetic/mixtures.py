"""A `Mixture` by quadrature, for the engines whose values are not proven."""

from functools import lru_cache

import sympy as sy
from flint import arb, ctx

from ...theory.errors import PrecisionError
from ...theory.formulas.arbitrary import Z
from ...theory.formulas.functions import has_high_power
from ...theory.formulas.quadrature import estimate
from ...theory.formulas.terms import Integral
from .balls import REAL
from .program import Program

_SPARE_BITS, _LEAST_BITS = 36, 40
_MOST_BITS_FOR_DOUBLES, _MOST_BITS = 192, 640


def for_doubles(integral: Integral, z: arb) -> arb:
    return mixture_at(integral, z.mid(), min(ctx.prec, _MOST_BITS_FOR_DOUBLES))


@lru_cache(maxsize=4096)
def mixture_at(integral: Integral, z: arb, precision: int) -> arb:
    """To somewhat less than this precision. The radius is an estimate."""
    if precision > _MOST_BITS:
        raise PrecisionError("a mixing integral without a closed form is limited to 100 digits")
    f, x, _, *ends = integral.args

    def at(expr: sy.Expr, place: arb = z) -> arb:
        return arb(float(expr)) if expr.is_infinite else _program(expr, x, ctx.prec)(z, place)[0]

    bits = max(precision - _SPARE_BITS, _LEAST_BITS)
    value = estimate(lambda place: at(f, place), lambda: [*map(at, ends)], bits, _marks(integral))
    if not value.is_finite():
        raise PrecisionError("the mixing integral diverges, or its quadrature did not settle")
    return value


@lru_cache(maxsize=256)
def _program(expr: sy.Expr, x: sy.Symbol, precision: int) -> Program:
    return Program([expr], [Z, x], REAL)


@lru_cache(maxsize=64)
def _marks(integral: Integral) -> list[float]:
    """Where a polynomial in the integrand vanishes or turns, as it does at a narrow peak."""
    f, x, *_ = integral.args
    sums = (s for s in f.atoms(sy.Add) if s.free_symbols == {x} and not has_high_power(s, 8))
    polynomials = [sy.Poly(s, x) for s in sums if s.is_polynomial(x)]
    both = (q.sqf_part() for p in polynomials for q in (p, p.diff()))
    return [float(sy.re(root)) for q in both for root in q.nroots(maxsteps=200)]
