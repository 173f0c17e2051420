"""The language of asymptotic forms. In each, y is a name that tends to +oo."""

from itertools import count

import sympy as sy

from .....theory.asymptotics.germs import LOGS, Asymptotics, Bounded, Large, NoGermError, Small, Y
from .....theory.formulas.domains import STEPS, derivative
from .....theory.formulas.functions import exp, substitute

_labels = count(1)


def small(y: sy.Expr) -> sy.Expr:
    return Small(next(_labels), y)


def bounded(y: sy.Expr) -> sy.Expr:
    return Bounded(next(_labels), y)


def large(y: sy.Expr) -> sy.Expr:
    return Large(next(_labels), y, 0)


def far(f: sy.Expr, y: sy.Symbol) -> sy.Expr:
    return substitute(f, {y: Y})


def leading(f: sy.Expr, germs: Asymptotics) -> sy.Expr:
    """The leading term of a function of Y, which is then not 0."""
    coefficient, size = germs.germ(f)
    if coefficient is None or coefficient == 0:
        raise NoGermError
    return coefficient * exp(sy.expand_mul(size))


def decay_index(f: sy.Expr, germs: Asymptotics) -> sy.Expr:
    """The c for which a bound on f is Y^-c times a slowly varying function. It may be infinite."""
    coefficient, size = germs.germ(f)
    if size.has(*STEPS):
        raise NoGermError
    return sy.oo if coefficient == 0 else -germs.limit(sy.expand_mul(Y * derivative(size, Y)))


def power_law(f: sy.Expr, germs: Asymptotics, scale: sy.Expr = Y) -> tuple[sy.Expr, sy.Expr]:
    """(c, m) such that f ~ c scale^m, where the scale is Y or log Y."""
    coefficient, size = germs.germ(f)
    log = LOGS[0] if scale == Y else LOGS[1]
    m = germs.limit(sy.expand_mul(size / log))
    rest = sy.oo if m.is_infinite else germs.limit(sy.expand_mul(size - m * log))
    if coefficient is None or coefficient == 0 or rest.is_infinite:
        raise NoGermError
    return coefficient * exp(rest), m


def is_less(a: sy.Expr, b: sy.Expr, germs: Asymptotics) -> bool:
    """For indices that may be infinite."""
    if a.is_infinite or b.is_infinite:
        return bool(a != b and (a == -sy.oo or b == sy.oo))
    return germs.sign(sy.expand_mul(b - a)) > 0
