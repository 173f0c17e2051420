"""A supremum up to a moving end is one more unknown function, with the laws of a supremum."""

import sympy as sy

from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import Relation
from .....theory.formulas.terms import Supremum
from ....enclosures.region import Edge
from ..analysis.pieces import fresh
from ..reasoner import Premises
from .ends import Approach
from .forms import is_continuous, moving, require_continuous, require_met
from .knowledge import OpenError, Pointwise, Stretch, Trend, knowledge, need
from .trends import way_of

SUPREMUM = "the laws of a supremum"


def running_supremum(term: Supremum, at: Premises) -> sy.Expr:
    assert isinstance(at.prover, Pointwise)
    body, bound, needs, lo, hi = term.args
    known, base = knowledge(at), Premises(at.prover, at.prover.base)
    top = _farthest(hi, at, set())
    key = instance(sy.Tuple(body, needs), {bound: Z}), lo, top
    if not _is_fixed(sy.Tuple(*key)):
        raise OpenError("{} is finite", term)
    if key not in known.suprema:
        known.suprema[key] = _defined(term, top, base)
    value = known.suprema[key]
    (call,) = value.atoms(Arbitrary)
    if hi.is_infinite:
        raise OpenError("{} is finite; give the supremum a finite end", term)
    need(at, known.smooth[call.function][0].holding(hi))
    return instance(value, {Z: hi})


def _farthest(z: sy.Expr, at: Premises, seen: set[sy.Expr]) -> sy.Expr:
    """A proposal: how far it may go."""
    if not z.is_Symbol:
        return z
    edges = [edge.place for edge in at.region.edges(z)[1] if edge.place not in seen]
    found = [_farthest(place, at, {z, *seen}) for place in edges]
    found += [place for place in edges if _is_fixed(place)]
    return min(found, key=lambda place: not place.is_Rational, default=sy.oo)


def _is_fixed(f: sy.Basic) -> bool:
    """Whether it is free of the variables of the integrals around it."""
    functions = {call.function for call in f.atoms(Arbitrary)}
    return not any(x.is_Dummy for x in f.free_symbols - functions - {Z})


def _defined(term: Supremum, top: sy.Expr, at: Premises) -> sy.Expr:
    body, bound, needs, lo, _ = term.args
    x, known = fresh(bound.name, at, term), knowledge(at)
    span = Stretch.between(lo, top)
    inside = at.given(span.holding(x))
    require_met(instance(needs, {bound: x}), inside)
    f = inside.resolved(instance(body, {bound: x}))
    require_continuous(f, x, inside)
    start, finish = Approach(x, lo, 1, at), Approach(x, top, -1, at)
    if not start.is_bounded(f):
        raise OpenError("{} is bounded as {} tends to {}", f, x, lo)
    stretch = span._replace(hi=Edge(top, not top.is_infinite and finish.is_bounded(f)))
    span = stretch if is_continuous(f, x, at.given(stretch.holding(x))) else span

    running = Supremum(*term.args[:4], Z)
    way = -1 if -running in known.names else 1
    name = known.names.get(way * running) or known.names.get(term) or f"S{len(known.suprema) + 1}"
    own = Arbitrary(known.new_function(name, stretch), 0, x)
    value = way * own
    if name not in known.names.values():
        at.by(SUPREMUM, "Let {} = {}", own, instance(running, {Z: x}))
    known.add_law(Relation(">=", value, f), x, span)
    known.trends.append(Trend("<=" if way > 0 else ">=", own, x, stretch))
    first = at.attempt(start.limit, f)
    if first is not None:
        known.limits[own.at(Z), lo, 1] = way * first
        known.add_law(Relation(">=", value, first), x, stretch)
    trend = way_of(f, x, span, at)
    if trend in (0, 1):
        known.add_law(Relation("==", value, f), x, span)
    elif trend and first is not None:
        known.add_law(Relation("==", value, first), x, stretch)
    for edge in _constants(f, x, at):
        if inside.holds(Relation("<=", f, edge)):
            known.add_law(Relation("<=", value, edge), x, stretch)
    return way * own.at(Z)


def _constants(f: sy.Expr, x: sy.Symbol, at: Premises) -> list[sy.Expr]:
    """The sides of the laws on its functions that are free of the variable."""
    functions = {call.function for call in moving(f, x)}
    laws = (law for law in knowledge(at).laws if law.states.free_symbols & functions)
    sides = (
        side
        for states, own, _ in laws
        for relation in states.relations()
        for side in (relation.left, relation.right)
        if own not in side.free_symbols and not side.has(Arbitrary)
    )
    return [*dict.fromkeys(way * side for side in sides for way in (1, -1))]
