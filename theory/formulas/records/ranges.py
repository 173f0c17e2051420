"""Values on balls for functions with parameters, where Arb's own error bounds are poor."""

from itertools import product
from typing import Any

from flint import acb, arb, ctx

from ..reals import COMPLEX_NAN, NAN, PLUS_MINUS, is_wide
from .record import Function

_LOST_BITS = 24


def sharply(function: Function, *exact: arb) -> arb:
    """With more precision if a series cancels."""
    wanted = ctx.prec
    for bits in (wanted + 16, 2 * wanted + 64, 6 * wanted + 256):
        with ctx.workprec(bits):
            value: arb = function(*exact)
        if value.is_finite() and value.rel_accuracy_bits() > wanted - _LOST_BITS:
            break
    return value


def by_corners(function: Function, *balls: arb) -> arb:
    """The range of a function that is defined on the box, and monotone in each argument."""
    if not any(map(is_wide, balls)):
        value: arb = function(*balls)
        given = min(ctx.prec, *(ball.rel_accuracy_bits() for ball in balls))
        if value.is_finite() and value.rel_accuracy_bits() > given - _LOST_BITS:
            return value
    ends = ([ball] if ball.is_exact() else [ball.lower(), ball.upper()] for ball in balls)
    first, *others = (sharply(function, *corner) for corner in product(*ends))
    for other in others:
        first = first.union(other)
    return first if first.is_finite() else NAN


def within(value: acb, bound: arb) -> acb:
    """The narrower of a box and a bound on its modulus."""
    if not bound.is_finite() or (value.is_finite() and value.rad() < bound):
        return value if value.is_finite() else COMPLEX_NAN
    return acb(bound.upper() * PLUS_MINUS, bound.upper() * PLUS_MINUS)


def is_whole(x: Any) -> bool:
    """Of a real or complex ball."""
    return bool(x.imag.is_zero() and x.real.is_integer())
