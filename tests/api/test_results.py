"""What a result offers in Python: pickling, pydot, DataFrames and networkx."""

import io
import pickle

import networkx as nx
import pandas as pd
import pytest

import sepset
from examples import AWKWARD_NAMES, GARDEN, LECTURE_2, LINEAR, graph

PAG = graph("A o-> B, B <-> C, D --> C, D o-o E, F --o E, F --- G", nodes="ABCDEFGH")
GRAPHS = [
    PAG,
    graph("A --> B", kind="pag"),
    graph("B --> A, B --- C", kind="cpdag"),
    graph("A --- B", kind="cpdag"),
    graph("A --- B", nodes="CBA"),
    graph("B --> A"),
]


def pickled(result):
    return pickle.loads(pickle.dumps(result))


@pytest.mark.parametrize("table", [GARDEN, LINEAR])
@pytest.mark.parametrize("learner", [sepset.pc, sepset.fci, sepset.hybrid, sepset.mn_l1])
def test_a_result_pickles(folder, learner, table):
    result = learner(table)
    back = pickled(result)
    assert type(back) is sepset.Result
    assert back.to_json() == result.to_json()


def test_a_verdict_pickles_with_its_witnesses():
    verdict = sepset.check_faithful(statements=io.StringIO(LECTURE_2), graph=graph("", "ABCD"))
    back = pickled(verdict)
    assert type(back) is sepset.Verdict
    assert back.not_holding and back == verdict
    assert back.to_dot() == verdict.to_dot()


def test_a_pickle_keeps_the_bif_and_not_the_rows(folder):
    frame = pd.concat([pd.read_csv(GARDEN)] * 10)
    result = sepset.pc(frame)
    assert len(pickle.dumps(result)) < len(frame)
    assert pickled(pickled(result)).render("bif") == result.render("bif")
    assert pickled(result).model is None


@pytest.mark.parametrize(
    "original", [*GRAPHS, sepset.Graph(edges=[(name, "Z", "-->") for name in AWKWARD_NAMES])]
)
def test_pydot_holds_the_same_graph(original):
    back = sepset.load(io.StringIO(sepset.Result(original).to_pydot().to_string())).graph
    assert (back, back.kind) == (original, original.kind)


def test_pydot_finds_a_plain_name():
    drawing = sepset.Result(graph("Rain --> Wet")).to_pydot()
    assert drawing.get_node("Rain") and drawing.get_edge("Rain", "Wet")


def test_the_frames_hold_what_the_files_do(folder):
    for result in sepset.mn_l1(GARDEN), sepset.Result(PAG):
        edges = pd.read_csv(io.BytesIO(result.render("edges")))
        pd.testing.assert_frame_equal(result.edges_frame(), edges)
        matrix = pd.read_csv(io.BytesIO(result.render("matrix")), index_col=0)
        pd.testing.assert_frame_equal(result.matrix_frame(), matrix, check_names=False)


def test_the_frames_have_names_as_they_are():
    result = sepset.Result(graph("=a --> -b"))
    assert result.edges_frame().to_numpy().tolist() == [["=a", "-b", "directed"]]
    assert result.matrix_frame().to_dict("index") == {
        "=a": {"=a": 0, "-b": 1},
        "-b": {"=a": 0, "-b": 0},
    }


@pytest.mark.parametrize("original", GRAPHS)
def test_a_graph_comes_back_whole_from_networkx(original):
    back = sepset.load(sepset.Result(original).to_networkx()).graph
    assert (back, back.kind, back.nodes) == (original, original.kind, original.nodes)


def test_networkx_graphs_made_elsewhere():
    directed = nx.DiGraph([(1, 2), (2, 3), (3, 2)])
    directed.edges[1, 2].update(weight=0.5, type="road")
    found = sepset.load(directed).graph
    assert found == graph("1 --> 2, 2 --- 3")
    assert found.attributes("1", "2") == {"weight": 0.5}
    assert sepset.load(nx.empty_graph(2)).graph.kind == "undirected"
    with pytest.raises(sepset.InputError, match="one name"):
        sepset.load(nx.Graph([(1, "1")]))


def test_an_undirected_copy_has_no_arrows_whatever_its_types_say():
    copy = sepset.Result(graph("B --> A", nodes="AB")).to_networkx().to_undirected()
    assert sepset.load(copy).graph == graph("A --- B")
