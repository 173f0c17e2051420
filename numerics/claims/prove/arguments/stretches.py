"""The range over which a hypothesis holds for every x, and on which a function is smooth."""

import sympy as sy

from .....theory.claims.unknowns import General, Unknown
from .....theory.errors import InputError
from .....theory.formulas.arbitrary import Arbitrary
from .....theory.formulas.conditions import Relation
from ....enclosures.region import Edge, Region
from .knowledge import Law, Stretch

_LINE = Stretch.between(-sy.oo, sy.oo)
_OF_KAPPA = Stretch(Edge(sy.S.Zero, False), Edge(sy.S.One, True))


def stretch_of(x: sy.Symbol, general: General) -> Stretch:
    problem = general.problem
    said = Region().given(*(hypothesis.condition for hypothesis in problem.hypotheses))
    own = said.keeping(c for c in said.conditions if x in c.free_symbols)
    bounds = {r for r, name, _, _ in own.linear() if name == x and r.op not in ("==", "!=")}
    lows, highs = (dict.fromkeys(edges) for edges in own.edges(x))
    is_plain = bounds == {*own.conditions} and not any(r.has(Arbitrary) for r in bounds)
    if not is_plain or len(lows) > 1 or len(highs) > 1 or x in problem.integers:
        raise InputError(
            f"{general.plain.place}{x} stands for every argument of a function, so it must be real,"
            " with at most one lower and one upper bound"
        )
    is_of_h = general.has_unknown_prior and x == _h(general).x
    lo, hi = _OF_KAPPA if is_of_h else _LINE
    lo, hi = next(iter(lows), lo), next(iter(highs), hi)
    return Stretch(_OF_KAPPA.lo if is_of_h and lo.place == 0 else lo, hi)


def smooth_on(unknown: Unknown, general: General) -> tuple[Stretch, int]:
    """The h of a prior has a continuous derivative on (0, 1]."""
    if general.has_unknown_prior and unknown == _h(general):
        return _OF_KAPPA, max(unknown.order, 1)
    return stretch_of(unknown.x, general), unknown.order


def laws_of(general: General) -> list[Law]:
    """The h of a prior is positive."""
    laws = [Law(condition, x, stretch_of(x, general)) for _, x, condition in general.standing]
    if general.has_unknown_prior:
        x = _h(general).x
        laws.insert(0, Law(Relation(">", Arbitrary.of("h", x)), x, _OF_KAPPA))
    return laws


def in_words(general: General) -> list[str]:
    """How the functions and the hypotheses on them were read."""
    lines = []
    for unknown in general.unknowns:
        stretch, order = smooth_on(unknown, general)
        kind = {0: "is continuous", 1: "has a continuous derivative"}.get(order)
        kind = kind or f"has {order} continuous derivatives"
        if general.has_unknown_prior and unknown == _h(general):
            kind = f"is positive and {kind}"
        lines.append(f"{unknown.name} {kind} {stretch.text(unknown.x)}")
    return lines + [f"{text} {stretch_of(x, general).text(x)}" for text, x, _ in general.standing]


def _h(general: General) -> Unknown:
    return next(unknown for unknown in general.unknowns if unknown.name.name == "h")
