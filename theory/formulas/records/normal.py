"""The error function and its relatives."""

import math

from flint import arb

from ..wide_balls import monotone
from .record import Record, standard

_FAR = 2**20


def _erfc(z: arb) -> arb:
    """Far out, Arb's own gives only a bound, which is no use for a Mills ratio."""
    if z > _FAR and z.rel_accuracy_bits() > 32:
        return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return z.erfc()


RECORDS = [
    standard(
        "erf", is_slow_far_out=True, doubles=math.erf, direction=1, limits=(-1, 1), point=(0, 0),
        laws="v^2 < 1", far_out=("s*(1 - theta*exp(-z^2))",), leading_far_out=("s",),
    ),
    standard(
        "erfc", real=_erfc, wide=lambda z: monotone(_erfc)(z).nonnegative_part(),
        is_slow_far_out=True, doubles=math.erfc, is_never_zero=True, direction=-1, limits=(2, 0),
        point=(0, 1), laws="0 < v < 2", far_out=("1 - s + s*theta*exp(-z^2)",),
        leading_far_out=("exp(-z^2)/(z*sqrt(pi)) if z > 0", "2 if z < 0"),
        envelope=("exp(-z^2)/z", 0.4, 0.6),
    ),
    Record("Phi", means="erfc((-z)/sqrt(2))/2", real=lambda z: _erfc(-z / arb(2).sqrt()) / 2),
]  # fmt: skip
