"""Where to read a typed function of kappa: near both ends, and on each piece between its kinks.

A place is u = log2(kappa/(1 - kappa)). A margin is a number whose sign picks a branch or decides
whether there is a value, so a piece is a stretch on which no margin changes sign.
"""

import math
from collections import deque
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, groupby, pairwise

from flint import arb, fmpq

from ..errors import UndefinedError
from ..formulas import reals
from ..formulas.literal import Literal, Names
from ..formulas.reals import Real
from ..formulas.records import BY_NAME
from ..formulas.syntax import Node
from ..precision import working_precision

Setting = tuple[tuple[str, fmpq], ...]  # Values of parameters. Any other has none.
Signs = tuple[int | None, ...]

# None is round, so none is a point at which a formula has a removable singularity.
_GRID = (-21.3, -5.7, -1.9, 0.3, 2.1, 5.9, 20.9)
_REACH, _FARTHEST = 100.1, 2_000
_MOST_CUTS = 150
_WIDEST_BALL, _NARROWEST = 4, 2.0**-42


def _margins(name: str, parts: list[Real]) -> list[Real]:
    if name in ("abs", "Abs", "invert"):
        return parts
    if name in ("min", "Min", "max", "Max"):
        return [x - y for x, y in combinations(parts, 2)]
    if name == "power":
        base, exponent = parts
        return [fmpq(1) if isinstance(exponent, fmpq) and exponent.q == 1 else base]
    return BY_NAME[name].margins(parts[-1]) if name in BY_NAME else []


def kappa_at(u: float) -> fmpq:
    odds = fmpq(*(2 ** (u % 1)).as_integer_ratio()) * fmpq(2) ** math.floor(u)
    return odds / (1 + odds)


def bits_at(u: float) -> int:
    """Enough for a difference quotient between kappa and the nearer end."""
    return 192 + 4 * int(abs(u))


class _Recorder(Literal):
    """Notes the sign of each margin on the way."""

    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self.signs: list[int | None] = []
        self._values: list[Real] = []

    def value(self, node: Node) -> Real:
        start = len(self._values)
        value = super().value(node)
        parts, self._values[start:] = self._values[start:], [value]
        margins = _margins(node.text if node.kind == "call" else node.kind, parts)
        self.signs += map(reals.sign, margins)
        return value


@lru_cache(maxsize=256)
def places(tree: Node, setting: Setting) -> tuple[float, ...]:
    """A fixed grid, and a place on each piece that it misses. Those without a value are pieces."""

    def signs(kappa: Real, bits: int) -> Signs:
        reader = _Recorder({**dict(setting), "kappa": kappa})
        with working_precision(bits), suppress(UndefinedError):
            reader.value(tree)
            return tuple(reader.signs)
        return ()

    def may_hide_a_piece(left: float, right: float) -> bool:
        before, after = found[left], found[right]
        if not (before and after) or right - left < _NARROWEST:
            return False
        if sum(x != y for x, y in zip(before, after, strict=True) if None not in (x, y)) > 1:
            return True
        if right - left > _WIDEST_BALL:
            return False
        with working_precision(bits_at(left)):
            ball = arb(kappa_at(left)).union(arb(kappa_at(right)))
        between = signs(ball, bits_at(left))
        return any(x and x == y != z for x, y, z in zip(before, after, between, strict=False))

    reach = _REACH + min(_typed_bits(tree), _FARTHEST)
    grid = (-reach, *_GRID, reach)
    found = {u: signs(kappa_at(u), bits_at(u)) for u in grid}
    cells = deque(pairwise(grid))
    while cells and len(found) < _MOST_CUTS:
        left, right = cells.popleft()
        if may_hide_a_piece(left, right):
            middle = left + (right - left) * 15 / 31
            found[middle] = signs(kappa_at(middle), bits_at(middle))
            cells += [(left, middle), (middle, right)]
    pieces = ([*run] for _, run in groupby(sorted(found), key=found.get))
    missed = (run[len(run) // 2] for run in pieces if not {*run} & {*grid})
    return tuple(sorted([*grid, *missed], key=abs))


def _typed_bits(tree: Node) -> int:
    """A number of this height may put a kink that near an end."""
    numbers = (Literal({}).value(node) for node in tree.walk() if node.kind == "number")
    return max((x.height_bits() for x in numbers if isinstance(x, fmpq)), default=0)
