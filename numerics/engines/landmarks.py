"""Where a formula has a kink, a spike or a step, found from its parts and not by luck.

A narrow feature arises where a slower part inside it vanishes, turns, passes 1 as a function's
argument, or overtakes the other terms of a sum. The parts are searched from the inside out, each
on a grid that holds the points found so far. A point is kept if something built on it is sharp.
"""

import math
from bisect import insort
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import combinations, pairwise
from typing import NamedTuple

import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.formulas.mixtures import Mixture
from ...theory.priors.split import ENDS
from ..arithmetic.multiprecision import UNDEFINED, Real, context
from ..arithmetic.roots import root_between
from .formula import INPUTS, LogitPoint, RoundingProbe, magnification

_WAVES = (sy.sin, sy.cos, sy.tan)
_ROUGH = 32
_WAVE_POINTS = 1200
_TRIAL = 8  # An oscillation is harmless if its first points are.
_MOST_LANDMARKS = 400
_GRADE = 1 << 20

Signal = Callable[[dict[sy.Expr, Real]], Real]
Search = tuple[Real, Callable[[], Real]]  # Roughly where a point is, and how to find it.


class _Sample(NamedTuple):
    u: Real
    values: dict[sy.Expr, Real]
    shaken: dict[sy.Expr, Real]

    def read(self, signal: Signal) -> Real:
        """The signal here, or 0 if it is lost in rounding."""
        value = signal(self.values)
        return value if abs(value) > 4 * abs(value - signal(self.shaken)) else 0 * value


@lru_cache(maxsize=256)
def landmarks(expr: sy.Expr, bits: int) -> tuple[Real, ...]:
    """The values of u = log(kappa/(1 - kappa)) at which to cut the integral of a split form.

    >>> from shrinkproof.theory.formulas.symbols import KAPPA
    >>> spike = 1 + sy.exp(-(10**12) * (KAPPA - sy.Rational(1, 5)) ** 2)
    >>> {round(float(context(64).exp(-u)), 1) for u in landmarks(spike, 64)}
    {4.0}
    """
    parts = list(dict.fromkeys(part for f in sy.Mul.make_args(expr) for part in _parts(f)))
    parts = [part for part in parts if not part.has(Mixture)]  # It is smooth, and slow.
    inner = {argument for part in parts for argument in part.args}
    subjects = [part for part in parts if part in inner or part.is_Add]
    if not {*subjects} - {*INPUTS[:2]}:
        return ()
    if bits > _ROUGH:
        rough = landmarks(expr, _ROUGH)
        if not rough or all(part.is_positive for part in subjects):  # Only a kink must be exact.
            return rough
    size = magnification(expr)
    return _graded(_Scan(parts, subjects, bits * _cusp_factor(parts) + size, size).run())


def _parts(expr: sy.Expr) -> Iterator[sy.Expr]:
    """The parts that vary, from the inside out. max(a, b) has the kinks of |a - b|."""
    if expr.has(*ENDS):
        for argument in expr.args:
            yield from _parts(argument)
        if isinstance(expr, sy.Min | sy.Max):
            for a, b in combinations(expr.args, 2):
                yield from _parts(sy.Abs(a - b, evaluate=False))
        yield expr


def _cusp_factor(parts: list[sy.Expr]) -> int:
    """An error e in a cut at the cusp of |x|^c moves the integral of its slope by e^c."""
    cusps = [part.exp for part in parts if part.is_Pow and not part.base.is_positive]
    exponents = [float(c) % 1 for c in cusps if c.is_number and -1 < c < 1]
    return math.ceil(1 / max(min(exponents, default=1), 1 / 16))


def _octaves(last: int) -> Iterator[int]:
    """log2 |u| for the far points: a constant of n bits beside log(kappa) acts at u = 2^n."""
    octave = 7
    while octave < last:
        yield octave
        octave += 1 if octave < 24 else octave // 4
    yield last


class _Scan:
    def __init__(self, parts: list[sy.Expr], subjects: list[sy.Expr], bits: int, size: int) -> None:
        self.parts, self.subjects = parts, subjects
        self.ctx = ctx = context(2 * bits + 64)
        self.width = ctx.ldexp(1, -bits - 24)
        self.programs: dict[int, RoundingProbe] = {}
        far = [4 * 1.25**i for i in range(13)] + [ctx.ldexp(1, i) for i in _octaves(size + 16)]
        places = [*(-u for u in far[::-1]), *(i / 4 for i in range(-15, 16)), *far]
        samples = (self.sample(ctx.mpf(u + 0.0123), subjects) for u in places)
        self.grid = [sample for sample in samples if sample]
        self.found: list[Real] = []
        self.waves_resolved = True

    def sample(self, u: Real, parts: list[sy.Expr]) -> _Sample | None:
        try:
            if id(parts) not in self.programs:
                self.programs[id(parts)] = RoundingProbe(parts, self.ctx)
            results = self.programs[id(parts)](LogitPoint(u, self.ctx))
        except UNDEFINED:
            return None
        return _Sample(u, *(dict(zip(parts, result, strict=True)) for result in results))

    def read(self, signal: Signal, u: Real) -> Real:
        sample = self.sample(u, self.subjects)
        return sample.read(signal) if sample else self.ctx.zero

    def run(self) -> list[Real]:
        for part in self.subjects:
            if part in INPUTS[:2]:
                continue
            if isinstance(part, _WAVES):
                self.resolve_wave(part.args[0])
            self.examine(part, list(self.turns(part)))
            for signal in self.signals(part):
                self.examine(part, list(self.crossings(signal)))
        return sorted(self.found)

    def signals(self, part: sy.Expr) -> Iterator[Signal]:
        """Functions of the parts whose zeros may be features."""
        yield lambda values: values[part]
        if any(part in outer.args and not (outer.is_Add or outer.is_Mul) for outer in self.parts):
            yield lambda values: abs(values[part]) - 1
        if part.is_Add:
            yield from (partial(_lead, term, part) for term in part.args if term.has(*ENDS))

    def resolve_wave(self, phase: sy.Expr) -> None:
        """Add points, from the middle outwards, until the phase steps by less than 1."""
        room = _WAVE_POINTS
        cells = sorted(pairwise(self.grid), key=lambda cell: -abs(cell[0].u))
        while cells:
            left, right = cells.pop()
            if abs(left.values[phase] - right.values[phase]) < 1:
                continue
            middle = self.sample((left.u + right.u) / 2, self.subjects) if room else None
            if not middle:
                self.waves_resolved = False
                break
            room -= 1
            self.grid.append(middle)
            cells += [(left, middle), (middle, right)][:: 1 if middle.u < 0 else -1]
        self.grid.sort(key=lambda sample: sample.u)

    def crossings(self, signal: Signal) -> Iterator[Search]:
        signs = [(i, value > 0) for i, s in enumerate(self.grid) if (value := s.read(signal))]
        for (i, before), (j, after) in pairwise(signs):
            if before != after:
                a, b, f = self.grid[i].u, self.grid[j].u, partial(self.read, signal)
                yield (a + b) / 2, partial(root_between, f, a, b, self.width)

    def turns(self, part: sy.Expr) -> Iterator[Search]:
        rises = [(a, b, rise) for a, b in pairwise(self.grid) if (rise := _rise(part, a, b))]
        for (a, top, before), (_, b, after) in pairwise(rises):
            if (before > 0) != (after > 0):
                slope = partial(self.slope, part, top, 1 if before > 0 else -1)
                yield top.u, partial(root_between, slope, a.u, b.u, self.width)

    def slope(self, part: sy.Expr, top: _Sample, sign: int, u: Real) -> Real:
        """The part's slope; where it falls short of `top`, the chord's, which points the way."""
        here, there = (self.sample(u + d, self.subjects) for d in (-self.width, self.width))
        if not (here and there):
            return self.ctx.zero
        if abs(u - top.u) > 4 * self.width and sign * _rise(part, here, top) > 0:
            return _rise(part, here, top) / (top.u - u)
        return _rise(part, here, there) / (2 * self.width)

    def examine(self, part: sy.Expr, searches: list[Search]) -> None:
        """Find the points, nearest the middle first, and keep those that are sharp."""
        places = [place for place, _ in searches]
        any_sharp = False
        for count, i in enumerate(sorted(range(len(places)), key=lambda i: abs(places[i]))):
            if count >= _TRIAL and not any_sharp:
                return
            u = searches[i][1]()
            if sample := self.sample(u, self.subjects):
                insort(self.grid, sample, key=lambda sample: sample.u)
            reach = (1 + abs(u)) / 16
            if len(places) > 4:
                near = places[max(i - 1, 0) : i + 2]
                reach = min(reach, *((b - a) / 16 for a, b in pairwise(near)))
            if self.is_sharp(part, u, reach):
                any_sharp = True
                is_endless = count >= _TRIAL and not self.waves_resolved
                if is_endless or len(self.found) > _MOST_LANDMARKS:
                    raise PrecisionError("the integrand has too many kinks or spikes to resolve")
                if all(abs(u - known) > 256 * self.width for known in self.found):
                    self.found.append(u)

    def is_sharp(self, part: sy.Expr, u: Real, reach: Real) -> bool:
        """Whether anything built on the part is far from a quadratic on five points around u."""
        samples = [self.sample(u + i * reach, self.parts) for i in range(-2, 3)]
        if not all(samples):
            return True
        for outer in (outer for outer in self.parts if outer.has(part)):
            a, b, c, d, e = values = [sample.values[outer] for sample in samples if sample]
            third, fourth = e - 2 * d + 2 * b - a, a - 4 * b + 6 * c - 4 * d + e
            if 3 * max(abs(third), abs(fourth)) > max(values) - min(values):
                return True
        return False


def _lead(term: sy.Expr, total: sy.Expr, values: dict[sy.Expr, Real]) -> Real:
    """Positive where a term outweighs the rest of its sum."""
    return abs(values[term]) - abs(values[total] - values[term])


def _rise(part: sy.Expr, a: _Sample, b: _Sample) -> Real:
    rise = b.values[part] - a.values[part]
    noise = sum(abs(sample.values[part] - sample.shaken[part]) for sample in (a, b))
    return rise if abs(rise) > 4 * noise else 0 * rise


def _graded(cuts: list[Real]) -> tuple[Real, ...]:
    """Add cuts that step away from each narrow gap, so that no piece spans too many scales."""
    graded = list(cuts)
    for sign, row in ((1, cuts), (-1, cuts[::-1])):
        for behind, cut, ahead in zip(row, row[1:], [*row[2:], None], strict=False):
            room = 1 if ahead is None else min(1, abs(ahead - cut))
            step = abs(cut - behind) * _GRADE
            while step < room / 4:
                graded.append(cut + sign * step)
                step *= _GRADE
    return tuple(sorted(graded))
