"""DOT as Graphviz reads it, and pictures with no Graphviz installed."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepset
from examples import AWKWARD_NAMES, graph

SAMPLES = {
    "digraph { A -> B -> C }": "A --> B, B --> C",
    "/* hi */ strict graph g { A -- {B C} }": "A --- B, A --- C",
    "digraph { A:n -> B [dir=back]; edge [dir=none]; B -> C }": "B --> A, B --- C",
    "digraph { subgraph cluster_0 { A -> B } node [shape=box] }": "A --> B",
    "digraph { a -> {b, c} }": "a --> b, a --> c",
    "digraph { a -> b [color=red; dir=none] }": "a --- b",
    "digraph { -1 -> 2 }": "-1 --> 2",
    "digraph { subgraph s {a b}; c -> subgraph s {} }": "c --> a, c --> b",
    'digraph { a -> b; b -> c [style="dashed, invis"]; c -> a [style=invisible]; c -> d }': (
        "a --> b, c --> d"
    ),
    "digraph { pad [style=invis]; pad -> a [style=invis]; a -> b }": "a --> b",
    'digraph "Model 1: main" /* see: x */\n{ a -> b } // "end': "a --> b",
    'digraph { a [label=<<b>"}</b>>]; /* } */ a -> "b" + "}" }': "a --> b}",
    'digraph { charset="latin1"; é -> "%b" }': "é --> %b",
    "digraph { 0 [label=Dose]; 1 [label=Pain]; 0 -> 1 }": "Dose --> Pain",
    "digraph { 0 [label=Dose]; 1 [label=Dose]; 0 -> 1 }": "0 --> 1",
    'digraph { node [label="\\N"]; 0 [label=Dose]; 0 -> 1 }': "0 --> 1",
    "digraph { a [label=Dose]; b [label=Pain]; a -> b }": "a --> b",
}


@pytest.mark.parametrize("text", SAMPLES)
def test_dot_as_people_write_it(write, text):
    assert sepset.load(write("graph.txt", text)).graph == graph(SAMPLES[text])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("digraph {\n a -> b\n c -> \n}", "line 4"),
        ('digraph {\n a -> "b }', "line 2"),
        ("digraph {\n 1st -> b }", "'1s' in line 2"),
        ("digraph { a }\n\ndigraph { b }", "line 3"),
        ("digraph { a }\n a -> b }", "line 2"),
        ("// nothing", "no graph"),
        ('digraph { /* " */' + "{" * 10_000, "nested more than"),
    ],
    ids=range(7),
)
def test_a_slip_is_named_and_nothing_is_printed(write, capfd, text, cause):
    with pytest.raises(sepset.InputError, match=cause):
        sepset.load(write("broken.dot", text))
    assert capfd.readouterr() == ("", "")
    assert sepset.load(write("next.dot", "digraph { A -> B }")).graph == graph("A --> B")


@given(st.sampled_from(list(SAMPLES)), st.data())
def test_damaged_dot_gives_a_graph_or_a_message(write, text, data):
    cut = data.draw(st.integers(0, len(text)))
    damaged = text[:cut] + data.draw(st.text('"<>{}[]/*\\%@\n0é', max_size=3)) + text[cut + 2 :]
    try:
        sepset.load(write("damaged.dot", damaged)).to_json()
    except sepset.InputError as error:
        assert str(error).startswith("damaged.dot")


def test_names_that_graphviz_treats_specially_are_read_back(write):
    names = [*AWKWARD_NAMES, "%1", "%2", "&#37;", "charset=", '\\"', "}", "/*"]
    dot = sepset.Result(sepset.Graph(names)).to_dot()
    assert sorted(sepset.load(write("names.dot", dot)).graph.nodes) == sorted(names)


def test_names_are_drawn_as_written():
    svg = sepset.Result(sepset.Graph(AWKWARD_NAMES))._repr_svg_()
    nodes = ElementTree.fromstring(svg).iterfind(".//{*}g[@class='node']")
    drawn = ["\n".join(line.text for line in node.iterfind("{*}text")) for node in nodes]
    assert sorted(drawn) == sorted(AWKWARD_NAMES)


@pytest.mark.parametrize(
    ("format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_picture_needs_no_program_and_prints_nothing(monkeypatch, capfd, format, start):
    monkeypatch.setenv("PATH", "")
    result = sepset.Result(graph("A --- B, B --- C, C --- A, C --- D"))
    picture = result.render(format)
    assert picture.startswith(start)
    assert result.render(format) == picture
    assert capfd.readouterr() == ("", "")


def widths(dot):
    return [float(width) for width in re.findall(r'penwidth="(.*?)"', dot)]


def test_width_shows_the_size_of_a_weight_of_either_sign(write):
    dot = sepset.load(write("g.csv", "from,to,weight\na,b,-0.5\nb,c,-0.25\nc,d,0.001\n")).to_dot()
    assert widths(dot) == [4.5, 2.5, 0.51]
    assert dot.count("#ea580c") == 2


@pytest.mark.parametrize(("frequency", "label"), [(0.8, "80%"), (80, "80"), (1e200, "1e+200")])
def test_a_frequency_from_another_tool_is_drawn(write, frequency, label):
    dot = sepset.load(write("g.csv", f"from,to,frequency\na,b,{frequency}\n")).to_dot()
    assert f'label=" {label}"' in dot
    assert all(width < 3 for width in widths(dot))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("weight", "strong"),
        ("weight", 10**400),
        ("frequency", None),
        ("sign", [1]),
        ("forward", True),
        ("p", float("nan")),
        ("mine", [float("inf")]),
    ],
    ids=range(7),
)
def test_a_json_edge_holds_only_finite_numbers(write, key, value):
    document = {"nodes": ["a", "b"], "edges": [{"from": "a", "to": "b", key: value}]}
    with pytest.raises(sepset.InputError, match=f"{key!r} of the edge"):
        sepset.load(write("g.json", json.dumps(document)))
