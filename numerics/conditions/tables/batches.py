"""The rows of a sweep, computed in batches on an executor."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module

from ....theory.errors import InputError
from ...workers.pool import Failure, process_pool, processors, run_in_order
from .row import FAILED, TableRow, blank_row, rows_at
from .sweep import GridPoint, Sweep

_BATCH = 25  # A closed-form row takes less time than sending it to a worker.


def run(sweep: Sweep, points: Sequence[GridPoint], executor: Executor) -> Iterator[TableRow]:
    """The rows, in order, each as soon as those before it are in."""
    size = 1 if sweep.sharp or sweep.certify else min(_BATCH, 1 + len(points) // (4 * processors()))
    return _in_batches(sweep, points, executor, size)


def _in_batches(
    sweep: Sweep, points: Sequence[GridPoint], executor: Executor, size: int
) -> Iterator[TableRow]:
    batches = [list(points[start : start + size]) for start in range(0, len(points), size)]
    outcomes = run_in_order(executor, partial(rows_at, sweep), batches)
    for batch, outcome in zip(batches, outcomes, strict=True):
        if not isinstance(outcome, Failure):
            yield from outcome
        elif len(batch) > 1:  # Find the row at fault, and keep its neighbours.
            yield from _in_batches(sweep, batch, executor, 1)
        else:
            yield _salvaged(sweep, batch[0], executor) | {"status": FAILED, "note": outcome.reason}


def _salvaged(sweep: Sweep, point: GridPoint, executor: Executor) -> TableRow:
    """If it was a search or a proof that failed, the closed form is still worth having."""
    if not (sweep.sharp or sweep.certify):
        return blank_row(sweep, point)
    (plain,) = _in_batches(replace(sweep, sharp=None, certify=False), [point], executor, 1)
    return blank_row(sweep, point) | plain


@contextmanager
def workers(sweep: Sweep, rows: int, jobs: int | None, seconds: float) -> Iterator[Executor]:
    """Local processes. They are forked after the imports, so that none has to repeat them."""
    if not 0 < seconds <= 10**7 or (jobs is not None and jobs < 1):
        raise InputError(f"jobs and seconds must be positive and finite; got {jobs=}, {seconds=}")
    if sweep.sharp or sweep.certify:
        import_module(".boundary" if sweep.sharp else "...certificates.certify", __package__)
    with process_pool(max(1, min(jobs or processors(), rows)), seconds) as pool:
        yield pool
