"""Kernels that are still alive when the process ends are not reported as leaks."""

import random
import subprocess
import sys


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_an_error_raised_beside_a_kernel_is_the_only_message(tmp_path):
    rng = random.Random(0)
    rows = [",".join(f"s{rng.randrange(20)}" for _ in range(6)) for _ in range(400)]
    table = tmp_path / "many-levels.csv"
    table.write_text("\n".join(["A,B,C,D,E,Child", *rows]))
    required = [f"--require={parent}->Child" for parent in "ABCDE"]

    done = run_python("-m", "sepset_cli", "hybrid", table, *required)

    assert done.returncode == 2
    assert "too many required parents" in done.stderr.splitlines()[-1]
    assert "nanobind" not in done.stderr


def test_a_kernel_in_an_uncollected_cycle_is_silent():
    script = """
import gc
import numpy as np
from sepset.base import _kernels

cycle = [_kernels.Linear(np.eye(1), np.empty((0, 0)), 1, None, [], [], [])]
cycle.append(cycle)
gc.freeze()
"""
    done = run_python("-c", script)
    assert (done.returncode, done.stderr) == (0, "")
