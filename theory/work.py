"""Give up on one line of attack after so much work, and keep what the others have found.

Work is counted in steps, so that a verdict does not depend on the machine or its load. A step is
about one Python call, and a second holds a few million. Our own loops report theirs by `spend`.
SymPy reports nothing, so its calls are counted by Python's tracing, which halves its speed.
"""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import wraps
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any, ParamSpec, TypeVar

MILLION = 10**6
_BATCH = 256  # Of traced calls, between reports.
_STEPS_BETWEEN_LOOKS = 4_000
# These functions of SymPy's can fill the memory without making a call.
_WITHOUT_CALLS = frozenset({"_eval_power", "multinomial_coefficients"})

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Tracer = Callable[[FrameType, str, Any], Any]


@dataclass(eq=False)
class Allowance:
    """It ends at a count of steps, or at a reading of this thread's processor time."""

    last_step: float = math.inf
    last_second: float = math.inf
    ran_out: bool = False


class _UsedUp(BaseException):
    """Not an Exception, so that no library's handler swallows it."""


class _Meter(threading.local):
    def __init__(self) -> None:
        self.allowances: list[Allowance] = []
        self.spent = self.next_look = 0
        self.count_call = _call_counter()


def spend(steps: int) -> None:
    """Report work. If an allowance is used up, this leaves its block."""
    if allowance := _used_up(steps):
        raise _UsedUp(allowance)


def _used_up(steps: int) -> Allowance | None:
    """The outermost, after these steps."""
    meter = _meter
    if not meter.allowances:
        return None
    meter.spent += steps
    if meter.spent >= meter.next_look:
        meter.next_look, now = meter.spent, time.thread_time()
        for allowance in meter.allowances:
            if meter.spent > allowance.last_step or now > allowance.last_second:
                return allowance
        meter.next_look += _STEPS_BETWEEN_LOOKS
    return None


def at_most(steps: float = math.inf, *, traced: bool = True) -> AbstractContextManager[Allowance]:
    """Leave the block quietly after so many steps. Unless `traced`, only `spend` counts.

    >>> import sympy as sy
    >>> with at_most(10_000) as allowance:
    ...     sy.expand(sum(sy.symbols("a:z")) ** 9)
    >>> allowance.ran_out
    True
    """
    return _block(Allowance(last_step=_meter.spent + steps), traced)


def untraced(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For one that reports its own work, and leaves SymPy no room to run away."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if sys.gettrace() is not _meter.count_call:
            return function(*arguments, **keywords)
        with at_most(traced=False):
            return function(*arguments, **keywords)

    return call


def backstop(seconds: float) -> AbstractContextManager[Allowance]:
    """Leave the block quietly at the first `spend` after so much processor time."""
    allowance = Allowance(last_second=time.thread_time() + seconds)
    return _block(allowance, traced=sys.gettrace() is _meter.count_call)


@contextmanager
def _block(allowance: Allowance, traced: bool) -> Iterator[Allowance]:
    tracer = sys.gettrace()
    _meter.allowances.append(allowance)
    try:
        if traced != (tracer is _meter.count_call):
            sys.settrace(_meter.count_call if traced else None)
        yield allowance
    except _UsedUp as stop:
        _meter.next_look = _meter.spent + _STEPS_BETWEEN_LOOKS
        if stop.args[0] is not allowance:
            raise
        allowance.ran_out = True
    finally:
        if sys.gettrace() is not tracer:  # Python also drops a tracer that raises.
            sys.settrace(tracer)
        _meter.allowances.pop()


def _call_counter() -> Tracer:
    """It runs at every call, so it does as little as it can until a batch is full."""
    calls = 0

    def count_call(frame: FrameType, event: str, argument: object) -> Tracer | None:
        nonlocal calls
        calls += 1
        if calls < _BATCH and frame.f_code.co_name not in _WITHOUT_CALLS:
            return None
        name, steps, calls = frame.f_code.co_name, calls, 0
        if name == "_eval_power" and event == "call":
            steps += _steps_of_power(*frame.f_locals.values())
        if allowance := _used_up(steps):
            if _can_be_left(frame):
                raise _UsedUp(allowance)
            calls = _BATCH
        return count_call if name == "multinomial_coefficients" else None  # Count its lines.

    return count_call


def _steps_of_power(base: Any = None, exponent: Any = None, *_: object) -> int:
    """About the length of base^exponent, for fractions. SymPy raises to the numerator first."""
    if not (getattr(base, "is_Rational", False) and getattr(exponent, "is_Rational", False)):
        return 0
    return int(max(abs(base.p), base.q) >> 1).bit_length() * abs(int(exponent.p)) // 8


def _can_be_left(frame: FrameType) -> bool:
    """A generator may be closing, which would lose the exception; an exit has state to restore."""
    code, module = frame.f_code, frame.f_globals.get("__name__", "")
    is_plain = not code.co_flags & CO_GENERATOR and code.co_name != "__exit__"
    return is_plain and module.startswith("sympy.") and module != "sympy.core.parameters"


_meter = _Meter()
