"""A.1, A.2, Lemma 2.1, (3.39) and Brown's condition: what the two ends of a prior settle."""

from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..asymptotics.orders import Order
from ..formulas.conditions import AllOf, Condition, Relation
from ..formulas.symbols import KAPPA, P
from ..priors.ends import order_at
from ..priors.prior import Prior
from ..priors.split import log_derivative
from .existence import admissibility, integrable
from .profile import CONSTANT, FALLING, H_of, limit_at, order_of_slope
from .signs import NEGATIVE, UNKNOWN, Facts
from .turns import courses


class Assumptions(NamedTuple):
    """Each is true, false, UNKNOWN, or a condition on the parameters under which it holds."""

    a_below_one: Boolean
    slowly_varying: Boolean  # H(0+) = 0
    b_below_one: Boolean
    regular_at_one: Boolean  # 0 < h(1) < oo. The paper leaves out h(1) > 0, but (2.4) needs it.
    proper: Boolean
    finite_marginal: Boolean
    continuous: Boolean = UNKNOWN  # h, on (0, 1).

    @property
    def A1(self) -> Boolean:
        return self.a_below_one & self.slowly_varying

    @property
    def A2(self) -> Boolean:
        return self.b_below_one & self.regular_at_one


def standing_conditions(prior: Prior) -> tuple[Boolean, ...]:
    """What is taken for granted of symbolic parameters: the family's ranges, and h's end signs.

    >>> from shrinkproof import u_shaped
    >>> standing_conditions(u_shaped(h="1 + c*kappa"))
    (b > 0, c > -1)
    """
    found: list[Boolean] = []
    margins = [condition.lhs for condition in prior.assumptions]
    for factor in sy.Mul.make_args(prior.h):
        base = factor.as_base_exp()[0]
        if base.free_symbols - {KAPPA}:
            ends = _end_coefficients(base)
            side = -1 if ends and Facts().given(*found).signs(ends[0]) == NEGATIVE else 1
            margins += [side * coefficient for coefficient in ends]
    if prior.h.free_symbols - {KAPPA}:
        margins += _end_coefficients(prior.h)
    if "f" in prior.family.variables and prior.constant.free_symbols:  # A density's own factor.
        margins.append(prior.constant)
    for margin in margins:
        found.append(Facts().given(*found).positive(margin))
    return tuple(condition for condition in dict.fromkeys(found) if condition != sy.true)


def _end_coefficients(f: sy.Expr) -> list[sy.Expr]:
    orders = (order_at(f, end) for end in (0, 1))
    return [o.coefficient for o in orders if o and not o.coefficient.has(sy.AccumBounds)]


def granted_conditions(prior: Prior) -> tuple[Boolean, ...]:
    """The standing conditions, and what was presumed in finding the orders of h, H and h'/h.

    >>> from shrinkproof import u_shaped
    >>> granted_conditions(u_shaped(b=1, h="exp(-c/kappa + kappa/(d^2 + kappa))"))
    (c > 0, Ne(d**2, 0))
    """
    found = standing_conditions(prior)
    if not prior.h.free_symbols - {KAPPA}:
        return found
    orders = [order_at(prior.h, end) for end in (0, 1)]
    orders += [order_of_slope(prior.split_H, end) for end in (0, 1)]
    orders.append(order_of_slope(log_derivative(prior.split_h), 0))
    for presumed in dict.fromkeys(need for order in orders if order for need in order.presumed):
        condition = _granted(presumed, found)
        if condition != sy.true and condition not in found:
            found += (condition,)
    return found


def _granted(condition: Condition, known: tuple[Boolean, ...]) -> Boolean:
    if not isinstance(condition, Relation):
        joined = sy.And if isinstance(condition, AllOf) else sy.Or
        return joined(*(_granted(part, known) for part in condition.args))
    facts, gap = Facts().given(*known), condition.gap
    if condition.op == "!=":
        has_sign = facts.positive(gap) in known or facts.positive(-gap) in known
        return sy.true if has_sign else ~facts.zero(gap)
    by_signs = {1: facts.positive(gap), 0: facts.zero(gap)}
    return sy.Or(*(by_signs[sign] for sign in condition.signs))


def assumptions_of(prior: Prior, p: sy.Expr, facts: Facts) -> Assumptions:
    at_zero, at_one = (order_at(prior.h, end) for end in (0, 1))
    near_one = _integrable(at_one, prior.b, facts)
    return Assumptions(
        a_below_one=facts.positive(1 - prior.a),
        slowly_varying=_slowly_varying(prior, at_zero, facts),
        b_below_one=facts.positive(1 - prior.b),
        regular_at_one=_has_positive_limit(at_one, facts),
        proper=near_one & _integrable(at_zero, prior.a, facts),
        finite_marginal=near_one & _integrable(at_zero, p / 2 + prior.a, facts),
    )


def _slowly_varying(prior: Prior, at_zero: Order | None, facts: Facts) -> Boolean:
    if at_zero and not prior.h.has(sy.sin, sy.cos, sy.tan, sy.cot):
        return facts.zero(at_zero.power)  # If nothing oscillates, H has a limit: l'Hopital's.
    if (H_at_zero := limit_at(prior.split_H, 0)) is not None:
        return facts.zero(H_at_zero)
    if (order := order_of_slope(prior.split_H, 0)) is None:
        return UNKNOWN
    if order.limit is not None:
        return sy.false
    return facts.positive(order.power) | (facts.zero(order.power) & UNKNOWN)


def _has_positive_limit(order: Order | None, facts: Facts) -> Boolean:
    if order is None:
        return UNKNOWN
    is_level = sy.And(*map(facts.zero, order.decay))
    # A wave's range only encloses it: the waves may cancel.
    return is_level & UNKNOWN if order.coefficient.has(sy.AccumBounds) else is_level


def _integrable(order: Order | None, exponent: sy.Expr, facts: Facts) -> Boolean:
    return UNKNOWN if order is None else left_open(facts, integrable(order, exponent))


def brown_condition(prior: Prior, p: sy.Expr, facts: Facts) -> Boolean:
    """Whether the estimator is admissible, given that the marginal is finite."""
    if (criterion := admissibility(prior)) is None:
        return facts.nonnegative(2 - p) | UNKNOWN
    return left_open(facts, criterion.condition.at({P: p}))


def left_open(facts: Facts, condition: Condition) -> Boolean:
    """What is left of a condition, once the facts have decided what they can."""
    if isinstance(condition, Relation):
        tests = {">": facts.positive, "<": facts.positive, "==": facts.zero}
        if condition.op == "!=":
            return ~facts.zero(condition.gap)
        return tests.get(condition.op, facts.nonnegative)(condition.gap)
    parts = [left_open(facts, part) for part in condition.args]
    if isinstance(condition, AllOf):
        return sy.And(*parts)
    first = condition.args[0] if len(parts) == 2 else None
    if isinstance(first, Relation) and first.op == ">" and parts[1] == facts.zero(first.gap):
        return facts.nonnegative(first.gap)
    return sy.Or(*parts)


def overshoot(prior: Prior) -> sy.Expr | None:
    """The left side of (3.39), 1 - b + liminf h'/h at 0; None if the limit was not found."""
    slope = limit_at(log_derivative(prior.split_h), 0)
    return None if slope is None else slope if slope.has(sy.oo, -sy.oo) else 1 - prior.b + slope


def phi_overshoots(prior: Prior, facts: Facts) -> Boolean:
    """(3.39). With H(0+) = 0, phi then comes down to p + 2a from above, so it is not monotone."""
    return UNKNOWN if (margin := overshoot(prior)) is None else facts.positive(margin)


def phi_increases(prior: Prior, shape: str | None, facts: Facts) -> Boolean:
    """A sufficient condition: Q = H + (1 - b) kappa/(1 - kappa) does not increase.

    phi/2 is the posterior mean of w kappa, whose density then has a monotone likelihood ratio in w.
    """
    by_parts = facts.nonnegative(prior.b - 1) if shape in (CONSTANT, FALLING) else sy.false
    if by_parts == sy.true or prior.b == 1 or (prior.b + prior.h).free_symbols - {KAPPA}:
        return by_parts
    if facts.positive(1 - prior.b) & _has_positive_limit(order_at(prior.h, 1), facts) == sy.true:
        return sy.false  # Q tends to oo at 1.
    Q = H_of(prior) + (1 - prior.b) * KAPPA / (1 - KAPPA)
    found = courses(prior.h, Q, facts) or []
    return sy.Or(*(course.when for course in found if course.direction <= 0 and not course.turns))
