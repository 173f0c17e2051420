"""A formula in unknown functions, as its variable tends to one place: its size and its limit."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import LOGS, NoGermError, approach, toward
from .....theory.formulas.arbitrary import Arbitrary, Z, instance
from .....theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from .....theory.formulas.domains import STEPS, domain
from .....theory.formulas.functions import rebuild, record_of, substitute
from .....theory.formulas.products import coefficients, product_of
from .....theory.formulas.terms import Term, terms_in
from ..analysis.convergence import rough_part, stays_bounded, total
from ..analysis.pieces import ONE, ZERO, Piece
from ..reasoner import OBSTACLES, Premises
from .forms import by_unknowns, moving
from .knowledge import OpenError, Stretch, knowledge


class Size(NamedTuple):
    """O(bound), for a closed bound; if `is_slow`, only within every small power of the distance."""

    bound: sy.Expr = ONE
    is_slow: bool = False


@dataclass(frozen=True)
class Approach:
    """x tends to `place` from above (side 1) or below. `at` says nothing of x.

    Each formula is normal and defined near the place, and its terms are free of x.
    """

    x: sy.Symbol
    place: sy.Expr
    side: int
    at: Premises

    def far(self, f: sy.Basic) -> sy.Basic:
        return substitute(f, {self.x: approach(self.place, self.side)})

    def eventually(self, condition: Condition) -> bool:
        is_closed = not (moving(condition, self.x) or condition.has(Term))
        return is_closed and bool(self.at.attempt(self._germs, "eventually", self.far(condition)))

    def near(self, *formulas: sy.Basic) -> Premises:
        """What holds of x in the end: it is within the stretches that the formulas' laws have."""
        known = knowledge(self.at)
        stretches = [stretch for stretch, _ in known.smooth.values()]
        stretches += [law.stretch for law in known.laws] + [t.stretch for t in known.trends]
        places = [self.x, *(call.place for call in moving(sy.Tuple(*formulas), self.x))]
        inside = AllOf(*(s.holding(z, strictly=True) for s in stretches for z in places))
        side = [] if self.place.is_infinite else [Relation(">", self.side * (self.x - self.place))]
        return self.at.given(*side, *filter(self.eventually, dict.fromkeys(conjuncts(inside))))

    def limit(self, f: sy.Expr) -> sy.Expr:
        """It may be infinite."""
        if not moving(f, self.x):
            return self._germs("limit", self.far(f))
        if (known := self._stated_limit(f)) is not None:
            return known
        return total([self._of_product(c, m) for m, c in by_unknowns(f, self.x).items()])

    def is_bounded(self, f: sy.Expr) -> bool:
        with suppress(*OBSTACLES):
            return all(self._stays(c, self.size(m)) for m, c in by_unknowns(f, self.x).items())
        return False

    def require_integrable(self, f: sy.Expr) -> None:
        """Absolutely, near the place. An obstacle may name a parameter whose sign would decide."""
        pivot = None
        for m, c in by_unknowns(f, self.x).items():
            try:
                if self._converges(c, self.size(m)):
                    continue
            except NoGermError as obstacle:
                pivot = obstacle.constant
            if not self._is_dominated(c * m):
                words = "{} is integrable as {} tends to {}"
                raise OpenError(words, c * m, self.x, self.place, pivot=pivot)

    def size(self, f: sy.Expr) -> Size:
        if not moving(f, self.x):
            return Size(f)
        if f.is_Mul:
            bounds, slow = zip(*map(self.size, f.args), strict=True)
            return Size(sy.Mul(*bounds), any(slow))
        if self._has_finite_limit(f):
            return Size()
        base, n = f.as_base_exp()
        if isinstance(base, Arbitrary) and not n.has(self.x) and self.is_slow(base):
            return Size(is_slow=True)
        if f.is_Add or isinstance(f, sy.Abs | sy.Min | sy.Max):
            bounds, slow = zip(*map(self.size, f.args), strict=True)
            return Size(sy.Add(*map(abs, bounds)), any(slow))
        if f.is_Pow and not n.has(self.x) and self.at.known_sign(n) == 1:
            bound, is_slow = self.size(base)
            return Size((bound if n.is_Integer else abs(bound)) ** n, is_slow)
        if record_of(f).is_entire and len(f.args) == 1 and self.is_bounded(f.args[0]):
            return Size()
        return self._by_laws(f)

    def is_slow(self, call: Arbitrary) -> bool:
        """Whether it varies slowly, and its argument moves no faster than a power."""
        with suppress(*OBSTACLES):
            place, side = self._target(call)
            is_positive = side > 0 or place == sy.oo
            if is_positive and not call.order and (call.function, place) in knowledge(self.at).slow:
                return not self._index(self.far(call.place)).is_infinite
        return False

    def _germs(self, question: str, f: sy.Basic) -> sy.Expr:
        """Its terms are constants."""
        names = {term: sy.Dummy(real=True) for term in terms_in(f)}
        back = {name: term for term, name in names.items()}
        germs = type(self.at.germs())(lambda c: self.at.known_sign(substitute(c, back)))
        answer = getattr(germs, question)(substitute(f, names))
        return substitute(answer, back) if isinstance(answer, sy.Basic) else answer

    def _index(self, far: sy.Expr) -> sy.Expr:
        """The function of Y is O(Y^(index + e)), for each e > 0."""
        germs = self.at.germs()
        coefficient, size = germs.germ(far)
        return -sy.oo if coefficient == 0 else germs.limit(size / LOGS[0])

    def _target(self, call: Arbitrary) -> tuple[sy.Expr, int]:
        """Where its argument tends to, and from which side."""
        if moving(call.place, self.x):
            raise NoGermError
        place = self._germs("limit", self.far(call.place))
        if place.is_infinite:
            return place, -int(sy.sign(place))
        return place, self._germs("eventual_sign", self.far(call.place - place))

    def _stated_limit(self, f: sy.Expr) -> sy.Expr | None:
        limits = knowledge(self.at).limits
        if not isinstance(f, Arbitrary):
            return limits.get((instance(f, {self.x: Z}), self.place, self.side))
        stretch, _ = knowledge(self.at).smooth[f.function]
        if moving(f.place, self.x):
            place = self.limit(f.place)
            is_inside = not place.is_infinite and self.at.holds(stretch.holding(place, True))
            return f.at(place) if is_inside else None
        place, side = self._target(f)
        is_inside = not place.is_infinite and self.at.holds(stretch.holding(place))
        if is_inside and self.eventually(stretch.holding(f.place)):
            return f.at(place)
        return limits.get((f.at(Z), place, side))

    def _has_finite_limit(self, f: sy.Expr) -> bool:
        value = self.at.attempt(self._of_factor, f)
        return value is not None and not value.is_infinite

    def _of_factor(self, f: sy.Expr) -> sy.Expr:
        """By continuity, from the finite limits of its arguments."""
        if not moving(f, self.x) or f.is_Add:
            return self.limit(f)
        if (known := self._stated_limit(f)) is not None:
            return known
        if isinstance(f, (Arbitrary, Term, *STEPS)):
            raise NoGermError
        limits = [self._of_factor(part) for part in f.args]
        if any(limit.is_infinite for limit in limits):
            raise NoGermError
        blanks = [part if part.is_Rational else sy.Dummy(real=True) for part in f.args]
        needs = domain(rebuild(f, blanks))
        needs += [Relation(">", blanks[0])] if f.is_Pow and not f.exp.is_Rational else []
        self.at.require(AllOf(*needs).at(dict(zip(blanks, limits, strict=True))))
        return rebuild(f, limits)

    def _of_product(self, c: sy.Expr, m: sy.Expr) -> sy.Expr:
        """The limit of a closed c times a product m."""
        slow, m = self._slow_factors(m)
        far = self.far(c)
        if slow:
            way = self.at.sign(self._index(far))
            if way < 0 and self.is_bounded(m):
                return ZERO
            if way > 0 and not (value := self._of_factor(m)).is_infinite and self.at.sign(value):
                return self.at.sign(value) * self._germs("eventual_sign", far) * sy.oo
            raise NoGermError
        if (value := self.at.attempt(self._of_factor, m)) is not None and not value.is_infinite:
            own = self.at.attempt(self._germs, "limit", far, or_cases=True)
            if own is not None and not own.is_infinite:
                return own * value
            if own is not None and (sign := self.at.known_sign(value)):
                return sign * own
        bound, is_slow = self.size(m)
        far = self.far(c * bound)
        if self.at.sign(self._index(far)) < 0 if is_slow else self._germs("limit", far) == 0:
            return ZERO
        raise NoGermError

    def _slow_factors(self, m: sy.Expr) -> tuple[list[sy.Expr], sy.Expr]:
        """And the rest. L(c x)/L(x) tends to 1, so such factors cancel."""
        powers: dict[Arbitrary, sy.Expr] = {}
        rest = ONE
        for factor in sy.Mul.make_args(m):
            call, n = factor.as_base_exp()
            if not (isinstance(call, Arbitrary) and not n.has(self.x) and self.is_slow(call)):
                rest *= factor
                continue
            like = next((other for other in powers if self._are_alike(call, other)), call)
            powers[like] = powers.get(like, ZERO) + n
        slow = [call**n for call, n in powers.items() if n != 0]
        return ([], m) if slow and self._has_finite_limit(m) else (slow, rest)

    def _are_alike(self, one: Arbitrary, other: Arbitrary) -> bool:
        if one.function != other.function:
            return False
        ratio = self.at.attempt(self._germs, "limit", self.far(one.place / other.place))
        return ratio is not None and not ratio.is_infinite and self.at.known_sign(ratio) == 1

    def _by_laws(self, f: sy.Expr) -> Size:
        """Between two closed forms that the laws suggest. A monotone f needs only one."""
        near, known = self.near(f), knowledge(self.at)
        tried = [ZERO, ONE, -ONE]
        for call in moving(f, self.x):
            for states, x, _ in known.laws:
                tried += edges(states.at({x: call.place}), f, self.x)
        bounds = []
        for way, op in ((1, "<="), (-1, ">=")):
            if self._recedes(f, way):
                bounds.append([ONE])
            else:
                bounds.append([g for g in dict.fromkeys(tried) if near.holds(Relation(op, f, g))])
        if not all(bounds):
            raise NoGermError
        best = (min(found, key=self._growth) for found in bounds)
        return Size(sy.Add(*map(abs, best)))

    def _growth(self, g: sy.Expr) -> int:
        """Only to choose among bounds."""
        if g == 0 or self.at.attempt(self._germs, "limit", self.far(g)) == 0:
            return -1 if g == 0 else 0
        return 1 if self.is_bounded(g) else 2

    def _recedes(self, f: sy.Expr, way: int) -> bool:
        """Whether way * f can only fall on the way to the place."""
        return any(
            instance(g, {x: self.x}) == f
            and (1 if "<" in op else -1) * way * self.side > 0
            and self.eventually(stretch.holding(self.x))
            for op, g, x, stretch in knowledge(self.at).trends
        )

    def _rough(self, c: sy.Expr, size: Size) -> sy.Expr:
        """Without the factors that are plainly bounded."""
        f = (c * size.bound).as_independent(self.x, as_Add=False)[1]
        return rough_part(Piece(f, self.x, self.place, self.place), self.place, self.at)

    def _stays(self, c: sy.Expr, size: Size) -> bool:
        def stays(f: sy.Expr) -> bool:
            if size.is_slow:
                return self.at.sign(self._index(self.far(f))) < 0
            return not f.has(self.x) or stays_bounded(self.far(f), self.at.germs())

        return bool(self.at.attempt(stays, self._rough(c, size))) or stays(c * size.bound)

    def _converges(self, c: sy.Expr, size: Size) -> bool:
        def converges(f: sy.Expr) -> bool:
            tail = toward(f, self.x, self.place, self.side)
            if size.is_slow:
                return self.at.sign(self._index(tail) + 1) < 0
            return bool(self._germs("converges", tail))

        return bool(self.at.attempt(converges, self._rough(c, size))) or converges(c * size.bound)

    def _is_dominated(self, f: sy.Expr) -> bool:
        """Whether f^2 = O(g1 g2), for two integrable functions: |f| is then below their mean."""
        known = [
            substitute(g, {x: self.x})
            for g, x, lo, hi in knowledge(self.at).integrable
            if self.eventually(Stretch.between(lo, hi).holding(self.x))
        ]
        if not known:
            return False
        near = self.near(f, *known)
        pairs = combinations_with_replacement([*known, *[ONE] * (not self.place.is_infinite)], 2)
        for g, h in sorted(pairs, key=lambda pair: pair[0] != pair[1]):
            ratio = near.attempt(product_of, f / g if g == h else f**2 / (g * h), self.x, near)
            rest = None if ratio is None else ratio.expr
            if rest is not None and near.holds(*domain(rest)) and self.is_bounded(rest):
                return True
        return False


def edges(states: Condition, f: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """The closed forms with which a law compares f, or its size."""
    found = []
    for relation in states.relations():
        for own in (f, sy.Abs(f), *relation.atoms(sy.Abs)):
            name = sy.Dummy(real=True)
            parts = coefficients(substitute(relation.gap, {own: name}), name)
            if name in parts and parts.keys() <= {1, name}:
                edge = -parts.get(ONE, ZERO) / parts[name]
                found += [edge, -edge] if not moving(edge, x) else []
    return found
