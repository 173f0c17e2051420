"""The records' functions in SymPy, guarded where it would compute a huge number."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import sympy as sy
from flint import arb

from .. import limits
from ..errors import InputError
from ..precision import working_precision
from ..work import spend
from .branches import NODES, PLAIN_FACTORIAL, Abs, head
from .constants import Enclosed, InertConstant, UnsignedConstant, ball_of, guarded
from .records import BY_NAME, RECORDS
from .records.record import Record
from .records.record import record_tree as record_tree
from .symbols import terms_in
from .syntax import Node

_MOST_BITS = limits.NUMBER_DIGITS * 10 // 3
_PLAIN_ROOT = 12
_PLAIN_HARMONIC = 100
_STEPS_TO_REBUILD = 300
_REMEMBERED = 2**14


def bits(number: sy.Rational) -> int:
    return int(max(abs(number.p), number.q).bit_length())


def has_high_power(expr: sy.Expr, most: int = 24) -> bool:
    """Whether multiplying it out could take long."""
    return any(p.exp.is_Rational and abs(p.exp) > most for p in expr.atoms(sy.Pow))


def _is_costly(base: sy.Expr, exponent: sy.Rational) -> bool:
    if not base.is_Rational or base.p in (0, base.q, -base.q):
        return False
    return bool(exponent.q > _PLAIN_ROOT or bits(base) * abs(exponent.p) > _MOST_BITS)


def _misleads_zero(exponent: sy.Expr) -> bool:
    """SymPy turns 0^(-x) into a power of infinity, and holds exp(term) > 0 even at -oo."""
    return bool(terms_in(exponent) or exponent.could_extract_minus_sign())


@lru_cache(maxsize=_REMEMBERED, typed=True)
def power(base: sy.Expr, exponent: sy.Expr) -> sy.Expr:
    """base^exponent, leaving a power of a number unevaluated when it would be huge.

    >>> power(sy.Integer(12), sy.Rational("0.123456789"))
    (12)**(123456789/1000000000)
    """
    if base is sy.E:
        return exp(exponent)
    if base == 0 and not exponent.is_number and _misleads_zero(exponent):
        base = UnsignedConstant(base)
    if (
        base.is_Rational
        and base.q > 1 < base.p
        and exponent.is_positive
        and not exponent.is_Rational
    ):
        # SymPy holds that such a power is never whole, and so that 1.5^exp(x) - 2 is never 0.
        return power(sy.Integer(base.p), exponent) * power(sy.Integer(base.q), -exponent)
    constant = exponent.as_coeff_Add()[0]
    if constant.is_Rational and (base.is_Rational or base.is_Mul or base.is_Pow):
        factors = []
        for factor in sy.Mul.make_args(base):
            number, inner = (factor, sy.S.One) if factor.is_Rational else factor.as_base_exp()
            if inner.is_Rational and _is_costly(number, inner * constant):
                factor = (sy.sign(number) * InertConstant(abs(number))) ** inner
            factors.append(factor)
        base = sy.Mul(*factors)
    try:
        result = base**exponent
    except ValueError:  # SymPy's cache of prime factors refuses some that it finds itself.
        number, rest = base.as_coeff_Mul(rational=True)
        result = (InertConstant(abs(number)) * sy.sign(number) * rest) ** exponent
    if not exponent.is_Integer:  # SymPy writes sqrt(x^2) with an abs of its own.
        result = result.replace(lambda part: part.func is sy.Abs, lambda part: Abs(*part.args))
    return guarded(result)


@lru_cache(maxsize=_REMEMBERED, typed=True)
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
    return sy.loggamma(InertConstant(z) if z.is_Rational and z > PLAIN_FACTORIAL else z)


def polygamma(order: sy.Expr, z: sy.Expr) -> sy.Expr:
    """At a long fraction, SymPy would write out a sum with as many terms."""
    if order.is_Rational and not (order.is_Integer and order.p >= 0):
        return sy.nan
    is_plain = order.is_Integer and order.p <= _PLAIN_HARMONIC
    is_long = z.is_Rational and (max(abs(z.p), z.q) > _PLAIN_HARMONIC or not is_plain)
    if is_long and not (z.is_Integer and z <= 0):
        z = sy.sign(z) * InertConstant(abs(z))
    return sy.polygamma(order, z).replace(sy.zeta, partial(_call, BY_NAME["zeta"]))


class RecordedFunction(Enclosed, sy.Function):  # type: ignore[misc]
    """A node of our own, of which SymPy knows only what its record says."""

    @classmethod
    def eval(cls, *arguments: sy.Expr) -> sy.Expr | None:
        point = BY_NAME[cls.__name__].point
        return sy.Integer(point[1]) if point and arguments[-1] == point[0] else None

    def fdiff(self, argindex: int = 1) -> sy.Expr:
        slope = record_of(self).derivative
        is_known = slope and argindex == len(self.args)
        return stated(slope, self) if is_known else super().fdiff(argindex)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        """SymPy's printer would take it for its own function of the same name."""
        record = record_of(self)
        if not record.latex:
            return str(printer._print_Function(self, exp))
        text = record.latex.format(**record.named(map(printer._print, self.args)))
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _eval_is_positive(self) -> bool | None:
        record = record_of(self)
        signs = [record.named(self.args)[name].is_positive for name in record.positive.split()]
        return True if signs and all(signs) and all(part.is_real for part in self.args) else None

    def _eval_is_extended_real(self) -> bool | None:
        is_unrestricted = not (record_of(self).margins(0) or record_of(self).needs)
        return True if is_unrestricted and all(part.is_real for part in self.args) else None


# Pickle finds them in `special`.
OWN_NODES: dict[str, Any] = {
    r.node: type(r.node, (RecordedFunction,), {"__module__": f"{__package__}.special"})
    for r in RECORDS
    if r.node and not r.is_sympys
}
_CLASSES = {r.node: getattr(sy, r.node) for r in RECORDS if r.is_sympys} | OWN_NODES
# By the key that `head` gives.
NODE_RECORDS: dict[Any, Record] = {node: BY_NAME[name] for name, node in _CLASSES.items()}
_NOTHING_KNOWN = Record()

_AGAINST_HUGE = {sy.Pow: power, sy.exp: exp, sy.loggamma: loggamma, sy.polygamma: polygamma}
_GUARDED: dict[type, Any] = {**_AGAINST_HUGE, **NODES}


def record_of(expr: sy.Basic) -> Record:
    """Of its outermost operation; an empty record if that is no function of ours."""
    return NODE_RECORDS.get(head(expr), _NOTHING_KNOWN)


def stated(text: str, call: sy.Expr, **more: sy.Expr) -> sy.Expr:
    """A formula from a record, at the arguments of this call."""
    return term_of(record_tree(text), record_of(call).named(call.args) | more)


def term_of(tree: Node, names: Mapping[str, sy.Expr]) -> sy.Expr:
    """For the records' own text. Users' text goes through the checks in `build`."""
    if tree.kind == "number":
        return sy.Rational(tree.text)
    if tree.kind == "name":
        return sy.pi if tree.text == "pi" else names[tree.text]
    parts = [term_of(child, names) for child in tree.children]
    if tree.kind == "call":
        return _call(BY_NAME[tree.text], *parts)
    return OPERATIONS[tree.kind](*parts)


def _call(record: Record, *arguments: sy.Expr) -> sy.Expr:
    if record.with_one_more and len(arguments) == record.counts[-1]:
        record = record.with_one_more
    if record.means:
        return term_of(record_tree(record.means), record.named(arguments))
    node = _CLASSES[record.node]
    return _GUARDED.get(node, node)(*arguments)


OPERATIONS: dict[str, Callable[..., sy.Expr]] = {
    "sum": sy.Add, "product": sy.Mul, "power": power, "negate": lambda z: -z,
    "invert": lambda z: z**-1,
}  # fmt: skip
# Each name that can be typed gives the function, and the numbers of arguments that it takes.
FUNCTIONS: dict[str, tuple[Callable[..., sy.Expr], range]] = {
    name: (partial(_call, r), r.counts) for r in RECORDS for name in r.names.split()
}
beta = partial(_call, BY_NAME["beta"])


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
    return _built(expr.func, *arguments)


@lru_cache(maxsize=_REMEMBERED, typed=True)
def _built(operation: Any, *arguments: sy.Expr) -> sy.Expr:
    """An object that is used again keeps the signs that SymPy has found for it."""
    if not (operation.is_Function or operation.is_Pow):
        return _GUARDED.get(operation, operation)(*arguments)
    # A power's base may be as large as it likes, since that costs only its logarithm.
    for argument in arguments[1:] if operation.is_Pow else arguments:
        require_moderate(argument)
    return guarded(_GUARDED.get(operation, operation)(*arguments))


def substitute(expr: sy.Expr, values: Mapping[sy.Expr, sy.Expr]) -> sy.Expr:
    """Replace symbols. Use this for users' numbers: `subs` can hang on a long decimal."""
    if expr in values:
        return values[expr]
    if _parts(expr).isdisjoint(values):
        return expr
    arguments = [substitute(argument, values) for argument in expr.args]
    unchanged = all(new is old for new, old in zip(arguments, expr.args, strict=True))
    return expr if unchanged else rebuild(expr, arguments)


@lru_cache(maxsize=_REMEMBERED)
def _parts(expr: sy.Basic) -> frozenset[sy.Basic]:
    return frozenset(expr.args).union(*map(_parts, expr.args))
