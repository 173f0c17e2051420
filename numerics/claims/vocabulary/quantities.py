"""The quantities of the library as words, and what can be decided about a prior as conditions."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import sympy as sy
from flint import arb

from ....theory import limits
from ....theory.errors import DisagreementError, InputError, PrecisionError
from ....theory.formulas.conditions import Condition, Relation
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.numbers import whole_number
from ....theory.formulas.terms import Opaque, Word
from ....theory.minimax.existence import is_admissible
from ....theory.priors.prior import Prior
from ...arithmetic.value import Value
from ...quantities.admit import admit, dimension, require_positive_h
from ...quantities.evaluate import VARIABLES, Method, evaluate
from ...quantities.tauberian import tauberian_index, tauberian_limit, tauberian_ratio
from . import existence
from .subject import PriorRoutine, Subject
from .unfolding import unfolded

# Each word, and the library's name for it.
QUANTITIES = {
    "Delta": "delta",
    "mpmath_Delta": "delta",
    "Delta1": "delta1",
    "Delta2": "delta2",
    **{name: name for name in ("phi", "marginal", "risk", "weight", "mean", "variance")},
}
_PROPERTIES = ("stein", "minimax")
_FIRST_BITS = 80  # The checker asks for more only to confirm a refutation.
_DOUBLE_ERROR = 1e-11
_LARGEST = 1e150
_COSTLY = ("risk", "mpmath_Delta")  # These are asked for half as many digits.
_LIMIT_DIGITS = 10
_NEAR_W, _FAR_W = 10**6, 10**60


@dataclass(frozen=True)
class Quantity(PriorRoutine):
    """The arguments are those of the word, and then p if the quantity depends on it."""

    quantity: str

    @property
    def may_be_infinite(self) -> bool:  # type: ignore[override]
        return self.quantity == "threshold" and not self.prior.is_whole

    @property
    def array_argument(self) -> int | None:
        return {"threshold": None, "moment": 1}.get(self.quantity, 0)

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        digits = int(bits * (0.15 if self.name in _COSTLY else 0.3))
        if self.name == "mpmath_Delta":
            name = f"Delta({arguments[0]}) for {prior} at p = {arguments[1]}"
            return _checked(partial(self._evaluated, prior, arguments, digits), name)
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
        estimates = (values.get(x, math.nan) for x in places)
        return [(v, _DOUBLE_ERROR * (abs(v) + floor)) for v in estimates]

    def unfolded(self, arguments: Sequence[sy.Expr]) -> tuple[sy.Expr, Condition] | None:
        return unfolded(self.quantity, self.prior, arguments)

    def limit_of(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int) -> Number | None:
        """That of phi or Delta at oo, from the Tauberian limits."""
        if self.quantity not in ("phi", "delta") or not isinstance(f, Opaque) or f.routine != self:
            return None
        w, *others = f.args[1:]
        is_to_infinity = place == sy.oo and (w / x).is_positive and not (w / x).has(x)
        if not (is_to_infinity and all(other.is_number for other in others)):
            return None
        prior, (p,) = self.parted(others)
        return _limit_at_infinity(self.quantity, prior, dimension(p))

    def landmarks(self, arguments: Sequence[sy.Expr]) -> list[float]:
        """The threshold; or w near s = p/2 + a, where Delta dips; or the norm that leads there."""
        prior, own = self.parted(arguments)
        if self._variable == "x":
            threshold = evaluate("threshold", prior)
            steps = range(-3, 4) if math.isfinite(threshold) else ()
            return [side * (threshold + step / 8) for side in (1, -1) for step in steps]
        p = float(own[-1])
        s = max(p / 2 + float(prior.shape.a), 1)
        ws = [s + step * math.sqrt(s) for step in (-3, -2, -1, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 10)]
        if self._variable == "w":
            return ws
        return [math.sqrt(max(2 * w - p, 0)) for w in ws] + [math.sqrt(p)]

    @property
    def _variable(self) -> str | None:
        return next(iter(VARIABLES[self.quantity]), None)

    def _evaluated(
        self, prior: Prior, own: Sequence[object], digits: int | None, method: Method | None = None
    ) -> Any:
        rest, order = list(own), 0
        if self.quantity == "moment":
            order = whole_number(rest.pop(0), "k", 0, limits.EXPONENT)
        at = {self._variable: rest.pop(0)} if self._variable else {}
        return evaluate(self.quantity, prior, rest[0] if rest else None, at, digits, method, order)


class Tauberian(PriorRoutine):
    """The ratio, whose arguments are k, w and p; or its limit, which has no w."""

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        k, *w, p = arguments
        return _ratio(prior, p, k, w[0], int(0.3 * bits)) if w else _limit(prior, dimension(p), k)

    def unfolded(self, arguments: Sequence[sy.Expr]) -> tuple[sy.Expr, Condition] | None:
        return unfolded(self.name, self.prior, arguments)


def _checked(compute: Callable[..., Value], name: str) -> Number:
    """mpmath's value, with an error that covers the ball, and so with the ball's evidence."""
    ball = compute(method="ball")
    if not ball.proven:  # There is no ball, and this is mpmath's value already.
        return ball.number
    estimate = compute(method="mpmath")
    # Each engine has digits to spare, so one unit of the last is far beyond both errors.
    apart = abs(estimate.number.ball.mid() - ball.number.ball)
    if not apart < abs(ball.number.ball) / arb(10) ** ball.digits:
        raise DisagreementError(f"{name} is {estimate} by mpmath, but {ball} in balls")
    return ball.number._replace(value=arb(estimate.number.ball.mid(), apart.upper()))


def _ratio(prior: Prior, p: object, k: int, w: object, digits: int) -> Number:
    compute = partial(tauberian_ratio, prior, p, w, k, digits=digits)
    return _checked(compute, f"the Tauberian ratio of {prior} at p = {p}, w = {w}")


@lru_cache(maxsize=256)
def _limit(prior: Prior, p: int, k: int) -> Number:
    """Gamma of the index, which counts only once the ratio has been seen to reach it."""
    if k == 0 and prior.bind(p=p).has_finite_marginal(p) is False:  # The ratio is oo at every w.
        return Number(sy.oo, Evidence.ENCLOSED)
    prior = admit(prior, p)
    near = _ratio(prior, p, k, _NEAR_W, _LIMIT_DIGITS)
    if not tauberian_index(prior, p, k).is_zero:
        limit = tauberian_limit(prior, p, k, _LIMIT_DIGITS)
        return limit.number._replace(evidence=Evidence.CONFIRMED)
    # Gamma has its pole here. That the ratio grows is only a sign of it, so this cannot refute.
    if not _ratio(prior, p, k, _FAR_W, _LIMIT_DIGITS).ball > 2 * near.ball:
        raise PrecisionError(f"the Tauberian ratio of {prior} was not seen to grow")
    return Number(sy.oo)


def _limit_at_infinity(quantity: str, prior: Prior, p: int) -> Number | None:
    """That of "phi" or "delta". Each w M_(k+1)/M_k is a quotient of two Tauberian ratios."""
    with suppress(InputError, PrecisionError):
        if not (first := _limit(prior, p, 0)).is_infinite:
            second = _limit(prior, p, 1).ball
            if quantity == "phi":
                return Number(2 * second / first.ball, Evidence.CONFIRMED)
            third = _limit(prior, p, 2).ball
            return Number(p - 2 * third / second + second / first.ball, Evidence.CONFIRMED)
    return None


class Property(PriorRoutine):
    """1 if the prior has the property and 0 if not. Either answer is proven."""

    is_property = True
    reach = 8

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        require_positive_h(prior)
        p = dimension(arguments[0]) if arguments else 0
        holds = prior.has_finite_marginal(p)
        reason = "its behaviour at an end was not found"
        if holds and self.name == "admissible":
            holds = is_admissible(prior, p)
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

    def tauberian(name: str, *arguments: sy.Expr) -> sy.Expr:
        return subject.term(Tauberian(name, subject.prior), *arguments, subject.p)

    def has(name: str) -> Relation:
        return Relation("==", subject.term(Property(name, subject.prior), subject.p), 1)

    ratio, limit = partial(tauberian, "tauberian_ratio"), partial(tauberian, "tauberian_limit")
    return {
        **{w: Word(partial(quantity, w, name), range(1, 2)) for w, name in QUANTITIES.items()},
        "M": Word(partial(quantity, "M", "moment"), range(2, 3)),
        "threshold": Word(partial(quantity, "threshold", "threshold"), range(1)),
        **{name: Word(partial(has, name), range(1)) for name in _PROPERTIES},
        **{n: existence.word(subject, Property(n, subject.prior)) for n in existence.NAMES},
        "tauberian_ratio": Word(ratio, range(2, 3), lambda k, w: [Relation(">", w, 1)]),
        "tauberian_limit": Word(limit, range(1, 2)),
    }
