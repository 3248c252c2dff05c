"""Refusing work that cannot fit in memory, and sparing the garbage collector work that can."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sepset.base.errors import InputError


def available_bytes() -> int:
    """The machine's memory, or less under a container's or a shell's limit."""
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (text := container.read_text().strip()).isdigit():
        limits.append(int(text))
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
        limits.append(address_space)
    return min(limits)


def require_memory(needed: float, what: str, way_out: str) -> None:
    if needed > 2**26 and needed > 0.8 * (available := available_bytes()):
        raise InputError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and there is {available / 1e9:,.1f} GB. {way_out}"
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """A search makes many tuples and no cycles. Looking for cycles took a third of its time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
