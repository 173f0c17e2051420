"""Where an operation is defined. SymPy forgets: it turns x/x into 1 and sqrt(x)^2 into x."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy as sy

from .branches import Max, Min, floor, head, sign
from .cases import Cases
from .conditions import AllOf, AnyOf, Condition, Relation
from .constants import Enclosed
from .functions import substitute
from .special import hyperu, log1p, log_ratio
from .terms import Term

STEPS = (sy.floor, sy.sign, sy.Heaviside, Cases)


class hyp1f1(Enclosed, sy.Function):  # type: ignore[misc]
    """Kummer's function 1F1(a; b; z)."""

    is_extended_real = True

    def fdiff(self, argindex: int = 3) -> sy.Expr:
        if argindex != 3:
            raise ValueError("hyp1f1 can be differentiated only in its last argument")
        a, b, z = self.args
        return a / b * hyp1f1(a + 1, b + 1, z)


def is_whole(z: sy.Expr) -> Relation:
    return Relation("==", z, floor(z))


def at_integers(expr: Any, names: Iterable[sy.Symbol]) -> Any:
    """Let SymPy use what holds at the integers, as in floor(n) = n and cos(pi n) = (-1)^n."""
    twins = {n: sy.Dummy(integer=True) for n in names}
    return substitute(substitute(expr, twins), {twin: n for n, twin in twins.items()})


def _off_poles(z: sy.Expr) -> Condition:
    return AnyOf(Relation(">", z), is_whole(z).negated())


def _between(op: str, z: sy.Expr) -> Condition:
    return AllOf(Relation(op, -1, z), Relation(op, z, 1))


def power_domain(base: sy.Expr, exponent: sy.Expr) -> Condition:
    """A negative number has whole powers only, and 0^0 is 1."""
    if exponent.is_Integer:
        return AllOf() if exponent >= 0 else Relation("!=", base)
    if exponent.is_Rational:
        return Relation(">=" if exponent > 0 else ">", base)
    return AnyOf(
        Relation(">", base),
        AllOf(Relation("==", base), Relation(">=", exponent)),
        AllOf(Relation("<", base), is_whole(exponent)),
    )


_DOMAINS: dict[type, Callable[..., Condition]] = {
    sy.Pow: power_domain,
    **dict.fromkeys((sy.log, log_ratio, sy.loggamma), lambda z: Relation(">", z)),
    log1p: lambda z: Relation(">", z, -1),
    sy.tan: lambda z: Relation("!=", sy.cos(z)),
    sy.cot: lambda z: Relation("!=", sy.sin(z)),
    **dict.fromkeys((sy.asin, sy.acos), lambda z: _between("<=", z)),
    sy.atanh: lambda z: _between("<", z),
    sy.acosh: lambda z: Relation(">=", z, 1),
    sy.gamma: _off_poles,
    sy.polygamma: lambda order, z: _off_poles(z),
    hyperu: lambda a, b, z: Relation(">", z),
    hyp1f1: lambda a, b, z: _off_poles(b),
}


def domain(expr: sy.Expr) -> list[Condition]:
    """What each operation in `expr` needs, innermost first.

    >>> x = sy.Symbol("x", real=True)
    >>> domain(1 / sy.log(x))
    [x > 0, log(x) != 0]
    """
    if isinstance(expr, Term):
        return []
    if isinstance(expr, Cases):
        where, *values = expr.args
        excuses = zip((where.negated(), where), values, strict=True)
        return domain(where) + [AnyOf(other, need) for other, v in excuses for need in domain(v)]
    inner = [condition for part in expr.args for condition in domain(part)]
    return [*inner, _DOMAINS[head(expr)](*expr.args)] if head(expr) in _DOMAINS else inner


def kinks(expr: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """Expressions off whose zeros `expr` is smooth in x, wherever it is defined."""
    if isinstance(expr, Term) or not expr.has(x):
        return []
    found = [kink for part in expr.args for kink in kinks(part, x)]
    match expr:
        case sy.Abs() | sy.sign() | sy.Heaviside():
            found.append(expr.args[0])
        case sy.Pow() if not (expr.exp.is_Integer or (expr.exp.is_Rational and expr.exp > 1)):
            found.append(expr.base)
        case sy.asin() | sy.acos() | sy.acosh():
            found.append(1 - expr.args[0] ** 2)
        case sy.floor():
            found.append(sy.sin(sy.pi * expr.args[0]))
        case sy.Min() | sy.Max():
            found += [a - b for i, a in enumerate(expr.args) for b in expr.args[:i]]
        case Relation():
            found.append(expr.gap)
    return [kink for kink in dict.fromkeys(found) if kink.has(x)]


def derivative(expr: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """The derivative off the kinks, for real values. SymPy's own allows for complex ones."""
    if not expr.has(x) or isinstance(expr, sy.floor | sy.sign | sy.Heaviside):
        return sy.S.Zero
    if expr == x:
        return sy.S.One
    if isinstance(expr, Cases):
        return Cases(expr.args[0], *(derivative(value, x) for value in expr.args[1:]))
    if expr.is_Add:
        return sy.Add(*(derivative(part, x) for part in expr.args))
    moving = [(i, part) for i, part in enumerate(expr.args) if part.has(x)]
    return sy.Add(*(_partial(expr, i) * derivative(part, x) for i, part in moving))


def _partial(expr: sy.Expr, index: int) -> sy.Expr:
    others = expr.args[:index] + expr.args[index + 1 :]
    if expr.is_Mul:
        return sy.Mul(*others)
    if expr.is_Pow:
        base, exponent = expr.args
        if index:
            return expr * sy.log(base)
        varies = exponent.free_symbols & base.free_symbols  # Then keep the power as a factor.
        return exponent * (expr / base if varies else base ** (exponent - 1))
    if isinstance(expr, sy.Abs):
        return sign(expr.args[0])
    if isinstance(expr, Min | Max):
        return expr.share(index, lambda lead: (1 + sign(lead)) / 2)
    if isinstance(expr, sy.acosh):
        return 1 / sy.sqrt(expr.args[0] ** 2 - 1)
    slope = expr.fdiff(index + 1)
    if slope.has(sy.Derivative):
        raise ValueError(f"{expr.func} can be differentiated only in its last argument")
    return slope
