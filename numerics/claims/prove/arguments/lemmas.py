"""An earlier claim gives its statement, at any values for which its hypotheses are proved."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sy

from .....theory.claims.grammar import Scope, finite, symbol
from .....theory.claims.unknowns import General
from .....theory.errors import InputError
from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import AllOf, Condition, Monotone, Relation, conjuncts
from .....theory.formulas.domains import is_whole
from .....theory.formulas.terms import Binder, Opaque, Term
from ....enclosures.region import Region
from ..analysis.pieces import fresh
from ..reasoner import Premises
from .assumptions import assume
from .knowledge import Law, OpenError, Stretch, knowledge
from .obligations import Values, being_real, establish, has_values, placed, require_functions
from .stein import by_stein
from .stretches import laws_of, stretch_of

LEMMA = "an earlier claim"


class Lemma(NamedTuple):
    """It is proved, or quoted. The citation gave `values` to some names, `bodies` to functions."""

    id: str
    general: General
    values: Values
    bodies: Values
    is_quoted: bool = False


def facts_from(
    lemma: Lemma, scope: Scope, facts: Sequence[Condition], at: Premises
) -> list[Condition]:
    """A name that the citation leaves out is the one of the same name in the `scope`."""
    general = lemma.general
    said, needs, given = _content(lemma)
    everything = AllOf(*said, *needs, *given, *(law.states for law in laws_of(general)))
    values, bodies = _substitution(lemma, everything.free_symbols, scope)
    if bodies and any(term.has(Arbitrary) for term in everything.atoms(Opaque)):
        raise OpenError("its risk is that of the same h")
    for value in values.values():
        _require_real(value, facts, at)
    stretches = _ranging(lemma, said, given)
    for x, stretch in stretches.items():
        given = [condition for condition in given if x not in condition.free_symbols]
        given.append(Relation("<", stretch.lo.place, stretch.hi.place))
    at.quietly(require_functions, general, values, bodies, facts, at)
    at.quietly(establish, has_values(AllOf(*given), values, bodies, at), facts, at)
    at.quietly(establish, instance(AllOf(*given), values, bodies), facts, at)

    def require_meaning(part: Condition, there: Values, at: Premises) -> None:
        """Nobody has shown that a quoted result has a value wherever its hypotheses hold."""
        own = [need for need in needs if need.free_symbols.isdisjoint(stretches.keys() - there)]
        at.quietly(establish, has_values(AllOf(part, *own), there, bodies, at), facts, at)
        unproved = AllOf(*(need for need in own if lemma.is_quoted and not need.has(Term)))
        at.quietly(establish, instance(unproved, there, bodies), facts, at)

    fixed = [part for part in said if part.free_symbols.isdisjoint(stretches)]
    require_meaning(AllOf(*fixed), values, at)
    plain, universal = [], []
    for part in said:
        ranging = [x for x in stretches if x in part.free_symbols]
        if len(ranging) > 1 or (isinstance(part, Monotone) and ranging != [part.args[2]]):
            continue
        if ranging:
            x = fresh(ranging[0].name, at, *values.values(), *bodies.values())
            there, stretch = {**values, ranging[0]: x}, placed(stretches[ranging[0]], values)
            require_meaning(part, there, at.given(stretch.holding(x)))
            universal.append(Law(instance(part, there, bodies), x, stretch))
        else:
            plain.append(instance(part, values, bodies))
    met = (need for need in needs if need.free_symbols.isdisjoint(stretches))
    knowledge(at).granted.update(instance(need, values, bodies) for need in met)
    at.by(LEMMA, "The hypotheses of {} are met", lemma.id)
    return assume(universal, plain, at)


def _content(lemma: Lemma) -> tuple[list[Condition], list[Condition], list[Condition]]:
    """What it says, what that needs to have a value, and its plain hypotheses."""
    general, problem = lemma.general, lemma.general.problem
    said = [part for goal in problem.goals for part in conjuncts(goal.condition)]
    needs = [need for goal in problem.goals for need in goal.needs]
    given = [part for h in problem.hypotheses for part in conjuncts(h.condition)]
    if general.has_unknown_prior and not lemma.is_quoted:  # It can be proved in no other way.
        if symbol("w") not in AllOf(*needs).free_symbols:  # Else the prover did not restate it.
            said, given = by_stein(said, given, general) or (said, given)
        needs = [need for need in needs if not need.has(Opaque)]
    used = general.names | AllOf(*needs, *said).free_symbols
    used |= {symbol(x.name) for term in AllOf(*said).atoms(Binder) for x in term.bound_symbols}
    given += Region().given(*problem.facts).around(used).conditions
    whole = problem.integers & AllOf(*needs, *said, *given).free_symbols.union(general.names)
    return said, needs, [*given, *map(is_whole, sy.ordered(whole))]


def _substitution(lemma: Lemma, names: set[sy.Symbol], scope: Scope) -> tuple[Values, Values]:
    """Without the names and functions that stay as they are."""
    functions = [unknown.name for unknown in lemma.general.unknowns]
    values = {x: _namesake(x.name, lemma, scope) for x in names.difference(functions)}
    bodies = {f: _own_function(f.name, lemma, scope) for f in functions}
    return (
        {x: value for x, value in (values | {**lemma.values}).items() if value != x},
        {f: body for f, body in bodies.items() if body != Arbitrary(f, 0, Z)},
    )


def _ranging(
    lemma: Lemma, said: list[Condition], given: list[Condition]
) -> dict[sy.Symbol, Stretch]:
    """The names that nothing holds but the statement and their own bounds, with their ranges."""
    general, laws = lemma.general, laws_of(lemma.general)
    names = {unknown.x for unknown in general.unknowns} | {law.x for law in laws}
    names |= {part.args[2] for part in said if isinstance(part, Monotone)}
    stretches = {}
    for x in sy.ordered(names - lemma.values.keys()):
        with suppress(InputError):
            stretches[x] = stretch_of(x, general)
    ends = (end.place for stretch in stretches.values() for end in stretch)
    typed = conjuncts(AllOf(*(h.condition for h in general.problem.hypotheses)))
    held = sy.Tuple(*ends, *(c for c in given if c not in typed)).free_symbols
    held = held.union(*(law.states.free_symbols - {law.x} for law in laws))
    return {x: stretch for x, stretch in stretches.items() if x not in held}


def _require_real(value: sy.Expr, facts: Sequence[Condition], at: Premises) -> None:
    exists = finite(value).args if value.has(Arbitrary) else ()  # As a derivative may not.
    at.quietly(establish, AllOf(*being_real(value), *exists), facts, at)


def _namesake(name: str, lemma: Lemma, scope: Scope) -> sy.Expr:
    """The a and b of a prior are words."""
    word = scope.vocabulary.words.get(name)
    is_word = lemma.general.has_unknown_prior and name in ("a", "b") and word is not None
    is_let = name in scope.lets.definitions and not scope.lets.definitions[name][0]
    if is_word and word and not is_let:
        return word.build()
    with scope.gathering():
        return scope.lookup(name) if is_let else symbol(name)


def _own_function(name: str, lemma: Lemma, scope: Scope) -> sy.Expr:
    for function, body in lemma.bodies.items():
        if function.name == name:
            return body
    if name == "h" and "h" in scope.vocabulary.words:
        return scope.vocabulary.words["h"].build(Z)
    if name in scope.unknowns:
        return Arbitrary.of(name, Z)
    raise OpenError(f"its function {name} has a value; write: with {name}(x) = ...")
