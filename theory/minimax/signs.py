"""The sign of a formula, given inequalities on its parameters and 0 < kappa < 1.

A known inequality becomes a change of variable: with c > 4, c is 4 + u for a positive u. A sign is
then read off the factors. What this cannot settle stays in the answer as a condition.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..formulas.functions import substitute
from ..formulas.signs import constant_sign
from ..formulas.symbols import KAPPA, P
from .factors import MOST_DEGREE, factors, tidy, vanishes

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE, ZERO = (frozenset(s) for s in ((-1, 0, 1), (1,), (-1,), (0,)))

# A truth value that was not established. And(UNKNOWN, false) is false, as it should be.
UNKNOWN = sy.Symbol("(undecided)")

_ODDS, _LOG, _LOG_BAR = (sy.Dummy(positive=True) for _ in range(3))
_MODEL = {
    sy.log(KAPPA): -_LOG,
    sy.log(1 / KAPPA): _LOG,
    sy.log(1 - KAPPA): -_LOG_BAR,
    KAPPA: 1 / (1 + _ODDS),
    P: 1 + sy.Dummy(nonnegative=True),
}


@dataclass(frozen=True, eq=False)
class Facts:
    """What is known about the parameters.

    >>> c = sy.Symbol("c", real=True)
    >>> Facts().positive(2 * c - 8), Facts().given(c > 4).positive(c - 3 * KAPPA)
    (c > 4, True)
    """

    change: dict[sy.Expr, sy.Expr] = field(default_factory=_MODEL.copy)

    def signs(self, expr: sy.Expr) -> Signs:
        """The signs that were not ruled out."""
        return _signs(expr if expr.is_number else substitute(expr, self.change))

    def positive(self, expr: sy.Expr) -> Boolean:
        return self._has_sign(expr, POSITIVE)

    def nonnegative(self, expr: sy.Expr) -> Boolean:
        return self._has_sign(expr, POSITIVE | ZERO)

    def zero(self, expr: sy.Expr) -> Boolean:
        return self._has_sign(expr, ZERO)

    def least(self, first: sy.Expr, second: sy.Expr) -> sy.Expr:
        signs = ZERO if first == second else self.signs(second - first)
        if -1 in signs and 1 in signs:
            return sy.Min(first, second, evaluate=False)
        return second if -1 in signs else first

    def greatest(self, first: sy.Expr, second: sy.Expr) -> sy.Expr:
        least = self.least(first, second)
        if least in (first, second):
            return second if least == first else first
        return sy.Max(first, second, evaluate=False)

    def given(self, *conditions: Boolean) -> "Facts":
        """Use the inequalities among `conditions` that are linear in some parameter."""
        facts = self
        for part in (part for whole in conditions for part in sy.ordered(sy.And.make_args(whole))):
            if isinstance(part, sy.Gt | sy.Ge | sy.Lt | sy.Le):
                margin = substitute(part.gts - part.lts, facts.change)
                step = _solved(margin, strict=isinstance(part, sy.Gt | sy.Lt))
                changed = {old: substitute(new, step) for old, new in facts.change.items()}
                facts = Facts(changed | {s: v for s, v in step.items() if not s.is_Dummy})
        return facts

    def all_of(self, *margins: sy.Expr, strict: bool = False) -> Boolean:
        """That all are non-negative (or positive), less any that the others imply."""
        wanted = POSITIVE if strict else POSITIVE | ZERO
        parts = [self._has_sign(margin, wanted) for margin in margins]
        for index, margin in enumerate(margins):
            decided = self.given(*parts[:index], *parts[index + 1 :])._has_sign(margin, wanted)
            parts[index] = decided if decided in (sy.true, sy.false) else parts[index]
        return sy.And(*parts)

    def _has_sign(self, expr: sy.Expr, wanted: Signs) -> Boolean:
        if expr.free_symbols and expr.has(sy.oo, -sy.oo):
            return self._of_infinite_limit(expr, wanted)
        signs = self.signs(expr)
        if signs - wanted and signs & wanted and vanishes(expr):
            signs = ZERO
        if signs <= wanted or not signs & wanted:
            return sy.true if signs <= wanted else sy.false
        if not expr.free_symbols:
            return UNKNOWN
        relation = {POSITIVE: sy.Gt, ZERO: sy.Eq}.get(wanted, sy.Ge)
        return _relation(self._undecided_part(expr), relation)

    def _of_infinite_limit(self, limit: sy.Expr, wanted: Signs) -> Boolean:
        """c oo has the sign of c. Where c = 0, it says only that the order is smaller."""
        term, *others = (t for t in sy.Add.make_args(limit) if t.has(sy.oo, -sy.oo))
        if others:
            return UNKNOWN
        c = sign_of_infinite(term)
        return (sy.false if wanted == ZERO else self.positive(c)) | (self.zero(c) & UNKNOWN)

    def _undecided_part(self, expr: sy.Expr) -> sy.Expr:
        """The expression with each factor of known sign replaced by that sign."""
        rest = sy.S.One
        for base, n in factors(expr):
            signs = self.signs(base)
            rest *= (sy.Integer(max(signs)) if signs in (POSITIVE, NEGATIVE) else base) ** n
        return min(rest, expr, key=sy.count_ops)


def sign_of_infinite(limit: sy.Expr) -> sy.Expr:
    """c, for a limit c oo."""
    return limit.xreplace({sy.oo: sy.S.One, -sy.oo: -sy.S.One})


def _relation(expr: sy.Expr, relation: type[sy.Rel]) -> Boolean:
    """expr > 0 or the like: solved if it is linear in one name, or else without minus signs."""
    constant, rest = expr.as_coeff_Add()
    slope, name = rest.as_coeff_Mul()
    if name.is_Symbol:
        sides = (name, -constant / slope)
        if slope > 0:
            return relation(*sides, evaluate=False)
        return relation(*sides[::-1], evaluate=False).reversed
    left = sy.Add(*(term for term in sy.Add.make_args(expr) if not term.could_extract_minus_sign()))
    result = relation(left, left - expr, evaluate=False)
    return result if left.free_symbols else result.reversed


def _solved(margin: sy.Expr, *, strict: bool) -> dict[sy.Symbol, sy.Expr]:
    """A change of one variable whose range covers all the points where the margin is (>) >= 0."""
    u = sy.Dummy(positive=True) if strict else sy.Dummy(nonnegative=True)
    for x in sorted(margin.free_symbols, key=lambda symbol: (symbol.is_Dummy, symbol.sort_key())):
        slope = tidy(margin.diff(x))
        if slope.has(x) or margin.has(sy.Min, sy.Max, sy.Abs):
            continue
        signs, rest = _signs(slope), tidy(margin - slope * x)  # A slope does not show a jump.
        if signs not in (POSITIVE, NEGATIVE) or rest.has(x, sy.nan, sy.zoo):
            continue
        if not x.is_nonnegative or (signs == POSITIVE and 1 not in _signs(rest)):
            return {x: (u - rest) / slope}
        if x.is_positive and signs == NEGATIVE and _signs(rest) == POSITIVE:
            return {x: -rest / slope / (1 + u)}
    return {}


@lru_cache(maxsize=4096)
def _signs(expr: sy.Expr, *, factored: bool = False) -> Signs:
    if expr.is_number:
        sign = constant_sign(expr)
        return ANY if sign is None else frozenset({sign})
    if expr.is_Mul:
        return _times([_signs(factor, factored=factored) for factor in expr.args])
    if expr.is_Pow:
        return _raised(_signs(expr.base, factored=factored), expr.exp)
    if isinstance(expr, sy.log):
        return _signs(expr.args[0] - 1)
    if expr.is_Add:
        return _signs_of_sum(expr, factored=factored)
    excluded = {1: expr.is_positive, 0: expr.is_zero, -1: expr.is_negative}
    return frozenset(sign for sign, answer in excluded.items() if answer is not False) or ANY


def _signs_of_sum(total: sy.Expr, *, factored: bool) -> Signs:
    terms = [_signs(term, factored=factored) for term in total.args]
    seen = frozenset().union(*terms)
    if not {1, -1} <= seen:
        return seen if all(0 in term for term in terms) else seen - ZERO
    if not factored:
        pairs = factors(total)
        return _times([_raised(_signs(f, factored=True), sy.Integer(n)) for f, n in pairs])
    # A polynomial in one variable keeps its sign if Sturm's theorem finds no root.
    x, *others = total.free_symbols
    if others or not is_rational_polynomial(total, x):
        return ANY
    roots = sy.Poly(total, x).count_roots(0 if x.is_nonnegative else None)
    return ANY if roots else _signs(total.xreplace({x: sy.S.Zero}))


def is_rational_polynomial(total: sy.Expr, x: sy.Symbol) -> bool:
    """Whether it is a short polynomial in x, multiplied out, with rational coefficients."""
    monomials = (term.as_coeff_Mul()[1].as_base_exp() for term in sy.Add.make_args(total))
    return all(
        base == 1 or (base == x and n.is_Integer and 0 < n <= MOST_DEGREE) for base, n in monomials
    )


def _times(parts: list[Signs]) -> Signs:
    result = POSITIVE
    for part in parts:
        result = frozenset(x * y for x in result for y in part)
    return result


def _raised(base: Signs, exponent: sy.Expr) -> Signs:
    if exponent.is_Integer:
        return base if exponent % 2 else frozenset(map(abs, base))
    return ANY if -1 in base else base | POSITIVE
