"""The checks that stand between a user's prior and any engine."""

from functools import lru_cache

import sympy as sy
from flint import arb

from ...theory import limits
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.conditions import AllOf
from ...theory.formulas.constants import strict_sign
from ...theory.formulas.domains import domain
from ...theory.formulas.functions import record_of
from ...theory.formulas.mixtures import Mixture
from ...theory.formulas.numbers import whole_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR
from ...theory.precision import working_precision
from ...theory.priors.ends import order_at
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.priors.split import ENDS
from ..arithmetic.intervals import Interval, interval_of
from ..arithmetic.multiprecision import number

_END_LOGS = {*map(sy.log, ENDS)}
_FAR_OUT, _LEAST_FALL = (60, 120), 0.99  # In logit(kappa); and from the one to the other.


def dimension(p: object) -> int:
    if p is None:
        raise InputError("the dimension p is missing; give it, as in -p 10")
    return whole_number(p, "p", 1, limits.DIMENSION)


def require_values(prior: Prior) -> None:
    if prior.parameters:
        hint = " (Euler's number is exp(1))" if {"e", "E"} & {*prior.parameters} else ""
        hint += " (h is a function of kappa)" if {"k", "x"} & {*prior.parameters} else ""
        raise InputError(f"{prior} needs a value for {', '.join(prior.parameters)}{hint}")


@lru_cache(maxsize=1024)
def require_positive_h(prior: Prior) -> None:
    """Refuse an h that is not positive and finite throughout (0, 1)."""
    h = prior.inside().split_h
    if not (_is_plainly_positive(h) and _is_plainly_defined(h)):
        from ..enclosures.positivity import require_positive

        require_positive(prior)
        for end in (0, 1):  # A change of sign may lie nearer an end than any search goes.
            order = order_at(prior.shape.h, end)
            if order and order.coefficient.is_negative:
                raise InputError(f"h is negative near kappa = {end} in {prior}")


def _is_plainly_positive(f: sy.Expr) -> bool:
    """Wherever it has a value: it is built from positive parts, by operations that keep them so."""
    if not f.has(*ENDS):
        return strict_sign(f) == 1
    if f.is_Mul and (logs := _END_LOGS & {*f.args}):  # Each is negative.
        return _is_plainly_positive(sy.Mul(*(-1 if g in logs else g for g in f.args)))
    if f.is_Add or f.is_Mul or f.is_Pow:
        return all(map(_is_plainly_positive, [f.base] if f.is_Pow else f.args))
    if isinstance(f, Mixture):  # Its integrand was shown to be positive.
        return True
    record = record_of(f)
    if names := record.positive.split():
        return all(_is_plainly_positive(record.named(f.args)[name]) for name in names)
    return f in ENDS or record.is_positive


def _is_plainly_defined(h: sy.Expr) -> bool:
    needs = AllOf(*domain(h))
    return needs.decided(lambda need: 1 if _is_plainly_positive(need.gap) else None) is True


@lru_cache(maxsize=1024)
def _is_plainly_finite(prior: Prior, p: int) -> bool:
    """A bounded h beside integrable powers. An interval shows it sooner than h's orders do."""
    if prior.support:
        return _is_plainly_finite(prior.inside(p), 0)
    with working_precision(64):
        inside = Interval(arb(0), arb(1), nonzero=True)
        is_bounded = interval_of(prior.split_h, dict.fromkeys(ENDS, inside)).ball.is_finite()
    return is_bounded and strict_sign(p + 2 * prior.a) == strict_sign(prior.b) == 1


def admit(prior: Prior | str, p: int) -> Prior:
    """The prior at dimension p, with numbers for all parameters, h > 0 and a finite marginal."""
    prior = as_prior(prior).bind(p=p)
    require_values(prior)
    require_positive_h(prior)
    if not _is_plainly_finite(prior, p) and prior.has_finite_marginal(p) is False:
        raise InputError(
            f"the marginal of {prior} is infinite at p = {p}: kappa^(p/2) times the density is not "
            f"integrable on (0, 1), where p/2 + a = {formula_text((p + 2 * prior.shape.a) / 2)}"
        )
    if prior.shape.h.has(Mixture):
        _require_falling_ends(prior, p)
    return prior


@lru_cache(maxsize=64)
def _require_falling_ends(prior: Prior, p: int) -> None:
    """A mixture's order at an end is not known, and quadrature would follow a level tail far."""
    from ..engines.formula import Formula, LogitPoint

    inner, power = prior.inside(p), 0 if prior.support else sy.Rational(p, 2)
    f = Formula(KAPPA ** (inner.a + power) * KAPPA_BAR**inner.b * inner.split_h, 16)
    centre = 2 * f.ctx.ln(number(prior.tau or sy.S.One, f.ctx))
    for side in (-1, 1):
        start = side * max(side * centre, 0)
        near, far = (f(LogitPoint(start + side * f.ctx.mpf(u), f.ctx)) for u in _FAR_OUT)
        if not far < near * _LEAST_FALL:
            raise PrecisionError(
                f"the marginal of {prior} seems infinite at p = {p}, or too nearly so for "
                f"quadrature, as kappa nears its {'lower' if side < 0 else 'upper'} end"
            )
