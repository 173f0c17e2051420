"""Where a prior's arguments have values as they were typed, before SymPy cancelled anything."""

from ...theory.claims.grammar import Scope, StatementBuilder
from ...theory.errors import InputError
from ...theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from ...theory.formulas.domains import domain
from ...theory.formulas.symbols import KAPPA, Term, named
from ...theory.priors.prior import VARIABLES, Prior


def typed_ranges(prior: Prior) -> list[Condition]:
    """`Prior.ranges`, and what only the text still shows.

    A lost need that is not a condition on the remaining parameters alone is refused.

    >>> from shrinkproof import parse_prior
    >>> typed_ranges(parse_prior("u_shaped(a=sqrt(c)^2, b=1)"))
    [c >= 0]
    """
    scope, parameters = Scope(set()), {*map(named, prior.parameters)}
    for _, tree in prior.trees:
        if any(n.kind == "name" and named(n.text) not in VARIABLES for n in tree.walk()):
            StatementBuilder(scope).term(tree)
    leaves = (leaf for need in scope.needs for leaf in conjuncts(need))
    needs = [leaf.at({x: named(x.name) for x in leaf.free_symbols}) for leaf in leaves]
    needs = [need for need in needs if need.free_symbols - VARIABLES and not need.has(Term)]
    kept = conjuncts(AllOf(*(need for _, value in prior.arguments for need in domain(value))))
    for need in needs:
        if not (need.free_symbols <= parameters or need in kept or _follows(need, kept, prior)):
            raise InputError(
                f"as it is typed, the prior needs {need}, which its simplified form {prior} "
                "does not show; type that form, if it is what you mean"
            )
    own = (need for need in needs if need.free_symbols <= parameters)
    return [*dict.fromkeys((*own, *prior.ranges))]


def _follows(need: Condition, kept: list[Condition], prior: Prior) -> bool:
    from .solver import solve

    inside = [Relation("<", KAPPA, 1), *(Relation(">", x) for x in sorted(VARIABLES, key=str))]
    return solve([need.negated(), *kept, *prior.ranges, *inside], frozenset()) == "none"
