"""A script written against commit 4106568 still runs: its names, options, flags and keys.

What is learned from noisy rows is not pinned, since a correction may change it.
"""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import sepset
from released import usage
from released.usage import ORACLE, STATEMENTS, TABLE
from sepset_cli.main import main

KEYS = json.loads((Path(__file__).parent / "keys.json").read_text("utf-8"))
NAMES = """FORMATS Edge Graph InputError Result Sample Verdict Witness bottomup check_faithful
    compare convert fci format_of hybrid inspect k2 load mn_greedy mn_indep mn_l1 pc
    require_writable sgs simulate test write_files"""
FORMATS = "dot json matrix edges graphml tetrad dagitty bnlearn bif"


@pytest.fixture(autouse=True)
def files(write):
    columns = ["Rain", "Sprinkler", "WetGrass", "Slippery"]
    garden = pd.read_csv("sample_data/garden.csv", usecols=columns, nrows=300)
    garden.to_csv(TABLE, index=False)
    garden.to_csv("bare.csv", index=False, header=False)
    numbers = pd.read_csv("sample_data/linear.csv", usecols=["X0", "X1", "X2"], nrows=100)
    numbers.to_csv("numbers.csv", index=False)
    write("chain.dot", "digraph { Rain -> WetGrass -> Slippery; Sprinkler -> WetGrass }")
    write("knowledge.txt", "/knowledge\nforbiddirect\nRain Slippery\n")


def options_of(command, cases):
    for commands, options in cases:
        if command not in commands:
            continue
        if command == "mn-l1" and not options.keys() & {"lambda", "select", "validation"}:
            yield {"lambda_": 0.05, **options}  # one fit is much quicker than a path of them
        else:
            yield options


def two_variables(data):
    return ["X0", "X1"] if data in ("bare.csv", "numbers.csv") else ["Rain", "WetGrass"]


def flags(options):
    for name, value in options.items():
        yield "--" + name.strip("_").replace("_", "-")
        if value is not True:
            yield str(value)


def key_paths(value, above=""):
    """Such as `report.tests.total`. The records of a list share the list's path."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, above)}
    if isinstance(value, dict):
        below = (key_paths(item, f"{above}{key}.") for key, item in value.items())
        return {above + key for key in value}.union(*below)
    return set()


def test_the_public_names():
    assert set(NAMES.split()) <= set(sepset.__all__)
    assert all(hasattr(sepset, name) for name in NAMES.split())
    assert {*FORMATS.split(), "svg", "png", "pdf"} <= set(sepset.FORMATS)


@pytest.mark.parametrize("command", usage.READERS)
def test_a_function_takes_its_options(command):
    function = getattr(sepset, command.replace("-", "_"))
    for case in options_of(command, usage.SHARED + usage.PYTHON_ONLY):
        options = {"data": TABLE, **case}
        if command == "test":
            options["x"], options["y"] = two_variables(options["data"])
        found = function(**options)
        if command in ("test", "inspect"):
            assert type(found) is dict
        else:
            assert isinstance(found, sepset.Result)
            assert type(found.report) is dict
            assert found.report["command"] == command


@pytest.mark.parametrize("command", usage.READERS)
def test_a_command_takes_its_flags(command):
    statuses = (0, 1) if command == "check-faithful" else (0,)
    for case in options_of(command, usage.SHARED + usage.COMMAND_LINE_ONLY):
        options = {"format": "json", **case}
        data = options.pop("data", TABLE)
        arguments = [data] if data else []
        if command == "test":
            arguments += two_variables(data)
        line = [command, *arguments, *flags(options)]
        done = CliRunner().invoke(main, line, catch_exceptions=False)
        assert done.exit_code in statuses, (line, done.output)
        assert done.stdout or Path(options["output"]).read_bytes()


@pytest.mark.parametrize("command", usage.LEARNERS)
def test_a_learner_knows_the_scheduler_flag(refused, command):
    assert "--bootstrap N" in refused(f"{command} {TABLE} --scheduler unused")


def test_the_version_flag(cli):
    assert re.search(r"\d+\.\d+", cli("--version").stdout)


def test_the_flags_of_the_tools(cli):
    random = "--nodes 3 --degree 1 --kind categorical --levels 2 --seed 1"
    cli(f"simulate {random} --rows 5 --hide X0 --truth truth.json --output rows.csv")
    assert pd.read_csv("rows.csv").shape == (5, 2)
    cli("simulate truth.json -n 7 --kind gaussian -o rows.csv")
    assert pd.read_csv("rows.csv").shape == (7, 3)
    assert cli("compare chain.dot chain.dot --format text --quiet").stdout
    cli("compare chain.dot chain.dot -f json -q --output scores.json")
    assert json.loads(Path("scores.json").read_text())["shd"] == 0
    for change, kind in ("dag", "dag"), ("pattern", "cpdag"), ("moral", "undirected"):
        cli(f"convert chain.dot --{change} --quiet --output changed.json -o changed.gv")
        assert sepset.load("changed.json").graph.kind == kind
    for name in FORMATS.split():
        assert cli(f"convert sample_data/garden.bif --format {name} -q").stdout


def test_pictures():
    result = sepset.load("chain.dot")
    assert b"<svg" in result.render("svg")
    assert result.render("png").startswith(b"\x89PNG")
    assert result.render("pdf").startswith(b"%PDF")
    assert "<svg" in result._repr_svg_()


def test_a_result():
    result = sepset.pc(statements=STATEMENTS)
    assert result.graph == sepset.load(source="chain.dot").graph
    assert result.separators[("Rain", "Slippery")] == ("WetGrass",)
    assert (result.partial, result.model) == (False, None)
    assert result.render(format="dot").decode() == result.to_dot()
    assert result.to_networkx().edges["Rain", "WetGrass"]["type"] == "-->"
    result.save("a.json", Path("a.dot"))
    assert Path("a.json").read_text() == result.to_json()
    parts = {"graph": result.graph, "report": result.report, "separators": result.separators}
    assert sepset.Result(**parts, model=None).to_json() == result.to_json()
    assert sepset.Result(*parts.values(), None) == sepset.Result(**parts)
    assert sepset.load(result).graph == sepset.load(result.graph).graph


def test_fitted_models():
    frame = pd.read_csv(TABLE)
    assert sepset.pc(frame).render("bif").startswith(b"network")
    for result in sepset.k2(frame, fit=True), sepset.mn_l1(frame, lambda_=0.05, evaluate=frame):
        assert result.model is not None
        assert sepset.simulate(result, rows=3).data.shape == (3, 4)


def test_a_verdict():
    wrong = sepset.Graph(["Rain", "Sprinkler", "WetGrass", "Slippery"])
    verdict = sepset.check_faithful(statements=STATEMENTS, graph=wrong)
    assert isinstance(verdict, sepset.Verdict)
    assert (verdict.representation, verdict.faithful, verdict.exhaustive) == (False, False, True)
    assert verdict.not_implied == []
    witness = sepset.Witness(x=("Rain",), y=("WetGrass",), given=(), p=None, p_adjusted=None)
    assert witness in verdict.not_holding
    assert str(witness) == "I(Rain, WetGrass)"
    built = sepset.Verdict(wrong, {}, not_holding=[], not_implied=[witness], exhaustive=False)
    assert (built.representation, built.faithful) == (True, False)


def test_a_graph():
    edges = [("A", "B", "-->"), ("B", "C", "---")]
    graph = sepset.Graph(nodes="ABC", edges=edges, kind="pdag")
    assert (graph.nodes, graph.edges, graph.kind) == (["A", "B", "C"], edges, "pdag")
    assert graph.edge(a="B", b="A") == sepset.Edge(source="A", target="B", type="-->")
    assert graph.pairs() == [("A", "B"), ("B", "C")]
    assert set(graph.neighbours(node="B")) == {"A", "C"}
    assert (graph.parents(node="B"), graph.children(node="A")) == (["A"], ["B"])
    assert graph.undirected_neighbours(node="B") == ["C"]
    assert graph.adjacent(a="A", b="B")
    assert graph.is_directed(a="A", b="B")
    assert graph.is_undirected(a="B", b="C")
    assert list(graph.unshielded_triples()) == [("A", "B", "C")]
    assert graph.attributes(a="A", b="B") == {}

    arrow, tail = graph.mark(a="A", b="B"), graph.mark("B", "A")
    assert (arrow.value, tail.value) == ("arrow", "tail")
    assert graph.copy(kind="undirected", every_mark=tail).is_undirected("A", "B")
    changed = graph.copy()
    changed.add_node(node="D")
    changed.join(a="C", b="D", at_a=tail, at_b=tail)
    changed.set_mark(a="C", b="D", mark=arrow)
    changed.orient(a="B", b="C")
    changed.remove_edge(a="A", b="B")
    changed.declare(kind="dag")
    assert changed == sepset.Graph("ABCD", [("B", "C", "-->"), ("C", "D", "-->")])
    changed.kind = "pag"
    assert changed.kind == "pag"


def test_the_tools():
    sample = sepset.simulate(nodes=3, degree=1, kind="categorical", levels=2, rows=5, seed=1)
    assert sepset.Sample(data=sample.data, truth=sample.truth).to_csv().count("\n") == 6
    assert sepset.simulate(model=ORACLE, hide=["Stress"]).data.shape == (1000, 6)
    assert sepset.compare(graph=sample.truth, truth=sample.truth.graph)["shd"] == 0
    for change, kind in ("dag", "dag"), ("pattern", "cpdag"), ("moral", "undirected"):
        assert sepset.convert(graph="chain.dot", **{change: True}).graph.kind == kind
    assert sepset.test(TABLE, "Rain", "Slippery", ["WetGrass"])["given"] == ["WetGrass"]
    assert sepset.format_of(path="a.matrix.csv") == "matrix"
    sepset.write_files(contents={"a.txt": b"text"})
    assert Path("a.txt").read_bytes() == b"text"
    with pytest.raises(sepset.InputError):
        sepset.require_writable(path="absent/a.txt")


@pytest.mark.parametrize("line", KEYS)
def test_the_keys_of_the_json(cli, write, line):
    """keys.json has each command's exit status, and the keys that commit 4106568 wrote for it."""
    status, keys = KEYS[line]
    write("wrong.dot", "digraph { Rain -> Sprinkler -> Slippery -> WetGrass }")
    write("pag.csv", "from,to,type\nAge,Shifts,circle-circle\n")
    write("gaps.csv", "a,b,empty\n" + "x,0.5,\ny,1.25,\n" * 20)
    write("conflict.dot", "digraph { A -> B; H -> B; H -> C; D -> C }")
    document = json.loads(cli(f"{line} -f json", status).stdout)
    assert set(keys.split()) <= key_paths(document)


def test_the_report_file_has_the_times(cli):
    cli(f"pc {TABLE} --report report.json")
    keys = key_paths(json.loads(Path("report.json").read_text()))
    assert {"seconds.read", "seconds.learn", "tests.total"} <= keys
