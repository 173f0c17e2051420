"""Karamata's Abelian theorem, for any kernel: the integral of f(x) k(rate x) as the rate grows.

Let x f(x) have the index alpha at 0, and k(u) the index -beta at oo. The mass lies where x is of
the order 1/rate if alpha < beta, where it is of the order 1 if alpha > beta, and in between if they
are equal. Potter's bounds dominate the rest, if both are small enough at their other ends.
"""

from collections.abc import Iterator
from itertools import combinations

import sympy as sy

from .....theory.asymptotics.germs import LOGS, NoGermError, Y
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import beta as beta_function
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.kernels import monomials
from .....theory.formulas.products import coefficients
from ..reasoner import Premises
from .pieces import ZERO, Piece
from .scales import decay_index, far, is_less, leading, power_law, small

KARAMATA = "Karamata's theorem"


def by_karamata(piece: Piece, y: sy.Symbol, at: Premises, count: int) -> sy.Expr | None:
    """A rate that tends to 0 grows in the variable 1/x."""
    if piece.lo != 0 and not (piece.hi == sy.oo and at.known_sign(piece.lo) == 1):
        return None
    form = _with_a_growing_rate(piece, y, at)
    return _with_a_growing_rate(piece.inverted(at), y, at) if form is None else form


def _with_a_growing_rate(piece: Piece, y: sy.Symbol, at: Premises) -> sy.Expr | None:
    fixed, moving = piece.product(at).parted(lambda part: part.has(y))
    for rate in rates_in(moving.expr, piece.x, y, at):
        limit = at.germs().limit(far(rate, y))
        whole = Piece(moving.expr, piece.x, ZERO, sy.oo)
        if limit != sy.oo or not whole.inside(at).holds(*domain(whole.f)):
            continue
        kernel = whole.scaled(1 / rate, at)
        product = kernel.product(at)
        if not (k := sy.Mul(*product.factors)).has(y):
            f = piece.with_f(sy.Mul(*fixed.factors))
            return (
                fixed.constant * product.constant * rate * _form(f, kernel.with_f(k), rate, y, at)
            )
    return None


def rates_in(f: sy.Expr, x: sy.Symbol, y: sy.Symbol, at: Premises) -> Iterator[sy.Expr]:
    """Positive functions of y: a part of f changes its order where x is the inverse of one."""
    found = []
    for part in sy.ordered(f.atoms(sy.Add) | {call.args[-1] for call in f.atoms(sy.Function)}):
        terms = monomials(part, x) or {}
        pairs = combinations({ZERO: sy.S.One, **terms}.items(), 2) if part.has(y) else ()
        for (i, c), (j, d) in pairs:
            ratio = (d / c).as_independent(y, as_Add=False)[1]
            if (
                ratio.has(y)
                and not (j - i).has(y)
                and (sign := at.known_sign(ratio))
                and at.known_sign(j - i)
            ):
                found.append(power(sign * ratio, 1 / (j - i)))
        if part.has(y) and not terms:  # As in y/(1 + x).
            scales = (c.as_independent(y, as_Add=False)[1] for c in coefficients(part, x).values())
            found += (scale for scale in scales if scale.has(y) and at.known_sign(scale) == 1)
    return iter(dict.fromkeys(found))


def _form(f: Piece, k: Piece, rate: sy.Expr, y: sy.Symbol, at: Premises) -> sy.Expr:
    germs = at.germs()
    near, out = Y * f.toward(ZERO, 1), far(k.f, k.x)
    alpha, beta = decay_index(near, germs) if f.lo == 0 else sy.oo, decay_index(out, germs)
    if f.lo == 0 and not is_less(-decay_index(substitute(k.f, {k.x: 1 / Y}), germs), alpha, germs):
        raise NoGermError
    if f.hi == sy.oo and not is_less(-decay_index(Y * f.toward(sy.oo, -1), germs), beta, germs):
        raise NoGermError
    # f is integrable at a finite end other than 0.
    for end, side in f.ends:
        if end not in (0, sy.oo) and not germs.converges(f.toward(end, side)):
            raise NoGermError
    if is_less(alpha, beta, germs):
        lead, mass = near, k.with_f(k.f * k.x ** (alpha - 1))
    elif is_less(beta, alpha, germs):
        lead, mass = out, f.with_f(f.f * f.x**-beta)
    elif alpha.is_infinite:
        raise NoGermError
    else:
        (c, m), (d, n) = (power_law(g * Y**alpha, germs, LOGS[0]) for g in (near, out))
        if germs.sign(m + 1) <= 0 or germs.sign(n + 1) <= 0:
            raise NoGermError
        logs = power(sy.log(rate), m + n + 1) * beta_function(m + 1, n + 1)
        return c * d * power(rate, -alpha) * logs * (1 + small(y))
    if sy.Tuple(alpha, beta).has(-sy.oo) or (constant := at.resolved(mass.integral)).is_infinite:
        raise NoGermError
    return substitute(leading(lead, germs), {Y: rate}) * (constant + small(y))
