"""Special functions whose parameters differ by integers, written in one of them and its slope."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.conditions import AllOf
from .....theory.formulas.domains import derivative, domain
from .....theory.formulas.functions import record_of, record_tree, substitute, term_of
from ..reasoner import Premises
from .quotients import leaves

_MOST_STEPS = 4

Offset = tuple[int, ...]


class _Family(NamedTuple):
    """Formulas in a record's arguments, the function's value F, and its slope D in z.

    `steps` give its neighbours. The first of them serves with F as a basis, and `slope` is D in
    terms of F and that neighbour G. Of an equation of the first order there is no G.
    """

    steps: dict[Offset, str]
    slope: str
    second: str = ""  # The slope of G.


_KUMMER = "((z - b)*G + b*F)/z"
# DLMF 8.8, 8.19, 10.29 and 13.3.
_FAMILIES = {
    "uppergamma": _Family({(1,): "a*F - z*D"}, "-z^a*exp(-z)/z"),
    "lowergamma": _Family({(1,): "a*F - z*D"}, "z^a*exp(-z)/z"),
    "expint": _Family({(1,): "(exp(-z) - z*F)/n", (-1,): "-D"}, "((n - 1)*F - exp(-z))/z"),
    "besseli": _Family({(1,): "D - nu*F/z", (-1,): "D + nu*F/z"}, "G + nu*F/z", "F - (nu + 1)*G/z"),
    "besselk": _Family(
        {(1,): "nu*F/z - D", (-1,): "-D - nu*F/z"}, "nu*F/z - G", "-F - (nu + 1)*G/z"
    ),
    "hyp1f1": _Family(
        {(1, 1): "b*D/a", (1, 0): "F + z*D/a", (0, 1): "b*(F - D)/(b - a)"}, "a*G/b", _KUMMER
    ),
    "hyperu": _Family(
        {(1, 1): "-D/a", (1, 0): "(a*F + z*D)/(a*(a - b + 1))", (0, 1): "F - D"},
        "-a*G",
        "((z - b)*G - F)/z",
    ),
}
# Where the equation is of the first order: a formula that is then 0, and the slope.
_FIRST_ORDER = {
    "hyp1f1": (("a - 1", "F + (b - 1)*(1 - F)/z"), ("b - a - 1", "a*(exp(z) - F)/z")),
    "hyperu": (("a - 1", "((z - b + 1)*F - 1)/z"), ("b - a", "F - z^(-a)")),
}


def solves_an_ode(f: sy.Expr) -> bool:
    """Whether its slope is again in its family."""
    return (name := record_of(f).node) in _FAMILIES and name not in ("uppergamma", "lowergamma")


def in_basis(f: sy.Expr, like: sy.Expr, at: Premises) -> sy.Expr:
    """With each family written in its member whose parameters are the least that `like` has."""
    values = {}
    for call in dict.fromkeys(leaves(f)):
        offsets = [found for other in leaves(like) if (found := _offset(call, other)) is not None]
        if offsets and any(offset := tuple(map(max, zip(*offsets, strict=True)))):
            values[call] = at.once(_from_base, call, offset, at)
    return substitute(f, values)


def _offset(call: sy.Expr, other: sy.Expr) -> Offset | None:
    if record_of(call).node not in _FAMILIES or (call.func, call.args[-1]) != (
        other.func,
        other.args[-1] if other.args else None,
    ):
        return None
    gaps = [sy.expand_mul(a - b) for a, b in zip(call.args[:-1], other.args, strict=False)]
    is_near = all(gap.is_Integer and abs(gap) <= _MOST_STEPS for gap in gaps)
    return tuple(map(int, gaps)) if is_near else None


def _from_base(call: sy.Expr, offset: Offset, at: Premises) -> sy.Expr:
    record, (*own, place) = record_of(call), call.args
    family, parameters = _FAMILIES[record.node], [p - n for p, n in zip(own, offset, strict=True)]
    z, f, g = (sy.Dummy(name, real=True) for name in "zFG")
    base = call.func(*parameters, place)
    neighbour = call.func(*_moved(parameters, next(iter(family.steps))), place)
    back = {z: place, f: base, g: neighbour}

    def read(text: str, **values: sy.Expr) -> sy.Expr:
        """Nothing may cancel before its denominators are known not to be 0."""
        blanks = {name: sy.Dummy(real=True) for name in (*record.arguments.split(), "F", "G", "D")}
        formula = term_of(record_tree(text), blanks)
        given = record.named([*parameters, z]) | {"F": f, "G": g} | values
        filled = {blanks[name]: value for name, value in given.items()}
        at.require(AllOf(*domain(formula)).at(filled).at(back))
        return substitute(formula, filled)

    at.require(*domain(base))
    special = _FIRST_ORDER.get(record.node, ())
    text = next((slope for zero, slope in special if sy.expand_mul(read(zero)) == 0), family.slope)
    slopes = {z: sy.S.One, f: read(text)} | ({g: read(family.second)} if "G" in text else {})
    value, slope_of = f, _chain_rule(slopes)
    while any(offset):
        step = next((step for step in family.steps if _is_toward(step, offset)), None)
        if step is None:
            raise NoGermError
        value = read(family.steps[step], F=value, D=slope_of(value))
        parameters = _moved(parameters, step)
        offset = tuple(n - m for n, m in zip(offset, step, strict=True))
    return substitute(value, back)


def _chain_rule(slopes: dict[sy.Symbol, sy.Expr]) -> Callable[[sy.Expr], sy.Expr]:
    return lambda f: sy.Add(*(derivative(f, name) * slope for name, slope in slopes.items()))


def _moved(parameters: list[sy.Expr], step: Offset) -> list[sy.Expr]:
    return [p + n for p, n in zip(parameters, step, strict=True)]


def _is_toward(step: Offset, offset: Offset) -> bool:
    return all(m == 0 or m * n > 0 for m, n in zip(step, offset, strict=True))
