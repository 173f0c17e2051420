"""Values on balls for functions with parameters, where Arb's own error bounds are poor."""

from collections.abc import Iterable
from functools import reduce
from itertools import product
from typing import Any

from flint import acb, arb, ctx

from ...work import spend
from ..reals import COMPLEX_NAN, NAN, PLUS_MINUS, is_wide
from .record import Function

_LARGE, HUGE = 256, 2**17
_BITS_IF_LARGE, _MOST_BITS = 320, 4200
_LOST_BITS = 24
_BITS_NEAR_POLE = 256


def by_series(method: Function, z: Any, *parameters: Any) -> Any:
    """A method of `acb`, on real balls too. Arb's real ones may take minutes over a quadrature.

    So may these, with a large parameter; then the ball is left wide, or NaN.
    """
    size = max((abs(p).upper() for p in parameters), default=arb(0))
    if size > HUGE and not abs(z) > size * size:
        return z + NAN
    bits = min(ctx.prec, _BITS_IF_LARGE if size > _LARGE else _MOST_BITS)
    spend(bits * bits // 64)
    with ctx.workprec(bits):
        value = method(acb(z), *parameters)
    return value if isinstance(z, acb) else value.real


def sharply(function: Function, *exact: arb) -> arb:
    """With more precision if a series cancels."""
    wanted = ctx.prec
    ladder = (wanted + 16, 2 * wanted + 64, 2 * wanted + 1024)
    for bits in ladder if all(abs(x) < _LARGE**2 for x in exact) else ladder[:1]:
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
    return _hull(sharply(function, *corner) for corner in _corners(balls))


def beside_poles(orders: list[arb], function: Function, *balls: arb) -> arb:
    """`by_corners`, for formulas in which two poles cancel where one of the orders is whole.

    Arb would notice the loss, and turn to a quadrature whose time grows steeply with the precision.
    """
    if not any(x.contains_integer() and not x.is_exact() for x in orders):
        margin = arb(2) ** -(min(ctx.prec, _MOST_BITS) // 4) * PLUS_MINUS
        is_near = any((x + margin).contains_integer() and not x.is_integer() for x in orders)
        with ctx.workprec(min(ctx.prec, _BITS_NEAR_POLE) if is_near else ctx.prec):
            return by_corners(function, *balls)
    with ctx.workprec(min(ctx.prec, _BITS_NEAR_POLE)):
        corners = _corners(balls)
        with ctx.workprec(2 * ctx.prec + 64):
            return _hull(function(*corner) for corner in corners)


def _corners(balls: Iterable[arb]) -> list[tuple[arb, ...]]:
    return [*product(*([x] if x.is_exact() else [x.lower(), x.upper()] for x in balls))]


def _hull(values: Iterable[arb]) -> arb:
    hull = reduce(arb.union, values)
    return hull if hull.is_finite() else NAN


def within(value: acb, bound: arb) -> acb:
    """The narrower of a box and a bound on its modulus."""
    if not bound.is_finite() or (value.is_finite() and value.rad() < bound):
        return value if value.is_finite() else COMPLEX_NAN
    return acb(bound.upper() * PLUS_MINUS, bound.upper() * PLUS_MINUS)


def is_whole(x: Any) -> bool:
    """Of a real or complex ball."""
    return bool(x.imag.is_zero() and x.real.is_integer())
