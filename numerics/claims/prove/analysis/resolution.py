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
    values = {own: at.quietly(lambda own=own: at.resolved(own)) for own in terms_in(formula)}
    if any(value.is_infinite for value in values.values()):
        raise NoGermError
    hidden, names = masked(formula, at)
    at.require(AllOf(*domain(hidden)).at({name: values[own] for name, own in names.items()}))
    value = substitute(formula, values)
    at.by(UNFOLDING, "{} = {}", term, value)
    return value


def _slope(term: Slope, at: Premises) -> sy.Expr:
    f, bound, _, place = term.args
    if place.has(Term):
        raise NoGermError
    x = place if place.is_Symbol and place not in f.free_symbols else fresh(bound.name, at, term)
    there = at if x == place else at.given(Relation("==", x, place))
    f = there.resolved(substitute(f, {bound: x}))
    hidden, names = masked(f, there)
    if hidden.has(sy.oo, -sy.oo):
        raise NoGermError
    there.require(smoothness(hidden, x, *names).at(names))
    return at.resolved(substitute(there.derivative(f, x), {x: place}))


_RULES: dict[type, Callable[[Any, Premises], sy.Expr]] = {
    Integral: resolved_integral,
    Sum: resolved_sum,
    Supremum: resolved_supremum,
    Limit: resolved_limit,
    Eventually: resolved_eventually,
    Opaque: _unfolded,
    Slope: _slope,
}
