"""BIF, dagitty, bnlearn and statements: as their own tools write them, and damaged."""

import io
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sepset
from examples import graph
from sepset.base.nesting import MAX_DEPTH
from sepset.formats import bif, bnlearn, dagitty, statements

DECLARED = """\
network n { }
variable A { type discrete [ 2 ] { very low, high }; }
variable B { type discrete [ 2 ] { no, yes }; }
probability ( A ) { table 0.4, 0.6; }
"""
ROWS = DECLARED + "probability ( B | A ) {\n (very low) 0.1, 0.9;\n (high) 0.7, 0.3;\n}\n"
BIF_FILES = {
    "rows": ROWS,
    "table": DECLARED + "probability ( B | A ) { table 0.1, 0.7, 0.9, 0.3; }",
    "default table": DECLARED + "probability ( B | A ) { default 0.1, 0.7, 0.9, 0.3; }",
    "default first": DECLARED + "probability ( B | A ) { default .1 .9; ( high ) 7e-1 .3; }",
    "JavaBayes": """// two nodes
        network "n" { property "a; b" ; }
        variable "A" { //2 values
            type discrete[2] { "very low" "high" };
            property url = http://example.org/{a} ;
        }
        variable B { property size = 5" ; type discrete[2] { no yes }; }
        probability ( "A" ) { table 0.4 /* low */ 0.6 ; }
        probability ( B A ) { table 0.1 0.7 // no
            0.9 0.3 ; }""",
}
LEGACY = "Age 1 @0,0\nbody%20mass E @1,-0.5\nPain O @2,0\n\nAge body%20mass @1,1 Pain\nPain Age\n"
ARCS = '     from   to    \n[1,] "A"  "B"\n[2,] "B" "C"\n[3,] "C" "B"\n'
DAGITTY = 'strict DAG "my graph" { graph [bb="0,0,1,1"] "A" -> {"B" + "\\\nx" C} [beta=-.5]; }'
STATEMENTS = "variables: A, B, 'C c', D # four\nI(A, {B, D} | \"C c\"); i(A, B | ∅)\n"


def load(text):
    return sepset.load(io.StringIO(text))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", BIF_FILES)
def test_each_way_to_write_a_table(name, newline):
    model = load(BIF_FILES[name].replace("\n", newline)).model
    assert model.levels == {"A": ("very low", "high"), "B": ("no", "yes")}
    assert np.allclose(model.tables["B"], [[0.1, 0.9], [0.7, 0.3]])


def test_bif_names_may_hold_spaces_and_levels_parentheses():
    model = load(ROWS.replace("A", "body mass").replace("high", "(1_2)")).model
    assert model.parents["B"] == ("body mass",)
    assert model.levels["body mass"] == ("very low", "(1_2)")


def test_bif_quotes_no_word_that_merely_starts_as_a_keyword():
    rows = pd.DataFrame(
        {"default_rate": ["table", "tablet"] * 20, "property_tax": ["a b", "c"] * 20}
    )
    assert b'"' not in sepset.pc(rows).render("bif")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("0.7, 0.3", "0.5", "line 7: there are 1 probabilities for 2"),
        ("0.7, 0.3", "0.7, x", "line 7: a probability is malformed"),
        ("0.7, 0.3", "0.7, 0.7", "line 5: .* sum to 1"),
        ("0.3;", "0.3", "line 7: expected probabilities"),
        ("(high)", "(hi)", "line 7: 'A' has no level 'hi'"),
        ("(high)", "(very low)", "line 7: .* other probabilities above"),
        ("no, yes", "no, no", "line 3: .* twice"),
        ("variable B", "variable A", "line 3: 'A' is declared twice"),
        ("B | A", "A", "line 5: 'A' has a second"),
        ("B | A", "B | A, A", "line 5: .* twice"),
        ("B | A", "B | a", "line 5: .* Did you mean 'A'"),
        ("discrete [ 2 ] { no, yes }", "continuous", "line 3: expected 'discrete'"),
    ],
)
def test_a_slip_in_bif_is_named_with_its_line(right, wrong, message):
    with pytest.raises(sepset.InputError, match=message):
        load(ROWS.replace(right, wrong))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (LEGACY, [("Age", "body mass", "-->"), ("Age", "Pain", "<->")]),
        (ARCS, graph("A --> B, B --- C").edges),
        (DAGITTY, graph("A --> Bx, A --> C").edges),
    ],
)
def test_other_forms_are_known_by_their_content(text, edges):
    for newline in "\n", "\r\n":
        assert load(text.replace("\n", newline)).graph == sepset.Graph(edges=edges)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag {\nA --- B }", "line 2: expected a name"),
        ("dag { A } dag { B }", "keep one graph"),
        (LEGACY + "Age Dose\n", "legacy form: there is no variable 'Dose'"),
        (ARCS + ' [ reached getOption("max.print") -- omitted 9 rows ]', "line 5: expected a row"),
        ("[A][B|A][B]", "two brackets"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    with pytest.raises(sepset.InputError, match=message):
        load(text)


def test_groups_nest_to_the_stated_depth_and_no_further():
    def nested(depth, start=""):
        return f"dag {{ {start} {'{' * (depth - 1)} A -> B {'}' * depth}"

    assert load(nested(MAX_DEPTH)).graph == graph("A --> B")
    for text in nested(MAX_DEPTH + 1), nested(10**5), nested(10**5, start=r'"\\" "'):
        with pytest.raises(sepset.InputError, match=f"more than {MAX_DEPTH} levels"):
            load(text)


def read_statements(text):
    return statements.parse(text, "file")


def test_statements_in_each_spelling():
    found = [(("A",), ("B", "D"), ("C c",)), (("A",), ("B",), ())]
    assert read_statements(STATEMENTS) == (["A", "B", "C c", "D"], found)


READERS = [
    (bif.read, ROWS),
    (bif.read, BIF_FILES["JavaBayes"]),
    (dagitty.read, DAGITTY),
    (dagitty.read, LEGACY),
    (bnlearn.read, '[1] "[A][B][C|A:B]"'),
    (bnlearn.read, ARCS),
    (read_statements, STATEMENTS),
]
SCRAPS = [
    *"\"'\\,;:|()[]{}\n #@=+-0A²",
    "/*",
    "//",
    "->",
    "property ",
    "table ",
    "1e999",
    "\\ud800",
]


@pytest.mark.parametrize(("read", "text"), READERS, ids=range(len(READERS)))
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(read, text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        stop = start + data.draw(st.sampled_from([0, 1, 5, 1000]))
        text = text[:start] + data.draw(st.sampled_from(["", *SCRAPS])) + text[stop:]
    with suppress(sepset.InputError):
        found = read(text)
        assert found[0] if read is read_statements else found.graph.kind


@pytest.mark.parametrize(("read", "text"), READERS[::2], ids=range(4))
@pytest.mark.parametrize("scrap", ["(", "{", "[", '\\"', "/* ", "property "])
def test_a_long_run_of_openings_is_refused(read, text, scrap):
    """A parser that recursed or searched anew at each of them would not come back."""
    with pytest.raises(sepset.InputError):
        read(text[:14] + "(" + scrap * 50_000)


def test_writing_needs_no_parser():
    line = (
        "import sys, sepset; from sepset.formats import bif, bnlearn, dagitty, statements; "
        "sys.exit('pyparsing' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", line]).returncode == 0
