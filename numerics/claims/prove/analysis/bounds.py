"""Bounds on an integral or a sum. A monotone factor of the integrand lies between its limits."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import approach
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import derivative
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Integral, Sum, Supremum, Term
from ..products import Product
from ..reasoner import Premises
from .extrema import lower_bounds
from .kernels import monomials
from .leibniz import smoothness
from .pieces import Piece
from .sums import by_integral_test, indices

_MOST_REPLACED = 3
_MOST_OF_A_HALF = 4


class Bound(NamedTuple):
    value: sy.Expr
    reason: str
    is_strict: bool = False


def bounds(term: Term, way: int, at: Premises) -> Iterator[Bound]:
    """Upper bounds (way 1) or lower ones. Each is still to be resolved, and may be infinite."""
    piece = Piece.of(term, at)
    if isinstance(term, Supremum) and way < 0:
        yield from (Bound(value, words) for value, words in lower_bounds(piece, at).items())
    if isinstance(term, Sum):
        yield from (
            Bound(value, "its terms are monotone") for value in by_integral_test(piece, way, at)
        )
        if at.holds(Relation("<=", piece.lo, piece.hi)):
            # What holds between the indices holds at them, unless a factor jumps.
            for f, reason, _ in _integrands(piece, way, at):
                if indices(piece, at).holds(Relation("<=" if way > 0 else ">=", piece.f, f)):
                    yield Bound(Sum.over(f, piece.x, AllOf(), piece.lo, piece.hi), reason)
    if isinstance(term, Integral):
        yield from _of_piece(piece, way, at)
        for place in _knees(piece, at):
            halves = (
                [*islice(_of_piece(half, way, at), _MOST_OF_A_HALF)] for half in piece.cut_at(place)
            )
            for lower, upper in product(*halves):
                reason = f"{lower.reason} below {formula_text(place)}, and {upper.reason} above"
                yield Bound(lower.value + upper.value, reason, lower.is_strict or upper.is_strict)


def _of_piece(piece: Piece, way: int, at: Premises) -> Iterator[Bound]:
    return (
        bound._replace(value=piece.with_f(bound.value).integral)
        for bound in _integrands(piece, way, at)
    )


def _integrands(piece: Piece, way: int, at: Premises) -> Iterator[Bound]:
    inside, whole = piece.inside(at), piece.product(at)
    factors: list[sy.Expr] = []
    waves: list[sy.Expr] = []
    for factor in each_factor(whole):
        is_wave = isinstance(factor, sy.sin | sy.cos) and not inside.known_sign(factor)
        (waves if is_wave else factors).append(factor)
    signs = [inside.known_sign(factor) for factor in (whole.constant, *factors)]
    if not all(signs):
        return
    sign = sy.Mul(*signs)
    if waves:
        yield Bound(way * sign * whole.constant * sy.Mul(*factors), "a wave is at most 1 in size")
    # The size of the integrand is bounded from above if this is 1.
    size_way, constant = (1, way * sign * whole.constant) if waves else (way * sign, whole.constant)
    options = {
        f: [*factor_bounds(piece.with_f(f), size_way, at)]
        for f, s in zip(factors, signs[1:], strict=True)
        if s == 1
    }
    for count in range(1, _MOST_REPLACED + 1):
        for chosen in combinations(options, count):
            kept = sy.Mul(*(factor for factor in factors if factor not in chosen))
            for values in product(*(options[factor] for factor in chosen)):
                op = "<" if size_way > 0 else ">"
                reason = " and ".join(
                    f"{formula_text(f)} {op} {formula_text(v)}"
                    for f, v in zip(chosen, values, strict=True)
                )
                yield Bound(constant * kept * sy.Mul(*values), reason, is_strict=True)


def each_factor(whole: Product) -> list[sy.Expr]:
    powers = [power(base, n) for base, n in whole.powers.items()]
    return powers + [sy.exp(term) for term in sy.Add.make_args(whole.exponent) if term != 0]


def factor_bounds(
    piece: Piece, way: int, at: Premises, constant_only: bool = False
) -> Iterator[sy.Expr]:
    """Strict bounds on a positive factor: a constant, or a multiple of a power of the variable."""
    f, x, _, _ = piece
    inside, (base, n) = piece.inside(at), f.as_base_exp()
    degrees = [sy.S.Zero]
    if not constant_only and not isinstance(f, sy.exp) and base != x and inside.known_sign(x) == 1:
        terms = monomials(base, x)
        degrees += [degree * n for degree in terms] if terms else [n]
    for degree in dict.fromkeys(degrees):
        limit = at.attempt(lambda d=degree: _extreme(piece.with_f(f / x**d), way, at))
        if limit is not None and not limit.is_infinite and limit != 0:
            yield limit * x**degree


def _extreme(piece: Piece, way: int, at: Premises) -> sy.Expr | None:
    """The supremum (way 1) or infimum of a positive function, if it is strictly monotone."""
    f, x, _, _ = piece
    inside = piece.inside(at)
    powers = [factor.as_base_exp() for factor in sy.Mul.make_args(f) if factor.has(x)]
    growth = sy.Add(*(derivative(n * sy.log(base), x) for base, n in powers))
    if not (rise := inside.known_sign(sy.factor_terms(sy.together(growth)))) or not inside.holds(
        smoothness(f, x)
    ):
        return None
    return at.germs().limit(substitute(f, {x: approach(*piece.ends[:: rise * way][1])}))


def _knees(piece: Piece, at: Premises) -> list[sy.Expr]:
    """Inner places where the two terms of a sum are equal, and 1."""
    places = [sy.S.One]
    for base in piece.product(at).powers:
        if len(terms := monomials(base, piece.x) or {}) == 2:
            (i, c), (j, d) = terms.items()
            places += (
                [power(c / d, 1 / (j - i))]
                if at.known_sign(c / d) == 1 and (j - i).is_Rational
                else []
            )
    inner = (
        p for p in places if all(at.known_sign(side * (p - end)) == 1 for end, side in piece.ends)
    )
    return list(dict.fromkeys(inner))
