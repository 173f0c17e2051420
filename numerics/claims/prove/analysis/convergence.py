"""Whether an integral has a value, and whether that is finite."""

import sympy as sy

from .....theory.asymptotics.germs import Asymptotics, NoGermError, approach
from .....theory.formulas.conditions import AllOf, Condition
from .....theory.formulas.domains import STEPS, domain, kinks
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import Integral, Term, terms_in
from ..branchless import branchless
from ..reasoner import Premises
from .pieces import Piece

_MOST_CUTS = 4


def resolved_integral(term: Integral, at: Premises) -> sy.Expr:
    """oo, -oo, or a sum of multiples of integrals that converge absolutely.

    Each of those runs upwards, and has an integrand that is continuous and in closed form.
    """
    lo, hi = term.args[3:]
    if sy.Tuple(lo, hi).has(Term):
        raise NoGermError
    if lo == hi or not (direction := at.sign(hi - lo)):
        return sy.S.Zero
    piece = Piece.of(Integral(*term.args[:3], *(lo, hi)[::direction]), at)
    needs = substitute(term.args[2], {term.args[1]: piece.x})
    return direction * _of_piece(piece, needs, at, _MOST_CUTS)


def _of_piece(piece: Piece, needs: Condition, at: Premises, cuts: int) -> sy.Expr:
    inside, x = piece.inside(at), piece.x
    piece = piece.with_f(branchless(piece.f, inside))
    needs = AllOf(*dict.fromkeys((*needs.args, *domain(piece.f))))
    unmet = AllOf(*(need for need in needs.args if not need.has(Term) and not inside.holds(need)))
    gaps = [*kinks(piece.f, x), *(r.gap for r in unmet.relations() if not r.has(sy.floor))]
    if cuts and (halves := piece.cut_by((gap for gap in gaps if gap.has(x)), at)):
        return total([_of_piece(half, needs, at, cuts - 1) for half in halves])
    inside.require(needs)
    if piece.f.has(Term):
        return _of_nested(piece, at)
    if any(step.has(x) for step in piece.f.atoms(*STEPS)):
        raise NoGermError
    product = piece.product(at)
    piece = piece.with_f(sy.Mul(*product.factors))
    if infinity := infinite_part(piece, at):
        return ((sign := at.sign(product.constant)) and sy.Integer(sign) * infinity) or sy.S.Zero
    return product.constant * piece.integral


def _of_nested(piece: Piece, at: Premises) -> sy.Expr:
    """The inner terms are put in closed form, in either order if Tonelli's theorem allows."""
    inside, x = piece.inside(at), piece.x
    constant, f = inside.closed(inside.resolved(piece.f)).as_independent(x, as_Add=False)
    if (f.has(sy.oo, -sy.oo) and not f.has(Term)) or constant.is_infinite:
        raise NoGermError
    if f.has(Term):
        value = _swapped(piece.with_f(f), at)
    else:
        value = _of_piece(piece.with_f(f), AllOf(), at, _MOST_CUTS)
    return (
        (at.sign(constant) * value if at.sign(constant) else sy.S.Zero)
        if value.is_infinite
        else constant * value
    )


def _swapped(outer: Piece, at: Premises) -> sy.Expr:
    term, *others = terms_in(outer.f)
    factor = outer.f / term
    if (
        others
        or factor.has(Term)
        or not isinstance(term, Integral)
        or sy.Tuple(*term.args[3:]).has(outer.x)
    ):
        raise NoGermError
    inner = Piece.of(term, outer.inside(at))
    if not inner.inside(outer.inside(at)).known_sign(whole := factor * inner.f):
        raise NoGermError
    across = inner.inside(at)
    f = across.closed(across.resolved(outer.with_f(whole).integral))
    if f.has(Term, sy.oo, -sy.oo):
        raise NoGermError
    at.by("Tonelli's theorem", "The integrand keeps its sign, so integrate over {} first", outer.x)
    return _of_piece(inner.with_f(f), AllOf(), at, _MOST_CUTS)


def total(parts: list[sy.Expr]) -> sy.Expr:
    """Of values that may be infinite."""
    if len(infinite := {part for part in parts if part in (sy.oo, -sy.oo)}) > 1:
        raise NoGermError
    return infinite.pop() if infinite else sy.Add(*parts)


def infinite_part(piece: Piece, at: Premises) -> sy.Expr:
    """0 if the integral converges absolutely, and else its value."""
    germs, parts = at.germs(), []
    for end, side in piece.ends:
        rough = rough_part(piece, end, at)
        if end.is_infinite or not (
            rough == 1 or at.attempt(germs.converges, piece.with_f(rough).toward(end, side))
        ):
            tail = piece.toward(end, side)
            parts += [] if germs.converges(tail) else [germs.eventual_sign(tail) * sy.oo]
    return total(parts)


def rough_part(piece: Piece, end: sy.Expr, at: Premises) -> sy.Expr:
    """Without the factors that are continuous at the end, which cannot spoil convergence."""
    factors = (each for f in sy.Mul.make_args(piece.f) for each in _apart(f))
    return sy.Mul(*(f for f in factors if not is_regular(piece.with_f(f), end, at)))


def _apart(factor: sy.Expr) -> list[sy.Expr]:
    return (
        [*map(sy.exp, sy.Add.make_args(factor.args[0]))] if isinstance(factor, sy.exp) else [factor]
    )


def is_regular(piece: Piece, end: sy.Expr, at: Premises) -> bool:
    """Whether the integrand is continuous up to this end."""
    needs = (need for need in domain(piece.f) if need.has(piece.x))
    return not end.is_infinite and at.holds(*(need.at({piece.x: end}) for need in needs))


def is_bounded(piece: Piece, at: Premises) -> bool:
    germs = at.germs()
    ends = ((end, side) for end, side in piece.ends if not is_regular(piece, end, at))
    return all(stays_bounded(substitute(piece.f, {piece.x: approach(*end)}), germs) for end in ends)


def stays_bounded(f: sy.Expr, germs: Asymptotics) -> bool:
    """As Y grows."""
    coefficient, size = germs.germ(f)
    return bool(coefficient == 0 or germs.limit(size) != sy.oo)
