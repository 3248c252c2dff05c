"""What only a real process shows: redirections, closed pipes and signals."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from examples import LECTURE_1

SEPSET = [sys.executable, "-m", "sepset_cli"]
PATIENCE = 300  # seconds; only a hang takes so long


@pytest.fixture
def shell(write):
    """Runs a command line with its redirections. `s.txt` holds statements."""
    write("s.txt", LECTURE_1)

    def run(line, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        script = f"{shlex.join(SEPSET)} {line}"
        return subprocess.run(["sh", "-c", script], text=True, timeout=PATIENCE, **streams)

    return run


@pytest.mark.parametrize(
    ("line", "status"), [("check-faithful --graph empty.dot", 1), ("pc --time-limit 1e-9", 3)]
)
def test_closed_pipes_keep_the_status(shell, write, line, status):
    write("empty.dot", "digraph { A; B; C; D }")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = shell(f"{line} --statements s.txt --report r.json", stdout=pipe, stderr=pipe)
    assert done.returncode == status
    assert json.loads(Path("r.json").read_text())["partial"] == (status == 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pc - <&-", "Standard input is closed"),
        ("pc --statements s.txt >&-", "closed to writing"),
        ("pc --statements - --report s.txt < s.txt", "also an input"),
    ],
)
def test_a_bad_redirection_is_refused(shell, line, cause):
    done = shell(line)
    assert done.returncode == 2
    assert cause in done.stderr
    assert Path("s.txt").read_text() == LECTURE_1


def test_a_report_shares_standard_output_with_the_result(shell):
    assert shell("pc --statements s.txt --report /dev/stdout > both").returncode == 0
    report, graph = Path("both").read_text().split("digraph")
    assert json.loads(report)["command"] == "pc"
    assert '"B" -> "C"' in graph


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
def test_a_signal_leaves_no_worker(write, monkeypatch, number):
    monkeypatch.delenv("PYTHONWARNINGS", raising=False)
    write("t.csv", "a,b\n" + "x,u\ny,v\nx,v\n" * 20)
    line = shlex.split("pc t.csv --bootstrap 1000000000 --jobs 2 --trace tests.csv -o g.dot -q")
    with psutil.Popen([*SEPSET, *line], stderr=subprocess.PIPE) as run:
        try:
            wait_until(lambda: has_ended(run) or len(workers_of(run)) == 2)
            children = run.children()
            run.send_signal(number)
            _, errors = run.communicate(timeout=PATIENCE)
        finally:
            with suppress(psutil.NoSuchProcess):
                run.kill()
    wait_until(lambda: all(map(has_ended, children)))
    if number == signal.SIGTERM:
        assert (run.returncode, errors) == (143, b"")
        assert {file.name for file in Path().iterdir()} == {"sample_data", "t.csv"}


def workers_of(process):
    return [child for child in process.children() if "--process-name" in child.cmdline()]
