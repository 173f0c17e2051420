"""Functions with kinks or jumps. Their nodes are in `branches`."""

from functools import reduce

from flint import acb, arb, fmpq

from ..reals import COMPLEX_NAN, NAN, Real, on_balls, sign
from .record import Record


def _sign(z: Real) -> Real:
    return on_balls(arb.sgn, z) if (found := sign(z)) is None else fmpq(found)


def _floor(z: Real) -> Real:
    return fmpq(z.floor()) if isinstance(z, fmpq) else on_balls(arb.floor, z)


def _greater(x: Real, y: Real) -> Real:
    return x if x >= y else y if y >= x else on_balls(arb.max, x, y)


def _wide_abs(z: arb) -> arb:
    return z.union(arb(0)).union(-z).nonnegative_part() if z.contains(0) else abs(z)


def _wide_sign(z: arb) -> arb:
    """A jump counts as a singularity: it comes from differentiating across a kink."""
    return NAN if z.contains(0) else z.sgn()


def _by_sign(z: acb, positive: acb, negative: acb) -> acb:
    """A function with a kink is analytic on either side of it."""
    return positive if z.real > 0 else negative if z.real < 0 else COMPLEX_NAN


RECORDS = [
    Record(
        "abs Abs", node="Abs", is_sympys=True, literal=abs, wide=_wide_abs,
        complex=lambda z: _by_sign(z, z, -z), mpmath=lambda ctx, z: abs(z),
    ),
    Record(
        "sign", node="sign", is_sympys=True, literal=_sign, wide=_wide_sign,
        complex=lambda z: _by_sign(z, acb(1), acb(-1)), mpmath="sign",
    ),
    Record(  # The slope of a min or a max.
        node="Heaviside", arguments="z at_zero", is_sympys=True,
        literal=lambda z, at_zero: at_zero if z == 0 else (1 + _sign(z)) / 2,
        wide=lambda z, _: (1 + _wide_sign(z)) / 2, complex=lambda z, _: _by_sign(z, acb(1), acb(0)),
        mpmath=lambda ctx, z, at_zero: ctx.mpf(z > 0) if z else at_zero,
    ),
    Record(  # It has no value in mpmath, whose quadrature would not find its jumps.
        "floor", node="floor", is_sympys=True, literal=_floor,
        wide=lambda z: z.floor() if z.floor().is_exact() else NAN,
        complex=lambda z: z.real_floor(analytic=True), laws="v <= z < v + 1",
        leading_far_out=("z",), envelope=("z", 0.5, 1),
    ),
    Record("ceil ceiling", means="-floor(-z)", literal=lambda z: -_floor(-z)),
    Record(
        "max Max", node="Max", arguments="y z", most_arguments=10, is_sympys=True,
        literal=lambda *zs: reduce(_greater, zs), wide=lambda *zs: reduce(arb.max, zs),
        complex=lambda *zs: reduce(lambda y, z: _by_sign(y - z, y, z), zs),
        mpmath=lambda ctx, *zs: max(zs),
    ),
    Record(
        "min Min", node="Min", arguments="y z", most_arguments=10, is_sympys=True,
        literal=lambda *zs: -reduce(_greater, [-z for z in zs]),
        wide=lambda *zs: reduce(arb.min, zs),
        complex=lambda *zs: reduce(lambda y, z: _by_sign(y - z, z, y), zs),
        mpmath=lambda ctx, *zs: min(zs),
    ),
]  # fmt: skip
