"""A density's mixing integrals: in closed form where one is classical, and else as a `Mixture`."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, product

import sympy as sy

from ..errors import InputError
from ..formulas.arbitrary import Z
from ..formulas.conditions import Cases, Relation
from ..formulas.constants import strict_sign
from ..formulas.domains import STEPS, stated_condition
from ..formulas.functions import record_of, record_tree, substitute, term_of
from ..formulas.kernels import classical
from ..formulas.mixtures import mixture_of
from ..formulas.printing import formula_text
from ..formulas.products import Result, product_of
from ..formulas.special import hyp2f1, log_ratio
from ..formulas.symbols import KAPPA
from ..formulas.terms import Integral
from .shape import OpenShapeError

_MOST_TERMS = 32
_V, _ODDS = sy.Dummy("v", positive=True), sy.Dummy("odds", positive=True)
_OTHER_ODDS = sy.Dummy("odds", positive=True)


class _Signs:
    """For 0 < v < hi, and for each value of the density's variable."""

    def __init__(self, hi: sy.Expr) -> None:
        self._values = {_V: _ODDS if hi == sy.oo else 1 / (1 + _ODDS), KAPPA: 1 / (1 + _OTHER_ODDS)}

    def known_sign(self, expr: sy.Expr) -> int | None:
        if expr.is_number:
            return strict_sign(expr)
        if expr.is_Mul:
            signs = [*map(self.known_sign, expr.args)]
            return None if None in signs else int(sy.Mul(*signs))
        if record_of(expr).is_positive or (expr.is_Pow and self.known_sign(expr.base) == 1):
            return 1
        if expr.is_Add and len(signs := [*{*map(self.known_sign, expr.args)}]) == 1 and signs[0]:
            return signs[0]
        record = record_of(expr)
        if record.direction == 1 and record.point and record.point[1] == 0 and not expr.args[1:]:
            way = self.known_sign(expr.args[0] - record.point[0])
            return way if record.hi is None and way == 1 else None
        if not expr.is_rational_function():
            named = record.named(expr.args)
            signs = [self.known_sign(named[name]) for name in record.positive.split()]
            return 1 if {*signs} == {1} else None
        plain = sy.cancel(substitute(expr, self._values))
        return 1 if plain.is_positive else -1 if plain.is_negative else None

    def sign(self, expr: sy.Expr) -> int:
        return self.known_sign(expr) or 0

    def once(self, rule: Callable[..., Result], *arguments: object) -> Result:
        return rule(*arguments)


def integrated(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """A density in x, without its integrals."""
    integrals = f.atoms(Integral)
    if any(integral.free_symbols - {x} for integral in integrals):
        raise OpenShapeError
    return substitute(f, {i: sy.Add(*(_value(part, x) for part in _terms(i))) for i in integrals})


def _terms(integral: Integral) -> list[Integral]:
    """Each positive term of a sum gets an integral of its own, so that no peak hides another."""
    f, y, inside, *ends = integral.args
    positive = {y: _V} if ends[0].is_nonnegative else {}

    def parts(factor: sy.Expr) -> tuple[sy.Expr, ...]:
        terms = sy.Add.make_args(factor)
        is_mixed = all(_is_positive(substitute(term, positive), sy.oo) for term in terms)
        return terms if is_mixed else (factor,)

    choices = [*islice(product(*map(parts, sy.Mul.make_args(f))), _MOST_TERMS + 1)]
    if len(choices) > _MOST_TERMS:
        raise InputError(f"a mixing integrand may multiply out to {_MOST_TERMS} terms")
    return [Integral(sy.Mul(*factors), y, inside, *ends) for factors in choices]


@lru_cache(maxsize=256)
def _value(integral: Integral, x: sy.Symbol) -> sy.Expr:
    f, y, _, lo, hi = integral.args
    shown = formula_text(integral)
    if f.has(Cases, *STEPS) or any(kink.has(y) for kink in f.atoms(sy.Abs, sy.Min, sy.Max)):
        raise InputError(f"a mixing integrand must be smooth; split the range of {shown}")
    changes = [*_changes(f, y, lo, hi)]
    is_upwards = sy.oo in (-lo, hi) or _Signs(sy.oo).known_sign(hi - lo) == 1
    if lo == sy.oo or hi == -sy.oo or not is_upwards:
        raise InputError(f"the lower limit is not shown to be below the upper in {shown}")
    sides = changes if (lo, hi) == (-sy.oo, sy.oo) else changes[:1]
    if not all(_is_positive(g, end) for g, end in sides):
        raise InputError(f"the integrand is not a product of positive factors in {shown}")
    for g, end in changes if len(sides) == 1 else ():
        if (value := _closed_form(g, end)) is not None:
            return value
    if x not in integral.free_symbols:
        raise InputError(f"{shown} has no closed form here; type a number for it")
    return mixture_of(integral.xreplace({x: Z}), x)


def _changes(
    f: sy.Expr, y: sy.Symbol, lo: sy.Expr, hi: sy.Expr
) -> Iterator[tuple[sy.Expr, sy.Expr]]:
    """The integrand in v, on (0, 1) or (0, oo). For a whole line, these are its two halves."""
    if lo == -sy.oo and hi == sy.oo:
        maps = [(_V, sy.oo), (-_V, sy.oo)]
    elif lo == -sy.oo or hi == sy.oo:
        maps = [(lo + _V if hi == sy.oo else hi - _V, sy.oo)]
        maps += [(lo / _V, sy.S.One)] if _Signs(sy.oo).known_sign(lo) == 1 else []
    else:
        maps = [(lo + (hi - lo) * _V, sy.S.One), ((hi + lo * _V) / (1 + _V), sy.oo)]
    for place, end in maps:
        slope = sy.factor(place.diff(_V))
        yield substitute(f, {y: place}) * slope * _Signs(end).sign(slope), end


def _is_positive(f: sy.Expr, end: sy.Expr) -> bool:
    """But for single points, where a square may vanish."""
    factors = (g for g in sy.Mul.make_args(f) if not (g.is_Pow and g.exp.is_even and g.exp > 0))
    return _Signs(end).known_sign(sy.Mul(*factors)) == 1


def _closed_form(f: sy.Expr, end: sy.Expr) -> sy.Expr | None:
    signs = _Signs(end)
    if (found := classical(product_of(f, _V, signs), _V, end, signs)) is None:
        return None
    kernel, constant, names = found

    def sign(relation: Relation) -> int | None:
        return signs.known_sign(relation.gap)

    if not stated_condition(record_tree(kernel.needs), names).decided(sign):
        return None
    value = constant * term_of(record_tree(kernel.value), names)
    return value.replace(lambda f: f.func is hyp2f1 and f.args[:3] == (1, 1, 2), _as_logarithm)


def _as_logarithm(call: sy.Expr) -> sy.Expr:
    """As for a product of two half-Cauchy variables. Balls can follow this form to its ends."""
    return log_ratio(sy.together(1 - call.args[3]))
