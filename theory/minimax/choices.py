"""Section 4's formulas, found by solving the general condition and then set beside the paper's."""

from functools import cache, reduce
from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..formulas.symbols import A_STAR, KAPPA, P, named
from ..priors.families import inverted_beta, log_adjusted
from .conditions import H1_AT_1, MAX_H2, RESERVE, SHARPER_BOUND, A, solved_for_b
from .factors import tidy, vanishes
from .profile import FALLING, RISING, H_of, Profile, closed_profiles
from .signs import POSITIVE, Facts

C3, C4, D = named("c3"), named("c4"), named("d")


class Comparison(NamedTuple):
    """A formula as derived here and as printed in the equation with this number."""

    equation: str
    derived: sy.Expr
    printed: sy.Expr

    @property
    def agrees(self) -> bool:
        return vanishes(self.derived - self.printed)


class Region(NamedTuple):
    """Where `case` holds, H has this shape exactly when `derived` does."""

    shape: str
    case: Boolean
    equation: str
    derived: sy.Rel
    printed: sy.Rel

    @property
    def comparison(self) -> str:
        if not vanishes(self.derived.rhs - self.printed.rhs):
            return "differs"
        same = self.derived.rel_op == self.printed.rel_op
        return "agrees" if same else "agrees, but the paper leaves out the boundary"


def _least_b(a: sy.Expr, max_H2: sy.Expr) -> sy.Expr:
    n, d = solved_for_b(SHARPER_BOUND)
    return (n / d).xreplace({A: a, MAX_H2: max_H2})


@cache
def a_star() -> Comparison:
    """The least a for which h = 1 and b = a meet Corollary 3.1.

    >>> a_star().agrees, a_star().derived.subs(P, 6)
    (True, 1)
    """
    quadratic = sy.Poly(sy.numer(sy.together(A - _least_b(A, sy.S.Zero))), A)
    (root,) = (root for root in sy.roots(quadratic) if root.subs(P, 7) > 0)
    return Comparison("4.1", root, A_STAR)


@cache
def proper_choice() -> Comparison:
    """The least b for the log-adjusted prior with a = 0, c1 = (p - 4)/16 and c2 = -2.

    >>> proper_choice().derived
    (5*p + 4)/(6*p)
    """
    prior = log_adjusted(a=0, c1=(P - 4) / 16, c2=-2)
    (profile,) = closed_profiles(prior, Facts().given(*prior.assumptions)) or []
    return Comparison("4.11", tidy(_least_b(prior.a, profile.max_H2.high)), (5 * P + 4) / (6 * P))


@cache
def _inverted_beta_profiles() -> dict[str | None, Profile]:
    profiles = closed_profiles(inverted_beta(), Facts().given(C3 > 0)) or ()
    return {profile.shape: profile for profile in profiles}


def lemma_regions() -> dict[str | None, Boolean]:
    """The shapes of H for h = (1 + c3 kappa)^c4 exp(d kappa), each with its exact region."""
    return {shape: profile.when for shape, profile in _inverted_beta_profiles().items()}


@cache
def c4_bounds() -> tuple[sy.Expr, ...]:
    """The c4 at which H' vanishes at 0, and at 1. Below both H falls, and above both it rises.

    >>> c4_bounds()
    (-d/c3, -d*(c3 + 1)**2/c3)
    """
    slope = sy.diff(H_of(inverted_beta()), KAPPA)
    return tuple(sy.factor(*sy.solve(slope.subs(KAPPA, end), C4)) for end in (0, 1))


@cache
def lemma_4_1() -> tuple[Region, ...]:
    """The monotone regions solved for c4, for each sign of d."""
    near, far = -D / C3, -((C3 + 1) ** 2) * D / C3
    printed = (
        (FALLING, D >= 0, "4.16", sy.Le(C4, far)),
        (FALLING, D < 0, "4.16", sy.Le(C4, near)),
        (RISING, D >= 0, "4.17", sy.Ge(C4, near)),
        (RISING, D < 0, "4.17", sy.Gt(C4, far)),
    )
    return tuple(
        Region(shape, case, equation, _solved_for_c4(lemma_regions()[shape], case), inequality)
        for shape, case, equation, inequality in printed
    )


def _solved_for_c4(region: Boolean, case: Boolean) -> sy.Rel:
    """The inequalities of the region bound c4 on the same side; keep the tighter."""
    facts, parts = Facts().given(C3 > 0, case), list(sy.And.make_args(region))
    bounds = [sy.factor(*sy.solve(part.gts - part.lts, C4)) for part in parts]
    is_strict = isinstance(parts[0], sy.Gt | sy.Lt)
    if facts.signs((parts[0].gts - parts[0].lts).diff(C4)) == POSITIVE:
        return (sy.Gt if is_strict else sy.Ge)(C4, reduce(facts.greatest, bounds))
    return (sy.Lt if is_strict else sy.Le)(C4, reduce(facts.least, bounds))


class CorollaryPart(NamedTuple):
    """Corollary 3.1 for the inverted-beta prior: a limit on H(1), and the least b."""

    shape: str
    H_at_1: sy.Expr
    limit: Comparison
    b_min: Comparison


@cache
def corollary_4_2() -> tuple[CorollaryPart, CorollaryPart]:
    """Part 1's limit is a lower one, and part 2's an upper one."""
    H_at_1 = _inverted_beta_profiles()[RISING].max_H2.high
    (lowest,) = sy.solve(RESERVE.xreplace({H1_AT_1: D}), D)
    (highest,) = sy.solve(_least_b(A, D) - 1, D)
    room, width = P / 2 - A - 2, 3 * P / 2 + A
    printed_b = (P + 2 * A + 2 + 2 * (D + C3 * C4 / (1 + C3))) / width
    falling_b = Comparison("4.21", _least_b(A, sy.S.Zero), (P + 2 * A + 2) / width)
    rising_b = Comparison("4.23", _least_b(A, H_at_1), printed_b)
    return (
        CorollaryPart(FALLING, H_at_1, Comparison("4.20", lowest, -room), falling_b),
        CorollaryPart(RISING, H_at_1, Comparison("4.22", highest, room / 2), rising_b),
    )


def turning_regions() -> list[tuple[str | None, Boolean, Boolean]]:
    """The rest of the plane, where H turns once: each shape, its sign of d and its range of c4."""
    found = []
    for shape, region in lemma_regions().items():
        if shape not in (FALLING, RISING):
            is_positive = Facts().given(C3 > 0, region).signs(D) == POSITIVE
            sides = (_solved_for_c4(part, sy.true) for part in region.args)
            found.append((shape, D > 0 if is_positive else D < 0, sy.And(*sides)))
    return found
