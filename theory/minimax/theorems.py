"""Theorem 3.1, our sharper form and the corollaries, applied to one profile of H."""

from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..formulas.functions import substitute
from ..formulas.symbols import KAPPA, P
from ..priors.prior import Prior
from .assumptions import Assumptions
from .conditions import H1_AT_1, LARGE_B_BOUND, MAX_H2, RESERVE, SHARPER_BOUND, A, solved_for_b
from .factors import tidy
from .profile import CONSTANT, FALLING, RISING, Bounds, Profile
from .signs import POSITIVE, UNKNOWN, Facts

_NUMERATOR, _DENOMINATOR = solved_for_b(SHARPER_BOUND)
_NO_TOLL = Bounds(sy.S.Zero, sy.S.Zero)
_Z = sy.Dummy("z")

Hypotheses = dict[str, Boolean]


class Condition(NamedTuple):
    """A sufficient condition for minimaxity: the hypotheses, and then b_min <= b < 1.

    `b_min` is None where a hypothesis fails, or where no b can meet the inequality.
    """

    hypotheses: Hypotheses
    b_min: Bounds | None
    b_in_range: Boolean

    @property
    def holds(self) -> Boolean:
        return sy.And(*self.hypotheses.values(), self.b_in_range)


class LargeB(NamedTuple):
    """A sufficient condition for minimaxity: the hypotheses, b >= 1 among them, and a <= a_max.

    `a_max` is None where a hypothesis fails, or where max H2 is infinite.
    """

    hypotheses: Hypotheses
    a_max: Bounds | None
    a_in_range: Boolean

    @property
    def holds(self) -> Boolean:
        return sy.And(*self.hypotheses.values(), self.a_in_range)


def large_b_form(
    prior: Prior, p: sy.Expr, given: Assumptions, profile: Profile, facts: Facts
) -> LargeB:
    """With h = 1 it is Strawderman's result at b = 1, and Faith's beyond."""
    hypotheses = {"b >= 1": facts.nonnegative(prior.b - 1)}
    if hypotheses["b >= 1"] != sy.false:
        hypotheses |= {
            "a continuous h": given.continuous,
            "H(0+) = 0": given.slowly_varying,
            "a finite marginal": given.finite_marginal,
            "a finite max H2": sy.false if profile.max_H2.low.has(sy.oo) else sy.true,
        }
    if sy.false in hypotheses.values():
        return LargeB(hypotheses, None, sy.false)
    most, least = (_at(LARGE_B_BOUND + A, prior, p, {MAX_H2: rise}) for rise in profile.max_H2)
    facts = facts.given(hypotheses["b >= 1"])
    possible = facts.nonnegative(most - prior.a)
    certain = sy.false if least.has(-sy.oo) else facts.nonnegative(least - prior.a)
    in_range = certain if certain == possible else certain | (possible & UNKNOWN)
    return LargeB(hypotheses, Bounds(least, most), in_range)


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
    prior: Prior, p: sy.Expr, hypotheses: Hypotheses, max_H2: Bounds, toll: Bounds, facts: Facts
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
    b_min = None if best == sy.oo else Bounds(best, worst)
    return Condition(hypotheses, b_min, certain & below_one)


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
        is_too_large = facts.positive(1 - least) == sy.false
        return least, sy.false if is_too_large else solvable & sy.Ge(b, least, evaluate=False)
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
    """The h of Section 4.2 or 4.3, however the prior was typed.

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
