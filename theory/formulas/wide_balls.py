"""Tools for balls too wide for Arb's own error bounds, and for boxes near a branch cut."""

from collections.abc import Callable

from flint import acb, arb

from .reals import NAN

COMPLEX_NAN = acb(NAN, NAN)
PLUS_MINUS = arb(0, 1)
IMAGINARY_UNIT = acb(0, 1)


def is_wide(x: arb | acb) -> bool:
    """Whether Arb's first-order error bounds would lose much on this ball."""
    return bool(x.rad() > 0) and x.rel_accuracy_bits() < 16


def monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """The range of a monotone function lies between its values at the ends."""
    return lambda x: function(x.lower()).union(function(x.upper())) if is_wide(x) else function(x)


def off_cut(z: acb) -> bool:
    """Whether the box misses (-oo, 0]."""
    return z.real > 0 or not z.imag.contains(0)


def complex_power(z: acb, y: acb) -> acb:
    return (y * z.log()).exp() if off_cut(z) else COMPLEX_NAN
