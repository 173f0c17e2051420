"""The horseshoe paper's words: K, L(t), and each measure of risk, such as risk_ratio(tau, p)."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import mpmath
import sympy as sy

from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.conditions import Relation
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import P, T
from ....theory.formulas.terms import Opaque, Word, terms_in
from ....theory.priors.prior import Prior
from ....theory.sparsity import measures
from ....theory.sparsity.measures import DEFAULTS, MEASURES, PART, PARTS, PSI2
from ....theory.sparsity.sharp import STEP, tends_to
from ...arithmetic.closed_forms import DEEP_BITS
from ...sparsity.risk_row import ACCURACY, shown
from ...sparsity.tail_findings import at_unit_scale, has_own_constant, tail_constant
from .subject import PriorRoutine, Subject, bound

if TYPE_CHECKING:
    from ...sparsity.asymptotics import Use

_FAR = sy.Float("1e-300", 320)


def _reading(number: sy.Expr, accuracy: float, is_confirmed: bool, note: str = "") -> Number:
    evidence = Evidence.CONFIRMED if is_confirmed else Evidence.ESTIMATED
    if number.is_infinite:
        return Number(number, evidence, note=note)
    value = mpmath.mp.make_mpf(sy.Float(number.evalf(30), 30)._mpf_)
    return Number.near(value, abs(value) * accuracy, evidence)._replace(note=note)


class TailConstant(PriorRoutine):
    may_be_infinite = False

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        if not prior.has_finite_marginal(0):
            raise UndefinedError(f"{prior} has no K, since it is not proper")
        K = tail_constant(prior, min(bits // 4, 25))
        return Number(K, Evidence.ENCLOSED) if isinstance(K, sy.Expr) else K.number


class Part(PriorRoutine):
    """One of `measures.PARTS`, by quadrature in doubles. A closer look tries a second method."""

    least_digits = 6

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        from ...sparsity.model import model_of
        from ...sparsity.second_method import is_confirmed

        setting = dict(zip(PARTS[self.name], arguments, strict=True))
        model = model_of(prior, bits >= DEEP_BITS)
        value = model.part(self.name, setting)
        is_firm = bits >= DEEP_BITS and is_confirmed(model, self.name, setting)
        note = "" if is_firm else f"{self.name} is by one method in doubles"
        return _reading(value, ACCURACY, is_firm, note)

    def limit_of(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int) -> Number | None:
        from ...sparsity.asymptotics import confirmed_gap, follows_its_form, limit_of_uses

        approach = place + side * STEP if place.is_finite else sy.sign(place) / STEP
        ours = {term: _use(term, x, approach) for term in terms_in(f) if _is_part(term)}
        if all(_stays_inside(use) for use in ours.values()):
            return None  # An ordinary limit, which extrapolation can find.
        if len(ours) < len(terms_in(f)):
            raise PrecisionError(f"a limit of {self.name} cannot hold other numerical terms")
        uses = {sy.Symbol(f"part {i}", positive=True): use for i, use in enumerate(ours.values())}
        along = substitute(f.xreplace(dict(zip(ours, uses, strict=True))), {x: approach})
        limit = limit_of_uses(along, uses)
        if limit is None:
            raise PrecisionError(f"the sharp form of {self.name} does not settle this limit")
        gap = max(confirmed_gap(use) for use in uses.values() if not use.is_constant)
        note = f"by our unproved sharp forms (quadrature is within {gap:.2%} of them at 1e-600)"
        with suppress(InputError, PrecisionError):  # This path may run out of reach before then.
            far = substitute(along, {STEP: _FAR} | {term: u.at(_FAR) for term, u in uses.items()})
            there = shown(substitute(approach, {STEP: _FAR}))
            note += f"; at {x.name} = {there:.3g} the value is {shown(far)}"
        is_firm = all(map(follows_its_form, uses.values()))
        if any(use.is_constant for use in uses.values()):
            return _reading(limit, ACCURACY, is_firm, note)
        # K may be a quadrature's.
        return _reading(limit, 0 if limit.is_Integer else 1e-12, is_firm, note)


def _is_part(term: sy.Expr) -> bool:
    return isinstance(term, Opaque) and isinstance(term.routine, Part)


def _use(term: Opaque, x: sy.Symbol, approach: sy.Expr) -> "Use":
    from ...sparsity.asymptotics import Use
    from ...sparsity.model import model_of

    routine = term.routine
    assert isinstance(routine, Part)
    name, inputs = routine.name, PARTS[routine.name]
    parameters = term.args[1 + len(inputs) :]
    if any(value.has(x) for value in parameters) or any(map(terms_in, term.args[1:])):
        raise PrecisionError(f"a limit of {name} needs a fixed prior and explicit arguments")
    path = (substitute(argument, {x: approach}) for argument in term.args[1:])
    try:
        model = model_of(bound(routine.prior, parameters), False)
    except InputError as error:
        raise UndefinedError(str(error)) from None
    return Use(model, name, dict(zip(inputs, path, strict=False)))


def _stays_inside(use: "Use") -> bool:
    limits = [tends_to(value) for value in use.path.values()]
    return all(limit is not None and limit.is_positive for limit in limits)


def _measure_word(subject: Subject, prior: Prior, name: str) -> Word:
    inputs = measures.inputs_of(name)
    required = [s for s in inputs if s not in DEFAULTS or (s == PSI2 and P not in inputs)]

    def build(*arguments: sy.Expr) -> sy.Expr:
        given = dict(zip(inputs, arguments, strict=False))
        values = {s: given.get(s, substitute(DEFAULTS.get(s, s), given)) for s in inputs}
        parts = {
            PART[part]: subject.term(Part(part, prior), *(values[s] for s in PARTS[part]))
            for part in measures.parts_of(name)
        }
        return substitute(MEASURES[name], values | parts)

    def domain(*arguments: sy.Expr) -> list[sy.Basic]:
        given = zip(inputs, arguments, strict=False)
        return [
            Relation(sign, value, sy.Integer(edge))
            for symbol, value in given
            for sign, edge in measures.RANGES.get(symbol, [(">", 0)])
        ]

    return Word(build, range(len(required), len(inputs) + 1), domain)


def words(subject: Subject) -> dict[str, Word]:
    """Each measure takes its own tau, which replaces the prior's."""
    tail = subject.prior.tail
    prior = at_unit_scale(subject.prior) if subject.prior.tau else subject.prior
    found = {name: _measure_word(subject, prior, name) for name in MEASURES}
    if tail is None:
        return found

    def constant() -> sy.Expr:
        is_closed = has_own_constant(prior)
        return subject.own(tail.K) if is_closed else subject.term(TailConstant("K", prior))

    def slowly_varying_part(t: sy.Expr) -> sy.Expr:
        return substitute(subject.own(tail.L), {T: t})

    def needs_of_L(t: sy.Expr) -> list[sy.Basic]:
        is_unchecked = prior.family.variables and prior.parameters
        signs = [Relation(">=", slowly_varying_part(t))] if is_unchecked else []
        return [Relation(">", t), *Subject(prior, subject.lookup).needs(), *signs]

    return found | {
        "K": Word(constant, range(1), Subject(prior, subject.lookup).needs),
        "L": Word(slowly_varying_part, range(1, 2), needs_of_L),
    }
