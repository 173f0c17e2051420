"""Search as a referee would. This yields suspects, and decides nothing.

1. Along each name, the slack is read on a spread of places and at the landmarks.
2. It is followed to each end. If it is still falling towards a crossing there, that is a `Drift`.
3. Each of its lowest local minima is closed in on.
4. The next name starts from the lowest point so far. Last, each name is followed with the slack
   least over another, which keeps to a ridge such as the threshold as a function of tau.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, product, takewhile
from typing import NamedTuple

import sympy as sy
from flint import arb, fmpq

from ....theory.formulas.conditions import Condition, Relation, conjuncts
from ....theory.formulas.domains import STEPS, derivative
from ....theory.formulas.functions import substitute
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Opaque, Routine, Term, terms_in
from ....theory.precision import working_precision
from ...arithmetic.closed_forms import LADDER, Point, sizes_in
from ...enclosures.zeros import located, roots
from .drift import drift, late_turn, out_of_sight
from .places import WALK, Stretch, around, between
from .sampling import Sampler
from .slack import NO_VALUE, UNKNOWN, Gauge, Place, Slack, exact, is_quick

TOUCHING = "the sides seem to touch there, which < and > rule out"

_MOST_STRETCHES = 6
_MOST_LANDMARKS = 40
_MOST_NUMBERS = 3
_THINNING = 5
_MOST_MINIMA = 3
_MOST_ROUNDS = 24
_NEARLY_NONE = {True: 1e-9, False: 1e-4}  # By whether the descent can go far.
_DECADES_IN_BALLS = 16
_MOST_SUSPECTS = 2  # Of one sample.


class Suspect(NamedTuple):
    """A point that deserves a closer look. The quick sample may have `failed` there."""

    point: Point
    failed: bool = False


class Drift(NamedTuple):
    """The claim held at `point`, but seems bound to fail beyond it."""

    point: Point
    reason: str


class Sample(NamedTuple):
    place: Place
    point: Point
    slack: Slack


Lead = Suspect | Drift
Read = Callable[[Sequence[Place]], list[Sample]]
Leads = Generator[Lead, None, Sample | None]  # It ends with the lowest sample.


class Search:
    def __init__(self, sampler: Sampler) -> None:
        self.task, self.sampler = sampler.task, sampler
        self.count = 0

    def leads(self, starts: Sequence[Point]) -> Iterator[Lead]:
        """From points that meet the hypotheses, the most promising first."""
        if self.task.pair:
            return self._of_pairs(starts)
        needs = (need for need in self.task.needs if isinstance(need, Relation))
        parts = [
            *map(_as_unequal, conjuncts(self.task.condition)),
            *(n for n in needs if not n.has(Term)),
        ]
        return self._of_conditions(parts, starts)

    def _of_conditions(self, parts: Sequence[Condition], starts: Sequence[Point]) -> Iterator[Lead]:
        seen: set[object] = set()
        for start, part in product(self.sampler.smallest()[:2], parts):
            for x in (x for x in self._names(part) if x not in self.task.region.integers):
                yield from self._line(part, x, start) if not self.task.pair else ()
        lowest = dict.fromkeys(parts, starts[0])
        for start in starts:
            for part in parts:
                point = start
                for x in self._names(part):
                    line = (part, x, *(value for name, value in point.items() if name != x))
                    if line not in seen:
                        seen.add(line)
                        found = yield from self._line(part, x, point)
                        point = found.point if found and _is_plain(found.place) else point
                lowest[part] = point if start is starts[0] else lowest[part]
        for part, point in lowest.items():
            names = self._names(part)
            for x in names if _is_inequality(part) and not self.task.pair else ():
                if inner := [y for y in names if y != x and is_quick(part, y)]:
                    yield from self._line(part, x, point, inner[0])

    def _of_pairs(self, starts: Sequence[Point]) -> Iterator[Lead]:
        """f at neighbouring places, and then its slope."""
        assert self.task.pair
        (f, x, later), op = self.task.pair, self.task.condition.args[0].name
        singles = [{n: v for n, v in start.items() if n != later} for start in starts]
        value = Relation(">=", f) if "<" in op else Relation("<=", f)
        for point in singles if x not in self.sampler.lists else ():
            gauge, stretches = Gauge(value, x, point), self._stretches(x, point)
            reach = _reach(value, is_single=False)
            places = [p for s in stretches for p in self._places(gauge, s, gauge.is_quick, reach)]
            known = [r for r in self._read(gauge, sorted(places)) if r.slack.is_known]
            falls = [(a, b) for a, b in pairwise(known) if b.slack.gap < a.slack.gap]
            for a, b in falls[:_MOST_SUSPECTS]:
                yield Suspect({**a.point, later: b.point[x]}, True)
            for stretch, side in product(stretches, (-1, 1)) if point is singles[0] else ():
                if why := late_turn(gauge, stretch, side, min(_DECADES_IN_BALLS, int(reach))):
                    yield Drift(point, why)
        if x in self.task.region.integers:
            step = Relation(op, f, substitute(f, {x: x + 1}))
            for lead in self._of_conditions([step], singles):
                yield lead._replace(point={**lead.point, later: lead.point[x] + 1})
        elif not f.has(Term):
            with suppress(ValueError):
                slope = Relation(op[0] + "=", 0, derivative(f, x))
                for lead in self._of_conditions([slope], singles):
                    if isinstance(lead, Drift):
                        yield lead
                    elif lead.failed:
                        yield from map(Suspect, self.task.pairs_around(lead.point))
                        yield Drift(lead.point, "its slope has the wrong sign there")
        else:
            yield from self._of_conditions([self.task.condition], starts[:1])

    def _names(self, part: Condition) -> list[sy.Symbol]:
        names = part.free_symbols - self.sampler.lists.keys()
        return sorted(names, key=lambda x: (not is_quick(part, x), x.name))

    def _stretches(self, x: sy.Symbol, point: Point) -> list[Stretch]:
        others = {name: value for name, value in point.items() if name != x}
        is_integer = x in self.task.region.integers
        spans = [(lo, hi) for lo, hi in self.sampler.spans(x, others) or () if lo != hi]
        with suppress(*NO_VALUE):
            return [Stretch.of(lo, hi, is_integer) for lo, hi in spans[:_MOST_STRETCHES]]
        return []

    def _read(self, gauge: Gauge, places: Sequence[Place], closely: bool = False) -> list[Sample]:
        found = zip(places, map(gauge.closely, places) if closely else gauge(places), strict=True)
        samples = [Sample(p, {**gauge.base, gauge.x: exact(p)}, s) for p, s in found]
        self.count += sum(sample.slack.gap >= 0 for sample in samples)
        return samples

    def _ridge(self, part: Condition, x: sy.Symbol, base: Point, inner: sy.Symbol) -> Read:
        def lowest(place: Place) -> Sample:
            point = {**base, x: exact(place)}
            gauge, found = Gauge(part, inner, point), []
            for stretch in self._stretches(inner, point) if _is_plain(place) else ():
                read = partial(self._read, gauge)
                thinned = stretch.spread(dense=True)[::_THINNING]
                places = stretch.inside([*thinned, *self._places(gauge, stretch, dense=False)])
                samples = [sample for sample in read(places) if sample.slack.is_known]
                for bracket in _minima(samples, most=1):
                    samples.append(_descent(bracket, read, stretch, rounds=4, count=8))
                found += samples
            return min(found, key=_gap, default=Sample(place, point, UNKNOWN))._replace(place=place)

        return lambda places: [*map(lowest, places)]

    def _places(self, gauge: Gauge, stretch: Stretch, dense: bool, far: float = 0) -> list[fmpq]:
        marks = around(_landmarks(gauge), dense)
        walks = (stretch.towards(side, n) for side in (-1, 1) for n in WALK if n <= far)
        ends = [place for place in walks if place is not None]
        return stretch.inside([*stretch.spread(dense), *marks, *ends])

    def _line(
        self, part: Condition, x: sy.Symbol, base: Point, inner: sy.Symbol | None = None
    ) -> Leads:
        gauge, is_single = Gauge(part, x, base), inner is None
        is_dense, reach = gauge.is_quick and is_single, _reach(part, is_single)
        read = partial(self._read, gauge) if inner is None else self._ridge(part, x, base, inner)
        read_closely = partial(self._read, gauge, closely=True)
        is_inequality = _is_inequality(part)
        everything: list[Sample] = []
        for stretch in self._stretches(x, base):
            samples = read(self._places(gauge, stretch, is_dense))
            yield from _suspects(samples, not gauge.terms)
            for side in (-1, 1):
                walked = yield from _walk(read_closely if is_dense else read, stretch, side, reach)
                slacks = [sample.slack for sample in walked if is_inequality]
                why = drift(gauge, stretch, side, slacks, is_single) if slacks else ""
                if slacks and is_single and not why:
                    why = out_of_sight(gauge, stretch, side, slacks, walked[-1].place)
                if why:
                    clear = [sample for sample in walked if sample.slack.gap > 0] or walked
                    yield Drift(clear[-1].point, why)
                samples += (sample for sample in walked if _is_plain(sample.place))
            known = {r.place: r for r in samples if r.slack.is_known}
            samples = [known[place] for place in sorted(known)]
            yield from _crossings(part, samples, stretch)
            rounds, count = (6 if gauge.terms else 20), (8 if is_dense else 2)
            lows = sorted(samples, key=_ratio)[:1]  # Rounding may hide its dip.
            for bracket in _minima(samples, _MOST_MINIMA) if is_inequality else ():
                lows.append(closer := _descent(bracket, read, stretch, rounds, count))
                yield Suspect(closer.point, closer.slack.gap < 0)
            for low in reversed(lows) if _is_strict(part) else ():
                if _seems_to_touch(low, samples, is_dense and not gauge.terms):
                    yield Drift(low.point, TOUCHING)
            samples += lows
            everything += samples
        return _most_promising(everything)


def _is_plain(place: Place) -> bool:
    return isinstance(place, fmpq)


def _is_inequality(part: Condition) -> bool:
    return any(relation.op != "==" for relation in part.relations())


def _is_strict(part: Condition) -> bool:
    """Whether it fails where the sides of each relation meet."""
    return part.decided(lambda relation: 0) is False


def _seems_to_touch(lowest: Sample, samples: list[Sample], is_fine: bool) -> bool:
    """Whether a minimum has nearly none of the slack, or of the ratio, on each side of it.

    A landmark may lie at the very place, so the samples that count are a little way off.
    """
    place, now, share = lowest.place, lowest.slack, _NEARLY_NONE[is_fine]
    apart = [sample for sample in samples if abs(sample.place - place) > abs(place) / 1000]
    below = max((s for s in apart if s.place < place), key=_place, default=None)
    above = min((s for s in apart if s.place > place), key=_place, default=None)
    beside = [sample.slack for sample in (below, above) if sample]
    return len(beside) == 2 and all(
        near.gap > 0 and now.gap.mid() < near.gap * share and not now.ratio > near.ratio * share
        for near in beside
    )


def _place(sample: Sample) -> Place:
    return sample.place


def _reach(part: Condition, is_single: bool) -> float:
    """In decades."""
    reaches = (opaque.routine.reach for opaque in part.atoms(Opaque))
    return min([Routine.reach, *reaches]) if part.has(Term) or not is_single else math.inf


def _gap(sample: Sample) -> arb:
    return sample.slack.gap.mid()


def _ratio(sample: Sample) -> arb:
    ratio = sample.slack.ratio
    return ratio.mid() if ratio.is_finite() else arb("inf")


def _most_promising(samples: list[Sample]) -> Sample | None:
    """At an end the slack often just fades, so a minimum inside comes first."""
    by_ratio = any(sample.slack.ratio.is_finite() for sample in samples)
    ordinary = [r for r in samples if isinstance(r.place, fmpq) and r.place.height_bits() < 100]
    return min(ordinary, key=_ratio if by_ratio else _gap, default=None)


def _suspects(samples: list[Sample], is_closed: bool) -> Iterator[Suspect]:
    """Where it seems to fail, simplest and worst; then where it is met exactly, or has no value."""
    failing = sorted((r for r in samples if r.slack.gap < 0), key=_gap)
    simplest = sorted(failing, key=lambda r: r.place.height_bits())
    ties = [r for r in samples if r.slack.gap.is_zero()]
    holes = [r for r in samples if is_closed and not r.slack.is_known]
    for sample in (*simplest[:1], *failing[:_MOST_SUSPECTS], *ties[:1], *holes[:1]):
        yield Suspect(sample.point, sample.slack.gap < 0)


def _crossings(part: Condition, samples: list[Sample], stretch: Stretch) -> Iterator[Drift]:
    """Two sides that must differ, and change places, meet in between unless they jump."""
    if not (isinstance(part, Relation) and part.op == "!=") or stretch.is_integer:
        return
    outside = part.xreplace(
        {term: sy.Dummy() for term in terms_in(part)}
    )  # Their needs hold floors.
    apart = (sample for sample in samples if sample.slack.side and not outside.has(*STEPS))
    for one, other in pairwise(apart):
        if one.slack.side != other.slack.side:
            way = formula_text(exact(other.place))
            yield Drift(one.point, f"{part} seems to fail between there and {way}")
            return


def _as_unequal(part: Condition) -> Condition:
    """|u| > 0 and u^2 > 0 say that u != 0, and only u shows a change of sign."""
    if isinstance(part, Relation) and part.op in ("<", ">") and part.has(Term):
        gap = part.gap
        if isinstance(gap, sy.Abs) or (gap.is_Pow and gap.exp.is_even and gap.exp > 0):
            return Relation("!=", gap.args[0])
    return part


def _walk(
    read: Read, stretch: Stretch, side: int, reach: float
) -> Generator[Lead, None, list[Sample]]:
    """Towards an end, in steps along which a power of the logarithm falls geometrically.

    Where the slack can no longer be read, it closes in on that place, and ends with steps of one
    decade, along which a power of the distance does. It returns nothing if the claim fails.
    """
    found: dict[int, Sample] = {}

    def is_known(decades: int) -> bool:
        if decades not in found and (place := stretch.towards(side, decades)) is not None:
            (found[decades],) = read([place])
        return decades in found and found[decades].slack.is_known

    steps = [n for n in WALK if n <= reach and stretch.towards(side, n) is not None]
    good = list(takewhile(lambda n: is_known(n) and not found[n].slack.gap < 0, steps))
    if good and len(good) < len(steps) and not is_known(stop := steps[len(good)]):
        last = good[-1]
        for _ in range(2):
            middle = (last + stop) // 2
            last, stop = (middle, stop) if is_known(middle) else (last, middle)
        if not found[last].slack.gap.contains(0):
            good = list(filter(is_known, range(max(1, last - 3), last + 1)))
    walked = [found[n] for n in good]
    if reach == math.inf and good == steps:
        walked += takewhile(lambda sample: sample.slack.is_known, read(stretch.tower(side)))
    failing = [sample for sample in (*found.values(), *walked) if sample.slack.gap < 0]
    yield from (Suspect(sample.point, True) for sample in failing[:1])
    return [] if failing else walked


class _Bracket(NamedTuple):
    samples: list[Sample]
    measure: Callable[[Sample], arb]


def _minima(samples: list[Sample], most: int) -> list[_Bracket]:
    """The lowest local minima, of the gap and of the ratio."""
    found: dict[Place, _Bracket] = {}
    for measure, field in ((_gap, 0), (_ratio, 1)):
        triples = zip(samples, samples[1:], samples[2:], strict=False)
        dips = [
            [left, here, right]
            for left, here, right in triples
            if here.slack[field] < left.slack[field] and not measure(right) < measure(here)
        ]
        for dip in sorted(dips, key=lambda triple: measure(triple[1]))[:most]:
            found.setdefault(dip[1].place, _Bracket(dip, measure))
    return list(found.values())


def _descent(bracket: _Bracket, read: Read, stretch: Stretch, rounds: int, count: int) -> Sample:
    """Read more places on each side of the lowest, and keep its neighbours."""
    (left, best, right), measure = bracket
    for done in range(_MOST_ROUNDS):
        # Go on for as long as the least value is not told from 0.
        if done >= rounds and best.slack.gap > max(_gap(left), _gap(right)) / 2:
            break
        sides = ((left.place, best.place), (best.place, right.place))
        places = stretch.inside(p for lo, hi in sides for p in between(lo, hi, count // 2))
        places = [p for p in places if left.place < p < right.place and p != best.place]
        if best.slack.gap < 0 or not places:
            break
        known = [sample for sample in read(places) if sample.slack.is_known]
        row = [left, *sorted([best, *known], key=lambda sample: sample.place), right]
        index = min(range(1, len(row) - 1), key=lambda i: measure(row[i]))
        left, best, right = row[index - 1 : index + 2]
    return best


def _landmarks(gauge: Gauge) -> list[fmpq]:
    """The zeros of the condition's sums, its own numbers, and a prior's landmarks."""
    x, places = gauge.x, []
    sums = [part for part in gauge.condition.atoms(sy.Add) if x in part.free_symbols]
    for part in sy.ordered(sums):
        if part.free_symbols <= {x, *gauge.base} and not part.has(Term):
            with suppress(*NO_VALUE):
                places += roots(part, x, gauge.base).places
    for term in terms_in(gauge.condition):
        if isinstance(term, Opaque) and gauge.is_quick and x in term.args[1:]:
            with suppress(*NO_VALUE):
                arguments = [substitute(argument, gauge.base) for argument in term.args[1:]]
                places += map(sy.Rational, term.routine.landmarks(arguments))
    sizes = sizes_in(gauge.condition)[:_MOST_NUMBERS]
    places += [side * size for size in sizes if size > 10 for side in (1, -1)]
    with working_precision(LADDER[0]):
        return [*filter(None, map(_fraction, places[:_MOST_LANDMARKS]))]


def _fraction(place: sy.Expr) -> fmpq | None:
    if place.is_Rational:
        return fmpq(int(place.p), int(place.q))
    ball = located(place)
    return ball.mid().fmpq() if abs(ball) < 1e300 and abs(ball) > 1e-300 else None
