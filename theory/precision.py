"""mpmath and python-flint keep their precision in globals; this is the one place that sets it."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint
import mpmath

_lock = threading.RLock()


def _unlock_in_child() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_in_child)


@contextmanager
def exclusive() -> Iterator[None]:
    """Keep other threads' calls out. SymPy's evalf moves mpmath's precision too."""
    with _lock:
        yield


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set both libraries' precision, alone, and give the caller's back afterwards."""
    with _lock:
        before = mpmath.mp.prec, flint.ctx.prec
        try:
            mpmath.mp.prec = flint.ctx.prec = bits
            yield
        finally:
            mpmath.mp.prec, flint.ctx.prec = before


@contextmanager
def series_length(terms: int) -> Iterator[None]:
    """python-flint cuts every power series to this many terms."""
    with exclusive():
        before, flint.ctx.cap = flint.ctx.cap, terms
        try:
            yield
        finally:
            flint.ctx.cap = before


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10))
