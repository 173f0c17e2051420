"""A goal as conditions to hold at each point of a region. Monotonicity is about pairs of points."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy as sy

from ...theory.formulas.conditions import AllOf, Condition, Monotone, Relation, conjuncts
from ...theory.formulas.domains import STEPS, kinks
from ...theory.formulas.functions import substitute
from ...theory.formulas.terms import Eventually, Limit, Sum, Supremum, Term
from ..arithmetic.closed_forms import Point
from ..enclosures.region import Region
from .prove.analysis.extrema import has_a_moving_body
from .prove.inequalities.monotone import monotone
from .prove.proof import Prover
from .prove.reasoner import BOXES, Premises

_CLOSENESS = (0, 1, 2, 3, 4, 6, 9, 12, 20, 40, 100)

_FIRST_TERMS = 13

Names = Collection[sy.Symbol]


@dataclass(frozen=True)
class Task:
    """`needs` must hold for the condition to mean anything. `pair` is (f, x, a later x)."""

    condition: Condition
    needs: tuple[Condition, ...]
    region: Region
    pair: tuple[sy.Expr, sy.Symbol, sy.Symbol] | None = None

    @cached_property
    def symbols(self) -> set[sy.Symbol]:
        return {*AllOf(self.condition, *self.needs).free_symbols, *(self.pair or ())[1:]}

    @cached_property
    def is_costly(self) -> bool:
        return bool(AllOf(self.condition, *self.needs, *self.region.conditions).has(Term))

    @property
    def has_slow_limit(self) -> bool:
        """Then a value at one point costs as much as a proof for all."""
        limits = self.condition.atoms(Limit, Eventually)
        return any(term.args[0].has(Term) or len(term.bound_symbols) > 1 for term in limits)

    def marks(self) -> list[sy.Expr]:
        """Expressions at whose zeros the statement may be undefined, or change its form."""
        edges = [r.gap for r in AllOf(*self.needs).relations() if not r.has(Term, sy.floor)]
        sides = [side for r in self.condition.relations() for side in (r.left, r.right)]
        bends = [k for side in sides for x in sorted(self.symbols, key=str) for k in kinks(side, x)]
        return list(dict.fromkeys([*edges, *bends, *self.edges_of_terms]))

    @cached_property
    def edges_of_terms(self) -> list[sy.Expr]:
        """Where one of a sum's first terms, or its last, may have no value."""
        edges = []
        for series in sy.ordered(AllOf(self.condition, *self.needs).atoms(Sum)):
            _, j, needs, lo, hi = series.args
            gaps = [r.gap for r in needs.relations() if r.op == "!=" and not r.has(Term, sy.floor)]
            indices = [lo + n for n in range(_FIRST_TERMS)] + ([hi] if hi != sy.oo else [])
            edges += [substitute(gap, {j: n}) for gap in gaps for n in indices]
        return [edge for edge in edges if set() < edge.free_symbols <= self.symbols]

    def is_proved_by(self, prover: Prover) -> bool:
        if not prover.prove(AllOf(*self.needs), self.region):
            return False
        # How the needs were met matters only if it weakens the evidence.
        prover.steps = [step for step in prover.steps if step.method == BOXES][:1]
        at = Premises(prover, self.region.closed())
        if self.pair and at.attempt(monotone, self.condition.args[0].name, *self.pair, at):
            return True
        return prover.prove(self.condition, self.region)

    def pairs_around(self, suspect: Point) -> list[Point]:
        """Ever closer pairs, at a point where the slope has the wrong sign or there is a pole."""
        if self.pair is None or self.pair[1] not in suspect:
            return []
        _, x, later = self.pair
        centre, scale = suspect[x], sy.S.One
        while centre.is_Rational and 0 < abs(centre) < scale:
            scale /= 10
        offsets = ((a * scale / 10**n, scale / 10**n) for n in _CLOSENESS for a in (0, -1))
        return [{**suspect, x: centre + a, later: centre + b} for a, b in offsets]


def primed(x: sy.Symbol) -> sy.Symbol:
    """No claim can use such a name for anything else."""
    return sy.Symbol(f"{x.name}'", real=True)


def _for_every_value(
    part: Condition, needs: tuple[Condition, ...], region: Region, taken: Names
) -> Task | None:
    """A bound on a supremum is a bound on each value, which the search can then look at."""
    if not isinstance(part, Relation) or part.op in ("==", "!="):
        return None
    small, large = (part.left, part.right)[:: 1 if "<" in part.op else -1]
    term, other = (small, large) if isinstance(small, Supremum) else (-large, small)
    if not isinstance(term, Supremum) or other.has(term) or term.args[0].has(*STEPS):
        return None
    f, bound, inside, lo, hi = term.args
    bases = (p.base for p in f.atoms(sy.Pow) if p.exp.has(bound) and not p.base.has(bound))
    may_jump_at_an_end = (has_a_moving_body(f, bound) and (lo, hi) != (-sy.oo, sy.oo)) or not all(
        Premises(Prover(), region.closed()).known_sign(base) for base in bases
    )
    if may_jump_at_an_end or not (hi - lo).is_extended_positive:
        return None
    x = sy.Symbol(bound.name, real=True)
    while x in {*taken, *AllOf(part, *needs, *region.conditions).free_symbols, *region.integers}:
        x = sy.Symbol(f"{x.name}_", real=True)
    ends = (Relation("<", *pair) for pair in ((lo, x), (x, hi)))
    own = (*(need for need in needs if not need.has(term)), *inside.at({bound: x}).args)
    between = region.given(*(end for end in ends if not end.has(sy.oo, -sy.oo)))
    return Task(part.at({term: substitute(f, {bound: x})}), own, between)


def tasks(
    condition: Condition, needs: tuple[Condition, ...], region: Region, taken: Names = ()
) -> Iterator[Task]:
    """A supremum's variable is freed under a name that is not `taken`."""
    parts = conjuncts(condition)
    plain = [part for part in parts if not isinstance(part, Monotone)]
    for part in [*plain]:
        if task := _for_every_value(part, needs, region, taken):
            yield task
            if 0 in part.signs:
                plain.remove(part)
    if plain or not parts:  # A word such as `proper` may be true outright.
        yield Task(AllOf(*plain), needs, region)
    for part in (part for part in parts if isinstance(part, Monotone)):
        _, f, x = part.args
        later = primed(x)
        moved = {x: later}
        integers = region.integers | ({later} if x in region.integers else set())
        both = (*region.conditions, *region.at(moved).conditions, Relation("<", x, later))
        yield Task(
            Relation(part.op, f, substitute(f, moved)),
            tuple(dict.fromkeys((*needs, *(substitute(need, moved) for need in needs)))),
            Region((), integers).given(*both),
            (f, x, later),
        )
