"""Critical exponents, at which an order often has another form, as a power becomes a log.

So may a prior's property, which has no slack to follow, where a part of the prior's formula is 0.
"""

from collections.abc import Iterator
from itertools import combinations, islice, product

import sympy as sy

from ....theory.formulas.functions import record_of
from ....theory.formulas.terms import Eventually, Limit, Opaque, holds_a_property
from ...arithmetic.closed_forms import Point
from .probes import zeros_along
from .sampling import Sampler

_MOST_POINTS = 16
_LEVELS = (0, -1, 1, -2, 2, sy.Rational(-1, 2), sy.Rational(1, 2))


def at_critical_exponents(sampler: Sampler) -> Iterator[Point]:
    """Where two exponents or orders of functions tie, or one is a small whole number or a half."""
    return islice(_points(sampler), _MOST_POINTS)


def _points(sampler: Sampler) -> Iterator[Point]:
    task, seen = sampler.task, [*sampler.found]
    if task.pair or not (task.condition.has(Eventually, Limit) or holds_a_property(task.condition)):
        return
    typed = (
        f for term in task.condition.atoms(Opaque) for f in term.routine.formulas(term.args[1:])
    )
    priors, names = sy.Tuple(*typed), {*sampler.symbols}
    exponents = [e for e in _exponents(sy.Tuple(task.condition, priors)) if e.free_symbols <= names]
    sums = [part for part in sy.ordered(priors.atoms(sy.Add)) if part.free_symbols <= names]
    ties = [one - other for one, other in combinations(exponents, 2)]
    first, *others = ([e - level for e in exponents] for level in _LEVELS)
    gaps = dict.fromkeys([*first, *sums, *ties, *(gap for level in others for gap in level)])
    for gap, start in product(gaps, sampler.found[:1]):
        for x in sorted(gap.free_symbols - sampler.lists.keys(), key=str):
            for place in zeros_along(gap, x, start)[:2]:
                point = {**start, x: place}
                found = (
                    point if sampler.admits(point) else sampler.complete({x: place}, simple=True)
                )
                if found and found not in seen:
                    seen.append(found)
                    yield found


def _exponents(formula: sy.Basic) -> list[sy.Expr]:
    """Of powers, and the parameters of special functions; a min or max counts as its arguments."""
    found = [power.exp for power in formula.atoms(sy.Pow)]
    calls = (f for f in formula.atoms(sy.Function) if record_of(f).is_analytic)
    found += (parameter for call in calls for parameter in call.args[:-1])
    branches = (part for e in found for choice in e.atoms(sy.Min, sy.Max) for part in choice.args)
    return [*sy.ordered({*found, *branches})]
