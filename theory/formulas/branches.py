"""Functions with branches or signs, as nodes that SymPy cannot rewrite.

SymPy's own drop nested arguments of min and max, allow for complex values in abs, and give Gamma a
wrong sign. Each class here replaces those rules with exact ones, and keeps the name, so that it
prints and is recognised as SymPy's is.
"""

from typing import Any

import sympy as sy
from sympy.core.cache import cacheit

from ..precision import working_precision
from . import reals
from .constants import Enclosed, ball_of, strict_sign
from .integers import whole_part

PLAIN_FACTORIAL = 1000
_FLOOR_BITS = (128, 4096)


class Abs(Enclosed, sy.Abs):  # type: ignore[misc]
    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        if (way := strict_sign(z)) is not None:
            return way * z
        if z.is_Atom and z.is_number:  # Not a real one.
            return sy.nan
        factor, rest = z.as_coeff_Mul()
        if factor != 1:
            return abs(factor) * cls(rest)
        return cls(-z) if z.is_Add and z.could_extract_minus_sign() else None

    def _eval_derivative(self, x: sy.Symbol) -> sy.Expr:
        return sign(self.args[0]) * self.args[0].diff(x)


class _Whole:
    """Its values are integers, which only `integers` may know."""

    def _eval_is_integer(self) -> None:
        return None


class sign(Enclosed, _Whole, sy.sign):  # type: ignore[misc]
    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        way = strict_sign(z)
        return None if way is None else sy.Integer(way)

    def _eval_power(self, exponent: sy.Expr) -> None:
        """SymPy would square it to 1, on its own word that the argument is not 0."""

    def _eval_derivative(self, x: sy.Symbol) -> sy.Expr:
        return 2 * self.args[0].diff(x) * sy.DiracDelta(self.args[0])


class floor(Enclosed, _Whole, sy.floor):  # type: ignore[misc]
    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        if z.is_Rational or z in (sy.oo, -sy.oo):
            return sy.floor(z)
        if z.free_symbols:
            whole = whole_part(z)
            return None if whole == 0 else whole + cls(z - whole)
        for bits in _FLOOR_BITS:
            with working_precision(bits):
                if (n := reals.whole(ball_of(z).floor())) is not None:
                    return sy.Integer(n)
        return None


class gamma(Enclosed, sy.gamma):  # type: ignore[misc]
    @classmethod
    def eval(cls, z: sy.Expr) -> sy.Expr | None:
        if z.is_Integer and z <= 0:
            return sy.zoo
        is_plain = z.is_Rational and z.q <= 2 and abs(z) <= PLAIN_FACTORIAL
        return sy.gamma(z) if is_plain or z is sy.oo else None

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None


class _Extreme:
    way: int  # 1 for the greatest, and -1 for the least.

    @cacheit  # type: ignore[untyped-decorator]
    def __new__(cls: Any, *arguments: Any, **options: Any) -> Any:
        """Only constants are compared."""
        parts: list[sy.Expr] = []
        for argument in map(sy.S, arguments):
            for new in argument.args if isinstance(argument, cls) else [argument]:
                leads = [cls._lead(new, old) for old in parts]
                if not {0, -1} & set(leads):
                    parts = [old for old, lead in zip(parts, leads, strict=True) if lead is None]
                    parts.append(new)
        if len(parts) == 1:
            return parts[0]
        self = sy.Expr.__new__(cls, *sy.ordered(parts))
        self._argset = frozenset(parts)
        return self

    @classmethod
    def _lead(cls, new: sy.Expr, old: sy.Expr) -> int | None:
        if new == old:
            return 0
        for side, value in ((1, new), (-1, old)):
            if value in (sy.oo, -sy.oo):
                return side * cls.way * int(sy.sign(value))
        return None if new.free_symbols or old.free_symbols else strict_sign(cls.way * (new - old))

    def lead(self: Any, index: int) -> sy.Expr:
        """Positive where this argument beats all the later ones."""
        return self.way * (self.args[index] - self.func(*self.args[index + 1 :]))

    def share(self: Any, index: int, step: Any) -> sy.Expr:
        """The weight of an argument's slope. The weights add up to 1, however many are tied."""
        wins = step(self.lead(index)) if index < len(self.args) - 1 else sy.S.One
        return sy.Mul(wins, *(step(-self.lead(earlier)) for earlier in range(index)))

    def fdiff(self, argindex: int) -> sy.Expr:
        return self.share(argindex - 1, sy.Heaviside)


class Max(_Extreme, sy.Max):  # type: ignore[misc]
    way = 1


class Min(_Extreme, sy.Min):  # type: ignore[misc]
    way = -1


# By SymPy's class.
NODES: dict[type, type] = {node.__bases__[-1]: node for node in (Abs, sign, floor, gamma, Max, Min)}
_HEADS = {node: theirs for theirs, node in NODES.items()}


def head(expr: sy.Expr) -> Any:
    """The key of an operation in a table: SymPy's class, also where the node is ours."""
    return _HEADS.get(expr.func, expr.func)
