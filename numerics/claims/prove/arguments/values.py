"""Give a value to each term that holds an unknown function, or show that it is finite."""

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.arbitrary import Arbitrary
from .....theory.formulas.conditions import AllOf, Dominated, Relation, conjuncts
from .....theory.formulas.domains import derivative, domain
from .....theory.formulas.functions import substitute
from .....theory.formulas.products import Product
from .....theory.formulas.special import reduced
from .....theory.formulas.terms import (
    Eventually,
    Integral,
    Limit,
    Slope,
    Sum,
    Supremum,
    Term,
    terms_in,
)
from ....enclosures.region import Edge, Region
from ..analysis.approach import Path, paths_of
from ..analysis.leibniz import LEIBNIZ, derivative_with_terms, smoothness
from ..analysis.pieces import ZERO, Piece, fresh
from ..analysis.resolution import resolved_slope
from ..infinities import has_infinity
from ..reasoner import Premises
from .abelian import with_slow_parts
from .ends import Approach
from .forms import (
    by_unknowns,
    moving,
    normal,
    require_continuous,
    require_met,
    slope,
    unchecked_slope,
)
from .knowledge import OpenError, Pointwise, Stretch, knowledge, need
from .suprema import running_supremum

LIMIT = "limits of unknown functions"


class Arguer(Pointwise):
    """A resolved formula is normal. Its terms with unknown functions are finite integrals."""

    def resolved(self, f: sy.Basic, region: Region) -> sy.Basic:
        if not f.has(Arbitrary):
            return super().resolved(f, self._plain(region))
        at = Premises(self, region)
        values = {
            term: self.once(_resolved, term, at) if term.has(Arbitrary) else at.resolved(term)
            for term in terms_in(f)
        }
        return normal(substitute(f, values), at)

    def derivative(self, f: sy.Expr, x: sy.Symbol, region: Region) -> sy.Expr:
        if not f.has(Arbitrary):
            return super().derivative(f, x, self._plain(region))
        at = Premises(self, region)
        return _derivative(at.resolved(f), x, at)


def _resolved(term: Term, at: Premises) -> sy.Expr:
    rules = {
        Integral: _integral,
        Supremum: running_supremum,
        Limit: _limit,
        Slope: resolved_slope,
        Eventually: _order,
    }
    if type(term) not in rules:
        kind = "a sum" if isinstance(term, Sum) else "this kind of term"
        raise OpenError(
            f"{{}} has a value; there is no rule for {kind} in an unknown function", term
        )
    return rules[type(term)](term, at)


def _integral(term: Integral, at: Premises) -> sy.Expr:
    """A multiple of one that runs upwards, and converges absolutely."""
    lo, hi = map(at.resolved, term.args[3:])
    if lo == hi or not (direction := at.sign(hi - lo)):
        return ZERO
    piece = Piece.of(Integral(*term.args[:3], *(lo, hi)[::direction]), at)
    inside = piece.inside(at)
    require_met(term.args[2].at({term.args[1]: piece.x}), inside)
    return direction * finite_integral(piece.with_f(inside.resolved(piece.f)), at)


def finite_integral(piece: Piece, at: Premises) -> sy.Expr:
    """For a resolved integrand."""
    require_continuous(piece.f, piece.x, piece.inside(at))
    product = piece.product(at)
    if product.constant == 0:
        return ZERO
    for factor in sy.Mul.make_args(product.constant) if product.exponent != 0 else ():
        if isinstance(factor, sy.exp):  # exp(w - w x) stays whole, to be compared as it was typed.
            product = product.times(Product(1 / factor, exponent=factor.args[0]))
    piece = piece.with_f(sy.Mul(*product.factors))
    for end, side in piece.ends:
        at.quietly(Approach(piece.x, end, side, at).require_integrable, piece.f)
    name = knowledge(at).variables.setdefault((piece.lo, piece.hi), piece.x.name)
    x = sy.Dummy(name, real=True)  # So that equal integrals are equal terms.
    return product.constant * piece._replace(f=substitute(piece.f, {piece.x: x}), x=x).integral


def approaches(term: Limit, at: Premises, x: sy.Symbol) -> list[Approach]:
    """From each side that the closed part of its range allows."""
    f, bound, inside, place, whole = term.args
    closed = AllOf(*(part for part in conjuncts(inside) if not part.has(Arbitrary)))
    if place.has(Arbitrary, Term):
        raise NoGermError
    paths: list[Path] = paths_of(Limit(f, bound, closed, place, whole), at)
    return [Approach(x, place, path.side, at) for path in paths]


def _limit(term: Limit, at: Premises) -> sy.Expr:
    body, bound, inside, place, _ = term.args
    x = fresh(bound.name, at, term)
    f, needs, found = substitute(body, {bound: x}), inside.at({bound: x}), set()
    for way in approaches(term, at, x):
        known = [part for part in conjuncts(needs) if not part.has(Arbitrary, Term)]
        near = way.near(f).given(*known)
        require_met(needs, near)
        g = near.resolved(f)
        need(near, *(own for own in domain(g) if not way.eventually(own)))
        try:
            if has_infinity(g):
                raise NoGermError
            found.add(limit_with_terms(g, way, near))
        except NoGermError as obstacle:
            words = "{} has a limit as {} tends to {}"
            raise OpenError(words, f, x, place, pivot=obstacle.constant) from None
    if len(found) > 1:
        raise OpenError("{} has one limit from both sides", f)
    (value,) = found
    value = reduced(value, at.known_sign)
    at.by(LIMIT, "{} = {}", term, value)
    return value


def _order(term: Eventually, at: Premises) -> sy.Expr:
    """1, where a limit shows that it holds in the end: that of a gap, or of a remainder's ratio."""
    body, *rest = term.args[:5]

    def limit(f: sy.Expr) -> sy.Expr:
        return _limit(Limit(f, rest[0], *rest[1:]), at)

    if term.uniform:
        raise OpenError("{} holds uniformly; there is no rule for that", body)
    if isinstance(body, Dominated) and (body.big == 0) != (body.little == 0):
        size = body.big + body.little
        at.require(Relation("!=", size.as_independent(rest[0], as_Add=False)[0]))
        ratio = limit(sy.Add(*(part / size for part in sy.Add.make_args(body.rest))))
        if not ratio.is_infinite and (body.big != 0 or at.holds(Relation("==", ratio))):
            return sy.S.One
    if isinstance(body, Relation) and body.op != "==" and at.known_sign(limit(body.gap)) == 1:
        return sy.S.One
    raise OpenError("{}", term)


def limit_with_terms(f: sy.Expr, way: Approach, near: Premises) -> sy.Expr:
    if any(way.x in term.free_symbols for term in terms_in(f)):
        return sy.Add(*(with_slow_parts(part, way, near) for part in sy.Add.make_args(f)))
    return way.limit(f)


def _derivative(f: sy.Expr, x: sy.Symbol, at: Premises) -> sy.Expr:
    """By the chain rule. `at` allows an open set of x."""
    names = {term: sy.Dummy(real=True) for term in terms_in(f) if x in term.free_symbols}
    if not names:
        return slope(f, x, at)
    back = {name: term for term, name in names.items()}
    outer = substitute(f, names)
    if any(moving(outer, name) for name in back):
        raise NoGermError
    need(at, smoothness(outer, x, *back).at(back))
    total = substitute(unchecked_slope(outer, x, at), back)
    for term, name in names.items():
        own = _leibniz(term, x, at) if term.has(Arbitrary) else derivative_with_terms(term, x, at)
        total += substitute(derivative(outer, name), back) * own
    return total


def _leibniz(term: Term, x: sy.Symbol, at: Premises) -> sy.Expr:
    """Only the ends move; or each term is an integrable function times a smooth kernel."""
    piece = Piece.of(term, at)
    f, t, lo, hi = piece
    if not f.has(x):
        total = ZERO
        for end, side in (pair for pair in piece.ends if pair[0].has(x)):
            there = substitute(f, {t: end})
            require_continuous(there, x, at)
            total -= side * there * slope(end, x, at)
        return total
    words = "{} may be differentiated in {} under the integral"
    if sy.Tuple(lo, hi).has(x, sy.oo, -sy.oo) or moving(f, x) or f.has(Term):
        raise OpenError(words, term, x)
    closed = at.given(*Stretch(Edge(lo, True), Edge(hi, True)).holding(t).args)
    for m, c in by_unknowns(f, t).items():
        steady, kernel = piece.with_f(c * m).product(at).parted(lambda part: part.has(x))
        if moving(kernel.expr, t):
            raise OpenError(words, term, x)
        finite_integral(piece.with_f(steady.expr), at)
        need(closed, smoothness(kernel.expr, x, t))
    found = finite_integral(piece.with_f(derivative(f, x)), at)
    at.by(LEIBNIZ, "The slope of {} in {} is {}", term, x, found)
    return found
