"""How many cores a computation uses."""

import os
from contextlib import AbstractContextManager, nullcontext

MOST_THREADS = 256


def threads_for(jobs: int | None) -> int:
    """As many as were asked for, or else one for each core that this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(jobs or len(usable) or os.cpu_count() or 1, MOST_THREADS)


def blas_limited_to(jobs: int | None) -> AbstractContextManager[object]:
    """NumPy's linear algebra has threads of its own, and by default uses every core."""
    if jobs is None:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(threads_for(jobs))
    return limit
