"""The quantities of the library as words, and what can be decided about a prior as conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import mpmath
import sympy as sy

from ...theory import limits
from ...theory.claims.conditions import Relation
from ...theory.claims.domains import hyp1f1
from ...theory.claims.terms import Reading, Word
from ...theory.errors import PrecisionError
from ...theory.evidence import Evidence
from ...theory.formulas.numbers import whole_number
from ...theory.priors.prior import Prior
from ..admit import dimension, require_positive_h
from ..evaluate import VARIABLES, evaluate
from .subject import PriorRoutine, Subject

# Each word, and the library's name for it.
_QUANTITIES = {
    "Delta": "delta",
    "Delta1": "delta1",
    "Delta2": "delta2",
    **{name: name for name in ("phi", "marginal", "risk", "weight", "mean", "variance")},
}
_RISK_DIGITS_A_BIT = 0.15  # The risk is a double integral, so it is asked for half as many.


@dataclass(frozen=True)
class Quantity(PriorRoutine):
    """The arguments are those of the word, and then p if the quantity depends on it."""

    quantity: str

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Reading:
        rest, order = list(arguments), 0
        if self.quantity == "moment":
            order = whole_number(rest.pop(0), "k", 0, limits.EXPONENT)
        at = {variable: rest.pop(0) for variable in VARIABLES[self.quantity][:1]}
        digits = int(bits * (_RISK_DIGITS_A_BIT if self.quantity == "risk" else 0.3))
        value = evaluate(self.quantity, prior, rest[0] if rest else None, at, digits, k=order)
        return Reading(value.value, value.error, Evidence.of_bound(value.proven))


@dataclass(frozen=True)
class Property(PriorRoutine):
    """1 if the prior has the property and 0 if not. Either answer is proven."""

    is_property = True

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Reading:
        require_positive_h(prior)
        p = dimension(arguments[0]) if arguments else 0
        holds = prior.has_finite_marginal(p)
        reason = "its behaviour at an end was not found"
        if holds is not False and self.name in ("minimax", "stein"):
            holds, reason = _certified(self.name, prior, p)
        if holds is None:
            raise PrecisionError(f"{self.name} is undecided for {prior}: {reason}")
        return Reading(mpmath.mpf(holds), mpmath.mpf(0), Evidence.ENCLOSED)


def _certified(name: str, prior: Prior, p: int) -> tuple[bool | None, str]:
    from ..certificates.certify import certify, stein_condition

    if name == "stein":
        stein = stein_condition(prior, p)
        return stein.holds, stein.explanation
    decision = certify(prior, p)
    return {"minimax": True, "not-minimax": False}.get(decision.verdict), decision.explanation


def words(subject: Subject) -> dict[str, Word]:
    def quantity(word: str, name: str, *arguments: sy.Expr) -> sy.Expr:
        p = [subject.p] if VARIABLES[name][:1] in (("w",), ("norm",)) else []
        return subject.term(Quantity(word, subject.prior, name), *arguments, *p)

    def has(name: str) -> Relation:
        p = [] if name == "proper" else [subject.p]
        return Relation("==", subject.term(Property(name, subject.prior), *p), 1)

    def james_stein_risk(norm: sy.Expr) -> sy.Expr:
        # E[1/|Y|^2] = 1F1(1; p/2; -|beta|^2/2)/(p - 2).
        return subject.p - (subject.p - 2) * hyp1f1(1, subject.p / 2, -(norm**2) / 2)

    return {
        **{w: Word(partial(quantity, w, name), range(1, 2)) for w, name in _QUANTITIES.items()},
        "M": Word(partial(quantity, "M", "moment"), range(2, 3)),
        "threshold": Word(partial(quantity, "threshold", "threshold"), range(1)),
        "james_stein_risk": Word(
            james_stein_risk, range(1, 2), lambda norm: [Relation(">=", subject.p, 3)]
        ),
        **{
            name: Word(partial(has, name), range(1))
            for name in ("proper", "finite_marginal", "stein", "minimax")
        },
    }
