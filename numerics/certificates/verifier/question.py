"""A family of priors and the region of its parameters, p among them; and boxes in that region."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, product

import sympy as sy

from ....theory.claims.claim import Claim
from ....theory.claims.problem import read_problem
from ....theory.errors import InputError
from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts, is_rational
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_truth
from ....theory.formulas.symbols import KAPPA, P, named
from ....theory.formulas.terms import Term
from ....theory.minimax.existence import finite_marginal
from ....theory.priors.ends import order_at
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.priors.split import join, monomial_part
from ...enclosures.region import Region
from ...enclosures.solver import solve
from ...enclosures.typed_ranges import typed_ranges

Span = tuple[sy.Expr, sy.Expr]  # Closed, where its ends are finite.
Box = Mapping[sy.Symbol, Span]

_MOST_TRIED = 2_000
INSIDE = AllOf(Relation(">", KAPPA), Relation("<", KAPPA, 1))


def read_condition(text: str) -> Condition:
    """In a prior's own symbols. Where it is undefined, it does not hold."""
    (hypothesis,) = read_problem(Claim(states="0 == 0", given=(text,))).hypotheses
    if hypothesis.condition.has(Term):
        raise InputError(f"a condition must be in closed form; got {text!r}")
    return hypothesis.condition.at({x: named(x.name) for x in hypothesis.condition.free_symbols})


@dataclass(frozen=True)
class Question:
    """It is about each point that meets the `conditions`, and at which the estimator exists."""

    prior: Prior
    conditions: tuple[Condition, ...]

    @cached_property
    def names(self) -> list[sy.Symbol]:
        return [P, *(named(name) for name in self.prior.parameters if name != P.name)]

    @cached_property
    def presumed(self) -> AllOf:
        """What a, b and the orders of h take for granted, and the conditions do not imply.

        A prior outside it may well exist, so a proof for a box must show it.
        """
        finite, known = finite_marginal(self.prior), (*self.conditions, *self._ranges)
        needs = dict.fromkeys((*self.prior.presumed, *(finite.presumed if finite else ())))
        return AllOf(*(n for n in needs if solve((*known, n.negated()), frozenset()) != "none"))

    @cached_property
    def _ranges(self) -> list[Condition]:
        return [Relation(">=", P, 1), *typed_ranges(self.prior)]

    @cached_property
    def existence(self) -> list[Condition]:
        """The family's ranges and a finite marginal. A result shows those that add anything."""
        finite = finite_marginal(self.prior)
        marginal = conjuncts(finite.condition) if finite else []
        if self.presumed.args:
            marginal = [AnyOf(need, *self.presumed.negated().args) for need in marginal]
        return [*dict.fromkeys((*self._ranges, *marginal))]

    @cached_property
    def region(self) -> Region:
        whole = Region((), frozenset({P}))
        return whole.given(*self.conditions, *self.existence)

    @cached_property
    def shape(self) -> Prior:
        """The same density up to a constant, with h's powers of kappa and 1 - kappa in a and b."""
        more_a, more_b, h = monomial_part(self.prior.split_h)
        orders = (order_at(h, end) for end in (0, 1))  # A power may only make up for the rest.
        is_movable = (self.prior.b + more_b).is_positive is not False
        if more_a == more_b == 0 or not (is_movable and all(o and o.power == 0 for o in orders)):
            return self.prior
        return u_shaped(self.prior.a + more_a, self.prior.b + more_b, join(h))

    def unstated(self) -> Iterator[Condition]:
        """Those of `existence` that do not follow from the conditions, and from one another."""
        known = [Relation(">=", P, 1), *self.conditions]
        for need in self.existence:
            if solve((*known, need.negated()), self.region.integers) != "none":
                known.append(need)
                yield need

    def has_a_point(self, boxes: Iterable[Box]) -> bool:
        """z3 decides that for algebraic conditions. Others need a point that is checked."""
        region, whole = self.region, AllOf(*self.region.conditions)
        found = solve(region.conditions, region.integers)
        if found != "unknown" and is_rational(whole.replace(_is_low_root, lambda root: root.base)):
            return found != "none"
        rows = (
            zip(b, row, strict=True) for b in boxes for row in product(*map(_tried, b.values()))
        )
        for start in islice(
            chain([] if isinstance(found, str) else [found.items()], rows), _MOST_TRIED
        ):
            point = dict(start)
            for relation, x, c, rest in region.linear():
                if relation.op == "==" and x != P:
                    point[x] = substitute(-rest / c, point)
            is_met = constant_truth(whole.at(point))
            if is_met and point.get(P, sy.S.One).is_Integer:
                return True
        return False

    def within(self, box: Box) -> Region:
        return self.region.given(*edges(box))


def _is_low_root(part: sy.Basic) -> bool:
    return bool(part.is_Pow and part.exp.is_Rational and 1 < part.exp.q <= 3)


def _tried(span: Span) -> list[sy.Expr]:
    """Its finite ends, and places inside."""
    lo, hi = span
    inner = (
        [(lo + hi) / 2] if lo.is_finite and hi.is_finite else [lo + 1, lo + 100, hi - 1, sy.S.One]
    )
    return [x for x in dict.fromkeys((lo, hi, *inner)) if x.is_finite]


def edges(box: Box) -> list[Condition]:
    lows = (Relation(">=", x, lo) for x, (lo, _) in box.items() if lo.is_finite)
    return [*lows, *(Relation("<=", x, hi) for x, (_, hi) in box.items() if hi.is_finite)]


def pinned(box: Box) -> dict[sy.Symbol, sy.Expr]:
    return {x: lo for x, (lo, hi) in box.items() if lo == hi}


def follows(goal: Condition, question: Question, box: Box, *more: Condition) -> bool:
    """Whether z3 proves the goal at each point of the region in the box, for every real p there."""
    if isinstance(goal, Relation) and goal.gap == 0 and 0 in goal.signs:
        return True
    conditions: Iterable[Condition] = (*question.within(box).conditions, *more, goal.negated())
    values = pinned(box)
    return solve((substitute(c, values) for c in conditions), frozenset()) == "none"
