"""Expand a split form over a tail of (0, 1), by Taylor's theorem and elementary identities."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial, reduce

import sympy as sy
from flint import arb, ctx

from ...theory.formulas.conditions import Condition
from ...theory.formulas.domains import by_rules
from ...theory.formulas.functions import rebuild, record_of, substitute
from ...theory.formulas.signs import constant_sign
from ...theory.formulas.special import elementary, expm1, hyperu, written_out
from ...theory.priors.split import ENDS
from ..arithmetic.balls import PLUS_MINUS, REAL, enclose
from ..arithmetic.program import Program, UnsupportedError
from .expansion import LOG_L, ONE, Expansion, L, NoExpansionError, Scale, X, growth, raised, times

_Z = sy.Dummy("z", real=True)
_THETA = sy.Dummy("theta")  # Some function with values in [0, 1].
_UNIT = arb(0.5, 0.5)
_STEEPEST = 2**100
_MOST_ROOTS = 12
_MOST_OPERATIONS = 400
_BRANCHING = (sy.Abs, sy.sign, sy.Heaviside, sy.Min, sy.Max)

Balls = Mapping[sy.Expr, arb]


class Tail:
    """The stretch next to `end` (0 or 1) on which log(1/x) >= depth > 0."""

    def __init__(
        self, expr: sy.Expr, end: int, depth: arb, terms: int, balls: Balls | None = None
    ) -> None:
        """Expand `expr`, or raise NoExpansionError. Each symbol in `balls` stays in its ball."""
        self._x, self._other = ENDS[end], ENDS[1 - end]
        self.scale = Scale(depth, _shift(expr, self._x), terms)
        self._known: dict[sy.Expr, Expansion] = {
            self._x: {X: arb(1)},
            self._other: {ONE: arb(1), X: arb(-1)},
            _THETA: {ONE: _UNIT},
            **{symbol: {ONE: ball} for symbol, ball in (balls or {}).items()},
        }
        self._roots_left = _MOST_ROOTS
        self.expansion = self._expand(expr)

    def _expand(self, expr: sy.Expr) -> Expansion:
        if expr not in self._known:
            self._known[expr] = f = self._by_kind(expr)
            lead, c = next(iter(f.items()), (X, _UNIT))
            if lead == ONE and c.contains(0) and self._roots_left:
                with suppress(NoExpansionError, UnsupportedError):
                    self._known[expr] = self._from_root(expr)
        return self._known[expr]

    def _by_kind(self, expr: sy.Expr) -> Expansion:
        if expr.is_number:
            return self.scale.total([(ONE, enclose(expr))])
        if expr.is_Add:
            return self.scale.total(t for part in expr.args for t in self._expand(part).items())
        if expr.is_Mul:
            return reduce(self.scale.product, map(self._expand, expr.args))
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, sy.log):
            return self._log(self._expand(expr.args[0]))
        if isinstance(expr, sy.exp):
            return self._exp(self._expand(expr.args[0]))
        if isinstance(expr, sy.DiracDelta) and self.sign(expr.args[0]):
            return {}
        if isinstance(expr, sy.Abs):
            return self._absolute(expr)
        if isinstance(expr, _BRANCHING):
            return self._expand(self._branch(expr))
        *parameters, z = expr.args
        if all(parameter.is_number for parameter in parameters):
            for attempt in self._attempts(expr, self._expand(z)):
                with suppress(NoExpansionError):
                    return attempt()
        raise NoExpansionError

    def _from_root(self, expr: sy.Expr) -> Expansion:
        """No ball shows that sin(pi kappa) is 0 at the end. If SymPy does, integrate the slope."""
        expr = self._on_one_branch(expr)
        if sy.count_ops(expr) > _MOST_OPERATIONS:  # Each slope is longer than the last.
            raise NoExpansionError
        x = PLUS_MINUS * arb(2) ** -ctx.prec
        is_continuous = expr.free_symbols <= {*ENDS} and (
            Program([expr], [self._x, self._other], REAL)(x, 1 - x)[0].is_finite()
        )
        end = {self._x: sy.S.Zero, self._other: sy.S.One}
        if not is_continuous or elementary(substitute(expr, end)) != 0:
            raise NoExpansionError
        self._roots_left -= 1
        slope = self._expand(expr.diff(self._x) - expr.diff(self._other))
        if not all(m[1:] == ONE[1:] and m[0] <= 0 for m in slope):
            raise NoExpansionError
        return {times(m, X): c / enclose(1 - m[0]) for m, c in slope.items()}

    def _factored(self, f: Expansion) -> tuple[tuple[sy.Expr, ...], Expansion]:
        """The leading monomial, and f divided by it."""
        lead = next(iter(f), ONE)
        return lead, {times(m, raised(lead, sy.S.NegativeOne)): c for m, c in f.items()}

    def sign(self, expr: sy.Expr) -> int:
        """Throughout the tail, or else NoExpansionError."""
        size = self.scale.over(self._factored(self._expand(expr))[1])
        if size > 0 or size < 0:
            return 1 if size > 0 else -1
        raise NoExpansionError

    def _taylor(self, function: sy.Expr, f: Expansion) -> Expansion:
        """function(c + small), with Lagrange's remainder as the last coefficient."""
        small = {m: c for m, c in f.items() if m != ONE}
        coefficients = _taylor_coefficients(function, self.scale.terms)
        try:
            program = Program(coefficients, [_Z], REAL)
        except UnsupportedError:
            raise NoExpansionError from None
        centre = f.get(ONE, arb(0))
        on_range = program(self.scale.over(f).union(centre))
        if not all(value.is_finite() for value in on_range):
            raise NoExpansionError
        return self.scale.polynomial([*program(centre)[:-1], on_range[-1]], small)

    def _power(self, base: sy.Expr, exponent: sy.Expr) -> Expansion:
        if not exponent.is_number:
            return self._exp(self.scale.product(self._expand(exponent), self._expand(sy.log(base))))
        try:
            lead, rest = self._factored(self._expand(base))
        except NoExpansionError:
            return self._expand(_without_growth(base, exponent))
        monomial = {raised(lead, exponent): arb(1)}
        size = self.scale.over(rest)
        may_vanish = not size > 0 and (record_of(base).is_positive or base.is_nonnegative)
        if exponent.is_Integer or not (may_vanish and enclose(exponent) > 0):
            return self.scale.product(monomial, self._taylor(_Z**exponent, rest))
        return self.scale.product(monomial, {ONE: size.abs_upper() ** enclose(exponent) * _UNIT})

    def _log(self, f: Expansion) -> Expansion:
        lead, rest = self._factored(f)
        if lead[2] != 0 or (lead[1] != 0 and not self.scale.log_l_is_positive):
            raise NoExpansionError
        e0, e1 = map(enclose, lead[:2])
        of_lead = [(L, e0), (ONE, -e0 * self.scale.shift), (LOG_L, e1)]
        return self.scale.total([*of_lead, *self._taylor(sy.log(_Z), rest).items()])

    def _exp(self, f: Expansion) -> Expansion:
        if growth(next(iter(f), ONE)) <= growth(ONE):
            return self._taylor(sy.exp(_Z), f)
        # If f <= d l, then 0 < exp(f) <= exp(d shift) (1/x)^d.
        _, slope = self.scale.bounds(self.scale.product(f, {raised(L, sy.S.NegativeOne): arb(1)}))
        if not slope < _STEEPEST:
            raise NoExpansionError
        d = (slope.max(arb(-_STEEPEST)).upper() * 2**20).ceil().upper() / 2**20
        exponent = sy.Rational(int(d.mid().fmpq().p), int(d.mid().fmpq().q))
        return {raised(X, -exponent): (d * self.scale.shift).exp() * _UNIT}

    def _absolute(self, expr: sy.Expr) -> Expansion:
        with suppress(NoExpansionError):
            return self._expand(self._branch(expr))
        lead, rest = self._factored(self._expand(expr.args[0]))
        return self.scale.total([(lead, self.scale.over(rest).abs_upper() * _UNIT)])

    def _branch(self, expr: sy.Expr) -> sy.Expr:
        """What an abs, min, max or step equals throughout the tail."""
        if isinstance(expr, sy.Min | sy.Max):
            wanted = 1 if isinstance(expr, sy.Max) else -1
            return reduce(lambda y, z: y if self.sign(y - z) == wanted else z, expr.args)
        sign = self.sign(expr.args[0])
        return sign * expr.args[0] if isinstance(expr, sy.Abs) else expr.func(sign)

    def _on_one_branch(self, expr: sy.Expr) -> sy.Expr:
        if isinstance(expr, _BRANCHING):
            return self._on_one_branch(self._branch(expr))
        if not expr.has(*_BRANCHING):
            return expr
        return rebuild(expr, [self._on_one_branch(part) for part in expr.args])

    def _attempts(self, expr: sy.Expr, f: Expansion) -> Iterator[Callable[[], Expansion]]:
        function = expr.func(*expr.args[:-1], _Z)
        lead = growth(next(iter(f), ONE))
        if lead <= growth(ONE):
            yield lambda: self._taylor(function, f)
        record, z = record_of(expr), expr.args[-1]
        rules = record.far_out if lead > growth(ONE) else record.near_zero
        if rules and lead != growth(ONE) and all(self.sign(m) > 0 for m in record.margins(z)):
            other = by_rules(rules, expr, self._holds, s=sy.sign(z), theta=_THETA)
            if other is not None and other != expr:
                yield partial(self._expand, other)
        if record.identity:
            yield lambda: self._expand(written_out(expr))
        if isinstance(expr, hyperu) and lead < growth(ONE):
            yield lambda: self._hyperu_near_zero(*expr.args)
        yield lambda: self.scale.total(
            [(ONE, Program([function], [_Z], REAL)(self.scale.over(f))[0])]
        )

    def _holds(self, condition: Condition) -> bool | None:
        return condition.decided(
            lambda r: constant_sign(r.gap) if r.gap.is_number else self.sign(r.gap)
        )

    def _hyperu_near_zero(self, a: sy.Expr, b: sy.Expr, z: sy.Expr) -> Expansion:
        """For a > 0 and b < 1, U falls from a finite value at 0."""
        if not (constant_sign(a) == constant_sign(1 - b) == self.sign(z) == 1):
            raise NoExpansionError
        at_zero = enclose(1 - b).gamma() * enclose(a - b + 1).rgamma()
        largest = self.scale.over(self._expand(z)).upper()
        at_cut = REAL.functions[hyperu](enclose(a), enclose(b), largest)
        return self.scale.total([(ONE, at_zero.union(at_cut))])


@lru_cache(maxsize=256)
def _taylor_coefficients(function: sy.Expr, count: int) -> tuple[sy.Expr, ...]:
    if count == 1:
        return (function,)
    earlier = _taylor_coefficients(function, count - 1)
    if function.is_Pow and function.base == _Z:  # SymPy's own derivative is far slower.
        return (*earlier, earlier[-1] * (function.exp - count + 2) / (count - 1) / _Z)
    return (*earlier, earlier[-1].diff(_Z) / (count - 1))


def _shift(expr: sy.Expr, x: sy.Symbol) -> arb:
    """Any shift >= 0 is valid. This one makes a single monomial of 1 + c log(1/x)."""
    for part in sy.preorder_traversal(expr):
        if part.is_Add:
            constant, rest = part.as_independent(*ENDS, as_Add=True)
            slope, variable = rest.as_independent(*ENDS, as_Add=False)
            if variable == sy.log(x) and (shift := -enclose(constant) / enclose(slope)) > 0:
                return shift.mid()
    return arb(0)


def _without_growth(base: sy.Expr, exponent: sy.Expr) -> sy.Expr:
    """Take the exponential that grows out of a power such as 1/cosh(1/x)."""
    if isinstance(base, sy.sinh | sy.cosh | expm1):
        base = written_out(base)
    terms = sy.Add.make_args(base)
    for factor in (factor for term in terms for factor in sy.Mul.make_args(term)):
        if len(terms) > 1 and isinstance(factor, sy.exp) and factor.args[0].is_positive:
            rest = sy.Add(*(sy.powsimp(term / factor, combine="exp") for term in terms))
            if not any(part.args[0].is_positive for part in rest.atoms(sy.exp)):
                return sy.exp(exponent * factor.args[0]) * rest**exponent
    raise NoExpansionError
