"""Whether a sum has a value, whether that is finite, and its bounds by an integral."""

from collections.abc import Iterator

import sympy as sy

from .....theory.asymptotics.germs import NoGermError, Y
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import STEPS, at_integers, derivative, domain, is_whole
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import Sum, Term
from ..reasoner import Premises
from .pieces import Piece


def indices(piece: Piece, at: Premises) -> Premises:
    """With the index as a new name."""
    return piece.with_ends(at.whole(piece.x))


def resolved_sum(term: Sum, at: Premises) -> sy.Expr:
    """oo, -oo, or a multiple of a finite sum or a convergent series of closed forms."""
    f, j, lo, hi = piece = Piece.of(term, at)
    if sy.Tuple(lo, hi).has(Term) or lo.is_infinite or hi == -sy.oo:
        raise NoGermError
    if not at.holds(*(is_whole(end) for end in (lo, hi) if end != sy.oo)):
        raise NoGermError
    length = hi - lo + 1
    may_be_reversed = hi != sy.oo and not at.holds(Relation(">=", hi, lo - 1))
    if length == 0 or (may_be_reversed and at.sign(length) <= 0):
        return sy.S.Zero
    inside = indices(piece, at)
    inside.require(substitute(term.args[2], {term.args[1]: j}))
    constant, f = inside.closed(inside.resolved(f)).as_independent(j, as_Add=False)
    if f.has(Term, sy.oo, -sy.oo) or constant.is_infinite:
        raise NoGermError
    if hi != sy.oo and (constant.has(Term) or not at.holds(*domain(constant))):
        at.require(Relation(">", length))  # The factor need not exist if the sum is empty.
    if hi == sy.oo and (sign := _divergence(at_integers(f, at.region.integers | {j}), j, at)):
        return sign * at.sign(constant) * sy.oo if at.sign(constant) else sy.S.Zero
    if (hi - lo).is_Integer and hi - lo < 2:
        return constant * sy.Add(*(substitute(f, {j: lo + n}) for n in range(hi - lo + 1)))
    return constant * Sum.over(f, j, AllOf(), lo, hi)


def _divergence(f: sy.Expr, j: sy.Symbol, at: Premises) -> int:
    """0 if the series converges. A leading term is monotone, so the integral test applies."""
    germs, far = at.germs(), substitute(f, {j: Y})
    signs = [
        p for p in sy.Mul.make_args(far) if p.is_Pow and p.base == -1 and (p.exp - Y).is_Integer
    ]
    if signs and not (size := far / signs[0]).has(*STEPS):
        # Leibniz's test: the sizes tend to 0, and in the end they are monotone.
        is_monotone = at.attempt(lambda: germs.eventual_sign(derivative(size, Y)) != 0)
        if is_monotone and germs.limit(size) == 0:
            return 0
    return 0 if germs.converges(far) else germs.eventual_sign(far)


def next_value(f: sy.Expr, n: sy.Symbol) -> sy.Expr:
    """f at n + 1. A sum in which only the ends move is written as the one at n, and some terms.

    The caller sees to it that f is defined at n and at n + 1, with no sum shorter than empty.
    """
    moved = {}
    for term in f.atoms(Sum):
        g, j, _, lo, hi = term.args
        steps = [
            sy.S.Zero if end == sy.oo else sy.expand(substitute(end, {n: n + 1}) - end)
            for end in (lo, hi)
        ]
        if not g.has(n) and all(step.is_Integer and 0 <= step <= 4 for step in steps):
            gained = (substitute(g, {j: hi + k + 1}) for k in range(steps[1]))
            lost = (substitute(g, {j: lo + k}) for k in range(steps[0]))
            moved[term] = term + sy.Add(*gained) - sy.Add(*lost)
    return substitute(f, {n: n + 1, **moved})


def by_integral_test(piece: Piece, way: int, at: Premises) -> Iterator[sy.Expr]:
    """Upper (way 1) or lower bounds: a monotone term lies between the integrals on either side."""
    f, j, lo, hi = piece
    if f.has(*STEPS):
        return
    for shift in (-1, 0, 1):
        a, b = min(shift, 0) + lo, max(shift, 0) + hi
        closed = Piece(f, j, a, b).with_ends(at)
        slope = derivative(f, j)
        inside = at.between(j, a, b)
        if not (closed.holds(*domain(f)) and inside.holds(*domain(slope))):
            continue
        for rise, op in ((1, ">="), (-1, "<=")):
            # The integral over the step after a term is an upper bound if the terms rise.
            is_after = rise == way
            if shift == (-1 if is_after else 1) or not inside.holds(Relation(op, slope)):
                continue
            if shift:
                yield Piece(f, j, lo + min(shift, 0), hi + max(shift, 0)).integral
            elif at.holds(Relation("<=", lo, hi)):
                alone = hi if is_after else lo
                yield piece.integral + (
                    at.limit(f, j, hi, -1) if alone == sy.oo else substitute(f, {j: alone})
                )
