"""Each measure of risk, written once, as a formula in a few parts that take a quadrature.

Estimation. With r(theta) = E(T(X) - theta)^2 and v(theta) = E V(X), coordinates separate, so the
worst case over vectors with q non-zero entries is (n - q) r(0) + q sup r, and likewise for v.

Testing. A share p of the means is N(0, psi^2) and the rest are 0; each wrong decision costs 1.
"""

from collections.abc import Mapping
from functools import cache

import sympy as sy

from ..errors import InputError
from ..formulas.functions import substitute
from ..formulas.numbers import exact
from ..formulas.printing import formula_text
from ..formulas.symbols import P, named

TAU, RHO, N, PSI2 = sy.symbols("tau rho n psi2", positive=True)
LEVEL, C1, C2, RADIUS = sy.symbols("level c1 c2 radius", positive=True)

# Values for these symbols, exact or as formulas in one variable. P is the sparsity q/n.
Setting = Mapping[sy.Symbol, sy.Expr]
INPUTS = (TAU, RHO, N, P, PSI2, LEVEL, C1, C2, RADIUS)
DEFAULTS: Setting = {
    PSI2: 2 * sy.log(1 / P),
    LEVEL: sy.Rational(1, 20),
    C1: sy.Integer(2),
    C2: sy.S.One,
    RADIUS: sy.Integer(10),
}
# An input that is not listed here must be positive.
RANGES = {P: [(">", 0), ("<", 1)], N: [(">=", 2)], LEVEL: [(">", 0), ("<=", 1)]}
_RULE_NAMES = {named("l"): sy.log(1 / P), named("q"): N * P, named("n"): N}

# Each part, with the inputs that it depends on.
PARTS: dict[str, tuple[sy.Symbol, ...]] = {
    **dict.fromkeys(("null_mse", "worst_mse", "worst_theta"), (TAU,)),
    **dict.fromkeys(("null_variance", "worst_variance", "cutoff", "type1"), (TAU,)),
    "worst_bias": (TAU, RHO),  # The supremum of |T(x) - x| on |x| >= rho sqrt(4 a log(1/tau)).
    **dict.fromkeys(("oracle_cutoff", "oracle_type1"), (P, PSI2)),
    "bonferroni_cutoff": (N, LEVEL),
    **dict.fromkeys(("eb_tau", "eb_type1", "eb_type2"), (N, P, PSI2, C1, C2)),
}
PART = {name: sy.Symbol(name, positive=True) for name in PARTS}

_NULLS = 1 / P - 1  # For each signal.
_L = sy.log(1 / P)
_MSE = (_NULLS * PART["null_mse"] + PART["worst_mse"]) / (2 * _L)
_SPREAD = (_NULLS * PART["null_variance"] + PART["worst_variance"]) / (2 * _L)
_BENCHMARK = 2 * N * P * _L


def _missed(cutoff: str) -> sy.Expr:
    """The type II error of the rule |x| > cutoff."""
    return sy.erf(PART[cutoff] / sy.sqrt(2 * (1 + PSI2)))


def _procedure(prefix: str, type1: sy.Expr, type2: sy.Expr) -> dict[str, sy.Expr]:
    """The Bayes risk is divided by n p, the expected number of signals."""
    risk = _NULLS * type1 + type2
    return {f"{prefix}type1": type1, f"{prefix}type2": type2, f"{prefix or 'bayes_'}risk": risk}


_TESTS = {
    **_procedure("", PART["type1"], _missed("cutoff")),
    **_procedure("oracle_", PART["oracle_type1"], _missed("oracle_cutoff")),
    **_procedure("bonferroni_", LEVEL / N, _missed("bonferroni_cutoff")),
    **_procedure("eb_", PART["eb_type1"], PART["eb_type2"]),
}

MEASURES: dict[str, sy.Expr] = {
    **PART,
    **_TESTS,
    **{
        f"{prefix}risk_ratio": _TESTS[f"{prefix or 'bayes_'}risk"] / _TESTS["oracle_risk"]
        for prefix in ("", "bonferroni_", "eb_")
    },
    "benchmark": _BENCHMARK,
    "total_mse": _MSE * _BENCHMARK,
    "total_variance": _SPREAD * _BENCHMARK,
    "mse_ratio": _MSE,
    "variance_ratio": _SPREAD,
    "null_variance_ratio": PART["null_variance"] / (2 * P * _L),
    # Markov's inequality, for the posterior mass beyond the squared radius M q log(n/q).
    "contraction_truth": 2 * (_MSE + _SPREAD) / RADIUS,
    "contraction_mean": 2 * _SPREAD / RADIUS,
}


@cache
def parts_of(measure: str) -> tuple[str, ...]:
    return tuple(name for name, symbol in PART.items() if MEASURES[measure].has(symbol))


@cache
def inputs_of(measure: str) -> tuple[sy.Symbol, ...]:
    """In the order in which a claim gives them.

    >>> inputs_of("risk_ratio")
    (tau, p, psi2)
    """
    used = MEASURES[measure].free_symbols.union(*(PARTS[name] for name in parts_of(measure)))
    return tuple(symbol for symbol in INPUTS if symbol in used)


def read_rule(rule: object) -> sy.Expr:
    """A formula in p, l = log(1/p), n and q, as one in the symbols P and N.

    >>> read_rule("q/n*sqrt(l)")
    p*sqrt(log(1/p))
    """
    formula = exact(rule)
    if unknown := sorted(map(str, formula.free_symbols - {P, *_RULE_NAMES})):
        raise InputError(
            f"the rule tau = {formula_text(formula)} holds {', '.join(unknown)}; "
            "it may use p, l = log(1/p), n and q"
        )
    return substitute(formula, _RULE_NAMES)
