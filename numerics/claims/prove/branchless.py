"""A formula without the kinks and steps that the hypotheses keep it away from."""

import sympy as sy

from ....theory.formulas.conditions import Cases, Relation
from ....theory.formulas.domains import STEPS
from ....theory.formulas.functions import rebuild
from ....theory.formulas.terms import Term
from .reasoner import Premises


def has_power_of_zero(f: sy.Basic) -> bool:
    return any(power.base == 0 for power in f.atoms(sy.Pow))


def branchless(f: sy.Expr, at: Premises) -> sy.Expr:
    if isinstance(f, Term) or not (f.has(sy.Abs, sy.Min, sy.Max, *STEPS) or has_power_of_zero(f)):
        return f
    if f.is_Pow and f.base == 0 and at.known_sign(f.exp) == 1:
        return sy.S.Zero
    if isinstance(f, Cases):
        for holds, where in ((True, f.args[0]), (False, f.args[0].negated())):
            if at.holds(where):
                return branchless(f.branch(holds), at)
        return f
    parts = [branchless(part, at) for part in f.args]
    if isinstance(f, sy.sign) and (sign := at.known_sign(parts[0])) is not None:
        return sy.Integer(sign)
    if isinstance(f, sy.Abs | sy.Min | sy.Max):
        rivals = [parts[0], -parts[0]] if isinstance(f, sy.Abs) else parts
        op = "<=" if isinstance(f, sy.Min) else ">="
        for best in rivals:
            if at.holds(*(Relation(op, best, other) for other in rivals if other != best)):
                return best
    return rebuild(f, parts)
