"""A smooth function at very many points, from checked piecewise polynomials.

Pieces are dyadic in 1 + point, so the bits of that double say which piece a point is in.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from ...arithmetic.doubles import Array

Function = Callable[[Array], Array]

DEGREE = 16
# Chebyshev points, rounded so that on a dyadic piece they are exact doubles.
NODES = np.rint(4096 * chebyshev.chebpts2(DEGREE + 1)) / 4096
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, DEGREE))
_POWERS_OF_EACH = map(chebyshev.cheb2poly, np.eye(DEGREE + 1))
_TO_POWERS = np.column_stack([np.pad(c, (0, DEGREE + 1 - len(c))) for c in _POWERS_OF_EACH])
FEW = 200
_MOST_CELLS = 2**20
_CHUNK = 8192
_MANTISSA_BITS = 52


class Pieces(NamedTuple):
    """Ranges lo..hi of the bits of 1 + point, in order. A piece that failed its check holds NaN."""

    lo: Any
    hi: Any
    series: Array

    @property
    def centre(self) -> Array:
        return _point(self.lo) / 2 + _point(self.hi) / 2

    @property
    def radius(self) -> Array:
        return (_point(self.hi) - _point(self.lo)) / 2


def _bits(points: Array) -> Any:
    return (points + 1.0).view(np.int64)


def _point(bits: Any) -> Array:
    point: Array = bits.view(np.float64) - 1.0
    return point


def tabulated(
    function: Function, points: Array, tolerance: float, floor: float = 0.0, few: int = FEW
) -> Array:
    """`function` at non-negative points, to `tolerance` times the larger of |value| and `floor`."""
    if len(points) <= few:
        return _at_distinct(function, points)
    result = _evaluated(_fitted(function, points, tolerance, floor), points)
    missed = np.flatnonzero(np.isnan(result))
    result[missed] = _at_distinct(function, points[missed])
    return result


def _at_distinct(function: Function, points: Array) -> Array:
    distinct, places = np.unique(points, return_inverse=True)
    return function(distinct)[places] if len(points) else np.empty(0)


def _fitted(function: Function, points: Array, tolerance: float, floor: float) -> Pieces:
    """Halve each piece until its polynomial fits, or too few points lie in it to repay that."""
    stride = max(len(points) // 16384, 1)
    probes = np.sort(_bits(points[::stride]))
    first, last = _bits(np.array([points.min(), points.max()])) >> _MANTISSA_BITS
    lo = np.arange(first, last + 1) << _MANTISSA_BITS
    depth, most_depth = 0, int(np.log2(_MOST_CELLS / len(lo)))
    done = []
    while len(lo):
        hi = lo + (1 << _MANTISSA_BITS - depth)
        level = Pieces(lo, hi, np.full((DEGREE + 1, len(lo)), np.nan))
        crowd = stride * (np.searchsorted(probes, hi) - np.searchsorted(probes, lo))
        is_tried = (crowd > DEGREE) & np.isfinite(level.radius)
        if is_tried.any():
            nodes = level.centre[is_tried] + level.radius[is_tried] * NODES[:, None]
            level.series[:, is_tried] = _checked_series(function, nodes, tolerance, floor)
        halve = is_tried & np.isnan(level.series[0]) & (depth < most_depth)
        done.append([part[..., ~halve] for part in level])
        lo = np.concatenate([lo[halve], lo[halve] + (hi - lo)[halve] // 2])
        depth += 1
    pieces = [np.concatenate(parts, axis=-1) for parts in zip(*done, strict=True)]
    order = np.argsort(pieces[0])
    return Pieces(*(part[..., order] for part in pieces))


def _checked_series(function: Function, nodes: Array, tolerance: float, floor: float) -> Array:
    found = _at_distinct(function, nodes.ravel()).reshape(nodes.shape)
    series = TO_SERIES @ found
    has_one_sign = (found > 0).all(axis=0) | (found < 0).all(axis=0)
    scale = np.maximum(abs(found).min(axis=0) * has_one_sign, floor)
    fits = abs(series[-2:]).sum(axis=0) <= tolerance / 8 * scale
    return np.where(fits, series, np.nan)


def _evaluated(pieces: Pieces, points: Array) -> Array:
    """In chunks that stay in the cache. A point's place in its piece, t, runs from -1 to 1."""
    powers, result = _TO_POWERS @ pieces.series, np.empty(len(points))
    widths = pieces.hi - pieces.lo
    cell_bits = int(widths.min()).bit_length() - 1
    piece_of_cell = np.repeat(np.arange(len(widths)), widths >> cell_bits)
    centre, inverse_radius = pieces.centre, 1 / pieces.radius
    for start in range(0, len(points), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        piece = piece_of_cell.take((_bits(points[chunk]) - pieces.lo[0]) >> cell_bits, mode="clip")
        t = points[chunk] - centre.take(piece, mode="clip")
        t *= inverse_radius.take(piece, mode="clip")
        total = powers[-1].take(piece, mode="clip")
        for row in powers[-2::-1]:
            total *= t
            total += row.take(piece, mode="clip")
        result[chunk] = total
    return result
