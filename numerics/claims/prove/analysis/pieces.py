"""An integrand on an open range, and the changes of variable that keep its integral."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import toward
from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import derivative
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.products import Product, product_of
from .....theory.formulas.terms import Binder, Integral, Term
from ..equations import solutions
from ..reasoner import Premises

_FIRST_INDEX = 1_000  # Above those of bound variables.
ZERO, ONE = sy.S.Zero, sy.S.One


def fresh(name: str, at: Premises, *formulas: sy.Basic, positive: bool = False) -> sy.Symbol:
    """A new name. The same request gives the same one, so that what is proved is remembered."""
    taken = {
        x.dummy_index
        for x in at.region.symbols.union(at.region.integers, *(f.free_symbols for f in formulas))
        if x.is_Dummy
    }
    index = next(n for n in count(_FIRST_INDEX) if n not in taken)
    return sy.Dummy(name, dummy_index=index, **{"positive" if positive else "real": True})


def _affine(start: sy.Expr, scale: sy.Expr, u: sy.Expr) -> sy.Expr:
    return start + scale * u


class Piece(NamedTuple):
    """f is continuous for lo < x < hi."""

    f: sy.Expr
    x: sy.Symbol
    lo: sy.Expr
    hi: sy.Expr

    @classmethod
    def of(cls, term: Binder, at: Premises, *beside: sy.Basic) -> "Piece":
        f, bound, _, lo, hi = term.args
        x = fresh(
            bound.name,
            at,
            term,
            *beside,
            positive=bool(lo.is_positive or lo == 0) and isinstance(term, Integral),
        )
        return cls(substitute(f, {bound: x}), x, lo, hi)

    @property
    def integral(self) -> Integral:
        term: Integral = Integral.over(self.f, self.x, AllOf(), self.lo, self.hi)
        return term

    @property
    def ends(self) -> tuple[tuple[sy.Expr, int], ...]:
        """Each with the side from which it is approached."""
        return (self.lo, 1), (self.hi, -1)

    def with_f(self, f: sy.Expr) -> "Piece":
        return self._replace(f=f)

    def inside(self, at: Premises) -> Premises:
        return at.between(self.x, self.lo, self.hi)

    def with_ends(self, at: Premises) -> Premises:
        ends = (Relation("<=", *pair) for pair in ((self.lo, self.x), (self.x, self.hi)))
        return at.given(*(end for end in ends if not end.has(sy.oo, -sy.oo)))

    def product(self, at: Premises) -> Product:
        return at.once(product_of, self.f, self.x, self.inside(at)).times(Product())

    def toward(self, end: sy.Expr, side: int) -> sy.Expr:
        return toward(self.f, self.x, end, side)

    def changed(
        self,
        old: Callable[[sy.Symbol], sy.Expr],
        ends: tuple[sy.Expr, sy.Expr],
        at: Premises,
        way: int = 1,
    ) -> "Piece":
        """As u runs between `ends`, x = old(u) runs up through the range (way 1), or down."""
        is_positive = bool(ends[0].is_positive or ends[0] == 0)
        u = fresh("u", at, self.f, self.x, self.lo, self.hi, *ends, old(ONE), positive=is_positive)
        return Piece(substitute(self.f, {self.x: old(u)}) * way * derivative(old(u), u), u, *ends)

    def from_ends(self, at: Premises) -> Iterator["Piece"]:
        """On (0, 1) or (0, oo), with each finite end at 0 in turn."""
        is_finite = not (self.lo.is_infinite or self.hi.is_infinite)
        length, far = (self.hi - self.lo, ONE) if is_finite else (ONE, sy.oo)
        for end, side in self.ends:
            if not end.is_infinite:
                yield self.changed(partial(_affine, end, side * length), (ZERO, far), at, side)

    def scaled(self, scale: sy.Expr, at: Premises) -> "Piece":
        """For a positive scale, on (0, oo)."""
        return self.changed(partial(_affine, ZERO, scale), (self.lo, self.hi), at)

    def to_the_power(self, n: sy.Expr, way: int, at: Premises) -> "Piece":
        """x = u^n, where n has the sign `way`: on (0, oo), or on (0, 1) if n is positive."""
        return self.changed(lambda u: power(u, n), (self.lo, self.hi), at, way)

    def on_other_range(self, at: Premises) -> "Piece":
        """From (0, 1) to (0, oo), or back."""
        if self.hi == 1:
            return self.changed(lambda u: 1 / (1 + u), (ZERO, sy.oo), at, -1)
        return self.changed(lambda u: (1 - u) / u, (ZERO, ONE), at, -1)

    def inverted(self, at: Premises) -> "Piece":
        """For a range of positive numbers."""
        ends = 1 / self.hi, sy.oo if self.lo == 0 else 1 / self.lo
        return self.changed(lambda u: 1 / u, ends, at, -1)

    def cut_at(self, place: sy.Expr) -> list["Piece"]:
        return [self._replace(hi=place), self._replace(lo=place)]

    def cut_by(self, gaps: Iterable[sy.Expr], at: Premises) -> list["Piece"]:
        """In two, at a zero of one of the gaps that lies inside; or else not at all."""
        inside = self.inside(at)
        for gap in gaps:
            for place in (
                () if gap.has(Term) or inside.known_sign(gap) else solutions(gap, self.x, inside)
            ):
                if all(at.sign(side * (place - end)) > 0 for end, side in self.ends):
                    return self.cut_at(place)
        return []
