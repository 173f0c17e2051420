"""Which formulas take only whole values.

SymPy is never told that a name, a floor or a sign is an integer: it would take n(2n + 2)/6 for one.
"""

from collections.abc import Collection
from itertools import product
from math import prod

import sympy as sy

_MOST_POINTS = 256


def is_whole_valued(f: sy.Expr, names: Collection[sy.Expr] = ()) -> bool:
    """True only if f is an integer wherever it is defined and the names are integers.

    >>> n = sy.Symbol("n", real=True)
    >>> [is_whole_valued(f, [n]) for f in (n * (n + 1) / 2, n * (2 * n + 2) / 6, 2**n)]
    [True, False, False]
    """
    if f.is_Atom or isinstance(f, sy.floor | sy.sign):
        return bool(f.is_Integer or f in names or not f.is_Atom)
    if f.is_Pow:
        is_kept = f.base == -1 or f.exp.is_nonnegative
        return bool(is_kept) and all(is_whole_valued(part, names) for part in f.args)
    if not (f.is_Add or f.is_Mul):
        return False
    if all(is_whole_valued(part, names) for part in f.args):
        return True
    # Newton's differences show that a polynomial is whole if it is so from 0 to its degrees.
    degrees = _degrees(f)
    if prod(n + 1 for n in degrees.values()) > _MOST_POINTS or f in degrees:
        return False
    points = product(*(map(sy.Integer, range(n + 1)) for n in degrees.values()))
    values = (f.xreplace(dict(zip(degrees, point, strict=True))) for point in points)
    return all(is_whole_valued(g, names) for g in degrees) and all(v.is_Integer for v in values)


def whole_part(f: sy.Expr, names: Collection[sy.Expr] = ()) -> sy.Expr:
    """Terms of f whose sum is an integer."""
    whole, rest = sy.sift(sy.Add.make_args(f), lambda t: is_whole_valued(t, names), binary=True)
    fractions = sy.Add(*(term for term in rest if not term.is_number))
    return sy.Add(*whole, fractions if is_whole_valued(fractions, names) else 0)


def _degrees(f: sy.Expr) -> dict[sy.Expr, int]:
    """Upper bounds, for f as a polynomial in its other parts."""
    if f.is_Rational:
        return {}
    if f.is_Pow and f.exp.is_Integer and f.exp > 0:
        return {g: n * int(f.exp) for g, n in _degrees(f.base).items()}
    if not (f.is_Add or f.is_Mul):
        return {f: 1}
    found: dict[sy.Expr, int] = {}
    for g, n in (pair for part in f.args for pair in _degrees(part).items()):
        found[g] = max(found.get(g, 0), n) if f.is_Add else found.get(g, 0) + n
    return found
