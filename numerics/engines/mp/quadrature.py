"""The one quadrature: the trapezoid rule in t, on many integrands at once.

1. Each piece is sampled coarsely, out to where every integrand is negligible and falling.
2. Stretches where all are negligible are dropped, which leaves runs of nodes.
3. A run is accepted when it agrees with the rule on every other one of its nodes, and shows no
   peak too sharp for its step. Otherwise its step is halved, and we return to 2.

So a narrow peak costs a few nodes a level, and each part of the range gets its own step.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ...arithmetic.multiprecision import Real
from .pieces import ONE, Piece

Integrands = Callable[[Any], Sequence[Real]]

LEAST_BITS = 40  # Two rules can agree to fewer bits by chance.
_FIRST_STEP = ONE // 4
_MARGIN = 20  # A term is negligible this many bits below the tolerance.
_STEEP = 6  # A peak that falls by more bits than this in one step is not resolved.
_NOTHING = -(1 << 62)
_NODES, _NODES_A_BIT = 60_000, 30


class _Sums(NamedTuple):
    """A rule's sum, its difference from the rule on every other node, and its absolute sum."""

    value: Real
    change: Real
    mass: Real


@dataclass
class Run:
    """Consecutive nodes of a piece, with a row of terms for each."""

    piece: Piece
    ts: range
    rows: list[Sequence[Real]]

    @property
    def step(self) -> Real:
        return self.piece.ctx.mpf(self.ts.step) / ONE

    def sums(self) -> list[_Sums]:
        ctx, step, sums = self.piece.ctx, self.step, []
        for terms in zip(*self.rows, strict=True):
            even, odd = ctx.fsum(terms[::2]), ctx.fsum(terms[1::2])
            mass = ctx.fsum(terms, absolute=True)
            sums.append(_Sums(step * (even + odd), step * abs(even - odd), step * mass))
        return sums


def _size(term: Real) -> int | None:
    """log2 |term|, rounded up; None for zero."""
    _, mantissa, exponent, length = term._mpf_
    if exponent and not mantissa:
        raise PrecisionError("an integrand is not finite")
    return int(exponent + length) if mantissa else None


class Quadrature:
    """`integrands(node)` gives the terms at a node, du/dt included.

    Each of `integrals` is estimated to `bits` bits of its mass, the integral of its absolute value.
    """

    def __init__(self, pieces: Sequence[Piece], integrands: Integrands, bits: int) -> None:
        self._ctx, self._integrands = pieces[0].ctx, integrands
        self._bits = max(bits, LEAST_BITS)
        self._cut = -self._bits - _MARGIN
        self._budget = _NODES + _NODES_A_BIT * self._bits
        self._scales: list[int | None] = []
        self.runs: list[Run] = []
        self.integrals, self.masses = self._converge(self._explore(pieces))

    def _row(self, piece: Piece, t: int) -> Sequence[Real]:
        self._budget -= 1
        if self._budget < 0:
            raise PrecisionError(
                "the quadrature did not settle within its work limit; the integrand may "
                "oscillate without end, so ask for fewer digits"
            )
        return self._integrands(piece.node(t))

    def _explore(self, pieces: Sequence[Piece]) -> list[Run]:
        runs = [self._seed(piece) for piece in pieces]
        self._rescale([run.sums() for run in runs])
        for index, piece in enumerate(pieces):
            while (side := self._open_side(runs[index])) is not None:
                if not piece.deepen(side):
                    raise PrecisionError("an integral diverges, or converges too slowly at an end")
                runs[index] = self._seed(piece)
        return runs

    def _seed(self, piece: Piece) -> Run:
        lo, hi = (int(piece.span(side, self._bits)[0] * ONE) // _FIRST_STEP + 1 for side in (0, 1))
        ts = range(-lo * _FIRST_STEP, hi * _FIRST_STEP + 1, _FIRST_STEP)
        return Run(piece, ts, [self._row(piece, t) for t in ts])

    def _open_side(self, run: Run) -> int | None:
        """Extend the run both ways until it dies out. Return a side on which it does not."""
        for side in (0, 1):
            while not self._dies_out(run.rows[-5:] if side else run.rows[4::-1]):
                first, last, step = run.ts[0], run.ts[-1], run.ts.step
                t = last + step if side else first - step
                if abs(t) > run.piece.span(side, self._bits)[1] * ONE:
                    return side
                run.ts = range(min(first, t), max(last, t) + 1, step)
                run.rows.insert(len(run.rows) if side else 0, self._row(run.piece, t))
        return None

    def _dies_out(self, rows: list[Sequence[Real]]) -> bool:
        for scale, terms in zip(self._scales, zip(*rows, strict=True), strict=True):
            early = max((_size(term) for term in terms[:2] if term), default=None)  # type: ignore[type-var]
            for size in map(_size, terms[-2:]):
                if size is None or (scale is not None and size - scale <= _NOTHING):
                    continue
                if scale is None or early is None or size >= min(early, scale + self._cut):
                    return False
        return True

    def _rescale(self, sums: list[list[_Sums]]) -> list[_Sums]:
        by_integrand = zip(*sums, strict=True)
        totals = [_Sums(*map(self._ctx.fsum, zip(*parts, strict=True))) for parts in by_integrand]
        self._scales = [_size(total.mass) for total in totals]
        return totals

    def _converge(self, pending: list[Run]) -> tuple[list[Number], list[Real]]:
        accepted: list[list[_Sums]] = []
        largest = [self._ctx.zero] * len(self._scales)
        while pending:
            sums = [run.sums() for run in pending]
            totals = self._rescale(accepted + sums)
            largest = [max(mass, total.mass) for mass, total in zip(largest, totals, strict=True)]
            finer = []
            for run, parts in zip(pending, sums, strict=True):
                scores = [self._score(row) for row in run.rows]
                peaks = self._sharp_peaks(scores)
                needed = peaks | {i for i, score in enumerate(scores) if score > self._cut}
                agrees = self._score([part.change for part in parts]) < -self._bits - 4
                if not needed or (agrees and not peaks and run.ts.step < _FIRST_STEP):
                    accepted.append(parts)
                    self.runs += [run] if needed else []
                else:
                    finer += [self._halve(run, part) for part in _stretches(needed)]
            pending = finer
        # What was dropped was small beside the largest mass that any level showed.
        totals = self._rescale(accepted)
        integrals = [
            Number.near(total.value, total.change + self._ctx.ldexp(mass, self._cut + 8))
            for total, mass in zip(totals, largest, strict=True)
        ]
        return integrals, [total.mass for total in totals]

    def _score(self, row: Sequence[Real]) -> int:
        """log2 of the largest share that a term has in its integral."""
        score = _NOTHING
        for term, scale in zip(row, self._scales, strict=True):
            size = _size(term)
            if size is not None and scale is not None and size - scale > score:
                score = size - scale
        return score

    def _sharp_peaks(self, scores: list[int]) -> set[int]:
        """Local maxima that may hide more: a log-concave peak rises by at most its steeper fall."""
        peaks = set()
        for i in range(1, len(scores) - 1):
            left, right = scores[i] - scores[i - 1], scores[i] - scores[i + 1]
            if left >= 0 and right >= 0 and max(left, right) > max(_STEEP, self._cut - scores[i]):
                peaks.add(i)
        return peaks

    def _halve(self, run: Run, part: slice) -> Run:
        kept, step = run.ts[part], run.ts.step // 2
        if not step:
            raise PrecisionError("an integrand has a jump or a peak too narrow to resolve")
        ts = range(kept[0], kept[-1] + 1, step)
        rows: list[Any] = [None] * len(ts)
        rows[::2] = run.rows[part]
        rows[1::2] = [self._row(run.piece, t) for t in ts[1::2]]
        return Run(run.piece, ts, rows)


def _stretches(indices: set[int]) -> Iterator[slice]:
    """Slices that cover the indices, with one node to spare on each side."""
    first, *others = sorted(indices)
    last = first
    for index in others:
        if index - last > 3:
            yield slice(max(first - 1, 0), last + 2)
            first = index
        last = index
    yield slice(max(first - 1, 0), last + 2)
