"""A Dask cluster as an executor that gives up when the cluster is lost."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar, cast

from ....theory.errors import InputError, PrecisionError

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_WATCH_SECONDS = 1


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler, each of which must have shrinkproof installed."""
    client = _connected(address)
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    with ExitStack() as on_exit, client:
        on_exit.callback(logging.disable, logging.root.manager.disable)
        logging.disable()  # Dask's many loggers would only repeat our message, with tracebacks.
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no workers") from None
        executor = _Watched(client, f"the cluster at {address} was lost; run again")
        try:
            yield executor
        except (CancelledError, ClosedClientError, CommClosedError):
            raise PrecisionError(executor.loss) from None
        finally:
            executor.is_over.set()


def _connected(address: str) -> Any:
    try:
        from distributed.client import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'shrinkproof[dask]'") from None
    try:
        get_address_host_port(address)
    except (ValueError, ImportError):
        raise InputError(
            f"a scheduler's address is like tcp://HOST:8786; got {address!r}"
        ) from None
    try:
        return cast("Any", Client)(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


class _Watched(Executor):
    """Dask's own futures never finish if the workers go, or the scheduler goes during a fetch."""

    def __init__(self, client: Any, loss: str) -> None:
        self.loss, self.is_over = loss, threading.Event()
        self._client, self._executor = client, client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._lock = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        with self._lock:
            if self.is_over.is_set():
                raise PrecisionError(self.loss)
            future: Future[Result] = self._executor.submit(fn, *args, **kwargs)
            self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def _watch(self) -> None:
        # A client that has just closed raises any of these.
        with suppress(OSError, RuntimeError, AttributeError, CancelledError):
            while not self.is_over.wait(_WATCH_SECONDS) and self._client.status == "running":
                self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        with self._lock:
            self.is_over.set()
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(PrecisionError(self.loss))
