"""Stirling's series for loggamma and polygamma, whose remainder has a known sign at each z > 0.

After m terms with Bernoulli numbers, (-1)^m times the remainder of loggamma is, by Binet's formula,
the Laplace transform of a positive function. So its derivatives alternate in sign, and none is 0.
"""

from itertools import product

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.conditions import Relation
from .....theory.formulas.domains import derivative
from .....theory.formulas.functions import substitute
from ..reasoner import Premises
from .algebra import core, hardest, quotient, shifted, tidy
from .search import Search, seems

STIRLING = "Stirling's series"
_SHIFTS = (0, -1, 1, 2)
_LENGTHS = (0, 1, 2, 3)

Signs = dict[sy.Expr, int]


def by_stirling(goal: Relation, at: Premises, search: Search) -> bool:
    """Each such function gives way to the bound that makes the gap smaller."""
    if goal.op == "==":
        return False
    for bounds, enough in at.once(_weaker, goal, at):
        if at.attempt(
            lambda bounds=bounds, enough=enough: (
                all(at.by(STIRLING, "By Stirling's series, {}", bound) for bound in bounds)
                and at.by(STIRLING, "So it is enough that {}", enough)
                and search.next.proves(enough, at)
            )
        ):
            return True
    return False


def _weaker(goal: Relation, at: Premises) -> list[tuple[list[Relation], Relation]]:
    """The first that seems to hold."""
    f = core(goal.gap, at)
    generators = hardest(f, at)
    calls = [g for g in generators if isinstance(g, sy.loggamma | sy.polygamma)]
    if not calls or any(part.has(*calls) for g in generators for part in g.args):
        return []
    for call in calls:
        if not all(n.is_Integer for n in call.args[:-1]) or at.known_sign(call.args[-1]) != 1:
            return []
    ways, sides = _directions(f, calls, at)
    logs = {g.args[0] for g in generators if isinstance(g, sy.log)}
    # Further out the series is sharper, but in several names it is too long to be of use.
    for extra, length in product((0, 2) if len(f.free_symbols) == 1 else (0,), _LENGTHS):
        bounds = [
            _bound(call, way, length, _cancelling(call.args[-1], logs) + extra)
            for call, way in ways.items()
        ]
        weaker = substitute(quotient(f, at).expr, {b.left: b.right for b in bounds})
        enough = Relation(">=", tidy(weaker, at))
        kept = (Relation(">=", sides[b.left] * b.right) for b in bounds if b.left in sides)
        if seems(enough, at) and at.holds(*kept):
            return [(bounds, enough)]
    return []


def _directions(f: sy.Expr, calls: list[sy.Expr], at: Premises) -> tuple[Signs, Signs]:
    """Whether f rises or falls with each call, so long as those in products keep these signs."""
    ways: Signs = {}
    sides: Signs = {}
    for monomial, c in quotient(f, at).collected(lambda g: g in calls).items():
        if c.has(*calls):
            raise NoGermError
        own = [call for call in calls if monomial.has(call)]
        if monomial not in calls:
            sides |= {call: at.sign(call) for call in own}
        for call in own:
            way = int(at.sign(c) * (monomial / call).xreplace(sides))
            if not way or ways.setdefault(call, way) != way:
                raise NoGermError
    if not ways:  # Then no bound would make the claim strict.
        raise NoGermError
    return ways, sides


def _cancelling(z: sy.Expr, logs: set[sy.Expr]) -> int:
    """Where to expand, so that the series' logarithm is one that is there. That place is > 0."""
    multiples = ((shift, (z + shift).as_content_primitive()[1]) for shift in _SHIFTS)
    return next((shift for shift, primitive in multiples if primitive in logs), 0)


def _bound(call: sy.Expr, way: int, length: int, shift: int) -> Relation:
    """A strict lower bound (way 1) or upper one, from the series at the argument plus `shift`."""
    z = sy.Dummy(positive=True)
    order = 0 if isinstance(call, sy.loggamma) else int(call.args[0]) + 1
    length += 0 if (-1) ** (length + order) == way else 1
    series = (z - sy.S.Half) * sy.log(z) - z + sy.log(2 * sy.pi) / 2
    for k in range(1, length + 1):
        series += sy.bernoulli(2 * k) / (2 * k * (2 * k - 1)) * z ** (1 - 2 * k)
    for _ in range(order):
        series = sy.expand_mul(derivative(series, z))
    lower = call.func(*call.args[:-1], z)
    rise = shifted(lower, abs(shift)) - lower
    place = call.args[-1]
    if shift < 0:
        value = substitute(series + rise, {z: place + shift})
    else:
        value = substitute(series, {z: place + shift}) - substitute(rise, {z: place})
    return Relation(">" if way > 0 else "<", call, value)
