"""How a function of kappa behaves at 0 and at 1. No limit is asked of SymPy."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import sympy as sy

from ..asymptotics.germs import Asymptotics, NoGermError, Y
from ..formulas.branches import gamma, head
from ..formulas.constants import strict_sign
from ..formulas.functions import power, rebuild, substitute
from ..formulas.guard import SYMPY_FAILURES
from ..formulas.special import elementary, expm1, hyperu, log1p, log_ratio
from ..formulas.symbols import KAPPA, KAPPA_BAR
from ..work import MILLION, at_most
from .split import ENDS, split

_IDENTITY_AT_ZERO = (
    log1p, expm1, sy.sin, sy.tan, sy.sinh, sy.tanh, sy.asin, sy.atan, sy.asinh, sy.atanh,
)  # fmt: skip
_BRANCHING = (sy.Abs, sy.Min, sy.Max, sy.sign, sy.Heaviside)
_STEPS = 6 * MILLION
_MOST_PARAMETERS = 3


@dataclass(frozen=True)
class Order:
    """f ~ coefficient x^power L^log_power log(L)^loglog_power, with L = log(1/x), as x -> 0+.

    x is the distance to the end. An infinite exponent means faster than any finite one, and then
    only the coefficient's sign counts. If f oscillates, the coefficient is an `AccumBounds`.
    """

    coefficient: sy.Expr
    power: sy.Expr = sy.S.Zero
    log_power: sy.Expr = sy.S.Zero
    loglog_power: sy.Expr = sy.S.Zero

    @property
    def decay(self) -> tuple[sy.Expr, sy.Expr, sy.Expr]:
        """Compared from the left, a larger triple is a smaller function."""
        return self.power, -self.log_power, -self.loglog_power

    @property
    def limit(self) -> sy.Expr | None:
        """The limit at the end, or None if it depends on a parameter."""
        sign = _leading_sign(self.decay)
        if sign is None:
            return None
        return {1: sy.S.Zero, 0: self.coefficient, -1: self.coefficient * sy.oo}[sign]

    def integrable(self, exponent: sy.Expr) -> bool | None:
        """Whether x^(exponent - 1) f is integrable at the end; None if a parameter decides."""
        sign = _leading_sign((exponent + self.power, -self.log_power - 1, -self.loglog_power - 1))
        return None if sign is None else sign > 0


_ZERO = Order(sy.S.Zero, sy.oo)


class _NoOrderError(Exception):
    """The rules below do not reach this expression."""


@lru_cache(maxsize=4096)
def order_at(expr: sy.Expr, end: int) -> Order | None:
    """The leading behaviour at kappa = `end` (0 or 1), or None if it was not found.

    Symbolic parameters are taken to be generic: a coefficient that holds one is not zero.

    >>> order_at(1 / sy.sqrt(KAPPA * (1 - KAPPA)), 1).limit
    oo
    >>> order_at((1 + 3 * sy.log(1 / KAPPA)) ** -2, 0)
    Order(coefficient=1/9, power=0, log_power=-2, loglog_power=0)
    """
    with suppress(_NoOrderError, *SYMPY_FAILURES), at_most(_STEPS):
        near_end = _without_branches(split(expr), ENDS[end])
        return _ZERO if near_end == 0 else _order(near_end, ENDS[end])
    return None


def _without_branches(expr: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """Near an end, each abs, min, max or step keeps to one branch."""
    if not (expr.has(*_BRANCHING) and expr.has(*ENDS)):
        return expr
    first, *others = (_without_branches(argument, x) for argument in expr.args)
    if not isinstance(expr, _BRANCHING):
        return rebuild(expr, [first, *others])
    if isinstance(expr, sy.Min | sy.Max):
        for other in others:
            first = other if _is_positive(other - first, x) == isinstance(expr, sy.Max) else first
        return first
    sign = sy.Integer(1 if _is_positive(first, x) else -1)
    return {sy.Abs: sign * first, sy.sign: sign, sy.Heaviside: (1 + sign) / 2}[head(expr)]


def _is_positive(expr: sy.Expr, x: sy.Symbol) -> bool:
    sign = _sign(_order(expr, x).coefficient)
    if sign is None:
        raise _NoOrderError
    return sign > 0


def _sign(constant: sy.Expr) -> int | None:
    """From balls, or from what is known of the parameters."""
    if isinstance(constant, sy.AccumBounds):
        low, high = map(_sign, constant.args)
        return low if low == high else None
    if not constant.free_symbols:
        return strict_sign(constant)
    return 1 if constant.is_extended_positive else -1 if constant.is_extended_negative else None


def _leading_sign(values: tuple[sy.Expr, ...]) -> int | None:
    return next((sign for sign in map(_sign, values) if sign != 0), 0)


def _order(expr: sy.Expr, x: sy.Symbol) -> Order:
    try:
        order = _order_by_rules(expr, x)
        if _is_sound(order):
            return order
    except _NoOrderError:
        pass
    return _order_by_germs(expr, x)


def _is_sound(order: Order) -> bool:
    c = order.coefficient
    if isinstance(c, sy.AccumBounds):
        return bool((c.min * c.max).is_finite and _sign(c))
    undefined = any(part.has(sy.nan, sy.zoo, sy.AccumBounds) for part in (c, *order.decay))
    return not (undefined or c.has(sy.oo, -sy.oo)) and bool(c.free_symbols or _sign(c))


def _order_by_rules(expr: sy.Expr, x: sy.Symbol) -> Order:
    if expr.is_Atom or not expr.has(*ENDS):
        return Order(sy.S.One, sy.Integer(expr == x)) if expr in ENDS else Order(expr)
    if expr.is_Add:
        return _order_of_sum([_order_of_term(term, x) for term in expr.args])
    if expr.is_Mul:
        return _order_of_product([_order(factor, x) for factor in expr.args])
    if expr.is_Pow and not expr.exp.has(*ENDS):
        return _raised(_order(expr.base, x), expr.exp)
    if expr.is_Pow:
        return _order(sy.exp(expr.exp * split(sy.log(expr.base)), evaluate=False), x)
    if isinstance(expr, sy.log) and expr.args[0] in ENDS and expr.args[0] != x:
        return Order(-sy.S.One, sy.S.One)
    if any(argument.has(*ENDS) for argument in expr.args[:-1]):
        raise _NoOrderError
    return _order_of_function(expr, _order_of_term(expr.args[-1], x))


def _order_of_term(term: sy.Expr, x: sy.Symbol) -> Order:
    """A term of a sum may oscillate through zero, if another term keeps the sum away from it."""
    wave, rest = sy.S.One, sy.S.One
    for factor in sy.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        periodic = isinstance(base, sy.sin | sy.cos) and exponent.is_Integer and exponent > 0
        if periodic and _leading_sign(_order(base.args[0], x).decay) == -1:
            wave *= sy.AccumBounds(-1, 1) ** exponent
        else:
            rest *= factor
    return _order_of_product([Order(wave), _order(rest, x)])


def _order_of_sum(terms: list[Order]) -> Order:
    lead = terms[0]
    for term in terms[1:]:
        if term.power == lead.power and lead.power.is_infinite:
            if _sign(term.coefficient * lead.coefficient) != 1:
                raise _NoOrderError
            continue
        sign = _leading_sign(tuple(a - b for a, b in zip(term.decay, lead.decay, strict=True)))
        if sign is None:
            raise _NoOrderError
        if sign < 0:
            lead = term
        elif sign == 0:
            total = lead.coefficient + term.coefficient
            lead = Order(total, lead.power, lead.log_power, lead.loglog_power)
    return lead


def _order_of_product(factors: list[Order]) -> Order:
    return Order(
        sy.Mul(*(f.coefficient for f in factors)),
        sy.Add(*(f.power for f in factors)),
        sy.Add(*(f.log_power for f in factors)),
        sy.Add(*(f.loglog_power for f in factors)),
    )


def _raised(base: Order, exponent: sy.Expr) -> Order:
    exponents = (exponent * e for e in (base.power, base.log_power, base.loglog_power))
    return Order(power(base.coefficient, exponent), *exponents)


def _logarithm(inner: Order) -> Order:
    if any(exponent.is_infinite for exponent in inner.decay):
        raise _NoOrderError
    if inner.power != 0:
        return Order(-inner.power, log_power=sy.S.One)
    return Order(inner.log_power, loglog_power=sy.S.One)


def _order_of_function(expr: sy.Expr, inner: Order) -> Order:
    sign = _leading_sign(inner.decay)
    if sign is None:
        raise _NoOrderError
    if sign == 0:
        at_end = rebuild(expr, [*expr.args[:-1], inner.coefficient])
        return Order(elementary(at_end))
    if isinstance(expr, sy.log) or (isinstance(expr, log1p) and sign < 0):
        return _logarithm(inner)
    if isinstance(expr, log_ratio):
        pole = Order(-sy.S.One) if sign > 0 else _raised(inner, -sy.S.One)
        return _order_of_product([_logarithm(inner), pole])
    if isinstance(expr, hyperu):
        return _order_of_hyperu(expr.args[0], expr.args[1], inner, vanishes=sign > 0)
    if sign > 0 and isinstance(expr, _IDENTITY_AT_ZERO):
        return inner
    if sign > 0 and isinstance(expr, sy.erf):
        return _order_of_product([Order(2 / sy.sqrt(sy.pi)), inner])
    if isinstance(expr, sy.exp) and sign < 0:
        return _order_of_exp(inner)
    return Order(elementary(expr.func(*expr.args[:-1], inner.limit)))


def _order_of_exp(z: Order) -> Order:
    """z is unbounded. Against L it outruns every power of x, or none; against log L, of L."""
    # The parameter of exp(-beta/t) and the like is a rate, so count it as positive.
    rates = dict.fromkeys(z.coefficient.free_symbols, sy.S.One)
    if not (sign := _sign(z.coefficient.xreplace(rates))):
        raise _NoOrderError
    growth = sign * sy.oo
    against_log = _leading_sign((z.power, 1 - z.log_power, -z.loglog_power))
    if against_log == -1:
        return Order(sy.S.One, -growth)
    if against_log == 1 and _sign(z.log_power) == 1:
        return Order(sy.S.One, log_power=growth)
    raise _NoOrderError


def _order_of_hyperu(a: sy.Expr, b: sy.Expr, z: Order, *, vanishes: bool) -> Order:
    if not vanishes:
        return _raised(z, -a)
    if _sign(1 - b) == 1:
        return Order(gamma(1 - b) / gamma(a - b + 1))
    if b == 1:
        return _order_of_product([Order(-1 / gamma(a)), _logarithm(z)])
    if _sign(b - 1) == 1:
        return _order_of_product([Order(gamma(b - 1) / gamma(a)), _raised(z, 1 - b)])
    raise _NoOrderError


def _order_by_germs(expr: sy.Expr, x: sy.Symbol) -> Order:
    """Where leading terms cancel, or a function is unbounded. Here Y = 1/x."""
    other = KAPPA if x == KAPPA_BAR else KAPPA_BAR
    f = substitute(elementary(expr), {x: 1 / Y, other: 1 - 1 / Y})
    with suppress(NoGermError):
        return _order_of_germ(f, Asymptotics(_sign))
    # The rules ask for signs. A generic parameter has one, which may make no difference.
    names = [name for name in sy.ordered(f.free_symbols) if name.is_positive is None]
    if 0 < len(names) <= _MOST_PARAMETERS:
        with suppress(NoGermError):
            choices = product((1, -1), repeat=len(names))
            orders = {_order_with_signs(f, dict(zip(names, c, strict=True))) for c in choices}
            if len(orders) == 1:
                return orders.pop()
    raise _NoOrderError


def _order_with_signs(f: sy.Expr, signs: dict[sy.Symbol, int]) -> Order:
    sizes = {name: sy.Dummy(positive=True) for name in signs}
    signed = substitute(f, {name: signs[name] * size for name, size in sizes.items()})
    order = _order_of_germ(signed, Asymptotics(_sign))
    back = {size: signs[name] * name for name, size in sizes.items()}
    return Order(*(substitute(part, back) for part in vars(order).values()))


def _order_of_germ(f: sy.Expr, rules: Asymptotics) -> Order:
    """f ~ c exp(size), and the exponents are the size's multiples of log Y, log log Y, ..."""
    coefficient, size = rules.germ(f)
    if coefficient is None:
        raise NoGermError
    if coefficient == 0:
        return _ZERO
    exponents, scale = [], Y
    for _ in range(3):
        scale = sy.log(scale)
        exponents.append(rules.limit(sy.expand_mul(size / scale)))
        if exponents[-1].is_infinite:
            return Order(coefficient, -exponents[0], *exponents[1:])
        size = sy.expand_mul(size - exponents[-1] * scale)
    if (rest := rules.limit(size)).is_infinite:
        raise NoGermError
    return Order(coefficient * sy.exp(rest), -exponents[0], *exponents[1:])
