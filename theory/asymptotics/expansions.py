"""Special functions where they are not analytic: at infinity, at a pole or at a branch point.

`tamed` takes out, exactly, whatever grows or decays exponentially, and each pole. What is left has
a series in powers and logarithms, which `far_out` and `at_edge` give. The numbers are the DLMF's.
"""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sy

from ..formulas import special
from ..formulas.branches import gamma
from ..formulas.functions import polygamma, power, record_of, stated
from ..formulas.special import besseli, hyp1f1, hyp2f1, hyperu

Sign = Callable[[sy.Expr], int | None]

_MOST_SHIFT = 30
_HALF = sy.S.Half
_THROUGH_U = {
    "uppergamma": "exp(-z)*hyperu(1 - a, 1 - a, z)",
    "expint": "exp(-z)*hyperu(1, 2 - n, z)",
    "besselk": "sqrt(pi)*2^nu*z^nu*exp(-z)*hyperu(nu + 1/2, 2*nu + 1, 2*z)",
}
_KUMMER_I = "2^(-nu)*z^nu*exp(z)*hyp1f1(nu + 1/2, 2*nu + 1, -2*z)/gamma(nu + 1)"
_AT_PLUS_INFINITY = {
    **_THROUGH_U,
    "gamma": "exp(loggamma(z))",
    "lowergamma": "gamma(a) - uppergamma(a, z)",
    "hyp1f1": "exp(z)*hyp1f1(b - a, b, -z)",
    "erfc": "exp(-z^2)*hyperu(1/2, 1/2, z^2)/sqrt(pi)",
    "erf": "1 - erfc(z)",
    "tanh": "1 - 2/(1 + exp(2*z))",
    "atan": "pi/2 - atan(1/z)",
    "asinh": "log(z + sqrt(z^2 + 1))",
}
_AT_MINUS_INFINITY = {
    "hyp2f1": "(1 - z)^(-a)*hyp2f1(a, c - b, c, z/(z - 1))",
    "erfc": "2 - erfc(-z)",
    "erf": "erfc(-z) - 1",
    "tanh": "2/(1 + exp(-2*z)) - 1",
    "atan": "-pi/2 - atan(1/z)",
    "asinh": "-log(sqrt(z^2 + 1) - z)",
}
_AT_ZERO = {
    **_THROUGH_U,
    "lowergamma": "z^a*hyp1f1(a, a + 1, -z)/a",
    "betainc": "z^a*hyp2f1(a, 1 - b, a + 1, z)/a",
    "loggamma": "loggamma(1 + z) - log(z)",
    "hurwitz_zeta": "z^(-p) + hurwitz_zeta(p, 1 + z)",
}
_AT_POLE = {
    "gamma": "gamma(z + 1)/z",
    "polygamma": "polygamma(n, z + 1) + gamma(n + 1)/(-z)^(n + 1)",
}
# With these and their derivatives, a large argument gives no more than a power of it.
TAME_FAR_OUT = ("loggamma", "polygamma", "hurwitz_zeta", "hyperu", "hyp1f1")


class Truncated(NamedTuple):
    """The function is `terms` + O(`rest`), up to a power of a logarithm."""

    terms: sy.Expr
    rest: sy.Expr


class UnknownCaseError(Exception):
    """No formula is known to apply."""


def tamed(call: sy.Expr, place: sy.Expr, sign: Sign) -> sy.Expr | None:
    """The same value, while its last argument tends to `place`; None if it needs no change."""
    record, name = record_of(call), record_of(call).node
    text = None
    if place.is_infinite:
        text = (_AT_PLUS_INFINITY if place == sy.oo else _AT_MINUS_INFINITY).get(name)
    elif name in _AT_POLE and place.is_Integer and -_MOST_SHIFT <= place <= 0:
        text = _AT_POLE[name]
    elif (name in _AT_ZERO and place == 0) or (name == "betainc" and place == 1):
        text = _AT_ZERO[name]
    if call.func is besseli and place in (0, sy.oo):
        nu, z = call.args
        if sign(2 * nu + 1) == 1:
            return stated(_KUMMER_I, call)
        if nu.is_Rational and nu > -_MOST_SHIFT:  # 10.29.1
            return besseli(nu + 2, z) + 2 * (nu + 1) * besseli(nu + 1, z) / z
        raise UnknownCaseError
    gaps = record.margins(place)
    is_inside = record.is_entire or (record.is_closed and all(map(sign, gaps)))
    if not text and name != "loggamma" and (place.is_infinite or not is_inside):
        text = record.identity
    return stated(text, call) if text else None


def far_out(call: sy.Expr, side: int, n: int, sign: Sign) -> Truncated:
    """As its last argument tends to side*oo, with about n terms."""
    (*parameters, z), name = call.args, record_of(call).node
    if name == "hyp1f1" and side < 0:  # 13.7.2, whose other half is exponentially small.
        a, b = parameters
        series = _tricomi_far_out(a, b, z, n)
        front = gamma(b) * _reciprocal_gamma(b - a, sign) * power(-z, -a)
        return Truncated(front * series, power(-z, -a - n))
    if side < 0:
        raise UnknownCaseError
    if name == "hyperu":  # 13.7.3
        a, b = parameters
        return Truncated(power(z, -a) * _tricomi_far_out(a, b, z, n), power(z, -a - n))
    orders = range(2, n + 1, 2)
    if name == "loggamma":  # 5.11.1
        terms = (sy.bernoulli(k) / (k * (k - 1)) * z ** (1 - k) for k in orders)
        return Truncated(sy.Add((z - _HALF) * sy.log(z), -z, sy.log(2 * sy.pi) / 2, *terms), z**-n)
    if name == "polygamma" and parameters[0] == 0:  # 5.11.2
        terms = (sy.bernoulli(k) / k * z**-k for k in orders)
        return Truncated(sy.log(z) - 1 / (2 * z) - sy.Add(*terms), z ** (-n - 1))
    if name == "polygamma" and sign(parameters[0]) == 1:
        p = parameters[0] + 1
        terms, rest = far_out(special.hurwitz_zeta(p, z), side, n, sign)
        return Truncated((-1) ** p * gamma(p) * terms, rest)
    if name == "hurwitz_zeta":  # 25.11.43
        p = parameters[0]
        terms = (sy.bernoulli(k) / sy.factorial(k) * _rising(p, k - 1) * z**-k for k in orders)
        series = sy.Add(1 / (p - 1), 1 / (2 * z), *terms)
        return Truncated(power(z, 1 - p) * series, power(z, -p - n))
    raise UnknownCaseError


def at_edge(call: sy.Expr, place: sy.Expr, n: int, sign: Sign) -> Truncated | None:
    """As its last argument tends to a singular point; None if `place` is not one of these."""
    (*parameters, z), name = call.args, record_of(call).node
    if name == "zeta" and place == 1:  # 25.2.4. The later coefficients have no name here.
        return Truncated(1 / (z - 1) + sy.EulerGamma, z - 1)
    if name == "hyperu" and place == 0:
        a, b = parameters
        return _tricomi_at_zero(a, b, z, n, sign)
    if name == "hyp2f1" and place == 1:
        a, b, c = parameters
        return _gauss_at_one(a, b, c, 1 - z, n, sign)
    return None


def _rising(x: sy.Expr, k: int) -> sy.Expr:
    return sy.Mul(*(x + j for j in range(k)))


def _tricomi_far_out(a: sy.Expr, b: sy.Expr, z: sy.Expr, n: int) -> sy.Expr:
    return sy.Add(*(_term((a, a - b + 1), (), k) * (-z) ** -k for k in range(n)))


def _term(tops: tuple[sy.Expr, ...], bottoms: tuple[sy.Expr, ...], k: int) -> sy.Expr:
    """A hypergeometric series' coefficient."""
    above, below = (sy.Mul(*(_rising(x, k) for x in xs)) for xs in (tops, bottoms))
    return above / below / sy.factorial(k)


def _is_fractional(x: sy.Expr, sign: Sign) -> bool:
    """Whether it is certainly no integer."""
    if x.is_Rational:
        return not x.is_Integer
    if x.is_number:
        return sign(sy.sin(sy.pi * x)) in (1, -1)
    return any(sign(x - k) == 1 == sign(k + 1 - x) for k in (0, -1, 1, -2, 2))


def _reciprocal_gamma(x: sy.Expr, sign: Sign) -> sy.Expr:
    if x.is_Integer and x <= 0:
        return sy.S.Zero
    if x.is_Rational or sign(x) == 1 or _is_fractional(x, sign):
        return 1 / gamma(x)
    raise UnknownCaseError


def _tricomi_at_zero(a: sy.Expr, b: sy.Expr, z: sy.Expr, n: int, sign: Sign) -> Truncated:
    if _is_fractional(b, sign):  # 13.2.42
        first = gamma(1 - b) * _reciprocal_gamma(a - b + 1, sign) * hyp1f1(a, b, z)
        second = gamma(b - 1) * _reciprocal_gamma(a, sign) * hyp1f1(a - b + 1, 2 - b, z)
        return Truncated(first + power(z, 1 - b) * second, sy.S.Zero)
    if not (b.is_Integer and abs(b) <= _MOST_SHIFT):
        raise UnknownCaseError
    if b < 1:
        return Truncated(z ** (1 - b) * hyperu(a - b + 1, 2 - b, z), sy.S.Zero)
    m, front = int(b) - 1, _reciprocal_gamma(a, sign)  # 13.2.9
    if front == 0:
        raise UnknownCaseError
    logs = (
        _term((a,), (b,), k) * z**k * (sy.log(z) + _psi(a, k) - _psi(1, k) - _psi(b, k))
        for k in range(n)
    )
    poles = (
        sy.factorial(k - 1) * _rising(1 - a + k, m - k) / sy.factorial(m - k) * z**-k
        for k in range(1, m + 1)
    )
    share = (-1) ** (m + 1) * _rising(a - m, m) / sy.factorial(m)
    return Truncated(front * (share * sy.Add(*logs) + sy.Add(*poles)), z**n)


def _gauss_at_one(a: sy.Expr, b: sy.Expr, c: sy.Expr, t: sy.Expr, n: int, sign: Sign) -> Truncated:
    """At z = 1 - t."""
    excess = sy.expand(c - a - b)
    if excess.is_Integer and excess < 0:  # Euler's transformation.
        return Truncated(t**excess * hyp2f1(c - a, c - b, c, 1 - t), sy.S.Zero)
    inner = gamma(c) * _reciprocal_gamma(a, sign) * _reciprocal_gamma(b, sign)
    outer = gamma(c) * _reciprocal_gamma(c - a, sign) * _reciprocal_gamma(c - b, sign)
    if _is_fractional(excess, sign):  # 15.8.4
        first = outer * gamma(excess) * hyp2f1(a, b, 1 - excess, t)
        second = inner * gamma(-excess) * hyp2f1(c - a, c - b, 1 + excess, t)
        return Truncated(first + power(t, excess) * second, sy.S.Zero)
    if not (excess.is_Integer and excess <= _MOST_SHIFT) or inner == 0:
        raise UnknownCaseError
    m = int(excess)  # 15.8.10
    head = (_term((a, b), (), k) * sy.factorial(m - k - 1) * (-t) ** k for k in range(m))
    logs = (
        _term((a + m, b + m), (excess + 1,), k)
        * t**k
        * (sy.log(t) - _psi(1, k) - _psi(m + 1, k) + _psi(a + m, k) + _psi(b + m, k))
        for k in range(n)
    )
    tail = inner * (-t) ** m / sy.factorial(m) * sy.Add(*logs)
    return Truncated(outer * sy.Add(*head) - tail, t ** (m + n))


def _psi(x: sy.Expr | int, k: int) -> sy.Expr:
    """digamma(x + k), through digamma(x)."""
    return polygamma(sy.S.Zero, sy.S(x)) + sy.Add(*(1 / sy.S(x + j) for j in range(k)))
