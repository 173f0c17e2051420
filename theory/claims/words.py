"""The words that need no prior."""

from collections.abc import Callable

import sympy as sy

from ..formulas.conditions import Relation
from ..formulas.special import hyp1f1
from ..formulas.terms import Vocabulary, Word


def plain_vocabulary(lookup: Callable[[str], sy.Expr]) -> Vocabulary:
    def james_stein_risk(norm: sy.Expr) -> sy.Expr:
        p = lookup("p")  # E[1/|Y|^2] = 1F1(1; p/2; -|beta|^2/2)/(p - 2).
        return p - (p - 2) * hyp1f1(1, p / 2, -(norm**2) / 2)

    risk = Word(james_stein_risk, range(1, 2), lambda norm: [Relation(">=", lookup("p"), 3)])
    return Vocabulary({"james_stein_risk": risk})
