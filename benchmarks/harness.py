"""Time a job in a fresh process on one core, with its peak memory."""

import gc
import multiprocessing
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Job = Callable[[], object]


@dataclass(frozen=True)
class Target:
    """Our job against a peer's. Jobs are module-level functions or partials, so that they pickle.

    `warm_up` runs untimed before either, on another prior, to take imports out of the ratio.
    A slow peer may do only `peer_share` of the job; its time is scaled up. A job that returns a
    `Measured` reports its own cost.
    """

    name: str
    ours: Job
    peer_name: str
    peer: Job
    at_least: float
    warm_up: Job | None = None
    peer_share: float = 1.0
    most_megabytes: float | None = None


class Measured(NamedTuple):
    seconds: float
    megabytes: float = 0.0


def _usage() -> Measured:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Measured(seconds, max(usage.ru_maxrss for usage in usages) / 1024)


def processor_seconds(job: Job) -> float:
    before = _usage()
    job()
    return _usage().seconds - before.seconds


def python(*arguments: object) -> None:
    """Run a Python program. Statuses 1 and 3 are verdicts, not failures."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode not in (0, 1, 3) or b"Traceback" in done.stderr:
        raise RuntimeError(done.stderr.decode())


def shrinkproof(*arguments: object) -> None:
    python(Path(sys.executable).with_name("shrinkproof"), *arguments)


def _run(job: Job, warm_up: Job | None) -> Measured:
    if warm_up:
        warm_up()
    gc.collect()  # Or a collection that the imports made due could fall in a short job.
    before = _usage()
    result = job()
    after = _usage()
    seconds = result.seconds if isinstance(result, Measured) else after.seconds - before.seconds
    return Measured(seconds, after.megabytes)


def measure(job: Job, warm_up: Job | None = None) -> Measured:
    """Processor seconds, child processes included. No cache survives from another job."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", POLARS_MAX_THREADS="1")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, job, warm_up).result()
