"""Taylor coefficients of a formula in one name: in balls, and exactly at an exact point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import sympy as sy
from flint import arb, arb_series, ctx

from ...theory.formulas.domains import derivative
from ...theory.formulas.functions import NODE_RECORDS, power, stated, substitute
from ...theory.precision import series_length
from ...theory.work import spend
from ..arithmetic.balls import REAL
from ..arithmetic.closed_forms import ball_at, compiler
from ..arithmetic.program import Arithmetic, Program, UnsupportedError

LENGTH = 17
_STEPS_A_COEFFICIENT = 300
_ANALYTIC = {node: record for node, record in NODE_RECORDS.items() if record.is_analytic}
_IN_ARB: dict[Any, Callable[[arb_series], arb_series]] = {
    sy.exp: arb_series.exp, sy.log: arb_series.log, sy.sin: arb_series.sin, sy.cos: arb_series.cos,
    sy.tan: arb_series.tan, sy.asin: arb_series.asin, sy.acos: arb_series.acos,
    sy.atan: arb_series.atan, sy.erf: arb_series.erf, sy.erfc: arb_series.erfc,
    sy.gamma: arb_series.gamma, sy.loggamma: arb_series.lgamma,
}  # fmt: skip


class Quotient(sy.Function):  # type: ignore[misc]
    """(f, k): f over (x - c)^k, where f has a zero of order k or more at c, and no Quotient in it.

    Its coefficients at c are f's later ones. Elsewhere they are means of those on the way from c,
    so it may be expanded only at c, or on a ball that holds c.
    """


@lru_cache(maxsize=1024)
def _terms_lost(f: sy.Expr) -> int:
    return max((int(quotient.args[1]) for quotient in f.atoms(Quotient)), default=0)


@cache
def _unknowns(count: int) -> tuple[sy.Symbol, ...]:
    return tuple(sy.Dummy(real=True) for _ in range(count))


@lru_cache(maxsize=1024)
def _coefficient(node: Any, count: int, order: int) -> sy.Expr:
    """Of one function of `count` unknowns, in the last of them."""
    names = _unknowns(count)
    if not order:
        return node(*names)
    # Like terms collect once they are multiplied out; factors in the parameters stay whole.
    terms = []
    for term in sy.Add.make_args(derivative(_coefficient(node, count, order - 1), names[-1])):
        c, rest = term.as_independent(names[-1], as_Add=False)
        parts = sy.Add.make_args(sy.expand_mul(rest, deep=False))
        terms += [sy.Mul(sy.Rational(1, order), c, part) for part in parts]
    return sy.Add(*terms)


def _finite(series: arb_series) -> arb_series:
    """Arb would turn NaN times 0 into 0, so nothing that is not finite is passed on."""
    if not all(c.is_finite() for c in series.coeffs()):
        raise UnsupportedError("not analytic here")
    return series


def _is_analytic(node: Any, at: dict[sy.Symbol, arb]) -> bool:
    """In its last argument, given that its values there are finite."""
    if not (record := _ANALYTIC.get(node)):
        return False
    if record.breaks and ball_at(stated(record.breaks, node(*at)), at).contains(0):
        return False
    return all(margin > 0 for margin in record.margins([*at.values()][-1]))


def _of_function(node: Any, *arguments: arb_series) -> arb_series:
    values = [argument[0] for argument in arguments]
    if all(argument.length() <= 1 for argument in arguments):
        return _finite(arb_series([REAL.functions[node](*values)]))
    z = arguments[-1]
    if node is sy.Pow:
        return _finite((z * _of_function(sy.log, arguments[0])).exp())
    at = dict(zip(_unknowns(len(values)), values, strict=True))
    if any(parameter.length() > 1 for parameter in arguments[:-1]) or not _is_analytic(node, at):
        raise UnsupportedError("not analytic here")
    if node in _IN_ARB:
        return _finite(_IN_ARB[node](z))
    spend(LENGTH * _STEPS_A_COEFFICIENT)
    outer = arb_series([ball_at(_coefficient(node, len(at), k), at) for k in range(LENGTH)])
    return _finite(_finite(outer)(arb_series([0, *z.coeffs()[1:]])))


def _whole_power(base: arb_series, n: int) -> arb_series:
    """Arb's own goes through the logarithm."""
    if n == 1:
        return base
    half = _whole_power(base, n // 2)
    return half * half * base if n % 2 else half * half


_program = compiler(
    Arithmetic(
        lambda p, q: arb_series([REAL.rational(p, q)]),
        _whole_power,
        {key: partial(_of_function, key) for key in REAL.functions}
        | {Quotient: lambda f, k: arb_series(f.coeffs()[int(k[0].unique_fmpz()) :])},
        steps=40,
    )
)


def ball_coefficients(f: sy.Expr, x: sy.Symbol, at: arb) -> list[arb] | None:
    """The first ones, at every point of the ball. If the ball has width, f is analytic on it.

    >>> x = sy.Symbol("x", real=True)
    >>> ball_coefficients(1 / (1 - 2 * x), x, arb(0))[3]
    8.00000000000000
    """
    with series_length(LENGTH):
        try:
            program = _program(f, (x,), ctx.prec)
            if program is None:
                return None
            series = _finite(program(arb_series([at, 1]))[0])
        except (UnsupportedError, ValueError, ZeroDivisionError):  # Arb's, for a divisor around 0.
            return None
    return [series[k] for k in range(LENGTH - _terms_lost(f))]


@dataclass(frozen=True)
class _ExactSeries:
    terms: Sequence[sy.Expr]

    def __add__(self, other: "_ExactSeries") -> "_ExactSeries":
        return _ExactSeries([a + b for a, b in zip(self.terms, other.terms, strict=True)])

    def __mul__(self, other: "_ExactSeries") -> "_ExactSeries":
        a, b = self.terms, other.terms
        sums = (
            sy.Add(*(a[j] * b[k - j] for j in range(k + 1) if a[j] != 0 and b[k - j] != 0))
            for k in range(len(a))
        )
        return _ExactSeries([sy.expand_mul(term, deep=False) for term in sums])

    def __truediv__(self, other: "_ExactSeries") -> "_ExactSeries":
        return self * other.raised(sy.S.NegativeOne)

    @property
    def is_constant(self) -> bool:
        return all(term == 0 for term in self.terms[1:])

    def constant(self, value: sy.Expr) -> "_ExactSeries":
        return _ExactSeries([value, *[sy.S.Zero] * (len(self.terms) - 1)])

    def inside(self, outer: Callable[[int], sy.Expr]) -> "_ExactSeries":
        """A function of this series, from the function's own coefficients at its first term."""
        rest = _ExactSeries([sy.S.Zero, *self.terms[1:]])
        total, rest_power = self.constant(outer(0)), rest
        for order in range(1, len(self.terms)):
            if rest_power.is_constant:
                break
            total += self.constant(outer(order)) * rest_power
            rest_power *= rest
        return total

    def shifted(self, by: "_ExactSeries") -> "_ExactSeries":
        k = int(by.terms[0])
        return _ExactSeries([*self.terms[k:], *[sy.S.Zero] * k])

    def raised(self, exponent: sy.Expr) -> "_ExactSeries":
        def outer(k: int) -> sy.Expr:
            binomial = sy.Mul(*((exponent - j) / (j + 1) for j in range(k)))
            return binomial if binomial == 0 else binomial * power(self.terms[0], exponent - k)

        return self.inside(outer)


def _exact_function(node: Any, *arguments: _ExactSeries) -> _ExactSeries:
    z = arguments[-1]
    if node is sy.Pow and z.is_constant:
        return arguments[0].raised(z.terms[0])
    if node is sy.Pow:
        return _exact_function(sy.exp, z * _exact_function(sy.log, arguments[0]))
    if not all(parameter.is_constant for parameter in arguments[:-1]):
        raise UnsupportedError("a parameter varies")
    at = dict(zip(_unknowns(len(arguments)), (a.terms[0] for a in arguments), strict=True))
    return z.inside(lambda order: substitute(_coefficient(node, len(at), order), at))


def exact_coefficients(f: sy.Expr, x: sy.Symbol, at: sy.Expr, count: int) -> Sequence[sy.Expr]:
    """The first few, at a point where `ball_coefficients` has shown that f is analytic.

    >>> x = sy.Symbol("x", real=True)
    >>> exact_coefficients(x * sy.cos(x), x, sy.pi / 2, 3)
    [0, -pi/2, -1]
    """
    length = count + _terms_lost(f)
    name = _ExactSeries([at, sy.S.One, *[sy.S.Zero] * length][:length])
    arithmetic = Arithmetic(
        lambda p, q: name.constant(sy.Rational(p, q)),
        lambda base, n: base.raised(sy.Integer(n)),
        {node: partial(_exact_function, node) for node in (sy.Pow, *_ANALYTIC)}
        | {number: partial(name.constant, number) for number in (sy.pi, sy.EulerGamma)}
        | {Quotient: _ExactSeries.shifted},
    )
    series: _ExactSeries = Program([f], [x], arithmetic)(name)[0]
    return series.terms[:count]
