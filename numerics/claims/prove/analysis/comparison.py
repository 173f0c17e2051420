"""Relations between finite terms: from their signs, their integrands, or bounds on each."""

from collections.abc import Iterator
from itertools import islice, product

import sympy as sy

from .....theory.formulas.conditions import AllOf, Condition, Relation
from .....theory.formulas.domains import derivative, domain, kinks
from .....theory.formulas.functions import substitute
from .....theory.formulas.products import unsigned_part
from .....theory.formulas.terms import Integral, Sum, Supremum, Term, terms_in
from .....theory.precision import working_precision
from ....arithmetic.closed_forms import LADDER, rational
from ..infinities import has_infinity
from ..plausible import is_plausible
from ..reasoner import Premises
from .bounds import Bound, bounds
from .linearity import aligned, by_range, linear_parts, masked
from .pieces import Piece
from .sums import indices
from .vouched import enclosure

COMPARISON = "comparison of integrands"
_MOST_TERMS, _MOST_BOUNDS, _MOST_CHOICES = 3, 60, 40


def with_facts(f: sy.Basic, at: Premises) -> tuple[sy.Basic, Premises, dict[sy.Expr, sy.Expr]]:
    """A name for each term, with its sign and, if it has no names of its own, its enclosure."""
    hidden, terms = masked(f, at)
    for name, term in terms.items():
        at = at.given(
            *(Relation(op, name, edge) for op, edge in at.once(_facts, term, at.around(term)))
        )
    return hidden, at, terms


def _facts(term: Term, at: Premises) -> list[tuple[str, sy.Expr]]:
    if (ball := enclosure(term, at)) is not None:
        at.prover.has_enclosed = True
        with working_precision(LADDER[0]):
            return [(">=", rational(ball.lower())), ("<=", rational(ball.upper()))]
    if not isinstance(term, Integral | Sum):
        return []
    piece = Piece.of(term, at)
    inside = indices(piece, at) if isinstance(term, Sum) else piece.inside(at)
    if sign := inside.known_sign(piece.f):
        has_terms = (
            isinstance(term, Integral)
            or piece.hi == sy.oo
            or at.holds(Relation("<=", piece.lo, piece.hi))
        )
        return [((">" if sign > 0 else "<") + ("" if has_terms else "="), sy.S.Zero)]
    return [(op, sy.S.Zero) for op in (">=", "<=") if inside.holds(Relation(op, piece.f))]


def by_facts(goal: Condition, at: Premises) -> bool:
    hidden, known, _ = with_facts(goal, at)
    return known.proves(hidden, 0) and at.by(COMPARISON)


def by_integrands(goal: Relation, at: Premises, depth: int) -> bool:
    """A linear relation holds if it does between the integrands on each range."""
    if goal.op == "!=" or (parts := linear_parts(aligned(goal.gap, at), at)) is None:
        return False
    factors, rest, bottom = parts
    if not (way := at.known_sign(bottom)) or not all(
        isinstance(t, Integral | Sum) for t in factors
    ):
        return False
    weak, is_strict = "==" if goal.op == "==" else ">=", 0 not in goal.signs
    ranges = []
    for piece, inside, integrands in by_range(tuple(factors), at, goal):
        f = way * sy.Add(*(factors[term] * g for term, g in integrands.items()))
        is_sum = isinstance(next(iter(integrands)), Sum)
        ranges.append((f, piece.x, inside, piece.hi - piece.lo + (1 if is_sum else 0)))
    if not ranges:
        return False
    (first, x, inside, length), *others = ranges
    has_points = at.known_sign(length) == 1
    plans = [(first, way * rest)]
    if rest != 0 and not length.has(sy.oo) and has_points:
        plans.append((first + way * rest / length, sy.S.Zero))
    for f, left_over in plans:
        for own, op in ((">", weak), (weak, ">")) if is_strict else ((weak, weak),):
            goals = [
                (Relation(op, left_over), at),
                (Relation(own, unsigned_part(f, x, inside)), inside),
                *((Relation(weak, unsigned_part(g, t, where)), where) for g, t, where, _ in others),
            ]
            if (own == ">" and not has_points) or not all(
                is_plausible(g, where.region) for g, where in goals
            ):
                continue
            if at.attempt(
                lambda goals=goals: (
                    at.by(COMPARISON, "It is enough that {} throughout the range", goals[1][0])
                    and all(where.proves(g, depth) for g, where in goals)
                )
            ):
                return True
    return False


def by_every_value(goal: Relation, at: Premises, depth: int) -> bool:
    """A supremum is at most what bounds each value."""
    parts = linear_parts(goal.gap, at)
    if goal.op not in ("<=", ">=") or parts is None or parts[2] != 1:
        return False
    for term, factor in parts[0].items():
        if isinstance(term, Supremum) and at.holds(Relation("<=", factor)):
            piece = Piece.of(term, at, goal)
            return piece.inside(at).proves(_replaced(goal, {term: piece.f}, at), depth)
    return False


def _replaced(f: sy.Basic, values: dict[Term, sy.Expr], at: Premises) -> sy.Basic:
    """Not inside another term, which may vary with them in any way."""
    hidden, terms = masked(f, at)
    return substitute(hidden, {name: values.get(term, term) for name, term in terms.items()})


def by_bounds(goal: Relation, at: Premises, depth: int) -> bool:
    """Where the gap is monotone in a term, a bound may take the term's place."""
    if goal.op in ("==", "!=") or len(terms_in(goal)) > _MOST_TERMS:
        return False
    for kink in goal.gap.atoms(sy.Abs):
        if kink.has(Term):
            name = sy.Dummy(real=True)
            slope = derivative(substitute(goal.gap, {kink: name}), name)
            if not slope.has(name) and at.known_sign(slope) == -1:
                return all(
                    at.proves(goal.at({kink: side * kink.args[0]}), depth + 1) for side in (1, -1)
                )
    gap, known, terms = with_facts(goal.gap, at)
    if not known.holds(*domain(gap)) or not all(
        known.known_sign(k) for name in terms for k in kinks(gap, name)
    ):
        return False
    options = []
    for name, term in terms.items():
        way = known.known_sign(derivative(gap, name)) or 0
        found = _usable(term, -way, name, terms, known, at) if way else ()
        options.append([*((term, way, bound) for bound in found), None])
    for choice in islice(product(*options), _MOST_CHOICES):
        used = [entry for entry in choice if entry]
        weaker = _replaced(goal.gap, {term: bound.value for term, _, bound in used}, at)
        is_strict = 0 not in goal.signs and not any(bound.is_strict for _, _, bound in used)
        enough = Relation(">" if is_strict else ">=", weaker)
        if (
            used
            and is_plausible(enough, at.region)
            and at.attempt(_is_enough, enough, used, at, depth)
        ):
            return True
    return False


def _is_enough(
    goal: Relation, used: list[tuple[Term, int, Bound]], at: Premises, depth: int
) -> bool:
    for term, way, bound in used:
        op = (">" if way > 0 else "<") + ("" if bound.is_strict else "=")
        at.by(COMPARISON, "{} {} {}, as {}", term, op, bound.value, bound.reason)
    return by_facts(goal, at) if goal.has(Term) else at.proves(goal, depth)


def _usable(
    term: Term,
    way: int,
    name: sy.Symbol,
    terms: dict[sy.Expr, sy.Expr],
    known: Premises,
    at: Premises,
) -> Iterator[Bound]:
    """Bounds in closed form, or in the goal's other terms, that obey the term's own facts."""
    facts = AllOf(*(fact for fact in known.region.conditions if fact.free_symbols == {name}))
    seen = set()
    for bound in islice(bounds(term, way, at), _MOST_BOUNDS):
        value = at.attempt(at.quietly, _closed, bound.value, at, or_cases=isinstance(term, Sum))
        if value is None or value in seen or not set(terms_in(value)) <= {*terms.values()} - {term}:
            continue
        seen.add(value)
        if not has_infinity(value) and at.holds(facts.at({name: value})):
            yield bound._replace(value=value)


def _closed(f: sy.Expr, at: Premises) -> sy.Expr:
    return at.closed(at.resolved(f))
