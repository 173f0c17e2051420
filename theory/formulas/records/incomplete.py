"""The incomplete gamma and beta functions, none regularised, and the exponential integrals."""

from typing import Any

from flint import acb, arb, ctx

from ...work import spend
from ..reals import COMPLEX_NAN, NAN, is_wide, off_cut
from .hypergeometric import LARGE, MOST_TERMS, kummer
from .ranges import HUGE, by_corners, by_series, is_whole, within
from .record import Function, Record

# Left of 0, t^(a - 1) is real and integrable only for a = 1, 2, ...
_NEEDS = "z > 0 or (a > 0 and (z == 0 or a == floor(a)))"


def _upper(a: Any, z: Any) -> Any:
    if not (isinstance(z, arb) and a > HUGE):
        return by_series(acb.gamma_upper, z, a)
    return _upper_by_parts(a, z) if z > a else a.gamma() - _lower(a, z)


def _upper_by_parts(a: arb, z: arb) -> arb:
    """z^(a-1) e^-z (1 + (a-1)/z + (a-1)(a-2)/z^2 + ...), for z > a > MOST_TERMS.

    What remains is a multiple of Gamma(s, z) with 1 < s <= a, and t^(s-1) <= z^(s-1) e^(a (t-z)/z)
    bounds that by the next term over 1 - a/z.
    """
    total, term, small = arb(0), arb(1), arb(2) ** -ctx.prec
    for k in range(1, MOST_TERMS):
        total, term = total + term, term * (a - k) / z
        if term < small:
            break
    spend(k)
    return ((a - 1) * z.log() - z).exp() * (total + arb(0).union(term * z / (z - a)))


def _lower(a: Any, z: Any) -> Any:
    """For a large a and z, Arb would choose an asymptotic series that does not serve."""
    if isinstance(z, arb) and a > 0 and z > LARGE:
        if z > a:
            return a.gamma() - _upper(a, z)
        return z**a / a * (-z).exp() * kummer(arb(1), a + 1, z)
    return by_series(acb.gamma_lower, z, a)


def _e(n: Any, z: Any) -> Any:
    return 1 / (n - 1) if z.is_zero() else by_series(acb.expint, z, n)


def _is_entire(a: Any) -> bool:
    return is_whole(a) and a.real > 0


def _uppergamma(a: arb, z: arb) -> arb:
    """Each integrand is monotone in a on either side of t = 1."""
    if not (z > 0 or (z >= 0 and a > 0)):
        return arb(_upper(a, z)) if _is_entire(a) else NAN
    if a.is_exact() or z >= 1:
        return by_corners(_upper, a, z)
    if not is_wide(a):
        value = arb(_upper(a, z.lower()).union(_upper(a, z.upper())))
        if value.is_finite() and (is_wide(z) or not is_wide(value)):
            return value
    one = arb(1)
    head = by_corners(lambda b, t: _upper(b, t) - _upper(b, one), a, z)
    return head + by_corners(_upper, a, one)


def _lowergamma(a: arb, z: arb) -> arb:
    """The regularised function falls in a, and rises in z."""
    if not (a > 0 and z >= 0):
        return arb(_lower(a, z)) if z > 0 or _is_entire(a) else NAN
    if z <= 1 or a.is_exact():
        return by_corners(_lower, a, z)
    return a.gamma() * by_corners(lambda b, t: _lower(b, t) * b.rgamma(), a, z)


def _expint(n: arb, z: arb) -> arb:
    """The integral of exp(-z t)/t^n over t > 1 falls in both."""
    if z > 0 or (z >= 0 and n > 1):
        return by_corners(_e, n, z)
    return z ** (n - 1) * _upper(1 - n, z) if z < 0 and _is_entire(1 - n) else NAN


def _complex_expint(n: acb, z: acb) -> acb:
    if not (off_cut(z) or _is_entire(1 - n)):
        return COMPLEX_NAN
    is_bounded = is_wide(z) and z.real > 0
    return within(z.expint(n), _expint(n.real, z.real.lower()) if is_bounded else NAN)


def _cut_unless_entire(function: Function) -> Function:
    return lambda a, z: function(a, z) if off_cut(z) or _is_entire(a) else COMPLEX_NAN


def _complex_uppergamma(a: acb, z: acb) -> acb:
    bound = NAN
    if is_wide(z) and z.real > 0:
        bound = abs(z**a) * _expint(1 - a.real, z.real.lower())
    return within(_upper(a, z), bound)


def _beta(a: Any, b: Any, z: Any) -> Any:
    if z == 1:
        return a.gamma() * b.gamma() * (a + b).rgamma()
    if isinstance(z, arb) and b > 0 and z * (a + b) > a and z > 0.5:  # The shorter series.
        return _beta(a, b, arb(1)) - by_series(acb.beta_lower, 1 - z, b, a)
    return by_series(acb.beta_lower, z, a, b)


def _betainc(a: arb, b: arb, z: arb) -> arb:
    """Its integrand falls in a and in b."""
    is_defined = a > 0 and z >= 0 and (z < 1 or (z <= 1 and b > 0))
    return by_corners(_beta, a, b, z) if is_defined else NAN


def _mpmath_lowergamma(mp: Any, a: Any, z: Any) -> Any:
    if a <= 0 and mp.isint(a):
        raise ValueError("a pole of the gamma function")
    if z > max(2 * a, 0) + mp.prec:
        return mp.gamma(a) - mp.gammainc(a, z)
    return z**a / a * mp.exp(-z) * mp.hyp1f1(1, a + 1, z)


def _mpmath_uppergamma(mp: Any, a: Any, z: Any) -> Any:
    if z == 0 and a <= 0:
        raise ValueError("the integral diverges")
    # Its sum for a whole a <= 0 cancels unnoticed.
    return (mp.autoprec(mp.gammainc) if a <= 0 else mp.gammainc)(a, z)


def _mpmath_expint(mp: Any, n: Any, z: Any) -> Any:
    if z == 0 and n > 1:
        return 1 / (n - 1)
    return z ** (n - 1) * _mpmath_uppergamma(mp, 1 - n, z)


def _mpmath_betainc(mp: Any, a: Any, b: Any, z: Any) -> Any:
    if a <= 0 or not 0 <= z <= 1 or (z == 1 and b <= 0):
        raise ValueError("an argument out of range")
    return mp.beta(a, b) if z == 1 else z**a / a * mp.hyp2f1(a, 1 - b, a + 1, z)


RECORDS = [
    Record(
        "uppergamma", node="uppergamma", arguments="a z", needs=_NEEDS, breaks="z",
        is_analytic=True, derivative="-z^(a - 1)*exp(-z)", real=_uppergamma,
        complex=_cut_unless_entire(_complex_uppergamma), mpmath=_mpmath_uppergamma,
        is_slow_far_out=True, positive="z", positive_if="z >= 0", falls_if="z >= 0",
        latex=r"\Gamma\left({a}, {z}\right)",
        laws="z < 0 or (v > 0 and (a != 0 or z*v < 1))",
        near_zero=(
            "gamma(a) - lowergamma(a, z) if a > 0",
            "theta*(1 + z) - 1 - log(z) if a == 0",
            "(uppergamma(a + 1, z) - z^a*exp(-z))/a if -30 < a < 0",
        ),
        far_out=(  # DLMF 8.11.3 and 8.8.2.
            "z^(a - 1)*exp(-z)*(1 + theta*(a - 1)/z) if a <= 2",
            "z^(a - 1)*exp(-z) + (a - 1)*uppergamma(a - 1, z) if 2 < a < 30",
        ),
        leading_at_zero=("gamma(a) if a > 0", "-log(z) if a == 0", "-z^a/a if a < 0"),
        leading_far_out=("z^(a - 1)*exp(-z)",),
    ),
    Record("E1", means="uppergamma(0, z)", lo=0, real=lambda z: _uppergamma(arb(0), z)),
    Record(
        "lowergamma", node="lowergamma", arguments="a z", gamma_poles="a", needs=_NEEDS,
        breaks="z", is_analytic=True, derivative="z^(a - 1)*exp(-z)", real=_lowergamma,
        complex=_cut_unless_entire(_lower), mpmath=_mpmath_lowergamma, is_slow_far_out=True,
        positive="a z", positive_if="a > 0 and z > 0", rises_if="a > 0 and z >= 0",
        latex=r"\gamma\left({a}, {z}\right)",
        laws="a <= 0 or z < 0 or (z > 0 and v > 0) or (z == 0 and v == 0)",
        near_zero=("z^a*hyp1f1(a, a + 1, -z)/a",), far_out=("gamma(a) - uppergamma(a, z)",),
        leading_at_zero=("z^a/a",),
        leading_far_out=("gamma(a) if z > 0", "-z^(a - 1)*exp(-z) if z < 0"),
    ),
    Record(
        "expint", node="expint", arguments="n z", breaks="z", is_analytic=True,
        needs="z > 0 or (z == 0 and n > 1) or (z < 0 and n <= 0 and n == floor(n))",
        derivative="-expint(n - 1, z)", real=_expint, complex=_complex_expint,
        mpmath=_mpmath_expint, is_slow_far_out=True, positive="z", positive_if="z >= 0",
        falls_if="z >= 0", laws="z < 0 or (v > 0 and (n - 1)*v <= 1 and (n < 0 or z*v < 1))",
        near_zero=("z^(n - 1)*uppergamma(1 - n, z) if z != 0",),
        far_out=("z^(n - 1)*uppergamma(1 - n, z)",), latex=r"E_{{{n}}}\left({z}\right)",
        leading_at_zero=("1/(n - 1) if n > 1",), leading_far_out=("exp(-z)/z",),
    ),
    Record(
        "betainc", node="betainc", arguments="a b z", lo=0, hi=1, is_closed=True,
        latex=r"B_{{{z}}}\left({a}, {b}\right)",
        needs="a > 0 and (z < 1 or b > 0)", breaks="z*(1 - z)", is_analytic=True,
        derivative="z^(a - 1)*(1 - z)^(b - 1)", real=_betainc, complex=_beta,
        mpmath=_mpmath_betainc, direction=1, positive_if="z > 0", rises_if="z >= 0",
        laws="(z > 0 and v > 0) or (z == 0 and v == 0)",
        near_zero=("z^a*hyp2f1(a, 1 - b, a + 1, z)/a",), leading_at_zero=("z^a/a",),
    ),
]  # fmt: skip
