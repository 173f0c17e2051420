"""The hypergeometric functions: Kummer's 1F1, Tricomi's U and Gauss's 2F1."""

from functools import partial
from typing import Any

from flint import acb, arb, ctx

from ...work import spend
from ..reals import COMPLEX_NAN, NAN, PLUS_MINUS, is_wide, monotone, off_cut
from .ranges import beside_poles, by_corners, by_series, is_whole, sharply
from .record import Record

LARGE = 32
MOST_TERMS = 20_000
_QUADRATURE_BITS = 192  # Arb's quadrature serves where the series is longer, but is slow with more.


def kummer(a: Any, b: Any, z: Any) -> Any:
    """1F1. Where z is large but below b, Arb would try an asymptotic series that does not serve."""
    if not (isinstance(z, arb) and a > 0 and b.upper() >= z > LARGE):
        return z.hypgeom_1f1(a, b)
    total, term, small = arb(0), arb(1), arb(2) ** -ctx.prec
    for k in range(MOST_TERMS):
        later = ((a + k) / (k + 1)).max(1) * z / (b + k)  # No later ratio of terms is larger.
        if term < total * small * (1 - later):
            return total + arb(0).union(term / (1 - later))
        total, term = total + term, term * (a + k) * z / ((b + k) * (k + 1))
    spend(MOST_TERMS)
    rest = arb(0).union(term / (1 - later)) if later < 1 else NAN
    with ctx.workprec(min(ctx.prec, _QUADRATURE_BITS)):
        other = z.hypgeom_1f1(a, b)
    return max(total + rest, other, key=arb.rel_accuracy_bits)


def _hyp1f1(a: Any, b: Any, z: Any) -> Any:
    """For b > a > 0 it is a mean of exp(k z) with k > 0, so all its derivatives are positive.

    k is Beta(a, b - a), which rises with a and falls with b in the stochastic order.
    """
    is_mean = a.imag.is_zero() and b.imag.is_zero() and b.real > a.real > 0
    if is_mean and isinstance(z, arb) and (is_wide(a) or is_wide(b)):
        return by_corners(kummer, a, b, z)
    if not (is_mean and is_wide(z)):
        return kummer(a, b, z)
    at = partial(kummer, a.real, b.real)
    if isinstance(z, arb):
        return monotone(at)(z)
    centre = z.real.mid()
    change = (at(centre + abs(z - centre).upper()) - at(centre)) * PLUS_MINUS
    return acb(at(centre) + change, change)


def tricomi(a: arb, b: arb, z: arb) -> arb:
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
        return tricomi(a, b, z)
    if is_wide(z):
        return tricomi(a, b, z.lower()).union(tricomi(a, b, z.upper()))
    return tricomi(a, b, z.mid()) * (a.max(b - 1) * z.rad() / z * PLUS_MINUS).exp()


def _mpmath_hyperu(mp: Any, a: Any, b: Any, z: Any) -> Any:
    """mpmath always tries the asymptotic series first, which for z = 1e-600 takes very long."""
    if not 0 < z < mp.prec / 2:
        return mp.hyperu(a, b, z)

    def terms(a: Any, b: Any) -> list[tuple[Any, ...]]:
        return [
            ([], [], [1 - b], [a - b + 1], [a], [b], z),
            ([z], [1 - b], [b - 1], [a], [a - b + 1], [2 - b], z),
        ]

    return mp.hypercomb(terms, [a, b])


def _hyperu(a: Any, b: Any, z: Any) -> Any:
    return z.hypgeom_u(a, b)


def _gauss(a: Any, b: Any, c: Any, z: Any) -> Any:
    return by_series(acb.hypgeom_2f1, z, a, b, c)


def _terminates(*tops: Any) -> bool:
    return any(is_whole(top) and top.real <= 0 for top in tops)


def _hyp2f1(a: arb, b: arb, c: arb, z: arb) -> arb:
    """Its series, or Euler's integral, shows where it is monotone in each argument."""
    is_defined = z < 1 or (z <= 1 and c - a - b > 0) or _terminates(a, b)
    if not (is_defined and (c > 0 or not c.contains_integer())):
        return NAN
    if (a > 0 and b > 0 and c > 0 and z >= 0) or (z <= 1 and (c > b > 0 or c > a > 0)):
        if z > 0.75 and not z.is_exact():  # Else 1 - z has few bits, and Arb turns to quadrature.
            return _hyp2f1(a, b, c, z.lower()).union(_hyp2f1(a, b, c, z.upper()))
        return beside_poles([] if abs(z) < 0.75 else [c - a - b, a - b], _gauss, a, b, c, z)
    is_degenerate = (c - a - b).contains_integer() and not (a + b).is_exact()
    if (
        is_degenerate
        and 0.75 < z < 1
        and c > 0
        and c - a > 0
        and c - b > 0
        and not _terminates(a, b)
    ):
        return (1 - z) ** (c - a - b) * _hyp2f1(c - a, c - b, c, z)  # Euler's transformation.
    is_exact = all(x.is_exact() for x in (a, b, c, z))
    return sharply(_gauss, a, b, c, z) if is_exact else arb(_gauss(a, b, c, z))


def _complex_hyp2f1(a: acb, b: acb, c: acb, z: acb) -> acb:
    has_pole = c.contains_integer() and not c.real > 0
    is_analytic = not has_pole and (off_cut(1 - z) or _terminates(a, b))
    return acb(_gauss(a, b, c, z)) if is_analytic else COMPLEX_NAN


def _mpmath_hyp2f1(mp: Any, a: Any, b: Any, c: Any, z: Any) -> Any:
    terminates = any(mp.isint(top) and top <= 0 for top in (a, b))
    if (mp.isint(c) and c <= 0) or not (terminates or z < 1 or (z == 1 and c > a + b)):
        raise ValueError("an argument out of range")
    return mp.hyp2f1(a, b, c, z, zeroprec=4 * mp.prec if terminates else None)


_EULER = "(c > b > 0 or c > a > 0) and z < 1"  # It is a mean of (1 - z t)^-a or (1 - z t)^-b.

RECORDS = [
    Record(
        "hyp1f1", node="hyp1f1", arguments="a b z", gamma_poles="b", is_analytic=True,
        derivative="a/b*hyp1f1(a + 1, b + 1, z)", real=kummer,
        wide=_hyp1f1, complex=_hyp1f1, mpmath="hyp1f1", is_slow_far_out=True, point=(0, 1),
        positive_if="b > 0 and ((a >= 0 and z >= 0) or (b >= a and (z <= 0 or a >= 0)))",
        rises_if="b > 0 and a >= 0 and (z >= 0 or b >= a)",
        laws="b <= 0 or a < 0 or ((z < 0 or v >= 1) and (b < a or (v > 0 and b*v >= b + a*z)))",
    ),
    Record(
        "hyperu", node="hyperu", arguments="a b z", lo=0, is_analytic=True,
        derivative="(-a)*hyperu(a + 1, b + 1, z)", real=_hyperu, wide=_wide_hyperu, complex=_hyperu,
        mpmath=_mpmath_hyperu, positive="a z", direction=-1,
        positive_if="a >= 0 or a - b + 1 >= 0", falls_if="a >= 0", laws="a < 0 or v > 0",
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
    Record(
        "hyp2f1", node="hyp2f1", arguments="a b c z", gamma_poles="c", breaks="1 - z",
        needs="z < 1 or (z == 1 and c > a + b) or (a <= 0 and a == floor(a))"
        " or (b <= 0 and b == floor(b))",
        is_analytic=True, derivative="a*b/c*hyp2f1(a + 1, b + 1, c + 1, z)", real=_hyp2f1,
        complex=_complex_hyp2f1, mpmath=_mpmath_hyp2f1, point=(0, 1), positive="a b c z",
        latex=r"{{}}_2F_1\left({a}, {b}; {c}; {z}\right)",
        positive_if=f"(a >= 0 and b >= 0 and c > 0 and z >= 0) or ({_EULER})",
        rises_if="a >= 0 and b >= 0 and c > 0 and (z >= 0 or c > a or c > b)",
        laws="(a < 0 or b < 0 or c <= 0 or z < 0 or c*v >= c + a*b*z)"
        " and (z >= 1 or v > 0 or ((c <= b or b <= 0) and (c <= a or a <= 0)))",
    ),
]  # fmt: skip
