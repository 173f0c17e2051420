"""The model's symbols. Equal names must be equal objects, so all are made here."""

import sympy as sy

KAPPA = sy.Symbol("kappa", positive=True)
LAMBDA = sy.Symbol("lambda", positive=True)
T = sy.Symbol("t", positive=True)
P = sy.Symbol("p", positive=True)
W = sy.Symbol("w", nonnegative=True)
X = sy.Symbol("x", real=True)

# 1 - kappa as a variable of its own. No user can type its name.
KAPPA_BAR = sy.Symbol("(1 - kappa)", positive=True)

A_STAR = (4 - 3 * P + sy.sqrt(9 * P**2 - 8 * P + 48)) / 4

_MODEL_NAMES = {s.name: s for s in (KAPPA, LAMBDA, T, P)} | {"a_star": A_STAR}


def named(name: str) -> sy.Expr:
    """What a name means inside a prior: a model variable, a_star, or a real parameter."""
    return _MODEL_NAMES[name] if name in _MODEL_NAMES else sy.Symbol(name, real=True)
