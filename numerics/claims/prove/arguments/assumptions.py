"""Take in hypotheses, and the conclusions of earlier claims. What cannot be used is left out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import sympy as sy

from .....theory.claims.unknowns import Slow
from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import AllOf, Condition, Monotone, Relation, conjuncts
from .....theory.formulas.domains import STEPS, domain
from .....theory.formulas.products import coefficients
from .....theory.formulas.terms import Integral, Limit, Opaque, Supremum, Term, terms_in
from ....enclosures.region import Edge
from ..analysis.pieces import ONE, ZERO, Piece, fresh
from ..infinities import has_infinity, without_infinities
from ..reasoner import ALGEBRA, OBSTACLES, Premises
from .ends import Approach
from .forms import moving, outside_terms, slope
from .knowledge import Law, Pointwise, Stretch, Trend, knowledge, signs_of
from .trends import is_monotone
from .values import approaches


def assume(laws: Sequence[Law], said: Sequence[Condition], at: Premises) -> list[Condition]:
    """Gives those of `said` that hold terms, resolved. Without terms they join the prover's base.

    What is needed to resolve a term comes first: signs, then limits and integrability.
    """
    parts = [Law(part, x, stretch) for states, x, stretch in laws for part in conjuncts(states)]
    said = [part for c in said for part in conjuncts(c) if not isinstance(part, Monotone)]
    knowledge(at).granted.update(said)
    early = [law for law in parts if not law.states.has(Term) and not _has_slope(law.states)]
    for law in early:
        _take_law(law, at)
    at = _with_plain([c for c in said if not _has_slope(c)], at)
    for formula in _subjects(parts, said, at):
        at.attempt(_stand_in, formula, at)
    rest = [law for law in parts if law not in early]
    for law in (law for law in rest if not law.states.has(Term)):
        _take_law(law, at)
    at = _with_plain(said, at)
    _from_slopes(at)
    for condition in said:
        at.attempt(_take_limit, condition, at)
    _slowness(at)
    for condition in sorted(said, key=lambda c: c.has(Supremum)):
        at.attempt(_take_integral, condition, at)
    for law in (law for law in rest if law.states.has(Term)):
        _take_law(law, at)
    facts = [at.quietly(at.attempt, resolved_fact, c, at) for c in said if _is_a_fact(c)]
    _with_plain([fact for fact in facts if fact is not None], at)
    return [
        part for fact in facts if fact is not None for part in conjuncts(fact) if part.has(Term)
    ]


def _is_a_fact(condition: Condition) -> bool:
    """About the size of a term, and not that it has a value."""
    return bool(condition.has(Term) and not has_infinity(condition))


def resolved_fact(condition: Condition, at: Premises) -> Condition | None:
    """A value of a prior that a claim speaks of needs no unfolding to be a real number."""
    found = at.attempt(at.resolved, condition)
    if found is None:
        terms = terms_in(condition)
        is_real = all(isinstance(term, Opaque) and not term.may_be_infinite for term in terms)
        return condition if is_real and not condition.has(Arbitrary) else None
    return None if has_infinity(found := without_infinities(found)) else found


def premises(prover: Pointwise) -> Premises:
    return Premises(prover, prover.base)


def _has_slope(f: sy.Basic) -> bool:
    return any(call.order for call in f.atoms(Arbitrary))


def _with_plain(said: Iterable[Condition], at: Premises) -> Premises:
    assert isinstance(at.prover, Pointwise)
    for condition in (c for whole in said for c in conjuncts(whole) if not c.has(Term)):
        if (found := at.attempt(at.resolved, condition)) is not None:
            at.prover.base = at.prover.base.given(found)
    return premises(at.prover)


def _take_law(law: Law, at: Premises) -> None:
    known, stretch = knowledge(at), law.stretch
    x = fresh(law.x.name, at, law.states)
    states, inside = instance(law.states, {law.x: x}), at.given(stretch.holding(x))
    if isinstance(states, Slow):
        call, _, place = states.args
        if isinstance(call, Arbitrary) and (call.order, call.place) == (0, x):
            known.slow.add((call.function, place))
        return
    with suppress(*OBSTACLES):
        if not isinstance(states, Monotone):
            found = without_infinities(inside.quietly(inside.resolved, states))
            if not (found.has(Term) or has_infinity(found)):
                known.add_law(found, x, stretch)
        elif not (f := inside.quietly(inside.resolved, states.args[1])).has(Term):
            _take_trend(Trend(states.op, f, x, stretch), at)


def _take_trend(trend: Trend, at: Premises) -> None:
    op, f, x, stretch = trend
    knowledge(at).trends.append(trend)
    within = Stretch.between(stretch.lo.place, stretch.hi.place)
    inside = at.given(within.holding(x))
    if (rise := inside.attempt(slope, f, x, inside)) is not None:
        knowledge(at).add_law(Relation(f"{op[0]}=", 0, rise), x, within)


def _from_slopes(at: Premises) -> None:
    """A function is monotone where its derivative keeps one sign."""
    known = knowledge(at)
    stretches = dict.fromkeys(law.stretch for law in known.laws if _has_slope(law.states))
    for name, (_, order) in [*known.smooth.items()]:
        for n, stretch in ((n, stretch) for n in range(order) for stretch in stretches):
            f = Arbitrary(name, n, x := fresh("x", at))
            if not any(instance(t.f, {t.x: x}) == f for t in known.trends):
                trends = (Trend(op, f, x, stretch) for op in ("<", ">", "<=", ">="))
                known.trends += islice((trend for trend in trends if is_monotone(trend, at)), 1)


def _subjects(laws: list[Law], said: list[Condition], at: Premises) -> list[sy.Expr]:
    """Formulas in Z of which a hypothesis speaks."""
    found = [*knowledge(at).names]
    for states, x, _ in laws:
        own = [states.args[1]] if isinstance(states, Monotone) else []
        own += [] if isinstance(states, Monotone | Slow) else [r.gap for r in states.relations()]
        found += (instance(f, {x: Z}) for f in own)
    for term in sy.ordered(AllOf(*said).atoms(Limit, Supremum)):
        found.append(instance(term.args[0], {term.args[1]: Z}))
    return [f for f in found if not f.has(Term)]


def _stand_in(formula: sy.Expr, at: Premises) -> None:
    """A formula that is linear in a function's last derivative takes that derivative's place."""
    known, name = knowledge(at), knowledge(at).names.get(formula)
    f = sy.Add(*(part for part in sy.Add.make_args(formula) if part.has(Arbitrary)))
    calls = outside_terms(f)
    top = max(calls, key=lambda call: call.order, default=None)
    if top is None or top in known.stand_ins or any(call.place != Z for call in calls):
        return
    stretch, order = known.smooth[top.function]
    blank = sy.Dummy(real=True)
    parts = coefficients(f.xreplace({top: blank}), blank)
    factor, rest = parts.get(blank, ZERO), parts.get(ONE, ZERO)
    is_linear = parts.keys() <= {1, blank} and not _has_slope(sy.Tuple(factor, rest))
    if not (is_linear and 0 < top.order == order and Z in factor.free_symbols):
        return
    x = fresh("x", at, f)
    whole = at.given(stretch.holding(x))
    if any(known.smooth[call.function][0] != stretch for call in calls) or not whole.holds(
        instance(AllOf(*domain(f), Relation("!=", factor)), {Z: x})
    ):
        return
    if f.has(*STEPS) or any(p.exp.has(Z) for p in f.atoms(sy.Pow)):
        return
    new = known.new_function(
        name if name and f == formula else f"E{len(known.meanings) + 1}", stretch
    )
    known.stand_ins[top] = (Arbitrary(new, 0, Z) - rest) / factor
    known.meanings[new] = f
    if not (name and f == formula):
        at.by(ALGEBRA, "Let {} = {}", Arbitrary(new, 0, x), instance(f, {Z: x}))


def _take_limit(condition: Condition, at: Premises) -> None:
    if not (isinstance(condition, Relation) and condition.op == "=="):
        return
    term, value = sorted((condition.left, condition.right), key=lambda side: not side.has(Limit))
    if not isinstance(term, Limit) or term.args[4] or value.has(Term) or has_infinity(value):
        return
    x, known = fresh(term.args[1].name, at, term), knowledge(at)
    body, needs = (instance(part, {term.args[1]: x}) for part in (term.args[0], term.args[2]))
    for way in approaches(term, at, x):
        near = way.near(body).given(*(c for c in conjuncts(needs) if not c.has(Arbitrary, Term)))
        f = near.resolved(body)
        if f.has(Term) or not near.holds(near.resolved(needs)):
            continue
        value = at.resolved(value)
        known.limits[instance(f, {x: Z}), way.place, way.side] = value
        for op, g, own, stretch in known.trends:  # A monotone function stays beyond its limit.
            end = stretch.lo if way.side > 0 else stretch.hi
            if instance(g, {own: x}) == f and end.place == way.place:
                inner = stretch._replace(**{"lo" if way.side > 0 else "hi": Edge(end.place, False)})
                known.add_law(Relation(f"{op[0]}=", *(value, f)[:: way.side]), x, inner)


def _slowness(at: Premises) -> None:
    """A positive f varies slowly where x f'/f tends to 0."""
    known = knowledge(at)
    for name, (_, order) in [*known.smooth.items()]:
        f = Arbitrary(name, 0, x := fresh("x", at))
        for way in (Approach(x, ZERO, 1, at), Approach(x, sy.oo, -1, at)) if order else ():
            near = way.near(f)
            with suppress(*OBSTACLES):
                if near.known_sign(f) == 1 and way.limit(x * slope(f, x, near) / f) == 0:
                    known.slow.add((name, way.place))


def _take_integral(condition: Condition, at: Premises) -> None:
    """An integral of one sign converges absolutely, if it is said to be short of infinity."""
    if not isinstance(condition, Relation) or condition.op == "!=":
        return
    left, right = condition.left, condition.right
    for side, term, other in ((1, left, right), (-1, right, left)):
        if not isinstance(term, Integral) or other.has(Term) or sy.Tuple(*term.args[3:]).has(Term):
            continue
        piece = Piece.of(term, at)
        inside = piece.inside(at)
        if at.known_sign(piece.hi - piece.lo) != 1:
            continue
        piece = piece.with_f(inside.quietly(inside.resolved, piece.f))
        if not moving(piece.f, piece.x) or piece.f.has(Term):
            continue
        is_real = not has_infinity(other)
        for sign in signs_of(piece.integral, at):
            way = 1 if ">" in sign.op else -1
            towards = "<" if way * side > 0 else ">"
            if condition.op == towards or (is_real and condition.op in ("==", f"{towards}=")):
                knowledge(at).integrable.append(piece)
                return
