"""The true boundaries of Delta >= 0 and of minimaxity in one parameter, and their proofs."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import mpmath
import sympy as sy
from scipy.optimize import minimize_scalar

from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.formulas.numbers import exact
from ....theory.formulas.symbols import named
from ....theory.minimax.assumptions import standing_conditions
from ....theory.minimax.signs import Facts
from ....theory.precision import working_precision
from ....theory.priors.ends import order_at
from ....theory.priors.prior import Prior
from ...arithmetic.roots import root_between
from ...arithmetic.value import Value
from ...certificates.certify import certify, stein_condition
from ...certificates.verifier.question import Span
from ...quantities.admit import admit
from ...quantities.functions import delta, risk
from ..derive import derive
from .margins import Margin, Margins
from .sides import Side, Stretch, between, prove_side

MarginAt = Callable[[float], float]  # A margin, as a function of the parameter.

DIGITS = 10
_PRECISE_DIGITS = 13  # Of the risk, to which the engine adds three. Delta is near 0, and needs few.
_STEP = 1e-7  # The share by which high precision may move a root.
_CLOSE = 1e-11  # A margin that leaves the rest to high precision.
_BRACKET_DIGITS = (DIGITS, 7, 4)
_SIZES = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3, 5, 7, 10, 15, 30, 100, 1000)
_SMALL = (1e-8, 1e-5, 1e-3, 0.01, 0.04)
_TINY = (1e-300, 1e-100, 1e-40, 1e-16)
_PROBES = 8
_REACH = 1e-14  # Of a root, as a share of the step between two points.


class Criterion(NamedTuple):
    """A condition as doubles see it, at one place to some digits or in doubles, and as proven."""

    name: str
    place: str
    margin: Callable[[Margins, Prior], Margin]
    at: Callable[[Prior, int, float, int | None], Any]
    proven: Callable[[Prior, int], bool | None]


STEIN = Criterion(
    "stein",
    "w",
    lambda margins, prior: margins.stein(prior),
    lambda prior, p, w, digits: delta(prior, p, w, digits=digits and 3),
    lambda prior, p: stein_condition(prior, p).holds,
)
MINIMAX = Criterion(
    "minimax",
    "norm",
    Margins.risk,
    lambda prior, p, norm, digits: (
        p - risk(prior, p, norm, digits=digits and digits + int(2 * math.log10(1 + norm)))
    ),
    lambda prior, p: {"minimax": True, "not-minimax": False}.get(certify(prior, p).verdict),
)


class Crossing(NamedTuple):
    root: float
    holds_above: bool


class Scan(NamedTuple):
    """`signs` has each point that could be evaluated; `gaps` are changes of sign left unlocated."""

    crossings: list[Crossing]
    signs: dict[float, bool]
    gaps: list[tuple[float, float]]


class Boundary(NamedTuple):
    """The condition fails first `at` this w or norm, on the side opposite to `holds_above`."""

    value: Value
    holds_above: bool
    at: float


class Proof(NamedTuple):
    """A scan, with the brackets that were proven and the sides between and beyond them."""

    boundaries: list[Boundary]
    scan: Scan
    brackets: list[Span]
    sides: list[Side]

    @property
    def stretches(self) -> list[Stretch]:
        return [stretch for side in self.sides for stretch in side.stretches]

    @property
    def unforeseen(self) -> list[float]:
        """The middle of each stretch whose verdict is not the one that the boundaries imply."""
        changes = [*(crossing.root for crossing in self.scan.crossings), *dict(self.scan.gaps)]
        first = next(iter(self.scan.signs.values()))

        def expected(x: float) -> bool:
            return first if sum(1 for change in changes if change < x) % 2 == 0 else not first

        middles = {float((low + high) / 2): holds for low, high, holds in self.stretches}
        return [x for x, holds in middles.items() if holds != expected(x)]


class Line(NamedTuple):
    """The priors that differ from `prior` only in the parameter `name`, at dimension p."""

    prior: Prior
    p: int
    name: str
    points: Sequence[float] | None = None

    def at(self, value: object) -> Prior:
        return admit(self.prior.bind(**{self.name: value}), self.p)

    def boundaries(self, criterion: Criterion) -> tuple[list[Boundary], Scan]:
        shared, margins = _margins_along(self.prior, self.p, self.name), dict[float, Margin]()

        def margin(x: float) -> float:
            if x not in margins:
                margins[x] = criterion.margin(shared, self.at(x))
            value, at = margins[x]
            return 0.0 if abs(value) < _CLOSE / (1 + at) ** 2 else value

        found = self._scan(margin)
        for root, holds_above in found.crossings:  # Its failing side shows where it fails.
            if root not in margins or margins[root].at == math.inf:
                margin(root + _STEP * (abs(root) or 1) / 1000 * (-1 if holds_above else 1))
        return [
            self._confirmed(criterion, margins, crossing) for crossing in found.crossings
        ], found

    def theorem_boundaries(self) -> list[Value]:
        """Where Theorem 3.1 starts or ceases to apply."""

        @cache
        def margin(x: float) -> float:
            found = derive(self.at(x), self.p)
            least = found.cases[0].theorem.b_min
            if found.theorem is None:
                raise PrecisionError("undecided")
            size = abs(float(found.prior.b - least.high)) if least and found.prior.b < 1 else 1.0
            return size if found.theorem else -min(size, 1.0)

        return [_value(crossing.root) for crossing in self._scan(margin).crossings]

    def bracket(self, criterion: Criterion, boundary: Boundary) -> tuple[sy.Expr, sy.Expr] | None:
        """Decimals on either side, at one of which the condition is proven and at one refuted."""
        for digits in _BRACKET_DIGITS:
            centre = exact(mpmath.nstr(boundary.value, digits))
            decade = math.floor(math.log10(abs(centre))) if centre else 0
            unit = sy.Integer(10) ** (decade + 1 - digits)
            wanted = {centre - unit: not boundary.holds_above, centre + unit: boundary.holds_above}
            outcomes = (criterion.proven(self.at(x), self.p) is want for x, want in wanted.items())
            try:
                if all(outcomes):
                    return centre - unit, centre + unit
            except InputError:  # This side lies outside the model.
                return None
        return None

    def prove(
        self, criterion: Criterion, boundaries: list[Boundary], found: Scan, with_sides: bool
    ) -> Proof:
        """Where the sides show a crossing that the scan missed, scan again, with their points."""

        @cache
        def side(span: Span) -> Side:
            if not with_sides:
                return Side([], [span], "only the brackets were tried")
            return prove_side(self.prior, self.p, self.name, criterion.name, span)

        def proof(boundaries: list[Boundary], found: Scan) -> Proof:
            brackets = [*filter(None, (self.bracket(criterion, b) for b in boundaries))]
            whole = exact(min(found.signs)), exact(max(found.signs))
            return Proof(boundaries, found, brackets, [*map(side, between(whole, brackets))])

        first = proof(boundaries, found)
        if not first.unforeseen:
            return first
        middles = (float((low + high) / 2) for low, high, _ in first.stretches)
        try:
            return proof(*self._replace(points=[*found.signs, *middles]).boundaries(criterion))
        except PrecisionError:
            return first

    def _scan(self, margin: MarginAt) -> Scan:
        if self.points is not None:
            return scan(margin, self.points)
        symbol = named(self.name)
        free = self.prior.bind(**{self.name: symbol})
        if Facts().given(*standing_conditions(free)).positive(symbol) == sy.true:
            found = scan(margin, [*_SMALL, *_SIZES])
            is_open = not found.crossings and all(found.signs.values())
            return scan(margin, [*_TINY, *_SMALL, *_SIZES]) if is_open else found
        points = [0, *_SIZES, *(-size for size in _SIZES)]
        if free.a == symbol:  # From where the marginal is finite to past where Delta ends below 0.
            half = self.p / 2
            spread = [half * (step / 8 - 1) for step in range(17)]
            points = [*spread, -half + 1e-3, half - 2, *(x for x in points if abs(x) <= 2)]
        return scan(margin, points)

    def _confirmed(
        self, criterion: Criterion, margins: dict[float, Margin], crossing: Crossing
    ) -> Boundary:
        """One step of Newton's method in high precision, at the place where it is tightest.

        The margin is stationary in that place, so its error enters only to second order.
        """
        root, holds_above = crossing
        step = _STEP * (abs(root) or 1)
        place = min(margin.at for x, margin in margins.items() if abs(x - root) <= step / 500)
        if place == math.inf and order_at(self.at(root).h, 0):  # The limit is an exact formula.
            return Boundary(_value(root), holds_above, place)
        if place < math.inf:
            beside = root + 100 * step * (-1 if holds_above else 1)
            slope = criterion.at(self.at(beside), self.p, place, None) / (beside - root)
            with working_precision(128):
                there = criterion.at(self.at(root), self.p, place, _PRECISE_DIGITS)
                if (slope > 0) == holds_above and abs(there) < abs(slope) * step:
                    refined = mpmath.mpf(exact(root)) - there / slope
                    return Boundary(_value(refined if root else 0), holds_above, place)
        boundary = f"the {criterion.name} boundary near {self.name} = {root:.4g}"
        raise PrecisionError(f"{boundary} was not confirmed in high precision")


@lru_cache(maxsize=1)
def _margins_along(prior: Prior, p: int, name: str) -> Margins:
    """Both conditions of a row share them."""
    return Margins(p)


def _value(x: object) -> Value:
    with working_precision(64):
        number = mpmath.mpf(x)
        return Value(Number.near(number, abs(number) / 10 ** (DIGITS + 1)), DIGITS, "float")


def scan(margin: MarginAt, points: Sequence[float]) -> Scan:
    """Points outside the model, or beyond the reach of doubles, are passed over.

    >>> [round(c.root, 9) for c in scan(lambda x: (x - 2.2) * (x - 2.4), [0, 1, 2, 3]).crossings]
    [2.2, 2.4]
    """
    values = {x: value for x in sorted(points) if (value := _attempt(margin, x)) is not None}
    values = dict(sorted((values | _near_misses(margin, values)).items()))
    crossings, gaps = [], []
    for (left, before), (right, after) in pairwise(values.items()):
        if (before >= 0) != (after >= 0):
            try:
                crossings.append(Crossing(_root(margin, left, right), after >= 0))
            except (InputError, PrecisionError):
                gaps.append((left, right))
    return Scan(crossings, {x: value >= 0 for x, value in values.items()}, gaps)


def _attempt(margin: MarginAt, x: float) -> float | None:
    try:
        return margin(x)
    except (InputError, PrecisionError):
        return None


def _near_misses(margin: MarginAt, values: dict[float, float]) -> dict[float, float]:
    """Where the margin approaches 0 and retreats, two crossings may lie between two points."""
    found = {}
    points = list(values.items())
    for (left, a), (_, b), (right, c) in zip(points, points[1:], points[2:], strict=False):
        side = 1 if b >= 0 else -1
        if side * b < min(side * a, side * c) and 2 * side * b < max(side * a, side * c):
            best = minimize_scalar(
                lambda x, side=side, b=b: side * (_attempt(margin, float(x)) or b),
                bounds=(left, right),
                method="bounded",
                options={"maxiter": _PROBES, "xatol": (right - left) / 1000},
            )
            if best.fun < 0:
                found[float(best.x)] = side * float(best.fun)
    return found


def _root(margin: MarginAt, left: float, right: float) -> float:
    """Sought on a logarithmic scale if the ends are decades apart."""
    is_wide = 0 < 4 * left < right

    def along(t: float) -> float:
        return left ** (1 - t) * right**t if is_wide else left * (1 - t) + right * t

    share = root_between(lambda t: margin(along(t)), 0.0, 1.0, _REACH)
    round_places = [0, 1, *([left / (left - right)] if left < 0 < right else [])]
    for place, value in zip(round_places, (left, right, 0.0), strict=False):
        if abs(share - place) <= 4 * _REACH:
            return value
    return along(float(share))
