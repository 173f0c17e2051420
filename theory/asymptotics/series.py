"""Series in the fastest scale of an expression, after Gruntz, for when leading terms cancel.

The scale is w = exp(-L), with L -> oo. A series is a sum of terms c w^e and of remainders
O(w^(e - epsilon)), for every epsilon > 0. Each e is a constant, and each c is slow: an expression
that is O(w^-epsilon). What must be known of a c is asked of the germ engine, which comes back here
with a slower scale. A term is kept without asking whether its c is 0, until it has to lead.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import NamedTuple, Protocol, TypeVar

import sympy as sy

from ..formulas.conditions import Condition, Relation
from ..formulas.domains import STEPS, derivative, kinks, own_domain
from ..formulas.functions import exp, power, rebuild, record_of, stated, substitute
from ..formulas.special import hyp1f1, hyp2f1, hyperu, reduced
from .expansions import TAME_FAR_OUT, Truncated, UnknownCaseError, at_edge, far_out, tamed
from .scale import LOGS, Germ, Large, NoGermError, Unknown, Y

_LENGTHS = (2, 3, 5, 8, 13)
_MOST_SCALES = 8
_MOST_TERMS = 60
_MOST_EXACT_POWER = 6
_ZERO, _ONE = sy.S.Zero, sy.S.One
_T = sy.Dummy(real=True)

Answer = TypeVar("Answer")


class Rules(Protocol):
    """What is asked of the germ engine."""

    def germ(self, f: sy.Expr) -> Germ: ...
    def limit(self, f: sy.Expr) -> sy.Expr: ...
    def eventual_sign(self, f: sy.Expr) -> int: ...
    def sign(self, constant: sy.Expr) -> int: ...
    def known_sign(self, constant: sy.Expr) -> int | None: ...
    def is_met(self, need: Condition) -> bool: ...
    def power_of(self, base: Germ, exponent: sy.Expr) -> Germ: ...


class Series(NamedTuple):
    terms: dict[sy.Expr, sy.Expr]  # Each coefficient, by its exponent.
    errors: tuple[sy.Expr, ...] = ()  # Several, if it is not known which is least.

    @property
    def is_slow(self) -> bool:
        return not self.errors and set(self.terms) <= {_ZERO}

    @property
    def constant(self) -> sy.Expr:
        return self.terms.get(_ZERO, _ZERO)


class _TooShortError(Exception):
    """All the terms that were kept have cancelled."""


class _FasterError(Exception):
    """A part varies as fast as exp(rate), which is faster than any power of w."""

    def __init__(self, rate: sy.Expr) -> None:
        self.rate = rate


def germ_by_series(rules: Rules, f: sy.Expr) -> Germ:
    return _solved(rules, f, _Scale.germ)


def limit_by_series(rules: Rules, f: sy.Expr) -> sy.Expr:
    return _solved(rules, f, _Scale.limit)


def _solved(rules: Rules, f: sy.Expr, read: Callable[["_Scale", Series], Answer]) -> Answer:
    if f.has(Large, sy.AccumBounds) or any(step.has(Y) for step in f.atoms(*STEPS)):
        raise NoGermError
    try:
        f = _prepared(rules, f)
        rate = next(
            (log for level, log in zip((Y, *LOGS), LOGS, strict=False) if _shows(f, level)), LOGS[0]
        )
        lengths = list(_LENGTHS)
        for _ in range(_MOST_SCALES + len(_LENGTHS)):
            scale = _Scale(rules, rate, lengths[0])
            try:
                return read(scale, scale.of(f))
            except _FasterError as faster:
                rate = faster.rate
            except _TooShortError:
                if not (lengths := lengths[1:]):
                    break
    except UnknownCaseError:
        pass
    raise NoGermError


def _shows(f: sy.Expr, level: sy.Expr) -> bool:
    """Whether Y, or one of its repeated logarithms, occurs other than in the next of them."""
    return f == level or (f not in LOGS and any(_shows(part, level) for part in f.args))


def _prepared(rules: Rules, f: sy.Expr) -> sy.Expr:
    """The same function, in which only exp varies faster than a power of its argument."""
    if f.is_Atom or not f.has(Y) or f in LOGS or isinstance(f, Unknown):
        return f
    if f.is_Pow and f.exp.has(Y):
        if not rules.is_met(Relation(">", f.base)):
            raise NoGermError
        return sy.exp(_prepared(rules, f.exp) * _prepared(rules, sy.log(f.base)))
    parts = [_prepared(rules, part) for part in f.args]
    if f.is_Mul:  # One exponential, in which large terms may cancel.
        exponent, rest = _exponent_and_rest(sy.Mul(*parts))
        return sy.exp(exponent) * rest
    if f.is_Pow or isinstance(f, sy.log):
        exponent, rest = _exponent_and_rest(parts[0])
        return (
            sy.exp(exponent * f.exp) * power(rest, f.exp) if f.is_Pow else exponent + sy.log(rest)
        )
    if f.is_Add or isinstance(f, sy.exp):
        return rebuild(f, parts)
    return _prepared_call(rules, f, parts)


def _prepared_call(rules: Rules, f: sy.Expr, parts: list[sy.Expr]) -> sy.Expr:
    record, (*fixed, u) = record_of(f), f.args
    if not record.is_analytic or sy.Tuple(*fixed).has(Y):
        raise NoGermError
    place = rules.limit(u)
    if not all(map(rules.is_met, own_domain(f))):
        raise NoGermError
    # A polynomial's general formulas would have gamma functions at their poles.
    tops = fixed[:-1] if f.func in (hyp1f1, hyperu, hyp2f1) else []
    tops += [fixed[-1] - top for top in tops if f.func is not hyperu]  # After Kummer or Euler.
    is_polynomial = any(top.is_Integer and top <= 0 for top in tops)
    if is_polynomial and (simpler := reduced(f, rules.known_sign)).func != f.func:
        return _prepared(rules, simpler)
    if place == 0 and record.breaks and rules.eventual_sign(u) <= 0:
        return rebuild(f, parts)
    if (form := tamed(f, place, rules.known_sign)) is not None:
        return _prepared(rules, form)
    is_tame = record.node in TAME_FAR_OUT and (place == sy.oo or record.node == "hyp1f1")
    if place.is_infinite and not is_tame:
        raise NoGermError
    return rebuild(f, parts)


def _exponent_and_rest(f: sy.Expr) -> tuple[sy.Expr, sy.Expr]:
    exponentials, rest = sy.sift(
        sy.Mul.make_args(f), lambda g: isinstance(g, sy.exp) and g.has(Y), binary=True
    )
    return sy.Add(*(g.args[0] for g in exponentials)), sy.Mul(*rest)


def _log(c: sy.Expr) -> sy.Expr:
    """Of a positive c, with the logarithm of each factor that is plainly positive taken apart."""
    logs, rest = [], []
    for factor in sy.Mul.make_args(c):
        base, exponent = factor.as_base_exp()
        if base in (sy.E, Y, *LOGS):
            logs.append(exponent * sy.log(base))
        else:
            rest.append(factor)
    return sy.Add(*logs, sy.log(sy.Mul(*rest)))


def _tidy(c: sy.Expr) -> sy.Expr:
    return c if c.is_Atom else sy.expand(c, log=False, power_base=False)


class _Scale:
    """Arithmetic in powers of w = exp(-rate), in which each expansion keeps `length` terms."""

    def __init__(self, rules: Rules, rate: sy.Expr, length: int) -> None:
        self.rules, self.rate, self.length = rules, rate, length
        self.of = cache(self._of)

    def germ(self, s: Series) -> Germ:
        if (lead := self._lead(s)) is None:
            return Germ(_ZERO)
        coefficient, size = self._slow_germ(s.terms[lead])
        return Germ(coefficient, sy.expand_mul(size - lead * self.rate))

    def limit(self, s: Series) -> sy.Expr:
        seen = {e: c for e, c in s.terms.items() if self._order(e, _ZERO) != 1}
        s = Series(seen, tuple(e for e in s.errors if self._order(e, _ZERO) != 1))
        if s.is_slow:
            return self.rules.limit(s.constant)
        others = Series({e: c for e, c in seen.items() if e != 0}, s.errors)
        if (lead := self._lead(others)) is not None and self.rules.sign(lead) < 0:
            self._require_divisor(seen[lead])
            return self.rules.eventual_sign(seen[lead]) * sy.oo
        if lead is None or self.rules.sign(lead) > 0:
            return self.rules.limit(s.constant)
        return self.rules.limit(s.constant + seen[lead])

    def _of(self, f: sy.Expr) -> Series:
        if f == Y or f in LOGS:
            return Series({-_ONE: _ONE} if sy.log(f) == self.rate else {_ZERO: f})
        if not f.has(Y) or isinstance(f, Unknown):
            return Series({_ZERO: f} if f != 0 else {})
        if f.is_Add:
            return self._sum(map(self.of, f.args))
        if f.is_Mul:
            return reduce(self._product, map(self.of, f.args))
        if f.is_Pow:
            return self._power(self.of(f.base), f.exp)
        if isinstance(f, sy.exp):
            return self._exp(self.of(f.args[0]))
        if isinstance(f, sy.Abs):  # From the root of a square.
            return self._times(self.of(f.args[0]), sy.Integer(self.rules.eventual_sign(f.args[0])))
        if isinstance(f, sy.log):
            return self._logarithm(self.of(f.args[0]))
        return self._function(f)

    def _order(self, e: sy.Expr, other: sy.Expr) -> int | None:
        if e.is_Rational and other.is_Rational:
            gap = e.p * other.q - other.p * e.q
            return 1 if gap > 0 else -1 if gap < 0 else 0
        return self.rules.known_sign(e - other)

    def _least(self, exponents: Iterable[sy.Expr]) -> tuple[sy.Expr, ...]:
        """Each of the others is known to be as large as one of these."""
        least: list[sy.Expr] = []
        for e in exponents:
            if not any(self._order(e, other) in (0, 1) for other in least):
                least = [*(other for other in least if self._order(e, other) != -1), e]
        return tuple(least)

    def _gathered(
        self, terms: Iterable[tuple[sy.Expr, sy.Expr]], errors: Iterable[sy.Expr]
    ) -> Series:
        errors, found = self._least(errors), dict[sy.Expr, list[sy.Expr]]()
        for e, c in terms:
            found.setdefault(e, []).append(c)
        kept = (e for e in found if not self._is_lost(e, errors))
        sums = {e: total for e in kept if (total := sy.Add(*found[e])) != 0}
        if len(sums) > _MOST_TERMS:
            raise NoGermError
        return Series(sums, errors)

    def _is_lost(self, e: sy.Expr, errors: Iterable[sy.Expr]) -> bool:
        return any(self._order(e, error) in (0, 1) for error in errors)

    def _sum(self, parts: Iterable[Series]) -> Series:
        parts = list(parts)
        terms = (term for s in parts for term in s.terms.items())
        return self._gathered(terms, (e for s in parts for e in s.errors))

    def _product(self, s: Series, t: Series) -> Series:
        pairs = ((s, t), (t, s))
        errors = self._least(
            e + d for u, v in pairs for e in u.errors for d in (*v.terms, *v.errors)
        )
        terms = (
            (e + d, x * y)
            for e, c in s.terms.items()
            for d, k in t.terms.items()
            if not self._is_lost(e + d, errors)
            for x in sy.Add.make_args(c)
            for y in sy.Add.make_args(k)
        )
        return self._gathered(terms, errors)

    def _times(self, s: Series, c: sy.Expr, e: sy.Expr = _ZERO) -> Series:
        return self._product(s, Series({_tidy(e): _tidy(c)} if c != 0 else {}))

    def _lead(self, s: Series) -> sy.Expr | None:
        """The exponent of the term that outweighs the rest; None if the series is exactly 0."""
        terms = dict(s.terms)
        while terms:
            least = self._least(terms)
            if zeros := [e for e in least if self._is_zero(terms[e])]:
                terms = {e: c for e, c in terms.items() if e not in zeros}
                continue
            lead = least[0]
            if tied := [e for e in terms if e != lead and self.rules.sign(e - lead) <= 0]:
                raise NoGermError(tied[0] - lead if len(least) > 1 else None)
            if any(self._order(e, lead) != 1 for e in s.errors):
                raise _TooShortError
            return lead
        if s.errors:
            raise _TooShortError
        return None

    def _is_zero(self, c: sy.Expr) -> bool:
        if c.is_Add and sy.expand(c.as_numer_denom()[0], log=False) == 0:
            return True
        return bool(self.rules.germ(c).coefficient == 0)

    def _slow_germ(self, c: sy.Expr) -> Germ:
        germ = self.rules.germ(c)
        if germ.size != 0 and self.rules.limit(sy.expand_mul(germ.size / self.rate)) != 0:
            raise NoGermError
        return germ

    def _require_divisor(self, c: sy.Expr) -> None:
        """That 1/c is slow too."""
        self.rules.power_of(self._slow_germ(c), -_ONE)

    def _split(self, s: Series) -> tuple[sy.Expr, sy.Expr, Series]:
        """(c, e, t) such that s = c w^e (1 + t), and t is small."""
        if (e := self._lead(s)) is None:
            raise NoGermError
        self._require_divisor(c := s.terms[e])
        rest = {d: k for d, k in s.terms.items() if self._order(d, e) == 1}
        return c, e, self._times(Series(rest, s.errors), 1 / c, -e)

    def _composed(self, coefficient: Callable[[int], sy.Expr], t: Series) -> Series:
        """A power series with these coefficients, at a small t."""
        errors = tuple(self.length * e for e in self._least((*t.terms, *t.errors)))
        parts, t_power = [Series({}, errors)], Series({_ZERO: _ONE}, errors)
        for k in range(self.length if errors else 1):
            if k:
                t_power = self._sum([self._product(t_power, t), parts[0]])
            parts.append(self._times(t_power, coefficient(k)))
        return self._sum(parts)

    def _power(self, s: Series, p: sy.Expr) -> Series:
        if p.is_Integer and 0 < p <= _MOST_EXACT_POWER:
            return reduce(self._product, [s] * int(p))
        c, e, t = self._split(s)
        if not (p.is_Integer or self.rules.is_met(Relation(">", c))):
            raise NoGermError
        front = exp(_tidy(p * _log(c))) if c.has(Y) and not p.is_Integer else power(c, p)
        binomial = self._composed(lambda k: sy.Mul(*((p - j) / (j + 1) for j in range(k))), t)
        return self._times(binomial, front, p * e)

    def _logarithm(self, s: Series) -> Series:
        c, e, t = self._split(s)
        if not self.rules.is_met(Relation(">", c)):
            raise NoGermError
        series = self._composed(lambda k: sy.Rational((-1) ** (k + 1), k) if k else _ZERO, t)
        return self._sum([Series({_ZERO: _tidy(_log(c) - e * self.rate)}), series])

    def _parted(self, s: Series) -> tuple[sy.Expr | None, Series]:
        """The exponent of a term that is large, if there is one; and the small terms."""
        small = {e: c for e, c in s.terms.items() if self._order(e, _ZERO) == 1}
        large = {e: c for e, c in s.terms.items() if e != 0 and e not in small}
        lead = self._lead(Series(large, tuple(e for e in s.errors if self._order(e, _ZERO) != 1)))
        if lead is not None and self.rules.sign(lead) >= 0:
            raise NoGermError
        return lead, Series(small, s.errors)

    def _exp(self, s: Series) -> Series:
        lead, small = self._parted(s)
        if lead is not None:
            self._require_divisor(s.terms[lead])
            size = self._slow_germ(s.terms[lead]).size - lead * self.rate
            raise _FasterError(exp(sy.expand_mul(size)))
        c = s.constant
        share = self.rules.limit(sy.expand_mul(c / self.rate)) if c.has(Y) else _ZERO
        if share.is_infinite:
            raise _FasterError(exp(self.rules.germ(c).size))
        series = self._composed(lambda k: 1 / sy.factorial(k), small)
        return self._times(series, exp(_tidy(c - share * self.rate)), -share)

    def _function(self, f: sy.Expr) -> Series:
        if not record_of(f).is_analytic:
            raise NoGermError
        s, sign = self.of(f.args[-1]), self.rules.known_sign
        lead, small = self._parted(s)
        if lead is not None:
            self._require_divisor(s.terms[lead])
            side = self.rules.eventual_sign(s.terms[lead])
            return self._truncated(far_out(f, side, self.length, sign))
        if edge := at_edge(f, s.constant, self.length, sign):
            if record_of(f).breaks and self.rules.eventual_sign(1 - f.args[-1]) <= 0:
                raise NoGermError
            return self._truncated(edge)
        slopes = [f.func(*f.args[:-1], _T)]
        self._require_regular(slopes[0], s.constant)

        def taylor(k: int) -> sy.Expr:
            if k == len(slopes):
                slopes.append(derivative(slopes[-1], _T) / k)
            return substitute(slopes[k], {_T: s.constant})

        return self._composed(taylor, small)

    def _require_regular(self, call: sy.Expr, centre: sy.Expr) -> None:
        """That the centre is in the domain, at a slow distance from each singular point."""
        record = record_of(call)
        gaps = [*kinks(call, _T), *record.margins(_T)]
        if record.poles:
            gaps.append(stated(record.poles, call))
        for gap in gaps:
            self._require_divisor(substitute(gap, {_T: centre}))
        place = self.rules.limit(centre) if record.gamma_poles == "z" else centre
        needs = (need.at({_T: place}) for need in own_domain(call) if place != sy.oo)
        if not all(map(self.rules.is_met, needs)):
            raise NoGermError

    def _truncated(self, form: Truncated) -> Series:
        rest = self.of(form.rest)
        return self._sum([self.of(form.terms), Series({}, (*rest.terms, *rest.errors))])
