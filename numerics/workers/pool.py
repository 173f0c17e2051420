"""Tasks in worker processes, so that one that hangs or dies does not take the others with it."""

import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ...theory.precision import exclusive
from .process import Failure as Failure
from .process import Message, Started, WorkerProcess, reason_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_IN_FLIGHT = 256
_OUT_OF_TIME = "the time limit was reached"
_LOOK_SECONDS = 0.25
# A deadlocked worker never reaches its limit. Even on a busy machine, no other stands so still.
_STILL_LOOKS = 480


@dataclass(eq=False)
class _Task:
    future: Future[Any]
    call: Callable[[], object]
    shares_work: bool = False
    started: Started | None = None
    seconds_used: float = 0.0
    still_looks: int = 0


class _Pool(Executor):
    """It moves only inside `finish`, so workers are forked from the caller's thread, at rest."""

    def __init__(self, jobs: int, seconds: float | None) -> None:
        self._jobs, self._seconds = jobs, seconds
        self._waiting: deque[_Task] = deque()
        self._workers: dict[WorkerProcess, _Task | None] = {}
        self._messages: SimpleQueue[tuple[WorkerProcess, Message]] = SimpleQueue()
        self._next_look = time.monotonic() + _LOOK_SECONDS

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        self._waiting.append(_Task(Future(), partial(fn, *args, **kwargs)))
        return self._waiting[-1].future

    def keep_together(self, future: Future[Any]) -> None:
        """Tasks so marked go to the first worker, until another has nothing else to do."""
        next(task for task in reversed(self._waiting) if task.future is future).shares_work = True

    def finish(self, future: Future[Any]) -> None:
        self._hand_out()
        while not future.done():
            with suppress(Empty):
                self._receive(*self._messages.get(timeout=_LOOK_SECONDS))
            if time.monotonic() >= self._next_look and self._messages.empty():
                self._end_overdue()
                self._next_look = time.monotonic() + _LOOK_SECONDS
            self._hand_out()

    def close(self) -> None:
        for worker in list(self._workers):
            self._end(worker, "the work was stopped")

    def _hand_out(self) -> None:
        idle = [worker for worker, task in self._workers.items() if task is None]
        while self._waiting and (idle or len(self._workers) < self._jobs):
            is_first = idle[-1] is next(iter(self._workers)) if idle else not self._workers
            task = next((t for t in self._waiting if t.shares_work == is_first), self._waiting[0])
            self._waiting.remove(task)
            if task.future.set_running_or_notify_cancel():
                call = pickle.dumps(task.call)
                worker = idle.pop() if idle else self._new_worker()
                self._workers[worker] = task
                worker.send(call)

    def _new_worker(self) -> WorkerProcess:
        with exclusive():  # A fork must not copy another thread's half-done work.
            return WorkerProcess(lambda *message: self._messages.put(message))

    def _receive(self, worker: WorkerProcess, message: Message) -> None:
        task = self._workers.get(worker)
        if message is None and worker in self._workers:
            self._end(worker, "the worker failed (its process died)")
        elif task and isinstance(message, Started):
            task.started = message
        elif task and isinstance(message, bytes):
            self._workers[worker] = None
            try:
                with exclusive():  # SymPy evaluates as it unpickles.
                    task.future.set_result(pickle.loads(message))
            except Exception as error:  # noqa: BLE001 (it costs only this task)
                task.future.set_exception(error)

    def _end_overdue(self) -> None:
        for worker, task in list(self._workers.items()):
            if task is None or task.started is None:
                continue
            used = _seconds_since(task.started)
            task.still_looks = task.still_looks + 1 if used == task.seconds_used else 0
            task.seconds_used = used
            if self._seconds is not None and used > self._seconds:
                self._end(worker, _OUT_OF_TIME)
            elif task.still_looks >= _STILL_LOOKS:
                self._end(worker, "the worker failed (it stopped running)")

    def _end(self, worker: WorkerProcess, reason: str) -> None:
        task = self._workers.pop(worker)
        worker.end()
        if task:
            task.future.set_result(Failure(reason))


def _seconds_since(started: Started) -> float:
    import psutil

    try:
        times = psutil.Process(started.pid).cpu_times()
    except psutil.Error:  # It has just died, and a message will say so.
        return 0.0
    return float(times.user + times.system - started.processor_time)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(jobs: int | None = None, seconds: float | None = None) -> closing[_Pool]:
    """Workers for `run_in_order`. Each is replaced if it dies, or if one task has used `seconds`
    of processor time.
    """
    return closing(_Pool(jobs or processors(), seconds))


def run_in_order(
    executor: Executor,
    task: Callable[[Item], Result],
    items: Iterable[Item],
    shares_work: Callable[[Item], bool] = lambda item: False,
) -> Iterator[Result | Failure]:
    """Each item's result as soon as those before it are in. `task` and the items must pickle.

    Items that share work through a cache are kept to one worker, as far as may be.
    """
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(executor.submit(task, item))
            if isinstance(executor, _Pool) and shares_work(item):
                executor.keep_together(running[-1])
            if len(running) == _IN_FLIGHT:
                yield _outcome(executor, running.popleft())
        while running:
            yield _outcome(executor, running.popleft())
    finally:
        for future in running:
            future.cancel()


def _outcome(executor: Executor, future: Future[Result]) -> Result | Failure:
    if isinstance(executor, _Pool):
        executor.finish(future)
    error = future.exception()
    if error is None:
        return future.result()
    return Failure(_OUT_OF_TIME if isinstance(error, TimeoutError) else reason_of(error))
