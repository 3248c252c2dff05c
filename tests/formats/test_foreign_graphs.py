"""Graph files in the syntax of other tools: as they write them, and as they expect them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepset
from examples import graph

PATTERN = "A --> B, B --- C"
TETRAD = """\
Graph Nodes:
A;B;(C);body mass

Graph Edges:
1. B <-- A dd nl
2. B o-o C [B o-o C]:0.8000;[no edge]:0.2000;
3. C <-> body mass

Graph Attributes:
Score: -12.5

Ambiguous triples (i.e. list of triples for which there is ambiguous data):
<A, B, C>
"""
IGRAPH = """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- numbered nodes -->
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="v" for="node" attr.name="name" attr.type="string"/>
  <graph edgedefault="directed">
    <node id="n0"><data key="v">A</data></node>
    <node id="n1"><data key="v">B</data></node>
    <node id="n2"><data key="v">C</data></node>
    <edge source="n0" target="n1"/><edge source="n1" target="n2"/><edge source="n2" target="n1"/>
  </graph>
</graphml>
"""
SAMPLES = {
    "bnlearn arcs": ('"","from","to"\n"1","A","B"\n"2","B","C"\n"3","C","B"\n', PATTERN),
    "write.table arcs": ('"from" "to"\n"1" "A" "B"\n"2" "B" "C"\n"3" "C" "B"\n', PATTERN),
    "spreadsheet": (";;\nFrom;To;Type\nA;B;Directed\n;;\nB;C;Undirected\n", PATTERN),
    "typed": ("source , target\nA , B \n", "A --> B"),
    "numbered nodes": ("from,to\n0,1\n1,2\n", "0 --> 1, 1 --> 2"),
    "bnlearn amat": ('"","A","B","C"\n"A",0,1,0\n"B",0,0,1\n"C",0,1,0\n', PATTERN),
    "write.table amat": ('"A" "B" "C"\n"A" 0 1 0\n"B" 0 0 1\n"C" 0 1 0\n', PATTERN),
    "trailing commas": (",A,B,\nA,0,1,\nB,0,0,\n", "A --> B"),
    "no row names": ("A,B,C\n0,1,0\n0,0,1\n0,1,0\n", PATTERN),
    "blanks for zeros": ("\tA\tB\tC\nA\t\t1\t\nB\t\t\t1\nC\t\t1\t\n", PATTERN),
    "pandas": (",source,target\nsource,0.0,1.0\ntarget,0.0,0.0\n", "source --> target"),
    "pcalg pag": (",A,B,C\nA,0,2,0\nB,1,0,2\nC,0,3,0\n", "A o-> B, B --> C"),
    "tetrad": (TETRAD, "A --> B, B o-o C"),
    "old tetrad": (
        "Run 1\n\nGraph Nodes:\nA,B,C\n\nGraph Edges: \n1. A --> B\n2. C --- B",
        PATTERN,
    ),
    "igraph": (IGRAPH, PATTERN),
    "dagitty.net": (
        'dag {\nbb="0,0,1,1"\nA [exposure,pos="-2.2,1.5"]\nA -> B [pos="1,2"]\n}',
        "A --> B",
    ),
    "chains": ("dag{A->{B C}<-D;E<->A}", "A --> B, A --> C, D --> B, D --> C, A <-> E"),
    "nested": ("dag g { A -> {B -> C} }", "A --> B, A --> C, B --> C"),
    "circles": ("pag { A <-@ B @-@ C @-- D }", "B o-> A, B o-o C, D --o C"),
    "model string": ("[C|A:B][A]\n  [B]\n", "A --> C, B --> C"),
    "printed by R": ('[1] "[A][B|A]"\n', "A --> B"),
}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_what_other_tools_write(write, name, windows):
    text, edges = SAMPLES[name]
    expected = graph(edges)
    if text == TETRAD:
        expected = sepset.Graph(edges=[*expected.edges, ("C", "body mass", "<->")])
    saved = "\ufeff" + text.replace("\n", "\r\n") if windows else text
    assert sepset.load(write("graph", saved)).graph == expected


@pytest.mark.parametrize(
    "text",
    [
        "from;to;weight;note\nA;B;0,5;hi\n",
        ";A;B\nA;0;0,5\nB;0;0\n",
        'dag { A -> B [weight=5e-1, pos="1,2"] }',
    ],
)
def test_numbers_on_edges_are_kept(write, text):
    assert sepset.load(write("graph", text)).graph.attributes("A", "B") == {"weight": 0.5}


@pytest.mark.parametrize(
    ("format", "edges", "expected"),
    [
        ("edges", PATTERN, "from,to,type\nA,B,directed\nB,C,undirected\n"),
        ("matrix", PATTERN, "pdag,A,B,C\nA,0,1,0\nB,0,0,1\nC,0,1,0\n"),
        ("matrix", "A o-> B", "pag,A,B\nA,0,2\nB,1,0\n"),
        ("tetrad", PATTERN, "Graph Nodes:\nA;B;C\n\nGraph Edges:\n1. A --> B\n2. B --- C\n"),
        ("dagitty", "A o-> é", 'pag {\nA\n"é"\nA @-> "é"\n}\n'),
        ("bnlearn", "B --> C, A --> C", "[A][B][C|A:B]\n"),
    ],
)
def test_what_other_tools_expect(format, edges, expected):
    assert sepset.Result(graph(edges)).render(format).decode() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("from,to,type\nA,B,directed\nB,A,directed\n", "cycle"),
        ("dag { A -> B -> A }", "cycle"),
        ("dag { A -> B", "Close each brace"),
        ("dag { A => B }", "line 1: expected a name"),
        (",A,B\nA,0,1\nB,-1,0\n", "differ"),
        (",A,B\nA,0,yes\nB,0,0\n", "'yes'"),
        (",A,B\nA,0,1\nC,0,0\n", "no row 'B'"),
        ("A,B\n0,1\n1,1\n1,0\n", "3 rows"),
        ("Graph Nodes:\nA;B\n\nGraph Edges:\n1. A --> b\n", "Did you mean 'B'"),
        ("Graph Nodes:\nA;B\n\nGraph Edges:\n1. A -> B\n", "is no edge"),
        ("[A][B|C]", "no variable 'C'"),
        ("[A][B|A", "expected a node in brackets"),
        ("<graphml><graph>", "not GraphML"),
    ],
)
def test_a_slip_is_named(write, text, cause):
    with pytest.raises(sepset.InputError, match=f"^broken.*{cause}"):
        sepset.load(write("broken", text))


@given(st.sampled_from([text for text, _ in SAMPLES.values()]), st.data())
def test_a_damaged_file_gives_a_graph_or_a_message(write, text, data):
    cut = data.draw(st.integers(0, len(text)))
    damaged = text[:cut] + data.draw(st.text('",;[]{}\n0A', max_size=2)) + text[cut + 3 :]
    try:
        sepset.load(write("damaged", damaged)).to_json()
    except sepset.InputError as error:
        assert str(error).startswith("damaged")
