"""Everything that the first paper's theory says about one prior."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.symbols import KAPPA, P
from ...theory.minimax import assumptions, theorems
from ...theory.minimax.assumptions import Assumptions, assumptions_of, granted_conditions
from ...theory.minimax.profile import Bounds, H_of, Profile
from ...theory.minimax.signs import UNKNOWN, Facts
from ...theory.precision import exclusive
from ...theory.priors.families import u_shaped
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.work import MILLION, at_most
from ..quantities.admit import dimension, require_positive_h
from .continuity import is_continuous
from .profile import IN_SYMBOLS, NOTHING_KNOWN, fades_at_zero, pieces_of, profiles
from .readings import Answer, Truth, reading, rounded_up, text, truth
from .square_root import SquareRoot, square_root_form

_NO_BOUND = Bounds(-sy.oo, -sy.oo)


class Case(NamedTuple):
    """The conclusions for the parameters at which `profile.when` holds."""

    profile: Profile
    theorem: theorems.Condition
    sharper: theorems.Condition
    large_b: theorems.LargeB
    corollaries: dict[str, Boolean]
    phi_increases: Boolean


@dataclass(frozen=True)
class Conclusions:
    """H, H1 and H2, the assumptions, and the closed-form conditions for minimaxity.

    A truth value is True, False, None (undecided), or a SymPy condition on the parameters under
    which it holds. A number is a SymPy formula (a `Piecewise` if there are cases), or a proven
    `Value` where no closed form was found, or `Bounds` if too few of its digits are known.
    """

    prior: Prior
    p: sy.Expr
    standing: tuple[Boolean, ...]
    assumptions: Assumptions
    overshoots: Boolean  # (3.39)
    cases: tuple[Case, ...]
    brown: Boolean  # The marginal is finite, and Brown's integral diverges.
    follows_p: bool  # Whether the prior was typed in terms of p, and so differs at another p.

    @property
    def H(self) -> sy.Expr:
        return H_of(self.prior)

    @cached_property
    def H1(self) -> sy.Expr | None:
        """The running infimum; None if it could not be followed. Floats mark numerical parts."""
        found = {case.profile: pieces_of(self.prior, case.profile) for case in self.cases}
        if not all(found.values()):
            return None
        return self._by_cases(
            lambda case: _piecewise([(H1, KAPPA <= end) for end, H1 in found[case.profile]])  # noqa: SIM300
        )

    @property
    def H2(self) -> sy.Expr | None:
        return None if self.H1 is None else self.H - self.H1

    @property
    def max_H2(self) -> Answer:
        return self._by_cases(lambda case: reading(case.profile.max_H2))

    @property
    def H1_at_1(self) -> Answer:
        return self._by_cases(lambda case: reading(case.profile.H1_at_1))

    @property
    def b_min(self) -> Answer | None:
        """Theorem 3.1 asks for b_min <= b < 1. None if one of its hypotheses fails."""
        return self._least_b(lambda case: case.theorem)

    @property
    def b_min_sharper(self) -> Answer | None:
        """The same for our sharper form, which is not in the paper."""
        return self._least_b(lambda case: case.sharper)

    @property
    def theorem(self) -> Truth:
        """Whether Theorem 3.1 shows minimaxity. False does not mean "not minimax"."""
        return truth(self.in_any_case(lambda case: case.theorem.holds))

    @property
    def sharper(self) -> Truth:
        return truth(self.in_any_case(lambda case: case.sharper.holds))

    @property
    def large_b(self) -> Truth:
        """Whether the form for b >= 1 shows minimaxity. It asks for a <= a_max."""
        return truth(self.in_any_case(lambda case: case.large_b.holds))

    @property
    def a_max(self) -> Answer | None:
        """p/2 - 2 - 2 max H2. None if b < 1, or if another hypothesis of that form fails."""
        if all(case.large_b.a_max is None for case in self.cases):
            return None
        return self._by_cases(lambda case: reading(case.large_b.a_max or _NO_BOUND))

    def __getstate__(self) -> dict[str, object]:
        """The square-root bounds hold balls, which do not pickle, and can be found again."""
        return {name: value for name, value in vars(self).items() if name != "square_roots"}

    @cached_property
    def square_roots(self) -> dict[Profile, SquareRoot]:
        given = self.assumptions
        facts = Facts().given(*self.standing, given.finite_marginal)
        with exclusive():
            return {
                case.profile: square_root_form(
                    self.prior, self.p, given, case.profile, facts.given(case.profile.when)
                )
                for case in self.cases
            }

    @property
    def square_root(self) -> Truth:
        """Whether our square-root bound, which is not in the paper, shows minimaxity."""
        with exclusive():
            return truth(self.in_any_case(lambda case: self.square_roots[case.profile].holds))

    @property
    def square_root_bound(self) -> Answer | None:
        """That lower bound on Delta. None if b > 1, or if H was not bounded above."""
        with exclusive():
            bounds = {profile: form.bound for profile, form in self.square_roots.items()}
            if not any(bounds.values()):
                return None
            return self._by_cases(lambda case: reading(bounds[case.profile] or _NO_BOUND))

    @property
    def square_root_from(self) -> int | None:
        """The least p from which that bound is proven to show minimaxity in every dimension."""
        with exclusive():
            if self.follows_p or not self.cases:
                return None
            return self.square_roots[self.cases[0].profile].least_p

    @property
    def admissible(self) -> Truth:
        """Whether the estimator exists and is admissible, by Brown's theorem (1971), quoted."""
        return truth(self.brown)

    @property
    def proper(self) -> Truth:
        return truth(self.assumptions.proper)

    @property
    def is_continuous(self) -> bool:
        """Whether h was proven continuous. If not, no theorem is applied."""
        return bool(self.assumptions.continuous == sy.true)

    @property
    def phi_monotone(self) -> bool | None:
        """True by a monotone likelihood ratio; False by (3.39) or by `phi_fall`; or else None.

        With free parameters, it speaks of those at which the marginal is finite.
        """
        if truth(self.assumptions.finite_marginal) is None:
            return False if self.phi_fall else None
        if self.cases and all(case.phi_increases == sy.true for case in self.cases):
            return True
        return False if self.phi_overshoots == sy.true or self.phi_fall else None

    @property
    def phi_overshoots(self) -> Boolean:
        return self.overshoots & self.assumptions.slowly_varying & self.assumptions.continuous

    @cached_property
    def phi_fall(self) -> tuple[int, int] | None:
        """Two w, at the second of which phi is proven lower; None if none were found.

        >>> derive(u_shaped(0, 0.5, "exp(-kappa)"), 10).phi_fall
        (11, 14)
        """
        if self.prior.parameters or not self.p.is_number or not self.is_continuous:
            return None
        from ..quantities.functions import phi

        p = int(self.p)
        start = max(p / 2 + float(self.prior.a), 0) + 1  # Until about here, phi rises from 0.
        ws = [math.ceil(start + math.sqrt(start) * step) for step in (1, 2, 3, 5, 8, 16, 64, 1024)]
        with suppress(PrecisionError), at_most(4 * MILLION, traced=False):
            found = zip(ws, phi(self.prior, p, ws, digits=12, method="ball"), strict=True)
            for (w, value), (later, lower) in pairwise(found):
                if value - lower > 2 * (value.error + lower.error):
                    return w, later
        return None

    @property
    def evidence(self) -> str:
        return "exact" if all(case.profile.course for case in self.cases) else "enclosed"

    def in_any_case(self, condition: Callable[[Case], Boolean]) -> Boolean:
        answers = [condition(case) for case in self.cases]
        if len(set(answers)) == 1:
            return answers[0]
        return sy.Or(*(case.profile.when & x for case, x in zip(self.cases, answers, strict=True)))

    def _by_cases(self, value: Callable[[Case], Any]) -> Any:
        branches = [(value(case), case.profile.when) for case in self.cases]
        return _piecewise(branches) if branches else None

    def _least_b(self, condition: Callable[[Case], theorems.Condition]) -> Answer | None:
        if all(condition(case).b_min is None for case in self.cases):
            return None
        return self._by_cases(lambda case: reading(condition(case).b_min or Bounds(sy.oo, sy.oo)))


def _piecewise(branches: list[tuple[sy.Expr, Boolean]]) -> sy.Expr:
    """The branches cover everything, so the last needs no condition."""
    *first, (last, _) = branches
    return sy.Piecewise(*first, (last, True), evaluate=False) if first else last


def derive(prior: Prior | str, p: object = None) -> Conclusions:
    with exclusive():
        prior = as_prior(prior)
        size = P if p is None else sy.Integer(dimension(p))
        follows_p = P.name in prior.parameters
        prior = prior if p is None else prior.bind(p=size)
        _require_room_for_positive_h(prior)
        standing = granted_conditions(prior)
        if sy.false in standing:
            raise InputError(
                f"h must be positive near each end, which in {prior} conflicts with the signs "
                "that are taken for granted of its parameters; give them values"
            )
        facts = Facts().given(*standing)
        given = assumptions_of(prior, size, facts)
        if given.finite_marginal == sy.false:
            where = "" if p is None else f" at p = {size}"
            where += f" if {text(sy.And(*standing))}" if standing else ""
            raise InputError(
                f"the marginal of {prior} is infinite{where}, so there is no estimator: "
                "kappa^(p/2) times the density is not integrable on (0, 1)"
            )
        if given.slowly_varying == UNKNOWN and fades_at_zero(prior.split_H):
            given = given._replace(slowly_varying=sy.true)
        if is_continuous(prior.split_h, facts):
            given, shapes = given._replace(continuous=sy.true), profiles(prior, facts)
        else:
            shapes = [NOTHING_KNOWN]  # It may have a pole too, which the ends do not show.
            proper, finite = given.proper & UNKNOWN, given.finite_marginal & UNKNOWN
            given = given._replace(proper=proper, finite_marginal=finite)
        overshoots = assumptions.phi_overshoots(prior, facts)
        may_increase = given.continuous == sy.true and overshoots != sy.true
        cases = tuple(
            _case(prior, size, given, profile, facts.given(profile.when), may_increase)
            for profile in shapes
        )
        finite = given.finite_marginal
        brown = finite & assumptions.brown_condition(prior, size, facts.given(finite))
        return Conclusions(prior, size, standing, given, overshoots, cases, brown, follows_p)


def _require_room_for_positive_h(prior: Prior) -> None:
    """With parameters h > 0 is assumed, but no value mends a zero of a factor that has none."""
    if not (parameters := prior.h.free_symbols - {KAPPA}):
        require_positive_h(prior)
    elif (factor := prior.h.as_independent(*parameters, as_Add=False)[0]).has(KAPPA):
        try:
            require_positive_h(u_shaped(a=1, b=1, h=factor**2))
        except InputError:
            raise InputError(
                f"h must be positive inside (0, 1), but its factor {text(factor)} is not "
                f"finite and nonzero throughout, in {prior}"
            ) from None


def _case(
    prior: Prior, p: sy.Expr, given: Assumptions, profile: Profile, facts: Facts, may_increase: bool
) -> Case:
    is_enclosed = not profile.course and profile != NOTHING_KNOWN
    # Keep long enclosures out of formulas.
    used = IN_SYMBOLS if is_enclosed and (p + prior.a).free_symbols else profile
    sharper = theorems.sharper_form(prior, p, given, used, facts)
    theorem = theorems.theorem(prior, p, given, used, facts, sharper)
    if not profile.course:
        theorem, sharper = _shortened(theorem), _shortened(sharper)
    corollaries = theorems.corollaries(prior, p, profile, facts, sharper, given.A1)
    increases = assumptions.phi_increases(prior, profile.shape, facts) if may_increase else sy.false
    large_b = theorems.large_b_form(prior, p, given, used, facts)
    return Case(profile, theorem, sharper, large_b, corollaries, increases)


def _shortened(condition: theorems.Condition) -> theorems.Condition:
    """Round an enclosure's end in `b >= ...` up to a decimal that can be read."""
    limits = (r for r in condition.b_in_range.atoms(sy.Ge) if r.rhs.is_number and r.lhs.is_Symbol)
    shorter = {limit: limit.lhs >= rounded_up(limit.rhs) for limit in limits}
    return condition._replace(b_in_range=condition.b_in_range.xreplace(shorter))
