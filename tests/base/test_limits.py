"""The memory and the cores that a process may use, in a container too."""

import os

import loky
import psutil
import pytest

from sepset.base import cores, memory


@pytest.mark.parametrize(("text", "limit"), [("1048576\n", 2**20), ("max\n", None)])
def test_memory_is_the_least_of_the_limits(write, monkeypatch, text, limit):
    monkeypatch.setattr("resource.getrlimit", lambda _: (-1, -1))
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", ["absent", write("memory.max", text)])
    assert memory.available_bytes() == (limit or psutil.virtual_memory().total)
    monkeypatch.setattr("resource.getrlimit", lambda _: (1000, -1))
    assert memory.available_bytes() == 1000


@pytest.mark.parametrize(
    ("quota", "threads"), [("300000 100000", 3), ("300000", 3), ("max 100000", 8), ("-1", 8)]
)
def test_a_quota_of_cores_is_left_to_loky(write, monkeypatch, quota, threads):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    monkeypatch.setattr(cores, "_QUOTAS", ["absent", write("cpu.max", quota)])
    assert cores.threads_for(None) == threads
    assert cores.threads_for(5) == 5


def test_loky_s_own_limit_holds(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert cores.threads_for(None) == 1
