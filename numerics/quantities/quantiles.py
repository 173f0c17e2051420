"""A posterior quantile to many bits. The secant method proposes it, and two tails bracket it."""

from collections.abc import Callable
from functools import cache

import sympy as sy
from flint import arb

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.build import parse_formula
from ...theory.formulas.evidence import Evidence, Number, resting_on
from ...theory.formulas.functions import substitute
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import named
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ..arithmetic.closed_forms import ball_at, rational
from .tilted import tilted

# Given kappa, theta is N((1 - kappa) x, 1 - kappa).
_ABOVE = parse_formula("erfc((theta - (1 - kappa)*x)/sqrt(2*(1 - kappa)))/2")
_EXTRA_BITS = (24, 128, 1200)
_MOST_STEPS = 24
_FIRST_GAP = 2.0**-30

Guess = Callable[[sy.Expr, sy.Expr], float]


def quantile_number(
    prior: Prior, q: sy.Expr, guess: Guess, x: sy.Expr, bits: int, method: str
) -> Number:
    """`guess` gives the quantile at x and q in doubles."""
    if not 0 < q < 1:
        raise InputError(f"q must lie strictly between 0 and 1; got {formula_text(q)}")
    if x == 0 and q == sy.S.Half:
        return Number(sy.S.Zero, Evidence.EXACT)
    side, tail = (-1, q) if q < sy.S.Half else (1, 1 - q)  # By symmetry, use the smaller tail.
    start = -guess(-side * x, tail)
    for more in (bits + extra for extra in _EXTRA_BITS) if start else ():
        with working_precision(more):
            if found := _root(_excess(prior, side * x, tail, more, method), arb(start), bits):
                return found._replace(value=side * found.ball)
    where = f"x = {formula_text(x)} and q = {formula_text(q)}"
    raise PrecisionError(
        f"the quantile of {prior} at {where} could not be told from its neighbours"
    )


def _excess(
    prior: Prior, x: sy.Expr, tail: sy.Expr, bits: int, method: str
) -> Callable[[sy.Expr], Number]:
    """P(theta > t)/tail - 1, which falls in t."""
    whole = tilted(prior, sy.S.One, x**2 / 2, bits, method)

    @cache
    def excess(t: sy.Expr) -> Number:
        factor = substitute(_ABOVE, {named("x"): x, named("theta"): t})
        part = tilted(prior, factor, x**2 / 2, bits, method)
        return resting_on([part, whole], part.ball / whole.ball / ball_at(tail, {}) - 1)

    return excess


def _root(excess: Callable[[sy.Expr], Number], start: arb, bits: int) -> Number | None:
    """None if the working precision does not part the values."""
    one, other = (start * (1 + _FIRST_GAP)).mid(), start
    for _ in range(_MOST_STEPS):
        before, now = (excess(rational(t)).ball for t in (one, other))
        if (before - now).contains(0):
            return None
        step = now * (other - one) / (before - now)
        is_near = abs(step * (other - one)) < other**2 * arb(2) ** -(bits + 8)
        one, other = other, (other + step).mid()
        if is_near:
            radius = (abs(other) * arb(2) ** -(bits + 2)).mid()
            lo, hi = ((other + side * radius).mid() for side in (-1, 1))
            ends = [excess(rational(t)) for t in (lo, hi)]
            if ends[0].ball > 0 > ends[1].ball:
                return resting_on(ends, lo.union(hi))
            if all(end.ball.contains(0) for end in ends):
                return None
    return None
