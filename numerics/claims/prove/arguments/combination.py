"""A goal from facts about finite integrals, each of which is an unknown real number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import sympy as sy

from .....theory.formulas.arbitrary import Arbitrary
from .....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from .....theory.formulas.functions import substitute
from .....theory.formulas.products import coefficients
from .....theory.formulas.terms import Integral, Term, terms_in
from ..analysis.comparison import COMPARISON, by_integrands
from ..analysis.linearity import LINEARITY, aligned, dependent, linear_parts
from ..analysis.pieces import ONE, ZERO, Piece
from ..reasoner import Premises
from .ends import edges
from .forms import by_unknowns, lone_call
from .knowledge import knowledge, signs_of
from .values import finite_integral

_MOST_MULTIPLES, _MOST_SCALED = 6, 60

Laurent = dict[sy.Expr, sy.Expr]  # The coefficient of each product of powers of the integrals.


def follows(goal: Condition, facts: Sequence[Condition], at: Premises) -> bool:
    """Everything is resolved, and each fact is true and has a value."""
    if isinstance(goal, AllOf):
        return all(follows(part, facts, at) for part in goal.args)
    if (
        goal in facts
        or goal.decided(lambda relation: None)
        or (not goal.has(Term) and at.proves(goal, 2))
    ):
        return True
    if isinstance(goal, AnyOf) and goal.args:  # As in implies(A, B): assume A.
        if any(at.attempt(follows, part, facts, at) for part in goal.args[:-1]):
            return True
        denied = conjuncts(AllOf(*(part.negated() for part in goal.args[:-1])))
        given = at.given(*(part for part in denied if not part.has(Term)))
        return follows(goal.args[-1], [*facts, *(p for p in denied if p.has(Term))], given)
    if not isinstance(goal, Relation) or not (goal.has(Term) or facts):
        return False
    if sides := _without_abs(goal, at):
        return all(follows(side, facts, at) for side in sides)
    if goal.op == "!=" and at.known_sign(goal.gap):
        return True
    goal, *facts = aligned(sy.Tuple(goal, *facts), at)
    return bool(
        at.attempt(_by_integrands, goal, facts, at)
        or (facts and at.attempt(_System(goal, tuple(facts), at).is_a_sum_of_facts))
        or at.attempt(_System(goal, tuple(facts), at).is_solved)
    )


def _without_abs(goal: Relation, at: Premises) -> list[Relation]:
    for kink in goal.gap.atoms(sy.Abs) if goal.op not in ("==", "!=") else ():
        name = sy.Dummy(real=True)
        hidden = substitute(goal.gap, {kink: name})
        if terms_in(kink) and not any(term.has(name) for term in terms_in(hidden)):
            factor = coefficients(hidden, name)
            if factor.keys() <= {1, name} and at.known_sign(factor.get(name, ZERO)) == -1:
                return [goal.at({kink: side * kink.args[0]}) for side in (1, -1)]
    return []


def _by_integrands(goal: Relation, facts: Sequence[Condition], at: Premises) -> bool:
    """Alone, or less a multiple of one linear fact."""
    if goal.op in ("!=", "==") or not goal.has(Term):
        return False
    if at.attempt(by_integrands, goal, at, 1):
        return True
    own = _linear(goal, at)
    for fact in facts if own else ():
        if isinstance(fact, Relation) and (other := _linear(fact, at)):
            for c in _multiples(own, other, at):
                is_allowed = fact.op == "==" or at.holds(Relation(">=", c))
                weaker = Relation(goal.op.replace("<", ">"), goal.gap - c * fact.gap)
                if is_allowed and at.attempt(by_integrands, weaker, at, 1):
                    return True
    return False


def _linear(relation: Relation, at: Premises) -> Laurent:
    """Empty unless it is linear in its terms."""
    parts = linear_parts(relation.gap, at)
    return {**parts[0], ONE: parts[1]} if parts and parts[2] == 1 and relation.op != "!=" else {}


def _multiples(own: Laurent, other: Laurent, at: Premises) -> list[sy.Expr]:
    """Those that would cancel a term, and some plain ones."""
    shared = (own[term] / c for term, c in other.items() if term in own and at.known_sign(c))
    scales = (side * c for c in own.values() for side in (1, -1))
    return [c for c in dict.fromkeys((*shared, ONE, -ONE, *scales)) if c != 0][:_MOST_MULTIPLES]


@dataclass(frozen=True)
class _System:
    """The integrals are written in as few as linearity allows, and those get names."""

    goal: Relation
    facts: tuple[Condition, ...]
    at: Premises

    def is_a_sum_of_facts(self) -> bool:
        """As they stand."""
        goal, *facts = (f.at(self._names) for f in (self.goal, *self.facts))
        return self._linearly(goal, facts, [])

    def is_solved(self) -> bool:
        goal, facts = self._named(self.goal), [*map(self._named, self._all_facts)]
        if self._dependent:
            self.at.by(LINEARITY)
        if goal.op == "==" and self._by_elimination(goal, facts):
            return True
        signs = [self._named(sign) for term in self._integrals for sign in self._signs(term)]
        known = [*facts, *signs]
        if self._linearly(goal, known, signs):
            return True
        compared = [*self._comparisons()]
        if compared:
            self.at.by(COMPARISON)
        known += map(self._named, compared)
        return (bool(compared) and self._linearly(goal, known, signs)) or self.at.given(
            *known
        ).holds(goal)

    @cached_property
    def _all_facts(self) -> list[Condition]:
        """With the value of each closed part of an integrand, if that is known."""
        facts, at = [*self.facts], self.at
        for term in terms_in(sy.Tuple(self.goal, *self.facts)):
            if isinstance(term, Integral):
                piece = Piece.of(term, at)
                part = by_unknowns(piece.f, piece.x).get(ONE, ZERO)
                for g in coefficients(part, piece.x) if term.has(Arbitrary) else [piece.f]:
                    integral = at.attempt(finite_integral, piece.with_f(g), at)
                    if integral is not None and not (value := at.closed(integral)).has(Term):
                        facts.append(Relation("==", integral, value))
        return facts

    def _bounds(self, term: Term) -> Iterator[Relation]:
        """By the closed integral that is left when a function gives way to a law's bound on it."""
        piece, at = Piece.of(term, self.at), self.at
        if (call := lone_call(piece.f, piece.x)) is None:
            return
        laws = knowledge(at).laws
        bounds = (
            e for law in laws for e in edges(law.states.at({law.x: call.place}), call, piece.x)
        )
        for bound in dict.fromkeys(bound for bound in bounds if bound != 0):
            closed = piece.with_f(substitute(piece.f, {call: bound}))
            value = at.attempt(lambda own=closed: at.closed(finite_integral(own, at)))
            if value is not None and not value.has(Term):
                for sign in self._signs(piece.with_f(piece.f - closed.f).integral):
                    yield Relation(sign.op, term - value)

    @cached_property
    def _integrals(self) -> list[Term]:
        """Those in a denominator come first, so that they keep names of their own."""
        whole = sy.Tuple(self.goal, *self._all_facts)
        below = {p.base for p in whole.atoms(sy.Pow) if p.exp.is_negative}
        inner = (own for term in terms_in(whole) for own in terms_in(sy.Tuple(*term.args[:1])))
        constants = (own for own in inner if own.has(Arbitrary))
        terms = dict.fromkeys((*terms_in(whole), *constants))
        return sorted(terms, key=lambda term: (term not in below, term.args[0].has(Term)))

    @cached_property
    def _dependent(self) -> dict[sy.Expr, sy.Expr]:
        return self.at.quietly(dependent, tuple(self._integrals), self.at)

    @cached_property
    def _names(self) -> dict[sy.Expr, sy.Expr]:
        return {term: sy.Dummy(f"I{n}", real=True) for n, term in enumerate(self._integrals)}

    def _named(self, f: Condition) -> Condition:
        return f.at(self._dependent).at(self._names)

    def _signs(self, term: Term) -> list[Relation]:
        return self.at.once(signs_of, term, self.at) if isinstance(term, Integral) else []

    def _by_elimination(self, goal: Relation, facts: list[Condition]) -> bool:
        """Each equation is solved for an integral, whose coefficient is free of the others."""
        names = [*self._names.values()]
        gaps = [fact.gap for fact in facts if isinstance(fact, Relation) and fact.op == "=="]
        rest = goal.gap
        while gaps:
            gap = gaps.pop()
            for name in reversed(names):
                parts = coefficients(gap, name)
                c = parts.get(name, ZERO)
                if parts.keys() <= {1, name} and not c.has(*names) and self.at.known_sign(c):
                    value = {name: -parts.get(ONE, ZERO) / c}
                    rest, *gaps = (substitute(f, value) for f in (rest, *gaps))
                    break
        return self.at.holds(Relation("==", sy.together(rest).as_numer_denom()[0]))

    def _laurent(self, f: sy.Expr) -> Laurent:
        t = sy.Dummy(real=True)
        marked = {name: Arbitrary(name, 0, t) for name in self._names.values()}
        back = {call: name for name, call in marked.items()}
        return {m.xreplace(back): c for m, c in coefficients(f.xreplace(marked), t).items()}

    def _linearly(self, goal: Relation, facts: list[Condition], signs: list[Condition]) -> bool:
        """Each product of integrals is one unknown. A fact is scaled to meet those that occur."""
        relations = [fact for fact in facts if isinstance(fact, Relation) and fact.op != "!="]
        forms = [(fact, self._laurent(fact.gap)) for fact in relations]
        own, signed = self._laurent(goal.gap), self.at.given(*signs)
        occur = {*own, *(m for fact, form in forms if fact not in signs for m in form)}
        rows = []
        for fact, form in forms:
            for scale in dict.fromkeys(n / m for m in form for n in sy.ordered(occur)):
                if {m * scale for m in form} <= occur and (way := _sign(scale, signed)):
                    op = fact.op.replace("<", ">")
                    op = ">=" if op == ">" and abs(way) < 1 else op
                    rows.append((op, {m * scale: sy.sign(way) * c for m, c in form.items()}))
        names = {m: ONE if m == 1 else sy.Dummy(real=True) for m in sy.ordered(occur)}

        def linear(op: str, form: Laurent) -> Relation:
            return Relation(op, sy.Add(*(c * names[m] for m, c in form.items())))

        known = dict.fromkeys(linear(*row) for row in rows[:_MOST_SCALED])
        return self.at.given(*known).holds(linear(goal.op.replace("<", ">"), own))

    def _comparisons(self) -> Iterator[Relation]:
        """Between two integrals over one range, from their integrands."""
        terms = [term for term in self._integrals if isinstance(term, Integral)]
        for term in terms:
            yield from self.at.quietly(list, self._bounds(term))
        for one, other in combinations(terms, 2):
            if one.args[3:] == other.args[3:]:
                piece = Piece.of(one, self.at, other)
                gap = piece.f - substitute(other.args[0], {other.args[1]: piece.x})
                for sign in self._signs(piece.with_f(gap).integral):
                    yield Relation(sign.op, one - other)


def _sign(scale: sy.Expr, at: Premises) -> float:
    """Of a product that has a value: 1 or -1, or half of that if it may be 0. Else 0."""
    way = 1.0
    for base, n in (factor.as_base_exp() for factor in sy.Mul.make_args(scale)):
        if not n.is_Integer:
            return 0
        if sign := at.known_sign(base):
            way *= sign ** abs(int(n))
        elif n > 0 and (weak := [s for s in (1, -1) if at.holds(Relation(">=", s * base))]):
            way *= weak[0] ** int(n) / 2
        else:
            return 0
    return way
