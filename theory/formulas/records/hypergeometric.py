"""The confluent hypergeometric functions: Kummer's 1F1 and Tricomi's U."""

from functools import partial
from typing import Any

from flint import acb, arb, ctx

from ..reals import NAN, PLUS_MINUS, is_wide, monotone
from .record import Record


def _hyp1f1(a: Any, b: Any, z: Any) -> Any:
    """For b > a > 0 it is a mean of exp(k z) with k > 0, so all its derivatives are positive."""
    is_mean = a.imag.is_zero() and b.imag.is_zero() and b.real > a.real > 0
    if not (is_mean and is_wide(z)):
        return z.hypgeom_1f1(a, b)
    at = partial(arb.hypgeom_1f1, a=a.real, b=b.real)
    if isinstance(z, arb):
        return monotone(at)(z)
    centre = z.real.mid()
    change = (at(centre + abs(z - centre).upper()) - at(centre)) * PLUS_MINUS
    return acb(at(centre) + change, change)


def _tricomi(a: arb, b: arb, z: arb) -> arb:
    """U at an exact z. Its convergent series cancels 1.44 z bits; its asymptotic one gives them."""
    lost = int(1.5 * float(z.min(arb(ctx.prec))))
    with ctx.workprec(ctx.prec + 16 + (lost if z < ctx.prec else 0)):
        value = acb(z).hypgeom_u(a, b).real
    if value.rel_accuracy_bits() < min(lost // 2, ctx.prec - 16):  # As when a or b is inexact.
        with ctx.workprec(lost // 2 + 2):
            value = max(value, acb(z).hypgeom_u(a, b).real, key=arb.rel_accuracy_bits)
    return value


def _wide_hyperu(a: arb, b: arb, z: arb) -> arb:
    """For a > 0, Laplace's integral shows that U falls, and -z U'/U <= max(a, b - 1)."""
    if not z > 0:
        return NAN
    if not a > 0:
        return _tricomi(a, b, z)
    if is_wide(z):
        return _tricomi(a, b, z.lower()).union(_tricomi(a, b, z.upper()))
    return _tricomi(a, b, z.mid()) * (a.max(b - 1) * z.rad() / z * PLUS_MINUS).exp()


def _mpmath_hyperu(mp: Any, a: Any, b: Any, z: Any) -> Any:
    """mpmath always tries the asymptotic series first, which for z = 1e-600 takes very long."""
    if not 0 < z < mp.prec / 2:
        return mp.hyperu(a, b, z)

    def kummer(a: Any, b: Any) -> list[tuple[Any, ...]]:
        return [
            ([], [], [1 - b], [a - b + 1], [a], [b], z),
            ([z], [1 - b], [b - 1], [a], [a - b + 1], [2 - b], z),
        ]

    return mp.hypercomb(kummer, [a, b])


def _hyperu(a: Any, b: Any, z: Any) -> Any:
    return z.hypgeom_u(a, b)


RECORDS = [
    Record(
        "hyp1f1", node="hyp1f1", arguments="a b z", gamma_poles="b", is_analytic=True,
        derivative="a/b*hyp1f1(a + 1, b + 1, z)", real=lambda a, b, z: z.hypgeom_1f1(a, b),
        wide=_hyp1f1, complex=_hyp1f1, mpmath="hyp1f1", is_slow_far_out=True, point=(0, 1),
    ),
    Record(
        "hyperu", node="hyperu", arguments="a b z", lo=0, is_analytic=True,
        derivative="(-a)*hyperu(a + 1, b + 1, z)", real=_hyperu, wide=_wide_hyperu, complex=_hyperu,
        mpmath=_mpmath_hyperu, positive="a z", direction=-1,
        near_zero=(
            "z^(1 - b)*hyperu(a - b + 1, 2 - b, z) if b > 1",  # Kummer's relation.
            # Laplace's integral, cut at t = 1 and compared with E_1(z).
            "(theta*(1 + a + 1/a + z) - 1 - a - log(z))/gamma(a) if b == 1 and a > 0",
        ),
        # z^a U is the mean of (1 + t/z)^(b-a-1) for t ~ Gamma(a); now use Bernoulli's inequality.
        far_out=("z^(-a)*(1 + theta*a*(b - a - 1)/z) if a > 0 and b - a <= 2",),
        leading_at_zero=(
            "gamma(1 - b)/gamma(a - b + 1) if b < 1 and (a - b + 1 > 0 or sin(pi*(a - b)) != 0)",
            "-log(z)/gamma(a) if b == 1 and (a > 0 or sin(pi*a) != 0)",
        ),
        leading_far_out=("z^(-a)",),
    ),
]  # fmt: skip
