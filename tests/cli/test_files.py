"""Files and streams as a command's inputs and destinations."""

import json
import os
import signal
from pathlib import Path

import pytest

import sepset
from examples import GARDEN, LECTURE_1


@pytest.fixture
def descriptors():
    """A list of open descriptors, which are closed after the test."""
    opened = []
    yield opened
    for descriptor in opened:
        os.close(descriptor)


@pytest.fixture
def piped(descriptors):
    """Does what `<(cat file)` does, for a file that fits in a pipe."""

    def pipe(file):
        reader, writer = os.pipe()
        descriptors.append(reader)
        with os.fdopen(writer, "wb") as stream:
            stream.write(Path(file).read_bytes())
        return f"/dev/fd/{reader}"

    return pipe


@pytest.fixture
def small(write):
    """A few rows and columns, and a graph of them."""
    rows = sepset.simulate(nodes=3, degree=2, levels=2, rows=200)
    write("t.csv", rows.to_csv())
    write("g.json", rows.truth.to_json())
    write("s.txt", LECTURE_1)


def new_files():
    return {file.name for file in Path().iterdir()} - {"sample_data"}


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("mn-l1 {} --validation {} --bootstrap 2 --jobs 1", "t.csv t.csv"),
        ("mn-l1 {} --evaluate {} --init {} --bootstrap 2 --jobs 1", "t.csv t.csv g.json"),
        ("mn-greedy {} --evaluate {} --init {} --bootstrap 2 --jobs 1", "t.csv t.csv g.json"),
        ("check-faithful --oracle {} --graph {}", "g.json g.json"),
        ("pc --statements {}", "s.txt"),
        ("compare {} {}", "g.json g.json"),
        ("convert {}", "g.json"),
    ],
)
def test_a_pipe_gives_what_its_file_gives(cli, small, piped, line, files):
    expected = cli(line.format(*files.split()) + " -f json").stdout
    assert cli(line.format(*map(piped, files.split())) + " -f json").stdout == expected


def test_two_inputs_cannot_share_a_stream(refused, small, piped):
    pipe = piped("t.csv")
    assert "only once" in refused(f"mn-l1 {pipe} --validation {pipe}")
    assert "only once" in refused("compare - -")


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("flag", ["-o", "--report", "--trace"])
def test_an_input_is_known_under_another_name(refused, small, link, flag):
    link("t.csv", "alias.csv")
    assert "also an input" in refused(f"pc t.csv {flag} alias.csv")


def test_the_library_does_not_overwrite_an_input(small):
    with Path("t.csv").open() as table, pytest.raises(sepset.InputError, match="also an input"):
        sepset.pc(table, trace="t.csv")


def test_two_outputs_cannot_share_a_file(refused):
    assert "another output" in refused(f"pc {GARDEN} -o a.json --report ./a.json")


def test_a_dash_prints_beside_the_files(cli):
    assert cli(f"pc {GARDEN} -f json -o - -o g.json").stdout == Path("g.json").read_text()


def test_an_open_stream_is_written_where_it_stands(cli, write, descriptors):
    descriptors.append(os.open(write("log", "before\n"), os.O_WRONLY | os.O_APPEND))
    cli(f"pc {GARDEN} -f json -o /dev/fd/{descriptors[0]}")
    assert Path("log").read_text() == "before\n" + cli(f"pc {GARDEN} -f json").stdout


def test_a_trace_that_nobody_reads_does_not_cost_the_result(cli, descriptors):
    reader, writer = os.pipe()
    os.close(reader)
    descriptors.append(writer)
    cli(f"pc {GARDEN} --trace /dev/fd/{writer} -o g.json")
    assert json.loads(Path("g.json").read_text())["edges"]


@pytest.mark.parametrize(
    ("error", "status"), [(sepset.InputError("No."), 2), (MemoryError(), 2), (KeyError("k"), 70)]
)
def test_a_run_that_fails_after_its_trace_leaves_nothing(cli, write, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.delenv("SEPSET_TRACEBACK", raising=False)
    monkeypatch.setattr(sepset.Result, "render", fail)
    write("old.dot", "precious")
    done = cli(f"pc {GARDEN} --trace tests.csv --report r.json -o old.dot", status)
    assert done.stderr.startswith("Error:") and done.stderr.count("\n") == 1
    assert new_files() == {"old.dot"}
    assert Path("old.dot").read_text() == "precious"


def test_a_refuted_graph_keeps_its_files(cli, write):
    write("s.txt", LECTURE_1)
    write("empty.dot", "digraph { A; B; C; D }")
    cli("check-faithful --statements s.txt --graph empty.dot --trace tests.csv -o v.json", 1)
    assert new_files() == {"s.txt", "empty.dot", "tests.csv", "v.json"}


def test_a_signal_does_not_part_the_files(folder, monkeypatch):
    def replace_and_interrupt(draft, target):
        draft.rename(target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            sepset.write_files({"a": b"1", "b": b"2"})
    finally:
        signal.signal(signal.SIGINT, handler)
    assert new_files() == {"a", "b"}


def test_the_least_chance_of_failure_does_not_overflow(small):
    assert sepset.mn_l1("t.csv", pac=True, delta=1e-320).report["pac"]["rows_needed"] > 0


@pytest.mark.parametrize(
    "line",
    [
        f"pc {GARDEN} --max-depth {10**20}",
        f"pc {GARDEN} --bootstrap {10**400}",
        f"mn-l1 {GARDEN} --pac --bound 1e308",
        f"simulate --nodes {10**20}",
    ],
    ids=lambda line: line.split()[-2],
)
def test_a_number_that_would_overflow_is_refused(refused, line):
    assert line.split()[-2][2:] in refused(line)
