"""Where an operation is defined. SymPy forgets: it turns x/x into 1 and sqrt(x)^2 into x."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy as sy

from .branches import Max, Min, floor, sign
from .conditions import AllOf, AnyOf, Cases, Condition, Relation
from .functions import has_high_power, power, rebuild, record_of, record_tree, stated, term_of
from .integers import is_whole_valued, whole_part
from .symbols import Term
from .syntax import Node

STEPS = (sy.floor, sy.sign, sy.Heaviside, Cases)


def is_whole(z: sy.Expr) -> Relation:
    return Relation("==", z, floor(z))


def at_integers(expr: Any, names: Iterable[sy.Symbol]) -> Any:
    """Use what holds where these names are integers.

    >>> n = sy.Symbol("n", real=True)
    >>> at_integers(floor(n * (n + 1) / 2) + sy.cos(3 * sy.pi * n), [n])
    (-1)**n + n*(n + 1)/2
    """
    return _at_integers(expr, frozenset(names))


@lru_cache(maxsize=8192)
def _at_integers(expr: Any, names: frozenset[sy.Symbol]) -> Any:
    if not expr.has(*names, sy.floor, sy.sign):
        return expr
    parts = [_at_integers(part, names) for part in expr.args]
    expr = expr if parts == [*expr.args] else rebuild(expr, parts)
    match expr:
        case sy.floor(args=(z,)) if (whole := whole_part(z, names)) != 0:
            return whole + floor(z - whole)
        case sy.sin() | sy.cos() | sy.tan():
            terms = sy.Add.make_args(sy.expand_mul(expr.args[0] / sy.pi))
            if (turns := whole_part(sy.Add(*terms), names)).free_symbols:
                rest = rebuild(expr, [sy.expand_mul(sy.pi * (sy.Add(*terms) - turns))])
                return rest if isinstance(expr, sy.tan) else _alternating(turns, names) * rest
        case sy.Pow(base=base, exp=n) if base == -1:
            return _alternating(n, names)
        case sy.Pow(base=base, exp=n) if n.free_symbols and is_whole_valued(n, names):
            if base.is_Pow:
                return _at_integers(power(base.base, base.exp * n), names)
            if base.could_extract_minus_sign() and (way := _alternating(n, names)).is_Integer:
                return way * power(-base, n)
    return expr


def _alternating(n: sy.Expr, names: frozenset[sy.Symbol]) -> sy.Expr:
    """(-1)^n, with the even part of n left out."""
    spread = n if has_high_power(n) else sy.expand(n)
    if not is_whole_valued(spread, names):
        return power(sy.S.NegativeOne, n)
    terms = [term.as_coeff_Mul() for term in sy.Add.make_args(spread)]
    rest = sy.Add(*((c % 2 if is_whole_valued(g, names) else c) * g for c, g in terms))
    return power(sy.S.NegativeOne, rest - 2 * whole_part(rest / 2, names))


def stated_condition(tree: Node, names: Mapping[str, sy.Expr]) -> Condition:
    """From a record's text."""
    if tree.kind != "relation":
        parts = (stated_condition(child, names) for child in tree.children)
        return {"and": AllOf, "or": AnyOf}[tree.kind](*parts)
    sides = pairwise(term_of(child, names) for child in tree.children)
    return AllOf(*(Relation(op, *pair) for op, pair in zip(tree.text.split(), sides, strict=True)))


def by_rules(
    rules: Iterable[str], call: sy.Expr, holds: Callable[[Condition], bool | None], **more: sy.Expr
) -> sy.Expr | None:
    """The first of a record's formulas whose condition holds, at the arguments of this call."""
    names = record_of(call).named(call.args)
    for formula, _, condition in (rule.partition(" if ") for rule in rules):
        if not condition or holds(stated_condition(record_tree(condition), names)):
            return stated(formula, call, **more)
    return None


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


def own_domain(expr: sy.Expr) -> list[Condition]:
    """What the outermost operation needs."""
    if expr.is_Pow:
        return [power_domain(*expr.args)]
    record = record_of(expr)
    needs: list[Condition] = []
    above, below = (">=", "<=") if record.is_closed else (">", "<")
    if record.lo is not None and record.hi is not None:
        z = expr.args[-1]
        needs.append(AllOf(Relation(below, record.lo, z), Relation(below, z, record.hi)))
    elif record.lo is not None:
        needs.append(Relation(above, expr.args[-1], record.lo))
    elif record.hi is not None:
        needs.append(Relation(below, expr.args[-1], record.hi))
    if record.poles:
        needs.append(Relation("!=", stated(record.poles, expr)))
    if record.gamma_poles:
        z = stated(record.gamma_poles, expr)
        needs.append(AnyOf(Relation(">", z), is_whole(z).negated()))
    return needs + further_needs(expr)


def further_needs(call: sy.Expr) -> list[Condition]:
    """Its record's `needs`, less what fractions among the arguments settle."""
    if not (record := record_of(call)).needs:
        return []
    need = _pruned(stated_condition(record_tree(record.needs), record.named(call.args)))
    return list(need.args) if isinstance(need, AllOf) else [need]


def _pruned(condition: Condition) -> Condition:
    truth = condition.decided(_fraction_sign)
    if truth or isinstance(condition, Relation):
        return AllOf() if truth else condition
    if truth is False:  # The parts say why.
        return condition
    parts = [_pruned(part) for part in condition.args]
    rest = [part for part in parts if part.decided(_fraction_sign) is None]
    return rest[0] if len(rest) == 1 else type(condition)(*rest)


def _fraction_sign(relation: Relation) -> int | None:
    return int(sy.sign(relation.gap)) if relation.gap.is_Rational else None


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
    return [condition for part in expr.args for condition in domain(part)] + own_domain(expr)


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
        case sy.Function() if record_of(expr).breaks:
            found.append(stated(record_of(expr).breaks, expr))
        case sy.Function() if record_of(expr).is_closed:
            found += record_of(expr).margins(expr.args[-1])
        case sy.floor():
            found.append(sy.sin(sy.pi * expr.args[0]))
        case sy.Min() | sy.Max():
            found += [a - b for i, a in enumerate(expr.args) for b in expr.args[:i]]
        case Relation():
            found.append(expr.gap)
    return [kink for kink in dict.fromkeys(found) if kink.has(x)]


@lru_cache(maxsize=8192)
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
    if record_of(expr).derivative and index == len(others):
        return stated(record_of(expr).derivative, expr)
    slope = expr.fdiff(index + 1)
    if slope.has(sy.Derivative):
        raise ValueError(f"{expr.func} can be differentiated only in its last argument")
    return slope
