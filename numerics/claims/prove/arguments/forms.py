"""Formulas in unknown functions: where they have values, their normal form, and their parts."""

from contextlib import suppress

import sympy as sy

from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import Condition, Relation, conjuncts
from .....theory.formulas.domains import STEPS, derivative, domain
from .....theory.formulas.functions import rebuild, substitute
from .....theory.formulas.products import coefficients
from .....theory.formulas.terms import Term, terms_in
from ..analysis.leibniz import smoothness
from ..infinities import without_infinities
from ..reasoner import OBSTACLES, Premises
from .knowledge import OpenError, knowledge, need


def lone_call(f: sy.Expr, x: sy.Symbol) -> Arbitrary | None:
    calls = moving(f, x)
    return calls[0] if len(calls) == 1 else None


def outside_terms(f: sy.Basic) -> list[Arbitrary]:
    if isinstance(f, Term) or not f.has(Arbitrary):
        return []
    inner = [call for part in f.args for call in outside_terms(part)]
    return [*dict.fromkeys([*inner, f] if isinstance(f, Arbitrary) else inner)]


def moving(f: sy.Basic, x: sy.Symbol) -> list[Arbitrary]:
    return [call for call in outside_terms(f) if x in call.free_symbols]


def require_smooth(call: Arbitrary, at: Premises, more: int = 0) -> None:
    """That it has so many `more` continuous derivatives at its place."""
    stretch, order = knowledge(at).smooth[call.function]
    if call.order + more > order:
        wanted = Arbitrary(call.function, call.order + more, call.place)
        raise OpenError("{} exists, which the hypothesis `differentiable` would give", wanted)
    if not at.holds(stretch.holding(call.place), depth=1):
        words = f"{{}} lies in the range of {call.function.name}, which is known {stretch.text(Z)}"
        raise OpenError(words, call.place)


def normal(f: sy.Basic, at: Premises) -> sy.Basic:
    """With each derivative shown to exist, and written through its stand-in."""
    if isinstance(f, Term) or not f.has(Arbitrary):
        return f
    f = rebuild(f, [normal(part, at) for part in f.args])
    if not (isinstance(f, Arbitrary) and f.order):
        return f
    require_smooth(f, at)
    return instance(knowledge(at).stand_ins.get(f.at(Z), f.at(Z)), {Z: f.place})


def require_met(needs: Condition, at: Premises) -> None:
    """A resolved term is finite, or an outright infinity."""
    for part in conjuncts(needs):
        need(at, without_infinities(at.resolved(part)))


def is_continuous(f: sy.Expr, x: sy.Symbol, at: Premises) -> bool:
    with suppress(*OBSTACLES):
        require_continuous(f, x, at)
        return True
    return False


def require_continuous(f: sy.Expr, x: sy.Symbol, at: Premises) -> None:
    """For the x that `at` allows. Its terms must be free of x."""
    powers = (p for p in f.atoms(sy.Pow) if p.exp.has(x) and not p.base.is_positive)
    if any(x in part.free_symbols for part in (*terms_in(f), *f.atoms(*STEPS))):
        raise OpenError("{} is continuous in {}", f, x)
    for call in moving(f, x):
        require_smooth(call, at)
    need(at, *domain(f), *(Relation(">", p.base) for p in powers if x in p.free_symbols))


def slope(f: sy.Expr, x: sy.Symbol, at: Premises) -> sy.Expr:
    """Of a normal f whose terms are free of x. It is shown to exist, and to be continuous."""
    require_continuous(f, x, at)
    need(at, smoothness(f, x))
    return unchecked_slope(f, x, at)


def unchecked_slope(f: sy.Expr, x: sy.Symbol, at: Premises) -> sy.Expr:
    """The unknown functions are shown to be smooth. The caller sees to the closed parts."""
    names = {term: sy.Dummy(real=True) for term in terms_in(f)}
    written = instance(substitute(f, names), {}, knowledge(at).meanings)
    for call in moving(written, x):
        require_smooth(call, at, more=1)
    return substitute(normal(derivative(written, x), at), {n: term for term, n in names.items()})


def by_unknowns(f: sy.Expr, x: sy.Symbol) -> dict[sy.Expr, sy.Expr]:
    """f as a sum of c m, where each c is a closed form in x: the c of each m.

    >>> x = sy.Symbol("x", real=True)
    >>> by_unknowns((x + Arbitrary.of("f", x)) * (sy.exp(x) - 1), x)
    {1: x*(exp(x) - 1), f(x): exp(x) - 1}
    """
    other = sy.Dummy(real=True)
    marked = substitute(f, {call: substitute(call, {x: other}) for call in moving(f, x)})
    return {substitute(m, {other: x}): c for m, c in coefficients(marked, other).items()}
