"""Exact limits and convergence at Y = +oo, from leading terms.

Every rule is a theorem, and asks for the sign of each constant that it relies on, so parameters
are never taken to be generic. Where no rule applies the answer is NoGermError, never a guess.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import sympy as sy

from ..formulas.branches import floor
from ..formulas.conditions import AllOf, Cases, Condition, Relation
from ..formulas.domains import STEPS, by_rules, derivative, domain, further_needs
from ..formulas.functions import exp, has_high_power, power, rebuild, record_of, substitute
from ..formulas.signs import constant_sign
from ..formulas.special import elementary, written_out
from ..formulas.symbols import Term
from .scale import LOGS as LOGS
from .scale import Bounded as Bounded
from .scale import Germ as Germ
from .scale import Large as Large
from .scale import NoGermError as NoGermError
from .scale import Small as Small
from .scale import Unknown as Unknown
from .scale import Y as Y
from .series import germ_by_series, limit_by_series

_MOST_CANCELLATIONS = 60
_MOST_SERIES = 400
_DEEPEST_SERIES = 12

Answer = TypeVar("Answer")
Method = Callable[["Asymptotics", sy.Expr], Answer]


def approach(place: sy.Expr, side: int) -> sy.Expr:
    """A function of Y that tends to `place`, from above (side 1) or below (-1)."""
    return -side * Y if place.is_infinite else place + side / Y


def toward(f: sy.Expr, x: sy.Symbol, end: sy.Expr, side: int) -> sy.Expr:
    """The integrand in Y, which tends to +oo as x tends to the end."""
    return substitute(f, {x: approach(end, side)}) * (1 if end.is_infinite else Y**-2)


def _constant_term(f: sy.Expr) -> sy.Expr | None:
    """The limit, if f is plainly a power series in 1/Y."""
    if f.is_Pow and f.base == Y and f.exp.is_Rational and f.exp.p < 0:
        return sy.S.Zero
    if f.is_Pow and f.exp.is_Integer and _constant_term(f.base) == 1:
        return sy.S.One
    if not (f.is_Add or f.is_Mul):
        return None if f.has(Y) else f
    parts = [_constant_term(part) for part in f.args]
    return None if None in parts else f.func(*parts)


def _multiples_of_logs(f: sy.Expr) -> list[sy.Expr] | None:
    """The coefficients, if f is a sum of multiples of log Y, log log Y, ..."""
    multiples = dict.fromkeys(LOGS, sy.S.Zero)
    for term in sy.Add.make_args(f):
        log, *others = (factor for factor in sy.Mul.make_args(term) if factor.has(Y))
        if others or log not in multiples:
            return None
        multiples[log] += term / log
    return list(multiples.values())


def _of_unknown(f: Unknown) -> Germ:
    if isinstance(f, Large):
        label, y, logs = f.args
        if logs > len(LOGS) // 2:  # It is being held against a known function.
            raise NoGermError
        return Germ(sy.S.One, Large(label, y, logs + 1))
    # Finitely many functions that tend to 0 have one bound that does.
    return Germ(None, -Large(0, Y, 0) if isinstance(f, Small) else sy.S.Zero)


class Asymptotics:
    """`sign` gives the sign of a constant, or None if it is unknown.

    >>> rules = Asymptotics()
    >>> rules.limit((1 + 2 / Y) ** Y), rules.converges(1 / (Y * sy.log(Y)))
    (exp(2), False)
    """

    wave = Germ(None)  # A sine or cosine of what tends to infinity.

    def __init__(self, sign: Callable[[sy.Expr], int | None] = constant_sign) -> None:
        self._sign = cache(sign)
        self._germ = cache(self._germ_by_rules)
        self._cancellations = self._expansions = 0
        self._expanding: list[tuple[Any, sy.Expr]] = []
        self._by_series: dict[tuple[Any, sy.Expr], Any] = {}
        self._tidy: set[sy.Expr] = set()

    def germ(self, f: sy.Expr) -> Germ:
        return self._germ(self._settled(f))

    def limit(self, f: sy.Expr) -> sy.Expr:
        return self._limit(self._settled(f))

    def eventual_sign(self, f: sy.Expr) -> int:
        if f.has(sy.oo, -sy.oo, sy.zoo) and f.is_infinite:
            return int(sy.sign(f))
        coefficient = self._germ(self._settled(f)).coefficient
        if coefficient is None:
            raise NoGermError
        return self.sign(coefficient)

    def eventually(self, condition: Condition) -> bool:
        if isinstance(condition, Relation):
            return self.eventual_sign(condition.gap) in condition.signs
        return (all if isinstance(condition, AllOf) else any)(map(self.eventually, condition.args))

    def converges(self, f: sy.Expr) -> bool:
        """Whether f is integrable up to +oo. If not, its integral is oo or -oo."""
        coefficient, size = self._germ(self._settled(f))
        if coefficient == 0:
            return True
        converges = self.sign(self._primitive(size)[0]) < 0
        if coefficient is None and not converges:
            raise NoGermError
        return converges

    def primitive(self, f: sy.Expr) -> sy.Expr:
        """What the integral of f up to Y is asymptotic to, less its limit if that is finite."""
        coefficient, size = self._germ(self._settled(f))
        if coefficient is None:
            raise NoGermError
        if coefficient == 0:
            return sy.S.Zero
        factor, size = self._primitive(size)
        return coefficient * factor * exp(sy.expand_mul(size))

    def sign(self, constant: sy.Expr) -> int:
        plain = constant.is_Rational or constant.is_infinite
        sign = int(sy.sign(constant)) if plain else self._sign(constant)
        if sign is None:
            raise NoGermError(constant)
        return sign

    def known_sign(self, constant: sy.Expr) -> int | None:
        """None if it is not known, or if this is no constant."""
        with suppress(NoGermError):
            return None if constant.has(Y) else self.sign(constant)
        return None

    def _or_by_series(
        self, rule: Callable[[sy.Expr], Answer], method: Method[Answer], f: sy.Expr
    ) -> Answer:
        try:
            return rule(f)
        except NoGermError as error:
            try:
                return self._expanded(method, f)
            except NoGermError as later:
                raise (later if error.constant is None else error) from None

    def _expanded(self, method: Method[Answer], f: sy.Expr) -> Answer:
        """By series, once for each question. One that leads back to itself has no answer."""
        key = method, f
        if key not in self._by_series:
            self._expansions += 1
            is_spent = self._expansions > _MOST_SERIES or len(self._expanding) > _DEEPEST_SERIES
            if is_spent or key in self._expanding:
                raise NoGermError
            self._expanding.append(key)
            try:
                self._by_series[key] = method(self, f)
            except NoGermError as error:
                self._by_series[key] = error
            finally:
                self._expanding.pop()
        if isinstance(answer := self._by_series[key], NoGermError):
            raise NoGermError(answer.constant)
        return cast("Answer", answer)

    def _is_nonzero(self, constant: sy.Expr) -> bool:
        return self.sign(constant) != 0

    def is_met(self, need: Condition) -> bool:
        """For a condition without which the expression has no value."""
        return self.eventually(need)

    def _settled(self, f: sy.Expr) -> sy.Expr:
        """f far out, where each abs, min, max and case has made its choice."""
        if f.has(Term, sy.nan, sy.zoo, sy.oo, -sy.oo):
            raise NoGermError
        if not (f.has(Y) and f.has(*STEPS, sy.Abs, sy.Min, sy.Max)):
            return f
        if isinstance(f, Cases):
            return self._settled(f.branch(self.eventually(f.args[0])))
        first, *others = parts = [self._settled(part) for part in f.args]
        if isinstance(f, sy.Abs | sy.sign):
            return self.eventual_sign(first) * (first if isinstance(f, sy.Abs) else sy.S.One)
        if isinstance(f, sy.Heaviside):
            return sy.Heaviside(self.eventual_sign(first), *others)
        if isinstance(f, sy.floor) and (whole := self._floor(first)) is not None:
            return whole
        if isinstance(f, sy.Min | sy.Max):
            for other in others:
                is_larger = self.eventual_sign(other - first) > 0
                first = other if is_larger == isinstance(f, sy.Max) else first
            return first
        return f if parts == list(f.args) else rebuild(f, parts)

    def _floor(self, u: sy.Expr) -> sy.Expr | None:
        """The integer n with n <= u < n + 1 far out, if u has a finite limit."""
        with suppress(NoGermError):
            if (top := floor(self._limit(u))).is_Integer:
                for n in (top, top - 1):
                    if self.eventual_sign(u - n) >= 0 > self.eventual_sign(u - n - 1):
                        return n
        return None

    def _limit(self, f: sy.Expr) -> sy.Expr:
        """A leading term needs a coefficient that is not 0, and a series does not."""
        return self._or_by_series(self._limit_by_germs, limit_by_series, f)

    def _limit_by_germs(self, f: sy.Expr) -> sy.Expr:
        if (value := _constant_term(f)) is not None:
            return value
        if isinstance(f.as_coeff_Mul()[1], Large):
            return f.as_coeff_Mul()[0] * sy.oo
        terms = sy.Add.make_args(f)
        constant = sy.Add(*(term for term in terms if not term.has(Y)))
        f = sy.Add(*(term for term in terms if term.has(Y)))
        if (multiples := _multiples_of_logs(f)) is not None:
            return next((sign * sy.oo for sign in map(self.sign, multiples) if sign), constant)
        if f.is_Add:  # Limits add, however much cancels, but for oo - oo.
            with suppress(NoGermError):
                parts = [self._limit(part) for part in f.args]
                if len(infinite := {part for part in parts if part.is_infinite}) < 2:
                    return infinite.pop() if infinite else constant + sy.Add(*parts)
        factor, varying = f.as_independent(Y, as_Add=False)
        if factor.free_symbols and not (rest := self._limit(varying)).is_infinite:
            return constant + factor * rest  # The factor's sign is not needed.
        coefficient, size = self._germ(f)
        growth = -sy.oo if coefficient == 0 else self._limit(size)
        if growth == -sy.oo:
            return constant
        if coefficient is None:
            raise NoGermError
        if growth == sy.oo:
            return self.sign(coefficient) * sy.oo
        return constant + coefficient * sy.exp(growth)

    def _germ_by_rules(self, f: sy.Expr) -> Germ:
        if not f.has(Y):
            return Germ(f if self._is_nonzero(f) else sy.S.Zero)
        if f == Y or f in LOGS[:-1]:
            return Germ(sy.S.One, sy.log(f))
        if isinstance(f, Unknown):
            return _of_unknown(f)
        if f.is_Add:
            return self._or_by_series(self._of_sum, germ_by_series, f)
        if f.is_Mul:
            return self._of_product(f.args)
        if f.is_Pow and not f.exp.has(Y):
            return self.power_of(self._germ(f.base), f.exp)
        if f.is_Pow or isinstance(f, sy.exp):
            return self._of_exponential(f)
        if isinstance(f, sy.log):
            return self._of_log(f.args[0])
        return self._or_by_series(self._of_function, germ_by_series, f)

    def _of_exponential(self, f: sy.Expr) -> Germ:
        if f.is_Pow and not self.is_met(Relation(">", f.base)):
            if self.eventual_sign(f.base) == 0:
                return self.power_of(Germ(sy.S.Zero), sy.Integer(self.eventual_sign(f.exp)))
            return Germ(None, self._germ((-f.base) ** f.exp).size)
        exponent = f.exp * sy.log(f.base) if f.is_Pow else f.args[0]
        try:
            value = self._limit(exponent)
        except NoGermError as error:
            if error.constant is None or not self._is_unbounded(exponent):
                raise
            return Germ(sy.S.One, exponent)  # It is unbounded, whichever its sign.
        return Germ(sy.S.One, exponent) if value.is_infinite else Germ(sy.exp(value))

    def _of_product(self, factors: Sequence[sy.Expr]) -> Germ:
        coefficients, sizes = zip(*map(self._germ, factors), strict=True)
        known = None not in coefficients or 0 in coefficients
        product = sy.Mul(*(c for c in coefficients if c is not None))
        return Germ(product if known else None, sy.Add(*sizes))

    def power_of(self, base: Germ, exponent: sy.Expr) -> Germ:
        if base.coefficient is None or base.coefficient == 0:
            if self.sign(exponent) <= 0:
                raise NoGermError
            return Germ(base.coefficient, sy.expand_mul(exponent * base.size))
        if not exponent.is_Integer and not self.is_met(Relation(">", base.coefficient)):
            raise NoGermError
        return Germ(power(base.coefficient, exponent), sy.expand_mul(exponent * base.size))

    def _of_log(self, u: sy.Expr) -> Germ:
        if not self.is_met(Relation(">", u)):
            raise NoGermError
        size = self._germ(u).size
        if self._limit(size).is_infinite:
            return self._germ(size)
        value = self._limit(u)
        return Germ(sy.log(value)) if self._is_nonzero(value - 1) else self._germ(u - 1)

    def _of_function(self, f: sy.Expr) -> Germ:
        try:
            return self._by_record(f)
        except NoGermError:
            if not record_of(f).identity:
                raise
        return self._germ(written_out(f))

    def _by_record(self, f: sy.Expr) -> Germ:
        record, (*fixed, u) = record_of(f), f.args
        if any(part.has(Y) for part in fixed):
            raise NoGermError
        if self._is_unbounded(u):
            if isinstance(f, sy.sin | sy.cos):
                return self.wave
            side = self.eventual_sign(u) if record.lo is None else 1
            return self._of_rules(record.leading_far_out, f, s=sy.Integer(side))
        place = self._limit(u)
        exact = [rule for rule in record.near_zero if "theta" not in rule]
        if (rules := [*record.leading_at_zero, *exact]) and not self._is_nonzero(place):
            return self._of_rules(rules, f)
        needs = domain(f.func(*fixed, Y))
        at_place = AllOf(*(substitute(need, {Y: place}) for need in needs))
        if isinstance(f, STEPS) or not self.is_met(at_place):
            raise NoGermError
        value = elementary(rebuild(f, [*fixed, place]))
        if self._is_nonzero(value):
            return Germ(value)
        slope = substitute(derivative(f.func(*fixed, Y), Y), {Y: place})
        is_simple_zero = slope.is_finite and self._is_nonzero(slope)
        return self._germ(slope * (u - place)) if is_simple_zero else self._from_slope(f)

    def _of_rules(self, rules: Sequence[str], f: sy.Expr, **more: sy.Expr) -> Germ:
        inside = AllOf(*(Relation(">", margin) for margin in record_of(f).margins(f.args[-1])))
        if not all(map(self.is_met, (inside, *further_needs(f)))):
            raise NoGermError
        if (form := by_rules(rules, f, self._applies, **more)) is None:
            raise NoGermError
        return self._germ(form)

    def _applies(self, condition: Condition) -> bool | None:
        """A rule whose condition is left open is passed over."""

        def sign(relation: Relation) -> int | None:
            with suppress(NoGermError):
                if relation.op == "!=" and not relation.has(Y):
                    return 1 if self._is_nonzero(relation.gap) else 0
                return self.eventual_sign(relation.gap)
            return None

        return condition.decided(sign)

    def _is_unbounded(self, f: sy.Expr) -> bool:
        """Whether |f| tends to infinity."""
        coefficient, size = self._germ(f)
        return coefficient is not None and coefficient != 0 and self._limit(size) == sy.oo

    def _of_sum(self, f: sy.Expr) -> Germ:
        if (value := _constant_term(f)) is not None and self._is_nonzero(value):
            return Germ(value)
        germs = [germ for germ in map(self._germ, f.args) if germ.coefficient != 0]
        if not germs:
            return Germ(sy.S.Zero)
        total, size = germs[0]
        for germ in germs[1:]:
            lead = self._limit(sy.expand_mul(germ.size - size))
            if lead == sy.oo:
                total, size = germ
            elif lead != -sy.oo:
                known = total is not None and germ.coefficient is not None
                total = total + germ.coefficient * sy.exp(lead) if known else None
        if total is None or self._is_nonzero(total):
            return Germ(total, size)
        return self._cancelled(f, size)

    def _cancelled(self, f: sy.Expr, size: sy.Expr) -> Germ:
        """A sum that is o(exp(size)), as its largest terms cancel."""
        try:
            return self._expanded(germ_by_series, f)
        except NoGermError as error:
            if error.constant is not None:
                raise
        for call in f.atoms(sy.Function):
            may_be_singular = len(call.args) > 1 and (
                record_of(call).margins(0) or record_of(call).breaks
            )
            if may_be_singular and self._limit(self._germ(call.args[-1]).size).is_infinite:
                raise NoGermError  # A slope would only shift its parameters.
        if f not in self._tidy and not has_high_power(f) and self._spend():
            # As a fraction in t = 1/Y, with no common factor, it gets simpler with each slope.
            t = sy.Dummy(positive=True)
            top, bottom = substitute(self._led(f), {Y: 1 / t}).as_numer_denom()
            top = sy.factor_terms(sy.expand(top, log=False, power_base=False), clear=True)
            in_t = (*sy.Mul.make_args(top), 1 / bottom)
            factors = [substitute(factor, {t: 1 / Y}) for factor in in_t]
            self._tidy.update(factors[:-1])
            return self._of_product(factors)
        if self._limit(size) != sy.oo:
            return self._from_slope(f)
        coefficient, rest = self._from_slope(sy.expand_mul(f * sy.exp(-size)))
        return Germ(coefficient, size + rest)

    def _led(self, f: sy.Expr) -> sy.Expr:
        """Take the growth out of logs and roots of sums: log(Y + 1) is log(Y) + log(1 + 1/Y)."""
        if f.is_Atom or not f.has(Y):
            return f
        record = record_of(f)
        if record.identity and not (record.is_sympys and (record.is_entire or record.is_closed)):
            return self._led(written_out(f))  # So that it can cancel.
        f = rebuild(f, [self._led(part) for part in f.args])
        if isinstance(f, sy.tanh) and self._limit(f.args[0]).is_infinite:  # Its slope holds itself.
            return 1 - 2 / (1 + sy.exp(2 * f.args[0]))
        is_root = f.is_Pow and not f.exp.has(Y) and not f.exp.is_Integer
        if not (is_root or isinstance(f, sy.log)) or not f.args[0].has(Y) or f in LOGS:
            return f
        size = self._germ(f.args[0]).size
        rest = sy.expand_mul(f.args[0] * sy.exp(-size))
        return sy.exp(sy.expand_mul(f.exp * size)) * rest**f.exp if is_root else size + sy.log(rest)

    def _from_slope(self, f: sy.Expr) -> Germ:
        """L'Hopital's rule, for an f that tends to 0. The slope in 1/Y stays the simpler."""
        if f.has(*STEPS) or not self._spend():
            raise NoGermError
        coefficient, size = self._germ(sy.expand_mul(Y**2 * derivative(f, Y)))
        if coefficient == 0:
            return Germ(sy.S.Zero)
        factor, size = self._primitive(size - 2 * LOGS[0])
        if self.sign(factor) > 0:
            raise NoGermError
        return Germ(coefficient and coefficient * factor, size)

    def _primitive(self, size: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
        """(c, s) such that the derivative of c exp(s) is asymptotic to exp(size)."""
        if size.has(*STEPS):  # Its slope would miss the jumps.
            raise NoGermError
        rate, scale = derivative(size, Y), sy.S.One
        for level, log in zip((Y, *LOGS[:4]), LOGS, strict=False):
            # Bertrand's scale: compare with 1/Y, then with 1/(Y log Y), and so on.
            scale, size = scale * level, size + log
            index = self._limit(sy.expand_mul(scale * derivative(size, Y)))
            if not index.is_infinite and self.sign(index):
                return 1 / index, size
            if index.is_infinite:  # Faster than any power: the primitive of exp(g) is exp(g)/g'.
                coefficient, speed = self._germ(sy.expand_mul(rate))
                if level != Y or coefficient is None or self._limit(derivative(1 / rate, Y)) != 0:
                    break
                return 1 / coefficient, size - log - speed
        raise NoGermError

    def _spend(self) -> bool:
        self._cancellations += 1
        return self._cancellations <= _MOST_CANCELLATIONS
