"""Graph files and statements: written, read back, and read by their own tools."""

import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepset
from examples import AWKWARD_NAMES, GARDEN, graph
from sepset.formats import statements
from sepset.formats.statements import Statement
from sepset.graph.graph import MARKS_OF_TYPE

names = st.sampled_from(AWKWARD_NAMES) | st.text(
    st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=5
)


@st.composite
def graphs(draw):
    nodes = draw(st.lists(names, min_size=2, max_size=5, unique=True))
    types = st.sampled_from([None, *MARKS_OF_TYPE])
    edges = [(a, b, draw(types)) for i, a in enumerate(nodes) for b in nodes[:i]]
    return sepset.Graph(nodes, [edge for edge in edges if edge[2]])


@pytest.mark.parametrize("format", ["dot", "json", "edges"])
@given(original=graphs())
def test_any_graph_is_read_back(format, original, tmp_path):
    (tmp_path / "graph").write_bytes(sepset.Result(original).render(format))
    assert sepset.load(tmp_path / "graph").graph == original


def test_json_keeps_the_whole_result(folder):
    found = sepset.pc(GARDEN)
    found.save("garden.json")
    assert sepset.load("garden.json").to_json() == found.to_json()


def test_graphviz_draws_names_as_written(graphviz):
    dot = sepset.Result(sepset.Graph(AWKWARD_NAMES)).to_dot()
    svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    nodes = ElementTree.fromstring(svg.stdout).iterfind(".//{*}g[@class='node']")
    drawn = ["\n".join(line.text for line in node.iterfind("{*}text")) for node in nodes]
    assert sorted(drawn) == sorted(AWKWARD_NAMES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("digraph { A -> B -> C }", "A --> B, B --> C"),
        ("/* hi */ strict graph g { A -- {B C} }", "A --- B, A --- C"),
        ("digraph { A:n -> B [dir=back]; edge [dir=none]; B -> C }", "B --> A, B --- C"),
        ("digraph { subgraph cluster_0 { A -> B } node [shape=box] }", "A --> B"),
    ],
)
def test_dot_as_people_write_it(write, text, expected):
    assert sepset.load(write("g.dot", text)).graph == graph(expected)


@pytest.mark.parametrize(
    "text", ["digraph { A -> }", "{", '{"nodes": 1}', '{"schema": "sepset/9"}', "from,to\nA,A"]
)
def test_a_broken_graph_file_is_named(write, text):
    with pytest.raises(sepset.InputError, match="broken"):
        sepset.load(write("broken", text))


@given(st.lists(names, min_size=5, max_size=5, unique=True), st.integers(1, 2), st.integers(3, 5))
def test_any_statement_is_read_back(five, i, j):
    written = Statement(*(tuple(sorted(side)) for side in (five[:i], five[i:j], five[j:])))
    assert statements.parse(f"{written}  # a comment", "file")[1] == [written]


@given(st.text("I(){},|;AB \"'#\n\\", max_size=20))
def test_any_text_gives_statements_or_a_message(text):
    try:
        variables, found = statements.parse(text, "file")
    except sepset.InputError as error:
        assert str(error).startswith("file")
    else:
        assert {name for statement in found for side in statement for name in side} == {*variables}
