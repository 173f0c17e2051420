"""The words of a prior whose h is unknown. Each is its definition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy as sy

from ....theory.formulas.arbitrary import Arbitrary
from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.functions import power
from ....theory.formulas.terms import Integral, Routine, Supremum, Vocabulary, Word
from ....theory.priors.prior import Prior
from ...quantities.evaluate import VARIABLES
from .quantities import QUANTITIES
from .subject import Subject
from .unfolding import definition
from .vocabulary import vocabulary

_T = sy.Dummy("t", real=True)
_KAPPA = sy.Dummy("kappa", real=True)
_KEPT = ("a", "b", "a_star", "james_stein_risk")


@dataclass(frozen=True)
class Unmeasured(Routine):
    """The risk, or a property of it. Only Stein's identity says anything of it."""

    name: str


class _Generic(Subject):
    """Its prior has h = 1."""

    def h(self, kappa: sy.Expr) -> sy.Expr:
        return Arbitrary.of("h", kappa)

    def H(self, kappa: sy.Expr) -> sy.Expr:
        return kappa * self.h(kappa).fdiff() / self.h(kappa)

    def density(self, kappa: sy.Expr) -> sy.Expr:
        return super().density(kappa) * self.h(kappa)

    def G(self, kappa: sy.Expr) -> sy.Expr:
        a, b = map(self.own, (self.prior.a, self.prior.b))
        return power(kappa, self.p / 2 + a - 1) * power(1 - kappa, b - 1) * self.h(kappa)

    def H1(self, kappa: sy.Expr) -> sy.Expr:
        return -Supremum.over(-self.H(_T), _T, AllOf(), sy.S.Zero, kappa)

    def H2(self, kappa: sy.Expr) -> sy.Expr:
        return self.H(kappa) - self.H1(kappa)

    def max_H2(self) -> sy.Expr:
        return Supremum.over(self.H2(_KAPPA), _KAPPA, AllOf(), sy.S.Zero, sy.S.One)


def generic_vocabulary(prior: Prior, lookup: Callable[[str], sy.Expr]) -> Vocabulary:
    subject, plain = _Generic(prior, lookup), vocabulary(prior, lookup)

    def inside(kappa: sy.Expr) -> Sequence[Condition]:
        return Relation(">", kappa), Relation("<=", kappa, 1)

    def quantity(name: str, count: int) -> Word:
        def part(index: int, *own: sy.Expr) -> sy.Basic:
            has_p = VARIABLES[name][:1] in (("w",), ("norm",))
            found = definition(name, subject, [*own, *[subject.p] * has_p])
            assert found is not None
            return found[index]

        return Word(partial(part, 0), range(count, count + 1), lambda *own: part(1, *own).args)

    def is_integrable(f: Callable[[sy.Expr], sy.Expr]) -> Condition:
        return Relation("<", Integral.over(f(_KAPPA), _KAPPA, AllOf(), sy.S.Zero, sy.S.One), sy.oo)

    def unmeasured(name: str, *own: sy.Expr) -> sy.Expr:
        return Unmeasured(name)(
            *own, subject.p, *map(subject.own, (prior.a, prior.b)), subject.h(sy.S.One)
        )

    def has(name: str) -> Condition:
        return Relation("==", unmeasured(name), 1)

    formulas = ("h", "H", "H1", "H2", "density", "G")
    words = {
        **{name: word for name, word in plain.words.items() if name in _KEPT},
        **{name: Word(getattr(subject, name), range(1, 2), inside) for name in formulas},
        **{word: quantity(name, 1) for word, name in QUANTITIES.items() if name != "risk"},
        "M": quantity("moment", 2),
        "max_H2": Word(subject.max_H2, range(1)),
        "proper": Word(partial(is_integrable, subject.density), range(1)),
        "finite_marginal": Word(partial(is_integrable, subject.G), range(1)),
        "risk": Word(partial(unmeasured, "risk"), range(1, 2)),
        **{name: Word(partial(has, name), range(1)) for name in ("stein", "minimax")},
    }
    return replace(plain, words=words, integral=Vocabulary.integral)
