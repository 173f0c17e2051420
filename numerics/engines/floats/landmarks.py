"""Where h may do something too narrow for any fixed set of nodes to notice.

A spike or a kink sits where some part of h's formula changes sign or turns, and the parts are
usually tame even if h is not: exp(-1e12 (kappa - 0.3)^2) is given away by kappa - 0.3. Where
doubles cannot follow the parts, the slower search with digits is used.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.priors.split import ENDS, monomial_part
from ...arithmetic.doubles import DOUBLES, EPS, NOT_IN_DOUBLES, Array, Mask, TrackedDouble
from ...arithmetic.program import Program
from .. import landmarks as with_digits
from ..formula import INPUTS, Formula, LogitPoint, magnification
from .integrand import rough_inputs

_SCAN = np.linspace(-14.0, 14.0, 28 * 32 + 1) + 1 / 1000
_ZOOM = np.linspace(0.0, 1.0, 18)[1:-1]
_ROUNDS = 18
_MOST = 1000
_FARTHEST = 700  # In z.
_NORMAL_U = np.linspace(-600.0, 600.0, 301) + 1 / 1000  # Here kappa and 1 - kappa are doubles.
_MILD_BITS = 40
# The variables of each kind of line, with their signs.
_LINES = [dict.fromkeys((sy.S.One, *ENDS), 1), *({sy.S.One: 1, sy.log(x): -1} for x in ENDS)]
_TOO_NARROW = "h has a feature too narrow for doubles to locate"


@lru_cache(maxsize=256)
def landmarks(log_h: sy.Expr, h: sy.Expr) -> Array:
    """Values of z to place panel edges at. An edge is a node, so what is there will be seen."""
    parts = _parts(log_h)
    if not parts:
        return np.empty(0)
    program, size = Program(parts, INPUTS, DOUBLES), magnification(h)
    if _is_beyond_doubles(log_h, program, size):
        return _found_with_digits(monomial_part(h)[2])
    # A constant of n bits beside log(kappa) acts at u = 2^n.
    far = np.arange(_SCAN[-1] + 0.5, min((size + 4) * math.log(2), _FARTHEST), 0.5)
    z = np.r_[-far[::-1], _SCAN, far]
    for _ in range(_ROUNDS):
        lo, hi, is_open = _brackets(program, z)
        if not is_open.any() or len(lo) > _MOST:
            break
        z = np.union1d(z, lo[is_open, None] + (hi - lo)[is_open, None] * _ZOOM)
    marks = np.unique(lo / 2 + hi / 2)
    marks = marks[np.argsort(abs(marks))[:_MOST]]
    u = np.sinh(marks)
    if any(map(_is_lost, program(*rough_inputs(u, 8 * EPS * abs(marks * u))))):
        raise PrecisionError(_TOO_NARROW)
    return marks


def _is_lost(part: TrackedDouble) -> bool:
    """Whether rounding swamps the part somewhere."""
    x = part.plain()
    return bool(np.any((x.error > np.maximum(abs(x.value) / 4, 1e-2)) & np.isfinite(x.error)))


def _is_beyond_doubles(log_h: sy.Expr, parts: Program, size: int) -> bool:
    """Whether a part has no value in doubles, leaves their range, or cancels where that matters.

    `size` is the bits by which the constants in h can narrow a feature.
    """
    if size and log_h.has(*NOT_IN_DOUBLES):
        return True
    if size <= _MILD_BITS:
        return False
    constants = [part for part in sy.preorder_traversal(log_h) if part.is_number]
    return any(
        x.shift or not x.error <= 1e-12 * abs(x.value) for x in Program(constants, [], DOUBLES)()
    ) or any(map(_is_lost, parts(*rough_inputs(_NORMAL_U))))


def _found_with_digits(h: sy.Expr) -> Array:
    """The landmarks found with digits, provided that h is level across the doubles next to each."""
    formula, marks = Formula(h, 32), []
    ctx = formula.ctx
    for u in with_digits.landmarks(h, 32):
        z = float(ctx.asinh(u))
        nearby = (ctx.sinh(z + side * 8 * EPS * abs(z)) for side in (-1, 1))
        logs = [ctx.ln(abs(formula(LogitPoint(place, ctx)))) for place in (u, *nearby)]
        if not max(logs) - min(logs) < 1e-2:
            raise PrecisionError(_TOO_NARROW)
        marks.append(z)
    return np.array(marks)


def _parts(log_h: sy.Expr) -> list[sy.Expr]:
    """The sums and the arguments of functions, and for a minimum or maximum their differences."""
    parts = set()
    for part in sy.preorder_traversal(log_h):
        if part.is_Add and part is not log_h:
            parts.add(part)
        elif isinstance(part, sy.Min | sy.Max):
            parts |= {x - y for i, x in enumerate(part.args) for y in part.args[:i]}
        elif part.is_Function:
            parts |= {part, *part.args}
    return [part for part in parts if part.has(*ENDS) and not _is_line(part)]


def _is_line(part: sy.Expr) -> bool:
    """Whether it is a positive line in kappa or in one logarithm, or the logarithm of such a line.

    These are monotone, and so have no landmark.
    """
    inner = part.args[0] if isinstance(part, sy.log) else part
    terms = [term.as_coeff_Mul() for term in sy.Add.make_args(inner)]
    return any(all(c * signs.get(rest, 0) > 0 for c, rest in terms) for signs in _LINES)


def _brackets(program: Program, z: Array) -> tuple[Array, Array, Mask]:
    """Intervals about each zero and each turn, and whether it is worth looking closer."""
    found: list[Any] = []
    for part in program(*rough_inputs(np.sinh(z))):
        value, error = part.plain().value, np.broadcast_to(part.plain().error, z.shape)
        signed = np.flatnonzero(abs(value) > 2 * error)
        flips = np.flatnonzero(np.diff(value[signed] > 0))
        lo, hi = signed[flips], signed[flips + 1]
        found.append((z[lo], z[hi], hi - lo < 3))
        steps = np.diff(value)
        moves = np.flatnonzero(abs(steps) > 2 * (error[1:] + error[:-1]))
        turns = np.flatnonzero(np.diff(steps[moves] > 0))
        lo, hi = moves[turns], moves[turns + 1] + 1
        # A turn is located once the part is level across it, both absolutely and relatively.
        rise = np.maximum(abs(steps[lo]), abs(steps[hi - 1]))
        is_steep = rise > 0.1 * np.minimum(abs(value[lo + 1]), 1.0)
        found.append((z[lo], z[hi], is_steep & (hi - lo < 4)))
    starts, ends, is_open = (np.concatenate(column) for column in zip(*found, strict=True))
    return starts, ends, is_open
