"""Bounds on an integral or a sum. A monotone factor of the integrand lies between its limits."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import approach
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.kernels import monomials
from .....theory.formulas.printing import formula_text
from .....theory.formulas.products import each_factor, log_slope
from .....theory.formulas.terms import Integral, Sum, Supremum, Term
from ..branchless import branchless
from ..reasoner import Premises
from .extrema import lower_bounds
from .leibniz import smoothness
from .pieces import Piece
from .sums import by_integral_test, indices

_MOST_REPLACED = 3
_MOST_OF_A_HALF = 4


class Bound(NamedTuple):
    value: sy.Expr
    reason: str
    is_strict: bool = False


_WAVES = Bound(sy.S.One, "a wave is at most 1 in size")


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
                is_bound = Relation("<=" if way > 0 else ">=", piece.f, f)
                if indices(piece, at).holds(*domain(f), is_bound):
                    yield Bound(Sum.over(f, piece.x, AllOf(), piece.lo, piece.hi), reason)
    if isinstance(term, Integral):
        yield from _of_piece(piece, way, at)
        yield from _extended(piece, way, at)
        if (piece.lo, piece.hi) == (0, 1):
            change = f" for {piece.x.name} = 1/(1 + u)"
            others = _of_piece(piece.on_other_range(at), way, at)
            yield from (bound._replace(reason=bound.reason + change) for bound in others)
        for place in _knees(piece, at):
            halves = (
                [*islice(_of_piece(half, way, at, crudest_first=True), _MOST_OF_A_HALF)]
                for half in piece.cut_at(place)
            )
            for lower, upper in product(*halves):
                yield _joined(
                    lower.value + upper.value,
                    f" up to {formula_text(place)}, and then ",
                    lower,
                    upper,
                )


def _extended(piece: Piece, way: int, at: Premises) -> Iterator[Bound]:
    """An integrand that keeps its sign beyond the range gains from the rest of the half-line."""
    wider = piece._replace(hi=sy.oo)
    own = [
        Bound(piece.f, "the integrand keeps its sign"),
        *_integrands(piece, way, at, crudest_first=True),
    ]
    for bound in own if piece.lo == 0 and piece.hi != sy.oo else ():
        inside = wider.inside(at)
        if (
            bound.value.has(sy.exp)
            and inside.holds(*domain(bound.value))
            and inside.known_sign(bound.value) == way
        ):
            yield Bound(
                wider.with_f(bound.value).integral, f"{bound.reason}, over a longer range", True
            )


def _of_piece(piece: Piece, way: int, at: Premises, crudest_first: bool = False) -> Iterator[Bound]:
    return (
        bound._replace(value=piece.with_f(bound.value).integral)
        for bound in _integrands(piece, way, at, crudest_first)
    )


def _integrands(
    piece: Piece, way: int, at: Premises, crudest_first: bool = False
) -> Iterator[Bound]:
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
        yield _WAVES._replace(value=way * sign * whole.constant * sy.Mul(*factors))
    # The size of the integrand is bounded from above if this is 1.
    size_way, constant = (1, way * sign * whole.constant) if waves else (way * sign, whole.constant)
    options = {
        f: [*factor_bounds(piece.with_f(f), size_way, at)]
        for f, s in zip(factors, signs[1:], strict=True)
        if s == 1
    }
    for count in range(1, _MOST_REPLACED + 1)[:: -1 if crudest_first else 1]:
        for chosen in combinations(options, count):
            kept = sy.Mul(*(factor for factor in factors if factor not in chosen))
            for found in product(*(options[factor] for factor in chosen)):
                value = constant * kept * sy.Mul(*(bound.value for bound in found))
                yield _joined(value, " and ", *[_WAVES] * bool(waves), *found)


def _joined(value: sy.Expr, word: str, *parts: Bound) -> Bound:
    reason = word.join(part.reason for part in parts)
    return Bound(value, reason, any(part.is_strict for part in parts))


def factor_bounds(piece: Piece, way: int, at: Premises) -> Iterator[Bound]:
    """On a positive factor: a constant, or a multiple of a power of the variable."""
    f, x, _, _ = piece
    (base, n), degrees = f.as_base_exp(), [sy.S.Zero]
    if not isinstance(f, sy.exp) and base != x and piece.inside(at).known_sign(x) == 1:
        terms = monomials(base, x)
        degrees += [degree * n for degree in terms] if terms else [n]
    for degree in dict.fromkeys(degrees):
        if bound := at.attempt(constant_bound, piece.with_f(f / x**degree), way, at):
            value, op = (
                bound.value * x**degree,
                ("<" if way > 0 else ">") + ("" if bound.is_strict else "="),
            )
            yield Bound(value, str(Relation(op, f, value)), bound.is_strict)


def constant_bound(piece: Piece, way: int, at: Premises) -> Bound | None:
    """The supremum (way 1) or infimum of a positive monotone function, unless that is 0 or oo."""
    f, x, _, _ = piece
    inside = piece.inside(at)
    growth = log_slope(f, x)
    strict = inside.known_sign(growth)
    rise = strict or next((s for s in (1, -1) if inside.holds(Relation(">=", s * growth))), 0)
    if not (rise and inside.holds(smoothness(f, x))):
        return None
    limit = at.germs().limit(substitute(f, {x: approach(*piece.ends[:: rise * way][1])}))
    return None if limit.is_infinite or limit == 0 else Bound(limit, "", bool(strict))


def _knees(piece: Piece, at: Premises) -> list[sy.Expr]:
    """Inner places where the two terms of a sum are equal, and 1."""
    places = [sy.S.One]
    for base in piece.product(at).powers:
        if len(terms := monomials(base, piece.x) or {}) == 2:
            (i, c), (j, d) = terms.items()
            places += (
                [branchless(power(c / d, 1 / (j - i)), at)]
                if at.known_sign(c / d) == 1 and (j - i).is_Rational
                else []
            )
    inner = (
        p for p in places if all(at.known_sign(side * (p - end)) == 1 for end, side in piece.ends)
    )
    return list(dict.fromkeys(inner))
