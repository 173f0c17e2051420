"""Where a prior's arguments have values as they were typed, before SymPy cancelled anything."""

from ..formulas.conditions import Condition, conjuncts
from ..formulas.symbols import named
from ..priors.prior import VARIABLES, Prior
from .grammar import Scope, StatementBuilder


def typed_ranges(prior: Prior) -> list[Condition]:
    """`Prior.ranges`, and what only the text still shows.

    >>> from shrinkproof import parse_prior
    >>> typed_ranges(parse_prior("u_shaped(a=sqrt(c)^2, b=1)"))
    [c >= 0]
    """
    scope = Scope(set())
    for _, tree in prior.trees if prior.parameters else ():
        StatementBuilder(scope).term(tree)
    leaves = (leaf for need in scope.needs for leaf in conjuncts(need))
    needs = (leaf.at({x: named(x.name) for x in leaf.free_symbols}) for leaf in leaves)
    own = (need for need in needs if need.free_symbols and not need.free_symbols & VARIABLES)
    return [*dict.fromkeys((*own, *prior.ranges))]
