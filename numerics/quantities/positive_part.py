"""What James and Stein's estimator gains when its factor is cut off at 0.

With c = p - 2 and S = |y|^2, Stein's unbiased estimates of the two risks differ by
2p - S - c^2/S where S < c. Given k, which is Poisson with the mean norm^2/2, S is chi-square with
n = p + 2k degrees of freedom. If P_n is its chance to lie below c, the mean difference is

    2p P_n - n P_(n+2) - c^2 P_(n-2)/(n - 2),

which is at most 4p P_(n-2) in size. That falls with k, and so bounds all later terms together.
"""

from functools import lru_cache

import sympy as sy
from flint import arb, arb_poly

from ...theory.errors import PrecisionError
from ...theory.precision import working_precision
from ..arithmetic.closed_forms import ball_at

_DOUBLINGS = 6


def gain(p: int, norm: sy.Expr, bits: int) -> arb:
    """To within 2^-bits."""
    with working_precision(bits + 128):
        series, rest = _series(p, bits)
        w = ball_at(norm, {}) ** 2 / 2
        return series(w) * (-w).exp() + rest


@lru_cache(maxsize=16)
def _series(p: int, bits: int) -> tuple[arb_poly, arb]:
    half, n, scale, terms = arb(p - 2) / 2, p, arb(1), []
    step = (half * half.log() - half - (half + 1).lgamma()).exp()  # P_(n-2) - P_n.
    before = _below_the_mean(half, bits + 64)
    while not 4 * p * before < arb(2) ** -(bits + 2):
        now, step = before - step, step * half * 2 / n
        terms.append(scale * (2 * p * now - n * (now - step) - (p - 2) ** 2 * before / (n - 2)))
        before, n, scale = now, n + 2, scale / len(terms)
    return arb_poly(terms), arb(0, 4 * p * before.abs_upper())


def _below_the_mean(shape: arb, bits: int) -> arb:
    """The chance for a gamma variable. At a large shape, Arb may lose half of its bits."""
    for doubling in range(1, _DOUBLINGS):
        with working_precision(bits << doubling):
            if (chance := 1 - shape.gamma_upper(shape, regularized=1)).rel_accuracy_bits() > bits:
                return chance
    raise PrecisionError("the incomplete gamma function could not be enclosed")
