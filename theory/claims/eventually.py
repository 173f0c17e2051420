"""A statement that is to hold in the end, or with one constant for a whole region."""

import sympy as sy

from ..errors import InputError
from ..formulas.conditions import AllOf, Condition, Dominated, Monotone, Relation, conjuncts
from ..formulas.printing import formula_text
from ..formulas.syntax import Node, parse
from ..formulas.terms import IDLE, Binder, Eventually, Term, terms_in
from .claim import Claim
from .grammar import Scope, StatementBuilder, symbol
from .orders import EVENTUALLY, OneBranch, Presumed, read_approach


class _OnEachSide(Relation):
    def _sympystr(self, printer: object) -> str:
        body, x, _, place = self.left.args[:4]
        return f"{body} on each side from which {x.name} may tend to {formula_text(place)}"


class _OnOneBranch(Relation):
    def _sympystr(self, printer: object) -> str:
        return "O and o to leave a divisor, or the base of a power, positive"


def eventually(
    claim: Claim, tree: Node, condition: Condition, scope: Scope, hypotheses: list[Condition]
) -> tuple[Node, Condition]:
    """The tree under a call that lists the names it binds, and what that call is built as.

    The statement's needs, in `scope.needs`, move inside wherever they hold such a name.
    """
    if condition.has(Monotone) and claim.tends:
        raise InputError("monotonicity cannot be claimed in the end; claim the sign of a diff")
    known = [leaf for hypothesis in hypotheses for leaf in conjuncts(hypothesis)]
    branches = [need.args for need in scope.needs if isinstance(need, OneBranch)]
    scope.needs[:] = [need for need in scope.needs if not isinstance(need, OneBranch)]
    presumed = [need.args[0] for need in scope.needs if isinstance(need, Presumed)]
    typed = [need for need in scope.needs if not isinstance(need, Presumed)]
    parts, needs = conjuncts(condition), list(dict.fromkeys((*typed, *presumed)))
    if claim.tends:
        x, place, sides, names = _approach(claim, scope, AllOf(condition, *needs, *known))
        outside = []
    else:
        if any(part.little != 0 for part in condition.atoms(Dominated)):
            raise InputError("o and ~ need a limit, such as --as 'n -> oo'")
        x, place, sides = symbol(IDLE), sy.oo, []
        outside, parts = (
            [p for p in parts if isinstance(p, Dominated) is kind] for kind in (False, True)
        )
        names = _linked(AllOf(*parts).free_symbols, known)
    if claim.tends:
        scope.needs[:] = [need for need in needs if not need.free_symbols & {x, *names}]
    own = [need for need in needs if need.free_symbols & {x, *names}]
    ranges = [c for c in known if c.free_symbols & {x, *names}]
    if any(c.has(Term) for c in ranges):
        raise InputError("a hypothesis on a name that moves must be in closed form")
    bound = {name: sy.Dummy(name.name, dummy_index=0, real=True) for name in names}
    integers = [bound[name] for name in names if name.name in scope.integers]
    whole = sy.Integer(x.name in scope.integers)

    def term(part: Condition) -> Eventually:
        others = {*terms_in(AllOf(*parts))} - {*terms_in(part)}
        kinds = ranges, [need for need in own if not set() < {*terms_in(need)} <= others]
        inside = AllOf(
            *sides, *(c for kind in kinds for c in kind if not c.free_symbols & {*names})
        )
        uniform = [AllOf(*(c for c in kind if c.free_symbols & {*names})) for kind in kinds]
        # All go through `over` together, so that x is bound in each.
        held = Binder.over(sy.Tuple(part, *uniform).xreplace(bound), x, inside)
        (body, *more), y, within = held.args
        return Eventually(
            body, y, within, place, whole, sy.Tuple(*bound.values()), sy.Tuple(*integers), *more
        )

    if not (sides or place.is_infinite):
        scope.needs += _on_each_side(presumed, [*ranges, *typed], x, place, names)
    for enough, necessary in branches:
        most = term(necessary) if necessary.args else sy.S.One
        scope.needs.append(_OnOneBranch("==", term(enough), most))
    built = AllOf(*outside, *(Relation("==", term(part), 1) for part in parts))
    variables = (Node("name", 0, name.name) for name in (*[x] * bool(claim.tends), *names))
    call = Node("call", 0, EVENTUALLY, (tree, *variables))
    scope.built[id(call)] = call, built
    return call, built


def _on_each_side(
    presumed: list[Condition],
    ranges: list[Condition],
    x: sy.Symbol,
    place: sy.Expr,
    names: list[sy.Symbol],
) -> list[Condition]:
    """The need that these hold in the end. The rules for uniform `names` prove those on them."""
    body, inside = (
        AllOf(*(c for c in kind if c.free_symbols & {x, *names} == {x}))
        for kind in (presumed, ranges)
    )
    not_uniform = sy.Tuple(), sy.Tuple(), AllOf(), AllOf()
    term = Eventually.over(body, x, inside, place, sy.S.Zero, *not_uniform)
    return [_OnEachSide("==", term, 1)] if body.args else []


def _approach(
    claim: Claim, scope: Scope, everything: Condition
) -> tuple[sy.Symbol, sy.Expr, list[Condition], list[sy.Symbol]]:
    """The name, its limit, the condition that picks a side, and the uniform names."""
    variable, typed, side = read_approach(claim.tends)
    x, place = symbol(variable.text), StatementBuilder(scope).term(scope.lets.expanded(typed))
    names = [symbol(parse(name).text) for name in dict.fromkeys(claim.uniform)]
    for name in (x, *names):
        is_word = (
            name.name in scope.vocabulary.words and 0 in scope.vocabulary.words[name.name].counts
        )
        if name.name in (*scope.lets.definitions, *scope.vocabulary.fixed) or is_word:
            raise InputError(f"{name} has a value; leave it free to vary it")
        if name not in everything.free_symbols and not claim.source and not claim.steps:
            raise InputError(f"{name} is to vary, but the statement does not depend on it")
        if place.has(name):
            raise InputError(f"the limit of {x} cannot depend on {name}")
    if x in names:
        raise InputError(f"{x} tends to a limit, so it cannot be uniform too")
    sides = (
        [Relation(">" if side == "+" else "<", x, place)] if side and not place.is_infinite else []
    )
    return x, place, sides, [name for name in names if name in everything.free_symbols]


def _linked(names: set[sy.Symbol], known: list[Condition]) -> list[sy.Symbol]:
    """With those that the hypotheses tie to them."""
    more = names.union(*(c.free_symbols for c in known if c.free_symbols & names))
    return sorted(names, key=str) if more == names else _linked(more, known)
