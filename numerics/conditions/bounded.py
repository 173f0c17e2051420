"""What can be said in closed form of a prior whose kappa is confined to part of (0, 1)."""

import sympy as sy
from sympy.logic.boolalg import Boolean

from ...theory.errors import InputError
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.symbols import KAPPA, P
from ...theory.minimax.assumptions import Assumptions
from ...theory.minimax.existence import Criterion, admissibility, finite_marginal
from ...theory.minimax.signs import UNKNOWN, Facts
from ...theory.priors.prior import Prior
from ..enclosures.solver import solve
from ..quantities.admit import dimension, require_positive_h
from .continuity import is_continuous
from .derive import Conclusions

NO_THEOREM = "the closed forms need a density that is positive on all of (0, 1)"


def describe(prior: Prior, p: object = None) -> Conclusions:
    """No theorem on H applies, so there is no case."""
    size = P if p is None else sy.Integer(dimension(p))
    prior = prior if p is None else prior.bind(p=size)
    if not prior.shape.h.free_symbols - {KAPPA}:
        require_positive_h(prior)
    # In a typed density, a pole inside the range would not show at its ends.
    is_regular = not prior.family.variables or (
        not prior.parameters and is_continuous(prior.inside().split_h, Facts())
    )

    def follows(condition: Condition) -> bool:
        known = (*prior.ranges, Relation(">=", P, 1))
        return solve((*known, condition.at({P: size}).negated()), frozenset()) == "none"

    def truth(criterion: Criterion | None) -> Boolean:
        if not (is_regular and criterion and follows(AllOf(*criterion.presumed))):
            return UNKNOWN
        holds = criterion.condition
        return sy.true if follows(holds) else sy.false if follows(holds.negated()) else UNKNOWN

    if (finite := truth(finite_marginal(prior, size))) == sy.false:
        raise InputError(f"the marginal of {prior} is infinite, so there is no estimator")
    given = Assumptions(
        a_below_one=UNKNOWN,
        slowly_varying=UNKNOWN,
        b_below_one=UNKNOWN,
        regular_at_one=UNKNOWN,
        proper=truth(finite_marginal(prior, sy.S.Zero)),
        finite_marginal=finite,
    )
    brown = finite & truth(admissibility(prior))
    return Conclusions(prior, size, (), given, UNKNOWN, (), brown, P.name in prior.parameters)
