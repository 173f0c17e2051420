"""Make SymPy take the sign of a constant from balls.

As it builds abs, min, a case or a power, SymPy reads signs from floats with no error bound. By
them log(erf(30)) is 0, and the wrong formula that results would then be "proved". It has no setting
for this, so the functions that do it are replaced while a claim is read and decided.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import sympy as sy
from mpmath.libmp import mpf_sign
from sympy.core import relational

from ...theory.formulas import functions
from ...theory.precision import exclusive, working_precision
from .balls import LADDER, ball_at, sign_of


def _sign(constant: sy.Expr) -> int | None:
    if constant.is_Rational:
        return int(constant.p > 0) - int(constant.p < 0)
    if constant.has(sy.Float, sy.oo, -sy.oo):  # Nothing is proved from a float.
        value = constant.evalf(15)
        return (
            int(mpf_sign(value._as_mpf_val(15)))
            if value.is_Float or value in (sy.oo, -sy.oo)
            else None
        )
    for bits in LADDER[:2]:
        with working_precision(bits):
            if (sign := sign_of(ball_at(constant, {}))) is not None:
                return sign
    return None


def _has_sign(expr: sy.Expr, positive: bool) -> bool | None:
    sign = _sign(expr) if expr.is_number else None
    return None if sign is None else sign == (1 if positive else -1)


def _difference(a: sy.Expr, b: sy.Expr) -> sy.Integer | None:
    sign = _sign(a - b) if a.is_number and b.is_number else None
    return None if sign is None else sy.Integer(sign)


_REPLACEMENTS = (
    (sy.Expr, "_eval_is_extended_positive_negative", _has_sign),
    (relational, "_n2", _difference),
    (functions, "with_true_sign", lambda value: value),  # It has longer floats, but no bound.
)


@contextmanager
def proven_signs() -> Iterator[None]:
    """Inside, a sign that balls do not settle is unknown to SymPy.

    >>> with proven_signs():
    ...     sy.Abs(sy.acos(sy.erf(5)))
    acos(erf(5))
    """
    with exclusive(), ExitStack() as restoring:
        for owner, name, replacement in _REPLACEMENTS:
            restoring.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        yield
