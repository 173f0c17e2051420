"""A step's hints, as formulas. They are proposals: the prover checks all that they need."""

from typing import NamedTuple

import sympy as sy

from ..formulas.arbitrary import Z, function_name, instance
from ..formulas.build import suggestion
from ..formulas.syntax import Node, parse
from ..formulas.terms import Integral
from .claim import Citation
from .grammar import Scope, StatementBuilder, symbol
from .lets import typed_name
from .problem import Goal

# The formulas that each takes. The variable and its two ends may follow them.
HINTS = {
    "parts": ("F",),
    "correlation": ("f", "g", "weight"),
    "cauchy_schwarz": ("f", "g", "weight"),
    "jensen": ("convex", "u", "f", "weight"),
}


class Hint(NamedTuple):
    text: str
    rule: str
    formulas: tuple[sy.Expr, ...]
    x: sy.Symbol
    lo: sy.Expr
    hi: sy.Expr


def read_hint(text: str, goal: Goal, scope: Scope) -> Hint:
    """By default its variable and range are those of the goal's first integral."""
    call = parse(text)
    if call.kind != "call" or call.text not in HINTS:
        forms = ", ".join(f"{rule}({', '.join(names)})" for rule, names in HINTS.items())
        raise call.fault(f"unknown hint{suggestion(call.text, HINTS)}; the hints are {forms},")
    count = len(HINTS[call.text])
    call.require_count([count, count + 3])
    own, places = call.children[:count], call.children[count:]
    for variable in (*places[:1], *own[1:2] * (call.text == "jensen")):
        if variable.kind != "name" or variable.text in (*scope.lets.definitions, "pi", "oo"):
            raise variable.fault(f"{call.text} needs a variable's name, with no value,")
    if places:
        name, ends = places[0].text, [_term(node, scope) for node in places[1:]]
    else:
        name, ends = _first_range(goal)
    formulas = tuple(_term(node, scope, name) for node in own)
    return Hint(text, call.text, formulas, symbol(name), *ends)


def _first_range(goal: Goal) -> tuple[str, list[sy.Expr]]:
    """A prior's quantities are integrals over kappa."""
    for part in sy.preorder_traversal(goal.condition):
        if isinstance(part, Integral):
            return typed_name(part.args[1].name), [*part.args[3:]]
    return "kappa", [sy.S.Zero, sy.S.One]


def read_values(
    citation: Citation, scope: Scope
) -> tuple[dict[sy.Symbol, sy.Expr], dict[sy.Symbol, sy.Expr]]:
    """What the cited claim's names are to be, and its functions as formulas in Z."""
    values, bodies = {}, {}
    for head, formula in citation.assignments:
        if head.kind == "name":
            values[symbol(head.text)] = _term(formula, scope)
        else:
            x = head.children[0].text
            if x in scope.lets.definitions:
                raise head.fault(f"{x} has a value, so it cannot be an argument,")
            bodies[function_name(head.text)] = instance(_term(formula, scope, x), {symbol(x): Z})
    return values, bodies


def _term(node: Node, scope: Scope, *bound: str) -> sy.Expr:
    with scope.gathering():
        return StatementBuilder(scope, frozenset(bound)).term(scope.lets.expanded(node))
