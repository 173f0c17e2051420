"""Two values of one monotone function compare as its arguments do. Log-convexity is a case."""

import sympy as sy

from .....theory.formulas.conditions import Relation
from .....theory.formulas.functions import record_of
from ..analysis.pieces import fresh
from ..reasoner import Premises
from .algebra import compared, core
from .search import Search
from .slopes import SLOPE
from .spans import spans


def by_mean_value(goal: Relation, at: Premises, search: Search) -> bool:
    terms = sy.Add.make_args(core(goal.gap, at))
    if len(terms) != 2:
        return False
    first, second = (-terms[0], terms[1]) if terms[0].is_Mul else (-terms[1], terms[0])
    is_one_function = first.func == second.func and first.args[:-1] == second.args[:-1]
    if not (is_one_function and record_of(first).is_analytic):
        return False
    z, ends = fresh("z", at, goal), (first.args[-1], second.args[-1])
    (span,) = spans(z, at.given(Relation(">", z)))
    f = first.func(*first.args[:-1], z)
    at.require(*(Relation(">", end) for end in ends))
    span.require_smooth(f)
    way = span.inside.sign(span.slope(f))
    enough = compared(goal, way * (ends[1] - ends[0]))
    at.by(SLOPE, "As {} is strictly monotone for {} > 0, it is enough that {}", f, z, enough)
    return search.proves(enough, at)
