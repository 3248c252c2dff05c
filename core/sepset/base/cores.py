"""How many cores a computation uses."""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

MOST_THREADS = 256

# A container's share of the cores, in cgroups of version 2 and 1.
_QUOTAS = ("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us")
_NO_QUOTA = ("max", "-1")


def threads_for(jobs: int | None) -> int:
    """As many as were asked for, or else one for each core that this process may use."""
    return min(jobs or _usable_cores(), MOST_THREADS)


def _usable_cores() -> int:
    """To import loky takes a tenth of a small run, so it is asked only if there is a limit."""
    if hasattr(os, "sched_getaffinity") and not _has_quota():
        return len(os.sched_getaffinity(0))
    from loky import cpu_count

    return int(cpu_count())


def _has_quota() -> bool:
    quotas = [file.read_text() for file in map(Path, _QUOTAS) if file.exists()]
    in_container = any(not quota.startswith(_NO_QUOTA) for quota in quotas)
    return in_container or "LOKY_MAX_CPU_COUNT" in os.environ


def blas_limited_to(jobs: int | None) -> AbstractContextManager[object]:
    """NumPy's linear algebra has threads of its own, and by default uses every core."""
    if jobs is None:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(threads_for(jobs))
    return limit
