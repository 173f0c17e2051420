"""Ask z3 for a point that meets some conditions.

Rational functions, roots, abs, min and max are stated exactly. Any other function becomes an
unknown that obeys a few true laws, so "no such point" is a proof and a point is only a suspect.
"""

import gc
import operator
import time
from collections.abc import Iterable
from functools import cache, lru_cache, reduce
from threading import Event, Thread
from typing import Any, Literal

import sympy as sy
import z3
from flint import fmpq

from ...theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ...theory.formulas.constants import InertConstant
from ...theory.formulas.domains import stated_condition
from ...theory.formulas.functions import has_high_power, record_of, record_tree
from ...theory.formulas.records.record import Record
from ...theory.precision import working_precision
from ...theory.work import spend, untraced
from ..arithmetic.closed_forms import Point, ball_at, rational
from .laws import inside, of_power, same_sign, ties

_MOST_ROOT = 12
_MOST_POWER = 200
_LOW_POWER = 24
_MOST_TIED = 12  # Unknowns.
_MOST_BITS = 4_000
# z3's own count of its work, which keeps a verdict independent of the machine's load.
_WORK = 2_000_000
_MOST_SECONDS = 20  # Of processor time, as a backstop: a unit of work on huge numbers can be slow.
_STEPS_A_CALL, _STEPS_A_TERM = 10_000, 300
_SHARE_WITH_UNKNOWNS = 10
_NOT_FINITE = (sy.oo, -sy.oo, sy.zoo, sy.nan)
_COMPARE = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


@cache
def _laws(record: Record) -> tuple[dict[str, sy.Symbol], Condition]:
    """With its value v and each argument as an unknown."""
    names = {name: sy.Dummy(real=True) for name in ("v", *record.arguments.split())}
    return names, stated_condition(record_tree(record.laws), names) if record.laws else AllOf()


def _given(conditions: list[Any], law: Any) -> Any:
    return z3.Implies(z3.And(*conditions), law) if conditions else law


def solve(
    conditions: Iterable[Condition], integers: frozenset[sy.Symbol]
) -> Point | Literal["none", "unknown"]:
    """A suspect point, or "none" if there provably is no point."""
    together = AllOf(*conditions)
    return _solve(together, integers & together.names)


@lru_cache(maxsize=4096)
@untraced
def _solve(together: Condition, whole: frozenset[sy.Symbol]) -> Point | Literal["none", "unknown"]:
    conditions = [*together.args]
    # A high power is first left unknown: its laws often do, and multiplied out it stalls z3.
    is_high = has_high_power(together, _LOW_POWER)
    if is_high and _Translation(frozenset(), _LOW_POWER).solve(conditions) == "none":
        return "none"
    answer = _Translation(frozenset()).solve(conditions)
    if whole and answer != "none" and not _is_whole(answer, whole):
        return _Translation(whole).solve(conditions)
    return answer


def _checked(solver: Any) -> Any:
    is_done, last = Event(), time.process_time() + _MOST_SECONDS

    def watch() -> None:
        while not is_done.wait(1):
            if time.process_time() > last:
                solver.interrupt()

    watcher = Thread(target=watch, daemon=True)
    was_collecting = gc.isenabled()
    gc.disable()  # z3's objects may not be freed by another thread while it works.
    watcher.start()
    try:
        return solver.check()
    finally:
        is_done.set()
        watcher.join()
        if was_collecting:
            gc.enable()


def _is_whole(answer: Point | str, names: frozenset[sy.Symbol]) -> bool:
    return not isinstance(answer, str) and all(answer[x].is_Integer for x in names & answer.keys())


class _Translation:
    def __init__(self, integers: frozenset[sy.Symbol], most_power: int = _MOST_POWER) -> None:
        self.integers, self.most_power = integers, most_power
        self.unknowns: list[sy.Expr] = []
        self.known: dict[sy.Expr, Any] = {}
        self.laws: list[Any] = []

    def solve(self, conditions: list[Condition]) -> Point | Literal["none", "unknown"]:
        """The costlier laws come in only if the others leave a point."""
        stated = [*map(self.condition, conditions)]
        answer = self.check(stated)
        if isinstance(answer, str) or not 0 < len(self.unknowns) <= _MOST_TIED:
            return answer
        relations = AllOf(*conditions).relations()
        gaps = (r.gap for r in relations if not r.has(*_NOT_FINITE))
        more = [*ties([*self.unknowns], gaps, self.term)]
        return "none" if more and self.check(stated + more) == "none" else answer

    def check(self, stated: list[Any]) -> Point | Literal["none", "unknown"]:
        solver = z3.Solver() if self.integers else z3.Tactic("qfnra-nlsat").solver()
        solver.add(*stated, *self.laws)
        share = _SHARE_WITH_UNKNOWNS if any(u.free_symbols for u in self.unknowns) else 1
        solver.set(rlimit=_WORK // share)
        outcome = _checked(solver)
        spend(_WORK // share if outcome == z3.unknown else _STEPS_A_CALL)
        if outcome != z3.sat:
            return "none" if outcome == z3.unsat else "unknown"
        model, names = solver.model(), [x for x in self.known if x.is_Symbol]
        return {x: _number(model.eval(self.known[x], model_completion=True)) for x in names}

    def condition(self, condition: Condition) -> Any:
        if not isinstance(condition, Relation):
            join = z3.And if isinstance(condition, AllOf) else z3.Or
            return join(*map(self.condition, condition.args))
        if condition.has(*_NOT_FINITE):
            return z3.FreshBool()
        return _COMPARE[condition.op](self.term(condition.left), self.term(condition.right))

    def term(self, expr: sy.Expr) -> Any:
        if expr not in self.known:
            spend(_STEPS_A_TERM)
            self.known[expr] = self.exactly(expr)
        return self.known[expr]

    def exactly(self, expr: sy.Expr) -> Any:
        if expr.is_Rational:
            return z3.RealVal(str(fmpq(expr.p, expr.q)))
        if expr.is_Symbol:
            return z3.ToReal(z3.FreshInt()) if expr in self.integers else z3.FreshReal()
        if isinstance(expr, Cases):
            return z3.If(self.condition(expr.args[0]), *map(self.term, expr.args[1:]))
        parts = [self.term(part) for part in expr.args]
        match expr:
            case sy.Add() | sy.Mul():
                return reduce(operator.add if expr.is_Add else operator.mul, parts)
            case InertConstant():
                return parts[0]
            case sy.Abs():
                return z3.If(parts[0] < 0, -parts[0], parts[0])
            case sy.sign():
                return z3.If(parts[0] < 0, z3.Q(-1, 1), z3.If(parts[0] > 0, z3.Q(1, 1), z3.Q(0, 1)))
            case sy.Min() | sy.Max():
                beats = operator.lt if isinstance(expr, sy.Min) else operator.gt
                return reduce(lambda a, b: z3.If(beats(a, b), a, b), parts)
            case sy.Pow(exp=sy.Rational(p=p, q=q)) if (
                q <= _MOST_ROOT and abs(p) * q <= self.most_power
            ):
                return self.root(expr.base, p, q)
        return self.unknown(expr, parts)

    def root(self, base: sy.Expr, p: int, q: int) -> Any:
        u, v = self.term(base), z3.FreshReal()
        if p == 1 and q > 1:
            self.laws.append(z3.Implies(u >= 0, z3.And(v >= 0, z3.Product([v] * q) == u)))
            return v
        u = self.term(sy.Pow(base, sy.Rational(1, q), evaluate=False)) if q > 1 else u
        if p == -1 or (p < 0 and q > 1):
            self.laws.append(z3.Implies(u != 0, u * v == 1))
        elif p < 0:
            v = self.term(sy.Pow(base, -1, evaluate=False))
        return z3.Product([u if p > 0 else v] * abs(p))

    def unknown(self, expr: sy.Expr, parts: list[Any]) -> Any:
        self.unknowns.append(expr)
        is_whole = self.integers and isinstance(expr, sy.floor)
        v = z3.ToReal(z3.FreshInt()) if is_whole else z3.FreshReal()
        if expr.is_Pow:
            self.laws += of_power(expr, v, self.term)
        elif record_of(expr).node:
            self.obey(expr, v, parts)
        for other, w in list(self.known.items()):
            self.laws += self.between(expr, v, other, w)
        if not expr.free_symbols:
            with working_precision(64):
                ball = ball_at(expr, {})
                if ball.is_finite() and abs(ball.rad().man_exp()[1]) < _MOST_BITS:
                    lo, hi = (self.term(rational(end)) for end in (ball.lower(), ball.upper()))
                    self.laws += [lo <= v, v <= hi]
        return v

    def obey(self, call: sy.Expr, v: Any, parts: list[Any]) -> None:
        """State what the record says of the value v at these arguments."""
        record = record_of(call)
        names, laws = _laws(record)
        inner, defined = _Translation(frozenset()), inside(call, parts[-1])
        inner.known = dict(zip(names.values(), [v, *parts], strict=False))
        if record.laws:
            self.laws += [_given(defined, inner.condition(laws)), *inner.laws]
        if record.direction and record.point and len(parts) == 1:
            z, value = record.point
            ordered = same_sign(v - value, record.direction * (parts[0] - z))
            self.laws.append(_given(defined, ordered))

    def between(self, expr: sy.Expr, v: Any, other: sy.Expr, w: Any) -> list[Any]:
        """Laws that tie two unknowns together."""
        if {expr.func, other.func} == {sy.sin, sy.cos} and expr.args == other.args:
            return [v * v + w * w == 1]
        if isinstance(expr, sy.log) and isinstance(other, sy.exp):
            return self.between(other, w, expr, v)
        if isinstance(expr, sy.exp) and isinstance(other, sy.log):
            a, b = self.term(expr.args[0]), self.term(other.args[0])
            return [z3.Implies(b > 0, same_sign(v - b, a - w))]
        record = record_of(expr)
        if expr.func != other.func or not record.direction or len(expr.args) > 1:
            return []
        a, b = self.term(expr.args[0]), self.term(other.args[0])
        law = same_sign(v - w, a - b if record.direction > 0 else b - a)
        if isinstance(expr, sy.exp):
            return [law, z3.Implies(a + b == 0, v * w == 1)]
        return [_given(inside(expr, a) + inside(expr, b), law)]


def _number(value: Any) -> sy.Rational:
    value = value.approx(30) if z3.is_algebraic_value(value) else value
    fraction = fmpq(value.as_string())  # Python refuses to read a very long integer.
    return sy.Rational(int(fraction.p), int(fraction.q))
