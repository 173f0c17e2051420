"""Closed forms as balls."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import sympy as sy
from flint import arb, ctx

from ...theory.errors import PrecisionError
from ...theory.formulas import reals
from ...theory.formulas.conditions import Cases
from ...theory.formulas.evidence import Number
from . import balls as arithmetic
from .program import Arithmetic, Program, UnsupportedError

Point = Mapping[sy.Symbol, sy.Expr]
Evaluate = Callable[[sy.Expr, int], Number]

# Closed forms start at the first precision, and move on while a comparison is too close to call.
LADDER = (128, 1024, 8192, 65536)
# From this precision on, an estimate is put to a second method, so that it may be confirmed.
DEEP_BITS = 200

_MOST_BITS = 10**6
_FARTHEST = 10**4  # In octaves.
WILD = 20_000  # The largest logarithm of a number that SymPy is given.


def _cases(test: Any, value: Any, otherwise: Any) -> Any:
    """The branch that is not taken may be NaN."""
    return value if test.real > 0 else otherwise if test.real <= 0 else test + arithmetic.NAN


# Here a real ball may span a jump of floor.
REAL = arithmetic.extended(arithmetic.REAL, {sy.floor: arb.floor}).with_functions({Cases: _cases})
COMPLEX = arithmetic.COMPLEX.with_functions({Cases: _cases})


def compiler(numbers: Arithmetic) -> Callable[[sy.Expr, tuple[sy.Expr, ...], int], Program | None]:
    """Makes and keeps one program for each expression, inputs and precision."""

    @lru_cache(maxsize=4096)
    def compiled(expr: sy.Expr, inputs: tuple[sy.Expr, ...], bits: int) -> Program | None:
        try:
            return Program([expr], inputs, numbers)
        except UnsupportedError:
            return None

    return compiled


_program = compiler(REAL)
sign_of = reals.sign


def ball_at(expr: sy.Expr, inputs: Mapping[sy.Expr, arb]) -> arb:
    """At the working precision. It is not finite if `expr` is undefined or cannot be evaluated."""
    if expr.is_Rational:
        return arithmetic.enclose(expr)
    program = _program(expr, tuple(inputs), ctx.prec)
    ball: arb = program(*inputs.values())[0] if program else arithmetic.NAN
    return ball


def is_wild(formula: sy.Basic, inputs: Mapping[sy.Expr, arb]) -> bool:
    """Whether some part is like exp(-1e30). SymPy's own numerics would run out of memory."""
    for part in formula.atoms(sy.Function, sy.Pow):
        exponents = part.args[1:] if part.is_Pow else part.args
        grows = not isinstance(part, sy.log | sy.Abs | sy.Min | sy.Max | sy.floor | Cases)
        if grows and any(abs(ball_at(e, inputs)) > WILD for e in exponents):
            return True
    return False


def rational(ball: arb) -> sy.Rational:
    """The midpoint."""
    mantissa, exponent = ball.mid().man_exp()
    if abs(exponent) > _MOST_BITS or not ball.is_finite():
        raise PrecisionError("a number is too extreme to write down")
    return sy.Integer(int(mantissa)) * sy.Integer(2) ** int(exponent)


@lru_cache(maxsize=1024)
def sizes_in(expr: sy.Basic) -> list[sy.Rational]:
    """Those of its constants other than 0, each of which may set a scale. Largest first.

    >>> sizes_in(sy.exp(30) * sy.Symbol("x") - sy.Rational(1, 3))
    [8796093022208, 30, 1/3]
    """
    sizes = set()
    for part in sy.preorder_traversal(expr):
        if part.is_Rational:
            sizes.add(abs(part))
        elif part.is_number and (octaves := abs(ball_at(part, {})).log_base(2)).is_finite():
            sizes.add(sy.Integer(2) ** round(max(-_FARTHEST, min(float(octaves), _FARTHEST))))
    return sorted(sizes - {0}, reverse=True)


def ball_text(ball: arb, digits: int = 12) -> str:
    """Only digits that the ball confirms."""
    if ball.contains(0):
        return "0" if ball.is_zero() else f"0 within {ball.abs_upper().str(2, radius=False)}"
    return str(ball.str(digits, radius=False)).replace("e+", "e")
