"""The words for the prior's own formulas, and for the split of H into H1 and H2."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial

import mpmath
import sympy as sy
from flint import arb

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ....theory.formulas.domains import domain, kinks
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import power, substitute
from ....theory.formulas.mixtures import Mixture
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.symbols import A_STAR, KAPPA
from ....theory.formulas.terms import Integral, Word
from ....theory.precision import working_precision
from ....theory.priors.ends import order_at
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.priors.split import join
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import DEEP_BITS, ball_at, rational
from ...arithmetic.multiprecision import context, number
from ...quantities.admit import require_positive_h
from .subject import PriorRoutine, Subject

_NUMBERS = ("a", "b", "max_H2", "slope_at_0", "K")
_FUNCTIONS = ("h", "H", "H1", "H2", "G", "L", "density")
_STEPS = 3 * MILLION
_X = sy.Dummy(real=True)


class Split(PriorRoutine):
    """H1(kappa), H2(kappa) or max_H2, by its name."""

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        from ...conditions.envelope import envelope

        require_positive_h(prior)
        found, ctx = envelope(prior, bits), context(2 * bits)
        if not arguments:
            value = found.max_H2
        elif arguments[0] == 0:
            return _limit_at_zero(prior.split_H if self.name == "H1" else sy.S.Zero, bits)
        elif arguments[0] == 1 and self.name == "H1":
            value = found.H1_at_1
        else:
            ends = (number(x, ctx) for x in (arguments[0], 1 - arguments[0]))
            value = getattr(found, self.name)(*ends)
        reading = Number.near(value, mpmath.ldexp(abs(value), -bits))
        is_wanted = bits >= DEEP_BITS or not found.is_complete
        return self._confirmed(reading, prior, arguments) if is_wanted else reading

    def _confirmed(self, reading: Number, prior: Prior, arguments: Sequence[sy.Expr]) -> Number:
        """The envelope follows H's turns in mpmath; the survey bounds H on cells, in balls."""
        from ...conditions.cells import branched_H
        from ...conditions.survey import least_up_to, survey

        H = branched_H(prior)
        with working_precision(2 * DEEP_BITS):
            if not arguments:
                low, high = survey(H).max_H2
            elif arguments[0] == 1:
                low, high = survey(H).H1_at_1
            else:
                low, high = least_up_to(H, ball_at(arguments[0] / (1 - arguments[0]), {}).log())
            if low == high == reading.ball.mid():
                return reading._replace(evidence=Evidence.CONFIRMED)
            proven = low.union(high)
            if self.name == "H2":
                H_there = substitute(join(prior.split_H), {KAPPA: arguments[0]})
                proven = ball_at(H_there, {}) - proven
            if reading.is_infinite or not proven.is_finite():
                return reading
            estimate = reading.ball
            if not estimate.overlaps(proven):
                raise PrecisionError(f"two methods disagree about {self.name} for {prior}")
            return Number(estimate.union(proven), Evidence.CONFIRMED)

    def branches(self, prior: Prior) -> list[tuple[sy.Expr, sy.Expr, sy.Expr]]:
        """The start, end and formula of each piece of H1 or H2, if no turn can have been missed."""
        from ...conditions.envelope import envelope

        found, H = envelope(prior, DEEP_BITS), join(prior.split_H)
        numbers = [x for piece in found.pieces for x in piece if x is not None]
        if not (found.is_complete and all(map(mpmath.isfinite, numbers))):
            raise PrecisionError(f"H could not be followed with certainty for {prior}")
        branches = []
        with working_precision(2 * DEEP_BITS):
            for start, end, level in found.pieces:
                H1 = H if level is None else rational(arb(level))
                formula = H1 if self.name == "H1" else H - H1
                branches.append((rational(arb(start)), rational(arb(end)), formula))
        return branches


class SlopeAtZero(PriorRoutine):
    """The lower limit of h'/h at 0, as in (3.39)."""

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        require_positive_h(prior)
        return _limit_at_zero(prior.split_H / KAPPA, bits)


def _limit_at_zero(expr: sy.Expr, bits: int) -> Number:
    """A leading term is a proof."""
    with suppress(NoGermError), at_most(_STEPS), working_precision(bits + 30):
        exact = Asymptotics(constant_sign).limit(substitute(join(expr), {KAPPA: 1 / Y}))
        return Number(exact, Evidence.ENCLOSED)
    order = order_at(expr, 0)
    limit = None if order is None else order.limit
    if limit is None or limit.has(sy.AccumBounds):
        raise PrecisionError("h'/h oscillates at 0, or its limit there was not found")
    if limit.has(sy.nan, sy.zoo):
        raise UndefinedError("h'/h has no value near 0")
    return Number(limit)


@lru_cache(maxsize=256)
def only_h(prior: Prior) -> Prior:
    """A prior with the same h and no other parameter, so that a, b and p share what is found."""
    return u_shaped(a=1, b=1, h=prior.h)


def _closed_form(subject: Subject, name: str) -> sy.Expr | None:
    """max_H2 or H1_at_1 exactly, if algebra finds it, so that a claim about it can be proved."""
    if subject.sampled or subject.prior.h.free_symbols - {KAPPA}:
        return None
    from ....theory.minimax.profile import closed_profiles
    from ....theory.minimax.signs import Facts

    bounds = [getattr(profile, name) for profile in closed_profiles(subject.prior, Facts()) or ()]
    return bounds[0].low if bounds and bounds[0].low == bounds[0].high else None


def words(subject: Subject) -> dict[str, Word]:
    prior = subject.prior

    masses = []
    if prior.divide_by_mass:
        x = sy.Dummy("kappa", real=True)
        masses = [Integral.over(subject.density(x), x, AllOf(), sy.S.Zero, sy.S.One)]

    def density(kappa: sy.Expr) -> sy.Expr:
        return subject.density(kappa) / sy.Mul(*masses)

    def of_h(routine: type[PriorRoutine], name: str, *kappa: sy.Expr) -> sy.Expr:
        return subject.term(routine(name, only_h(prior)), *kappa)

    def H1(kappa: sy.Expr) -> sy.Expr:
        exact = _closed_form(subject, "H1_at_1") if kappa == 1 else None
        return of_h(Split, "H1", kappa) if exact is None else exact

    def max_H2() -> sy.Expr:
        exact = _closed_form(subject, "max_H2")
        return of_h(Split, "max_H2") if exact is None else exact

    functions: dict[str, Callable[..., sy.Expr]] = {
        "h": subject.h,
        "H": subject.H,
        "H1": H1,
        "H2": partial(of_h, Split, "H2"),
        "density": density,
        "G": lambda kappa: power(kappa, subject.p / 2) * density(kappa),
    }

    @cache
    def formula_needs(name: str) -> AllOf:
        """Taken before kappa gets its value, since SymPy would let 1/log(0) be 0."""
        is_whole, h = name in ("density", "G"), functions["h"](_X)
        found = domain(functions[name](_X)) if is_whole or name in ("h", "H") else []
        if name == "H":
            found += [*domain(h), *(Relation("!=", kink) for kink in kinks(h, _X))]
        if prior.family.variables and prior.parameters:  # Nothing has checked this formula yet.
            found.append(Relation(">" if name == "H" else ">=", density(_X) if is_whole else h))
            found.append(subject.own(Relation(">", prior.b)))
            found += (Relation("<", mass, sy.oo) for mass in masses if is_whole)
        found += [Relation(">=", subject.p, 1)] if name == "G" else []
        # The whole density does not depend on how a and b are split off.
        found += subject.needs(is_split=not is_whole)
        return AllOf(Relation(">=", _X), Relation("<=", _X, 1), *found)

    @cache
    def needs(name: str, kappa: sy.Expr) -> tuple[Condition, ...]:
        return tuple(formula_needs(name).at({_X: kappa}).args)

    return {
        **_constants(subject, a=prior.a, b=prior.b),
        **{w: Word(cache(f), range(1, 2), partial(needs, w)) for w, f in functions.items()},
        "max_H2": Word(max_H2, range(1), subject.needs),
        "slope_at_0": Word(partial(of_h, SlopeAtZero, "slope_at_0"), range(1), subject.needs),
    }


def _constants(subject: Subject, **more: sy.Expr) -> dict[str, Word]:
    """A name that is free in the prior is one of the claim's variables instead."""
    prior = subject.prior
    constants = {key: value for key, value in prior.arguments if key not in prior.family.variables}
    constants |= more | {"a_star": A_STAR}
    fixed = {k: partial(subject.own, v) for k, v in constants.items() if k not in prior.parameters}
    return {name: Word(value, range(1), subject.needs) for name, value in fixed.items()}


def without_h(subject: Subject) -> dict[str, Word]:
    """For a prior that has a bounded range, or whose a, b and h are not known."""
    prior = subject.prior

    def refuse(name: str, *kappa: sy.Expr) -> sy.Expr:
        raise InputError(f"{name} is not defined, or not known, for {prior},")

    names = [(name, 0) for name in _NUMBERS if name not in prior.parameters]
    names += ((name, 1) for name in _FUNCTIONS)
    known = {name: Word(partial(refuse, name), range(n, n + 1)) for name, n in names}
    known |= _constants(subject)
    is_unchecked = prior.family.variables and prior.parameters
    if is_unchecked or prior.support is None or prior.shape.h.has(Mixture):
        return known
    lo, gap, _ = map(subject.own, prior.support[:3])

    def of_z(kappa: sy.Expr) -> sy.Expr:
        return subject.own(prior.inside().density, (kappa - lo) / gap) / gap

    def density(kappa: sy.Expr) -> sy.Expr:
        inside = AllOf(Relation(">", kappa, lo), Relation("<", kappa, lo + gap))
        return Cases(inside, of_z(kappa), sy.S.Zero)

    def needs(kappa: sy.Expr) -> list[Condition]:
        ends = (Relation("!=", kappa, end) for end in (lo, lo + gap))
        return [Relation(">", kappa), Relation("<", kappa, 1), *ends, *subject.needs()]

    return known | {"density": Word(density, range(1, 2), needs, states_needs=True)}
