"""What is known of unknown functions, and the prover that applies it at single points."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Any, NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.arbitrary import Arbitrary, calls_in
from .....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from .....theory.formulas.functions import substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.products import unsigned_part
from .....theory.formulas.terms import Integral, Term, terms_in
from ....arithmetic.closed_forms import Evaluate
from ....enclosures.region import Edge, Region
from ..analysis.pieces import Piece
from ..proof import DEPTH, Prover
from ..reasoner import Premises


class OpenError(NoGermError):
    """A side condition was not proved. `words` say which."""

    def __init__(self, words: str, *parts: sy.Basic, pivot: sy.Expr | None = None) -> None:
        super().__init__(pivot)
        self.words = words.format(*map(formula_text, parts))


class Stretch(NamedTuple):
    lo: Edge
    hi: Edge

    def holding(self, z: sy.Expr, strictly: bool = False) -> Condition:
        ends = ((op, end) for op, end in zip("><", self, strict=True) if not end.place.is_infinite)
        return AllOf(
            *(Relation(op + "=" * (e.is_closed and not strictly), z, e.place) for op, e in ends)
        )

    @classmethod
    def between(cls, lo: sy.Expr, hi: sy.Expr) -> "Stretch":
        return cls(Edge(lo, False), Edge(hi, False))

    def text(self, x: sy.Symbol) -> str:
        lo, hi = (
            None if end.place.is_infinite else (formula_text(end.place), "=" * end.is_closed)
            for end in self
        )
        below, above = f"{lo[0]} <{lo[1]} " if lo else "", f" <{hi[1]} {hi[0]}" if hi else ""
        return f"for {below}{x.name}{above}" if lo or hi else "everywhere"


class Law(NamedTuple):
    """It holds for each x in the stretch."""

    states: Condition
    x: sy.Symbol
    stretch: Stretch


class Trend(NamedTuple):
    """f(x) op f(later), for any x < later in the stretch."""

    op: str
    f: sy.Expr
    x: sy.Symbol
    stretch: Stretch


@dataclass
class Knowledge:
    """A function is `smooth` on a stretch: it has so many continuous derivatives there.

    What is `granted` is true as it was typed. Formulas that stand for functions are in Z. A
    derivative with a `stand_in` is written through a new function, as h' is through H, and
    `meanings` undo that. `limits` are finite, and go by a formula, a place and a side. The
    `integrable` pieces converge absolutely. For a reader, formulas have `names`, and ranges have
    `variables`.
    """

    smooth: dict[sy.Symbol, tuple[Stretch, int]] = field(default_factory=dict)
    granted: set[Condition] = field(default_factory=set)
    laws: list[Law] = field(default_factory=list)
    trends: list[Trend] = field(default_factory=list)
    limits: dict[tuple[sy.Expr, sy.Expr, int], sy.Expr] = field(default_factory=dict)
    slow: set[tuple[sy.Symbol, sy.Expr]] = field(default_factory=set)
    integrable: list[Piece] = field(default_factory=list)
    stand_ins: dict[Arbitrary, sy.Expr] = field(default_factory=dict)
    meanings: dict[sy.Symbol, sy.Expr] = field(default_factory=dict)
    suprema: dict[tuple[sy.Expr, sy.Expr, sy.Expr], sy.Expr] = field(default_factory=dict)
    names: dict[sy.Expr, str] = field(default_factory=dict)
    variables: dict[tuple[sy.Expr, sy.Expr], str] = field(default_factory=dict)

    def add_law(self, states: Condition, x: sy.Symbol, stretch: Stretch) -> None:
        self.laws += (Law(part, x, stretch) for part in conjuncts(states) if part.has(Arbitrary))

    def new_function(self, name: str, stretch: Stretch) -> sy.Symbol:
        """A continuous one."""
        function = sy.Dummy(name)
        self.smooth[function] = stretch, 0
        return function


class Pointwise(Prover):
    """Each value of an unknown function, and each resolved term, is a real number with some facts.

    `base` holds throughout.
    """

    def __init__(self, base: Region, evaluate: Evaluate | None, glances: bool = True) -> None:
        super().__init__(evaluate=evaluate, glances=glances)
        self.base, self.knowledge = base, Knowledge()
        self._masks: dict[sy.Expr, sy.Symbol] = {}

    def prove(self, goal: Condition, region: Region, depth: int = DEPTH) -> bool:
        if not goal.has(Arbitrary):
            if super().prove(goal, self._plain(region), depth):
                return True
            more = (c for c in region.conditions if depth or c not in self.base.conditions)
            if not AllOf(*more).has(Arbitrary):
                return False
        plainly = super().prove
        return all(plainly(*self._grounded(part, region), depth) for part in conjuncts(goal))

    def sign(self, expr: sy.Expr, region: Region) -> int | None:
        if not expr.has(Arbitrary):
            return super().sign(expr, self._plain(region))
        return self.once(self._sign_with_facts, expr, region)

    def _sign_with_facts(self, expr: sy.Expr, region: Region) -> int | None:
        if expr.is_Mul and None not in (signs := [self.sign(f, region) for f in expr.args]):
            return int(sy.Mul(*signs))
        return super().sign(*self._grounded(expr, region))

    def _plain(self, region: Region) -> Region:
        return region.keeping(c for c in region.conditions if not c.has(Arbitrary))

    def _grounded(self, f: sy.Basic, region: Region) -> tuple[Any, Region]:
        # `around` may have left out what bears on f only through a law.
        region = Region(self.base.conditions, region.integers | self.base.integers).given(
            *region.conditions
        )
        plain = Premises(self, self._plain(region))
        seen = _outer(f)
        said = [c for c in region.conditions if c.has(Arbitrary)]
        local = [c for c in said if not seen or c not in self.base.conditions]
        names = self._linked(sy.Tuple(*seen, *local).free_symbols)
        said = [c for c in said if c.free_symbols & names & self.knowledge.smooth.keys()]
        calls = [c for c in _outer(sy.Tuple(f, *said)) if isinstance(c, Arbitrary)]
        facts = [*said, *self._at_places(calls, names, plain)]
        for term in (term for term in seen if isinstance(term, Integral)):
            facts += self.once(signs_of, term, Premises(self, region))
        everything = sy.Tuple(f, *facts)
        facts += _congruences(everything, plain)
        masks = {part: self._mask(part) for part in _outer(everything)}
        return substitute(f, masks), plain.region.given(*(fact.at(masks) for fact in facts))

    def _mask(self, part: sy.Expr) -> sy.Symbol:
        if part not in self._masks:
            self._masks[part] = sy.Dummy(formula_text(part), real=True)
        return self._masks[part]

    def _linked(self, names: set[sy.Symbol]) -> set[sy.Symbol]:
        """With the functions that a law ties to these."""
        known = self.knowledge
        formulas = (*(law.states for law in known.laws), *(trend.f for trend in known.trends))
        groups = (f.free_symbols & known.smooth.keys() for f in formulas)
        more = names.union(*(group for group in groups if group & names))
        return names if more == names else self._linked(more)

    def _at_places(
        self, calls: list[Arbitrary], names: set[sy.Symbol], at: Premises
    ) -> Iterator[Condition]:
        places = [*dict.fromkeys(call.place for call in calls)]
        functions = names & self.knowledge.smooth.keys()
        for states, x, stretch in self.knowledge.laws:
            for z in places if states.free_symbols & functions else ():
                yield from _implied(stretch.holding(z), states, {x: z}, at)
        for op, f, x, stretch in self.knowledge.trends:
            later = sy.Dummy(real=True)
            for z, other in permutations(places, 2) if f.free_symbols & functions else ():
                order = Relation("<=" if "=" in op else "<", z, other)
                premise = AllOf(order, stretch.holding(z), stretch.holding(other))
                step = Relation(op, f, substitute(f, {x: later}))
                yield from _implied(premise, step, {x: z, later: other}, at)


def _implied(
    premise: Condition, then: Condition, values: dict[sy.Expr, sy.Expr], at: Premises
) -> list[Condition]:
    """The conclusion has a value wherever the premise holds."""
    rest = [part for part in conjuncts(premise) if part.has(Arbitrary) or not at.holds(part)]
    if any(not part.has(Arbitrary) and at.holds(part.negated()) for part in rest):
        return []
    found = then.at(values)
    return [AnyOf(AllOf(*rest).negated(), found) if rest else found]


def _congruences(f: sy.Basic, at: Premises) -> Iterator[Condition]:
    """Equal arguments give equal values."""
    calls = (call for call in _outer(f) if isinstance(call, Arbitrary))
    for one, other in combinations(calls, 2):
        gap = one.place - other.place
        if one.at(other.place) == other and (gap.has(Arbitrary) or not at.known_sign(gap)):
            yield AnyOf(Relation("!=", gap), Relation("==", one, other))


def _outer(f: sy.Basic) -> list[sy.Expr]:
    """The terms that hold an unknown function, and the calls outside them."""
    terms = [term for term in terms_in(f) if term.has(Arbitrary)]
    blanks = {term: sy.Dummy(real=True) for term in terms}
    back = {blank: term for term, blank in blanks.items()}
    return [*terms, *(call.xreplace(back) for call in calls_in(f.xreplace(blanks)))]


def signs_of(term: Term, at: Premises) -> list[Relation]:
    """Of a resolved integral, from its integrand's."""
    piece = Piece.of(term, at)
    inside = piece.inside(at)
    f = inside.quietly(unsigned_part, piece.f, piece.x, inside)
    if sign := inside.known_sign(f):
        return [Relation(">" if sign > 0 else "<", term)]
    return [Relation(op, term) for op in (">=", "<=") if inside.holds(Relation(op, f))]


def knowledge(at: Premises) -> Knowledge:
    assert isinstance(at.prover, Pointwise)
    return at.prover.knowledge


def need(at: Premises, *conditions: Condition, depth: int = 1) -> None:
    for part in conjuncts(AllOf(*conditions)):
        if not at.holds(part, depth=depth):
            first = next(part.relations(), None)
            shown = first if first is not None and part.has(sy.floor) else part
            raise OpenError("{}", shown, pivot=None if first is None else first.gap)
