"""Prove a condition from facts; and that given functions meet a claim's hypotheses on its own."""

from collections.abc import Mapping, Sequence

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.claims.grammar import finite
from .....theory.claims.unknowns import General, Slow
from .....theory.errors import UndefinedError
from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import AllOf, AnyOf, Condition, Monotone, Relation, conjuncts
from .....theory.formulas.domains import domain
from .....theory.formulas.terms import Binder, Eventually, Limit, Slope, Sum, Term, terms_in
from ....enclosures.region import Edge
from ..analysis.pieces import fresh
from ..infinities import without_infinities
from ..proof import DEPTH
from ..reasoner import Premises
from .combination import follows
from .ends import Approach
from .forms import require_continuous, slope
from .knowledge import Law, OpenError, Stretch, Trend, knowledge
from .stretches import laws_of, smooth_on
from .trends import is_monotone
from .values import approaches

Values = Mapping[sy.Expr, sy.Expr]


def establish(goal: Condition, facts: Sequence[Condition], at: Premises) -> None:
    """Wherever it has a value. A relation whose terms are out of reach counts as false."""
    obstacles: list[NoGermError] = []

    def settled(relation: Relation) -> Condition:
        try:
            return without_infinities(at.resolved(relation))
        except NoGermError as obstacle:
            obstacles.append(obstacle)
        except UndefinedError:
            pass
        return AnyOf()

    for part in (part for part in conjuncts(goal) if part not in knowledge(at).granted):
        is_plain = not part.has(Arbitrary)
        if is_plain and not part.has(Term) and at.proves(part, DEPTH):
            continue
        obstacles.clear()
        if at.attempt(lambda part=part: follows(part.mapped(settled), facts, at)):
            continue
        if not (is_plain and part.has(Term) and at.proves(part, DEPTH)):
            for obstacle in (own for own in obstacles if isinstance(own, OpenError)):
                raise obstacle
            pivots = [own.constant for own in obstacles] + [r.gap for r in part.relations()]
            raise OpenError("{}", part, pivot=next(iter(pivots), None))


def placed(stretch: Stretch, values: Values) -> Stretch:
    return Stretch(*(Edge(instance(place, values), is_closed) for place, is_closed in stretch))


def being_real(f: sy.Expr) -> list[Condition]:
    """What a formula needs to be a real number. A term keeps only the needs of its own variable."""
    needs = _domain_throughout(f)
    return [*needs, *finite(f).args] if f.has(Term, sy.oo, -sy.oo) else needs


def _domain_throughout(f: sy.Basic) -> list[Condition]:
    inner = (
        need
        for term in terms_in(f)
        for part in term.args
        if isinstance(part, sy.Expr)
        for need in _domain_throughout(part)
        if not (isinstance(term, Binder) and term.args[1] in need.free_symbols)
    )
    return [*inner, *domain(f)]


def has_values(f: sy.Basic, values: Values, bodies: Values, at: Premises) -> Condition:
    """That each body is defined where it is called, as an unknown function is beyond its range."""
    if not any(being_real(bodies[own]) for own in f.free_symbols & bodies.keys()):
        return AllOf()
    outer = f.args[3:5] if isinstance(f, Binder) else f.args
    needs = [has_values(part, values, bodies, at) for part in outer]
    if isinstance(f, Binder):
        needs.append(_has_values_inside(f, values, bodies, at))
    elif isinstance(f, Arbitrary) and f.function in bodies:
        place = instance(f.place, values, bodies)
        needs += (instance(need, {Z: place}) for need in being_real(bodies[f.function]))
    return AllOf(*dict.fromkeys(conjuncts(AllOf(*needs))))


def _has_values_inside(term: Binder, values: Values, bodies: Values, at: Premises) -> Condition:
    """A new name stands for each value that the bound one takes."""
    body, bound, inside = term.args[:3]
    places = [instance(place, values, bodies) for place in term.args[3:5]]
    x = places[0] if isinstance(term, Slope) else sy.Dummy(bound.name, real=True)
    needs = has_values(sy.Tuple(body, inside), {**values, bound: x}, bodies, at)
    if isinstance(term, Slope) or not needs.args:
        return needs
    if isinstance(term, Limit | Eventually):
        limit = Limit(sy.S.Zero, bound, instance(inside, values, bodies), *places)
        tried = [*needs.args, *(Relation(op, x, end) for op in "<>" for end in (0, 1))]
        ranges = [AllOf(*filter(way.eventually, tried)) for way in approaches(limit, at, x)]
    else:
        is_closed = isinstance(term, Sum)
        ends = [Edge(place, is_closed) for place in places]
        orders = (own for own in (ends, ends[::-1]) if sy.oo not in (own[0].place, -own[1].place))
        ranges = [Stretch(*own).holding(x) for own in orders]
    return AllOf(*(AnyOf(own.negated(), needs) for own in ranges))


def require_functions(
    general: General, values: Values, bodies: Values, facts: Sequence[Condition], at: Premises
) -> None:
    """That these bodies are as smooth as the claim's functions, and obey its laws."""
    x = fresh("x", at, *values.values(), *bodies.values())
    for unknown in general.unknowns:
        stretch, order = smooth_on(unknown, general)
        whole = at.given(placed(stretch, values).holding(x))
        body = instance(Arbitrary(unknown.name, 0, x), {}, bodies)
        if body.has(Term, sy.oo, -sy.oo):
            establish(AllOf(*being_real(body)), facts, whole)
        f = whole.resolved(body)
        for _ in range(order):
            f = slope(f, x, whole)
        require_continuous(f, x, whole)
    for states, own, stretch in laws_of(general):
        there = {**values, own: x}
        states = AllOf(has_values(states, there, bodies, at), instance(states, there, bodies))
        _require_law(Law(states, x, placed(stretch, values)), facts, at)


def _require_law(law: Law, facts: Sequence[Condition], at: Premises) -> None:
    states, x, stretch = law
    inside = at.given(stretch.holding(x))
    for part in conjuncts(states):
        if isinstance(part, Slow):
            if not at.attempt(_is_slow, *part.args, at):
                raise OpenError("{} varies slowly", part.args[0])
        elif isinstance(part, Monotone):
            f = inside.resolved(part.args[1])
            if x in sy.Tuple(*f.atoms(Term)).free_symbols or not is_monotone(
                Trend(part.op, f, x, stretch), at
            ):
                raise OpenError(f"{{}} is {part.args[0].name.replace('_', ' ')}", part.args[1])
        else:
            establish(part, facts, inside)


def _is_slow(f: sy.Expr, x: sy.Symbol, place: sy.Expr, at: Premises) -> bool:
    way = Approach(x, place, -1 if place.is_infinite else 1, at)
    if isinstance(f, Arbitrary):
        return f.place == x and way.is_slow(f)
    near = way.near(f).given(Relation(">", x))
    f = near.resolved(f)
    is_positive = way.eventually(Relation(">", f)) or near.known_sign(f) == 1
    return is_positive and way.limit(x * slope(f, x, near) / f) == 0
