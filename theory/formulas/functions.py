"""The functions that a formula may call, guarded where SymPy would compute a huge number."""

from collections.abc import Callable, Mapping

import sympy as sy
from flint import arb

from .. import limits
from ..errors import InputError
from ..precision import working_precision
from ..work import spend
from .branches import NODES, Abs, Max, Min, gamma
from .constants import InertConstant, ball_of, guarded
from .special import hyperu, log_ratio

_MOST_BITS = limits.NUMBER_DIGITS * 10 // 3
_PLAIN_ROOT = 12
_PLAIN_FACTORIAL = 1000
_PLAIN_HARMONIC = 100
_STEPS_TO_REBUILD = 300


def bits(number: sy.Rational) -> int:
    return int(max(abs(number.p), number.q).bit_length())


def _is_costly(base: sy.Expr, exponent: sy.Rational) -> bool:
    if not base.is_Rational or base.p in (0, base.q, -base.q):
        return False
    return bool(exponent.q > _PLAIN_ROOT or bits(base) * abs(exponent.p) > _MOST_BITS)


def power(base: sy.Expr, exponent: sy.Expr) -> sy.Expr:
    """base^exponent, leaving a power of a number unevaluated when it would be huge.

    >>> power(sy.Integer(12), sy.Rational("0.123456789"))
    (12)**(123456789/1000000000)
    """
    if base is sy.E:
        return exp(exponent)
    constant = exponent.as_coeff_Add()[0]
    if constant.is_Rational and (base.is_Rational or base.is_Mul or base.is_Pow):
        factors = []
        for factor in sy.Mul.make_args(base):
            number, inner = (factor, sy.S.One) if factor.is_Rational else factor.as_base_exp()
            if inner.is_Rational and _is_costly(number, inner * constant):
                factor = (sy.sign(number) * InertConstant(abs(number))) ** inner
            factors.append(factor)
        base = sy.Mul(*factors)
    result = base**exponent
    if not exponent.is_Integer:  # SymPy writes sqrt(x^2) with an abs of its own.
        result = result.replace(lambda part: part.func is sy.Abs, lambda part: Abs(*part.args))
    return guarded(result)


def exp(argument: sy.Expr) -> sy.Expr:
    """SymPy turns exp(c log z) into z^c, so such terms go through `power`."""
    rest, powers = [], []
    for term in sy.Add.make_args(argument):
        coefficient, factor = term.as_coeff_Mul()
        if isinstance(factor, sy.log) and coefficient.is_Rational:
            powers.append(power(factor.args[0], coefficient))
        else:
            rest.append(term)
    return sy.Mul(sy.exp(sy.Add(*rest)), *powers)


def loggamma(z: sy.Expr) -> sy.Expr:
    return sy.loggamma(InertConstant(z) if z.is_Rational and z > _PLAIN_FACTORIAL else z)


def polygamma(order: sy.Expr, z: sy.Expr) -> sy.Expr:
    """At a long fraction, SymPy would write out a sum with as many terms."""
    if z.is_Rational and max(abs(z.p), z.q) > _PLAIN_HARMONIC and not (z.is_Integer and z < 0):
        z = sy.sign(z) * InertConstant(abs(z))
    return sy.polygamma(order, z)


def beta(a: sy.Expr, b: sy.Expr) -> sy.Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


def normal_cdf(z: sy.Expr) -> sy.Expr:
    return sy.erfc(-z / sy.sqrt(2)) / 2


_UNARY: dict[str, Callable[..., sy.Expr]] = {
    "exp": exp,
    "ln": sy.log,
    "log2": lambda z: sy.log(z, 2),
    "log10": lambda z: sy.log(z, 10),
    "log1p": lambda z: sy.log(1 + z),
    "expm1": lambda z: exp(z) - 1,
    "log_ratio": log_ratio,
    "sqrt": lambda z: power(z, sy.S.Half),
    "abs": Abs,
    "Abs": Abs,
    "Gamma": gamma,
    "gamma": gamma,
    "loggamma": loggamma,
    "erf": sy.erf,
    "erfc": sy.erfc,
    "Phi": normal_cdf,
    **{name: getattr(sy, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        prefix + name: getattr(sy, "a" + name)
        for prefix in ("a", "arc")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
}

# Each name gives the function and the numbers of arguments that it takes.
FUNCTIONS: dict[str, tuple[Callable[..., sy.Expr], range]] = {
    **{name: (function, range(1, 2)) for name, function in _UNARY.items()},
    "log": (sy.log, range(1, 3)),
    **dict.fromkeys(("Beta", "beta"), (beta, range(2, 3))),
    **dict.fromkeys(("min", "Min"), (Min, range(2, 11))),
    **dict.fromkeys(("max", "Max"), (Max, range(2, 11))),
    "hyperu": (hyperu, range(3, 4)),
}

_GUARDED: dict[type, Callable[..., sy.Expr]] = {
    sy.Pow: power,
    sy.exp: exp,
    **NODES,
    sy.loggamma: loggamma,
    sy.polygamma: polygamma,
}


def require_moderate(argument: sy.Expr) -> None:
    """Refuse a constant argument so large that a function of it could not be evaluated."""
    if argument.is_number and not argument.is_Atom:
        with working_precision(64):
            is_huge = abs(ball_of(argument)) > arb(10) ** limits.NUMBER_DIGITS
        if is_huge:
            raise InputError(f"a function's argument may not exceed 1e{limits.NUMBER_DIGITS}")


def rebuild(expr: sy.Expr, arguments: list[sy.Expr]) -> sy.Expr:
    """The same operation on new arguments, through the guards above."""
    spend(_STEPS_TO_REBUILD)
    if not (expr.is_Function or expr.is_Pow):
        return _GUARDED.get(expr.func, expr.func)(*arguments)
    # A power's base may be as large as it likes, since that costs only its logarithm.
    for argument in arguments[1:] if expr.is_Pow else arguments:
        require_moderate(argument)
    return guarded(_GUARDED.get(expr.func, expr.func)(*arguments))


def substitute(expr: sy.Expr, values: Mapping[sy.Expr, sy.Expr]) -> sy.Expr:
    """Replace symbols. Use this for users' numbers: `subs` can hang on a long decimal."""
    if expr in values:
        return values[expr]
    arguments = [substitute(argument, values) for argument in expr.args]
    unchanged = all(new is old for new, old in zip(arguments, expr.args, strict=True))
    return expr if unchanged else rebuild(expr, arguments)
