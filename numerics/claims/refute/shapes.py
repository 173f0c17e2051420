"""Formulas for an unknown function, placed between the bounds that its hypotheses suggest."""

from collections.abc import Iterator
from itertools import chain, zip_longest

import sympy as sy

from ....theory.formulas.arbitrary import Arbitrary, Z
from ....theory.formulas.conditions import Condition, Relation, conjuncts
from ....theory.formulas.functions import record_tree, term_of
from ....theory.formulas.products import coefficients

# From [0, 1] to [0, 1]: lines and constants, steep rises and falls, arches, waves and a spike.
_SHAPES = (
    "u", "1 - u", "1/2", "u^2", "(1 - u)^2", "1 - u^2", "4*u*(1 - u)", "sin(pi*u)", "1", "0",
    "u^12", "(1 - u)^12", "1 - u^12", "1 - (1 - u)^12", "(2*u - 1)^2", "(1 + cos(pi*u))/2",
    "(1 + sin(7*u))/2", "sin(pi*u/2)", "(1 + sin(2*pi*u))/2", "1/(1 + 400*(u - 1/3)^2)", "sqrt(u)",
    "1/(1 + exp(20 - 40*u))", "1/(1 + exp(40*u - 20))", "(1 + sin(40*u))/2",
)  # fmt: skip
# In the argument itself.
_FORMULAS = (
    "z", "exp(-z)", "z^2", "exp(z)", "log(1 + z)", "1/(1 + z)", "sqrt(z)", "exp(-z^2)", "1/z",
    "log(z)", "1/log(2 + z)", "log(2 + z)", "z^3", "sin(z)", "1/sqrt(z)", "1/(1 + z^2)", "log(1/z)",
    "1/(1 + z)^3", "z*exp(-z)", "cosh(z)",
)  # fmt: skip
_SCALES = (1, 20, sy.Rational(1, 20))
_MARGIN = sy.Rational(1, 100)


def candidates(
    f: Arbitrary, laws: Condition, lo: sy.Expr, hi: sy.Expr
) -> Iterator[tuple[sy.Expr, list[sy.Expr]]]:
    """Each in Z, with the powers of the place in its range, by which it may be corrected."""
    u = _share(lo, hi)
    shapes = [term_of(record_tree(text), {"u": u}) for text in _SHAPES]
    formulas = [term_of(record_tree(text), {"z": Z}) for text in _FORMULAS]
    (low, below), (high, above) = (_bound(f, laws, way) for way in (1, -1))
    if low is not None and high is not None:
        room = (high - low) * (1 - below - above)
        found = chain((low + (high - low) * below + room * g for g in shapes), formulas)
    else:
        both = [g for pair in zip_longest(shapes, formulas) for g in pair if g is not None]
        if low is None and high is None:
            ways = [(0, 1), (0, -1), (-sy.S.Half, 1)]
        else:
            ways = (
                [(low, 1), (low + below, 1)] if high is None else [(high, -1), (high - above, -1)]
            )
        found = chain(start + way * c * g for c in _SCALES for g in both for start, way in ways)
    return ((body, [sy.S.One, u, u**2, u**3]) for body in dict.fromkeys(found))


def _share(lo: sy.Expr, hi: sy.Expr) -> sy.Expr:
    """It rises from 0 to 1 over the range."""
    if lo.is_infinite:
        return 1 / (1 + sy.exp(-Z)) if hi.is_infinite else 1 / (1 + hi - Z)
    return (Z - lo) / (1 + Z - lo if hi.is_infinite else hi - lo)


def _bound(f: Arbitrary, laws: Condition, way: int) -> tuple[sy.Expr | None, sy.Expr]:
    """A lower one (way 1) or an upper one, and the margin to keep if it is strict."""
    name = sy.Dummy(real=True)
    for relation in (part for part in conjuncts(laws) if isinstance(part, Relation)):
        own = next((size for size in relation.atoms(sy.Abs) if size.args == (f,)), f)
        parts = dict(coefficients(relation.gap.xreplace({own: name}), name))
        c, rest = parts.pop(name, sy.S.Zero), parts.pop(sy.S.One, sy.S.Zero)
        if c.is_Rational and not (parts or rest.has(Arbitrary) or relation.op in ("==", "!=")):
            margin = sy.S.Zero if 0 in relation.signs else _MARGIN
            if own == f and way * c > 0:
                return -rest / c, margin
            if own != f and c < 0:
                return way * rest / c, margin
    return None, sy.S.Zero
