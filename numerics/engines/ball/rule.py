"""Choose pieces and degrees for a range of w.

The search uses guesses freely. Soundness needs only that the pieces tile the line, and that the
error bound of every piece is added up.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, ctx

from ....theory.errors import ProofError
from ...arithmetic.balls import INFINITY
from ...enclosures import gauss
from ...enclosures.logit import place_text
from .pieces import End, Integrand, Node, Panel

_ELLIPSES = (3, 6, 16)
_MOST_PANELS = 6000
_MOST_NODES = 150_000
_FARTHEST_UNBOUNDED = 2**15  # Past the place of any number that can be typed.
_MOST_EXTENSIONS = 150
_LEAST_TERMS, _MOST_TERMS = 3, 8


class Rule(NamedTuple):
    """Nodes, and for each of `ws` the logarithms of bounds on the error for each (k, j).

    Between two ws, the chord of those logarithms bounds the logarithm of the error.
    """

    nodes: list[Node]
    log_errors: list[list[arb]]


class Mesh:
    """The pieces of one integrand, kept so that rules for other w can reuse them."""

    def __init__(self, f: Integrand) -> None:
        self.f = f
        self._panels: dict[tuple[int, int], Panel] = {}
        self._ends: dict[tuple[int, int, int], End] = {}

    def rule(self, ws: Sequence[arb]) -> Rule:
        """A rule that aims at the integrand's `bits` at each of one or two ws."""
        return _Search(self, ws).run()

    def octave(self, end: int, n: int) -> Panel:
        """2^(n-1) <= |u| <= 2^n, or |u| <= 1 for n = 0, on the side of `end`."""
        if (end, n) not in self._panels:
            centre, radius = (
                (3 * arb(2) ** (n - 2), arb(2) ** (n - 2)) if n else (arb(0.5), arb(0.5))
            )
            self._panels[end, n] = Panel(self.f, centre if end else -centre, radius)
        return self._panels[end, n]

    def beyond(self, end: int, n: int, terms: int) -> End:
        """|u| >= 2^n, on the side of `end`."""
        if (end, n, terms) not in self._ends:
            self._ends[end, n, terms] = End(self.f, end, arb(2) ** n, terms)
        return self._ends[end, n, terms]


class _Search:
    def __init__(self, mesh: Mesh, ws: Sequence[arb]) -> None:
        self._mesh, self._ws, f = mesh, ws, mesh.f
        self._nats = f.bits * math.log(2) + 4
        self._most_degree = 12 + f.bits // 2
        self._peak_width = 1 / (1 + abs(f.s) + abs(f.b)).sqrt()
        self._log_sizes = [-INFINITY] * (len(ws) * len(f.powers))  # Guesses at the integrals.
        self._seen = 0
        log_w = float((1 + max(w.abs_upper() for w in ws)).log())
        cuts = (
            log_w + self._nats / (1 + max(0, float(f.s))),
            self._nats / (1 + max(0, float(f.b))),
        )
        self._first = [int(cut + 4).bit_length() for cut in cuts]
        self._reach = list(self._first)

    def run(self) -> Rule:
        """Bisect a generation at a time, so that the guesses improve before much is spent."""
        done: list[Panel] = []
        panels = [self._mesh.octave(end, n) for end in (0, 1) for n in range(self._reach[end] + 1)]
        while panels:
            self._seen += len(panels)
            for panel in panels:
                self._raise_guesses(panel, panel.radius.min(self._peak_width))
            for end in (0, 1):
                self._raise_guesses(self._end(end), arb(1))
            following = [
                self._extend(end) for end in (0, 1) if self._shortfall(self._end_errors(end)) > 0
            ]
            for panel in panels:
                if self._plan(panel)[0] <= self._most_degree:
                    done.append(panel)
                else:
                    following += self._bisect(panel)
            panels = following
        return self._assemble(done)

    def _raise_guesses(self, piece: Panel | End, width: arb) -> None:
        log_width = width.log()
        for index, sample in enumerate(piece.log_samples(self._ws)):
            if sample.is_finite():
                self._log_sizes[index] = max(self._log_sizes[index], (sample + log_width).lower())

    def _shortfall(self, log_errors: list[arb]) -> float:
        """By how many nats the worst of these errors is too large."""
        gaps = [float(e - size) for e, size in zip(log_errors, self._log_sizes, strict=True)]
        return math.inf if any(map(math.isnan, gaps)) else max(gaps) + self._nats

    def _plan(self, panel: Panel) -> tuple[int, int]:
        """The least degree that suffices, and its ellipse. Degree 0 leaves the panel out."""
        if self._shortfall(panel.log_bounds(1, self._ws)) < -1:
            return 0, 1
        best = (self._most_degree + 1, 0)
        for rho in _ELLIPSES:
            degree = gauss.degree_for(self._shortfall(panel.log_bounds(rho, self._ws)), rho)
            if degree >= best[0]:
                break
            best = degree, rho
        return best

    def _bisect(self, panel: Panel) -> list[Panel]:
        is_at_precision = (panel.centre + panel.radius / 2**8).rad() > 0
        if is_at_precision or self._seen > _MOST_PANELS:
            raise ProofError(f"h is singular or varies too fast {place_text(panel.centre)}")
        return panel.halves

    def _end(self, end: int) -> End:
        extensions = self._reach[end] - self._first[end]
        terms = min(_LEAST_TERMS + extensions // 2, _MOST_TERMS)
        return self._mesh.beyond(end, self._reach[end], terms)

    def _end_errors(self, end: int) -> list[arb]:
        return self._end(end).log_errors(self._ws)

    def _extend(self, end: int) -> Panel:
        piece = self._end(end)
        if not piece.is_finite and piece.cut >= _FARTHEST_UNBOUNDED:
            raise ProofError(f"no bound was found for the integral near kappa = {end}")
        if self._reach[end] > min(self._first[end] + _MOST_EXTENSIONS, ctx.prec - 16):
            raise ProofError(f"the integral converges too slowly near kappa = {end}")
        self._reach[end] += 1
        return self._mesh.octave(end, self._reach[end])

    def _assemble(self, panels: list[Panel]) -> Rule:
        plans = [self._plan(panel) for panel in panels]
        if sum(degree for degree, _ in plans) > _MOST_NODES:
            raise ProofError(f"a proof would take over {_MOST_NODES:,} values of h")
        nodes = [self._end(end).node for end in (0, 1)]
        errors = [_exp(a) + _exp(b) for a, b in zip(*map(self._end_errors, (0, 1)), strict=True)]
        for panel, (degree, rho) in zip(panels, plans, strict=True):
            nodes += panel.nodes(degree)
            share = gauss.error(degree, rho) if degree else 2
            for index, bound in enumerate(panel.log_bounds(rho, self._ws)):
                errors[index] += share * _exp(bound)
        logs, count = [error.upper().log().upper() for error in errors], len(self._mesh.f.powers)
        return Rule(nodes, [logs[start : start + count] for start in range(0, len(logs), count)])


def _exp(log: arb) -> arb:
    return log.exp().upper()
