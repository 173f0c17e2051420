"""All that algebra needs to know of the `terms`: each is a real unknown."""

from functools import lru_cache

import sympy as sy

from .printing import formula_text


class Term(sy.Expr):  # type: ignore[misc]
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
