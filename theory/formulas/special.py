"""The nodes that are made from records, by name: log1p, expm1, log_ratio, hyperu and so on."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import Any

import sympy as sy

from .conditions import AllOf, Condition, Relation
from .domains import by_rules
from .functions import OWN_NODES, RecordedFunction, rebuild, record_of, stated
from .records.identities import IDENTITIES, Identities
from .symbols import Term

SignOf = Callable[[sy.Expr], int | None]

_NONE_KNOWN = Identities()


def __getattr__(name: str) -> Any:
    if name not in OWN_NODES:
        raise AttributeError(name)
    return OWN_NODES[name]


def written_out(call: sy.Expr) -> sy.Expr:
    """By its record's identity, if it has one."""
    identity = record_of(call).identity
    return stated(identity, call) if identity else call


def elementary(expr: sy.Expr, sign: SignOf | None = None) -> sy.Expr:
    """Write our own nodes out where they can be, for SymPy's limits and algebra.

    That may lose a point, as log_ratio(z) does at 1. With `sign`, such a node stays unless the
    hypotheses keep away from the point, so the result is defined wherever `expr` is.
    """

    def plain(call: sy.Expr) -> sy.Expr:
        formula = written_out(call)
        divisors = (p.base for p in sy.Mul.make_args(formula) if p.is_Pow and p.exp.is_negative)
        return formula if sign is None or all(map(sign, divisors)) else call

    return expr.replace(lambda part: isinstance(part, RecordedFunction), plain)


def identities_of(call: sy.Expr) -> Identities:
    return IDENTITIES.get(record_of(call).node, _NONE_KNOWN)


def holds(condition: Condition, sign: SignOf) -> bool:
    """Whether the signs prove it. `sign` is asked as little as may be."""
    if not isinstance(condition, Relation):
        parts = sorted(condition.args, key=lambda part: bool(part.free_symbols))
        return (all if isinstance(condition, AllOf) else any)(holds(part, sign) for part in parts)
    gap = condition.gap
    if gap.is_Rational:
        return int(sy.sign(gap)) in condition.signs
    is_about_floor = isinstance(condition.right, sy.floor) and bool(gap.free_symbols)
    return not is_about_floor and sign(gap) in condition.signs


def by_signs(rules: Iterable[str], call: sy.Expr, sign: SignOf) -> sy.Expr | None:
    return by_rules(rules, call, lambda condition: holds(condition, sign))


def reduced(expr: sy.Expr, sign: SignOf) -> sy.Expr:
    """The same value wherever `expr` is defined, with special values in simpler functions.

    `sign` gives 1, -1 or 0 if the hypotheses imply that sign, and otherwise None.

    >>> x, hyperu = sy.Symbol("x", real=True), OWN_NODES["hyperu"]
    >>> reduced(hyperu(1, 3, x), lambda gap: None)
    1/x + x**(-2)
    """
    sign = cache(sign)

    @cache
    def simplest(e: sy.Expr) -> sy.Expr:
        if e.is_Atom or isinstance(e, Term | Condition):
            return e
        if (parts := [*map(simplest, e.args)]) != list(e.args):
            return simplest(rebuild(e, parts))
        simpler = by_signs(identities_of(e).values, e, sign)
        if simpler is None or simpler.has(sy.zoo, sy.nan):
            return e
        return _gathered(simplest(simpler))

    return simplest(expr)


def _gathered(expr: sy.Expr) -> sy.Expr:
    """Multiply out the sums that a recurrence has nested, so that like terms add up."""
    if expr.is_Add:
        return sy.Add(*map(_gathered, expr.args))
    if not expr.is_Mul:
        return expr
    choices = product(*(sy.Add.make_args(_gathered(factor)) for factor in expr.args))
    return sy.Add(*(sy.Mul(*factors) for factors in choices))
