"""`convert`: between formats, and between a DAG, its pattern and its moral graph."""

import networkx as nx
import pytest
from hypothesis import given

import sepset
from examples import GARDEN, dags, graph


@pytest.mark.parametrize("learner", ["pc", "mn-l1"])
def test_json_to_json_keeps_everything(cli, learner):
    saved = cli(f"{learner} {GARDEN} -f json").stdout
    assert cli("convert - -f json", stdin=saved).stdout == saved


def test_a_dag_passes_through_every_format(cli):
    text = cli("convert sample_data/garden.bif -f bnlearn").stdout
    start = text
    for format in "edges", "matrix", "graphml", "tetrad", "dagitty", "dot", "json", "bnlearn":
        text = cli(f"convert - -f {format}", stdin=text).stdout
    assert text == start


@given(dags())
def test_a_dag_its_pattern_and_its_moral_graph(dag):
    pattern = sepset.convert(dag, pattern=True)
    assert pattern.graph == sepset.pc(oracle=dag).graph
    member = sepset.convert(pattern, dag=True)
    assert (pattern.graph.kind, member.graph.kind) == ("cpdag", "dag")
    assert not member.report["warnings"]
    assert sepset.convert(member, pattern=True).graph == pattern.graph
    assert sepset.convert(dag, dag=True).graph == dag
    moral = nx.moral_graph(sepset.Result(dag).to_networkx())
    expected = sepset.Graph(dag.nodes, [(a, b, "---") for a, b in moral.edges])
    assert sepset.convert(dag, moral=True).graph == expected
    assert sepset.convert(pattern, moral=True).graph == expected


def test_no_consistent_extension_is_a_warning(cli):
    done = cli("convert - --dag", stdin="pdag { A -- B -- C -- D -- A }")
    assert "no consistent extension" in done.stderr


def test_frequencies_turn_with_their_edge():
    dag = graph("B --> A")
    dag.attributes("A", "B").update(frequency=1.0, forward=0.7, backward=0.1)
    pattern = sepset.convert(dag, pattern=True).graph
    assert pattern.edges == [("A", "B", "---")]
    assert pattern.attributes("A", "B") == {"frequency": 1.0, "forward": 0.1, "backward": 0.7}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        *(
            ("from,to\nA,B\nB,C\nC,A\n", options, "has a cycle")
            for options in ("--dag", "--pattern", "--moral", "-f bnlearn")
        ),
        ("pag { A @-> B }", "--dag", "A o-> B"),
        ("[A]", "--dag --moral", "Pick one"),
    ],
)
def test_refusals(write, refused, text, options, cause):
    assert cause in refused(f"convert {write('graph', text)} {options}")


def test_compare_does_not_overwrite_a_tetrad_file(cli, refused):
    cli("convert sample_data/garden.dot -o truth.txt")
    assert cli("compare sample_data/garden.dot truth.txt").stdout.startswith("SHD 0")
    assert "also an input" in refused("compare sample_data/garden.dot truth.txt -o truth.txt")
