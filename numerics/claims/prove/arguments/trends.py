"""That a formula is monotone on a stretch."""

import sympy as sy

from .....theory.formulas.arbitrary import Arbitrary
from .....theory.formulas.conditions import Condition, Relation
from .....theory.formulas.functions import substitute
from .....theory.formulas.products import unsigned_part
from ..analysis.pieces import fresh
from ..inequalities.monotone import monotone
from ..plausible import is_plausible
from ..reasoner import Premises
from .forms import moving, require_continuous, slope
from .knowledge import Stretch, Trend


def way_of(f: sy.Expr, x: sy.Symbol, stretch: Stretch, at: Premises) -> int | None:
    """1 if it never falls, -1 if it never rises, and 0 if it is free of x."""
    if x not in f.free_symbols:
        return 0
    ops = {1: "<=", -1: ">="}
    return next((way for way, op in ops.items() if is_monotone(Trend(op, f, x, stretch), at)), None)


def is_monotone(trend: Trend, at: Premises) -> bool:
    """For a resolved f that is defined on the stretch. `at` says nothing of x."""
    return bool(at.quietly(at.attempt, at.once, _is_monotone, trend, at))


def _is_monotone(trend: Trend, at: Premises) -> bool:
    op, f, x, stretch = trend
    later = fresh("later", at, f, x, stretch.lo.place, stretch.hi.place)
    pair = at.given(stretch.holding(x), stretch.holding(later), Relation("<", x, later))
    step = Relation(op, f, substitute(f, {x: later}))
    if not moving(f, x):
        return is_plausible(step, pair.region) and bool(
            (not f.has(Arbitrary) and pair.attempt(monotone, op, f, x, later, pair))
            or pair.holds(step, depth=1)
        )
    known: list[Condition] = []
    for part in _closed_parts(f, x):
        if way := way_of(part, x, stretch, at):
            known.append(Relation(">=", way * (substitute(part, {x: later}) - part)))
    return pair.given(*known).holds(step) or _by_slope(trend, at)


def _closed_parts(f: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """The largest, of those that are beyond the solver."""
    if not moving(f, x):
        return [f] if f.has(x) and not f.is_rational_function(x) else []
    parts = [] if isinstance(f, Arbitrary) else f.args
    return [own for part in parts for own in _closed_parts(part, x)]


def _by_slope(trend: Trend, at: Premises) -> bool:
    op, f, x, stretch = trend
    require_continuous(f, x, at.given(stretch.holding(x)))
    inside = at.given(stretch.holding(x, strictly=True))
    return inside.holds(Relation(op, 0, unsigned_part(slope(f, x, inside), x, inside)), depth=1)
