"""Differentiation under the integral sign, and at a moving end.

The slope of the integrand must have one integrable bound for all nearby values of the parameter.
"""

import sympy as sy

from .....theory.asymptotics.germs import LOGS, NoGermError, Y, approach
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import STEPS, derivative, domain, kinks
from .....theory.formulas.functions import record_of, substitute
from .....theory.formulas.products import coefficients
from .....theory.formulas.terms import Integral, Sum, Term, terms_in
from ..reasoner import Premises
from .convergence import infinite_part, is_bounded, is_regular, stays_bounded
from .pieces import Piece
from .sums import indices

LEIBNIZ = "differentiation under the integral"


def derivative_with_terms(f: sy.Expr, x: sy.Symbol, at: Premises) -> sy.Expr:
    """By the chain rule, for an f whose terms are resolved."""
    names = {term: sy.Dummy(real=True) for term in terms_in(f)}
    outer = substitute(f, names)
    slope = derivative(outer, x)
    for term, name in names.items():
        if x in term.free_symbols:
            slope += derivative(outer, name) * at.once(_of_term, term, x, at.around(term))
    return substitute(slope, {name: term for term, name in names.items()})


def smoothness(f: sy.Expr, *names: sy.Symbol) -> AllOf:
    """Where a closed form is smooth in these names, and so in a whole neighbourhood."""
    return AllOf(*domain(f), *(Relation("!=", kink) for x in names for kink in kinks(f, x)))


def _of_term(term: Term, x: sy.Symbol, at: Premises) -> sy.Expr:
    if not isinstance(term, Integral | Sum):
        raise NoGermError
    f, t, lo, hi = piece = Piece.of(term, at)
    if isinstance(term, Sum):
        if hi == sy.oo or sy.Tuple(lo, hi).has(x):
            raise NoGermError
        indices(piece, at).require(smoothness(f, x))
        return at.resolved(Sum.over(derivative(f, x), t, AllOf(), lo, hi))
    slope = sy.S.Zero
    for end, side in piece.ends:
        if end.has(x):
            beside = smoothness(f, x, t) if f.has(x) else AllOf(*domain(f))
            at.require(smoothness(end, x), beside.at({t: end}))
            slope -= side * substitute(f, {t: end}) * derivative(end, x)
    if f.has(x):
        _require_dominated(piece, x, at)
        slope += at.resolved(piece.with_f(derivative(f, x)).integral)
    at.by(LEIBNIZ, "The slope of {} in {} is {}", term, x, slope)
    return slope


def _require_dominated(piece: Piece, x: sy.Symbol, at: Premises) -> None:
    f, t, _, _ = piece
    gaps = [*kinks(f, x), *(own for part in sy.preorder_traversal(f) for own in _poles(part, x))]
    for gap in dict.fromkeys(gaps):
        _require_steady(piece.with_f(gap), x, at)
    for part in coefficients(derivative(f, x), t):
        product = piece.with_f(part).product(at)
        for base, n in [*product.powers.items()]:
            if base.has(x) and is_wave(base) and n.is_Integer and n > 0:
                del product.powers[base]
            elif base.has(x):
                _require_steady(piece.with_f(base), x, at)
        bound = piece.with_f(sy.Mul(*product.factors))
        if infinite_part(bound, at):
            raise NoGermError
        statistics = [sy.log(base) for base, n in product.powers.items() if n.has(x)]
        for g, c in coefficients(product.exponent, t).items():
            if g.has(x):
                raise NoGermError
            statistics += [g] if c.has(x) else []
        for g in statistics:
            _require_room(bound, g, at)


def _poles(part: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """What one operation needs to be other than 0."""
    if not part.has(x) or part.is_Atom or part.is_Add or part.is_Mul or record_of(part).is_entire:
        return []
    if part.is_Pow or isinstance(part, sy.log):
        is_polynomial = part.is_Pow and part.exp.is_Integer and part.exp > 0
        return [] if is_polynomial else [part.args[0]]
    raise NoGermError


def is_wave(f: sy.Expr) -> bool:
    """Whether it is a continuous function that is bounded, whatever its argument."""
    record = record_of(f)
    has_limits = record.limits and all(abs(limit) < 10 for limit in record.limits)
    return (
        not f.has(*STEPS)
        and record.is_entire
        and bool(has_limits or isinstance(f, sy.sin | sy.cos))
    )


def _require_steady(piece: Piece, x: sy.Symbol, at: Premises) -> None:
    """If each g/f is bounded, a small change in the c of f = sum c g leaves f within a factor 2."""
    if not piece.inside(at).sign(piece.f):
        raise NoGermError
    for g, c in coefficients(piece.f, piece.x).items():
        if g.has(x) or (c.has(x) and not is_bounded(piece.with_f(g / piece.f), at)):
            raise NoGermError


def _require_room(piece: Piece, g: sy.Expr, at: Premises) -> None:
    """That f exp(e |g|) is integrable too, for a small e."""
    germs = at.germs()
    for end, side in piece.ends:
        far = substitute(g, {piece.x: approach(end, side)})
        if is_regular(piece.with_f(g), end, at) or stays_bounded(far, germs):
            continue
        # f dx is of the order exp(size) dY/Y, and half of that size must do.
        size = germs.germ(Y * piece.toward(end, side)).size
        if germs.sign(germs.limit(size / LOGS[0])) >= 0 or not stays_bounded(far / size, germs):
            raise NoGermError
