"""Proven moments of one prior, at any w."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import mul
from typing import Any

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.special import hyperu
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.precision import working_precision
from ....theory.priors.prior import Prior
from ....theory.quantities import Moment
from ...arithmetic.balls import PLUS_MINUS, enclose, exactly
from ...arithmetic.program import UnsupportedError
from .pieces import Integrand, Node
from .rule import Mesh
from .series import Series, TooLongError

_GUARD_BITS, _SLACK_BITS = 40, 8
_POINTS_WORTH_A_SERIES = 6
_MOST_CELLS_KEPT = 512
_LAST_CELL = arb(2) ** 20_000  # Keeps the ends of cells to a sane number of digits.


@contextmanager
def proving(bits: int) -> Iterator[None]:
    """Work at this precision, where a function that balls lack is an obstacle to proof."""
    try:
        with working_precision(bits):
            yield
    except UnsupportedError as error:
        raise ProofError(f"ball arithmetic {error}") from None


class Moments:
    """Enclosures that aim at `bits` correct bits, with the prior's constant included.

    Every method sets its own precision, and raises ProofError if a proof is out of reach. A finite
    ball also proves that the integral converges.

    >>> from shrinkproof import half_cauchy
    >>> [ball.str(10, radius=False) for ball in Moments(half_cauchy(), 1, 50).at(0)]
    ['2.000000000', '1.333333333', '1.066666667']
    """

    def __init__(
        self,
        prior: Prior,
        p: int,
        bits: int,
        moments: Sequence[Moment] = (Moment(0), Moment(1), Moment(2)),
    ) -> None:
        self._moments = moments
        s = sy.Rational(p, 2) + prior.a
        size = int(abs(s) + prior.b + max(moment.k for moment in moments))
        self.precision = bits + _GUARD_BITS + size.bit_length()
        groups: dict[tuple[str, bool], list[Moment]] = {}
        for moment in moments:
            groups.setdefault((moment.kernel, moment.times_H), []).append(moment)
        with proving(self.precision):
            self._groups = [_Group(prior, s, group, bits) for group in groups.values()]
        self._is_plain = list(groups) == [("plain", False)]
        self._size, self._bits = size, bits
        self._series: dict[tuple[int, int], Series | None] = {}

    def once(self, w: Any) -> list[arb]:
        """The moments at an isolated w, from a rule of its own."""
        with proving(self.precision):
            ball = enclose(w)
            values = {m: v for group in self._groups for m, v in group.at(ball).items()}
        return [values[moment] for moment in self._moments]

    def at(self, w: Any) -> list[arb]:
        """The moments at w, from a series that is kept for the other points of its cell."""
        with proving(self.precision):
            ball = enclose(w)
            return self._from_series(ball, self._cell(ball))

    def along(self, ws: Sequence[arb]) -> Iterator[tuple[int, list[arb]]]:
        """Each index with its moments, by the cheaper route. Run it under `proving(precision)`."""
        cells = [self._cell(w) for w in ws]
        counts = Counter(cells)
        for index in sorted(range(len(ws)), key=cells.__getitem__):
            crowded = counts[cells[index]] >= _POINTS_WORTH_A_SERIES
            yield (
                index,
                self._from_series(ws[index], cells[index]) if crowded else self.once(ws[index]),
            )

    def _cell(self, w: arb) -> tuple[int, int]:
        """Ends of a cell across which w kappa, for a likely kappa, moves by about bits/2."""
        whole = int(exactly(w.mid().floor().min(_LAST_CELL)))
        step = max(self._bits // 2, 16)
        octave = 1 << max(abs(whole).bit_length() - 1, 0)
        shift = max(step, octave * step // max(4 * step, self._size)).bit_length() - 1
        low = whole >> shift << shift
        return low, low + (1 << shift)

    def _from_series(self, w: arb, cell: tuple[int, int]) -> list[arb]:
        if cell not in self._series:
            if len(self._series) == _MOST_CELLS_KEPT:
                del self._series[next(iter(self._series))]
            self._series[cell] = self._groups[0].series(*map(arb, cell)) if self._is_plain else None
        series = self._series[cell]
        if series and cell[0] <= w <= cell[1]:
            values = series(w)
            # The error bound is slack in a cell where the posterior jumps to another mode.
            if min(map(arb.rel_accuracy_bits, values)) > self._bits - _SLACK_BITS:
                return values
        return self.once(w)


class _Group:
    """Moments that differ only in k and j, and so share a rule."""

    def __init__(self, prior: Prior, s: sy.Expr, moments: list[Moment], bits: int) -> None:
        self._moments, self._kernel = moments, moments[0].kernel
        k, j = min(m.k for m in moments), min(m.j for m in moments)
        self._powers = [(m.k - k, m.j - j) for m in moments]
        j += self._kernel == "excess"  # That kernel is divided by 1 - kappa below.
        f = prior.constant * KAPPA ** (s + k) * KAPPA_BAR ** (prior.b + j)
        f *= _h_times_H(prior) if moments[0].times_H else prior.split_h
        self._mesh = Mesh(Integrand(f, self._powers, bits))

    def series(self, low: arb, high: arb) -> Series | None:
        try:
            return Series(self._mesh.rule([low, high]), self._powers, low, high, self._mesh.f.bits)
        except TooLongError:
            return None

    def at(self, w: arb) -> dict[Moment, arb]:
        if self._mesh.f.expr == 0:
            values = [arb(0)] * len(self._moments)
        elif self._kernel == "plain":
            values = self._plain(w)
        elif self._kernel == "end":
            values = [value * (-w).exp() for value in self._plain(arb(0))]
        else:
            values = self._excess(w)
        return dict(zip(self._moments, values, strict=True))

    def _plain(self, w: arb) -> list[arb]:
        nodes, (log_errors,) = self._mesh.rule([w])
        kernel = [(-w * node.kappa).exp() for node in nodes]
        return self._sums(nodes, kernel, [log.exp() for log in log_errors])

    def _excess(self, w: arb) -> list[arb]:
        """(exp(-w kappa) - exp(-w))/(1 - kappa) integrates exp(t - w) exp(-t kappa) over (0, w).

        So the error is at most the integral of exp(t - w) E(t), whose logarithm is convex.
        """
        nodes, (at_zero, at_w) = self._mesh.rule([arb(0), w])
        kernel = [
            (-w * kappa).exp() * (w if bar.is_zero() else -(-w * bar).expm1() / bar)
            for kappa, bar, _ in nodes
        ]
        errors = [
            w * _mean_under_chord((a - w).upper(), b) for a, b in zip(at_zero, at_w, strict=True)
        ]
        return self._sums(nodes, kernel, errors)

    def _sums(self, nodes: list[Node], kernel: list[arb], errors: list[arb]) -> list[arb]:
        kappas, bars, weights = zip(*nodes, strict=True)
        terms, sums = list(map(mul, weights, kernel)), []
        for (k, j), error in zip(self._powers, errors, strict=True):
            row: Any = terms
            for factors in [kappas] * k + [bars] * j:
                row = map(mul, row, factors)
            sums.append(sum(row, error * PLUS_MINUS))
        return sums


def _mean_under_chord(a: arb, b: arb) -> arb:
    """A bound on the mean of exp over (a, b)."""
    return a.max(b).exp() / abs(a - b).max(arb(1))


def _h_times_H(prior: Prior) -> sy.Expr:
    """Tricomi's function is cancelled from H's denominators, as boxes bound it only from above."""
    U = sy.Mul(*(f for f in sy.Mul.make_args(prior.split_h) if isinstance(f, hyperu)))
    return prior.split_h / U * sy.Add(*(U * term for term in sy.Add.make_args(prior.split_H)))
