"""Add up the nodes and the error bounds of any mesh that tiles the line."""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import Any, NamedTuple

from flint import arb

from ....theory.errors import ProofError
from ...arithmetic.balls import PLUS_MINUS
from ...enclosures import gauss
from .pieces import End, Integrand, Node, Panel


class Part(NamedTuple):
    """A panel with its number of nodes and its ellipse. Degree 0 leaves the panel out."""

    panel: Panel
    degree: int
    rho: int


class Mesh(NamedTuple):
    ends: tuple[End, End]
    parts: list[Part]


def require_tiling(panels: Iterable[tuple[arb, arb]], low: arb, high: arb) -> None:
    """Of [low, high], by these centres and radii. Balls are equal only if both are exact."""
    for centre, radius in sorted(panels):
        if not (radius > 0 and centre - radius == low):
            raise ProofError("the panels do not join up")
        low = centre + radius
    if not low == high:
        raise ProofError("the panels do not join up")


class Rule:
    """Nodes, and for each of `ws` the logarithms of bounds on the error for each (k, j).

    Between two ws, the chord of those logarithms bounds the logarithm of the error.
    """

    def __init__(self, f: Integrand, mesh: Mesh, ws: Sequence[arb]) -> None:
        (first, last), panels = mesh.ends, [part.panel for part in mesh.parts]
        integrands = {first.f, last.f, *(panel.f for panel in panels)}
        if (first.end, last.end) != (0, 1) or integrands != {f}:
            raise ProofError("the pieces are not those of this integral")
        require_tiling(((panel.centre, panel.radius) for panel in panels), -first.cut, last.cut)
        self.powers = f.powers
        self.nodes: list[Node] = [first.node, last.node]
        at_ends = zip(first.log_errors(ws), last.log_errors(ws), strict=True)
        errors = [a.exp().upper() + b.exp().upper() for a, b in at_ends]
        for panel, degree, rho in mesh.parts:
            share = gauss.error(degree, rho) if degree else 2
            self.nodes += panel.nodes(degree)
            for index, bound in enumerate(panel.log_bounds(rho, ws)):
                errors[index] += share * bound.exp().upper()
        logs, count = [error.upper().log().upper() for error in errors], len(f.powers)
        self.log_errors = [logs[start : start + count] for start in range(0, len(logs), count)]

    def sums(self, kernel: Iterable[arb], errors: Iterable[arb]) -> list[arb]:
        """For each (k, j), given a kernel's value at each node."""
        kappas, bars, weights = zip(*self.nodes, strict=True)
        terms, sums = list(map(mul, weights, kernel)), []
        for (k, j), error in zip(self.powers, errors, strict=True):
            row: Any = terms
            for factors in [kappas] * k + [bars] * j:
                row = map(mul, row, factors)
            sums.append(sum(row, error * PLUS_MINUS))
        return sums
