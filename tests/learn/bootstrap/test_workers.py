"""Local workers that are killed, as the system kills them when memory runs out."""

import os
import signal

import pytest
from loky import BrokenProcessPool

from sepset import InputError
from sepset.base.clock import Clock
from sepset.learn.bootstrap import workers


def test_the_work_of_a_killed_worker_is_redone(tmp_path):
    killed = tmp_path / "killed"

    def square_or_die_once(number, _):
        if number == 3 and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number

    assert workers.run_all(square_or_die_once, 6, 2, None, Clock()) == [0, 1, 4, 9, 16, 25]
    assert killed.exists()


def test_workers_that_keep_dying_get_one_message(monkeypatch):
    def broken(*_, **__):
        raise BrokenProcessPool

    monkeypatch.setattr("loky.ProcessPoolExecutor.submit", broken)
    with pytest.raises(InputError, match="fewer --jobs"):
        workers.run_all(max, 6, 2, None, Clock())
