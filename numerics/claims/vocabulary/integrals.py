"""Written-out integrals over kappa, by mpmath on shared nodes.

A proof prints many integrals that are products of the same few factors: powers of kappa, h, and
exp(w (1-kappa)). Each factor is computed once at a node, whichever integral or claim asks for it.
"""

import operator
from collections.abc import Callable, Hashable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from typing import NamedTuple

import sympy as sy

from ....theory.errors import InputError, PrecisionError, UndefinedError
from ....theory.formulas.branches import Max, Min
from ....theory.formulas.conditions import AllOf
from ....theory.formulas.constants import strict_sign
from ....theory.formulas.domains import STEPS
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.signs import constant_sign
from ....theory.formulas.special import expm1
from ....theory.formulas.symbols import KAPPA
from ....theory.formulas.terms import Integral, Opaque, Routine, terms_in
from ....theory.priors.ends import order_at
from ....theory.priors.split import ENDS, monomial_part, split
from ...arithmetic.closed_forms import DEEP_BITS, sizes_in
from ...arithmetic.multiprecision import Real, context, number
from ...engines.formula import GUARD_BITS, Formula, LogitPoint
from ...engines.landmarks import landmarks
from ...engines.mp.integrals import KappaRule, monomial
from ..evaluation.values import value_of
from .shape import Split
from .subject import bound

_GENTLE = 100  # A smooth formula whose constants are no larger has no spike to hide between nodes.
_ENCLOSED_BITS = 110  # Far fewer than the break points and levels of H1 have.
_KEPT = 256  # Functions whose values at the nodes are remembered.


class _Factor(NamedTuple):
    """A function on the nodes, with the values of kappa and of u at which it is rough."""

    at: Callable[[LogitPoint], Real]
    breaks: tuple[Real, ...] = ()
    marks: tuple[Real, ...] = ()


@dataclass(frozen=True)
class SharedIntegral(Routine):
    """The integral over KAPPA. The arguments are its two ends, and then values for `symbols`."""

    name: str
    integrand: sy.Expr
    symbols: tuple[sy.Symbol, ...]

    def integrals(self, arguments: Sequence[sy.Expr]) -> list[sy.Expr]:
        f = substitute(self.integrand, dict(zip(self.symbols, arguments[2:], strict=True)))
        return [Integral.over(f, KAPPA, AllOf(), *arguments[:2])]

    def read(self, arguments: Sequence[sy.Expr], bits: int) -> Number:
        lo, hi, *numbers = arguments
        if not (constant_sign(hi - lo) == 1 and {*map(constant_sign, (lo, 1 - hi))} <= {0, 1}):
            raise PrecisionError("an integral against the prior must run upwards, within [0, 1]")
        values = dict(zip(self.symbols, numbers, strict=True))
        factors = [substitute(factor, values) for factor in sy.Mul.make_args(self.integrand)]
        try:
            if bits >= DEEP_BITS and (bounded := _by_arb(factors, lo, hi)):
                return bounded
            return _integrate(tuple(factors), lo, hi, bits)
        except InputError as error:
            raise UndefinedError(str(error)) from None


@lru_cache(maxsize=4096)
def shared_integral(f: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> sy.Expr | None:
    """A term for the integral, unless f holds a numerical term other than a factor H1 or H2."""
    for term in terms_in(f):
        is_split = isinstance(term, Opaque) and isinstance(term.routine, Split)
        if not (is_split and term.args[1:2] == (x,) and term in sy.Mul.make_args(f)):
            return None
    symbols = tuple(sorted(f.free_symbols - {x}, key=str))
    integrand = substitute(f, {x: KAPPA}).replace(_is_exponential_difference, _factored)
    return SharedIntegral("integral", integrand, symbols)(lo, hi, *symbols)


def _is_exponential_difference(expr: sy.Expr) -> bool:
    parts = [term.as_coeff_Mul() for term in expr.args] if expr.is_Add else []
    exponentials = all(isinstance(factor, sy.exp) for _, factor in parts)
    return exponentials and sorted(sign for sign, _ in parts) == [-1, 1]


def _factored(difference: sy.Expr) -> sy.Expr:
    """exp(u) - exp(v) as exp(v) (exp(u - v) - 1), which `split` keeps from cancelling."""
    minus, plus = sorted(difference.args, key=lambda term: term.as_coeff_Mul()[0])
    return -minus * (sy.exp(plus.args[0] - (-minus).args[0]) - 1)


def _by_arb(factors: Sequence[sy.Expr], lo: sy.Expr, hi: sy.Expr) -> Number | None:
    """The integral with a proven error, if that can be had. No other value may refute."""
    splits = [factor for factor in factors if isinstance(factor, Opaque)]
    if len(splits) > 1:
        return None
    f = sy.Mul(*(factor for factor in factors if factor not in splits))
    x, total, evidence = sy.Dummy("kappa", real=True), sy.S.Zero, Evidence.ENCLOSED
    with suppress(PrecisionError):
        branches = [(sy.S.Zero, sy.S.One, sy.S.One)]
        if splits:
            (factor,), evidence = splits, Evidence.CONFIRMED
            assert isinstance(factor.routine, Split)
            branches = factor.routine.branches(bound(factor.routine.prior, factor.args[2:]))
        for start, end, branch in branches:
            start, end = Max(start, lo), Min(end, hi)
            if constant_sign(end - start) == 1:
                total += Integral.over(substitute(f * branch, {KAPPA: x}), x, AllOf(), start, end)
        found = value_of(total, _ENCLOSED_BITS)
        if found.proven:
            return found._replace(evidence=evidence)
    return None


@lru_cache(maxsize=4096)
def _integrate(factors: tuple[sy.Expr, ...], lo: sy.Expr, hi: sy.Expr, bits: int) -> Number:
    at_zero, at_one, rests = zip(*map(_apart, factors), strict=True)
    powers = (1 + sum(at_zero), 1 + sum(at_one))
    rest = sy.Mul(*rests)
    if rest == 0:
        return Number(sy.S.Zero)
    delicate = [end for end in (0, 1) if end in (lo, hi) and powers[end] <= 0]
    if infinite := {sign for end in delicate if (sign := _divergence(rest, end, powers[end]))}:
        if len(infinite) > 1:
            raise UndefinedError("an integral diverges to oo at one end and to -oo at the other")
        return Number(sy.oo * infinite.pop())
    parts = [_monomial(*powers, bits), *(_factor(part, bits) for part in rests if part != 1)]
    breaks = frozenset(kappa for part in parts for kappa in part.breaks)
    marks = frozenset(u for part in parts for u in part.marks)
    functions = [part.at for part in parts]
    rule = _rule(bits, lo, hi, breaks, marks, slow_ends=tuple(powers[end] == 0 for end in (0, 1)))
    return rule.integrate(lambda point: [reduce(operator.mul, [f(point) for f in functions])])[0]


@lru_cache(maxsize=4096)
def _apart(factor: sy.Expr) -> tuple[sy.Expr, sy.Expr, sy.Expr]:
    if factor.has(sy.zoo, sy.nan):
        raise UndefinedError("an integrand divides by zero")
    return monomial_part(factor if isinstance(factor, Opaque) else split(factor))


def _divergence(rest: sy.Expr, end: int, power: sy.Expr) -> int:
    """The sign of the integral of x^(power - 1) rest, at distance x from an end, if it diverges."""
    order = None if rest.has(Opaque) else order_at(rest, end)
    if order is None or order.integrable(power) is not False:
        return 0
    return strict_sign(order.coefficient) or 0


@lru_cache(maxsize=64)
def _rule(
    bits: int, lo: sy.Expr, hi: sy.Expr, breaks: Set[Real], marks: Set[Real], slow_ends: Hashable
) -> KappaRule:
    """A rule adapts to a logarithmic tail for good, so those with `slow_ends` are kept apart."""
    return KappaRule(bits, (0, 0), sorted(breaks), lo, hi, sorted(marks))


@lru_cache(maxsize=_KEPT)
def _monomial(s: sy.Expr, b: sy.Expr, bits: int) -> _Factor:
    powers = [number(power, context(bits + GUARD_BITS)) for power in (s, b)]
    return _Factor(cache(lambda point: monomial(point, *powers)))


@lru_cache(maxsize=_KEPT)
def _factor(expr: sy.Expr, bits: int) -> _Factor:
    if not isinstance(expr, Opaque):
        return _Factor(cache(Formula(expr, bits)), marks=_marks(expr, bits))
    from ...conditions.envelope import envelope

    routine = expr.routine
    assert isinstance(routine, Split)
    prior = bound(routine.prior, expr.args[2:])
    found, marks = envelope(prior, bits), _marks(prior.split_h, bits)
    function = getattr(found, routine.name)
    return _Factor(cache(lambda point: function(point.kappa, point.bar)), found.breaks, marks)


def _marks(expr: sy.Expr, bits: int) -> tuple[Real, ...]:
    """The search for kinks and spikes costs more than an integral, so it is made only if needed."""
    is_exponential = isinstance(expr, sy.exp | expm1) and expr.args[0].as_coeff_Mul()[1] in ENDS
    is_gentle = all(size <= _GENTLE for size in sizes_in(expr))
    is_smooth = not expr.has(sy.Abs, sy.Min, sy.Max, *STEPS)
    return () if is_exponential or (is_gentle and is_smooth) else landmarks(expr, bits)
