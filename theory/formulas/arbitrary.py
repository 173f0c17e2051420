"""The value of a function of which only some properties are known."""

from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType
from typing import Any

import sympy as sy

from .conditions import AllOf
from .domains import derivative
from .functions import rebuild
from .terms import Binder, Eventually, Slope, terms_in

Z = sy.Dummy("z", dummy_index=0, real=True)  # The argument, in a formula that defines a function.


class Arbitrary(sy.Function):  # type: ignore[misc]
    """(name, order, z): a derivative at z. The name is a symbol, so this is never a constant."""

    is_real = True

    @classmethod
    def of(cls, name: str, z: sy.Expr) -> "Arbitrary":
        return cls(function_name(name), 0, z)

    @property
    def function(self) -> sy.Symbol:
        return self.args[0]

    @property
    def order(self) -> int:
        return int(self.args[1])

    @property
    def place(self) -> sy.Expr:
        return self.args[2]

    def at(self, z: sy.Expr) -> "Arbitrary":
        return Arbitrary(self.function, self.order, z)

    def fdiff(self, argindex: int = 3) -> sy.Expr:
        return Arbitrary(self.function, self.order + 1, self.place)

    def _sympystr(self, printer: Any) -> str:
        primes = "'" * self.order
        return f"{self.function.name}{primes}({printer._print(self.place)})"


def function_name(name: str) -> sy.Symbol:
    """Unlike a claim's variables it is not declared real, so the two never clash."""
    return sy.Symbol(name)


def calls_in(f: sy.Basic) -> list[Arbitrary]:
    return list(sy.ordered(f.atoms(Arbitrary)))


def instance(
    f: sy.Basic,
    values: Mapping[sy.Expr, sy.Expr],
    bodies: Mapping[sy.Symbol, sy.Expr] = MappingProxyType({}),
) -> Any:
    """Names get their values and functions their bodies, in Z, all at once. Nothing is captured.

    >>> x = sy.Symbol("x", real=True)
    >>> instance(Arbitrary.of("f", x).fdiff(), {x: 2 * x}, {function_name("f"): Z**3})
    12*x**2
    """
    if f in values or f.is_Atom or not f.free_symbols & {*values, *bodies}:
        return values.get(f, f)
    if isinstance(f, Binder) and not isinstance(f, Eventually):
        x = sy.Dummy(f.args[1].name, real=True)
        body, _, *others = (instance(part, {**values, f.args[1]: x}, bodies) for part in f.args)
        return f.over(body, x, *others)
    parts = [instance(part, values, bodies) for part in f.args]
    if not (isinstance(f, Arbitrary) and f.function in bodies):
        return rebuild(f, parts)
    body = bodies[f.function]
    if f.order and any(Z in term.free_symbols for term in terms_in(body)):
        for _ in range(f.order):
            body = Slope.over(body, Z, AllOf(), Z)
    else:
        body = reduce(derivative, [Z] * f.order, body)
    return instance(body, {Z: parts[2]})
