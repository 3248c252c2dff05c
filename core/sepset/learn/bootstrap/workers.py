"""Where resamples run: in this process, on the local cores, or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import call
from typing import Any, TypeVar

from sepset.base.clock import Clock
from sepset.base.errors import InputError

T = TypeVar("T")
Task = Callable[[int, Clock], T]
Submit = Callable[[int], Any]
"""Starts the task with this number, and returns its future."""

CONNECT_SECONDS = 10
POLL_SECONDS = 0.02


def run_all(task: Task[T], count: int, cores: int, scheduler: str | None, clock: Clock) -> list[T]:
    """The task's result for each number, in order, without those that the time limit cut off."""
    if scheduler is None and cores == 1:
        return _run_here(task, count, clock)
    workers = _cluster(task, scheduler) if scheduler else _local_pool(task, min(cores, count))
    with workers as submit:
        futures = [submit(number) for number in range(count) if clock.tick(0, count)]
        while True:
            done = sum(future.done() for future in futures)
            if done == count or not clock.tick(done, count):
                return [future.result() for future in futures if future.done()]
            time.sleep(POLL_SECONDS)


def _run_here(task: Task[T], count: int, clock: Clock) -> list[T]:
    results = []
    for number in range(count):
        if not clock.tick(number, count):
            break
        result = task(number, clock)
        if not clock.expired:
            results.append(result)
    return results


@contextmanager
def _local_pool(task: Task[T], workers: int) -> Iterator[Submit]:
    import signal

    from loky import ProcessPoolExecutor  # unlike the standard one, it never runs the user's script

    # Ctrl-C reaches the workers too, and is the parent's to handle.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield lambda number: pool.submit(task, number, Clock())
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(task: Task[T], address: str) -> Iterator[Submit]:
    from concurrent.futures import CancelledError

    try:
        from dask.delayed import delayed
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Run: pip install distributed") from None
    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            # The table is sent once. The scheduler keeps it, so that a lost worker loses nothing.
            shared = client.compute(delayed(_OpaqueTask(task), traverse=False))
            yield lambda number: client.submit(call, shared, number, Clock(), pure=False)
    except (OSError, ValueError, ImportError, CancelledError, KilledWorker) as error:
        raise InputError(
            f"The cluster at {address} failed: {error}. Check that `dask scheduler` and "
            "a `dask worker` are running, with this version of sepset installed."
        ) from None


class _OpaqueTask:
    """Keeps Dask from looking for tasks of its own inside ours."""

    def __init__(self, task: Task[Any]) -> None:
        self._task = task

    def __call__(self, number: int, clock: Clock) -> Any:
        return self._task(number, clock)
