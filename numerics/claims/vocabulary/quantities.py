"""The quantities of the library as words, and what can be decided about a prior as conditions."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sy
from flint import arb

from ....theory import limits
from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.conditions import Relation
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.numbers import whole_number
from ....theory.formulas.special import hyp1f1
from ....theory.formulas.terms import Opaque, Word
from ....theory.priors.prior import Prior
from ...arithmetic.value import Value
from ...quantities.admit import dimension, require_positive_h
from ...quantities.evaluate import VARIABLES, Method, evaluate
from .checked import checked, limit_at_infinity
from .subject import PriorRoutine, Subject

# Each word, and the library's name for it.
_QUANTITIES = {
    "Delta": "delta",
    "mpmath_Delta": "delta",
    "Delta1": "delta1",
    "Delta2": "delta2",
    **{name: name for name in ("phi", "marginal", "risk", "weight", "mean", "variance")},
}
_FIRST_BITS = 80  # The checker asks for more only to confirm a refutation.
_DOUBLE_ERROR = 1e-11
_LARGEST = 1e150
_COSTLY = ("risk", "mpmath_Delta")  # These are asked for half as many digits.


@dataclass(frozen=True)
class Quantity(PriorRoutine):
    """The arguments are those of the word, and then p if the quantity depends on it."""

    quantity: str
    may_be_infinite = False

    @property
    def array_argument(self) -> int | None:
        return {"threshold": None, "moment": 1}.get(self.quantity, 0)

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        digits = int(bits * (0.15 if self.name in _COSTLY else 0.3))
        if self.name == "mpmath_Delta":
            name = f"Delta({arguments[0]}) for {prior} at p = {arguments[1]}"
            return checked(partial(self._evaluated, prior, arguments, digits), name)
        value: Value = self._evaluated(prior, arguments, digits)
        if value.proven:
            return value.number
        # This is mpmath's value, which the float engine may confirm.
        with suppress(InputError, PrecisionError):
            double = self._evaluated(prior, arguments, None) if bits > _FIRST_BITS else math.nan
            if (apart := abs(double - value.value)) < _DOUBLE_ERROR * abs(double):
                return Number.near(value.value, value.error + apart, Evidence.CONFIRMED)
        return value.number

    def in_doubles(
        self, arguments: Sequence[sy.Expr], places: Sequence[float]
    ) -> list[tuple[float, float]]:
        prior, own = self.parted(arguments)
        index, least = self.array_argument or 0, -_LARGEST if self._variable == "x" else 0
        inside = [place for place in places if least <= place <= _LARGEST]
        found = self._evaluated(prior, [*own[:index], inside, *own[index + 1 :]], None)
        # A quantity that may cancel is accurate beside p, and a tiny one may have underflowed.
        floor = float(own[-1]) if self.quantity.startswith("delta") else 1e-280
        values = dict(zip(inside, map(float, found), strict=True))
        return [
            (v, _DOUBLE_ERROR * (abs(v) + floor)) for v in (values.get(x, math.nan) for x in places)
        ]

    def limit_of(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int) -> Number | None:
        """That of phi or Delta at oo, from the Tauberian limits."""
        if self.quantity not in ("phi", "delta") or not isinstance(f, Opaque) or f.routine != self:
            return None
        w, *others = f.args[1:]
        if place != sy.oo or not (w / x).is_positive or (w / x).has(x):
            return None
        if not all(other.is_number for other in others):
            return None
        prior, (p,) = self.parted(others)
        return limit_at_infinity(self.quantity, prior, dimension(p))

    def landmarks(self, arguments: Sequence[sy.Expr]) -> list[float]:
        """The threshold; or w near s = p/2 + a, where Delta dips; or the norm that leads there."""
        prior, own = self.parted(arguments)
        if self._variable == "x":
            threshold = evaluate("threshold", prior)
            return [side * (threshold + step / 8) for side in (1, -1) for step in range(-3, 4)]
        p = float(own[-1])
        s = max(p / 2 + float(prior.a), 1)
        ws = [s + step * math.sqrt(s) for step in (-3, -2, -1, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 10)]
        return (
            ws
            if self._variable == "w"
            else [math.sqrt(max(2 * w - p, 0)) for w in ws] + [math.sqrt(p)]
        )

    @property
    def _variable(self) -> str | None:
        return next(iter(VARIABLES[self.quantity]), None)

    def _evaluated(
        self,
        prior: Prior,
        arguments: Sequence[object],
        digits: int | None,
        method: Method | None = None,
    ) -> Any:
        rest, order = list(arguments), 0
        if self.quantity == "moment":
            order = whole_number(rest.pop(0), "k", 0, limits.EXPONENT)
        at = {self._variable: rest.pop(0)} if self._variable else {}
        return evaluate(self.quantity, prior, rest[0] if rest else None, at, digits, method, order)


@dataclass(frozen=True)
class Property(PriorRoutine):
    """1 if the prior has the property and 0 if not. Either answer is proven."""

    is_property = True
    reach = 8

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        require_positive_h(prior)
        p = dimension(arguments[0]) if arguments else 0
        holds = prior.has_finite_marginal(p)
        reason = "its behaviour at an end was not found"
        if holds is not False and self.name in ("minimax", "stein"):
            holds, reason = _certified(self.name, prior, p)
        if holds is None:
            raise PrecisionError(f"{self.name} is undecided for {prior}: {reason}")
        return Number(arb(int(holds)), Evidence.ENCLOSED)


def _certified(name: str, prior: Prior, p: int) -> tuple[bool | None, str]:
    from ...certificates.certify import certify, stein_condition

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
