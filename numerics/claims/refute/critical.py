"""Critical exponents, at which an order often has another form, as a power becomes a log."""

from collections.abc import Iterator
from itertools import combinations, islice, product

import sympy as sy

from ....theory.formulas.functions import record_of
from ....theory.formulas.terms import Eventually, Limit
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
    if not task.condition.has(Eventually, Limit) or task.pair:
        return
    exponents = [e for e in _exponents(task.condition) if e.free_symbols <= {*sampler.symbols}]
    ties = [one - other for one, other in combinations(exponents, 2)]
    first, *others = ([e - level for e in exponents] for level in _LEVELS)
    gaps = dict.fromkeys([*first, *ties, *(gap for level in others for gap in level)])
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
