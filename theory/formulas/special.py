"""The nodes that are made from records, by name: log1p, expm1, log_ratio, hyperu and so on."""

from collections.abc import Callable
from typing import Any

import sympy as sy

from .conditions import Condition
from .domains import by_rules
from .functions import OWN_NODES, RecordedFunction, rebuild, record_of, stated
from .symbols import Term

SignOf = Callable[[sy.Expr], int | None]


def __getattr__(name: str) -> Any:
    if name not in OWN_NODES:
        raise AttributeError(name)
    return OWN_NODES[name]


def written_out(call: sy.Expr) -> sy.Expr:
    """By its record's identity, if it has one."""
    identity = record_of(call).identity
    return stated(identity, call) if identity else call


def elementary(expr: sy.Expr) -> sy.Expr:
    """Write our own nodes out where they can be, for SymPy's limits and algebra."""
    return expr.replace(lambda part: isinstance(part, RecordedFunction), written_out)


def reduced(expr: sy.Expr, sign: SignOf) -> sy.Expr:
    """The same value wherever `expr` is defined, with special values in simpler functions.

    `sign` gives 1, -1 or 0 if the hypotheses imply that sign, and otherwise None.
    """
    if expr.is_Atom or isinstance(expr, Term | Condition):
        return expr
    parts = [reduced(part, sign) for part in expr.args]
    if parts != list(expr.args):
        expr = rebuild(expr, parts)
    simpler = by_rules(record_of(expr).special, expr, lambda c: c.decided(lambda r: sign(r.gap)))
    return expr if simpler is None else reduced(simpler, sign)
