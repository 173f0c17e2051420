"""Give each term a value, or show that it is finite."""

from collections.abc import Callable
from typing import Any

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import (
    Eventually,
    Integral,
    Limit,
    Opaque,
    Slope,
    Sum,
    Supremum,
    Term,
    terms_in,
)
from ..infinities import has_infinity
from ..reasoner import Premises
from .convergence import resolved_integral
from .extrema import resolved_supremum
from .leibniz import smoothness
from .limits import resolved_limit
from .linearity import masked
from .pieces import fresh
from .sums import resolved_sum
from .uniformity import resolved_eventually
from .vouched import Vouched, proven_value

_NEAR = 1000
UNFOLDING = "the prior's integrals"


def resolved(f: sy.Basic, at: Premises) -> sy.Basic:
    """Each term that is left is finite: a `Vouched` constant, an integral, a sum or a supremum."""
    values = {}
    for term in terms_in(f):
        near = at.around(term)
        is_known = isinstance(term, Vouched) or (term, near.region) in at.prover.finite
        values[term] = term if is_known else at.once(_resolved, term, near)
        at.prover.finite.update((own, at.around(own).region) for own in terms_in(values[term]))
    return substitute(f, values)


def _resolved(term: Term, at: Premises) -> sy.Expr:
    try:
        if type(term) not in _RULES:
            raise NoGermError
        return _RULES[type(term)](term, at)
    except NoGermError:
        if (
            isinstance(term, Limit | Eventually | Supremum)
            or (number := proven_value(term, at)) is None
        ):
            raise
    at.prover.has_enclosed = True
    return number.value if number.is_exact else Vouched(term)


def _unfolded(term: Opaque, at: Premises) -> sy.Expr:
    arguments = [at.resolved(argument) for argument in term.args[1:]]
    if (
        sy.Tuple(*arguments).has(Term, sy.oo, -sy.oo)
        or (found := term.routine.unfolded(arguments)) is None
    ):
        raise NoGermError
    formula, needs = found
    at.require(needs)
    values = {own: at.resolved(own) for own in terms_in(formula)}
    if any(value.is_infinite for value in values.values()):
        raise NoGermError
    hidden, names = masked(formula, at)
    at.require(AllOf(*domain(hidden)).at({name: values[own] for name, own in names.items()}))
    value = substitute(formula, values)
    at.by(UNFOLDING, "{} = {}", term, value)
    return value


def resolved_slope(term: Slope, at: Premises) -> sy.Expr:
    f, bound, _, place = term.args
    if place.has(Term):
        raise NoGermError
    x = fresh(bound.name, at, term)
    try:
        slope = _slope_near(substitute(f, {bound: x}), x, _around(x, place, at))
    except NoGermError as obstacle:
        pivot = obstacle.constant
        raise NoGermError(None if pivot is None else substitute(pivot, {x: place})) from None
    return at.resolved(substitute(slope, {x: place}))


def _slope_near(f: sy.Expr, x: sy.Symbol, there: Premises) -> sy.Expr:
    f = there.resolved(f)
    hidden, names = masked(f, there)
    if has_infinity(f):
        raise NoGermError
    there.require(smoothness(hidden, x, *names).at(names))
    return there.derivative(f, x)


def _around(x: sy.Symbol, place: sy.Expr, at: Premises) -> Premises:
    """An open set of x that holds the place: a slope needs f's form on both sides of it."""
    sign = at.known_sign(place)
    reach = (sign * place if sign else sy.S.One) / _NEAR
    strict = (c for c in at.region.conditions if isinstance(c, Relation) and 0 not in c.signs)
    kept = [
        c.at({place: x})
        for c in strict
        if place.is_Symbol and c.has(place) and c.gap.is_rational_function(place)
    ]
    return at.between(x, place - reach, place + reach).given(
        *kept, *[Relation(">", sign * x)] if sign else ()
    )


_RULES: dict[type, Callable[[Any, Premises], sy.Expr]] = {
    Integral: resolved_integral,
    Sum: resolved_sum,
    Supremum: resolved_supremum,
    Limit: resolved_limit,
    Eventually: resolved_eventually,
    Opaque: _unfolded,
    Slope: resolved_slope,
}
