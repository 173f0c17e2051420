"""Tasks in worker processes, so that one that hangs or dies does not take the others with it."""

import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ..theory.errors import ShrinkproofError

Item = TypeVar("Item")
Result = TypeVar("Result")

_IN_FLIGHT = 256


@dataclass(frozen=True)
class Failure:
    """Why a task gave no result."""

    reason: str


class _TimedPool(Executor):
    def __init__(self, jobs: int, seconds: float | None) -> None:
        from pebble import ProcessPool

        # Forking skips SymPy's import in each worker and needs no __main__ guard in a script.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        self.pool = ProcessPool(max_workers=jobs, context=cast("Any", context))
        self.seconds = seconds

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self.pool.schedule(fn, list(args), kwargs, cast("float", self.seconds))


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def process_pool(jobs: int | None = None, seconds: float | None = None) -> Iterator[Executor]:
    """Workers that are replaced if they die, and killed once a task has run for `seconds`."""
    executor = _TimedPool(jobs or processors(), seconds)
    try:
        yield executor
    finally:
        executor.pool.stop()  # type: ignore[no-untyped-call]
        executor.pool.join()


def run_in_order(
    executor: Executor, task: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result | Failure]:
    """Each item's result as soon as those before it are in. `task` and the items must pickle."""
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(executor.submit(task, item))
            if len(running) == _IN_FLIGHT:
                yield _outcome(running.popleft())
        while running:
            yield _outcome(running.popleft())
    finally:
        for future in running:
            future.cancel()


def _outcome(future: Future[Result]) -> Result | Failure:
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, TimeoutError):
        return Failure("the time limit was reached")
    if isinstance(error, ShrinkproofError):
        return Failure(str(error))
    return Failure(f"the worker failed ({type(error).__name__}: {error})")
