"""Prove that h is continuous on (0, 1). H does not see a jump, and every theorem here rests on H.

Each operation is continuous away from the zeros of one expression, such as a divisor. So h is
continuous if none of those vanishes. No sample would do: atan(1/(kappa - c)) jumps at one point.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sy

from ...theory.formulas.functions import record_of, stated
from ...theory.minimax.signs import NEGATIVE, POSITIVE, Facts
from ...theory.precision import working_precision
from ...theory.priors.split import ENDS, join
from ...theory.work import MILLION, at_most
from ..arithmetic.program import UnsupportedError
from ..enclosures.ranges import keeps_off_zero

_STEPS = 3 * MILLION
_BITS = 192


def is_continuous(split_h: sy.Expr, facts: Facts) -> bool:
    """True is proven, for all parameters that meet the facts and make h positive and finite.

    >>> from shrinkproof import u_shaped
    >>> shapes = ("atan(1/(kappa + 1/3))", "2 + atan(1/(kappa - 1/3))")
    >>> [is_continuous(u_shaped(h=h).split_h, Facts()) for h in shapes]
    [True, False]
    """
    if _is_numeric(split_h):
        return _without_parameters(split_h)
    with at_most(_STEPS):
        factors = sy.Mul.make_args(split_h)
        doubtful = [f for f in factors if not _has_no_zero(f, facts) and f.has(*ENDS)]
        if len(doubtful) == 1 and doubtful[0].is_Pow and not _is_numeric(doubtful[0].base):
            # Nothing could cancel a zero of its base, so h > 0 rules that out.
            factors = (*(f for f in factors if f != doubtful[0]), *doubtful[0].args)
        return all(_has_no_zero(z, facts) for f in factors for z in _singular(f, facts))
    return False


@lru_cache(maxsize=1024)
def _without_parameters(h: sy.Expr) -> bool:
    facts = Facts()
    with at_most(_STEPS):
        return all(_has_no_zero(z, facts) for z in dict.fromkeys(_singular(h, facts)))
    return False


def _is_numeric(expr: sy.Expr) -> bool:
    return bool(expr.free_symbols <= {*ENDS})


def _singular(expr: sy.Expr, facts: Facts) -> Iterator[sy.Expr]:
    """What must not vanish, innermost first; 0 itself for an operation that may jump anywhere."""
    if expr.is_Atom or not expr.has(*ENDS):
        return
    for part in expr.args:
        yield from _singular(part, facts)
    record = record_of(expr)
    if expr.is_Pow:
        if expr.exp.has(*ENDS) or facts.signs(expr.exp) != POSITIVE:
            yield expr.base
    elif record.is_analytic:
        yield from () if record.is_closed else record.margins(expr.args[-1])
        yield from (stated(zeros, expr) for zeros in (record.poles, record.breaks) if zeros)
        if record.gamma_poles and (z := stated(record.gamma_poles, expr)).has(*ENDS):
            yield z if facts.signs(join(z)) == POSITIVE else sy.sin(sy.pi * z)
    elif not isinstance(expr, sy.Add | sy.Mul | sy.Min | sy.Max | sy.Abs):
        yield sy.S.Zero


def _has_no_zero(expr: sy.Expr, facts: Facts) -> bool:
    """On (0, 1), given that its own parts are continuous there."""
    record = record_of(expr)
    if expr in ENDS or record.is_never_zero:
        return True
    if expr.is_Mul:  # A constant factor that is 0 would leave h without any value.
        return all(_has_no_zero(factor, facts) for factor in expr.args if factor.has(*ENDS))
    is_zero_only_at_zero = record.direction and record.point == (0, 0) and len(expr.args) == 1
    if expr.is_Pow or isinstance(expr, sy.Abs) or is_zero_only_at_zero:
        return _has_no_zero(expr.args[0], facts)
    if any(facts.signs(form) in (POSITIVE, NEGATIVE) for form in (expr, join(expr))):
        return True
    if not (expr.has(*ENDS) and _is_numeric(expr)):
        return False
    with working_precision(_BITS), suppress(UnsupportedError):
        return keeps_off_zero(expr)
    return False
