"""Give up on one line of attack, and keep what the others have found."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from traceback import walk_stack
from types import FrameType

_TICK = 0.02
_deadlines: list[tuple[Callable[[], float], float]] = []


class OutOfTime(BaseException):
    """Not an Exception, so that no library's handler swallows it."""


def _look(_: int, frame: FrameType | None) -> None:
    # On the way into or out of a block it would miss its handler, and a finaliser would lose it.
    if frame is None or frame.f_globals.get("__name__") in (__name__, "contextlib"):
        return
    if any(caller.f_code.co_name == "__del__" for caller, _line in islice(walk_stack(frame), 6)):
        return
    for deadline in _deadlines:
        if deadline[0]() > deadline[1]:
            raise OutOfTime(deadline)


@contextmanager
def at_most(seconds: float, clock: Callable[[], float] = time.process_time) -> Iterator[None]:
    """Leave the block quietly once its time is up. By default only the processor's time counts.

    This needs Unix's timers and the main thread; elsewhere only the worker's limit applies.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    deadline, depth = (clock, clock() + seconds), len(_deadlines)
    # Only the outermost block winds the timer; rewinding it at each short block would stop it.
    with _ticking() if depth == 0 else nullcontext():
        try:
            _deadlines.append(deadline)
            yield
        except OutOfTime as stop:
            if stop.args[0] is not deadline:
                raise
        finally:
            del _deadlines[depth:]


@contextmanager
def _ticking() -> Iterator[None]:
    hook = sys.unraisablehook

    def report(lost: "sys.UnraisableHookArgs") -> None:
        # Raised inside a callback of the garbage collector, it is lost; the next tick repeats it.
        if lost.exc_type is not OutOfTime:
            hook(lost)

    sys.unraisablehook = report
    handler = signal.signal(signal.SIGPROF, _look)
    timer = signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *timer)
        signal.signal(signal.SIGPROF, handler)
        sys.unraisablehook = hook


if hasattr(os, "register_at_fork"):  # A child inherits the deadlines, but no timer.
    os.register_at_fork(after_in_child=_deadlines.clear)
