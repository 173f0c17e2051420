"""A function of kappa as a function of u = log(kappa/(1 - kappa)), on real or complex balls.

A ball that spans many decades holds zero, so positive quantities are carried as logarithms. Every
rewriting here is an identity for real u, and what is finite on a box is analytic there.
"""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import sympy as sy
from flint import acb, arb, ctx
from sympy.core.function import AppliedUndef

from ...theory.formulas.functions import substitute
from ...theory.formulas.reals import NAN, is_wide, monotone
from ...theory.formulas.records.abramowitz import series
from ...theory.formulas.records.elementary import over_expm1_near_zero
from ...theory.formulas.special import abramowitz, expm1, hyperu, log1p, log_ratio
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.priors.split import ENDS
from ..arithmetic.balls import COMPLEX, COMPLEX_NAN, PLUS_MINUS, REAL, Function, extended
from ..arithmetic.program import Program, UnsupportedError

Ball = TypeVar("Ball", arb, acb)

_MOST_ORDER = 6
_FARTHEST, _MOST_EXTRA_BITS = 1e300, 20_000
_NOT_SMOOTH = (sy.Abs, sy.sign, sy.Heaviside, sy.Min, sy.Max, AppliedUndef)
_LOGS = {end: sy.Symbol(f"log {end}", real=True) for end in ENDS}
_log_sum = sy.Function("log_sum")  # log(exp(y1) + exp(y2) + ...)
_log_ratio_of_exp = sy.Function("log_ratio_of_exp")
_hyperu_of_exp = sy.Function("hyperu_of_exp")
_abramowitz_of_exp = sy.Function("abramowitz_of_exp")
_scaled_of_exp = sy.Function("scaled_abramowitz_of_exp")
_scaled = sy.Function("scaled_abramowitz")  # J_m(z) exp(3 (z/2)^(2/3))
_step = sy.Function("step")  # The sign, where a jump is allowed.
_log_ratio_slope = sy.Function("log_ratio_slope")  # Of log(log_ratio(exp(y))).
_centre, _narrower = sy.Function("centre"), sy.Function("narrower")


class Place(NamedTuple):
    """kappa, 1 - kappa and their logarithms, on one ball of u."""

    kappa: Any
    kappa_bar: Any
    log_kappa: Any
    log_kappa_bar: Any


def place(u: Any) -> Place:
    """Each of the four is computed from u, so none loses digits at an end."""
    if isinstance(u, arb) and u.rad() > 1e-5:
        return Place(*map(arb.union, place(u.lower()), place(u.upper())))
    left = u.real.mid() <= 0
    near = u if left else -u
    odds = near.exp()
    log_far = -(REAL if isinstance(u, arb) else COMPLEX).functions[log1p](odds)
    far = 1 / (1 + odds)
    if left:
        return Place(odds * far, far, near + log_far, log_far)
    return Place(far, odds * far, log_far, near + log_far)


class InLogit:
    """A split form as exp(exponent) * factor."""

    def __init__(self, expr: sy.Expr) -> None:
        if expr.has(log_ratio):
            expr = expr.replace(lambda part: part.is_Mul, _without_false_pole)
        factors = sy.Mul.make_args(expr)
        logs = [_logarithm(factor) for factor in factors]
        others = (_rewritten(f) for f, log in zip(factors, logs, strict=True) if log is None)
        self._outputs = [sy.Add(*(log for log in logs if log is not None)), sy.Mul(*others)]
        self._programs: dict[tuple[type, int], Program] = {}

    def __call__(self, at: Place) -> list[Any]:
        """The exponent and the factor."""
        key = type(at.kappa), ctx.prec
        if key not in self._programs:
            inputs = [KAPPA, KAPPA_BAR, *_LOGS.values()]
            self._programs[key] = Program(self._outputs, inputs, _ARITHMETICS[key[0]])
        return self._programs[key](*at)


def with_jumps_allowed(expr: sy.Expr) -> sy.Expr:
    """For an integrand, which need only be bounded on a real ball. H jumps where h has a kink."""
    return expr.replace(sy.sign, _step).replace(sy.Heaviside, lambda z, _: (1 + _step(z)) / 2)


def fall_and_rest(factor: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    """g and f, if the factor is exp(g) f for a g that holds its steep fall; otherwise g is 0."""
    if isinstance(factor, abramowitz) and _logarithm(z := factor.args[1]) is not None:
        return -3 * (z / 2) ** sy.Rational(2, 3), _scaled(*factor.args)
    base, exponent = factor.as_base_exp()
    return (exponent, sy.S.One) if base is sy.E else (sy.S.Zero, factor)


def _without_false_pole(product: sy.Expr) -> sy.Expr:
    """The derivative of log_ratio(z) comes as (1/z - log_ratio(z))/(z - 1), which is 0/0 at 1."""
    for ratio in product.atoms(log_ratio):
        (z,) = ratio.args
        pair = {1 / z - ratio, 1 / (z - 1)}
        if pair <= set(product.args):
            others = (factor for factor in product.args if factor not in pair)
            return sy.Mul(*others, ratio / z, _log_ratio_slope(sy.log(z, evaluate=False)))
    return product


def _logarithm(expr: sy.Expr) -> sy.Expr | None:
    """log(expr), if expr is built from positive parts by sums, products and powers."""
    if expr in ENDS:
        return _LOGS[expr]
    if not expr.has(*ENDS):
        return sy.log(expr, evaluate=False) if expr.is_positive else None
    if isinstance(expr, sy.exp):
        return _rewritten(expr.args[0])
    if isinstance(expr, sy.cosh):
        z = _rewritten(expr.args[0])
        return _log_sum(z, -z) - sy.log(2)
    if expr.is_Pow:
        base = _log_of_growth(expr.base) or _logarithm(expr.base)
        return None if base is None else _rewritten(expr.exp) * base
    if expr.is_Add or expr.is_Mul:
        logs = [_logarithm(argument) for argument in expr.args]
        return None if None in logs else _log_sum(*logs) if expr.is_Add else sy.Add(*logs)
    return None


def _log_of_growth(expr: sy.Expr) -> sy.Expr | None:
    """log(exp(z) - 1) and log(sinh z) for z > 0, where a power of them is wanted."""
    if not (isinstance(expr, expm1 | sy.sinh) and expr.args[0].is_positive):
        return None
    z = _rewritten(expr.args[0])
    if isinstance(expr, expm1):
        return z + sy.log(-expm1(-z), evaluate=False)
    return z + sy.log(-expm1(-2 * z) / 2, evaluate=False)


def _rewritten(expr: sy.Expr) -> sy.Expr:
    """The same function, with logarithms used wherever they can be."""
    if expr.is_Atom or not expr.has(*ENDS):
        return expr
    if expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0):
        if (log := _logarithm(expr)) is not None:
            return sy.exp(log, evaluate=False)
        if expr.base.is_Add:
            base = _centred(expr.base, _rewritten(expr.base))
            return sy.Pow(base, _rewritten(expr.exp), evaluate=False)
    *parameters, last = expr.args
    if expr.func in _OF_LOG:
        log = _logarithm(last)
        if log is not None and not any(parameter.has(*ENDS) for parameter in parameters):
            return _OF_LOG[expr.func](*parameters, log)
    arguments = map(_rewritten, expr.args)
    return expr.func(*arguments) if expr.is_Mul else expr.func(*arguments, evaluate=False)


_OF_LOG = {
    sy.log: lambda y: y,
    log1p: lambda y: _log_sum(sy.S.Zero, y),
    log_ratio: _log_ratio_of_exp,
    hyperu: _hyperu_of_exp,
    abramowitz: _abramowitz_of_exp,
    _scaled: _scaled_of_exp,
}


@lru_cache(maxsize=256)
def _centred(total: sy.Expr, plain: sy.Expr) -> sy.Expr:
    """`plain`, another form of the sum, helped by a Taylor form if an end is a multiple root.

    Term by term, a ball for a sum such as kappa - sin(kappa) would hold zero unless it were as
    narrow as the sum is small. The form is taken about the ball's centre.
    The root's multiplicity is only guessed. It sets the order, and any order is valid.
    """
    if not total.has(sy.Function) or total.has(*_NOT_SMOOTH):
        return plain
    for x, other in (ENDS, ENDS[::-1]):
        coefficients = [substitute(total, {other: 1 - x})]
        while len(coefficients) <= _MOST_ORDER and _vanishes(coefficients[-1], x):
            coefficients.append(coefficients[-1].diff(x) / len(coefficients))
        if len(coefficients) > 2:
            *at_centre, taylor = coefficients
            for coefficient in reversed(at_centre):
                taylor = substitute(coefficient, {x: _centre(x)}) + (x - _centre(x)) * taylor
            return _narrower(plain, taylor, coefficients[0])
    return plain


def _vanishes(expr: sy.Expr, x: sy.Symbol) -> bool:
    with ctx.workprec(128), suppress(UnsupportedError):
        (value,) = Program([expr], [x], REAL)(arb(0))
        return bool(value.is_finite() and value.contains(0))
    return False


def _choose(plain: Any, taylor: Any, on_ball: Any) -> Any:
    """Taylor's theorem needs the sum to be analytic on the whole ball, which `on_ball` shows."""
    is_valid = on_ball.is_finite() and taylor.is_finite()
    return taylor if is_valid and not (plain.is_finite() and plain.rad() < taylor.rad()) else plain


def _sum_about_largest(*logs: Any) -> Any:
    *others, largest = sorted(logs, key=lambda y: y.real.mid())
    rest = sum((y - largest).exp() for y in others)
    return largest + (REAL if isinstance(rest, arb) else COMPLEX).functions[log1p](rest)


def _real_log_sum(*logs: arb) -> arb:
    if not any(y.rad() > 1e-5 for y in logs):
        return arb(_sum_about_largest(*logs))
    lower = _sum_about_largest(*map(arb.lower, logs))
    return arb(lower).union(_sum_about_largest(*map(arb.upper, logs)))


def _over_expm1(y: Any) -> Any:
    """y/(exp(y) - 1), which decreases along the real line."""
    if y.real > 1:
        return -y * (-y).exp() / (-y).expm1()
    if y.real < -1:
        return y / y.expm1()
    return over_expm1_near_zero(y)


def _over_expm1_slope(y: Any) -> Any:
    """1/y + 1/(exp(-y) - 1), which decreases. Near 0 it is -1/2 - i_1(y/2)/(2 i_0(y/2))."""
    if abs(y.real) > 1:
        return 1 / y + 1 / (-y).expm1()
    square = y * y / 16
    return -(1 + y / 6 * square.hypgeom_0f1(2.5) / square.hypgeom_0f1(1.5)) / 2


def _of_exp(function: Any, *arguments: arb, is_monotone: bool = True) -> arb:
    *parameters, y = arguments

    def at(point: arb) -> arb:
        return arb(REAL.functions[function](*parameters, point.exp()))

    return at(y.lower()).union(at(y.upper())) if is_monotone and y.rad() > 1e-5 else at(y)


def _below_real_part(function: Any, *arguments: acb) -> acb:
    """A Laplace transform of a positive function: |F(z)| <= F(Re z), which decreases."""
    *parameters, y = arguments
    if not abs(y.imag) < arb.pi() / 2:
        return COMPLEX_NAN
    least = y.real.lower().exp() * y.imag.abs_upper().cos()
    bound = REAL.functions[function](*(x.real for x in parameters), least.lower()) * PLUS_MINUS
    return acb(bound, bound)


def _complex_abramowitz(m: acb, y: acb) -> acb:
    if y.real < -1 and not m.real.contains_integer():  # Its series are entire in y.
        return series(m + 1, y.exp(), ((m + 1) * y).exp())
    if y.rad() < 1 / 64 and abs(y.imag) < 1:
        return acb(COMPLEX.functions[abramowitz](m, y.exp()))
    return _below_real_part(abramowitz, m, y)


def _complex_hyperu(a: acb, b: acb, y: acb) -> acb:
    """For a > 0, U is a Laplace transform."""
    if y.real < -1 and not b.real.contains_integer():  # Here U is two series, entire in y.
        z = y.exp()
        first = (1 - b).gamma() * (a - b + 1).rgamma() * z.hypgeom_1f1(a, b)
        second = (b - 1).gamma() * a.rgamma() * z.hypgeom_1f1(a - b + 1, 2 - b)
        return first + ((1 - b) * y).exp() * second
    if not abs(y.imag) < arb.pi() / 2:
        return COMPLEX_NAN
    if y.rad() < 1 / 64 or not a.real > 0:
        direct: acb = COMPLEX.functions[hyperu](a, b, y.exp())
        if not a.real > 0 or not is_wide(direct) or direct.real > 0:
            return direct
    return _below_real_part(hyperu, a, b, y)


def _log_rho(y: Ball) -> Ball:
    """Of rho = (z/2)^(1/3), near which J's integrand peaks."""
    return (y - arb(2).log()) / 3


def _real_scaled(m: arb, y: arb) -> arb:
    """It is rho^(m+1) times the integral of s^m exp(-rho^2 (s^2 + 2/s - 3)), which falls in rho."""

    def falling(point: arb) -> arb:
        with ctx.workprec(ctx.prec + min(max(int(float(point.upper())), 0), _MOST_EXTRA_BITS)):
            log = _log_rho(point)
            return _of_exp(abramowitz, m, point) * (3 * (2 * log).exp() - (m + 1) * log).exp()

    if not abs(y) < _FARTHEST:
        return NAN
    return falling(y.lower()).union(falling(y.upper())) * ((m + 1) * _log_rho(y)).exp()


def _complex_scaled(m: acb, y: acb) -> acb:
    """Turn the path by arg(z)/3. With c = cos(2 arg(z)/3), |S(z)| <= S(|z| c^(3/2))/c^((m+1)/2)."""
    if y.real < 2 and (near := _complex_abramowitz(m, y)).is_finite():
        return near * (3 * (2 * _log_rho(y)).exp()).exp()
    if not (abs(y.imag) < 2 and m.imag.is_zero()):
        return COMPLEX_NAN
    log_c = (2 * y.imag / 3).cos().log()
    size = _real_scaled(m.real, y.real + 3 * log_c / 2) * (-(m.real + 1) * log_c / 2).exp()
    return acb(size * PLUS_MINUS, size * PLUS_MINUS)


_CENTRED_FORMS: dict[Any, Function] = {_centre: lambda x: x.mid(), _narrower: _choose}
_ON_REAL_BALLS: dict[Any, Function] = {
    _step: arb.sgn,
    _log_sum: _real_log_sum,
    _log_ratio_of_exp: monotone(_over_expm1),
    _log_ratio_slope: monotone(_over_expm1_slope),
    _hyperu_of_exp: lambda a, b, y: _of_exp(hyperu, a, b, y, is_monotone=a > 0),
    _scaled_of_exp: _real_scaled,
    _abramowitz_of_exp: partial(_of_exp, abramowitz),
}
_ON_COMPLEX_BALLS: dict[Any, Function] = {
    _step: COMPLEX.functions[sy.sign],
    _log_sum: _sum_about_largest,
    _log_ratio_of_exp: _over_expm1,
    _log_ratio_slope: _over_expm1_slope,
    _hyperu_of_exp: _complex_hyperu,
    _scaled_of_exp: _complex_scaled,
    _abramowitz_of_exp: _complex_abramowitz,
}
_ARITHMETICS = {
    arb: extended(REAL.with_functions(_CENTRED_FORMS), _ON_REAL_BALLS),
    acb: extended(COMPLEX.with_functions(_CENTRED_FORMS), _ON_COMPLEX_BALLS),
}
