"""Recognise the h of Sections 4.2 and 4.3, however the prior was typed."""

from typing import NamedTuple

import sympy as sy

from ..formulas.functions import substitute
from ..formulas.symbols import KAPPA
from ..priors.prior import Prior
from .factors import tidy
from .signs import POSITIVE, Facts

_Z = sy.Dummy("z")


class LogAdjusted(NamedTuple):
    """h is a multiple of (1 + c1 log(1/kappa))^c2, with c1 > 0."""

    c1: sy.Expr
    c2: sy.Expr


class InvertedBeta(NamedTuple):
    """h is a multiple of (1 + c3 kappa)^c4 exp(d kappa), with c3 > 0."""

    c3: sy.Expr
    c4: sy.Expr
    d: sy.Expr


def recognise(prior: Prior, facts: Facts) -> LogAdjusted | InvertedBeta | None:
    """
    >>> from shrinkproof import u_shaped
    >>> recognise(u_shaped(h="exp(-7*kappa)/(2 + kappa)"), Facts())
    InvertedBeta(c3=1/2, c4=-1, d=-7)
    """
    for kind in (LogAdjusted, InvertedBeta):
        if prior.family.name.replace("_", "") == kind.__name__.lower():
            return kind(*(dict(prior.arguments)[name] for name in kind._fields))
    varying = [f.as_base_exp() for f in sy.Mul.make_args(prior.h) if f.has(KAPPA)]
    rate = sy.Add(*(sy.diff(exponent, KAPPA) for base, exponent in varying if base is sy.E))
    powers = [(base, exponent) for base, exponent in varying if base is not sy.E]
    if not varying or len(powers) > 1 or rate.has(KAPPA):
        return None
    base, exponent = powers[0] if powers else (1 + KAPPA, sy.S.Zero)
    if exponent.has(KAPPA):
        return None
    if (c3 := _relative_slope(substitute(base, {KAPPA: _Z}), facts)) is not None:
        return InvertedBeta(c3, exponent, rate)
    in_logarithm = substitute(base, {sy.log(1 / KAPPA): _Z, sy.log(KAPPA): -_Z})
    c1 = _relative_slope(in_logarithm, facts)
    return LogAdjusted(c1, exponent) if c1 is not None and rate == 0 else None


def _relative_slope(line: sy.Expr, facts: Facts) -> sy.Expr | None:
    """c, if the expression is a multiple of 1 + c z with c > 0."""
    slope = sy.diff(line, _Z)
    if line.has(KAPPA) or slope.has(_Z) or not line.is_polynomial(_Z):
        return None
    at_zero = substitute(line, {_Z: sy.S.Zero})
    return tidy(slope / at_zero) if facts.signs(slope * at_zero) == POSITIVE else None
