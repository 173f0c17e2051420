"""A bound on the size of a formula that is free of some of its names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.branches import Abs, Max
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import power
from .....theory.formulas.kernels import monomials
from .....theory.formulas.products import each_factor
from .....theory.formulas.terms import Integral, Supremum, Term, terms_in
from ..branchless import branchless
from ..reasoner import Premises
from .bounds import constant_bound
from .extrema import inner_supremum
from .pieces import Piece
from .scales import bounded


def range_of(name: sy.Symbol, at: Premises) -> tuple[sy.Expr, sy.Expr]:
    """Two ends between which it stays; those that hold other names are likely the tighter."""
    lows, highs = (
        sorted((e.place for e in edges), key=lambda place: not place.free_symbols)
        for edges in at.region.edges(name)
    )
    return lows[0] if lows else -sy.oo, highs[0] if highs else sy.oo


@dataclass(frozen=True)
class Majorants:
    """A bound may depend on y, and on any name but these. It is right up to its sign."""

    names: tuple[sy.Symbol, ...]
    y: sy.Symbol
    at: Premises

    def of(self, f: sy.Expr) -> Iterator[sy.Expr]:
        """For a resolved f. There may be several, as an integral can be bounded in several ways."""
        factors = sy.Mul.make_args(f)
        is_plain = f.is_Add or not (f.has(self.y) and any(map(self._moves, terms_in(f))))
        for choice in [[f]] if is_plain else product(*map(self._freed, factors)):
            if (bound := self.at.attempt(self._bound, sy.Mul(*choice), or_cases=True)) is not None:
                yield bound

    def _moves(self, f: sy.Basic) -> bool:
        return bool(f.free_symbols & {*self.names})

    def _first(self, f: sy.Expr) -> sy.Expr:
        for bound in self.of(f):
            return Abs(bound)
        raise NoGermError

    def _bound(self, f: sy.Expr) -> sy.Expr:
        """Of the whole if that has a supremum, and else of its parts."""
        constant, f = sy.powsimp(f).as_independent(*self.names, as_Add=False)
        if not self._moves(f):
            return constant * f
        terms = sy.Add.make_args(sy.expand_mul(f, deep=False) if f.is_Mul else f)
        is_sum = len(terms) > 1 and (
            f.has(Term) or len({*map(self.at.known_sign, terms)} - {None}) == 1
        )
        if is_sum and (parts := self.at.attempt(lambda: [*map(self._first, terms)])):
            return constant * sy.Add(*parts)
        if (bound := self.at.attempt(self._supremum, f, or_cases=True)) is not None:
            return constant * bound
        if not (f.is_Mul or f.is_Add):
            raise NoGermError
        groups = f.as_independent(self.y, as_Add=f.is_Add)
        return constant * f.func(*map(self._first, f.args if f in groups else groups))

    def _supremum(self, f: sy.Expr) -> sy.Expr | None:
        """Over one name at a time. A closed form that is defined at an end is continuous there."""
        *_, name = (name for name in self.names if name in f.free_symbols)
        f = branchless(f, self.at)
        (lo, hi), outer = range_of(name, self.at), self.at.without(name)
        ways = [sign] if (sign := self.at.known_sign(f)) else [1, -1]
        needs = AllOf(*domain(f))
        terms = (Supremum.over(way * f, name, needs, lo, hi) for way in ways)
        sups = [outer.once(inner_supremum, term, outer.around(term)) for term in terms]
        if sy.oo in sups:
            return None
        rest = tuple(other for other in self.names if other != name)
        is_constant = not sy.Tuple(f, lo, hi).free_symbols & {self.y, *rest}
        value = Max(*(outer.quietly(outer.closed, sup) for sup in sups))
        if f.has(Term) or value.has(Term):
            return bounded(self.y) if is_constant else None
        return next(replace(self, names=rest, at=outer).of(value), None)

    def _freed(self, factor: sy.Expr) -> list[sy.Expr]:
        """Bounds on a power of a positive integral, with the names outside any integral."""
        term, n = factor.as_base_exp()
        if not any(map(self._moves, terms_in(factor))):
            return [factor]
        if not (isinstance(term, Integral) and n.is_Rational):
            return []
        at, piece, way = self.at, Piece.of(term, self.at), int(sy.sign(n))
        rules = (
            self._without_moving_factors,
            self._as_a_gamma_integral if way > 0 else self._near_its_start,
        )
        found = []
        for integral in (at.attempt(rule, piece, way) for rule in rules):
            value = (
                None
                if integral is None
                else at.attempt(at.quietly, lambda f=integral: at.closed(at.resolved(f)))
            )
            if (
                value is not None
                and at.known_sign(value) == 1
                and not any(map(self._moves, terms_in(value)))
            ):
                found += [] if value.is_infinite else [power(value, n)]
        return found

    def _without_moving_factors(self, piece: Piece, way: int) -> sy.Expr:
        return self._replacing(piece, way, self._moves).integral

    def _as_a_gamma_integral(self, piece: Piece, way: int) -> sy.Expr | None:
        """Only a power of the variable and the moving factors are kept, and taken on to oo."""
        x = piece.x
        kept = self._replacing(
            piece, way, lambda f: not (self._moves(f) or f.as_base_exp()[0] == x)
        )
        wider = kept._replace(hi=sy.oo)
        inside = wider.inside(self.at)
        return (
            wider.integral
            if inside.holds(*domain(kept.f)) and inside.known_sign(kept.f) == 1
            else None
        )

    def _near_its_start(self, piece: Piece, way: int) -> sy.Expr | None:
        """From 0 up to where a moving term of the exponent is -1."""
        x, at = piece.x, self.at
        terms = (
            monomials(term, x)
            for term in sy.Add.make_args(piece.product(at).exponent)
            if self._moves(term)
        )
        for degree, c in (pair for found in terms for pair in (found or {}).items()):
            end = branchless(power(-c, -1 / degree), at)
            if piece.lo == 0 and at.known_sign(c) == -1 and at.holds(Relation("<", end, piece.hi)):
                self._replacing(piece, way, lambda factor: False)  # What is left out is positive.
                return self._replacing(
                    piece._replace(hi=end), way, lambda f: f.as_base_exp()[0] != x
                ).integral
        return None

    def _replacing(self, piece: Piece, way: int, is_replaced: Callable[[sy.Expr], bool]) -> Piece:
        """Some factors of a positive integrand give way to their constant bounds."""
        at, whole = self.at, piece.product(self.at)
        f = whole.constant
        for factor in (f, *each_factor(whole)):
            if piece.inside(at).known_sign(factor) != 1:
                raise NoGermError
        for factor in each_factor(whole):
            if (
                is_replaced(factor)
                and (bound := constant_bound(piece.with_f(factor), way, at)) is None
            ):
                raise NoGermError
            f *= bound.value if is_replaced(factor) and bound else factor
        return piece.with_f(f)
