"""The model's symbols, and other unknowns. Equal names must be equal objects, so all are here."""

from functools import lru_cache

import sympy as sy

from .printing import formula_text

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


class Term(sy.Expr):  # type: ignore[misc]
    """All that algebra needs to know of the `terms`: each is a real unknown."""

    is_commutative = True
    is_number = False
    is_extended_real = True
    may_be_infinite = True

    @property
    def free_symbols(self) -> set[sy.Symbol]:
        return set(names_of(self))

    def __str__(self) -> str:
        return formula_text(self)


@lru_cache(maxsize=16384)
def names_of(expr: sy.Basic) -> frozenset[sy.Symbol]:
    """The free symbols, which SymPy would gather anew each time."""
    names = frozenset[sy.Symbol]([expr] if expr.is_Symbol else ()).union(*map(names_of, expr.args))
    return names.difference(getattr(expr, "bound_symbols", ()))


@lru_cache(maxsize=16384)
def terms_in(expr: sy.Basic) -> tuple[Term, ...]:
    """The outermost terms, each once."""
    if isinstance(expr, Term):
        return (expr,)
    return tuple(dict.fromkeys(term for part in expr.args for term in terms_in(part)))
