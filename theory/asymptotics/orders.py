"""A germ on the scale of x, log(1/x) and log log(1/x), with generic parameters. Here Y = 1/x."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy as sy

from ..formulas.conditions import Condition, Relation
from ..formulas.functions import substitute
from ..formulas.signs import constant_sign, is_zero
from .germs import LOGS, Asymptotics, Germ, NoGermError, Y

_MOST_CASES = 3

Signs = dict[sy.Expr, int]


@dataclass(frozen=True)
class Order:
    """f ~ coefficient x^power L^log_power log(L)^loglog_power, with L = log(1/x), as x -> 0+.

    x is the distance to the end. An infinite exponent means faster than any finite one, and then
    only the coefficient's sign counts. If f oscillates, the coefficient is an `AccumBounds`.

    It holds for the parameters that meet all that is `presumed`. Where those make the coefficient
    0, it says only that f is of a smaller order.
    """

    coefficient: sy.Expr
    power: sy.Expr = sy.S.Zero
    log_power: sy.Expr = sy.S.Zero
    loglog_power: sy.Expr = sy.S.Zero
    presumed: tuple[Condition, ...] = field(default=(), compare=False, repr=False)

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

    def agrees_with(self, other: "Order") -> bool:
        has_same_sign = _sign(self.coefficient / other.coefficient) == 1
        is_as_extreme = self.power.is_infinite and self.decay == other.decay
        return self == other or (is_as_extreme and has_same_sign)

    def integrable(self, exponent: sy.Expr) -> bool | None:
        """Whether x^(exponent - 1) f is integrable at the end; None if a parameter decides."""
        sign = _leading_sign((exponent + self.power, -self.log_power - 1, -self.loglog_power - 1))
        return None if sign is None else sign > 0


def provisos(*orders: Order) -> tuple[Condition, ...]:
    """What the free parameters must meet for these to be the true orders."""
    needs = (need for o in orders for need in (*o.presumed, Relation("!=", o.coefficient)))
    return tuple(need for need in dict.fromkeys(needs) if need.free_symbols)


def order_of(f: sy.Expr) -> Order:
    """Raises NoGermError if the rules do not reach it.

    >>> c, d = sy.symbols("c d", real=True)
    >>> order_of(sy.exp(-c * Y) / (d + 1 / Y)).presumed
    (c > 0, d != 0)
    """
    rules = _Generic(f)
    try:
        order = rules.order()
    except NoGermError as error:
        if error.constant is None:
            raise
        order = _in_every_case(f, rules.signs, _MOST_CASES)
    rates = (Relation(">", sign * rate) for rate, sign in rules.signs.items())
    return replace(order, presumed=(*rates, *order.presumed))


def _in_every_case(f: sy.Expr, signs: Signs, depth: int) -> Order:
    """If no constant's sign makes a difference. Nothing is presumed here but the `signs`."""
    try:
        return _Generic(f, signs).order()
    except NoGermError as error:
        asked = error.constant
        if asked is None or asked.has(sy.AccumBounds) or not depth:
            raise
    linear = (x for x in sy.ordered(asked.free_symbols) if asked.diff(x).is_Rational)
    if (name := next(linear, None)) is None:
        raise NoGermError
    first, second = (_in_every_case(f, {**signs, asked: sign}, depth - 1) for sign in (1, -1))
    at_root = substitute(f, {name: sy.expand_mul(name - asked / asked.diff(name))})
    if first != second or not first.agrees_with(_in_every_case(at_root, signs, depth - 1)):
        raise NoGermError
    return first


def _sign(constant: sy.Expr) -> int | None:
    """From the oracle, or from what is known of the parameters."""
    if isinstance(constant, sy.AccumBounds):
        low, high = map(_sign, constant.args)
        return low if low == high else None
    if not constant.free_symbols:
        return constant_sign(constant)
    return 1 if constant.is_extended_positive else -1 if constant.is_extended_negative else None


def _leading_sign(values: tuple[sy.Expr, ...]) -> int | None:
    return next((sign for sign in map(_sign, values) if sign != 0), 0)


class _Generic(Asymptotics):
    """The same rules for one f, with presumptions about its parameters; or with `signs` alone.

    A germ here says that f = (coefficient + o(1)) exp(size), which sums, products and continuous
    functions keep even where the coefficient is 0. Each rule that needs more notes it: a divisor
    or an unbounded argument has a coefficient other than 0, and an argument is in its domain.
    A rate, as in exp(-beta Y), has the sign that it has when each parameter is 1. Without
    parameters, a wave's coefficient is its range.
    """

    def __init__(self, f: sy.Expr, signs: Signs | None = None) -> None:
        super().__init__(self._presumed_sign)
        self._f, self._is_generic, self.signs = f, signs is None, signs or {}
        self._presumed: list[Condition] = []
        if f.free_symbols == {Y}:  # SymPy would cancel c times one range against another.
            self.wave = Germ(sy.AccumBounds(-1, 1))
        if self._is_generic and f.free_symbols - {Y}:
            powers = (part for part in f.atoms(sy.Pow, sy.exp) if part.exp.has(Y))
            for part in sy.ordered(powers):  # The innermost first.
                with suppress(NoGermError):
                    self._presume_rate(part.exp * sy.log(part.base))

    def order(self) -> Order:
        """f ~ c exp(size), and the exponents are the size's multiples of log Y, log log Y, ..."""
        coefficient, size = self.germ(self._f)
        if coefficient == 0:
            return Order(sy.S.Zero, sy.oo, presumed=tuple(self._presumed))
        exponents = [sy.S.Zero] * 3
        for index, scale in enumerate(LOGS[:3]):
            if size != 0:
                exponents[index] = n = self._limit(sy.expand_mul(size / scale))
                size = sy.S.Zero if n.is_infinite else sy.expand_mul(size - n * scale)
        if coefficient is not None and size != 0:
            coefficient *= sy.exp(self._limit(size))
            self._require_proper(coefficient)
        if coefficient is None or coefficient == 0 or sy.Tuple(*exponents).has(sy.AccumBounds):
            raise NoGermError
        if coefficient.has(sy.AccumBounds):
            self.sign(coefficient)
        power, log_power, loglog_power = exponents
        return Order(coefficient, -power, log_power, loglog_power, tuple(self._presumed))

    def _presume_rate(self, exponent: sy.Expr) -> None:
        rate, size = self.germ(exponent)
        if rate is None or rate.has(sy.AccumBounds) or _sign(rate) is not None:
            return
        # A multiple of log Y is a power of Y, which needs no sign.
        if self._limit(size) == sy.oo and self._limit(size - LOGS[1]).is_infinite:
            at_one = substitute(rate, dict.fromkeys(rate.free_symbols, sy.S.One))
            if sign := _sign(at_one):
                self.signs[rate] = sign
                self._sign.cache_clear()
                self._by_series.clear()

    def _presumed_sign(self, constant: sy.Expr) -> int | None:
        if (sign := _sign(constant)) is not None or not self.signs:
            return sign
        for other, sign in self.signs.items():
            if ratio := _sign(sy.factor_terms(constant) / sy.factor_terms(other)):
                return ratio * sign
        terms = {*map(self._presumed_sign, constant.args)} if constant.is_Add else set()
        return terms.pop() if len(terms) == 1 else None

    def _is_nonzero(self, constant: sy.Expr) -> bool:
        if constant.has(sy.AccumBounds):
            return True
        if not (self._is_generic and constant.free_symbols):
            return super()._is_nonzero(constant)
        # A sum of distinct monomials cannot be 0 in disguise.
        sums = (factor for factor in sy.Mul.make_args(constant) if factor.is_Add)
        return not any(sy.Tuple(*f.args).has(sy.Add, sy.Function) and is_zero(f) for f in sums)

    def is_met(self, need: Condition) -> bool:
        try:
            return self.eventually(need)
        except NoGermError as error:
            if not self._is_generic or error.constant is None or not error.constant.free_symbols:
                raise
            if error.constant.has(sy.AccumBounds):
                return False
        self._presumed.append(need.mapped(self._on_coefficient))
        return True

    def _on_coefficient(self, need: Relation) -> Relation:
        """A need that holds Y asks for a positive function."""
        if not need.has(Y):
            return need
        if (coefficient := self.germ(need.gap).coefficient) is None:
            raise NoGermError
        return Relation(">", coefficient)

    def _presume_nonzero(self, constant: sy.Expr | None) -> None:
        if self._is_generic and constant is not None and constant.free_symbols:
            self._presumed.append(Relation("!=", constant))

    def power_of(self, base: Germ, exponent: sy.Expr) -> Germ:
        if exponent.is_Integer and exponent < 0:
            self._presume_nonzero(base.coefficient)
        return super().power_of(base, exponent)

    def _by_record(self, f: sy.Expr) -> Germ:
        if self._is_unbounded(f.args[-1]):
            self._presume_nonzero(self._germ(f.args[-1]).coefficient)
        return super()._by_record(f)

    def _applies(self, condition: Condition) -> bool | None:
        applies = super()._applies(condition)
        if applies and any(relation.op == "!=" for relation in condition.relations()):
            self._presumed.append(condition.mapped(self._on_coefficient))
        return applies

    def _germ_by_rules(self, f: sy.Expr) -> Germ:
        germ = super()._germ_by_rules(f)
        self._require_proper(germ.coefficient)
        return germ

    def _require_proper(self, coefficient: sy.Expr | None) -> None:
        """A finite constant or range. A function of a range would cancel against any other."""
        if coefficient is None:
            return
        is_range = isinstance(coefficient, sy.AccumBounds)
        is_improper = coefficient.has(sy.oo, -sy.oo, sy.zoo, sy.nan)
        if is_improper or (coefficient.has(sy.AccumBounds) and not is_range):
            raise NoGermError
