"""Where a prior's estimator exists, and where it is admissible, as conditions on its parameters.

Brown (1971) proved that the estimator is admissible exactly when the integral of r^(1-p)/m(r)
diverges at infinity. We quote that. As m is bounded, the integral diverges for p <= 2. Otherwise m
is of the order w^-(p/2 + a) h(1/w), so it diverges with that of kappa^(-a-2)/h at kappa = 0.
"""

from typing import NamedTuple

import sympy as sy

from ..asymptotics.orders import Order
from ..formulas.conditions import AllOf, AnyOf, Condition, Relation
from ..formulas.signs import constant_sign
from ..formulas.symbols import P
from ..priors.ends import order_at
from ..priors.prior import Prior

BROWN = "Brown's theorem (1971), which we quote"


class Criterion(NamedTuple):
    """Necessary and sufficient, for the parameters that meet what is `presumed`."""

    condition: Condition
    presumed: tuple[Condition, ...]


def finite_marginal(prior: Prior) -> Criterion | None:
    """None if the order of h at an end is not known."""
    at_zero, at_one = order_at(prior.h, 0), order_at(prior.h, 1)
    if at_zero is None or at_one is None:
        return None
    ends = (_integrable(P / 2 + prior.a, at_zero.decay), _integrable(prior.b, at_one.decay))
    return Criterion(AllOf(*ends), _presumed(at_zero, at_one))


def admissibility(prior: Prior) -> Criterion | None:
    """For a prior whose marginal is finite; None if the order of h at 0 is not known."""
    if (order := order_at(prior.h, 0)) is None:
        return None
    converges = _integrable(-prior.a - 1, tuple(-exponent for exponent in order.decay))
    return Criterion(AnyOf(Relation("<=", P, 2), converges.negated()), _presumed(order))


def is_admissible(prior: Prior, p: int) -> bool | None:
    """For a prior with numbers for all its parameters, and a finite marginal.

    >>> from shrinkproof import u_shaped
    >>> is_admissible(u_shaped(a=-1, b=1), 5), is_admissible(u_shaped(a=-2, b=1), 5)
    (True, False)
    """
    if p <= 2 or (criterion := admissibility(prior)) is None:
        return p <= 2 or None
    condition = criterion.condition.at({P: sy.Integer(p)})
    return condition.decided(lambda relation: constant_sign(relation.gap))


def _integrable(exponent: sy.Expr, decay: tuple[sy.Expr, ...]) -> Condition:
    """Of x^(exponent - 1) f at x = 0. A tie in the power goes to the logarithms."""
    condition: Condition = AnyOf()
    for lead in reversed([exponent + decay[0], decay[1] - 1, decay[2] - 1]):
        if lead.is_infinite or (lead.is_Rational and lead != 0):
            condition = AllOf() if lead > 0 else AnyOf()
        elif condition in (AllOf(), AnyOf()) and lead != 0:
            condition = Relation(">=" if condition == AllOf() else ">", lead)
        elif lead != 0:
            condition = AnyOf(Relation(">", lead), AllOf(Relation("==", lead), condition))
    return condition


def _presumed(*orders: Order) -> tuple[Condition, ...]:
    needs = (need for o in orders for need in (*o.presumed, Relation("!=", o.coefficient)))
    return tuple(need for need in dict.fromkeys(needs) if need.free_symbols)
