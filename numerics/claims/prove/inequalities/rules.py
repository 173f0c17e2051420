"""The order in which the rules are tried. Short proofs are looked for before long ones."""

from .....theory.formulas.conditions import AnyOf, Condition, Relation
from .....theory.work import MILLION, at_most
from ..reasoner import Premises
from .barriers import by_barrier, by_recurrences
from .cuts import by_contact, by_edges, by_pivot
from .differences import by_descent, by_induction
from .logarithms import by_logarithms
from .mean_values import by_mean_value
from .minimum import by_minimum
from .search import Search
from .slopes import by_slope
from .stirling import by_stirling

MOST_STEPS = 4 * MILLION
_DEEPEST = 3
_RULES = (
    by_recurrences, by_logarithms, by_mean_value, by_stirling, by_induction, by_slope, by_descent,
    by_barrier, by_contact, by_minimum, by_pivot,
)  # fmt: skip


def by_further_goals(goal: Condition, at: Premises, depth: int) -> bool:
    """Each term in the goal is finite. The further goals get the `depth` that is left."""
    if isinstance(goal, AnyOf) and goal.args:  # As in implies(A, B): assume A.
        return at.given(*(part.negated() for part in goal.args[:-1])).proves(goal.args[-1], depth)
    if not isinstance(goal, Relation) or goal.op == "!=":
        return False
    with at_most(MOST_STEPS, traced=False):
        return any(search.proves(goal, at) for search in searches(depth + 1))
    return False


def searches(deepest: int = _DEEPEST) -> list[Search]:
    return [Search((by_edges, *_RULES), depth) for depth in range(1, deepest + 1)]
