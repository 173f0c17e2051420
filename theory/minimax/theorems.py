"""Theorem 3.1, our sharper form and the corollaries, applied to one profile of H."""

from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..formulas.symbols import P
from ..priors.prior import Prior
from .assumptions import Assumptions
from .conditions import H1_AT_1, MAX_H2, RESERVE, SHARPER_BOUND, A, solved_for_b
from .factors import tidy
from .families import InvertedBeta, LogAdjusted, recognise
from .profile import CONSTANT, FALLING, RISING, Bounds, Profile
from .signs import UNKNOWN, Facts

_NUMERATOR, _DENOMINATOR = solved_for_b(SHARPER_BOUND)
_NO_TOLL = Bounds(sy.S.Zero, sy.S.Zero)


class Condition(NamedTuple):
    """A sufficient condition for minimaxity: the hypotheses, and then b_min <= b < 1.

    `b_min` is None where a hypothesis fails, or where no b can meet the inequality.
    """

    hypotheses: dict[str, Boolean]
    b_min: Bounds | None
    b_in_range: Boolean

    @property
    def holds(self) -> Boolean:
        return sy.And(*self.hypotheses.values(), self.b_in_range)


def sharper_form(
    prior: Prior, p: sy.Expr, given: Assumptions, profile: Profile, facts: Facts
) -> Condition:
    """Ours: (3.2) without its term min{0, ...}. It does not need a < 1."""
    hypotheses = {
        "a continuous h": given.continuous,
        "H(0+) = 0": given.slowly_varying,
        "0 < h(1) < oo": given.regular_at_one,
        "a finite marginal": given.finite_marginal,
        "a < p/2 - 2": facts.positive(p / 2 - 2 - prior.a),
    }
    return _solved(prior, p, hypotheses, profile.max_H2, _NO_TOLL, facts)


def theorem(
    prior: Prior, p: sy.Expr, given: Assumptions, profile: Profile, facts: Facts, sharper: Condition
) -> Condition:
    """Theorem 3.1 as stated, with the finite marginal that it needs at a = -p/2."""
    hypotheses = {"a < 1": given.a_below_one, **sharper.hypotheses}
    toll = _NO_TOLL
    if profile.H1_at_1.low != 0:
        facts = facts.given(facts.nonnegative(p / 2 + prior.a), given.b_below_one)
        reserves = (tidy(_at(RESERVE, prior, p, {H1_AT_1: end})) for end in profile.H1_at_1)
        toll = Bounds(*(facts.least(sy.S.Zero, reserve) for reserve in reserves))
    if toll.low == 0:
        b_min = None if given.a_below_one == sy.false else sharper.b_min
        return Condition(hypotheses, b_min, sharper.b_in_range)
    solved = _solved(prior, p, hypotheses, profile.max_H2, toll, facts)
    return solved._replace(b_in_range=solved.b_in_range & given.b_below_one)


def _at(formula: sy.Expr, prior: Prior, p: sy.Expr, values: dict[sy.Symbol, sy.Expr]) -> sy.Expr:
    return formula.xreplace({P: p, A: prior.a, **values})


def _solved(
    prior: Prior,
    p: sy.Expr,
    hypotheses: dict[str, Boolean],
    max_H2: Bounds,
    toll: Bounds,
    facts: Facts,
) -> Condition:
    """Solve d - n/b >= 0 at the best and the worst ends of the enclosures."""
    if sy.false in hypotheses.values():
        return Condition(hypotheses, None, sy.false)
    below_one = facts.positive(1 - prior.b)
    facts = facts.given(facts.nonnegative(p / 2 + prior.a))
    ends = []
    for rise, fall in dict.fromkeys([(max_H2.low, toll.high), (max_H2.high, toll.low)]):
        n, d = _at(_NUMERATOR, prior, p, {MAX_H2: rise}), _at(_DENOMINATOR, prior, p, {}) + fall
        ends.append(_least_b(n, d, prior.b, facts.given(below_one)))
    (best, possible), (worst, certain) = ends[0], ends[-1]
    if certain != sy.true and possible != certain:
        certain = certain | (possible & UNKNOWN)
    return Condition(
        hypotheses, None if best == sy.oo else Bounds(best, worst), certain & below_one
    )


def _least_b(n: sy.Expr, d: sy.Expr, b: sy.Expr, facts: Facts) -> tuple[sy.Expr, Boolean]:
    """The least b with b d >= n, where n > 0, and whether this b reaches it."""
    if n.has(sy.oo) or d.has(-sy.oo):
        return sy.oo, sy.false
    if b.is_Symbol and (n.has(b) or d.has(b)) and not d.has(sy.Min) and not n.has(sy.Min, sy.Max):
        slope = sy.diff(b * d - n, b)  # h or a holds b too, as in tpbn.
        slope, rest = tidy(slope), tidy(b * (slope - d) + n)  # b d - n = b slope - rest.
        if not (slope.has(b) or rest.has(b)) and facts.positive(rest) == sy.true:
            n, d = rest, slope
    solvable = facts.positive(d)
    if solvable == sy.false:
        return sy.oo, sy.false
    least = tidy(n / d)
    if b.is_Symbol and not least.has(b):
        reached = (
            sy.false if facts.positive(1 - least) == sy.false else sy.Ge(b, least, evaluate=False)
        )
        return least, solvable & reached
    return least, facts.nonnegative(b * d - n)


def corollaries(
    prior: Prior, p: sy.Expr, profile: Profile, facts: Facts, sharper: Condition, A1: Boolean
) -> dict[str, Boolean]:
    """Each corollary that may apply, with what it asks beyond A.1 and the sharper condition.

    All six parts have the sharper form's range of b.
    """
    if sharper.holds & A1 == sy.false or profile.shape not in (CONSTANT, FALLING, RISING):
        return {}
    facts = facts.given(facts.nonnegative(p / 2 + prior.a), facts.positive(1 - prior.b))
    room, family = p / 2 - prior.a - 2, recognise(prior, facts)
    if profile.shape == RISING:
        part, margin = 2, room / 2 - profile.max_H2.high
        general = facts.positive(margin)
    else:
        part, margin = 1, room + profile.H1_at_1.low
        general = facts.nonnegative(_at(RESERVE, prior, p, {H1_AT_1: profile.H1_at_1.low}))
    found = {f"3.1({part})": general}
    if isinstance(family, LogAdjusted):
        found[f"4.1({part})"] = general & facts.positive(family.c2 if part == 1 else -family.c2)
    elif isinstance(family, InvertedBeta):
        c3, c4, d = family
        # As printed: (4.20) has the bound -(p/2 - a - 2), and (4.22) is strict for d < 0.
        strict = part == 1 or facts.nonnegative(d) | facts.positive(c3 * c4 + d * (1 + c3) ** 2)
        found[f"4.2({part})"] = sy.And(facts.nonnegative(margin), strict)
    return {name: condition for name, condition in found.items() if condition != sy.false}
