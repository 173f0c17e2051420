"""What an integral or a sum equals for large y, as a closed form with o(1) or O(1) in it."""

from collections.abc import Iterator
from itertools import combinations

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, Y
from .....theory.formulas.conditions import Relation
from .....theory.formulas.domains import STEPS, derivative, domain
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.kernels import monomials
from .....theory.formulas.terms import Integral, Sum, Term, terms_in
from ..reasoner import Premises
from .dominated import DOMINATED, by_dominated_convergence, by_vanishing
from .karamata import KARAMATA, by_karamata
from .laplace import LAPLACE, by_laplace
from .moving_ends import HOPITAL, STOLZ, by_moving_ends
from .pieces import ONE, ZERO, Piece, fresh
from .scales import far, leading, small

RIEMANN = "Riemann sums"
_RULES = {by_laplace: LAPLACE, by_dominated_convergence: DOMINATED, by_karamata: KARAMATA}


def with_forms(f: sy.Basic, y: sy.Symbol, at: Premises, count: int) -> sy.Basic:
    """Each term that depends on y is expanded, to `count` terms if its rule gives so many."""
    forms = {}
    for term in (term for term in terms_in(f) if y in term.free_symbols):
        method, forms[term] = at.once(_form, term, y, at, count)
        at.by(method, "{} = {}, by {}", term, forms[term], method)
    return substitute(f, forms)


def _form(term: Term, y: sy.Symbol, at: Premises, count: int) -> tuple[str, sy.Expr]:
    if not isinstance(term, Integral | Sum):
        raise NoGermError
    if not term.args[0].has(y):
        form = at.quietly(lambda: by_moving_ends(term, y, at, count))
        return STOLZ if isinstance(term, Sum) else HOPITAL, form
    piece = Piece.of(term, at)
    if isinstance(term, Sum):
        return RIEMANN, at.quietly(lambda: _by_riemann(piece, y, at))
    return at.quietly(lambda: _of_integral(piece, y, at, count))


def _of_integral(piece: Piece, y: sy.Symbol, at: Premises, count: int) -> tuple[str, sy.Expr]:
    tried = []
    for changed in _with_fixed_ends(piece, y, at):
        product = changed.product(at)
        bare = changed.with_f(sy.Mul(*product.factors))
        if not bare.f.has(y):
            return "a substitution", product.constant * at.resolved(bare.integral)
        tried.append(changed)
        for rule, method in _RULES.items():
            if (
                form := at.attempt(lambda r=rule, p=changed: r(p, y, at, count), or_cases=True)
            ) is not None:
                return method, form
    if (piece.lo, piece.hi) == (-sy.oo, sy.oo):
        (method, below), (_, above) = (
            _of_integral(next(half.from_ends(at)), y, at, count) for half in piece.cut_at(ZERO)
        )
        return method, below + above
    for changed in tried[:1]:
        if (form := by_vanishing(changed, y, at, count)) is not None:
            return DOMINATED, form
    raise NoGermError


def _with_fixed_ends(piece: Piece, y: sy.Symbol, at: Premises) -> Iterator[Piece]:
    """The same integral, in variables that may each suit a rule."""
    if not sy.Tuple(piece.lo, piece.hi).has(y):
        yield piece
    yield from (
        changed
        for changed in piece.from_ends(at)
        if changed.f != substitute(piece.f, {piece.x: changed.x}) or piece.hi.has(y)
    )
    if piece.lo.has(y) and piece.hi == sy.oo and at.known_sign(piece.lo) == 1:
        yield piece.changed(lambda u: piece.lo * u, (ONE, sy.oo), at)
    if (piece.lo, piece.hi) == (0, 1):
        yield piece.on_other_range(at)
    if (piece.lo, piece.hi) == (0, sy.oo):
        for scale in dict.fromkeys(_peak_scales(piece, y, at)):
            yield piece.scaled(scale, at)
    if (piece.lo, piece.hi) == (-sy.oo, sy.oo):
        rates = monomials(piece.product(at).exponent, piece.x) or {}
        if rates.keys() == {1, 2} and (centre := -rates[ONE] / (2 * rates[2 * ONE])).has(y):
            yield piece.changed(lambda u: centre + u, (-sy.oo, sy.oo), at)


def _peak_scales(piece: Piece, y: sy.Symbol, at: Premises) -> Iterator[sy.Expr]:
    """Where two terms in the slope of the integrand's logarithm balance."""
    x, product = piece.x, piece.product(at)
    slope = x * derivative(product.exponent, x) + product.powers.get(x, ZERO)
    for (i, c), (j, d) in combinations((monomials(slope, x) or {}).items(), 2):
        if (c / d).has(y) and (j - i).is_Rational:
            order = leading(far(c / d, y), at.germs()).as_independent(Y, as_Add=False)[1]
            yield power(substitute(order, {Y: y}), 1 / (j - i))


def _by_riemann(piece: Piece, y: sy.Symbol, at: Premises) -> sy.Expr:
    """The mean of g(j/n) for j up to about n, where g is continuous on [0, 1]."""
    f, j, lo, hi = piece
    n, rest = hi.as_independent(y, as_Add=True)[::-1]
    if not (lo in (0, 1) and rest in (0, -1) and at.germs().limit(far(n, y)) == sy.oo):
        raise NoGermError
    u = fresh("u", at, f, positive=True)
    scaled = Piece(substitute(f, {j: n * u}), u, ZERO, ONE)
    product = scaled.product(at)
    g = sy.Mul(*product.factors)
    plain = substitute(g, {u: j})
    is_defined = at.given(Relation(">=", j), Relation("<=", j, 1)).holds(*domain(plain))
    if (
        g.has(y, *STEPS)
        or not is_defined
        or any(p.exp.has(u) and p.base.has(u) for p in g.atoms(sy.Pow))
    ):
        raise NoGermError
    # The split into a product was made for 0 < u < 1, so the terms at the ends are held against it.
    for k in dict.fromkeys((lo, hi)):
        at.require(
            Relation("==", substitute(f, {j: k}), product.constant * substitute(plain, {j: k / n}))
        )
    return n * product.constant * (at.resolved(scaled.with_f(g).integral) + small(y))
