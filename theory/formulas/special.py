"""The nodes that are made from records, by name: log1p, expm1, log_ratio, hyperu and so on."""

from typing import Any

import sympy as sy

from .functions import OWN_NODES, RecordedFunction, record_of, stated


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
