"""Smooth functions of x and log tau at very many points, from checked piecewise polynomials.

A cell gets its polynomial once as many points have fallen in it as that costs. If the polynomial
misfits, the cell is halved along the axis at fault. Until then, points are computed one by one.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from ....theory.errors import PrecisionError
from ...arithmetic.doubles import Array, in_chunks

Function = Callable[[Array, Array], Array]  # Its result is indexed by quantity and point.

_WIDTH = 2.0  # Of a first cell, in log tau.
_LEAST_RADIUS = 1e-9
_CHUNK = 4096


@dataclass
class _Cell:
    centre: Array
    radius: Array
    visits: float = 0
    series: Array | None = None  # Indexed by quantity, degree in x and degree in log tau.
    halves: "tuple[int, _Cell, _Cell] | None" = None


class Surface:
    """Each quantity is good to `tolerance` times its size in the cell, or times `floor`.

    >>> waves = Surface(lambda x, v: np.sin(x * v)[None], 1e-12, 1.0, 16)
    >>> x, v = np.random.default_rng(0).uniform(-3, 3, (2, 50_000))
    >>> bool(abs(waves(x, v)[0] - np.sin(x * v)).max() < 1e-11)
    True
    """

    def __init__(self, function: Function, tolerance: float, floor: float, degree: int) -> None:
        self._function, self._tolerance, self._floor = function, tolerance, floor
        self._degree, self._nodes = degree, chebyshev.chebpts1(degree + 1)
        self._to_series = np.linalg.inv(chebyshev.chebvander(self._nodes, degree))
        self._cells: dict[tuple[int, int], _Cell] = {}

    def __call__(self, x: Array, log_tau: Array, wanted: slice = slice(0, 1)) -> Array:
        result = np.empty((wanted.stop - wanted.start, len(x)))
        points, missed = (x, log_tau), []
        for first, members in self._first_cells(x, log_tau):
            for cell, inside in self._leaves(first, members, points):
                if cell.series is None:
                    missed.append(inside)
                    continue
                for chunk in in_chunks(inside, _CHUNK):
                    along, across = (
                        chebyshev.chebvander((axis[chunk] - centre) / radius, self._degree).T
                        for axis, centre, radius in zip(
                            points, cell.centre, cell.radius, strict=True
                        )
                    )
                    result[:, chunk] = np.einsum("qin,in->qn", cell.series[wanted] @ across, along)
        if missed:
            rest = np.concatenate(missed)
            result[:, rest] = self._function(x[rest], log_tau[rest])[wanted]
        return result

    def _first_cells(self, x: Array, log_tau: Array) -> Iterator[tuple[_Cell, Any]]:
        """In x they double in length from 0 outwards."""
        columns = np.frexp(1 + abs(x) / 2)[1] * np.where(x < 0, -1, 1)
        rows = np.floor(log_tau / _WIDTH).astype(np.int64)
        keys = (columns - columns.min()) * (np.ptp(rows) + 1) + rows - rows.min()
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            column, row = key = int(columns[members[0]]), int(rows[members[0]])
            radius = 2.0 ** (abs(column) - 1)
            centre = np.array([np.sign(column) * (3 * radius - 2), (row + 0.5) * _WIDTH])
            yield (
                self._cells.setdefault(key, _Cell(centre, np.array([radius, _WIDTH / 2]))),
                members,
            )

    def _leaves(
        self, cell: _Cell, members: Any, points: tuple[Array, Array]
    ) -> Iterator[tuple[_Cell, Any]]:
        cell.visits += len(members)
        if cell.series is None and cell.halves is None and cell.visits > len(self._nodes) ** 2:
            cell.visits = -np.inf  # One try.
            with suppress(PrecisionError):
                self._fit(cell)
        if cell.halves is None:
            yield cell, members
            return
        axis, *halves = cell.halves
        is_low = points[axis][members] < cell.centre[axis]
        for half, part in zip(halves, (members[is_low], members[~is_low]), strict=True):
            yield from self._leaves(half, part, points) if len(part) else ()

    def _fit(self, cell: _Cell) -> None:
        axes = cell.centre[:, None] + cell.radius[:, None] * self._nodes
        x, log_tau = (grid.ravel() for grid in np.meshgrid(*axes, indexing="ij"))
        values = self._function(x, log_tau).reshape(-1, len(self._nodes), len(self._nodes))
        series = self._to_series @ values @ self._to_series.T
        sizes = abs(series) / np.maximum(abs(values).max(axis=(1, 2), keepdims=True), self._floor)
        misfits = [part.sum(axis=(1, 2)).max() for part in (sizes[:, -2:], sizes[:, :, -2:])]
        axis = int(np.argmax(misfits))
        if sum(misfits) <= self._tolerance:
            cell.series = series
        elif cell.radius[axis] > _LEAST_RADIUS:
            step = np.eye(2)[axis] * cell.radius / 2
            low, high = (_Cell(cell.centre + side * step, cell.radius - step) for side in (-1, 1))
            cell.halves = axis, low, high
