"""Exact limits."""

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.errors import UndefinedError
from .....theory.formulas.conditions import Condition
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Limit, Term
from ..reasoner import Premises
from .approach import Path, answers, paths_of

LEADING = "leading terms"
FROM_EACH_SIDE = ("from the left", "from the right")


class NoLimitError(UndefinedError):
    """The two sides have different limits, which refutes any claim about the limit."""


def differing(left: str, right: str, ways: tuple[str, str] = FROM_EACH_SIDE) -> str:
    return f"no limit ({left} {ways[0]}, {right} {ways[1]})"


def resolved_limit(term: Limit, at: Premises) -> sy.Expr:
    f, _, inside, place, whole = term.args
    if place.has(Term):
        raise NoGermError
    values = [value for path in paths_of(term, at) for value in limits_along(f, inside, path, at)]
    if values[0] != values[-1] and at.sign(values[0] - values[-1]):
        ways = ("for even values", "for odd ones") if whole else FROM_EACH_SIDE
        raise NoLimitError(differing(formula_text(values[0]), formula_text(values[-1]), ways))
    at.by(LEADING, *("The limit is then {}", values[0]) * f.has(Term))
    return values[0]


def limits_along(f: sy.Expr, needs: Condition, path: Path, at: Premises) -> list[sy.Expr]:
    return answers(lambda g, germs: germs.limit(g), f, needs, path, at)
