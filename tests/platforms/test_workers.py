"""Workers, both forked and started afresh as on macOS and Windows."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from importlib import import_module
from operator import call
from threading import Barrier, Thread
from types import SimpleNamespace

import psutil
import pytest

from shrinkproof.numerics.workers import pool as workers
from shrinkproof.numerics.workers.pool import Failure, process_pool, run_in_order

HANG_IN_C = partial(sum, range(10**15))  # It never lets go of the GIL.
SEVEN = partial(abs, -7)


@pytest.fixture(params=["forked", "fresh"])
def start(request, monkeypatch):
    if request.param == "fresh":
        monkeypatch.delattr(os, "fork")
    return request.param


def results(calls, jobs, seconds=None):
    with process_pool(jobs, seconds) as pool:
        return list(run_in_order(pool, call, calls))


def test_the_limit_is_in_processor_time(start):
    found = results([partial(time.sleep, 0.8), HANG_IN_C, SEVEN], jobs=2, seconds=0.1)
    assert found == [None, Failure("the time limit was reached"), 7]


def test_the_limit_is_for_each_task():
    spin = "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
    assert results([partial(exec, spin, {})] * 7, jobs=1, seconds=0.3) == [None] * 7


def test_a_task_that_dies_raises_or_prints_costs_only_itself(start):
    calls = [SEVEN, partial(os._exit, 1), partial(int, "x"), partial(os.write, 1, b"\n"), SEVEN]
    before = set(psutil.Process().children())
    first, died, raised, *rest = results(calls, jobs=1)
    assert (first, rest) == (7, [1, 7])
    assert "died" in died.reason
    assert "ValueError" in raised.reason
    assert set(psutil.Process().children()) <= before


def test_a_deadlocked_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(workers, "_STILL_LOOKS", 5)
    monkeypatch.setattr(workers, "_LOOK_SECONDS", 0.01)
    assert "stopped running" in results([signal.pause], jobs=1, seconds=60)[0].reason


def test_a_worker_can_import_what_another_thread_is_importing(tmp_path, monkeypatch):
    gate = SimpleNamespace(meeting=Barrier(2))
    monkeypatch.setitem(sys.modules, "gate", gate)
    monkeypatch.setattr(workers, "_STILL_LOOKS", 20)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "slow_import.py").write_text(
        "import sys\nif gate := sys.modules.get('gate'): gate.meeting.wait(); gate.meeting.wait()"
    )
    Thread(target=import_module, args=["slow_import"]).start()
    gate.meeting.wait()
    try:
        assert results([partial(exec, "import slow_import", {})], jobs=1) == [None]
    finally:
        gate.meeting.wait()


PARENT = """
import os, signal, sys
from shrinkproof.numerics.workers.pool import process_pool, run_in_order
signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.argv[1] == "fresh":
    del os.fork
try:
    with process_pool(2) as pool:
        list(run_in_order(pool, exec, ["import os; os.write(2, b'.'); sum(range(10**15))"] * 2))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize(
    ("send", "stop", "status"), [(os.kill, signal.SIGKILL, -9), (os.killpg, signal.SIGINT, 130)]
)
def test_workers_that_hang_in_c_end_quietly_with_their_parent(start, send, stop, status):
    command = [sys.executable, "-c", PARENT, start]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as parent:
        assert parent.stderr.read(2) == b".."
        children = psutil.Process(parent.pid).children()
        send(parent.pid, stop)
        try:
            _, errors = parent.communicate(timeout=30)  # The pipe is open while any child lives.
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
    assert (parent.returncode, errors) == (status, b"")


def test_tasks_that_share_work_go_to_one_worker():
    shared, other = partial(os.getpid), partial(time.sleep, 0.5)
    with process_pool(2) as pool:
        calls = [shared, other, other, shared, shared, shared]
        found = list(run_in_order(pool, call, calls, lambda task: task is shared))
    assert len({*found} - {None}) == 1
