"""One worker process: starting it, talking to it, and ending it.

`multiprocessing` will not do. Where it cannot fork it runs the user's script again, and it refuses
to start a process from inside one of its own pools.
"""

import _imp
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread, get_ident
from traceback import walk_stack
from typing import IO, NamedTuple, NoReturn

from ...theory.errors import ShrinkproofError

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.serve()"
# Its input closes when its parent dies. A thread could not do this job: C code may hold the GIL.
_GUARD = "import os, sys; sys.stdin.read()\ntry: os.kill(int(sys.argv[1]), 9)\nexcept OSError: pass"


class Started(NamedTuple):
    """The task is loaded. On Windows, the process that we started may be only a launcher."""

    pid: int
    processor_time: float


@dataclass(frozen=True)
class Failure:
    """Why a task gave no result."""

    reason: str


Message = Started | bytes | None  # The bytes are a pickled result or `Failure`. None is a death.


def reason_of(error: BaseException) -> str:
    if isinstance(error, ShrinkproofError):
        return str(error)
    return f"the worker failed ({type(error).__name__}: {error})"


class WorkerProcess:
    """Runs pickled calls, one at a time. A thread hands each of its messages to `deliver`."""

    def __init__(self, deliver: Callable[["WorkerProcess", Message], None]) -> None:
        self._process = _fork_if_safe() or _python("-c", _SERVE, *map(str, sys.path))
        self._guard = _python("-I", "-S", "-c", _GUARD, str(self._process.pid))
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._calls, self._messages = self._process.stdin, self._process.stdout
        self._listener = Thread(target=self._listen, args=(deliver,), daemon=True)
        self._listener.start()

    def send(self, call: bytes) -> None:
        with suppress(OSError):  # The listener reports a death.
            _send(call, self._calls)

    def end(self) -> None:
        self._process.kill()
        self._guard.kill()
        self._guard.communicate()  # Before the worker's id is given up, for another to take.
        self._process.wait()
        with suppress(OSError):
            self._calls.close()
        self._listener.join()

    def _listen(self, deliver: Callable[["WorkerProcess", Message], None]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._messages:
            while True:
                deliver(self, pickle.load(self._messages))
        deliver(self, None)


def _python(*arguments: str) -> "subprocess.Popen[bytes]":
    """In a group of its own, so that Ctrl-C cannot make it print a traceback as it starts."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _fork_if_safe() -> "_Fork | None":
    """Forking saves SymPy's import, but macOS's system libraries do not survive it.

    Nor does an import in another thread: the copy would wait for ever for that module.
    """
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return None
    _imp.acquire_lock()  # No thread can start an import between our look and the fork.
    try:
        others = (top for ident, top in sys._current_frames().items() if ident != get_ident())
        files = {frame.f_code.co_filename for top in others for frame, _ in walk_stack(top)}
        return None if "<frozen importlib._bootstrap>" in files else _Fork()
    finally:
        _imp.release_lock()


class _Fork:
    """A copy of this process that serves calls, with as much of `Popen` as is needed."""

    def __init__(self) -> None:
        (calls, stdin), (stdout, messages) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _imp.release_lock()
                gc.freeze()  # The parent's garbage is not ours to finalise.
                os.close(stdin)
                os.close(stdout)
                _serve(calls, messages)
            finally:
                os._exit(1)
        os.close(calls)
        os.close(messages)
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        with suppress(ChildProcessError):
            os.waitpid(self.pid, 0)


def serve() -> NoReturn:
    """A fresh interpreter's life. Nothing that a library prints may get among the messages."""
    messages = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _serve(0, messages)


def _serve(calls: int, messages: int) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends us.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.set_threshold(200_000, 50)  # Algebra makes many objects, and few circles among them.
    bytes(2**24)  # Once glibc has freed a block so large, it keeps the memory of smaller arrays.
    reader, writer = os.fdopen(calls, "rb"), os.fdopen(messages, "wb")
    try:
        while True:
            _send(_answer(pickle.load(reader), writer), writer)
    finally:
        os._exit(1)


# Python gets its stack from the system in small blocks, and returns each as a recursion leaves it.
# A frame just over a power of 2 in size makes it take one block with as much again to spare.
_serve.__code__ = _serve.__code__.replace(co_stacksize=2**17)


def _answer(pickled: bytes, writer: IO[bytes]) -> bytes:
    try:
        call = pickle.loads(pickled)
        _send(Started(os.getpid(), time.process_time()), writer)
        return pickle.dumps(call())
    except Exception as error:  # noqa: BLE001 (whatever it is, it costs only this task)
        return pickle.dumps(Failure(reason_of(error)))


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
