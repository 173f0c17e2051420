"""How a function of kappa behaves at 0 and at 1."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy as sy

from ..asymptotics.germs import LOGS, NoGermError, Y
from ..asymptotics.orders import Order, order_of
from ..formulas.functions import substitute
from ..formulas.guard import SYMPY_FAILURES
from ..formulas.mixtures import Mixture
from ..work import MILLION, at_most
from .split import ENDS, monomial_part, split

_STEPS = 6 * MILLION
# With Y = (1 - x)/x, which is like 1/x, SymPy sees at once that x and 1 - x are positive.
_NEAR_ONE, _LOG = 1 / (1 + 1 / Y), -sy.log(1 + 1 / Y)


@lru_cache(maxsize=4096)
def order_at(expr: sy.Expr, end: int) -> Order | None:
    """The leading behaviour at kappa = `end` (0 or 1), or None if it was not found.

    What it takes for granted of symbolic parameters is in its `presumed`.

    >>> from ..formulas.symbols import KAPPA
    >>> order_at(1 / sy.sqrt(KAPPA * (1 - KAPPA)), 1).limit
    oo
    >>> order_at((1 + 3 * sy.log(1 / KAPPA)) ** -2, 0)
    Order(coefficient=1/9, power=0, log_power=-2, loglog_power=0)
    """
    if expr.has(Mixture):
        return None
    with suppress(NoGermError, *SYMPY_FAILURES), at_most(_STEPS):
        *powers, rest = monomial_part(split(expr))
        order = Order(rest) if rest == 1 else order_of(_far(rest, end))
        return order if order.power.is_infinite else replace(order, power=order.power + powers[end])
    return None


@lru_cache(maxsize=4096)
def _far(f: sy.Expr, end: int) -> sy.Expr:
    """The rules take the outer products and powers apart, so SymPy need not simplify them."""
    if (f.is_Mul or f.is_Pow) and f.has(*ENDS):
        return f.func(*(_far(part, end) for part in f.args), evaluate=False)
    x, other = ENDS[end], ENDS[1 - end]
    values = {x: _NEAR_ONE / Y, other: _NEAR_ONE, sy.log(x): _LOG - LOGS[0], sy.log(other): _LOG}
    return substitute(f, values)
