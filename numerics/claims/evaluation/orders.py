"""Enclosures of a function of t = exp(-u), for many decades of t at once, or for all t near 0.

A value is kept as exp(size) times a factor. The size is a symbolic sum, such as -3 u + 2 log u, so
powers cancel exactly, and only the factor is enclosed. A sum takes the size of its largest term.
That choice affects the width of an enclosure, and never its truth.

On a narrow cell, a product of steep factors is also enclosed through its logarithmic slope. Near
the peak of x^k (1 - x)^(n - k) their slopes cancel, so a cell may be 1/sqrt(n) wide, and not 1/n.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sy
from flint import acb, arb, fmpq

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.formulas.branches import gamma, head
from ....theory.formulas.conditions import AllOf, Cases, Condition
from ....theory.formulas.constants import InertConstant
from ....theory.formulas.domains import STEPS, domain
from ....theory.formulas.functions import rebuild, record_of, stated, substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.special import log_ratio, written_out
from ....theory.formulas.terms import Integral, Term
from ....theory.work import MILLION, at_most, spend
from ...arithmetic.balls import COMPLEX_NAN, INFINITY, enclose
from ...arithmetic.closed_forms import COMPLEX, ball_at
from ...arithmetic.intervals import INTERVALS, WHOLE, Interval
from ...arithmetic.program import Arithmetic
from ...enclosures.refinement import certainly, slope_of

T = sy.Dummy("t", real=True)
FAR = Interval(arb(2) ** 60, INFINITY)
KINKED = (sy.Abs, sy.Min, sy.Max, *STEPS)

_U, _LOG_U = sy.Dummy("u"), sy.Dummy("log_u")
_MOST_DERIVATIVES = 6
_INNER_PANELS = 4
_UNIT = Interval(arb(0), arb(1))
_NARROW = 0.3  # A radius in u.
_HIGH_POWER = 8

Size = dict[sy.Expr, Any]  # Each coefficient is a fraction or a ball.
Known = Mapping[sy.Expr, arb]


class Order(NamedTuple):
    size: Size
    factor: Any


class _Steep(NamedTuple):
    """A function as product * rest. `slope` is that of the product's logarithm, in u."""

    product: sy.Expr
    rest: sy.Expr
    slope: sy.Expr


def _combined(size: Size, other: Size, times: Any = 1) -> Size:
    total = dict(size)
    for part, coefficient in other.items():
        total[part] = total.get(part, 0) + times * coefficient
    return {part: coefficient for part, coefficient in total.items() if not coefficient == 0}  # noqa: SIM201


def _coefficient(constant: sy.Expr) -> fmpq | arb:
    return fmpq(constant.p, constant.q) if constant.is_Rational else ball_at(constant, {})


class Orders:
    """On a complex box of u. A finite value shows that the function is analytic there.

    `known` has balls for the terms that do not depend on t.
    """

    numbers: Arithmetic = COMPLEX
    unknown: Any = COMPLEX_NAN

    def __init__(self, u: Any, known: Known) -> None:
        self.u, self.one, self._known = u, self.lift(1), known
        self._is_narrow = bool(self._box.rad() < _NARROW)
        self._given = {term: Order({}, self.lift(ball)) for term, ball in known.items()}
        self._given |= {T: Order({_U: fmpq(-1)}, self.one), _U: Order({}, u)}
        self._found = dict(self._given)

    def lift(self, number: Any) -> Any:
        return acb(number)

    def given(self, symbol: sy.Expr, value: Any) -> "Orders":
        """The same, with a symbol's values enclosed by the caller."""
        other = type(self)(self.u, {})
        other._given = self._given | {symbol: Order({}, value)}
        other._found, other._is_narrow = dict(other._given), False
        return other

    def value(self, f: sy.Expr) -> Any:
        return self._value(self.of(f))

    def of(self, f: sy.Expr) -> Order:
        if (order := self._found.get(f)) is None:
            spend(4 * self.numbers.steps)
            order = self._by_rules(f)
            if self._is_narrow and (steep := _steep_part(f)):
                order = self._centred(steep, order)
            self._found[f] = order
        return order

    @property
    def _box(self) -> acb:
        return acb(self.u)

    def _centred(self, steep: _Steep, plain: Order) -> Order:
        """An analytic S with S' = D S is S(c) exp((u - c) m), where m is a mean of D."""
        box = self._box
        wide, centre = (Orders(u, self._known) for u in (box, box.mid()))
        wide._is_narrow = centre._is_narrow = False
        change = wide.value(steep.slope) * (box - box.mid())
        start = centre.value(steep.product)
        if not all(z.is_finite() for z in (change, start, wide.value(steep.product))):
            return plain
        growth = self.numbers.functions[sy.exp](self._from_complex(change))
        order = self._times(Order({}, self._from_complex(start) * growth), self.of(steep.rest))
        is_worse = self._height(self._value(plain)) < self._height(self._value(order))
        return plain if is_worse else order

    def _from_complex(self, number: acb) -> Any:
        return number

    def _by_rules(self, f: sy.Expr) -> Order:
        functions = self.numbers.functions
        if f.is_Rational:
            return Order({}, self.numbers.rational(f.p, f.q))
        if f.is_Add:
            return reduce(self._plus, map(self.of, f.args))
        if f.is_Mul:
            return reduce(self._times, map(self.of, f.args))
        if f.is_Pow and f.exp.is_number:
            return self._power(self.of(f.base), f.exp)
        if isinstance(f, sy.exp):
            terms = (term.as_coeff_Mul() for term in sy.Add.make_args(f.args[0]))
            return Order({part: _coefficient(c) for c, part in terms}, self.one)
        if f.is_Pow and self._is_positive(self.of(f.base).factor):
            return self.of(sy.exp(f.exp * sy.log(f.base, evaluate=False), evaluate=False))
        if isinstance(f, sy.log):
            size, factor = self.of(f.args[0])
            rest = Order({}, functions[sy.log](factor))
            return self._plus(self._exponent(size), rest) if size else rest
        if isinstance(f, InertConstant):
            return self.of(f.args[0])
        if f.is_NumberSymbol:
            return Order({}, self.lift(enclose(f)))
        if isinstance(f, Integral):
            return Order({}, self._inner_integral(f))
        if f.is_Atom or head(f) not in functions:
            return Order({}, self.unknown)
        return Order({}, functions[head(f)](*map(self.value, getattr(f, "operands", f.args))))

    def _value(self, order: Order) -> Any:
        size, factor = order
        if not size:
            return factor
        return self.numbers.functions[sy.exp](self._value(self._exponent(size))) * factor

    def _exponent(self, size: Size) -> Order:
        terms = (self._times(self.of(part), Order({}, self.lift(c))) for part, c in size.items())
        return reduce(self._plus, terms)

    def _times(self, a: Order, b: Order) -> Order:
        return Order(_combined(a.size, b.size) if b.size else a.size, a.factor * b.factor)

    def _power(self, base: Order, exponent: sy.Expr) -> Order:
        size, factor = _combined({}, base.size, _coefficient(exponent)), base.factor
        if not exponent.is_Integer:
            return Order(size, self.numbers.functions[sy.Pow](factor, self.value(exponent)))
        # The reciprocal comes first, since a high power of a ball soon holds 0.
        factor = factor if exponent.p > 0 else self.one / factor
        if abs(exponent.p) > 1:
            factor = self.numbers.integer_power(factor, abs(exponent.p))
        return Order(size, factor)

    def _plus(self, a: Order, b: Order) -> Order:
        if not (difference := _combined(b.size, a.size, -1)):
            return Order(a.size, a.factor + b.factor)
        gap = self._value(self._exponent(difference))
        lead = self._centre(gap) + (self._height(b.factor) / self._height(a.factor)).log()
        if lead > 0 or self._height(a.factor).is_zero() or self._centre(gap) == INFINITY:
            a, b, gap = b, a, gap * self.lift(-1)
        return Order(a.size, a.factor + self.numbers.functions[sy.exp](gap) * b.factor)

    def _inner_integral(self, term: Integral) -> Any:
        """Each panel's integral is its length times a mean of the integrand."""
        f, x, inside, lo, hi = term.args
        start, step = self.value(lo), self.value((hi - lo) / _INNER_PANELS)
        total = self.lift(0)
        for panel in range(_INNER_PANELS):
            inner = self.given(x, start + step * self.lift(arb(panel + 0.5, 0.5)))
            total += step * (inner.value(f) if inner._allows(inside) else self.unknown)
        return total

    def _allows(self, inside: Condition) -> bool:
        return True

    def _is_positive(self, factor: Any) -> bool:
        return bool(factor.real > 0)

    def _centre(self, value: Any) -> arb:
        return arb(value.real.mid())

    def _height(self, value: Any) -> arb:
        return arb(value.abs_upper())


class RealOrders(Orders):
    """On an interval of u, which may reach oo, at the points where the function is defined."""

    numbers, unknown = INTERVALS, WHOLE

    def __init__(self, u: Interval, known: Known, derivatives: int = _MOST_DERIVATIVES) -> None:
        super().__init__(u, known)
        self._derivatives, self._is_tail = derivatives, not u.hi.is_finite()
        self._has_logs = self._is_tail and u.lo >= 3  # From there on, log(u)/u falls.
        if self._has_logs:
            self._found[_U] = self._given[_U] = Order({_LOG_U: fmpq(1)}, self.one)

    def lift(self, number: Any) -> Interval:
        return Interval.around(arb(number))

    @property
    def _box(self) -> acb:
        return acb(self.u.ball)

    def _from_complex(self, number: acb) -> Interval:
        return Interval.around(number.real) if number.imag.contains(0) else WHOLE

    def signs(self, f: sy.Expr) -> set[int]:
        factor: Interval = self.of(f).factor
        return factor.signs()

    def shows(self, condition: Condition) -> bool:
        return certainly(condition, lambda relation: self.signs(relation.gap) <= relation.signs)

    def branch(self, f: sy.Expr) -> sy.Expr:
        """f without the kinks and steps that it is shown not to reach."""
        if isinstance(f, Term) or not _is_kinked(f):
            return f
        if isinstance(f, Cases):
            where = f.args[0].mapped(lambda r: r.func(r.op, *map(self.branch, r.args[1:])))
            if self.shows(where) or self.shows(where.negated()):
                return self.branch(f.branch(self.shows(where)))
            return f
        first, *others = parts = [self.branch(part) for part in f.args]
        if isinstance(f, sy.Abs) and not {-1, 1} <= (signs := self.signs(first)):
            return -first if -1 in signs else first
        if isinstance(f, sy.sign) and len(signs := self.signs(first)) == 1:
            return sy.Integer(signs.pop())
        if isinstance(f, sy.floor) and (whole := self._floor(first)) is not None:
            return whole
        if isinstance(f, sy.Min | sy.Max):
            beaten = -1 if isinstance(f, sy.Max) else 1
            for best in parts:
                if all(beaten not in self.signs(best - other) for other in parts):
                    return best
        return f if (first, *others) == f.args else rebuild(f, parts)

    def _floor(self, z: sy.Expr) -> sy.Expr | None:
        span = self.value(z).ball
        if not (span.rad() < 0.25 and abs(span) < 2**53):
            return None
        n = sy.Integer(round(float(span.mid())))
        signs = self.signs(z - n)
        return n if -1 not in signs else n - 1 if signs == {-1} else None

    def integral(self, f: sy.Expr, start: arb, width: arb) -> arb:
        """Of f du, from `start` for `width`, which the interval must cover. It may be infinite."""
        order = self.of(f)
        if order.factor.signs() == {0}:
            return arb(0)
        if self._is_tail:
            spans = [self._at(start, primitive) for primitive in self._primitives(order)]
            return reduce(Interval.__and__, spans, WHOLE).ball
        rate, _, rest = self._apart(order)
        length = width if rate.is_zero() else (rate * start).exp() * (rate * width).expm1() / rate
        return (rest * self.lift(length)).ball

    def _apart(self, order: Order) -> tuple[arb, arb, Interval]:
        """k, m and B such that the function is exp(k u) u^m B."""
        size = dict(order.size)
        k, m = arb(size.pop(_U, 0)), arb(size.pop(_LOG_U, 0))
        return k, m, self._value(Order(size, order.factor))

    def _at(self, u: arb, order: Order) -> Interval:
        k, m, rest = self._apart(order)
        return rest * self.lift((k * u).exp() * (1 if m.is_zero() else u**m))

    def _primitives(self, order: Order) -> list[Order]:
        """Enclosures of the integral from u to oo, for every u in the tail."""
        k, m, rest = self._apart(order)
        powers = {part: c for part, c in order.size.items() if part in (_U, _LOG_U)}
        found = []
        if k.is_zero() and m < -1:
            found.append(Order({_LOG_U: powers[_LOG_U] + 1}, rest / self.lift(-m - 1)))
        # A function that falls at a rate between r and R has a tail between 1/R and 1/r of it.
        rate = self.lift(-k) + self.lift(-m) / self.u
        if rate.lo > 0:
            found.append(Order(powers, rest / rate))
        if self._has_logs and powers != order.size:
            slope = self._times(self._exponent(order.size), Order({_LOG_U: fmpq(-1)}, self.one))
            if (most := self._value(slope).hi) < 0 and most.is_finite():
                found.append(Order({_U: most}, order.factor * _UNIT / self.lift(-most)))
        return [order for order in found if order.factor.ball.is_finite()]

    def _by_rules(self, f: sy.Expr) -> Order:
        if isinstance(f, sy.Abs):
            size, factor = self.of(f.args[0])
            return Order(size, self.numbers.functions[sy.Abs](factor))
        if isinstance(f, sy.gamma) and (z := self.value(f.args[0])).lo >= 0 and z.hi < 1:
            return self.of(gamma(1 + f.args[0]) / f.args[0])
        if isinstance(f, log_ratio) and not (z := self.value(f.args[0])).lo <= 1 <= z.hi:
            return self.of(sy.log(f.args[0], evaluate=False) / (f.args[0] - 1))
        if self._is_tail and isinstance(f, sy.sinh | sy.cosh):
            z = self.value(f.args[0])
            if (z.lo >= 1 and z.hi == INFINITY) or z.lo == -INFINITY:
                return self.of(written_out(f))
        if self._is_tail and (envelope := record_of(f).envelope):
            z, (form, least, most) = self.value(f.args[-1]), envelope
            if z.lo >= 1 and z.hi == INFINITY:
                bounds = Order({}, Interval(arb(least), arb(most)))
                return self._times(self.of(stated(form, f)), bounds)
        order = super()._by_rules(f)
        may_cancel = self._is_tail and self._derivatives and (f.is_Add or f.is_Function)
        if may_cancel and order.factor.lo <= 0 <= order.factor.hi and _tends_to_zero(f):
            return self._from_slope(f) or order
        return order

    def _from_slope(self, f: sy.Expr) -> Order | None:
        """A continuous f that tends to 0 with t is the integral of its slope."""
        if not self.shows(AllOf(*domain(f))):
            return None
        slope = RealOrders(self.u, {}, self._derivatives - 1).of(T * slope_of(f, T))
        found = self._primitives(slope)
        return min(found, key=lambda order: self._height(self._at(self.u.lo, order)), default=None)

    def _exponent(self, size: Size) -> Order:
        if _LOG_U not in size:
            return super()._exponent(size)
        times, rest = self.lift(size[_LOG_U]), {p: c for p, c in size.items() if p != _LOG_U}
        if not rest:
            return Order({}, times * self.numbers.functions[sy.log](self.u))
        share = Interval.around(arb(0), self.u.lo.log() / self.u.lo)
        return self._plus(super()._exponent(rest), Order({_LOG_U: fmpq(1)}, times * share))

    def _allows(self, inside: Condition) -> bool:
        return self.shows(inside)

    def _is_positive(self, factor: Interval) -> bool:
        return factor.signs() == {1}

    def _centre(self, value: Interval) -> arb:
        return (value.lo + value.hi).mid() / 2

    def _height(self, value: Interval) -> arb:
        return max(abs(value.lo).upper(), abs(value.hi).upper())


@lru_cache(maxsize=4096)
def _steep_part(f: sy.Expr) -> _Steep | None:
    """Its exponentials, gamma functions and high powers, if they have slopes that could cancel."""
    if not (f.is_Mul or isinstance(f, sy.exp)):
        return None
    steep, rest = sy.sift(sy.Mul.make_args(f), _is_steep, binary=True)
    powers = [factor.as_base_exp() for factor in steep]
    logs = [part * sy.log(base) for base, power in powers for part in sy.Add.make_args(power)]
    if sum(part.has(T) for part in logs) < 2:
        return None
    with suppress(*SYMPY_FAILURES):
        slope = sy.Add(*(-T * slope_of(part, T) for part in logs))
        return _Steep(sy.Mul(*steep), sy.Mul(*rest), slope)
    return None


def _is_steep(factor: sy.Expr) -> bool:
    base, power = factor.as_base_exp()
    is_low = power.is_Rational and abs(power) < _HIGH_POWER and not isinstance(base, sy.gamma)
    return not is_low and factor.has(T) and not factor.has(Term, *KINKED)


@lru_cache(maxsize=1024)
def _is_kinked(f: sy.Expr) -> bool:
    return bool(f.has(*KINKED))


@lru_cache(maxsize=1024)
def _tends_to_zero(f: sy.Expr) -> bool:
    """Whether f has no step, and tends to 0 with t."""
    if f.free_symbols != {T} or f.has(Term, *STEPS):
        return False
    far = RealOrders(FAR, {}, derivatives=0).of(f).factor
    if not far.lo <= 0 <= far.hi:
        return False
    with suppress(NoGermError, *SYMPY_FAILURES), at_most(MILLION):
        slope_of(f, T)
        limit = Asymptotics().limit(substitute(f, {T: 1 / Y}))
        return not limit.is_infinite and constant_sign(limit) == 0
    return False
