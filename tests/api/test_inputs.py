"""What Python users hand over: arrays, pathlib paths, open files and networkx graphs."""

import gzip
import io
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import sepset
from examples import GARDEN, LECTURE_1, LINEAR, graph

OPENERS = {
    "path": Path,
    "text": lambda name: io.StringIO(Path(name).read_text()),
    "binary": lambda name: io.BytesIO(Path(name).read_bytes()),
    "compressed": lambda name: io.BytesIO(gzip.compress(Path(name).read_bytes())),
}


@pytest.mark.parametrize("dtype", [None, object])
@pytest.mark.parametrize("table", [GARDEN, LINEAR])
def test_an_array_is_a_table_with_numbered_names(folder, table, dtype):
    frame = pd.read_csv(table)
    frame.columns = [f"X{i}" for i in range(frame.shape[1])]
    assert sepset.pc(frame.to_numpy(dtype)).to_json() == sepset.pc(frame).to_json()


def test_a_masked_cell_is_missing():
    array = np.ma.masked_equal([[1, 2], [2, -9], [1, 3]], -9)
    assert [column["missing"] for column in sepset.inspect(array)["columns"]] == [0, 1]


@pytest.mark.parametrize("shape", [(), (5,), (5, 2, 2)])
def test_an_array_of_another_shape_is_refused(shape):
    with pytest.raises(sepset.InputError, match="two dimensions"):
        sepset.pc(np.zeros(shape))


@pytest.mark.parametrize("opened", OPENERS.values(), ids=OPENERS)
def test_any_file_may_be_a_path_or_open(write, opened):
    statements = write("s.txt", LECTURE_1)
    knowledge = write("k.txt", "forbiddirect\nRain WetGrass\n")
    truth = "sample_data/garden.dot"

    def outputs(given):
        results = [
            sepset.pc(given(GARDEN), knowledge=given(knowledge)),
            sepset.pc(statements=given(statements)),
            sepset.pc(oracle=given(truth)),
            sepset.convert(given(truth), moral=True),
        ]
        return [result.to_json() for result in results]

    assert outputs(opened) == outputs(str)


def test_a_text_file_is_decoded_once_and_left_open(write):
    name = write("t.csv", "é,b\nx,y\nz,w\n".encode("cp1252"))
    with Path(name).open(encoding="cp1252") as file:
        assert sepset.inspect(file, encoding="cp1252")["columns"][0]["name"] == "é"
        assert not file.closed


def test_a_file_that_cannot_be_read_is_named(write):
    path = Path(write("t.csv", b"\xe9,b\nx,y\n"))
    with path.open(encoding="utf-8") as file, pytest.raises(sepset.InputError, match="'rb'"):
        sepset.pc(file)
    with pytest.raises(sepset.InputError, match=r"t\.csv .*closed"):
        sepset.pc(file)
    with path.open("a") as file, pytest.raises(sepset.InputError, match="for reading"):
        sepset.pc(file)


def test_a_networkx_graph_serves_as_a_graph():
    collider = nx.DiGraph([("A", "C"), ("B", "C")])
    assert sepset.pc(oracle=collider).graph == graph("A --> C, B --> C")
    assert sepset.compare(collider, graph("A --> C, B --> C"))["shd"] == 0
    assert sepset.check_faithful(oracle=collider, graph=collider).faithful


@pytest.mark.parametrize(
    ("call", "wanted"),
    [
        (lambda: sepset.pc([[1, 2], [3, 4]]), "DataFrame"),
        (lambda: sepset.load({"A": "B"}), "networkx graph"),
        (lambda: sepset.pc(statements=3), "statements|open file"),
    ],
)
def test_a_wrong_type_is_told_what_is_wanted(call, wanted):
    with pytest.raises(TypeError, match=wanted):
        call()
