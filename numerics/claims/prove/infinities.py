"""Comparisons with infinity, where closed forms and resolved terms are known to be finite."""

import sympy as sy

from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import Condition, Relation
from ....theory.formulas.terms import Term

_NOT_FINITE = {sy.oo, -sy.oo, sy.nan, sy.zoo}


def has_infinity(f: sy.Basic) -> bool:
    """Outside its terms, whose ranges may be infinite."""
    if f.is_Atom:
        return f in _NOT_FINITE
    return not isinstance(f, Term) and any(map(has_infinity, f.args))


def without_infinities(condition: Condition) -> Condition:
    if not isinstance(condition, Relation):
        return condition.mapped(without_infinities)
    if not has_infinity(condition):
        return condition
    sides = (condition.left, condition.right)
    if any(has_infinity(side) and side not in (sy.oo, -sy.oo) for side in sides):
        raise UndefinedError("infinity inside a formula")
    return Relation(condition.op, *(sy.sign(side) if has_infinity(side) else 0 for side in sides))
