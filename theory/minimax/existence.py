"""Where a prior's estimator exists, and where it is admissible, as conditions on its parameters.

Brown (1971) proved that the estimator is admissible exactly when the integral of r^(1-p)/m(r)
diverges at infinity. We quote that. As m is bounded, the integral diverges for p <= 2. Otherwise m
is of the order w^-(p/2 + a) h(1/w), so it diverges with that of kappa^(-a-2)/h at kappa = 0.
At a = -p/2, m is larger by a slowly varying factor, which changes nothing, as a < -1 there.
"""

from typing import NamedTuple

import sympy as sy

from ..asymptotics.orders import Order, provisos
from ..formulas.conditions import AllOf, AnyOf, Condition, Relation
from ..formulas.signs import constant_truth
from ..formulas.symbols import P
from ..priors.ends import order_at
from ..priors.prior import Prior

BROWN = "Brown's theorem (1971), which we quote"


class Criterion(NamedTuple):
    """Necessary and sufficient, for the parameters that meet what is `presumed`."""

    condition: Condition
    presumed: tuple[Condition, ...]


def finite_marginal(prior: Prior, p: sy.Expr = P) -> Criterion | None:
    """With p = 0 this is propriety. None if the order of h at an end is not known."""
    if support := prior.support:
        prior, p = prior.inside(), p if support.lo == 0 else sy.S.Zero
    at_zero, at_one = order_at(prior.h, 0), order_at(prior.h, 1)
    if at_zero is None or at_one is None:
        return None
    ends = (integrable(at_zero, p / 2 + prior.a), integrable(at_one, prior.b))
    return Criterion(AllOf(*ends), provisos(at_zero, at_one))


def admissibility(prior: Prior) -> Criterion | None:
    """For a prior whose marginal is finite; None if the order of h at 0 is not known."""
    if prior.support and prior.support.lo != 0:  # m falls faster than any power.
        return Criterion(AnyOf(Relation("<=", P, 2), AllOf()), ())
    prior = prior.inside()
    if (order := order_at(prior.h, 0)) is None:
        return None
    power, logarithm, loglog = order.decay
    diverges = _first_is_positive([prior.a + 1 + power, logarithm + 1, loglog + 1], tie=AllOf())
    return Criterion(AnyOf(Relation("<=", P, 2), diverges), provisos(order))


def is_admissible(prior: Prior, p: int) -> bool | None:
    """For a prior with numbers for all its parameters, and a finite marginal.

    >>> from shrinkproof import u_shaped
    >>> is_admissible(u_shaped(a=-1, b=1), 5), is_admissible(u_shaped(a=-2, b=1), 5)
    (True, False)
    """
    if (criterion := admissibility(prior)) is None:
        return None
    condition = criterion.condition.at({P: sy.Integer(p)})
    return constant_truth(condition)


def integrable(order: Order, exponent: sy.Expr) -> Condition:
    """Of x^(exponent - 1) f at x = 0. A tie in the power goes to the logarithms."""
    power, logarithm, loglog = order.decay
    return _first_is_positive([exponent + power, logarithm - 1, loglog - 1], tie=AnyOf())


def _first_is_positive(leads: list[sy.Expr], tie: Condition) -> Condition:
    """That the first of these which is not 0 is positive; `tie` if all are 0."""
    condition = tie
    for lead in reversed(leads):
        if lead.is_infinite or (lead.is_Rational and lead != 0):
            condition = AllOf() if lead > 0 else AnyOf()
        elif condition in (AllOf(), AnyOf()) and lead != 0:
            condition = Relation(">=" if condition == AllOf() else ">", lead)
        elif lead != 0:
            condition = AnyOf(Relation(">", lead), AllOf(Relation("==", lead), condition))
    return condition
