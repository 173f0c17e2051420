"""Integrals in closed form, for proofs. An antiderivative from SymPy is verified before use."""

from collections.abc import Callable
from contextlib import suppress

import sympy as sy

from ....theory.asymptotics.germs import Asymptotics, NoGermError, approach, toward
from ....theory.formulas.branches import gamma
from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.constants import InertConstant
from ....theory.formulas.domains import STEPS, derivative, domain
from ....theory.formulas.functions import beta, power, record_of, substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.special import elementary
from ....theory.work import MILLION, at_most

_STEPS = 3 * MILLION

Proves = Callable[[Condition], bool]


def closed_integral(
    f: sy.Expr, x: sy.Symbol, ends: list[sy.Expr], rules: Asymptotics, inside: Proves, wanted: bool
) -> sy.Expr | None:
    """The value between `ends` lo < hi, or None if it is finite but not `wanted` or not found.

    `inside` proves conditions for lo < x < hi. Raises NoGermError if convergence is not settled.
    """
    if f.has(*STEPS) or not inside(AllOf(*domain(f))):
        raise NoGermError
    sides = list(zip(ends, (1, -1), strict=True))
    tails = (toward(f, x, end, side) for end, side in sides)
    if signs := {rules.eventual_sign(tail) for tail in tails if not rules.converges(tail)}:
        if len(signs) > 1:
            raise NoGermError
        return signs.pop() * sy.oo
    if (known := _euler(f, x, ends, rules)) is not None or not wanted:
        return known
    F = _by_power_rule(f, x) or _proposed(f, x)
    if F is None or not inside(AllOf(*domain(F), Relation("==", derivative(F, x), f))):
        return None
    top, bottom = (rules.limit(substitute(F, {x: approach(*side)})) for side in reversed(sides))
    return top - bottom


def _by_power_rule(f: sy.Expr, x: sy.Symbol) -> sy.Expr | None:
    """For f = c g' g^n, as in a logarithmic tail."""
    for factor in sy.Mul.make_args(f):
        g, n = factor.as_base_exp()
        if g.has(x) and not n.has(x) and not (c := f / factor / derivative(g, x)).has(x):
            return c * (sy.log(g) if n == -1 else g ** (n + 1) / (n + 1))
    return None


def _proposed(f: sy.Expr, x: sy.Symbol) -> sy.Expr | None:
    with suppress(LookupError, *SYMPY_FAILURES), at_most(_STEPS):
        F = sy.integrate(elementary(f), x, conds="none", meijerg=False)
        return F if _is_continuous(F) else None
    return None


def _is_continuous(F: sy.Expr) -> bool:
    """Whether F is real and continuous wherever `domain` allows. SymPy's acot and Ei are not."""
    if F.is_Atom:
        return bool(F.is_Rational or F.is_Symbol or F.is_NumberSymbol)
    operations = (sy.Add, sy.Mul, sy.Pow, sy.Abs, sy.Min, sy.Max, InertConstant)
    is_known = isinstance(F, operations) or record_of(F).is_analytic
    return is_known and all(map(_is_continuous, F.args))


def _euler(f: sy.Expr, x: sy.Symbol, ends: list[sy.Expr], rules: Asymptotics) -> sy.Expr | None:
    """The beta and gamma integrals, which are known to converge by now."""
    constant, rest = f.as_independent(x, as_Add=False)
    powers: dict[sy.Expr, sy.Expr] = {}
    rate, shape = sy.S.Zero, sy.S.One
    for factor in sy.Mul.make_args(rest):
        base, exponent = factor.as_base_exp()
        if base is sy.E and not rate:
            rate, shape = (-exponent).as_coeff_exponent(x)
        elif base is sy.E or exponent.has(x):
            return None
        else:
            powers[base] = powers.get(base, 0) + exponent
    a = powers.pop(x, sy.S.Zero) + 1
    lo, hi = ends
    if lo != 0 or rate.has(x) or shape.has(x):
        return None
    if hi == 1 and not rate and powers.keys() <= {1 - x}:
        return constant * beta(a, powers.get(1 - x, sy.S.Zero) + 1)
    if hi == sy.oo and not rate and powers.keys() == {1 + x}:
        return constant * beta(a, -powers[1 + x] - a)
    if hi == sy.oo and not powers and rules.sign(rate) > 0 and (way := rules.sign(shape)):
        return way * constant * gamma(a / shape) / shape * power(rate, -a / shape)
    return None
