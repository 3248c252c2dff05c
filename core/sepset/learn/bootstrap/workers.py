"""Where resamples run: in this process, on the local cores, or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import call
from typing import Any, TypeVar

from sepset.base.clock import Clock
from sepset.base.errors import InputError
from sepset.options import LearnerOptions

T = TypeVar("T")
Task = Callable[[int, Clock], T]
CONNECT_SECONDS = 10


def run_all(task: Task[T], options: LearnerOptions, clock: Clock) -> list[T]:
    """The task's result for each number, in order, without those that the time limit cut off."""
    count = options.bootstrap or 0
    if options.scheduler is None and options.threads == 1:
        results = (task(number, clock) for number in range(count) if clock.tick(number, count))
        return [result for result in results if not clock.expired]
    workers = _on_cluster if options.scheduler else _on_local_cores
    with workers(task, options) as submit:
        futures = [submit(number) for number in range(count) if clock.tick(0, count)]
        while (done := sum(f.done() for f in futures)) < count and clock.tick(done, count):
            time.sleep(0.02)
        return [future.result() for future in futures if future.done()]


@contextmanager
def _on_local_cores(task: Task[T], options: LearnerOptions) -> Iterator[Callable[[int], Any]]:
    import signal

    from loky import ProcessPoolExecutor  # unlike the standard one, it never runs the user's script

    # Ctrl-C reaches the workers too, and is the parent's to handle.
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(min(options.threads, options.bootstrap or 1), **deaf)
    try:
        yield lambda number: pool.submit(task, number, Clock())
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _on_cluster(task: Task[T], options: LearnerOptions) -> Iterator[Callable[[int], Any]]:
    from concurrent.futures import CancelledError

    try:
        from dask.delayed import delayed
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Run: pip install distributed") from None
    try:
        with Client(options.scheduler, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            # The table is sent once. The scheduler keeps it, so that a lost worker loses nothing.
            shared = client.compute(delayed(_Sealed(task), traverse=False))
            yield lambda number: client.submit(call, shared, number, Clock(), pure=False)
    except (OSError, ValueError, ImportError, CancelledError, KilledWorker) as error:
        raise InputError(
            f"The cluster at {options.scheduler} failed: {error}. Check that `dask scheduler` and "
            "a `dask worker` are running, with this version of sepset installed."
        ) from None


class _Sealed:
    """Keeps Dask from looking for tasks of its own inside ours."""

    def __init__(self, task: Task[Any]) -> None:
        self._task = task

    def __call__(self, number: int, clock: Clock) -> Any:
        return self._task(number, clock)
