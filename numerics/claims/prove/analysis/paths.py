"""Ways in which uniform names may move with a limit. These are proposals."""

from collections.abc import Iterator, Sequence
from itertools import product

import sympy as sy

from .....theory.formulas.branches import floor
from .....theory.formulas.domains import at_integers
from .....theory.formulas.functions import substitute
from ..equations import solutions
from ..reasoner import Premises
from .pieces import ONE

Move = dict[sy.Symbol, sy.Expr]

_MOST_VARIED = 3
_MOST_A_NAME = 40


def moves(names: Sequence[sy.Symbol], y: sy.Symbol, size: sy.Expr, at: Premises) -> Iterator[Move]:
    """A function of y for each name, the simplest first. A ratio may blow up where `size` is 0."""
    options = [_places(name, y, size, at) for name in names]
    counts = (len(own) if index < _MOST_VARIED else 1 for index, own in enumerate(options))
    for rank in sorted(product(*map(range, counts)), key=sum)[: _MOST_A_NAME * len(names)]:
        move = {name: own[k] for name, own, k in zip(names, options, rank, strict=True)}
        for _ in names:  # One name's end may hold another.
            move = {name: substitute(value, move) for name, value in move.items()}
        if not sy.Tuple(*move.values()).has(*names):
            yield move


def _places(name: sy.Symbol, y: sy.Symbol, size: sy.Expr, at: Premises) -> list[sy.Expr]:
    lows, highs = ([edge.place for edge in edges] for edges in at.region.edges(name))
    zeros = solutions(size, name, at)
    inner = [(lo + hi) / 2 for lo in lows for hi in highs]
    places = inner or [*(lo + 1 for lo in lows), *(hi - 1 for hi in highs)] or [ONE]
    for speed in (y, sy.sqrt(y), y**2, sy.log(y), sy.exp(y)):
        places += [
            side * speed for side, ends in ((1, highs), (-1, lows)) if not ends or ends[0].has(y)
        ]
        places += [
            end + side / speed for side, ends in ((1, lows), (-1, highs)) for end in (*ends, *zeros)
        ]
        places += [*lows, *highs, 2 * ONE, ONE / 2, 1 / speed]
    if name in at.region.integers:
        places = [at_integers(floor(place), at.region.integers) for place in places]
    return list(dict.fromkeys(places))
