"""A density that is typed by cases, as one formula on the range where it is not 0."""

from functools import cmp_to_key
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sy

from ..errors import InputError
from ..formulas.branches import Abs, Max, Min
from ..formulas.conditions import Cases, Relation
from ..formulas.functions import power, rebuild, substitute
from ..formulas.mixtures import Mixture
from ..formulas.printing import formula_text
from ..formulas.signs import constant_sign
from ..formulas.symbols import KAPPA
from .shape import OpenShapeError


class Piece(NamedTuple):
    f: sy.Expr
    lo: sy.Expr
    hi: sy.Expr


def joined(f: sy.Expr, x: sy.Symbol) -> Piece:
    """
    >>> from shrinkproof import density
    >>> (_, f), _ = density("cases(t < 1, 1, t < 4, 1/t, 0)").arguments
    >>> joined(f, *f.free_symbols)
    Piece(f=1/Max(1, t), lo=0, hi=4)
    """
    if any(cases.args[0].free_symbols - {x} for cases in f.atoms(Cases)):
        raise OpenShapeError
    pieces = _pieces(f, x)
    inner = [index for index, piece in enumerate(pieces) if piece.f != 0]
    if not inner:
        raise InputError(f"{formula_text(f)} is 0 for every {x}")
    pieces = pieces[inner[0] : inner[-1] + 1]
    for gap in (piece for piece in pieces if piece.f == 0):
        where = f"{formula_text(gap.lo)} < {x} < {formula_text(gap.hi)}"
        raise InputError(f"a density may be 0 only at its ends, but this one is 0 for {where}")
    # Each piece is held at its value beyond its own stretch, so the product is continuous.
    lo, hi = pieces[0].lo, pieces[-1].hi
    common = set.intersection(*({*sy.Mul.make_args(piece.f)} for piece in pieces))
    shared = sy.Mul(*(factor for factor in common if factor.has(x)))
    pieces = [piece._replace(f=piece.f / shared) for piece in pieces]
    factors = [substitute(piece.f, {x: _held(x, piece, lo, hi)}) for piece in pieces]
    for before, after in pairwise(pieces):
        left, right = (_value_at_cut(piece.f, x, after.lo) for piece in (before, after))
        step = (1 + Abs(x - after.lo) / (x - after.lo)) / 2
        is_level = left == right or constant_sign(left - right) == 0
        factors.append(1 / right if is_level else power(right / left, step) / right)
    return Piece(sy.Mul(shared, *factors), lo, hi)


def _held(x: sy.Symbol, piece: Piece, lo: sy.Expr, hi: sy.Expr) -> sy.Expr:
    above = x if piece.lo == lo else Max(x, piece.lo)
    return above if piece.hi == hi else Min(above, piece.hi)


def _value_at_cut(f: sy.Expr, x: sy.Symbol, cut: sy.Expr) -> sy.Expr:
    if f.has(Mixture):
        raise InputError("a mixing integral without a closed form must be the same in each case")
    value = substitute(f, {x: cut})
    if value.has(sy.zoo, sy.nan, sy.oo, sy.I) or (value.is_number and constant_sign(value) != 1):
        raise InputError(
            f"where two cases meet, each must be positive and finite, but {formula_text(f)} is "
            f"not at {x} = {formula_text(cut)}"
        )
    return value


def _pieces(f: sy.Expr, x: sy.Symbol) -> list[Piece]:
    end = sy.S.One if x == KAPPA else sy.oo
    roots = (_root(r, x) for cases in f.atoms(Cases) for r in cases.args[0].relations())
    inside = {r for r in roots if r is not None and (end == sy.oo or _order(r, end) < 0)}
    key = cmp_to_key(_order)
    cuts = [next(same) for _, same in groupby(sorted(inside, key=key), key)]
    spans = pairwise([sy.S.Zero, *cuts, end])
    found = (Piece(_chosen(f, x, lo + Min(1, (hi - lo) / 2)), lo, hi) for lo, hi in spans)
    runs = ([*run] for _, run in groupby(found, lambda piece: piece.f))
    return [run[0]._replace(hi=run[-1].hi) for run in runs]


def _order(one: sy.Expr, other: sy.Expr) -> int:
    if (sign := constant_sign(one - other)) is None:
        raise InputError(f"cannot tell whether {formula_text(one)} is {formula_text(other)}")
    return sign


def _root(relation: Relation, x: sy.Symbol) -> sy.Expr | None:
    """The positive x, if any, at which c x^n + d changes sign."""
    d, term = relation.gap.as_independent(x, as_Add=True)
    c, monomial = term.as_independent(x, as_Add=False)
    base, n = monomial.as_base_exp()
    if term == 0 or d.is_infinite:
        return None
    if base != x or n.has(x):
        raise InputError(f"a case must compare {x}, or its power, with a number; got {relation}")
    return power(-d / c, 1 / n) if _order(-d / c, sy.S.Zero) > 0 else None


def _chosen(f: sy.Expr, x: sy.Symbol, place: sy.Expr) -> sy.Expr:
    """f, with each `cases` replaced by its branch at this place."""

    def sign(relation: Relation) -> int:
        gap = substitute(relation.gap, {x: place})
        return int(sy.sign(gap)) if gap.is_infinite else _order(gap, sy.S.Zero)

    if isinstance(f, Cases):
        return _chosen(f.branch(bool(f.args[0].decided(sign))), x, place)
    return rebuild(f, [_chosen(part, x, place) for part in f.args]) if f.has(Cases) else f
