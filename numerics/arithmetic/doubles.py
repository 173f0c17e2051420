"""Arrays of doubles that carry an estimate of their own error, and a scale against overflow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import sympy as sy
from numpy.typing import NDArray

from ...theory.formulas.functions import NODE_RECORDS
from ...theory.formulas.mixtures import Mixture
from ...theory.formulas.special import log1p, log_ratio
from .program import Arithmetic

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

EPS = 2.0**-53
TINY = 2.0**-1070  # What an underflow may lose.
_PLAIN_RANGE = 1e100


def quiet() -> np.errstate:
    """Overflow and NaN are found through the error estimates, so NumPy need not warn of them."""
    return np.errstate(all="ignore")


def in_chunks(array: Any, most: int) -> list[Any]:
    """Nearly equal parts; none for an empty array."""
    return np.array_split(array, -(-len(array) // most)) if len(array) else []


@dataclass(slots=True)
class TrackedDouble:
    """(value +- error) * exp(shift). The shift is a whole number, so that adding shifts is exact.

    Errors are propagated to first order. They are estimates, not enclosures.
    """

    value: Any
    error: Any = 0.0
    shift: Any = 0.0

    @classmethod
    def rounded(cls, value: Any, error: Any = 0.0, shift: Any = 0.0) -> "TrackedDouble":
        return cls(value, error + (EPS * abs(value) + TINY), shift)

    @classmethod
    def of_any_size(cls, value: Array) -> "TrackedDouble":
        """Exact doubles, scaled so that a product of a few cannot leave the range."""
        size = abs(value)
        is_extreme = (size > _PLAIN_RANGE) | ((size < 1 / _PLAIN_RANGE) & (size > 0))
        if not is_extreme.any():
            return cls(value)
        return cls(value).at_shift(np.where(is_extreme, np.rint(np.log(size)), 0.0))

    def at_shift(self, shift: Any) -> "TrackedDouble":
        """The same number on another scale."""
        if isinstance(shift, float) and isinstance(self.shift, float) and shift == self.shift:
            return self
        root = np.exp((self.shift - shift) / 2)
        value = self.value * root * root
        return TrackedDouble.rounded(value, self.error * root * root + 2 * EPS * abs(value), shift)

    def plain(self) -> "TrackedDouble":
        return self.at_shift(0.0)

    def __getitem__(self, index: Any) -> "TrackedDouble":
        return TrackedDouble(self.value[index], self.error[index], self.shift[index])

    def __setitem__(self, index: Any, x: "TrackedDouble") -> None:
        self.value[index], self.error[index], self.shift[index] = x.value, x.error, x.shift

    def __add__(self, other: "TrackedDouble") -> "TrackedDouble":
        shift = np.maximum(self.shift, other.shift)
        x, y = self.at_shift(shift), other.at_shift(shift)
        return TrackedDouble.rounded(x.value + y.value, x.error + y.error, shift)

    def __mul__(self, other: "TrackedDouble") -> "TrackedDouble":
        error = self.error * (abs(other.value) + other.error) + other.error * abs(self.value)
        return TrackedDouble.rounded(self.value * other.value, error, self.shift + other.shift)

    def __truediv__(self, other: "TrackedDouble") -> "TrackedDouble":
        value = self.value / other.value
        error = (self.error + other.error * abs(value)) / _clearance(other)
        return TrackedDouble.rounded(value, error, self.shift - other.shift)


def _clearance(x: TrackedDouble) -> Any:
    """The least that |x| may be."""
    return np.maximum(abs(x.value) - x.error, 0.0)


def _rational(numerator: int, denominator: int) -> TrackedDouble:
    if abs(numerator.bit_length() - denominator.bit_length()) < 1000:
        value = np.float64(numerator / denominator)
        is_exact = value.as_integer_ratio() == (numerator, denominator)
        return TrackedDouble(value) if is_exact else TrackedDouble.rounded(value)
    shift = round(math.log(abs(numerator)) - math.log(denominator))
    scaled = sy.Rational(numerator, denominator) * sy.exp(-shift)
    return TrackedDouble.rounded(np.float64(scaled.evalf(20)), shift=float(shift))


def _is_extreme_constant(value: Any) -> bool:
    return np.ndim(value) == 0 and not 1e-300 < value < 1e300


def _integer_power(x: TrackedDouble, n: int) -> TrackedDouble:
    if _is_extreme_constant(x.value**n) and x.value > 0:
        return _exp(_log_abs(x) * _rational(n, 1))
    error = n * x.error * (abs(x.value) + x.error) ** (n - 1)
    return TrackedDouble.rounded(x.value**n, error, n * x.shift)


def _power(base: TrackedDouble, exponent: TrackedDouble) -> TrackedDouble:
    x, y = base.plain(), exponent.plain()
    value = x.value**y.value
    if _is_extreme_constant(value) and base.value > 0:
        return _exp(_log_abs(base) * exponent)
    relative = abs(y.value) * x.error / _clearance(x) + y.error * abs(np.log(x.value))
    return TrackedDouble.rounded(value, np.where(value == 0, x.error**y.value, value * relative))


def _log_abs(x: TrackedDouble) -> TrackedDouble:
    return TrackedDouble.rounded(np.log(abs(x.value)) + x.shift, x.error / _clearance(x))


def _exp(argument: TrackedDouble) -> TrackedDouble:
    x = argument.plain()
    shift = np.rint(x.value) if _is_extreme_constant(np.exp(x.value)) else 0.0
    rest = x.value - shift
    return TrackedDouble.rounded(np.exp(rest), np.exp(rest + x.error) * x.error, shift)


def _smooth(function: Callable[..., Any], argument: TrackedDouble, ulps: int = 1) -> TrackedDouble:
    """The slope is measured over a step wider than the error, so that rounding cannot hide it."""
    x = argument.plain()
    value, step = function(x.value), 64 * x.error
    change = np.maximum(*(abs(function(x.value + way * step) - value) for way in (-1, 1)))
    error = change / 64 + ulps * EPS * abs(value)
    return TrackedDouble.rounded(value, np.where(x.error > 2.0**-10, np.inf, error))


def _log_ratio(argument: TrackedDouble) -> TrackedDouble:
    z = argument.plain()
    value = np.where(z.value == 1, 1.0, np.log(z.value) / (z.value - 1))
    return TrackedDouble.rounded(value, value * (z.error / _clearance(z) + 2 * EPS))  # |z f'| < f.


def _log1p(argument: TrackedDouble) -> TrackedDouble:
    x = argument.plain()
    clearance = np.maximum(1 + x.value - x.error, 0.0)
    return TrackedDouble.rounded(np.log1p(x.value), x.error / clearance)


def _extreme(pick: Callable[[Any, Any], Any], *arguments: TrackedDouble) -> TrackedDouble:
    plain = [argument.plain() for argument in arguments]
    return TrackedDouble(reduce(pick, (x.value for x in plain)), sum(x.error for x in plain))


def _sign(argument: TrackedDouble) -> TrackedDouble:
    return TrackedDouble(np.sign(argument.value), np.where(_clearance(argument) == 0, 2.0, 0.0))


def _step(argument: TrackedDouble, *_: TrackedDouble) -> TrackedDouble:
    sign = _sign(argument)
    return TrackedDouble((1 + sign.value) / 2, sign.error / 2)


def _unknown(*arguments: TrackedDouble) -> TrackedDouble:
    """For functions with no accurate version in doubles. The caller turns to ball arithmetic."""
    return TrackedDouble(np.nan * sum(x.value for x in arguments), np.inf)


def _from_record(entry: str | Callable[[float], float]) -> Callable[..., TrackedDouble]:
    if isinstance(entry, str):
        return partial(_smooth, getattr(np, entry)) if entry else _unknown

    def guarded(x: float) -> float:
        try:
            return entry(x)
        except (OverflowError, ValueError):
            return math.nan

    return partial(_smooth, np.vectorize(guarded, otypes=[float]), ulps=16)


# Its `log` is log|z|, so that the logarithm of a positive product may be taken factor by factor.
DOUBLES = Arithmetic(
    _rational,
    _integer_power,
    {
        **{node: _from_record(r.doubles) for node, r in NODE_RECORDS.items() if r.mpmath},
        Mixture: lambda integral, z: _unknown(z),
        sy.cot: partial(_smooth, lambda z: 1 / np.tan(z)),
        # The rest carry their errors by rules of their own.
        sy.pi: lambda: TrackedDouble.rounded(np.float64(math.pi)),
        sy.Pow: _power,
        sy.exp: _exp,
        sy.log: _log_abs,
        log1p: _log1p,
        log_ratio: _log_ratio,
        sy.Abs: lambda x: TrackedDouble(abs(x.value), x.error, x.shift),
        sy.Min: partial(_extreme, np.minimum),
        sy.Max: partial(_extreme, np.maximum),
        sy.Heaviside: _step,
        sy.sign: _sign,
    },
)
NOT_IN_DOUBLES = (Mixture, *(node for node, f in DOUBLES.functions.items() if f is _unknown))
