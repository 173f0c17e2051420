"""Evaluate a SymPy expression in any arithmetic. `lambdify` would turn 1/3 into a float."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import sympy as sy

from ...theory.formulas.branches import head
from ...theory.formulas.constants import InertConstant
from ...theory.formulas.mixtures import Mixture
from ...theory.work import spend


class UnsupportedError(NotImplementedError):
    """The expression holds something that this arithmetic cannot evaluate."""


@dataclass(frozen=True)
class Arithmetic:
    """A number type with + * and /, described by what else it can do.

    `rational` takes a numerator and a denominator; `integer_power` a number and an int >= 2.
    `functions` is keyed by SymPy's class (`sy.exp`, `sy.Pow` for other powers) or by `sy.pi`.
    `steps` is the work of one operation.
    """

    rational: Callable[[int, int], Any]
    integer_power: Callable[[Any, int], Any]
    functions: Mapping[Any, Callable[..., Any]]
    steps: int = 5

    def with_functions(self, more: Mapping[Any, Callable[..., Any]]) -> "Arithmetic":
        return replace(self, functions={**self.functions, **more})


class Program:
    """Expressions as one straight-line program, in which a shared part is computed once.

    An input may be any subexpression, such as log(kappa), that the caller computes better itself.
    Constant parts are evaluated here, so build the program at the precision at which it will run.

    >>> from fractions import Fraction
    >>> x = sy.Symbol("x")
    >>> Program([x / 3 + 1 / x**2], [x], Arithmetic(Fraction, pow, {}))(Fraction(2))
    [Fraction(11, 12)]
    """

    def __init__(
        self, outputs: Sequence[sy.Expr], inputs: Sequence[sy.Expr], arithmetic: Arithmetic
    ) -> None:
        self._arithmetic = arithmetic
        self._slots = {expr: slot for slot, expr in enumerate(inputs)}
        self._constants: list[Any] = [None] * len(inputs)
        self._steps: list[tuple[int, Callable[..., Any], Callable[[list[Any]], Any]]] = []
        self._outputs = [self._slot(sy.sympify(expr, strict=True)) for expr in outputs]

    def __call__(self, *inputs: Any) -> list[Any]:
        spend(self._arithmetic.steps * len(self._steps))
        values = [*inputs, *self._constants[len(inputs) :]]
        for slot, operation, operands in self._steps:
            values[slot] = operation(*operands(values))
        return [values[slot] for slot in self._outputs]

    def _slot(self, expr: sy.Expr) -> int:
        if expr not in self._slots:
            operation, arguments = self._operation(expr)
            operands = [self._slot(argument) for argument in arguments]
            known = [self._constants[operand] for operand in operands]
            varies = any(value is None for value in known)
            self._slots[expr] = len(self._constants)
            self._constants.append(None if varies else operation(*known))
            if varies:
                places = operands if operands[1:] else [slice(operands[0], operands[0] + 1)]
                self._steps.append((self._slots[expr], operation, operator.itemgetter(*places)))
        return self._slots[expr]

    def _operation(self, expr: sy.Expr) -> tuple[Callable[..., Any], Sequence[sy.Expr]]:
        arithmetic = self._arithmetic
        if expr.is_Rational:
            return lambda: arithmetic.rational(int(expr.p), int(expr.q)), ()
        if isinstance(expr, InertConstant):
            return lambda value: value, expr.args
        if expr.is_Add or expr.is_Mul:
            binary = operator.add if expr.is_Add else operator.mul
            if len(expr.args) == 2:
                return binary, expr.args
            return lambda *parts: reduce(binary, parts), expr.args
        if expr.is_Pow and expr.exp.is_Integer:
            n = int(expr.exp)
            if n < 0:
                return operator.truediv, (sy.S.One, sy.Pow(expr.base, -n))
            return lambda base: arithmetic.integer_power(base, n), (expr.base,)
        key = expr if expr.is_Atom else Mixture if isinstance(expr, Mixture) else head(expr)
        arguments = getattr(expr, "operands", expr.args)
        if expr is sy.E:
            key, arguments = sy.exp, (sy.S.One,)
        if key not in arithmetic.functions:
            raise UnsupportedError(f"cannot evaluate {getattr(key, '__name__', key)}")
        function = arithmetic.functions[key]
        return partial(function, expr.integral) if key is Mixture else function, arguments
