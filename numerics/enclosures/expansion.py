"""Arithmetic on functions of x, the distance to an end of (0, 1), over a whole tail 0 < x <= x0.

A function is a short sum of c(x) (1/x)^e0 l^e1 log(l)^e2, with l = log(1/x) + shift. Each c(x) is
known only to stay in a ball, so the sum is an identity on the tail and not an asymptotic series.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import sympy as sy
from flint import arb

from ..arithmetic.balls import INFINITY, enclose

Monomial = tuple[sy.Expr, ...]
Expansion = dict[Monomial, arb]  # The largest monomial comes first.

_0, _1 = sy.S.Zero, sy.S.One
ONE, X, L, LOG_L = (_0, _0, _0), (-_1, _0, _0), (_0, _1, _0), (_0, _0, _1)


class NoExpansionError(Exception):
    """The function is singular on this tail, or is not of the form above."""


@lru_cache(maxsize=4096)
def times(m: Monomial, n: Monomial) -> Monomial:
    return tuple(a + b for a, b in zip(m, n, strict=True))


@lru_cache(maxsize=4096)
def raised(m: Monomial, exponent: sy.Expr) -> Monomial:
    return tuple(e * exponent for e in m)


@lru_cache(maxsize=4096)
def growth(m: Monomial) -> tuple[float, ...]:
    """A key for sorting. No bound depends on the order being right."""
    return tuple(map(float, m))


class Scale:
    """The monomials on the tail log(1/x) >= depth, and expansions of at most `terms` of them."""

    def __init__(self, depth: arb, shift: arb, terms: int) -> None:
        self.shift, self.terms = shift, terms
        self._least = [depth + shift, (depth + shift).log()]  # Of l and of log(l).
        self._logs = [depth, *(least.log() for least in self._least)]
        self.log_l_is_positive = self._least[1] > 0
        self._suprema = {ONE: arb(1)}

    def total(self, terms: Iterable[tuple[Monomial, arb]]) -> Expansion:
        """The sum. Terms past the last that is kept are absorbed in its coefficient."""
        merged: Expansion = {}
        for m, c in terms:
            merged[m] = merged[m] + c if m in merged else c
        order = sorted((m for m, c in merged.items() if not c.is_zero()), key=growth, reverse=True)
        f = {m: merged[m] for m in order[: self.terms]}
        if len(order) > self.terms:
            last = order[self.terms - 1]
            f[last] = self.over({m: merged[m] for m in order[self.terms - 1 :]}, last)
        if not all(c.is_finite() for c in f.values()):
            raise NoExpansionError
        return f

    def product(self, f: Expansion, g: Expansion) -> Expansion:
        return self.total((times(m, n), c * d) for m, c in f.items() for n, d in g.items())

    def polynomial(self, coefficients: Sequence[arb], f: Expansion) -> Expansion:
        result: Expansion = {}
        for coefficient in reversed(coefficients):
            result = self.total([*self.product(result, f).items(), (ONE, coefficient)])
        return result

    def over(self, f: Expansion, divisor: Monomial = ONE) -> arb:
        """The range of f/divisor; not finite if it may be unbounded."""
        inverse, result = raised(divisor, -_1), arb(0)
        for m, c in f.items():
            result += c if m == divisor else (c * self._supremum(times(m, inverse))).union(arb(0))
        return result

    def bounds(self, f: Expansion) -> tuple[arb, arb]:
        """A lower and an upper bound, which may be infinite, and keep the sign of f."""
        if not f:
            return arb(0), arb(0)
        (lead, c), *rest = f.items()
        if lead == ONE:
            lower, upper = self.bounds(dict(rest))
            return (c.lower() + lower).lower(), (c.upper() + upper).upper()
        c = self.over(f, lead)
        if not c.is_finite():
            return -INFINITY, INFINITY
        largest, inverse = self._supremum(lead), self._supremum(raised(lead, -_1))
        least = 1 / inverse if inverse.is_finite() else arb(0)
        lower = c.lower() * (least if c >= 0 else largest)
        upper = c.upper() * (least if c <= 0 else largest)
        return lower.lower(), upper.upper()

    def integral(self, m: Monomial) -> arb:
        """The integral of m dx/x, which is m dl; not finite if it may diverge.

        If log m falls at a rate within R, this is m(x0)/R. Where the first exponent is zero, the
        same holds in the variable log(l), and then log(log(l)), with the Jacobian in m.
        """
        level = 0
        while level < 2 and m[level] == 0:
            m = times(m, (L, LOG_L)[level])
            level += 1
        if level == 0 and m[2] == 0 and m[1] != 0 and -0.25 < growth(m)[0] < 0:
            z = -enclose(m[0]) * self._least[0]  # A slow tail is worth its closed form.
            exact = self._at_cut(m) * self._least[0] * z.exp() * z.expint(-enclose(m[1]))
            if z > 0 and exact.rel_accuracy_bits() > 16:
                return exact
        rate = -self._slope(m, level)
        return self._at_cut(m) / rate if rate > 0 else INFINITY

    def _at_cut(self, m: Monomial) -> arb:
        logs = (enclose(e) * log for e, log in zip(m, self._logs, strict=True) if e != 0)
        return sum(logs, arb(0)).exp()

    def _slope(self, m: Monomial, level: int) -> arb:
        """The range of the derivative of log m in l, log(l) or log(log(l)), by `level`."""
        slope = enclose(m[level])
        if all(e == 0 for e in m[level + 1 :]):
            return slope
        inner = self._slope(m, level + 1)
        return slope + (inner / self._least[level]).union(arb(0))

    def _supremum(self, m: Monomial) -> arb:
        if m not in self._suprema:
            level = next(level for level, e in enumerate(m) if e != 0)
            at_cut = self._at_cut(m)
            falls = self._slope(m, level) < 0 and at_cut.is_finite()
            self._suprema[m] = at_cut.upper() if falls else INFINITY
        return self._suprema[m]
