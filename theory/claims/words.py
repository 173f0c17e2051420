"""The words that need no prior."""

from collections.abc import Callable

import sympy as sy

from ..formulas.conditions import Relation
from ..formulas.special import hyp1f1
from ..formulas.terms import Vocabulary, Word

# A prior's words that take arguments. LaTeX must know them, or H(x + 1) would be a product.
_NAMES = """
Delta Delta1 Delta2 G H H1 H2 L M bayes_risk benchmark bonferroni_cutoff bonferroni_risk
bonferroni_risk_ratio bonferroni_type1 bonferroni_type2 contraction_mean contraction_truth cutoff
density eb_risk eb_risk_ratio eb_tau eb_type1 eb_type2 h james_stein_risk marginal mean mpmath_Delta
mse_ratio null_mse null_variance null_variance_ratio oracle_cutoff oracle_risk oracle_type1
oracle_type2 phi risk risk_ratio tauberian_limit tauberian_ratio total_mse total_variance type1
type2 variance variance_ratio weight worst_bias worst_mse worst_theta worst_variance
"""
PRIOR_FUNCTIONS = frozenset(_NAMES.split())


def plain_vocabulary(lookup: Callable[[str], sy.Expr]) -> Vocabulary:
    def james_stein_risk(norm: sy.Expr) -> sy.Expr:
        p = lookup("p")  # E[1/|Y|^2] = 1F1(1; p/2; -|beta|^2/2)/(p - 2).
        return p - (p - 2) * hyp1f1(1, p / 2, -(norm**2) / 2)

    risk = Word(james_stein_risk, range(1, 2), lambda norm: [Relation(">=", lookup("p"), 3)])
    return Vocabulary({"james_stein_risk": risk})
